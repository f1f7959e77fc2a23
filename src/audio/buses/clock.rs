//! A bus's own time, in which everything on it is timed.
//!
//! Pause and speed act on the clock alone, so either is one write however many sources there are.

use crate::Easing;
use crate::audio::mixer::playhead::{FRACTION_BITS, Playhead, UNIT_STEP};
use crate::audio::mixer::ramp::{MAX_RAMP_FRAMES, Ramp};

/// A reading of a bus's clock, or a length on it: frames, with [`TIME_BITS`] of fraction.
pub(crate) type BusTime = i64;

pub(crate) const TIME_BITS: u32 = 16;
/// Readings stop here, after eleven years at 48 kHz, so that sums of them do not overflow.
const LATEST: i128 = 1 << 60;
/// Later than any reading plus any length.
pub(crate) const NEVER: BusTime = 1 << 62;
/// The speeds of nested buses multiply, as far as this or its inverse.
pub(crate) const MAX_SPEED: f32 = 4_096.0;

pub(crate) fn bounded(time: i128) -> BusTime {
    time.clamp(-LATEST, LATEST) as i64
}

/// The length of so many frames on a clock that runs at normal speed.
pub(crate) fn bus_frames(frames: i64) -> BusTime {
    bounded(i128::from(frames) << TIME_BITS)
}

/// Maps the mixer's frames to a bus's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BusClock {
    playhead: Playhead,
    /// It stands at the playhead's anchor.
    paused: bool,
}

impl BusClock {
    /// Audio time itself.
    pub const AUDIO: Self = Self { playhead: Playhead::new(0, 0, UNIT_STEP), paused: false };

    #[inline]
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// The speed that it has or is gliding to, in fixed point. A pause leaves it as it is.
    #[inline]
    pub fn target(&self) -> i64 {
        self.playhead.target()
    }

    #[inline]
    pub fn speed(&self) -> f64 {
        self.target() as f64 / UNIT_STEP as f64
    }

    pub fn step_at(&self, frame: i64) -> i64 {
        self.playhead.motion(frame).step
    }

    pub fn glide_end(&self) -> i64 {
        self.playhead.glide_end()
    }

    #[inline]
    fn position(&self, frame: i64) -> i128 {
        let frame = if self.paused { frame.min(self.playhead.anchor) } else { frame };
        self.playhead.motion(frame).position
    }

    #[inline]
    pub fn at(&self, frame: i64) -> BusTime {
        bounded(self.position(frame) >> (FRACTION_BITS - TIME_BITS))
    }

    /// The reading at `frame`, if the clock runs from `now` on.
    pub fn ahead(&self, now: i64, frame: i64) -> BusTime {
        match self.paused {
            true => self.at(now) + self.length_of(frame - now),
            false => self.at(frame),
        }
    }

    /// How much of the bus's time passes in so many of the mixer's frames.
    pub fn length_of(&self, frames: i64) -> BusTime {
        bounded((i128::from(frames) * i128::from(self.target())) >> (FRACTION_BITS - TIME_BITS))
    }

    /// The first frame at which it reads `time`, if it is not paused before.
    pub fn reaches(&self, time: BusTime) -> i64 {
        self.playhead.reaches_position(i128::from(time) << (FRACTION_BITS - TIME_BITS))
    }

    /// Whether it has this speed and pause already.
    pub fn runs_at(&self, speed: f32, paused: bool) -> bool {
        (step_of(speed), paused) == (self.target(), self.paused)
    }

    pub fn set(&mut self, now: i64, speed: f32, paused: bool, glide_frames: u32) {
        let frames = if paused || self.paused { 0 } else { glide_frames };
        let (position, step) = (self.position(now), self.step_at(now));
        self.playhead = Playhead::gliding(now, position, step, step_of(speed), frames);
        self.paused = paused;
    }
}

fn step_of(speed: f32) -> i64 {
    (f64::from(speed) * UNIT_STEP as f64).round() as i64
}

/// A value that holds, moves to another, and holds again, in a bus's time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Envelope {
    pub from: f32,
    pub to: f32,
    pub start: BusTime,
    pub length: BusTime,
    pub easing: Easing,
}

impl Envelope {
    pub const fn steady(value: f32) -> Self {
        Self { from: value, to: value, start: -NEVER, length: 0, easing: Easing::Linear }
    }

    #[inline]
    pub fn end(&self) -> BusTime {
        self.start + self.length
    }

    #[inline]
    pub fn at(&self, time: BusTime) -> f32 {
        if time >= self.end() {
            return self.to;
        }
        if time <= self.start {
            return self.from;
        }
        let share = self.easing.apply((time - self.start) as f32 / self.length as f32);
        self.from + (self.to - self.from) * share
    }

    /// The highest value from `time` on.
    #[inline]
    pub fn peak_from(&self, time: BusTime) -> f32 {
        self.at(time).max(self.to)
    }

    /// Heads for `to` from wherever it stands at `time`.
    pub fn retarget(&mut self, time: BusTime, to: f32, length: BusTime, easing: Easing) {
        *self = Self { from: self.at(time), to, start: time, length, easing };
    }

    /// What is left of it in the mixer's frames, which holds until the clock is next set.
    pub fn ramp(&self, clock: &BusClock, now: i64) -> Ramp {
        let time = clock.at(now);
        if clock.paused || time >= self.end() {
            return Ramp::steady(self.at(time));
        }
        let end = clock.reaches(self.end());
        let start = clock.reaches(self.start).max(now);
        // Under way, it is stretched so that the same share of it is left.
        let frames = match time - self.start {
            ..=0 => end - start,
            done => ((end - now) as f64 * self.length as f64 / (self.length - done) as f64).round()
                as i64,
        };
        if frames <= MAX_RAMP_FRAMES {
            return Ramp::new(self.from, self.to, end - frames, frames as u32, self.easing);
        }
        let frames = (end - start).min(MAX_RAMP_FRAMES);
        let to = self.at(clock.at(start + frames));
        Ramp::new(self.at(time), to, start, frames as u32, Easing::Linear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_reads_the_sum_of_its_speeds_and_finds_each_frame_again() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut clock, mut now, mut sum) = (BusClock::AUDIO, 0, 0.0);
        for _ in 0..500 {
            let (speed, paused) = ((random.f32() * 8.0 - 4.0).exp2(), random.u8(..4) == 0);
            clock.set(now, speed, paused, 0);
            let frames = random.i64(1..5_000);
            now += frames;
            sum += if paused { 0.0 } else { f64::from(speed) * frames as f64 };
            assert!((clock.at(now) as f64 / 65_536.0 - sum).abs() < 1e-3);
            assert!(paused || clock.reaches(clock.at(now)) == now);
        }
    }
}
