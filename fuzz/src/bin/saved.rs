//! Saved characters: read, restored and stepped.
#![no_main]

use std::sync::LazyLock;

use foley::animation::{Animator, Controller, Snapshot};
use foley_fuzz::{HUMANOID, HUMANOID_CONTROLLER, exercise, with_checksum};

static CONTROLLER: LazyLock<Controller> =
    LazyLock::new(|| Controller::from_bytes(HUMANOID_CONTROLLER, &HUMANOID).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = Snapshot::from_bytes(&with_checksum(bytes)) else { return };
    let mut animator = Animator::new(&*CONTROLLER);
    animator.restore(&snapshot);
    // Any time scale is legal, and a huge one runs every step to its cap, which starves the fuzzer.
    if animator.time_scale() > 16.0 {
        animator.advance(1e-6);
        animator.set_time_scale(1.0);
    }
    exercise(&mut animator);
    animator.set(CONTROLLER.param("speed").unwrap(), 2.0_f32);
    animator.trigger(CONTROLLER.param("roll").unwrap());
    exercise(&mut animator);
});
