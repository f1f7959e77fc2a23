//! Binaural output, against the head model's formulas and a measured head's own responses.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::DVec2;

use foley_support::rig::*;

fn headphones(head: &Head, rate_hz: u32) -> Rig {
    Rig::with(format(rate_hz, 2).head(head.clone()))
}

/// A metre away, so many degrees to the right of ahead.
fn toward(degrees: f64) -> [f32; 3] {
    let (right, ahead) = degrees.to_radians().sin_cos();
    [right as f32, 0.0, -ahead as f32]
}

/// What each ear hears of an impulse.
fn responses(rig: &mut Rig, position: [f32; 3], spread: f32) -> [Vec<f32>; 2] {
    let impulse = Sound::from_samples(rig.format().rate_hz(), 1, &[1.0]).unwrap();
    rig.play(Cue::new(&impulse).at(position).spread(spread).falloff(Falloff::linear(5.0, 9.0)));
    let heard = rig.run(1_600);
    [0, 1].map(|ear| channel(&heard, ear, 2))
}

/// A response at one frequency, as a complex number.
fn at_hz(response: &[f32], hz: f64, rate_hz: u32) -> DVec2 {
    let turn = |frame: usize| DVec2::from_angle(-TAU * hz * frame as f64 / f64::from(rate_hz));
    response.iter().enumerate().map(|(frame, &sample)| turn(frame) * f64::from(sample)).sum()
}

/// How much louder in decibels, and how much sooner in microseconds, the right ear hears a tone.
fn differences([left, right]: [DVec2; 2], hz: f64) -> (f64, f64) {
    (db(right.length() / left.length()), left.angle_to(right) / (TAU * hz) * 1e6)
}

fn heard_differences(ears: &[Vec<f32>; 2], hz: f64, rate_hz: u32) -> (f64, f64) {
    differences([0, 1].map(|ear| at_hz(&ears[ear], hz, rate_hz)), hz)
}

/// The same for a sphere: Brown and Duda's shadow, and Woodworth's delay.
fn modelled_differences(degrees: f64, hz: f64, radius_m: f64) -> (f64, f64) {
    let (lateral, w) = (degrees.to_radians().sin(), TAU * hz * radius_m / (2.0 * 343.0));
    let shadow =
        |toward_ear: f64| DVec2::new(1.0, w * (1.05 + 0.95 * (1.2 * toward_ear.acos()).cos()));
    let (level, time) = differences([shadow(-lateral), shadow(lateral)], hz);
    (level, time + radius_m / 343.0 * (lateral.asin() + lateral) * 1e6)
}

#[test]
fn time_and_level_differences_agree_with_the_model_at_any_rate() {
    let small = Head::modelled_with_radius(0.07).unwrap();
    for (head, radius_m, rate_hz) in [
        (Head::modelled(), 0.0875, 48_000),
        (Head::modelled(), 0.0875, 44_100),
        (Head::modelled(), 0.0875, 192_000),
        (small, 0.07, 22_050),
    ] {
        let mut rig = headphones(&head, rate_hz);
        for degrees in (0..360).step_by(13).map(f64::from) {
            let ears = responses(&mut rig, toward(degrees), 0.0);
            let time = heard_differences(&ears, 400.0, rate_hz).1;
            assert_near(time, modelled_differences(degrees, 400.0, radius_m).1, 10.0);
            for hz in [200.0, 1_000.0, 4_000.0] {
                let level = heard_differences(&ears, hz, rate_hz).0;
                assert_near(level, modelled_differences(degrees, hz, radius_m).0, 0.5);
            }
            assert_near(at_hz(&ears[0], 0.0, rate_hz).x, FRAC_1_SQRT_2, 0.015);
        }
    }
}

#[test]
fn ahead_behind_and_above_differ_in_colour() {
    let mut rig = headphones(&Head::modelled(), RATE);
    let mut level =
        |position, hz| db(at_hz(&responses(&mut rig, position, 0.0)[0], hz, RATE).length());
    assert!(level(toward(0.0), 12_000.0) > level(toward(180.0), 12_000.0) + 4.0);
    assert!(level([0.0, 1.0, 0.0], 8_000.0) > level(toward(0.0), 8_000.0) + 6.0);
}

#[test]
fn spread_and_the_inside_of_the_head_have_no_side_and_nearness_has_more() {
    let mut rig = headphones(&Head::modelled(), RATE);
    for (position, spread) in [([1.0, 0.0, 0.0], 1.0), ([0.0; 3], 0.0)] {
        let [left, right] = responses(&mut rig, position, spread);
        assert_eq!(left, right);
        assert_near(at_hz(&left, 9_000.0, RATE).length(), FRAC_1_SQRT_2, 0.001);
    }
    let close = responses(&mut rig, [0.25, 0.0, 0.0], 0.0);
    assert_near(heard_differences(&close, 20.0, RATE).0, db(1.262_5 / 0.737_5), 0.1);
}

#[test]
fn sounds_with_no_position_and_fully_spread_stereo_stay_as_they_are() {
    let stereo = Cue::new(&Sound::from_samples(RATE, 2, &noise(1, 4_000)).unwrap());
    let [plain, binaural] = [Rig::stereo(), headphones(&Head::modelled(), RATE)].map(|mut rig| {
        rig.play(stereo.clone());
        rig.play(stereo.clone().at(toward(70.0)).spread(1.0));
        rig.run(2_400)
    });
    assert_eq!(plain, binaural);
}

#[test]
fn moving_switching_and_stopping_do_not_click() {
    let (mut rig, head) = (Rig::stereo(), Head::modelled());
    let source = rig.play(sine(100.0, RATE).at(toward(0.0)));
    let mut heard = Vec::new();
    for frame in 0..120 {
        rig.set_position(source, toward(f64::from(frame * 7 + frame / 50 * 180)));
        match frame {
            13 | 41 | 43 => rig.set_head(Some(&head)),
            40 | 42 => rig.set_head(None),
            60 => rig.set_real_voices(500),
            115 => rig.stop(source),
            _ => {}
        }
        heard.extend(rig.frame([800, 500, 811][frame as usize % 3]));
    }
    assert!(rig.is_binaural() && rms(&heard) > 0.2);
    for ear in [0, 1] {
        // A click is a bend, which the second difference shows far above a low tone.
        let slopes: Vec<_> = channel(&heard, ear, 2).windows(2).map(|it| it[1] - it[0]).collect();
        assert!(largest_step(&slopes[100..]) < 0.003, "{}", largest_step(&slopes[100..]));
    }
}

#[cfg(feature = "sofa")]
mod measured {
    use std::io::Write;

    use super::*;

    const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";

    fn kemar() -> Option<Vec<u8>> {
        std::fs::read(KEMAR)
            .inspect_err(|_| _ = writeln!(std::io::stderr(), "skipped: {KEMAR} is absent"))
            .ok()
    }

    /// The level difference over an octave.
    fn octave_difference(ears: &[Vec<f32>; 2], centre_hz: f64, rate_hz: u32) -> f64 {
        let tones = || (-8..=8).map(|step| centre_hz * (f64::from(step) / 16.0).exp2());
        let power =
            |ear: &[f32]| tones().map(|hz| at_hz(ear, hz, rate_hz).length_squared()).sum::<f64>();
        10.0 * (power(&ears[1]) / power(&ears[0])).log10()
    }

    #[test]
    fn time_and_level_differences_agree_with_the_file() {
        let Some(bytes) = kemar() else { return };
        let file =
            sofar::reader::OpenOptions::new().sample_rate(44_100.0).open_data(bytes).unwrap();
        let head = Head::load(KEMAR).unwrap();
        for rate_hz in [44_100, 48_000] {
            let (mut rig, mut worst) = (headphones(&head, rate_hz), [0.0_f64; 2]);
            let around = (0..360).step_by(15).map(|degrees| toward(degrees.into()));
            for [x, y, z] in around.chain([[0.866, 0.5, 0.0], [-0.866, -0.5, 0.0]]) {
                let mut filter = sofar::reader::Filter::new(file.filter_len());
                file.filter_nointerp(-z * 1.4, -x * 1.4, y * 1.4, &mut filter);
                let measured = [filter.left.to_vec(), filter.right.to_vec()];
                let heard = responses(&mut rig, [x, y, z], 0.0);
                let time = heard_differences(&heard, 500.0, rate_hz).1;
                worst[0] =
                    worst[0].max((time - heard_differences(&measured, 500.0, 44_100).1).abs());
                for hz in [500.0, 1_000.0, 2_000.0, 4_000.0, 8_000.0] {
                    let error = octave_difference(&heard, hz, rate_hz)
                        - octave_difference(&measured, hz, 44_100);
                    worst[1] = worst[1].max(error.abs());
                }
            }
            println!("{rate_hz} Hz: within {:.0} us and {:.1} dB", worst[0], worst[1]);
            assert!(worst[0] < 70.0 && worst[1] < 2.5, "{worst:?}");
        }
    }

    #[test]
    fn a_missing_cut_or_foreign_file_is_an_error() {
        assert_eq!(Head::load("absent.sofa").unwrap_err().file(), Some("absent.sofa"));
        assert_eq!(Head::from_bytes(b"RIFF").unwrap_err().kind(), foley::ErrorKind::Malformed);
        let Some(bytes) = kemar() else { return };
        for len in [0, 100, 5_000, bytes.len() - 1] {
            assert!(Head::from_bytes(&bytes[..len]).is_err());
        }
    }
}
