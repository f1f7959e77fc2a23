//! Joints that follow others, as `VRMC_node_constraint` defines them.

use glam::Quat;

use super::data::{Avatar, Constraint, ConstraintKind};
use crate::animation::model::Model;
use crate::animation::model::geometry::swing;
use crate::animation::pose::Pose;

impl Model {
    /// Turns the joints that a VRM file ties to others, such as twist bones and sleeves. Call it
    /// after IK, and before [`Springs::update`](super::Springs::update).
    pub fn apply_constraints(&self, pose: &mut Pose) {
        self.extras().avatar.constrain(pose);
    }
}

impl Avatar {
    pub fn constrain(&self, pose: &mut Pose) {
        for constraint in &self.constraints {
            if let Some((local, turn)) = pose.local(constraint.joint).zip(solve(constraint, pose)) {
                pose.set_local(constraint.joint, local.with_rotation(turn));
            }
        }
    }
}

/// The joint's rotation from its parent.
fn solve(
    &Constraint { joint, source, kind, axis, weight }: &Constraint,
    pose: &Pose,
) -> Option<Quat> {
    let nodes = pose.skeleton().joints();
    let (node, from) = (nodes.get(joint.index())?, nodes.get(source.index())?);
    let [rest, source_rest, source_now] =
        [node.rest, from.rest, pose.local(source)?].map(|it| Quat::from_array(it.rotation));
    let goal = match kind {
        ConstraintKind::Rotation => rest * source_rest.conjugate() * source_now,
        ConstraintKind::Roll => {
            let turn = rest.conjugate() * source_now * source_rest.conjugate() * rest;
            rest * swing(axis, turn * axis).conjugate() * turn
        }
        ConstraintKind::Aim => {
            let toward = pose.origin(source) - pose.origin(joint);
            swing(rest * axis, pose.parent_matrix(joint).inverse().transform_vector3(toward)) * rest
        }
    };
    Some(rest.slerp(goal.normalize(), weight))
}
