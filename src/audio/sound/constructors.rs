//! The short ways to make a sound.

use std::io::{Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::content::Content;
use super::generator::{Generator, Live};
use super::handle::Sound;
use super::options::SoundOptions;
use super::policy::Policy;
use crate::Result;

impl Sound {
    /// Loads and decodes a file, whose format is told by its content.
    ///
    /// # Errors
    /// If the file cannot be read, is of no format that was built in, holds no sound, or is past a
    /// limit. The error names the file and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::options().load(path)
    }

    /// Decodes a file that is in memory.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::options().from_bytes(bytes)
    }

    /// Decodes the file that runs from where `reader` stands to its end.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(reader: impl Read + Seek + Send + 'static) -> Result<Self> {
        Self::options().from_reader(reader)
    }

    /// Makes a sound of 1 to 8 interleaved channels. Full scale is 1; non-finite samples become 0.
    ///
    /// # Errors
    /// As [`SoundOptions::from_samples`].
    pub fn from_samples(rate_hz: u32, channels: usize, interleaved: &[f32]) -> Result<Self> {
        Self::options().from_samples(rate_hz, channels, interleaved)
    }

    /// The way to stream, to load in the background or to change a limit.
    pub fn options() -> SoundOptions {
        SoundOptions::default()
    }

    /// Makes an endless sound of 1 to 8 channels.
    ///
    /// `make` is called on the game's thread each time a voice of the sound becomes real, and its
    /// generator is dropped there too. Share controls with it through atomics.
    ///
    /// ```
    /// use foley::audio::{GeneratorBlock, Sound};
    /// let saw = Sound::from_generator(48_000, 1, || {
    ///     |block: &mut GeneratorBlock| {
    ///         let frames = block.first_frame()..;
    ///         for (sample, frame) in block.channel_mut(0).iter_mut().zip(frames) {
    ///             *sample = (frame % 480) as f32 / 2400.0 - 0.1;
    ///         }
    ///     }
    /// })?;
    /// # Ok::<(), foley::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rate or the count of channels is out of range.
    pub fn from_generator<G: Generator>(
        rate_hz: u32,
        channels: usize,
        make: impl Fn() -> G + Send + Sync + 'static,
    ) -> Result<Self> {
        Policy::default().check_format(rate_hz, channels)?;
        let make = Box::new(move |_| Box::new(make()) as Box<dyn Generator>);
        let live = Live { make, loudness: Arc::default(), memory_bytes: 0 };
        Ok(Self::ready("<generator>", Content::live(rate_hz, channels, live)))
    }
}
