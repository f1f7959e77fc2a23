//! The animation figures.

use bevy_transform::prelude::{GlobalTransform, Transform};
use foley::animation::{JointId, Model, SourceModel};

use foley_support::workloads::animation::{self, Crowd};
use crate::bevy::Bevy;
use foley_support::harness::{figure, race, times};
use foley_support::{MAIN_RIG, shared};

const CHARACTERS: usize = 1_000;
const PROPS: usize = 10_000;

/// Both must put every joint of their first character in the same place, at the same clip times.
fn check(ours: &mut Crowd, theirs: &mut Bevy, tolerance_m: f32) {
    ours.check();
    let first = ours.characters[0];
    // The two apply a difference in opposite orders, so they are compared where it is nothing.
    if let Ok(flinch) = ours.animation.animator(first).unwrap().controller().layer("flinch") {
        ours.animation.seek(first, flinch, 0.0);
    }
    ours.animation.update(0.0);
    let (animator, mut playing) = (ours.animation.animator(first).unwrap(), Vec::new());
    animator.playing(&mut playing);
    let times: Vec<f32> = playing.iter().map(|clip| clip.playhead.as_f32()).collect();
    for (index, joint) in theirs.hold_first_at(&times).enumerate() {
        let ours = animator.pose().position(JointId::from_index(index)).unwrap();
        let apart = joint.get::<GlobalTransform>().unwrap().translation().distance(ours.into());
        assert!(apart < tolerance_m, "joint {index} is {apart} m out");
    }
}

pub fn figures() -> foley::Result<()> {
    if let Some(path) = shared(MAIN_RIG) {
        let (model, source) = (Model::load(&path)?, SourceModel::load(&path)?);
        for name in ["pose.single", "pose.seek", "pose.rig"] {
            // Blending by slerp and by a normalised sum differ by a little.
            let (mut ours, mut theirs, tolerance_m) = match name {
                "pose.single" => (
                    animation::single(&model, CHARACTERS)?,
                    Bevy::single(&source, CHARACTERS),
                    0.001,
                ),
                "pose.seek" => {
                    (animation::seek(&model, CHARACTERS)?, Bevy::single(&source, CHARACTERS), 0.001)
                }
                _ => (
                    animation::rig(&model, CHARACTERS, 1, 0)?,
                    Bevy::rig(&source, CHARACTERS),
                    0.05,
                ),
            };
            theirs.seeks = name == "pose.seek";
            let [foley, bevy] =
                race(15, [&mut times(20, || ours.frame()), &mut times(2, || theirs.frame())]);
            let [foley, bevy] =
                [foley / 20.0, bevy / 2.0].map(|seconds| seconds * 1e6 / CHARACTERS as f64);
            check(&mut ours, &mut theirs, tolerance_m);
            eprintln!("{name}: {foley:.3} µs a character, against {bevy:.1}");
            figure(name, bevy / foley);
        }
    }
    let mut ours = animation::props(PROPS)?;
    let clips: Vec<_> =
        ours.animators[..64].iter().map(|animator| animator.clip().clone()).collect();
    let mut theirs = Bevy::props(&clips, PROPS);
    let [foley, bevy] =
        race(20, [&mut times(20, || ours.frame()), &mut times(4, || theirs.frame())]);
    let [foley, bevy] =
        [foley / 20.0, bevy / 4.0].map(|seconds| seconds * 1e9 / (3 * PROPS) as f64);
    ours.check();
    let first = *theirs
        .hold_first_at(&[ours.animators[0].playhead().as_f32()])
        .next()
        .unwrap()
        .get::<Transform>()
        .unwrap();
    assert!(first.translation.distance(ours.transforms[0].translation.into()) < 1e-4);
    assert!(
        first.rotation.dot(bevy_math::Quat::from_array(ours.transforms[0].rotation)).abs()
            > 0.999_99
    );
    eprintln!("pose.props: {foley:.2} ns a curve, against {bevy:.0}");
    figure("pose.props", bevy / foley);
    Ok(())
}
