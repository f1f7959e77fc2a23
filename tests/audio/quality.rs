//! The resamplers' figures: a half-scale sine, 16,384 samples, against a least-squares fit.

use foley_support::rig::*;

fn play(quality: Quality, hz: f64, rate_hz: u32, pitch: f32, out_hz: u32) -> Vec<f32> {
    let mut rig = Rig::with(format(out_hz, 1).quality(quality));
    rig.play(sine(hz, rate_hz).pitch(pitch));
    rig.frame(17_408).split_off(1_024)
}

/// The tone's gain, and its ratio to noise and distortion, in decibels.
fn gain_and_sinad(quality: Quality, hz: f64, rate_hz: u32, pitch: f32, out_hz: u32) -> (f64, f64) {
    // The step is rounded to 32 bits, and a fit this close can tell.
    let step = (f64::from(pitch) * f64::from(rate_hz) / f64::from(out_hz) * 2_f64.powi(32)).round()
        / 2_f64.powi(32);
    let (amplitude, rest) =
        fit_sine(&play(quality, hz, rate_hz, pitch, out_hz), hz / f64::from(rate_hz) * step);
    (db(amplitude / 0.5), db(amplitude / 2_f64.sqrt() / rest))
}

/// Rates and pitches for steps from 0.73 to 16.
fn steps() -> impl Iterator<Item = (u32, f32)> {
    let fine = (0..24).map(|index| (44_100, 0.8 * 1.045_f32.powi(index)));
    fine.chain((0..12).map(|index| (96_000, 1.0 + 0.27 * index as f32)))
        .chain([2.3, 3.1, 3.7, 4.0].map(|pitch| (192_000, pitch)))
}

#[test]
fn sinc_tones_are_clean_to_10_khz_and_flat_to_15() {
    for (quality, least) in [(Quality::Sinc, 70.0), (Quality::Best, 90.0)] {
        let (mut worst, mut flatness) = (f64::MAX, 0.0_f64);
        for (rate_hz, pitch) in steps() {
            for heard_hz in [100.0, 1_000.0, 4_000.0, 7_000.0, 10_000.0, 15_000.0] {
                // Below a pitch of 1 the figures go by the tone in the sound.
                let hz = (heard_hz / f64::from(pitch.max(1.0))).round();
                let (gain, sinad) = gain_and_sinad(quality, hz, rate_hz, pitch, RATE);
                flatness = flatness.max(gain.abs());
                worst = if heard_hz <= 10_000.0 { worst.min(sinad) } else { worst };
                assert!(
                    flatness < 0.5 && worst > least,
                    "{quality:?}, {hz} Hz at {rate_hz} x {pitch}: {gain} dB, SINAD {sinad}"
                );
            }
        }
        println!("{quality:?}: SINAD {worst:.0} dB, flat within {flatness:.2} dB");
    }
}

#[test]
fn tones_pitched_past_30_khz_do_not_fold_back() {
    for (quality, most) in [(Quality::Sinc, -60.0), (Quality::Best, -90.0)] {
        let mut worst = f64::MIN;
        for (rate_hz, pitch) in steps() {
            for heard_hz in [30_000.0, 31_000.0, 33_000.0, 37_000.0, 47_000.0, 90_000.0, 300_000.0]
            {
                let hz = (heard_hz / f64::from(pitch)).ceil();
                if hz < f64::from(rate_hz) / 2.0 {
                    worst =
                        worst.max(db(rms(&play(quality, hz, rate_hz, pitch, RATE)) * 8_f64.sqrt()));
                    assert!(
                        worst < most,
                        "{quality:?}, {hz} Hz at {rate_hz} x {pitch}: {worst} dB"
                    );
                }
            }
        }
        println!("{quality:?}: aliases {worst:.0} dB");
    }
}

#[test]
fn a_file_of_a_low_rate_gains_no_grit() {
    for (quality, least) in [(Quality::Sinc, 70.0), (Quality::Best, 90.0)] {
        for (hz, rate_hz) in
            [(10_000.0, 24_000), (9_000.0, 22_050), (3_000.0, 8_000), (10_000.0, 32_000)]
        {
            let (gain, sinad) = gain_and_sinad(quality, hz, rate_hz, 1.0, 44_100);
            assert!(
                gain.abs() < 0.5 && sinad > least,
                "{quality:?}, {hz} Hz at {rate_hz}: {gain} dB, SINAD {sinad}"
            );
        }
    }
}

#[test]
fn each_quality_has_its_published_figures() {
    let figures = [
        (Quality::Linear, 62.0, 20.0),
        (Quality::Cubic, 89.0, 26.0),
        (Quality::Sinc, 70.0, 70.0),
        (Quality::Best, 90.0, 90.0),
    ];
    for (quality, low, high) in figures {
        let [at_1k, at_10k] =
            [1_000.0, 10_000.0].map(|hz| gain_and_sinad(quality, hz, 44_100, 1.0, RATE).1);
        let alias = db(rms(&play(quality, 15_000.0, RATE, 2.01, RATE)) * 8_f64.sqrt());
        println!("{quality:?}: SINAD {at_1k:.0} / {at_10k:.0} dB, alias {alias:.0} dB");
        assert!(at_1k > low && at_10k > high, "{quality:?}");
    }
}

#[test]
fn high_steps_have_their_published_figures() {
    for (quality, least, most) in [(Quality::Sinc, 70.0, -60.0), (Quality::Best, 90.0, -90.0)] {
        for step in [4.1, 8.1, 15.9, 24.1, 32.1, 63.1] {
            let pitch = step / 4.0;
            let [tone, above] = [10_000.0, 30_000.0].map(|hz| (hz / f64::from(pitch)).ceil());
            let sinad = gain_and_sinad(quality, tone, 192_000, pitch, RATE).1;
            let alias = db(rms(&play(quality, above, 192_000, pitch, RATE)) * 8_f64.sqrt());
            println!("{quality:?} at a step of {step}: SINAD {sinad:.0} dB, alias {alias:.0} dB");
            assert!(sinad > least && (alias < most || step > 16.0), "{quality:?} at {step}");
        }
    }
}

#[test]
fn steps_past_the_widest_filter_keep_their_pitch() {
    for quality in [Quality::Linear, Quality::Sinc, Quality::Best] {
        let (gain, sinad) = gain_and_sinad(quality, 20.0, 192_000, 15.5, RATE);
        assert!(gain.abs() < 0.01 && sinad > 70.0, "{quality:?}: {gain} dB, SINAD {sinad}");
    }
}
