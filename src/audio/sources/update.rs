//! What a frame does to sources, in order.

use super::cue::Inaudible;
use super::queues::Join;
use super::rations::{Ruling, Verdict};
use super::scheduler::{List, due_until};
use super::{Source, Sources};
use crate::audio::buses::BusState;
use crate::audio::cadence::Tick;
use crate::audio::{AudioEvent, EndReason};

const MAX_LOOP_EVENTS: i64 = 64;
/// A longer run of queued sources that end unheard is left for the next update.
const MAX_EXTRA_ROUNDS: usize = 4;

impl Sources {
    /// Everything that a frame does to sources. The commands are left in `voices.outbox`.
    pub fn update(&mut self, buses: Option<&[BusState]>, tick: Tick) {
        // What has happened since the last update did so on the clocks as they stood.
        self.close_plan(tick);
        self.fire_timers(tick);
        if let Some(buses) = buses {
            self.follow_buses(buses, tick);
        }
        self.begin_hearing(tick);
        self.refresh_sounds(tick);
        self.admit(tick);
        self.follow_queues(tick);
        self.fire_timers(tick);
        self.follow_queues(tick);
        self.note_real_voices(tick.now);
        self.give_voices(tick);
        // A source that gets or loses a voice may end, wait or go on, and so move its queue,
        // change what its limit should do, or leave a group that fits without it.
        let again = Tick { dt: 0.0, ..tick };
        for _ in 0..MAX_EXTRA_ROUNDS {
            if !self.follow_queues(again) && !self.rations.is_stale() && !self.group_shrank {
                break;
            }
            self.close_plan(again);
            self.follow_queues(again);
            self.give_voices(again);
        }
        self.end_hearing(tick);
    }

    fn note_real_voices(&mut self, now: i64) {
        let sources = &self.scene.sources;
        let resumed = self.scheduler.iter(List::Cued, &self.scene);
        let resumed = resumed.filter(|&it| sources[it].was_real && sources[it].voice.is_none());
        self.culler.set_real(self.voices.heard_before(now).chain(resumed));
    }

    fn give_voices(&mut self, tick: Tick) {
        self.take_due(tick);
        self.hear_arrivals(tick);
        self.ration(tick);
        self.cull(tick);
        self.publish(tick);
        self.dismiss(tick);
    }

    /// Calls `each` on every source of a list, those that it adds included.
    fn each_on(&mut self, list: List, mut each: impl FnMut(&mut Self, usize)) {
        let mut place = 0;
        while let Some(index) = self.scheduler.get(list, &self.scene, place) {
            index.into_iter().for_each(|index| each(self, index));
            place += 1;
        }
    }

    /// Raises the ends and loops that the mixer has passed.
    fn fire_timers(&mut self, tick: Tick) {
        self.measure_leaders(tick);
        let mut woken = std::mem::take(&mut self.buffer);
        self.scheduler.take_timers(&self.scene, tick.now, &mut woken);
        for (.., index) in woken.drain(..) {
            // A part may have ended with its leader.
            if !self.scene.is_live(index) {
                continue;
            }
            let (source, clock) = (&self.scene.sources[index], *self.scene.clock(index));
            let time = clock.at(tick.now);
            let finished = source.natural_end().filter(|_| !source.scheduled);
            let ends = [(finished, EndReason::Finished), (source.stop_time(), EndReason::Stopped)];
            let passed = ends.into_iter().filter_map(|(end, why)| Some((end?, why)));
            let end = passed.filter(|&(end, _)| end <= time).min_by_key(|&(end, _)| end);
            self.tell_loops(index, end.map_or(time, |(end, _)| end), tick);
            match end {
                Some((end, reason)) => self.end(index, reason, clock.reaches(end), tick),
                None => self.change(index, tick, |_, _| {}),
            }
        }
        self.buffer = woken;
    }

    fn tell_loops(&mut self, index: usize, until: i64, tick: Tick) {
        let (source, _, at) = self.scene.at(index, tick);
        let Some(told) = source.loops_told.filter(|_| !source.scheduled) else { return };
        let Source { route, ref timeline, .. } = *source;
        let wraps = route.wraps(timeline.unrolled(timeline.own(until))).max(told);
        let untold = told.max(wraps - MAX_LOOP_EVENTS) + 1..=wraps;
        for frame in untold.filter_map(|wrap| route.wrap_frame(wrap)) {
            let time = tick.format.time_at(at.clock.reaches(timeline.reaches(frame)));
            self.events.push(AudioEvent::Looped { source: source.id, tag: source.tag, time });
        }
        source.loops_told = Some(wraps);
    }

    /// Takes on the buses' new states. Of all sources, only the real voices need to hear of it.
    fn follow_buses(&mut self, buses: &[BusState], tick: Tick) {
        let old = std::mem::replace(&mut self.scene.buses, std::mem::take(&mut self.old_buses));
        buses.clone_into(&mut self.scene.buses);
        let was_set = |bus: usize| old[bus].clock != buses[bus].clock;
        if (0..buses.len()).any(was_set) {
            for bus in (0..buses.len()).filter(|&bus| !buses[bus].clock.is_paused()) {
                self.scheduler.wake_bus(bus);
            }
            self.queues.clock_was_set(&self.scene);
            for place in 0..self.voices.attached.len() {
                let voice = &self.voices.slots[self.voices.attached[place] as usize];
                let Some(index) = voice.source.map(|index| index as usize) else { continue };
                if was_set(self.scene.emitters[index].bus.into()) {
                    self.change(index, tick, |source, _| source.untold.clock = true);
                }
            }
        }
        self.old_buses = old;
    }

    fn refresh_sounds(&mut self, tick: Tick) {
        if self.scene.records.refresh() {
            for index in 0..self.scene.sources.len() {
                let source = &self.scene.sources[index];
                if self.scene.is_live(index)
                    && self.scene.records.all[source.record as usize].replaced
                    && !source.loading
                {
                    self.change(index, tick, Source::rebind);
                }
            }
        }
    }

    /// Sets going the sources that are new, resumed or loaded.
    fn admit(&mut self, tick: Tick) {
        self.each_on(List::Named, |it, index| it.change(index, tick, Source::read_named_frames));
        self.scheduler.retain(List::Named, &self.scene, |_| false);
        self.each_on(List::Cued, |it, index| {
            let source = &it.scene.sources[index];
            if source.loading {
                if it.scene.records.all[source.record as usize].has_failed() {
                    return it.end(index, EndReason::LoadFailed, tick.now, tick);
                }
                if it.scene.content(index).is_none() {
                    return;
                }
                it.scene.note_loaded(index);
                it.change(index, tick, Source::rebind);
            }
            if it.scene.sources[index].needs_admission() {
                let is_late = it.change(index, tick, Source::admit);
                it.late_starts += u64::from(is_late && it.scene.leader_of(index).is_none());
            }
        });
        self.each_on(List::Gliding, |it, index| it.change(index, tick, Source::glide));
        let sources = &self.scene.sources;
        self.scheduler.retain(List::Gliding, &self.scene, |index| sources[index].glides());
    }

    /// Times each queued source to begin where the one before it ends. Returns whether any moved.
    fn follow_queues(&mut self, tick: Tick) -> bool {
        let mut moved = false;
        self.measure_leaders(tick);
        while let Some(index) = self.queues.next(&self.scene) {
            if let Some(join) = self.queues.join(&self.scene, index, tick.now) {
                moved = true;
                self.change(index, tick, |source, at| match join {
                    Join::At { begin, overshoot } => {
                        source.move_begin(begin);
                        source.timeline.take_overshoot(overshoot);
                    }
                    Join::Now => source.start_now(at),
                });
                if !self.scene.is_pending(index, tick.now) {
                    self.scheduler.enlist(List::Cued, &self.scene, index);
                }
                if self.is_planning {
                    self.rations.expect(&self.scene, index, tick.now, due_until(tick));
                }
            }
            self.queues.done(&self.scene, index, tick.now);
        }
        moved
    }

    /// Lists the sources whose start is near, and moves those whose time has come to the index.
    fn take_due(&mut self, tick: Tick) {
        self.scheduler.take_starts(&self.scene, tick);
        let (scene, left) = (&self.scene, &mut self.buffer);
        self.scheduler.retain(List::Due, scene, |index| {
            let source = &scene.sources[index];
            let stays = source.is_running()
                && scene.is_pending(index, tick.now)
                && source.timeline.begin() <= scene.clock(index).at(due_until(tick));
            left.extend((!stays).then_some((0, 0, index)));
            stays
        });
        for place in 0..self.buffer.len() {
            let (.., index) = self.buffer[place];
            self.change(index, tick, |_, _| {});
            if !self.scene.is_pending(index, tick.now) {
                self.scheduler.enlist(List::Cued, &self.scene, index);
            }
        }
        self.buffer.clear();
    }

    /// Carries out the verdicts whose frames have been mixed.
    pub(super) fn catch_up(&mut self, tick: Tick) {
        let mut verdicts = std::mem::take(&mut self.rations.verdicts);
        for verdict in verdicts.drain(..verdicts.partition_point(|it| it.frame < tick.now)) {
            self.scene
                .live(verdict.source)
                .into_iter()
                .for_each(|it| self.enforce(it, verdict, tick));
        }
        self.rations.verdicts = verdicts;
    }

    /// Takes back the verdicts that are still to come, to be planned anew.
    fn close_plan(&mut self, tick: Tick) {
        self.catch_up(tick);
        while let Some(Verdict { source, ruling, .. }) = self.rations.verdicts.pop() {
            if let (Some(index), Ruling::Ends(_)) = (self.scene.live(source), ruling) {
                self.change(index, tick, |source, _| source.cut = None);
            }
        }
    }

    fn enforce(&mut self, index: usize, Verdict { frame, ruling, .. }: Verdict, tick: Tick) {
        match ruling {
            Ruling::Ends(reason) => self.end(index, reason, frame, tick),
            Ruling::Starts { is_heard } => {
                self.scene.sources[index].admitted_at = Some(frame);
                if is_heard {
                    self.rations.start_cooldowns(&self.scene, index, frame, tick);
                }
            }
        }
    }

    /// Applies limits to every start that is due. A cut may move a queue's later starts.
    fn ration(&mut self, tick: Tick) {
        for list in [List::Cued, List::Due] {
            for index in self.scheduler.iter(list, &self.scene) {
                self.rations.expect(&self.scene, index, tick.now, due_until(tick));
            }
        }
        if !self.rations.has_arrivals() {
            return;
        }
        self.hear_limited(tick);
        let audible = self.culler.limited(&mut self.scene, tick.now);
        self.rations.begin(&self.scene, audible, tick.now);
        self.is_planning = true;
        let mut seen = 0;
        while self.rations.rule(&self.scene, tick) {
            while let Some(&verdict) = self.rations.verdicts.get(seen) {
                let (index, Verdict { frame, ruling, .. }) =
                    (verdict.source.index as usize, verdict);
                if frame == tick.now {
                    self.rations.verdicts.swap_remove(seen);
                    self.enforce(index, verdict, tick);
                    continue;
                }
                if let Ruling::Ends(reason) = ruling {
                    self.change(index, tick, |source, _| source.cut = Some((frame, reason)));
                }
                seen += 1;
            }
            self.follow_queues(tick);
        }
        self.is_planning = false;
        self.rations.close();
        self.take_due(tick);
    }

    fn cull(&mut self, tick: Tick) {
        self.group_shrank = false;
        self.culler.cull(&mut self.scene, tick.now);
        self.hear_chosen(true, tick);
        while let Some(index) = self.culler.next_dropped(&self.scene) {
            self.end(index, EndReason::OverVirtualCap, tick.now, tick);
        }
        self.culler.choose_ahead(&self.scene, self.scheduler.iter(List::Due, &self.scene), tick);
        self.hear_chosen(false, tick);
    }

    /// After the cull, each cued source has a voice, waits on for one, or does as its cue says.
    fn dismiss(&mut self, tick: Tick) {
        self.each_on(List::Cued, |it, index| {
            let waits = it.is_waiting(index);
            let is_pending = it.scene.is_pending(index, tick.now);
            let source = &mut it.scene.sources[index];
            let fresh = std::mem::take(&mut source.fresh);
            if waits {
                if fresh {
                    it.change(index, tick, |source, _| source.waiting = true);
                }
                return;
            }
            source.was_real = false;
            // Whatever its cue says, a source must get as far as its start.
            match source.inaudible {
                _ if source.voice.is_some() || source.paused || is_pending => {}
                // A leader goes by its parts, and a part that is turned right down is not missed.
                _ if source.leads() || source.shaping.trim == 0.0 => {}
                Inaudible::KeepTime => {}
                Inaudible::Stop => it.end(index, EndReason::Inaudible, tick.now, tick),
                Inaudible::Pause => it.set_parked(index, true, tick),
            }
        });
        let mut scheduler = std::mem::take(&mut self.scheduler);
        scheduler.retain(List::Cued, &self.scene, |index| self.is_waiting(index));
        scheduler.put_to_sleep(&self.scene);
        self.scheduler = scheduler;
    }

    pub(super) fn set_parked(&mut self, index: usize, parked: bool, tick: Tick) {
        let index = self.scene.leader_of(index).unwrap_or(index);
        if self.scene.sources[index].leads() && self.scene.sources[index].parked == parked {
            return;
        }
        if self.change(index, tick, |source, _| std::mem::replace(&mut source.parked, parked))
            != parked
        {
            self.scene.sources[index].fresh = !parked && !self.scene.sources[index].leads();
            self.rations.note_change(index);
        }
    }

    /// Whether a cued source must wait for its sound, its stream, its group or its bus.
    fn is_waiting(&self, index: usize) -> bool {
        let source = &self.scene.sources[index];
        source.loading
            || self.voices.has_tape(source.voice)
            || source.voice.is_none() && self.scene.group_is_loading(index)
            || self.scene.clock(index).is_paused()
    }
}
