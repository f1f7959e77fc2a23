//! What there is to hear, how the game is won, and the pause.

use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::hero::{Hero, Struck};

const REACH: f32 = 1.5;

/// A thing to be struck silent.
#[derive(Component)]
pub struct Noise;

#[derive(Resource, Default)]
pub struct Subtitle(pub String);

pub fn plugin(app: &mut App) {
    app.init_resource::<Subtitle>()
        .add_systems(Startup, start)
        .add_systems(Update, (pause, aim))
        .add_observer(silence);
}

fn start(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(ActiveBank(assets.load("level.toml")));
    // With no `Transform`, these are heard as they are.
    commands.spawn(Emitter::event("score").volume(0.3));
    commands.spawn(Emitter::event("ambience"));
    commands
        .spawn(Emitter::event("briefing"))
        .observe(|line: On<Caption>, mut said: ResMut<Subtitle>| said.0 = line.text.to_string())
        .observe(|_: On<SourceEnded>, mut said: ResMut<Subtitle>| said.0.clear());

    let radio = Emitter::new(assets.load("sounds/murmur.wav")).looping().falloff(2.0, 60.0);
    let drip = Emitter::new(assets.load("sounds/fountain.wav")).looping().volume(0.4);
    commands.spawn((Noise, radio, Transform::from_xyz(8.0, 1.0, 1.0)));
    commands.spawn((Noise, drip, Transform::from_xyz(7.0, 1.0, 11.5)));
}

fn pause(
    keys: Res<ButtonInput<KeyCode>>,
    mut time: ResMut<Time<Virtual>>,
    mut parameters: ResMut<GlobalParameters>,
) {
    if keys.just_pressed(KeyCode::KeyP) {
        time.toggle();
        parameters.set("paused", time.is_paused());
    }
}

fn aim(noises: Query<&Transform, With<Noise>>, mut hero: Single<&mut Animator, With<Hero>>) {
    if let Some(&noise) = noises.iter().next() {
        hero.set_goal("enemy", noise);
    }
}

fn silence(
    blow: On<Struck>,
    noises: Query<(Entity, &Transform), With<Noise>>,
    mut parameters: ResMut<GlobalParameters>,
    mut said: ResMut<Subtitle>,
    mut commands: Commands,
) {
    if let Some((noise, _)) = noises.iter().find(|it| it.1.translation.distance(blow.0) < REACH) {
        commands.entity(noise).despawn();
        let has_won = noises.count() == 1;
        parameters.set("mood", if has_won { "victory" } else { "combat" });
        said.0 = if has_won { "Peace at last." } else { "One to go." }.into();
    }
}
