//! Sixteen delay lines that feed each other through a Hadamard matrix.
//!
//! Their lengths drift, so that no frequency rings. They are read through all-pass interpolators,
//! which lose nothing, so the decay time is set by the loss filters alone.

use std::f32::consts::TAU;

use fearless_simd::{f32x8, prelude::*};

use crate::audio::effect::parts::{Line, flush};
use crate::audio::mixer::format::LANES;
use crate::audio::mixer::kernels::{load_across, store_across};

pub(super) const LINES: usize = 16;
type Lanes = [f32; LINES];

/// The drift is worked out anew after this many frames.
pub(super) const PERIOD: usize = 32;
/// Up to a period's frames of one signal.
pub(super) type Row = [f32; PERIOD];
/// In no simple ratios, and ordered so that every row of the matrix splits their power evenly.
/// That keeps the tails unlike each other.
const MILLIS: Lanes = [
    66.7, 19.3, 47.3, 93.7, 41.9, 83.9, 21.1, 59.3, 33.1, 29.5, 53.3, 74.3, 17.1, 23.3, 37.1, 26.3,
];
/// Matches no row of the matrix, so that what comes in is spread over all of them.
const SIGNS: Lanes = [1., 1., 1., -1., 1., -1., -1., 1., -1., 1., 1., 1., -1., -1., 1., -1.];
const DRIFT_SECONDS: f32 = 0.000_2;
const DAMPING_HZ: f32 = 5_000.0;

#[derive(Clone, Debug)]
pub(super) struct Network {
    rate_hz: f32,
    lengths: Lanes,
    lines: [Line; LINES],
    gains: Lanes,
    poles: Lanes,
    input_gain: f32,
    state: State,
}

#[derive(Clone, Debug, Default)]
struct State {
    /// The whole frames of each line's delay.
    delays: [usize; LINES],
    /// Of the drift, in turns.
    phases: Lanes,
    coefficients: Lanes,
    slopes: Lanes,
    earlier: Lanes,
    interpolated: Lanes,
    damped: Lanes,
}

impl Network {
    pub fn new(rate_hz: f32, size: f32) -> Self {
        let lengths = MILLIS.map(|millis| millis * 0.001 * size * rate_hz);
        Self {
            rate_hz,
            lengths,
            lines: lengths.map(|length| Line::new((length + DRIFT_SECONDS * rate_hz) as usize + 4)),
            gains: [0.0; LINES],
            poles: [0.0; LINES],
            input_gain: 0.0,
            state: State::default(),
        }
    }

    pub fn clear(&mut self) {
        self.lines.iter_mut().for_each(Line::clear);
        self.state = State::default();
    }

    /// Gives each line the loss that its length calls for.
    pub fn tune(&mut self, decay_seconds: f32, damping: f32) {
        let cosine = (TAU * (DAMPING_HZ / self.rate_hz).min(0.5)).cos();
        let mut kept = 0.0;
        for (line, sign) in SIGNS.into_iter().enumerate() {
            let gain = 1e-3_f32.powf(self.lengths[line] / (decay_seconds * self.rate_hz));
            // The one-pole filter that leaves this much more of the power at the damping frequency.
            let power = gain.powf(2.0 * damping / (1.0 - damping)).max(0.01);
            let half_sum = ((1.0 - power * cosine) / (1.0 - power)).max(1.0);
            self.poles[line] = 1.0 / (half_sum + (half_sum * half_sum - 1.0).sqrt());
            self.gains[line] = gain * (1.0 - self.poles[line]) * sign;
            kept += gain * gain / LINES as f32;
        }
        // The input is fed to every line, and goes round many times.
        self.input_gain = ((1.0 - kept) / kept / LINES as f32).sqrt();
    }

    /// The most frames that can be run at once, before any of them comes out of a line.
    pub fn longest_run(&self) -> usize {
        let shortest = self.lengths.into_iter().fold(f32::MAX, f32::min);
        (shortest - DRIFT_SECONDS * self.rate_hz - 1.0) as usize
    }

    #[inline(always)]
    pub fn begin_period(&mut self) {
        let State { delays, phases, coefficients, slopes, earlier, .. } = &mut self.state;
        let mut wholes = [0.0; LINES];
        for line in 0..LINES {
            let turn = (0.35 + 0.047 * line as f32) * PERIOD as f32 / self.rate_hz;
            let [from, to] = [phases[line], phases[line] + turn].map(|phase| {
                // Two parabolas, which are near enough to a sine.
                let x = 2.0 * (phase + 0.382 * line as f32).fract() - 1.0;
                self.lengths[line] + DRIFT_SECONDS * self.rate_hz * 4.0 * x * (1.0 - x.abs())
            });
            phases[line] = (phases[line] + turn).fract();
            // The interpolator is at its best for a delay of a half to one and a half frames.
            wholes[line] = (from - 0.5).trunc();
            let [from, to] = [from, to].map(|delay| 2.0 / (1.0 + delay - wholes[line]) - 1.0);
            (coefficients[line], slopes[line]) = (from, (to - from) / PERIOD as f32);
        }
        for line in 0..LINES {
            delays[line] = wholes[line] as usize;
            earlier[line] = self.lines[line].back(delays[line] + 1);
        }
        self.state.interpolated = self.state.interpolated.map(flush);
        self.state.damped = self.state.damped.map(flush);
    }

    /// Takes `len` frames of the left and right input. Gives sixteen tails that are unlike each other.
    ///
    /// The filters need the frame before, so they run with a line to a lane. All else runs with a
    /// frame to a lane.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        sides: &[Row; 2],
        len: usize,
        tails: &mut [Row; LINES],
    ) {
        for ((line, &delay), row) in self.lines.iter().zip(&self.state.delays).zip(&mut *tails) {
            line.read(delay, &mut row[..len]);
        }
        self.damp(simd, len, tails);
        for first in (0..len).step_by(LANES) {
            hadamard(simd, tails, first);
        }
        let mut inputs = [[0.0; PERIOD]; 2];
        for (frame, (left, right)) in sides[0].iter().zip(&sides[1]).enumerate() {
            inputs[0][frame] = (left + right) * self.input_gain;
            inputs[1][frame] = (left - right) * self.input_gain;
        }
        for (number, (line, tail)) in self.lines.iter_mut().zip(&*tails).enumerate() {
            let mut row = inputs[number % 2];
            for (input, tail) in row.iter_mut().zip(tail) {
                *input = tail * 0.25 + *input * SIGNS[LINES - 1 - number];
            }
            line.write(&row[..len]);
        }
    }

    /// Puts each row through its line's interpolator and loss.
    #[inline(always)]
    fn damp<S: Simd>(&mut self, simd: S, len: usize, rows: &mut [Row; LINES]) {
        let state = &mut self.state;
        macro_rules! halves {
            ($lanes:expr) => {
                [
                    f32x8::from_slice(simd, &$lanes[..LANES]),
                    f32x8::from_slice(simd, &$lanes[LANES..]),
                ]
            };
        }
        let (slopes, poles, gains) =
            (halves!(state.slopes), halves!(self.poles), halves!(self.gains));
        let (mut coefficients, mut earlier) = (halves!(state.coefficients), halves!(state.earlier));
        let (mut interpolated, mut damped) = (halves!(state.interpolated), halves!(state.damped));
        for first in (0..len).step_by(4) {
            for (half, rows) in rows.as_chunks_mut().0.iter_mut().enumerate() {
                let mut frames = load_across(simd, rows, first);
                for (frame, at) in frames.iter_mut().zip(first..) {
                    if at < len {
                        interpolated[half] =
                            coefficients[half].mul_add(*frame - interpolated[half], earlier[half]);
                        coefficients[half] += slopes[half];
                        damped[half] =
                            damped[half].mul_add(poles[half], interpolated[half] * gains[half]);
                        (earlier[half], *frame) = (*frame, damped[half]);
                    }
                }
                store_across(frames, rows, first);
            }
        }
        for ([low, high], lanes) in [
            (coefficients, &mut state.coefficients),
            (earlier, &mut state.earlier),
            (interpolated, &mut state.interpolated),
            (damped, &mut state.damped),
        ] {
            low.store_slice(&mut lanes[..LANES]);
            high.store_slice(&mut lanes[LANES..]);
        }
    }
}

/// Multiplies eight frames by the Hadamard matrix, which makes them four times as large.
#[inline(always)]
fn hadamard<S: Simd>(simd: S, rows: &mut [Row; LINES], first: usize) {
    let mut lines = [f32x8::splat(simd, 0.0); LINES];
    for (line, row) in lines.iter_mut().zip(&*rows) {
        *line = f32x8::from_slice(simd, &row[first..first + LANES]);
    }
    macro_rules! butterflies {
        ($span:literal: $($line:literal)*) => {$(
            let (a, b) = (lines[$line], lines[$line + $span]);
            (lines[$line], lines[$line + $span]) = (a + b, a - b);
        )*};
    }
    butterflies!(8: 0 1 2 3 4 5 6 7);
    butterflies!(4: 0 1 2 3 8 9 10 11);
    butterflies!(2: 0 1 4 5 8 9 12 13);
    butterflies!(1: 0 2 4 6 8 10 12 14);
    for (line, row) in lines.into_iter().zip(rows) {
        line.store_slice(&mut row[first..first + LANES]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Level, dispatch};

    /// One frame, by the book.
    fn step(network: &mut Network, [left, right]: [f32; 2]) -> Lanes {
        let Network { lines, state, gains, poles, input_gain, .. } = network;
        for (at, line) in lines.iter().enumerate() {
            let read = line.back(state.delays[at]);
            state.interpolated[at] =
                state.coefficients[at] * (read - state.interpolated[at]) + state.earlier[at];
            state.damped[at] = state.damped[at] * poles[at] + state.interpolated[at] * gains[at];
            (state.earlier[at], state.coefficients[at]) =
                (read, state.coefficients[at] + state.slopes[at]);
        }
        std::array::from_fn(|row| {
            let sign = |column: usize| {
                if (row & column).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
            };
            let tail: f32 = (0..LINES).map(|column| sign(column) * state.damped[column]).sum();
            let input = if row % 2 == 0 { left + right } else { left - right };
            lines[row].push(tail * 0.25 + input * *input_gain * SIGNS[LINES - 1 - row]);
            tail
        })
    }

    #[test]
    fn every_level_equals_a_network_that_is_stepped_frame_by_frame() {
        for level in Level::all() {
            let (mut random, mut fast) = (fastrand::Rng::with_seed(1), Network::new(8_000.0, 0.5));
            fast.tune(1.5, 0.4);
            let (mut slow, mut tails, mut loudest) =
                (fast.clone(), [[0.0; PERIOD]; LINES], 0.0_f32);
            for _ in 0..100 {
                [&mut fast, &mut slow].into_iter().for_each(Network::begin_period);
                let cut = random.usize(..=PERIOD);
                for len in [cut, PERIOD - cut] {
                    let sides = [(); 2].map(|()| [(); PERIOD].map(|()| random.f32() - 0.5));
                    dispatch!(level, simd => fast.run(simd, &sides, len, &mut tails));
                    for frame in 0..len {
                        let expected = step(&mut slow, sides.map(|side| side[frame]));
                        for (tail, expected) in tails.iter().zip(expected) {
                            assert!((tail[frame] - expected).abs() < 1e-4, "{level:?}");
                            loudest = loudest.max(expected);
                        }
                    }
                }
            }
            assert!(loudest > 0.1);
        }
    }
}
