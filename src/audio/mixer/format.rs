//! Sample rates, channel counts and the mixer's planar buffers.

use std::ops::{Deref, DerefMut};

use super::ramp::MAX_RAMP_FRAMES;
use crate::error::error;
use crate::{AudioTime, Result, Seconds};

/// The most channels that a sound or an output has: 7.1.
pub(crate) const MAX_CHANNELS: usize = 8;

/// The mixer works in blocks of this many frames, anchored to its clock and not to callbacks.
pub(crate) const BLOCK: usize = 256;

/// Kernels work in whole vectors, and may write this far past the frames they were asked for.
pub(crate) const LANES: usize = 8;

/// A sample rate and a channel count.
///
/// Channels are in WAV order. 1 is mono, 2 stereo, 4 quad (left, right, back left, back right),
/// 6 is 5.1 (left, right, centre, LFE, back left, back right), and 8 is 7.1 (5.1, then side left
/// and side right).
///
/// ```
/// use foley::audio::{Audio, AudioConfig, Format};
///
/// let surround = Format::new(48_000, 6)?;
/// let (audio, _mixer) = Audio::offline(AudioConfig::default().format(surround))?;
/// assert_eq!(audio.format().channels(), 6);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    rate_hz: u32,
    channels: usize,
}

impl Format {
    /// Stereo at 48 kHz.
    pub const STEREO: Self = Self { rate_hz: 48_000, channels: 2 };

    /// A format of 1 to 8 channels at 1,000 to 768,000 Hz.
    ///
    /// # Errors
    /// If the rate or the count of channels is out of range.
    pub fn new(rate_hz: u32, channels: usize) -> Result<Self> {
        if !(1_000..=768_000).contains(&rate_hz) {
            return Err(error!(
                InvalidArgument,
                "an output rate of {rate_hz} Hz is outside 1,000 to 768,000"
            ));
        }
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(error!(InvalidArgument, "an output has 1 to 8 channels, not {channels}"));
        }
        Ok(Self { rate_hz, channels })
    }

    /// Frames a second.
    pub fn rate_hz(self) -> u32 {
        self.rate_hz
    }

    /// Samples in a frame.
    pub fn channels(self) -> usize {
        self.channels
    }

    pub(crate) fn frame_at(self, time: AudioTime) -> i64 {
        time.elapsed().to_frames(self.rate_hz)
    }

    pub(crate) fn time_at(self, frame: i64) -> AudioTime {
        AudioTime::at(Seconds::from_frames(frame, self.rate_hz))
    }

    pub(crate) fn frames_in_millis(self, millis: u32) -> u32 {
        (u64::from(self.rate_hz) * u64::from(millis) / 1000) as u32
    }

    /// The shortest change of level that does not click.
    pub(crate) fn declick_frames(self) -> u32 {
        self.frames_in_millis(6)
    }

    /// The length of a ramp that takes `duration` and does not click.
    pub(crate) fn ramp_frames(self, duration: Seconds) -> u32 {
        duration.to_frames(self.rate_hz).clamp(self.declick_frames().into(), MAX_RAMP_FRAMES) as u32
    }
}

/// One channel of a block, with room for a kernel's last vector.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Channel([f32; BLOCK + 2 * LANES]);

impl Channel {
    pub const SILENT: Self = Self([0.0; BLOCK + 2 * LANES]);

    /// A block of silence in each of a format's channels.
    pub fn block(format: Format) -> Box<[Self]> {
        vec![Self::SILENT; format.channels].into()
    }
}

impl AsMut<[f32]> for Channel {
    #[inline]
    fn as_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }
}

impl Deref for Channel {
    type Target = [f32];
    #[inline]
    fn deref(&self) -> &[f32] {
        &self.0
    }
}

impl DerefMut for Channel {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }
}

/// The frames that are being rendered, which lie within one block.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    /// Choices between code paths look at this alone, so that callback sizes cannot sway them.
    pub block: std::ops::Range<i64>,
    pub start: i64,
    pub len: usize,
}

impl Window {
    pub fn end(&self) -> i64 {
        self.start + self.len as i64
    }

    /// Its frames from one on, if it has any.
    #[inline]
    pub fn from(&self, frame: i64) -> Option<Part> {
        let start = self.start.max(frame);
        (start < self.end()).then(|| Part {
            block_start: self.block.start,
            start,
            offset: (start - self.start) as usize,
            len: (self.end() - start) as usize,
        })
    }

    pub fn ends_block(&self) -> bool {
        self.end() == self.block.end
    }
}

/// The frames of a window in which a voice sounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub block_start: i64,
    pub start: i64,
    /// How far into the window it starts.
    pub offset: usize,
    pub len: usize,
}
