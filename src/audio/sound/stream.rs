//! One voice's buffer of a compressed or streamed sound, and the filling of it.
//!
//! Two counters, which only go up, are all that the reader and the loader share. The reader
//! raises `floor` and never reads below it. The loader raises `end`, and writes nothing at or past
//! `floor + capacity`. So the frames from `floor` to `end` are always whole, and a loader that has
//! been left behind simply starts again from `floor`.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use web_time::Instant;

use super::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use super::bounds::{HISTORY, MAX_READ};
use super::content::{Content, Encoded};
use super::decode::Decoder;
use super::ring::Ring;
use super::route::{ENDLESS, Route};
use crate::stats::{self, Stage};
use crate::tasks::lock;
use crate::{ErrorKind, Result};

const MAX_RING_BYTES: usize = 512 << 10;

/// What all the streams of one set of loaders have done.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub nanoseconds: AtomicU64,
    pub frames: AtomicU64,
    pub stalls: AtomicU64,
    pub failures: AtomicU64,
    pub open: AtomicU64,
}

pub(super) struct Stream {
    content: Arc<Content>,
    route: Route,
    patient: bool,
    capacity: i64,
    /// Unrolled frames below this come from the sound's decoded head.
    head_end: i64,
    /// Made by the loader, to spare the frame.
    ring: OnceLock<Ring>,
    floor: AtomicI64,
    end: AtomicI64,
    started: AtomicBool,
    stalled: AtomicBool,
    closed: AtomicBool,
    filler: Mutex<Filler>,
    tally: Arc<Tally>,
}

/// The loader's side.
#[derive(Default)]
struct Filler {
    decoder: Option<Decoder>,
    /// The sound's frames that `planes` holds. A short loop is served from here again and again.
    held: Range<i64>,
    planes: Vec<Vec<f32>>,
}

impl Stream {
    pub fn new(
        content: &Arc<Content>,
        route: Route,
        from: i64,
        patient: bool,
        tally: &Arc<Tally>,
    ) -> Self {
        let most = MAX_RING_BYTES / size_of::<f32>() / content.channels;
        let capacity = (content.rate_hz as usize * 2 / 3).clamp(4 * MAX_READ, most) as i64;
        let head = content.encoded().map_or(0, |encoded| encoded.head[0].len() as i64);
        let head_end = if route.is_reverse() { 0 } else { head.min(route.run(0).len) };
        tally.open.fetch_add(1, Ordering::Relaxed);
        Self {
            content: content.clone(),
            route,
            patient,
            capacity,
            head_end,
            ring: OnceLock::new(),
            floor: AtomicI64::new((from - HISTORY).max(head_end)),
            end: AtomicI64::new(head_end),
            started: AtomicBool::new(false),
            stalled: AtomicBool::new(false),
            closed: AtomicBool::new(false),
            filler: Mutex::default(),
            tally: tally.clone(),
        }
    }

    pub fn encoded(&self) -> &Encoded {
        self.content.encoded().expect("only encoded sounds are streamed")
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        self.tally.open.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub fn is_ready(&self, at: i64) -> bool {
        self.buffered(at) >= i64::from(self.content.rate_hz / 10).clamp(1, self.capacity / 4)
    }

    pub fn buffered(&self, from: i64) -> i64 {
        if self.patient {
            return ENDLESS;
        }
        // Well behind `from`, since the question may be about a frame ahead of the next read.
        if self.raise_floor(from - self.capacity / 4) > from.max(self.head_end) {
            return (self.head_end - from).max(0);
        }
        let end = self.end.load(Ordering::Acquire);
        if end.max(from) >= self.route.len() {
            return ENDLESS;
        }
        if end <= from && self.started.load(Ordering::Relaxed) {
            self.set_stalled(true);
        }
        (end - from).max(0)
    }

    pub fn read(&self, from: i64, len: usize, out: &mut [f32], stride: usize) -> bool {
        let floor = self.raise_floor(from - HISTORY);
        let to = (from + len as i64).min(self.route.len()).max(from);
        while self.patient && self.end.load(Ordering::Acquire) < to && self.fill() == Some(true) {}
        let clip = |part: Range<i64>| part.start.clamp(from, to)..part.end.clamp(from, to);
        let (head, needed) = (clip(0..self.head_end), clip(self.head_end..ENDLESS));
        let found = clip(floor..self.end.load(Ordering::Acquire).max(floor));
        let within = |part: &Range<i64>| (part.start - from) as usize..(part.end - from) as usize;
        for (channel, plane) in self.encoded().head.iter().enumerate() {
            let out = &mut out[channel * stride..][..len];
            out.fill(0.0);
            if !head.is_empty() {
                out[within(&head)].copy_from_slice(&plane[head.start as usize..head.end as usize]);
            }
            if let Some(ring) = self.ring.get() {
                ring.read(channel, found.start, &mut out[within(&found)]);
            }
        }
        let is_whole = needed.is_empty() || found == needed;
        self.started.store(true, Ordering::Relaxed);
        self.set_stalled(!is_whole);
        is_whole
    }

    /// The seconds of sound in hand, if there is room for a chunk more.
    pub fn need(&self) -> Option<f32> {
        let floor = self.floor.load(Ordering::Acquire);
        let end = self.end.load(Ordering::Acquire).max(floor);
        (end < self.route.len() && end + self.chunk() <= floor + self.capacity)
            .then(|| (end - floor) as f32 / self.content.rate_hz as f32)
    }

    /// Decodes a chunk more. Gives `None` if none is needed, and false if the file cannot be read.
    pub fn fill(&self) -> Option<bool> {
        let mut filler = lock(&self.filler);
        self.need()?;
        let (_span, started) = (stats::span(Stage::Decode), Instant::now());
        let outcome = self.write_chunk(&mut filler);
        self.tally.nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Ordering::Relaxed);
        Some(outcome.is_ok())
    }

    /// Going backwards, every chunk costs a seek.
    fn chunk(&self) -> i64 {
        if self.route.is_reverse() { self.capacity / 4 } else { MAX_READ as i64 }
    }

    fn raise_floor(&self, to: i64) -> i64 {
        self.floor.fetch_max(to, Ordering::AcqRel).max(to)
    }

    fn set_stalled(&self, stalled: bool) {
        if !self.stalled.swap(stalled, Ordering::Relaxed) && stalled {
            self.tally.stalls.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn write_chunk(&self, filler: &mut Filler) -> Result<()> {
        let ring =
            self.ring.get_or_init(|| Ring::new(self.content.channels, self.capacity as usize));
        let mut at = self.end.load(Ordering::Acquire).max(self.floor.load(Ordering::Acquire));
        let stop = at + self.chunk();
        // A run is written whole or left for the next chunk, so that it is decoded once.
        while let run = self.route.run(at)
            && let (Some(frame), len) = (run.frame, run.len.min(self.chunk()))
            && at + len <= stop
        {
            let first = if self.route.is_reverse() { frame + 1 - len } else { frame };
            if first < filler.held.start || first + len > filler.held.end {
                self.decode(filler, first..first + len)?;
            }
            for (channel, plane) in filler.planes.iter().enumerate() {
                let samples = plane[(first - filler.held.start) as usize..][..len as usize].iter();
                match self.route.is_reverse() {
                    true => ring.write(channel, at, samples.rev().copied()),
                    false => ring.write(channel, at, samples.copied()),
                }
            }
            at += len;
            self.end.store(at, Ordering::Release);
        }
        Ok(())
    }

    /// A reader's failure is returned, to be tried again. Damage in the file becomes silence.
    fn decode(&self, filler: &mut Filler, frames: Range<i64>) -> Result<()> {
        let (encoded, len) = (self.encoded(), (frames.end - frames.start) as usize);
        filler.held = 0..0;
        filler.planes.resize(self.content.channels, Vec::new());
        filler.planes.iter_mut().for_each(Vec::clear);
        let open = || Decoder::open(&encoded.origin, Some(&encoded.info));
        let outcome = filler.decoder.take().map_or_else(open, Ok).and_then(|mut decoder| {
            decoder.read(frames.start, len, &mut filler.planes)?;
            filler.decoder = Some(decoder);
            Ok(())
        });
        if let Err(error) = outcome {
            self.tally.failures.fetch_add(1, Ordering::Relaxed);
            *lock(&encoded.last_error) = Some(error.clone().in_file(&encoded.name));
            if error.kind() == ErrorKind::Io {
                return Err(error);
            }
        }
        filler.planes.iter_mut().for_each(|plane| plane.resize(len, 0.0));
        filler.held = frames;
        self.tally.frames.fetch_add(len as u64, Ordering::Relaxed);
        Ok(())
    }
}
