//! Which kind of AAC a stream is, and its true rate. Only AAC-LC can be decoded.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::io::{BitReaderLtr, ReadBitsLtr};

use super::blocks::Findings;
use super::kinds::unsupported;
use crate::Result;
use crate::error::error;

const RATES: [u32; 13] = [
    96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000,
    7_350,
];
const LOW_COMPLEXITY: u32 = 2;
const SPECTRAL_BAND_REPLICATION: u32 = 5;
const PARAMETRIC_STEREO: u32 = 29;
/// Marks an extension that older decoders pass over.
const EXTENSION: u32 = 0x2b7;

/// An `AudioSpecificConfig`, as far as it concerns the core of the stream.
struct Config {
    profile: u32,
    rate_hz: u32,
    channels: u32,
    has_short_frames: bool,
    is_high_efficiency: bool,
}

/// Checks the header of a bare stream's first frame.
pub(super) fn check_adts(start: &[u8]) -> Result<()> {
    let &[_, _, third, fourth, ..] = start else { return Ok(()) };
    check(u32::from(third >> 6) + 1, u32::from((third & 1) << 2 | fourth >> 6))
}

/// Sets `params` to the AAC-LC core of the stream. A container's own rate is not to be trusted: it
/// is doubled for HE-AAC, and MP4 has no room for one above 65,535.
pub(super) fn find_core(params: &mut AudioCodecParameters, found: &mut Findings) -> Result<()> {
    let Some(bytes) = &params.extra_data else { return Ok(()) };
    let config = read(bytes).ok_or_else(|| error!(Malformed, "the AAC header is damaged"))?;
    let Config { profile, rate_hz, channels, .. } = config;
    check(profile, channels)?;
    if config.has_short_frames {
        return Err(unsupported("AAC with frames of 960"));
    }
    if config.is_high_efficiency || params.sample_rate == Some(2 * rate_hz) {
        found.warn(format!("it is HE-AAC, of which only the core is decoded: it plays at {rate_hz} Hz, without its treble or any parametric stereo"));
    }
    // The rate is written out in full, after an index of 15.
    let core =
        u64::from(profile << 4 | 15) << 31 | u64::from(rate_hz) << 7 | u64::from(channels << 3);
    params.with_sample_rate(rate_hz).with_extra_data(core.to_be_bytes()[3..].into());
    Ok(())
}

fn check(profile: u32, channels: u32) -> Result<()> {
    let name = match (profile, channels) {
        (LOW_COMPLEXITY, 1 | 2) => return Ok(()),
        (LOW_COMPLEXITY, 0) => "AAC with a channel layout of its own",
        (LOW_COMPLEXITY, _) => "AAC of more than two channels",
        (1, _) => "AAC Main",
        (3, _) => "AAC-SSR",
        (4, _) => "AAC-LTP",
        (23, _) => "AAC-LD",
        (39, _) => "AAC-ELD",
        (42, _) => "xHE-AAC",
        _ => &format!("MPEG-4 audio of object type {profile}"),
    };
    Err(unsupported(name))
}

fn read(bytes: &[u8]) -> Option<Config> {
    type Bits<'a> = dyn FnMut(u32) -> Option<u32> + 'a;
    let read_profile = |bits: &mut Bits| match bits(5)? {
        31 => Some(32 + bits(6)?),
        profile => Some(profile),
    };
    let read_rate = |bits: &mut Bits| match bits(4)? {
        15 => bits(24),
        index => RATES.get(index as usize).copied(),
    };
    let mut reader = BitReaderLtr::new(bytes);
    let bits = &mut |count| reader.read_bits_leq32(count).ok();
    let (mut profile, rate_hz, channels) = (read_profile(bits)?, read_rate(bits)?, bits(4)?);
    let is_wrapped = matches!(profile, SPECTRAL_BAND_REPLICATION | PARAMETRIC_STEREO);
    if is_wrapped {
        read_rate(bits)?;
        profile = read_profile(bits)?;
    }
    let has_short_frames = bits(3).is_some_and(|flags| flags & 4 != 0);
    let is_extended =
        [bits(11), bits(5), bits(1)] == [EXTENSION, SPECTRAL_BAND_REPLICATION, 1].map(Some);
    Some(Config {
        profile,
        rate_hz,
        channels,
        has_short_frames,
        is_high_efficiency: is_wrapped || is_extended,
    })
}
