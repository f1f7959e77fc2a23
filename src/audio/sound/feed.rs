//! Sounds whose samples the game pushes as they come, such as voice chat.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::atomic::{AtomicI64, AtomicU64, Ordering};
use super::bounds::{MAX_CHANNELS, sanitise};
use super::content::Content;
use super::generator::{BLOCK_FRAMES, Generator, GeneratorBlock, Live, Loudness};
use super::handle::Sound;
use super::policy::Policy;
use super::ring::Ring;
use crate::error::error;
use crate::tasks::lock;
use crate::{Result, Seconds};

const FADE_SECONDS: f32 = 0.005;

/// The sizes of a [`Feed`]'s buffer.
#[derive(Clone, Debug)]
#[must_use]
pub struct FeedOptions {
    latency: Seconds,
    capacity: Seconds,
}

impl Default for FeedOptions {
    fn default() -> Self {
        Self { latency: Seconds::from_millis(60), capacity: Seconds::from_millis(2000) }
    }
}

impl FeedOptions {
    /// How much to gather before playing, at the start and after running dry. More rides out
    /// more jitter. The default is 60 ms.
    pub fn latency(self, latency: impl Into<Seconds>) -> Self {
        Self { latency: latency.into(), ..self }
    }

    /// How much can wait to be played before the oldest is dropped. The default is 2 s.
    pub fn capacity(self, capacity: impl Into<Seconds>) -> Self {
        Self { capacity: capacity.into(), ..self }
    }

    /// Makes a feed of 1 to 8 channels.
    ///
    /// # Errors
    /// If the rate, the count of channels or a size is out of range.
    pub fn build(&self, rate_hz: u32, channels: usize) -> Result<Feed> {
        let limits = Policy::default();
        limits.check_format(rate_hz, channels)?;
        if self.latency < Seconds::ZERO || self.capacity <= self.latency {
            return Err(error!(InvalidArgument, "a feed's latency must be from 0 to its capacity"));
        }
        let capacity = self.capacity.to_frames(rate_hz).max(BLOCK_FRAMES as i64);
        let bytes = (capacity as u64).saturating_mul((channels * size_of::<f32>()) as u64);
        limits.check_memory(bytes)?;
        let queue = Arc::new(Queue {
            ring: Ring::new(channels, capacity as usize),
            rate_hz,
            channels,
            capacity,
            latency: self.latency.to_frames(rate_hz),
            pushed: AtomicI64::new(0),
            played: AtomicI64::new(0),
            underruns: AtomicU64::new(0),
            loudness: Arc::default(),
            partial_frame: Mutex::default(),
        });
        let shared = queue.clone();
        let make = Box::new(move |from| Box::new(Player::new(&shared, from)) as Box<dyn Generator>);
        let live = Live { make, loudness: queue.loudness.clone(), memory_bytes: bytes as usize };
        Ok(Feed { queue, sound: Sound::ready("<feed>", Content::live(rate_hz, channels, live)) })
    }
}

/// An endless sound whose samples are pushed from any thread. Clones share it.
///
/// When it runs dry it fades to silence, and it fades in again when more has come.
///
/// ```
/// let chat = foley::audio::Feed::new(48_000, 1)?;
/// let to_play = chat.sound().clone();
/// chat.push(&[0.0; 960]);
/// assert_eq!(chat.queued_frames(), 960);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Feed {
    queue: Arc<Queue>,
    sound: Sound,
}

struct Queue {
    ring: Ring,
    rate_hz: u32,
    channels: usize,
    capacity: i64,
    latency: i64,
    pushed: AtomicI64,
    /// How far the foremost voice has got.
    played: AtomicI64,
    underruns: AtomicU64,
    loudness: Arc<Loudness>,
    /// Its lock also keeps pushers apart. The mixer never takes it.
    partial_frame: Mutex<Vec<f32>>,
}

impl Feed {
    /// Makes a feed of 1 to 8 channels, with the default buffer.
    ///
    /// # Errors
    /// If the rate or the count of channels is out of range.
    pub fn new(rate_hz: u32, channels: usize) -> Result<Self> {
        Self::options().build(rate_hz, channels)
    }

    /// The way to choose the buffer's sizes.
    pub fn options() -> FeedOptions {
        FeedOptions::default()
    }

    /// The sound to play. Every voice of it gets all the samples.
    pub fn sound(&self) -> &Sound {
        &self.sound
    }

    /// Queues interleaved samples, which need not end on a whole frame. Full scale is 1, and
    /// non-finite samples become 0. It never waits for the mixer.
    pub fn push(&self, interleaved: &[f32]) {
        let queue = &*self.queue;
        let mut samples = lock(&queue.partial_frame);
        for part in interleaved.chunks(BLOCK_FRAMES * queue.channels) {
            samples.extend(part.iter().copied().map(sanitise));
            let frames = samples.len() / queue.channels;
            let whole = &samples[..frames * queue.channels];
            let at = queue.pushed.load(Ordering::Relaxed);
            for channel in 0..queue.channels {
                let plane = whole.iter().skip(channel).step_by(queue.channels);
                queue.ring.write(channel, at, plane.copied());
            }
            queue.pushed.store(at + frames as i64, Ordering::Release);
            // With no voice reading, as while it is virtual, loudness follows what is pushed.
            if at - queue.played.load(Ordering::Relaxed) > 2 * queue.latency && frames > 0 {
                let mean_square = whole.iter().map(|x| x * x).sum::<f32>() / whole.len() as f32;
                queue.loudness.add(mean_square, frames as f32 / queue.rate_hz as f32);
            }
            samples.drain(..frames * queue.channels);
        }
    }

    /// How many frames wait to be played. Pace a fast producer by it.
    pub fn queued_frames(&self) -> usize {
        let Queue { pushed, played, capacity, .. } = &*self.queue;
        (pushed.load(Ordering::Relaxed) - played.load(Ordering::Acquire)).clamp(0, *capacity)
            as usize
    }

    /// How many times a voice of it has run dry.
    pub fn underruns(&self) -> u64 {
        self.queue.underruns.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").field("queued_frames", &self.queued_frames()).finish()
    }
}

/// One voice's place in a feed.
struct Player {
    queue: Arc<Queue>,
    next: i64,
    /// While gathering, the frames spent waiting with something queued.
    waited: Option<i64>,
    /// Goes from 0 to 1 after each break, taking the output from `held` to what is queued.
    blend: f32,
    held: [f32; MAX_CHANNELS],
    last: [f32; MAX_CHANNELS],
}

impl Player {
    fn new(queue: &Arc<Queue>, from: i64) -> Self {
        // A voice that comes back from being virtual has missed what was pushed meanwhile.
        let played = queue.played.load(Ordering::Relaxed);
        let latest = queue.pushed.load(Ordering::Acquire) - queue.latency;
        let next = played.max(latest.min(played + from));
        let silence = [0.0; MAX_CHANNELS];
        Self {
            queue: queue.clone(),
            next,
            waited: Some(0),
            blend: 1.0,
            held: silence,
            last: silence,
        }
    }

    fn start_blend(&mut self) {
        (self.held, self.blend) = (self.last, 0.0);
    }

    /// Writes the next frames of a block: from the queue, or else silence.
    fn write(
        &mut self,
        block: &mut GeneratorBlock<'_>,
        part: std::ops::Range<usize>,
        queued: bool,
    ) {
        let slope = 1.0 / (FADE_SECONDS * self.queue.rate_hz as f32);
        for channel in 0..self.queue.channels {
            let out = &mut block.channel_mut(channel)[part.clone()];
            if queued {
                self.queue.ring.read(channel, self.next, out);
            }
            if self.blend < 1.0 {
                for (index, sample) in out.iter_mut().enumerate() {
                    let blend = (self.blend + slope * (index + 1) as f32).min(1.0);
                    *sample = *sample * blend + self.held[channel] * (1.0 - blend);
                }
            }
            self.last[channel] = out.last().copied().unwrap_or(self.last[channel]);
        }
        self.blend = (self.blend + slope * part.len() as f32).min(1.0);
    }
}

impl Generator for Player {
    fn generate(&mut self, block: &mut GeneratorBlock<'_>) {
        let Queue { capacity, latency, .. } = *self.queue;
        let pushed = self.queue.pushed.load(Ordering::Acquire);
        if pushed - self.next > capacity {
            self.next = pushed - capacity;
            self.start_blend();
        }
        let queued = pushed - self.next;
        if let Some(waited) = self.waited {
            // The wait is bounded, so that a last short push is still heard.
            if queued == 0 || queued.max(waited) < latency {
                self.waited = Some(if queued > 0 { waited + BLOCK_FRAMES as i64 } else { 0 });
                return self.write(block, 0..BLOCK_FRAMES, false);
            }
            self.waited = None;
            if self.next > 0 {
                self.start_blend();
            }
        }
        let len = queued.min(BLOCK_FRAMES as i64) as usize;
        self.write(block, 0..len, true);
        self.next += len as i64;
        self.queue.played.fetch_max(self.next, Ordering::Release);
        if len < BLOCK_FRAMES {
            self.queue.underruns.fetch_add(1, Ordering::Relaxed);
            self.waited = Some(0);
            self.start_blend();
            self.write(block, len..BLOCK_FRAMES, false);
        }
    }
}
