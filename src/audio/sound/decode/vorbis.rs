//! The Vorbis streams that symphonia 0.6 decodes with loud errors: surround, and stereo whose
//! channels are coded apart. lewton gets them right, but is slower, so it is used for these alone.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};
use symphonia::core::packet::Packet;

use super::codec::{Codec, vorbis_order};
use crate::Result;
use crate::error::error;

/// The headers are the identification header, of this length, followed by the setup header.
const IDENT_BYTES: usize = 30;
const INTERLEAVED_RESIDUE: u32 = 2;

/// Whether a stream with these headers needs this decoder.
pub(super) fn is_needed(headers: &[u8]) -> bool {
    match headers.get(11) {
        Some(1) => false,
        Some(2) => first_residue_type(headers) != Some(INTERLEAVED_RESIDUE),
        _ => true,
    }
}

/// Steps over the setup header's codebooks and floors, as section 4.2.4 of Vorbis I lays them out.
fn first_residue_type(headers: &[u8]) -> Option<u32> {
    let mut reader = BitReaderRtl::new(headers.get(IDENT_BYTES + 7..)?);
    let mut bits = |count: u32| reader.read_bits_leq32(count).ok();
    for _ in 0..=bits(8)? {
        skip_codebook(&mut bits)?;
    }
    for _ in 0..=bits(6)? {
        bits(16)?;
    }
    for _ in 0..=bits(6)? {
        skip_floor(&mut bits)?;
    }
    bits(6)?;
    bits(16)
}

fn skip_codebook(bits: &mut impl FnMut(u32) -> Option<u32>) -> Option<()> {
    let (_sync, dimensions, entries) = (bits(24)?, bits(16)?, bits(24)?);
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

/// Gives up on a floor of type 0, which no encoder has written for decades.
fn skip_floor(bits: &mut impl FnMut(u32) -> Option<u32>) -> Option<()> {
    bits(16).filter(|&kind| kind == 1)?;
    let partitions: Vec<u32> = (0..bits(5)?).map(|_| bits(4)).collect::<Option<_>>()?;
    let mut points = 0;
    for class in 0..partitions.iter().max().map_or(0, |most| most + 1) {
        points +=
            (bits(3)? + 1) as usize * partitions.iter().filter(|&&used| used == class).count();
        let subclasses = bits(2)?;
        (0..(1 << subclasses) + u32::from(subclasses > 0)).try_for_each(|_| bits(8).map(drop))?;
    }
    let (_multiplier, width) = (bits(2)?, bits(4)?);
    (0..points).try_for_each(|_| bits(width).map(drop))
}

pub(super) fn open(headers: &[u8]) -> Result<Box<dyn Codec>> {
    let malformed = || error!(Malformed, "the Vorbis headers are damaged");
    let (ident, setup) = headers.split_first_chunk::<IDENT_BYTES>().ok_or_else(malformed)?;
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

    /// Joins a small file's identification header and everything from its setup header on.
    fn headers(file: &[u8]) -> Vec<u8> {
        let find = |mark: &[u8]| file.windows(7).position(|window| window == mark).unwrap();
        [&file[find(b"\x01vorbis")..][..IDENT_BYTES], &file[find(b"\x05vorbis")..]].concat()
    }

    #[test]
    fn ordinary_stereo_keeps_the_faster_decoder() {
        let coupled = headers(include_bytes!("../../../../tests/sound/data/coupled.ogg"));
        let uncoupled = headers(include_bytes!("../../../../tests/sound/data/uncoupled.ogg"));
        assert_eq!(
            [&coupled, &uncoupled].map(|headers| first_residue_type(headers)),
            [Some(2), Some(1)]
        );
        assert!(!is_needed(&coupled) && is_needed(&uncoupled));
    }
}
