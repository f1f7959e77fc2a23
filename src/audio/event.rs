//! What the audio half tells the game.

use super::SourceId;
use crate::{AudioTime, Error};

/// Why a source ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EndReason {
    /// It played to the end of its sound.
    Finished,
    /// The game stopped it, or removed its bus.
    Stopped,
    /// It gave way to another under its cue's limit.
    Stolen,
    /// Its cue's limit or cooldown kept it from starting.
    Refused,
    /// It had no real voice, and its cue says to stop then.
    Inaudible,
    /// It was a one-shot past the virtual cap.
    OverVirtualCap,
    /// Its sound failed to load. [`Sound::error`](super::Sound::error) says why.
    LoadFailed,
}

/// Something that happened to a source or to the device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AudioEvent {
    /// A source ended, and its id is now stale. Every source raises this once.
    #[non_exhaustive]
    Ended {
        /// The source.
        source: SourceId,
        /// Its cue's tag.
        tag: u64,
        /// Why it ended.
        reason: EndReason,
        /// When it ended, which may not have been heard yet.
        time: AudioTime,
    },
    /// A source with [loop events](super::Cue::loop_events) went back to the start of its loop.
    /// A loop that wraps more than 64 times in one update raises the last 64.
    #[non_exhaustive]
    Looped {
        /// The source.
        source: SourceId,
        /// Its cue's tag.
        tag: u64,
        /// When it wrapped, which may not have been heard yet.
        time: AudioTime,
    },
    /// Sound now goes to this device.
    #[non_exhaustive]
    DeviceOpened {
        /// Its name, for people.
        name: String,
    },
    /// There is no device. The clock runs on in silence, and foley keeps looking for one.
    #[non_exhaustive]
    DeviceLost {
        /// Why there is none.
        error: Error,
    },
}
