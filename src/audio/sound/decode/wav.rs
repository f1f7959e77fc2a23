//! Finds the samples of a WAV file.

use symphonia::core::codecs::audio::well_known as ids;

use super::blocks::{Findings, Opened};
use super::container;
use super::kinds::{self, Kind, unsupported};
use super::pcm::{self, Encoding};
use super::wav_header::Header;
use crate::Result;
use crate::audio::sound::bounds::check_channels;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

const PCM: u16 = 1;
const MS_ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const IMA_ADPCM: u16 = 0x11;
const MP3: u16 = 0x55;

pub(super) fn open(file: &Cursor, found: &mut Findings) -> Result<Opened> {
    let header = Header::read(file, found)?;
    check_channels(header.channels)?;
    let name = match header.tag {
        PCM | FLOAT | A_LAW | MU_LAW => return open_pcm(header, found),
        MS_ADPCM | IMA_ADPCM => return open_adpcm(header, found),
        MP3 => {
            kinds::check_codec(ids::CODEC_ID_MP3)?;
            return container::open(&header.data, Kind::Other, found);
        }
        0x20 => "Yamaha ADPCM",
        0x22 => "TrueSpeech",
        0x31 => "GSM 6.10",
        0x45 | 0x64 => "G.726",
        0x50 => "MP2",
        0x92 | 0x2000 => "AC-3",
        0xff | 0x1600..=0x1610 => "AAC",
        0x160..=0x163 => "WMA",
        0x165 | 0x166 => "XMA",
        0x28f => "G.722",
        0x2001 => "DTS",
        0x566f | 0x674f..=0x6771 => "Vorbis",
        0xf1ac => "FLAC",
        _ => "an unknown codec",
    };
    Err(unsupported(format_args!("{name} in a WAV (format tag {:#06x})", header.tag)))
}

fn open_pcm(header: Header, found: &mut Findings) -> Result<Opened> {
    let Header { tag, channels, rate_hz, bits, block_align, .. } = header;
    // Some writers put 24 bits in four bytes and say so only in the block align.
    let is_padded = tag == PCM && (17..=24).contains(&bits) && block_align == 4 * channels;
    let width = if is_padded { 4 } else { bits.div_ceil(8) };
    let encoding = match (tag, width) {
        (PCM, 1) => Encoding::UnsignedByte,
        (PCM, _) => Encoding::Integer { width, big_endian: false },
        (FLOAT, _) => Encoding::Float { width, big_endian: false },
        (A_LAW, 1) => Encoding::ALaw,
        (MU_LAW, 1) => Encoding::MuLaw,
        _ => return Err(error!(Unsupported, "the `fmt ` chunk gives {bits} bits per sample")),
    };
    let frame_bytes = width * channels;
    if block_align != frame_bytes {
        found.warn(format!("the block align is {block_align}, and should be {frame_bytes}"));
    }
    pcm::open(header.data, encoding, (rate_hz, channels), 0, found)
}

fn open_adpcm(header: Header, found: &mut Findings) -> Result<Opened> {
    let Header { tag, channels, rate_hz, block_align, .. } = header;
    // A block starts with a header for each channel, which holds its first one or two samples.
    let frames_in = |bytes: usize| match tag {
        MS_ADPCM => bytes.checked_sub(7 * channels).map_or(0, |rest| 2 + rest * 2 / channels),
        _ => bytes.checked_sub(4 * channels).map_or(0, |rest| 1 + rest / (4 * channels) * 8),
    };
    if header.bits != 4 {
        return Err(error!(Unsupported, "ADPCM of {} bits per sample", header.bits));
    }
    let frames = frames_in(block_align);
    if frames == 0 {
        return Err(error!(Malformed, "a block align of {block_align} is too small for ADPCM"));
    }
    let (blocks, rest) =
        (header.data.len() / block_align as u64, header.data.len() % block_align as u64);
    let stored = blocks as i64 * frames as i64 + frames_in(rest as usize) as i64;
    // Only the last block can be padded, so a `fact` that claims more padding is wrong.
    let fact = header.fact_frames.filter(|fact| (0..frames as i64).contains(&(stored - fact)));
    let codec = if tag == MS_ADPCM { ids::CODEC_ID_ADPCM_MS } else { ids::CODEC_ID_ADPCM_IMA_WAV };
    let encoding = Encoding::Adpcm { codec, bytes: block_align, frames };
    let (mut info, blocks) = pcm::open(header.data, encoding, (rate_hz, channels), 0, found)?;
    info.frames = fact.or(Some(stored));
    Ok((info, blocks))
}
