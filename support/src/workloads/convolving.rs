//! The convolution workload: stereo noise through a stereo response of 2 s, in blocks of 256.

use foley::audio::effect::{Convolver, Response};
use foley::audio::{Audio, AudioConfig, Cue, Mixer, Sound};

pub const TAPS: usize = 96_000;
/// The input loops after so many frames.
pub const INPUT_FRAMES: usize = 16_384;

/// Interleaved stereo noise.
fn noise(seed: u64, frames: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..2 * frames).map(|_| 0.1 * (random.f32() - 0.5)).collect()
}

pub fn response() -> Vec<f32> {
    noise(1, TAPS)
}

pub fn input() -> Vec<f32> {
    noise(2, INPUT_FRAMES)
}

/// Checks the last frame of so many against direct convolution.
pub fn check(frames: usize, block: &[f32; 512]) {
    let (taps, input) = (response(), input());
    for side in 0..2 {
        let term = |tap: usize| {
            taps[2 * tap + side] * input[2 * ((frames - 1 - tap) % INPUT_FRAMES) + side]
        };
        let expected: f32 = (0..TAPS.min(frames)).map(term).sum();
        assert!((block[510 + side] - expected).abs() < 1e-4, "{} {expected}", block[510 + side]);
    }
}

/// A whole mixer, with one voice.
pub struct Convolving {
    _audio: Audio,
    mixer: Mixer,
}

impl Convolving {
    pub fn start() -> Self {
        let (mut audio, mixer) = Audio::offline(AudioConfig::default().limiter(false)).unwrap();
        let sound = |samples: Vec<f32>| Sound::from_samples(48_000, 2, &samples).unwrap();
        let convolver = Convolver::new(&Response::new(&sound(response())).unwrap());
        audio.add_effect(audio.master(), convolver).unwrap();
        audio.play(Cue::new(&sound(input())).looping());
        audio.update(0.0);
        Self { _audio: audio, mixer }
    }

    pub fn render(&mut self, block: &mut [f32; 512]) {
        self.mixer.render(block);
    }
}
