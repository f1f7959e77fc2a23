//! A busy scene to try the inspector on, with no window and no sound device.
//!
//! `cargo run --features inspect --example inspected` prints the page's address. Press Enter, and it
//! prints what the API says of a few things, which `scripts/test-inspector` checks the page against.

use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use clap::Parser;
use foley::animation::{Controller, MarkerId, Model};
use foley::audio::bank::{Bank, ParameterValue};
use foley::audio::effect::Reverb;
use foley::audio::rooms::{Portal, Room};
use foley::audio::{AudioEvent, Cue, Falloff, Sound};
use foley::inspect::InspectOptions;
use foley::{Engine, EngineConfig, EngineEvent, Result, Transform};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const FRAME: Duration = Duration::from_micros(16_667);

/// Runs until it is stopped.
#[derive(Parser)]
struct Options {
    /// The port to listen on [default: any that is free].
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// A token in place of the random one.
    #[arg(long)]
    token: Option<String>,
}

fn main() -> Result<()> {
    let Options { port, token } = Options::parse();
    let (mut engine, mut mixer) = Engine::offline(EngineConfig::default())?;
    let options = InspectOptions::default().address((Ipv4Addr::LOCALHOST, port));
    engine.inspect(token.into_iter().fold(options, InspectOptions::token))?;

    let audio = engine.audio_mut();
    audio.add_bank(&Bank::load(format!("{ASSETS}/level.toml"))?);
    audio.set_listener(0, Transform::IDENTITY);
    audio.set_real_voices(32);
    let [world, ambience] = ["world", "ambience"].map(|it| audio.bus_named(it).unwrap_or_default());
    let reverb = audio.effect_named("hall", "reverb").unwrap_or_default();
    _ = ["score", "ambience"].map(|name| audio.play(Cue::event(name)));
    let water = Sound::options().name("<b>fountain<img src=x onerror=alert(1)>");
    let water =
        Cue::new(&water.load(format!("{ASSETS}/sounds/fountain.wav"))?).looping().priority(200);
    let (falloff, place) = (Falloff::inverse(2.0, 25.0), [6.0, 0.0, -8.0]);
    let fountain_gain = 0.8 * falloff.gain_at(10.0);
    let fountain = audio.play(water.bus(ambience).volume(0.8).falloff(falloff).at(place));
    let cricket =
        Cue::new(&Sound::load(format!("{ASSETS}/sounds/crickets.wav"))?).looping().bus(world);
    let mut furthest = fountain;
    for number in 0..10_000 {
        let ((sin, cos), metres) = ((number as f32 * 2.4).sin_cos(), 1.5 * (number as f32).sqrt());
        let cue = cricket.clone().volume(0.1).falloff(Falloff::inverse(1.0, 18.0));
        furthest = audio.play(cue.at([metres * sin, 0.0, metres * cos]));
    }

    let shed = audio.add_room(&Room::cuboid([-22.0, -1.0, -14.0], [-12.0, 3.0, -6.0]))?;
    audio.add_portal(&Portal::new([audio.outdoors(), shed], [-20.0, 0.0, -6.0], [1.5, 2.0]))?;
    let radio = Cue::new(&Sound::load(format!("{ASSETS}/sounds/murmur.wav"))?).looping();
    audio.play(
        radio.priority(200).bus(world).falloff(Falloff::inverse(8.0, 60.0)).at([-15.0, 0.0, -12.0]),
    );

    let model = Model::load(format!("{ASSETS}/humanoid.glb"))?;
    let controller = Controller::load(format!("{ASSETS}/humanoid.toml"), &model)?;
    let (group, speed) = (engine.add_time_group(world), controller.param::<f32>("speed")?);
    let [_, walker] = [-2.0, 2.0].map(|x| {
        let walker = engine.spawn(&controller, Transform::at([x, 0.0, -3.0]));
        engine.set_time_group(engine.node_of(walker).unwrap_or_default(), group);
        engine.animation_mut().set_param(walker, speed, 1.2);
        engine.on_marker(walker, MarkerId::named("step"), Cue::event("footstep").priority(150));
        walker
    });

    let (asked, asks) = std::sync::mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|_| asked.send(())));
    let (mut samples, mut events, mut caption, mut clips) =
        ([0.0; 1_600], Vec::new(), String::new(), Vec::new());
    for frames in 1_u64.. {
        let started = Instant::now();
        if frames % 180 == 0 {
            // The second is too soon for its cooldown.
            _ = [(); 2].map(|()| engine.audio_mut().play(Cue::event("reload").priority(150)));
        }
        engine.update(1.0 / 60.0);
        mixer.render(&mut samples);
        engine.drain_events(&mut events);
        for event in events.drain(..) {
            if let EngineEvent::Audio(AudioEvent::Caption { text, .. }) = event {
                caption = text.to_string();
            }
        }
        if let Some(((), animator)) = asks.try_recv().ok().zip(engine.animation().animator(walker))
        {
            let audio = engine.audio();
            let state = |source| audio.state(source).map(|state| format!("{state:?}"));
            let Some(ParameterValue::Label(surface)) = audio.parameter("surface") else { continue };
            clips.clear();
            animator.playing(&mut clips);
            let answers = serde_json::json!({
                "frames": frames, "caption": caption, "surface": surface, "fountain_gain": fountain_gain,
                "fountain": state(fountain), "furthest": state(furthest), "speed": animator.param(speed),
                "ambience_volume": audio.bus_volume(ambience), "wet": audio.param(reverb, Reverb::WET),
                "peak": samples.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs())),
                "playhead": clips.first().map(|clip| clip.playhead.as_f64()),
            });
            println!("{answers}");
        }
        std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
    }
    Ok(())
}
