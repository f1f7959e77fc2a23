//! Makes clips of a long take: cuts parts out of it, and closes them into loops.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Clip, ClipId, Model};
use crate::animation::curve::{Curve, CurveClip, Interpolation, Marker, Target};
use crate::error::error;
use crate::{Result, Seconds};

/// A curve's values at each of `times`, end to end.
fn sampled(curve: &Curve, times: &[f32]) -> Vec<f32> {
    let mut values = vec![0.0; times.len() * curve.width()];
    times
        .iter()
        .zip(values.chunks_mut(curve.width()))
        .for_each(|(time, out)| curve.sample(*time, out));
    values
}

impl Model {
    /// Adds a part of a clip, from one second of it to another, as a new clip under `name`. The
    /// markers in it come too.
    ///
    /// # Errors
    /// If the part is empty or not within the clip, or the clip is not of this model or has had its
    /// root motion extracted.
    pub fn cut_clip(
        &mut self,
        name: &str,
        clip: ClipId,
        part: Range<impl Into<Seconds>>,
    ) -> Result<ClipId> {
        let clip = self.clip_to_copy(clip)?;
        let [start, end] = [part.start, part.end].map(|time| time.into().as_f32());
        let length = clip.duration.as_f32();
        // Times as people type them are rounded, so a key within this is taken to be the one meant.
        let slack = 1e-3;
        if !(start >= 0.0 && start < end.min(length) && end <= length + slack) {
            let name = clip.name();
            return Err(error!(
                InvalidArgument,
                "{start} to {end} s is no part of the {length} s of clip \"{name}\""
            ));
        }
        let mut times = clip.packed.frame_times(length);
        times.retain(|time| (start + slack..end - slack).contains(time));
        let times = [&[start], &times[..], &[end]].concat();
        let shifted: Arc<[f32]> = times.iter().map(|time| time - start).collect();
        let cut = |curve: &Curve| {
            Curve::new(
                curve.target.clone(),
                Interpolation::Linear,
                shifted.clone(),
                &sampled(curve, &times),
            )
        };
        let curves = clip.packed.unpack(self.skeleton(), length)?;
        let mut part = CurveClip::new(name, curves.iter().map(cut).collect::<Result<Vec<_>>>()?);
        for marker in clip.markers.iter().filter(|it| (start..end).contains(&it.time.as_f32())) {
            let time = (marker.time - Seconds::from(start)).clamp(Seconds::ZERO, part.duration());
            part = part.with_marker(Marker { time, ..marker.clone() })?;
        }
        for range in &clip.ranges {
            let within =
                |time: Seconds| (time - Seconds::from(start)).clamp(Seconds::ZERO, part.duration());
            let (time, end) = (within(range.time), range.end.map(within));
            if end > Some(time) {
                part = part.with_marker(Marker { time, end, ..range.clone() })?;
            }
        }
        self.add_clip(&part)
    }

    /// Gives a clip curves for custom floats. Those that it sets already are left as they are.
    pub(crate) fn add_floats(&mut self, clip: ClipId, mut floats: Vec<Curve>) -> Result<()> {
        let index = self.index(clip)?;
        let clip = self.clips()[index].clone();
        let curves = clip.packed.unpack(self.skeleton(), clip.duration.as_f32())?;
        floats.retain(|float| curves.iter().all(|curve| curve.target != float.target));
        if !floats.is_empty() {
            let all = CurveClip::new(clip.name(), curves.into_iter().chain(floats));
            let Clip { packed, tracks, .. } = self.pack(&all, &mut self.allowance())?;
            self.put(index, Clip { packed, tracks, worst_error: None, ..clip });
        }
        Ok(())
    }

    /// Makes a clip end in the pose that it starts in, by easing the difference in `over` its last
    /// seconds, or all of it if it is shorter. Travel over the ground is kept.
    ///
    /// # Errors
    /// If `over` is not above zero, or the clip is not of this model.
    pub fn close_loop(&mut self, clip: ClipId, over: impl Into<Seconds>) -> Result<()> {
        let seconds = over.into().as_f32();
        if seconds <= 0.0 {
            return Err(error!(InvalidArgument, "a loop must be closed over more than 0 s"));
        }
        let (index, skeleton) = (self.index(clip)?, self.skeleton());
        let clip = self.clips()[index].clone();
        let (length, mut ends) = (clip.duration.as_f32(), Vec::new());
        clip.packed.each_pose(skeleton, &[0.0, length], |pose| ends.push(pose.clone()));
        // The body has travelled as far as the joint that has moved furthest from its parent.
        let moved = |joint| {
            let [from, to] = [0, 1]
                .map(|end| Vec3::from(ends[end].local(joint).unwrap_or_default().translation));
            ends[1].parent_matrix(joint).transform_vector3(to - from).with_y(0.0)
        };
        let shifts = skeleton.parents_first().iter().map(|joint| moved(*joint).length());
        let furthest = shifts.fold(0.0, f32::max);

        let close = |curve: &Curve| {
            let (mut values, width) = (sampled(curve, &curve.times), curve.width());
            let (mut first, last) =
                (values[..width].to_vec(), values[values.len() - width..].to_vec());
            if let Target::Translation(joint) = curve.target
                && clip.root.is_none()
                && moved(joint).length() > 0.5 * furthest
            {
                let travel = ends[1].parent_matrix(joint).inverse().transform_vector3(moved(joint));
                (Vec3::from_slice(&first) + travel).write_to_slice(&mut first);
            }
            for (time, value) in curve.times.iter().zip(values.chunks_mut(width)) {
                let share = (1.0 - (length - time) / seconds.min(length).max(1e-6)).clamp(0.0, 1.0);
                let share = share * share * (3.0 - 2.0 * share);
                if let Target::Rotation(_) = curve.target {
                    let gap = Quat::from_slice(&first) * Quat::from_slice(&last).conjugate();
                    (Quat::IDENTITY.slerp(gap.normalize(), share) * Quat::from_slice(value))
                        .write_to_slice(value);
                } else {
                    (0..width).for_each(|at| value[at] += (first[at] - last[at]) * share);
                }
            }
            Curve::new(curve.target.clone(), Interpolation::Linear, curve.times.clone(), &values)
        };
        let curves = clip.packed.unpack(skeleton, length)?;
        let closed =
            CurveClip::new(clip.name(), curves.iter().map(close).collect::<Result<Vec<_>>>()?);
        let Clip { packed, tracks, .. } = self.pack(&closed, &mut self.allowance())?;
        self.put(index, Clip { packed, tracks, worst_error: None, ..clip });
        Ok(())
    }
}
