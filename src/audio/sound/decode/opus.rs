//! Opus, which symphonia finds in Ogg files but does not decode.

use opus_decoder::OpusMultistreamDecoder;
use symphonia::core::packet::Packet;

use super::codec::Codec;
use crate::Result;
use crate::error::error;

/// The longest packet lasts 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;

/// For each count of channels, where each of WAV's channels is in Vorbis order.
const VORBIS_ORDER: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

/// Takes the stream's `OpusHead` packet.
pub(super) fn open(head: &[u8]) -> Result<Box<dyn Codec>> {
    let malformed = || error!(Malformed, "the Opus header is damaged");
    let (fixed, table) = head.split_first_chunk::<19>().ok_or_else(malformed)?;
    let (channels, family) = (usize::from(fixed[9]), fixed[18]);
    let order = VORBIS_ORDER.get(channels.wrapping_sub(1));
    let order = order.ok_or_else(|| error!(TooLarge, "{channels} channels, and the most is 8"))?;
    let (streams, coupled, mapping) = match (family, table) {
        (0, _) if channels <= 2 => (1, channels as u8 - 1, &[0, 1][..channels]),
        (1.., [streams, coupled, mapping @ ..]) if mapping.len() >= channels => {
            (*streams, *coupled, &mapping[..channels])
        }
        _ => return Err(malformed()),
    };
    let mapping: Vec<u8> = match family {
        1 => order.iter().map(|&channel| mapping[channel]).collect(),
        _ => mapping.to_vec(),
    };
    let decoder =
        OpusMultistreamDecoder::new(48_000, channels, streams.into(), coupled.into(), &mapping);
    let decibels = f32::from(i16::from_le_bytes([fixed[16], fixed[17]])) / 256.0;
    Ok(Box::new(Opus {
        decoder: decoder.map_err(|_| malformed())?,
        channels,
        gain: 10f32.powf(decibels / 20.0),
        interleaved: vec![0.0; MAX_PACKET_FRAMES * channels],
    }))
}

struct Opus {
    decoder: OpusMultistreamDecoder,
    channels: usize,
    gain: f32,
    interleaved: Vec<f32>,
}

impl Codec for Opus {
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()> {
        let len = self.decoder.decode_float(&packet.data, &mut self.interleaved, false);
        let len = len.map_err(|cause| error!(Malformed, "Opus: {cause}"))?;
        planes.resize(self.channels, Vec::new());
        for (channel, plane) in planes.iter_mut().enumerate() {
            let frames = self.interleaved.chunks_exact(self.channels).take(len);
            plane.clear();
            plane.extend(frames.map(|frame| frame[channel] * self.gain));
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.decoder.reset();
    }
}
