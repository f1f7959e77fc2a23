//! What symphonia leaves unread in a FLAC file.

use super::aiff::Instrument;
use super::blocks::Findings;
use super::bytes::{MAX_CHUNKS, MAX_MARKS_BYTES, big};
use super::wav_marks::WavMarks;
use crate::Result;
use crate::audio::sound::origin::Cursor;

const APPLICATION: u8 = 2;
const LAST: u8 = 0x80;

/// Notes the marks in any chunks that `flac --keep-foreign-metadata` kept from a WAV or an AIFF,
/// and gives where the frames start.
pub(super) fn read_metadata(file: &Cursor, found: &mut Findings) -> Result<u64> {
    let (mut wav, mut aiff, mut at) = (WavMarks::default(), Instrument::default(), 4);
    for _ in 0..MAX_CHUNKS {
        let header = file.bytes(at, 4)?;
        let Some(size) = big(&header, 1, 3) else { break };
        if header[0] & !LAST == APPLICATION && size >= 12 {
            let block = file.bytes(at + 4, size.min(MAX_MARKS_BYTES))?;
            match block.split_at_checked(12).map(|(names, body)| (&names[..4], &names[4..8], body))
            {
                Some((b"riff", name, body)) => wav.add(name, body),
                Some((b"aiff", name, body)) => aiff.add(name, body),
                _ => {}
            }
        }
        at += 4 + size;
        if header[0] & LAST != 0 {
            break;
        }
    }
    wav.finish(&mut found.marks);
    aiff.finish(&mut found.marks);
    Ok(at)
}
