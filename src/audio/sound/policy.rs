//! How a sound is to be held, and the limits on it.

use super::ambisonics::Ambisonics;
use super::bounds::check_channels;
use super::layout::Layout;
use crate::error::error;
use crate::{Result, Seconds};

/// How a sound is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LoadMode {
    /// Decoded on load: the cheapest to play. Two bytes a sample for sources of 16 bits or fewer,
    /// and four for the rest.
    #[default]
    Decoded,
    /// Transcoded on load to 4.5 bits a sample. Slightly lossy, and cheap to play from anywhere.
    Adpcm,
    /// The file's bytes stay in memory, and a loader thread decodes ahead of each real voice.
    Compressed,
    /// A loader thread reads and decodes the file ahead of each real voice.
    Stream,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Policy {
    pub mode: LoadMode,
    pub measure_fully: bool,
    pub ignore_speakers: bool,
    pub ambisonics: Option<Ambisonics>,
    pub target_lufs: Option<f32>,
    pub max_bytes: u64,
    pub max_duration: Seconds,
    pub max_rate_hz: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            mode: LoadMode::Decoded,
            measure_fully: false,
            ignore_speakers: false,
            ambisonics: None,
            target_lufs: None,
            max_bytes: 1 << 30,
            max_duration: Seconds::from(24.0 * 3600.0),
            max_rate_hz: 768_000,
        }
    }
}

impl Policy {
    pub fn check_format(&self, rate_hz: u32, channels: usize) -> Result<()> {
        if rate_hz == 0 || channels == 0 {
            return Err(error!(InvalidArgument, "a sound needs a sample rate and a channel"));
        }
        check_channels(channels)?;
        if self.ambisonics.is_some() && channels != 4 {
            return Err(error!(
                Unsupported,
                "first-order ambisonics has 4 channels, and this has {channels}"
            ));
        }
        if rate_hz > self.max_rate_hz {
            let limit = self.max_rate_hz;
            return Err(error!(TooLarge, "a rate of {rate_hz} Hz is past `max_rate_hz`, {limit}"));
        }
        Ok(())
    }

    /// What a sound plays as, given what its file says.
    pub fn layout(&self, stated: Layout) -> Layout {
        match self.ambisonics {
            Some(ambisonics) => Layout::ambisonic(ambisonics),
            None if self.ignore_speakers => Layout::usual(stated.channels()),
            None => stated,
        }
    }

    pub fn check_length(&self, frames: i64, rate_hz: u32) -> Result<()> {
        let (length, limit) = (Seconds::from_frames(frames, rate_hz), self.max_duration);
        match length > limit {
            true => {
                Err(error!(TooLarge, "a length of {length:?} is past `max_duration`, {limit:?}"))
            }
            false => Ok(()),
        }
    }

    pub fn check_memory(&self, bytes: u64) -> Result<()> {
        let limit = self.max_bytes.min(isize::MAX as u64);
        match bytes > limit {
            true => Err(error!(TooLarge, "{bytes} bytes is past `max_bytes`, {limit}; stream it")),
            false => Ok(()),
        }
    }
}
