//! A character's parameters and triggers.

use super::Animator;
use super::state::next_line;
use crate::RejectReason;
use crate::animation::controller::{ParamId, ParamKind, ParamValue, TriggerId};
use crate::animation::names::Key;

/// # Parameters
impl Animator {
    /// A parameter's value now, which for a damped float may not yet be the one last set.
    pub fn param<T: ParamValue>(&self, param: ParamId<T>) -> Option<T> {
        self.read_param(param.key, T::KIND.0).map(T::from_number)
    }

    /// Sets a parameter. Transitions see it at the next advance, or follow a damped float every
    /// sixtieth of a second. Setting the same value is free.
    pub fn set_param<T: ParamValue>(&mut self, param: ParamId<T>, value: T) {
        self.change_param("set_param", param.key, T::KIND.0, value.to_number(), true);
    }

    /// Sets a float with no damping, as when spawning or teleporting.
    pub fn snap_param(&mut self, param: ParamId<f32>, value: f32) {
        self.change_param("snap_param", param.key, ParamKind::Float, value.into(), false);
    }

    /// Sets a trigger, until a transition uses it or it expires.
    pub fn trigger(&mut self, trigger: TriggerId) {
        self.change_param("trigger", trigger.0, ParamKind::Trigger, 1.0, true);
    }

    /// Takes back a trigger that no transition has used.
    pub fn clear_trigger(&mut self, trigger: TriggerId) {
        self.change_param("clear_trigger", trigger.0, ParamKind::Trigger, 0.0, true);
    }

    /// Whether a trigger is set, and waits for a transition.
    pub fn is_triggered(&self, trigger: TriggerId) -> bool {
        self.read_param(trigger.0, ParamKind::Trigger).is_some_and(|value| value != 0.0)
    }

    fn find_param(&self, key: Key, kind: ParamKind) -> Option<usize> {
        let graph = &self.controller.graph;
        graph.param(key).filter(|index| graph.params[*index].kind == kind)
    }

    fn read_param(&self, key: Key, kind: ParamKind) -> Option<f64> {
        Some(self.state.params(&self.controller.graph).get(self.find_param(key, kind)?))
    }

    fn change_param(
        &mut self,
        call: &'static str,
        key: Key,
        kind: ParamKind,
        target: f64,
        damped: bool,
    ) {
        let index = self.find_param(key, kind);
        let Some(index) = index.filter(|_| target.is_finite()) else {
            let reason = index.map_or(RejectReason::StaleId, |_| RejectReason::BadValue);
            return self.rejections.record(call, reason);
        };
        let (graph, clock) = (&self.controller.graph, self.state.clock);
        let plan = &graph.params[index];
        if damped && self.state.params[index].target == target && kind != ParamKind::Trigger {
            self.state.params[index].chosen = true;
            return;
        }
        // After ten time constants a glide is within 0.005% of its target, and ends there.
        let lasts = match kind {
            ParamKind::Trigger if plan.ticks == 0 => i64::MAX,
            ParamKind::Trigger => plan.ticks,
            _ => plan.ticks.saturating_mul(10 * i64::from(damped)),
        };
        let params = self.state.params(graph);
        let from = if lasts == 0 { params.before(index, clock) } else { params.get(index) };
        let state = &mut self.state.params[index];
        state.chosen = true;
        (state.from, state.target, state.since, state.until) =
            (from, target, clock, clock.saturating_add(lasts));
        // A glide starts where the value is, so nothing is different until the grid's next line.
        let glides = kind == ParamKind::Float && lasts > 0;
        self.state.due = if glides { self.state.due.min(next_line(clock)) } else { clock };
        self.state.steady_since = clock;
        self.state.stirred |= plan.moves_body;
        if plan.sets_time {
            self.state.quiet_until = 0;
        }
    }
}
