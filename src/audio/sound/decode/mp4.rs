//! Finds which frames of an MP4 track are the sound, from its edit list or its `iTunSMPB` tag.

use std::ops::Range;

use super::Cursor;
use crate::Result;

/// Real files have a handful at each level.
const MAX_BOXES: usize = 4096;

/// The frames to play out of a track's `total`, if the file says.
pub(super) fn trim(
    file: &Cursor,
    track_id: u32,
    rate_hz: u32,
    total: i64,
) -> Result<Option<Range<i64>>> {
    let Some(movie) = find(file, &[b"moov"])? else { return Ok(None) };
    if let Some(frames) = itunes_trim(&movie)? {
        return Ok(Some(frames));
    }
    for track in boxes(&movie, b"trak")? {
        if header_field(&track, &[b"tkhd"])? == Some(track_id.into()) {
            return edit_trim(&movie, &track, rate_hz, total);
        }
    }
    Ok(None)
}

fn edit_trim(
    movie: &Cursor,
    track: &Cursor,
    rate_hz: u32,
    total: i64,
) -> Result<Option<Range<i64>>> {
    let (Some(list), Some(movie_scale @ 1..), Some(media_scale @ 1..)) = (
        find(track, &[b"edts", b"elst"])?,
        header_field(movie, &[b"mvhd"])?,
        header_field(track, &[b"mdia", b"mdhd"])?,
    ) else {
        return Ok(None);
    };
    let list = list.bytes(0, 256)?;
    let width = if list.first() == Some(&1) { 8 } else { 4 };
    let mut edits = list.get(8..).unwrap_or_default().chunks_exact(2 * width + 4);
    // An edit with a negative start is a pause before the track.
    let Some(edit) = edits.find(|edit| edit[width] < 0x80) else { return Ok(None) };
    let frames = |ticks: u64, scale: u64| {
        (u128::from(ticks) * u128::from(rate_hz) / u128::from(scale)).min(1 << 60) as i64
    };
    let start = frames(number(&edit[width..2 * width]), media_scale);
    let end = start + frames(number(&edit[..width]), movie_scale);
    // The movie's clock is coarse, so the track's own length is better where the two agree.
    let is_whole = end == start || end + frames(1, movie_scale) >= total;
    Ok(Some(start..if is_whole && total > 0 { total } else { end }))
}

/// The tag is hexadecimal fields: zero, delay, padding, length.
fn itunes_trim(movie: &Cursor) -> Result<Option<Range<i64>>> {
    let Some(meta) = find(movie, &[b"udta", b"meta"])? else { return Ok(None) };
    let Some(list) = find(&meta.slice(4..u64::MAX), &[b"ilst"])? else { return Ok(None) };
    for tag in boxes(&list, b"----")? {
        if let (Some(name), Some(data)) = (find(&tag, &[b"name"])?, find(&tag, &[b"data"])?)
            && name.bytes(4, 16)? == b"iTunSMPB"
        {
            let text = data.bytes(8, 128)?;
            let text = String::from_utf8_lossy(&text);
            let mut fields = text.split_whitespace().map(|field| u32::from_str_radix(field, 16));
            if let (Some(Ok(delay)), Some(Ok(length @ 1..))) = (fields.nth(1), fields.nth(1)) {
                return Ok(Some(delay.into()..i64::from(delay) + i64::from(length)));
            }
        }
    }
    Ok(None)
}

/// The field after a header box's two dates: a track's id, or a clock's ticks a second.
fn header_field(parent: &Cursor, path: &[&[u8; 4]]) -> Result<Option<u64>> {
    let Some(header) = find(parent, path)? else { return Ok(None) };
    let bytes = header.bytes(0, 24)?;
    Ok(bytes.get(if bytes.first() == Some(&1) { 20..24 } else { 12..16 }).map(number))
}

fn find(parent: &Cursor, path: &[&[u8; 4]]) -> Result<Option<Cursor>> {
    let Some((name, rest)) = path.split_first() else { return Ok(Some(parent.clone())) };
    boxes(parent, name)?.first().map_or(Ok(None), |child| find(child, rest))
}

/// The bodies of the boxes of one name.
fn boxes(parent: &Cursor, name: &[u8; 4]) -> Result<Vec<Cursor>> {
    let (mut found, mut at) = (Vec::new(), 0u64);
    for _ in 0..MAX_BOXES {
        let header = parent.bytes(at, 16)?;
        let (size, skip) = match (header.get(..4).map(number), header.get(8..16)) {
            (Some(0), _) if header.len() >= 8 => (u64::MAX, 8),
            (Some(1), Some(size)) => (number(size).max(16), 16),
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

fn number(big_endian: &[u8]) -> u64 {
    big_endian.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
