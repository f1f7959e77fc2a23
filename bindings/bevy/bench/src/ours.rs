//! The workload under the plugin.

use bevy::prelude::*;
use bevy_foley::Controller;
use bevy_foley::prelude::*;

use crate::stage::{CHARACTERS, Stage};

pub fn animate(stage: &mut Stage) {
    stage.app.add_plugins(FoleyPlugin::default().offline(true));
    stage.spawn_crowd();
    let model = stage.load("");
    let (world, mut random) = (stage.app.world_mut(), fastrand::Rng::with_seed(1));
    let rules =
        world.add_asset(Controller::from_bytes(include_str!("../../../../benches/rig.toml")));
    for &entity in &stage.characters {
        let mut animator = Animator::default();
        for state in ["move", "reload", "hit"] {
            animator.play_from(state, 0.0, 10.0 * random.f32());
        }
        let character = Character::new(model.clone()).controller(rules.clone());
        world.entity_mut(entity).insert((character, animator));
    }
    stage.settle();
}

/// Holds the first character still, and gives the playheads of its clips.
pub fn hold_first(stage: &mut Stage) -> Vec<f32> {
    let world = stage.app.world_mut();
    let id = world.get::<Animator>(stage.characters[0]).unwrap().id().unwrap();
    let mut foley = world.resource_mut::<Foley>();
    let (animation, mut playing) = (foley.animation_mut(), Vec::new());
    assert_eq!(animation.stats().evaluated, CHARACTERS);
    assert_eq!(animation.rejections().last(), None);
    // The two apply a difference in opposite orders, so they are compared where it is nothing.
    let flinch = animation.animator(id).unwrap().controller().layer("flinch").unwrap();
    animation.seek(id, flinch, 0.0);
    animation.animator(id).unwrap().playing(&mut playing);
    world.resource_mut::<Time<Virtual>>().pause();
    stage.settle();
    playing.iter().map(|clip| clip.playhead.as_f32()).collect()
}
