//! Turns the cull's choice into commands for the mixer, and takes in the mixer's reports.

use std::f32::consts::TAU;

use glam::Vec3;

use super::listeners::doppler_ratio;
use super::placement::{INSIDE_HEAD_M, Placement};
use super::source::Untold;
use super::{Late, Sources, Tick};
use crate::Easing;
use crate::audio::mixer::protocol::{Command, Report, Slot, Start, Timing, VoiceEdit};
use crate::audio::sound::Tape;

/// Air of the ordinary kind muffles as a filter at this frequency over the root of the distance.
const AIR_HZ_AT_ONE_METRE: f32 = 74_600.0;
const OCCLUDED_HZ: f32 = 600.0;

impl Sources {
    pub fn take_report(&mut self, report: Report, now: i64) {
        match report {
            Report::Ended(slot, _) => {
                if let Some(index) = self.voices.reclaim(slot) {
                    self.all[index as usize].voice = None;
                    // It may have been waiting for that voice to be replaced.
                    self.refile(index as usize, now);
                }
            }
            Report::Timing(slot, serial, timing) => {
                let Some(index) = self.voices.slots[slot as usize].source else { return };
                let source = &mut self.all[index as usize];
                if source.serial == serial && source.timing.playhead != timing.playhead {
                    source.timing = timing;
                    self.refile(index as usize, now);
                }
            }
            Report::Spent(_) => {}
        }
    }

    /// Fades out a source's voice, and returns whether it had one.
    pub(super) fn release_voice(&mut self, index: usize, now: i64) -> bool {
        let Some(slot) = self.all[index].voice.take() else { return false };
        self.voices.release(Some(slot));
        // Nothing works out Doppler shift for a source that is not heard.
        self.all[index].doppler_ratio = 1.0;
        self.retune(index, now, 0);
        true
    }

    pub(super) fn publish(&mut self, tick: Tick) {
        let now = tick.now;
        for listener in self.listeners.iter_mut().flatten() {
            listener.tracker.follow(listener.position, tick.dt);
        }
        for place in 0..self.voices.attached.len() {
            let index = self.voices.slots[self.voices.attached[place] as usize].source;
            if let Some(index) =
                index.filter(|&index| self.emitters[index as usize].chosen_in != self.ranking.pass)
            {
                self.release_voice(index as usize, now);
                self.fall_silent(index as usize, now);
            }
        }
        self.voices.tidy();

        let chosen = std::mem::take(&mut self.ranking.chosen);
        for &index in &chosen {
            self.fetch(index as usize, now);
        }
        for index in chosen.iter().map(|&index| index as usize) {
            let Some(mut slot) = self.all[index].voice else { continue };
            let starts = self.voices.slots[slot as usize].fetching.is_some()
                && self.is_ready_with_group(index, now);
            if starts {
                slot = self.start(index, slot, tick);
            }
            if self.voices.slots[slot as usize].started {
                self.place(index, slot, tick, !starts);
                self.tell(index, slot, tick);
            }
        }
        self.ranking.chosen = chosen;
    }

    /// Gets a slot and a tape for a source that lacks a voice or needs a new one.
    #[inline]
    fn fetch(&mut self, index: usize, now: i64) {
        let source = &mut self.all[index];
        if source.voice.is_some() && !source.untold.restart {
            return;
        }
        source.voice = source.voice.or_else(|| self.voices.attach(index));
        if let (Some(slot), Some(content)) =
            (source.voice, self.records.all[source.record as usize].content())
        {
            let tape = Tape::open(
                content,
                source.route,
                source.unrolled(now),
                &self.loaders,
                self.offline,
            );
            self.voices.slots[slot as usize].fetching = Some(tape);
            source.untold.restart = false;
        }
    }

    fn is_ready_with_group(&self, index: usize, now: i64) -> bool {
        let is_ready = |index: usize| {
            let source = &self.all[index];
            let tape =
                source.voice.and_then(|slot| self.voices.slots[slot as usize].fetching.as_ref());
            tape.is_none_or(|tape| tape.is_ready(source.unrolled(now)))
        };
        let Some(group) = self.group(self.all[index].group) else {
            return is_ready(index);
        };
        group.members.iter().all(|&member| is_ready(member as usize))
    }

    /// Starts a voice on the tape that was fetched, and gives its slot.
    fn start(&mut self, index: usize, mut slot: Slot, tick: Tick) -> Slot {
        let now = tick.now;
        let replaces = self.voices.slots[slot as usize].started;
        let old = slot;
        if replaces {
            let Some(new) = self.voices.attach(index) else { return old };
            self.voices.slots[new as usize].tracker = self.voices.slots[old as usize].tracker;
            slot = new;
        }
        let Some(tape) = self.voices.slots[old as usize].fetching.take() else { return old };
        self.voices.release(replaces.then_some(old));
        self.all[index].voice = Some(slot);
        self.shift_pitch(index, slot, Tick { glide_frames: 0, ..tick });

        let (source, emitter) = (&mut self.all[index], &self.emitters[index]);
        let was_halted = source.halted_at.is_some();
        source.resume(now);
        let begin = source.timing.begin.max(now);
        let on_time = !was_halted && source.timing.begin >= now && !replaces;
        let content = tape.content();
        let voice = &mut self.voices.slots[slot as usize];
        voice.started = true;
        voice.layout = content.layout;
        voice.downmix = content.channels > 1 && emitter.placed && source.shaping.spread == 0.0;
        let start = Start {
            bus: emitter.bus.into(),
            channels: content.channels as u8,
            downmix: voice.downmix,
            streamed: content.is_streamed() && !self.offline,
            length: source.route.len(),
            timing: Timing { begin, ..source.timing },
            volume: source.volume,
            midway: source.timing.playhead.frame_at(begin) > 0
                || replaces && source.timing.begin < now,
            waits: was_halted || on_time && source.late == Late::FromStart,
            scheduled: on_time,
            serial: source.serial,
            tape,
        };
        source.untold = Untold { stop: source.stop.to == 0.0, ..Untold::default() };
        self.voices.outbox.push(Command::Start(slot, start));
        self.refile(index, now);
        slot
    }

    /// Works out a voice's Doppler shift.
    fn shift_pitch(&mut self, index: usize, slot: Slot, tick: Tick) {
        let (emitter, shaping) = (&self.emitters[index], self.all[index].shaping);
        let mut ratio = 1.0;
        if shaping.doppler > 0.0 && emitter.placed {
            let mut tracker = self.voices.slots[slot as usize].tracker;
            tracker.follow(emitter.position, tick.dt);
            let velocity = shaping
                .velocity
                .map(|velocity| velocity * self.metres_per_unit)
                .or(tracker.velocity);
            if let (Some((listener, _)), Some(velocity)) = (self.hear(index), velocity) {
                let toward = (emitter.position - listener.position).normalize_or_zero();
                ratio = doppler_ratio(
                    toward,
                    listener.tracker.velocity.unwrap_or_default(),
                    velocity,
                    shaping.doppler,
                );
            }
            self.voices.slots[slot as usize].tracker = tracker;
        }
        if std::mem::replace(&mut self.all[index].doppler_ratio, ratio) != ratio {
            self.retune(index, tick.now, tick.glide_frames);
            self.refile(index, tick.now);
        }
    }

    /// Sends a voice's gains and filter, if they have changed.
    #[inline]
    fn place(&mut self, index: usize, slot: Slot, tick: Tick, glides: bool) {
        let source = &self.all[index];
        if glides && (source.shaping.doppler > 0.0 || source.doppler_ratio != 1.0) {
            self.shift_pitch(index, slot, tick);
        }
        let (source, emitter) = (&self.all[index], &self.emitters[index]);
        let shaping = &source.shaping;
        let gain = if source.muted { 0.0 } else { shaping.occlusion_gain() };
        let mut placement = Placement {
            direction: None,
            near_m: 1.0,
            gain,
            spread: shaping.spread,
            pan: shaping.pan,
        };
        let mut distance = 0.0;
        if emitter.placed {
            let heard = self.hear(index);
            let offset = heard.map_or(Vec3::ZERO, |(listener, _)| {
                listener.to_local * (emitter.position - listener.position)
            });
            distance = offset.length();
            placement.direction = Some(offset / distance.max(INSIDE_HEAD_M));
            placement.near_m = distance.clamp(INSIDE_HEAD_M, 1.0);
            placement.gain *= heard.map_or(0.0, |(_, gain)| gain);
        }
        let frames = if glides { tick.glide_frames } else { 0 };
        let voices = &mut self.voices;
        let voice = &mut voices.slots[slot as usize];
        if voice.placement.replace(placement) != Some(placement) {
            let (layout, channels) = (voice.layout, voice.layout.channels() as u8);
            let aim = if voices.binaural { placement.aim(layout) } else { None };
            let was_binaural = std::mem::replace(&mut voice.binaural, aim.is_some());
            if voice.binaural || was_binaural {
                voices.outbox.push(Command::Aim(slot, aim.unwrap_or_default(), frames));
            }
            let has_no_bed = voice.binaural && was_binaural && channels == 1;
            let placed_channels = if voice.downmix { 1 } else { channels };
            for channel in (0..placed_channels).filter(|_| !has_no_bed) {
                let gains = match aim {
                    Some(_) => placement.bed(&voices.speakers, channel.into(), layout),
                    None => placement.gains(&voices.speakers, channel.into(), layout),
                };
                voices
                    .outbox
                    .push(Command::Voice(slot, VoiceEdit::Gains { channel, gains, frames }));
            }
        }
        let coefficient =
            muffling(shaping.air * distance, shaping.occlusion, self.format.rate_hz());
        if std::mem::replace(&mut voice.muffle, coefficient) != coefficient {
            voices.outbox.push(Command::Voice(slot, VoiceEdit::Muffle { coefficient, frames }));
        }
        if voice.downmix && shaping.spread > 0.0 && voice.fetching.is_none() {
            self.all[index].untold.restart = true;
        }
    }

    /// Sends whatever else a voice has not been told.
    #[inline]
    fn tell(&mut self, index: usize, slot: Slot, tick: Tick) {
        let source = &mut self.all[index];
        let untold = source.untold;
        source.untold = Untold { restart: untold.restart, ..Untold::default() };
        // A voice that is about to be replaced has a playhead that is no longer the source's.
        let serial =
            source.serial.wrapping_sub(self.voices.slots[slot as usize].fetching.is_some().into());
        let mut send = |edit| self.voices.outbox.push(Command::Voice(slot, edit));
        if untold.timing {
            send(VoiceEdit::Retime { timing: source.timing, serial });
        }
        if untold.step {
            send(VoiceEdit::Step {
                target: source.timing.playhead.target(),
                frames: tick.glide_frames,
                serial,
            });
        }
        if untold.volume {
            let frames = source.volume.remaining(tick.now).max(self.format.declick_frames());
            let easing = if frames > self.format.declick_frames() {
                source.volume.easing
            } else {
                Easing::Linear
            };
            send(VoiceEdit::Volume { to: source.volume.to, frames, easing });
        }
        if untold.stop {
            send(VoiceEdit::FadeOut(source.stop));
        }
    }
}

/// The coefficient of two one-pole filters whose first roll-off matches air's and occlusion's.
#[inline]
fn muffling(metres_of_air: f32, occlusion: f32, rate_hz: u32) -> f32 {
    if metres_of_air == 0.0 && occlusion == 0.0 {
        return 1.0;
    }
    let delay_squared = |hz: f32| (rate_hz as f32 / (TAU * hz)).powi(2);
    let total = metres_of_air * delay_squared(AIR_HZ_AT_ONE_METRE)
        + occlusion.powi(3) * delay_squared(OCCLUDED_HZ);
    2.0 / (1.0 + (1.0 + 4.0 * total).sqrt())
}
