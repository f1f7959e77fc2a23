//! Turns a cue into a source.

use std::ops::RangeInclusive;

use super::cue::{Cue, Late, Steal, When};
use super::index::Place;
use super::source::{Emitter, Source, Untold};
use super::{Group, SourceId, Sources};
use crate::audio::mixer::playhead::{FRACTION_BITS, Playhead, UNIT_STEP};
use crate::audio::mixer::protocol::Timing;
use crate::audio::mixer::ramp::Ramp;
use crate::audio::{AudioEvent, EndReason, Sound};
use crate::{AudioTime, Seconds};

impl Sources {
    /// Plays a valid cue on a bus, under a reserved id if one is given.
    pub fn play(
        &mut self,
        cue: &Cue,
        bus: usize,
        reserved: Option<SourceId>,
        now: i64,
    ) -> SourceId {
        let counted = (cue.limit.is_some() || cue.cooldown > Seconds::ZERO)
            .then(|| self.records.number_of(&cue.sounds()[0]));
        let start = match cue.when {
            When::At(time) => self.format.frame_at(time),
            When::Now | When::After(_) => now,
        };
        if counted.is_some_and(|record| self.refuses(cue, record, start)) {
            let (source, time) =
                (reserved.unwrap_or_else(SourceId::unique), self.format.time_at(now));
            self.events.push(AudioEvent::Ended {
                source,
                tag: cue.tag,
                reason: EndReason::Refused,
                time,
            });
            return source;
        }

        let raw = self.ids.allocate();
        let (index, id) = (raw.index as usize, reserved.unwrap_or(SourceId(raw)));
        self.reserved_ids.extend(reserved.map(|id| (id, raw.index)));
        let (emitter, source) = self.make(cue, id, bus, now);
        if index == self.all.len() {
            self.emitters.push(emitter);
            self.all.push(source);
        } else {
            (self.emitters[index], self.all[index]) = (emitter, source);
        }
        match cue.when {
            When::Now => {}
            When::At(time) => self.schedule(index, time, now),
            When::After(before) => self.queued.push((raw, before)),
        }
        if let Some(number) = cue.group {
            match self.groups.iter_mut().find(|group| group.number == number) {
                Some(group) => group.members.push(raw.index),
                None => self.groups.push(Group { number, members: vec![raw.index] }),
            }
        }
        self.enlist(index);
        self.refile(index, now);
        if let Some(record) = counted {
            self.count(cue, index, record, start, now);
        }
        id
    }

    fn make(&mut self, cue: &Cue, id: SourceId, bus: usize, now: i64) -> (Emitter, Source) {
        let (sound, record) = self.pick(cue.sounds());
        if self.offline {
            sound.wait();
        }
        let mut between = |range: &RangeInclusive<f32>| match range.start() == range.end() {
            true => *range.start(),
            false => range.start() + (range.end() - range.start()) * self.random.f32(),
        };
        let (gain, pitch) = (between(&cue.volume), between(&cue.pitch));
        let content = self.records.hold(record, sound).content();
        let rate_hz = content.map_or(self.format.rate_hz(), |content| content.rate_hz);
        let route = cue.looping.route(content.map(|content| &**content));
        let skipped = cue.skip.to_frames(rate_hz);
        let playhead = Playhead::new(now, i128::from(skipped) << FRACTION_BITS, UNIT_STEP);
        let volume = match cue.fade_in.duration {
            Seconds::ZERO => Ramp::steady(gain),
            duration => {
                Ramp::new(0.0, gain, now, self.format.ramp_frames(duration), cue.fade_in.easing)
            }
        };
        let emitter = Emitter {
            falloff: cue.falloff.clone(),
            position: cue.position.unwrap_or_default() * self.metres_per_unit,
            loudness: 0.0,
            place: Place::NOWHERE,
            ranked_in: 0,
            chosen_in: 0,
            bus: bus as u16,
            priority: cue.priority,
            moves: 0,
            placed: cue.position.is_some(),
            intricate: false,
            one_shot: false,
        };
        let mut source = Source {
            id,
            tag: cue.tag,
            record,
            limited_by: None,
            group: cue.group,
            voice: None,
            untold: Untold::default(),
            looping: cue.looping,
            route,
            rate_hz,
            timing: Timing { begin: now, playhead },
            serial: 0,
            halted_at: Some(now),
            timer: i64::MAX,
            loops_told: cue.loop_events.then(|| route.wraps(skipped)),
            lead_frames: Seconds::from(
                cue.lead.as_f64() / f64::from(pitch * self.buses[bus].speed),
            )
            .to_frames(self.format.rate_hz()),
            volume,
            ranked_volume: 0.0,
            stop: Ramp::steady(1.0),
            pitch,
            doppler_ratio: 1.0,
            shaping: cue.shaping,
            inaudible: cue.inaudible,
            late: cue.late,
            muted: cue.muted,
            paused: cue.paused,
            loading: content.is_none(),
            awaiting: matches!(cue.when, When::After(_)),
            scheduled: false,
            parked: false,
            cued: false,
            due: false,
        };
        let step = self.step_of(&source, bus);
        source.timing.playhead.retarget(now, step, 0);
        (emitter, source)
    }

    /// Picks any sound but the one of these that was picked last.
    fn pick<'a>(&mut self, sounds: &'a [Sound]) -> (&'a Sound, u32) {
        let [_, _, ..] = sounds else { return (&sounds[0], self.records.number_of(&sounds[0])) };
        let mut last_pick = |sound| {
            let record = self.records.number_of(sound);
            self.records.all[record as usize].last_pick
        };
        let picks = sounds.iter().map(&mut last_pick).zip(0..).filter(|&(pick, _)| pick > 0);
        let choice = match picks.max() {
            Some((_, last)) => (last + self.random.usize(1..sounds.len())) % sounds.len(),
            None => self.random.usize(..sounds.len()),
        };
        let record = self.records.number_of(&sounds[choice]);
        self.plays += 1;
        self.records.all[record as usize].last_pick = self.plays;
        (&sounds[choice], record)
    }

    fn refuses(&self, cue: &Cue, record: u32, start: i64) -> bool {
        let record = &self.records.all[record as usize];
        let full =
            |(limit, steal)| limit == 0 || steal == Steal::Refuse && record.limited.len() >= limit;
        cue.limit.is_some_and(full) || cue.cooldown > Seconds::ZERO && start < record.cool_from
    }

    /// Starts the cooldown, and ends whatever is past the limit.
    fn count(&mut self, cue: &Cue, index: usize, number: u32, start: i64, now: i64) {
        let record = &mut self.records.all[number as usize];
        if cue.cooldown > Seconds::ZERO {
            record.cool_from = start + cue.cooldown.to_frames(self.format.rate_hz());
        }
        let Some((limit, steal)) = cue.limit else { return };
        record.limited.push(index as u32);
        self.all[index].limited_by = Some(number);
        while let limited = &self.records.all[number as usize].limited
            && limited.len() > limit
        {
            let audibility = |&index: &u32| self.audibility(index as usize, now).to_bits();
            let quietest =
                limited.iter().copied().min_by_key(audibility).filter(|_| steal == Steal::Quietest);
            self.end(quietest.unwrap_or(limited[0]) as usize, EndReason::Stolen, now);
        }
    }

    /// Moves the start of a source that has not begun.
    pub fn schedule(&mut self, index: usize, time: AudioTime, now: i64) {
        let source = &mut self.all[index];
        source.resume(now);
        source
            .delay(self.format.frame_at(time) - source.lead_frames - source.timing.playhead.anchor);
        (source.scheduled, source.untold.timing) = (true, true);
        // Its time stops at once, so that a change made before the cull applies from its start.
        if source.late == Late::FromStart && source.timing.begin < now && source.voice.is_none() {
            source.halted_at = Some(source.timing.begin);
            self.late_starts += 1;
        }
    }
}
