//! Moves a character's state through time, from one stop to the next. No pose is touched.
//!
//! Between stops every playhead runs at a steady rate. While rates do change, under a damped
//! parameter or a synced fade, they are refreshed on a fixed grid of the character's clock and not
//! once a frame. So a prediction is exactly what later happens, however time is cut.

use super::event::{AnimationEvent, CharacterId};
use super::gait::match_speed;
use super::state::{Bits, Entry, GRID, MAX_ENTRIES, Params, State, next_line};
use crate::animation::controller::Controller;
use crate::animation::cpu::per;
use crate::animation::steps::{Effort, LONGEST_STEP, is_sleep};

/// The most of a character's own time for which one step sums root motion on the grid.
const LONGEST_ON_GRID: i64 = GRID << 16;

/// A state with all that it needs to run.
pub(super) struct Stepper<'a> {
    pub state: &'a mut State,
    pub controller: &'a Controller,
    pub character: CharacterId,
    pub tag: u64,
    pub sink: &'a mut dyn FnMut(AnimationEvent),
    /// How many events the sink has been given.
    pub raised: usize,
    /// Whether only markers are wanted, so that a run may end once the last has been raised.
    pub foresees: bool,
    /// How many warps have begun with no goal.
    pub missed: u64,
}

impl<'a> Stepper<'a> {
    /// `character` and `tag` are for the events, which go to `sink`.
    pub fn new(
        state: &'a mut State,
        controller: &'a Controller,
        (character, tag): (CharacterId, u64),
        sink: &'a mut dyn FnMut(AnimationEvent),
    ) -> Self {
        Self { state, controller, character, tag, sink, raised: 0, foresees: false, missed: 0 }
    }

    pub fn raise(&mut self, event: AnimationEvent) {
        self.raised += 1;
        (self.sink)(event);
    }

    /// Runs on by `dt` of game time, and sums the root motion if that is `wanted`.
    pub fn run_for(&mut self, dt: i64, wanted: bool) {
        let now = self.state.now.saturating_add(dt.min(LONGEST_STEP.ticks()));
        let (start, unlimited) = (self.state.clock, self.state.clock_at(now));
        let (end, effort) = (unlimited.min(start + LONGEST_STEP.ticks()), Effort::for_step(dt));
        let on_grid = !is_sleep(dt) && end - start <= LONGEST_ON_GRID;
        for stops in 0.. {
            let spent = effort.is_spent(stops, self.raised);
            let until = if spent { end } else { self.state.due.min(end) };
            if wanted && self.state.travels {
                self.state.travel =
                    self.state.travelled(self.controller, self.state.travel, until, on_grid);
            }
            self.state.clock = until;
            if self.state.due > end {
                break;
            } else if spent {
                self.skip_to_clock();
                break;
            }
            // Only a call of the game's leaves something due before any time has passed.
            let raised = self.raised;
            self.settle(stops == 0 && until == start);
            if self.foresees
                && self.raised > raised
                && self.state.due <= end
                && self.state.find_quiet(self.controller) >= end
            {
                return;
            }
        }
        self.state.now = now;
        if end < unlimited {
            self.state.anchor = (now, end);
        }
    }

    /// Brings the playheads to the clock without crossing anything.
    fn skip_to_clock(&mut self) {
        let clock = self.state.clock;
        for layer in self.state.awake_layers() {
            for Entry { playhead, .. } in self.state.layers[layer].entries_mut() {
                playhead.jump(playhead.at(clock), clock);
            }
        }
        self.settle(true);
    }

    /// Handles all that is due at the present tick, and works out when something next is. Unless
    /// the state has been `disturbed`, a lone clip between stops is left on its course.
    fn settle(&mut self, disturbed: bool) {
        let (clock, graph) = (self.state.clock, &*self.controller.graph);
        if disturbed {
            self.state.quiet_until = 0;
        }
        if self.state.acts.is_some() {
            self.follow_ranges();
        }
        let mut took_route = false;
        let mut again_soon = self.state.params(graph).are_gliding();
        let (mut due, mut travels) = (i64::MAX, false);
        for layer in self.state.awake_layers() {
            let state = &mut self.state.layers[layer];
            let alone = !disturbed && state.count == 1 && state.slots[0].ignores_params(graph);
            let Entry { playhead, .. } = &state.slots[0];
            if alone && clock < playhead.due && !graph.has_routes(layer, state.slots[0].state()) {
                travels |= self.state.travels && state.travels(self.controller);
                due = due.min(playhead.due).min(state.next_end(clock));
                continue;
            }
            if clock >= state.fade_end {
                state.count = state.count.min(1);
            }
            let mut arrived = Bits(0);
            for (index, Entry { playhead, .. }) in state.entries_mut().iter_mut().enumerate() {
                arrived.0 |= u64::from(playhead.catch_up(clock) || playhead.fresh) << index;
            }
            // Aiming stops a clip at its end, but an inertial transition carries its speed on.
            let paces = graph
                .has_routes(layer, state.entries().first().and_then(Entry::state))
                .then(|| state.paces());
            let mut next = state.slots[0].playhead.due;
            arrived.for_each(|entry| self.fire_markers(layer, entry));
            if !alone || arrived.0 != 0 {
                next = self.aim(layer);
            }
            if let Some(paces) = &paces
                && let Some(route) = self.choose_route(layer, arrived.0 & 1 == 1)
            {
                self.take_route(layer, route, paces);
                if self.state.layers[layer].slots[0].playhead.fresh {
                    self.fire_markers(layer, 0);
                }
                next = self.aim(layer);
                // The new state's own transitions wait for the grid, so a cycle cannot spin.
                (took_route, again_soon) = (true, true);
            }
            let state = &self.state.layers[layer];
            again_soon |= state.count > 1 && state.entries().iter().any(|e| e.locked);
            travels |= state.travels(self.controller);
            due = due.min(next).min(state.next_end(clock));
        }
        if !self.state.stills.is_empty() {
            // Only now are the rates known, of what has been entered on this tick.
            for layer in self.state.awake_layers() {
                if let Some(ticks) = self.state.fresh_switch(layer) {
                    self.state.note_entered(self.controller, layer, ticks);
                }
            }
            due = due.min(self.state.expire_switches());
        }
        (self.state.travels, self.state.steady_since) = (travels, clock);
        // Only now, so that one trigger can move several layers.
        for param in self.state.params.iter_mut().take_while(|_| took_route) {
            if std::mem::take(&mut param.spent) {
                param.target = 0.0;
            }
        }
        self.state.due = if again_soon { due.min(next_line(clock)) } else { due };
        if self.state.acts.is_some() {
            self.settle_acts();
        }
    }

    #[inline(never)]
    fn settle_acts(&mut self) {
        match self.follow_montages() {
            Some(next) => self.state.due = self.state.due.min(next).min(self.follow_ranges()),
            None => self.settle(true),
        }
    }

    /// Sets each of a layer's playheads off toward its next stop, and gives the earliest's tick.
    fn aim(&mut self, layer: usize) -> i64 {
        let (State { layers, params, clock, .. }, graph) =
            (&mut *self.state, &self.controller.graph);
        let [entry] = layers[layer].entries_mut() else { return self.aim_together(layer) };
        let params = Params { graph, states: params, clock: *clock };
        let ((rate, mut stop), finished) = plot(entry, self.controller, params);
        entry.locked = false;
        if graph.has_routes(layer, entry.state()) {
            stop = self.stop_or_exit(layer, rate, stop);
        }
        if finished {
            self.announce_finish(layer);
        }
        let playhead = &mut self.state.layers[layer].slots[0].playhead;
        playhead.aim(rate, stop);
        playhead.due
    }

    fn stop_or_exit(&self, layer: usize, rate: f64, stop: f64) -> f64 {
        let exit = self.next_exit(layer, rate > 0.0);
        if rate > 0.0 { stop.min(exit) } else { stop.max(exit) }
    }

    fn announce_finish(&mut self, layer: usize) {
        let entry = self.state.layers[layer].slots[0];
        self.announce(AnimationEvent::Finished, layer, &entry, entry.state(), entry.cause);
    }

    /// Like [`Self::aim`], in a fade. Entries that are locked share a rate.
    #[inline(never)]
    fn aim_together(&mut self, layer: usize) -> i64 {
        let mut courses = [(0.0, 0.0); MAX_ENTRIES];
        let (mut locked_share, mut locked_pace) = (0.0, 0.0);
        let count = usize::from(self.state.layers[layer].count);
        for (index, course) in courses[..count].iter_mut().enumerate() {
            let State { layers, params, clock, .. } = &mut *self.state;
            let params = Params { graph: &self.controller.graph, states: params, clock: *clock };
            let entry = &mut layers[layer].slots[index];
            let finished;
            (*course, finished) = plot(entry, self.controller, params);
            entry.locked &= course.0 > 0.0;
            if entry.locked {
                let share = layers[layer].shares(*clock).nth(index).map_or(0.0, |(_, share)| share);
                let share = f64::from(share).max(1e-9);
                (locked_share, locked_pace) =
                    (locked_share + share, locked_pace + share / course.0);
            }
            if finished && index == 0 {
                self.announce_finish(layer);
            }
        }
        courses[0].1 = self.stop_or_exit(layer, courses[0].0, courses[0].1);
        let entries = self.state.layers[layer].entries_mut().iter_mut().zip(courses);
        entries.fold(i64::MAX, |due, (entry, (rate, stop))| {
            entry.playhead.aim(if entry.locked { locked_share / locked_pace } else { rate }, stop);
            due.min(entry.playhead.due)
        })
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
    source.each(
        &params.reader(),
        #[inline(always)]
        |part, weight| {
            // A clip with no length is a still pose, and has no say in the rate.
            if part.clip.duration.ticks() > 0 {
                let own = per(part.timing.pace(playhead.passed, forward, looping), part.speed);
                (pace, weights) = (pace + own * f64::from(weight), weights + f64::from(weight));
            }
            let marker = part.timing.marks.next(playhead.passed, forward, looping);
            stop = if (marker < stop) == forward { marker } else { stop };
        },
    );
    if let (0.0, Some(leader)) = (weights, source.leader()) {
        // With nothing to go by, time still passes, so that exit times come.
        (pace, weights) =
            (leader.timing.pace(playhead.passed, forward, looping) / leader.speed, 1.0);
    }
    let mut rate = if speed == 0.0 { 0.0 } else { speed * weights / pace };
    if let Some(plan) = entry.state().map(|state| &params.graph.states[state])
        && let Some(param) = plan.match_speed
    {
        let asked = params.get(param).abs() * speed.abs();
        rate *= match_speed(entry, source, params, (asked, rate), plan.stride);
    }
    ((rate, stop), finished)
}
