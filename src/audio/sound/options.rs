//! The choices and limits of loading a sound.

use std::io::{Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::check_channels;
use super::handle::Sound;
use super::load::{Load, from_samples};
use super::origin::Origin;
use crate::error::error;
use crate::tasks::Jobs;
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

/// Loads sounds with other than the default choices.
///
/// ```no_run
/// use foley::audio::{LoadMode, Sound};
/// let music = Sound::options().mode(LoadMode::Stream).load("music.ogg")?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SoundOptions {
    pub(super) mode: LoadMode,
    pub(super) measure_fully: bool,
    name: Option<String>,
    jobs: Option<Jobs>,
    max_bytes: u64,
    max_duration: Seconds,
    max_rate_hz: u32,
}

impl Default for SoundOptions {
    fn default() -> Self {
        Self {
            mode: LoadMode::Decoded,
            measure_fully: false,
            name: None,
            jobs: None,
            max_bytes: 1 << 30,
            max_duration: Seconds::from(24.0 * 3600.0),
            max_rate_hz: 768_000,
        }
    }
}

impl SoundOptions {
    /// How the sound is held. The default is [`LoadMode::Decoded`].
    pub fn mode(self, mode: LoadMode) -> Self {
        Self { mode, ..self }
    }

    /// What errors and statistics call the sound. The default is its path.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Loads on `jobs`. The loaders then return at once, and always `Ok`.
    ///
    /// The sound can be played straight away. [`Sound::loaded`] and [`Sound::error`] tell how the
    /// load went, and dropping every clone of the sound cancels it.
    pub fn background(self, jobs: &Jobs) -> Self {
        Self { jobs: Some(jobs.clone()), ..self }
    }

    /// Decodes all of a long compressed or streamed sound once on load, to learn its exact peak
    /// and loudness. Otherwise these are estimated for sounds of over 20 seconds.
    pub fn measure_fully(self, measure_fully: bool) -> Self {
        Self { measure_fully, ..self }
    }

    /// The most memory that the sound may hold. The default is 1 GiB.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// The longest sound to accept. The default is 24 hours.
    pub fn max_duration(self, duration: impl Into<Seconds>) -> Self {
        Self { max_duration: duration.into(), ..self }
    }

    /// The highest sample rate to accept. The default is 768,000.
    pub fn max_rate_hz(self, max_rate_hz: u32) -> Self {
        Self { max_rate_hz, ..self }
    }

    /// Loads a file, whose format is told by its content.
    ///
    /// # Errors
    /// If the file cannot be read, is of no format that was built in, holds no sound, or is past a
    /// limit. The error names the file and the cause.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Sound> {
        let path = path.as_ref();
        // A stream opens the file again later, when the working directory may be another.
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.start(&path.display().to_string(), || Ok(Origin::File(absolute)))
    }

    /// Loads a file that is in memory. A `Vec` is not copied.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Sound> {
        let bytes = Arc::new(bytes.into());
        self.start("<bytes>", || Ok(Origin::Memory(bytes)))
    }

    /// Loads the file that runs from where `reader` stands to its end.
    ///
    /// A streamed sound keeps the reader, and its voices share it.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(&self, reader: impl Read + Seek + Send + 'static) -> Result<Sound> {
        self.start("<reader>", || Origin::from_reader(reader))
    }

    /// Makes a sound of 1 to 8 interleaved channels, at once. Full scale is 1.
    ///
    /// It is held as ADPCM in that mode, and exactly in any other.
    ///
    /// # Errors
    /// If the rate or the count of channels is out of range, the samples are not whole frames, or the
    /// sound is past a limit.
    pub fn from_samples(
        &self,
        rate_hz: u32,
        channels: usize,
        interleaved: &[f32],
    ) -> Result<Sound> {
        let name = self.name.as_deref().unwrap_or("<samples>");
        let content = from_samples(self, rate_hz, channels, interleaved);
        Ok(Sound::ready(name, content.map_err(|error| error.in_file(name))?))
    }

    fn start(
        &self,
        name: &str,
        origin: impl FnOnce() -> std::io::Result<Origin> + Send + 'static,
    ) -> Result<Sound> {
        let name = self.name.as_deref().unwrap_or(name);
        // A load that held its own pool would keep the pool from being dropped.
        let mut load = Load::new(name, Self { jobs: None, ..self.clone() }, Box::new(origin));
        if let Some(jobs) = &self.jobs {
            return Ok(Sound::loading(name, load, jobs));
        }
        loop {
            if let Some(content) = load.step()? {
                return Ok(Sound::ready(name, content));
            }
        }
    }

    pub(super) fn check_format(&self, rate_hz: u32, channels: usize) -> Result<()> {
        if rate_hz == 0 || channels == 0 {
            return Err(error!(InvalidArgument, "a sound needs a sample rate and a channel"));
        }
        check_channels(channels)?;
        if rate_hz > self.max_rate_hz {
            let limit = self.max_rate_hz;
            return Err(error!(TooLarge, "a rate of {rate_hz} Hz is past `max_rate_hz`, {limit}"));
        }
        Ok(())
    }

    pub(super) fn check_length(&self, frames: i64, rate_hz: u32) -> Result<()> {
        let (length, limit) = (Seconds::from_frames(frames, rate_hz), self.max_duration);
        match length > limit {
            true => {
                Err(error!(TooLarge, "a length of {length:?} is past `max_duration`, {limit:?}"))
            }
            false => Ok(()),
        }
    }

    pub(super) fn check_memory(&self, bytes: u64) -> Result<()> {
        let limit = self.max_bytes.min(isize::MAX as u64);
        match bytes > limit {
            true => Err(error!(TooLarge, "{bytes} bytes is past `max_bytes`, {limit}; stream it")),
            false => Ok(()),
        }
    }
}
