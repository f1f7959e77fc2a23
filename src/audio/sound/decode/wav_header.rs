//! Walks the chunks of a WAV file, forgiving what ordinary players forgive.

use std::ops::Range;

use super::{Cursor, warn};
use crate::Result;
use crate::error::error;

/// Real files have a dozen.
const MAX_CHUNKS: usize = 4096;
const EXTENSIBLE: u16 = 0xfffe;

pub(super) fn is_wav(start: &[u8]) -> bool {
    [b"RIFF", b"RF64", b"BW64"].iter().any(|mark| start.starts_with(*mark))
        && start.ends_with(b"WAVE")
}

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
    pub loop_region: Option<Range<i64>>,
}

impl Header {
    /// The RIFF size is ignored: it is wrong too often, and the file's length says the same.
    pub fn read(file: &Cursor, warnings: &mut Vec<String>) -> Result<Self> {
        let (mut format, mut data, mut long_size) = (None, None, None);
        let (mut fact_frames, mut loop_region) = (None, None);
        let mut at = 12;
        for _ in 0..MAX_CHUNKS {
            let chunk = file.bytes(at, 8 + 64)?;
            let Some(mut size) = field(&chunk, 4, 4) else { break };
            let (start, body) = (at + 8, &chunk[8..][..size.min(chunk.len() as u64 - 8) as usize]);
            match &chunk[..4] {
                b"ds64" => long_size = field(body, 8, 8),
                b"fmt " if format.is_none() => format = Some(body.to_vec()),
                b"fact" => fact_frames = field(body, 0, 4).map(|frames| frames as i64),
                b"smpl" if field(body, 28, 4).is_some_and(|loops| loops > 0) => {
                    let ends = field(body, 44, 4).zip(field(body, 48, 4));
                    loop_region = ends.map(|(first, last)| first as i64..last as i64 + 1);
                }
                b"data" if data.is_none() => {
                    let declared =
                        long_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                    size = data_size(file, start, declared, warnings)?;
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
        let get = |at, len, name: &str| match field(&format, at, len) {
            None => Err(error!(Malformed, "the `fmt ` chunk ends before its {name}")),
            Some(0) if at < 8 => Err(error!(Malformed, "the `fmt ` chunk's {name} is 0")),
            Some(value) => Ok(value),
        };
        let tag = match get(0, 2, "format tag")? as u16 {
            EXTENSIBLE => get(24, 2, "subformat")? as u16,
            tag => tag,
        };
        let riff_size = field(&file.bytes(4, 4)?, 0, 4).unwrap_or(0);
        if riff_size + 8 + 1 < file.len() && riff_size + 8 < at.min(file.len()) {
            warn(warnings, "the RIFF size is smaller than the file");
        }
        Ok(Self {
            tag,
            channels: get(2, 2, "channel count")? as usize,
            rate_hz: get(4, 4, "sample rate")? as u32,
            block_align: get(12, 2, "block align")? as usize,
            bits: get(14, 2, "bits per sample")? as usize,
            data,
            fact_frames,
            loop_region,
        })
    }
}

/// The size of the data that is really there.
fn data_size(file: &Cursor, start: u64, declared: u64, warnings: &mut Vec<String>) -> Result<u64> {
    let rest = file.len() - start;
    // Programs that write into a pipe cannot go back to fill in the size.
    let is_placeholder = matches!(declared, 0x7fff_f000..=0x7fff_ffff | 0xffff_ffff);
    if declared == 0 && rest > 0 && !is_chunk(file, start)? {
        warn(warnings, "the `data` chunk's size is 0, so the rest of the file is read");
        return Ok(rest);
    }
    if declared > rest && !is_placeholder {
        warn(warnings, format!("the `data` chunk ends after {rest} of its {declared} bytes"));
    }
    Ok(declared.min(rest))
}

/// Whether a chunk with a readable name and a size that fits starts at `at`.
fn is_chunk(file: &Cursor, at: u64) -> Result<bool> {
    let header = file.bytes(at, 8)?;
    Ok(field(&header, 4, 4).is_some_and(|size| at + 8 + size <= file.len())
        && header[..4].iter().all(|byte| (b' '..=b'~').contains(byte)))
}

fn field(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(
        bytes
            .get(at..at + len)?
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | u64::from(byte)),
    )
}
