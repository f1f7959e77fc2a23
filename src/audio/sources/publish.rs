//! Gives voices to the sources that the cull chose, and takes in the mixer's reports.

use super::scheduler::List;
use super::source::Untold;
use super::{Sources, field, spatial};
use crate::audio::cadence::Tick;
use crate::audio::mixer::orders::Slot;
use crate::audio::mixer::protocol::Report;
use crate::audio::sound::Tape;

impl Sources {
    pub fn take_report(&mut self, report: Report, tick: Tick) {
        match report {
            Report::Ended(slot, _) => {
                if let Some(index) = self.voices.reclaim(slot) {
                    self.scene.sources[index as usize].voice = None;
                }
            }
            Report::Timing(slot, serial, timing) => {
                let voice = &mut self.voices.slots[slot as usize];
                let Some(index) = voice.source.map(|index| index as usize) else { return };
                let (source, clock) = (&self.scene.sources[index], self.scene.clock(index));
                let Untold { step, begin, lag, restart, .. } = source.untold;
                // A voice that is about to be changed or replaced says nothing of its source.
                let is_current = voice.serial == serial
                    && voice.fetching.is_none()
                    && source.is_running()
                    && !(step || begin || lag || restart);
                if is_current && source.timeline.drift(&timing.playhead, clock).is_some() {
                    (voice.rings_from, voice.first_frame) = (timing.begin, timing.begin);
                    self.change(index, tick, |source, at| {
                        source.timeline.adopt(&timing.playhead, at.clock);
                    });
                    self.wait_for_part(index, tick);
                }
            }
            Report::Spent(_) => {}
        }
    }

    pub(super) fn publish(&mut self, tick: Tick) {
        for listener in self.scene.listeners.iter_mut().flatten() {
            listener.tracker.follow(listener.position, tick.dt);
        }
        for place in 0..self.voices.attached.len() {
            let index = self.voices.slots[self.voices.attached[place] as usize].source;
            if let Some(index) = index.filter(|&index| !self.culler.is_chosen(index as usize)) {
                self.take_voice_from(index as usize, tick);
            }
        }
        self.voices.tidy();

        let mut starting = std::mem::take(&mut self.buffer);
        for index in self.culler.chosen() {
            let source = &self.scene.sources[index];
            let needs_tape = match source.voice {
                None => true,
                Some(_) if source.untold == Untold::default() => false,
                Some(slot) => {
                    let (source, _, at) = self.scene.at(index, tick);
                    self.voices.must_restart(slot, source, &at)
                }
            };
            if needs_tape || self.voices.has_tape(self.scene.sources[index].voice) {
                starting.push((needs_tape.into(), self.scene.emitters[index].order, index));
            }
        }
        // Voices are summed in the order in which they start, so that must not depend on the cull.
        starting.sort_unstable_by_key(|&(_, order, _)| order);
        self.unready_groups.clear();
        for &(needs_tape, _, index) in &starting {
            if needs_tape > 0 {
                self.fetch(index, tick);
            }
            let group = self.scene.sources[index].group;
            self.unready_groups.extend(group.filter(|_| !self.is_ready(index, tick)));
        }
        for (.., index) in starting.drain(..) {
            let group = self.scene.sources[index].group;
            if self.is_ready(index, tick)
                && group.is_none_or(|it| !self.unready_groups.contains(&it))
            {
                self.start(index, tick);
            }
        }
        self.buffer = starting;

        for place in 0..self.voices.attached.len() {
            let slot = self.voices.attached[place];
            let voice = &mut self.voices.slots[slot as usize];
            if let Some(index) = voice.source.filter(|_| voice.started) {
                let is_new = !std::mem::replace(&mut voice.steered, true);
                self.steer(index as usize, slot, is_new, tick);
            }
        }
    }

    fn take_voice_from(&mut self, index: usize, tick: Tick) {
        let slot = self.scene.sources[index].voice.take();
        self.voices.release(slot);
        let streams = self.scene.content(index).is_some_and(|content| content.is_streamed());
        self.change(index, tick, |source, at| {
            if at.clock.is_paused() {
                source.was_real = true;
                // On resuming, nothing is to be skipped while its stream or its group is fetched.
                source.waiting |= streams || source.group.is_some();
            } else if !source.paused {
                // Nothing works out Doppler shift for a source that is not heard.
                source.doppler_ratio = 1.0;
                source.retune(at, 0);
            }
        });
        self.scheduler.enlist(List::Cued, &self.scene, index);
    }

    /// Gets a slot and a tape for a source that lacks a voice or needs a new one.
    fn fetch(&mut self, index: usize, tick: Tick) {
        let slot = self.scene.sources[index].voice.or_else(|| self.voices.attach(index));
        let (source, _, at) = self.scene.at(index, tick);
        (source.voice, source.untold.restart) = (slot, false);
        let (route, from) = (source.route, source.timeline.unrolled(source.timeline.own(at.time)));
        if let Some((slot, content)) = slot.zip(self.scene.content(index)) {
            let tape = Tape::open(content, route, from, &self.loaders, self.voices.offline);
            self.voices.slots[slot as usize].fetching = Some(tape);
        }
    }

    fn is_ready(&self, index: usize, tick: Tick) -> bool {
        let source = &self.scene.sources[index];
        let own = source.timeline.own(self.scene.clock(index).at(tick.now));
        let tape = source.voice.and_then(|slot| self.voices.slots[slot as usize].fetching.as_ref());
        tape.is_some_and(|tape| tape.is_ready(source.timeline.unrolled(own)))
    }

    /// Starts a voice on the tape that was fetched.
    fn start(&mut self, index: usize, tick: Tick) {
        let Some(old) = self.scene.sources[index].voice else { return };
        let (replaces, mut slot) = (self.voices.slots[old as usize].started, old);
        if replaces {
            let Some(new) = self.voices.attach(index) else { return };
            self.voices.slots[new as usize].tracker = self.voices.slots[old as usize].tracker;
            slot = new;
        }
        let Some(tape) = self.voices.slots[old as usize].fetching.take() else { return };
        self.voices.release(replaces.then_some(old));
        self.scene.sources[index].voice = Some(slot);
        let at_once = Tick { glide_frames: 0, ..tick };
        self.set_parked(index, false, at_once);
        self.shift_pitch(index, slot, at_once);
        self.voices.start(slot, tape, replaces, self.scene.at(index, tick));
        self.scene.sources[index].fresh = false;
        self.propagation.iter_mut().for_each(|it| it.has_new_voice = true);
    }

    /// Keeps a voice up with its source.
    #[inline]
    fn steer(&mut self, index: usize, slot: Slot, is_new: bool, tick: Tick) {
        let source = &self.scene.sources[index];
        if !is_new && (source.shaping.doppler > 0.0 || source.doppler_ratio != 1.0) {
            self.shift_pitch(index, slot, tick);
        }
        let (placement, tone) = spatial::place(&self.scene, index, tick.format.rate_hz());
        let frames = if is_new { 0 } else { tick.glide_frames };
        match self.voices.slots[slot as usize].layout.ambisonics {
            None => self.voices.place(slot, placement, frames),
            Some(kind) => {
                let turn = field::turn_of(&self.scene, index);
                self.voices.place_field(slot, (placement, kind, turn), frames);
            }
        }
        self.voices.filter(slot, tone, frames);
        if self.scene.sources[index].has_sends {
            self.voices.send(slot, self.sends.levels(&self.scene, index), frames);
        }
        let voice = &self.voices.slots[slot as usize];
        if voice.downmix && placement.spread > 0.0 && voice.fetching.is_none() {
            self.scene.sources[index].untold.restart = true;
        }
        if !self.voices.is_told(slot, &self.scene.sources[index]) {
            let (source, _, at) = self.scene.at(index, tick);
            self.voices.tell(slot, source, &at);
        }
    }

    /// Works out a voice's Doppler shift.
    fn shift_pitch(&mut self, index: usize, slot: Slot, tick: Tick) {
        let (emitter, source) = (&self.scene.emitters[index], &self.scene.sources[index]);
        let mut ratio = 1.0;
        if source.shaping.doppler > 0.0 && emitter.placed {
            let tracker = &mut self.voices.slots[slot as usize].tracker;
            tracker.follow(emitter.position, tick.dt);
            let given = source.shaping.velocity.map(|velocity| velocity * self.metres_per_unit);
            if let Some(velocity) = given.or(tracker.velocity) {
                ratio = spatial::doppler(&self.scene, index, velocity);
            }
        }
        if source.doppler_ratio != ratio {
            self.change(index, tick, |source, _| source.doppler_ratio = ratio);
        }
    }
}
