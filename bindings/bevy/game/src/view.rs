//! The camera, the ears, and the little scenery that there is.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_foley::prelude::*;

use crate::building::{DOORWAY_DEPTH, Door, PLOT};
use crate::hero::Hero;
use crate::rules::{Noise, Subtitle};

const KEYS: &str = "WASD walk, Shift run, Space roll, F strike, Q aim, E door, P pause, G gizmos";

#[derive(Component)]
struct CameraRig;

#[derive(Component)]
struct Hinge;

pub fn plugin(app: &mut App) {
    app.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() })
        .add_systems(Startup, spawn_camera)
        .add_systems(PostStartup, paint)
        .add_systems(Update, (follow, toggle_gizmos))
        .add_systems(Update, show_subtitle.run_if(resource_changed::<Subtitle>));
}

fn spawn_camera(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 4.5, 6.0).looking_at(Vec3::Y, Vec3::Y);
    let ears = Transform::from_xyz(0.0, 1.6, 0.0);
    commands.spawn((
        CameraRig,
        Transform::from_rotation(Quat::from_rotation_y(PI)),
        Visibility::default(),
        children![(Camera3d::default(), Tonemapping::None, eye), (Listener(0), ears)],
    ));
    commands.spawn((
        DirectionalLight { illuminance: 2_000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(-0.3, -0.8, 0.5), Vec3::Y),
    ));
}

#[derive(SystemParam)]
struct Painter<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Painter<'_> {
    fn block(&mut self, size: Vec3, [r, g, b]: [f32; 3], at: Vec3) -> impl Bundle + use<> {
        (
            Mesh3d(self.meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(self.materials.add(Color::srgb(r, g, b))),
            Transform::from_translation(at),
        )
    }

    fn floor(&mut self, size: Vec2, colour: [f32; 3], at: Vec3) -> impl Bundle + use<> {
        self.block(vec3(size.x, 0.002, size.y), colour, at)
    }
}

fn paint(
    rooms: Query<(Entity, &Room)>,
    portals: Query<(Entity, &Portal, Has<Door>)>,
    noises: Query<Entity, With<Noise>>,
    mut painter: Painter,
    mut commands: Commands,
) {
    commands.spawn(painter.floor(Vec2::splat(200.0), [0.25, 0.38, 0.2], Vec3::Y * -0.03));
    commands.spawn(painter.floor(PLOT.size(), [0.1; 3], PLOT.center().extend(-0.02).xzy()));
    for (entity, room) in rooms {
        let colour = match room.walls.as_str() {
            "wood" => [0.55, 0.38, 0.22],
            "stone" => [0.45; 3],
            _ => [0.3, 0.4, 0.55],
        };
        let floor = painter.floor(room.size.xz(), colour, Vec3::Y * room.size.y / -2.0);
        commands.entity(entity).insert(Visibility::default()).with_child(floor);
    }
    for (entity, portal, has_door) in portals {
        let sill = portal.size.with_y(DOORWAY_DEPTH);
        let sill = painter.floor(sill, [0.96, 0.87, 0.7], Vec3::Y * -1.01);
        commands.entity(entity).insert(Visibility::default()).with_child(sill);
        if has_door {
            let half = Vec3::X * portal.size.x / 2.0;
            let leaf = painter.block(portal.size.extend(0.06), [0.8; 3], half);
            let hinge = (Hinge, Transform::from_translation(-half), Visibility::default());
            commands.spawn((hinge, ChildOf(entity), children![leaf]));
        }
    }
    for noise in noises {
        let block = painter.block(Vec3::splat(0.4), [0.9; 3], Vec3::ZERO);
        commands.entity(noise).insert(Visibility::default()).with_child(block);
    }
}

fn follow(
    hero: Single<&GlobalTransform, With<Hero>>,
    door: Single<&Portal, With<Door>>,
    mut rig: Single<&mut Transform, With<CameraRig>>,
    mut hinge: Single<&mut Transform, (With<Hinge>, Without<CameraRig>)>,
) {
    rig.translation = hero.translation();
    hinge.rotation = Quat::from_rotation_y(-door.open * FRAC_PI_2);
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    if keys.just_pressed(KeyCode::KeyG) {
        let (_, shown) = store.config_mut::<FoleyGizmos>();
        let show = !shown.rooms;
        (shown.voices, shown.rooms, shown.skeletons) = (show, show, show);
    }
}

fn show_subtitle(said: Res<Subtitle>, mut window: Single<&mut Window>) {
    window.title = if said.0.is_empty() { KEYS.into() } else { said.0.clone() };
}
