//! One voice's early reflections: taps on its recent past.

use super::inlet::Inlet;
use crate::audio::mixer::format::{BLOCK, Channel, Format, Window};
use crate::audio::mixer::gains::{GainRamps, SpeakerGains};
use crate::audio::mixer::kernels::{Gain, add_scaled, padded};
use crate::simd::{Level, dispatch};

pub(crate) const TAPS: usize = 8;
pub(crate) const LONGEST_ECHO_MILLIS: u32 = 250;

/// Where a tap is to glide to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TapAim {
    pub delay_frames: f32,
    /// The coefficient of one pole.
    pub low_pass: f32,
    pub gains: SpeakerGains,
    /// It is another reflection than the tap last had, and so its delay does not glide.
    pub is_new: bool,
}

#[derive(Clone, Copy, Default)]
struct Tap {
    gains: GainRamps,
    /// It glides as the gains do, to the same end.
    delay: f32,
    slope: f32,
    low_pass: f32,
    state: f32,
}

pub(crate) struct Echo {
    pub bus: usize,
    /// A power of two of them, each at its frame's number.
    past: Box<[f32]>,
    taps: [Tap; TAPS],
}

impl Echo {
    pub fn new(format: Format) -> Box<Self> {
        let frames = format.frames_in_millis(LONGEST_ECHO_MILLIS) as usize + BLOCK + 2;
        let past = vec![0.0; frames.next_power_of_two()].into();
        Box::new(Self { bus: 0, past, taps: Default::default() })
    }

    pub fn aim(&mut self, tap: usize, aim: TapAim, now: i64, frames: u32) {
        let tap = &mut self.taps[tap];
        let delay = tap.delay + tap.slope * (now - tap.gains.end).min(0) as f32;
        let glides = frames > 0 && !aim.is_new;
        tap.slope = if glides { (aim.delay_frames - delay) / frames as f32 } else { 0.0 };
        (tap.delay, tap.low_pass) = (aim.delay_frames, aim.low_pass);
        tap.state = if aim.is_new { 0.0 } else { tap.state };
        tap.gains.retarget(now, aim.gains, frames);
    }

    pub fn run(
        &mut self,
        level: Level,
        window: &Window,
        inlet: &mut Inlet,
        output: &mut [Channel],
    ) {
        let (first, mask) = (window.start as usize, self.past.len() - 1);
        for (at, &sample) in inlet.samples[..window.len].iter().enumerate() {
            self.past[first.wrapping_add(at) & mask] = sample;
        }
        let is_heard =
            |tap: &&mut Tap| tap.gains.end > window.block.start || tap.gains.target != [0.0; _];
        for tap in self.taps.iter_mut().filter(is_heard) {
            let (samples, mut state) = (&mut inlet.samples[..padded(window.len)], tap.state);
            let early = (window.start - tap.gains.end).min(0) as i32;
            for (at, sample) in samples[..window.len].iter_mut().enumerate() {
                let delay = tap.delay + tap.slope * (early + at as i32).min(0) as f32;
                let whole = delay as i32;
                let newer = first.wrapping_add(at).wrapping_sub(whole as usize);
                let (a, b) = (self.past[newer & mask], self.past[newer.wrapping_sub(1) & mask]);
                // The bias keeps the state from decaying into slow denormal numbers.
                let input = (a + (b - a) * (delay - whole as f32)) * tap.low_pass + 1e-20;
                state = input + state * (1.0 - tap.low_pass);
                *sample = state;
            }
            tap.state = if state.is_finite() { state } else { 0.0 };
            let gain = Gain::of_speakers(&tap.gains, 1.0, window.start);
            for (speaker, output) in output.iter_mut().enumerate() {
                dispatch!(level, simd => add_scaled(simd, samples, gain(speaker), output));
            }
        }
        // It sleeps once all of its past is silence.
        inlet.settle(window, self.past.len() as i64);
    }
}
