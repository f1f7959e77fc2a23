//! A walker in Bevy, with no window: its joints are entities, and its steps land on their samples.
//!
//! It renders offline so as to check itself. A game would use `Audio::new`, and have no mixer.

mod glue;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use foley::animation::{self, Animator, JointId, Marker, Model, Scratch};
use foley::audio::{self, AudioConfig, Cue, Format, Sound};

use glue::*;

fn main() -> foley::Result<()> {
    let mut model = Model::from_bytes(include_bytes!("../../../assets/humanoid.glb"))?;
    let walk = model.clip("walk")?;
    model.add_marker(walk, Marker::new("step", 0.1).with_joint(model.joint("foot.L")?))?;
    let step =
        model.add_marker(walk, Marker::new("step", 0.6).with_joint(model.joint("foot.R")?))?;

    let (mut audio, mut mixer) =
        audio::Audio::offline(AudioConfig::default().format(Format::new(48_000, 1)?))?;
    let mut animation = animation::Animation::new();
    let hero = animation.spawn(&model);
    animation.play(hero, walk);
    animation.pose_mut(hero).expect("it has just been spawned").keep_locals(true);
    let hum = audio.play(Cue::new(&Sound::from_samples(48_000, 1, &[0.0; 480])?).looping());

    let mut app = App::new();
    app.insert_resource(Audio(audio)).insert_resource(Animation(animation));
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, glue::plugin));
    app.insert_resource(Time::<Fixed>::from_hz(50.0));
    let world = app.world_mut();
    world.resource_mut::<Cues>().0.on_marker(hero, step, &Sound::from_samples(48_000, 1, &[0.5])?);
    world.spawn((Listener, Transform::from_xyz(0.0, 1.7, 3.0)));
    let body =
        world.spawn((Character(hero), Emitter(hum), Transform::from_xyz(2.0, 0.0, 0.0))).id();
    let nodes = model.skeleton().joints();
    let bones: Vec<Entity> = (0..nodes.len())
        .map(|index| {
            world.spawn((Bone(hero, JointId::from_index(index)), Transform::IDENTITY)).id()
        })
        .collect();
    for (node, &bone) in nodes.iter().zip(&bones) {
        world
            .entity_mut(bone)
            .insert(ChildOf(node.parent().map_or(body, |parent| bones[parent.index()])));
    }

    // Uneven frames, with the mixer 1,024 frames ahead of the game, as on a device.
    let (mut reference, mut scratch) = (Animator::new(&model), Scratch::new());
    reference.play(walk);
    let (mut heard, mut markers) = (Vec::new(), 0);
    let mut messages = app.world().resource::<Messages<Animated>>().get_cursor();
    for frame in 0..300 {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            [7, 16, 28][frame % 3],
        )));
        app.update();
        let (world, time) = (app.world(), app.world().resource::<Time>());
        markers += messages
            .read(world.resource())
            .filter(|message| matches!(message.0, animation::AnimationEvent::Marker(_)))
            .count();
        let from = heard.len();
        heard.resize(time.elapsed().as_millis() as usize * 48 + 1_024, 0.0);
        mixer.render(&mut heard[from..]);

        reference.advance(time.delta());
        reference.evaluate(&mut scratch);
        for (index, &bone) in bones.iter().enumerate() {
            let [x, y, z] = reference
                .pose()
                .position(JointId::from_index(index))
                .expect("it is the model's joint");
            let entity =
                world.get::<GlobalTransform>(bone).expect("it has a transform").translation();
            assert!(
                entity.distance([x + 2.0, y, z].into()) < 1e-4,
                "joint {index} in frame {frame}"
            );
        }
    }
    let onsets: Vec<usize> = (0..heard.len()).filter(|&frame| heard[frame] != 0.0).collect();
    assert_eq!(onsets, (4_800..heard.len()).step_by(24_000).collect::<Vec<_>>());
    assert_eq!(markers, 10);
    assert_eq!(app.world().resource::<Audio>().0.position(hum), Some([2.0, 0.0, 0.0]));

    app.world_mut().despawn(body);
    assert!(app.world().resource::<Animation>().0.animator(hero).is_none());
    println!("every joint was in place, and all {} footsteps were on their samples", onsets.len());
    Ok(())
}
