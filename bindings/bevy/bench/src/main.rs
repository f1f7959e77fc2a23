//! Prints `bevy.crowd`: a frame with 500 characters under Bevy's animator, over one under foley's.
//!
//! Both load the same glTF scene, with the same plugins and a camera that sees everybody.

#[expect(dead_code, reason = "the core's benchmarks use the rest")]
#[path = "../../../../support/src/harness.rs"]
mod harness;
mod ours;
mod stage;
mod theirs;

use std::path::PathBuf;

use harness::{figure, race, times};
use stage::{CHARACTERS, Stage};

fn main() {
    // The log is the whole process's.
    bevy::app::App::new().add_plugins(bevy::log::LogPlugin::default());
    let model = PathBuf::from(std::env::args_os().nth(1).expect("usage: crowd MODEL.gltf"));
    let [mut foley, mut bevy] = [(); 2].map(|()| Stage::new(&model));
    ours::animate(&mut foley);
    let clips = theirs::animate(&mut bevy, &model);
    // With no animator, and nothing that moves, what is left is Bevy's bounds and culling.
    let mut still = Stage::new(&model);
    still.spawn_crowd();

    let [ours, theirs, still] = race(
        15,
        [
            &mut times(10, || foley.app.update()),
            &mut times(10, || bevy.app.update()),
            &mut times(10, || still.app.update()),
        ],
    )
    .map(|seconds| seconds / 10.0 * 1e6 / CHARACTERS as f64);

    foley.check_motion();
    bevy.check_motion();
    let playheads = ours::hold_first(&mut foley);
    theirs::hold_first(&mut bevy, &clips, &playheads);
    let [ours_at, theirs_at] = [&foley, &bevy].map(Stage::first_joints);
    assert!(ours_at.len() > 50 && ours_at.len() == theirs_at.len());
    // Blending by slerp and by a normalised sum differ by a little.
    let apart = ours_at.iter().zip(theirs_at).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
    assert!(apart < 0.05, "a joint is {apart} m out");

    eprintln!("bevy.crowd: {ours:.2} µs a character, against {theirs:.1}, within {apart:.3} m");
    eprintln!("bevy.crowd: Bevy takes {still:.2} µs for a character that nothing animates");
    figure("bevy.crowd", theirs / ours);
}
