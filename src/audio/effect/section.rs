//! A second-order filter. It is a trapezoidal state-variable filter, which unlike a biquad stays
//! stable however fast it is retuned, and accurate at low frequencies in single precision.

use std::f64::consts::{LN_10, PI};

use super::Block;
use super::parts::{Metronome, TAIL_DB, flush};
use crate::audio::mixer::format::MAX_CHANNELS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    LowPass,
    HighPass,
    BandPass,
    Notch,
    Peak,
    LowShelf,
    HighShelf,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tuning {
    pub hz: f32,
    pub q: f32,
    pub gain_db: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Section {
    shape: Shape,
    pub initial: Tuning,
    current: Option<Tuning>,
    feedback: [f32; 3],
    /// How much of the input, the band-pass and the low-pass make the output.
    mix: [f32; 3],
    states: [[f32; 2]; MAX_CHANNELS],
    metronome: Metronome,
    /// The longest of any tuning since the last reset.
    pub tail_seconds: f64,
}

impl Section {
    pub fn new(shape: Shape, initial: Tuning) -> Self {
        Self {
            shape,
            initial,
            current: None,
            feedback: [0.0; 3],
            mix: [0.0; 3],
            states: Default::default(),
            metronome: Metronome::default(),
            tail_seconds: 0.0,
        }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.shape, self.initial);
    }

    fn tune(&mut self, tuning: Tuning, rate_hz: f64) {
        let g = (PI * (f64::from(tuning.hz) / rate_hz).min(0.49)).tan();
        let (k, a) = (1.0 / f64::from(tuning.q), 10_f64.powf(f64::from(tuning.gain_db) / 40.0));
        let (g, k, mix) = match self.shape {
            Shape::LowPass => (g, k, [0.0, 0.0, 1.0]),
            Shape::HighPass => (g, k, [1.0, -k, -1.0]),
            Shape::BandPass => (g, k, [0.0, k, 0.0]),
            Shape::Notch => (g, k, [1.0, -k, 0.0]),
            Shape::Peak => (g, k / a, [1.0, k / a * (a * a - 1.0), 0.0]),
            Shape::LowShelf => (g / a.sqrt(), k, [1.0, k * (a - 1.0), a * a - 1.0]),
            Shape::HighShelf => (g * a.sqrt(), k, [a * a, k * (1.0 - a) * a, 1.0 - a * a]),
        };
        let scale = 1.0 / (1.0 + g * (g + k));
        self.feedback = [scale, g * scale, g * g * scale].map(|value| value as f32);
        self.mix = mix.map(|value| value as f32);

        // The pole nearest the unit circle sets how long it rings.
        let (half_sum, product) = ((1.0 - g * g) * scale, (1.0 + g * (g - k)) * scale);
        let radius = match half_sum * half_sum - product {
            spread if spread > 0.0 => half_sum.abs() + spread.sqrt(),
            _ => product.sqrt(),
        };
        let fall = f64::from(TAIL_DB + tuning.gain_db.max(0.0)) / 20.0 * LN_10;
        self.tail_seconds = self.tail_seconds.max((2.0 - fall / radius.ln()) / rate_hz);
    }

    pub fn process(&mut self, block: &mut Block<'_>, tuning: Tuning, rate_hz: u32) {
        if self.current.replace(tuning) != Some(tuning) {
            self.tune(tuning, rate_hz.into());
        }
        let ([a1, a2, a3], [direct, band_mix, low_mix]) = (self.feedback, self.mix);
        let step = |[first, second]: &mut [f32; 2], sample: &mut f32| {
            let high = *sample - *second;
            let (band, low) = (a1 * *first + a2 * high, *second + (a2 * *first + a3 * high));
            (*first, *second) = (band + band - *first, low + low - *second);
            *sample = direct * *sample + band_mix * band + low_mix * low;
        };
        for (run, begins) in self.metronome.cut(block.frames(), 32) {
            if begins {
                self.states = self.states.map(|state| state.map(flush));
            }
            let run = block.frames.start + run.start..block.frames.start + run.end;
            // Each sample waits for the one before, so two channels cost the same as one.
            for (pair, states) in block.channels.chunks_mut(2).zip(self.states.as_chunks_mut().0) {
                let [mut left_state, mut right_state] = *states;
                if let [left, right] = pair {
                    for (left, right) in left[run.clone()].iter_mut().zip(&mut right[run.clone()]) {
                        step(&mut left_state, left);
                        step(&mut right_state, right);
                    }
                } else {
                    pair[0][run.clone()].iter_mut().for_each(|it| step(&mut left_state, it));
                }
                *states = [left_state, right_state];
            }
        }
    }
}
