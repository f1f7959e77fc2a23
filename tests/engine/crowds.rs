//! Sounds on markers, where they meet pauses, limits and changes of cue.

use foley::audio::{Cue, Falloff, Limit, Steal};
use foley::{AudioTime, Transform};

use foley_support::stage::*;

/// A hundred runners in earshot, each a little faster than the last.
fn runners(cue: impl FnOnce(&mut Stage) -> Cue) -> Stage {
    let mut stage = Stage::new(1_024);
    let cue = cue(&mut stage).falloff(Falloff::linear(10.0, 20.0));
    for index in 0..100 {
        let runner = stage.engine.spawn(&stage.controller, Transform::IDENTITY);
        stage.engine.animation_mut().set_param(runner, stage.pace, 0.5 + index as f32 / 200.0);
        stage.engine.on_marker(runner, stage.step, &cue);
    }
    stage
}

fn thud() -> Cue {
    Cue::new(&sound(&[0.01; 14_400]))
}

#[test]
fn a_limit_on_a_crowds_footsteps_lets_that_many_sound() {
    let mut stage = runners(|_| thud().limit(8, Steal::Oldest));
    stage.run(300);
    assert!(stage.heard[144_000..].iter().all(|&sample| sample > 0.079_9));
    assert_eq!(stage.engine.stats().audio.real_voices, 8);
}

#[test]
fn a_limit_for_each_emitter_counts_each_character_apart() {
    let limit = Limit::new(usize::MAX, Steal::Refuse).cooldown(60.0).per_emitter();
    let mut stage = runners(|_| Cue::new(&sound(&[0.001])).limited_by(limit));
    stage.run(120);
    assert!((stage.heard.iter().sum::<f32>() - 0.1).abs() < 1e-5);
}

#[test]
fn markers_that_are_crossed_while_their_bus_is_paused_stay_unheard() {
    let mut stage = Stage::new(1_024);
    let audio = stage.engine.audio_mut();
    let bus = audio.add_bus(audio.master()).unwrap();
    stage.engine.on_marker(stage.hero, stage.step, click().bus(bus));
    stage.run(33);
    stage.engine.audio_mut().set_bus_paused(bus, true);
    stage.run(600);
    assert_eq!(stage.engine.stats().audio.sources, 0);
    stage.engine.audio_mut().set_bus_paused(bus, false);
    stage.run(30);
    assert_eq!(stage.onsets(), [4_800, 508_800]);
}

#[test]
fn a_step_stays_on_its_marker_when_only_its_bus_changes_speed() {
    let mut stage = Stage::new(1_024);
    let audio = stage.engine.audio_mut();
    let bus = audio.add_bus(audio.master()).unwrap();
    stage.run(10);
    stage.engine.on_marker(stage.hero, stage.step, click().bus(bus).pitch(2.0));
    stage.run(23);
    stage.engine.audio_mut().set_bus_speed(bus, 0.5);
    stage.run(20);
    assert_eq!(stage.onsets(), [28_800]);
}

#[test]
fn a_cue_that_is_changed_or_cleared_just_before_a_step_counts_for_that_step() {
    for (frames_before, cue, expected) in [(3, Some(0.5), 0.25), (3, None, 0.0), (1, None, 0.5)] {
        let mut stage = Stage::with_footsteps(1_024);
        stage.run(36 - frames_before);
        match cue {
            Some(gain) => stage.engine.on_marker(stage.hero, stage.step, click().volume(gain)),
            None => stage.engine.clear_on_marker(stage.hero, stage.step),
        }
        stage.run(10);
        assert_eq!(stage.heard[28_800], expected);
        assert_eq!(stage.heard[9_600..].iter().sum::<f32>(), expected);
    }
}

#[test]
fn a_stop_and_a_start_on_one_sample_still_join_after_their_time_group_is_paused() {
    let mut stage = Stage::new(0);
    let audio = stage.engine.audio_mut();
    let bus = audio.add_bus(audio.master()).unwrap();
    let [first, second] = [0.25, 0.5].map(|it| Cue::new(&sound(&[it; 800])).looping().bus(bus));
    let first = audio.play(first);
    audio.stop_at(first, AudioTime::at(2.0));
    audio.play(second.start_at(AudioTime::at(2.0)));
    let group = stage.engine.add_time_group(bus);
    for (frames, paused) in [(60, false), (30, true), (90, false)] {
        stage.engine.set_time_group_paused(group, paused);
        stage.run(frames);
    }
    assert_eq!([119_000, 120_000].map(|frame| stage.heard[frame]), [0.25, 0.5]);
    assert!(stage.heard[73_000..].iter().all(|&sample| sample > 0.0));
}
