//! Walks the chunks of a CAF file.

use super::blocks::{Findings, Opened};
use super::bytes::{MAX_CHUNKS, MAX_MARKS_BYTES, big, text};
use super::core_audio;
use super::kinds::unsupported;
use super::marks::{ALTERNATING, BACKWARD, Loop, Marker, Marks};
use super::pcm::{self, Encoding};
use crate::Result;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

const MARKER_BYTES: usize = 28;
const LOOP_ENABLE: u64 = 1;
const PLAY_FORWARD: u64 = 2;
const PLAY_BACKWARD: u64 = 4;

/// `None` if the samples are in packets, which are for symphonia to find.
pub(super) fn open(file: &Cursor, found: &mut Findings) -> Result<Option<Opened>> {
    let (mut format, mut data, mut table, mut at) = (Vec::new(), None, Vec::new(), 8u64);
    let (mut markers, mut regions, mut instrument, mut strings) = Default::default();
    for _ in 0..MAX_CHUNKS {
        let header = file.bytes(at, 12)?;
        let Some(size) = big(&header, 4, 8) else { break };
        let chunk = file.slice(at + 12..(at + 12).saturating_add(size));
        let body = || chunk.bytes(0, MAX_MARKS_BYTES);
        match &header[..4] {
            b"desc" => format = body()?,
            b"data" => {
                // A size of -1 is what a program that writes into a pipe leaves.
                if chunk.len() < size && size != u64::MAX {
                    found.warn(format!(
                        "the `data` chunk ends after {} of its {size} bytes",
                        chunk.len()
                    ));
                }
                data = Some(chunk.slice(4..u64::MAX));
            }
            b"pakt" => table = chunk.bytes(0, 24)?,
            _ if found.known.is_some() => {}
            b"chan" => found.marks.speakers = core_audio::speakers(&body()?),
            b"info" => add_tags(&body()?, &mut found.marks),
            b"mark" => markers = body()?,
            b"regn" => regions = body()?,
            b"inst" => instrument = body()?,
            b"strg" => strings = body()?,
            _ => {}
        }
        at += 12 + chunk.len();
    }
    let chunks: [Vec<u8>; 4] = [markers, regions, instrument, strings];
    add_loops(&chunks, &mut found.marks);
    let (Some(data), Some(rate), 32) = (data, big(&format, 0, 8), format.len()) else {
        return Err(error!(Malformed, "it lacks a whole `desc` chunk or a `data` chunk"));
    };
    let [flags, packet_bytes, packet_frames, channels] =
        [12, 16, 20, 24].map(|at| big(&format, at, 4).unwrap_or(0) as usize);
    // A sample is at the top of its bytes, however many of their bits it uses.
    let (width, big_endian) =
        (packet_bytes.checked_div(channels).unwrap_or(0).min(255), flags & 2 == 0);
    let encoding = match (&format[8..12], packet_frames) {
        (b"lpcm", 1) if flags & 1 == 0 => Encoding::Integer { width, big_endian },
        (b"lpcm", 1) => Encoding::Float { width, big_endian },
        (b"alaw", _) => Encoding::ALaw,
        (b"ulaw", _) => Encoding::MuLaw,
        (b"ima4", _) => Encoding::ima4(channels.min(255)),
        (b"lpcm", _) => {
            return Err(error!(Malformed, "it declares packets of {packet_frames} frames of PCM"));
        }
        (b"aac " | b"alac" | b"flac" | b"opus" | b".mp1" | b".mp2" | b".mp3", _) => {
            return Ok(None);
        }
        (b"aach" | b"aacp", _) => return Err(unsupported("HE-AAC in a CAF")),
        (name, _) => return Err(unsupported(format_args!("a CAF of the codec `{}`", text(name)))),
    };
    let format = (f64::from_bits(rate).round() as u32, channels);
    let [delay, padding] =
        [16, 20].map(|at| i64::from(big(&table, at, 4).unwrap_or(0) as i32).max(0));
    let (mut info, blocks) = pcm::open(data, encoding, format, delay, found)?;
    info.frames = info.frames.map(|frames| (frames - padding).max(0));
    Ok(Some((info, blocks)))
}

/// A count, then keys and values in turn, each ending in a zero.
fn add_tags(body: &[u8], marks: &mut Marks) {
    let mut texts = body.get(4..).unwrap_or_default().split(|&byte| byte == 0).map(text);
    while let (Some(key), Some(value)) = (texts.next(), texts.next()) {
        marks.add_tag(&key, value);
    }
}

fn add_loops([markers, regions, instrument, strings]: &[Vec<u8>; 4], marks: &mut Marks) {
    let markers = markers.get(8..).unwrap_or_default();
    for (start, end) in [(b"slbg", b"slen"), (b"rlbg", b"rlen")] {
        if let Some(start) = frame_of_kind(markers, start) {
            let frames = start..frame_of_kind(markers, end).unwrap_or(i64::MAX);
            marks.loops.push(Loop { frames, manner: None });
        }
    }
    let name = |marker: &[u8]| name_of(marker, strings).unwrap_or_default();
    marks.markers.extend(markers.chunks_exact(MARKER_BYTES).map(|marker| Marker {
        name: name(marker),
        frame: frame_of(marker),
        length: 0,
    }));

    // A region is an id, flags, a count and so many markers.
    let mut rest = regions.get(8..).unwrap_or_default();
    while let [Some(id), Some(flags), Some(count)] = [0, 4, 8].map(|at| big(rest, at, 4))
        && let Some((markers, after)) =
            rest[12..].split_at_checked((count as usize).saturating_mul(MARKER_BYTES))
    {
        rest = after;
        let ends = |start, end| frame_of_kind(markers, start).zip(frame_of_kind(markers, end));
        let Some((start, end)) =
            ends(b"slbg", b"slen").or(ends(b"rbeg", b"rend")).or(ends(b"rlbg", b"rlen"))
        else {
            continue;
        };
        if flags & LOOP_ENABLE == 0 {
            marks.markers.push(Marker { name: name(markers), frame: start, length: end - start });
            continue;
        }
        let manner = (flags & PLAY_BACKWARD != 0)
            .then(|| if flags & PLAY_FORWARD == 0 { BACKWARD } else { ALTERNATING }.into());
        let is_sustain = big(instrument, 16, 4) == Some(id);
        marks.loops.insert(
            if is_sustain { 0 } else { marks.loops.len() },
            Loop { frames: start..end, manner },
        );
    }
}

fn frame_of_kind(markers: &[u8], kind: &[u8; 4]) -> Option<i64> {
    markers.chunks_exact(MARKER_BYTES).find(|marker| marker.starts_with(kind)).map(frame_of)
}

fn frame_of(marker: &[u8]) -> i64 {
    f64::from_bits(big(marker, 4, 8).unwrap_or(0)).clamp(-1.0, 1e15).round() as i64
}

/// The strings are a count, then an id and an offset for each, then their text.
fn name_of(marker: &[u8], strings: &[u8]) -> Option<String> {
    let table_bytes = (big(strings, 0, 4)? as usize).checked_mul(12)?;
    let (table, texts) = strings[4..].split_at_checked(table_bytes)?;
    let entry = table.chunks_exact(12).find(|entry| entry[..4] == marker[12..16])?;
    let name = texts.get(usize::try_from(big(entry, 4, 8)?).ok()?..)?;
    Some(text(&name[..name.len().min(64)]))
}
