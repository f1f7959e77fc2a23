//! The manual's samples, which the script has put beside this file.

use bevy::animation::AnimatedBy;
use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::rig::{Rig, gap};

#[expect(dead_code, reason = "its `main` would open a window")]
mod first_sound {
    include!("sample_1.rs");

    pub fn plugin(app: &mut App) {
        app.add_systems(Startup, start);
    }
}

mod later {
    use bevy::prelude::*;
    use bevy_foley::prelude::*;

    include!("sample_3.rs");

    pub fn plugin(app: &mut App) {
        app.add_systems(Startup, spawn_hero).add_systems(Update, steer);
    }
}

include!("sample_2.rs");

#[test]
fn the_first_sound_is_heard_and_then_despawned() {
    let mut rig = Rig::new(default(), first_sound::plugin);
    rig.settle();
    assert!(rig.level(0) > 0.001);
    assert_eq!(rig.level(300), 0.0);
    assert_eq!(rig.all::<Emitter>(), []);
}

/// The humanoid under Bevy's own animator, walking: its scene, its player and the clip.
pub fn spawn_twin(rig: &mut Rig) -> (Entity, Entity, AnimationNodeIndex) {
    let (gltf, scene) = (rig.load::<Gltf>("humanoid.glb"), rig.humanoid().1);
    let walk =
        rig.world().resource::<Assets<Gltf>>().get(&gltf).unwrap().named_animations["walk"].clone();
    let (graph, walk) = AnimationGraph::from_clip(walk);
    let (twin, graph) = (rig.spawn(scene), rig.world_mut().add_asset(graph));
    rig.settle();
    let player = rig.get::<AnimatedBy>(rig.named(twin, "hips")).0;
    rig.world_mut().entity_mut(player).insert(AnimationGraphHandle(graph));
    rig.change(player, |it: &mut AnimationPlayer| _ = it.play(walk).repeat());
    rig.settle();
    (twin, player, walk)
}

#[test]
fn the_first_character_is_where_bevys_own_animator_puts_it() {
    for fixed in [false, true] {
        let mut rig = Rig::new(FoleyPlugin::default().fixed(fixed), |app| {
            app.add_systems(Startup, start);
        });
        let (ours, twin) = (rig.all::<Character>()[0], spawn_twin(&mut rig).0);
        let first = rig.skin(ours);
        rig.millis = &[7, 16, 28];
        for speed in [1.0, 0.0, 0.3, 2.0] {
            rig.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(speed);
            for _ in 0..20 {
                rig.frames(1);
                let apart = gap(&rig.skin(ours), &rig.skin(twin));
                assert!(apart < 0.005, "{apart} out at speed {speed}, fixed: {fixed}");
            }
        }
        assert!(gap(&first, &rig.skin(ours)) > 0.1);
    }
}

#[test]
fn the_steered_character_walks_and_is_heard() {
    let mut rig = Rig::new(default(), later::plugin);
    rig.settle();
    rig.key(KeyCode::KeyW, true);
    assert!(rig.level(40) + rig.level(0) > 0.001);
    let hero = rig.all::<Character>()[0];
    assert!(rig.get::<Transform>(hero).translation.z > 1.0);
}
