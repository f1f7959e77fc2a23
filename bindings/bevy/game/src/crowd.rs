//! The people on the lawn, who go round and round.

use bevy::prelude::*;
use bevy_foley::prelude::*;

const PEOPLE: usize = 24;

#[derive(Component)]
pub struct Walker {
    speed: f32,
    radius: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, circle);
}

/// The crowd's `index`th member.
pub fn walker(assets: &AssetServer, index: usize) -> impl Bundle + use<> {
    let (speed, radius) = (if index % 6 == 5 { 3.3 } else { 1.2 }, 1.5 + 0.9 * (index % 3) as f32);
    let turn = Quat::from_rotation_y(2.4 * index as f32);
    let mut animator = Animator::default();
    animator.set_param("speed", speed);
    animator.play_from("move", 0.0, 0.37 * index as f32);
    (
        Walker { speed, radius },
        Character::new(assets.load("humanoid.glb"))
            .controller(assets.load("humanoid.toml"))
            .on_marker("step", "footstep"),
        animator,
        WorldAssetRoot(assets.load("humanoid.glb#Scene0")),
        Transform::from_translation(vec3(-4.5, 0.0, 2.0) - turn * Vec3::X * radius)
            .with_rotation(turn),
    )
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    for index in 0..PEOPLE {
        commands.spawn(walker(&assets, index));
    }
}

fn circle(walkers: Query<(&Walker, &mut Transform)>, time: Res<Time>) {
    for (walker, mut place) in walkers {
        let stride = walker.speed * time.delta_secs();
        place.rotate_y(stride / walker.radius);
        place.translation = place.transform_point(Vec3::Z * stride);
    }
}
