//! Turns a cue into a source.

use std::ops::RangeInclusive;

use super::cue::{Cue, When};
use super::emitter::{Emitter, Place, Role};
use super::limit::named_identity;
use super::source::{GroupKey, Moment, Source, Untold};
use super::timeline::Timeline;
use super::{SourceId, Sources};
use crate::Seconds;
use crate::audio::buses::clock::{Envelope, NEVER, TIME_BITS, bounded};
use crate::audio::cadence::Tick;
use crate::audio::mixer::playhead::FRACTION_BITS;

impl Sources {
    /// Plays a valid cue on a bus: under a reserved id, and as a script's leader, if those are given.
    pub fn play(
        &mut self,
        cue: &Cue,
        bus: usize,
        (reserved, script): (Option<SourceId>, Option<u32>),
        tick: Tick,
    ) -> SourceId {
        let index = self.insert(cue, bus, tick, |source, emitter| {
            source.id = reserved.unwrap_or_default();
            if script.is_some() {
                (source.span, source.group, source.loops_told) = (Some(NEVER), None, None);
                (source.rate_hz, emitter.role) = (tick.format.rate_hz(), Role::Leader);
            }
        });
        if let Some(script) = script {
            self.bands.add_leader(index, script, cue.event_key().unwrap_or_default());
            self.touch_leader(index);
        }
        if self.journal.is_some() {
            let time =
                if let When::At(time) = cue.when { time } else { tick.format.time_at(tick.now) };
            self.note(index, time, None);
        }
        for &(bus, gain) in cue.sends() {
            self.set_send(index, bus, gain);
        }
        if let When::After(before) = cue.when {
            self.queues.add(&self.scene, index, before);
        }
        self.change(index, tick, |source, at| {
            if let When::At(time) = cue.when {
                source.start_at(tick.format.frame_at(time), at);
            }
            source.id
        })
    }

    /// Puts a source in the table. It must then be changed, to be filed everywhere else.
    pub(super) fn insert(
        &mut self,
        cue: &Cue,
        bus: usize,
        tick: Tick,
        adjust: impl FnOnce(&mut Source, &mut Emitter),
    ) -> usize {
        self.plays = self.plays.wrapping_add(1);
        let mut emitter = Emitter {
            falloff: cue.falloff.clone(),
            position: cue.position.unwrap_or_default() * self.metres_per_unit,
            loudness: 0.0,
            place: Place::NOWHERE,
            ranked_in: 0,
            order: self.plays,
            bus: bus as u16,
            priority: cue.priority,
            moves: 0,
            placed: cue.position.is_some(),
            intricate: false,
            one_shot: false,
            role: Role::Lone,
        };
        let mut source = self.make(cue, bus, tick);
        adjust(&mut source, &mut emitter);
        if !source.leads() && (source.group.is_some() || cue.limits.counted().next().is_some()) {
            emitter.role = Role::Tied;
        }
        let index = self.scene.insert(emitter, source);
        self.scheduler.insert(index);
        index
    }

    fn make(&mut self, cue: &Cue, bus: usize, tick: Tick) -> Source {
        let records = &mut self.scene.records;
        let mut limits = cue.limits.clone();
        if limits.has_own() {
            limits.own.identity = cue.event_key().map_or_else(
                || {
                    let first = records.number_of(&cue.sounds()[0]);
                    records.all[first as usize].identity
                },
                |key| named_identity(!key),
            );
        }
        let (sound, record) = records.pick(cue.sounds(), &mut self.random);
        if self.voices.offline {
            sound.wait();
        }
        let mut between = |range: &RangeInclusive<f32>| match range.start() == range.end() {
            true => *range.start(),
            false => range.start() + (range.end() - range.start()) * self.random.f32(),
        };
        let (gain, pitch) = (between(&cue.volume), between(&cue.pitch));
        let content = records.hold(record, sound).content().map(|content| &**content);
        let clock = &self.scene.buses[bus].clock;
        let at = Moment { tick, clock, time: clock.at(tick.now), content };

        let rate_hz = content.map_or(tick.format.rate_hz(), |content| content.rate_hz);
        let (route, skipped) = (cue.looping.route(content), cue.skip.to_frames(rate_hz));
        let queued = matches!(cue.when, When::After(_));
        let rise = if cue.fade_in.duration > Seconds::ZERO { at.length_of(cue.fade_in) } else { 0 };
        let lead = Seconds::from(cue.lead.as_f64() / f64::from(pitch));
        Source {
            id: SourceId::default(),
            tag: cue.tag,
            record,
            group: cue.group.map(GroupKey::Named),
            span: None,
            limits,
            voice: None,
            untold: Untold::default(),
            looping: cue.looping,
            route,
            rate_hz,
            timeline: Timeline::new(
                if queued { NEVER } else { at.time },
                i128::from(skipped) << FRACTION_BITS,
                gain,
                (rise, cue.fade_in.easing),
            ),
            loops_told: cue.loop_events.then(|| route.wraps(skipped)),
            lead: bounded(i128::from(lead.to_frames(tick.format.rate_hz())) << TIME_BITS),
            stop: Envelope::steady(1.0),
            stop_held_at: None,
            start_frame: None,
            stop_frame: None,
            cut: None,
            admitted_at: None,
            ranked_volume: 0.0,
            sound_gain: 1.0,
            pitch,
            doppler_ratio: 1.0,
            shaping: cue.shaping,
            inaudible: cue.inaudible,
            late: cue.late,
            muted: cue.muted,
            has_sends: false,
            gliding: false,
            strained: false,
            loading: content.is_none(),
            paused: cue.paused,
            parked: false,
            waiting: !queued,
            fresh: false,
            scheduled: false,
            queued,
            was_real: false,
        }
    }
}
