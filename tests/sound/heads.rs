//! Damaged and absurd SOFA files.
#![cfg(feature = "sofa")]

use std::io::Write;

use foley::ErrorKind;
use foley::audio::Head;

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
