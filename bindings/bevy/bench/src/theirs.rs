//! The workload under Bevy's `AnimationPlayer`.

use std::collections::HashMap;
use std::path::Path;

use bevy::animation::{AnimationTargetId, animated_field};
use bevy::prelude::*;
use bevy_foley::foley::animation::{JointId, SourceModel, Target};

use crate::stage::{CHARACTERS, Stage};

/// A clip as its differences from its first key, which Bevy's loader cannot make.
fn additive(
    source: &SourceModel,
    name: &str,
    target: impl Fn(JointId) -> AnimationTargetId,
) -> AnimationClip {
    let (source, mut clip) = (source.clip(name).unwrap(), AnimationClip::default());
    for curve in source.curves() {
        let mut times = curve.times().to_vec();
        times.extend((times.len() == 1).then(|| source.duration().as_f32()));
        let keys = Vec::from_iter(times.into_iter().map(|time| {
            let mut value = [0.0; 4];
            curve.sample(time, &mut value);
            (time, Vec4::from(value))
        }));
        let shifts = keys.iter().map(|&(time, key)| (time, (key - keys[0].1).truncate()));
        let shifts = AnimatableKeyframeCurve::new(shifts).unwrap();
        match *curve.target() {
            Target::Translation(joint) => clip.add_curve_to_target(
                target(joint),
                AnimatableCurve::new(animated_field!(Transform::translation), shifts),
            ),
            Target::Scale(joint) => clip.add_curve_to_target(
                target(joint),
                AnimatableCurve::new(animated_field!(Transform::scale), shifts),
            ),
            Target::Rotation(joint) => {
                let back = Quat::from_vec4(keys[0].1).inverse();
                let turns = keys.iter().map(|&(time, key)| (time, Quat::from_vec4(key) * back));
                let turns = AnimatableKeyframeCurve::new(turns).unwrap();
                let turns = AnimatableCurve::new(animated_field!(Transform::rotation), turns);
                clip.add_curve_to_target(target(joint), turns);
            }
            _ => unreachable!("the rig's clips animate only joints"),
        }
    }
    clip
}

/// Gives the graph's clips, in the order of the workload's layers.
pub fn animate(stage: &mut Stage, model: &Path) -> [AnimationNodeIndex; 4] {
    let (gltf, source) = (stage.spawn_crowd(), SourceModel::load(model).unwrap());
    let players = Vec::from_iter((0..CHARACTERS).map(|it| stage.first_with::<AnimationPlayer>(it)));
    let targets = HashMap::<_, _>::from_iter(stage.parts(0).into_iter().filter_map(|part| {
        let part = stage.app.world().entity(part);
        Some((part.get::<Name>()?.to_string(), *part.get::<AnimationTargetId>()?))
    }));
    let (world, joints) = (stage.app.world_mut(), source.skeleton().joints());
    let hit = additive(&source, "Hit_Chest", |joint| targets[joints[joint.index()].name()]);
    let hit = world.add_asset(hit);
    let named = &world.resource::<Assets<Gltf>>().get(&gltf).unwrap().named_animations;

    let mut graph = AnimationGraph::new();
    let sum = graph.add_additive_blend(1.0, graph.root);
    let body = graph.add_blend(1.0, sum);
    let stride = graph.add_blend(0.2, body);
    let clips = [
        graph.add_clip(named["Walk_Loop"].clone(), 0.5, stride),
        graph.add_clip(named["Jog_Fwd_Loop"].clone(), 0.5, stride),
        graph.add_clip_with_mask(named["Pistol_Reload"].clone(), 1, 0.8, body),
        graph.add_clip(hit, 0.5, sum),
    ];
    for joint in joints {
        let mut line = std::iter::successors(Some(joint), |it| Some(&joints[it.parent()?.index()]));
        if let Some(&target) = targets.get(joint.name())
            && line.all(|it| it.name() != "DEF-spine.001")
        {
            graph.add_target_to_mask_group(target, 0);
        }
    }

    let (graph, mut random) = (world.add_asset(graph), fastrand::Rng::with_seed(1));
    for entity in players {
        let mut player = AnimationPlayer::default();
        for clip in clips {
            player.play(clip).repeat().set_seek_time(10.0 * random.f32());
        }
        world.entity_mut(entity).insert((player, AnimationGraphHandle(graph.clone())));
    }
    stage.settle();
    clips
}

/// Holds the first character's clips at these playheads.
pub fn hold_first(stage: &mut Stage, clips: &[AnimationNodeIndex], playheads: &[f32]) {
    let entity = stage.first_with::<AnimationPlayer>(0);
    let mut player = stage.app.world_mut().get_mut::<AnimationPlayer>(entity).unwrap();
    for (&clip, &playhead) in clips.iter().zip(playheads) {
        player.animation_mut(clip).unwrap().set_seek_time(playhead).set_speed(0.0);
    }
    stage.settle();
}
