//! The mix of a shooter: music that ducks under speech, a reverb send, a pause that spares the
//! menu, the player's volume settings, and a preset for being stunned.
//!
//! `cargo run --example shooter` plays it. With `-- --out shooter.wav` it is rendered instead.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use foley::audio::effect::{Compressor, Ducker, Filter, Reverb};
use foley::audio::{
    Audio, AudioConfig, AudioEvent, Cue, Falloff, Head, Mixer, Preset, Sound, Steal, WavWriter,
};
use foley::{Result, Seconds, Transform};

/// Plays a short firefight, with a pause for the settings menu.
#[derive(Parser)]
struct Options {
    /// Render to this file instead of playing.
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// Mix for headphones.
    #[arg(long)]
    binaural: bool,
}

fn main() {
    if let Err(error) = play(Options::parse()) {
        eprintln!("shooter: {error}");
        std::process::exit(1);
    }
}

fn play(options: Options) -> Result<()> {
    let (mut audio, mut game) = Game::start(options.out.as_deref())?;
    audio.set_head(options.binaural.then(Head::modelled).as_ref());
    audio.set_listener(0, Transform::IDENTITY);

    // The buses. Pausing `world` holds everything but the menu.
    let master = audio.master();
    let menu = audio.add_bus(master)?;
    let world = audio.add_bus(master)?;
    let music = audio.add_bus(world)?;
    let speech = audio.add_bus(world)?;
    let effects = audio.add_bus(world)?;
    let hall = audio.add_bus(world)?;

    let ducker = audio.add_effect(music, Ducker::new(12.0))?;
    audio.set_side_chain(ducker, speech)?;
    audio.add_effect(effects, Compressor::new(-14.0, 3.0))?;
    audio.add_effect(hall, Reverb::new(1.8).pre_delay(0.02))?;
    audio.add_send(effects, hall, 0.35)?;

    // A preset lies over the player's settings, and leaves them as they were.
    let muffle = audio.add_effect(world, Filter::low_pass(20_000.0))?;
    let stunned = Preset::new()
        .param(muffle, Filter::FREQUENCY_HZ, 450.0)
        .volume(music, 0.3)
        .send(effects, hall, 1.0);
    let stunned = audio.add_preset(&stunned)?;

    // The sounds, and how each is played.
    let shot = Cue::new(&load("shot")?)
        .bus(effects)
        .falloff(Falloff::inverse(3.0, 80.0))
        .random_pitch(0.92..=1.08)
        .limit(6, Steal::Oldest);
    let blast = Cue::new(&load("impact")?).bus(effects).pitch(0.5);
    let orders = Cue::new(&load("speech")?).bus(speech).priority(200);
    let click = Cue::new(&load("click")?).bus(menu).priority(255);
    let drone = Cue::new(&load("music_lead")?).bus(effects).pitch(4.0).looping().doppler(1.0);

    println!("The music starts, and a fight breaks out.");
    audio.set_bus_volume(music, 0.6);
    for stem in ["music_drums", "music_bass", "music_lead"] {
        audio.play(Cue::new(&load(stem)?).bus(music).looping().group(0).priority(220));
    }
    game.wait(&mut audio, 1.5)?;
    for enemy in [[-8.0, 0.0, -6.0], [4.0, 0.0, -2.0], [1.0, 0.0, 9.0]] {
        for _ in 0..3 {
            audio.play(shot.clone().at(enemy));
            game.wait(&mut audio, 0.12)?;
        }
        game.wait(&mut audio, 0.4)?;
    }

    println!("Orders come in, and the music makes way.");
    audio.play(orders);
    game.wait(&mut audio, 4.0)?;

    println!("The game is paused, and the player turns the music down.");
    audio.set_bus_paused(world, true);
    for slider in [0.5, 0.4, 0.3] {
        game.wait(&mut audio, 0.5)?;
        audio.set_bus_volume(music, slider);
        audio.play(click.clone());
    }
    game.wait(&mut audio, 0.5)?;
    audio.set_bus_paused(world, false);

    println!("A drone flies past.");
    let drone = audio.play(drone.falloff(Falloff::inverse(6.0, 100.0)).at([-60.0, 3.0, -4.0]));
    let launched = audio.game_time();
    while let flown = (audio.game_time() - launched).as_f32()
        && flown < 3.0
    {
        audio.set_position(drone, [-60.0 + 40.0 * flown, 3.0, -4.0]);
        game.frame(&mut audio)?;
    }
    audio.fade_out(drone, 0.3);

    println!("A grenade stuns the player, who slowly recovers.");
    audio.play(blast);
    audio.fade_preset(stunned, 1.0, 0.15);
    game.wait(&mut audio, 1.5)?;
    audio.fade_preset(stunned, 0.0, 2.0);
    game.wait(&mut audio, 2.5)?;

    audio.fade_bus_volume(master, 0.0, 1.0);
    game.wait(&mut audio, 1.2)?;
    game.file.map_or(Ok(()), |(_, file)| file.finish())
}

fn load(name: &str) -> Result<Sound> {
    Sound::load(format!("{}/assets/sounds/{name}.wav", env!("CARGO_MANIFEST_DIR")))
}

/// Stands in for a game's loop, in real time or into a file.
struct Game {
    file: Option<(Mixer, WavWriter)>,
    last_frame: Instant,
    events: Vec<AudioEvent>,
}

impl Game {
    fn start(out: Option<&Path>) -> Result<(Audio, Self)> {
        let (audio, file) = match out {
            None => (Audio::new(AudioConfig::default())?, None),
            Some(path) => {
                let (audio, mixer) = Audio::offline(AudioConfig::default())?;
                let file = WavWriter::create(path, mixer.format())?;
                (audio, Some((mixer, file)))
            }
        };
        Ok((audio, Self { file, last_frame: Instant::now(), events: Vec::new() }))
    }

    fn frame(&mut self, audio: &mut Audio) -> Result<()> {
        if let Some((mixer, file)) = &mut self.file {
            // A sixtieth of a second of stereo at 48 kHz.
            let mut samples = [0.0; 2 * 800];
            audio.update(1.0 / 60.0);
            mixer.render(&mut samples);
            return file.write(&samples);
        }
        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        audio.update(self.last_frame - before);
        audio.drain_events(&mut self.events);
        for event in self.events.drain(..) {
            if let AudioEvent::DeviceLost { error, .. } = event {
                eprintln!("shooter: {error}; going on in silence (--out writes a file)");
            }
        }
        std::thread::sleep(Duration::from_millis(16));
        Ok(())
    }

    fn wait(&mut self, audio: &mut Audio, seconds: f64) -> Result<()> {
        let until = audio.game_time() + Seconds::from(seconds);
        while audio.game_time() < until {
            self.frame(audio)?;
        }
        Ok(())
    }
}
