//! Each fault is made twice. It must be logged once, and the game must go on.

use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::rig::{Rig, gap};

fn logs(texts: &[&str], fault: impl Fn(&mut Rig, Entity)) {
    let mut rig = Rig::with_bank(default());
    let humanoid = rig.humanoid();
    let [bystander, victims @ ..] = [(); 3].map(|()| rig.spawn(humanoid.clone()));
    rig.settle();
    victims.into_iter().for_each(|victim| fault(&mut rig, victim));
    rig.wait(|rig| texts.is_empty() || rig.has_logged());
    let before = rig.skin(bystander);
    rig.frames(40);
    rig.expect_log(texts);
    assert!(gap(&before, &rig.skin(bystander)) > 0.1);
}

fn missing<A: Asset>(rig: &Rig, path: &'static str) -> Handle<A> {
    rig.world().resource::<AssetServer>().load(path)
}

#[test]
fn a_missing_file() {
    logs(&["gone.glb"], |rig, _| _ = rig.spawn(Character::new(missing(rig, "gone.glb"))));
    logs(&["gone.wav"], |rig, _| _ = rig.spawn(Emitter::new(missing(rig, "gone.wav"))));
    logs(&["gone.toml"], |rig, _| _ = rig.spawn(ActiveBank(missing(rig, "gone.toml"))));
}

#[test]
fn a_skeleton_that_does_not_match() {
    logs(&["humanoid.glb: the scene has a joint \"cape.0.0\""], |rig, victim| {
        let scene = WorldAssetRoot(rig.load("hero.glb#Scene0"));
        rig.world_mut().entity_mut(victim).insert(scene);
    });
}

#[test]
fn a_controller_that_does_not_match() {
    logs(&["arena.toml"], |rig, victim| {
        let rules = rig.load("arena.toml");
        rig.change(victim, |it: &mut Character| it.controller = Some(rules));
    });
}

#[test]
fn a_despawned_scene() {
    logs(&["humanoid.glb: a character's scene has been despawned"], |rig, victim| {
        rig.world_mut().entity_mut(victim).despawn_children();
    });
}

#[test]
fn an_unknown_name() {
    logs(&["\"wlak\""], |rig, it| rig.change(it, |it: &mut Animator| it.play("wlak", 0.0)));
    logs(&["\"paw\""], |rig, victim| _ = rig.spawn((Socket::new("paw"), ChildOf(victim))));
    logs(&["\"bang\""], |rig, _| _ = rig.spawn(Emitter::event("bang")));
}

#[test]
fn a_nan() {
    logs(&["out of range"], |rig, victim| {
        rig.change(victim, |it: &mut Transform| it.translation.x = f32::NAN);
    });
}

#[test]
fn a_despawn_by_its_own_event_is_no_fault() {
    logs(&[], |rig, victim| {
        let rules = rig.load("humanoid.toml");
        rig.change(victim, |it: &mut Character| it.controller = Some(rules));
        rig.change(victim, |it: &mut Animator| it.set_param("speed", 3.3));
        rig.change(victim, |it: &mut Animator| it.play("move", 0.0));
        rig.world_mut().entity_mut(victim).observe(|it: On<MarkerCrossed>, mut to: Commands| {
            to.entity(it.entity).despawn();
        });
        rig.frames(90);
        assert!(rig.world().get_entity(victim).is_err());
    });
}
