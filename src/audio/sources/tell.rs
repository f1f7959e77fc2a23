//! Turns a source's state, which is in its bus's time, into orders for its voice.

use super::cue::Late;
use super::emitter::Emitter;
use super::placement::Placement;
use super::source::{GroupKey, Moment, Source, Untold};
use super::voices::RealVoices;
use crate::audio::mixer::halls::inlet::Feeds;
use crate::audio::mixer::kernels::{LEAST_HIGH_PASS, Resampler};
use crate::audio::mixer::orders::{Fader, Slot, Start, Timing, Tone, VoiceEdit};
use crate::audio::mixer::playhead::FRACTION_BITS;
use crate::audio::mixer::protocol::Command;
use crate::audio::mixer::ramp::Ramp;
use crate::audio::sound::{Speaker, Tape};

impl RealVoices {
    /// Whether the only way for a voice to follow its source is to cross-fade into a new one.
    #[inline]
    pub(super) fn must_restart(&self, slot: Slot, source: &Source, at: &Moment) -> bool {
        let (voice, untold, now) = (&self.slots[slot as usize], source.untold, at.tick.now);
        if !voice.started || voice.fetching.is_some() {
            return untold.restart;
        }
        // The mixer moves no start that has begun to ring, and joins no sound midway unasked.
        let is_stuck = (untold.begin || untold.clock)
            && voice.first_frame >= now
            && (voice.rings_from < now || at.clock.reaches(source.timeline.begin()) < now);
        untold.restart || untold.lag || is_stuck
    }

    pub(super) fn start(
        &mut self,
        slot: Slot,
        tape: Tape,
        replaces: bool,
        (source, emitter, at): (&mut Source, &mut Emitter, Moment),
    ) {
        let (now, content, timing) = (at.tick.now, tape.content(), timing_of(source, &at));
        let missed = at.clock.reaches(source.timeline.begin()) < now;
        let on_time = !source.fresh && !missed && !replaces;
        let voice = &mut self.slots[slot as usize];
        voice.started = true;
        voice.layout = content.layout;
        voice.downmix = content.channels > 1
            && emitter.placed
            && source.shaping.spread == 0.0
            && content.layout.ambisonics.is_none();
        (voice.rings_from, voice.first_frame) = (timing.begin, timing.playhead.anchor);
        let start = Start {
            bus: emitter.bus.into(),
            channels: content.channels as u8,
            downmix: voice.downmix,
            streamed: content.is_streamed() && !self.offline,
            length: source.route.len(),
            timing,
            volume: source.timeline.volume.ramp(at.clock, now),
            rise: rise_of(source, &at),
            midway: source.timeline.unrolled(at.time) > 0 || replaces && missed,
            waits: source.fresh || on_time && source.late == Late::FromStart,
            scheduled: on_time,
            serial: voice.serial,
            tape,
        };
        source.untold = Untold { stop: source.stop.to == 0.0, ..Untold::default() };
        self.outbox.push(Command::Start(slot, start));
    }

    /// Sends a voice's gains, if they have changed, to glide over so many frames.
    #[inline]
    pub(super) fn place(&mut self, slot: Slot, placement: Placement, frames: u32) {
        let voice = &mut self.slots[slot as usize];
        if voice.placement.replace(placement) != Some(placement) {
            let (layout, channels) = (voice.layout, voice.layout.channels() as u8);
            let aim = if self.binaural { placement.aim(layout) } else { None };
            let was_binaural = std::mem::replace(&mut voice.binaural, aim.is_some());
            if voice.binaural || was_binaural {
                self.outbox.push(Command::Aim(slot, aim.unwrap_or_default(), frames));
            }
            let has_no_bed = voice.binaural && was_binaural && channels == 1;
            let placed_channels = if voice.downmix { 1 } else { channels };
            for channel in (0..placed_channels).filter(|_| !has_no_bed) {
                let gains = match aim {
                    Some(_) => placement.bed(&self.speakers, channel.into(), layout),
                    None => {
                        let outputs = self.format.channels();
                        placement.gains(&self.speakers, outputs, channel.into(), layout)
                    }
                };
                self.outbox.push(Command::Voice(slot, VoiceEdit::Gains { channel, gains, frames }));
            }
        }
    }

    /// The same for its filters.
    #[inline]
    pub(super) fn filter(&mut self, slot: Slot, tone: Tone, frames: u32) {
        let voice = &mut self.slots[slot as usize];
        // A filter that is thrown open lets go of its delay all at once, which is heard as a chirp.
        let most = if frames > 0 { 4.0 * voice.tone.low_pass } else { 1.0 };
        let least = if frames > 0 && voice.tone.high_pass > LEAST_HIGH_PASS {
            voice.tone.high_pass / 4.0
        } else {
            0.0
        };
        let tone = Tone { low_pass: tone.low_pass.min(most), high_pass: tone.high_pass.max(least) };
        if std::mem::replace(&mut voice.tone, tone) != tone {
            self.outbox.push(Command::Voice(slot, VoiceEdit::Tone { tone, frames }));
        }
    }

    /// Sends what a voice feeds to rooms, if that has changed by enough to hear.
    #[inline]
    pub(super) fn feed(&mut self, slot: Slot, mut feeds: Feeds, frames: u32) {
        let voice = &mut self.slots[slot as usize];
        // Several channels are summed, as they are for a point.
        let layout = voice.layout;
        let share = match layout.ambisonics {
            Some(kind) => kind.pattern(0).all_round,
            None => {
                ((layout.channels() - usize::from(layout.has(Speaker::Lfe))).max(1) as f32).recip()
            }
        };
        feeds.iter_mut().for_each(|feed| feed.1 *= share);
        let differs = |(new, old): (&(u8, f32), &(u8, f32))| {
            new.0 != old.0 || (new.1 - old.1).abs() > 0.02 * new.1
        };
        if voice.started && feeds.iter().zip(&voice.feeds).any(differs) {
            voice.feeds = feeds;
            self.outbox.push(Command::Voice(slot, VoiceEdit::Feeds { feeds, frames }));
        }
    }

    /// Sends the levels of a voice's sends, if they have changed.
    pub(super) fn send(
        &mut self,
        slot: Slot,
        sends: impl Iterator<Item = (u16, f32)>,
        frames: u32,
    ) {
        let told = self.slots[slot as usize].sends.iter_mut();
        for ((told, (bus, gain)), place) in told.zip(sends).zip(0..) {
            if std::mem::replace(told, (bus, gain)) != (bus, gain) {
                self.outbox
                    .push(Command::Voice(slot, VoiceEdit::Send { place, bus, gain, frames }));
            }
        }
    }

    #[inline]
    pub(super) fn is_told(&self, slot: Slot, source: &Source) -> bool {
        source.untold == Untold::default()
            && self.slots[slot as usize].cut == source.cut.map(|(frame, _)| frame)
    }

    /// Sends whatever else a voice has not been told.
    pub(super) fn tell(&mut self, slot: Slot, source: &mut Source, at: &Moment) {
        let (voice, untold, now) = (&mut self.slots[slot as usize], source.untold, at.tick.now);
        source.untold = Untold { restart: untold.restart, ..Untold::default() };
        let mut send = |edit| self.outbox.push(Command::Voice(slot, edit));
        let (volume, moved) = (source.timeline.volume, untold.begin || untold.clock);
        if untold.level {
            let frames = voice.cadence.glide_frames(at.tick).max(at.tick.format.declick_frames());
            send(VoiceEdit::Volume { to: volume.to, frames });
        } else if untold.volume || untold.clock && volume.end() > at.time {
            send(VoiceEdit::Fade(Fader::Volume, volume.ramp(at.clock, now)));
        }
        if moved && source.timeline.rise().end() > at.time {
            send(VoiceEdit::Fade(Fader::Rise, rise_of(source, at)));
        }
        if untold.stop || untold.clock && source.stop.to == 0.0 {
            send(VoiceEdit::Fade(Fader::Stop, stop_of(source, at)));
        }
        let cut = source.cut.map(|(frame, _)| frame);
        if std::mem::replace(&mut voice.cut, cut) != cut {
            send(VoiceEdit::Cut(cut));
        }
        if !moved && !untold.step {
            return;
        }
        voice.serial = voice.serial.wrapping_add(1);
        let (timing, serial) = (timing_of(source, at), voice.serial);
        if voice.rings_from >= now {
            (voice.rings_from, voice.first_frame) = (timing.begin, timing.playhead.anchor);
            send(VoiceEdit::Retime { timing, serial });
        }
        // The mixer may have begun it meanwhile, and then takes only this.
        let playhead = timing.playhead;
        let frames = (playhead.glide_end() - playhead.anchor) as u32;
        let from = playhead.motion(playhead.anchor).step;
        send(VoiceEdit::Step { from, to: playhead.target(), frames, serial });
    }
}

fn timing_of(source: &Source, at: &Moment) -> Timing {
    let mut timing = source.timeline.timing(at.clock, at.tick.now);
    let may_join = source.queued || matches!(source.group, Some(GroupKey::Led(_)));
    if may_join && source.timeline.unrolled(at.time) == 0 {
        // The two resamplers ring across the join, and sum to what one would have made.
        let step = timing.playhead.target();
        let ringing = ((Resampler::reach(step) << FRACTION_BITS) / step).min(4_096);
        timing.begin = (timing.begin - ringing).max(at.tick.now);
    }
    timing
}

fn rise_of(source: &Source, at: &Moment) -> Ramp {
    let ramp = source.timeline.rise().ramp(at.clock, at.tick.now);
    Ramp { frames: ramp.frames.max(at.tick.format.declick_frames()), ..ramp }
}

/// It reaches silence on its frame, and starts soon enough not to click.
fn stop_of(source: &Source, at: &Moment) -> Ramp {
    let ramp = source.stop.ramp(at.clock, at.tick.now);
    let frames = ramp.frames.max(at.tick.format.declick_frames());
    Ramp { start: ramp.end() - i64::from(frames), frames, ..ramp }
}
