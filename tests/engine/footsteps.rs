//! Markers sound on their exact samples.

use foley::animation::{Animation, AnimationEvent, Detail, Play};
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Format, Tempo};
use foley::{AudioTime, EngineSnapshot, MarkerSounds, Seconds, Transform};

use foley_support::stage::*;

#[track_caller]
fn assert_on_time(onsets: &[usize], expected: impl Iterator<Item = f64>, until: usize) {
    let expected: Vec<f64> = expected.take_while(|&frame| frame < until as f64 - 1.0).collect();
    assert_eq!(onsets.len(), expected.len(), "{onsets:?} against {expected:?}");
    for (&onset, expected) in onsets.iter().zip(expected) {
        assert!((onset as f64 - expected).abs() <= 1.0, "{onset} is not {expected}");
    }
}

#[test]
fn every_step_of_a_blend_is_on_its_sample_at_any_frame_rate() {
    for rate in [Some(30.0), Some(60.0), Some(144.0), None] {
        let (mut stage, mut random) = (Stage::with_footsteps(1_024), fastrand::Rng::with_seed(1));
        stage.engine.animation_mut().set_param(stage.hero, stage.pace, 0.375);
        while stage.heard.len() < 30 * RATE as usize {
            stage.frame(rate.map_or_else(|| 0.002 + 0.045 * random.f64(), |rate: f64| 1.0 / rate));
        }
        assert_on_time(&stage.onsets(), true_steps(0.375), stage.heard.len());
        assert_eq!(stage.engine.stats().audio.late_starts, 0);
        assert_eq!(stage.engine.audio().rejections().last(), None);
    }
}

#[test]
fn a_fixed_step_game_that_presents_between_steps_is_on_its_sample_too() {
    let (mut stage, step) = (Stage::with_footsteps(2_048), Seconds::from(0.02));
    let mut left_over = Seconds::ZERO;
    for _ in 0..1_000 {
        left_over += Seconds::from(1.0 / 144.0);
        while left_over >= step {
            stage.engine.step(step);
            left_over -= step;
        }
        stage.engine.present(left_over);
        stage.mix();
    }
    assert_on_time(&stage.onsets(), true_steps(0.0), stage.heard.len());
}

#[test]
fn a_step_that_is_interrupted_in_time_is_never_heard() {
    let mut stage = Stage::with_footsteps(1_024);
    stage.run(33);
    assert_eq!(stage.engine.stats().audio.sources, 1, "the step at 0.6 s is scheduled");
    let idle = stage.controller.state("idle").unwrap();
    stage.engine.animation_mut().play(stage.hero, idle);
    stage.run(60);
    assert_eq!(stage.onsets(), [4_800]);
}

#[test]
fn a_scheduled_step_moves_when_the_pace_changes() {
    let mut stage = Stage::with_footsteps(1_024);
    stage.run(33);
    stage.engine.animation_mut().set_time_scale(stage.hero, 0.5);
    stage.run(20);
    assert_eq!(stage.onsets(), [4_800, 26_400 + 4_800]);
}

#[test]
fn a_step_that_cannot_be_foreseen_plays_at_once_and_is_counted_late() {
    let mut stage = Stage::with_footsteps(1_024);
    let [idle, stride] = ["idle", "stride"].map(|name| stage.controller.state(name).unwrap());
    stage.engine.animation_mut().play(stage.hero, idle);
    stage.run(10);
    stage.engine.animation_mut().play(stage.hero, Play::new(stride).skip(0.095));
    let next = stage.engine.audio().next_time().elapsed().to_frames(RATE);
    stage.run(10);
    assert_eq!(stage.onsets(), [next as usize]);
    assert_eq!(stage.engine.stats().audio.late_starts, 1);
}

#[test]
fn a_long_hitch_does_not_play_all_its_steps_at_once() {
    let mut stage = Stage::with_footsteps(0);
    stage.run(12);
    stage.heard.resize(249_600, 0.0);
    stage.mixer.render(&mut stage.heard[9_600..]);
    stage.frame(5.0);
    stage.run(6);
    assert_eq!(stage.onsets(), [4_800, 249_664]);
}

#[test]
fn resimulating_after_a_rollback_sounds_nothing_twice() {
    let mut stage = Stage::with_footsteps(1_024);
    let mut snapshots = vec![EngineSnapshot::default(); 8];
    for frame in 0..300 {
        if frame >= 8 {
            stage.engine.restore(&snapshots[frame % 8]);
            for replayed in frame - 8..frame {
                assert!(stage.engine.is_resimulating());
                stage.engine.save(&mut snapshots[replayed % 8]);
                stage.engine.step(1.0 / 60.0);
            }
        }
        assert!(!stage.engine.is_resimulating());
        stage.engine.save(&mut snapshots[frame % 8]);
        stage.frame(1.0 / 60.0);
    }
    assert_on_time(&stage.onsets(), true_steps(0.0), stage.heard.len());
    assert!(stage.heard.iter().all(|&sample| sample <= 0.5));
}

#[test]
fn a_led_cue_is_loudest_on_its_marker_and_a_marker_can_land_on_a_beat() {
    let mut stage = Stage::new(1_024);
    let whoosh = sound(&[vec![0.0; 14_400], vec![0.5]].concat());
    stage.run(10);
    stage.engine.on_marker(
        stage.hero,
        stage.step,
        Cue::new(&whoosh).lead(0.3).falloff(Falloff::linear(10.0, 20.0)),
    );
    let (audio, tempo) = (stage.engine.audio(), Tempo::new(100.0, 2, AudioTime::ZERO).unwrap());
    let now = audio.audio_time(audio.game_time());
    stage.engine.animation_mut().land(stage.hero, stage.step, tempo.next_bar(now) - now);
    stage.run(70);
    assert_eq!(stage.onsets(), [57_600]);
}

#[test]
fn a_step_sounds_at_the_foot_that_made_it() {
    let mut stage = Stage::new(0);
    let node = stage.engine.node_of(stage.hero).unwrap();
    stage.engine.transforms_mut().set_translation(node, [0.0, 0.0, -2.0]);
    stage.engine.on_marker(stage.hero, stage.step, click().falloff(Falloff::linear(0.0, 4.0)));
    stage.engine.set_seen(stage.hero, None);
    stage.run(7);
    let mut seen = Stage::new(0);
    seen.run(7);
    let [x, y, z] = seen.engine.animation().pose(seen.hero).unwrap().position(seen.foot).unwrap();
    let metres = (x * x + y * y + (z - 2.0).powi(2)).sqrt();
    assert!(z > 0.15 && (stage.heard[4_800] - 0.5 * (1.0 - metres / 4.0)).abs() < 0.006);
}

#[test]
fn an_unseen_character_is_posed_only_while_it_is_heard_and_keeps_time_regardless() {
    let mut stage = Stage::with_footsteps(1_024);
    stage.engine.set_seen(stage.hero, None);
    for (x, detail) in [(0.0, Detail::HEARD), (500.0, Detail::TIME_ONLY), (0.0, Detail::HEARD)] {
        stage.engine.audio_mut().set_listener(0, Transform::at([x, 0.0, 0.0]));
        stage.run(55);
        assert_eq!(stage.engine.animation().animator(stage.hero).unwrap().detail(), detail);
        assert_eq!(stage.engine.stats().animation.evaluated, usize::from(x == 0.0));
    }
    assert_eq!(stage.onsets(), [4_800, 28_800, 100_800, 124_800]);
}

#[test]
fn a_time_group_slows_and_pauses_both_halves() {
    let mut stage = Stage::new(0);
    let audio = stage.engine.audio_mut();
    let world = audio.add_bus(audio.master()).unwrap();
    let hum = audio.play(Cue::new(&sound(&[0.0; 96_000])).bus(world));
    let group = stage.engine.add_time_group(world);
    stage.engine.set_time_group(stage.engine.node_of(stage.hero).unwrap(), group);
    stage.engine.on_marker(stage.hero, stage.step, click());
    stage.run(33);
    stage.engine.set_time_group_paused(group, true);
    stage.run(60);
    stage.engine.set_time_group_paused(group, false);
    stage.engine.set_time_group_scale(group, 0.5);
    stage.run(30);
    stage.frame(0.0);
    assert_eq!(stage.onsets(), [4_800, 26_400 + 48_000 + 4_800]);
    assert!((stage.engine.audio().playhead(hum).unwrap().as_f64() - 0.8).abs() < 0.002);
}

#[test]
fn a_time_group_covers_all_under_its_node_down_to_another_group() {
    let mut stage = Stage::new(0);
    let engine = &mut stage.engine;
    let buses = [(); 2].map(|()| {
        let audio = engine.audio_mut();
        audio.add_bus(audio.master()).unwrap()
    });
    let [world, menu] = buses.map(|bus| engine.add_time_group(bus));
    let (level, node) = (
        engine.transforms_mut().add(None, Transform::IDENTITY),
        engine.node_of(stage.hero).unwrap(),
    );
    let played_in_a_step = |engine: &mut foley::Engine| {
        engine.animation_mut().play(stage.hero, stage.controller.model().clip("walk").unwrap());
        engine.update(0.4);
        let mut playing = Vec::new();
        engine.animation().animator(stage.hero).unwrap().playing(&mut playing);
        (playing[0].playhead.as_f64() * 1e3).round()
    };
    engine.set_time_group(level, world);
    engine.set_time_group_scale(world, 0.5);
    assert_eq!(played_in_a_step(engine), 400.0);
    engine.transforms_mut().set_parent(node, level);
    assert_eq!(played_in_a_step(engine), 200.0);
    engine.animation_mut().set_time_scale(stage.hero, 0.5);
    assert_eq!(played_in_a_step(engine), 100.0);
    engine.set_time_group(node, menu);
    assert_eq!(played_in_a_step(engine), 200.0);
    engine.remove_time_group(menu);
    assert_eq!(played_in_a_step(engine), 100.0);
    engine.set_time_group(level, None);
    assert_eq!(played_in_a_step(engine), 200.0);
}

#[test]
fn a_game_saved_from_the_pause_menu_is_not_paused_when_loaded() {
    let mut stage = Stage::with_footsteps(0);
    let audio = stage.engine.audio_mut();
    let world = audio.add_bus(audio.master()).unwrap();
    let group = stage.engine.add_time_group(world);
    stage.engine.set_time_group(stage.engine.node_of(stage.hero).unwrap(), group);
    stage.run(15);
    stage.engine.set_time_group_paused(group, true);
    stage.run(60);
    let saved = stage.engine.animation().save_character(stage.hero).unwrap().to_bytes();

    let mut later = Stage::with_footsteps(0);
    let saved = foley::animation::CharacterSnapshot::from_bytes(saved).unwrap();
    later.engine.animation_mut().restore_character(later.hero, &saved);
    later.run(60);
    // It was a quarter of a second in, and steps at 0.6 and 1.1.
    assert_eq!(later.onsets(), [16_800, 40_800]);
}

#[test]
fn sound_follows_motion_without_an_engine() {
    let (mut audio, mut mixer) =
        Audio::offline(AudioConfig::default().format(Format::new(RATE, 1).unwrap())).unwrap();
    let (mut animation, mut sounds, controller) =
        (Animation::new(), MarkerSounds::new(), controller());
    audio.set_listener(0, Transform::IDENTITY);
    let hero = animation.spawn(&controller);
    sounds.on_marker(hero, controller.model().marker("step").unwrap(), click());
    let (mut heard, mut events) = (vec![0.0; 96_000], Vec::new());
    mixer.render(&mut heard[..1_600]);
    for frame in heard[1_600..].chunks_mut(800) {
        animation.update(1.0 / 60.0);
        animation.drain_events(&mut events);
        for event in events.drain(..) {
            if let AnimationEvent::Marker(marker) = event {
                sounds.crossed(&marker);
            }
        }
        audio.step(1.0 / 60.0);
        sounds.schedule(&mut audio, &mut animation, 0.0);
        audio.present();
        mixer.render(frame);
    }
    let onsets: Vec<_> = (0..heard.len()).filter(|&frame| heard[frame] != 0.0).collect();
    assert_eq!(onsets, [4_800, 28_800, 52_800, 76_800]);
}
