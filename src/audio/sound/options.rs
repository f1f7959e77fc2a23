//! Loading a sound with other than the default choices.

use std::io::{Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::ambisonics::Ambisonics;
use super::handle::Sound;
use super::load::{Load, from_samples};
use super::origin::Origin;
use super::policy::{LoadMode, Policy};
use crate::tasks::Jobs;
use crate::{Result, Seconds};

/// Loads sounds with other than the default choices.
///
/// ```no_run
/// use foley::audio::{LoadMode, Sound};
/// let music = Sound::options().mode(LoadMode::Stream).load("music.ogg")?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SoundOptions {
    policy: Policy,
    name: Option<String>,
    jobs: Option<Jobs>,
}

impl SoundOptions {
    /// How the sound is held. The default is [`LoadMode::Decoded`].
    pub fn mode(self, mode: LoadMode) -> Self {
        Self { policy: Policy { mode, ..self.policy }, ..self }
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
        Self { policy: Policy { measure_fully, ..self.policy }, ..self }
    }

    /// Plays the channels as the usual layout for their number, whatever speakers the file names.
    /// On an output with as many channels, each then goes straight through.
    pub fn ignore_speakers(self, ignore_speakers: bool) -> Self {
        Self { policy: Policy { ignore_speakers, ..self.policy }, ..self }
    }

    /// Says that its four channels are first-order ambisonics, which most files do not. It then plays
    /// as a bed that stays fixed in the world as the listener turns.
    pub fn ambisonics(self, ambisonics: Ambisonics) -> Self {
        Self { policy: Policy { ambisonics: Some(ambisonics), ..self.policy }, ..self }
    }

    /// Has the sound play at an integrated [loudness](Sound::loudness), -70 to 0 LUFS, such as -23.
    /// All of it is decoded once on load to measure it. It is raised by 30 dB at most, and one of
    /// under 0.4 s is measured as if silence followed it.
    pub fn target_loudness(self, lufs: f32) -> Self {
        let target_lufs = (!lufs.is_nan()).then(|| lufs.clamp(-70.0, 0.0));
        Self { policy: Policy { target_lufs, ..self.policy }, ..self }
    }

    /// The most memory that the sound may hold. The default is 1 GiB.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { policy: Policy { max_bytes, ..self.policy }, ..self }
    }

    /// The longest sound to accept. The default is 24 hours.
    pub fn max_duration(self, duration: impl Into<Seconds>) -> Self {
        Self { policy: Policy { max_duration: duration.into(), ..self.policy }, ..self }
    }

    /// The highest sample rate to accept. The default is 768,000.
    pub fn max_rate_hz(self, max_rate_hz: u32) -> Self {
        Self { policy: Policy { max_rate_hz, ..self.policy }, ..self }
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
        let content = from_samples(&self.policy, rate_hz, channels, interleaved);
        Ok(Sound::ready(name, content.map_err(|error| error.in_file(name))?))
    }

    fn start(
        &self,
        name: &str,
        origin: impl FnOnce() -> std::io::Result<Origin> + Send + 'static,
    ) -> Result<Sound> {
        let name = self.name.as_deref().unwrap_or(name);
        let mut load = Load::new(name, self.policy, Box::new(origin));
        if let Some(jobs) = &self.jobs {
            return Ok(Sound::loading(name, load, jobs));
        }
        loop {
            if let Some(content) = load.step()? {
                return Ok(Sound::ready(name, content));
            }
        }
    }
}
