//! What a voice can be told. Every time here is a frame of the mixer's.

use super::gains::SpeakerGains;
use super::halls::inlet::Feeds;
use super::playhead::Playhead;
use super::ramp::Ramp;
use crate::audio::sound::Tape;

/// A place for a voice in the mixer.
pub(crate) type Slot = u32;

pub(crate) const MAX_VOICE_SENDS: usize = 4;

/// The coefficients of a voice's filters: how far each moves toward its input in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tone {
    pub low_pass: f32,
    pub high_pass: f32,
}

impl Tone {
    /// Passes everything.
    pub const PLAIN: Self = Self { low_pass: 1.0, high_pass: 0.0 };
}

impl Default for Tone {
    fn default() -> Self {
        Self::PLAIN
    }
}

/// When a voice sounds, and where it is in its sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timing {
    /// The first frame of output.
    pub begin: i64,
    pub playhead: Playhead,
}

impl Timing {
    pub fn delay(&mut self, frames: i64) {
        self.begin += frames;
        self.playhead.anchor += frames;
    }
}

/// How a voice starts.
pub(crate) struct Start {
    pub tape: Tape,
    pub bus: usize,
    pub channels: u8,
    /// The sound's channels are summed and placed as one.
    pub downmix: bool,
    /// A decoder feeds it, and may fall behind.
    pub streamed: bool,
    /// The number of unrolled frames.
    pub length: i64,
    pub timing: Timing,
    pub volume: Ramp,
    pub rise: Ramp,
    /// It joins its sound midway, and so fades in.
    pub midway: bool,
    /// If the mixer is already past `begin`, it delays the voice instead of skipping into it.
    pub waits: bool,
    /// The game asked for this very frame, so missing it counts as late.
    pub scheduled: bool,
    pub serial: u32,
}

/// The gains that the game can fade. They multiply.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fader {
    Volume,
    /// The cue's fade in.
    Rise,
    /// The voice ends where this reaches 0.
    Stop,
}

pub(crate) enum VoiceEdit {
    Gains {
        channel: u8,
        gains: SpeakerGains,
        frames: u32,
    },
    Tone {
        tone: Tone,
        frames: u32,
    },
    Send {
        place: u8,
        bus: u16,
        gain: f32,
        frames: u32,
    },
    /// Those that are not named fade out.
    Feeds {
        feeds: Feeds,
        frames: u32,
    },
    /// Glides the volume from wherever it stands.
    Volume {
        to: f32,
        frames: u32,
    },
    Fade(Fader, Ramp),
    /// Glides the playhead's step, from wherever its position stands.
    Step {
        from: i64,
        to: i64,
        frames: u32,
        serial: u32,
    },
    /// Ignored once the voice has begun.
    Retime {
        timing: Timing,
        serial: u32,
    },
    /// Sets or takes back a frame from which to end as fast as is free of clicks. Once that has
    /// come, it stands. A voice that has not begun by then is never heard.
    Cut(Option<i64>),
}

impl VoiceEdit {
    pub const RELEASE: Self = Self::Cut(Some(i64::MIN));
}
