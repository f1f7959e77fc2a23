//! An action game's hero: stairs and a slope, aiming while strafing, a combo that is sometimes
//! interrupted, a warped roll, a fall and a get-up, with a cape and a spoken line.
//!
//! `assets/arena.toml` says how all of that moves, and `game.rs` has the rules.
//!
//! `cargo run --release -p foley-demos --example arena`, or with no window, `-- --sheet arena.png --wav arena.wav`

mod costume;
mod game;
mod physics;
mod window;

use std::path::PathBuf;

use clap::Parser;
use foley::animation::{Controller, Model};
use foley::audio::WavWriter;
use foley::{Engine, EngineConfig};
use glam::Vec3;

use foley_demos::sheet::Sheet;
use foley_demos::window::stage::{self, Outcome};
use game::{Game, SCRIPT, Score};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets");
const COLUMNS: usize = 12;

/// Runs a hero through an action game's moves.
#[derive(Default, Parser)]
struct Options {
    /// Use this AnimationLibrary_Godot_Standard.gltf in place of our own humanoid.
    #[arg(long, value_name = "MODEL")]
    library: Option<PathBuf>,
    /// Open no window, and print the score.
    #[arg(long)]
    headless: bool,
    /// Open no window, and draw a row of poses for each part.
    #[arg(long, value_name = "PNG")]
    sheet: Option<PathBuf>,
    /// Open no window, and write the sound.
    #[arg(long, value_name = "WAV")]
    wav: Option<PathBuf>,
    /// Close the window after this long.
    #[arg(long)]
    seconds: Option<f64>,
    /// Save the window's last frame to this file.
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
    #[command(flatten)]
    inspector: foley_demos::inspect::Inspect,
}

/// The model as its file has it, and the rules for it in costume.
fn load(options: &Options) -> foley::Result<(Model, Controller)> {
    let model =
        costume::load(&options.library.clone().unwrap_or(format!("{ASSETS}/humanoid.glb").into()))?;
    let (dressed, rules) = match options.library {
        Some(_) => (costume::dress(&model, &[&model])?, "arena_library"),
        None => (
            costume::dress(&model, &[&model, &Model::load(format!("{ASSETS}/fighting.glb"))?])?,
            "arena",
        ),
    };
    Ok((model, Controller::load(format!("{ASSETS}/{rules}.toml"), &dressed)?))
}

fn headless(options: &Options) -> Outcome<Score> {
    let (engine, mut mixer) = Engine::offline(EngineConfig::default())?;
    let mut game = Game::new(engine, load(options)?.1)?;
    let mut wav =
        options.wav.as_ref().map(|path| WavWriter::create(path, mixer.format())).transpose()?;
    let (mut sheet, mut samples) =
        (Sheet::new(COLUMNS as u32, SCRIPT.len() as u32), [0.0; 2 * 800]);
    for (part, frames) in SCRIPT {
        for frame in 0..frames {
            game.step(part, frame)?;
            game.engine.present(0.0);
            mixer.render(&mut samples);
            wav.iter_mut().try_for_each(|wav| wav.write(&samples))?;
            if (frame + 1) * COLUMNS / frames > frame * COLUMNS / frames {
                draw(&game, &mut sheet);
            }
        }
    }
    wav.map(WavWriter::finish).transpose()?;
    options.sheet.iter().try_for_each(|path| sheet.save(path))?;
    match game.engine.animation().rejections().last() {
        Some(rejection) => Err(rejection.to_string().into()),
        None => Ok(game.score),
    }
}

fn draw(game: &Game, sheet: &mut Sheet) {
    let (pose, hips) = (game.pose(), game.pose().skeleton().skins()[0].joints()[1]);
    let [x, _, z] = pose.world_position(hips).unwrap_or_default();
    sheet.draw(pose, Vec3::new(x, pose.placement().translation[1] - 0.1, z));
    sheet.ground(|z| physics::ground(z).0);
    let mouth = costume::mouth(pose);
    (0..8).for_each(|corner| sheet.line(mouth[corner], mouth[(corner + 1) % 8], [0; 3]));
    for pair in costume::cape(pose).iter().flat_map(|column| column.windows(2)) {
        sheet.line(pair[0], pair[1], [200, 120, 200]);
    }
    if let Some(point) = game.striking.and_then(|joint| pose.world_position(joint)).map(Vec3::from)
    {
        [Vec3::Y, Vec3::Z]
            .iter()
            .for_each(|way| sheet.line(point - way * 0.1, point + way * 0.1, [255, 0, 0]));
    }
}

fn main() -> Outcome {
    let options = Options::parse();
    if options.headless || options.sheet.is_some() || options.wav.is_some() {
        println!("{:?}", headless(&options)?);
    } else {
        stage::open("foley: the arena", window::run(options));
    }
    Ok(())
}

#[test]
fn one_combo_finishes_one_is_interrupted_and_the_roll_ends_on_its_cover() -> Outcome {
    let score = headless(&Options::default())?;
    assert_eq!((score.combos, score.interruptions, score.damage), (1, 1, 65.0));
    assert!(score.roll_miss.is_some_and(|metres| metres < 0.01), "{score:?}");
    Ok(())
}
