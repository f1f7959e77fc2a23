//! Loop marks, in every place that a container has for them.
#![cfg(all(feature = "aiff", feature = "caf", feature = "flac", feature = "mp3"))]

use std::ops::Range;

use foley::audio::Sound;

use crate::EXACT_MODES;
use crate::containers::*;
use crate::wav::chunk;

const SILENCE: &[i16] = &[0; 2_205];
const LOOP: Option<Range<u64>> = Some(100..2_100);

#[track_caller]
fn check(file: Vec<u8>, region: Option<Range<u64>>, warning: &str) {
    for mode in EXACT_MODES {
        let sound = Sound::options().mode(mode).from_bytes(&*file).unwrap();
        let warnings = sound.warnings().join("; ");
        assert_eq!(sound.loop_region(), region, "{warnings}");
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{warnings}"
        );
    }
}

/// Each loop's type, first and last frames, and count.
fn sampler(loops: &[[u32; 4]]) -> Vec<u8> {
    let each =
        loops.iter().flat_map(|&[kind, first, last, count]| [0, kind, first, last, 0, count]);
    let fields = [0, 0, 0, 0, 0, 0, 0, loops.len() as u32, 0].into_iter().chain(each);
    chunk(b"smpl", &little(&Vec::from_iter(fields)))
}

/// Each cue point's name, frame and length.
fn cues(points: &[(&str, u32, u32)]) -> Vec<u8> {
    let (mut table, mut list) = (little(&[points.len() as u32]), b"adtl".to_vec());
    for (&(name, frame, length), id) in points.iter().zip(7..) {
        table.extend([&little(&[id, 0])[..], b"data", &little(&[0, 0, frame])].concat());
        list.extend(chunk(b"labl", &[&little(&[id]), name.as_bytes(), &[0]].concat()));
        list.extend(chunk(b"ltxt", &[&little(&[id, length])[..], b"rgn ", &[0; 8]].concat()));
    }
    [chunk(b"LIST", &list), chunk(b"cue ", &table)].concat()
}

fn aiff_loop(mode: u8) -> Vec<u8> {
    let markers = b"\0\x02\0\x05\0\0\0\x64\x02in\0\0\x06\0\0\x08\x34\x03out";
    let instrument = [&[0; 8][..], &[0, mode, 0, 5, 0, 6], &[0; 6]].concat();
    aiff(1, SILENCE, &[aiff_chunk(b"INST", &instrument), aiff_chunk(b"MARK", markers)].concat())
}

fn caf_markers(start: &[u8; 4], end: &[u8; 4]) -> Vec<u8> {
    [&start[..], &100f64.to_be_bytes(), &[0; 16], end, &2_100f64.to_be_bytes(), &[0; 16]].concat()
}

fn caf_region(flags: u32) -> Vec<u8> {
    let region = [big(&[0, 1, 9, flags, 2]), caf_markers(b"rbeg", b"rend")].concat();
    caf(1, SILENCE, &caf_chunk(b"regn", &region))
}

fn wav_with(chunks: Vec<u8>) -> Vec<u8> {
    wav(1, 4, SILENCE, &chunks)
}

#[test]
fn every_containers_own_loop_is_read() {
    check(wav_with(sampler(&[[0, 100, 2_099, 0]])), LOOP, "");
    check(aiff_loop(1), LOOP, "");
    check(aiff_loop(0), None, "");
    check(caf_region(3), LOOP, "");
    let sustain = [big(&[0, 2]), caf_markers(b"slbg", b"slen")].concat();
    check(caf(1, SILENCE, &caf_chunk(b"mark", &sustain)), LOOP, "");
    check(flac(2, &[b"riff", &sampler(&[[0, 100, 2_099, 0]])[..]].concat()), LOOP, "");
}

#[test]
fn loop_tags_are_read_in_every_container() {
    let tag = id3(&[(b"TXXX", "LOOPSTART\x00100"), (b"TXXX", "loop_length\x002000")]);
    check([&tag, &include_bytes!("data/impulse.mp3")[..]].concat(), LOOP, "");
    check(wav_with(chunk(b"id3 ", &tag)), LOOP, "");
    check(aiff(1, SILENCE, &aiff_chunk(b"ID3 ", &tag)), LOOP, "");
    check(
        caf(1, SILENCE, &caf_chunk(b"info", b"\0\0\0\x02LOOPSTART\x00100\0LOOPEND\x002100\0")),
        LOOP,
        "",
    );
    check(flac_with_comments(&["LoopStart= 100", "LOOP_END=2100"]), LOOP, "");
    check(flac_with_comments(&["LOOPSTART=soon"]), None, "`soon`");
}

#[test]
fn an_editors_region_is_the_loop_if_it_is_alone_or_named_so() {
    check(wav_with(cues(&[("hit", 7, 0), ("Region 1", 100, 2_000)])), LOOP, "");
    check(wav_with(cues(&[("intro", 0, 100), ("Main Loop", 100, 2_000)])), LOOP, "");
    check(wav_with(cues(&[("Loop Start", 100, 0), ("loop end", 2_100, 0)])), LOOP, "");
    check(wav_with([cues(&[("loop", 5, 9)]), sampler(&[[0, 100, 2_099, 0]])].concat()), LOOP, "");
    check(caf_region(0), LOOP, "");
    check(wav_with(cues(&[("hit", 100, 0), ("hit", 2_100, 0)])), None, "");
    check(wav_with(cues(&[("kick", 0, 100), ("snare", 100, 2_000)])), None, "2 regions");
}

#[test]
fn a_loop_that_cannot_be_played_as_marked_plays_forward_with_a_warning() {
    check(wav_with(sampler(&[[1, 100, 2_099, 0]])), LOOP, "ping-pong");
    check(wav_with(sampler(&[[2, 100, 2_099, 0]])), LOOP, "play backward");
    check(wav_with(sampler(&[[0, 100, 2_099, 3]])), LOOP, "3 times");
    check(wav_with(sampler(&[[0, 100, 2_099, 0], [0, 5, 9, 0]])), LOOP, "2 loops");
    check(aiff_loop(2), LOOP, "ping-pong");
    check(caf_region(7), LOOP, "ping-pong");
    check(caf_region(5), LOOP, "play backward");
}

#[test]
fn damaged_marks_never_make_a_reader_panic() {
    let mut rng = fastrand::Rng::with_seed(15);
    let layout = big(&[0, 0, 2, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0]);
    let marked = wav_with([cues(&[("loop", 5, 9)]), sampler(&[[0, 1, 9, 0]])].concat());
    for file in [marked, aiff_loop(1), caf_region(3), caf(2, &[0; 8], &caf_chunk(b"chan", &layout))]
    {
        for _ in 0..1_500 {
            let (mut bytes, reach) = (file.clone(), file.len().min(200));
            for _ in 0..3 {
                let at = [rng.usize(..reach), file.len() - 1 - rng.usize(..reach)][rng.usize(..2)];
                bytes[at] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
            }
            if let Err(error) = Sound::from_bytes(bytes) {
                assert!(
                    ![foley::ErrorKind::Panicked, foley::ErrorKind::Io].contains(&error.kind()),
                    "{error}"
                );
            }
        }
    }
}
