//! Choosing a transition, and starting a state or a clip.

use super::event::{AnimationEvent, Cause, StateEvent};
use super::state::{Entry, MAX_ENTRIES, Paces};
use super::step::Stepper;
use crate::animation::controller::{
    Condition, Controller, LayerId, ParamKind, Route, StateId, Subject,
};
use crate::animation::curve::{Playhead, Wrap, snap};
use crate::animation::model::ClipId;
use crate::{Easing, GameTime, Seconds};

/// How long the pop of dropping a state from a full fade list takes to die away.
const EVICTION_TICKS: i64 = Seconds::from_millis(200).ticks();

/// How a new entry takes over.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Handover {
    pub ticks: i64,
    pub easing: Easing,
    pub inertial: bool,
    /// Whether it may begin somewhere other than its start: in step with what is playing, or where
    /// it had got to if it is still fading out.
    pub joins: bool,
}

/// When a transition's exit time allows it.
enum Exit {
    /// On each lap, at this position.
    Every(f64),
    /// From this position on.
    Past(f64),
}

/// Moves an entry to a time of its leading clip, crossing nothing.
#[inline]
pub(super) fn move_to(entry: &mut Entry, controller: &Controller, seconds: f64, clock: i64) {
    if let Some(leader) = entry.source(controller).leader() {
        let length = leader.clip.duration.as_f64();
        let wraps = entry.playhead.looping() && length > 0.0 && !(0.0..=length).contains(&seconds);
        let seconds = if wraps { seconds.rem_euclid(length) } else { seconds };
        entry.playhead.jump(leader.timing.position_at(seconds), clock);
    }
}

impl Stepper<'_> {
    #[inline(always)]
    fn each_route(&self, layer: usize, visit: impl FnMut(usize, &Route)) {
        let state = self.state.layers[layer].entries().first().and_then(Entry::state);
        self.controller.graph.each_route(layer, state, visit);
    }

    /// Where the newest entry has played `laps` of its length. `None` if it has no length.
    fn exit(&self, layer: usize, laps: f64, forward: bool) -> Option<Exit> {
        let entry = self.state.layers[layer].entries().first()?;
        let (playhead, leader) = (&entry.playhead, entry.source(self.controller).leader()?);
        let seconds = Some(leader.clip.duration.as_f64()).filter(|seconds| *seconds > 0.0)?;
        let position = |share: f64| {
            leader.timing.position_at(seconds * if forward { share } else { 1.0 - share })
        };
        let whole = snap(laps.floor() * if forward { playhead.period } else { -playhead.period });
        Some(match playhead.wrap {
            Wrap::Loop if laps <= 1.0 => Exit::Every(position(laps)),
            Wrap::Loop => Exit::Past(position(laps.fract()) + whole),
            _ if laps.floor() < f64::from(playhead.turns) => return None,
            Wrap::PingPong if laps.floor() > f64::from(playhead.turns) => {
                Exit::Past(if forward { f64::INFINITY } else { f64::NEG_INFINITY })
            }
            Wrap::PingPong => Exit::Past(position(laps.fract())),
            _ => Exit::Past(position(laps.min(1.0))),
        })
    }

    /// The nearest position ahead of the newest entry at which an exit time falls, or an infinity.
    pub fn next_exit(&self, layer: usize, forward: bool) -> f64 {
        let (playhead, sign) =
            (&self.state.layers[layer].slots[0].playhead, if forward { 1.0 } else { -1.0 });
        let mut nearest = f64::INFINITY;
        self.each_route(layer, |_, route| {
            let position = match route.exit_time.and_then(|laps| self.exit(layer, laps, forward)) {
                Some(Exit::Every(position)) => playhead.next_repeat(position, forward),
                Some(Exit::Past(position)) => position,
                None => return,
            };
            if position * sign > playhead.passed * sign {
                nearest = nearest.min(position * sign);
            }
        });
        nearest * sign
    }

    /// The first transition that may be taken now. `arrived` says that the newest entry has just
    /// reached a stop.
    pub fn choose_route(&self, layer: usize, arrived: bool) -> Option<usize> {
        let (state, params) =
            (&self.state.layers[layer], self.state.params(&self.controller.graph));
        let has_played = |laps: f64| {
            let Some(entry) = state.entries().first() else { return true };
            let playhead = &entry.playhead;
            let forward = (entry.speed(params) >= 0.0) == (playhead.turns % 2 == 0);
            match self.exit(layer, laps, forward) {
                // The start of the first lap is not the end of one.
                Some(Exit::Every(position)) => {
                    let begun = playhead.start + if forward { 0.0 } else { playhead.period };
                    arrived
                        && playhead.is_on_repeat(position)
                        && (laps == 0.0 || playhead.passed != begun)
                }
                Some(Exit::Past(position)) if forward => playhead.passed >= position,
                Some(Exit::Past(position)) => playhead.passed <= position,
                None => true,
            }
        };
        let mut chosen = None;
        if self.state.clock >= state.busy_until {
            self.each_route(layer, |number, route| {
                if chosen.is_none_or(|other| number < other)
                    && self.open_way(route).is_some()
                    && route.exit_time.is_none_or(has_played)
                {
                    chosen = Some(number);
                }
            });
        }
        chosen
    }

    /// The first of a transition's lists of conditions that all hold.
    #[inline(always)]
    fn open_way<'r>(&self, route: &'r Route) -> Option<&'r Vec<Condition>> {
        let params = self.state.params(&self.controller.graph);
        let holds = |condition: &Condition| {
            condition.holds_at(match condition.subject {
                Subject::Param(param) => params.get(param),
                Subject::Range(id) => {
                    self.state.acts().ranges.iter().any(|it| it.marker == id).into()
                }
            })
        };
        route.ways.iter().find(|way| way.iter().all(holds))
    }

    pub fn take_route(&mut self, layer: usize, number: usize, paces: &Paces) {
        let route = &self.controller.graph.routes[number];
        for param in self.open_way(route).into_iter().flatten().filter_map(Condition::param) {
            self.state.params[param].spent =
                self.controller.graph.params[param].kind == ParamKind::Trigger;
        }
        let Route { name, to, ticks, easing, inertial, interruptible, synced, offset, .. } = *route;
        let mut entry =
            Entry { route: name, ..self.entry_for_state(to, Cause::Transition(number)) };
        let joins = !self.offset(&mut entry, offset) && synced;
        self.start(layer, entry, Handover { ticks, easing, inertial, joins }, paces);
        if !interruptible {
            self.state.layers[layer].busy_until = self.state.clock.saturating_add(ticks);
        }
    }

    pub fn entry_for_state(&self, state: usize, cause: Cause) -> Entry {
        let plan = &self.controller.graph.states[state];
        self.at_its_start(Entry { key: plan.key, cause, ..Entry::default() }, plan.wrap)
    }

    /// Moves a new entry a share of its length in, or else its state's. Gives whether it has one.
    pub fn offset(&self, entry: &mut Entry, share: Option<f64>) -> bool {
        let params = self.state.params(&self.controller.graph);
        let plan = entry.state().map(|state| &params.graph.states[state]);
        let own = plan.filter(|plan| plan.offset > 0.0 || plan.offset_by.is_some());
        let own = own.map(|plan| plan.offset + plan.offset_by.map_or(0.0, |by| params.get(by)));
        let Some((share, leader)) = share.or(own).zip(entry.source(self.controller).leader())
        else {
            return false;
        };
        let share = if entry.speed(params) < 0.0 { 1.0 - share } else { share };
        move_to(entry, self.controller, share * leader.clip.duration.as_f64(), params.clock);
        entry.playhead.fresh = true;
        true
    }

    pub fn at_its_start(&self, mut entry: Entry, wrap: Wrap) -> Entry {
        let (start, period) = entry.lap(self.controller);
        let backwards = entry.speed(self.state.params(&self.controller.graph)) < 0.0;
        let position = if backwards { start + period } else { start };
        entry.playhead = Playhead::new(start, period, wrap, position, self.state.clock);
        entry
    }

    /// Makes `entry` the layer's newest, and starts the others fading out. They have been moving at
    /// `paces`.
    pub fn start(&mut self, layer: usize, mut entry: Entry, handover: Handover, paces: &Paces) {
        let clock = self.state.clock;
        let mut state = self.state.layers[layer];
        if self.state.acts.is_some() {
            self.end_ranges(|range| range.layer == state.key);
            self.end_montages(|_, it| it.layer == state.key && entry.cause != Cause::Montage);
        }
        self.state.expect(&entry, self.controller);
        self.state.awake |= u64::from(state.weight > 0.0) << layer;
        let old = state.entries().first().copied();
        self.announce_change(layer, old.as_ref(), &entry);
        state.serial = state.serial.wrapping_add(1);
        (entry.serial, entry.run, entry.shift) = (state.serial, state.serial, 0);
        for (slot, (_, share)) in state.slots.iter_mut().zip(self.state.layers[layer].shares(clock))
        {
            slot.share = share;
        }

        // A loop that is still fading out is taken up again, which keeps the list short.
        let same = |other: &Entry| (other.key, other.is_clip) == (entry.key, entry.is_clip);
        let twin = state
            .entries()
            .iter()
            .skip(1)
            .position(|other| same(other) && other.playhead.looping());
        let mut dropped =
            twin.filter(|_| handover.joins && entry.playhead.looping()).map(|index| index + 1);
        if let Some(twin) = dropped {
            let Entry { cause, route, speed, .. } = entry;
            entry = Entry { cause, route, speed, ..state.slots[twin] };
        } else if let Some(old) = old.filter(|_| handover.joins) {
            entry.locked = self.fall_into_step(&mut entry, &old).is_some();
            if entry.locked && !old.locked {
                // Only one run of beats is kept in step.
                state.entries_mut().iter_mut().for_each(|other| other.locked = false);
                state.slots[0].locked = true;
            }
        }
        let fades = handover.ticks > 0 && !handover.inertial;
        let mut inertia = (handover.inertial && handover.ticks > 0).then_some(handover.ticks);
        if fades && dropped.is_none() && state.entries().len() == MAX_ENTRIES {
            let share = |index: &usize| state.slots[*index].share;
            let lightest =
                (0..MAX_ENTRIES).min_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0);
            let total: f32 = state.slots.iter().map(|other| other.share).sum();
            let scale = total / (total - share(&lightest)).max(1e-9);
            state.slots.iter_mut().for_each(|other| other.share *= scale);
            (dropped, inertia) = (Some(lightest), Some(EVICTION_TICKS));
        }

        match inertia {
            Some(ticks) => self.state.note_left(self.controller, layer, ticks, paces),
            None if !fades => self.state.forget_switches(state.key.hash, clock),
            None => {}
        }
        let kept = state.entries().iter().enumerate();
        let kept =
            kept.filter(|(index, other)| fades && Some(*index) != dropped && other.share > 0.0);
        let target = &mut self.state.layers[layer];
        target.count = 0;
        for entry in [&entry].into_iter().chain(kept.map(|(_, other)| other)) {
            target.slots[usize::from(target.count)] = *entry;
            target.count += 1;
        }
        (target.serial, target.easing, target.busy_until) = (state.serial, handover.easing, clock);
        (target.fade_start, target.fade_end) =
            (clock, clock.saturating_add(if fades { handover.ticks } else { 0 }));
        if let Some(ticks) = inertia {
            self.state.note_entered(self.controller, layer, ticks);
        }
        self.state.due = clock;
    }

    /// Puts `entry` as far past the same synced marker as `old` is past its last one.
    fn fall_into_step(&self, entry: &mut Entry, old: &Entry) -> Option<()> {
        let (params, clock) = (self.state.params(&self.controller.graph), self.state.clock);
        let runs = |entry: &Entry| entry.playhead.looping() && entry.speed(params) > 0.0;
        let from = old.source(self.controller).leader().filter(|_| runs(old))?;
        let to = entry.source(self.controller).leader().filter(|_| runs(entry))?;
        // Past the stop that it stands on, even if rounding has left it a hair short.
        let position = old.playhead.at(clock).max(old.playhead.passed);
        let marker = &from.clip.markers[from.timing.beat_marker(position.floor())?];
        let shift = to.timing.beat_position(to.timing.beat_like(&to.clip.markers, marker)?)
            - position.floor();
        entry.playhead.jump(position + shift, clock);
        entry.playhead.fresh = old.playhead.fresh;
        (entry.run, entry.shift) = (old.run, old.shift.wrapping_sub(shift as i64));
        Some(())
    }

    /// Tells of the groups left, innermost first, and then of those entered, outermost first.
    fn announce_change(&mut self, layer: usize, old: Option<&Entry>, new: &Entry) {
        let graph = &*self.controller.graph;
        let (left, entered) =
            (graph.ancestry(old.and_then(Entry::state)), graph.ancestry(new.state()));
        let shared =
            left.clone().skip(1).find(|group| entered.clone().any(|other| other == *group));
        let entered = entered.take_while(move |state| Some(*state) != shared);
        if let Some(old) = old {
            let groups = left.take_while(|state| Some(*state) != shared).skip(1);
            for state in [old.state()].into_iter().chain(groups.map(Some)) {
                self.announce(AnimationEvent::Exited, layer, old, state, new.cause);
            }
        }
        for depth in (0..entered.clone().count().max(1)).rev() {
            self.announce(
                AnimationEvent::Entered,
                layer,
                new,
                entered.clone().nth(depth),
                new.cause,
            );
        }
    }

    pub fn announce(
        &mut self,
        kind: fn(StateEvent) -> AnimationEvent,
        layer: usize,
        entry: &Entry,
        state: Option<usize>,
        cause: Cause,
    ) {
        // A montage has an event of its own.
        if entry.cause == Cause::Montage {
            return;
        }
        self.raise(kind(StateEvent {
            character: self.character,
            tag: self.tag,
            time: GameTime::at(Seconds::from_ticks(self.state.game_time())),
            layer: LayerId(self.state.layers[layer].key),
            state: state.map(|state| StateId(self.controller.graph.states[state].key)),
            clip: entry.is_clip.then_some(ClipId(entry.key)),
            cause,
        }));
    }
}
