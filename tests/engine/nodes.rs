//! What is attached to nodes.

use foley::animation::{
    Curve, CurveAnimator, CurveClip, Interpolation, JointId, LookAt, Target, Wrap,
};
use foley::audio::{Cue, Falloff};
use foley::{Commands, Engine, EngineEvent, MarkerSounds, RejectReason, Transform};

use foley_support::stage::*;

fn hum() -> Cue {
    Cue::new(&sound(&[0.5; 4_800])).falloff(Falloff::linear(0.0, 10.0))
}

#[test]
fn sources_listeners_and_curves_follow_their_nodes() {
    let mut stage = Stage::new(0);
    let engine = &mut stage.engine;
    let slide = Curve::new(
        Target::Translation(JointId::from_index(0)),
        Interpolation::Linear,
        [0.0, 1.0],
        &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0],
    );
    let door = engine.transforms_mut().add(None, Transform::IDENTITY);
    let handle = engine.transforms_mut().add(door, Transform::at([2.0, 0.0, 0.0]));
    let head = engine.transforms_mut().add(None, Transform::IDENTITY);
    engine.attach_curves(
        door,
        CurveAnimator::new(&CurveClip::new("open", [slide.unwrap()])).with_wrap(Wrap::Once),
    );
    engine.attach_listener(0, head);
    let creak = engine.play_on(handle, hum().looping());
    engine.transforms_mut().set_translation(head, [1.0, 0.0, 0.0]);
    engine.step(0.25);
    engine.present(0.25);
    assert_eq!(engine.audio().position(creak), Some([4.0, 0.0, 0.0]));
    stage.run(90);
    assert_eq!(stage.heard.last(), Some(&0.25));
    let mut events = Vec::new();
    stage.engine.drain_events(&mut events);
    assert_eq!(
        events
            .iter()
            .filter(|event| matches!(event, EngineEvent::Curve(node, _) if *node == door))
            .count(),
        1
    );
}

#[test]
fn removing_a_node_stops_its_loops_and_lets_one_shots_finish() {
    let mut stage = Stage::new(0);
    let (node, socket) =
        (stage.engine.node_of(stage.hero).unwrap(), stage.engine.socket(stage.hero, stage.foot));
    let [looping, once] = [hum().looping(), hum()].map(|cue| stage.engine.play_on(socket, cue));
    stage.run(1);
    stage.engine.transforms_mut().remove(node);
    // A new node takes the old one's place before the engine has seen it go.
    let other = stage.engine.transforms_mut().add(None, Transform::IDENTITY);
    let kept = stage.engine.play_on(other, hum().looping().volume(0.0));
    stage.run(2);
    assert_eq!(
        [looping, once, kept].map(|source| stage.engine.audio().state(source).is_some()),
        [false, true, true]
    );
    assert!(stage.engine.animation().animator(stage.hero).is_none());
    stage.run(10);
    assert_eq!(stage.onsets().len(), 4_800);
    stage.engine.play_on(socket, hum());
    assert_eq!(stage.engine.rejections().last().unwrap().reason, RejectReason::StaleId);
}

#[test]
fn a_socket_follows_its_joint_after_the_games_ik() {
    let mut stage = Stage::new(0);
    let head = stage.controller.model().joint("head").unwrap();
    let (hero, node, socket) = (
        stage.hero,
        stage.engine.node_of(stage.hero).unwrap(),
        stage.engine.socket(stage.hero, head),
    );
    let nose = stage.engine.transforms_mut().add(socket, Transform::at([0.0, 0.0, 1.0]));
    stage.engine.transforms_mut().set_translation(node, [10.0, 0.0, 0.0]);
    stage.engine.step(0.3);
    stage.engine.present_with(0.0, |parts| {
        parts.animation.pose_mut(hero).unwrap().look_at(head, LookAt::new([1_010.0, 0.0, 1_000.0]));
    });
    let joint = stage.engine.animation().pose(hero).unwrap().world_position(head).unwrap();
    let nose = glam::Vec3::from(stage.engine.transforms().world_position(nose).unwrap());
    assert!((joint[0] - 10.0).abs() < 0.1);
    assert!((nose - glam::Vec3::from(joint)).abs_diff_eq(glam::Vec3::new(0.707, 0.0, 0.707), 0.01));
    assert_eq!(stage.engine.socket(hero, head), socket);

    stage.engine.animation_mut().despawn(hero);
    stage.run(1);
    assert_eq!(stage.engine.transforms().count(), 0);
}

#[test]
fn the_engine_can_be_an_ecs_resource() {
    fn shared<T: Send + Sync>() {}
    shared::<(
        Engine,
        Commands,
        MarkerSounds,
        EngineEvent,
        foley::transform::Transforms,
        foley::EngineSnapshot,
    )>();
}
