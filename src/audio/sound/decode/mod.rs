//! Decodes any frames of a sound file, exactly, whatever its format.

mod codec;
mod container;
mod features;
mod mp4;
#[cfg(feature = "opus")]
mod opus;
#[cfg(feature = "vorbis")]
mod vorbis;
mod wav;
mod wav_header;

use std::ops::Range;

use super::bounds::sanitise;
use super::origin::{Cursor, Origin};
use crate::error::error;
use crate::tasks::catch_panic;
use crate::{Error, Result};

/// Decoding on to a frame this far ahead is cheaper than seeking to it.
const NEAR: i64 = 32_768;
/// A longer jump in the timestamps is not a few lost packets, and is not filled with silence.
const MAX_GAP: i64 = 1 << 22;
const MAX_WARNINGS: usize = 16;

/// What a file says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Info {
    pub rate_hz: u32,
    pub channels: usize,
    /// Without delay or padding. A cut file has fewer, and some files do not say.
    pub frames: Option<i64>,
    pub loop_region: Option<Range<i64>>,
    /// Whether every sample is a whole number of 16-bit steps.
    pub is_16_bit: bool,
    /// To notice a file that has changed since it was loaded.
    file_bytes: u64,
}

/// A format's reader.
trait Blocks: Send {
    /// Decodes the next block into `planes` and gives its first frame, or `None` at the end.
    /// The frames before 0 are the encoder's delay.
    fn next(
        &mut self,
        planes: &mut Vec<Vec<f32>>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<i64>>;

    /// Goes to a block far enough before `frame` for `frame` to come out right.
    fn seek(&mut self, frame: i64) -> Result<()>;
}

pub(super) struct Decoder {
    pub info: Info,
    pub warnings: Vec<String>,
    file: Cursor,
    blocks: Box<dyn Blocks>,
    planes: Vec<Vec<f32>>,
    /// The frames in `planes`.
    held: Range<i64>,
    /// The earliest frame to be had without seeking. From here to `held` is lost to damage.
    reach: i64,
}

impl Decoder {
    /// Opens a file. What an earlier decoder learnt of it saves finding that out again.
    pub fn open(origin: &Origin, known: Option<&Info>) -> Result<Self> {
        let file = catch_panic("the reader", || origin.open())??;
        if known.is_some_and(|known| known.file_bytes != file.len()) {
            return Err(error!(Io, "the file has changed since it was loaded"));
        }
        let mut warnings = Vec::new();
        let (info, blocks) = guard(&file, || match file.bytes(0, 12)?.as_slice() {
            [] => Err(error!(Malformed, "the file is empty")),
            start if wav_header::is_wav(start) => wav::open(&file, known, &mut warnings),
            _ => container::open(&file, known, &mut warnings),
        })?;
        let info = known.cloned().unwrap_or(Info { file_bytes: file.len(), ..info });
        Ok(Self { info, warnings, file, blocks, planes: Vec::new(), held: 0..0, reach: 0 })
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        warn(&mut self.warnings, warning);
    }

    /// Whether a frame can be decoded.
    pub fn has(&mut self, frame: i64) -> Result<bool> {
        match guard(&self.file.clone(), || self.find(frame)) {
            Err(error) if error.kind() != crate::ErrorKind::Io => {
                self.reach = i64::MAX;
                Ok(false)
            }
            found => found,
        }
    }

    /// Sets each of `out` to `len` frames of its channel: fewer at the end, or before an error.
    pub fn read(&mut self, from: i64, len: usize, out: &mut [Vec<f32>]) -> Result<()> {
        out.iter_mut().for_each(Vec::clear);
        let to = (from + len as i64).min(self.info.frames.unwrap_or(i64::MAX));
        let mut at = from;
        let outcome = guard(&self.file.clone(), || {
            while at < to && self.find(at)? {
                let lost = (self.held.start.min(to) - at).max(0);
                let len = if lost > 0 { lost } else { self.held.end.min(to) - at } as usize;
                for (channel, out) in out.iter_mut().enumerate() {
                    // A mono stretch of a stereo file goes to both sides.
                    let plane = &self.planes[channel.min(self.planes.len() - 1)];
                    if lost > 0 {
                        out.resize(out.len() + len, 0.0);
                    } else {
                        let samples = &plane[(at - self.held.start) as usize..][..len];
                        out.extend(samples.iter().copied().map(sanitise));
                    }
                }
                at += len as i64;
            }
            Ok(())
        });
        if outcome.is_err() {
            self.reach = i64::MAX;
        }
        outcome
    }

    /// Gets the first block that ends after `frame`, if there is one.
    fn find(&mut self, frame: i64) -> Result<bool> {
        if frame < self.reach || frame > self.held.end.saturating_add(NEAR) {
            self.blocks.seek(frame)?;
            (self.held, self.reach) = (frame..frame, frame);
        }
        while self.held.end <= frame {
            self.reach = self.reach.max(self.held.end);
            let Some(first) = self.blocks.next(&mut self.planes, &mut self.warnings)? else {
                return Ok(false);
            };
            if first > frame.saturating_add(MAX_GAP) {
                return Err(error!(Malformed, "the timestamps jump ahead after frame {frame}"));
            }
            self.held = first..first.saturating_add(self.planes.first().map_or(0, Vec::len) as i64);
            if self.held.is_empty() {
                self.held = self.reach..self.reach;
            }
        }
        Ok(true)
    }
}

/// Runs a demuxer or a decoder. Its panic becomes an error, and the reader's failure wins.
fn guard<T>(file: &Cursor, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_panic("the decoder", work).flatten();
    file.take_failure().map_or(outcome, Err)
}

fn warn(warnings: &mut Vec<String>, warning: impl Into<String>) {
    let warning = warning.into();
    if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
        warnings.push(warning);
    }
}

/// A failing reader is noticed by its cursor, so whatever else goes wrong is the file's fault.
fn convert(error: symphonia::core::errors::Error) -> Error {
    use symphonia::core::errors::Error::{IoError, LimitError, ResetRequired, Unsupported};
    match error {
        IoError(_) => error!(Malformed, "the file is cut short"),
        Unsupported(what) => error!(Unsupported, "{what}"),
        LimitError(what) => error!(TooLarge, "{what}"),
        ResetRequired => error!(Unsupported, "only the first of its chained streams is read"),
        other => error!(Malformed, "{other}"),
    }
}
