//! What a loaded sound is made of.

use std::fmt;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::adpcm::Block;
use super::decode::Info;
use super::envelope::Envelope;
use super::generator::Live;
use super::layout::Layout;
use super::origin::Origin;
use super::route::ENDLESS;
use crate::Error;

/// What a sound that is made as it plays ranks as: about the level of loud speech.
const LIVE_LEVEL: f32 = 0.25;

/// A sound's samples, or the way to them, and what is known about it.
pub(crate) struct Content {
    pub rate_hz: u32,
    pub channels: usize,
    /// The speakers that it plays on.
    pub layout: Layout,
    /// The speakers that its file names.
    pub(super) file_layout: Layout,
    /// [`ENDLESS`] for feeds and generators.
    pub frames: i64,
    pub loop_region: Option<Range<i64>>,
    /// The RMS of the loudest hundredth of a second.
    pub level: f32,
    /// What voices multiply it by, to reach its target loudness.
    pub gain: f32,
    loudest_frame: i64,
    pub(super) envelope: Envelope,
    pub(super) warnings: Vec<String>,
    pub(super) storage: Storage,
}

/// Samples in memory are held one channel to a vector.
pub(super) enum Storage {
    I16(Vec<Vec<i16>>),
    F32(Vec<Vec<f32>>),
    Adpcm(Vec<Vec<Block>>),
    Encoded(Box<Encoded>),
    Live(Live),
}

/// A file that is decoded as it plays.
pub(super) struct Encoded {
    pub name: String,
    pub origin: Origin,
    pub info: Info,
    /// The first moments, decoded.
    pub head: Vec<Vec<f32>>,
    /// Set while a loader is in the file, so that a blocked reader holds up one thread only.
    pub in_use: AtomicBool,
    pub last_error: Mutex<Option<Error>>,
}

impl Content {
    pub(super) fn new(
        rate_hz: u32,
        channels: usize,
        frames: i64,
        envelope: Envelope,
        storage: Storage,
    ) -> Self {
        let (loudest_frame, level) = envelope.loudest();
        Self {
            rate_hz,
            channels,
            layout: Layout::usual(channels),
            file_layout: Layout::usual(channels),
            frames,
            loop_region: None,
            level,
            gain: 1.0,
            loudest_frame: loudest_frame.min(frames - 1).max(0),
            envelope,
            warnings: Vec::new(),
            storage,
        }
    }

    pub(super) fn live(rate_hz: u32, channels: usize, live: Live) -> Self {
        let content =
            Self::new(rate_hz, channels, ENDLESS, Envelope::default(), Storage::Live(live));
        Self { level: LIVE_LEVEL, ..content }
    }

    /// The RMS around one of the sound's own frames. For a live sound, the latest.
    pub fn loudness_at(&self, frame: i64) -> f32 {
        match &self.storage {
            Storage::Live(live) => live.loudness.get(),
            _ if frame >= self.frames => 0.0,
            _ => self.envelope.at(frame),
        }
    }

    pub fn loudest_frame(&self) -> i64 {
        self.loudest_frame
    }

    /// Whether playing it needs a loader.
    pub fn is_streamed(&self) -> bool {
        matches!(self.storage, Storage::Encoded(_))
    }

    /// Whether it is a feed or a generator.
    pub fn is_live(&self) -> bool {
        matches!(self.storage, Storage::Live(_))
    }

    pub(super) fn encoded(&self) -> Option<&Encoded> {
        match &self.storage {
            Storage::Encoded(encoded) => Some(encoded),
            _ => None,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        fn bytes<T>(planes: &[Vec<T>]) -> usize {
            planes.iter().map(|plane| plane.capacity() * size_of::<T>()).sum()
        }
        self.envelope.memory_bytes()
            + match &self.storage {
                Storage::I16(planes) => bytes(planes),
                Storage::F32(planes) => bytes(planes),
                Storage::Adpcm(planes) => bytes(planes),
                Storage::Encoded(encoded) => bytes(&encoded.head) + encoded.origin.memory_bytes(),
                Storage::Live(live) => live.memory_bytes,
            }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Content({} frames, {} channels, {} Hz)",
            self.frames, self.channels, self.rate_hz
        )
    }
}
