//! Sounds that are made as they play.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use super::bounds::{HISTORY, MAX_READ, sanitise};
use super::envelope::measure;
use super::ring::Ring;
use crate::tasks::{catch_panic, lock};

/// Blocks start on multiples of this, so the output does not depend on how it is read.
pub(super) const BLOCK_FRAMES: usize = 64;

/// Makes one voice's samples, on the mixer's thread.
///
/// It must not allocate, lock or block. If it panics, its voice falls silent. Non-finite samples
/// become 0. Closures that take a `&mut GeneratorBlock` are generators.
pub trait Generator: Send + 'static {
    /// Fills a block, which starts as silence.
    fn generate(&mut self, block: &mut GeneratorBlock<'_>);
}

impl<F: FnMut(&mut GeneratorBlock<'_>) + Send + 'static> Generator for F {
    fn generate(&mut self, block: &mut GeneratorBlock<'_>) {
        self(block);
    }
}

/// A short stretch of a generated sound, to be filled.
#[derive(Debug)]
pub struct GeneratorBlock<'a> {
    planes: &'a mut [[f32; BLOCK_FRAMES]],
    first_frame: u64,
    rate_hz: u32,
}

impl GeneratorBlock<'_> {
    /// The samples of a channel. Full scale is 1. Empty for a channel that the sound lacks.
    pub fn channel_mut(&mut self, channel: usize) -> &mut [f32] {
        self.planes.get_mut(channel).map_or(&mut [], |plane| plane)
    }

    /// How many channels the sound has.
    pub fn channels(&self) -> usize {
        self.planes.len()
    }

    /// How many frames the block has.
    pub fn frames(&self) -> usize {
        BLOCK_FRAMES
    }

    /// How far into the voice the block is. Nothing is generated while a voice is virtual, so the
    /// first block can be anywhere.
    pub fn first_frame(&self) -> u64 {
        self.first_frame
    }

    /// The sound's own rate. The mixer resamples from it.
    pub fn rate_hz(&self) -> u32 {
        self.rate_hz
    }
}

/// The way to a live sound's samples.
pub(super) struct Live {
    /// Takes the frame that the voice has reached.
    pub make: Box<dyn Fn(i64) -> Box<dyn Generator> + Send + Sync>,
    pub loudness: Arc<Loudness>,
    pub memory_bytes: usize,
}

/// The RMS of the latest samples.
#[derive(Debug, Default)]
pub(super) struct Loudness(AtomicU32);

impl Loudness {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }

    /// Takes in samples that last `seconds`, smoothing over about a hundredth of a second.
    pub fn add(&self, mean_square: f32, seconds: f32) {
        let earlier = self.get() * self.get();
        let rms = (earlier + (mean_square - earlier) * (seconds * 100.0).min(1.0)).sqrt();
        self.0.store(if rms > 1e-6 { rms.to_bits() } else { 0 }, Ordering::Relaxed);
    }
}

/// One voice's generator, and what it made lately, since reads overlap.
pub(super) struct LiveReader {
    ring: Ring,
    rate_hz: u32,
    channels: usize,
    loudness: Arc<Loudness>,
    /// Only ever tried, by the one thread that reads.
    state: Mutex<State>,
}

struct State {
    generator: Option<Box<dyn Generator>>,
    panicked: bool,
    end: i64,
    planes: Vec<[f32; BLOCK_FRAMES]>,
}

impl LiveReader {
    pub fn open(live: &Live, rate_hz: u32, channels: usize, from: i64) -> Box<Self> {
        let generator = catch_panic("a generator", || (live.make)(from)).ok();
        let planes = vec![[0.0; BLOCK_FRAMES]; channels];
        let reader = Box::new(Self {
            ring: Ring::new(channels, MAX_READ + HISTORY as usize + BLOCK_FRAMES),
            rate_hz,
            channels,
            loudness: live.loudness.clone(),
            state: Mutex::new(State { generator, panicked: false, end: 0, planes }),
        });
        // On some platforms a mutex allocates when it is first locked.
        drop(lock(&reader.state));
        reader
    }

    pub fn read(&self, from: i64, len: usize, out: &mut [f32], stride: usize) {
        if let Ok(mut state) = self.state.try_lock() {
            state.end = state.end.max(from - from.rem_euclid(BLOCK_FRAMES as i64));
            while state.end < from + len as i64 {
                self.generate(&mut state);
            }
        }
        let silent = (-from).clamp(0, len as i64) as usize;
        for channel in 0..self.channels {
            let (before, out) = out[channel * stride..][..len].split_at_mut(silent);
            before.fill(0.0);
            self.ring.read(channel, from.max(0), out);
        }
    }

    fn generate(&self, state: &mut State) {
        let State { generator, panicked, end, planes } = state;
        planes.fill([0.0; BLOCK_FRAMES]);
        if let Some(generator) = generator.as_mut().filter(|_| !*panicked) {
            let mut block =
                GeneratorBlock { planes, first_frame: *end as u64, rate_hz: self.rate_hz };
            *panicked = catch_unwind(AssertUnwindSafe(|| generator.generate(&mut block))).is_err();
        }
        let samples = planes.as_flattened_mut();
        samples.iter_mut().for_each(|sample| *sample = sanitise(*sample));
        let seconds = BLOCK_FRAMES as f32 / self.rate_hz as f32;
        self.loudness.add(measure(samples).0 / samples.len() as f32, seconds);
        for (channel, plane) in planes.iter().enumerate() {
            self.ring.write(channel, *end, plane.iter().copied());
        }
        *end += BLOCK_FRAMES as i64;
    }
}
