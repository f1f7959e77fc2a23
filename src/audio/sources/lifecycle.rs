//! Where each source belongs: halted, waiting, in the index or gone.

use std::cmp::Reverse;

use super::index::Place;
use super::{Inaudible, Sources, Tick};
use crate::audio::buses::BusState;
use crate::audio::sound::route::ENDLESS;
use crate::audio::{AudioEvent, EndReason};

/// A scheduled source can be given a voice this long before it starts, to ride out a hitch.
const DUE_MILLIS: u32 = 2_000;
/// A sound ranks as at least this loud, so that a faint one still plays when it is alone.
const LEAST_LEVEL: f32 = 1e-3;

impl Sources {
    /// Whether the game, a bus or a queue holds a source's time still.
    pub(super) fn is_held(&self, index: usize) -> bool {
        let source = &self.all[index];
        source.paused || source.awaiting || self.buses[usize::from(self.emitters[index].bus)].paused
    }

    /// Whether a source would be heard if it had a voice. A muted stem stays with its group.
    pub(super) fn can_sound(&self, index: usize) -> bool {
        let source = &self.all[index];
        !self.is_held(index) && !source.loading && (!source.muted || source.group.is_some())
    }

    /// Puts a source on the list for the next cull.
    pub(super) fn enlist(&mut self, index: usize) {
        if !std::mem::replace(&mut self.all[index].cued, true) {
            self.cued.push(self.raw_id(index));
        }
    }

    /// Brings everything that is derived from a source up to date, after any change to it.
    pub fn refile(&mut self, index: usize, now: i64) {
        let (held, can_sound) = (self.is_held(index), self.can_sound(index));
        let source = &mut self.all[index];
        if held {
            source.halted_at.get_or_insert(now);
        } else if source.halted_at.is_some() && !source.parked {
            self.enlist(index);
        }
        if !can_sound && self.release_voice(index, now) && !held {
            return self.fall_silent(index, now);
        }

        let raw = self.raw_id(index);
        let (source, emitter) = (&mut self.all[index], &mut self.emitters[index]);
        let local = source.local(now);
        let level =
            self.records.all[source.record as usize].content().map_or(0.0, |content| content.level);
        source.ranked_volume = if source.muted { 0.0 } else { source.volume.peak_from(local) };
        emitter.loudness =
            level.max(LEAST_LEVEL) * source.ranked_volume * source.shaping.occlusion_gain();
        emitter.intricate =
            source.shaping.cone.is_some() || source.volume.end() > local || source.stop.to == 0.0;
        emitter.one_shot = source.route.len() < ENDLESS && source.looping.passes == 1;

        let pending = source.is_pending(now);
        let due_from = source.timing.begin - i64::from(self.format.frames_in_millis(DUE_MILLIS));
        if pending && !held && due_from <= now && !std::mem::replace(&mut source.due, true) {
            self.due.push(raw);
        }
        match can_sound && !pending && source.group.is_none() {
            true => self.index.put(&mut self.emitters, index),
            false => self.index.remove(&mut self.emitters, index),
        }

        let running = source.halted_at.is_none();
        let wrap = source
            .loops_told
            .and_then(|told| source.route.wrap_frame(told + 1))
            .filter(|_| running);
        let wakes = [
            source.natural_end(),
            source.stop_frame(),
            Some(due_from).filter(|&frame| running && frame > now),
            Some(source.volume.end()).filter(|&frame| running && frame > now),
            wrap.map(|frame| source.timing.playhead.reaches(frame)),
        ];
        // A timer that fires too soon is harmless, so one that is set is only ever brought forward.
        if let Some(wake) = wakes.into_iter().flatten().min().filter(|&wake| wake < source.timer) {
            source.timer = wake;
            self.timers.push(Reverse((wake, index as u32)));
        }
    }

    /// Brings a source's entry in the index up to date, if it has one.
    pub fn reindex(&mut self, index: usize) {
        if self.emitters[index].place != Place::NOWHERE {
            self.index.put(&mut self.emitters, index);
        }
    }

    /// Does what a source's cue says to do when it has no real voice.
    pub(super) fn fall_silent(&mut self, index: usize, now: i64) {
        let held = self.is_held(index);
        let source = &mut self.all[index];
        match source.inaudible {
            _ if held => {}
            // Whatever its cue says, a source must get as far as its start.
            _ if source.is_pending(now) => source.resume(now),
            Inaudible::KeepTime => source.resume(now),
            Inaudible::Stop => return self.end(index, EndReason::Inaudible, now),
            Inaudible::Pause => {
                source.halted_at.get_or_insert(now);
                source.parked = true;
            }
        }
        self.refile(index, now);
    }

    pub fn end(&mut self, index: usize, reason: EndReason, frame: i64) {
        let source = &self.all[index];
        // The mixer knows where the sound runs out, and lets the resampler ring. But a voice that
        // is out of date or is being replaced has another end, or none.
        let is_current = source.untold == Default::default()
            && source.voice.is_some_and(|slot| self.voices.slots[slot as usize].fetching.is_none());
        if reason == EndReason::Finished && is_current {
            self.voices.leave(self.all[index].voice.take());
        }
        self.voices.release(self.all[index].voice.take());
        self.index.remove(&mut self.emitters, index);
        let source = &self.all[index];
        if let Some(record) = source.limited_by {
            self.records.all[record as usize].limited.retain(|&other| other as usize != index);
        }
        if source.group.is_some() {
            self.groups.retain_mut(|group| {
                group.members.retain(|&other| other as usize != index);
                !group.members.is_empty()
            });
        }
        if source.id.is_reserved() {
            self.reserved_ids.remove(&source.id);
        }
        self.records.let_go(source.record);
        self.ids.free(index);
        let time = self.format.time_at(frame);
        self.events.push(AudioEvent::Ended { source: source.id, tag: source.tag, reason, time });
    }

    /// Takes on the buses' new states.
    pub fn follow_buses(&mut self, states: &[BusState], tick: Tick) {
        let effect = |state: &BusState| (state.paused, state.speed, state.removed);
        let differs = |old: &[BusState], bus: usize| {
            old.get(bus).is_some_and(|old| !old.removed && effect(old) != effect(&states[bus]))
        };
        if !(0..states.len()).any(|bus| differs(&self.buses, bus)) {
            return states.clone_into(&mut self.buses);
        }
        // The old states stay behind the new ones until the sources have been seen to.
        self.buses.splice(..0, states.iter().copied());
        for index in 0..self.all.len() {
            let bus = usize::from(self.emitters[index].bus);
            if self.ids.id_at(index).is_none() || !differs(&self.buses[states.len()..], bus) {
                continue;
            }
            if states[bus].removed {
                self.end(index, EndReason::Stopped, tick.now);
            } else {
                self.retune(index, tick.now, tick.glide_frames);
                self.refile(index, tick.now);
            }
        }
        self.buses.truncate(states.len());
    }
}
