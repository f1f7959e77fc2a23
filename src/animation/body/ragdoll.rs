//! Handing joints over to the game's physics, and taking them back.

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use crate::Transform;
use crate::animation::JointId;
use crate::animation::pose::{Pose, Skeleton};

/// Where a joint is in the world and how it is moving, for a rigid body to start from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointMotion {
    /// Its transform in the world, by the pose's placement.
    pub transform: Transform,
    /// How far its origin goes in a second.
    pub velocity: [f32; 3],
    /// The axis that it turns about, times its radians a second.
    pub angular_velocity: [f32; 3],
}

/// Where the game's physics has put a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RagdollJoint {
    pub(crate) joint: JointId,
    pub(crate) place: Transform,
    pub(crate) weight: f32,
}

impl RagdollJoint {
    /// A joint at a place and rotation in the world. The scale is not used.
    pub fn new(joint: JointId, transform: Transform) -> Self {
        Self { joint, place: transform.with_scale([1.0; 3]), weight: 1.0 }
    }

    /// How much of it shows over the animation, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// The joints that physics has, parents first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ragdoll {
    pub joints: Vec<RagdollJoint>,
    /// When it began to fade.
    pub fades_since: Option<i64>,
}

/// A joint's place and rotation in the world.
fn rigid(pose: &Pose, joint: JointId) -> (Vec3, Quat) {
    let world = pose.placement_matrix() * pose.affine(joint).unwrap_or_default();
    (world.translation.into(), Quat::from_array(Transform::from_affine(&world).rotation))
}

impl RagdollJoint {
    pub(crate) fn is_sound(&self) -> bool {
        let is_near = Vec3::from(self.place.translation).length() < 1e9;
        self.place.checked().is_some() && is_near && (0.0..=1.0).contains(&self.weight)
    }

    fn rigid(&self) -> (Vec3, Quat) {
        (self.place.translation.into(), Quat::from_array(self.place.rotation))
    }
}

impl Ragdoll {
    /// Drops the joints that a skeleton lacks, and puts the rest in order.
    pub fn conform(&mut self, skeleton: &Skeleton) {
        self.joints.retain(|it| skeleton.slot(it.joint).is_some());
        self.joints.sort_unstable_by_key(|it| skeleton.ranks(it.joint).start);
    }

    /// Each joint blends as seen from the nearest one above it, so that no bone changes length.
    pub fn apply(&self, pose: &mut Pose, weight: f32) {
        let (world, to_model) = (pose.placement_matrix(), pose.placement_matrix().inverse());
        for (index, it) in self.joints.iter().enumerate() {
            let rank = pose.skeleton().ranks(it.joint).start;
            let is_above =
                |other: &&RagdollJoint| pose.skeleton().ranks(other.joint).contains(&rank);
            let (mut place, mut rotation) = it.rigid();
            if let Some(above) = self.joints[..index].iter().rfind(is_above) {
                let (shown, given) = (rigid(pose, above.joint), above.rigid());
                let turn = shown.1 * given.1.conjugate();
                (place, rotation) = (shown.0 + turn * (place - given.0), turn * rotation);
            }
            let (now, share) = (rigid(pose, it.joint), it.weight * weight);
            let turn = Quat::IDENTITY.slerp(rotation * now.1.conjugate(), share).normalize();
            let shift = now.0.lerp(place, share) - turn * now.0;
            pose.shift(
                it.joint,
                to_model * Affine3A::from_rotation_translation(turn, shift) * world,
            );
        }
    }
}

/// The move over the ground and the turn that best lay a pose on a ragdoll, and how badly it fits.
pub(crate) fn fit(pose: &Pose, ragdoll: &Ragdoll) -> (Transform, f32) {
    // Points beside each joint tell a body on its back from one on its front.
    let arm = 0.1 * pose.skeleton().size() * pose.placement_matrix().y_axis.length();
    let points = |(place, rotation): (Vec3, Quat)| {
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|axis| place + rotation * axis * arm)
    };
    let pairs = || {
        let each = ragdoll.joints.iter();
        each.flat_map(|it| points(rigid(pose, it.joint)).into_iter().zip(points(it.rigid())))
    };
    let count = pairs().count() as f32;
    let (from, to) = pairs().fold((Vec3::ZERO, Vec3::ZERO), |(a, b), it| (a + it.0, b + it.1));
    let (from, to) = (from / count, to / count);
    let (sine, cosine) = pairs().fold((0.0, 0.0), |(sine, cosine), (a, b)| {
        let (a, b) = ((a - from).zx(), (b - to).zx());
        (sine + a.perp_dot(b), cosine + a.dot(b))
    });
    let turn = Quat::from_rotation_y(f32::atan2(sine, cosine));
    let misfit = pairs().map(|(a, b)| (turn * (a - from)).distance_squared(b - to)).sum();
    let lowest =
        pairs().step_by(4).fold((f32::MAX, f32::MAX), |(a, b), it| (a.min(it.0.y), b.min(it.1.y)));
    (Transform::at((to - turn * from).with_y(lowest.1 - lowest.0)).with_rotation(turn), misfit)
}
