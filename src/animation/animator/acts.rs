//! The state that only gameplay's features have: open ranges, montages, goals and the set of clips.

use glam::{Quat, Vec3};

use crate::animation::model::Travel;
use crate::animation::names::Key;
use crate::animation::{JointId, MarkerId};

/// The most ranges that a character has open. Others begin when there is room.
pub(super) const MAX_RANGES: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Acts {
    /// The hash of the name of the set of clips in use, or 0.
    pub set: u64,
    /// In the order that they began.
    pub ranges: Vec<OpenRange>,
    /// At most one for each layer.
    pub montages: Vec<MontageState>,
    /// As the controller lists them.
    pub goals: Vec<GoalState>,
}

impl Acts {
    pub const NONE: Self =
        Self { set: 0, ranges: Vec::new(), montages: Vec::new(), goals: Vec::new() };

    pub fn copy_from(&mut self, other: &Self) {
        self.set = other.set;
        self.ranges.clone_from(&other.ranges);
        self.montages.clone_from(&other.montages);
        self.goals.clone_from(&other.goals);
    }
}

/// A range that has begun and not ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpenRange {
    pub layer: Key,
    /// The serial of the entry that plays it.
    pub entry: u32,
    pub marker: MarkerId,
    pub joint: Option<JointId>,
    pub payload: f64,
    /// As they were when it began.
    pub clip: Key,
    pub weight: f32,
    pub since: i64,
    pub layer_index: u8,
    pub index: u32,
    /// Whether it was found again at the stop in hand.
    pub kept: bool,
}

impl OpenRange {
    /// The clips of a blend hold such ranges open between them.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.layer, self.entry, self.marker, self.joint, self.payload)
            == (other.layer, other.entry, other.marker, other.joint, other.payload)
    }
}

/// A montage that has not ended. Its clip is its layer's newest entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct MontageState {
    pub layer: Key,
    pub clip: Key,
    /// A bare clip has neither.
    pub montage: Option<Key>,
    pub section: Option<Key>,
    pub next: Option<Key>,
    /// The seconds of the clip at which the section ends.
    pub end: f64,
    pub fade_out: i64,
}

/// A share that moves to 0 or to 1 at a steady rate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ramp {
    pub on: bool,
    pub from: f32,
    pub since: i64,
}

impl Ramp {
    pub fn held(on: bool) -> Self {
        Self { on, from: on.into(), since: 0 }
    }

    /// Its value, if the whole way takes so many ticks.
    fn linear(self, clock: i64, ticks: i64) -> f32 {
        let moved = if ticks > 0 {
            clock.saturating_sub(self.since).max(0) as f32 / ticks as f32
        } else {
            1.0
        };
        (self.from + if self.on { moved } else { -moved }).clamp(0.0, 1.0)
    }

    /// The same, eased in and out.
    pub fn at(self, clock: i64, ticks: i64) -> f32 {
        crate::Easing::InOut.apply(self.linear(clock, ticks))
    }

    /// Whether it is 0, and will stay so.
    pub fn is_off(self, clock: i64, ticks: i64) -> bool {
        !self.on && self.linear(clock, ticks) == 0.0
    }

    pub fn turn(&mut self, on: bool, clock: i64, ticks: i64) {
        if on != self.on {
            *self = Self { on, from: self.linear(clock, ticks), since: clock };
        }
    }
}

/// A place in the world that the game has given.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GoalState {
    pub key: Key,
    pub shown: Ramp,
    pub place: Vec3,
    pub rotation: Quat,
    /// Where a damped one was when it was last set, and when that was.
    pub from: Vec3,
    pub since: i64,
    /// The same place in model space, as of the step in hand.
    pub local: Travel,
}

impl GoalState {
    pub fn place_at(&self, clock: i64, damping: i64) -> Vec3 {
        let age = clock.saturating_sub(self.since).max(0) as f32;
        if damping == 0 {
            self.place
        } else {
            self.place.lerp(self.from, (-age / damping as f32).exp())
        }
    }
}
