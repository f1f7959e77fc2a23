//! Controller files: compiled, driven, saved and restored.
#![no_main]

use foley::animation::{CharacterSnapshot, Controller};
use foley_fuzz::{HUMANOID, drive, exercise, saved};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(controller) = Controller::from_bytes(bytes, &HUMANOID) else { return };
    drive(&controller, bytes, |animator| {
        animator.restore(
            &CharacterSnapshot::from_bytes(saved(animator)).expect("what was saved loads"),
        );
        exercise(animator);
    });
});
