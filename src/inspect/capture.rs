//! A recording as a file. `docs/formats.md` gives its layout.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use super::recording::{MasterSound, Recording};
use super::wire::{Catalog, Frame, Row};
use crate::error::error;
use crate::{Error, Result, Seconds};

const MAGIC: &[u8; 8] = b"FOLEYCAP";
const VERSION: u32 = 1;
/// Of the file, and of its text once that is unpacked.
const MAX_BYTES: usize = 256 << 20;

/// Up to a minute of a game as the inspector saw it, with its sound.
///
/// ```
/// use foley::audio::{Audio, AudioConfig};
/// use foley::inspect::{Capture, InspectOptions};
///
/// let (mut audio, _mixer) = Audio::offline(AudioConfig::default())?;
/// let inspector = audio.inspect(InspectOptions::default().serve(false))?;
/// audio.update(1.0 / 60.0);
/// let bytes = inspector.capture().to_bytes();
/// assert_eq!(Capture::from_bytes(bytes)?.summary().frames, 1);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Capture(pub(super) Recording);

/// What a [`Capture`] holds, in figures.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CaptureSummary {
    /// The game's frames.
    pub frames: usize,
    /// From the first of them to the last.
    pub duration: Seconds,
    /// How much of the master's sound it has.
    pub sound: Seconds,
    /// The slowest frame on the game's thread.
    pub worst_frame: Seconds,
    /// The most sources at once.
    pub sources: usize,
    /// The most real voices at once.
    pub real_voices: usize,
    /// Times that the device ran out of sound.
    pub underruns: u64,
    /// Sources that were played.
    pub starts: usize,
    /// Each thing that went wrong, such as `step.wav: Refused`, and how often. The commonest is first.
    pub troubles: Vec<(String, usize)>,
}

#[derive(Serialize, Deserialize)]
struct Text {
    base: Vec<Row>,
    frames: Vec<Arc<Frame>>,
    catalog: Arc<Catalog>,
    rate_hz: u32,
    sound_end: i64,
}

impl Capture {
    /// Reads a capture's file.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, is from a newer foley or is over 256 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = std::fs::File::open(path)
            .and_then(|it| it.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(Error::from)
            .and_then(|_| Self::from_bytes(bytes))
            .map_err(|it| it.in_file(path.display()))
    }

    /// Like [`load`](Self::load), from memory.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let (bytes, cut) = (bytes.as_ref(), || error!(Malformed, "the capture is cut short"));
        let too_large = || error!(TooLarge, "a capture has at most {MAX_BYTES} bytes");
        let rest =
            bytes.strip_prefix(MAGIC).ok_or_else(|| error!(Unsupported, "it is not a capture"))?;
        let (header, rest) = rest.split_at_checked(12).ok_or_else(cut)?;
        let [version, packed, frames] =
            [0, 1, 2].map(|it| u32::from_le_bytes(header.as_chunks().0[it]));
        if version != VERSION {
            let origin = if version > VERSION { ", from a newer foley" } else { "" };
            return Err(error!(
                Unsupported,
                "a capture of version {version}{origin}; this one reads {VERSION}"
            ));
        } else if bytes.len() > MAX_BYTES {
            return Err(too_large());
        }
        let (packed, rest) = rest.split_at_checked(packed as usize).ok_or_else(cut)?;
        let sound = rest.as_chunks::<4>().0.get(..frames as usize).ok_or_else(cut)?;
        let damaged =
            |cause: &dyn std::fmt::Display| error!(Malformed, "the capture is damaged: {cause}");
        let text =
            decompress_to_vec_zlib_with_limit(packed, MAX_BYTES).map_err(|cause| {
                match cause.status {
                    TINFLStatus::HasMoreOutput => too_large(),
                    _ => damaged(&cause),
                }
            })?;
        let text: Text = serde_json::from_slice(&text).map_err(|cause| damaged(&cause))?;
        if text.rate_hz > 768_000 || !text.frames.is_sorted_by_key(|frame| frame.pulse.number) {
            return Err(damaged(&"its rate or the order of its frames is wrong"));
        }
        let frames = sound.iter().map(|&[a, b, c, d]| [[a, b], [c, d]].map(i16::from_le_bytes));
        let mut recording = Recording::default();
        recording.base = text.base.into_iter().map(|row| (row.id, row)).collect();
        (recording.latest, recording.catalog) = (recording.base.clone(), text.catalog);
        recording.sound =
            MasterSound { rate_hz: text.rate_hz, end: text.sound_end, frames: frames.collect() };
        text.frames.into_iter().for_each(|frame| recording.push(frame));
        Ok(Self(recording))
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Recording { base, frames, catalog, sound, .. } = &self.0;
        let text = Text {
            base: base.values().cloned().collect(),
            frames: frames.iter().cloned().collect(),
            catalog: catalog.clone(),
            rate_hz: sound.rate_hz,
            sound_end: sound.end,
        };
        let packed = compress_to_vec_zlib(&serde_json::to_vec(&text).unwrap_or_default(), 3);
        let header =
            [VERSION, packed.len() as u32, sound.frames.len() as u32].map(u32::to_le_bytes);
        let mut bytes = [MAGIC, header.as_flattened(), &packed].concat();
        bytes.extend(sound.frames.iter().flatten().flat_map(|sample| sample.to_le_bytes()));
        bytes
    }

    /// Writes its file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        std::fs::write(path, self.to_bytes())
            .map_err(|error| Error::from(error).in_file(path.display()))
    }

    /// What it holds, in figures.
    pub fn summary(&self) -> CaptureSummary {
        let Recording { frames, sound, .. } = &self.0;
        let (mut summary, mut troubles) =
            (CaptureSummary::default(), std::collections::BTreeMap::new());
        for pulse in frames.iter().map(|frame| &frame.pulse) {
            let first = &frames[0].pulse;
            summary.frames += 1;
            summary.duration = (pulse.time - first.time).into();
            summary.underruns = pulse.underruns.saturating_sub(first.underruns);
            summary.worst_frame = summary.worst_frame.max((pulse.frame_ms / 1e3).into());
            summary.sources = summary.sources.max(pulse.sources);
            summary.real_voices = summary.real_voices.max(pulse.real_voices);
            for entry in &pulse.log {
                match (&*entry.kind, &*entry.cause) {
                    ("start", _) => summary.starts += 1,
                    ("end", "Finished" | "Stopped") => {}
                    ("end" | "rejected", cause) => {
                        *troubles.entry(format!("{}: {cause}", entry.name)).or_insert(0) += 1
                    }
                    _ => {}
                }
            }
        }
        summary.sound = Seconds::from_frames(sound.frames.len() as i64, sound.rate_hz.max(1));
        summary.troubles = troubles.into_iter().collect();
        summary.troubles.sort_by_key(|trouble| std::cmp::Reverse(trouble.1));
        summary
    }
}

impl std::fmt::Debug for Capture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Capture").field("frames", &self.0.frames.len()).finish_non_exhaustive()
    }
}
