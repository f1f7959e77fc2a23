//! Playing, stopping and changing sources.

use std::ops::Range;

use super::Audio;
use crate::Fade;
use crate::audio::mixer::graph::MASTER;
use crate::audio::mixer::playhead::FRACTION_BITS;
use crate::audio::mixer::ramp::Ramp;
use crate::audio::sound::route::ENDLESS;
use crate::audio::sources::source::{Looping, Source};
use crate::audio::units::{is_gain, is_speed};
use crate::audio::{Cue, EndReason, SourceId, SourceState};
use crate::{AudioTime, Easing, Seconds};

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
        let bus = self
            .rejections
            .found(call, cue.bus.map_or(Some(MASTER), |bus| self.buses.index(bus)))?;
        self.rejections
            .valid(call, cue.is_valid())
            .then(|| self.sources.play(cue, bus, reserved, self.gauges.now()))
    }

    /// Ends a source now, with a fade of 6 ms. One that has not begun is never heard.
    pub fn stop(&mut self, source: SourceId) {
        if let Some(index) = self.source("stop", source, true) {
            self.sources.end(index, EndReason::Stopped, self.gauges.now());
        }
    }

    /// Fades a source to silence, then ends it.
    pub fn fade_out(&mut self, source: SourceId, fade: impl Into<Fade>) {
        let fade = fade.into();
        let frames = self.format.ramp_frames(fade.duration);
        self.change("fade_out", source, fade.is_valid(), |source, now| {
            source.stop.retarget(now, 0.0, frames, fade.easing);
            source.untold.stop = true;
        });
    }

    /// Ends a source with a fade of 6 ms that reaches silence at `time`, or as soon after as it can.
    pub fn stop_at(&mut self, source: SourceId, time: AudioTime) {
        let frames = self.format.declick_frames();
        let start = self.format.frame_at(time) - i64::from(frames);
        self.change("stop_at", source, time.elapsed().is_finite(), |source, now| {
            source.stop =
                Ramp::new(source.stop.at(now), 0.0, start.max(now), frames, Easing::Linear);
            source.untold.stop = true;
        });
    }

    /// Moves the start of a [scheduled](Cue::start_at) source. Once it has begun, this does nothing.
    pub fn reschedule(&mut self, source: SourceId, time: AudioTime) {
        let Some(index) = self.source("reschedule", source, time.elapsed().is_finite()) else {
            return;
        };
        let now = self.gauges.now();
        if self.sources.all[index].is_pending(now) || self.sources.all[index].scheduled {
            self.sources.schedule(
                index,
                time.max(self.format.time_at(now + self.sources.all[index].lead_frames)),
                now,
            );
            self.sources.refile(index, now);
        }
    }

    /// Holds a source where it is, or lets it go on. A paused source costs nothing per frame.
    pub fn set_paused(&mut self, source: SourceId, paused: bool) {
        self.change("set_paused", source, true, |source, _| source.paused = paused);
    }

    /// Silences a source, which keeps time. A muted source costs nothing per frame.
    pub fn set_muted(&mut self, source: SourceId, muted: bool) {
        self.change("set_muted", source, true, |source, _| source.muted = muted);
    }

    /// Sets a source's gain, 0 to 1,000, without a click.
    pub fn set_volume(&mut self, source: SourceId, gain: f32) {
        self.change("set_volume", source, is_gain(gain), |source, _| {
            source.untold.volume |= source.volume != Ramp::steady(gain);
            source.volume = Ramp::steady(gain);
        });
    }

    /// Fades a source's gain. The mixer runs the fade, so it stays smooth through a hitch.
    pub fn fade_volume(&mut self, source: SourceId, gain: f32, fade: impl Into<Fade>) {
        let fade = fade.into();
        let frames = self.format.ramp_frames(fade.duration);
        self.change("fade_volume", source, is_gain(gain) && fade.is_valid(), |source, now| {
            source.volume.retarget(source.local(now), gain, frames, fade.easing);
            source.untold.volume = true;
        });
    }

    /// Sets a source's playback speed, 1/1,024 to 1,024, gliding over one frame. A sound plays at
    /// most 64 of its frames for each of the output's.
    pub fn set_pitch(&mut self, source: SourceId, ratio: f32) {
        if let Some(index) = self.source("set_pitch", source, is_speed(ratio)) {
            self.sources.set_pitch(index, ratio, None, self.tick());
        }
    }

    /// Glides a source's playback speed, evenly in octaves. Each update moves it on.
    pub fn fade_pitch(&mut self, source: SourceId, ratio: f32, fade: impl Into<Fade>) {
        let (fade, tick) = (fade.into(), self.tick());
        if let Some(index) = self.source("fade_pitch", source, is_speed(ratio) && fade.is_valid()) {
            let (from, frames) =
                (self.sources.all[index].pitch.log2(), self.format.ramp_frames(fade.duration));
            let ramp = Ramp::new(from, ratio.log2(), tick.now, frames, fade.easing);
            self.sources.set_pitch(index, ratio, Some(ramp), tick);
        }
    }

    /// Sets a source's [priority](Cue::priority).
    pub fn set_priority(&mut self, source: SourceId, priority: u8) {
        if let Some(index) = self.source("set_priority", source, true) {
            self.sources.emitters[index].priority = priority;
            self.sources.reindex(index);
        }
    }

    /// Moves to a time from the start of the sound, with a short cross-fade. Past the end, a
    /// one-shot finishes and a loop wraps.
    pub fn seek(&mut self, source: SourceId, time: impl Into<Seconds>) {
        let time = time.into();
        self.change("seek", source, time >= Seconds::ZERO, |source, now| {
            let unrolled = source.route.unroll(time.to_frames(source.rate_hz));
            source.jump(now, |_| i128::from(unrolled) << FRACTION_BITS);
            // It goes on from there when its voice is ready, and not before.
            source.halted_at = Some(source.local(now));
        });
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
        let index = self.sources.find(source);
        index.is_some_and(|index| self.sources.all[index].looping.passes == ENDLESS)
    }

    /// A source's [tag](Cue::tag).
    pub fn tag(&self, source: SourceId) -> Option<u64> {
        Some(self.sources.all[self.sources.find(source)?].tag)
    }

    /// How far into its sound a source is at [heard time](Self::heard_time), real or not.
    pub fn playhead(&self, source: SourceId) -> Option<Seconds> {
        let source = &self.sources.all[self.sources.find(source)?];
        let last = source.route.len() - 1;
        let frame = source.route.run(self.heard_frame(source).min(last).max(0)).frame;
        Some(Seconds::from_frames(frame.unwrap_or_default(), source.rate_hz))
    }

    /// A source's RMS level at [heard time](Self::heard_time), times its volume but before
    /// distance and buses. It is known for virtual voices too, and so can open a jaw.
    pub fn loudness(&self, source: SourceId) -> Option<f32> {
        let source = &self.sources.all[self.sources.find(source)?];
        let content = self.sources.records.all[source.record as usize].content();
        let frame =
            source.route.run(self.heard_frame(source)).frame.filter(|_| source.halted_at.is_none());
        let level = content.zip(frame).map_or(0.0, |(content, frame)| content.loudness_at(frame));
        Some(level * source.volume.at(self.format.frame_at(self.clock.heard)))
    }

    /// When a source will end if nothing changes. `None` while it loops, is paused or is loading.
    pub fn end_time(&self, source: SourceId) -> Option<AudioTime> {
        let (frame, _) = self.sources.join(self.sources.find(source)?, self.gauges.now())?;
        Some(self.format.time_at(frame))
    }

    fn heard_frame(&self, source: &Source) -> i64 {
        let heard = self.format.frame_at(self.clock.heard);
        source.timing.playhead.frame_at(source.halted_at.unwrap_or(heard))
    }

    pub(super) fn change(
        &mut self,
        call: &'static str,
        source: SourceId,
        valid: bool,
        change: impl FnOnce(&mut Source, i64),
    ) {
        if let Some(index) = self.source(call, source, valid) {
            let now = self.gauges.now();
            change(&mut self.sources.all[index], now);
            self.sources.refile(index, now);
        }
    }

    fn reroute(
        &mut self,
        call: &'static str,
        source: SourceId,
        valid: bool,
        change: impl FnOnce(&mut Looping),
    ) {
        if let Some(index) = self.source(call, source, valid) {
            change(&mut self.sources.all[index].looping);
            self.sources.reroute(index, self.gauges.now());
        }
    }
}
