//! Every kernel at every SIMD level, against plain scalar code.

use super::*;
use crate::Easing;
use crate::audio::mixer::format::Format;
use crate::audio::mixer::playhead::step_from_ratio;
use crate::audio::mixer::ramp::Ramp;
use crate::simd::{Level, dispatch};

fn noise(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..len).map(|_| random.f32() * 2.0 - 1.0).collect()
}

#[track_caller]
fn assert_close(
    found: &[f32],
    expected: impl IntoIterator<Item = f32>,
    what: impl std::fmt::Debug,
) {
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() < 3e-6, "{what:?} at {index}: {found} is not {expected}");
    }
}

fn interpolate(kernel: Kernel, frames: &[f32], t: f64) -> f32 {
    let x = |index: usize| f64::from(frames[index]);
    let value = match kernel {
        Kernel::Copy => x(0),
        Kernel::Linear => x(0) * (1.0 - t) + x(1) * t,
        Kernel::Cubic => {
            0.5 * (2.0 * x(1)
                + (x(2) - x(0)) * t
                + (2.0 * x(0) - 5.0 * x(1) + 4.0 * x(2) - x(3)) * t * t
                + (3.0 * x(1) - x(0) - 3.0 * x(2) + x(3)) * t * t * t)
        }
        Kernel::FineSinc(table) => {
            let row = table[(t * table.len() as f64) as usize].0;
            row.as_flattened()
                .iter()
                .zip(0..)
                .map(|(&weight, tap)| x(tap) * f64::from(weight))
                .sum()
        }
        Kernel::Sinc(table) => {
            let phase = t * f64::from(1 << table.phase_bits);
            let weight = |tap: usize| {
                let taps = table.rows[(phase as usize * table.taps + tap) / LANES];
                f64::from(taps.value[tap % LANES])
                    + f64::from(taps.delta[tap % LANES]) * phase.fract()
            };
            (0..table.taps).map(|tap| x(tap) * weight(tap)).sum()
        }
    };
    value as f32
}

#[test]
fn resamplers_match_the_scalar_reference() {
    let input = noise(4_096);
    for quality in [Quality::Linear, Quality::Cubic, Quality::Sinc, Quality::Best] {
        for ratio in [0.01, 0.5, 0.918_75, 1.0, 1.1, 1.333, 1.37, 2.0, 15.9, 40.0] {
            for slope in [0, 1_234_567, -100_001] {
                let cursor = Cursor { position: 0x9234_5678, step: step_from_ratio(ratio), slope };
                let kernel = Resampler::new(quality, Format::STEREO).kernel(cursor.step);
                let mut walked = cursor;
                let expected = [(); 64].map(|()| {
                    let position = walked.position;
                    walked.position += walked.step as u64;
                    walked.step += slope;
                    let t = f64::from(position as u32) / 2_f64.powi(32);
                    interpolate(kernel, &input[(position >> 32) as usize..], t)
                });
                for level in Level::all() {
                    let mut output = [0.0; 64];
                    kernel.run(level, &input, cursor, &mut output);
                    assert_close(&output, expected, (level, quality, ratio, slope));

                    let (opposite, [mut left, mut right]) =
                        (Vec::from_iter(input.iter().map(|x| -x)), [[0.0; 64]; 2]);
                    kernel.run_pair(level, [&input, &opposite], cursor, [&mut left, &mut right]);
                    assert_close(&left, expected, (level, quality, ratio, slope));
                    assert_close(&right, expected.map(|x| -x), (level, quality, ratio, slope));
                }
            }
        }
    }
}

#[test]
fn mixing_matches_the_scalar_reference() {
    let input = noise(64);
    for level in Level::all() {
        for frames_left in [0, 21, 500] {
            let gain = Gain { target: 0.7, slope: 0.001, frames_left };
            let mut output = [0.25; 64];
            dispatch!(level, simd => add_scaled(simd, &input, gain, &mut output));
            let expected = input
                .iter()
                .zip(0..)
                .map(|(x, frame)| 0.25 + x * (0.7 - 0.001 * (frames_left - frame).max(0) as f32));
            assert_close(&output, expected, (level, frames_left));

            let ([mut left, mut right], still) =
                ([[0.25; 64]; 2], Gain { target: 0.0, slope: 0.0, frames_left });
            dispatch!(level, simd => add_panned(simd, &input, [still, gain], [&mut left, &mut right], Default::default()));
            assert_eq!((left, right), ([0.25; 64], output));
            dispatch!(level, simd => add_panned(simd, &input, [gain, still], [&mut left, &mut right], Default::default()));
            assert_eq!((left, right), (output, output));
        }
        for easing in [Easing::Linear, Easing::In, Easing::Out, Easing::InOut] {
            let ramp = Ramp::new(0.2, 0.9, 1_005, 41, easing);
            let mut output = input.clone();
            dispatch!(level, simd => apply_ramp(simd, &ramp, 1_000, &mut output));
            assert_close(
                &output,
                input.iter().zip(1_000..).map(|(x, at)| x * ramp.at(at)),
                (level, easing),
            );
        }
        let mut output = [0.0; 19];
        dispatch!(level, simd => widen(simd, &[-16_384; 19], &mut output));
        assert_eq!(output, [-0.5; 19]);

        let (peak, energy) = dispatch!(level, simd => measure(simd, &input[..61]));
        assert_eq!(peak, input[..61].iter().fold(0.0, |peak: f32, x| peak.max(x.abs())));
        assert!((energy - input[..61].iter().map(|x| x * x).sum::<f32>()).abs() < 1e-4);
    }
}
