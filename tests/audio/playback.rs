//! Cues, limits, fades and bad values.

use foley::Fade;
use foley_support::rig::*;

#[test]
fn limits_steal_the_oldest_or_the_quietest_or_refuse() {
    for (steal, loser, reason) in [
        (Steal::Oldest, 0, EndReason::Stolen),
        (Steal::Quietest, 1, EndReason::Stolen),
        (Steal::Refuse, 2, EndReason::Refused),
    ] {
        let mut rig = Rig::mono();
        let cue = level(0.5).limit(2, steal);
        let sources = [0.9, 0.1, 0.5].map(|volume| rig.play(cue.clone().volume(volume)));
        assert_eq!(rig.ends(), [(sources[loser], reason)]);
    }
}

#[test]
fn a_cooldown_refuses_repeats_for_its_length() {
    let mut rig = Rig::mono();
    let cue = Cue::new(&sound(&[0.5])).cooldown(0.05);
    let heard = [(); 7].map(|()| {
        rig.play(&cue);
        rig.frame(800)[0] > 0.0
    });
    assert_eq!(heard, [true, false, false, true, false, false, true]);
}

#[test]
fn variants_are_seeded_cover_all_and_never_repeat() {
    let cue = Cue::variants(&[0.1, 0.2, 0.4].map(|value| sound(&[value]))).random_volume(1.0..=1.5);
    let picks = |seed| {
        let mut rig = Rig::with(format(RATE, 1).seed(seed));
        [(); 200].map(|()| {
            rig.play(&cue);
            rig.frame(100)[0]
        })
    };
    let variants = picks(1).map(|value| (value * 10.0).log2().floor() as usize);
    assert!(variants.windows(2).all(|pair| pair[0] != pair[1]));
    assert!((0..3).all(|variant| variants.iter().filter(|&&pick| pick == variant).count() > 45));
    assert_eq!(picks(1), picks(1));
    assert_ne!(picks(1), picks(2));
}

#[test]
fn fades_follow_their_easing_with_no_updates_between() {
    for easing in [Easing::Linear, Easing::In, Easing::Out, Easing::InOut] {
        let mut rig = Rig::mono();
        let source = rig.play(level(1.0).fade_in(Fade::new(0.1, easing)));
        let curve = |from: f32, to: f32| {
            (0..4_800)
                .map(|frame| from + (to - from) * easing.apply(frame as f32 / 4_800.0))
                .collect::<Vec<_>>()
        };
        assert!(largest_difference(&rig.frame(4_800), &curve(0.0, 1.0)) < 1e-6);
        rig.fade_volume(source, 0.5, Fade::new(0.1, easing));
        assert!(largest_difference(&rig.frame(4_800), &curve(1.0, 0.5)) < 1e-6);
        rig.fade_out(source, Fade::new(0.1, easing));
        assert!(largest_difference(&rig.frame(4_800), &curve(0.5, 0.0)) < 1e-6);
        assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
    }
}

#[test]
fn pitch_glides_evenly_in_octaves() {
    let mut rig = Rig::mono();
    let source = rig.play(sine(500.0, RATE));
    rig.fade_pitch(source, 4.0, 1.0);
    let played = rig.run(60_000);
    assert_near(frequency(&played[23_600..24_400]), 1_000.0, 3.0);
    assert_near(frequency(&played[50_000..]), 2_000.0, 0.01);
}

#[test]
fn reverse_and_seek_play_the_right_frames() {
    let samples = noise(5, 9_600);
    let backwards: Vec<f32> = samples.iter().rev().copied().collect();
    for mode in [LoadMode::Decoded, LoadMode::Stream] {
        let mut rig = Rig::mono();
        let source = rig.play(Cue::new(&wav(&samples, mode)).reversed());
        assert_eq!(rig.run(2_000), backwards[..2_000]);
        rig.set_reversed(source, false);
        assert_eq!(rig.run(1_000)[300..], samples[7_899..8_599]);
        rig.seek(source, 0.05);
        assert_eq!(rig.run(1_000)[300..], samples[2_700..3_400]);
        rig.seek(source, 99.0);
        assert_eq!(peak(&rig.run(1_000)[300..]), 0.0);
        assert_eq!(rig.ends(), [(source, EndReason::Finished)]);
    }
}

#[test]
fn a_virtual_voice_knows_its_loudness() {
    let mut rig = Rig::with(config().real_voices(0));
    let source =
        rig.play(Cue::new(&sound(&[vec![0.0; 24_000], vec![0.4; 24_000]].concat())).volume(0.5));
    rig.run(12_000);
    assert_eq!(rig.loudness(source), Some(0.0));
    rig.run(24_000);
    assert_near(rig.loudness(source).unwrap(), 0.2, 0.01);
    assert_eq!(rig.end_time(source), Some(AudioTime::at(1.0)));
}

#[test]
fn a_reserved_id_names_a_source_before_it_plays() {
    let mut rig = Rig::mono();
    let source = std::thread::spawn(SourceId::unique).join().unwrap();
    rig.play_as(source, level(0.5));
    rig.set_volume(source, 0.5);
    assert_eq!(rig.frame(1), [0.25]);
    rig.stop(source);
    assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
    assert_eq!(rig.rejections().last(), None);
}

#[test]
fn bad_values_and_stale_ids_change_nothing_and_are_counted() {
    let render = |abuse: bool| {
        let mut rig = Rig::stereo();
        let source =
            rig.play(sine(300.0, 44_100).at([0.0; 3]).doppler(1.0).cone(Cone::new(1.0, 2.0, 0.5)));
        rig.play(Cue::new(&sound(&[0.1, f32::NAN, f32::INFINITY])).looping());
        rig.run(800);
        let master = rig.master();
        for bad in [f32::NAN, f32::INFINITY, -1e13].into_iter().filter(|_| abuse) {
            rig.set_volume(source, bad);
            rig.set_pitch(source, bad);
            rig.set_pitch(source, 0.0);
            rig.fade_volume(source, 1.0, bad);
            rig.seek(source, bad);
            rig.set_position(source, [0.0, bad, 0.0]);
            rig.set_velocity(source, [bad; 3]);
            rig.set_facing(source, [0.0; 3]);
            rig.set_occlusion(source, bad);
            rig.set_falloff(source, Falloff::linear(1.0, bad));
            rig.set_listener(0, Transform::at([bad; 3]));
            rig.set_bus_volume(master, bad);
            rig.step(bad);
            assert_eq!(rig.play(level(0.5).pitch(bad)), SourceId::default());
            rig.stop(Rig::mono().play(level(0.5)));
        }
        let counts = [RejectReason::BadValue, RejectReason::StaleId]
            .map(|reason| rig.rejections().count(reason));
        assert_eq!(counts, if abuse { [42, 3] } else { [0, 0] });
        rig.run(4_000)
    };
    assert!(peak(&render(true)) > 0.3);
    assert_eq!(render(true), render(false));
}

#[test]
fn audio_can_be_an_ecs_resource() {
    fn shared<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<(Audio, Cue, Sound, Preset, AudioEvent, AudioConfig)>();
    sent::<Mixer>();
}
