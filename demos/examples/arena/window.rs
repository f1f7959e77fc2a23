//! Shows the game, over and over. Drag to turn the camera.

use std::path::Path;

use foley::{Engine, EngineConfig};
use macroquad::models::Vertex;
use macroquad::prelude::*;

use crate::game::{DT, Game, SCRIPT};
use crate::{Options, costume, load, physics};
use foley_demos::window::panel::{AMBER, Panel};
use foley_demos::window::skinned::Skinned;
use foley_demos::window::stage::{self, Outcome, Stage, View};

pub async fn run(options: Options) -> Outcome {
    let (model, rules) = load(&options)?;
    let folder = options.library.as_deref().and_then(Path::parent).unwrap_or(Path::new("."));
    let (mut skinned, stage, mut panel) =
        (Skinned::new(&model, folder)?, Stage::new()?, Panel::new()?);
    let (mut elapsed, mut owed, mut yaw, mut focus) = (0.0, 0.0, -1.1, Vec3::Y);
    loop {
        let mut game = Game::new(Engine::new(EngineConfig::default())?, rules.clone())?;
        options.inspector.start(&mut game.engine)?;
        for (part, frame) in
            SCRIPT.into_iter().flat_map(|(part, frames)| (0..frames).map(move |at| (part, at)))
        {
            game.step(part, frame)?;
            owed -= DT;
            while owed < DT {
                game.engine.present(owed.max(0.0));
                let place = Vec3::from(game.pose().placement().translation);
                (focus, yaw) = (
                    focus.lerp(place + Vec3::Y, (6.0 * get_frame_time()).min(1.0)),
                    yaw + 3.0 * panel.drag().x,
                );
                let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-0.2);
                let view = View { eye: focus + rotation * Vec3::Z * 4.0, rotation };
                stage.draw(&view);
                draw_world(&game, &view);
                let hero = (game.pose(), game.pose().placement().to_matrix(), BLANK);
                skinned.draw(&view, [hero].into_iter());
                panel.begin("The arena");
                panel.row("Now", &format!("{part:?}"), Some(AMBER));
                panel.row("Damage dealt", &game.score.damage.to_string(), None);
                panel.row("Combos finished", &game.score.combos.to_string(), None);
                panel.row("Combos interrupted", &game.score.interruptions.to_string(), None);
                if stage::is_over(elapsed, options.seconds, options.screenshot.as_deref()) {
                    return Ok(());
                }
                next_frame().await;
                let dt = get_frame_time().min(0.25);
                (elapsed, owed) = (elapsed + f64::from(dt), owed + dt);
            }
        }
    }
}

/// A strip of quads between pairs of points, each pair in a shade of a colour.
fn draw_strip(pairs: impl Iterator<Item = ([Vec3; 2], f32)>, colour: Color) {
    let vertices = Vec::from_iter(pairs.flat_map(|(pair, shade)| {
        let colour = Color::new(colour.r * shade, colour.g * shade, colour.b * shade, 1.0);
        pair.map(|point| Vertex::new(point.x, point.y, point.z, 0.0, 0.0, colour))
    }));
    let quads = 0..vertices.len() as u16 / 2 - 1;
    let indices =
        quads.flat_map(|quad| [0, 1, 2, 1, 2, 3].map(|corner| 2 * quad + corner)).collect();
    draw_mesh(&Mesh { vertices, indices, texture: None });
}

fn draw_world(game: &Game, view: &View) {
    let profile = || (110..710).map(|step| step as f32 / 100.0).map(|z| (z, physics::ground(z).0));
    let stone = Color::new(0.72, 0.64, 0.58, 1.0);
    let shade = |z: f32, y: f32| {
        if physics::ground(z + 0.01).0 - physics::ground(z - 0.01).0 > 0.1 {
            0.6
        } else {
            0.85 + 0.15 * y
        }
    };
    draw_strip(profile().map(|(z, y)| ([vec3(-0.8, y, z), vec3(0.8, y, z)], shade(z, y))), stone);
    for x in [-0.8, 0.8] {
        draw_strip(profile().map(|(z, y)| ([vec3(x, 0.0, z), vec3(x, y, z)], 0.68)), stone);
    }
    let pose = game.pose();
    let cape = costume::cape(pose).map(|column| column.map(|point| Vec3::from(point.to_array())));
    for (side, pair) in cape.windows(2).enumerate() {
        let row = |row: usize| ([pair[0][row], pair[1][row]], 1.0 - 0.08 * (row + side) as f32);
        draw_strip((0..costume::CAPE[1]).map(row), Color::new(0.72, 0.12, 0.16, 1.0));
    }
    let mouth = costume::mouth(pose).map(|point| Vec3::from(point.to_array()));
    draw_strip((0..5).map(|corner| ([mouth[corner], mouth[(8 - corner) % 8]], 0.3)), MAROON);
    view.mark(game.enemy.into(), 0.15, RED);
    if let Some(cover) = game.cover {
        view.mark(Vec3::from(cover.translation) + Vec3::Y * 0.15, 0.15, AMBER);
    }
    if let Some(point) = game.striking.and_then(|joint| pose.world_position(joint)) {
        view.mark(point.into(), 0.12, WHITE);
    }
}
