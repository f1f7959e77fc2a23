//! What Bevy's renderer makes of it.

use bevy::camera::{RenderTarget, ShadowLodOrigin};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_foley::prelude::*;

use crate::rig::Rig;
use crate::samples::spawn_twin;

#[derive(Resource)]
struct Picture(Image);

fn start(foley: FoleyPlugin, game: impl FnOnce(&mut App)) -> Rig {
    let renderer = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    Rig::with_renderer(renderer, foley, game)
}

fn film(rig: &mut Rig, width: u32, height: u32) -> Handle<Image> {
    let film = Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None);
    let (film, camera) = (rig.world_mut().add_asset(film), rig.all::<Camera>()[0]);
    rig.world_mut().entity_mut(camera).insert((RenderTarget::from(film.clone()), ShadowLodOrigin));
    film
}

fn shoot(rig: &mut Rig, film: &Handle<Image>) -> Image {
    rig.settle();
    rig.world_mut().spawn(Screenshot::image(film.clone())).observe(
        |it: On<ScreenshotCaptured>, mut to: Commands| {
            to.insert_resource(Picture(it.image.clone()))
        },
    );
    rig.wait(|rig| rig.world().contains_resource::<Picture>());
    rig.world_mut().remove_resource::<Picture>().unwrap().0
}

fn pixels_apart(a: &Image, b: &Image) -> usize {
    let [a, b] = [a, b].map(|it| it.data.as_ref().unwrap().chunks(4));
    a.zip(b).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 16)).count()
}

#[test]
fn a_character_is_drawn_as_bevys_own_animator_has_it_drawn() {
    let mut rig = start(default(), |_| {});
    let eye = Transform::from_xyz(2.0, 1.0, 2.0);
    let view = (Camera3d::default(), Tonemapping::None, DirectionalLight::default());
    rig.spawn((view, eye.looking_at(Vec3::Y, Vec3::Y)));
    let (film, humanoid) = (film(&mut rig, 200, 200), rig.humanoid());
    let (ours, twin) = (rig.spawn(humanoid), spawn_twin(&mut rig).0);
    // Each is in sight all the while that it moves, so that a skin which was drawn once would show.
    let [ours, theirs] = [(ours, twin), (twin, ours)].map(|(shown, hidden)| {
        rig.world_mut().entity_mut(shown).insert(Visibility::Visible);
        rig.world_mut().entity_mut(hidden).insert(Visibility::Hidden);
        rig.millis = &[250];
        // Four of these are one stride.
        let first = shoot(&mut rig, &film);
        rig.frames(1);
        let second = shoot(&mut rig, &film);
        rig.frames(3);
        [first, second]
    });
    assert!(pixels_apart(&ours[0], &ours[1]) > 500);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert!(pixels_apart(ours, theirs) < 30, "{} pixels differ", pixels_apart(ours, theirs));
    }
}

#[test]
fn the_game_and_its_gizmos_are_drawn() {
    let mut rig = start(house::foley(), |app| _ = app.add_plugins(house::plugin));
    let film = film(&mut rig, 800, 450);
    rig.settle();
    rig.millis = &[100];
    rig.key(KeyCode::ShiftLeft, true);
    rig.key(KeyCode::KeyW, true);
    rig.frames(7);
    let plain = shoot(&mut rig, &film);
    rig.millis = &[0];
    rig.hold(KeyCode::KeyG, 1);
    let with_gizmos = shoot(&mut rig, &film);
    assert!(pixels_apart(&plain, &with_gizmos) > 2_000);
    for (name, picture) in [("bevy-game.png", plain), ("bevy-gizmos.png", with_gizmos)] {
        picture.try_into_dynamic().unwrap().to_rgb8().save(name).unwrap();
    }
}
