//! Opus, which symphonia finds in Ogg files but does not decode.

use opus_pure::OpusMSDecoder;
use symphonia::core::packet::Packet;

use super::codec::{Codec, vorbis_order};
use crate::Result;
use crate::audio::units::gain_from_db;
use crate::error::error;

/// The longest packet lasts 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;

/// Takes the stream's `OpusHead` packet.
pub(super) fn open(head: &[u8]) -> Result<Box<dyn Codec>> {
    let malformed = || error!(Malformed, "the Opus header is damaged");
    let (fixed, table) = head.split_first_chunk::<19>().ok_or_else(malformed)?;
    let (channels, family) = (usize::from(fixed[9]), fixed[18]);
    let order = vorbis_order(channels)?;
    let unsupported = || error!(Unsupported, "the Opus stream's channel layout is not a usual one");
    let decoder = OpusMSDecoder::new(48_000, channels, family).map_err(|_| unsupported())?;
    let layout = decoder.layout();
    let mapping = match table {
        _ if family == 0 => &layout.mapping,
        [streams, coupled, mapping @ ..] if mapping.len() >= channels => {
            if [*streams, *coupled].map(usize::from)
                != [layout.nb_streams, layout.nb_coupled_streams]
            {
                return Err(unsupported());
            }
            mapping
        }
        _ => return Err(malformed()),
    };
    // The decoder lays its streams out in the usual way, whatever the file's own mapping says.
    let source =
        |&channel: &usize| layout.mapping.iter().position(|&slot| slot == mapping[channel]);
    let sources = order.iter().map(source).collect();
    let decibels = f32::from(i16::from_le_bytes([fixed[16], fixed[17]])) / 256.0;
    Ok(Box::new(Opus {
        decoder,
        sources,
        gain: gain_from_db(decibels),
        interleaved: vec![0.0; MAX_PACKET_FRAMES * channels],
    }))
}

struct Opus {
    decoder: OpusMSDecoder,
    /// The decoder's channel for each of ours, or `None` for silence.
    sources: Vec<Option<usize>>,
    gain: f32,
    interleaved: Vec<f32>,
}

impl Codec for Opus {
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()> {
        let len = self.decoder.decode(&packet.data, MAX_PACKET_FRAMES, &mut self.interleaved);
        let len = len.map_err(|cause| error!(Malformed, "Opus: {cause}"))?;
        planes.resize(self.sources.len(), Vec::new());
        for (plane, source) in planes.iter_mut().zip(&self.sources) {
            let frames = self.interleaved.chunks_exact(self.sources.len()).take(len);
            plane.clear();
            plane
                .extend(frames.map(|frame| source.map_or(0.0, |source| frame[source] * self.gain)));
        }
        Ok(())
    }

    fn reset(&mut self) {
        // It fails only for a rate or a layout that opening has refused already.
        let _ = self.decoder.reset_state();
    }
}
