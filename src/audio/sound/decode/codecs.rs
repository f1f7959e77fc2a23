//! Chooses and opens a codec.

use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

use super::codec::Codec;
use super::faults::convert;
use super::kinds;
use crate::Result;
use crate::audio::sound::bounds::check_channels;
use crate::error::error;

/// Eight times the longest of any real encoder.
const MAX_PACKET_FRAMES: u64 = 1 << 20;

pub(super) fn open(params: &AudioCodecParameters) -> Result<Box<dyn Codec>> {
    kinds::check_codec(params.codec)?;
    // Decoders size their buffers from these, on trust.
    check_channels(params.channels.as_ref().map_or(0, |channels| channels.count()))?;
    if let Some(frames) = params.max_frames_per_packet.filter(|&frames| frames > MAX_PACKET_FRAMES)
    {
        return Err(error!(Malformed, "it declares packets of {frames} frames"));
    }
    match (params.codec, params.extra_data.as_deref().unwrap_or_default()) {
        #[cfg(feature = "opus")]
        (CODEC_ID_OPUS, head) => super::opus::open(head),
        #[cfg(feature = "vorbis")]
        (CODEC_ID_VORBIS, headers) => super::vorbis::open(headers),
        _ => Ok(Box::new(Symphonia { decoder: make(params)?, mp3_format: None })),
    }
}

/// How many frames before a given one decoding must start, for that one to come out right.
pub(super) fn preroll(params: &AudioCodecParameters) -> i64 {
    match params.codec {
        // The bit reservoir reaches back through many frames at low bit rates.
        CODEC_ID_MP3 => 12 * 1152,
        // Its predictors converge rather than reset.
        CODEC_ID_OPUS => 19_200,
        CODEC_ID_VORBIS => 8192,
        CODEC_ID_AAC => 2048,
        _ => 0,
    }
}

/// The bits of an MP3 frame's header that give its sample rate, and whether it is mono.
pub(super) fn mp3_format(frame: &[u8]) -> Option<(u8, bool)> {
    let &[_, version, rate, mode] = frame.first_chunk()?;
    Some((version & 0x18 | rate >> 2 & 3, mode >> 6 == 3))
}

fn make(params: &AudioCodecParameters) -> Result<Box<dyn AudioDecoder>> {
    // Trimming is done once, by frame number.
    let options = AudioDecoderOptions::default().gapless(false);
    symphonia::default::get_codecs().make_audio_decoder(params, &options).map_err(convert)
}

struct Symphonia {
    decoder: Box<dyn AudioDecoder>,
    mp3_format: Option<(u8, bool)>,
}

impl Codec for Symphonia {
    fn decode(&mut self, packet: &Packet, planes: &mut Vec<Vec<f32>>) -> Result<()> {
        // An MP3 may change format midway, but a decoder keeps to the first it sees.
        if self.decoder.codec_params().codec == CODEC_ID_MP3 {
            let format = mp3_format(&packet.data);
            if self.mp3_format.is_some() && self.mp3_format != format {
                self.decoder = make(self.decoder.codec_params())?;
            }
            self.mp3_format = format;
        }
        self.decoder.decode(packet).map_err(convert)?.copy_to_vecs_planar(planes);
        Ok(())
    }

    fn reset(&mut self) {
        self.decoder.reset();
    }
}
