//! Vorbis, through lewton.
//!
//! symphonia 0.6 is faster, but it decodes surround and uncoupled stereo with loud errors, and its
//! tables take 1.7 MB for each voice of a stream.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};
use symphonia::core::packet::Packet;

use super::codec::{Codec, vorbis_order};
use crate::Result;
use crate::error::error;

/// The headers are the identification header, of this length, followed by the setup header.
const IDENT_BYTES: usize = 30;
/// The most values in all of a stream's codebooks. Real ones have far fewer.
const MAX_CODEBOOK_VALUES: u64 = 1 << 23;

/// Adds up the sizes that the codebooks declare, which lewton would allocate on trust.
fn codebooks_fit(setup: &[u8]) -> Option<()> {
    let mut reader = BitReaderRtl::new(setup.get(7..)?);
    let mut bits = |count: u32| reader.read_bits_leq32(count).ok();
    let mut room = MAX_CODEBOOK_VALUES;
    for _ in 0..=bits(8)? {
        let (_sync, dimensions, entries) = (bits(24)?, bits(16)?, bits(24)?);
        // An entry also costs nodes in a tree, as large as 16 values.
        room = room.checked_sub(u64::from(entries) * (u64::from(dimensions) + 16))?;
        skip_codebook(&mut bits, dimensions, entries)?;
    }
    Some(())
}

/// Follows section 3.2.1 of the Vorbis I specification.
fn skip_codebook(
    bits: &mut impl FnMut(u32) -> Option<u32>,
    dimensions: u32,
    entries: u32,
) -> Option<()> {
    if bits(1)? == 1 {
        bits(5)?;
        let mut left = entries;
        while left > 0 {
            left = left.checked_sub(bits(left.ilog2() + 1)?)?;
        }
    } else {
        let is_sparse = bits(1)? == 1;
        for _ in 0..entries {
            if !is_sparse || bits(1)? == 1 {
                bits(5)?;
            }
        }
    }
    let fits = |side: &u32| side.checked_pow(dimensions).is_some_and(|all| all <= entries);
    let values = match bits(4)? {
        0 => return Some(()),
        1 => (1..=entries).take_while(fits).last()?,
        _ => entries.checked_mul(dimensions)?,
    };
    let (_minimum, _delta, width, _sequence) = (bits(32)?, bits(32)?, bits(4)? + 1, bits(1)?);
    (0..values).try_for_each(|_| bits(width).map(drop))
}

pub(super) fn open(headers: &[u8]) -> Result<Box<dyn Codec>> {
    let malformed = || error!(Malformed, "the Vorbis headers are damaged");
    let (ident, setup) = headers.split_first_chunk::<IDENT_BYTES>().ok_or_else(malformed)?;
    codebooks_fit(setup).ok_or_else(malformed)?;
    let ident = read_header_ident(ident).map_err(|_| malformed())?;
    let order = vorbis_order(ident.audio_channels.into())?;
    let block_sizes = (ident.blocksize_0, ident.blocksize_1);
    let setup =
        read_header_setup(setup, ident.audio_channels, block_sizes).map_err(|_| malformed())?;
    Ok(Box::new(Vorbis {
        ident,
        setup,
        order,
        overlap: PreviousWindowRight::new(),
        early: vec![Vec::new(); order.len()],
    }))
}

struct Vorbis {
    ident: IdentHeader,
    setup: SetupHeader,
    order: &'static [usize],
    overlap: PreviousWindowRight,
    /// Before a short block, lewton gives frames that by the timestamps are the next packet's.
    early: Vec<Vec<f32>>,
}

impl Codec for Vorbis {
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()> {
        let decoded =
            read_audio_packet_generic(&self.ident, &self.setup, &packet.data, &mut self.overlap);
        let decoded: Vec<Vec<f32>> = decoded.map_err(|cause| {
            self.reset();
            error!(Malformed, "{cause}")
        })?;
        let len = if decoded.iter().all(Vec::is_empty) { 0 } else { packet.dur.get() as usize };
        planes.resize(self.order.len(), Vec::new());
        for ((plane, early), &channel) in planes.iter_mut().zip(&mut self.early).zip(self.order) {
            early.extend_from_slice(&decoded[channel]);
            // Just after a reset, the frames that would have come early are missing.
            plane.clear();
            plane.resize(len.saturating_sub(early.len()), 0.0);
            plane.extend(early.drain(..len.min(early.len())));
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.overlap = PreviousWindowRight::new();
        self.early.iter_mut().for_each(Vec::clear);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_codebook_is_refused() {
        // One ordered codebook of one dimension, with all its entries in one run and no lookup.
        let setup = |entries: u32| {
            let [a, b, c, _] = entries.to_le_bytes();
            let lengths = (1 | u64::from(entries) << 6).to_le_bytes();
            [&b"\x05vorbis\0BCV\x01\0"[..], &[a, b, c], &lengths].concat()
        };
        assert_eq!([256, 1 << 23].map(|entries| codebooks_fit(&setup(entries))), [Some(()), None]);
    }
}
