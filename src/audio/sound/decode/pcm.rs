//! Samples that lie in blocks of one size, as in WAV, AIFF and CAF files: PCM and ADPCM.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, well_known as ids};
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::blocks::{Blocks, Findings, Info, Opened};
use super::codec::Codec;
use super::codecs;
use super::faults::warn;
use super::kinds::unsupported;
use crate::Result;
use crate::audio::sound::bounds::check_channels;
use crate::audio::sound::origin::Cursor;
use crate::error::error;

/// About how many frames are read at once.
const READ_FRAMES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// Signed, of so many bytes.
    Integer {
        width: usize,
        big_endian: bool,
    },
    Float {
        width: usize,
        big_endian: bool,
    },
    UnsignedByte,
    ALaw,
    MuLaw,
    /// A block holds all the channels of so many frames, in so many bytes.
    Adpcm {
        codec: AudioCodecId,
        bytes: usize,
        frames: usize,
    },
}

impl Encoding {
    /// Apple's IMA ADPCM.
    pub fn ima4(channels: usize) -> Self {
        Self::Adpcm { codec: ids::CODEC_ID_ADPCM_IMA_QT, bytes: 34 * channels, frames: 64 }
    }

    /// The bytes and the frames of the least that can be decoded.
    pub fn unit(self, channels: usize) -> (usize, usize) {
        match self {
            Self::Integer { width, .. } | Self::Float { width, .. } => (width * channels, 1),
            Self::UnsignedByte | Self::ALaw | Self::MuLaw => (channels, 1),
            Self::Adpcm { bytes, frames, .. } => (bytes, frames),
        }
    }
}

/// Gives all the whole units in `data`. `skip` frames at the start are the encoder's delay.
pub(super) fn open(
    data: Cursor,
    encoding: Encoding,
    (rate_hz, channels): (u32, usize),
    skip: i64,
    found: &mut Findings,
) -> Result<Opened> {
    check_channels(channels)?;
    if rate_hz == 0 || channels == 0 {
        return Err(error!(Malformed, "it gives no sample rate or no channels"));
    }
    let (unit_bytes, unit_frames) = encoding.unit(channels);
    let units = match encoding {
        // A damaged block silences all that is decoded with it. Apple's cannot be damaged.
        Encoding::Adpcm { codec, .. } if codec != ids::CODEC_ID_ADPCM_IMA_QT => 1,
        _ => READ_FRAMES / unit_frames,
    };
    let packed = |codec| {
        let frames = (units * unit_frames) as u64;
        let mut params = AudioCodecParameters::new();
        params
            .for_codec(codec)
            .with_sample_rate(rate_hz)
            .with_channels(Channels::Discrete(channels as u16))
            .with_frames_per_block(unit_frames as u64)
            .with_max_frames_per_packet(frames);
        codecs::open(&params).map(Coding::Packed)
    };
    let coding = match encoding {
        Encoding::UnsignedByte => linear(false, |[byte]| (f32::from(byte) - 128.0) / 128.0),
        Encoding::Integer { width, big_endian: big } => match width {
            1 => linear(big, |bytes| f32::from(i8::from_le_bytes(bytes)) / 128.0),
            2 => linear(big, |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0),
            3 => linear(big, |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 / 2147483648.0),
            4 => linear(big, |bytes| i32::from_le_bytes(bytes) as f32 / 2147483648.0),
            8 => linear(big, |bytes| i64::from_le_bytes(bytes) as f32 / i64::MAX as f32),
            _ => return Err(unsupported(format_args!("PCM of {} bits per sample", 8 * width))),
        },
        Encoding::Float { width, big_endian: big } => match width {
            4 => linear(big, f32::from_le_bytes),
            8 => linear(big, |bytes| f64::from_le_bytes(bytes) as f32),
            _ => return Err(unsupported(format_args!("floats of {} bits per sample", 8 * width))),
        },
        Encoding::ALaw => packed(ids::CODEC_ID_PCM_ALAW)?,
        Encoding::MuLaw => packed(ids::CODEC_ID_PCM_MULAW)?,
        Encoding::Adpcm { codec, .. } => packed(codec)?,
    };
    if unit_frames == 1 && !data.len().is_multiple_of(unit_bytes as u64) {
        found.warn("the last frame is cut short");
    }
    let stored = (data.len() / unit_bytes as u64) as i64 * unit_frames as i64;
    let is_16_bit = unit_bytes <= 2 * channels || matches!(encoding, Encoding::Adpcm { .. });
    let info = Info {
        rate_hz,
        channels,
        frames: Some((stored - skip).max(0)),
        is_16_bit,
        ..Info::default()
    };
    let (block_bytes, block_frames) = ((units * unit_bytes) as u64, (units * unit_frames) as u64);
    let reader = Reader { data, coding, channels, block_bytes, block_frames, skip, next_block: 0 };
    Ok((info, Box::new(reader)))
}

enum Coding {
    /// Sets each plane to its channel of some interleaved bytes.
    Linear(Box<Deinterleave>),
    Packed(Box<dyn Codec>),
}

type Deinterleave = dyn Fn(&mut [u8], &mut [Vec<f32>]) + Send;

/// `sample` takes little-endian bytes.
fn linear<const WIDTH: usize>(
    big_endian: bool,
    sample: impl Fn([u8; WIDTH]) -> f32 + Send + 'static,
) -> Coding {
    Coding::Linear(Box::new(move |bytes, planes| {
        let samples = bytes.as_chunks_mut::<WIDTH>().0;
        if big_endian {
            samples.iter_mut().for_each(|sample| sample.reverse());
        }
        let frames = samples.chunks_exact(planes.len());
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
    skip: i64,
    next_block: u64,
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
        let first = (self.next_block * self.block_frames) as i64 - self.skip;
        self.next_block += 1;
        planes.resize(self.channels, Vec::new());
        match &mut self.coding {
            Coding::Linear(deinterleave) => deinterleave(&mut bytes, planes),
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
        self.next_block = (frame + self.skip) as u64 / self.block_frames;
        Ok(())
    }
}
