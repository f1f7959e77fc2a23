//! Banks and loudness.

use super::{CLICK, json, play, run, text};

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/level.toml");

#[test]
fn an_event_plays_for_its_time_by_its_parameters_and_its_seed() {
    let take = |flags: &[&str]| play(LEVEL, &[&["--event", "footstep"], flags].concat()).1;
    let heard = take(&["--seed", "1"]);
    assert!(
        heard.iter().any(|&it| it > 0.01)
            && heard[heard.len() - 100..].iter().all(|it| it.abs() < 1e-3)
    );
    assert!(heard == take(&["--seed", "1"]) && heard != take(&["--seed", "2"]));
    assert!(heard != take(&["--seed", "1", "--set", "surface=wood"]));
    let (calm, tense) = (["--event", "engine", "--seconds", "1.5"], ["--set", "rpm=5000@1"]);
    let (calm, tense) = (play(LEVEL, &calm).1, play(LEVEL, &[&calm[..], &tense].concat()).1);
    assert!(calm.len() == 144_000 && calm[..96_000] == tense[..96_000] && calm != tense);
    let (status, _, errors) = run(&["play", LEVEL, "--event", "footstpe"]);
    assert!(status == 1 && errors.contains("the nearest is \"footstep\""), "{errors}");
}

#[test]
fn inspect_lists_a_banks_events_or_all_its_mistakes() {
    let report = json(&["inspect", LEVEL, "--json"]);
    assert_eq!(
        (&report["kind"], &report["events"][0]["name"]),
        (&"bank".into(), &"footstep".into())
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bank.toml");
    std::fs::write(&path, "version = 1\nevents.a = { sound = 'a', bus = 'x' }\nevents.b = 1")
        .unwrap();
    let (status, _, errors) = run(&["inspect", text(&path)]);
    assert!(status == 1 && errors.contains("line 2") && errors.contains("line 3"), "{errors}");
    let click = json(&["inspect", CLICK, "--json"]);
    assert!(click["lufs"].is_null() && click["true_peak_db"].as_f64().unwrap() > -4.5);
}

#[test]
fn play_does_not_write_over_a_banks_sound() {
    let folder = tempfile::tempdir().unwrap();
    let (path, sound) = (folder.path().join("bank.toml"), folder.path().join("a.wav"));
    std::fs::write(&path, "version = 1\nevents.a = 'a.wav'").unwrap();
    std::fs::copy(CLICK, &sound).unwrap();
    assert_eq!(run(&["play", text(&path), "--event", "a", "--out", text(&sound)]).0, 2);
    assert_eq!(std::fs::read(sound).unwrap(), std::fs::read(CLICK).unwrap());
}
