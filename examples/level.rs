//! A minute of a game whose sound is all in `assets/level.toml`. The code names events and sets
//! parameters, and knows nothing of how they sound.
//!
//! `cargo run --example level` plays it, and follows the file as you edit it. With
//! `-- --out level.wav` it is rendered instead.

#[path = "support/inspect.rs"]
mod inspect;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use foley::animation::{CharacterId, Controller, MarkerId, Model};
use foley::audio::bank::Bank;
use foley::audio::{AudioEvent, Cue, Mixer, WavWriter};
use foley::transform::NodeId;
use foley::{Engine, EngineConfig, EngineEvent, Result, Transform};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");

/// Plays a walk, a drive-by, a fight and a pause, from a bank.
#[derive(Parser)]
struct Options {
    /// Render to this file instead of playing.
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// The language of the dialogue: en or fr.
    #[arg(long, default_value = "en")]
    language: String,
    #[command(flatten)]
    inspector: inspect::Inspect,
}

fn main() {
    if let Err(error) = Game::start(&Options::parse()).and_then(play) {
        eprintln!("level: {error}");
        std::process::exit(1);
    }
}

fn play(mut game: Game) -> Result<()> {
    let audio = game.engine.audio_mut();
    let (music, ambience) = (audio.play(Cue::event("score")), audio.play(Cue::event("ambience")));
    for surface in ["stone", "grass", "wood"] {
        game.engine.set_node_parameter(game.feet, "surface", surface);
        game.wait(4.0)?;
    }
    game.engine.audio_mut().play(Cue::event("briefing"));
    game.engine.audio_mut().play(Cue::event("chatter"));
    game.engine.audio_mut().set_parameter("danger", 0.6);
    game.wait(4.5)?;
    game.engine.audio_mut().play(Cue::event("warning"));
    game.drive_by()?;

    game.engine.audio_mut().set_parameter("mood", "combat");
    game.engine.audio_mut().set_parameter("danger", 1.0);
    game.wait(4.0)?;
    game.fire(1.2)?;
    game.engine.audio_mut().play_stinger(music, "hit");
    game.engine.play_on(game.feet, Cue::event("reload"));
    game.wait(2.0)?;
    game.fire(0.8)?;

    // In the pause menu, the player turns the effects down and the music up.
    game.pause(true);
    for (bus, slider) in [("effects", 0.4), ("music", 1.4)] {
        game.wait(1.5)?;
        let audio = game.engine.audio_mut();
        audio.play(Cue::event("click"));
        audio.set_bus_slider(audio.bus_named(bus).unwrap_or_default(), slider);
    }
    game.wait(1.5)?;
    game.pause(false);
    game.fire(1.2)?;

    game.engine.audio_mut().set_parameter("hour", "night");
    game.engine.audio_mut().set_parameter("mood", "victory");
    game.wait(7.0)?;
    game.engine.audio_mut().set_parameter("mood", "calm");
    game.wait(7.0)?;
    [music, ambience].into_iter().for_each(|source| game.engine.audio_mut().release(source));
    game.wait(3.0)?;
    game.file.map_or(Ok(()), |(_, file)| file.finish())
}

struct Game {
    engine: Engine,
    hero: CharacterId,
    feet: NodeId,
    file: Option<(Mixer, WavWriter)>,
    last_frame: Instant,
}

impl Game {
    fn start(options: &Options) -> Result<Self> {
        let (path, bank) =
            (format!("{ASSETS}/level.toml"), Bank::options().language(&options.language));
        let (mut engine, file) = match &options.out {
            None => (Engine::new(EngineConfig::default())?, None),
            Some(out) => {
                let (engine, mixer) = Engine::offline(EngineConfig::default())?;
                let file = WavWriter::create(out, mixer.format())?;
                (engine, Some((mixer, file)))
            }
        };
        options.inspector.start(&mut engine)?;
        let jobs = engine.jobs().clone();
        let bank = engine.audio_mut().load_bank(path, &bank.watch(file.is_none()), &jobs);
        while engine.audio().bank(bank).is_none() {
            std::thread::sleep(Duration::from_millis(1));
            engine.update(0.0);
            report(&mut engine)?;
        }
        let model = Model::load(format!("{ASSETS}/humanoid.glb"))?;
        let controller = Controller::load(format!("{ASSETS}/humanoid.toml"), &model)?;
        let hero = engine.spawn(&controller, Transform::at([0.0, 0.0, -1.0]));
        engine.animation_mut().set_param(hero, controller.param("speed")?, 1.2_f32);
        engine.on_marker(hero, MarkerId::named("step"), Cue::event("footstep"));
        engine.audio_mut().set_listener(0, Transform::at([0.0, 1.6, 0.0]));
        let feet = engine.node_of(hero).unwrap_or_default();
        Ok(Self { engine, hero, feet, file, last_frame: Instant::now() })
    }

    fn drive_by(&mut self) -> Result<()> {
        let car = self.engine.transforms_mut().add(None, Transform::at([-60.0, 0.5, -6.0]));
        let motor = self.engine.play_on(car, Cue::event("engine"));
        let start = self.engine.time();
        while let seconds @ ..8.0 = (self.engine.time() - start).as_f32() {
            let place = [-60.0 + 7.0 * seconds + seconds * seconds, 0.5, -6.0];
            self.engine.transforms_mut().set_local(car, Transform::at(place));
            self.engine.set_node_parameter(car, "rpm", 1_500.0 + 1_000.0 * (seconds % 4.0));
            self.frame()?;
        }
        self.engine.audio_mut().release(motor);
        Ok(())
    }

    fn fire(&mut self, seconds: f64) -> Result<()> {
        let burst = self.engine.play_on(self.feet, Cue::event("rifle"));
        self.wait(seconds)?;
        self.engine.audio_mut().release(burst);
        self.wait(2.0)
    }

    fn pause(&mut self, paused: bool) {
        self.engine.animation_mut().set_time_scale(self.hero, f32::from(!paused));
        let audio = self.engine.audio_mut();
        audio.set_parameter("paused", paused);
        audio.set_bus_paused(audio.bus_named("world").unwrap_or_default(), paused);
    }

    fn wait(&mut self, seconds: f64) -> Result<()> {
        let until = self.engine.time() + seconds.into();
        while self.engine.time() < until {
            self.frame()?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        if let Some((mixer, file)) = &mut self.file {
            // A sixtieth of a second of stereo at 48 kHz.
            let mut samples = [0.0; 2 * 800];
            self.engine.update(1.0 / 60.0);
            mixer.render(&mut samples);
            file.write(&samples)?;
        } else {
            std::thread::sleep(Duration::from_millis(16));
            let before = std::mem::replace(&mut self.last_frame, Instant::now());
            self.engine.update(self.last_frame - before);
        }
        // A mistake that is saved while the game runs changes nothing, so the game goes on.
        report(&mut self.engine).unwrap_or_else(|mistake| eprintln!("level: {mistake}"));
        Ok(())
    }
}

/// Shows captions, and gives a bank's mistake.
fn report(engine: &mut Engine) -> Result<()> {
    let mut events = Vec::new();
    engine.drain_events(&mut events);
    for event in events {
        match event {
            EngineEvent::Audio(AudioEvent::Caption { text, time, .. }) => {
                println!("{:5.1} s  {text}", time.elapsed().as_f64());
            }
            EngineEvent::Audio(AudioEvent::DeviceLost { error, .. }) => {
                eprintln!("level: {error}; going on in silence (--out writes a file)");
            }
            EngineEvent::Audio(AudioEvent::BankFailed { error, .. }) => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
