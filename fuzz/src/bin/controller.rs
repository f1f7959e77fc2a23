//! Controller files: outlined, compiled, driven, saved and restored.
#![no_main]

use foley::animation::{Controller, Outline, Snapshot};
use foley_fuzz::{HUMANOID, drive, exercise, saved};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(outline) = Outline::from_bytes(bytes, &HUMANOID) else { return };
    let Ok(controller) = Controller::from_bytes(bytes, &HUMANOID) else { return };
    drive(&controller, &outline, |animator| {
        animator.restore(&Snapshot::from_bytes(&saved(animator)).expect("what was saved loads"));
        exercise(animator);
    });
});
