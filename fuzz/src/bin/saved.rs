//! Saved characters: read, restored and stepped.
#![no_main]

use std::sync::LazyLock;

use foley::animation::{Animator, CharacterSnapshot, Controller, Model};
use foley_fuzz::{HUMANOID, HUMANOID_CONTROLLER, exercise, with_checksum};

/// Those that the seeds were saved from: new ones of version 2, and the frozen ones of each version.
static CONTROLLERS: LazyLock<[Controller; 2]> = LazyLock::new(|| {
    let model = Model::from_bytes(include_bytes!("../../../tests/stored/files/model-1.baked"));
    let rules = include_bytes!("../../../tests/stored/files/controller-1.toml");
    [
        Controller::from_bytes(HUMANOID_CONTROLLER, &HUMANOID),
        Controller::from_bytes(rules, &model.unwrap()),
    ]
    .map(Result::unwrap)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = CharacterSnapshot::from_bytes(with_checksum(bytes)) else { return };
    CharacterSnapshot::from_bytes(snapshot.to_bytes()).expect("what was read can be written");
    CONTROLLERS.iter().for_each(|controller| restore_and_step(controller, &snapshot));
});

fn restore_and_step(controller: &Controller, snapshot: &CharacterSnapshot) {
    let mut animator = Animator::new(controller);
    animator.restore(snapshot);
    // A huge speed is legal and runs every step to its cap of stops, which would starve the fuzzer.
    // So the saved speeds get one short step.
    animator.advance(1e-7);
    animator.set_time_scale(animator.time_scale().min(4.0));
    let layers = ["base", "arms", "flinch", "masked", "first", "rest", "reference"];
    for layer in layers.into_iter().flat_map(|name| controller.layer(name)) {
        animator.set_speed(layer, 1.0);
    }
    if let Ok(rate) = controller.param("rate") {
        animator.snap_param(rate, 1.0);
    }
    exercise(&mut animator);
    animator.set_param(controller.param("speed").unwrap(), 2.0_f32);
    animator.trigger(controller.trigger("roll").or(controller.trigger("hit")).unwrap());
    exercise(&mut animator);
}
