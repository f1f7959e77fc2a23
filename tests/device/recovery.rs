//! A device that goes and comes.

use foley::audio::*;

use crate::game::{Game, assert_near, music_position};
use foley_support::server::Server;

#[test]
#[ignore = "needs scripts/test-device"]
fn music_comes_back_where_it_would_have_been_after_the_server_is_killed() {
    let mut server = Server::running();
    let recording = server.record("first");
    let mut game = Game::new(AudioConfig::default());
    let music = game.play_music();
    let origin = game.music_origin(&recording);

    server.kill();
    game.run_until(|audio| audio.device_name().is_none());
    game.run(1.0);
    assert_near(game.audio.playhead(music).unwrap().as_f64(), game.seconds() - origin, 0.15);

    server.start();
    let recording = server.record("first");
    assert_near(game.music_origin(&recording), origin, 0.15);
    assert_eq!((&*game.story(), game.audio.state(music)), ("olo", Some(SourceState::Real)));
}

#[test]
#[ignore = "needs scripts/test-device"]
fn suspending_lets_go_of_the_device_and_resuming_skips_nothing() {
    let server = Server::running();
    let recording = server.record("first");
    let mut game = Game::new(AudioConfig::default());
    game.play_music();
    game.music_origin(&recording);
    game.audio.set_suspended(true);
    assert!(game.audio.is_suspended());
    game.run_until(|_| server.streams() == 0);
    game.run(0.3);
    let (heard, position) = (game.audio.heard_time(), music_position(&recording));
    game.run(1.0);
    assert_eq!(game.audio.heard_time(), heard);

    let skipped = recording.frames().len();
    game.audio.set_suspended(false);
    assert!(!game.audio.is_suspended());
    game.run_until(|_| music_position(&recording) > position + 0.5);
    let resumed = recording.frames().split_off(skipped);
    let is_steady = |pair: &&[[f32; 2]]| pair[0][0] > 0.0 && (pair[1][0] - pair[0][0]).abs() < 1e-6;
    let first = resumed.windows(2).find(is_steady).unwrap()[0][0];
    assert_near(f64::from(first) * 120.0, position, 0.05);
}

#[test]
#[ignore = "needs scripts/test-device"]
fn with_no_device_the_clock_runs_until_one_appears() {
    let mut server = Server::stopped();
    let mut game = Game::new(AudioConfig::default());
    let music = game.play_music();
    game.audio.play(&Sound::from_samples(48_000, 1, &[0.1; 4_800]).unwrap());
    game.run(1.0);
    assert_eq!((&*game.story(), game.audio.device_name()), ("l?", None));
    assert_near(game.audio.heard_time().elapsed().as_f64(), game.seconds(), 0.1);
    let origin = game.seconds() - game.audio.playhead(music).unwrap().as_f64();

    server.start();
    let recording = server.record("first");
    assert_near(game.music_origin(&recording), origin, 0.2);
    assert_eq!(game.story(), "l?o");
}
