//! Files from real encoders, against values measured with other decoders.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use std::path::PathBuf;

use foley::ErrorKind;
use foley::audio::{LoadMode, Sound};

use crate::{EXACT_MODES, channel, largest_at, largest_difference, rms, samples};

/// Lossy encoders filter most of this channel away.
const LFE: usize = 3;

pub struct File {
    pub path: PathBuf,
    columns: HashMap<String, String>,
}

impl File {
    fn number(&self, column: &str) -> Option<u64> {
        self.columns.get(column)?.parse().ok()
    }

    fn name(&self) -> &str {
        &self.columns["file"]
    }

    /// The feature that the file needs, if it is switched off.
    fn missing_feature(&self) -> Option<&'static str> {
        let features = [
            ("opus", cfg!(feature = "opus")),
            ("aac", cfg!(feature = "aac")),
            ("alac", cfg!(feature = "alac")),
            ("aiff", cfg!(feature = "aiff")),
            ("caf", cfg!(feature = "caf")),
            ("flac", cfg!(feature = "flac")),
            ("mp3", cfg!(feature = "mp3")),
            ("vorbis", cfg!(feature = "vorbis")),
        ];
        let name = self.name().trim_start_matches("really_");
        let named = features.iter().find(|(feature, _)| name.starts_with(feature));
        let needed = named.or(features.last().filter(|_| name.ends_with(".ogg")))?;
        (!needed.1).then_some(needed.0)
    }

    fn load(&self, mode: LoadMode) -> Sound {
        Sound::options().mode(mode).load(&self.path).unwrap()
    }

    /// AAC's noise substitution and Opus's predictors depend on where decoding began.
    fn seek_tolerance(&self) -> f32 {
        if ["aac", "opus"].iter().any(|codec| self.name().starts_with(codec)) { 1e-3 } else { 0.0 }
    }
}

fn listed(folder: &str) -> Vec<File> {
    let Some(folder) = foley_support::shared(folder) else { return Vec::new() };
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut rows = table.lines().map(|line| line.split('\t').map(String::from));
    let names = rows.next().unwrap();
    let columns = rows.map(|row| names.clone().zip(row).collect::<HashMap<_, _>>());
    columns.map(|columns| File { path: folder.join(&columns["file"]), columns }).collect()
}

pub fn readable(folder: &str) -> impl Iterator<Item = File> {
    listed(folder).into_iter().filter(|file| file.missing_feature().is_none())
}

fn check_facts(file: &File, sound: &Sound) {
    let facts = [sound.rate_hz().into(), sound.channels() as u64, sound.frames()].map(Some);
    assert_eq!(facts, ["rate", "channels", "frames"].map(|name| file.number(name)), "{sound:?}");
    let region = file.number("loop_start").zip(file.number("loop_end"));
    assert_eq!(sound.loop_region(), region.map(|(start, end)| start..end), "{sound:?}");
    let warns = file.name() == "mp3_no_gapless.mp3";
    assert_eq!(sound.warnings().len(), usize::from(warns), "{sound:?} {:?}", sound.warnings());
}

fn check_levels(file: &File, sound: &Sound, tolerance: f64) {
    for (index, expected) in file.columns["rms"].split(',').enumerate() {
        let (samples, expected) = (channel(sound, index), expected.parse::<f64>().unwrap());
        let found = rms(&samples);
        assert!((found / expected - 1.0).abs() < tolerance, "{sound:?} {index}: {found}");
        let is_filtered = file.name() == "vorbis_5_1.ogg" && index == LFE;
        if let Some(click) = file.number("click_frame").filter(|_| !is_filtered) {
            assert_eq!(largest_at(&samples) as u64, click, "{sound:?} channel {index}");
        }
    }
}

#[test]
fn every_file_gives_its_frames_click_level_and_loop_in_every_mode_and_after_seeks() {
    for file in readable("forms").chain(readable("sounds")) {
        let decoded = file.load(LoadMode::Decoded);
        check_levels(&file, &decoded, 0.002);
        let (whole, frames, channels) = (samples(&decoded), decoded.frames(), decoded.channels());
        assert_eq!(decoded.peak(), whole[largest_at(&whole)].abs());
        for mode in EXACT_MODES {
            let sound = file.load(mode);
            check_facts(&file, &sound);
            let difference = largest_difference(&samples(&sound), &whole);
            assert!(difference <= file.seek_tolerance(), "{sound:?} {mode:?}: {difference}");
            let mut rng = fastrand::Rng::with_seed(frames);
            let random = std::iter::repeat_with(|| rng.u64(..frames)).take(12);
            for start in random.chain([0, 1, 12_345, frames - 1, frames, frames + 9]) {
                let [from, to] = [start, start + 700].map(|at| at.min(frames) as usize * channels);
                let part = sound.to_samples(start..start + 700).unwrap();
                let difference = largest_difference(&part, &whole[from..to]);
                assert!(difference <= file.seek_tolerance(), "{sound:?} at {start}: {difference}");
            }
            assert_eq!(sound.error(), None);
        }
    }
}

/// The signal that every form was encoded from: a chirp with a click in it.
fn formula(sound: &Sound, channel: usize) -> Vec<f32> {
    let sample = |frame: u64| {
        let (t, c) = (frame as f64 / f64::from(sound.rate_hz()), channel as f64);
        let click = (PI * ((t - 0.28) / 0.00025).clamp(-0.5, 0.5)).cos().powi(2);
        let chirp = (TAU * ((200.0 + 150.0 * c) * t + (1000.0 + 300.0 * c) * t * t)).sin();
        ((1.0 - click) * (0.30 - 0.04 * c) * chirp + 0.9 * click) as f32
    };
    (0..sound.frames()).map(sample).collect()
}

#[test]
fn forms_match_their_formula() {
    for file in readable("forms").filter(|file| file.name() != "mp3_no_gapless.mp3") {
        let sound = file.load(LoadMode::Decoded);
        for index in 0..sound.channels() {
            let (found, expected) = (channel(&sound, index), formula(&sound, index));
            if file.columns["lossy"] == "no" {
                let step = if file.name() == "wav_u8.wav" { 1.0 / 128.0 } else { 1.0 / 32768.0 };
                assert!(largest_difference(&found, &expected) <= step, "{sound:?}");
            } else if index != LFE {
                let noise: Vec<_> = found.iter().zip(&expected).map(|(a, b)| a - b).collect();
                let share = rms(&noise) / rms(&expected);
                assert!(share < 0.08, "{sound:?} channel {index}: {share}");
            }
        }
    }
}

#[test]
fn adpcm_stays_close_and_is_the_same_from_any_frame() {
    for file in
        readable("forms").chain(readable("sounds").filter(|f| f.number("frames") < Some(1 << 20)))
    {
        let (sound, exact) = (file.load(LoadMode::Adpcm), samples(&file.load(LoadMode::Decoded)));
        check_facts(&file, &sound);
        check_levels(&file, &sound, 0.01);
        let whole = samples(&sound);
        let noise: Vec<_> = whole.iter().zip(&exact).map(|(a, b)| a - b).collect();
        let decibels = 20.0 * (rms(&exact) / rms(&noise)).log10();
        assert!(decibels > 20.0, "{sound:?}: {decibels} dB");
        for start in [1, 63, 64, 65, 300] {
            let part = sound.to_samples(start..u64::MAX).unwrap();
            assert!(part == whole[start as usize * sound.channels()..], "{sound:?} at {start}");
        }
    }
}

#[test]
fn each_mode_holds_the_memory_it_promises() {
    for file in
        readable("forms").filter(|file| file.name().contains("s16") || file.name() == "alac.m4a")
    {
        let bytes_a_sample = |mode| {
            let sound = file.load(mode);
            sound.memory_bytes() as f64 / sound.frames() as f64 / sound.channels() as f64
        };
        assert!((2.0..2.06).contains(&bytes_a_sample(LoadMode::Decoded)), "{}", file.name());
        assert!((0.56..0.62).contains(&bytes_a_sample(LoadMode::Adpcm)), "{}", file.name());
    }
    for file in readable("sounds").filter(|file| file.name().starts_with("music")) {
        let (streamed, size) = (file.load(LoadMode::Stream), file.path.metadata().unwrap().len());
        assert!(streamed.memory_bytes() < 150_000);
        assert_eq!(
            file.load(LoadMode::Compressed).memory_bytes(),
            streamed.memory_bytes() + size as usize
        );
        let measured = Sound::options().mode(LoadMode::Stream).measure_fully(true).load(&file.path);
        let peak = file.load(LoadMode::Decoded).peak();
        assert_eq!(measured.unwrap().peak(), peak);
        assert!((0.5 * peak..=peak).contains(&streamed.peak()));
    }
}

#[test]
fn a_missing_codec_is_named() {
    for file in listed("forms") {
        match (Sound::load(&file.path), file.missing_feature()) {
            (Ok(_), None) => {}
            (Err(error), Some(feature)) if error.kind() == ErrorKind::MissingFeature => {
                assert!(error.to_string().contains(&format!("`{feature}`")), "{error}");
            }
            other => panic!("{}: {other:?}", file.name()),
        }
    }
}
