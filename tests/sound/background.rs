//! Loading on a job pool, and replacing.

use std::io::Cursor;
use std::sync::mpsc::channel;

use foley::ErrorKind;
use foley::audio::{Feed, Sound};
use foley::tasks::{Coroutines, Jobs};

use crate::damage::Troubled;
use crate::samples;
use crate::wav::{ramp, ramp_file};

fn start(jobs: &Jobs, bytes: Vec<u8>) -> Sound {
    Sound::options().background(jobs).from_bytes(bytes).unwrap()
}

fn finish(jobs: &Jobs) {
    while jobs.count() > 0 {
        jobs.collect(1.0);
        std::thread::yield_now();
    }
}

#[test]
fn with_no_threads_a_load_is_spread_over_frames_and_can_be_awaited() {
    let (jobs, mut coroutines) = (Jobs::new(0), Coroutines::new());
    let sound = start(&jobs, ramp_file(100_000));
    let loaded = sound.loaded();
    let waiter = coroutines.spawn(async { loaded.await.unwrap() });
    let mut progress = Vec::new();
    while coroutines.is_running(waiter) {
        assert!(sound.is_loading() && sound.frames() == 0);
        progress.push(sound.progress());
        jobs.collect(0.0);
        coroutines.step(0.01);
    }
    assert!(progress.len() > 10 && progress.is_sorted() && progress[10] > 0.5);
    assert!(sound.progress() == 1.0 && samples(&sound) == ramp(100_000));
}

#[test]
fn many_loads_end_each_with_its_own_outcome() {
    let jobs = Jobs::new(2);
    let sounds: Vec<_> = (0..200).map(|index| start(&jobs, ramp_file(index * 50))).collect();
    let bad = start(&jobs, b"not a sound".to_vec());
    // This one is waited for while a thread may be at work on it.
    assert!(samples(&sounds[199]) == ramp(199 * 50));
    finish(&jobs);
    assert!(sounds.iter().map(Sound::frames).eq((0..200).map(|index| index * 50)));
    assert!(!bad.is_loading() && bad.error().is_some());
}

#[test]
fn dropping_the_pool_fails_loads_and_does_not_wait_for_a_blocked_reader() {
    let jobs = Jobs::new(1);
    let ((entered, has_entered), (release, released)) = (channel(), channel::<()>());
    let reader = Troubled(Cursor::new(ramp_file(50_000)), move || {
        let _ = (entered.send(()), released.recv());
        Ok(())
    });
    let blocked = Sound::options().background(&jobs).from_reader(reader).unwrap();
    let queued = start(&jobs, ramp_file(9));
    has_entered.recv().unwrap();
    drop(jobs);
    assert_eq!(queued.error().unwrap().kind(), ErrorKind::Cancelled);
    drop(release);
    // The channel closes when the reader is dropped.
    has_entered.iter().for_each(drop);
    assert_eq!(blocked.error().unwrap().kind(), ErrorKind::Cancelled);
}

#[test]
fn dropping_a_sound_cancels_its_load() {
    let jobs = Jobs::new(0);
    drop(start(&jobs, ramp_file(100_000)));
    jobs.collect(0.0);
    assert_eq!(jobs.count(), 0);
}

#[test]
fn the_last_replacement_to_be_asked_for_wins_once_it_is_ready() {
    let jobs = Jobs::new(0);
    let sound = Sound::from_bytes(ramp_file(1)).unwrap();
    let clone = sound.clone();
    sound.replace(&start(&jobs, b"not a sound".to_vec()));
    finish(&jobs);
    assert_eq!((clone.frames(), clone.error()), (1, None));

    sound.replace(&start(&jobs, ramp_file(2)));
    assert_eq!(clone.frames(), 1);
    finish(&jobs);
    assert_eq!(clone.frames(), 2);

    let (slow, ready) = (start(&jobs, ramp_file(3)), Sound::from_bytes(ramp_file(4)).unwrap());
    let overtaken = start(&jobs, ramp_file(5));
    sound.replace(&slow);
    sound.replace(&ready);
    overtaken.replace(&ready);
    finish(&jobs);
    assert_eq!([clone.frames(), slow.frames(), overtaken.frames()], [4, 3, 4]);
    assert!(sound == clone && sound != ready);
}

#[test]
fn handles_cross_threads() {
    fn check<T: Clone + Send + Sync>() {}
    check::<(Sound, Feed, foley::audio::SoundOptions)>();
}
