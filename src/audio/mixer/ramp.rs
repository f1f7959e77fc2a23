//! Values that move, as closed forms of the frame number.
//!
//! Nothing here accumulates, so the game thread and the mixer agree on a value, and the way that
//! time is cut into callbacks cannot change it.

use std::ops::Range;

use crate::Easing;

/// The longest ramp, so that frame offsets fit 32-bit lanes. It is over three hours at 48 kHz.
pub(crate) const MAX_RAMP_FRAMES: i64 = 1 << 29;

/// One value that holds, moves to another, and holds again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ramp {
    pub from: f32,
    pub to: f32,
    pub start: i64,
    pub frames: u32,
    pub easing: Easing,
}

impl Ramp {
    pub const fn steady(value: f32) -> Self {
        Self { from: value, to: value, start: i64::MIN / 2, frames: 0, easing: Easing::Linear }
    }

    pub fn new(from: f32, to: f32, start: i64, frames: u32, easing: Easing) -> Self {
        Self { from, to, start, frames, easing }
    }

    pub fn end(&self) -> i64 {
        self.start + i64::from(self.frames)
    }

    #[inline]
    pub fn at(&self, frame: i64) -> f32 {
        if frame >= self.end() {
            return self.to;
        }
        if frame <= self.start {
            return self.from;
        }
        let share = self.easing.apply((frame - self.start) as f32 / self.frames as f32);
        self.from + (self.to - self.from) * share
    }

    /// Heads for `to` from wherever the ramp stands at `now`.
    pub fn retarget(&mut self, now: i64, to: f32, frames: u32, easing: Easing) {
        *self = Self::new(self.at(now), to, now, frames, easing);
    }

    /// Takes on another ramp's end and shape, with no step at `now`. What is too far from it to
    /// join in the time that is left takes `least_frames`.
    pub fn merge(&mut self, now: i64, mut ramp: Self, least_frames: u32) {
        let (current, frames) = (self.at(now), ramp.end() - now);
        let left = 1.0 - Self { from: 0.0, to: 1.0, ..ramp }.at(now);
        if current == ramp.at(now) && (ramp.frames >= least_frames || ramp.from == ramp.to) {
            *self = ramp;
        } else if ramp.start <= now && frames >= least_frames.into() && left > 0.01 {
            ramp.from = if left == 1.0 { current } else { ramp.to + (current - ramp.to) / left };
            *self = ramp;
        } else {
            let frames = frames.clamp(least_frames.into(), MAX_RAMP_FRAMES) as u32;
            self.retarget(now, ramp.to, frames, Easing::Linear);
        }
    }

    #[inline]
    pub fn moves_in(&self, frames: &Range<i64>) -> bool {
        self.start < frames.end && self.end() > frames.start && self.from != self.to
    }

    /// The highest value from `now` on.
    #[inline]
    pub fn peak_from(&self, now: i64) -> f32 {
        self.at(now).max(self.to)
    }
}
