//! Where a source is in its sound and in its fades, as closed forms of its bus's time.

use crate::Easing;
use crate::audio::buses::clock::{BusClock, BusTime, Envelope, NEVER, TIME_BITS, bounded};
use crate::audio::mixer::orders::Timing;
use crate::audio::mixer::playhead::{FRACTION_BITS, Motion, Playhead, STEPS};

/// The mixer and a timeline that are this near, a thousandth of a frame, differ only by rounding.
const ROUNDING: i128 = 1 << (FRACTION_BITS - 10);

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// When it starts. [`NEVER`] while that is not known.
    begin: BusTime,
    /// The time of the playhead's frame 0. It is `begin` until the playhead is changed under way.
    origin: BusTime,
    playhead: Playhead,
    /// While this is set, the source's own time stands still here.
    held_at: Option<BusTime>,
    pub volume: Envelope,
    /// In octaves, for as long as the pitch glides.
    pub pitch: Envelope,
    /// The fade in: how long after `begin` it starts, its length and its shape.
    rise: (BusTime, BusTime, Easing),
}

impl Timeline {
    pub fn new(begin: BusTime, position: i128, volume: f32, rise: (BusTime, Easing)) -> Self {
        Self {
            begin,
            origin: begin,
            playhead: Playhead::new(0, position, 1),
            held_at: None,
            volume: Envelope::steady(volume),
            pitch: Envelope::steady(0.0),
            rise: (0, rise.0, rise.1),
        }
    }

    #[inline]
    pub fn begin(&self) -> BusTime {
        self.begin
    }

    #[inline]
    pub fn is_held(&self) -> bool {
        self.held_at.is_some()
    }

    /// The source's own time when its bus's is `time`.
    #[inline]
    pub fn own(&self, time: BusTime) -> BusTime {
        self.held_at.unwrap_or(time)
    }

    #[inline]
    pub fn is_pending(&self, time: BusTime) -> bool {
        self.begin > self.own(time)
    }

    /// The step that it has or is gliding to, for each frame of its bus's time.
    pub fn step(&self) -> i64 {
        self.playhead.target()
    }

    pub fn rise(&self) -> Envelope {
        match self.rise {
            (_, 0, _) => Envelope::steady(1.0),
            (after, length, easing) => {
                Envelope { from: 0.0, to: 1.0, start: self.begin + after, length, easing }
            }
        }
    }

    pub fn rise_shape(&self) -> (BusTime, BusTime, Easing) {
        self.rise
    }

    pub fn set_rise(&mut self, rise: (BusTime, BusTime, Easing)) {
        self.rise = rise;
    }

    pub fn hold(&mut self, time: BusTime) {
        self.held_at.get_or_insert(time);
    }

    /// Lets time run again from where it stood, and gives how long it was held.
    pub fn resume(&mut self, time: BusTime) -> BusTime {
        let delay = self.held_at.take().map_or(0, |held_at| time - held_at);
        if self.begin != NEVER {
            self.move_begin(self.begin + delay);
        }
        self.volume.start += delay;
        self.pitch.start += delay;
        delay
    }

    /// Moves the start, and the playhead with it.
    pub fn move_begin(&mut self, begin: BusTime) {
        (self.origin, self.begin) = (begin + (self.origin - self.begin), begin);
    }

    fn motion(&self, own: BusTime) -> Motion {
        let elapsed = own.saturating_sub(self.origin);
        let mut motion = self.playhead.motion(elapsed >> TIME_BITS);
        let fraction = elapsed & ((1 << TIME_BITS) - 1);
        motion.position += (i128::from(fraction) * i128::from(motion.step)) >> TIME_BITS;
        motion
    }

    /// The unrolled frame that plays at one of its own times.
    pub fn frame_at(&self, own: BusTime) -> i64 {
        (self.motion(own).position >> FRACTION_BITS) as i64
    }

    /// The unrolled frame that it has reached, or will start from.
    pub fn unrolled(&self, own: BusTime) -> i64 {
        self.frame_at(own.max(self.origin))
    }

    /// When it reaches an unrolled frame, if it is not held before.
    pub fn reaches(&self, unrolled: i64) -> BusTime {
        self.origin + self.after_origin(unrolled)
    }

    fn after_origin(&self, unrolled: i64) -> BusTime {
        let before = self.playhead.reaches(unrolled) - 1;
        let Motion { position, step, .. } = self.playhead.motion(before);
        let left = ((i128::from(unrolled) << FRACTION_BITS) - position).clamp(0, step.into());
        let fraction = ((left << TIME_BITS) + i128::from(step - 1)) / i128::from(step);
        bounded((i128::from(before) << TIME_BITS) + fraction)
    }

    /// How long after its start it comes to the end of so many unrolled frames, or was put past it.
    pub fn length(&self, frames: i64) -> BusTime {
        self.origin - self.begin + self.after_origin(frames).max(0)
    }

    /// How long before a time it reached an unrolled frame, in the playhead's finer fixed point.
    pub fn overshoot(&self, unrolled: i64, own: BusTime) -> i128 {
        let Motion { position, step, .. } = self.motion(own);
        let past = (position - (i128::from(unrolled) << FRACTION_BITS))
            .clamp(0, (step >> TIME_BITS).into());
        (past << FRACTION_BITS) / i128::from(step)
    }

    /// Has it start as if it had been playing for an [overshoot](Self::overshoot) already.
    pub fn take_overshoot(&mut self, overshoot: i128) {
        let fraction =
            ((overshoot * i128::from(self.step())) >> FRACTION_BITS).min(u32::MAX.into());
        self.jump(self.origin, |position| (position >> FRACTION_BITS << FRACTION_BITS) + fraction);
    }

    /// Glides to another step, over so many frames of its bus's time.
    pub fn retune(&mut self, own: BusTime, target: i64, glide_frames: u32) {
        let frames = if own > self.begin && !self.is_held() { glide_frames } else { 0 };
        let Motion { position, step, .. } = self.motion(own.max(self.origin));
        self.origin = own.max(self.origin);
        self.playhead = Playhead::gliding(0, position, step, target, frames);
    }

    /// Moves the playhead, by way of its fixed-point position.
    pub fn jump(&mut self, own: BusTime, to: impl FnOnce(i128) -> i128) {
        let position = to(self.motion(own.max(self.origin)).position);
        self.origin = own.max(self.origin);
        self.playhead = Playhead::new(0, position, self.step());
    }

    /// The same course from `now` on in the mixer's frames, which holds until the clock is set.
    pub fn timing(&self, clock: &BusClock, now: i64) -> Timing {
        let begin = clock.reaches(self.begin).max(now);
        let Motion { position, step, .. } = self.motion(clock.at(begin));
        let glide_end = clock.reaches(self.origin + (self.playhead.glide_end() << TIME_BITS));
        let frames = (glide_end.max(clock.glide_end()) - begin).clamp(0, u32::MAX.into()) as u32;
        let times = |own: i64, bus: i64| {
            ((i128::from(own) * i128::from(bus)) >> FRACTION_BITS)
                .clamp((*STEPS.start()).into(), (*STEPS.end()).into()) as i64
        };
        let (step, target) =
            (times(step, clock.step_at(begin)), times(self.step(), clock.target()));
        Timing { begin, playhead: Playhead::gliding(begin, position, step, target, frames) }
    }

    /// How far a voice is ahead of it once both have settled, unless that is only rounding.
    pub fn drift(&self, voice: &Playhead, clock: &BusClock) -> Option<i128> {
        let frame = voice.glide_end();
        let drift = voice.motion(frame).position - self.motion(clock.at(frame)).position;
        (drift.abs() > ROUNDING).then_some(drift)
    }

    /// Falls in with a voice that took its orders late, since the voice is what is heard.
    pub fn adopt(&mut self, voice: &Playhead, clock: &BusClock) {
        if let Some(drift) = self.drift(voice, clock).filter(|_| self.origin == self.begin) {
            let early = (drift << TIME_BITS) / i128::from(self.step());
            self.move_begin(bounded(i128::from(self.begin) - early));
        }
        if let Some(drift) = self.drift(voice, clock) {
            self.playhead.nudge(drift);
        }
    }
}
