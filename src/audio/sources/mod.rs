//! Sources, and the choice among them of virtual and real voices.
//!
//! A frame touches only the sources that changed, whose timers are due, or that are loud enough to
//! be ranked. Every other source is a closed form of its bus's time that nobody evaluates.
//!
//! Each part owns its data and reads the scene. Only [`Sources`] joins them.

mod acoustics;
mod bands;
mod bond;
mod chain;
mod cue;
mod cull;
pub(crate) mod emitter;
mod ensemble;
mod falloff;
mod field;
mod hearing;
mod id;
mod leading;
mod limit;
pub(crate) mod listeners;
mod placement;
mod play;
pub(crate) mod probe;
mod publish;
mod queues;
mod rations;
mod records;
mod scene;
mod scheduler;
mod sends;
pub(crate) mod shaping;
mod source;
mod spatial;
mod state;
mod tell;
mod timeline;
mod update;
mod voices;

use glam::Vec3;

pub(crate) use bond::Voicing;
pub use cue::{Cue, Inaudible, Late};
pub(crate) use cue::{Variants, When};
pub(crate) use ensemble::{Bearing, Ensemble, NewPart};
pub use falloff::{Cone, Falloff};
pub use id::SourceId;
pub use limit::{Limit, Steal};
pub(crate) use source::{Moment, Source};
pub use state::SourceState;
pub(crate) use voices::slots_for;

use super::buses::BusState;
use super::buses::clock::BusClock;
use super::cadence::Tick;
use super::mixer::format::Format;
use super::mixer::graph::MASTER;
use super::rooms::world::Edit;
use super::sound::Loaders;
use super::sound::route::ENDLESS;
use super::{AudioConfig, AudioEvent, BusId, EndReason};
use crate::events::EventQueue;
use acoustics::Propagation;
use bands::Bands;
use cull::Culler;
use emitter::{Emitter, Place, Role};
use listeners::Listeners;
use queues::Queues;
use rations::Rations;
use scene::Scene;
use scheduler::Scheduler;
use sends::Sends;
use shaping::Shaping;
use voices::RealVoices;

/// A sound ranks as at least this loud, so that a faint one still plays when it is alone.
const LEAST_LEVEL: f32 = 1e-3;

pub(crate) struct Sources {
    scene: Scene,
    scheduler: Scheduler,
    queues: Queues,
    rations: Rations,
    culler: Culler,
    sends: Sends,
    bands: Bands,
    /// `None` until the game uses rooms or geometry.
    pub propagation: Option<Box<Propagation>>,
    has_threads: bool,
    pub voices: RealVoices,
    pub loaders: Loaders,
    pub events: EventQueue<AudioEvent>,
    /// Kept only while something reads it.
    pub journal: Option<Vec<probe::Happening>>,

    pub metres_per_unit: f32,
    pub late_starts: u64,
    random: fastrand::Rng,
    plays: u32,
    /// Limits are being applied, so a start that a queue moves must be put to them again.
    is_planning: bool,
    /// A group has lost a member since the last cull, so the rest of it may fit now.
    group_shrank: bool,

    // Kept between frames, so that a warm one does not allocate.
    buffer: Vec<(i64, u32, usize)>,
    old_buses: Vec<BusState>,
    unready_groups: Vec<source::GroupKey>,
}

impl Sources {
    pub fn new(config: &AudioConfig, format: Format, offline: bool) -> Self {
        let mut sources = Self {
            scene: Scene::default(),
            scheduler: Scheduler::new(),
            queues: Queues::default(),
            rations: Rations::default(),
            culler: Culler::new(config.real_voices, config.virtual_voices),
            sends: Sends::default(),
            bands: Bands::default(),
            propagation: None,
            has_threads: config.threads && !offline,
            voices: RealVoices::new(config.real_voices, format, offline),
            loaders: Loaders::new(config.threads && !offline),
            events: EventQueue::default(),
            journal: None,
            metres_per_unit: config.units_per_metre.recip(),
            late_starts: 0,
            random: fastrand::Rng::with_seed(config.seed),
            plays: 0,
            is_planning: false,
            group_shrank: false,
            buffer: Vec::with_capacity(1_024),
            old_buses: Vec::new(),
            unready_groups: Vec::new(),
        };
        sources.add_bus(MASTER, BusState::OUTPUT);
        sources
    }

    /// The one way to change a source. All that is derived from it is brought up to date.
    #[inline]
    pub fn change<R>(
        &mut self,
        index: usize,
        tick: Tick,
        change: impl FnOnce(&mut Source, &Moment) -> R,
    ) -> R {
        let (source, _, at) = self.scene.at(index, tick);
        let result = change(source, &at);
        self.refile(index, tick);
        result
    }

    fn refile(&mut self, index: usize, tick: Tick) {
        let (source, emitter, at) = self.scene.at(index, tick);
        source.settle(&at);
        let (time, volume) = (at.time, &source.timeline.volume);
        let own = source.timeline.own(time);
        source.sound_gain = at.content.map_or(1.0, |content| content.gain);
        let level = match source.leads() {
            true => 1.0,
            false => (at.content.map_or(0.0, |it| it.level) * source.sound_gain).max(LEAST_LEVEL),
        };
        source.ranked_volume = if source.muted { 0.0 } else { volume.peak_from(own) };
        emitter.loudness = level * source.ranked_volume * source.shaping.gain();
        emitter.intricate =
            source.shaping.cone.is_some() || volume.end() > own || source.stop.to == 0.0;
        emitter.one_shot =
            (source.route.len() < ENDLESS || source.leads()) && source.looping.passes == 1;
        match source.can_sound() && !source.timeline.is_pending(time) {
            true => self.culler.index.put(&mut self.scene.emitters, index),
            false => self.culler.index.remove(&mut self.scene.emitters, index),
        }
        self.scheduler.file(&self.scene, index, time);
        self.queues.touch(&self.scene, index);
        match self.scene.leader_of(index) {
            Some(leader) => self.touch_leader(leader),
            None if self.scene.sources[index].leads() => self.lead_parts(index, tick),
            None => {}
        }
    }

    pub fn stop(&mut self, index: usize, tick: Tick) {
        // If it has started since the last update, so has its cooldown.
        self.catch_up(tick);
        if self.scene.is_live(index) {
            self.end(index, EndReason::Stopped, tick.now, tick);
        }
    }

    fn end(&mut self, index: usize, reason: EndReason, frame: i64, tick: Tick) {
        let source = &self.scene.sources[index];
        match self.scene.leader_of(index) {
            // What ends one part for want of a voice ends the whole.
            Some(leader) if reason == EndReason::Inaudible => {
                return self.end(leader, reason, frame, tick);
            }
            Some(leader) => self.note_part_end(leader, index, frame),
            None => {
                let (tag, time) = (source.tag, tick.format.time_at(frame.min(tick.now)));
                self.events.push(AudioEvent::Ended { source: source.id, tag, reason, time });
                let leads = source.leads();
                self.note(index, time, Some(reason));
                if leads {
                    self.disband(index, reason);
                }
            }
        }
        self.remove(index, reason);
    }

    fn remove(&mut self, index: usize, reason: EndReason) {
        let source = &mut self.scene.sources[index];
        self.group_shrank |= source.group.is_some();
        let slot = source.voice.take();
        // The mixer knows where the sound runs out, and lets the resampler ring. But a voice that
        // is out of date or is being replaced has another end, or none.
        let is_current =
            slot.is_some_and(|it| self.voices.is_told(it, source)) && !self.voices.has_tape(slot);
        match reason == EndReason::Finished && is_current {
            true => self.voices.leave(slot),
            false => self.voices.release(slot),
        }
        if source.has_sends {
            self.sends.remove(index);
        }
        self.culler.index.remove(&mut self.scene.emitters, index);
        self.rations.note_change(index);
        self.queues.remove(&self.scene, index);
        self.scene.remove(index);
    }

    pub fn add_bus(&mut self, bus: usize, state: BusState) {
        self.scene.set_bus(bus, state);
        self.scheduler.add_bus(bus);
    }

    pub fn stop_all_on(&mut self, bus: usize, tick: Tick) {
        while let Some(index) = self.scene.first_on_bus(bus) {
            self.stop(index, tick);
        }
    }

    #[inline]
    pub fn find(&self, id: SourceId) -> Option<usize> {
        self.scene.find(id)
    }

    pub fn get(&self, index: usize) -> &Source {
        &self.scene.sources[index]
    }

    pub fn emitter(&self, index: usize) -> &Emitter {
        &self.scene.emitters[index]
    }

    pub fn bus_clock(&self, bus: usize) -> &BusClock {
        &self.scene.buses[bus].clock
    }

    pub fn listeners(&self) -> &Listeners {
        &self.scene.listeners
    }

    pub fn listeners_mut(&mut self) -> &mut Listeners {
        &mut self.scene.listeners
    }

    pub fn len(&self) -> usize {
        self.scene.len()
    }

    pub fn virtual_voices(&self) -> usize {
        self.culler.virtual_voices
    }

    pub fn real_voices(&self) -> usize {
        self.culler.real_voices
    }

    pub fn set_real_cap(&mut self, cap: usize) {
        self.voices.fit(cap);
        self.culler.real_cap = cap;
    }

    pub fn real_cap(&self) -> usize {
        self.culler.real_cap
    }

    pub fn virtual_cap(&self) -> usize {
        self.culler.virtual_cap
    }

    pub fn falloff(&self, index: usize) -> &Falloff {
        &self.scene.emitters[index].falloff
    }

    pub fn set_virtual_cap(&mut self, cap: usize) {
        self.culler.virtual_cap = cap;
    }

    pub fn reserve(&mut self, additional: usize) {
        self.scene.reserve(additional);
        self.scheduler.reserve(self.len() + additional, additional);
    }

    /// Changes what only the cull reads of a source.
    pub fn change_emitter(&mut self, index: usize, change: impl Fn(&mut Emitter)) {
        let change = |it: &mut Self, index: usize| {
            change(&mut it.scene.emitters[index]);
            if it.scene.emitters[index].place != Place::NOWHERE {
                it.culler.index.put(&mut it.scene.emitters, index);
            }
        };
        change(self, index);
        if self.scene.emitters[index].role == Role::Leader {
            self.each_part(index, change);
        }
    }

    /// Most of a shaping is read only when a real voice is placed, and so costs nothing to set.
    pub fn set_shaping(&mut self, index: usize, shaping: Shaping, tick: Tick) {
        let old = std::mem::replace(&mut self.scene.sources[index].shaping, shaping);
        if (shaping.occlusion, shaping.cone) != (old.occlusion, old.cone) {
            self.refile(index, tick);
        } else if self.scene.sources[index].leads() && shaping != old {
            self.lead_parts(index, tick);
        }
    }

    /// Returns false if the source has as many other sends as it can.
    pub fn set_send(&mut self, index: usize, bus: BusId, gain: f32) -> bool {
        self.scene.sources[index].has_sends = true;
        if self.scene.sources[index].leads() {
            self.each_part(index, |it, part| _ = it.set_send(part, bus, gain));
        }
        self.sends.set(&self.scene, index, bus, gain)
    }

    pub fn send(&self, index: usize, bus: BusId) -> f32 {
        self.sends.get(index, bus)
    }

    /// `position` is in metres.
    #[inline]
    pub fn move_to(&mut self, index: usize, position: Vec3) {
        let emitter = &mut self.scene.emitters[index];
        let moved = std::mem::replace(&mut emitter.position, position) != position;
        let moves_parts = emitter.role == Role::Leader && (moved || !emitter.placed);
        if emitter.placed && moved {
            self.culler.index.follow(&mut self.scene.emitters, index);
        } else if !emitter.placed {
            self.change_emitter(index, |emitter| emitter.placed = true);
        }
        if moves_parts {
            self.move_parts(index, position);
        }
    }

    /// Keeps a jump in a source's position from being taken for motion.
    pub fn teleport(&mut self, index: usize) {
        self.voices.forget_position(self.scene.sources[index].voice);
        self.scene.hearing.forget(index);
        if self.scene.sources[index].leads() {
            self.bands.band(index).tracker.last_position = None;
            self.each_part(index, Self::teleport);
        }
    }

    /// Takes `offset`, in metres, from every position.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.scene.emitters.iter_mut().for_each(|emitter| emitter.position -= offset);
        self.culler.index.shift_origin(offset);
        self.propagation.iter_mut().for_each(|it| it.edit(Edit::Shift(offset)));
        let listeners = self.scene.listeners.iter_mut().flatten();
        let trackers = listeners.map(|listener| {
            listener.position -= offset;
            &mut listener.tracker
        });
        for tracker in trackers.chain(self.voices.trackers()).chain(self.bands.trackers()) {
            tracker.last_position = tracker.last_position.map(|position| position - offset);
        }
    }
}
