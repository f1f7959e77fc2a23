//! Sources, and the choice among them of virtual and real voices.
//!
//! A frame touches only the sources that changed, whose timers are due, or that are loud enough to
//! be ranked. Every other source is a closed form of time that nobody evaluates.

mod admission;
mod content;
mod cue;
mod cull;
mod falloff;
mod index;
mod lifecycle;
pub(crate) mod listeners;
mod pitch;
mod placement;
mod play;
mod publish;
mod queue;
mod records;
mod scan;
pub(crate) mod source;
mod state;
mod timers;
mod voices;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

pub use cue::{Cue, Inaudible, Late, Steal};
pub use falloff::{Cone, Falloff};
pub use state::SourceState;
pub(crate) use voices::slots_for;

use super::buses::BusState;
use super::mixer::format::Format;
use super::mixer::ramp::Ramp;
use super::sound::Loaders;
use super::{AudioConfig, AudioEvent};
use crate::events::EventQueue;
use crate::id::{IdTable, RawId, define_id};
use crate::simd::Level;
use cull::Ranking;
use index::Index;
use listeners::Listeners;
use records::Records;
use source::{Emitter, Source};
use voices::RealVoices;

define_id! {
    /// A source: one playing of a sound, whether or not it has a voice.
    SourceId
}

impl SourceId {
    /// An id for [`Audio::play_as`](super::Audio::play_as). Any thread can make one, and so name a
    /// source before the game's thread has played it.
    pub fn unique() -> Self {
        static RESERVED: AtomicU64 = AtomicU64::new(0);
        Self::from_bits(
            RESERVED.fetch_add(1, Ordering::Relaxed).rotate_left(32) | u64::from(RESERVED_BIT),
        )
    }

    pub(crate) fn is_reserved(self) -> bool {
        self.0.index & RESERVED_BIT != 0
    }
}

/// No table's index reaches this.
const RESERVED_BIT: u32 = 1 << 31;

/// Sources that are real together or not at all.
#[derive(Debug)]
struct Group {
    number: u32,
    members: Vec<u32>,
}

/// One update's moment and length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tick {
    /// The frame at which this update's commands take effect.
    pub now: i64,
    /// Game time since the last update, in seconds.
    pub dt: f32,
    /// About how long until the next update's commands take effect.
    pub glide_frames: u32,
}

pub(crate) struct Sources {
    format: Format,
    level: Level,
    offline: bool,
    pub metres_per_unit: f32,
    pub real_cap: usize,
    pub virtual_cap: usize,

    ids: IdTable,
    reserved_ids: HashMap<SourceId, u32>,
    pub emitters: Vec<Emitter>,
    pub all: Vec<Source>,
    pub records: Records,
    index: Index,
    groups: Vec<Group>,
    pub listeners: Listeners,
    buses: Vec<BusState>,

    /// Sources that start, resume or finish loading at the next cull.
    cued: Vec<RawId>,
    /// Sources whose scheduled start is near.
    due: Vec<RawId>,
    /// Sources that start when another ends, and those others.
    queued: Vec<(RawId, SourceId)>,
    /// Pitches on their way, in octaves.
    glides: Vec<(RawId, Ramp)>,
    timers: BinaryHeap<Reverse<(i64, u32)>>,

    ranking: Ranking,
    pub voices: RealVoices,
    pub loaders: Loaders,
    pub events: EventQueue<AudioEvent>,
    pub late_starts: u64,
    random: fastrand::Rng,
    plays: u64,
}

impl Sources {
    pub fn new(config: &AudioConfig, format: Format, offline: bool) -> Self {
        fn list<T>() -> Vec<T> {
            Vec::with_capacity(512)
        }
        Self {
            format,
            level: Level::best(),
            offline,
            metres_per_unit: config.units_per_metre.recip(),
            real_cap: config.real_voices,
            virtual_cap: config.virtual_voices,
            ids: IdTable::default(),
            reserved_ids: HashMap::new(),
            emitters: Vec::new(),
            all: Vec::new(),
            records: Records::default(),
            index: Index::default(),
            groups: Vec::new(),
            listeners: Listeners::default(),
            buses: Vec::new(),
            cued: list(),
            due: list(),
            queued: Vec::new(),
            glides: Vec::new(),
            timers: list().into(),
            ranking: Ranking::new(),
            voices: RealVoices::new(config.real_voices, format),
            loaders: Loaders::new(config.threads && !offline),
            events: EventQueue::default(),
            late_starts: 0,
            random: fastrand::Rng::with_seed(config.seed),
            plays: 0,
        }
    }

    #[inline]
    pub fn find(&self, id: SourceId) -> Option<usize> {
        match id.is_reserved() {
            false => self.ids.index(id.0),
            true => self.reserved_ids.get(&id).map(|&index| index as usize),
        }
    }

    fn group(&self, number: Option<u32>) -> Option<&Group> {
        let number = number?;
        self.groups.iter().find(|group| group.number == number)
    }

    fn raw_id(&self, index: usize) -> RawId {
        self.ids.id_at(index).unwrap_or(RawId::DEAD)
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn virtual_voices(&self) -> usize {
        self.ranking.virtual_voices
    }

    pub fn real_voices(&self) -> usize {
        self.ranking.real_voices
    }

    pub fn reserve(&mut self, additional: usize) {
        let total = self.len() + additional;
        self.ids.reserve(additional);
        self.emitters.reserve(total.saturating_sub(self.emitters.len()));
        self.all.reserve(total.saturating_sub(self.all.len()));
        self.timers.reserve(additional);
        self.cued.reserve(additional);
    }

    /// `position` is in metres.
    #[inline]
    pub fn move_to(&mut self, index: usize, position: Vec3) {
        let emitter = &mut self.emitters[index];
        let moved = std::mem::replace(&mut emitter.position, position) != position;
        if emitter.placed && moved {
            self.index.follow(&mut self.emitters, index);
        } else if !emitter.placed {
            emitter.placed = true;
            self.reindex(index);
        }
    }

    /// Takes `offset`, in metres, from every position.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.emitters.iter_mut().for_each(|emitter| emitter.position -= offset);
        self.index.shift_origin(offset);
        for listener in self.listeners.iter_mut().flatten() {
            listener.position -= offset;
        }
        let trackers = self.listeners.iter_mut().flatten().map(|listener| &mut listener.tracker);
        for tracker in trackers.chain(self.voices.trackers()) {
            tracker.last_position = tracker.last_position.map(|position| position - offset);
        }
    }

    /// Everything that a frame does to sources. The commands are left in `voices.outbox`.
    pub fn update(&mut self, tick: Tick) {
        self.refresh_sounds(tick.now);
        self.glide_pitches(tick);
        self.admit_cued(tick.now);
        self.follow_queues(tick.now);
        self.fire_timers(tick.now);
        self.admit_due(tick.now);
        self.cull(tick.now);
        self.publish(tick);
        self.dismiss_cued(tick.now);
    }
}
