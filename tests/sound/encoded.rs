//! What lossy encoders do to a sound, and what must be undone.
#![cfg(all(feature = "mp3", feature = "vorbis"))]

use foley::audio::Sound;

use crate::{EXACT_MODES, channel, largest_at, rms, samples};

const IMPULSE_MP3: &[u8] = include_bytes!("data/impulse.mp3");

fn in_every_mode(bytes: &[u8]) -> [Sound; 3] {
    EXACT_MODES.map(|mode| Sound::options().mode(mode).from_bytes(bytes).unwrap())
}

#[test]
fn encoder_delay_and_padding_are_trimmed_once() {
    for sound in
        [IMPULSE_MP3, include_bytes!("data/impulse.ogg")].into_iter().flat_map(in_every_mode)
    {
        assert_eq!((sound.frames(), largest_at(&samples(&sound))), (44_100, 1000));
        assert!(sound.warnings().is_empty());
    }
}

#[test]
fn an_mp3_may_change_from_mono_to_stereo() {
    let sounds = in_every_mode(include_bytes!("data/mono_then_stereo.mp3"));
    for sound in &sounds {
        assert_eq!(sound.channels(), 2);
        assert!(sound.warnings()[0].contains("delay"));
        let [left, right] = [0, 1].map(|index| channel(sound, index));
        let (mono, stereo) = (3000..12_000, left.len() / 2 + 3000..left.len() / 2 + 12_000);
        assert_eq!(left[mono.clone()], right[mono.clone()]);
        for (part, amplitude) in
            [(&left[mono], 0.5), (&left[stereo.clone()], 0.5), (&right[stereo], 0.125)]
        {
            assert!((rms(part) * 2f64.sqrt() / amplitude - 1.0).abs() < 0.07, "{}", rms(part));
        }
        assert!(samples(sound) == samples(&sounds[0]));
    }
}

#[test]
fn joined_mp3s_play_to_the_end() {
    for sound in in_every_mode(&IMPULSE_MP3.repeat(3)) {
        let last = sound.to_samples(sound.frames() - 44_100..u64::MAX).unwrap();
        assert_eq!(largest_at(&last), 1000);
        assert!(sound.frames() > 3 * 44_100);
    }
}

#[test]
fn eight_channels_come_in_wav_order() {
    let opus = cfg!(feature = "opus").then_some(&include_bytes!("data/eight.opus")[..]);
    for bytes in opus.into_iter().chain([&include_bytes!("data/eight.ogg")[..]]) {
        let sound = Sound::from_bytes(bytes).unwrap();
        let pitches = [300, 400, 500, 60, 600, 700, 800, 900];
        let found = std::array::from_fn(|index| {
            let samples = channel(&sound, index);
            let strength = |hz: &i32| {
                let turn = std::f32::consts::TAU * *hz as f32 / 48_000.0;
                samples.iter().enumerate().map(|(i, x)| x * (turn * i as f32).sin()).sum::<f32>()
                    as i32
            };
            pitches.into_iter().max_by_key(strength).unwrap()
        });
        assert_eq!(found, pitches);
    }
}

#[test]
#[cfg(feature = "flac")]
fn surround_and_uncoupled_vorbis_match_a_reference_decoder() {
    for name in ["uncoupled", "surround"] {
        let path = |kind| format!("{}/tests/sound/data/{name}.{kind}", env!("CARGO_MANIFEST_DIR"));
        let reference = samples(&Sound::load(path("flac")).unwrap());
        let ours = samples(&Sound::load(path("ogg")).unwrap());
        // ffmpeg can be a little out in the length of a short file.
        let len = reference.len().min(ours.len());
        let difference = crate::largest_difference(&ours[..len], &reference[..len]);
        assert!(len > 8000 && difference <= 1.0 / 32768.0, "{name}: {difference}");
    }
}
