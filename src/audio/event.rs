//! What the audio half tells the game.

use std::sync::Arc;

use super::SourceId;
use crate::id::define_id;
use crate::{AudioTime, Error, Seconds};

define_id! {
    /// A bank that has been added, or is being loaded.
    BankId
}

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

/// Something that happened to a source, a bank or the device.
///
/// ```
/// use foley::audio::AudioEvent;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let mut events = Vec::new();
/// audio.drain_events(&mut events);
/// for event in events.drain(..) {
///     if let AudioEvent::Ended { tag, reason, .. } = event {
///         println!("the sound of entity {tag} ended: {reason:?}");
///     }
/// }
/// # Ok::<(), foley::Error>(())
/// ```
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
    /// A beat of a bank's music has been heard.
    #[non_exhaustive]
    Beat {
        /// The music.
        source: SourceId,
        /// Its cue's tag.
        tag: u64,
        /// The segment that is playing.
        segment: Arc<str>,
        /// The bar of the segment, from 0.
        bar: u32,
        /// The beat of the bar. At 0 a bar begins.
        beat: u32,
        /// When it was heard.
        time: AudioTime,
    },
    /// A marker in a bank's event or music has been heard.
    #[non_exhaustive]
    Marker {
        /// The event or the music.
        source: SourceId,
        /// Its cue's tag.
        tag: u64,
        /// The marker's name.
        name: Arc<str>,
        /// When it was heard.
        time: AudioTime,
    },
    /// It is time to show a caption. This comes even if the event's bus is silent.
    #[non_exhaustive]
    Caption {
        /// The event. Take the caption down if this ends first.
        source: SourceId,
        /// Its cue's tag.
        tag: u64,
        /// The words, in the bank's language.
        text: Arc<str>,
        /// Who says them. It is empty if the bank does not say.
        speaker: Arc<str>,
        /// For how long to show it.
        duration: Seconds,
        /// When it was heard.
        time: AudioTime,
    },
    /// A bank that was loading, or whose files have changed, is now in use.
    #[non_exhaustive]
    BankLoaded {
        /// The bank.
        bank: BankId,
    },
    /// A bank could not be loaded. If it was in use already, it stays as it was.
    #[non_exhaustive]
    BankFailed {
        /// The bank.
        bank: BankId,
        /// The first mistake, with its file and line.
        error: Error,
    },
}
