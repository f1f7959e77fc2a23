//! Paths as players have them, and files that are in use. They matter most on Windows.
#![cfg(all(feature = "bank", feature = "animation"))]

use std::fs;
use std::path::{Path, PathBuf};

use foley::animation::{Controller, Model};
use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, AudioEvent, Format, LoadMode, Sound, WavWriter};
use foley::tasks::Jobs;
use foley::{ErrorKind, Result};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");

/// A folder with a space and letters outside ASCII, spelt with the system's own separators.
fn awkward_folder() -> (tempfile::TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("Mes jeux").join("Звук 音 🎮");
    fs::create_dir_all(folder.join("é è")).unwrap();
    (root, folder)
}

fn write_level(path: &Path, level: f32, frames: usize) -> Result<()> {
    let mut writer = WavWriter::create(path, Format::STEREO)?;
    writer.write(&vec![level; 2 * frames])?;
    writer.finish()
}

fn level_of(path: &Path) -> f32 {
    Sound::load(path).unwrap().peak()
}

fn bank_of(sound: &str) -> String {
    format!("version = 1\nevents.hum.sound = '{sound}'\n")
}

#[test]
fn everything_loads_from_an_awkward_folder() {
    let (_root, folder) = awkward_folder();
    for (from, to) in [("humanoid.glb", "héros 1.glb"), ("humanoid.toml", "héros 1.toml")] {
        fs::copy(Path::new(ASSETS).join(from), folder.join(to)).unwrap();
    }
    write_level(&folder.join("é è").join("ü.wav"), 0.25, 480).unwrap();
    // On Windows the second is a `\\?\` path, in which a forward slash separates nothing.
    for folder in [folder.clone(), folder.canonicalize().unwrap()] {
        let model = Model::load(folder.join("héros 1.glb")).unwrap();
        Controller::load(folder.join("héros 1.toml"), &model).unwrap();
        for sound in ["é è/ü.wav", r"é è\ü.wav", r".\é è\..\é è/ü.wav"] {
            fs::write(folder.join("банк.toml"), bank_of(sound)).unwrap();
            let bank = Bank::options().confine(true).load(folder.join("банк.toml")).unwrap();
            assert_eq!((bank.warnings(), bank.sounds()[0].peak()), (&[][..], 0.25), "{sound}");
        }
        let error = Sound::load(folder.join("ö.wav")).unwrap_err();
        assert!(error.kind() == ErrorKind::Io && error.to_string().contains("ö.wav"), "{error}");
    }
}

#[test]
fn a_confined_bank_cannot_leave_its_folder_by_backslashes_or_a_drive() {
    let (_root, folder) = awkward_folder();
    let (outside, bank) = (folder.join("out.wav"), folder.join("é è").join("bank.toml"));
    write_level(&outside, 0.25, 480).unwrap();
    for sound in [r"..\out.wav", r"x\..\..\out.wav", "C:out.wav", outside.to_str().unwrap()] {
        fs::write(&bank, bank_of(sound)).unwrap();
        let loaded = Bank::options().confine(true).load(&bank);
        let peaks = loaded.iter().flat_map(Bank::sounds).map(Sound::peak);
        assert_eq!(peaks.fold(0.0, f32::max), 0.0, "{sound}");
    }
}

#[test]
fn replacing_a_file_that_is_streaming_harms_neither_it_nor_the_voice() {
    let (_root, folder) = awkward_folder();
    let path = folder.join("é è").join("music.wav");
    write_level(&path, 0.25, 480_000).unwrap();
    let (mut audio, mut mixer) = Audio::offline(AudioConfig::default()).unwrap();
    let music = audio.play(&Sound::options().mode(LoadMode::Stream).load(&path).unwrap());
    let mut last_sample = |audio: &mut Audio, frames| {
        let mut samples = [0.0; 9_600];
        for _ in 0..frames {
            audio.update(0.1);
            mixer.render(&mut samples);
        }
        samples[9_599]
    };
    let level = last_sample(&mut audio, 2);
    assert!(level > 0.1);

    match write_level(&path, 0.5, 480) {
        Ok(()) => assert_eq!(level_of(&path), 0.5),
        // Older Windows, and Wine, cannot rename over a file that is open.
        Err(error) if cfg!(windows) => {
            eprintln!("an open file could not be replaced: {error}");
            assert_eq!((error.kind(), error.file()), (ErrorKind::Io, path.to_str()));
            assert_eq!(level_of(&path), 0.25);
        }
        Err(error) => panic!("{error}"),
    }
    assert_eq!(fs::read_dir(folder.join("é è")).unwrap().count(), 1);
    assert_eq!(last_sample(&mut audio, 40), level);

    // Once it has stopped, nothing holds the file.
    audio.stop(music);
    last_sample(&mut audio, 5);
    let is_replaced = (0..200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        write_level(&path, 0.75, 480).is_ok()
    });
    assert!(is_replaced && level_of(&path) == 0.75);
}

#[test]
fn a_watched_bank_can_be_saved_over_as_editors_do() {
    let (_root, folder) = awkward_folder();
    let (path, saved) = (folder.join("банк.toml"), folder.join("банк.toml~"));
    write_level(&folder.join("a.wav"), 0.25, 480).unwrap();
    write_level(&folder.join("other.wav"), 0.5, 480).unwrap();
    fs::write(&path, bank_of("a.wav")).unwrap();
    let ((mut audio, _mixer), jobs) =
        (Audio::offline(AudioConfig::default()).unwrap(), Jobs::new(0));
    let bank = audio.load_bank(&path, &Bank::options().watch(true), &jobs);
    let mut next_level = || {
        let mut events = Vec::new();
        let is_loaded = (0..2_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            jobs.collect(1.0);
            audio.update(0.01);
            audio.drain_events(&mut events);
            events.iter().any(|event| matches!(event, AudioEvent::BankLoaded { .. }))
        });
        assert!(is_loaded, "{events:?}");
        audio.bank(bank).unwrap().sounds()[0].peak()
    };
    assert_eq!(next_level(), 0.25);
    fs::write(&saved, bank_of("other.wav")).unwrap();
    fs::rename(&saved, &path).unwrap();
    assert_eq!(next_level(), 0.5);
    write_level(&folder.join("other.wav"), 0.75, 960).unwrap();
    assert_eq!(next_level(), 0.75);
}

#[test]
#[cfg(feature = "cli")]
fn the_tool_reads_and_writes_in_an_awkward_folder() {
    let (_root, folder) = awkward_folder();
    let run = |command, input: &str, out: &str| {
        let mut tool = std::process::Command::new(env!("CARGO_BIN_EXE_foley"));
        tool.arg(command).arg(folder.join(input)).arg("--out").arg(folder.join(out));
        tool.output().unwrap().status.code()
    };
    write_level(&folder.join("ü 1.wav"), 0.25, 4_800).unwrap();
    fs::copy(Path::new(ASSETS).join("humanoid.glb"), folder.join("héros.glb")).unwrap();
    for _replacing in [false, true] {
        assert_eq!(run("play", "ü 1.wav", "é è/ü 2.wav"), Some(0));
        assert_eq!(run("bake", "héros.glb", "é è/héros.baked"), Some(0));
    }
    assert_eq!(level_of(&folder.join("é è/ü 2.wav")), 0.25);
    Model::load(folder.join("é è/héros.baked")).unwrap();
    if cfg!(windows) {
        assert_eq!(run("play", "ü 1.wav", "Ü 1.WAV"), Some(2), "an input by another case");
    }
}
