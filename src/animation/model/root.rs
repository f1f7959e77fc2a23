//! Takes a root's travel out of a clip, so that the game can move the character by it.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::travel::RootTrack;
use super::{Clip, ClipId, Model};
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::error::error;
use crate::{Result, Transform};

/// Which of a joint's movement [`Model::extract_root_motion`] hands to the game.
///
/// ```
/// use foley::animation::{Model, RootMotion};
///
/// let mut model = Model::load("assets/humanoid.glb")?;
/// model.extract_root_motion(model.clip("roll")?, RootMotion::of(model.joint("root")?))?;
/// # Ok::<(), foley::Error>(())
/// ```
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
