//! Goals: the places in the world that a character warps to, looks at and reaches for.

use glam::{Quat, Vec3};

use super::Animator;
use super::state::State;
use crate::Transform;
use crate::animation::controller::{Controller, GoalId};
use crate::animation::model::Travel;
use crate::animation::pose::Pose;

/// # Goals
impl Animator {
    /// Puts a goal at a place in the world, by the pose's [placement](Pose::set_placement). A warp
    /// ends there, facing its +Z. Looks and reaches fade in, if it was not set.
    pub fn set_goal(&mut self, goal: GoalId, transform: Transform) {
        let (graph, clock) = (&self.controller.graph, self.state.clock);
        let Some(index) = self.rejections.found("set_goal", graph.goal(goal.0)) else { return };
        let checked = transform.checked().filter(|it| Vec3::from(it.translation).length() < 1e9);
        if let (true, Some(transform)) =
            (self.rejections.valid("set_goal", checked.is_some()), checked)
        {
            let (plan, goal) = (&graph.goals[index], &mut self.state.acts_mut().goals[index]);
            let place = Vec3::from(transform.translation);
            let is_new = goal.shown.is_off(clock, plan.fade);
            goal.from = if is_new { place } else { goal.place_at(clock, plan.damping) };
            (goal.place, goal.rotation, goal.since) =
                (place, Quat::from_array(transform.rotation), clock);
            goal.shown.turn(true, clock, plan.fade);
            self.state.stirred |= graph.body.is_some();
        }
    }

    /// Takes a goal away. Looks and reaches fade out, and a warp goes on as its clip does.
    pub fn clear_goal(&mut self, goal: GoalId) {
        let (graph, clock) = (&self.controller.graph, self.state.clock);
        if let Some(index) = self.rejections.found("clear_goal", graph.goal(goal.0)) {
            self.state.acts_mut().goals[index].shown.turn(false, clock, graph.goals[index].fade);
        }
    }

    /// A goal as it was last set, unless it has been cleared.
    pub fn goal(&self, goal: GoalId) -> Option<Transform> {
        let goal = &self.state.acts().goals[self.controller.graph.goal(goal.0)?];
        goal.shown.on.then(|| Transform::at(goal.place).with_rotation(goal.rotation))
    }
}

impl State {
    /// Finds where the goals are from the character, for its warps.
    pub fn place_goals(&mut self, controller: &Controller, pose: &Pose) {
        let Some(acts) = self.acts.as_mut().filter(|_| !controller.graph.warps.is_empty()) else {
            return;
        };
        for goal in acts.goals.iter_mut().filter(|goal| goal.shown.on) {
            let to_model = pose.placement_matrix().inverse();
            let ahead = to_model.transform_vector3(goal.rotation * Vec3::Z);
            let offset = to_model.transform_point3(goal.place).as_dvec3().into();
            goal.local = Travel { offset, yaw: ahead.x.atan2(ahead.z).into() };
        }
    }
}
