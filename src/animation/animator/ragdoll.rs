//! Hands a character to the game's physics, and takes it back.

use glam::{Quat, Vec3};

use super::event::Cause;
use super::step::Stepper;
use super::transition::Handover;
use super::{Animator, Scratch};
use crate::animation::JointId;
use crate::animation::body::{JointMotion, RagdollJoint, fit};
use crate::animation::pose::Pose;
use crate::{Seconds, Transform};

/// How far ahead the pose is taken, to find its speed.
const INSTANT: Seconds = Seconds::from_millis(2);

fn in_world(pose: &Pose, joint: usize) -> Transform {
    let matrix = pose.affine(JointId::from_index(joint)).unwrap_or_default();
    Transform::from_affine(&(pose.placement_matrix() * matrix))
}

/// # Ragdolls
impl Animator {
    /// Evaluates the pose, and writes where each joint is in the world and how fast it moves, by
    /// joint index. That counts root motion once the game has [taken](Self::take_root_motion) any;
    /// add whatever else the game moves the character by.
    pub fn write_motions(&mut self, scratch: &mut Scratch, out: &mut [JointMotion]) {
        let (count, misses) = (out.len().min(self.pose.skeleton().joints().len()), self.misses);
        let detail = std::mem::take(&mut self.detail);
        self.evaluate_ahead(INSTANT, scratch);
        // In model space, since far from the origin the world's numbers are too coarse to subtract.
        for (joint, motion) in out[..count].iter_mut().enumerate() {
            motion.transform = in_world(&self.pose, joint);
            motion.velocity = self.pose.origin(JointId::from_index(joint)).into();
        }
        self.evaluate(scratch);
        for (joint, motion) in out[..count].iter_mut().enumerate() {
            let (now, seconds) = (in_world(&self.pose, joint), INSTANT.as_f32());
            let moved = Vec3::from(motion.velocity) - self.pose.origin(JointId::from_index(joint));
            let turn = Quat::from_array(motion.transform.rotation)
                * Quat::from_array(now.rotation).conjugate();
            *motion = JointMotion {
                transform: now,
                velocity: (self.pose.placement_matrix().transform_vector3(moved) / seconds).into(),
                angular_velocity: (turn.xyz() * 2.0_f32.copysign(turn.w) / seconds).into(),
            };
        }
        (self.detail, self.misses) = (detail, misses);
    }

    /// Shows joints where the game's physics has them, until this is called again. The others follow
    /// their parents as the clips say. With none, the ragdoll ends at once.
    ///
    /// It is rejected unless the controller has a `[ragdoll]`.
    pub fn set_ragdoll(&mut self, joints: &[RagdollJoint]) {
        let (skeleton, plan) = (self.controller.model.skeleton(), &self.controller.graph.body);
        let known = joints.iter().all(|it| skeleton.slot(it.joint).is_some()).then_some(());
        let valid = plan.as_ref().is_some_and(|plan| plan.ragdoll.is_some())
            && joints.len() <= skeleton.joints().len()
            && joints.iter().all(|it| it.is_sound());
        if self.rejections.found("set_ragdoll", known).is_some()
            && self.rejections.valid("set_ragdoll", valid)
            && let Some(body) = &mut self.body
        {
            let ragdoll = &mut body.memory.ragdoll;
            let unit = |it: &RagdollJoint| RagdollJoint {
                place: it.place.checked().unwrap_or_default(),
                ..*it
            };
            ragdoll.joints.clear();
            ragdoll.joints.extend(joints.iter().map(unit));
            ragdoll.conform(skeleton);
            (ragdoll.fades_since, self.state.stirred) = (None, true);
        }
    }

    /// Enters the one of the controller's `get_up` states that starts most like the ragdoll lies, and
    /// fades the ragdoll out. Gives where in the world the game must now put the character, so that
    /// the two lie together.
    ///
    /// With no such states it only fades. With no ragdoll it is rejected, and gives `None`.
    pub fn get_up(&mut self) -> Option<Transform> {
        let (controller, pose) = (&self.controller, &self.pose);
        let body = self.body.as_mut().filter(|body| !body.memory.ragdoll.joints.is_empty());
        let found = controller.graph.body.as_ref().zip(body);
        self.rejections.valid("get_up", found.is_some());
        let (plan, body) = found?;
        let mut best = (f32::INFINITY, Transform::IDENTITY, None);
        for &state in &plan.get_up {
            let mut entered = self.state.clone();
            Stepper::new(&mut entered, controller, Default::default(), &mut |_| {}).cut_to(state);
            body.pose_layers(&entered, controller, pose);
            let (change, misfit) = fit(&body.pose, &body.memory.ragdoll);
            // Of two that fit alike the first is taken, whatever the rounding.
            if misfit < 0.99 * best.0 {
                best = (misfit, change, Some(state));
            }
        }
        body.memory.ragdoll.fades_since = Some(self.state.clock);
        body.memory.stance = None;
        if let Some(state) = best.2 {
            self.with_stepper(|stepper| stepper.cut_to(state));
        }
        Some(best.1 * self.pose.placement())
    }
}

impl Stepper<'_> {
    fn cut_to(&mut self, state: usize) {
        let mut entry = self.entry_for_state(state, Cause::Played);
        self.offset(&mut entry, None);
        let layer = self.controller.graph.states[state].layer;
        self.start(layer, entry, Handover::default(), &Default::default());
    }
}
