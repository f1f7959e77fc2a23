//! Writes what an offline mixer renders to a file.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::Format;
use super::sound::Layout;
use crate::error::error;
use crate::{Error, Result};

/// The sizes in a WAV's header have 32 bits.
const MAX_SAMPLES: u64 = (u32::MAX as u64 - 1_024) / 4;
/// Where the channel mask is in the header that hound writes.
const MASK_AT: u64 = 40;

/// A 32-bit float WAV file of up to 4 GB, written whole or not at all.
///
/// Nothing is at the path until [`finish`](Self::finish) succeeds.
///
/// ```no_run
/// use foley::audio::{Audio, AudioConfig, WavWriter};
///
/// let (_audio, mut mixer) = Audio::offline(AudioConfig::default())?;
/// let mut wav = WavWriter::create("mix.wav", mixer.format())?;
/// let mut samples = [0.0; 2 * 800];
/// mixer.render(&mut samples);
/// wav.write(&samples)?;
/// wav.finish()?;
/// # Ok::<(), foley::Error>(())
/// ```
pub struct WavWriter {
    // Before the path, so that they are dropped first.
    writer: hound::WavWriter<BufWriter<File>>,
    /// The same file. hound always marks the first speakers, so quad would be read as 3.1.
    header: File,
    layout: Layout,
    temporary: TempPath,
    path: PathBuf,
}

impl WavWriter {
    /// Starts a file.
    ///
    /// # Errors
    /// If no file can be made in the path's folder.
    pub fn create(path: impl AsRef<Path>, format: Format) -> Result<Self> {
        let path = path.as_ref();
        let spec = hound::WavSpec {
            channels: format.channels() as u16,
            sample_rate: format.rate_hz(),
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(failure(path, "this is not a regular file, and would be replaced by one"));
        }
        let beside = tempfile::Builder::new()
            .make_in(path.with_file_name("."), |path| File::create_new(path));
        let (handle, temporary) = beside.map_err(|error| failure(path, error))?.into_parts();
        let header = handle.try_clone().map_err(|error| failure(path, error))?;
        let writer = hound::WavWriter::new(BufWriter::new(handle), spec)
            .map_err(|error| failure(path, error))?;
        let layout = Layout::usual(format.channels());
        Ok(Self { writer, header, layout, temporary, path: path.into() })
    }

    /// The speakers that the file will name, as a WAV channel mask.
    pub fn speaker_mask(&self) -> u32 {
        self.layout.mask()
    }

    /// Marks the channels as being for other speakers than the mixer's, such as those of
    /// [`Sound::speaker_mask`](super::Sound::speaker_mask).
    ///
    /// # Errors
    /// Unless the mask names one speaker for each channel.
    pub fn set_speaker_mask(&mut self, mask: u32) -> Result<()> {
        let channels = self.layout.channels();
        let layout = Layout::from_mask(mask).filter(|layout| layout.channels() == channels);
        self.layout = layout.ok_or_else(|| {
            error!(InvalidArgument, "the mask {mask:#x} does not name {channels} speakers")
                .in_file(self.path.display())
        })?;
        Ok(())
    }

    /// Appends interleaved samples.
    ///
    /// # Errors
    /// If the disk fails, or the file would pass 4 GB.
    pub fn write(&mut self, samples: &[f32]) -> Result<()> {
        if u64::from(self.writer.len()) + samples.len() as u64 > MAX_SAMPLES {
            return Err(
                error!(TooLarge, "a WAV file holds at most 4 GB").in_file(self.path.display())
            );
        }
        samples
            .iter()
            .try_for_each(|&sample| self.writer.write_sample(sample))
            .map_err(|error| failure(&self.path, error))
    }

    /// Completes the file and puts it in place.
    ///
    /// # Errors
    /// If the disk fails, or the samples did not end on a whole frame.
    pub fn finish(mut self) -> Result<()> {
        self.writer.finalize().map_err(|error| failure(&self.path, error))?;
        (self.header.seek(SeekFrom::Start(MASK_AT)))
            .and_then(|_| self.header.write_all(&self.layout.mask().to_le_bytes()))
            .map_err(|error| failure(&self.path, error))?;
        drop(self.header);
        // Unlike `persist`, `rename` asks Windows to replace the file even if it is open.
        std::fs::rename(&self.temporary, &self.path).map_err(|error| failure(&self.path, error))?;
        self.temporary.disable_cleanup(true);
        Ok(())
    }
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    error!(Io, "{cause}").in_file(path.display())
}

impl std::fmt::Debug for WavWriter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WavWriter").field(&self.path).finish()
    }
}
