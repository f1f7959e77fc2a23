//! Eight voices' filters at once, one to a lane.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::shuffle::{load_across, store_across};
use crate::audio::mixer::format::{Channel, LANES};

type Lanes = [f32; LANES];

/// Below this coefficient, 8 Hz at 48 kHz, a high-pass filter fades out of the way. Otherwise it
/// would keep what was in it when it stopped.
pub(crate) const LEAST_HIGH_PASS: f32 = 1.0 / 1_024.0;

/// Two one-pole low-pass filters in a row, then two high-pass.
///
/// A frame's coefficients, the low-pass first, are `target + slope * min(offset + frame, 0)`.
#[derive(Clone, Debug, Default)]
pub(crate) struct FilterLanes {
    pub targets: [Lanes; 2],
    pub slopes: [Lanes; 2],
    pub offsets: Lanes,
    /// Added to the input.
    pub biases: Lanes,
    pub states: [Lanes; 4],
}

impl FilterLanes {
    /// Has a lane with no voice pass whatever is in its row.
    pub fn idle(&mut self, lane: usize) {
        (self.targets[0][lane], self.targets[1][lane]) = (1.0, 0.0);
        (self.slopes[0][lane], self.slopes[1][lane]) = (0.0, 0.0);
    }
}

/// Filters the first `len` frames of each row. A lane's result does not depend on the others.
#[simd]
pub(crate) fn filter_across<S: Simd>(
    simd: S,
    lanes: &mut FilterLanes,
    rows: &mut [Channel; LANES],
    len: usize,
) {
    match lanes.targets[1] == [0.0; LANES] && lanes.slopes[1] == [0.0; LANES] {
        true => run::<S, false>(simd, lanes, rows, len),
        false => run::<S, true>(simd, lanes, rows, len),
    }
}

struct Chain<S: Simd> {
    targets: [f32x8<S>; 2],
    slopes: [f32x8<S>; 2],
    offset: f32x8<S>,
    bias: f32x8<S>,
    states: [f32x8<S>; 4],
}

impl<S: Simd> Chain<S> {
    #[inline(always)]
    fn step<const HIGH_PASS: bool>(&mut self, sample: f32x8<S>) -> f32x8<S> {
        let early = self.offset.min(0.0);
        self.offset += 1.0;
        let pass = early.mul_add(self.slopes[0], self.targets[0]);
        let keep = f32x8::splat(pass.simd, 1.0) - pass;
        self.states[0] = self.states[0].mul_add(keep, sample.mul_add(pass, self.bias));
        self.states[1] = self.states[1].mul_add(keep, self.states[0] * pass);
        let mut sample = self.states[1];
        if HIGH_PASS {
            let follow = early.mul_add(self.slopes[1], self.targets[1]);
            let keep = f32x8::splat(pass.simd, 1.0) - follow;
            // Halfway between the state's two values, which keeps the highs at their level.
            let depth = (follow * (0.5 / LEAST_HIGH_PASS)).min(0.5);
            for state in &mut self.states[2..] {
                let before = *state;
                *state = before.mul_add(keep, sample * follow);
                sample -= (before + *state) * depth;
            }
        }
        sample
    }
}

#[inline(always)]
fn run<S: Simd, const HIGH_PASS: bool>(
    simd: S,
    lanes: &mut FilterLanes,
    rows: &mut [Channel; LANES],
    len: usize,
) {
    macro_rules! load {
        ($($lanes:expr),*) => { [$(f32x8::load_array_ref(simd, &$lanes)),*] };
    }
    let [offset, bias] = load!(lanes.offsets, lanes.biases);
    let mut chain = Chain {
        targets: load!(lanes.targets[0], lanes.targets[1]),
        slopes: load!(lanes.slopes[0], lanes.slopes[1]),
        states: load!(lanes.states[0], lanes.states[1], lanes.states[2], lanes.states[3]),
        offset,
        bias,
    };
    let whole = (len / 4).min(rows[0].len() / 4 - 1);
    for four in 0..whole {
        let [a, b, c, d] = load_across(simd, rows, 4 * four);
        let (a, b) = (chain.step::<HIGH_PASS>(a), chain.step::<HIGH_PASS>(b));
        let (c, d) = (chain.step::<HIGH_PASS>(c), chain.step::<HIGH_PASS>(d));
        store_across([a, b, c, d], rows, 4 * four);
    }
    if !len.is_multiple_of(4) {
        let mut frames = load_across(simd, rows, 4 * whole);
        for frame in &mut frames[..len % 4] {
            *frame = chain.step::<HIGH_PASS>(*frame);
        }
        store_across(frames, rows, 4 * whole);
    }
    for (state, lanes) in chain.states.into_iter().zip(&mut lanes.states) {
        state.store_array(lanes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Level, dispatch};

    #[test]
    fn every_lane_at_every_level_equals_a_scalar_filter() {
        let mut random = fastrand::Rng::with_seed(3);
        for (len, high_pass) in [(256, 0.0), (3, 0.0), (77, 0.3), (256, 0.002)] {
            let mut some = |scale: f32| [(); LANES].map(|()| random.f32() * scale);
            let lanes = FilterLanes {
                targets: [some(1.0), some(high_pass)],
                slopes: [some(1e-5), some(-high_pass / 1_000.0)],
                offsets: some(-300.0).map(f32::round),
                biases: [0.0; LANES],
                states: [some(0.5), some(0.5), some(0.5), some(0.5)],
            };
            let mut rows = [Channel::SILENT; LANES];
            rows.iter_mut().for_each(|row| row.fill_with(|| random.f32() - 0.5));
            for level in Level::all() {
                let (mut after, mut output) = (lanes.clone(), rows.clone());
                dispatch!(level, simd => filter_across(simd, &mut after, &mut output, len));
                for lane in 0..LANES {
                    let mut states = lanes.states.map(|states| states[lane]);
                    for frame in 0..len {
                        let early = (lanes.offsets[lane] + frame as f32).min(0.0);
                        let mut sample = rows[lane][frame];
                        for (pole, state) in states.iter_mut().enumerate() {
                            let share = lanes.targets[pole / 2][lane]
                                + lanes.slopes[pole / 2][lane] * early;
                            let before = *state;
                            *state += share * (sample - *state);
                            let low = (share / LEAST_HIGH_PASS).min(1.0) * before.midpoint(*state);
                            sample = if pole < 2 { *state } else { sample - low };
                        }
                        assert!((output[lane][frame] - sample).abs() < 1e-5, "{level:?} {frame}");
                    }
                    assert!((0..4).all(|at| (after.states[at][lane] - states[at]).abs() < 1e-5));
                }
            }
        }
    }
}
