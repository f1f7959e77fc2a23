//! Everything that is timed follows its bus's pause and speed.

use foley_support::rig::*;

const SECOND: usize = RATE as usize;

fn on_a_bus() -> (Rig, BusId) {
    let mut rig = Rig::mono();
    let bus = rig.bus();
    (rig, bus)
}

fn held(value: f32, frames: usize) -> Cue {
    Cue::new(&sound(&vec![value; frames]))
}

/// The frames from the first that is over a level to the last.
fn span_over(samples: &[f32], level: f32) -> std::ops::Range<usize> {
    let over = |sample: &f32| *sample > level;
    samples.iter().position(over).unwrap()..samples.iter().rposition(over).unwrap() + 1
}

#[test]
fn a_stop_and_a_start_on_one_sample_still_join_after_a_pause() {
    let (mut rig, bus) = on_a_bus();
    let first = rig.play(level(0.25).bus(bus));
    rig.stop_at(first, AudioTime::at(2.0));
    rig.play(level(0.5).bus(bus).start_at(AudioTime::at(2.0)));
    let mut played = rig.run(SECOND);
    rig.set_bus_paused(bus, true);
    played.extend(rig.run(SECOND / 2));
    rig.set_bus_paused(bus, false);
    played.extend(rig.run(2 * SECOND));
    assert!(played[72_300..120_000 - 288].iter().all(|&sample| sample == 0.25));
    assert!((0.0001..0.001).contains(&played[119_999]));
    assert!(played[120_000..].iter().all(|&sample| sample == 0.5));
}

#[test]
fn a_fade_out_goes_on_from_where_a_pause_caught_it() {
    for pauses_its_bus in [false, true] {
        let (mut rig, bus) = on_a_bus();
        let source = rig.play(level(1.0).bus(bus));
        let pause = |rig: &mut Rig, paused| match pauses_its_bus {
            true => rig.set_bus_paused(bus, paused),
            false => rig.set_paused(source, paused),
        };
        rig.run(800);
        rig.fade_out(source, 2.0);
        rig.run(SECOND / 2);
        pause(&mut rig, true);
        rig.run(3 * SECOND);
        pause(&mut rig, false);
        let played = rig.run(2 * SECOND);
        for frame in [400, 24_000, 71_000] {
            assert_near(played[frame], 0.75 - frame as f64 / 96_000.0, 1e-5);
        }
        assert_eq!(peak(&played[72_000..]), 0.0);
        assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
    }
}

#[test]
fn a_paused_source_that_is_then_told_to_fade_out_still_ends() {
    let mut rig = Rig::mono();
    let source = rig.play(level(1.0).paused());
    rig.fade_out(source, 0.1);
    rig.run(4_800);
    assert_eq!(rig.ends(), [(source, EndReason::Stopped)]);
}

#[test]
fn slow_motion_puts_off_a_scheduled_start_as_much_as_what_plays() {
    let (mut rig, bus) = on_a_bus();
    let first = rig.play(held(0.25, 2 * SECOND).bus(bus));
    rig.play(held(0.5, SECOND).bus(bus).start_at(AudioTime::at(2.0)));
    let mut played = rig.run(SECOND);
    rig.set_bus_speed(bus, 0.5);
    played.extend(rig.run(800));
    assert_eq!(rig.end_time(first), Some(AudioTime::at(3.0)));
    played.extend(rig.run(5 * SECOND));
    assert!(played[SECOND + 100..3 * SECOND - 100].iter().all(|it| (it - 0.25).abs() < 1e-3));
    assert_eq!(span_over(&played, 0.4), 3 * SECOND..5 * SECOND - 1);
}

#[test]
fn a_start_time_is_audio_time_when_it_is_given_whatever_the_order_of_the_frames_calls() {
    let (mut rig, bus) = on_a_bus();
    rig.play(held(0.5, 100).bus(bus).pitch(2.0).start_at(at_frame(3_000)));
    rig.set_bus_speed(bus, 0.5);
    assert_eq!(span_over(&rig.run(4_000), 0.0), 3_000..3_100);
}

#[test]
fn fades_of_volume_pitch_and_buses_take_twice_as_long_at_half_speed() {
    let (mut rig, bus) = on_a_bus();
    let source = rig.play(level(1.0).bus(bus).fade_in(0.5));
    rig.fade_volume(source, 0.0, 1.0);
    rig.fade_bus_volume(bus, 0.0, 2.0);
    rig.run(SECOND / 4);
    rig.set_bus_speed(bus, 0.5);
    // One render, so the mixer must have been told the whole course.
    let played = rig.frame(2 * SECOND);
    for frame in [1_000, 20_000, 50_000] {
        let seconds = 0.25 + 0.5 * frame as f64 / f64::from(RATE);
        let expected = (seconds / 0.5).min(1.0) * (1.0 - seconds) * (1.0 - seconds / 2.0);
        assert_near(played[frame], expected, 1e-3);
    }

    let (mut rig, bus) = on_a_bus();
    rig.set_bus_speed(bus, 0.5);
    let source = rig.play(sine(1_000.0, RATE).bus(bus));
    rig.fade_pitch(source, 4.0, 1.0);
    assert_near(frequency(&rig.run(60_000)[47_600..48_400]), 1_000.0, 3.0);
}

#[test]
fn a_bus_fade_waits_through_a_pause_unless_it_is_given_in_one() {
    for (given_in_pause, level_after) in [(false, 0.5), (true, 0.0)] {
        let (mut rig, bus) = on_a_bus();
        rig.play(level(1.0).bus(bus));
        rig.run(800);
        rig.set_bus_paused(bus, given_in_pause);
        rig.fade_bus_volume(bus, 0.0, 1.0);
        rig.run(SECOND / 4);
        rig.set_bus_paused(bus, true);
        rig.run(SECOND);
        rig.set_bus_paused(bus, false);
        assert_near(rig.run(SECOND)[SECOND / 4], level_after, 1e-5);
    }
}

#[test]
fn a_cooldown_does_not_run_out_in_a_pause() {
    let (mut rig, bus) = on_a_bus();
    let cue = held(0.5, 1).bus(bus).cooldown(0.05);
    let is_heard = |rig: &mut Rig| {
        rig.play(&cue);
        rig.frame(1_200)[0] > 0.0
    };
    assert!(is_heard(&mut rig));
    rig.set_bus_paused(bus, true);
    rig.run(SECOND);
    rig.set_bus_paused(bus, false);
    assert_eq!([(); 2].map(|()| is_heard(&mut rig)), [false, true]);
    assert_eq!(rig.bus_rate(bus), Some(1.0));
}

#[test]
fn a_volume_that_is_set_each_frame_multiplies_a_fade_in() {
    let mut rig = Rig::mono();
    let source = rig.play(level(1.0).fade_in(1.0));
    for frame in 1..=60 {
        rig.set_volume(source, 0.5);
        assert_near(rig.frame(800)[799], 0.5 * (f64::from(frame * 800) - 1.0) / 48_000.0, 1e-6);
    }
}

#[test]
fn a_volume_that_is_set_and_then_faded_in_one_frame_fades_from_what_was_set() {
    let mut rig = Rig::mono();
    let source = rig.play(level(1.0));
    rig.run(800);
    rig.set_volume(source, 0.0);
    rig.fade_volume(source, 1.0, 0.1);
    let played = rig.run(4_800);
    assert_near(played[1_200], 0.25, 1e-6);
    assert!(largest_step(&played) < 0.004);
}

#[test]
fn a_queue_closes_up_when_one_of_its_sources_is_stopped_or_refused() {
    for is_refused in [false, true] {
        let mut rig = Rig::mono();
        let first = rig.play(held(0.125, 5_000));
        let middle = held(0.25, 3_000).after(first);
        let middle = rig.play(if is_refused { middle.limit(0, Steal::Refuse) } else { middle });
        rig.play(held(0.5, 1_000).after(middle));
        let mut played = rig.run(1_600);
        if !is_refused {
            rig.stop(middle);
        }
        played.extend(rig.run(5_400));
        assert_eq!(played, [vec![0.125; 5_000], vec![0.5; 1_000], vec![0.0; 1_000]].concat());
    }
}

#[test]
fn a_queued_source_starts_early_by_its_lead() {
    let mut rig = Rig::mono();
    let first = rig.play(held(0.25, 5_000));
    rig.play(held(0.5, 1_000).after(first).lead(0.01));
    let expected = [vec![0.25; 4_520], vec![0.75; 480], vec![0.5; 520], vec![0.0; 480]].concat();
    assert_eq!(rig.run(6_000), expected);
}

#[test]
fn a_queue_holds_across_buses_when_one_of_them_pauses() {
    let (mut rig, bus) = on_a_bus();
    let first = rig.play(held(0.25, 4_000).bus(bus));
    rig.play(held(0.5, 1_000).after(first));
    let mut played = rig.run(1_600);
    rig.set_bus_paused(bus, true);
    played.extend(rig.run(8_000));
    rig.set_bus_paused(bus, false);
    played.extend(rig.run(8_000));
    assert_eq!(span_over(&played, 0.3), 12_000..13_000);
}

#[test]
fn sources_that_wait_for_each_other_still_play() {
    let mut rig = Rig::mono();
    let [first, second] = [(); 2].map(|()| SourceId::unique());
    rig.play_as(first, held(0.25, 100).after(second));
    rig.play_as(second, held(0.5, 100).after(first));
    assert_eq!(rig.run(300), [[0.25; 100], [0.5; 100], [0.0; 100]].concat());
}

#[test]
fn a_sleep_that_is_never_rendered_leaves_the_clocks_running_together() {
    for seconds in [3_600.0, 3.2e7, 1e11] {
        let mut rig = Rig::mono();
        rig.run(800);
        rig.update(seconds);
        rig.run(800);
        let before = rig.game_time();
        rig.run(800);
        assert_eq!(rig.game_time() - before, Seconds::from_frames(800, RATE));
        assert_eq!(rig.audio_time(rig.game_time()), rig.next_time());
    }
}
