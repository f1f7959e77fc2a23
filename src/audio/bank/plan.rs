//! A bank once it has been read: plain data, with every name looked up.
//!
//! Times are in seconds. Buses and parameters are numbered as the bank lists them.

use std::collections::HashMap;
use std::sync::Arc;

use super::effects::EffectKind;
use crate::audio::{Cone, Falloff, Inaudible, Limit, Sound};

/// Repeats nested deeper than this share their random numbers with the one around them.
pub(super) const SEED_DEPTHS: usize = 4;

/// The FNV-1a hash that a name goes by.
pub(crate) fn key(name: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    name.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub parameters: Vec<Arc<Parameter>>,
    pub mix: Mix,
    pub floor: super::floor_plan::FloorPlan,
    pub events: Vec<Arc<Event>>,
    pub numbers: HashMap<u64, usize>,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: Arc<str>,
    /// It is a number if it has none.
    pub labels: Vec<(Arc<str>, u64)>,
    pub range: [f32; 2],
    /// A number, or which label.
    pub default: f32,
    pub glide: f64,
}

/// A number that is picked anew each time, between two ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Span(pub f64, pub f64);

impl Span {
    pub fn at(self, share: f64) -> f64 {
        self.0 + (self.1 - self.0) * share
    }
}

#[derive(Debug, Default)]
pub(super) struct Event {
    pub name: Arc<str>,
    pub key: u64,
    /// The first is the root.
    pub nodes: Vec<Node>,
    pub drives: Vec<Drive>,
    pub rules: Rules,
    pub music: Option<Music>,
    /// The same for two versions of an event that differ only in their numbers.
    pub shape: u64,
    /// Something changes its parts as they play.
    pub is_steered: bool,
    /// They can change while every parameter stands still.
    pub is_restless: bool,
    pub needs_bearing: bool,
    pub has_sends: bool,
    pub has_notes: bool,
    pub has_streams: bool,
}

/// What holds for an event as a whole.
#[derive(Debug, Default)]
pub(super) struct Rules {
    pub bus: Option<usize>,
    pub falloff: Option<Falloff>,
    pub priority: Option<u8>,
    pub limits: Option<Arc<[Limit]>>,
    pub cone: Option<Cone>,
    pub doppler: f32,
    pub air: f32,
    pub radius_m: f32,
    pub inaudible: Inaudible,
    pub queue: Option<Queue>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Queue {
    pub key: u64,
    pub interrupts: bool,
    pub max_wait: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub kind: Kind,
    pub children: Vec<usize>,
    /// The innermost of the drives that act on it, its ancestors' included.
    pub drive: Option<usize>,
    /// How many repeats are around it.
    pub depth: usize,
    pub delay: Span,
    /// From its start to that of what follows it. Without this, that starts as this one ends.
    pub length: Option<Span>,
    pub attack: f64,
    /// Its own, or that of the nearest node around it that has one.
    pub release: Option<f64>,
    /// A loop that is let go plays on to a whole number of these.
    pub grid: Option<f64>,
    pub skip: Span,
    pub chance: f64,
    pub weight: f64,
    /// It goes on until it is let go.
    pub is_endless: bool,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Kind {
    #[default]
    Layers,
    Sound {
        sound: Sound,
        loops: bool,
    },
    Pick(Order),
    /// Each label's place is its child's. One more child serves all other labels.
    Switch {
        parameter: usize,
        labels: Vec<u64>,
        fade: f64,
    },
    Chain,
    /// Without `times` it goes on until it is let go.
    Repeat {
        times: Option<u32>,
        metres: Option<Span>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    /// Never one of the last so many.
    Random(usize),
    Shuffle,
    Sequence,
}

/// Something that the game is told as it is heard.
#[derive(Clone, Debug)]
pub(super) struct Note {
    pub time: f64,
    pub text: Arc<str>,
    /// A caption's speaker and duration. A marker has neither.
    pub caption: Option<(Arc<str>, f64)>,
}

/// Sets one property of all the sounds under a node.
#[derive(Clone, Debug)]
pub(super) struct Drive {
    pub property: Property,
    pub scale: Scale,
    pub signal: Signal,
    pub depth: usize,
    pub outer: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Property {
    Volume,
    Pitch,
    LowPass,
    HighPass,
    Spread,
    Send(usize),
}

/// What turns a signal into its property's unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Plain,
    /// Two to the power of the signal times this.
    Octaves(f32),
    /// From a share of power to a gain.
    Root,
}

impl Scale {
    pub fn apply(self, signal: f32) -> f32 {
        match self {
            Self::Plain => signal,
            Self::Octaves(octaves) => (signal * octaves).exp2(),
            Self::Root => signal.sqrt(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Signal {
    Fixed(f32),
    Random(Span),
    Curve(Input, Vec<[f32; 2]>),
    Lfo { hz: f64, wave: Wave, range: Span },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Input {
    Parameter(usize),
    Distance,
    Angle,
    Speed,
    Weight,
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wave {
    Sine,
    Triangle,
    Square,
    Noise,
}

#[derive(Debug, Default)]
pub(super) struct Music {
    pub parameter: Option<usize>,
    pub segments: Vec<Arc<Segment>>,
    pub playlists: Vec<Playlist>,
    pub transitions: Vec<Transition>,
    pub stingers: Vec<Stinger>,
}

#[derive(Debug)]
pub(super) struct Segment {
    pub name: Arc<str>,
    pub node: usize,
    pub seconds_a_beat: f64,
    pub beats_a_bar: u32,
    pub beats: f64,
    /// The beats that sound before its first bar.
    pub pickup: f64,
    /// Each at a beat, in order.
    pub markers: Vec<(f64, Arc<str>)>,
}

#[derive(Debug)]
pub(super) struct Playlist {
    pub label: u64,
    pub intro: Vec<usize>,
    pub segments: Vec<usize>,
    pub order: Order,
    pub loops: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    pub from: Option<u64>,
    pub to: Option<u64>,
    pub on: Boundary,
    pub bridge: Option<usize>,
    pub fade_out: f64,
    pub fade_in: f64,
}

impl Transition {
    pub const USUAL: Self = Self {
        from: None,
        to: None,
        on: Boundary::Bar,
        bridge: None,
        fade_out: 0.05,
        fade_in: 0.0,
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Boundary {
    Now,
    Beat,
    Bar,
    Marker,
    End,
}

#[derive(Debug)]
pub(super) struct Stinger {
    pub key: u64,
    pub node: usize,
    pub on: Boundary,
    /// In beats.
    pub pickup: f64,
}

/// Buses and presets go by name, since several banks can share them.
#[derive(Debug, Default)]
pub(super) struct Mix {
    /// The master is the first.
    pub buses: Vec<(Arc<str>, Option<Arc<Bus>>)>,
    pub presets: Vec<Arc<Preset>>,
}

pub(super) const MASTER: &str = "master";

#[derive(Debug, PartialEq)]
pub(super) struct Bus {
    pub parent: Arc<str>,
    pub volume: f32,
    pub voices: Option<usize>,
    pub sends: Vec<(Arc<str>, f32)>,
    pub effects: Vec<Effect>,
}

impl Default for Bus {
    fn default() -> Self {
        let (sends, effects) = Default::default();
        Self { parent: MASTER.into(), volume: 1.0, voices: None, sends, effects }
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Effect {
    pub name: Arc<str>,
    pub kind: EffectKind,
    /// In the order of the effect's own parameters.
    pub values: Vec<f32>,
    pub side_chain: Option<Arc<str>>,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Preset {
    pub name: Arc<str>,
    /// The parameter that its weight follows, and the label that switches it on.
    pub follows: Option<(u64, Option<u64>)>,
    pub fade: f64,
    pub volumes: Vec<(Arc<str>, f32)>,
    pub sends: Vec<(Arc<str>, Arc<str>, f32)>,
    /// A bus, one of its effects, one of that one's parameters, and a value.
    pub effects: Vec<(Arc<str>, usize, usize, f32)>,
}
