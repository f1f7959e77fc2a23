//! The table of sources, with the buses and listeners that decide how audible each is.
//!
//! The parts that schedule, ration, cull and place all read this, and keep their own data.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::chain::{Chain, Links};
use super::emitter::Emitter;
use super::hearing::Hearing;
use super::id::SourceId;
use super::listeners::{Listener, Listeners};
use super::records::Records;
pub(super) use super::source::GroupKey;
use super::source::{Moment, Source};
use crate::audio::buses::BusState;
use crate::audio::buses::clock::BusClock;
use crate::audio::cadence::Tick;
use crate::audio::sound::Content;
use crate::id::{IdTable, RawId};

/// A source fainter than this, -100 dB, is not heard.
pub(super) const FLOOR: f32 = 1e-5;

/// Sources that are real together or not at all.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group {
    pub members: Chain,
    /// How many of them are loading.
    pub loading: u32,
}

#[derive(Debug, Default)]
pub(super) struct Scene {
    ids: IdTable,
    reserved_ids: HashMap<SourceId, u32>,
    pub emitters: Vec<Emitter>,
    pub sources: Vec<Source>,
    pub records: Records,
    pub listeners: Listeners,
    pub hearing: Hearing,
    pub buses: Vec<BusState>,
    /// The sources on each bus.
    rosters: Vec<Chain>,
    on_bus: Links,
    groups: HashMap<u32, Group>,
    /// Each leader's parts.
    led: Vec<Group>,
    in_group: Links,
}

impl Scene {
    #[inline]
    pub fn find(&self, id: SourceId) -> Option<usize> {
        match id.is_reserved() {
            false => self.ids.index(id.0),
            true => self.reserved_ids.get(&id).map(|&index| index as usize),
        }
    }

    /// An id that a list can keep, and that goes stale when the source ends.
    pub fn raw_id(&self, index: usize) -> RawId {
        self.ids.id_at(index).unwrap_or(RawId::DEAD)
    }

    #[inline]
    pub fn live(&self, id: RawId) -> Option<usize> {
        self.ids.index(id)
    }

    pub fn is_live(&self, index: usize) -> bool {
        self.ids.id_at(index).is_some()
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn reserve(&mut self, additional: usize) {
        let total = self.len() + additional;
        self.ids.reserve(additional);
        self.emitters.reserve(total.saturating_sub(self.emitters.len()));
        self.sources.reserve(total.saturating_sub(self.sources.len()));
        self.on_bus.reserve(total);
    }

    pub fn set_bus(&mut self, bus: usize, state: BusState) {
        self.buses.resize(self.buses.len().max(bus + 1), state);
        self.rosters.resize(self.buses.len(), Chain::default());
        self.buses[bus] = state;
    }

    pub fn first_on_bus(&self, bus: usize) -> Option<usize> {
        self.rosters[bus].first()
    }

    /// Adds a source under its id if that is a reserved one, or else under a new one.
    pub fn insert(&mut self, emitter: Emitter, mut source: Source) -> usize {
        let raw = self.ids.allocate();
        let index = raw.index as usize;
        match source.id.is_reserved() {
            true => drop(self.reserved_ids.insert(source.id, raw.index)),
            false => source.id = SourceId(raw),
        }
        self.on_bus.push(&mut self.rosters[usize::from(emitter.bus)], index);
        if let Some(key) = source.group {
            let group = match key {
                GroupKey::Named(number) => self.groups.entry(number).or_default(),
                GroupKey::Led(leader) => {
                    self.led.resize(self.led.len().max(leader as usize + 1), Group::default());
                    &mut self.led[leader as usize]
                }
            };
            self.in_group.push(&mut group.members, index);
            group.loading += u32::from(source.loading);
        }
        if index == self.sources.len() {
            self.emitters.push(emitter);
            self.sources.push(source);
        } else {
            (self.emitters[index], self.sources[index]) = (emitter, source);
        }
        index
    }

    pub fn remove(&mut self, index: usize) {
        let source = &self.sources[index];
        self.on_bus.remove(&mut self.rosters[usize::from(self.emitters[index].bus)], index);
        if let Some(group) = group_mut(&mut self.groups, &mut self.led, source.group) {
            group.loading -= u32::from(source.loading);
            self.in_group.remove(&mut group.members, index);
            if let (None, Some(GroupKey::Named(number))) = (group.members.first(), source.group) {
                self.groups.remove(&number);
            }
        }
        if source.id.is_reserved() {
            self.reserved_ids.remove(&source.id);
        }
        self.hearing.forget(index);
        self.records.let_go(source.record);
        self.ids.free(index);
    }

    /// Tells a source's group that it has stopped loading.
    pub fn note_loaded(&mut self, index: usize) {
        let group = group_mut(&mut self.groups, &mut self.led, self.sources[index].group);
        group.into_iter().for_each(|group| group.loading -= 1);
    }

    pub fn group_of(&self, index: usize) -> Option<Group> {
        match self.sources[index].group? {
            GroupKey::Named(number) => self.groups.get(&number).copied(),
            GroupKey::Led(leader) => Some(self.parts_of(leader as usize)),
        }
    }

    pub fn parts_of(&self, leader: usize) -> Group {
        self.led.get(leader).copied().unwrap_or_default()
    }

    #[inline]
    pub fn leader_of(&self, index: usize) -> Option<usize> {
        let Some(GroupKey::Led(leader)) = self.sources[index].group else { return None };
        Some(leader as usize)
    }

    pub fn next_member(&self, group: Group, index: usize) -> Option<usize> {
        self.in_group.next(group.members, index)
    }

    pub fn members(&self, group: Group) -> impl Iterator<Item = usize> + Clone {
        self.in_group.iter(group.members)
    }

    pub fn group_is_loading(&self, index: usize) -> bool {
        self.group_of(index).is_some_and(|group| group.loading > 0)
    }

    #[inline]
    pub fn content(&self, index: usize) -> Option<&Arc<Content>> {
        self.records.all[self.sources[index].record as usize].content()
    }

    #[inline]
    pub fn clock(&self, index: usize) -> &BusClock {
        &self.buses[usize::from(self.emitters[index].bus)].clock
    }

    pub fn buses_above(&self, bus: u16) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(usize::from(bus)), |&bus| self.buses[bus].parent)
    }

    #[inline]
    pub fn at(&mut self, index: usize, tick: Tick) -> (&mut Source, &mut Emitter, Moment<'_>) {
        let (source, emitter) = (&mut self.sources[index], &mut self.emitters[index]);
        let clock = &self.buses[usize::from(emitter.bus)].clock;
        let content = self.records.all[source.record as usize].content().map(|content| &**content);
        (source, emitter, Moment { tick, clock, time: clock.at(tick.now), content })
    }

    pub fn is_pending(&self, index: usize, now: i64) -> bool {
        self.sources[index].timeline.is_pending(self.clock(index).at(now))
    }

    /// The frame at which a source starts, or started. `None` while its time stands still.
    pub fn first_frame(&self, index: usize) -> Option<i64> {
        let (source, clock) = (&self.sources[index], self.clock(index));
        (source.is_running() && !clock.is_paused()).then(|| clock.reaches(source.timeline.begin()))
    }

    /// The frame at which a source on a running bus will end, if nothing changes.
    pub fn end_frame(&self, index: usize) -> i64 {
        let clock = self.clock(index);
        self.sources[index].end(clock).map_or(i64::MAX, |end| clock.reaches(end))
    }

    /// The same for one that is about to have a voice, which ends any wait for one.
    pub fn end_frame_with_voice(&self, index: usize, now: i64) -> i64 {
        if !self.sources[index].parked {
            return self.end_frame(index);
        }
        let (mut source, clock) = (self.sources[index].clone(), self.clock(index));
        source.timeline.resume(clock.at(now));
        source.end(clock).map_or(i64::MAX, |end| clock.reaches(end))
    }

    /// Each listener, with the gain of distance and cone for a placed source.
    #[inline(always)]
    pub fn hearers(&self, index: usize) -> impl Iterator<Item = (&Listener, f32)> {
        let emitter = &self.emitters[index];
        self.listeners.iter().flatten().map(move |listener| {
            let offset: Vec3 = listener.position - emitter.position;
            let mut gain = emitter.falloff.gain_at(offset.length());
            if emitter.intricate {
                gain *= self.sources[index].shaping.cone_gain(offset);
            }
            (listener, gain)
        })
    }

    /// About how loud a source is at the output, as a share of full scale.
    #[inline(always)]
    pub fn audibility(&self, index: usize, now: i64) -> f32 {
        let emitter = &self.emitters[index];
        let mut level = emitter.loudness * self.buses[usize::from(emitter.bus)].gain;
        if emitter.placed {
            let mut best = 0.0;
            for (_, gain) in self.hearers(index) {
                best = if gain > best { gain } else { best };
            }
            level *= best * self.hearing.passes.get(index).unwrap_or(&1.0);
        }
        if emitter.intricate {
            level *= self.faded_share(index, now);
        }
        level
    }

    /// The gain that a voice is placed with, before its distance.
    #[inline]
    pub fn own_gain(&self, index: usize) -> f32 {
        let (source, bus) = (&self.sources[index], usize::from(self.emitters[index].bus));
        if source.muted {
            0.0
        } else {
            source.shaping.gain() * source.sound_gain * self.buses[bus].slider
        }
    }

    /// How much of its ranked volume a source's fades have left it.
    #[inline(never)]
    fn faded_share(&self, index: usize, now: i64) -> f32 {
        let (source, time) = (&self.sources[index], self.clock(index).at(now));
        let volume = source.timeline.volume.peak_from(source.timeline.own(time));
        (volume / source.ranked_volume.max(f32::MIN_POSITIVE)).min(1.0) * source.stop.at(time)
    }
}

fn group_mut<'a>(
    named: &'a mut HashMap<u32, Group>,
    led: &'a mut [Group],
    key: Option<GroupKey>,
) -> Option<&'a mut Group> {
    match key? {
        GroupKey::Named(number) => named.get_mut(&number),
        GroupKey::Led(leader) => led.get_mut(leader as usize),
    }
}
