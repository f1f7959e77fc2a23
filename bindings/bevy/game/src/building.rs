//! The house: its rooms and doors, and where one can stand.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::hero::Hero;

/// What the house stands on, walls and all.
pub const PLOT: Rect = Rect { min: vec2(-0.2, -0.2), max: vec2(11.2, 12.2) };
pub const DOORWAY_DEPTH: f32 = 0.8;

#[derive(Component, Default)]
pub struct Door {
    is_shut: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_systems(Update, (swing_door, keep_out_of_walls));
}

fn build(mut commands: Commands) {
    for (walls, size, x, z) in [
        ("wood", vec3(3.0, 3.0, 10.0), 1.5, 5.0),
        ("furnished", vec3(5.8, 3.0, 5.0), 6.1, 2.5),
        ("stone", vec3(7.8, 3.7, 6.8), 7.1, 8.6),
    ] {
        commands.spawn((Room::new(size).walls(walls), Transform::from_xyz(x, size.y / 2.0, z)));
    }
    let doorway = |width, x, z, turn| {
        let place = Transform::from_xyz(x, 1.0, z).with_rotation(Quat::from_rotation_y(turn));
        (Portal::new(vec2(width, 2.0)), place)
    };
    commands.spawn(doorway(1.1, 1.5, 0.0, 0.0));
    commands.spawn(doorway(0.9, 3.1, 3.8, FRAC_PI_2));
    commands.spawn((doorway(0.9, 3.1, 8.5, FRAC_PI_2), Door::default()));
}

fn swing_door(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    door: Single<(&mut Door, &mut Portal)>,
) {
    let (mut door, mut portal) = door.into_inner();
    door.is_shut ^= keys.just_pressed(KeyCode::KeyE);
    let swing = if door.is_shut { -time.delta_secs() } else { time.delta_secs() };
    portal.open = (portal.open + swing).clamp(0.0, 1.0);
}

fn keep_out_of_walls(
    hero: Single<(&mut Transform, &mut Parameters), With<Hero>>,
    rooms: Query<(&Room, &GlobalTransform)>,
    portals: Query<(&Portal, &GlobalTransform)>,
    mut stood: Local<Vec3>,
) {
    let (mut place, mut parameters) = hero.into_inner();
    let is_within = |part: &GlobalTransform, size: Vec2| {
        let point = part.affine().inverse().transform_point3(place.translation);
        point.xz().abs().cmple(size / 2.0).all()
    };
    let room = rooms.iter().find(|(room, at)| is_within(at, room.size.xz()));
    let is_in_doorway = portals
        .iter()
        .any(|(portal, at)| portal.open > 0.5 && is_within(at, portal.size.with_y(DOORWAY_DEPTH)));
    let surface = match room {
        Some((room, _)) if room.walls == "stone" => "stone",
        _ if room.is_some() || is_in_doorway => "wood",
        _ if !PLOT.contains(place.translation.xz()) => "grass",
        _ => {
            place.translation = *stood;
            return;
        }
    };
    *stood = place.translation;
    parameters.set("surface", surface);
}
