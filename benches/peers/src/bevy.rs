//! bevy_animation: an entity for each joint, through to global transforms, on one thread.

use std::time::Duration;

use bevy_animation::animation_curves::{AnimatableCurve, AnimatableKeyframeCurve};
use bevy_animation::graph::{AnimationGraph, AnimationGraphHandle, AnimationNodeIndex};
use bevy_animation::prelude::AnimatedField;
use bevy_animation::{
    AnimatedBy, AnimationClip, AnimationPlayer, AnimationPlugin, AnimationTargetId, animated_field,
};
use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use foley::animation::{CurveClip, Joint, JointId, SourceModel, Target};

pub struct Bevy {
    app: App,
    /// Each character's player, and its joints.
    pub characters: Vec<(Entity, Vec<Entity>)>,
    /// The graph's clips, in the order of the workload's layers.
    pub clips: Vec<AnimationNodeIndex>,
    pub seeks: bool,
    random: fastrand::Rng,
}

fn target(joint: JointId) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(joint.index().to_string()))
}

impl Bevy {
    /// Props are only sampled, as ours are, so they go without the transform plugin.
    fn new(propagates: bool) -> Self {
        let mut app = App::new();
        let pool = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) };
        app.add_plugins((pool, TimePlugin, AssetPlugin::default(), AnimationPlugin));
        if propagates {
            app.add_plugins(TransformPlugin);
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        Self {
            app,
            characters: Vec::new(),
            clips: Vec::new(),
            seeks: false,
            random: fastrand::Rng::with_seed(1),
        }
    }

    /// The same keys, as bevy's glTF loader would hold them. An additive clip holds differences
    /// from its first key.
    fn add_clip(&mut self, source: &CurveClip, additive: bool) -> Handle<AnimationClip> {
        let mut clip = AnimationClip::default();
        for curve in source.curves() {
            let at = |time: f32| {
                let mut value = [0.0; 4];
                curve.sample(time, &mut value);
                value
            };
            let mut times = curve.times().to_vec();
            times.extend((times.len() == 1).then(|| times[0] + source.duration().as_f32()));
            let first = at(0.0);
            let vectors = || {
                let base = Vec3::from_slice(&first) * f32::from(additive);
                AnimatableKeyframeCurve::new(
                    times.iter().map(|&time| (time, Vec3::from_slice(&at(time)) - base)),
                )
                .unwrap()
            };
            match *curve.target() {
                Target::Translation(joint) => clip.add_curve_to_target(
                    target(joint),
                    AnimatableCurve::new(animated_field!(Transform::translation), vectors()),
                ),
                Target::Scale(joint) => clip.add_curve_to_target(
                    target(joint),
                    AnimatableCurve::new(animated_field!(Transform::scale), vectors()),
                ),
                Target::Rotation(joint) => {
                    let base =
                        if additive { Quat::from_array(first).inverse() } else { Quat::IDENTITY };
                    let keys = AnimatableKeyframeCurve::new(
                        times.iter().map(|&time| (time, Quat::from_array(at(time)) * base)),
                    )
                    .unwrap();
                    clip.add_curve_to_target(
                        target(joint),
                        AnimatableCurve::new(animated_field!(Transform::rotation), keys),
                    );
                }
                _ => unreachable!("the workloads animate only joints"),
            }
        }
        clip.set_duration(source.duration().as_f32());
        self.app.world_mut().resource_mut::<Assets<AnimationClip>>().add(clip)
    }

    fn add_graph(&mut self, graph: AnimationGraph) -> AnimationGraphHandle {
        AnimationGraphHandle(
            self.app.world_mut().resource_mut::<Assets<AnimationGraph>>().add(graph),
        )
    }

    fn player(&mut self) -> AnimationPlayer {
        let mut player = AnimationPlayer::default();
        self.clips.iter().for_each(|&clip| {
            _ = player.play(clip).repeat().set_seek_time(0.3 * self.random.f32())
        });
        player
    }

    fn spawn_crowd(mut self, nodes: &[Joint], graph: AnimationGraph, count: usize) -> Self {
        let graph = self.add_graph(graph);
        for _ in 0..count {
            let player = self.player();
            let world = self.app.world_mut();
            let root = world.spawn((player, graph.clone(), Transform::IDENTITY)).id();
            let spawn = |(index, node): (usize, &Joint)| {
                let foley::Transform { translation, rotation, scale } = node.rest();
                let rest = Transform {
                    translation: translation.into(),
                    rotation: Quat::from_array(rotation),
                    scale: scale.into(),
                };
                world.spawn((rest, target(JointId::from_index(index)), AnimatedBy(root))).id()
            };
            let joints: Vec<Entity> = nodes.iter().enumerate().map(spawn).collect();
            for (node, &joint) in nodes.iter().zip(&joints) {
                world
                    .entity_mut(joint)
                    .insert(ChildOf(node.parent().map_or(root, |parent| joints[parent.index()])));
            }
            self.characters.push((root, joints));
        }
        (0..3).for_each(|_| self.frame());
        self
    }

    pub fn single(model: &SourceModel, count: usize) -> Self {
        let mut bevy = Self::new(true);
        let (graph, walk) =
            AnimationGraph::from_clip(bevy.add_clip(model.clip("Walk_Loop").unwrap(), false));
        bevy.clips = vec![walk];
        bevy.spawn_crowd(model.skeleton().joints(), graph, count)
    }

    pub fn rig(model: &SourceModel, count: usize) -> Self {
        let mut bevy = Self::new(true);
        let [walk, jog, reload, hit] = ["Walk_Loop", "Jog_Fwd_Loop", "Pistol_Reload", "Hit_Chest"]
            .map(|name| bevy.add_clip(model.clip(name).unwrap(), name == "Hit_Chest"));
        let mut graph = AnimationGraph::new();
        let sum = graph.add_additive_blend(1.0, graph.root);
        let body = graph.add_blend(1.0, sum);
        let stride = graph.add_blend(0.2, body);
        bevy.clips = vec![
            graph.add_clip(walk, 0.5, stride),
            graph.add_clip(jog, 0.5, stride),
            graph.add_clip_with_mask(reload, 1, 0.8, body),
            graph.add_clip(hit, 0.5, sum),
        ];
        let (nodes, spine) =
            (model.skeleton().joints(), model.skeleton().joint("DEF-spine.001").unwrap());
        for joint in (0..nodes.len()).map(JointId::from_index) {
            if std::iter::successors(Some(joint), |joint| nodes[joint.index()].parent())
                .all(|above| above != spine)
            {
                graph.add_target_to_mask_group(target(joint), 0);
            }
        }
        bevy.spawn_crowd(nodes, graph, count)
    }

    pub fn props(clips: &[CurveClip], count: usize) -> Self {
        let mut bevy = Self::new(false);
        let mut add = |clip| {
            let (graph, node) = AnimationGraph::from_clip(bevy.add_clip(clip, false));
            bevy.clips = vec![node];
            bevy.add_graph(graph)
        };
        let graphs: Vec<_> = clips.iter().map(&mut add).collect();
        for graph in graphs.iter().cycle().take(count) {
            let parts =
                (bevy.player(), graph.clone(), Transform::IDENTITY, target(JointId::from_index(0)));
            let mut prop = bevy.app.world_mut().spawn(parts);
            let id = prop.id();
            prop.insert(AnimatedBy(id));
            bevy.characters.push((id, vec![id]));
        }
        (0..3).for_each(|_| bevy.frame());
        bevy
    }

    pub fn frame(&mut self) {
        if self.seeks {
            let world = self.app.world_mut();
            for mut player in world.query::<&mut AnimationPlayer>().iter_mut(world) {
                player.animation_mut(self.clips[0]).unwrap().set_seek_time(1.3 * self.random.f32());
            }
        }
        self.app.update();
    }

    /// Holds the first character's clips at these times, and gives its joints' entities.
    pub fn hold_first_at(&mut self, times: &[f32]) -> impl Iterator<Item = EntityRef<'_>> {
        let mut player =
            self.app.world_mut().get_mut::<AnimationPlayer>(self.characters[0].0).unwrap();
        for (&clip, &time) in self.clips.iter().zip(times) {
            player.animation_mut(clip).unwrap().set_seek_time(time).set_speed(0.0);
        }
        self.app.update();
        self.characters[0].1.iter().map(|&joint| self.app.world().entity(joint))
    }
}
