//! What an [`Audio`](super::Audio) is made with.

use super::{Format, Head, Quality};
use crate::Result;
use crate::error::error;

/// The most real voices that can be asked for.
pub(crate) const MAX_REAL_VOICES: usize = 16_384;
/// The most virtual voices that can be asked for.
pub(crate) const MAX_VIRTUAL_VOICES: usize = 1 << 24;

/// Settings for an [`Audio`](super::Audio).
///
/// ```
/// use foley::audio::{Audio, AudioConfig, Quality};
///
/// let config = AudioConfig::default().real_voices(32).quality(Quality::Cubic);
/// let (audio, _mixer) = Audio::offline(config)?;
/// assert_eq!(audio.real_voices(), 32);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct AudioConfig {
    pub(crate) real_voices: usize,
    pub(crate) virtual_voices: usize,
    pub(crate) format: Option<Format>,
    pub(crate) quality: Quality,
    pub(crate) head: Option<Head>,
    pub(crate) limiter: bool,
    pub(crate) units_per_metre: f32,
    pub(crate) seed: u64,
    pub(crate) threads: bool,
    pub(crate) device: Option<String>,
    pub(crate) buffer_frames: u32,
}

impl Default for AudioConfig {
    fn default() -> Self {
        Self {
            real_voices: 64,
            virtual_voices: 1_024,
            format: None,
            quality: Quality::default(),
            head: None,
            limiter: true,
            units_per_metre: 1.0,
            seed: 0,
            threads: true,
            device: None,
            buffer_frames: 1_024,
        }
    }
}

impl AudioConfig {
    /// How many voices are mixed: 0 to 16,384. The default is 64.
    pub fn real_voices(self, real_voices: usize) -> Self {
        Self { real_voices, ..self }
    }

    /// How many sources in earshot are ranked, the real ones included. Past it, a one-shot is
    /// dropped and a loop waits, still in time. The default is 1,024.
    pub fn virtual_voices(self, virtual_voices: usize) -> Self {
        Self { virtual_voices, ..self }
    }

    /// The mixer's rate and channels, fixed for its life. The default is the device's own, but no
    /// less than stereo at 44.1 kHz, and [`Format::STEREO`] where there is no device. Sound is
    /// converted for a device that takes another format.
    ///
    /// Only Windows says which speakers there are. Elsewhere the default is stereo, and surround
    /// plays only if it is set here.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The resampler. The default is [`Quality::Sinc`].
    pub fn quality(self, quality: Quality) -> Self {
        Self { quality, ..self }
    }

    /// Starts with [binaural output](super::Audio::set_head) through this head. The default is
    /// to pan between speakers.
    pub fn head(self, head: Head) -> Self {
        Self { head: Some(head), ..self }
    }

    /// Whether a look-ahead limiter keeps the output below -0.3 dB, as it does by default. It
    /// leaves quieter sound untouched, and moves no sound off its sample. Without it, a device's
    /// output is clamped and an offline mixer's is left as it is.
    pub fn limiter(self, limiter: bool) -> Self {
        Self { limiter, ..self }
    }

    /// How many of the game's units of position make a metre. The default is 1.
    pub fn units_per_metre(self, units_per_metre: f32) -> Self {
        Self { units_per_metre, ..self }
    }

    /// Seeds the choice of variants, volumes and pitches. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether compressed and streamed sounds are decoded on a thread of their own, as they are by
    /// default. Otherwise they are decoded during `update`, under a time budget. The same goes for
    /// tracing [rooms](super::rooms).
    pub fn loader_threads(self, threads: bool) -> Self {
        Self { threads, ..self }
    }

    /// Plays on the device with this id instead of following the system's default.
    pub fn device(self, id: impl Into<String>) -> Self {
        Self { device: Some(id.into()), ..self }
    }

    /// The size of buffer to ask the device for: 16 to 65,536 frames. Smaller ones respond sooner
    /// and drop out more easily. The default is 1,024.
    pub fn buffer_frames(self, buffer_frames: u32) -> Self {
        Self { buffer_frames, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { real_voices, virtual_voices, units_per_metre, buffer_frames, .. } = *self;
        if real_voices > MAX_REAL_VOICES || virtual_voices > MAX_VIRTUAL_VOICES {
            return Err(error!(
                TooLarge,
                "{real_voices} real and {virtual_voices} virtual voices are past the limits of {MAX_REAL_VOICES} and {MAX_VIRTUAL_VOICES}"
            ));
        }
        if !(1e-6..=1e6).contains(&units_per_metre) {
            return Err(error!(
                InvalidArgument,
                "{units_per_metre} units per metre is outside 0.000001 to 1,000,000"
            ));
        }
        if !(16..=65_536).contains(&buffer_frames) {
            return Err(error!(
                InvalidArgument,
                "a buffer of {buffer_frames} frames is outside 16 to 65,536"
            ));
        }
        Ok(())
    }
}
