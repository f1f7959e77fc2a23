//! Unusual, damaged and absurd SOFA files.
#![cfg(feature = "sofa")]

use std::io::Write;

use foley::ErrorKind;
use foley::audio::{Audio, AudioConfig, Cue, Head, Sound};

const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";

/// The measured head, with every run of the bytes `from` replaced.
fn kemar_with(from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = std::fs::read(KEMAR)
        .inspect_err(|_| _ = writeln!(std::io::stderr(), "skipped: {KEMAR} is absent"))
        .ok()?;
    let places = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at..].starts_with(from)));
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at..][..to.len()].copy_from_slice(to));
    Some(bytes)
}

#[test]
fn a_head_with_absurd_dimensions_is_an_error() {
    let stored = |shape: [u64; 3]| shape.map(u64::to_le_bytes).concat();
    for shape in [[u32::MAX.into(), 2, 0], [999_999, 2, 0], [710, 2, 1 << 40], [355, 2, 1024]] {
        let Some(bytes) = kemar_with(&stored([710, 2, 512]), &stored(shape)) else { return };
        let error = Head::from_bytes(bytes).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported), "{error}");
    }
}

#[test]
fn a_head_that_has_lost_its_rate_is_not_given_another() {
    let Some(bytes) = kemar_with(b"Data.SamplingRate", b"Data.SamplingRatz") else { return };
    let error = Head::from_bytes(bytes).unwrap_err();
    assert!(error.to_string().contains("Data.SamplingRate"), "{error}");
}

/// What each ear hears of a click from each of five directions. None is midway between
/// measurements, where rounding would choose among them.
fn clicks(head: Head) -> Vec<f32> {
    let (mut audio, mut mixer) = Audio::offline(AudioConfig::default().head(head)).unwrap();
    audio.set_listener(0, foley::Transform::default());
    let click = Sound::from_samples(48_000, 1, &[0.5]).unwrap();
    let positions =
        [[-1.0, 0.0, -0.2], [0.9, 0.1, 0.4], [0.3, 0.2, -1.0], [-0.4, -0.2, 1.0], [0.5, 0.7, -0.6]];
    let mut heard = vec![0.0; positions.len() * 1_024];
    for (position, heard) in positions.into_iter().zip(heard.chunks_mut(1_024)) {
        audio.play(Cue::new(&click).at(position));
        audio.update(512.0 / 48_000.0);
        mixer.render(heard);
    }
    heard
}

#[test]
fn a_head_is_the_same_however_its_file_spells_its_coordinates() {
    let Some(capitalised) = kemar_with(b"spherical", b"Spherical") else { return };
    let kemar = clicks(Head::load(KEMAR).unwrap());
    assert!(clicks(Head::from_bytes(capitalised).unwrap()) == kemar);

    let Some(folder) = foley_support::shared("odd") else { return };
    let [strings, turned] = ["string_attributes.sofa", "listener_faces_y.sofa"]
        .map(|name| clicks(Head::load(folder.join(name)).unwrap()));
    for (one, other) in strings.chunks(1_024).zip(turned.chunks(1_024)) {
        let difference = Vec::from_iter(one.iter().zip(other).map(|(a, b)| a - b));
        let share = crate::rms(&difference) / crate::rms(one);
        assert!(share < 1e-4, "{share}");
    }
    // These have a fifth of the directions, so only how much louder one ear is can be compared.
    let balance = |click: &[f32]| {
        let ear = |ear: usize| crate::rms(&Vec::from_iter(click[ear..].iter().step_by(2).copied()));
        20.0 * (ear(0) / ear(1)).log10()
    };
    assert!(balance(&kemar[..1_024]) > 6.0);
    for (ours, theirs) in strings.chunks(1_024).zip(kemar.chunks(1_024)) {
        assert!(
            (balance(ours) - balance(theirs)).abs() < 2.5,
            "{} {}",
            balance(ours),
            balance(theirs)
        );
    }
}

#[test]
fn an_unknown_coordinate_type_is_an_error() {
    let Some(bytes) = kemar_with(b"spherical", b"geodesics") else { return };
    let error = Head::from_bytes(bytes).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported && error.to_string().contains("geodesics"),
        "{error}"
    );
}
