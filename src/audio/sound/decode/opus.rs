//! Opus, which symphonia finds in a file but does not decode.

use opus_pure::OpusDecoder;
use symphonia::core::packet::Packet;

use super::codec::{Codec, vorbis_order};
use super::kinds::unsupported;
use crate::Result;
use crate::audio::sound::bounds::check_channels;
use crate::audio::units::gain_from_db;
use crate::error::error;

/// The longest packet lasts 120 ms.
const MAX_PACKET_FRAMES: usize = 5760;

/// Takes the stream's `OpusHead` packet, as in RFC 7845.
pub(super) fn open(head: &[u8]) -> Result<Box<dyn Codec>> {
    let malformed = || error!(Malformed, "the Opus header is damaged");
    let (fixed, table) = head.split_first_chunk::<19>().ok_or_else(malformed)?;
    let (channels, family) = (usize::from(fixed[9]), fixed[18]);
    check_channels(channels)?;
    let (streams, coupled, mapping) = match (family, table) {
        (0, _) if (1..=2).contains(&channels) => (1, channels - 1, &[0, 1][..channels]),
        (1 | 2 | 255, [streams @ 1..=255, coupled, mapping @ ..]) if coupled <= streams => {
            ((*streams).into(), (*coupled).into(), mapping.get(..channels).ok_or_else(malformed)?)
        }
        (0..=2 | 255, _) => return Err(malformed()),
        _ => return Err(unsupported(format_args!("Opus of channel mapping family {family}"))),
    };
    check_channels(streams)?;
    let order =
        if family == 1 { vorbis_order(channels)?.into() } else { Vec::from_iter(0..channels) };
    let stream = |index: usize| {
        let channels = if index < coupled { 2 } else { 1 };
        OpusDecoder::new(48_000, channels).map_err(|_| malformed())
    };
    // MP4 has the same fields, but big-endian and as version 0.
    let gain = if fixed[8] == 0 { i16::from_be_bytes } else { i16::from_le_bytes };
    Ok(Box::new(Opus {
        streams: (0..streams).map(stream).collect::<Result<_>>()?,
        sources: order.into_iter().map(|channel| mapping[channel].into()).collect(),
        gain: gain_from_db(f32::from(gain([fixed[16], fixed[17]])) / 256.0),
        interleaved: vec![0.0; MAX_PACKET_FRAMES * 2],
    }))
}

/// opus-pure's own multistream decoder takes only the usual arrangements of streams.
struct Opus {
    streams: Vec<OpusDecoder>,
    /// Which of all the streams' channels each of ours is. One that is none of them is silent.
    sources: Vec<usize>,
    gain: f32,
    interleaved: Vec<f32>,
}

impl Codec for Opus {
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()> {
        planes.resize(self.sources.len(), Vec::new());
        planes.iter_mut().for_each(Vec::clear);
        let (mut rest, mut first, mut len, last) = (&packet.data[..], 0, 0, self.streams.len() - 1);
        for (index, stream) in self.streams.iter_mut().enumerate() {
            let data = match index == last {
                true => rest.into(),
                false => take_delimited(&mut rest)
                    .ok_or_else(|| error!(Malformed, "Opus: a packet is cut short"))?,
            };
            len = (stream.decode(&data, MAX_PACKET_FRAMES, &mut self.interleaved))
                .map_err(|cause| error!(Malformed, "Opus: {cause}"))?;
            let own = first..first + stream.channels();
            for (plane, source) in
                planes.iter_mut().zip(&self.sources).filter(|it| own.contains(it.1))
            {
                let frames = self.interleaved.chunks_exact(own.len()).take(len);
                plane.extend(frames.map(|frame| frame[source - first] * self.gain));
            }
            first = own.end;
        }
        planes.iter_mut().for_each(|plane| plane.resize(len, 0.0));
        Ok(())
    }

    fn reset(&mut self) {
        // It fails only for a rate or a layout that opening has refused already.
        self.streams.iter_mut().for_each(|stream| _ = stream.reset_state());
    }
}

/// Takes one stream's packet off the front, less the extra length that says where it ends. That is
/// appendix B of RFC 6716.
fn take_delimited(data: &mut &[u8]) -> Option<Vec<u8>> {
    let byte = |at: &mut usize| {
        *at += 1;
        data.get(*at - 1).map(|&byte| usize::from(byte))
    };
    let length = |at: &mut usize| match byte(at)? {
        short @ ..252 => Some(short),
        low => Some(low + 4 * byte(at)?),
    };
    let (mut at, mut padding) = (0, 0);
    let (frames, each_has_a_length) = match byte(&mut at)? & 3 {
        0 => (1, false),
        1 => (2, false),
        2 => (2, true),
        _ => {
            let count = byte(&mut at)?;
            let mut has_padding = count & 0x40 != 0;
            while has_padding {
                let more = byte(&mut at)?;
                (padding, has_padding) = (padding + more.min(254), more == 255);
            }
            (count & 0x3f, count & 0x80 != 0)
        }
    };
    let (stated, alike) = if each_has_a_length { (frames.checked_sub(1)?, 1) } else { (0, frames) };
    let earlier: usize = (0..stated).map(|_| length(&mut at)).sum::<Option<_>>()?;
    let header = at;
    let body = earlier + alike * length(&mut at)? + padding;
    let packet = [&data[..header], data.get(at..at + body)?].concat();
    *data = &data[at + body..];
    Some(packet)
}
