//! Moves a character's state through time, from one stop to the next. No pose is touched.
//!
//! Between stops every playhead runs at a steady rate. While rates do change, under a damped
//! parameter or a synced fade, they are refreshed on a fixed grid of the character's clock and not
//! once a frame. So a prediction is exactly what later happens, however time is cut.

use super::event::{AnimationEvent, CharacterId};
use super::state::{Bits, Entry, MAX_ENTRIES, Params, State};
use crate::animation::controller::{Controller, ParamKind};
use crate::animation::cpu::per;
use crate::animation::curve::MAX_STOPS;
use crate::animation::model::Travel;
use crate::animation::names::JointId;
use crate::time::TICKS_PER_SECOND;

const GRID: i64 = TICKS_PER_SECOND / 60;

/// A state with all that it needs to run.
pub(super) struct Stepper<'a> {
    pub state: &'a mut State,
    pub controller: &'a Controller,
    pub character: CharacterId,
    pub tag: u64,
    pub sink: &'a mut dyn FnMut(AnimationEvent),
}

impl Stepper<'_> {
    /// Runs to the game time `now`, summing root motion if `travels`.
    pub fn run_to(&mut self, now: i64, travels: bool) {
        let end = self.state.clock_at(now);
        for stops in 0..=MAX_STOPS {
            let until = if stops < MAX_STOPS { self.state.due.min(end) } else { end };
            if travels && until > self.state.clock {
                self.state.travel = self.state.travel.then(self.travel_to(until));
            }
            self.state.clock = until;
            if self.state.due > end {
                break;
            } else if stops == MAX_STOPS {
                for layer in self.state.awake_layers() {
                    let playheads =
                        self.state.layers[layer].entries_mut().iter_mut().map(|e| &mut e.playhead);
                    playheads.for_each(|playhead| playhead.jump(playhead.at(end), end));
                }
            }
            self.settle(travels);
        }
        self.state.now = now;
    }

    /// Handles all that is due at the present tick, and works out when something next is.
    fn settle(&mut self, travels: bool) {
        let (clock, graph) = (self.state.clock, &*self.controller.graph);
        let mut used_triggers = Bits(0);
        let mut taken = [0; 64];
        let mut again_soon = self.state.params(graph).are_gliding();
        let mut due = i64::MAX;
        for layer in self.state.awake_layers() {
            let state = &mut self.state.layers[layer];
            if clock >= state.fade_end {
                state.count = state.count.min(1);
            }
            let mut arrived = [false; MAX_ENTRIES];
            for (entry, arrived) in state.entries_mut().iter_mut().zip(&mut arrived) {
                *arrived = entry.playhead.catch_up(clock) || entry.playhead.fresh;
            }
            for entry in (0..usize::from(state.count)).filter(|entry| arrived[*entry]) {
                self.fire_markers(layer, entry);
            }
            let mut next = self.aim(layer);
            if let Some(route) = self.choose_route(layer, arrived[0]) {
                self.take_route(layer, route);
                if self.state.layers[layer].slots[0].playhead.fresh {
                    self.fire_markers(layer, 0);
                }
                next = self.aim(layer);
                // The new state's own transitions wait for the grid, so a cycle cannot spin.
                (taken[layer], again_soon) = (route as u16, true);
                used_triggers.0 |= 1 << layer;
            }
            let state = &self.state.layers[layer];
            again_soon |= state.count > 1 && (travels || state.entries().iter().any(|e| e.locked));
            let ends = [state.fade_end, state.busy_until].into_iter().filter(|end| *end > clock);
            due = ends.fold(due.min(next), i64::min);
        }
        // Only now, so that one trigger can move several layers.
        for layer in used_triggers {
            for condition in &graph.routes[usize::from(taken[layer])].conditions {
                if graph.params[condition.param].kind == ParamKind::Trigger {
                    self.state.params[condition.param].target = 0.0;
                }
            }
        }
        self.state.due = if again_soon { due.min((clock / GRID + 1) * GRID) } else { due };
    }

    /// Sets each of a layer's playheads off toward its next stop, and gives the earliest's tick.
    fn aim(&mut self, layer: usize) -> i64 {
        let mut courses = [(0.0, 0.0); MAX_ENTRIES];
        let (mut locked_share, mut locked_pace) = (0.0, 0.0);
        let count = usize::from(self.state.layers[layer].count);
        for (index, course) in courses[..count].iter_mut().enumerate() {
            let State { layers, params, clock, .. } = &mut *self.state;
            let params = Params { graph: &self.controller.graph, states: params, clock: *clock };
            let entry = &mut layers[layer].slots[index];
            let finished;
            (*course, finished) = plot(entry, self.controller, params);
            entry.locked &= course.0 > 0.0 && count > 1;
            if entry.locked {
                let share = layers[layer].shares(*clock).nth(index).map_or(0.0, |(_, share)| share);
                let share = f64::from(share).max(1e-9);
                (locked_share, locked_pace) =
                    (locked_share + share, locked_pace + share / course.0);
            }
            if finished && index == 0 {
                let entry = self.state.layers[layer].slots[0];
                self.announce(AnimationEvent::Finished, layer, &entry, entry.state(), entry.cause);
            }
        }
        let exit = self.next_exit(layer, courses[0].0 > 0.0);
        courses[0].1 =
            if courses[0].0 > 0.0 { courses[0].1.min(exit) } else { courses[0].1.max(exit) };
        let entries = self.state.layers[layer].entries_mut().iter_mut().zip(courses);
        entries.fold(i64::MAX, |due, (entry, (rate, stop))| {
            entry.playhead.aim(if entry.locked { locked_share / locked_pace } else { rate }, stop);
            due.min(entry.playhead.due)
        })
    }

    /// The root motion from the present tick to `until`, with no stop between.
    fn travel_to(&self, until: i64) -> Travel {
        let (state, graph) = (&*self.state, &*self.controller.graph);
        let middle = state.clock + (until - state.clock) / 2;
        let params = Params { clock: middle, ..state.params(graph) }.reader();
        let skeleton = self.controller.model.skeleton();
        let mut total = Travel::default();
        for index in state.awake_layers() {
            let (layer, plan) = (&state.layers[index], &graph.layers[index]);
            let (mut travel, mut cover) = (Travel::default(), 0.0);
            for (entry, share) in layer.shares(middle) {
                let (playhead, mut sum, mut weights) = (&entry.playhead, Travel::default(), 0.0);
                let mut masked = 0.0;
                entry.source(self.controller).each(&params, |part, weight| {
                    let root = part.clip.root.as_deref();
                    // Under a mask, only a clip with root motion says which joint is the root.
                    let slot = root.and_then(|root| skeleton.slot(JointId(root.joint)));
                    let mask =
                        plan.mask.as_ref().map_or(1.0, |mask| slot.map_or(0.0, |s| mask.at(s)));
                    (weights, masked) = (weights + weight, masked + weight * mask);
                    if let Some(root) = root {
                        let at =
                            |clock| part.timing.time_at(playhead.at(clock), playhead.looping());
                        sum =
                            sum.plus(root.between(at(state.clock), at(until)), [weight * mask; 2]);
                    }
                });
                let scale = layer.weight * share / f32::max(weights, 1.0);
                (travel, cover) = (travel.plus(sum, [scale; 2]), cover + masked * scale);
            }
            total =
                travel.plus(total, [if plan.additive.is_some() { 1.0 } else { 1.0 - cover }; 2]);
        }
        total
    }
}

/// An entry's rate and next marker from here on, and whether it has just finished.
#[inline(always)]
pub(super) fn plot(
    entry: &mut Entry,
    controller: &Controller,
    params: Params<'_>,
) -> ((f64, f64), bool) {
    let (source, speed) = (entry.source(controller), entry.speed(params));
    let playhead = &mut entry.playhead;
    let instant = source.leader().is_none_or(|leader| leader.clip.duration.ticks() == 0);
    let (speed, finished) = playhead.steer(speed, instant);
    let (forward, looping) = (speed > 0.0, playhead.looping());
    let (mut pace, mut weights) = (0.0, 0.0);
    let mut stop = if forward { f64::INFINITY } else { f64::NEG_INFINITY };
    source.each(&params.reader(), |part, weight| {
        // A clip with no length is a still pose, and has no say in the rate.
        if part.clip.duration.ticks() > 0 {
            let own = per(part.timing.pace(playhead.passed, forward, looping), part.speed);
            (pace, weights) = (pace + own * f64::from(weight), weights + f64::from(weight));
        }
        let marker = part.timing.marks.next(playhead.passed, forward, looping);
        stop = if forward { stop.min(marker) } else { stop.max(marker) };
    });
    if let (0.0, Some(leader)) = (weights, source.leader()) {
        // With nothing to go by, time still passes, so that exit times come.
        (pace, weights) =
            (leader.timing.pace(playhead.passed, forward, looping) / leader.speed, 1.0);
    }
    ((if speed == 0.0 { 0.0 } else { speed * weights / pace }, stop), finished)
}
