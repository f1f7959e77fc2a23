//! Reads the samples of a WAV file.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecParameters, well_known as ids};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::codec::{self, Codec};
use super::wav_header::Header;
use super::{Blocks, Cursor, Info, container, warn};
use crate::Result;
use crate::audio::sound::bounds::check_channels;
use crate::error::error;

const PCM: u16 = 1;
const MS_ADPCM: u16 = 2;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const IMA_ADPCM: u16 = 0x11;
const MP3: u16 = 0x55;

const PCM_BLOCK_FRAMES: usize = 4096;

pub(super) fn open(
    file: &Cursor,
    known: Option<&Info>,
    warnings: &mut Vec<String>,
) -> Result<(Info, Box<dyn Blocks>)> {
    let header = Header::read(file, warnings)?;
    let Header { tag, channels, rate_hz, .. } = header;
    check_channels(channels)?;
    let (reader, frames, is_16_bit) = match tag {
        PCM | FLOAT | A_LAW | MU_LAW => open_pcm(&header, warnings)?,
        MS_ADPCM | IMA_ADPCM => open_adpcm(&header)?,
        MP3 => return container::open(&header.data, known, warnings),
        _ => {
            return Err(error!(
                Unsupported,
                "WAV format tag {tag:#06x} is not one that foley reads"
            ));
        }
    };
    let (frames, loop_region) = (Some(frames), header.loop_region);
    let info = Info { rate_hz, channels, frames, loop_region, is_16_bit, ..Info::default() };
    Ok((info, Box::new(reader)))
}

/// Gives the reader, the number of frames and whether they fit 16 bits.
fn open_pcm(header: &Header, warnings: &mut Vec<String>) -> Result<(Reader, i64, bool)> {
    let Header { tag, channels, bits, block_align, .. } = *header;
    // Some writers put 24 bits in four bytes and say so only in the block align.
    let is_padded = tag == PCM && (17..=24).contains(&bits) && block_align == 4 * channels;
    let width = if is_padded { 4 } else { bits.div_ceil(8) };
    let coding = match (tag, width) {
        (PCM, 1) => linear(|[byte]| (f32::from(byte) - 128.0) / 128.0),
        (PCM, 2) => linear(|bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0),
        (PCM, 3) => linear(|[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 / 2147483648.0),
        (PCM, 4) => linear(|bytes| i32::from_le_bytes(bytes) as f32 / 2147483648.0),
        (PCM, 8) => linear(|bytes| i64::from_le_bytes(bytes) as f32 / i64::MAX as f32),
        (FLOAT, 4) => linear(f32::from_le_bytes),
        (FLOAT, 8) => linear(|bytes| f64::from_le_bytes(bytes) as f32),
        (A_LAW | MU_LAW, 1) => open_codec(header, PCM_BLOCK_FRAMES)?,
        _ => return Err(error!(Unsupported, "the `fmt ` chunk gives {bits} bits per sample")),
    };
    let frame_bytes = width * channels;
    if block_align != frame_bytes {
        warn(warnings, format!("the block align is {block_align}, and should be {frame_bytes}"));
    }
    if !header.data.len().is_multiple_of(frame_bytes as u64) {
        warn(warnings, "the last frame is cut short");
    }
    let frames = (header.data.len() / frame_bytes as u64) as i64;
    Ok((
        Reader::new(header, coding, PCM_BLOCK_FRAMES * frame_bytes, PCM_BLOCK_FRAMES),
        frames,
        width <= 2,
    ))
}

fn open_adpcm(header: &Header) -> Result<(Reader, i64, bool)> {
    let Header { tag, channels, block_align, .. } = *header;
    // A block starts with a header for each channel, which holds its first one or two samples.
    let frames_in = |bytes: usize| match tag {
        MS_ADPCM => bytes.checked_sub(7 * channels).map_or(0, |rest| 2 + rest * 2 / channels),
        _ => bytes.checked_sub(4 * channels).map_or(0, |rest| 1 + rest / (4 * channels) * 8),
    };
    if header.bits != 4 {
        return Err(error!(Unsupported, "ADPCM of {} bits per sample", header.bits));
    }
    let block_frames = frames_in(block_align);
    if block_frames == 0 {
        return Err(error!(Malformed, "a block align of {block_align} is too small for ADPCM"));
    }
    let (blocks, rest) =
        (header.data.len() / block_align as u64, header.data.len() % block_align as u64);
    let stored = blocks as i64 * block_frames as i64 + frames_in(rest as usize) as i64;
    // Only the last block can be padded, so a `fact` that claims more padding is wrong.
    let fact =
        header.fact_frames.filter(|fact| (0..block_frames as i64).contains(&(stored - fact)));
    let reader = Reader::new(header, open_codec(header, block_frames)?, block_align, block_frames);
    Ok((reader, fact.unwrap_or(stored), true))
}

fn open_codec(header: &Header, block_frames: usize) -> Result<Coding> {
    let mut params = AudioCodecParameters::new();
    params
        .for_codec(match header.tag {
            A_LAW => ids::CODEC_ID_PCM_ALAW,
            MU_LAW => ids::CODEC_ID_PCM_MULAW,
            MS_ADPCM => ids::CODEC_ID_ADPCM_MS,
            _ => ids::CODEC_ID_ADPCM_IMA_WAV,
        })
        .with_sample_rate(header.rate_hz)
        .with_channels(Channels::Discrete(header.channels as u16))
        .with_frames_per_block(block_frames as u64)
        .with_max_frames_per_packet(block_frames as u64);
    codec::open(&params).map(Coding::Packed)
}

enum Coding {
    /// Sets each plane to its channel of some interleaved bytes.
    Linear(Box<Deinterleave>),
    Packed(Box<dyn Codec>),
}

type Deinterleave = dyn Fn(&[u8], &mut [Vec<f32>]) + Send;

fn linear<const WIDTH: usize>(sample: impl Fn([u8; WIDTH]) -> f32 + Send + 'static) -> Coding {
    Coding::Linear(Box::new(move |bytes, planes| {
        let frames = bytes.as_chunks::<WIDTH>().0.chunks_exact(planes.len());
        for (channel, plane) in planes.iter_mut().enumerate() {
            plane.clear();
            plane.extend(frames.clone().map(|frame| sample(frame[channel])));
        }
    }))
}

struct Reader {
    data: Cursor,
    coding: Coding,
    channels: usize,
    block_bytes: u64,
    block_frames: u64,
    next_block: u64,
}

impl Reader {
    fn new(header: &Header, coding: Coding, block_bytes: usize, block_frames: usize) -> Self {
        Self {
            data: header.data.clone(),
            coding,
            channels: header.channels,
            block_bytes: block_bytes as u64,
            block_frames: block_frames as u64,
            next_block: 0,
        }
    }
}

impl Blocks for Reader {
    fn next(
        &mut self,
        planes: &mut Vec<Vec<f32>>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<i64>> {
        let mut bytes = self.data.bytes(self.next_block * self.block_bytes, self.block_bytes)?;
        if bytes.is_empty() {
            return Ok(None);
        }
        let first = (self.next_block * self.block_frames) as i64;
        self.next_block += 1;
        planes.resize(self.channels, Vec::new());
        match &mut self.coding {
            Coding::Linear(deinterleave) => deinterleave(&bytes, planes),
            Coding::Packed(codec) => {
                // What a short last block is filled out with lies past the sound's length.
                bytes.resize(self.block_bytes as usize, 0);
                let packet =
                    Packet::new(0, Timestamp::ZERO, Duration::new(self.block_frames), bytes);
                if codec.decode(&packet, planes).is_err() {
                    warn(warnings, "damaged blocks were replaced by silence");
                    planes.fill(vec![0.0; self.block_frames as usize]);
                }
            }
        }
        Ok(Some(first))
    }

    fn seek(&mut self, frame: i64) -> Result<()> {
        self.next_block = frame as u64 / self.block_frames;
        Ok(())
    }
}
