//! Where a voice is in its sound, as a closed form of the output frame.
//!
//! Real and virtual voices share this integer arithmetic, which is why a voice that comes back
//! resumes on the sample it would have reached.

use std::ops::RangeInclusive;

/// Positions and steps carry this many bits of fraction.
pub(crate) const FRACTION_BITS: u32 = 32;
/// One frame of the sound for each frame of output.
pub(crate) const UNIT_STEP: i64 = 1 << FRACTION_BITS;
/// The most frames of a sound that one frame of output can pass.
pub(crate) const MAX_STEP: i64 = 64;

/// The steps that a voice can play at.
pub(crate) const STEPS: RangeInclusive<i64> = UNIT_STEP >> 12..=UNIT_STEP * MAX_STEP;

/// A frame that is thousands of years off, and still leaves room to add to.
const NEVER: i128 = 1 << 58;

/// The fixed-point step for a playback ratio.
pub(crate) fn step_from_ratio(ratio: f64) -> i64 {
    ((ratio * UNIT_STEP as f64).round() as i64).clamp(*STEPS.start(), *STEPS.end())
}

/// A position in unrolled frames, moving at a step that may be gliding to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Playhead {
    /// The output frame at which `position` and `step` hold.
    pub anchor: i64,
    position: i128,
    step: i64,
    slope: i64,
    glide_frames: u32,
    target: i64,
}

/// A playhead's motion from one frame on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub position: i128,
    pub step: i64,
    /// What is added to the step after each frame.
    pub slope: i64,
    /// For how many frames `slope` holds.
    pub frames: i64,
}

impl Playhead {
    pub const fn new(anchor: i64, position: i128, step: i64) -> Self {
        Self { anchor, position, step, slope: 0, glide_frames: 0, target: step }
    }

    /// One whose step glides to `target`.
    pub fn gliding(anchor: i64, position: i128, step: i64, target: i64, frames: u32) -> Self {
        if frames == 0 || step == target {
            return Self::new(anchor, position, target);
        }
        let slope = (target - step) / i64::from(frames);
        Self { anchor, position, step, slope, glide_frames: frames, target }
    }

    /// Moves every position by a fixed-point distance.
    pub fn nudge(&mut self, distance: i128) {
        self.position += distance;
    }

    /// The step that the playhead has or is gliding to.
    pub fn target(&self) -> i64 {
        self.target
    }

    /// The frame from which the step is the target.
    pub fn glide_end(&self) -> i64 {
        self.anchor + i64::from(self.glide_frames)
    }

    #[inline]
    pub fn motion(&self, frame: i64) -> Motion {
        let elapsed = frame - self.anchor;
        if elapsed < 0 {
            let position = self.position + i128::from(elapsed) * i128::from(self.step);
            return Motion { position, step: self.step, slope: 0, frames: -elapsed };
        }
        let glided = elapsed.min(self.glide_frames.into());
        let position = self.position
            + i128::from(glided) * i128::from(self.step)
            + i128::from(glided * (glided - 1) / 2) * i128::from(self.slope)
            + i128::from(elapsed - glided) * i128::from(self.target);
        match i64::from(self.glide_frames) - glided {
            0 => Motion { position, step: self.target, slope: 0, frames: i64::MAX },
            frames => Motion {
                position,
                step: self.step + self.slope * glided,
                slope: self.slope,
                frames,
            },
        }
    }

    /// The whole unrolled frame that plays at an output frame.
    #[inline]
    pub fn frame_at(&self, frame: i64) -> i64 {
        (self.motion(frame).position >> FRACTION_BITS) as i64
    }

    /// The fastest step from `frame` on.
    #[inline]
    pub fn peak_step(&self, frame: i64) -> i64 {
        match frame >= self.glide_end() {
            true => self.target,
            false => self.step.max(self.target),
        }
    }

    /// Whether, from `frame` on, every output frame is exactly one of the sound's.
    #[inline]
    pub fn is_unit_from(&self, frame: i64) -> bool {
        self.target == UNIT_STEP
            && (self.glide_frames == 0 || frame >= self.glide_end())
            && self.motion(frame).position as u32 == 0
    }

    /// The first output frame at which the playhead has reached an unrolled frame.
    pub fn reaches(&self, unrolled: i64) -> i64 {
        self.reaches_position(i128::from(unrolled) << FRACTION_BITS)
    }

    /// The first output frame at which the playhead has reached a fixed-point position.
    pub fn reaches_position(&self, goal: i128) -> i64 {
        let (mut before, mut after) = (self.anchor, self.glide_end());
        let steady_from = |frame: i64| {
            let Motion { position, step, .. } = self.motion(frame);
            let distance = goal - position + i128::from(step - 1);
            let frames = match step {
                UNIT_STEP => distance >> FRACTION_BITS,
                _ => distance.div_euclid(step.into()),
            };
            (i128::from(frame) + frames).clamp(-NEVER, NEVER) as i64
        };
        if goal <= self.position {
            return steady_from(before);
        }
        if goal > self.motion(after).position {
            return steady_from(after);
        }
        while after - before > 1 {
            let middle = before.midpoint(after);
            *if self.motion(middle).position < goal { &mut before } else { &mut after } = middle;
        }
        after
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_equals_stepping_frame_by_frame() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let [from, to] = [(); 2].map(|()| step_from_ratio(0.1 + random.f64() * 8.0));
            let glide = random.u32(1..300);
            let playhead = Playhead::gliding(10, 12_345, from, to, glide);
            let (mut position, mut step) = (12_345_i128, from);
            let mut reached = None;
            for elapsed in 0..2_000 {
                assert_eq!(playhead.motion(10 + elapsed).position, position);
                if position >> FRACTION_BITS >= 150 {
                    reached.get_or_insert(10 + elapsed);
                }
                position += i128::from(step);
                let gliding = elapsed + 1 < i64::from(glide);
                step = if gliding { step + (to - from) / i64::from(glide) } else { to };
            }
            assert_eq!(Some(playhead.reaches(150)), reached);
        }
    }
}
