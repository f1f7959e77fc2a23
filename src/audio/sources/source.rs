//! One source, and the changes that it can go through. It knows nothing of other sources.

use super::cue::{Inaudible, Late};
use super::id::SourceId;
use super::limit::Limits;
use super::shaping::{Looping, Shaping};
use super::timeline::Timeline;
use crate::audio::EndReason;
use crate::audio::buses::clock::{BusClock, BusTime, Envelope, NEVER, TIME_BITS, bus_frames};
use crate::audio::cadence::Tick;
use crate::audio::mixer::orders::Slot;
use crate::audio::mixer::playhead::{FRACTION_BITS, MAX_STEP, STEPS, UNIT_STEP};
use crate::audio::sound::Content;
use crate::audio::sound::route::{ENDLESS, Route};
use crate::{Easing, Fade, Seconds};

/// When a change is made, and what a source needs to know of the world then.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub tick: Tick,
    /// Its bus's clock, and what that reads.
    pub clock: &'a BusClock,
    pub time: BusTime,
    /// `None` while its sound is loading.
    pub content: Option<&'a Content>,
}

impl Moment<'_> {
    /// A fade's length on the bus's clock. It never takes so few of the mixer's frames as to click.
    pub(super) fn length_of(&self, fade: Fade) -> BusTime {
        let format = self.tick.format;
        let frames = match fade.duration.to_frames(format.rate_hz()) {
            short if short < format.declick_frames().into() => short,
            _ => format.ramp_frames(fade.duration).into(),
        };
        bus_frames(frames).max(self.clock.length_of(format.declick_frames().into()))
    }
}

/// What a real voice has yet to be told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Untold {
    /// The volume was set, or sent fading.
    pub level: bool,
    pub volume: bool,
    pub stop: bool,
    pub step: bool,
    pub begin: bool,
    /// Its bus's clock was set, so all that is timed falls on other frames.
    pub clock: bool,
    /// Its time stood still while the voice played on.
    pub lag: bool,
    /// The voice plays the wrong frames, and must cross-fade into a new one.
    pub restart: bool,
}

/// Names sources that are real together or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum GroupKey {
    /// By a number of the game's.
    Named(u32),
    /// They are the parts of the leader at this index.
    Led(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The id that the game knows it by.
    pub id: SourceId,
    pub tag: u64,
    pub(super) record: u32,
    pub(super) group: Option<GroupKey>,
    /// For a leader, how long it plays: [`NEVER`] while that is not known.
    pub(super) span: Option<BusTime>,
    pub(super) limits: Limits,
    pub(super) voice: Option<Slot>,
    pub(super) untold: Untold,

    pub(super) looping: Looping,
    pub(super) route: Route,
    /// The rate of the frames that the playhead counts.
    pub(super) rate_hz: u32,
    pub(super) timeline: Timeline,
    /// How many loop events it has raised, if it raises them.
    pub(super) loops_told: Option<i64>,
    /// How long before its start time it begins.
    pub(super) lead: BusTime,
    /// Falls to 0 where the source is to stop.
    pub(super) stop: Envelope,
    /// Where a pause caught the stop. A stop that is given during a pause runs on.
    pub(super) stop_held_at: Option<BusTime>,
    /// Frames that the game has named since the last update. They are read off the bus's clock
    /// again once this frame's pause and speed are known.
    pub(super) start_frame: Option<i64>,
    pub(super) stop_frame: Option<i64>,
    /// The frame at which a limit is to end it, as things stand.
    pub(super) cut: Option<(i64, EndReason)>,

    /// The volume that the emitter's loudness stands for.
    pub(super) ranked_volume: f32,
    /// What brings its sound to its target loudness.
    pub(super) sound_gain: f32,
    pub(super) pitch: f32,
    pub(super) doppler_ratio: f32,
    pub(super) shaping: Shaping,

    pub(super) inaudible: Inaudible,
    pub(super) late: Late,
    pub(super) muted: bool,
    pub(super) has_sends: bool,
    pub(super) gliding: bool,
    /// At its bus's speed, its pitch is past what a voice can play, and is held back.
    pub(super) strained: bool,
    pub(super) loading: bool,
    /// Its time stands still while the game has it paused, while it is parked for want of a real
    /// voice, and while it waits for an update to set it going.
    pub(super) paused: bool,
    pub(super) parked: bool,
    pub(super) waiting: bool,
    /// This update set it going, so its voice must not skip into it.
    pub(super) fresh: bool,
    /// The game asked for its very start time, and no update has seen it since.
    pub(super) scheduled: bool,
    /// It starts where another source ends.
    pub(super) queued: bool,
    /// The frame at which its limits let it start.
    pub(super) admitted_at: Option<i64>,
    /// It had a real voice when its bus was paused.
    pub(super) was_real: bool,
}

/// What the game can do to a source.
impl Source {
    pub fn set_paused(&mut self, paused: bool, at: &Moment) {
        match (std::mem::replace(&mut self.paused, paused), paused) {
            (false, true) => self.stop_held_at = (self.stop.to == 0.0).then_some(at.time),
            (true, false) => {
                self.stop.start += self.stop_held_at.take().map_or(0, |held_at| at.time - held_at);
                self.waiting = true;
            }
            _ => {}
        }
    }

    pub fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
    }

    pub fn set_volume(&mut self, gain: f32) {
        let level = Envelope::steady(gain);
        if std::mem::replace(&mut self.timeline.volume, level) != level {
            (self.untold.level, self.untold.volume) = (true, false);
        }
    }

    pub fn fade_volume(&mut self, gain: f32, fade: Fade, at: &Moment) {
        let own = self.timeline.own(at.time);
        self.timeline.volume.retarget(own, gain, at.length_of(fade), fade.easing);
        self.note_fade();
    }

    pub(super) fn note_fade(&mut self) {
        // One ramp cannot both jump to a level and fade on from it, but a new voice can.
        self.untold.restart |= std::mem::take(&mut self.untold.level) && self.voice.is_some();
        self.untold.volume = true;
    }

    pub fn set_pitch(&mut self, ratio: f32) {
        (self.pitch, self.gliding) = (ratio, false);
    }

    pub fn fade_pitch(&mut self, ratio: f32, fade: Fade, at: &Moment) {
        self.timeline.pitch = Envelope {
            from: self.pitch.log2(),
            to: ratio.log2(),
            start: self.timeline.own(at.time),
            length: at.length_of(fade),
            easing: fade.easing,
        };
        self.gliding = true;
    }

    pub fn fade_out(&mut self, fade: Fade, at: &Moment) {
        let from = self.leave_stop(at);
        let length = at.length_of(fade);
        self.stop = Envelope { from, to: 0.0, start: at.time, length, easing: fade.easing };
    }

    pub fn stop_at(&mut self, frame: i64, at: &Moment) {
        let from = self.leave_stop(at);
        let soonest = at.tick.now + i64::from(at.tick.format.declick_frames());
        let end = at.clock.ahead(at.tick.now, frame.max(soonest));
        // A fade that is under way goes on, to reach silence then.
        let start = if from < 1.0 { at.time } else { end };
        self.stop = Envelope { from, to: 0.0, start, length: end - start, easing: Easing::Linear };
        self.stop_frame = Some(frame);
    }

    /// Gives up the stop that it had, and gives the level that that had come to.
    fn leave_stop(&mut self, at: &Moment) -> f32 {
        let declick = at.clock.length_of(at.tick.format.declick_frames().into());
        // The voice is already fading for a stop that no longer comes.
        self.untold.restart |= !self.untold.stop
            && self.stop.length == 0
            && (at.time..at.time + declick).contains(&self.stop.start);
        (self.stop_frame, self.untold.stop) = (None, true);
        self.stop.at(self.stop_held_at.take().unwrap_or(at.time))
    }

    /// Moves the start of a source that has not begun, to no sooner than it can still make.
    pub fn reschedule(&mut self, frame: i64, at: &Moment) {
        if self.scheduled || self.timeline.is_pending(at.time) {
            let lead_frames = (self.lead + at.clock.length_of(1) - 1) / at.clock.length_of(1);
            self.start_at(frame.max(at.tick.now.saturating_add(lead_frames)), at);
        }
    }

    pub fn seek(&mut self, time: Seconds, at: &Moment) {
        let unrolled = self.route.unroll(time.to_frames(self.rate_hz));
        if self.scheduled && !self.timeline.is_pending(at.time) {
            (self.scheduled, self.start_frame) = (false, None);
        }
        self.jump(at, |_| i128::from(unrolled) << FRACTION_BITS);
        // It goes on from there when its voice is ready, and not before.
        self.waiting = true;
    }

    /// Changes how it loops, and leaves it on the frame of its sound that it had reached.
    pub fn reroute(&mut self, change: impl FnOnce(&mut Looping), at: &Moment) {
        change(&mut self.looping);
        let route = self.looping.route(at.content);
        if route != self.route {
            let unrolled = self.timeline.unrolled(self.changes_from(at));
            let frame = std::mem::replace(&mut self.route, route).run(unrolled).frame;
            let to = match unrolled {
                0 => 0,
                _ => frame.map_or(route.len(), |frame| route.unroll(frame)),
            };
            self.jump(at, |position| position + (i128::from(to - unrolled) << FRACTION_BITS));
        }
    }

    pub fn shaping(&self) -> Shaping {
        self.shaping
    }

    pub fn target_volume(&self) -> f32 {
        self.timeline.volume.to
    }

    pub fn target_pitch(&self) -> f32 {
        if self.gliding { self.timeline.pitch.to.exp2() } else { self.pitch }
    }

    pub fn is_set_paused(&self) -> bool {
        self.paused
    }

    pub fn loop_region(&self) -> Option<std::ops::Range<u64>> {
        self.looping.region.map(|(start, end)| start as u64..end as u64)
    }

    pub fn is_reversed(&self) -> bool {
        self.looping.reverse
    }

    pub fn is_set_muted(&self) -> bool {
        self.muted
    }

    pub fn leads(&self) -> bool {
        self.span.is_some()
    }

    pub(super) fn set_endless(&mut self, is_endless: bool) {
        self.looping.passes = if is_endless { ENDLESS } else { 1 };
    }

    pub fn is_looping(&self) -> bool {
        self.looping.passes == ENDLESS
    }

    /// How far into its sound it is at a time on its bus's clock.
    pub fn playhead(&self, time: BusTime) -> Seconds {
        if self.leads() {
            let frames = self.elapsed(time).unwrap_or(0).max(0) >> TIME_BITS;
            return Seconds::from_frames(frames, self.rate_hz);
        }
        let unrolled = self.timeline.frame_at(self.timeline.own(time));
        let frame = self.route.run(unrolled.min(self.route.len() - 1).max(0)).frame;
        Seconds::from_frames(frame.unwrap_or_default(), self.rate_hz)
    }

    /// Its sound's level, times its own volume.
    pub fn loudness(&self, at: &Moment) -> f32 {
        let runs = !self.timeline.is_held() && !at.clock.is_paused();
        let frame = self.route.run(self.timeline.frame_at(at.time)).frame.filter(|_| runs);
        let level =
            at.content.zip(frame).map_or(0.0, |(content, frame)| content.loudness_at(frame));
        level
            * self.sound_gain
            * self.shaping.trim
            * self.timeline.volume.at(at.time)
            * self.timeline.rise().at(at.time)
    }
}

/// What an update does to a source.
impl Source {
    pub(super) fn start_at(&mut self, frame: i64, at: &Moment) {
        (self.waiting, self.parked) = (false, false);
        self.timeline.resume(at.time);
        self.move_begin(at.clock.ahead(at.tick.now, frame) - self.lead);
        (self.start_frame, self.scheduled) = (Some(frame), true);
    }

    /// Has it start as one does that has just been played.
    pub(super) fn start_now(&mut self, at: &Moment) {
        self.move_begin(self.timeline.own(at.time));
        self.fresh = true;
        self.waiting |= self.loading;
    }

    pub(super) fn move_begin(&mut self, begin: BusTime) {
        self.untold.begin |= begin != self.timeline.begin();
        self.timeline.move_begin(begin);
    }

    pub(super) fn has_named_frames(&self) -> bool {
        self.start_frame.is_some() || self.stop_frame.is_some()
    }

    pub(super) fn read_named_frames(&mut self, at: &Moment) {
        if let Some(frame) = self.start_frame {
            self.start_at(frame, at);
        }
        if let Some(frame) = self.stop_frame {
            let is_held = self.stop_held_at.is_some();
            self.stop_at(frame, at);
            self.stop_held_at = is_held.then_some(at.time);
        }
        (self.start_frame, self.stop_frame) = (None, None);
    }

    pub(super) fn needs_admission(&self) -> bool {
        self.loading || !self.paused && (self.waiting || self.scheduled)
    }

    /// Sets it going. Returns whether it has missed its start time.
    pub(super) fn admit(&mut self, at: &Moment) -> bool {
        self.fresh = std::mem::take(&mut self.waiting) && !self.timeline.is_pending(at.time);
        let late = std::mem::take(&mut self.scheduled)
            && self.timeline.begin() < self.timeline.own(at.time)
            && self.voice.is_none();
        if late && self.late == Late::FromStart {
            self.start_now(at);
        }
        late
    }

    /// Gives it its sound's new content, at the same time into it.
    pub(super) fn rebind(&mut self, at: &Moment) {
        let Some(content) = at.content.filter(|_| !self.leads()) else { return };
        let old_rate = std::mem::replace(&mut self.rate_hz, content.rate_hz);
        (self.route, self.loading) = (self.looping.route(Some(content)), false);
        self.jump(at, |position| position * i128::from(content.rate_hz) / i128::from(old_rate));
        self.retune(at, 0);
    }

    /// Whether each update must look at its pitch.
    pub(super) fn glides(&self) -> bool {
        (self.gliding || self.strained) && !self.paused
    }

    /// Takes the pitch that its glide will have by the next update.
    pub(super) fn glide(&mut self, at: &Moment) {
        if self.gliding && !self.timeline.is_held() && !at.clock.is_paused() {
            let soon = at.clock.at(at.tick.now + i64::from(at.tick.glide_frames));
            self.pitch = self.timeline.pitch.at(soon).exp2();
            self.gliding = self.timeline.pitch.end() > soon;
        }
    }

    /// Brings its timeline into line with its settings, after any change.
    pub(super) fn settle(&mut self, at: &Moment) {
        if self.paused || self.parked || self.waiting {
            self.timeline.hold(at.time);
        } else if self.timeline.is_held() {
            self.untold.lag |= self.timeline.resume(at.time) != 0;
        }
        self.retune(at, at.tick.glide_frames);
    }

    /// Sends the playhead toward the step that pitch and Doppler shift call for.
    pub(super) fn retune(&mut self, at: &Moment, glide_frames: u32) {
        let (speed, slowest) = (at.clock.speed(), *STEPS.start() as f64 / UNIT_STEP as f64);
        let ratio = f64::from(self.pitch) * f64::from(self.doppler_ratio) * f64::from(self.rate_hz)
            / f64::from(at.tick.format.rate_hz());
        let playable = ratio.clamp(slowest / speed, MAX_STEP as f64 / speed);
        self.strained = playable != ratio;
        let step = (playable * UNIT_STEP as f64).round() as i64;
        if step != self.timeline.step() {
            let frames = (f64::from(glide_frames) * speed) as u32;
            self.timeline.retune(self.changes_from(at), step, frames);
            self.untold.step = true;
        }
    }

    /// A change that is made before the update applies from a scheduled start, even a late one.
    fn changes_from(&self, at: &Moment) -> BusTime {
        let own = self.timeline.own(at.time);
        if self.scheduled { own.min(self.timeline.begin()) } else { own }
    }

    fn jump(&mut self, at: &Moment, to: impl FnOnce(i128) -> i128) {
        let own = self.changes_from(at);
        let last = i128::from(ENDLESS) << FRACTION_BITS;
        self.timeline.jump(own, |position| to(position).clamp(0, last));
        self.untold.restart = true;
        let wraps = self.route.wraps(self.timeline.unrolled(own));
        self.loops_told = self.loops_told.map(|_| wraps);
    }

    /// Whether its time runs, from a start that is known.
    #[inline]
    pub(super) fn is_running(&self) -> bool {
        !self.timeline.is_held() && self.timeline.begin() != NEVER
    }

    /// Whether it would be heard if it had a voice. A muted stem stays with its group.
    #[inline]
    pub(super) fn can_sound(&self) -> bool {
        let is_stem = matches!(self.group, Some(GroupKey::Named(_)));
        !self.paused && !self.loading && (!self.muted || is_stem) && self.shaping.trim > 0.0
    }

    /// When it runs out by itself, if its time runs and it has an end.
    pub(super) fn natural_end(&self) -> Option<BusTime> {
        self.is_running().then(|| Some(self.timeline.begin() + self.length()?))?
    }

    /// How long it plays from its start, if it has an end.
    pub(super) fn length(&self) -> Option<BusTime> {
        match (self.span, self.route.len()) {
            (Some(span), _) => (span != NEVER).then_some(span),
            (None, length) => (length < ENDLESS).then(|| self.timeline.length(length)),
        }
    }

    pub(super) fn stop_time(&self) -> Option<BusTime> {
        (self.stop.to == 0.0 && self.stop_held_at.is_none()).then(|| self.stop.end())
    }

    /// When it will end if nothing changes, whatever the cause.
    pub(super) fn end(&self, clock: &BusClock) -> Option<BusTime> {
        let cut = self.cut.map(|(frame, _)| clock.at(frame));
        [self.natural_end(), self.stop_time(), cut].into_iter().flatten().min()
    }
}
