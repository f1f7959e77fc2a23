//! Filters, dynamics and the delay, each against its defining figure.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use foley::audio::effect::*;

use foley_support::rig::*;

/// A rig with an effect on its master.
pub fn through(effect: impl Effect, rate_hz: u32, channels: usize) -> (Rig, EffectId) {
    let mut rig = Rig::with(format(rate_hz, channels));
    let master = rig.master();
    let effect = rig.add_effect(master, effect).unwrap();
    (rig, effect)
}

/// The gain of a tone in decibels, in the last channel that a mono sound plays in.
fn response(effect: impl Effect, hz: f64, rate_hz: u32, channels: usize) -> f64 {
    let (mut rig, _) = through(effect, rate_hz, channels);
    rig.play(sine(hz, rate_hz));
    rig.run(rate_hz as usize / 4);
    let heard = channel(&rig.run(4_800), channels.min(2) - 1, channels);
    db(fit_sine(&heard, hz / f64::from(rate_hz)).0 / 0.5)
}

#[test]
fn filters_follow_their_analogue_prototypes_at_any_rate() {
    for (rate_hz, channels) in [(8_000, 1), (48_000, 2), (192_000, 5)] {
        for (hz, q) in [(100.0, FRAC_1_SQRT_2), (700.0, 4.0), (1_010.0, 4.0), (3_000.0, 0.3)] {
            let warp = |hz: f64| (PI * hz / f64::from(rate_hz)).tan();
            let w = warp(hz) / warp(1_000.0);
            for (filter, numerator) in [
                (Filter::low_pass(1_000.0), 1.0),
                (Filter::high_pass(1_000.0), w * w),
                (Filter::band_pass(1_000.0), w / q),
                (Filter::notch(1_000.0), (1.0 - w * w).abs()),
            ] {
                let expected = db(numerator / (1.0 - w * w).hypot(w / q));
                assert_near(response(filter.q(q as f32), hz, rate_hz, channels), expected, 0.02);
            }
        }
    }
}

#[test]
fn equalizer_bands_have_their_gains_and_leave_the_rest() {
    let flat = Equalizer::new;
    for (bands, expected) in [
        (flat().peak(1_000.0, -9.0, 2.0), [0.0, -9.0, 0.0]),
        (flat().low_shelf(1_000.0, 12.0), [12.0, 6.0, 0.0]),
        (flat().high_shelf(1_000.0, -12.0), [0.0, -6.0, -12.0]),
        (flat().low_shelf(1_000.0, 4.0).peak(1_000.0, 5.0, 1.0), [4.0, 7.0, 0.0]),
    ] {
        for (hz, expected) in [30.0, 1_000.0, 18_000.0].into_iter().zip(expected) {
            assert_near(response(bands.clone(), hz, RATE, 2), expected, 0.05);
        }
    }
}

#[test]
fn a_resonant_filter_stays_bounded_while_it_is_thrown_about() {
    let (mut rig, filter) = through(Filter::low_pass(10.0).q(40.0), 22_050, 1);
    rig.play(Cue::new(&sound(&noise(1, 48_000))).looping());
    for step in 0..400 {
        rig.set_param(filter, Filter::FREQUENCY_HZ, [24_000.0, 10.0, 3_000.0][step % 3]);
        assert!(peak(&rig.frame(100)) < 20.0);
    }
}

#[test]
fn a_compressor_has_its_ratio_knee_and_makeup() {
    for (input_db, expected) in [(-40.0, -40.0), (-20.0, -20.562_5), (-8.0, -17.0), (0.0, -15.0)] {
        let (mut rig, _) = through(Compressor::new(-20.0, 4.0).makeup_db(3.0), RATE, 2);
        rig.play(sine(440.0, RATE).volume(2.0 * gain_from_db(input_db)));
        rig.run(24_000);
        let (amplitude, rest) = fit_sine(&channel(&rig.run(4_800), 1, 2), 440.0 / 48_000.0);
        assert_near(db(amplitude), expected + 3.0, 0.1);
        assert!(db(rest / amplitude) < -60.0);
    }
}

#[test]
fn a_compressor_attacks_and_releases_in_its_times_at_any_rate() {
    for rate_hz in [8_000, 48_000, 96_000] {
        let compressor = Compressor::new(-20.0, 2.0).knee_db(0.0).attack(0.02).release(0.5);
        let (mut rig, _) = through(compressor, rate_hz, 1);
        let second = rate_hz as usize;
        let steps = [vec![1.0; second], vec![0.01; second]].concat();
        rig.play(&Sound::from_samples(rate_hz, 1, &steps).unwrap());
        let heard = rig.run(2 * second);
        let reduction = |frame: usize| db(f64::from(steps[frame] / heard[frame]));
        assert_near(reduction(second / 50), 6.32, 0.15);
        assert_near(reduction(second - 1), 10.0, 0.01);
        // The attack smooths the release too, and so holds it back by its own time.
        assert_near(reduction(second + second / 2 + second / 50), 3.68, 0.05);
    }
}

#[test]
fn a_ducker_goes_down_holds_and_comes_back() {
    let mut rig = Rig::stereo();
    let [music, speech] = [(); 2].map(|()| rig.bus());
    let ducker = Ducker::new(12.0).attack(0.05).hold(0.2).release(0.3);
    let ducker = rig.add_effect(music, ducker).unwrap();
    rig.play(level(0.5).pan(-1.0).bus(music));
    assert_eq!(rig.run(24_000)[47_998], 0.5, "with no side chain it does nothing");
    rig.set_side_chain(ducker, speech).unwrap();
    rig.play(Cue::new(&sound(&noise(1, 24_000))).pan(1.0).bus(speech));
    let heard = channel(&rig.run(192_000), 0, 2);
    for (seconds, expected) in
        [(0.05, -7.59), (0.5, -12.0), (0.69, -12.0), (1.0, -4.41), (3.9, 0.0)]
    {
        assert_near(db(f64::from(heard[(seconds * 48_000.0) as usize]) / 0.5), expected, 0.1);
    }
    assert!(largest_step(&heard) < 0.001);
}

#[test]
fn a_delay_repeats_on_the_sample_at_its_gains() {
    let (mut rig, _) = through(Delay::new(0.1).feedback(0.5).wet(0.25), 44_100, 2);
    rig.play(&Sound::from_samples(44_100, 2, &[0.0, 1.0]).unwrap());
    let mut expected = vec![0.0; 2 * 15_000];
    for (repeat, gain) in [1.0, 0.25, 0.125, 0.062_5].into_iter().enumerate() {
        expected[2 * 4_410 * repeat + 1] = gain;
    }
    assert_eq!(rig.run(15_000), expected);
    let damped = Delay::new(0.01).feedback(0.0).wet(1.0).dry(0.0).damping_hz(1_000.0);
    assert_near(response(damped, 1_000.0, RATE, 1), -3.0, 0.05);
}

#[test]
fn a_delay_changes_time_without_a_click() {
    let (mut rig, delay) = through(Delay::new(0.01).feedback(0.0).wet(1.0).dry(0.0), RATE, 1);
    rig.play(sine(100.0, RATE));
    let mut heard = rig.run(4_800);
    rig.set_param(delay, Delay::TIME, 0.035);
    heard.extend(rig.run(9_600));
    assert!(largest_step(&heard) < 0.007_5);
}

/// Checks that the bus sleeps, but not until its sound has gone, and that no sample is denormal.
fn assert_rings_out(effect: impl Effect, change: Option<(EffectParam, f32)>) {
    let (mut rig, effect) = through(effect, RATE, 1);
    rig.play(&sound(&noise(1, 4_800)));
    let mut heard = rig.run(9_600);
    if let Some((param, value)) = change {
        rig.fade_param(effect, param, value, 0.5);
    }
    heard.extend(rig.run(6 * 48_000));
    let last = heard.iter().rposition(|&sample| sample != 0.0).unwrap();
    assert!(last < 5 * 48_000 && peak(&heard[last - 16..]) < 2e-5, "{last}");
    assert!(!heard.iter().any(|sample| sample.is_subnormal()));
}

#[test]
fn no_tail_is_cut_short_even_when_its_setting_shrinks() {
    assert_rings_out(Filter::band_pass(60.0).q(40.0), None);
    assert_rings_out(Filter::low_pass(20.0).q(0.1), None);
    assert_rings_out(Equalizer::new().peak(80.0, 18.0, 8.0).low_shelf(30.0, 12.0), None);
    assert_rings_out(Delay::new(0.2).feedback(0.5), Some((Delay::TIME, 0.1)));
    assert_rings_out(Reverb::new(2.0).pre_delay(0.25).damping(0.0), None);
    assert_rings_out(Reverb::new(2.0), Some((Reverb::DECAY, 0.1)));
}

#[test]
fn a_bus_that_is_kept_awake_decays_to_true_zero() {
    let (mut rig, _) = through(Filter::low_pass(300.0), RATE, 1);
    let master = rig.master();
    rig.add_effect(master, Delay::new(0.01).damping_hz(500.0)).unwrap();
    rig.add_effect(master, Reverb::new(0.2)).unwrap();
    rig.play(&sound(&[noise(1, 480), vec![0.0; 150_000]].concat()));
    let heard = rig.run(144_000);
    assert!(!heard.iter().any(|sample| sample.is_subnormal()));
    assert_eq!((peak(&heard[120_000..]), rig.stats().real_voices), (0.0, 1));
}

#[test]
fn a_setting_out_of_range_is_an_error_that_names_it() {
    let mut rig = Rig::mono();
    let master = rig.master();
    for (result, name) in [
        (rig.add_effect(master, Filter::low_pass(f32::NAN)), "frequency"),
        (rig.add_effect(master, Compressor::new(-10.0, 0.5)), "ratio"),
        (rig.add_effect(master, Delay::new(1e9)), "time"),
        (rig.add_effect(master, Reverb::new(f32::INFINITY)), "decay"),
    ] {
        assert!(result.unwrap_err().to_string().contains(name));
    }
}
