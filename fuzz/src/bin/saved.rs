//! Saved characters: read, restored and stepped.
#![no_main]

use std::sync::LazyLock;

use foley::animation::{Animator, CharacterSnapshot, Controller};
use foley_fuzz::{HUMANOID, HUMANOID_CONTROLLER, exercise, with_checksum};

static CONTROLLER: LazyLock<Controller> =
    LazyLock::new(|| Controller::from_bytes(HUMANOID_CONTROLLER, &HUMANOID).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = CharacterSnapshot::from_bytes(with_checksum(bytes)) else { return };
    let mut animator = Animator::new(&*CONTROLLER);
    animator.restore(&snapshot);
    // A huge speed is legal and runs every step to its cap of stops, which would starve the fuzzer.
    // So the saved speeds get one short step.
    animator.advance(1e-7);
    animator.set_time_scale(animator.time_scale().min(4.0));
    for layer in ["base", "arms", "flinch"] {
        animator.set_speed(CONTROLLER.layer(layer).unwrap(), 1.0);
    }
    exercise(&mut animator);
    animator.set_param(CONTROLLER.param("speed").unwrap(), 2.0_f32);
    animator.trigger(CONTROLLER.trigger("roll").unwrap());
    exercise(&mut animator);
});
