//! Convolution with short filters.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use crate::audio::mixer::format::LANES;

/// Frames are filtered this many at a time, so that the sums do not wait for each other.
pub(crate) const FIR_STRIDE: usize = VECTORS * LANES;
const VECTORS: usize = 4;

/// A filter on its way to `target`. A frame that is `n` before the end of the fade is filtered by
/// `target + min(n * per_frame, 1) * remainder`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fir<'a> {
    pub target: &'a [f32],
    pub remainder: &'a [f32],
    pub frames_left: i64,
    pub per_frame: f32,
}

/// Adds filtered `input` to `output`. The input starts one less than the filter's length before
/// the output, and runs on to a whole [`FIR_STRIDE`].
#[simd]
pub(crate) fn add_filtered<S: Simd>(simd: S, input: &[f32], fir: Fir<'_>, output: &mut [f32]) {
    let zero = f32x8::splat(simd, 0.0);
    let lanes = f32x8::from_fn(simd, |lane| lane as f32);
    for (stride, output) in output.chunks_mut(FIR_STRIDE).enumerate() {
        let frames_left = fir.frames_left - (stride * FIR_STRIDE) as i64;
        let windows = input[stride * FIR_STRIDE..].array_windows::<FIR_STRIDE>();
        let (mut sums, mut remainders) = ([zero; VECTORS], [zero; VECTORS]);
        if frames_left > 0 {
            for (window, (&tap, &rest)) in windows.zip(fir.target.iter().zip(fir.remainder).rev()) {
                for (vector, samples) in window.as_chunks::<LANES>().0.iter().enumerate() {
                    let samples = f32x8::load_array_ref(simd, samples);
                    sums[vector] = samples.mul_add(tap, sums[vector]);
                    remainders[vector] = samples.mul_add(rest, remainders[vector]);
                }
            }
        } else {
            for (window, &tap) in windows.zip(fir.target.iter().rev()) {
                for (sum, samples) in sums.iter_mut().zip(window.as_chunks::<LANES>().0) {
                    *sum = f32x8::load_array_ref(simd, samples).mul_add(tap, *sum);
                }
            }
        }
        let mut left = f32x8::splat(simd, frames_left.max(0) as f32) - lanes;
        let outputs = output.as_chunks_mut::<LANES>().0.iter_mut();
        for ((sum, remainder), output) in sums.into_iter().zip(remainders).zip(outputs) {
            let share = (left * fir.per_frame).max(0.0).min(1.0);
            (f32x8::load_array_ref(simd, output) + remainder.mul_add(share, sum))
                .store_array(output);
            left -= LANES as f32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Level, dispatch};

    #[test]
    fn every_level_equals_a_scalar_convolution_with_a_fading_filter() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut noise = |len: usize| (0..len).map(|_| random.f32() - 0.5).collect::<Vec<_>>();
        for (taps, frames, frames_left) in [(1, 8, 0), (40, 256, 100), (47, 72, 400), (73, 40, -5)]
        {
            let (target, remainder, before) = (noise(taps), noise(taps), noise(frames));
            let input = noise(taps - 1 + frames.next_multiple_of(FIR_STRIDE));
            let fir = Fir { target: &target, remainder: &remainder, frames_left, per_frame: 0.003 };
            for level in Level::all() {
                let mut output = before.clone();
                dispatch!(level, simd => add_filtered(simd, &input, fir, &mut output));
                for frame in 0..frames {
                    let share = ((frames_left - frame as i64) as f32 * 0.003).clamp(0.0, 1.0);
                    let term = |tap: usize| {
                        (target[tap] + share * remainder[tap]) * input[frame + taps - 1 - tap]
                    };
                    let expected = before[frame] + (0..taps).map(term).sum::<f32>();
                    assert!((output[frame] - expected).abs() < 1e-5, "{level:?}, frame {frame}");
                }
            }
        }
    }
}
