//! A mixer's thread beside a loader's or a pusher's.

use std::sync::Arc;

use loom::thread;

use crate::content::Content;
use crate::feed::Feed;
use crate::generator::{BLOCK_FRAMES, GeneratorBlock};
use crate::route::Route;
use crate::sample;
use crate::stream::Stream;

/// Reads pairs of frames from a full buffer of four, while a loader decodes three more.
fn read_beside_a_loader(places: &'static [i64]) {
    loom::model(move || {
        let encoded = Some(Default::default());
        let content = Arc::new(Content { rate_hz: 6, channels: 1, encoded, live: None });
        let stream = Arc::new(Stream::new(&content, Route::once(20), 0, false, &Arc::default()));
        let read = |from: i64| {
            let mut out = [f32::NAN; 2];
            let is_whole = stream.read(from, 2, &mut out, 2);
            for (frame, found) in (from..).zip(out) {
                assert!(found == sample(frame) || !is_whole && found == 0.0, "{found} at {frame}");
            }
            is_whole
        };
        while stream.fill().is_some() {}
        let loading = stream.clone();
        let loader = thread::spawn(move || (0..3).for_each(|_| _ = loading.fill()));
        places.iter().for_each(|&from| _ = read(from));
        loader.join().unwrap();
        while stream.fill().is_some() {}
        assert!(read(places[places.len() - 1]), "the loader catches up");
    });
}

#[test]
fn a_stream_gives_the_right_frames_or_silence_as_its_ring_wraps() {
    read_beside_a_loader(&[2, 4]);
}

#[test]
fn a_loader_that_is_left_behind_never_gives_old_frames() {
    read_beside_a_loader(&[1, 7]);
}

/// At this rate a fade is over within a frame.
fn feed_of(frames: f64) -> Feed {
    Feed::options().latency(0.0).capacity(frames / 100.0).build(100, 1).unwrap()
}

#[test]
fn a_paced_feed_gives_every_sample_once_and_in_order() {
    loom::model(|| {
        let feed = feed_of(3.0);
        let mut player = (feed.sound().0.live.as_ref().unwrap().make)(0);
        feed.push(&[sample(0), sample(1)]);
        let pusher = thread::spawn(move || {
            let mut pushed = 2;
            for _ in 0..3 {
                if feed.queued_frames() < 3 {
                    feed.push(&[sample(pushed)]);
                    pushed += 1;
                }
            }
            pushed
        });
        let mut heard = Vec::new();
        let mut play = |blocks| {
            for _ in 0..blocks {
                let mut block = [0.0; BLOCK_FRAMES];
                player.generate(&mut GeneratorBlock(&mut block));
                heard.extend(block.into_iter().filter(|&sample| sample != 0.0));
            }
        };
        play(2);
        let pushed = pusher.join().unwrap();
        play(2);
        assert_eq!(heard, (0..pushed).map(sample).collect::<Vec<_>>());
    });
}
