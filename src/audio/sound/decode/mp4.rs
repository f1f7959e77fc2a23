//! What symphonia leaves unread in an MP4 file: the edit list, the speakers and some tags.

use std::ops::Range;

use symphonia::core::codecs::audio::{AudioCodecId, well_known as ids};

use super::blocks::Findings;
use super::bytes::{MAX_CHUNKS, big, text};
use super::core_audio;
use super::kinds::unsupported;
use super::marks::Marks;
use crate::Result;
use crate::audio::sound::origin::Cursor;

/// Names the codec if no sound track has one that can be read.
pub(super) fn check_codec(file: &Cursor) -> Result<()> {
    let Some(movie) = find(file, &[b"moov"])? else { return Ok(()) };
    let mut refusal = Ok(());
    for track in boxes(&movie, b"trak")? {
        let Some(entry) = sample_entry(&track)? else { continue };
        let entry = entry.bytes(0, 28)?;
        let (Some(name), Some(version), Some(channels)) =
            (entry.get(4..8), big(&entry, 16, 2), big(&entry, 24, 2))
        else {
            continue;
        };
        let name = match name {
            b"mp4a" | b"alac" | b"fLaC" | b"Opus" | b".mp3" | b"lpcm" | b"ac-3" | b"ec-3" => {
                return Ok(());
            }
            b"raw " | b"twos" | b"sowt" | b"in24" | b"in32" | b"fl32" | b"fl64"
                if channels <= 2 || version == 2 =>
            {
                return Ok(());
            }
            name => text(name),
        };
        refusal = refusal.and(Err(unsupported(format_args!(
            "an MP4 of the codec `{name}` with {channels} channels"
        ))));
    }
    refusal
}

/// Notes a track's marks, and gives the frames to play out of its `total`, if the file says.
pub(super) fn read(
    file: &Cursor,
    track_id: u32,
    rate_hz: u32,
    total: i64,
    found: &mut Findings,
) -> Result<Option<Range<i64>>> {
    let Some((movie, track)) = movie_and_track(file, track_id)? else { return Ok(None) };
    add_keyed_tags(&movie, &mut found.marks)?;
    if let Some(boxes) = extensions(&track)?
        && let Some(layout) = find(&boxes, &[b"chan"])?
    {
        found.marks.speakers = core_audio::speakers(&layout.bytes(4, 1024)?);
    }
    let media_scale = header_field(&track, &[b"mdia", b"mdhd"])?.unwrap_or(0);
    if let Some(frames) = found.marks.itunes_trim() {
        // The track's clock may count the frames of HE-AAC, which are twice its core's.
        let each = if media_scale == 2 * u64::from(rate_hz) { 2 } else { 1 };
        return Ok(Some(frames.start / each..frames.end / each));
    }
    let (Some(list), Some(movie_scale @ 1..), 1..) =
        (find(&track, &[b"edts", b"elst"])?, header_field(&movie, &[b"mvhd"])?, media_scale)
    else {
        return Ok(None);
    };
    let Some((start, length)) = first_edit(&list.bytes(0, 256)?, found) else { return Ok(None) };
    let frames = |ticks: u64, scale: u64| {
        (u128::from(ticks) * u128::from(rate_hz) / u128::from(scale)).min(1 << 60) as i64
    };
    let start = frames(start, media_scale);
    let end = start + frames(length, movie_scale);
    // The movie's clock is coarse, so the track's own length is better where the two agree.
    let is_whole = end == start || end + frames(1, movie_scale) >= total;
    Ok(Some(start..if is_whole && total > 0 { total } else { end }))
}

/// Where it starts, by the track's clock, and how long it is, by the movie's.
fn first_edit(list: &[u8], found: &mut Findings) -> Option<(u64, u64)> {
    let width = if list.first() == Some(&1) { 8 } else { 4 };
    let edits = list.get(8..)?.chunks_exact(2 * width + 4);
    // An edit with a negative start is a pause.
    let edit = edits.clone().find(|edit| edit[width] < 0x80)?;
    if edits.len() > 1 || !edit.ends_with(&[0, 1, 0, 0]) {
        found.warn("the edit list has a pause, a splice or a change of speed, and only its first stretch of sound is played");
    }
    big(edit, width, width).zip(big(edit, 0, width))
}

/// The description of a track's samples, with its size and name. `None` unless they are sound.
fn sample_entry(track: &Cursor) -> Result<Option<Cursor>> {
    match find(track, &[b"mdia", b"hdlr"])? {
        Some(handler) if handler.bytes(8, 4)? == b"soun" => {
            Ok(find(track, &[b"mdia", b"minf", b"stbl", b"stsd"])?.map(|it| it.slice(8..u64::MAX)))
        }
        _ => Ok(None),
    }
}

/// The boxes that follow the fixed fields of a track's description.
fn extensions(track: &Cursor) -> Result<Option<Cursor>> {
    let Some(entry) = sample_entry(track)? else { return Ok(None) };
    let start = match big(&entry.bytes(16, 2)?, 0, 2) {
        Some(1) => 52,
        Some(2) => 72,
        _ => 36,
    };
    Ok(Some(entry.slice(start..u64::MAX)))
}

/// symphonia takes QuickTime's wide samples to be little-endian, but they are so only if an `enda`
/// box says it.
pub(super) fn true_codec(
    file: &Cursor,
    track_id: u32,
    codec: AudioCodecId,
) -> Result<AudioCodecId> {
    let big_endian = match codec {
        ids::CODEC_ID_PCM_S24LE => ids::CODEC_ID_PCM_S24BE,
        ids::CODEC_ID_PCM_S32LE => ids::CODEC_ID_PCM_S32BE,
        ids::CODEC_ID_PCM_F32LE => ids::CODEC_ID_PCM_F32BE,
        ids::CODEC_ID_PCM_F64LE => ids::CODEC_ID_PCM_F64BE,
        _ => return Ok(codec),
    };
    let Some((_, track)) = movie_and_track(file, track_id)? else { return Ok(codec) };
    let (Some(entry), Some(boxes)) = (sample_entry(&track)?, extensions(&track)?) else {
        return Ok(codec);
    };
    let flag = find(&boxes, &[b"wave", b"enda"])?.map(|flag| flag.bytes(0, 2)).transpose()?;
    let is_little = entry.bytes(4, 4)? == b"lpcm" || flag.is_some_and(|flag| flag != [0, 0]);
    Ok(if is_little { codec } else { big_endian })
}

fn movie_and_track(file: &Cursor, track_id: u32) -> Result<Option<(Cursor, Cursor)>> {
    let Some(movie) = find(file, &[b"moov"])? else { return Ok(None) };
    for track in boxes(&movie, b"trak")? {
        if header_field(&track, &[b"tkhd"])? == Some(track_id.into()) {
            return Ok(Some((movie, track)));
        }
    }
    Ok(None)
}

/// QuickTime's tags: a list of keys, and values in boxes that are named by a key's number.
fn add_keyed_tags(movie: &Cursor, marks: &mut Marks) -> Result<()> {
    let in_user_data = find(movie, &[b"udta", b"meta"])?.map(|meta| meta.slice(4..u64::MAX));
    for meta in in_user_data.into_iter().chain(find(movie, &[b"meta"])?) {
        let (Some(keys), Some(values)) = (find(&meta, &[b"keys"])?, find(&meta, &[b"ilst"])?)
        else {
            continue;
        };
        for (key, number) in boxes(&keys.slice(8..u64::MAX), b"mdta")?.iter().zip(1u32..64) {
            if let Some(value) = find(&values, &[&number.to_be_bytes(), b"data"])? {
                marks.add_tag(&text(&key.bytes(0, 64)?), text(&value.bytes(8, 128)?));
            }
        }
    }
    Ok(())
}

/// The field after a header box's two dates: a track's id, or a clock's ticks a second.
fn header_field(parent: &Cursor, path: &[&[u8; 4]]) -> Result<Option<u64>> {
    let Some(header) = find(parent, path)? else { return Ok(None) };
    let bytes = header.bytes(0, 24)?;
    Ok(big(&bytes, if bytes.first() == Some(&1) { 20 } else { 12 }, 4))
}

fn find(parent: &Cursor, path: &[&[u8; 4]]) -> Result<Option<Cursor>> {
    let Some((name, rest)) = path.split_first() else { return Ok(Some(parent.clone())) };
    boxes(parent, name)?.first().map_or(Ok(None), |child| find(child, rest))
}

/// The bodies of the boxes of one name.
fn boxes(parent: &Cursor, name: &[u8; 4]) -> Result<Vec<Cursor>> {
    let (mut found, mut at) = (Vec::new(), 0u64);
    for _ in 0..MAX_CHUNKS {
        let header = parent.bytes(at, 16)?;
        let (size, skip) = match (big(&header, 0, 4), big(&header, 8, 8)) {
            (Some(0), _) if header.len() >= 8 => (u64::MAX, 8),
            (Some(1), Some(size)) => (size.max(16), 16),
            (Some(size @ 8..), _) if header.len() >= 8 => (size, 8),
            _ => break,
        };
        if &header[4..8] == name {
            found.push(parent.slice(at + skip..at.saturating_add(size)));
        }
        at = at.saturating_add(size);
    }
    Ok(found)
}
