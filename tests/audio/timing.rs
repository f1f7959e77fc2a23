//! Everything lands on its sample, however time is cut.

use foley::Fade;
use foley_support::rig::*;

fn onsets(samples: &[f32]) -> Vec<usize> {
    (0..samples.len()).filter(|&frame| samples[frame] != 0.0).collect()
}

#[test]
fn scheduled_impulses_land_on_their_own_frames_from_an_uneven_game_loop() {
    for limiter in [false, true] {
        let mut rig = Rig::with(format(RATE, 1).limiter(limiter));
        let (impulse, mut random) = (sound(&[0.5]), fastrand::Rng::with_seed(1));
        let (mut played, mut next) = (Vec::new(), 1_001);
        while played.len() < 100_000 {
            while next < played.len() + 2_500 {
                rig.play(Cue::new(&impulse).start_at(at_frame(next as i64)));
                next += 1_001;
            }
            played.extend(rig.frame(random.usize(1..2_000)));
        }
        assert_eq!(onsets(&played[..100_000]), (1_001..100_000).step_by(1_001).collect::<Vec<_>>());
        assert_eq!(rig.stats().late_starts, 0);
    }
}

#[test]
fn a_late_start_keeps_time_or_its_attack_and_is_counted() {
    let samples = noise(1, 4_000);
    for (late, skipped) in [(Late::KeepTime, 500), (Late::FromStart, 0)] {
        let mut rig = Rig::mono();
        rig.run(1_000);
        rig.play(Cue::new(&sound(&samples)).start_at(at_frame(500)).when_late(late));
        let played = rig.run(1_000);
        assert_eq!(played[300..], samples[300 + skipped..1_000 + skipped]);
        assert_eq!(played[0] == samples[0], late == Late::FromStart);
        assert_eq!(rig.stats().late_starts, 1);
    }
}

#[test]
fn a_scheduled_sound_can_be_moved_withdrawn_and_led() {
    let mut rig = Rig::mono();
    let impulse = sound(&[0.5]);
    let [moved, withdrawn] =
        [1_500, 1_700].map(|frame| rig.play(Cue::new(&impulse).start_at(at_frame(frame))));
    let whoosh = sound(&[vec![0.0; 480], vec![0.5]].concat());
    rig.play(Cue::new(&whoosh).lead(0.01).start_at(at_frame(200_000)));
    let mut played = rig.run(1_499);
    assert_eq!(rig.state(moved), Some(SourceState::Scheduled));
    rig.reschedule(moved, at_frame(2_345));
    rig.stop(withdrawn);
    played.extend(rig.run(200_000));
    assert_eq!(onsets(&played), [2_345, 200_000]);
}

#[test]
fn a_sound_stops_on_the_frame_asked_for() {
    let mut rig = Rig::mono();
    let source = rig.play(level(0.5));
    rig.stop_at(source, at_frame(3_001));
    assert_eq!(onsets(&rig.run(4_000)), (0..3_001).collect::<Vec<_>>());
    assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
}

#[test]
fn a_voice_returns_from_virtual_on_the_sample_it_would_have_reached() {
    for mode in [LoadMode::Decoded, LoadMode::Compressed] {
        let music = wav(&noise(4, 30_011), mode);
        let render = |interrupted: bool| {
            let mut rig = Rig::mono();
            let source = rig.play(Cue::new(&music).looping().pitch(0.87));
            rig.run(3_000);
            rig.fade_pitch(source, 1.6, Fade::new(1.0, Easing::InOut));
            rig.run(3_000);
            rig.set_real_voices(usize::from(!interrupted));
            rig.run(77_777);
            rig.set_real_voices(1);
            rig.run(4_000)[300..].to_vec()
        };
        assert_eq!(render(true), render(false));
    }
}

#[test]
fn loops_equal_the_unrolled_sound_at_any_pitch_and_in_any_mode() {
    let ramp: Vec<f32> = (0..100).map(|frame| frame as f32 / 100.0).collect();
    for (start, end) in [(10, 50), (20, 23)] {
        let unrolled = [&ramp[..start], &ramp[start..end].repeat(40), &ramp[end..]].concat();
        for (pitch, mode) in [1.0, 1.37].into_iter().flat_map(|pitch| {
            [LoadMode::Decoded, LoadMode::Compressed, LoadMode::Stream].map(|mode| (pitch, mode))
        }) {
            let render = |cue: Cue| {
                let mut rig = Rig::mono();
                rig.play(cue.pitch(pitch));
                rig.run(2_000)
            };
            let looped =
                render(Cue::new(&wav(&ramp, mode)).loop_region(start as u64..end as u64).loops(40));
            assert_eq!(looped, render(Cue::new(&sound(&unrolled))), "{pitch} {mode:?}");
            assert!(pitch != 1.0 || looped[..unrolled.len()] == unrolled);
        }
    }
}

#[test]
fn a_queue_plays_as_one_sound_even_when_resampled() {
    let samples = sine_samples(1_000.0, 44_100, 9_000);
    let part =
        |range: std::ops::Range<usize>| Sound::from_samples(44_100, 1, &samples[range]).unwrap();
    let (mut queued, mut whole) = (Rig::with(format(RATE, 1).real_voices(1)), Rig::mono());
    let first = queued.play(&part(0..2_501));
    let second = queued.play(Cue::new(&part(2_501..6_007)).after(first));
    queued.play(Cue::new(&part(6_007..9_000)).after(second));
    whole.play(&part(0..9_000));
    assert!(largest_difference(&queued.run(12_000), &whole.run(12_000)) < 1e-5);
    assert_eq!(queued.ends().len(), 3);
}

#[test]
fn a_queued_sound_waits_for_a_loop_to_end_and_through_a_pause() {
    let mut rig = Rig::mono();
    let intro = rig.play(Cue::new(&sound(&[0.25; 1_000])).looping());
    rig.play(Cue::new(&sound(&[0.5; 1_000])).after(intro));
    rig.run(2_100);
    rig.set_looping(intro, false);
    rig.run(400);
    rig.set_paused(intro, true);
    assert_eq!(peak(&rig.run(5_000)[300..]), 0.0);
    rig.set_paused(intro, false);
    assert_eq!(rig.run(2_000)[300..], [vec![0.25; 200], vec![0.5; 1_000], vec![0.0; 500]].concat());
}

#[test]
fn loop_events_carry_the_time_of_each_wrap() {
    let mut rig = Rig::mono();
    rig.play(
        Cue::new(&sound(&[0.1; 1_000])).loop_region(100..400).loops(4).loop_events().muted().tag(7),
    );
    rig.run(4_000);
    let mut events = Vec::new();
    rig.drain_events(&mut events);
    let times = events.iter().map(|event| match *event {
        AudioEvent::Looped { time, tag: 7, .. } | AudioEvent::Ended { time, tag: 7, .. } => time,
        _ => panic!("{event:?}"),
    });
    assert_eq!(times.collect::<Vec<_>>(), [400, 700, 1_000, 1_900].map(at_frame));
}

#[test]
fn a_tempo_finds_the_next_beat_and_bar() {
    let tempo = Tempo::new(140.0, 4, AudioTime::at(1.0)).unwrap();
    let mut time = AudioTime::at(1.0);
    for bar in 1..1_000 {
        time = tempo.next_bar(time);
        assert_near(time.elapsed().as_f64(), 1.0 + f64::from(bar) * 240.0 / 140.0, 1e-8);
    }
    assert_near(tempo.beats_at(tempo.next_beat(AudioTime::at(1.5))), 2.0, 1e-8);
    assert!(Tempo::new(f64::NAN, 4, time).is_err());
}

#[test]
fn a_queued_source_that_is_paused_for_a_while_still_follows_with_no_gap() {
    let mut rig = Rig::mono();
    let first = rig.play(&sound(&[0.25; 4_000]));
    let second = rig.play(Cue::new(&sound(&[0.5; 800])).after(first).paused());
    let mut heard = rig.run(1_600);
    rig.set_paused(second, false);
    heard.extend(rig.run(3_200));
    assert_eq!(heard, [vec![0.25; 4_000], vec![0.5; 800]].concat());
}

#[test]
fn a_scheduled_source_that_is_paused_past_its_start_is_put_off_and_not_late() {
    let mut rig = Rig::mono();
    let source = rig.play(Cue::new(&sound(&[0.5; 800])).start_at(at_frame(1_600)).muted());
    rig.set_paused(source, true);
    rig.run(4_000);
    rig.set_paused(source, false);
    rig.run(800);
    assert_eq!((rig.end_time(source), rig.stats().late_starts), (Some(at_frame(6_400)), 0));
}
