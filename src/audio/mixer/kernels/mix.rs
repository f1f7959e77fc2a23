//! Scaling, summing and measuring.

use fearless_simd::{f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;

use crate::Easing;
use crate::audio::mixer::format::LANES;
use crate::audio::mixer::gains::GainRamps;
use crate::audio::mixer::ramp::{MAX_RAMP_FRAMES, Ramp};
use crate::audio::mixer::upcoming::Upcoming;

/// A gain that reaches `target` in `frames_left` frames, changing by `slope` a frame until then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gain {
    pub target: f32,
    pub slope: f32,
    pub frames_left: i64,
}

impl Gain {
    pub fn steady(target: f32) -> Self {
        Self { target, slope: 0.0, frames_left: 0 }
    }

    /// Each speaker's gain from `frame` on, times `scale`.
    #[inline(always)]
    pub fn of_speakers(gains: &GainRamps, scale: f32, frame: i64) -> impl Fn(usize) -> Self {
        move |speaker| Self {
            target: gains.target[speaker] * scale,
            slope: gains.slope[speaker] * scale,
            frames_left: gains.end - frame,
        }
    }
}

/// Adds `input` times a gain to `output`.
#[simd]
pub(crate) fn add_scaled<S: Simd>(simd: S, input: &[f32], gain: Gain, output: &mut [f32]) {
    let pairs = input.as_chunks::<LANES>().0.iter().zip(output.as_chunks_mut::<LANES>().0);
    let target = f32x8::splat(simd, gain.target);
    if gain.frames_left <= 0 {
        for (input, output) in pairs {
            let sum = f32x8::load_array_ref(simd, output);
            f32x8::load_array_ref(simd, input).mul_add(target, sum).store_array(output);
        }
        return;
    }
    let slope = f32x8::splat(simd, gain.slope);
    let mut offset = f32x8::from_fn(simd, |lane| lane as f32) - gain.frames_left as f32;
    for (input, output) in pairs {
        let gain = slope.mul_add(offset.min(0.0), target);
        let sum = f32x8::load_array_ref(simd, output);
        f32x8::load_array_ref(simd, input).mul_add(gain, sum).store_array(output);
        offset += LANES as f32;
    }
}

/// What [`add_scaled`] does for each of two outputs, in one pass. The gains end together.
#[simd]
pub(crate) fn add_panned<S: Simd>(
    simd: S,
    input: &[f32],
    gains: [Gain; 2],
    outputs: [&mut [f32]; 2],
    mut wanted: Upcoming,
) {
    let [left, right] = outputs;
    let outputs = left.as_chunks_mut::<LANES>().0.iter_mut().zip(right.as_chunks_mut::<LANES>().0);
    let frames = input.as_chunks::<LANES>().0.iter().zip(outputs);
    let targets = [f32x8::splat(simd, gains[0].target), f32x8::splat(simd, gains[1].target)];
    if gains[0].frames_left <= 0 {
        for (input, (left, right)) in frames {
            wanted.trickle();
            let input = f32x8::load_array_ref(simd, input);
            input.mul_add(targets[0], f32x8::load_array_ref(simd, left)).store_array(left);
            input.mul_add(targets[1], f32x8::load_array_ref(simd, right)).store_array(right);
        }
        return;
    }
    let mut offset = f32x8::from_fn(simd, |lane| lane as f32) - gains[0].frames_left as f32;
    // Two vectors apart, so that one sum need not wait for the last.
    let mut next_offset = offset + LANES as f32;
    for (input, (left, right)) in frames {
        wanted.trickle();
        let (input, early) = (f32x8::load_array_ref(simd, input), offset.min(0.0));
        input
            .mul_add(early.mul_add(gains[0].slope, targets[0]), f32x8::load_array_ref(simd, left))
            .store_array(left);
        input
            .mul_add(early.mul_add(gains[1].slope, targets[1]), f32x8::load_array_ref(simd, right))
            .store_array(right);
        (offset, next_offset) = (next_offset, offset + 2.0 * LANES as f32);
    }
}

/// Multiplies samples, the first of which is at `frame`, by a ramp.
#[simd]
pub(crate) fn apply_ramp<S: Simd>(simd: S, ramp: &Ramp, frame: i64, samples: &mut [f32]) {
    let [linear, square, cube] = match ramp.easing {
        Easing::Linear => [1.0, 0.0, 0.0],
        Easing::In => [0.0, 1.0, 0.0],
        Easing::Out => [2.0, -1.0, 0.0],
        Easing::InOut => [0.0, 3.0, -2.0],
    };
    let first = (frame - ramp.start).clamp(-2 * MAX_RAMP_FRAMES, 2 * MAX_RAMP_FRAMES) as i32;
    let mut elapsed = i32x8::from_fn(simd, |lane| first + lane as i32);
    let per_frame = 1.0 / ramp.frames.max(1) as f32;
    let (from, to) = (f32x8::splat(simd, ramp.from), f32x8::splat(simd, ramp.to));
    for samples in samples.as_chunks_mut::<LANES>().0 {
        let t = (elapsed.to_float::<f32x8<S>>() * per_frame).max(0.0);
        let share = t.mul_add(cube, square).mul_add(t, linear) * t;
        let gain = elapsed.simd_ge(ramp.frames as i32).select(to, (to - from).mul_add(share, from));
        (f32x8::load_array_ref(simd, samples) * gain).store_array(samples);
        elapsed += LANES as i32;
    }
}

/// Writes the sum of two channels.
#[simd]
pub(crate) fn sum_pair<S: Simd>(_: S, left: &[f32], right: &[f32], output: &mut [f32]) {
    for ((output, left), right) in output.iter_mut().zip(left).zip(right) {
        *output = left + right;
    }
}

/// Turns 16-bit samples into floats.
#[simd]
pub(crate) fn widen<S: Simd>(_: S, input: &[i16], output: &mut [f32]) {
    for (output, &input) in output.iter_mut().zip(input) {
        *output = f32::from(input) * (1.0 / 32_768.0);
    }
}

/// The largest magnitude and the sum of squares, which is not finite if a sample is not.
#[simd]
pub(crate) fn measure<S: Simd>(simd: S, samples: &[f32]) -> (f32, f32) {
    let (vectors, rest) = samples.as_chunks::<LANES>();
    let (mut peak, mut energy) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
    for vector in vectors {
        let vector = f32x8::load_array_ref(simd, vector);
        peak = peak.max(vector.abs());
        energy = vector.mul_add(vector, energy);
    }
    let totals = (peak.reduce_max(), energy.reduce_sum());
    rest.iter().fold(totals, |(peak, energy), x| (peak.max(x.abs()), energy + x * x))
}
