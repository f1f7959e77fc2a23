//! Where each source belongs: halted, waiting, in the index or gone.

use std::cmp::Reverse;

use super::index::Place;
use super::source::Source;
use super::{Inaudible, Late, Sources, Tick};
use crate::audio::buses::BusState;
use crate::audio::mixer::kernels::Resampler;
use crate::audio::mixer::playhead::{FRACTION_BITS, Playhead, UNIT_STEP, step_from_ratio};
use crate::audio::mixer::protocol::Timing;
use crate::audio::mixer::ramp::Ramp;
use crate::audio::sound::route::ENDLESS;
use crate::audio::{AudioEvent, EndReason};
use crate::id::RawId;

/// A scheduled source can be given a voice this long before it starts, to ride out a hitch.
const DUE_MILLIS: u32 = 2_000;
/// A sound ranks as at least this loud, so that a faint one still plays when it is alone.
const LEAST_LEVEL: f32 = 1e-3;
const MAX_LOOP_EVENTS: i64 = 64;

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
        let source = &mut self.all[index];
        match source.inaudible {
            _ if source.is_pending(now) => {}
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
        // The mixer knows where the sound runs out, and lets the resampler ring.
        if reason == EndReason::Finished && source.untold == Default::default() {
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

    pub(super) fn step_of(&self, source: &Source, bus: usize) -> i64 {
        let speed = f64::from(source.pitch)
            * f64::from(source.doppler_ratio)
            * f64::from(self.buses[bus].speed);
        step_from_ratio(speed * f64::from(source.rate_hz) / f64::from(self.format.rate_hz()))
    }

    /// Sends the playhead toward the step that pitch, Doppler and bus now call for.
    pub(super) fn retune(&mut self, index: usize, now: i64, glide_frames: u32) {
        let step = self.step_of(&self.all[index], self.emitters[index].bus.into());
        let source = &mut self.all[index];
        if step != source.timing.playhead.target() {
            let local = source.local(now);
            let heard = source.halted_at.is_none() && local > source.timing.begin;
            source.timing_mut().playhead.retarget(
                local,
                step,
                if heard { glide_frames } else { 0 },
            );
            source.untold.step = true;
        }
    }

    /// Sets a source's pitch, or with a `ramp` in octaves, sets it gliding.
    pub fn set_pitch(&mut self, index: usize, pitch: f32, ramp: Option<Ramp>, tick: Tick) {
        let raw = self.raw_id(index);
        self.glides.retain(|glide| glide.0 != raw);
        if let Some(ramp) = ramp {
            return self.glides.push((raw, ramp));
        }
        self.all[index].pitch = pitch;
        self.retune(index, tick.now, tick.glide_frames);
        self.refile(index, tick.now);
    }

    pub(super) fn glide_pitches(&mut self, tick: Tick) {
        let soon = tick.now + i64::from(tick.glide_frames);
        let mut glides = std::mem::take(&mut self.glides);
        glides.retain(|(id, ramp)| {
            let Some(index) = self.ids.index(*id) else { return false };
            self.all[index].pitch = ramp.at(soon).exp2();
            self.retune(index, tick.now, tick.glide_frames);
            self.refile(index, tick.now);
            ramp.end() > soon
        });
        self.glides = glides;
    }

    /// Changes how a source loops, and leaves it on the frame of its sound that it had reached.
    pub fn reroute(&mut self, index: usize, now: i64) {
        let source = &mut self.all[index];
        let route = source
            .looping
            .route(self.records.all[source.record as usize].content().map(|content| &**content));
        if route != source.route {
            let unrolled = source.unrolled(now);
            let untouched = unrolled == 0;
            let frame = std::mem::replace(&mut source.route, route).run(unrolled).frame;
            let to =
                if untouched { 0 } else { frame.map_or(route.len(), |frame| route.unroll(frame)) };
            source.jump(now, |position| position + (i128::from(to - unrolled) << FRACTION_BITS));
            self.refile(index, now);
        }
    }

    pub(super) fn refresh_sounds(&mut self, now: i64) {
        if self.records.refresh() {
            for index in 0..self.all.len() {
                if self.ids.id_at(index).is_some()
                    && self.records.all[self.all[index].record as usize].replaced
                {
                    self.rebind(index, now);
                }
            }
        }
    }

    /// Gives a source its sound's new content, at the same time into it.
    fn rebind(&mut self, index: usize, now: i64) {
        let source = &mut self.all[index];
        let Some(content) = self.records.all[source.record as usize].content() else { return };
        let old_rate = std::mem::replace(&mut source.rate_hz, content.rate_hz);
        (source.route, source.loading) = (source.looping.route(Some(content)), false);
        source.jump(now, |position| position * i128::from(content.rate_hz) / i128::from(old_rate));
        self.retune(index, now, 0);
        self.refile(index, now);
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

    /// Calls `keep` on each live source of a list, and keeps those for which it is true.
    fn sift(
        &mut self,
        list: fn(&mut Self) -> &mut Vec<RawId>,
        mut keep: impl FnMut(&mut Self, usize) -> bool,
    ) {
        // `keep` may add to the list, so it is walked by position.
        let (mut kept, mut next) = (0, 0);
        while let Some(&id) = list(self).get(next) {
            if self.ids.index(id).is_some_and(|index| keep(self, index)) {
                list(self)[kept] = id;
                kept += 1;
            }
            next += 1;
        }
        list(self).truncate(kept);
    }

    /// Before the cull: takes in finished loads, and sets scheduled sources running.
    pub(super) fn admit_cued(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.cued,
            |sources, index| {
                let source = &sources.all[index];
                if source.loading {
                    if sources.records.all[source.record as usize].has_failed() {
                        sources.end(index, EndReason::LoadFailed, now);
                        return false;
                    }
                    sources.rebind(index, now);
                }
                let held = sources.is_held(index);
                let source = &mut sources.all[index];
                if held || source.loading {
                    return true;
                }
                if std::mem::take(&mut source.scheduled)
                    && source.timing.begin < now
                    && source.voice.is_none()
                {
                    sources.late_starts += 1;
                    if source.late == Late::FromStart {
                        source.halted_at = Some(source.timing.begin);
                    }
                    sources.refile(index, now);
                } else if source.is_pending(now) {
                    source.resume(now);
                    sources.refile(index, now);
                }
                true
            },
        );
    }

    /// After the cull: sources that got no voice start to keep time.
    pub(super) fn dismiss_cued(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.cued,
            |sources, index| {
                let source = &sources.all[index];
                if source.loading
                    || sources.voices.is_fetching(source.voice)
                    || sources.group_is_loading(source.group)
                {
                    return true;
                }
                if source.voice.is_none() && !sources.is_held(index) {
                    sources.fall_silent(index, now);
                }
                sources.all[index].cued = false;
                false
            },
        );
    }

    pub(super) fn group_is_loading(&self, number: Option<u32>) -> bool {
        let group =
            number.and_then(|number| self.groups.iter().find(|group| group.number == number));
        group.is_some_and(|group| {
            group.members.iter().any(|&member| self.all[member as usize].loading)
        })
    }

    /// Moves scheduled sources whose time has come into the index.
    pub(super) fn admit_due(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.due,
            |sources, index| {
                if sources.all[index].is_pending(now) && !sources.is_held(index) {
                    return true;
                }
                sources.all[index].due = false;
                sources.enlist(index);
                sources.refile(index, now);
                false
            },
        );
    }

    /// Times each queued source to begin where the one before it ends.
    pub(super) fn follow_queues(&mut self, now: i64) {
        let mut queued = std::mem::take(&mut self.queued);
        queued.retain(|&(id, before)| {
            let Some(index) = self.ids.index(id) else { return false };
            let before = self.find(before);
            let source = &self.all[index];
            if !source.awaiting && source.timing.playhead.anchor <= source.local(now) {
                return false;
            }
            let (was, join) =
                (source.timing, before.map_or(Some((now, 0)), |before| self.join(before, now)));
            let source = &mut self.all[index];
            source.awaiting = join.is_none();
            if let Some((frame, overshoot)) = join.filter(|_| !source.paused) {
                let step = was.playhead.target();
                let whole =
                    i128::from(was.playhead.frame_at(was.playhead.anchor).max(0)) << FRACTION_BITS;
                let position = whole
                    + ((i128::from(overshoot) * i128::from(step)) >> FRACTION_BITS)
                        .min(UNIT_STEP as i128 - 1);
                // The two resamplers ring across the join, and sum to what one would have made.
                let ringing = if before.is_some() {
                    (Resampler::reach(step) << FRACTION_BITS) / step
                } else {
                    0
                };
                let begin =
                    (frame - ringing.min(4_096)).max(now.min(was.begin.max(source.local(now))));
                let timing = Timing { begin, playhead: Playhead::new(frame, position, step) };
                if timing.playhead != was.playhead || source.halted_at.is_some() {
                    source.volume.start += frame - was.playhead.anchor;
                    *source.timing_mut() = Timing { begin: begin.max(now), ..timing };
                    (source.halted_at, source.untold.timing) = (None, true);
                }
            }
            self.refile(index, now);
            before.is_some()
        });
        self.queued = queued;
    }

    /// The first frame after a source's end, and how far past the end that is, as a fixed-point
    /// share of a frame.
    pub fn join(&self, index: usize, now: i64) -> Option<(i64, i64)> {
        // One that is about to start is timed from now.
        let starting = self.all[index].cued && !self.is_held(index) && !self.all[index].loading;
        let mut source = self.all[index].clone();
        if starting {
            source.resume(now);
        }
        let natural = source.natural_end().map(|frame| {
            let motion = source.timing.playhead.motion(frame);
            let past = motion.position - (i128::from(source.route.len()) << FRACTION_BITS);
            (
                frame,
                ((past << FRACTION_BITS) / i128::from(motion.step)).clamp(0, UNIT_STEP.into())
                    as i64,
            )
        });
        natural.into_iter().chain(source.stop_frame().map(|frame| (frame, 0))).min()
    }

    /// Raises the ends and loops that the mixer has passed.
    pub fn fire_timers(&mut self, now: i64) {
        while let Some(&Reverse((wake, index))) =
            self.timers.peek().filter(|timer| timer.0.0 <= now)
        {
            self.timers.pop();
            let index = index as usize;
            if self.ids.id_at(index).is_none() || self.all[index].timer != wake {
                continue;
            }
            self.all[index].timer = i64::MAX;
            let source = &self.all[index];
            let finished = source.natural_end().map(|frame| (frame, EndReason::Finished));
            let stopped = source.stop_frame().map(|frame| (frame, EndReason::Stopped));
            let end = finished
                .into_iter()
                .chain(stopped)
                .min_by_key(|end| end.0)
                .filter(|end| end.0 <= now);
            self.tell_loops(index, end.map_or(now, |end| end.0));
            match end {
                Some((frame, reason)) => self.end(index, reason, frame),
                None => self.refile(index, now),
            }
        }
        if self.timers.len() > 2 * self.len() + 256 {
            let is_set = |wake, index: usize| {
                self.ids.id_at(index).is_some() && self.all[index].timer == wake
            };
            self.timers.retain(|&Reverse((wake, index))| is_set(wake, index as usize));
        }
    }

    fn tell_loops(&mut self, index: usize, until: i64) {
        let source = &mut self.all[index];
        let Some(told) = source.loops_told else { return };
        let wraps = source.route.wraps(source.unrolled(until)).max(told);
        for frame in (told.max(wraps - MAX_LOOP_EVENTS) + 1..=wraps)
            .filter_map(|wrap| source.route.wrap_frame(wrap))
        {
            let time = self.format.time_at(source.timing.playhead.reaches(frame));
            self.events.push(AudioEvent::Looped { source: source.id, tag: source.tag, time });
        }
        source.loops_told = Some(wraps);
    }
}
