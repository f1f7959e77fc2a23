//! What the game thread and the mixer say to each other, over two wait-free rings.
//!
//! The game thread chooses the voices and the mixer owns their playback. Whatever holds memory
//! comes back in a report, to be dropped on the game thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use rtrb::{Consumer, Producer, RingBuffer};
use web_time::Instant;

use super::binaural::{Aim, EarSlots};
use super::graph::{BusEdit, BusNode};
use super::halls::hall::Hall;
use super::halls::{HallEdit, Halls};
use super::loudness::LoudnessGauge;
use super::orders::{Slot, Start, Timing, VoiceEdit};
use super::rack::Rack;
use super::tap::Tap;
use super::voices::VoiceSlots;
use crate::audio::head::table::HeadTable;
use crate::audio::sound::Tape;

pub(crate) enum Command {
    Start(Slot, Start),
    Voice(Slot, VoiceEdit),
    /// Cross-fades a voice's binaural filters over so many frames.
    Aim(Slot, Aim, u32),
    /// More room for voices.
    Grow(Box<VoiceSlots>),
    /// For one row.
    GrowEars(usize, EarSlots),
    /// Sent once, before any edit of them.
    Halls(Box<Halls>),
    Hall(HallEdit),
    /// The head that later aims are for.
    Head(Box<HeadTable>),
    /// Adds or removes a bus.
    SetBus(usize, Option<Box<BusNode>>),
    Bus(usize, BusEdit),
    Measure(usize, Option<Box<LoudnessGauge>>),
    Order(Box<[usize]>),
    Tap(Box<Tap>),
}

#[expect(dead_code, reason = "what is spent is only there to be dropped")]
pub(crate) enum Spent {
    Slots(Box<VoiceSlots>),
    Ears(EarSlots),
    Hall(Box<Hall>),
    Head(Box<HeadTable>),
    Bus(Box<BusNode>),
    Effect(Box<Rack>),
    Loudness(Box<LoudnessGauge>),
    Order(Box<[usize]>),
    Tap(Box<Tap>),
}

pub(crate) enum Report {
    /// The slot is free again.
    Ended(Slot, #[expect(dead_code, reason = "it is only here to be dropped")] Tape),
    /// What the command with this serial really did, since the mixer may have run meanwhile.
    Timing(Slot, u32, Timing),
    Spent(#[expect(dead_code, reason = "it is only here to be dropped")] Spent),
}

/// What the mixer publishes. Each value stands alone, so none needs ordering.
#[derive(Debug)]
pub(crate) struct Gauges {
    /// The frame at which the next batch of commands takes effect.
    pub next_frame: AtomicI64,
    /// How many frames have left the mixer, counting the render under way.
    pub delivered: AtomicI64,
    pub started: Instant,
    /// When frame 0 was heard, going by the latest render: in nanoseconds after `started`.
    pub epoch_nanos: AtomicI64,
    pub render_frames: AtomicI64,
    pub busy_nanos: AtomicU64,
    pub worst_render_nanos: AtomicU64,
    pub late_starts: AtomicU64,
    pub stream_stalls: AtomicU64,
    pub effect_faults: AtomicU64,
}

/// The game thread's end of the rings.
pub(crate) struct Link {
    commands: Producer<Command>,
    reports: Consumer<Report>,
    /// This frame's batch, after whatever did not fit in the ring.
    pub outbox: Vec<Command>,
}

/// The mixer's end of the rings.
pub(crate) struct Port {
    pub commands: Consumer<Command>,
    pub reports: Producer<Report>,
}

pub(crate) fn connect(capacity: usize) -> (Link, Port, Arc<Gauges>) {
    let (commands, mixer_commands) = RingBuffer::new(capacity);
    let (mixer_reports, reports) = RingBuffer::new(capacity);
    let gauges = Gauges {
        next_frame: 0.into(),
        delivered: 0.into(),
        started: Instant::now(),
        epoch_nanos: 0.into(),
        render_frames: 0.into(),
        busy_nanos: 0.into(),
        worst_render_nanos: 0.into(),
        late_starts: 0.into(),
        stream_stalls: 0.into(),
        effect_faults: 0.into(),
    };
    let link = Link { commands, reports, outbox: Vec::with_capacity(capacity / 2) };
    (link, Port { commands: mixer_commands, reports: mixer_reports }, Arc::new(gauges))
}

impl Gauges {
    #[inline]
    pub fn now(&self) -> i64 {
        self.next_frame.load(Relaxed)
    }
}

impl Link {
    /// Publishes the outbox as one batch, and returns whether all of it went. It waits for room,
    /// and is only cut up if it is larger than the whole ring.
    pub fn flush(&mut self) -> bool {
        let count = self.outbox.len().min(self.commands.buffer().capacity());
        if let Ok(chunk) = self.commands.write_chunk_uninit(count) {
            chunk.fill_from_iter(self.outbox.drain(..count));
        }
        self.outbox.is_empty()
    }

    pub fn report(&mut self) -> Option<Report> {
        self.reports.pop().ok()
    }
}
