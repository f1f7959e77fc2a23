//! Tapes and loaders, as the mixer uses them.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::api::{Feed, GeneratorBlock, LoadMode, Sound};
use super::route::{ENDLESS, Route};
use super::{Content, Loaders, Samples, Status, Tape, content_changes};

const RATE: u32 = 8000;

/// No two nearby frames are alike, and none is silent.
fn sample(frame: i64, channel: usize) -> f32 {
    (frame % 30_011 + 1) as f32 / [32768.0, -32768.0][channel]
}

fn wav(frames: i64) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for index in 0..2 * frames {
        writer.write_sample((sample(index / 2, index as usize % 2) * 32768.0) as i16).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}

fn content(sound: &Sound) -> Arc<Content> {
    let Status::Ready(content) = sound.content() else { panic!("{sound:?} is not ready") };
    content
}

fn load(frames: i64, mode: LoadMode) -> Arc<Content> {
    content(&Sound::options().mode(mode).from_bytes(wav(frames)).unwrap())
}

/// Reads, and checks that what came is the sound's `frame` for each unrolled one.
fn reads_right(tape: &Tape, from: i64, len: usize, frame: impl Fn(i64) -> Option<i64>) -> bool {
    let mut out = vec![f32::NAN; 2 * len];
    let is_whole = tape.read(from, len, &mut out, len);
    for (index, &found) in out.iter().enumerate() {
        let at = from + (index % len) as i64;
        let expected = frame(at).map_or(0.0, |frame| sample(frame, index / len));
        assert!(found == expected || (!is_whole && found == 0.0), "{tape:?} at {at}: {found}");
    }
    is_whole
}

fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn every_mode_plays_every_route_like_the_unrolled_sound() {
    let mut rng = fastrand::Rng::with_seed(5);
    let (threaded, pumped) = (Loaders::new(true), Loaders::new(false));
    let shapes =
        [(100, 10..50, 9), (9000, 5000..5003, 7000), (9000, 10..50, 500), (30_000, 900..21_000, 3)];
    for ((frames, region, passes), reverse) in
        shapes.into_iter().flat_map(|s| [(s.clone(), false), (s, true)])
    {
        let passes_of = (0..passes).flat_map(|_| region.clone());
        let mut unrolled: Vec<i64> =
            (0..region.start).chain(passes_of).chain(region.end..frames).collect();
        if reverse {
            unrolled.reverse();
        }
        let route = Route::new(frames, region, passes, reverse);
        let frame = |at: i64| unrolled.get(usize::try_from(at).ok()?).copied();
        for (mode, loaders, patient) in [
            (LoadMode::Decoded, &pumped, false),
            (LoadMode::Stream, &pumped, true),
            (LoadMode::Stream, &pumped, false),
            (LoadMode::Compressed, &threaded, false),
        ] {
            let mut from = if rng.bool() { -30 } else { rng.i64(0..route.len() / 2) };
            let tape = Tape::open(&load(frames, mode), route, from, loaders, patient);
            while from < route.len() + 100 {
                let len = rng.usize(1..=4096);
                eventually(|| {
                    loaders.pump();
                    tape.buffered(from) >= len as i64
                });
                assert!(reads_right(&tape, from, len, frame));
                from += len as i64
                    + if rng.u8(..9) == 0 { 20_000 } else { -rng.i64(0..=512.min(len as i64)) };
            }
        }
    }
}

#[test]
fn frames_are_lent_only_where_they_lie_side_by_side() {
    let (content, loaders) = (load(100, LoadMode::Decoded), Loaders::new(false));
    let open =
        |reverse| Tape::open(&content, Route::new(100, 10..50, 2, reverse), 0, &loaders, false);
    let tape = open(false);
    assert_eq!(tape.direct(1, 50, 2), Some(Samples::I16(&[-11, -12])));
    assert!(tape.direct(0, 0, 50).is_some() && tape.direct(0, 50, 90).is_some());
    assert_eq!(
        [(-1, 5), (46, 5), (50, 91)].map(|(from, len)| tape.direct(0, from, len)),
        [None; 3]
    );
    assert_eq!(open(true).direct(0, 0, 5), None);
}

#[test]
fn a_stream_starts_at_once_and_decodes_only_while_it_is_held() {
    let (content, loaders) = (load(500_000, LoadMode::Stream), Loaders::new(false));
    let open = |from| Tape::open(&content, Route::once(500_000), from, &loaders, false);
    let (first, held) = (open(0), open(50_000));
    assert!(first.is_ready(0) && reads_right(&first, 0, 1000, Some) && !held.is_ready(50_000));
    drop(first);
    // The voice has moved on while it waited.
    eventually(|| {
        loaders.pump();
        held.is_ready(300_000)
    });
    assert!(reads_right(&held, 300_000 - 512, 1000, Some));
    let before = loaders.stats();
    assert!(before.frames_decoded < 50_000 && before.open_streams == 1);
    drop((held, open(0)));
    loaders.pump();
    assert_eq!(
        (loaders.stats().frames_decoded, loaders.stats().open_streams),
        (before.frames_decoded, 0)
    );
}

const WORKS: u8 = 0;
const BLOCKS: u8 = 1;
const FAILS: u8 = 2;
const PANICS: u8 = 3;

struct Disk(Cursor<Vec<u8>>, Arc<AtomicU8>);

impl Read for Disk {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        eventually(|| self.1.load(SeqCst) != BLOCKS);
        match self.1.load(SeqCst) {
            FAILS => {
                // Slowly, so that some failed stream is always due to be tried again.
                std::thread::sleep(Duration::from_millis(2));
                Err(io::Error::other("disc ejected"))
            }
            PANICS => panic!("reader bug"),
            _ => self.0.read(buffer),
        }
    }
}

impl Seek for Disk {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_bad_reader_stalls_only_its_own_streams_which_recover_in_time() {
    for trouble in [BLOCKS, FAILS, PANICS] {
        let (state, loaders) = (Arc::new(AtomicU8::new(WORKS)), Loaders::new(true));
        let disk = || Disk(Cursor::new(wav(200_000)), state.clone());
        let sounds =
            [(); 3].map(|()| Sound::options().mode(LoadMode::Stream).from_reader(disk()).unwrap());
        let open = |content| Tape::open(&content, Route::once(200_000), 0, &loaders, false);
        state.store(trouble, SeqCst);
        let stuck: Vec<_> = (0..60).map(|index| open(content(&sounds[index % 3]))).collect();
        let healthy = open(load(200_000, LoadMode::Stream));
        for from in (0..100_000).step_by(4000) {
            eventually(|| healthy.buffered(from) >= 4000);
            assert!(
                reads_right(&healthy, from, 4000, Some)
                    && !reads_right(&stuck[0], from, 4000, Some)
            );
        }
        assert_eq!(loaders.stats().stalls, 1);
        // The healthy stream can finish before a loader has come back from the bad reader.
        eventually(|| sounds[0].error().is_some() == (trouble != BLOCKS));
        state.store(WORKS, SeqCst);
        eventually(|| stuck[0].buffered(100_000) >= 4000);
        assert!(reads_right(&stuck[0], 100_000, 4000, Some));
        drop((stuck, sounds, loaders));
        // The readers are let go, so the threads have finished with them.
        eventually(|| Arc::strong_count(&state) == 1);
    }
}

#[test]
fn a_five_minute_stream_loops_on_its_sample() {
    let (frames, loaders) = (300 * i64::from(RATE), Loaders::new(false));
    let content = load(frames, LoadMode::Stream);
    let tape =
        Tape::open(&content, Route::new(frames, 0..frames, ENDLESS, false), 0, &loaders, true);
    for from in (0..2 * frames + 9000).step_by(4096) {
        assert!(reads_right(&tape, from, 4096, |at| Some(at % frames)));
    }
    assert!(content.memory_bytes() - content.encoded().unwrap().origin.memory_bytes() < 150_000);
}

#[test]
fn loudness_follows_the_sound() {
    let amplitude = |frame: i64| if (4000..4800).contains(&frame) { 0.8 } else { 0.1 };
    let square: Vec<_> =
        (0..8000).map(|frame| amplitude(frame) * [1.0, -1.0][frame as usize % 2]).collect();
    let content = content(&Sound::from_samples(RATE, 1, &square).unwrap());
    for (frame, expected) in
        [(-1, 0.0), (0, 0.1), (4000, 0.45), (4400, 0.8), (7999, 0.1), (8000, 0.0)]
    {
        assert!((content.loudness_at(frame) - expected).abs() < 1e-5, "{frame}");
    }
    assert!((content.level - 0.8).abs() < 1e-5 && content.loudest_frame() == 4040);

    let [exact, estimate] = [LoadMode::Decoded, LoadMode::Stream].map(|mode| load(400_000, mode));
    assert!(
        (0.7..=1.0).contains(&(estimate.level / exact.level))
            && estimate.loudness_at(399_999) > 0.0
    );
}

#[test]
fn replacing_is_announced_and_spares_open_tapes() {
    let sound = Sound::from_bytes(wav(100)).unwrap();
    let tape = Tape::open(&content(&sound), Route::once(100), 0, &Loaders::new(false), false);
    let before = content_changes();
    sound.replace(&Sound::from_bytes(wav(7)).unwrap());
    assert!(
        content_changes() > before
            && content(&sound).frames == 7
            && reads_right(&tape, 0, 100, Some)
    );
}

fn live_tape(sound: &Sound, from: i64) -> Tape {
    Tape::open(&content(sound), Route::once(ENDLESS), from, &Loaders::new(false), false)
}

fn read_mono(tape: &Tape, from: i64, len: usize) -> Vec<f32> {
    let mut out = vec![f32::NAN; len];
    assert!(tape.read(from, len, &mut out, len));
    out
}

#[test]
fn a_generator_runs_once_for_each_frame_and_cannot_harm_the_mix() {
    let counter = Sound::from_generator(RATE, 1, || {
        let mut count = 0.0;
        move |block: &mut GeneratorBlock| {
            assert!(block.first_frame() < 6400, "generator bug");
            for sample in block.channel_mut(0) {
                count += 1.0;
                *sample = if count == 3.0 { f32::NAN } else { count };
            }
        }
    });
    let tape = live_tape(&counter.unwrap(), 0);
    assert_eq!(read_mono(&tape, -2, 6), [0.0, 0.0, 1.0, 2.0, 0.0, 4.0]);
    for (from, len) in [(3, 700), (200, 4096), (3800, 2600)] {
        assert!(
            read_mono(&tape, from, len).into_iter().eq((1..=len).map(|i| (from + i as i64) as f32))
        );
    }
    assert_eq!(read_mono(&tape, 6400, 200), [0.0; 200]);
}

#[test]
fn a_feed_gives_every_voice_every_sample_however_it_was_pushed() {
    let feed = Feed::new(RATE, 2).unwrap();
    let pushed: Vec<_> = (0..8000).map(|index| sample(index / 2, index as usize % 2)).collect();
    pushed.chunks(333).for_each(|part| feed.push(part));
    assert!(content(feed.sound()).loudness_at(0) > 0.1);
    for tape in [0, 0].map(|from| live_tape(feed.sound(), from)) {
        assert!(reads_right(&tape, 0, 3200, Some));
    }
    assert_eq!((feed.queued_frames(), feed.underruns()), (800, 0));
}

#[test]
fn a_feed_fades_out_when_dry_and_in_again() {
    let feed = Feed::new(RATE, 1).unwrap();
    let tape = live_tape(feed.sound(), 0);
    feed.push(&[0.8; 1000]);
    let mut heard = read_mono(&tape, 0, 2000);
    // Less than the latency, and yet it is played.
    feed.push(&[-0.8; 200]);
    heard.extend(read_mono(&tape, 2000, 2000));
    assert!(heard.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.021));
    assert!(heard[999] == 0.8 && heard[1100] == 0.0 && heard.contains(&-0.8) && heard[3999] == 0.0);
    assert_eq!((feed.underruns(), content(feed.sound()).loudness_at(0)), (2, 0.0));
}

#[test]
fn a_feed_skips_what_a_virtual_voice_missed() {
    let feed = Feed::new(RATE, 1).unwrap();
    feed.push(&[0.1; 64_000]);
    feed.push(&[0.5; 480]);
    assert_eq!(read_mono(&live_tape(feed.sound(), 64_512), 64_512, 200)[100], 0.5);
}
