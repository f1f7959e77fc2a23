//! All that changes as a character plays, apart from its pose. It is plain data, so that a copy
//! serves for rollback, for save games and for looking ahead.

use super::acts::Acts;
use super::event::Cause;
use crate::Easing;
use crate::animation::controller::{Controller, Graph, ParamKind, Part, Source};
use crate::animation::curve::Playhead;
use crate::animation::model::Travel;
use crate::animation::names::Key;
use crate::animation::pose::Moment;
use crate::time::TICKS_PER_SECOND;

/// The most states that a layer fades between at once.
pub(super) const MAX_ENTRIES: usize = 6;
/// The index of the clip that a layer plays when it plays none.
pub(super) const NO_CLIP: u32 = u32::MAX;
/// The highest rate of a clip or of a character's time. Far past it, every step would cross as many
/// markers as it is allowed to.
pub(super) const MAX_SPEED: f64 = 1_024.0;
/// What changes between stops is refreshed at whole multiples of this on the character's clock.
pub(super) const GRID: i64 = TICKS_PER_SECOND / 60;

/// The first line of the grid after a tick.
#[inline]
pub(super) fn next_line(clock: i64) -> i64 {
    (clock / GRID + 1) * GRID
}

pub(super) type Paces = [f64; MAX_ENTRIES];

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct State {
    /// Game time, in ticks.
    pub now: i64,
    /// The character's own time, which its scale slows or stops. Everything below runs on it.
    pub clock: i64,
    /// The tick of `clock` at which something next happens.
    pub due: i64,
    /// How fast `clock` runs: `scale`, times a time group's.
    pub rate: f64,
    /// `now` and `clock` when the rate last changed.
    pub anchor: (i64, i64),
    /// A bit for each layer whose weight is above zero, and that has an entry.
    pub awake: u64,
    /// No marker is crossed up to this tick, however blends are steered. It is only ever a saving:
    /// whatever could bring one sooner sets it to 0.
    pub quiet_until: i64,
    /// Whether anything that is playing has root motion.
    pub travels: bool,
    /// Whether the game has ever taken the root motion, and so moves the character by it.
    pub driven: bool,
    /// Whether anything may have to be done to the pose after its layers. Clearing it is only ever a
    /// saving.
    pub stirred: bool,
    pub layers: Vec<LayerState>,
    pub params: Vec<ParamState>,
    /// In order of layer, start and moment.
    pub stills: Vec<Still>,
    pub scale: f64,
    /// The tick since which weights and playheads have followed their present formulas.
    pub steady_since: i64,
    /// Root motion not yet taken.
    pub travel: Travel,
    /// Made when it is first needed, and then kept. With none, a stop skips all that it holds.
    pub acts: Option<Box<Acts>>,
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { mut layers, mut params, mut stills, mut acts, .. } = std::mem::take(self);
        layers.reserve_exact(source.layers.len().saturating_sub(layers.len()));
        layers.resize_with(source.layers.len(), LayerState::default);
        layers.iter_mut().zip(&source.layers).for_each(|(ours, theirs)| ours.copy_from(theirs));
        params.clone_from(&source.params);
        stills.clear();
        // A copy that is used again should not have to grow at the next inertial transition.
        stills.reserve_exact(source.stills.capacity());
        stills.extend_from_slice(&source.stills);
        if acts.is_some() || source.acts.is_some() {
            acts.get_or_insert_default().copy_from(source.acts());
        }
        *self = Self { layers, params, stills, acts, ..*source };
    }
}

impl State {
    #[inline]
    pub fn acts(&self) -> &Acts {
        static NONE: Acts = Acts::NONE;
        self.acts.as_deref().unwrap_or(&NONE)
    }

    pub fn acts_mut(&mut self) -> &mut Acts {
        self.acts.get_or_insert_default()
    }

    /// Gets ready for what an entry brings with it.
    #[inline]
    pub fn expect(&mut self, entry: &Entry, controller: &Controller) {
        if entry.cause == Cause::Montage || entry.source(controller).has_ranges() {
            self.acts_mut();
        }
        self.stirred |= entry.state().is_some_and(|at| controller.graph.states[at].warps_legs());
    }

    /// The character's clock at a game time.
    #[inline]
    pub fn clock_at(&self, now: i64) -> i64 {
        let mut elapsed = now.wrapping_sub(self.anchor.0);
        if self.rate != 1.0 {
            elapsed = (elapsed as f64 * self.rate) as i64;
        }
        let room = i64::MAX / 2 - self.anchor.1;
        (self.anchor.1 + elapsed.min(room)).max(self.clock)
    }

    /// The game time at which the clock reaches its present reading.
    pub fn game_time(&self) -> i64 {
        let elapsed = self.clock - self.anchor.1;
        let scaled =
            if self.rate == 1.0 { elapsed } else { (elapsed as f64 / self.rate).ceil() as i64 };
        self.anchor.0.saturating_add(scaled).max(self.now)
    }

    /// From now on, runs the clock at its own scale times another.
    pub fn run_at(&mut self, group_scale: f32) {
        let rate = (self.scale * f64::from(group_scale)).min(MAX_SPEED);
        if rate != self.rate {
            (self.rate, self.anchor) = (rate, (self.now, self.clock));
        }
    }

    /// Makes the clock carry on from where it is, at game time `now`.
    pub fn rebase(&mut self, now: i64) {
        if now != self.now {
            (self.now, self.anchor) = (now, (now, self.clock));
        }
    }

    /// The clip that is the whole pose, if one is: a short cut to a program of one operation.
    #[inline(always)]
    pub fn only_clip<'a>(
        &'a self,
        controller: &'a Controller,
        clock: i64,
    ) -> Option<(Part<'a>, &'a Playhead)> {
        let (layer, plan) = (self.layers.first()?, controller.graph.layers.first()?);
        let whole = self.awake == 1
            && layer.weight == 1.0
            && plan.mask.is_none()
            && plan.additive.is_none()
            && !plan.model_space
            && self.stills.is_empty();
        let entry = &layer.slots[0];
        if !whole || layer.count != 1 || clock < layer.fade_end {
            return None;
        }
        Some((entry.source(controller).lone()?, &entry.playhead))
    }

    /// The indices of the layers that are awake, lowest first.
    #[inline]
    pub fn awake_layers(&self) -> Bits {
        Bits(self.awake)
    }

    #[inline]
    pub fn params<'a>(&'a self, graph: &'a Graph) -> Params<'a> {
        Params { graph, states: &self.params, clock: self.clock }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        index
    }
}

/// One clip of a layer at one moment about an inertial switch. The stills of one layer and start
/// make up the switch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Still {
    /// The hash of the layer's name.
    pub layer: u64,
    /// When the switch was, and how long its difference takes to die away.
    pub start: i64,
    pub ticks: i64,
    pub moment: Moment,
    /// Its index is kept true.
    pub clip: Key,
    pub seconds: f32,
    /// Its share of the layer.
    pub weight: f32,
}

impl Still {
    pub fn order(&self) -> (u64, i64, Moment) {
        (self.layer, self.start, self.moment)
    }

    pub fn is_of_same_switch(&self, other: &Self) -> bool {
        (self.layer, self.start) == (other.layer, other.start)
    }

    pub fn end(&self) -> i64 {
        self.start.saturating_add(self.ticks)
    }
}

/// A parameter as a function of the clock.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ParamState {
    pub target: f64,
    /// When a damped float arrives at its target, or a trigger expires.
    pub until: i64,
    /// What it was until it was last set, and when that was.
    pub from: f64,
    pub since: i64,
    pub key: Key,
    /// Whether the game has set it. Until then it follows the controller's default.
    pub chosen: bool,
    /// Whether it is a trigger that a transition has used at the stop in hand.
    pub spent: bool,
}

/// The parameters at one moment.
#[derive(Clone, Copy)]
pub(super) struct Params<'a> {
    pub graph: &'a Graph,
    pub states: &'a [ParamState],
    pub clock: i64,
}

impl Params<'_> {
    #[inline]
    pub fn get(self, index: usize) -> f64 {
        let (state, plan) = (&self.states[index], &self.graph.params[index]);
        match plan.kind {
            ParamKind::Float if self.clock < state.until => {
                let left = (state.since.saturating_sub(self.clock) as f32
                    / plan.ticks.max(1) as f32)
                    .exp();
                f64::from(
                    (state.target + (state.from - state.target) * f64::from(left.min(1.0))) as f32,
                )
            }
            ParamKind::Trigger if self.clock >= state.until => 0.0,
            _ => state.target,
        }
    }

    /// Its value before anything that the game has set on the tick `now`.
    pub fn before(self, index: usize, now: i64) -> f64 {
        let state = &self.states[index];
        if state.since == now { state.from } else { self.get(index) }
    }

    #[inline]
    pub fn reader(self) -> impl Fn(usize) -> f32 {
        move |index| self.get(index) as f32
    }

    /// Whether any float is still on its way.
    pub fn are_gliding(self) -> bool {
        let mut each = self.states.iter().zip(&self.graph.params);
        each.any(|(state, plan)| plan.kind == ParamKind::Float && self.clock < state.until)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct LayerState {
    pub weight: f32,
    pub count: u8,
    /// Whether the game has set the weight. Until then it follows the controller's.
    pub chosen: bool,
    pub easing: Easing,
    pub fade_start: i64,
    pub fade_end: i64,
    /// No transition starts before this tick.
    pub busy_until: i64,
    /// What is playing, newest first. The first is fading in and the rest are fading out.
    pub slots: [Entry; MAX_ENTRIES],
    /// How many entries and seeks there have been.
    pub serial: u32,
    pub key: Key,
}

impl LayerState {
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        &self.slots[..usize::from(self.count)]
    }

    #[inline]
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.slots[..usize::from(self.count)]
    }

    #[inline]
    pub fn travels(&self, controller: &Controller) -> bool {
        self.entries().iter().any(|entry| entry.source(controller).travels())
    }

    /// When its fade or its being busy next ends.
    #[inline(always)]
    pub fn next_end(&self, clock: i64) -> i64 {
        let ahead = |end: i64| if end > clock { end } else { i64::MAX };
        ahead(self.fade_end).min(ahead(self.busy_until))
    }

    /// Copies all but the slots that are not in use, which are most of its bytes.
    fn copy_from(&mut self, other: &Self) {
        let Self {
            weight,
            count,
            chosen,
            easing,
            fade_start,
            fade_end,
            slots: _,
            busy_until,
            serial,
            key,
        } = *other;
        (self.weight, self.count, self.chosen, self.easing) = (weight, count, chosen, easing);
        (self.fade_start, self.fade_end, self.busy_until) = (fade_start, fade_end, busy_until);
        (self.serial, self.key) = (serial, key);
        self.entries_mut().copy_from_slice(other.entries());
    }

    /// How far each entry's playhead moves in a tick.
    #[inline]
    pub fn paces(&self) -> Paces {
        let mut paces = Paces::default();
        paces.iter_mut().zip(self.entries()).for_each(|(pace, it)| *pace = it.playhead.per_tick);
        paces
    }

    /// Each entry with its share of the layer.
    #[inline]
    pub fn shares(&self, clock: i64) -> impl Iterator<Item = (&Entry, f32)> + Clone {
        let done = match clock < self.fade_end {
            true => self.easing.apply(
                clock.saturating_sub(self.fade_start) as f32
                    / self.fade_end.saturating_sub(self.fade_start).max(1) as f32,
            ),
            false => 1.0,
        };
        self.entries().iter().enumerate().map(move |(index, entry)| {
            (
                entry,
                if index == 0 {
                    1.0 - (1.0 - entry.share) * (1.0 - done)
                } else {
                    entry.share * (1.0 - done)
                },
            )
        })
    }
}

/// One visit to a state, or one playing of a clip.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Entry {
    /// The state's or the clip's. Its index is kept true.
    pub key: Key,
    pub is_clip: bool,
    /// Whether it keeps step with the layer's other locked entries.
    pub locked: bool,
    /// Its share of the layer when the fade began.
    pub share: f32,
    pub playhead: Playhead,
    /// The game's multiplier on the state's speed.
    pub speed: f64,
    pub serial: u32,
    /// The serial of the entry that began this run of beats, and what to add to a beat's position
    /// to count from there. So a step keeps its identity through a synced transition.
    pub run: u32,
    pub shift: i64,
    pub cause: Cause,
    /// The name of the transition that is its cause, or 0 if that is not known.
    pub route: u64,
    /// How much longer than its clips' its strides are, as of its last stop.
    pub stride: f32,
}

impl Default for Entry {
    fn default() -> Self {
        let (key, is_clip, locked, share, playhead, serial, run, shift) = Default::default();
        Self {
            key,
            is_clip,
            locked,
            share,
            playhead,
            speed: 1.0,
            serial,
            run,
            shift,
            cause: Cause::Start,
            route: 0,
            stride: 1.0,
        }
    }
}

impl Entry {
    #[inline]
    pub fn state(&self) -> Option<usize> {
        (!self.is_clip).then_some(self.key.index as usize)
    }

    #[inline]
    pub fn source<'a>(&self, controller: &'a Controller) -> Source<'a> {
        match self.state() {
            Some(state) => Source::Tree(&controller.model, &controller.graph.states[state].tree),
            None => Source::Clip(&controller.model, self.key.index as usize),
        }
    }

    /// Whether its rate and its markers are the same whatever the parameters are.
    #[inline]
    pub fn ignores_params(&self, graph: &Graph) -> bool {
        self.state().is_none_or(|state| graph.states[state].ignores_params)
    }

    /// The start and the length of its playhead's lap.
    pub fn lap(&self, controller: &Controller) -> (f64, f64) {
        let leader = self.source(controller).leader();
        leader.map_or((0.0, 1.0), |part| (part.timing.marks.start, part.timing.marks.period))
    }

    #[inline(always)]
    pub fn speed(&self, params: Params<'_>) -> f64 {
        let Some(state) = self.state().map(|state| &params.graph.states[state]) else {
            return self.speed;
        };
        let by_param = state.speed_by.map_or(1.0, |param| params.get(param));
        (self.speed * f64::from(state.speed) * by_param).clamp(-MAX_SPEED, MAX_SPEED)
    }
}
