//! All that joins foley to Bevy. Copy it.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;
use foley::MarkerSounds;
use foley::animation::{self, CharacterId, JointId};
use foley::audio::{self, SourceId};

/// Insert these two, made as you like, before adding the plugin.
#[derive(Resource)]
pub struct Audio(pub audio::Audio);
#[derive(Resource)]
pub struct Animation(pub animation::Animation);

/// The cues on characters' markers.
#[derive(Resource, Default)]
pub struct Cues(pub MarkerSounds);

/// A character that stands where its entity does. It goes when the component does.
#[derive(Component)]
pub struct Character(pub CharacterId);

/// An entity whose transform is a joint's, from the joint's parent.
#[derive(Component)]
pub struct Bone(pub CharacterId, pub JointId);

/// A source that follows its entity.
#[derive(Component)]
pub struct Emitter(pub SourceId);

/// The entity that hears.
#[derive(Component)]
pub struct Listener;

#[derive(Message)]
pub struct Animated(pub animation::AnimationEvent);

pub fn plugin(app: &mut App) {
    app.init_resource::<Cues>()
        .add_message::<Animated>()
        .add_observer(despawn)
        .add_systems(FixedPostUpdate, step)
        .add_systems(PostUpdate, (pose, write_bones).chain().before(TransformSystems::Propagate))
        .add_systems(PostUpdate, sound.after(TransformSystems::Propagate));
}

fn despawn(
    removed: On<Remove, Character>,
    characters: Query<&Character>,
    mut animation: ResMut<Animation>,
) {
    characters
        .get(removed.entity)
        .into_iter()
        .for_each(|character| animation.0.despawn(character.0));
}

/// States and markers move on at the fixed timestep.
fn step(
    time: Res<Time>,
    mut animation: ResMut<Animation>,
    mut cues: ResMut<Cues>,
    mut messages: MessageWriter<Animated>,
    mut events: Local<Vec<animation::AnimationEvent>>,
) {
    animation.0.step(time.delta());
    animation.0.drain_events(&mut events);
    for event in events.drain(..) {
        if let animation::AnimationEvent::Marker(marker) = &event {
            cues.0.crossed(marker);
        }
        messages.write(Animated(event));
    }
}

/// Poses are for the moment that is drawn, which is part of a step on.
fn pose(fixed: Res<Time<Fixed>>, mut animation: ResMut<Animation>) {
    animation.0.present(fixed.overstep());
}

/// On Bevy's own task pool.
fn write_bones(animation: Res<Animation>, mut bones: Query<(&Bone, &mut Transform)>) {
    bones.par_iter_mut().for_each(|(&Bone(character, joint), mut transform)| {
        if let Some(local) = animation.0.pose(character).and_then(|pose| pose.local(joint)) {
            let rotation = Quat::from_array(local.rotation);
            *transform = Transform {
                translation: local.translation.into(),
                rotation,
                scale: local.scale.into(),
            };
        }
    });
}

fn sound(
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    (mut audio, mut animation, mut cues): (ResMut<Audio>, ResMut<Animation>, ResMut<Cues>),
    listener: Query<&GlobalTransform, With<Listener>>,
    emitters: Query<(&Emitter, &GlobalTransform), Changed<GlobalTransform>>,
    characters: Query<(&Character, &GlobalTransform), Changed<GlobalTransform>>,
) {
    let (audio, animation) = (&mut audio.0, &mut animation.0);
    let placement = |global: &GlobalTransform| {
        let (scale, rotation, translation) = global.to_scale_rotation_translation();
        foley::Transform::at(translation).with_rotation(rotation).with_scale(scale)
    };
    listener
        .iter()
        .enumerate()
        .for_each(|(index, global)| audio.set_listener(index, placement(global)));
    audio.set_positions(emitters.iter().map(|(emitter, global)| (emitter.0, global.translation())));
    for (character, global) in &characters {
        animation
            .pose_mut(character.0)
            .into_iter()
            .for_each(|pose| pose.set_placement(placement(global)));
    }
    audio.step(time.delta());
    cues.0.schedule(audio, animation, fixed.overstep());
    audio.present();
}
