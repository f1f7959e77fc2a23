//! Tells what kind a file is. What cannot be read is named, with the Cargo feature it needs if any.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known as ids;

use crate::error::error;
use crate::{Error, Result};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    Aiff,
    Caf,
    Flac,
    Ogg,
    Mp4,
    /// Bare AAC.
    Adts,
    /// MP3, which may start with anything, or nothing that we know.
    Other,
}

/// How other sound files start.
const FOREIGN: &[(&[u8], &str)] = &[
    (b"RIFX", "big-endian WAV (RIFX)"),
    (b"riff", "Wave64"),
    (b".snd", "Sun AU"),
    (b"\x1a\x45\xdf\xa3", "Matroska or WebM"),
    (b"\x30\x26\xb2\x75", "WMA (ASF)"),
    (b"wvpk", "WavPack"),
    (b"MAC ", "Monkey's Audio"),
    (b"TTA1", "True Audio"),
    (b"MPCK", "Musepack"),
    (b"DSD ", "DSD"),
    (b"#!AMR", "AMR"),
    (b"\x0b\x77", "AC-3"),
    (b"\x7f\xfe\x80\x01", "DTS"),
    (b"ADIF", "AAC in ADIF"),
    (b"FLV\x01", "Flash Video"),
    (b"FSB5", "an FMOD bank"),
    (b"BKHD", "a Wwise bank"),
    (b"MThd", "MIDI"),
    (b"IMPM", "an Impulse Tracker module"),
    (b"Extended Module", "a FastTracker module"),
    (b"Creative Voice", "Creative Voice"),
];

pub(super) fn unsupported(name: impl std::fmt::Display) -> Error {
    error!(Unsupported, "it is {name}, which foley does not read")
}

/// Goes by the first bytes of a file, after any ID3 tag.
pub(super) fn identify(start: &[u8]) -> Result<Kind> {
    if let Some((_, name)) = FOREIGN.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Err(unsupported(name));
    }
    let has = |mark: &[u8]| start.windows(mark.len()).any(|window| window == mark);
    let word = |at: usize| start.get(at..at + 4).unwrap_or_default();
    let (kind, support) = match (word(0), word(4), word(8)) {
        (b"RIFF" | b"RF64" | b"BW64", _, b"WAVE") => (Kind::Wav, Ok(())),
        (b"RIFF", _, b"XWMA") => return Err(unsupported("xWMA")),
        (b"RIFF", _, b"AVI ") => return Err(unsupported("AVI")),
        (b"FORM", _, b"AIFF" | b"AIFC") => (Kind::Aiff, require!("aiff", "AIFF")),
        (b"caff", ..) => (Kind::Caf, require!("caf", "CAF")),
        (b"fLaC", ..) => (Kind::Flac, require!("flac", "FLAC")),
        (b"OggS", ..) if has(b"Speex") => return Err(unsupported("Speex")),
        (b"OggS", ..) if has(b"OpusHead") => (Kind::Ogg, require!("opus", "Opus")),
        (b"OggS", ..) if has(b"\x7fFLAC") => {
            (Kind::Ogg, require!("flac", "FLAC").and(require!("vorbis", "Ogg")))
        }
        (b"OggS", ..) => (Kind::Ogg, require!("vorbis", "Ogg Vorbis")),
        (_, b"ftyp", _) if cfg!(any(feature = "aac", feature = "alac")) => (Kind::Mp4, Ok(())),
        (_, b"ftyp", _) => {
            return Err(error!(MissingFeature, "MP4 needs foley's `aac` or `alac` feature"));
        }
        ([0xff, second, ..], ..) if second & 0xf6 == 0xf0 => (Kind::Adts, require!("aac", "AAC")),
        ([0xff, second, ..], ..) if second & 0xe6 == 0xe2 => (Kind::Other, require!("mp3", "MP3")),
        ([0xff, second, ..], ..) if second & 0xe6 == 0xe4 => return Err(unsupported("MP2")),
        ([0x56, 0xe0..=0xff, ..], ..) => return Err(unsupported("AAC in LATM")),
        _ => (Kind::Other, Ok(())),
    };
    support.map(|()| kind)
}

pub(super) fn check_codec(codec: AudioCodecId) -> Result<()> {
    match codec {
        ids::CODEC_ID_VORBIS => require!("vorbis", "Vorbis"),
        ids::CODEC_ID_OPUS => require!("opus", "Opus"),
        ids::CODEC_ID_FLAC => require!("flac", "FLAC"),
        ids::CODEC_ID_MP3 => require!("mp3", "MP3"),
        ids::CODEC_ID_AAC => require!("aac", "AAC"),
        ids::CODEC_ID_ALAC => require!("alac", "ALAC"),
        ids::CODEC_ID_MP1 => Err(unsupported("MP1")),
        ids::CODEC_ID_MP2 => Err(unsupported("MP2")),
        ids::CODEC_ID_AC3 => Err(unsupported("AC-3")),
        ids::CODEC_ID_EAC3 => Err(unsupported("E-AC-3")),
        ids::CODEC_ID_DCA => Err(unsupported("DTS")),
        _ => Ok(()),
    }
}
