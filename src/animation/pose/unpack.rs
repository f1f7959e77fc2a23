//! Reads a packed clip back: as curves to rework, and to measure its error.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3A};

use super::blend::Blender;
use super::local::LocalPose;
use super::output::Pose;
use super::pack::PROBE;
use super::packed::Packed;
use super::skeleton::Skeleton;
use super::tracks::Channel;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveAnimator, CurveClip, Interpolation, Target};
use crate::{Result, Transform};

impl Packed {
    /// The frames' times, with 0 and `duration` among them. A jump is two neighbouring floats.
    pub fn frame_times(&self, duration: f32) -> Vec<f32> {
        let inner = (0..self.timeline.frames()).map(|frame| self.timeline.time(frame));
        let inner = inner.filter(|time| *time > 0.0 && *time <= duration);
        let mut times: Vec<_> = [0.0].into_iter().chain(inner).collect();
        for index in 1..times.len() {
            if times[index - 1] == times[index] {
                times[index - 1] = times[index].next_down();
            }
        }
        match times.last_mut() {
            Some(last) if duration - *last <= duration * 1e-6 => *last = duration,
            _ => times.push(duration),
        }
        times.sort_by(f32::total_cmp);
        times
    }

    /// Calls `visit` with the whole pose at each of `times`.
    pub fn each_pose(&self, skeleton: &Skeleton, times: &[f32], mut visit: impl FnMut(&Pose)) {
        let (mut blender, mut pose) = (Blender::brief(), Pose::new(skeleton));
        pose.keep_locals(true);
        for &time in times {
            blender.play_alone(skeleton, usize::MAX, self, time);
            pose.fill(&mut blender, usize::MAX, pose.upcoming(0));
            visit(&pose);
        }
    }

    /// A linear curve for each track that the clip sets.
    pub fn unpack(&self, skeleton: &Skeleton, duration: f32) -> Result<Vec<Curve>> {
        let times: Arc<[f32]> = self.frame_times(duration).into();
        let poses: Vec<_> = times.iter().map(|time| self.pose_at(skeleton, *time)).collect();
        let mut curves = Vec::new();
        let mut add = |target, read: &dyn Fn(&LocalPose, &mut Vec<f32>)| {
            let mut values = Vec::new();
            poses.iter().for_each(|pose| read(pose, &mut values));
            Curve::new(target, Interpolation::Linear, times.clone(), &values)
                .map(|c| curves.push(c))
        };
        let float_is_set = |float: usize| self.sets(float, Channel::Float);
        for (index, &slot) in skeleton.0.slots.iter().enumerate() {
            let (joint, slot) = (JointId::from_index(index), slot as usize);
            if self.sets(slot, Channel::Rotation) {
                add(Target::Rotation(joint), &|pose, out| out.extend(pose.get(slot).rotation))?;
            }
            if self.sets(slot, Channel::Translation) {
                add(Target::Translation(joint), &|pose, out| {
                    out.extend(pose.get(slot).translation)
                })?;
            }
            if self.sets(slot, Channel::Scale) {
                add(Target::Scale(joint), &|pose, out| out.extend(pose.get(slot).scale))?;
            }
            let weights = skeleton.weight_range(joint);
            if weights.clone().any(float_is_set) {
                add(Target::Weights(joint), &|pose, out| {
                    out.extend(&pose.floats()[weights.clone()])
                })?;
            }
        }
        for name in skeleton.float_names() {
            let float = skeleton.float(name)?.0;
            if float_is_set(float) {
                add(Target::Value(name.clone()), &|pose, out| out.push(pose.floats()[float]))?;
            }
        }
        Ok(curves)
    }

    /// The furthest that a joint, or a point near it, strays from where `source` puts it, on and
    /// between the frames.
    pub fn worst_error(&self, skeleton: &Skeleton, source: &CurveClip) -> f32 {
        let frames = self.frame_times(source.0.seconds);
        let spans = frames.windows(2).filter(|pair| pair[1] - pair[0] > 1e-5);
        let times =
            spans.flat_map(|pair| [0.0, 0.25, 0.5].map(|t| pair[0] + (pair[1] - pair[0]) * t));
        let times: Vec<_> = times.chain([source.0.seconds]).collect();

        let mut animator = CurveAnimator::new(source);
        let mut locals: Vec<Transform> = skeleton.joints().iter().map(|node| node.rest).collect();
        let mut truth = vec![Affine3A::IDENTITY; locals.len()];
        let (mut worst, mut each_time) = (0.0_f32, times.iter());
        self.each_pose(skeleton, &times, |pose| {
            animator.write_locals_at(*each_time.next().unwrap_or(&0.0), &mut locals);
            for &joint in skeleton.parents_first() {
                let parent = skeleton.parent(joint).map(|parent| truth[parent.index()]);
                let mut local = locals[joint.index()];
                local.rotation = Quat::from_array(local.rotation).normalize().into();
                truth[joint.index()] = parent.unwrap_or_default() * local.to_affine();
                let ours = probes(pose.affine(joint).unwrap_or_default(), skeleton);
                let gaps = ours.iter().zip(probes(truth[joint.index()], skeleton));
                worst = gaps.fold(worst, |worst, (ours, theirs)| worst.max(ours.distance(theirs)));
            }
        });
        worst
    }
}

fn probes(matrix: Affine3A, skeleton: &Skeleton) -> [Vec3A; 4] {
    [Vec3A::ZERO, matrix.x_axis, matrix.y_axis, matrix.z_axis]
        .map(|axis| matrix.translation + axis.normalize_or_zero() * skeleton.size() * PROBE)
}
