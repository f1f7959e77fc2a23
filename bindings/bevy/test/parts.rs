//! Attachments, visibility, doors, reloads and memory.

use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::HEAP;
use crate::rig::{Backup, Rig, gap, read, save};

#[test]
fn only_a_joint_that_carries_something_has_a_transform() {
    let mut rig = Rig::new(default(), |_| {});
    let humanoid = rig.humanoid();
    let place = Transform::from_xyz(1.0, 2.0, 3.0).with_scale(Vec3::splat(2.0));
    let body = rig.spawn((humanoid, place));
    rig.settle();
    let (hand, arm) = (rig.named(body, "hand.R"), rig.named(body, "forearm.R"));
    let is_placed = |rig: &Rig| [hand, arm].map(|it| rig.world().get::<Transform>(it).is_some());
    assert_eq!(is_placed(&rig), [false, false]);

    let sword = rig.spawn((Transform::IDENTITY, ChildOf(hand)));
    for _ in 0..10 {
        rig.frames(1);
        let pose = rig.pose(body);
        let joint = pose.world_position(pose.skeleton().joint("hand.R").unwrap()).unwrap();
        assert!(rig.get::<GlobalTransform>(sword).translation().distance(joint.into()) < 1e-4);
    }
    assert_eq!(is_placed(&rig), [true, false]);
    rig.world_mut().despawn(sword);
    rig.frames(1);
    assert_eq!(is_placed(&rig), [false, false]);
}

#[test]
fn a_scene_is_given_back_as_it_was_found() {
    let mut rig = Rig::new(default(), |_| {});
    let (character, scene) = rig.humanoid();
    let (body, twin) = (rig.spawn((character, scene.clone())), rig.spawn(scene));
    rig.settle();
    rig.spawn((Transform::IDENTITY, ChildOf(rig.named(body, "hand.R"))));
    rig.frames(10);
    assert!(gap(&rig.skin(body), &rig.skin(twin)) > 0.1);
    rig.world_mut().entity_mut(body).remove::<Character>();
    rig.frames(2);
    assert!(gap(&rig.skin(body), &rig.skin(twin)) < 1e-6);
    assert_eq!(rig.foley().stats().animation.characters, 0);
}

#[test]
fn a_character_that_no_camera_sees_is_not_posed() {
    let mut rig = Rig::new(default(), |_| {});
    let humanoid = rig.humanoid();
    rig.spawn(humanoid);
    let camera = rig.all::<Camera>()[0];
    rig.settle();
    for (z, posed) in [(5.0, 1), (-5.0, 0), (5.0, 1)] {
        rig.change(camera, |it: &mut Transform| it.translation.z = z);
        rig.frames(3);
        assert_eq!(rig.foley().stats().animation.evaluated, posed);
    }
}

#[test]
fn shutting_a_door_quietens_a_room() {
    let mut rig = Rig::with_bank(default());
    let water = Emitter::new(rig.load("sounds/fountain.wav")).looping();
    rig.spawn((Room::default(), water, Transform::from_xyz(0.0, 0.0, -4.0)));
    let door = rig.spawn((Portal::default(), Transform::from_xyz(0.0, 0.0, -2.0)));
    let open = rig.level(30);
    rig.change(door, |it: &mut Portal| it.open = 0.0);
    let shut = rig.level(60);
    assert!(open > 3.0 * shut, "{open} became {shut}");
}

#[test]
fn an_emitter_follows_its_fields_and_its_entity() {
    let mut rig = Rig::with_bank(default());
    let hum = Emitter::new(rig.load("sounds/engine_low.wav")).looping();
    let hum = rig.spawn((hum, Transform::from_xyz(0.0, 0.0, -1.0)));
    let near = rig.level(10);
    rig.change(hum, |it: &mut Emitter| it.volume = 0.5);
    assert!((rig.level(10) / near - 0.5).abs() < 0.05);
    rig.change(hum, |it: &mut Transform| it.translation.z = -10.0);
    assert!(rig.level(10) < near / 10.0);
    for paused in [true, false] {
        rig.change(hum, |it: &mut Emitter| it.paused = paused);
        assert_eq!(rig.level(20) == 0.0, paused);
    }
    rig.world_mut().despawn(hum);
    assert_eq!(rig.level(20), 0.0);
}

#[test]
fn a_saved_sound_changes_over_as_it_plays() {
    let _backup = Backup::of("sounds/engine_low.wav");
    let mut rig = Rig::new(default(), |_| {});
    let hum = Emitter::new(rig.load("sounds/engine_low.wav")).looping();
    rig.spawn(hum);
    assert!(rig.level(10) > 0.01);
    let mut silence = read("sounds/engine_low.wav");
    silence[44..].fill(0);
    save("sounds/engine_low.wav", &silence);
    rig.wait(|rig| {
        rig.millis = &[16];
        rig.level(0) == 0.0
    });
    assert_eq!(rig.all::<Emitter>().len(), 1);
}

#[test]
fn a_saved_model_changes_the_scene_and_the_character() {
    let _backup = Backup::of("humanoid.glb");
    let mut rig = Rig::new(default(), |_| {});
    let humanoid = rig.humanoid();
    let body = rig.spawn(humanoid);
    rig.settle();
    let joints = rig.skin(body).len();
    save("humanoid.glb", &read("hero.glb"));
    rig.wait(|rig| {
        rig.pose(body).skeleton().joint("face").is_ok() && rig.skin(body).len() > joints
    });
    let before = rig.skin(body);
    rig.frames(10);
    assert!(gap(&before, &rig.skin(body)) > 0.1);
}

#[test]
fn components_can_be_made_by_reflection() {
    let mut rig = Rig::new(default(), |_| {});
    let registry = rig.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    for name in ["Character", "Emitter", "Listener", "Portal", "Room", "Socket"] {
        let kind = registry.get_with_short_type_path(name).unwrap();
        let value = kind.data::<ReflectDefault>().unwrap().default();
        let component = kind.data::<ReflectComponent>().unwrap();
        let mut entity = rig.world_mut().spawn_empty();
        component.insert(&mut entity, value.as_partial_reflect(), &registry);
        assert!(component.contains(&entity));
    }
}

/// Gives the bytes on the heap afterwards, and the entities.
fn spawn_and_despawn(rig: &mut Rig, count: usize) -> (isize, u32) {
    let server = rig.world().resource::<AssetServer>().clone();
    for _ in 0..count / 20 {
        let crowd = Vec::from_iter((0..20).map(|index| {
            let mut parameters = Parameters::default();
            parameters.set("rpm", 2_000.0);
            let voice = children![(Socket::new("head"), Emitter::event("engine"), parameters)];
            rig.spawn((house::crowd::walker(&server, index), voice))
        }));
        rig.frames(3);
        let stats = rig.foley().stats();
        assert!(stats.animation.characters == 20 && stats.audio.sources >= 20);
        crowd.into_iter().for_each(|it| _ = rig.world_mut().despawn(it));
        rig.frames(1);
    }
    rig.frames(60);
    let heap = HEAP.stats();
    let bytes = heap.bytes_allocated - heap.bytes_deallocated - 4 * rig.heard.capacity();
    (bytes as isize, rig.world().entities().count_spawned())
}

#[test]
fn a_thousand_spawns_and_despawns_leave_memory_flat() {
    let mut rig = Rig::with_bank(default());
    let _held = (rig.humanoid(), rig.load::<bevy_foley::Controller>("humanoid.toml"));
    let (before, after) = (spawn_and_despawn(&mut rig, 400), spawn_and_despawn(&mut rig, 1_000));
    println!("the heap grew by {} bytes", after.0 - before.0);
    assert!(after.0 - before.0 < 16_000 && after.1 == before.1, "{before:?} became {after:?}");
    let stats = rig.foley().stats();
    assert_eq!([stats.animation.characters, stats.audio.sources, stats.nodes], [0; 3]);
}
