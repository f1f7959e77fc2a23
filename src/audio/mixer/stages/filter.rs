//! A voice's low-pass and high-pass filters, and their turn in a lane.

use crate::audio::mixer::format::{MAX_CHANNELS, Window};
use crate::audio::mixer::kernels::FilterLanes;
use crate::audio::mixer::orders::Tone;

/// Too small to hear, and keeps a filter's state from decaying into slow denormal numbers.
const BIAS: f32 = 1e-20;

pub(crate) struct Filters {
    /// The coefficients glide in a straight line: `target + slope * min(frame - end, 0)`.
    target: [f32; 2],
    slope: [f32; 2],
    end: i64,
    states: [[f32; 4]; MAX_CHANNELS],
}

impl Filters {
    pub const OFF: Self = Self {
        target: [Tone::PLAIN.low_pass, Tone::PLAIN.high_pass],
        slope: [0.0; 2],
        end: i64::MIN / 2,
        states: [[0.0; 4]; MAX_CHANNELS],
    };

    #[inline]
    pub fn retarget(&mut self, now: i64, tone: Tone, frames: u32) {
        let (target, offset) = ([tone.low_pass, tone.high_pass], (now - self.end).min(0) as f32);
        let per_frame = if frames == 0 { 0.0 } else { 1.0 / frames as f32 };
        self.slope = std::array::from_fn(|filter| {
            (target[filter] - (self.target[filter] + self.slope[filter] * offset)) * per_frame
        });
        (self.target, self.end) = (target, now + i64::from(frames));
    }

    /// Switches them off if they pass everything from `frame` on. Returns whether they are off.
    #[inline]
    pub fn settle(&mut self, frame: i64) -> bool {
        let is_off = self.end <= frame && self.target == Self::OFF.target;
        if is_off {
            *self = Self::OFF;
        }
        is_off
    }

    /// Puts one of the voice's rows in a lane. `begin` is the voice's first frame.
    #[inline(always)]
    pub fn load(
        &self,
        row: usize,
        begin: i64,
        window: &Window,
        lanes: &mut FilterLanes,
        lane: usize,
    ) {
        for filter in 0..2 {
            lanes.targets[filter][lane] = self.target[filter];
            lanes.slopes[filter][lane] = self.slope[filter];
        }
        lanes.offsets[lane] = (window.start - self.end).min(0) as f32;
        // Before a voice begins, some windows leave it out, and so nothing may build up.
        lanes.biases[lane] = if begin <= window.block.start { BIAS } else { 0.0 };
        for (states, state) in lanes.states.iter_mut().zip(self.states[row]) {
            states[lane] = state;
        }
    }

    #[inline(always)]
    pub fn store(&mut self, row: usize, lanes: &FilterLanes, lane: usize) {
        let state = lanes.states.each_ref().map(|states| states[lane]);
        self.states[row] = if (state[1] + state[3]).is_finite() { state } else { [0.0; 4] };
    }
}
