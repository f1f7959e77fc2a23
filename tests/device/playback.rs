//! A device that works.

use std::process::Command;

use foley::audio::*;
use foley::{AudioTime, Seconds, Transform};

use crate::game::{Game, assert_near, music_position};
use foley_support::server::Server;

/// Schedules two seconds that are nowhere silent.
fn schedule_scene(audio: &mut Audio, start: AudioTime) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |rate_hz, frames| {
        let samples: Vec<_> = (0..frames).map(|_| 0.1 + 0.1 * random.f32()).collect();
        Cue::new(&Sound::from_samples(rate_hz, 1, &samples).unwrap())
    };
    audio.set_listener(0, Transform::IDENTITY);
    audio.play(noise(48_000, 96_000).start_at(start));
    for shot in 1..12 {
        let cue =
            noise(44_100, 5_000).pitch(0.7 + 0.1 * shot as f32).at([shot as f32 - 6.0, 0.0, -2.0]);
        audio.play(cue.start_at(start + Seconds::from_frames(shot * 7_001, 48_000)));
    }
}

#[test]
#[ignore = "needs scripts/test-device"]
fn a_scheduled_scene_is_recorded_as_it_renders_offline() {
    let server = Server::running();
    let recording = server.record("first");
    for config in [AudioConfig::default(), AudioConfig::default().head(Head::modelled())] {
        let config = config.format(Format::STEREO);
        let skipped = recording.frames().len();
        let mut game = Game::new(config.clone());
        game.run(0.5);
        let start = game.audio.next_time() + Seconds::from(0.5);
        schedule_scene(&mut game.audio, start);
        game.run_until(|audio| audio.heard_time() > start + Seconds::from(2.5));
        assert_eq!(game.audio.stats().late_starts, 0);

        let (mut audio, mut mixer) = Audio::offline(config).unwrap();
        schedule_scene(&mut audio, AudioTime::ZERO);
        let mut expected = vec![[0.0; 2]; 96_000];
        for frames in expected.chunks_mut(800) {
            audio.update(1.0 / 60.0);
            mixer.render(frames.as_flattened_mut());
        }
        let mut recorded = recording.frames().split_off(skipped);
        recorded.retain(|&frame| frame != [0.0; 2]);
        assert_eq!(recorded.len(), expected.len());
        assert_eq!(recorded.iter().zip(&expected).position(|(a, b)| a != b), None);
    }
}

#[test]
#[ignore = "needs scripts/test-device"]
fn heard_time_is_smooth_and_is_what_the_server_plays() {
    let server = Server::running();
    let recording = server.record("first");
    let mut game = Game::new(AudioConfig::default());
    let music = game.play_music();
    let origin = game.music_origin(&recording);
    let playhead = game.audio.playhead(music).unwrap().as_f64();
    assert_near(playhead, game.seconds() - origin, 0.06);

    let reading = |_| {
        game.frame();
        (game.seconds(), game.audio.heard_time().elapsed().as_f64())
    };
    let readings: Vec<_> = (0..180).map(reading).collect();
    assert!(readings.is_sorted_by_key(|reading| reading.1));
    let is_rough =
        |pair: &&[(f64, f64)]| (pair[1].1 - pair[0].1 - (pair[1].0 - pair[0].0)).abs() > 0.001;
    // A busy machine may hold a frame up between its reading of the clock and the engine's.
    let rough: Vec<_> = readings.windows(2).filter(is_rough).collect();
    assert!(rough.len() < 9, "{rough:?}");
}

#[test]
#[ignore = "needs scripts/test-device"]
fn a_listed_device_can_be_moved_to_while_music_plays() {
    let server = Server::running();
    let [first, second] = ["first", "second"].map(|sink| server.record(sink));
    let devices = Device::list().unwrap();
    assert_eq!(devices.iter().filter(|device| device.is_default).count(), 1, "{devices:?}");
    let other = devices.iter().find(|device| device.name == "Second").expect("it is listed");

    let mut game = Game::new(AudioConfig::default().device("unplugged"));
    game.play_music();
    let origin = game.music_origin(&first);
    assert_eq!(music_position(&second), 0.0);
    assert_eq!(game.audio.device(), Some("unplugged"));
    game.audio.set_device(Some(&other.id));
    assert_eq!(game.audio.device(), Some(&*other.id));
    assert_near(game.music_origin(&second), origin, 0.2);
    assert_eq!(
        (game.audio.device_name(), &*game.story(), server.streams()),
        (Some("Second"), "oo", 1)
    );
}

fn real_time_threads() -> usize {
    let is_round_robin = |thread: &std::fs::DirEntry| {
        let status = std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
        // The policy is the 39th field after the thread's name.
        status.rsplit(") ").next().and_then(|fields| fields.split(' ').nth(38)) == Some("2")
    };
    std::fs::read_dir("/proc/self/task").unwrap().flatten().filter(is_round_robin).count()
}

#[test]
#[ignore = "needs scripts/test-device"]
fn null_is_not_listed_and_a_device_that_never_blocks_keeps_time_at_normal_priority() {
    let _server = Server::running();
    let devices = Device::list().unwrap();
    assert!(devices.iter().all(|device| !device.id.ends_with(":null")), "{devices:?}");
    let drain = devices.iter().find(|device| device.name == "Drain").expect("it is listed");
    let mut game = Game::new(AudioConfig::default().device(&drain.id));
    game.run(3.0);
    assert_eq!(
        (game.audio.device_name(), &*game.story(), real_time_threads()),
        (Some("Drain"), "o", 0)
    );
    assert_near(game.audio.next_time().elapsed().as_f64(), game.seconds(), 1.0);
}

#[test]
#[ignore = "needs scripts/test-device"]
fn the_mixer_has_real_time_priority_where_that_is_granted() {
    let _server = Server::running();
    let granted = Command::new("chrt").args(["--rr", "5", "true"]).status().unwrap().success();
    let mut game = Game::new(AudioConfig::default());
    game.run_until(|audio| audio.heard_time() > AudioTime::at(0.2));
    game.run_until(|_| real_time_threads() == usize::from(granted));
}

#[test]
#[ignore = "needs scripts/test-device"]
fn each_channel_of_surround_reaches_its_own_speaker() {
    let server = Server::running();
    server.add_surround("room");
    let speakers =
        [["front-left", "front-right"], ["front-center", "lfe"], ["rear-left", "rear-right"]];
    let recordings = speakers.map(|pair| server.record_speakers("room", pair));
    let levels = [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]];
    let mut game = Game::new(AudioConfig::default().format(Format::new(48_000, 6).unwrap()));
    let sound = Sound::from_samples(48_000, 6, &levels.as_flattened().repeat(480)).unwrap();
    game.audio.play(Cue::new(&sound).looping());
    for (recording, levels) in recordings.iter().zip(levels) {
        let heard = || Vec::from_iter(recording.frames().into_iter().filter(|it| it[0] > 0.0));
        game.run_until(|_| heard().len() > 24_000);
        for (found, level) in heard()[24_000].into_iter().zip(levels) {
            assert_near(found.into(), level.into(), 0.01);
        }
    }
}
