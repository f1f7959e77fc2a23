//! Nothing that a game does makes a click.

use foley_support::rig::*;

/// The largest step of a half-scale sine.
fn own_step(hz: f32) -> f32 {
    0.5 * std::f32::consts::TAU * hz / RATE as f32
}

#[test]
fn every_change_at_a_crest_is_a_short_ramp() {
    type Change = fn(&mut Rig, SourceId);
    let changes: [(&str, Change); 11] = [
        ("pause", |rig, id| rig.set_paused(id, true)),
        ("mute", |rig, id| rig.set_muted(id, true)),
        ("stop", |rig, id| rig.stop(id)),
        ("stop in the past", |rig, id| rig.stop_at(id, AudioTime::ZERO)),
        ("volume", |rig, id| rig.set_volume(id, 0.0)),
        ("steal", |rig, _| _ = rig.play(sine(1.0, RATE).volume(0.001).priority(200))),
        ("cap", |rig, _| rig.set_real_voices(0)),
        ("bus mute", |Rig { audio, .. }, _| audio.set_bus_muted(audio.master(), true)),
        ("bus pause", |Rig { audio, .. }, _| audio.set_bus_paused(audio.master(), true)),
        ("bus volume", |Rig { audio, .. }, _| audio.set_bus_volume(audio.master(), 0.0)),
        ("seek", |rig, id| rig.seek(id, 0.007_5)),
    ];
    for (name, change) in changes {
        let mut rig = Rig::with(format(RATE, 1).real_voices(1));
        let source = rig.play(sine(100.0, RATE));
        let mut played = rig.frame(600);
        change(&mut rig, source);
        let after = rig.run(960);
        played.extend(&after);
        assert!(largest_step(&played) < 2.0 * own_step(100.0), "{name}");
        if name != "seek" {
            assert!(
                peak(&after[230..240]) > 0.01 && peak(&after[480..]) < 0.001,
                "{name} takes 5 to 10 ms"
            );
        }
    }
}

#[test]
fn resuming_fades_in_from_where_the_pause_began() {
    let mut rig = Rig::mono();
    let source = rig.play(sine(100.0, RATE));
    rig.frame(600);
    rig.set_paused(source, true);
    let mut played = rig.run(1_234);
    rig.set_paused(source, false);
    played.extend(rig.run(1_000));
    assert!(largest_step(&played) < 2.0 * own_step(100.0));
    assert_eq!(played[1_234 + 400..], sine_samples(100.0, RATE, 1_600)[1_000..]);
}

#[test]
fn a_listener_that_spins_and_a_pitch_that_leaves_one_do_not_crackle() {
    for quality in [Quality::Linear, Quality::Cubic, Quality::Sinc, Quality::Best] {
        let mut rig = Rig::with(config().quality(quality));
        let source = rig.play(sine(200.0, RATE).at([0.0, 0.0, -1.0]));
        let mut played = Vec::new();
        for frame in 0..24 {
            rig.set_listener(
                0,
                Transform::IDENTITY.with_yaw(frame as f32 * std::f32::consts::FRAC_PI_2),
            );
            rig.set_pitch(source, [1.0, 1.01, 1.0][frame / 8]);
            played.extend(rig.frame(800));
        }
        for side in 0..2 {
            assert!(
                largest_step(&channel(&played, side, 2)) < 1.1 * own_step(202.0),
                "{quality:?}"
            );
        }
    }
}

#[test]
fn a_reused_voice_starts_with_its_own_gain_and_no_history() {
    let mut rig = Rig::with(config().real_voices(1));
    for _ in 0..40 {
        let loud = rig.play(
            Cue::new(&sound(&noise(1, 9_000))).at([-1.0, 0.0, 0.0]).pitch(1.3).occlusion(0.5),
        );
        rig.run(800);
        rig.stop(loud);
        rig.run(800);
        let quiet = rig.play(level(1.0).at([1.0, 0.0, 0.0]));
        rig.set_volume(quiet, 0.01);
        assert_eq!(rig.run(800), [0.0, 0.01].repeat(800));
        rig.stop(quiet);
    }
}

#[test]
fn changing_the_caps_leaves_no_gap_in_what_keeps_playing() {
    let mut rig = Rig::with(format(RATE, 1).real_voices(1));
    let samples = noise(2, 48_000);
    rig.play(&sound(&samples));
    let mut played = Vec::new();
    for cap in [1, 500, 2, 4_000, 1] {
        rig.set_real_voices(cap);
        rig.set_virtual_voices(cap);
        played.extend(rig.run(1_600));
    }
    assert_eq!(played, samples[..8_000]);
}

#[test]
fn ending_a_loop_and_replacing_a_sound_cross_fade() {
    for mode in [LoadMode::Decoded, LoadMode::Compressed] {
        let mut rig = Rig::mono();
        let samples = noise(3, 2_000);
        let source = rig.play(Cue::new(&wav(&samples, mode)).looping());
        let mut played = rig.run(4_500);
        rig.set_looping(source, false);
        played.extend(rig.run(2_000));
        assert!(largest_difference(&played, &[samples.repeat(3), vec![0.0; 500]].concat()) < 1e-6);
        assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
    }

    let mut rig = Rig::mono();
    let hum = sound(&[0.5; 48_000]);
    rig.play(&hum);
    let mut played = rig.run(12_000);
    let ramp: Vec<f32> = (0..24_000).map(|frame| frame as f32 / -24_000.0).collect();
    hum.replace(&Sound::from_samples(24_000, 1, &ramp).unwrap());
    played.extend(rig.run(12_000));
    assert!(largest_step(&played) < 0.003);
    assert_near(played[23_999], -0.5, 1e-3);
}
