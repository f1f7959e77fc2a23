//! Takes a root's travel out of a clip, so that the game can move the character by it.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};

use super::{Clip, ClipId, Model};
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Span, Target};
use crate::error::error;
use crate::{Result, Transform};

/// Which of a joint's movement [`Model::extract_root_motion`] hands to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootMotion {
    joint: JointId,
    axes: [bool; 3],
    yaw: bool,
}

impl RootMotion {
    /// The travel of a root or the hips over the ground: along X and Z of model space.
    pub fn of(joint: JointId) -> Self {
        Self { joint, axes: [true, false, true], yaw: false }
    }

    /// Chooses whether travel along each of X, Y and Z is taken.
    #[must_use]
    pub fn axes(self, axes: [bool; 3]) -> Self {
        Self { axes, ..self }
    }

    /// Chooses whether turning about +Y is taken too.
    #[must_use]
    pub fn yaw(self, yaw: bool) -> Self {
        Self { yaw, ..self }
    }
}

/// A move and then a turn about +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub offset: [f64; 3],
    pub yaw: f64,
}

impl Travel {
    pub fn then(self, next: Self) -> Self {
        let mut step = DVec3::from(next.offset);
        if self.yaw != 0.0 {
            step = DQuat::from_rotation_y(self.yaw) * step;
        }
        Self { offset: (DVec3::from(self.offset) + step).into(), yaw: self.yaw + next.yaw }
    }

    pub fn inverse(self) -> Self {
        Self { yaw: -self.yaw, ..Self::default() }
            .then(Self { offset: self.offset.map(|x| -x), yaw: 0.0 })
    }

    /// Adds a share of another's move and a share of its turn, as a blend does.
    pub fn plus(self, other: Self, [moved, turned]: [f32; 2]) -> Self {
        let offset = DVec3::from(self.offset) + DVec3::from(other.offset) * f64::from(moved);
        Self { offset: offset.into(), yaw: self.yaw + other.yaw * f64::from(turned) }
    }

    pub fn is_finite(self) -> bool {
        DVec3::from(self.offset).is_finite() && self.yaw.is_finite()
    }

    pub fn to_transform(self) -> Transform {
        Transform::at(self.offset.map(|x| x as f32)).with_yaw(self.yaw as f32)
    }
}

/// Where the character has got to at each frame of a clip.
#[derive(Debug)]
pub(crate) struct RootTrack {
    pub joint: u32,
    pub times: Vec<f32>,
    /// X, Y, Z and yaw.
    pub places: Vec<[f32; 4]>,
}

impl RootTrack {
    pub fn at(&self, seconds: f64) -> Travel {
        let span = Span::at(&self.times, seconds as f32);
        let [from, to] = [span.from, span.to].map(|key| glam::Vec4::from(self.places[key]));
        let place = from.lerp(to, span.along).as_dvec4();
        Travel { offset: place.truncate().into(), yaw: place.w }
    }

    /// The travel between two moments, each a lap and a time, as seen from the first.
    pub fn between(&self, (from_lap, from): (f64, f64), (to_lap, to): (f64, f64)) -> Travel {
        let (mut travel, mut laps) = (self.at(from).inverse(), (to_lap - from_lap).abs() as u64);
        let mut lap = if laps == 0 { Travel::default() } else { self.at(f64::INFINITY) };
        if to_lap < from_lap {
            lap = lap.inverse();
        }
        while laps > 0 {
            travel = if laps % 2 == 1 { travel.then(lap) } else { travel };
            (lap, laps) = (lap.then(lap), laps / 2);
        }
        travel.then(self.at(to))
    }

    /// The mean travel in a second of the clip.
    pub fn velocity(&self) -> DVec3 {
        let seconds = self.times[self.times.len() - 1] - self.times[0];
        let velocity = DVec3::from(self.at(f64::INFINITY).offset) / f64::from(seconds);
        if velocity.is_finite() { velocity } else { DVec3::ZERO }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.times) + size_of_val(&*self.places)
    }

    pub fn is_sound(&self) -> bool {
        let mut numbers = self.times.iter().chain(self.places.as_flattened());
        !self.times.is_empty()
            && self.times.len() == self.places.len()
            && self.times.is_sorted()
            && numbers.all(|number| number.is_finite())
    }
}

impl Model {
    /// Gives a clip that plays on the spot a steady travel. One that has root motion is left alone.
    pub(crate) fn add_travel(
        &mut self,
        clip: ClipId,
        joint: JointId,
        velocity: Vec3,
    ) -> Result<()> {
        let index = self.index(clip)?;
        let clip = self.clip_mut(index);
        let seconds = clip.duration.as_f32();
        let places = vec![[0.0; 4], (velocity * seconds).extend(0.0).into()];
        let track = RootTrack { joint: joint.0, times: vec![0.0, seconds], places };
        if !track.is_sound() {
            return Err(error!(InvalidArgument, "a clip's velocity must be finite"));
        }
        clip.root.get_or_insert_with(|| Arc::new(track));
        Ok(())
    }

    /// Makes a clip play on the spot, and its travel come out of
    /// [`take_root_motion`](crate::animation::Animator::take_root_motion) instead.
    ///
    /// It repacks the clip, so do it at load. A clip whose travel is already out is left alone.
    ///
    /// # Errors
    /// If the clip or the joint is not of this model.
    pub fn extract_root_motion(&mut self, clip: ClipId, motion: RootMotion) -> Result<()> {
        let (index, joint) = (self.index(clip)?, motion.joint);
        self.check_joints([joint])?;
        let clip = self.clips()[index].clone();
        if clip.root.is_some() {
            return Ok(());
        }
        let times = clip.packed.frame_times(clip.duration.as_f32());
        let (mut places, mut locals) = (Vec::new(), Vec::new());
        let (mut first, mut yaw) = (None, 0.0_f32);
        clip.packed.each_pose(self.skeleton(), &times, |pose| {
            let (matrix, rotation) = (pose.affine(joint).unwrap_or_default(), pose.rotation(joint));
            let (origin, heading) =
                *first.get_or_insert((Vec3::from(matrix.translation), rotation));
            let turn = rotation * heading.conjugate();
            // Upside down, as in a roll, a heading means nothing, so the last one stands.
            if motion.yaw && turn.y.hypot(turn.w) > 0.3 {
                yaw += (2.0 * turn.y.atan2(turn.w) - yaw + PI).rem_euclid(TAU) - PI;
            }
            let turn = Quat::from_rotation_y(yaw);
            let offset = Vec3::from(matrix.translation) - turn * origin;
            let offset = Vec3::select(motion.axes.into(), offset, Vec3::ZERO);
            let on_the_spot = Affine3A::from_rotation_translation(turn, offset).inverse() * matrix;
            places.push(offset.extend(yaw).to_array());
            locals
                .push(Transform::from_affine(&(pose.parent_matrix(joint).inverse() * on_the_spot)));
        });

        let mut curves = clip.packed.unpack(self.skeleton(), clip.duration.as_f32())?;
        let curve =
            |target, values: Vec<f32>| Curve::new(target, Interpolation::Linear, &*times, &values);
        curves.push(curve(
            Target::Translation(joint),
            locals.iter().flat_map(|l| l.translation).collect(),
        )?);
        if motion.yaw {
            curves.push(curve(
                Target::Rotation(joint),
                locals.iter().flat_map(|l| l.rotation).collect(),
            )?);
        }
        let repacked = self.pack(&CurveClip::new(clip.name(), curves), &mut self.allowance())?;
        let root = Some(Arc::new(RootTrack { joint: joint.0, times, places }));
        let (packed, tracks) = (repacked.packed, repacked.tracks);
        self.put(index, Clip { packed, tracks, root, worst_error: None, ..clip });
        Ok(())
    }
}
