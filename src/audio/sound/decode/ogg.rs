//! The Opus streams that symphonia's Ogg reader would pass over.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::blocks::Findings;
use super::marks::Speakers;
use crate::Result;
use crate::audio::sound::ambisonics::Ambisonics;
use crate::audio::sound::bounds::check_channels;
use crate::audio::sound::origin::Cursor;

/// A first page has one packet, which starts here.
const HEAD_AT: usize = 28;
const CHECKSUM: std::ops::Range<usize> = 22..26;
const FAMILY: usize = 18;

/// The reader knows only channel mapping families 0 and 1, though the packets of any are found in
/// the same way. For another, this gives the file disguised as family 1, and its true `OpusHead`.
pub(super) fn disguise(file: &Cursor, found: &mut Findings) -> Result<Option<(Cursor, Box<[u8]>)>> {
    let len = file.bytes(HEAD_AT as u64 - 1, 1)?.first().map_or(0, |&len| u64::from(len));
    let mut page = file.bytes(0, HEAD_AT as u64 + len)?;
    let head = Box::<[u8]>::from(page.get(HEAD_AT..).unwrap_or_default());
    let Some(&family @ 2..) = head.get(FAMILY).filter(|_| head.starts_with(b"OpusHead")) else {
        return Ok(None);
    };
    check_channels(head[9].into())?;
    if family == 2 {
        found.marks.speakers = Speakers::Ambisonic(Ambisonics::AmbiX);
    }
    page[HEAD_AT + FAMILY] = 1;
    page[CHECKSUM].fill(0);
    let mut checksum = Crc32::new(0);
    checksum.process_buf_bytes(&page);
    page[CHECKSUM].copy_from_slice(&checksum.crc().to_le_bytes());
    Ok(Some((file.with_start(page), head)))
}
