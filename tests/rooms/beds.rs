//! Ambisonic beds.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

use crate::support::*;

/// A loop that comes from one direction of the world.
fn bed(kind: Ambisonics, from: Vec3, samples: &[f32]) -> Cue {
    let (ahead, left, up) = (-from.z, -from.x, from.y);
    let gains = match kind {
        Ambisonics::AmbiX => [1.0, left, up, ahead],
        _ => [FRAC_1_SQRT_2, ahead, left, up],
    };
    let frames = Vec::from_iter(samples.iter().flat_map(|sample| gains.map(|gain| gain * sample)));
    Cue::new(&Sound::options().ambisonics(kind).from_samples(RATE, 4, &frames).unwrap()).looping()
}

fn levels(rig: &mut Rig) -> Vec<f64> {
    let (samples, count) = (rig.run(4_800), rig.format().channels());
    (0..count).map(|at| rms(&channel(&samples, at, count)[2_400..])).collect()
}

#[test]
fn a_bed_stays_where_it_is_in_the_world_as_the_listener_turns() {
    for kind in [Ambisonics::AmbiX, Ambisonics::FuMa] {
        let mut rig = Rig::with(format(RATE, 4));
        rig.play(bed(kind, Vec3::NEG_X, &[0.5; 4_800]));
        // The speakers are front left, front right, back left and back right.
        for (yaw, on) in [(0.0, [0, 2]), (FRAC_PI_2, [0, 1]), (PI, [1, 3]), (-FRAC_PI_2, [2, 3])] {
            rig.set_listener(0, Transform::at([9.0, 0.0, 9.0]).with_yaw(yaw));
            for (speaker, level) in levels(&mut rig).into_iter().enumerate() {
                assert_near(
                    level,
                    if on.contains(&speaker) { 0.5 * 0.5_f64.sqrt() } else { 0.0 },
                    1e-4,
                );
            }
        }
    }
}

#[test]
fn a_bed_keeps_about_its_power_all_round_on_every_layout() {
    for channels in [2, 4, 6, 8] {
        let mut rig = Rig::with(format(RATE, channels));
        rig.play(bed(Ambisonics::AmbiX, Vec3::NEG_Z, &[0.5; 4_800]));
        for step in 0..8 {
            rig.set_listener(0, Transform::IDENTITY.with_yaw(step as f32 * PI / 4.0));
            let levels = levels(&mut rig);
            assert_near(db(levels.iter().map(|it| it * it).sum::<f64>().sqrt() / 0.5), 0.0, 1.9);
            assert!(channels < 6 || levels[3] == 0.0);
        }
    }
}

#[test]
fn on_headphones_a_bed_is_louder_and_sooner_at_the_ear_that_is_turned_to_it() {
    let mut rig = Rig::with(config().head(Head::modelled()));
    let source = rig.play(bed(Ambisonics::FuMa, Vec3::NEG_X, &noise(1, 4_800)));
    for (yaw, side) in [(0.0, 1.0), (FRAC_PI_2, 0.0), (PI, -1.0)] {
        rig.set_listener(0, Transform::IDENTITY.with_yaw(yaw));
        let levels = levels(&mut rig);
        let difference = db(levels[0] / levels[1]);
        assert!(
            if side == 0.0 { difference.abs() < 0.1 } else { difference * side > 6.0 },
            "{difference}"
        );
    }
    rig.stop(source);
    rig.set_listener(0, Transform::IDENTITY);
    rig.play(bed(Ambisonics::AmbiX, Vec3::NEG_X, &sine_samples(300.0, RATE, 4_800)));
    let samples = rig.run(9_600);
    let [left, right] = [0, 1].map(|ear| channel(&samples, ear, 2));
    let likeness = |lag: &usize| (4_800..8_000).map(|at| left[at] * right[at + lag]).sum::<f32>();
    let lag = (0..80).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap();
    assert!((18..40).contains(&lag), "{lag} frames");
}

#[test]
fn turning_and_changing_to_headphones_make_no_click() {
    let mut rig = Rig::stereo();
    rig.play(bed(Ambisonics::AmbiX, Vec3::X, &sine_samples(100.0, RATE, 4_800)));
    let frame = |frame: usize| {
        rig.set_listener(0, Transform::IDENTITY.with_yaw(frame as f32 * 0.1));
        if frame % 20 == 10 {
            rig.set_head((frame % 40 == 10).then(Head::modelled).as_ref());
        }
        channel(&rig.frame(800), 0, 2)
    };
    let samples = Vec::from_iter((0..80).flat_map(frame));
    assert!(peak(&samples) > 0.4 && largest_step(&samples) < 0.009, "{}", largest_step(&samples));
}

#[test]
fn a_placed_bed_narrows_to_a_point_and_turns_with_its_facing() {
    let mut rig = Rig::stereo();
    let cue = unfading(bed(Ambisonics::AmbiX, Vec3::NEG_X, &[0.5; 4_800])).at([5.0, 0.0, 0.0]);
    let source = rig.play(cue);
    assert!(largest_difference(&rig.settled(), &[0.0, 0.5]) < 1e-4);
    rig.set_spread(source, 1.0);
    assert!(largest_difference(&rig.settled(), &[0.577, 0.0]) < 1e-3);
    rig.set_facing(source, [0.0, 0.0, 1.0]);
    assert!(largest_difference(&rig.settled(), &[0.0, 0.577]) < 1e-3);
}
