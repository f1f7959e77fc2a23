//! Playing, stopping and changing sources.

use std::ops::Range;

use super::Audio;
use crate::audio::mixer::graph::MASTER;
use crate::audio::sound::route::ENDLESS;
use crate::audio::sources::shaping::Looping;
use crate::audio::sources::{Moment, Source};
use crate::audio::units::{is_gain, is_speed};
use crate::audio::{BusId, Cue, SourceId, SourceState};
use crate::{AudioTime, Fade, Seconds};

/// # Sources
impl Audio {
    /// Plays a [`Cue`] or a bare `&Sound`, from the next update on.
    ///
    /// The id can be dropped: the source ends by itself. A cue with a value out of range or a
    /// stale bus is rejected, and gives a stale id.
    pub fn play(&mut self, cue: impl Into<Cue>) -> SourceId {
        self.start("play", &cue.into(), None).unwrap_or_default()
    }

    /// Plays under an id from [`SourceId::unique`] that is not in use.
    pub fn play_as(&mut self, source: SourceId, cue: impl Into<Cue>) {
        if self
            .rejections
            .valid("play_as", source.is_reserved() && self.sources.find(source).is_none())
        {
            self.start("play_as", &cue.into(), Some(source));
        }
    }

    fn start(
        &mut self,
        call: &'static str,
        cue: &Cue,
        reserved: Option<SourceId>,
    ) -> Option<SourceId> {
        if cue.event_key().is_some() {
            let known = self.director.is_some().then_some(());
            self.rejections.found(call, known)?;
            return self.with_director(|director, audio| director.play(audio, cue, reserved))?;
        }
        let bus = self.check(call, cue)?;
        Some(self.sources.play(cue, bus, (reserved, None), self.tick()))
    }

    /// The index of a cue's bus, if the cue can be played.
    pub(super) fn check(&mut self, call: &'static str, cue: &Cue) -> Option<usize> {
        let bus = cue.bus.map_or(Some(MASTER), |bus| self.buses.index(bus));
        self.rejections.found(call, bus).filter(|_| self.rejections.valid(call, cue.is_valid()))
    }

    /// Lets a source come to its own end, as when a trigger is let go. An event leaves its loops,
    /// and plays its tail and its release. Any other source stops looping.
    pub fn release(&mut self, source: SourceId) {
        match self.script_of(source) {
            Some(script) => {
                _ = self.with_director(|director, audio| director.release(audio, script))
            }
            None => self.reroute("release", source, true, |it| it.passes = 1),
        }
    }

    /// Ends a source now, with a fade of 6 ms. One that has not begun is never heard.
    pub fn stop(&mut self, source: SourceId) {
        if let Some(index) = self.source("stop", source, true) {
            self.sources.stop(index, self.tick());
        }
    }

    /// Fades a source to silence, then ends it.
    pub fn fade_out(&mut self, source: SourceId, fade: impl Into<Fade>) {
        let fade = fade.into();
        self.change("fade_out", source, fade.is_valid(), |source, at| source.fade_out(fade, at));
    }

    /// Ends a source with a fade of 6 ms that reaches silence at `time`, or as soon after as it can.
    pub fn stop_at(&mut self, source: SourceId, time: AudioTime) {
        let (frame, valid) = (self.format.frame_at(time), time.elapsed().is_finite());
        self.change("stop_at", source, valid, |source, at| source.stop_at(frame, at));
    }

    /// Moves the start of a [scheduled](Cue::start_at) source. Once it has begun, this does nothing.
    pub fn reschedule(&mut self, source: SourceId, time: AudioTime) {
        let (frame, valid) = (self.format.frame_at(time), time.elapsed().is_finite());
        self.change("reschedule", source, valid, |source, at| source.reschedule(frame, at));
    }

    /// Holds a source where it is, with its start, its fades and its stop, or lets it go on. A
    /// paused source costs nothing per frame.
    pub fn set_paused(&mut self, source: SourceId, paused: bool) {
        self.change("set_paused", source, true, |source, at| source.set_paused(paused, at));
    }

    /// Silences a source, which keeps time. A muted source costs nothing per frame.
    pub fn set_muted(&mut self, source: SourceId, muted: bool) {
        self.change("set_muted", source, true, |source, _| source.set_muted(muted));
    }

    /// Sets a source's gain, 0 to 1,000, without a click. A lone change takes 6 ms. Changes that
    /// come frame after frame glide from one to the next.
    pub fn set_volume(&mut self, source: SourceId, gain: f32) {
        self.change("set_volume", source, is_gain(gain), |source, _| source.set_volume(gain));
    }

    /// Fades a source's gain. The mixer runs the fade, so it stays smooth through a hitch.
    pub fn fade_volume(&mut self, source: SourceId, gain: f32, fade: impl Into<Fade>) {
        let fade = fade.into();
        let valid = is_gain(gain) && fade.is_valid();
        self.change("fade_volume", source, valid, |source, at| source.fade_volume(gain, fade, at));
    }

    /// Sets a source's playback speed, 1/1,024 to 1,024, gliding over one frame. A sound plays at
    /// most 64 of its frames for each of the output's.
    pub fn set_pitch(&mut self, source: SourceId, ratio: f32) {
        self.change("set_pitch", source, is_speed(ratio), |source, _| source.set_pitch(ratio));
    }

    /// Glides a source's playback speed, evenly in octaves. Each update moves it on.
    pub fn fade_pitch(&mut self, source: SourceId, ratio: f32, fade: impl Into<Fade>) {
        let fade = fade.into();
        let valid = is_speed(ratio) && fade.is_valid();
        self.change("fade_pitch", source, valid, |source, at| source.fade_pitch(ratio, fade, at));
    }

    /// Sets the gain of one of a source's own [sends](Cue::send), adding it if it is new.
    pub fn set_source_send(&mut self, source: SourceId, bus: BusId, gain: f32) {
        let call = "set_source_send";
        if let Some(index) = self.source(call, source, is_gain(gain))
            && self.rejections.found(call, self.buses.index(bus)).is_some()
        {
            self.rejections.valid(call, self.sources.set_send(index, bus, gain));
        }
    }

    /// The gain of a source's own send to a bus. 0 if it has none there.
    pub fn source_send(&self, source: SourceId, bus: BusId) -> Option<f32> {
        Some(self.sources.send(self.sources.find(source)?, bus))
    }

    /// Sets a source's [priority](Cue::priority).
    pub fn set_priority(&mut self, source: SourceId, priority: u8) {
        if let Some(index) = self.source("set_priority", source, true) {
            self.sources.change_emitter(index, |emitter| emitter.priority = priority);
        }
    }

    /// Moves to a time from the start of the sound, with a short cross-fade. Past the end, a
    /// one-shot finishes and a loop wraps.
    pub fn seek(&mut self, source: SourceId, time: impl Into<Seconds>) {
        let time = time.into();
        let valid = time >= Seconds::ZERO && self.script_of(source).is_none();
        self.change("seek", source, valid, |source, at| source.seek(time, at));
    }

    /// Makes a source loop until stopped, or finish this pass and play on to the end.
    pub fn set_looping(&mut self, source: SourceId, looping: bool) {
        self.reroute("set_looping", source, true, |it| {
            it.passes = if looping { ENDLESS } else { 1 }
        });
    }

    /// Sets a source's [loop region](Cue::loop_region), in the sound's frames.
    pub fn set_loop_region(&mut self, source: SourceId, frames: Range<u64>) {
        self.reroute("set_loop_region", source, !frames.is_empty(), |it| it.set_region(frames));
    }

    /// Turns a source round where it stands.
    pub fn set_reversed(&mut self, source: SourceId, reverse: bool) {
        self.reroute("set_reversed", source, true, |it| it.reverse = reverse);
    }

    /// Whether a source is heard and, if not, why. `None` once it has ended.
    pub fn state(&self, source: SourceId) -> Option<SourceState> {
        Some(self.sources.state(self.sources.find(source)?, self.gauges.now()))
    }

    /// Whether a source exists and loops until it is stopped.
    pub fn is_looping(&self, source: SourceId) -> bool {
        self.sources.find(source).is_some_and(|index| self.sources.get(index).is_looping())
    }

    /// A source's [tag](Cue::tag).
    pub fn tag(&self, source: SourceId) -> Option<u64> {
        Some(self.sources.get(self.sources.find(source)?).tag)
    }

    /// How far into its sound a source is at [heard time](Self::heard_time), real or not.
    pub fn playhead(&self, source: SourceId) -> Option<Seconds> {
        self.as_heard(source).map(|(source, at)| source.playhead(at.time))
    }

    /// A source's RMS level at [heard time](Self::heard_time), times its volume but before
    /// distance and buses. It is known for virtual voices too, and so can open a jaw.
    pub fn loudness(&self, source: SourceId) -> Option<f32> {
        let heard = self.format.frame_at(self.clock.heard);
        Some(self.sources.loudness(self.sources.find(source)?, heard, self.tick()))
    }

    /// When a source will end if nothing changes. `None` while it loops, is paused or is loading.
    pub fn end_time(&self, source: SourceId) -> Option<AudioTime> {
        let frame = self.sources.end_frame(self.sources.find(source)?, self.gauges.now())?;
        Some(self.format.time_at(frame))
    }

    /// Whether a source waits for its start time or its turn, whatever else holds it.
    pub fn is_pending(&self, source: SourceId) -> bool {
        let index = self.sources.find(source);
        index.is_some_and(|index| self.sources.is_pending(index, self.gauges.now()))
    }

    fn as_heard(&self, source: SourceId) -> Option<(&Source, Moment<'_>)> {
        let (index, heard) = (self.sources.find(source)?, self.format.frame_at(self.clock.heard));
        Some((self.sources.get(index), self.sources.moment(index, heard, self.tick())))
    }

    fn change(
        &mut self,
        call: &'static str,
        source: SourceId,
        valid: bool,
        change: impl FnOnce(&mut Source, &Moment),
    ) {
        if let Some(index) = self.source(call, source, valid) {
            self.sources.change(index, self.tick(), change);
        }
    }

    fn reroute(
        &mut self,
        call: &'static str,
        source: SourceId,
        valid: bool,
        change: impl FnOnce(&mut Looping),
    ) {
        let valid = valid && self.script_of(source).is_none();
        self.change(call, source, valid, |source, at| source.reroute(change, at));
    }
}
