//! What is recorded, as the page reads it and as a capture stores it. A field can be added here only
//! with a default, since captures must keep opening.
//!
//! Times are in seconds on the audio clock, places in metres, and levels are gains.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) type Name = Arc<str>;

/// The bits of any id. They go as text, since a page's numbers have only 53.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Id(pub u64);

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

/// JSON has no other numbers.
pub(super) fn finite(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type,)* }
    )*};
}

records! {
    Frame {
        pulse: Pulse,
        /// The sources that were looked at and had changed.
        rows: Vec<Row>,
        /// Frames were lost before this one, so earlier rows no longer count.
        resets: bool,
        scene: Option<Arc<Scene>>,
    }

    /// What the timeline draws of a frame.
    Pulse {
        number: u64,
        time: f64,
        frame_ms: f32,
        /// The share of its time that the mixer worked.
        load: f32,
        underruns: u64,
        sources: usize,
        virtual_voices: usize,
        real_voices: usize,
        log: Vec<Entry>,
    }

    Entry {
        time: f64,
        /// `start`, `end`, `rejected`, `bank`, `device`, `marker`, `range`, `transition` or `skipped`.
        kind: Name,
        name: Name,
        cause: Name,
        source: Option<Id>,
        character: Option<Id>,
    }

    Row {
        id: Id,
        name: Name,
        bus: Id,
        /// The name of its [`SourceState`](crate::audio::SourceState).
        state: Name,
        priority: u8,
        position: Option<[f32; 3]>,
        far: f32,
        volume: f32,
        distance: f32,
        cone: f32,
        occlusion: f32,
        /// What walls and doorways leave of it, and the corners of its way to the listener.
        rooms: f32,
        path: Vec<[f32; 3]>,
    }

    /// All else, ten times a second.
    Scene {
        /// Each listener's place, and the way that it faces.
        listeners: Vec<[[f32; 3]; 2]>,
        buses: Vec<Bus>,
        loudness: [Option<f32>; 4],
        parameters: Vec<Parameter>,
        groups: Vec<Group>,
        characters: Vec<Character>,
        plan: Arc<Plan>,
        changes: Vec<Change>,
    }

    /// Rooms and portals, seen from above.
    Plan {
        rooms: Vec<Outline>,
        portals: Vec<Outline>,
    }

    Outline {
        name: Name,
        corners: Vec<[f32; 3]>,
        /// How far a portal is open.
        open: f32,
    }

    Bus {
        id: Id,
        name: Name,
        in_bank: bool,
        parent: Option<Id>,
        volume: f32,
        /// Its volume as presets, fades and its mute leave it.
        fader: f32,
        slider: f32,
        muted: bool,
        soloed: bool,
        paused: bool,
        speed: f32,
        peak: f32,
        rms: f32,
        sends: Vec<(Id, f32)>,
        effects: Vec<Effect>,
    }

    Effect {
        id: Id,
        name: Name,
        /// The keys that a bank gave it besides its parameters, as TOML.
        bank_text: Option<String>,
        /// The share of one core that it takes.
        load: f32,
        params: Vec<Parameter>,
    }

    Parameter {
        name: Name,
        value: Setting,
        range: Option<[f32; 2]>,
        logarithmic: bool,
        labels: Vec<Name>,
    }

    Group {
        id: Id,
        bus: Id,
        scale: f32,
        paused: bool,
    }

    Character {
        id: Id,
        rig: Arc<Rig>,
        /// In the model's space.
        joints: Vec<[f32; 3]>,
        /// Each layer's state, and what led to it.
        layers: Vec<(Option<usize>, Name)>,
        parameters: Vec<Parameter>,
        clips: Vec<Playing>,
        ranges: Vec<Name>,
    }

    Rig {
        joints: Vec<(Name, Option<usize>)>,
        layers: Vec<Name>,
        /// Each state's path, layer, and the group that it is in.
        states: Vec<(Name, usize, Option<usize>)>,
        /// From a state or from any, to a state, in words.
        transitions: Vec<(Option<usize>, usize, Name)>,
    }

    Playing {
        name: Name,
        layer: Name,
        weight: f32,
        seconds: f32,
        duration: f32,
        markers: Vec<(Name, f32)>,
    }

    /// What there is to choose from. Only the latest is kept.
    Catalog {
        events: Vec<Name>,
        characters: Vec<Id>,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Setting {
    Flag(bool),
    Number(f32),
    Label(Name),
}

impl Default for Setting {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

/// What the page asks of the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Change {
    Mute { bus: Id, on: bool },
    Solo { bus: Id, on: bool },
    Fader { bus: Id, volume: f32 },
    Effect { effect: Id, param: usize, value: f32 },
    Parameter { name: Name, value: Setting },
    Control { character: Id, name: Name, value: Setting },
    Pause { group: Id, on: bool },
    Step { group: Id },
    Play { event: Name },
    Watch { character: Id },
    Undo,
}
