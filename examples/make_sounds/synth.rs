//! The few parts that every sound is built from.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;

/// Mono samples. What runs past the end comes round to the start, so a loop has no seam.
pub struct Track {
    pub rate: f32,
    pub samples: Vec<f32>,
}

impl Track {
    pub fn new(rate: f32, seconds: f32) -> Self {
        Self { rate, samples: vec![0.0; (rate * seconds).round() as usize] }
    }

    /// Mixes in `wave`, a function of the seconds since `start`, fading out its last fifth.
    pub fn add(&mut self, start: f32, seconds: f32, mut wave: impl FnMut(f32) -> f32) {
        let (first, len) = ((start * self.rate).round() as usize, self.samples.len());
        for index in 0..(seconds * self.rate) as usize {
            let t = index as f32 / self.rate;
            self.samples[(first + index) % len] += wave(t) * rise(seconds - t, seconds / 5.0);
        }
    }

    /// Mixes in noise, coloured by `shape`, which takes the share of the loop and a white sample.
    pub fn add_noise(&mut self, seed: u64, mut shape: impl FnMut(f32, f32) -> f32) {
        // A first lap of the same noise leaves the filters as the loop's end will leave them.
        for gain in [0.0, 1.0] {
            let (mut rng, len) = (Rng::with_seed(seed), self.samples.len() as f32);
            for (index, sample) in self.samples.iter_mut().enumerate() {
                *sample += gain * shape(index as f32 / len, white(&mut rng));
            }
        }
    }

    /// Adds a delayed copy, round the loop.
    pub fn echo(&mut self, seconds: f32, gain: f32) {
        let mut late = self.samples.clone();
        late.rotate_right((seconds * self.rate) as usize);
        self.samples.iter_mut().zip(late).for_each(|(sample, late)| *sample += gain * late);
    }
}

/// A state-variable filter, whose frequency can move.
#[derive(Clone, Copy)]
pub struct Filter {
    rate: f32,
    state: [f32; 2],
}

impl Filter {
    pub fn new(rate: f32) -> Self {
        Self { rate, state: [0.0; 2] }
    }

    pub fn low(&mut self, input: f32, hz: f32) -> f32 {
        self.run(input, hz, 0.7).0
    }

    /// A band whose centre passes at unit gain.
    pub fn band(&mut self, input: f32, hz: f32, q: f32) -> f32 {
        self.run(input, hz, q).1 / q
    }

    fn run(&mut self, input: f32, hz: f32, q: f32) -> (f32, f32) {
        let g = (PI * (hz / self.rate).min(0.49)).tan();
        let band = (self.state[0] + g * (input - self.state[1])) / (1.0 + g * (g + 1.0 / q));
        let low = self.state[1] + g * band;
        self.state = [2.0 * band - self.state[0], 2.0 * low - self.state[1]];
        (low, band)
    }
}

pub fn sine(cycles: f32) -> f32 {
    (TAU * cycles).sin()
}

/// A sine whose pitch falls from `from_hz` and settles at `to_hz`.
pub fn thump(t: f32, from_hz: f32, to_hz: f32, seconds: f32) -> f32 {
    sine(to_hz * t + (from_hz - to_hz) * seconds * (1.0 - decay(t, seconds)))
}

pub fn decay(t: f32, seconds: f32) -> f32 {
    (-t / seconds).exp()
}

/// Goes smoothly from 0 to 1 over `seconds`.
pub fn rise(t: f32, seconds: f32) -> f32 {
    0.5 - 0.5 * (PI * (t / seconds).clamp(0.0, 1.0)).cos()
}

/// Goes smoothly from 0 to 1 and back over `seconds`.
pub fn swell(t: f32, seconds: f32) -> f32 {
    (PI * t / seconds).sin().powi(2)
}

pub fn white(rng: &mut Rng) -> f32 {
    between(rng, -1.0, 1.0)
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn note_hz(midi: u8) -> f32 {
    440.0 * ((f32::from(midi) - 69.0) / 12.0).exp2()
}
