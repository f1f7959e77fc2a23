//! Turns a file into a sound's content, a short step at a time.

use std::io::Read;
use std::sync::Arc;

use super::adpcm::{BLOCK_FRAMES, Block};
use super::bounds::sanitise;
use super::content::{Content, Encoded, Storage};
use super::decode::Decoder;
use super::envelope::Meter;
use super::layout::Layout;
use super::loudness::Leveller;
use super::origin::{Cursor, Origin};
use super::policy::{LoadMode, Policy};
use crate::error::error;
use crate::tasks::catch_panic;
use crate::{ErrorKind, Result};

/// A whole number of ADPCM blocks.
const STEP_FRAMES: usize = 8192;
const STEP_BYTES: u64 = 1 << 20;
/// Compressed and streamed sounds that are longer than this are measured only here and there.
const MEASURED_SECONDS: i64 = 20;
const PROBES: i64 = 12;

type MakeOrigin = Box<dyn FnOnce() -> std::io::Result<Origin> + Send>;

pub(super) struct Load {
    name: String,
    policy: Policy,
    stage: Option<Stage>,
}

enum Stage {
    Start(MakeOrigin),
    Copy(Cursor, Vec<u8>),
    Decode(Box<Pass>),
}

impl Load {
    pub fn new(name: &str, policy: Policy, origin: MakeOrigin) -> Self {
        Self { name: name.into(), policy, stage: Some(Stage::Start(origin)) }
    }

    /// Does a little more, and gives the content when that was the last of it.
    pub fn step(&mut self) -> Result<Option<Content>> {
        let outcome = catch_panic("the reader", || self.advance()).flatten();
        outcome.map_err(|error| error.in_file(&self.name))
    }

    /// How much is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let Some(Stage::Decode(pass)) = &self.stage else { return 0.0 };
        pass.decoder.info.frames.map_or(0.0, |frames| pass.next as f32 / frames.max(1) as f32)
    }

    fn advance(&mut self) -> Result<Option<Content>> {
        let policy = &self.policy;
        self.stage = Some(match self.stage.take().expect("a load is not stepped after its end") {
            Stage::Start(origin) => match origin()? {
                origin @ (Origin::File(_) | Origin::Reader(..))
                    if policy.mode == LoadMode::Compressed =>
                {
                    let cursor = origin.open()?;
                    policy.check_memory(cursor.len())?;
                    let bytes = Vec::with_capacity(cursor.len() as usize);
                    Stage::Copy(cursor, bytes)
                }
                origin => Stage::Decode(Pass::new(origin, policy)?),
            },
            Stage::Copy(mut cursor, mut bytes) => {
                match (&mut cursor).take(STEP_BYTES).read_to_end(&mut bytes)? {
                    0 => Stage::Decode(Pass::new(Origin::Memory(Arc::new(bytes)), policy)?),
                    _ => Stage::Copy(cursor, bytes),
                }
            }
            Stage::Decode(mut pass) => match pass.step(policy)? {
                true => return pass.finish(&self.name, policy).map(Some),
                false => Stage::Decode(pass),
            },
        });
        Ok(None)
    }
}

/// One trip through a file, which measures it and keeps as much as the mode asks for.
struct Pass {
    origin: Origin,
    decoder: Decoder,
    meter: Meter,
    leveller: Option<Leveller>,
    kept: Storage,
    /// How many frames to keep.
    keep: i64,
    next: i64,
    /// How far apart the steps are, while the file is only being probed.
    stride: Option<i64>,
    planes: Vec<Vec<f32>>,
}

impl Pass {
    fn new(origin: Origin, policy: &Policy) -> Result<Box<Self>> {
        policy.check_memory(origin.memory_bytes() as u64)?;
        let mut decoder = Decoder::open(&origin, None)?;
        let info = decoder.info.clone();
        policy.check_format(info.rate_hz, info.channels)?;
        let frames = info.frames.unwrap_or(0);
        policy.check_length(frames, info.rate_hz)?;
        let (mut kept, keep) = match policy.mode {
            LoadMode::Decoded if info.is_16_bit => (Storage::I16(planes(info.channels)), i64::MAX),
            LoadMode::Decoded => (Storage::F32(planes(info.channels)), i64::MAX),
            LoadMode::Adpcm => (Storage::Adpcm(planes(info.channels)), i64::MAX),
            // Long enough for a loader to open the file and get ahead.
            _ => (Storage::F32(planes(info.channels)), i64::from(info.rate_hz / 5).max(1)),
        };
        reserve(&mut kept, frames.min(keep) as u64, policy)?;
        let is_long = frames > (MEASURED_SECONDS * i64::from(info.rate_hz)).max(1 << 17);
        // The header's length is taken on trust only if its last frame is really there.
        let probes = is_long
            && keep < frames
            && !policy.measure_fully
            && policy.target_lufs.is_none()
            && decoder.has(frames - 1)?;
        Ok(Box::new(Self {
            origin,
            decoder,
            meter: Meter::new(info.rate_hz),
            leveller: Leveller::new(policy.target_lufs, info.rate_hz, info.layout),
            kept,
            keep,
            next: 0,
            stride: probes.then_some(frames / PROBES),
            planes: planes(info.channels),
        }))
    }

    /// Says whether the pass has ended.
    fn step(&mut self, policy: &Policy) -> Result<bool> {
        let start = self.next;
        if let Err(error) = self.decoder.read(start, STEP_FRAMES, &mut self.planes) {
            // What is sound in a damaged file is kept, but a reader's failure is not the file's.
            if error.kind() == ErrorKind::Io || start + self.planes[0].len() as i64 == 0 {
                return Err(error);
            }
            self.decoder.warn(error.to_string());
        }
        let len = self.planes[0].len();
        self.next += len as i64;
        policy.check_length(self.next, self.decoder.info.rate_hz)?;
        self.meter.add(&self.planes);
        self.leveller.iter_mut().for_each(|leveller| leveller.add(&self.planes));
        if start < self.keep {
            reserve(&mut self.kept, self.next.min(self.keep) as u64, policy)?;
            append(&mut self.kept, &self.planes, (self.keep - start).min(len as i64) as usize);
        }
        if let (Some(stride), Some(frames)) = (self.stride, self.decoder.info.frames)
            && self.next >= self.keep
        {
            self.next = (self.next + stride).min(frames);
            self.meter.skip_to(self.next);
            return Ok(self.next == frames);
        }
        Ok(len < STEP_FRAMES)
    }

    fn finish(mut self: Box<Self>, name: &str, policy: &Policy) -> Result<Content> {
        let (mut info, frames) = (self.decoder.info.clone(), self.next);
        if let Some(declared) = info.frames.filter(|&declared| declared > frames) {
            if frames == 0 {
                return Err(error!(Malformed, "none of its {declared} frames can be decoded"));
            }
            self.decoder.warn(format!("the file ends after {frames} of its {declared} frames"));
        } else {
            self.decoder.look_past_end(frames);
        }
        info.frames = Some(frames);
        let region = info.loop_region.clone().map(|region| region.start..region.end.min(frames));
        let loop_region = region.filter(|region| region.start >= 0 && !region.is_empty());
        if info.loop_region.is_some() && loop_region.is_none() {
            self.decoder.warn("the loop is empty or outside the sound, and is ignored");
        }
        let (rate_hz, channels, layout) = (info.rate_hz, info.channels, info.layout);
        shrink(&mut self.kept);
        let storage = match self.kept {
            Storage::F32(head) if frames > self.keep => Storage::Encoded(Box::new(Encoded {
                name: name.into(),
                origin: self.origin,
                info,
                head,
                in_use: false.into(),
                last_error: None.into(),
            })),
            whole => whole,
        };
        let mut content = Content::new(rate_hz, channels, frames, self.meter.finish(), storage);
        content.loop_region = loop_region;
        content.gain = self.leveller.map_or(1.0, Leveller::gain);
        content.file_layout = layout;
        content.layout = policy.layout(layout);
        content.warnings = self.decoder.warnings;
        Ok(content)
    }
}

pub(super) fn from_samples(
    policy: &Policy,
    rate_hz: u32,
    channels: usize,
    interleaved: &[f32],
) -> Result<Content> {
    policy.check_format(rate_hz, channels)?;
    let (len, frames) = (interleaved.len(), interleaved.len() / channels);
    if len % channels != 0 {
        return Err(error!(
            InvalidArgument,
            "{len} samples do not fill {channels} channels evenly"
        ));
    }
    policy.check_length(frames as i64, rate_hz)?;
    let mut storage = match policy.mode {
        LoadMode::Adpcm => Storage::Adpcm(planes(channels)),
        _ => Storage::F32(planes(channels)),
    };
    reserve(&mut storage, frames as u64, policy)?;
    let (mut meter, mut planes) = (Meter::new(rate_hz), planes(channels));
    let mut leveller = Leveller::new(policy.target_lufs, rate_hz, Layout::usual(channels));
    for chunk in interleaved.chunks(STEP_FRAMES * channels) {
        for (channel, plane) in planes.iter_mut().enumerate() {
            plane.clear();
            plane.extend(chunk.chunks_exact(channels).map(|frame| sanitise(frame[channel])));
        }
        meter.add(&planes);
        leveller.iter_mut().for_each(|leveller| leveller.add(&planes));
        append(&mut storage, &planes, chunk.len() / channels);
    }
    shrink(&mut storage);
    let mut content = Content::new(rate_hz, channels, frames as i64, meter.finish(), storage);
    content.layout = policy.layout(content.layout);
    content.gain = leveller.map_or(1.0, Leveller::gain);
    Ok(content)
}

fn planes<T: Clone>(channels: usize) -> Vec<Vec<T>> {
    vec![Vec::new(); channels]
}

/// Makes room for `frames` in all, unless that is past the limit.
fn reserve(storage: &mut Storage, frames: u64, policy: &Policy) -> Result<()> {
    fn grow<T>(planes: &mut [Vec<T>], len: u64, policy: &Policy) -> Result<()> {
        policy.check_memory(len.saturating_mul((planes.len() * size_of::<T>()) as u64))?;
        let grown =
            planes.iter_mut().try_for_each(|plane| plane.try_reserve(len as usize - plane.len()));
        grown.map_err(|cause| error!(TooLarge, "{cause}"))
    }
    match storage {
        Storage::I16(planes) => grow(planes, frames, policy),
        Storage::F32(planes) => grow(planes, frames, policy),
        Storage::Adpcm(planes) => grow(planes, frames.div_ceil(BLOCK_FRAMES as u64), policy),
        Storage::Encoded(_) | Storage::Live(_) => Ok(()),
    }
}

fn append(storage: &mut Storage, planes: &[Vec<f32>], len: usize) {
    for (channel, plane) in planes.iter().enumerate() {
        let samples = &plane[..len];
        match storage {
            Storage::I16(kept) => {
                kept[channel].extend(samples.iter().map(|x| (x * 32768.0) as i16))
            }
            Storage::F32(kept) => kept[channel].extend_from_slice(samples),
            Storage::Adpcm(kept) => {
                kept[channel].extend(samples.chunks(BLOCK_FRAMES).map(Block::encode))
            }
            Storage::Encoded(_) | Storage::Live(_) => {}
        }
    }
}

fn shrink(storage: &mut Storage) {
    match storage {
        Storage::I16(planes) => planes.iter_mut().for_each(Vec::shrink_to_fit),
        Storage::F32(planes) => planes.iter_mut().for_each(Vec::shrink_to_fit),
        Storage::Adpcm(planes) => planes.iter_mut().for_each(Vec::shrink_to_fit),
        Storage::Encoded(_) | Storage::Live(_) => {}
    }
}
