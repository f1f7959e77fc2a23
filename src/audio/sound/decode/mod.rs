//! Decodes any frames of a sound file, exactly, whatever its format.
//!
//! Each container's file finds the samples, and notes what is said of them as `Marks`. One set of
//! rules, in `marks`, then says what those mean.

mod aac;
mod aiff;
mod blocks;
mod bytes;
mod caf;
mod codec;
mod codecs;
mod container;
mod core_audio;
mod faults;
mod flac;
mod id3;
mod kinds;
mod marks;
mod mp4;
mod ogg;
#[cfg(feature = "opus")]
mod opus;
mod packets;
mod pcm;
#[cfg(feature = "vorbis")]
mod vorbis;
mod wav;
mod wav_header;
mod wav_marks;

use std::ops::Range;

use super::bounds::sanitise;
use super::origin::{Cursor, Origin};
use crate::error::error;
use crate::tasks::catch_panic;
use crate::{ErrorKind, Result};
pub(super) use blocks::Info;
use blocks::{Blocks, Findings, Opened};
use faults::warn;
use kinds::Kind;

/// Decoding on to a frame this far ahead is cheaper than seeking to it.
const NEAR: i64 = 32_768;
/// A longer jump in the timestamps is not a few lost packets, and is not filled with silence.
const MAX_GAP: i64 = 1 << 22;
/// No encoder pads its last frame with more blocks than this.
const PADDING_BLOCKS: usize = 4;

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
        let mut found = Findings { known, marks: Default::default(), warnings: Vec::new() };
        let (info, blocks) = guard(&file, || open(&file, &mut found))?;
        let Findings { marks, mut warnings, .. } = found;
        let info = known.cloned().unwrap_or_else(|| {
            let (layout, order) = marks.layout(info.channels, &mut warnings);
            let loop_region = marks.loop_region(info.rate_hz, &mut warnings);
            Info { layout, order, loop_region, file_bytes: file.len(), ..info }
        });
        Ok(Self { info, warnings, file, blocks, planes: Vec::new(), held: 0..0, reach: 0 })
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        warn(&mut self.warnings, warning);
    }

    /// Whether a frame can be decoded.
    pub fn has(&mut self, frame: i64) -> Result<bool> {
        match guard(&self.file.clone(), || self.find(frame)) {
            Err(error) if error.kind() != ErrorKind::Io => {
                self.reach = i64::MAX;
                Ok(false)
            }
            found => found,
        }
    }

    /// Warns if another stream follows the one that ends at `frames`.
    pub fn look_past_end(&mut self, frames: i64) {
        let outcome = guard(&self.file.clone(), || {
            self.find((frames - 1).max(0))?;
            (0..PADDING_BLOCKS)
                .try_for_each(|_| self.blocks.next(&mut self.planes, &mut Vec::new()).map(drop))
        });
        self.reach = i64::MAX;
        if let Some(error) = outcome.err().filter(|error| error.kind() == ErrorKind::Unsupported) {
            self.warn(error.to_string());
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
                    let plane = &self.planes[self.info.order[channel].min(self.planes.len() - 1)];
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

fn open(file: &Cursor, found: &mut Findings) -> Result<Opened> {
    if file.len() == 0 {
        return Err(error!(Malformed, "the file is empty"));
    }
    let file = id3::read(file, found)?;
    match kinds::identify(&file.bytes(0, 64)?)? {
        Kind::Wav => wav::open(&file, found),
        Kind::Aiff => aiff::open(&file, found),
        Kind::Caf => {
            caf::open(&file, found)?.map_or_else(|| container::open(&file, Kind::Caf, found), Ok)
        }
        kind => container::open(&file, kind, found),
    }
}

/// Runs a demuxer or a decoder. Its panic becomes an error, and the reader's failure wins.
fn guard<T>(file: &Cursor, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_panic("the decoder", work).flatten();
    file.take_failure().map_or(outcome, Err)
}
