//! All that changes as a character plays, apart from its pose. It is plain data, so that a copy
//! serves for rollback, for save games and for looking ahead.

use serde::{Deserialize, Serialize};

use super::event::Cause;
use crate::Easing;
use crate::animation::controller::{Controller, Graph, ParamKind, Part, Source};
use crate::animation::curve::Playhead;
use crate::animation::model::Travel;
use crate::animation::names::Key;

/// The most states that a layer fades between at once.
pub(super) const MAX_ENTRIES: usize = 6;

#[derive(Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct State {
    /// Game time, in ticks.
    pub now: i64,
    /// The character's own time, which its scale slows or stops. Everything below runs on it.
    pub clock: i64,
    /// The tick of `clock` at which something next happens.
    pub due: i64,
    /// How fast `clock` runs: `scale`, times a time group's.
    #[serde(skip)]
    pub rate: f64,
    pub scale: f64,
    /// A bit for each layer whose weight is above zero.
    pub awake: u64,
    pub layers: Vec<LayerState>,
    pub params: Vec<ParamState>,
    /// `now` and `clock` when the rate last changed.
    pub anchor: (i64, i64),
    /// Root motion not yet taken.
    #[serde(with = "StoredTravel")]
    pub travel: Travel,
    /// How many inertial transitions there have been, and the last one's length in ticks.
    pub inertia: (u32, i64),
}

impl Clone for State {
    fn clone(&self) -> Self {
        Self { layers: self.layers.clone(), params: self.params.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let (mut layers, mut params) =
            (std::mem::take(&mut self.layers), std::mem::take(&mut self.params));
        layers.clone_from(&source.layers);
        params.clone_from(&source.params);
        *self = Self { layers, params, ..*source };
    }
}

impl State {
    /// The character's clock at a game time.
    #[inline]
    pub fn clock_at(&self, now: i64) -> i64 {
        let elapsed = now.saturating_sub(self.anchor.0);
        let scaled = if self.rate == 1.0 { elapsed } else { (elapsed as f64 * self.rate) as i64 };
        self.anchor.1.saturating_add(scaled).min(i64::MAX / 2).max(self.clock)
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
        let rate = (self.scale * f64::from(group_scale)).min(super::MAX_SPEED);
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

    /// The clip that is the whole pose, if one is and it needs no blend tree.
    #[inline(always)]
    pub fn only_clip<'a>(&'a self, controller: &'a Controller) -> Option<(Part<'a>, &'a Playhead)> {
        let (layer, plan) = (self.layers.first()?, controller.graph.layers.first()?);
        let whole = self.awake == 1
            && layer.weight == 1.0
            && plan.mask.is_none()
            && plan.additive.is_none();
        let entry = &layer.slots[0];
        if !whole || layer.count != 1 || self.clock < layer.fade_end {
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

/// A parameter as a function of the clock.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct ParamState {
    pub target: f64,
    /// When a damped float arrives at its target, or a trigger expires.
    pub until: i64,
    pub from: f64,
    pub since: i64,
    pub key: Key,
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

#[derive(Serialize, Deserialize)]
#[serde(remote = "Travel")]
struct StoredTravel {
    offset: [f64; 3],
    yaw: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Easing")]
enum StoredEasing {
    Linear,
    In,
    Out,
    InOut,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Cause")]
enum StoredCause {
    Start,
    Played,
    Transition(usize),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct LayerState {
    pub weight: f32,
    pub count: u8,
    #[serde(with = "StoredEasing")]
    pub easing: Easing,
    pub fade_start: i64,
    pub fade_end: i64,
    /// What is playing, newest first. The first is fading in and the rest are fading out.
    pub slots: [Entry; MAX_ENTRIES],
    /// No transition starts before this tick.
    pub busy_until: i64,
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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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
    pub stride: (u32, i64),
    #[serde(with = "StoredCause")]
    pub cause: Cause,
}

impl Default for Entry {
    fn default() -> Self {
        let (key, is_clip, locked, share, playhead, serial, stride) = Default::default();
        Self {
            key,
            is_clip,
            locked,
            share,
            playhead,
            speed: 1.0,
            serial,
            stride,
            cause: Cause::Start,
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

    /// The start and the length of its playhead's lap.
    pub fn lap(&self, controller: &Controller) -> (f64, f64) {
        let leader = self.source(controller).leader();
        leader.map_or((0.0, 1.0), |part| (part.timing.marks.start, part.timing.marks.period))
    }

    pub fn speed(&self, params: Params<'_>) -> f64 {
        let Some(state) = self.state().map(|state| &params.graph.states[state]) else {
            return self.speed;
        };
        let by_param = state.speed_by.map_or(1.0, |param| params.get(param));
        (self.speed * f64::from(state.speed) * by_param).clamp(-super::MAX_SPEED, super::MAX_SPEED)
    }
}
