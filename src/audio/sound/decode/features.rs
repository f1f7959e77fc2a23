//! Names the Cargo feature that a file needs, when it is switched off.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known as ids;

use crate::Result;
use crate::error::error;

macro_rules! require {
    ($feature:literal, $format:literal) => {
        match cfg!(feature = $feature) {
            true => Ok(()),
            false => {
                Err(error!(MissingFeature, "{} needs foley's `{}` feature", $format, $feature))
            }
        }
    };
}

/// Goes by the first bytes of a file, after any ID3 tag.
pub(super) fn check_container(start: &[u8]) -> Result<()> {
    let has = |mark: &[u8]| start.windows(mark.len()).any(|window| window == mark);
    match start {
        [b'O', b'g', b'g', b'S', ..] if has(b"OpusHead") => require!("opus", "Opus"),
        [b'O', b'g', b'g', b'S', ..] if has(b"\x7fFLAC") => {
            require!("flac", "FLAC").and(require!("vorbis", "Ogg"))
        }
        [b'O', b'g', b'g', b'S', ..] => require!("vorbis", "Ogg Vorbis"),
        [b'f', b'L', b'a', b'C', ..] => require!("flac", "FLAC"),
        [b'F', b'O', b'R', b'M', _, _, _, _, b'A', b'I', b'F', ..] => require!("aiff", "AIFF"),
        [b'c', b'a', b'f', b'f', ..] => require!("caf", "CAF"),
        [_, _, _, _, b'f', b't', b'y', b'p', ..]
            if !cfg!(any(feature = "aac", feature = "alac")) =>
        {
            Err(error!(MissingFeature, "MP4 needs foley's `aac` or `alac` feature"))
        }
        [0xff, second, ..] if second & 0xf6 == 0xf0 => require!("aac", "AAC"),
        [0xff, second, ..] if second & 0xe6 == 0xe2 => require!("mp3", "MP3"),
        _ => Ok(()),
    }
}

pub(super) fn check_codec(codec: AudioCodecId) -> Result<()> {
    match codec {
        ids::CODEC_ID_VORBIS => require!("vorbis", "Vorbis"),
        ids::CODEC_ID_OPUS => require!("opus", "Opus"),
        ids::CODEC_ID_FLAC => require!("flac", "FLAC"),
        ids::CODEC_ID_MP3 => require!("mp3", "MP3"),
        ids::CODEC_ID_AAC => require!("aac", "AAC"),
        ids::CODEC_ID_ALAC => require!("alac", "ALAC"),
        _ => Ok(()),
    }
}
