//! What the game sets each frame is heard as one smooth change.

use crate::buses::{GAIN, Probe};
use foley_support::rig::*;

/// The loudest sideband of a 1 kHz tone at a multiple of the frame rate, against the tone, in dB.
fn worst_sideband(samples: &[f32], frame_rate: f64) -> f64 {
    let hann = |at: usize| (std::f32::consts::PI * at as f32 / samples.len() as f32).sin().powi(4);
    let windowed: Vec<f32> = samples.iter().enumerate().map(|(at, it)| it * hann(at)).collect();
    let level = |hz: f64| fit_sine(&windowed, hz / f64::from(RATE)).0;
    let sidebands = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0].map(|k| level(1_000.0 + k * frame_rate));
    db(sidebands.into_iter().fold(0.0, f64::max) / level(1_000.0))
}

#[test]
fn a_level_that_is_set_every_frame_makes_no_stairs() {
    for (call, frame_rate, updates) in
        (0..4).flat_map(|call| [(call, 30, 1), (call, 60, 1), (call, 30, 2)])
    {
        let mut rig = Rig::mono();
        let [bus, echo] = [(); 2].map(|()| rig.bus());
        let effect = rig.add_effect(bus, Probe::default()).unwrap();
        rig.add_send(bus, echo, 1.0).unwrap();
        let source = rig.play(sine(1_000.0, RATE).bus(bus));
        let mut played = Vec::new();
        for frame in 0..frame_rate {
            let gain = 1.0 - frame as f32 / frame_rate as f32;
            match call {
                0 => rig.set_volume(source, gain),
                1 => rig.set_bus_volume(bus, gain),
                2 => rig.set_param(effect, GAIN, gain),
                _ => rig.set_send(bus, echo, gain),
            }
            (0..updates).for_each(|_| played.extend(rig.frame(48_000 / frame_rate / updates)));
        }
        let sideband = worst_sideband(&played[9_600..], frame_rate as f64);
        assert!(sideband < -95.0, "call {call} at {frame_rate} Hz: {sideband} dB");
    }
}

#[test]
fn a_lone_change_of_level_is_quick_even_at_a_low_frame_rate() {
    let mut rig = Rig::mono();
    let (source, master) = (rig.play(level(1.0)), rig.master());
    for gain in [0.5, 0.25] {
        rig.frame(4_800);
        rig.set_volume(source, gain);
        rig.set_bus_volume(master, gain);
        assert_eq!(rig.frame(4_800)[288], gain * gain);
    }
}

#[test]
fn a_speed_that_is_set_every_frame_glides() {
    let mut rig = Rig::mono();
    let master = rig.master();
    rig.play(sine(4_000.0, RATE));
    for frame in 1..20 {
        rig.set_bus_speed(master, 1.0 - 0.04 * frame as f32);
        let played = rig.frame(800);
        let fall = frequency(&played[..400]) - frequency(&played[400..]);
        assert_near(fall, if frame == 1 { 0.0 } else { 80.0 }, 8.0);
    }
}

fn two_listeners() -> Rig {
    let mut rig = Rig::stereo();
    rig.set_listener(0, Transform::at([-10.0, 0.0, 0.0]));
    rig.set_listener(1, Transform::at([10.0, 0.0, 0.0]));
    rig
}

#[test]
fn a_source_that_sways_between_two_listeners_does_not_flutter() {
    let mut rig = two_listeners();
    let source = rig.play(level(1.0).at([0.0, 0.0, -1.0]));
    let levels = [-0.05, 0.05].map(|x| {
        rig.set_position(source, [x, 0.0, -1.0]);
        rig.settled()
    });
    assert!((0..2).all(|side| db(f64::from(levels[0][side] / levels[1][side])).abs() < 0.1));
}

#[test]
fn a_source_that_passes_from_one_listener_to_another_does_not_jump_in_pitch() {
    let mut rig = two_listeners();
    let source =
        rig.play(sine(500.0, RATE).at([-7.0, 0.0, 0.0]).doppler(1.0).velocity([20.0, 0.0, 0.0]));
    let pitches: Vec<f32> = (0..42)
        .map(|frame| {
            rig.set_position(source, [-7.0 + frame as f32 / 3.0, 0.0, 0.0]);
            let played = rig.frame(800);
            frequency(&played.chunks(2).map(|it| it[0] + it[1]).collect::<Vec<_>>()) as f32
        })
        .collect();
    assert_near(pitches[0], 500.0 * 343.0 / 363.0, 1.0);
    assert_near(pitches[41], 500.0 * 343.0 / 323.0, 1.0);
    assert!(largest_step(&pitches) < 5.0, "{pitches:?}");
}

#[test]
fn a_stereo_source_at_full_spread_surrounds_the_listener() {
    let mut rig = Rig::with(format(RATE, 6));
    let stereo = Sound::from_samples(RATE, 2, &[0.5, 0.25].repeat(4_800)).unwrap();
    rig.play(Cue::new(&stereo).looping().at([0.0, 0.0, 1.0]).spread(1.0));
    let expected = [0.5, 0.25, 0.0, 0.0, 0.5, 0.25].map(|it| it * std::f32::consts::FRAC_1_SQRT_2);
    assert!(largest_difference(&rig.settled(), &expected) < 1e-6);
}
