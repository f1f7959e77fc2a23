//! Turns keys into the parameters of arena.toml, whose clips then carry the hero along.

use bevy::prelude::*;
use bevy_foley::prelude::*;

const WALK: f32 = 1.2;
const RUN: f32 = 3.3;
const TURN_RATE: f32 = 10.0;

#[derive(Component, Default)]
pub struct Hero {
    /// How many blows of the combo have been asked for.
    blows: usize,
    can_chain: bool,
}

/// A blow has landed at this point.
#[derive(Event)]
pub struct Struck(pub Vec3);

pub fn plugin(app: &mut App) {
    let is_running = |time: Res<Time<Virtual>>| !time.is_paused();
    app.add_systems(Startup, spawn).add_systems(Update, (walk, fight).run_if(is_running));
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let character = Character::new(assets.load("hero.glb"))
        .controller(assets.load("arena.toml"))
        .on_marker("step", "footstep")
        .on_range("strike", assets.load("sounds/whoosh.wav"));
    let lantern = PointLight { color: Color::srgb(1.0, 0.7, 0.3), intensity: 4e4, ..default() };
    commands
        .spawn((
            Hero::default(),
            character,
            WorldAssetRoot(assets.load("hero.glb#Scene0")),
            Parameters::default(),
            Transform::from_xyz(1.5, 0.0, -2.0),
            children![(Socket::new("hand.L"), lantern)],
        ))
        .observe(enter_range)
        .observe(|_: On<MontageEnded>, mut hero: Single<&mut Hero>| **hero = Hero::default());
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(&mut Transform, &mut Animator), With<Hero>>,
) {
    let (mut place, mut animator) = hero.into_inner();
    let axis = |plus, minus| f32::from(keys.pressed(plus)) - f32::from(keys.pressed(minus));
    // The camera looks along +Z, so the screen's right is -X.
    let stick = vec2(axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyW, KeyCode::KeyS));
    let mut speed = 0.0;
    if stick != Vec2::ZERO {
        let heading = Quat::from_rotation_y(stick.x.atan2(stick.y));
        place.rotation = place.rotation.rotate_towards(heading, TURN_RATE * time.delta_secs());
        speed = if keys.pressed(KeyCode::ShiftLeft) { RUN } else { WALK };
    }
    animator.set_param("speed", speed);
    animator.set_param("aiming", keys.pressed(KeyCode::KeyQ));
}

fn fight(keys: Res<ButtonInput<KeyCode>>, hero: Single<(&mut Hero, &mut Animator)>) {
    let (mut hero, mut animator) = hero.into_inner();
    if keys.just_pressed(KeyCode::Space) {
        animator.trigger("roll");
    }
    if keys.just_pressed(KeyCode::KeyF) {
        match (hero.blows, hero.can_chain) {
            (0, _) => animator.play_montage("combo"),
            (1, true) => animator.queue_section("combo/second"),
            (2, true) => animator.queue_section("combo/third"),
            _ => return,
        }
        *hero = Hero { blows: hero.blows + 1, can_chain: false };
    }
}

fn enter_range(
    range: On<RangeBegan>,
    mut hero: Single<&mut Hero>,
    foley: Res<Foley>,
    mut commands: Commands,
) {
    if range.name == "chain" {
        hero.can_chain = true;
    } else if range.name == "strike"
        && let Some(pose) = foley.animation().pose(range.character)
        && let Some(point) = range.joint.and_then(|joint| pose.world_position(joint))
    {
        commands.trigger(Struck(point.into()));
    }
}
