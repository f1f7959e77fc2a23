//! Values that move, as closed forms of the frame number.
//!
//! Nothing here accumulates, so the game thread and the mixer agree on a value, and the way that
//! time is cut into callbacks cannot change it.

use std::ops::Range;

use super::format::MAX_CHANNELS;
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

    /// The frames left after `now`.
    pub fn remaining(&self, now: i64) -> u32 {
        (self.end() - now).clamp(0, self.frames.into()) as u32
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

/// How loud one channel of a sound is in each speaker.
pub(crate) type SpeakerGains = [f32; MAX_CHANNELS];

/// Speaker gains that glide in a straight line: `target + slope * min(frame - end, 0)`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GainRamps {
    pub target: SpeakerGains,
    pub slope: SpeakerGains,
    pub end: i64,
}

impl GainRamps {
    #[inline]
    pub fn retarget(&mut self, now: i64, target: SpeakerGains, frames: u32) {
        let offset = (now - self.end).min(0) as f32;
        let per_frame = if frames == 0 { 0.0 } else { 1.0 / frames as f32 };
        self.slope = std::array::from_fn(|speaker| {
            (target[speaker] - (self.target[speaker] + self.slope[speaker] * offset)) * per_frame
        });
        self.target = target;
        self.end = now + i64::from(frames);
    }
}
