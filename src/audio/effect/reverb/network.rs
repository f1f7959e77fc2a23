//! Sixteen delay lines that feed each other through a Hadamard matrix.
//!
//! Their lengths drift, so that no frequency rings. They are read through all-pass interpolators,
//! which lose nothing, so the decay time is set by the loss filters alone.

use std::array::from_fn;
use std::f32::consts::TAU;

use crate::audio::effect::parts::flush;

const LINES: usize = 16;
type Lanes = [f32; LINES];

/// The drift is worked out anew after this many frames.
pub(super) const PERIOD: usize = 32;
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
    /// One ring for all the lines. Each is written at its own start, and read a delay behind it.
    ring: Box<[f32]>,
    starts: [usize; LINES],
    gains: Lanes,
    poles: Lanes,
    input_gain: f32,
    state: State,
}

#[derive(Clone, Debug, Default)]
struct State {
    position: usize,
    reads: [usize; LINES],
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
        let mut total = 0;
        let starts = lengths.map(|length| {
            total += (length + DRIFT_SECONDS * rate_hz) as usize + 4;
            total
        });
        Self {
            rate_hz,
            lengths,
            ring: vec![0.0; (total + 1).next_power_of_two()].into(),
            starts,
            gains: [0.0; LINES],
            poles: [0.0; LINES],
            input_gain: 0.0,
            state: State::default(),
        }
    }

    pub fn clear(&mut self) {
        self.ring.fill(0.0);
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

    pub fn begin_period(&mut self) {
        let State { position, reads, phases, coefficients, slopes, earlier, .. } = &mut self.state;
        for line in 0..LINES {
            let delay_at = |phase: f32| {
                // Two parabolas, which are near enough to a sine.
                let x = 2.0 * (phase + 0.382 * line as f32).fract() - 1.0;
                self.lengths[line] + DRIFT_SECONDS * self.rate_hz * 4.0 * x * (1.0 - x.abs())
            };
            let turn = (0.35 + 0.047 * line as f32) * PERIOD as f32 / self.rate_hz;
            let (from, to) = (delay_at(phases[line]), delay_at(phases[line] + turn));
            phases[line] = (phases[line] + turn).fract();
            // The interpolator is at its best for a delay of a half to one and a half frames.
            let whole = (from - 0.5) as usize;
            let [from, to] = [from, to].map(|delay| 2.0 / (1.0 + delay - whole as f32) - 1.0);
            (coefficients[line], slopes[line]) = (from, (to - from) / PERIOD as f32);
            reads[line] = self.starts[line] - whole;
            earlier[line] = self.ring[(*position + reads[line] - 1) & (self.ring.len() - 1)];
        }
        self.state.interpolated = self.state.interpolated.map(flush);
        self.state.damped = self.state.damped.map(flush);
    }

    /// Takes a frame of the left and right input. Gives sixteen tails that are unlike each other.
    #[inline]
    pub fn step(&mut self, [left, right]: [f32; 2]) -> Lanes {
        let (state, mask) = (&mut self.state, self.ring.len() - 1);
        let read: Lanes = from_fn(|line| self.ring[(state.position + state.reads[line]) & mask]);
        for (line, read) in read.into_iter().enumerate() {
            state.interpolated[line] =
                state.coefficients[line] * (read - state.interpolated[line]) + state.earlier[line];
            state.coefficients[line] += state.slopes[line];
            state.damped[line] =
                state.damped[line] * self.poles[line] + state.interpolated[line] * self.gains[line];
        }
        state.earlier = read;
        let mixed = hadamard(state.damped);
        let inputs = [left + right, left - right].map(|input| input * self.input_gain);
        let written: Lanes =
            from_fn(|line| flush(mixed[line] * 0.25 + inputs[line % 2] * SIGNS[LINES - 1 - line]));
        for (start, written) in self.starts.iter().zip(written) {
            self.ring[(state.position + start) & mask] = written;
        }
        state.position = (state.position + 1) & mask;
        mixed
    }
}

/// Multiplies by the Hadamard matrix, which makes the result four times as large.
#[inline]
fn hadamard(lanes: Lanes) -> Lanes {
    #[inline]
    fn butterflies<const SPAN: usize>(lanes: Lanes) -> Lanes {
        from_fn(|line| match line & SPAN {
            0 => lanes[line] + lanes[line ^ SPAN],
            _ => lanes[line ^ SPAN] - lanes[line],
        })
    }
    butterflies::<1>(butterflies::<2>(butterflies::<4>(butterflies::<8>(lanes))))
}
