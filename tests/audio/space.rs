//! Panning, distance, cones, Doppler and muffling, against their formulas.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use foley_support::rig::*;

fn gains(channels: usize, cue: Cue) -> Vec<f32> {
    let mut rig = Rig::with(format(RATE, channels));
    rig.play(cue);
    rig.frame(1)
}

#[test]
fn panning_keeps_constant_power_round_the_circle_on_every_layout() {
    for (channels, spread, height) in (1..=8)
        .flat_map(|channels| [(channels, 0.0, 0.0), (channels, 0.4, 0.0), (channels, 0.0, 1.5)])
    {
        let mut last: Option<Vec<f32>> = None;
        for step in 0..=144 {
            let (right, ahead) = (step as f32 * TAU / 144.0).sin_cos();
            let gains = gains(
                channels,
                level(1.0)
                    .at([right, height, -ahead])
                    .spread(spread)
                    .falloff(Falloff::linear(5.0, 9.0)),
            );
            assert_near(gains.iter().map(|gain| gain * gain).sum::<f32>(), 1.0, 1e-5);
            assert!(channels < 6 || gains[3] == 0.0, "nothing leaks into the LFE");
            assert!(
                last.replace(gains.clone())
                    .is_none_or(|last| largest_difference(&last, &gains) < 0.15)
            );
        }
    }
}

#[test]
fn a_source_on_a_speaker_plays_from_that_speaker() {
    for (channels, speaker, degrees) in
        [(2, 1, 90.0), (4, 2, -135.0), (6, 2, 0.0), (6, 5, 110.0), (8, 0, -30.0), (8, 7, 90.0)]
    {
        let (right, ahead) = f32::to_radians(degrees).sin_cos();
        assert_near(gains(channels, level(1.0).at([right, 0.0, -ahead]))[speaker], 1.0, 1e-4);
    }
}

#[test]
fn right_is_louder_at_every_distance_for_mono_and_stereo_files() {
    let stereo = Cue::new(&Sound::from_samples(RATE, 2, &[1.0; 200]).unwrap());
    for x in [0.001, 0.1, 1.0, 10.0, 80.0] {
        let mono = gains(2, level(1.0).at([x, 0.0, 0.0]));
        assert!(mono[1] > mono[0]);
        assert_eq!(gains(2, stereo.clone().at([x, 0.0, 0.0])), mono);
    }
    assert_eq!(gains(2, stereo.at([1.0, 0.0, 0.0]).spread(1.0)), [1.0, 1.0]);
}

#[test]
fn a_left_only_file_stays_front_left_after_an_odd_frame_count() {
    let left_only = Sound::from_samples(RATE, 2, &[0.5, 0.0].repeat(100)).unwrap();
    for channels in [1, 2, 6, 8] {
        let mut rig = Rig::with(format(RATE, channels));
        rig.frame(333);
        rig.play(&left_only);
        let mut expected = vec![0.0; channels];
        expected[0] = if channels == 1 { 0.25 } else { 0.5 };
        assert_eq!(rig.frame(3), expected.repeat(3));
    }
}

#[test]
fn with_no_listener_placed_sounds_are_silent() {
    let mut rig = Rig::mono();
    rig.remove_listener(0);
    rig.play(level(0.5).at([0.0; 3]));
    rig.play(level(0.125));
    assert_eq!(rig.settled(), [0.125]);
}

#[test]
fn distance_and_cones_follow_their_formulas() {
    let at = |metres: f32, falloff| gains(1, level(1.0).at([0.0, metres, 0.0]).falloff(falloff))[0];
    assert_near(at(8.0, Falloff::inverse(2.0, 50.0)), 0.25, 1e-6);
    assert_near(at(1.0, Falloff::inverse(2.0, 50.0)), 1.0, 1e-6);
    assert_near(at(8.0, Falloff::linear(2.0, 10.0)), 0.25, 1e-6);
    assert_near(at(8.0, Falloff::exponential(2.0, 50.0, 2.0)), 0.062_5, 1e-6);
    assert_near(at(8.0, Falloff::custom(&[[0.0, 0.0], [4.0, 1.0], [20.0, 0.0]])), 0.75, 1e-6);
    assert_near(at(49.99, Falloff::inverse(2.0, 50.0)), 0.0, 1e-4);
    for (angle, gain) in
        [(0.0, 1.0), (0.7, 1.0), (3.0 * PI / 8.0, 0.6), (FRAC_PI_2, 0.2), (PI, 0.2)]
    {
        let cue = level(1.0).at([0.0, 0.0, 1.0]).cone(Cone::new(FRAC_PI_2, PI, 0.2)).facing([
            angle.sin(),
            0.0,
            -angle.cos(),
        ]);
        assert_near(gains(1, cue)[0], gain, 1e-5);
    }
}

#[test]
fn the_nearest_of_four_listeners_hears_a_source_in_the_games_units() {
    let mut rig = Rig::with(config().units_per_metre(100.0));
    for listener in 0..4 {
        rig.set_listener(
            listener,
            Transform::at([listener as f32 * 2_000.0, 0.0, 0.0]).with_yaw(PI),
        );
    }
    rig.play(level(1.0).at([6_400.0, 0.0, 0.0]));
    assert!(largest_difference(&rig.settled(), &[0.25, 0.0]) < 1e-4);
}

#[test]
fn doppler_follows_both_motions_and_multiplies_pitch() {
    let c = 343.0;
    let cases = [
        (30.0, 30.0, 1.0, 1.0),
        (0.0, 30.0, 1.0, (c + 30.0) / c),
        (30.0, 0.0, 1.0, c / (c + 30.0)),
        (-30.0, 0.0, 2.0, 2.0 * c / (c - 30.0)),
    ];
    for (source_speed, listener_speed, pitch, ratio) in cases {
        let mut rig = Rig::mono();
        let source = rig.play(sine(1_000.0, RATE).at([60.0, 0.0, 0.0]).doppler(1.0).pitch(pitch));
        let (mut played, mut offset) = (Vec::new(), 0.0);
        for frame in 0..40 {
            // A jump that is said to be one, and a shift of origin, are not heard as motion.
            if frame == 20 {
                rig.teleport(source);
            } else if frame == 30 {
                rig.shift_origin([3.0, 0.0, 0.0]);
                offset = -3.0;
            }
            let (time, jump) = (frame as f32 / 60.0, if frame >= 20 { 2.0 } else { 0.0 });
            rig.set_position(source, [60.0 + source_speed * time + jump + offset, 0.0, 0.0]);
            rig.set_listener(0, Transform::at([listener_speed * time + offset, 0.0, 0.0]));
            played.extend(rig.frame(800));
        }
        played[1_600..]
            .chunks(800)
            .for_each(|frame| assert_near(frequency(frame), 1_000.0 * ratio, 0.3));
    }
}

#[test]
fn air_and_occlusion_dull_high_tones_by_their_figures() {
    let loss = |hz: f64, change: fn(Cue) -> Cue| {
        let mut rig = Rig::mono();
        rig.play(change(sine(hz, RATE).at([30.0, 0.0, 0.0]).falloff(Falloff::linear(40.0, 50.0))));
        db(rms(&rig.run(9_600)[4_800..]) * 8_f64.sqrt())
    };
    assert_near(loss(8_000.0, |cue| cue.air_absorption(1.0)), -3.0, 0.7);
    assert_near(loss(200.0, |cue| cue.air_absorption(1.0)), 0.0, 0.01);
    assert_near(loss(20.0, |cue| cue.occlusion(1.0)), -12.0, 0.1);
    assert_near(loss(600.0, |cue| cue.occlusion(1.0)), -18.0, 0.1);
    assert!(loss(6_000.0, |cue| cue.occlusion(1.0)) < -50.0);
}
