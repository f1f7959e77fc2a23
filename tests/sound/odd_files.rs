//! Files that bend their format's rules, or use its rarer parts, and that other players play.
#![cfg(feature = "all-codecs")]

use foley::ErrorKind;
use foley::audio::Sound;

use crate::containers::*;
use crate::{EXACT_MODES, channel, largest_difference, samples};

fn bytes(name: &str) -> Option<Vec<u8>> {
    foley_support::shared(&format!("odd/{name}")).map(|path| std::fs::read(path).unwrap())
}

/// Checks that every mode gives the same, and that `warning` is the only one.
#[track_caller]
fn load(file: &[u8], rate_hz: u32, frames: u64, warning: &str) -> Sound {
    let sounds = EXACT_MODES.map(|mode| Sound::options().mode(mode).from_bytes(file).unwrap());
    for sound in &sounds {
        assert_eq!((sound.rate_hz(), sound.frames()), (rate_hz, frames));
        let warnings = sound.warnings();
        assert_eq!(warnings.len(), usize::from(!warning.is_empty()), "{warnings:?}");
        assert!(warnings.concat().contains(warning), "{warnings:?}");
        let [ours, first] =
            [sound, &sounds[0]].map(|it| it.to_samples(frames / 2..frames).unwrap());
        assert!(largest_difference(&ours, &first) < 0.02);
    }
    sounds[0].clone()
}

#[test]
fn loops_in_an_mp3s_tags_and_an_aiffs_instrument_are_read() {
    for (name, rate_hz, frames) in [("loop.mp3", 48_000, 96_137), ("inst.aiff", 44_100, 22_050)] {
        let Some(file) = bytes(name) else { return };
        assert_eq!(load(&file, rate_hz, frames, "").loop_region(), Some(1_000..21_000));
    }
}

#[test]
fn piped_and_unusual_files_play_whole_with_no_warning() {
    for (name, rate_hz, frames) in [
        ("aac96.m4a", 96_000, 192_137),
        ("family_255.opus", 48_000, 96_137),
        ("piped.aiff", 44_100, 88_337),
        ("alac.caf", 44_100, 88_337),
        ("cut_loop.flac", 48_000, 63_881),
    ] {
        let Some(file) = bytes(name) else { return };
        let sound = load(&file, rate_hz, frames, "");
        for part in (0..2).map(|index| channel(&sound, index)) {
            assert!(
                part.chunks_exact(4_000).all(|part| crate::rms(part) > 0.01),
                "{name} has a hole"
            );
        }
    }
}

#[test]
fn an_mp3_is_trimmed_by_its_itunes_tag_to_line_up_with_the_lossless_sound() {
    let (Some(mut mp3), Some(lossless)) = (bytes("itunsmpb.mp3"), bytes("piped.aiff")) else {
        return;
    };
    let [ours, original] = [&mp3, &lossless].map(|file| samples(&load(file, 44_100, 88_337, "")));
    let noise = Vec::from_iter(ours.iter().zip(&original).map(|(a, b)| a - b));
    assert!(crate::rms(&noise) < 0.1 * crate::rms(&original));

    // A tag that was left from another file.
    let at = mp3.windows(5).position(|text| text == b"15911").unwrap();
    mp3[at] = b'0';
    load(&mp3, 44_100, 89_856, "delay");
}

#[test]
fn he_aac_plays_its_core_at_the_right_pitch_with_a_warning() {
    let Some(implicit) = bytes("he_framing.m4a") else { return };
    // The same, with a header that starts by saying so.
    let mut explicit = implicit.clone();
    let at = implicit.windows(5).position(|it| it == b"\x13\x88\x56\xe5\0").unwrap();
    explicit[at..at + 5].copy_from_slice(b"\x2b\x8a\x08\0\0");
    for file in [implicit, explicit] {
        let second = load(&file, 22_050, 44_100, "HE-AAC").to_samples(4_000..26_050).unwrap();
        let cycles = second.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        assert!(cycles.abs_diff(440) <= 1, "{cycles}");
    }
}

#[test]
fn a_4_0_file_keeps_its_centre() {
    let Some(file) = bytes("mask_4.0.wav") else { return };
    assert_eq!(load(&file, 48_000, 24_000, "").speaker_mask(), 0x107);
}

#[test]
fn pcm_is_trimmed_as_its_header_says_and_read_to_the_end_if_that_says_nothing() {
    let ramp = Vec::from_iter(0..20_000);
    let whole = Vec::from_iter(ramp.iter().map(|&sample| f32::from(sample) / 32_768.0));
    let primed = caf(1, &ramp, &caf_chunk(b"pakt", &big(&[0, 0, 0, 19_700, 100, 200])));
    assert!(samples(&load(&primed, 48_000, 19_700, "")) == whole[100..19_800]);

    let patched = |mut file: Vec<u8>, patches: &[(usize, u32)]| {
        patches.iter().for_each(|&(at, to)| file[at..at + 4].copy_from_slice(&to.to_be_bytes()));
        file
    };
    load(&patched(aiff(1, &ramp, &[]), &[(22, 15_000)]), 48_000, 15_000, "");
    let piped_aiff = patched(aiff(1, &ramp, &[]), &[(4, 0), (22, 0), (42, 0)]);
    for file in [piped_aiff, patched(caf(1, &ramp, &[]), &[(56, !0), (60, !0)])] {
        assert!(samples(&load(&file, 48_000, 20_000, "")) == whole);
    }
}

#[test]
fn a_chained_ogg_says_that_only_its_first_stream_plays() {
    let chain = [&include_bytes!("data/impulse.ogg")[..], include_bytes!("data/uncoupled.ogg")];
    load(&chain.concat(), 44_100, 44_100, "chained");
}

#[test]
fn what_cannot_be_decoded_is_unsupported_by_name() {
    let mut mace = caf(1, &[0; 9], &[]);
    mace[28..32].copy_from_slice(b"MAC3");
    let mut gsm = wav(1, 4, &[0; 9], &[]);
    gsm[44] = 0x31;
    let mut projection = include_bytes!("data/eight.opus").to_vec();
    projection[46] = 3;
    for (file, name) in [
        (&mace[..], "MAC3"),
        (&gsm, "GSM"),
        (&projection, "family 3"),
        (b"\xff\xfd\x90\0", "MP2"),
        (b"\xff\xf1\x0c\x80", "AAC Main"),
        (b"\xff\xf1\x4d\x80", "more than two channels"),
        (b"\x1a\x45\xdf\xa3", "WebM"),
    ] {
        let error = Sound::from_bytes(file).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(name),
            "{error}"
        );
    }
}
