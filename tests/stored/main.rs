//! Files of every stored format and version still mean what they meant. See `README.md`.
#![cfg(feature = "animation")]

mod animator;
mod avatar;
mod bank;
mod capture;
mod chunks;
mod controller;
mod hero;
mod model;

use foley::animation::{Animator, CharacterSnapshot, Controller, Model, Playing, Scratch};
use foley::{Error, ErrorKind, Transform};

const MODEL: &[u8] = include_bytes!("files/model-1.baked");
const MODEL_2: &[u8] = include_bytes!("files/model-2.baked");
const CONTROLLER: &str = include_str!("files/controller-1.toml");
const ANIMATOR: &[u8] = include_bytes!("files/animator-1.saved");
const ANIMATOR_2: &[u8] = include_bytes!("files/animator-2.saved");

fn model() -> Model {
    Model::from_bytes(MODEL).unwrap()
}

fn controller() -> Controller {
    Controller::from_bytes(CONTROLLER, &model()).unwrap()
}

#[track_caller]
fn assert_near(got: &[f32], expected: &[f32]) {
    let near = got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 3e-4);
    assert!(near && got.len() == expected.len(), "{got:?} is not {expected:?}");
}

/// Checks a move, and a turn about +Y.
#[track_caller]
fn assert_travel(got: Transform, translation: [f32; 3], yaw: f32) {
    assert_near(&got.translation, &translation);
    assert_near(&got.rotation, &[0.0, (yaw / 2.0).sin(), 0.0, (yaw / 2.0).cos()]);
}

fn local(animator: &mut Animator, joint: &str) -> Transform {
    animator.evaluate(&mut Scratch::new());
    animator.pose().local(animator.model().joint(joint).unwrap()).unwrap()
}

fn playing(animator: &Animator, layer: &str) -> Vec<Playing> {
    let (layer, mut clips) = (animator.controller().layer(layer).unwrap(), Vec::new());
    animator.playing(&mut clips);
    clips.retain(|clip| clip.layer == layer);
    clips
}

/// Checks the name and the weight of each clip that a layer plays, and gives their times.
#[track_caller]
fn assert_mix(animator: &Animator, layer: &str, expected: &[(&str, f32)]) -> Vec<f32> {
    let clips = playing(animator, layer);
    assert_eq!(clips.len(), expected.len(), "{clips:?}");
    for (got, (name, weight)) in clips.iter().zip(expected) {
        assert_eq!(got.clip, animator.model().clip(name).unwrap(), "{name}");
        assert_near(&[got.weight], &[*weight]);
    }
    clips.iter().map(|clip| clip.playhead.as_f32()).collect()
}

/// Checks that `low` and `high` are the same share of a lap past their synced markers.
#[track_caller]
fn assert_in_step(low: f32, high: f32) {
    assert_near(&[(low - 0.25).rem_euclid(1.0)], &[((high - 1.0) / 2.0).rem_euclid(1.0)]);
}

#[test]
fn later_versions_are_refused_by_number() {
    let later = |file: &[u8]| [&file[..8], &1000_u32.to_le_bytes(), &file[12..]].concat();
    let toml = |start: &str| {
        Controller::from_bytes(CONTROLLER.replacen("version = 1", start, 1), &model()).unwrap_err()
    };
    let refusals: [(Error, &str); 4] = [
        (Model::from_bytes(later(MODEL)).unwrap_err(), "baked model"),
        (CharacterSnapshot::from_bytes(later(ANIMATOR)).unwrap_err(), "saved animator"),
        (toml("version = 1000"), "controller"),
        (toml("version = 1000\nnew_key = true"), "controller"),
    ];
    for (error, format) in refusals {
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(&format!("{format} of version 1000")), "{error}");
        assert!(error.to_string().contains("from a newer foley"), "{error}");
    }
}
