//! Walks the chunks of a WAV file, forgiving what ordinary players forgive.

use super::blocks::Findings;
use super::bytes::{MAX_CHUNKS, MAX_MARKS_BYTES, little};
use super::id3;
use super::marks::Speakers;
use super::wav_marks::WavMarks;
use crate::Result;
use crate::audio::sound::ambisonics::Ambisonics;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

const EXTENSIBLE: u16 = 0xfffe;
/// What follows the format tag in the subformat of an ambisonic file.
const B_FORMAT: &[u8] = b"\0\0\x21\x07\xd3\x11";

pub(super) struct Header {
    /// The format tag, from inside the extension if there is one.
    pub tag: u16,
    pub channels: usize,
    pub rate_hz: u32,
    pub block_align: usize,
    pub bits: usize,
    pub data: Cursor,
    /// The length that the `fact` chunk gives.
    pub fact_frames: Option<i64>,
}

impl Header {
    /// The RIFF size is ignored: it is wrong too often, and the file's length says the same.
    pub fn read(file: &Cursor, found: &mut Findings) -> Result<Self> {
        let (mut format, mut data, mut long_size) = (None, None, None);
        let (mut fact_frames, mut marks) = (None, WavMarks::default());
        let mut at = 12;
        for _ in 0..MAX_CHUNKS {
            let chunk = file.bytes(at, 8 + 64)?;
            let Some(mut size) = little(&chunk, 4, 4) else { break };
            let (start, body) = (at + 8, &chunk[8..][..size.min(chunk.len() as u64 - 8) as usize]);
            match &chunk[..4] {
                b"ds64" => long_size = little(body, 8, 8),
                b"fmt " if format.is_none() => format = Some(body.to_vec()),
                b"fact" => fact_frames = little(body, 0, 4).map(|frames| frames as i64),
                name @ (b"smpl" | b"cue " | b"LIST") if found.known.is_none() => {
                    marks.add(name, &file.bytes(start, size.min(MAX_MARKS_BYTES))?);
                }
                b"id3 " | b"ID3 " => _ = id3::read(&file.slice(start..start + size), found)?,
                b"data" if data.is_none() => {
                    let declared =
                        long_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                    size = data_size(file, start, declared, found)?;
                    data = Some(file.slice(start..start + size));
                }
                _ => {}
            }
            at = start + size;
            // Some writers leave out the pad byte after an odd chunk.
            if size % 2 == 1 && !is_chunk(file, at)? {
                at += 1;
            }
        }
        let format = format.ok_or_else(|| error!(Malformed, "it has no `fmt ` chunk"))?;
        let data = data.ok_or_else(|| error!(Malformed, "it has no `data` chunk"))?;
        let get = |at, len, name: &str| match little(&format, at, len) {
            None => Err(error!(Malformed, "the `fmt ` chunk ends before its {name}")),
            Some(0) if at < 8 => Err(error!(Malformed, "the `fmt ` chunk's {name} is 0")),
            Some(value) => Ok(value),
        };
        let tag = match get(0, 2, "format tag")? as u16 {
            EXTENSIBLE => {
                found.marks.speakers = match format.get(26..32) {
                    Some(B_FORMAT) => Speakers::Ambisonic(Ambisonics::FuMa),
                    _ => Speakers::Mask(get(20, 4, "channel mask")? as u32),
                };
                get(24, 2, "subformat")? as u16
            }
            tag => tag,
        };
        marks.finish(&mut found.marks);
        let riff_size = little(&file.bytes(4, 4)?, 0, 4).unwrap_or(0);
        if riff_size + 8 + 1 < file.len() && riff_size + 8 < at.min(file.len()) {
            found.warn("the RIFF size is smaller than the file");
        }
        Ok(Self {
            tag,
            channels: get(2, 2, "channel count")? as usize,
            rate_hz: get(4, 4, "sample rate")? as u32,
            block_align: get(12, 2, "block align")? as usize,
            bits: get(14, 2, "bits per sample")? as usize,
            data,
            fact_frames,
        })
    }
}

/// The size of the data that is really there.
fn data_size(file: &Cursor, start: u64, declared: u64, found: &mut Findings) -> Result<u64> {
    let rest = file.len() - start;
    // Programs that write into a pipe cannot go back to fill in the size.
    let is_placeholder = matches!(declared, 0x7fff_f000..=0x7fff_ffff | 0xffff_ffff);
    if declared == 0 && rest > 0 && !is_chunk(file, start)? {
        found.warn("the `data` chunk's size is 0, so the rest of the file is read");
        return Ok(rest);
    }
    if declared > rest && !is_placeholder {
        found.warn(format!("the `data` chunk ends after {rest} of its {declared} bytes"));
    }
    Ok(declared.min(rest))
}

/// Whether a chunk with a readable name and a size that fits starts at `at`.
fn is_chunk(file: &Cursor, at: u64) -> Result<bool> {
    let header = file.bytes(at, 8)?;
    Ok(little(&header, 4, 4).is_some_and(|size| at + 8 + size <= file.len())
        && header[..4].iter().all(|byte| (b' '..=b'~').contains(byte)))
}
