//! A battle: 1,000 characters and 5,000 emitters on 64 voices, for two players on one screen.
//!
//! `cargo run --release --example battle`

use std::collections::HashMap;
use std::f32::consts::PI;
use std::io::Cursor;
use std::time::{Duration, Instant};

use foley::animation::{Controller, Detail, Model};
use foley::audio::effect::{Ducker, Reverb};
use foley::audio::{AudioEvent, Cone, Cue, Falloff, LoadMode, Sound, SourceState, Steal};
use foley::{Engine, EngineConfig, EngineEvent, Result, Transform};

/// Stands in for the game's pack file.
fn unpack(name: &str) -> Result<Vec<u8>> {
    Ok(std::fs::read(format!("{}/assets/{name}", env!("CARGO_MANIFEST_DIR")))?)
}

fn main() -> Result<()> {
    // With no device this still succeeds: the clock runs, and an event says why it is silent.
    let mut engine = Engine::new(EngineConfig::default())?;

    // Sounds load in the background and can be played at once. Music streams from any reader.
    let load = |name: &str| {
        Sound::options()
            .name(name)
            .background(engine.jobs())
            .from_bytes(unpack(&format!("sounds/{name}.wav"))?)
    };
    let (shot, step, fire, speech, click) =
        (load("shot")?, load("step_1")?, load("wind")?, load("speech")?, load("click")?);
    let drums = Sound::options()
        .mode(LoadMode::Stream)
        .from_reader(Cursor::new(unpack("sounds/music_drums.wav")?))?;
    let model = Model::from_bytes(&unpack("humanoid.glb")?)?;
    let controller = Controller::from_bytes(unpack("humanoid.toml")?, &model)?;
    let (speed, footfall) = (controller.param("speed")?, controller.model().marker("step")?);

    // The buses behind the settings menu. The master has a limiter already.
    let audio = engine.audio_mut();
    let (menu, world) = (audio.add_bus(audio.master())?, audio.add_bus(audio.master())?);
    let [music, voices, weapons, hall] = [(); 4].map(|()| audio.add_bus(world));
    let (music, voices, weapons, hall) = (music?, voices?, weapons?, hall?);
    let ducker = audio.add_effect(music, Ducker::new(10.0))?;
    audio.set_side_chain(ducker, voices)?;
    audio.add_effect(hall, Reverb::new(1.5))?;
    audio.add_send(weapons, hall, 0.25)?;
    audio.set_bus_voice_limit(weapons, Some(24));
    audio.set_bus_volume(music, 0.4);
    audio.play(Cue::new(&drums).bus(music).looping().priority(200));
    audio.play(Cue::new(&speech).bus(voices).priority(220));
    let battle = engine.add_time_group(world);

    // The field: fires that stand still, and soldiers who each carry a rifle.
    let mut random = fastrand::Rng::with_seed(1);
    let mut somewhere = move || [random.f32() * 300.0 - 150.0, 0.0, random.f32() * 300.0 - 150.0];
    let crackle = Cue::new(&fire)
        .bus(world)
        .looping()
        .volume(0.1)
        .random_pitch(1.5..=2.5)
        .falloff(Falloff::inverse(1.0, 30.0))
        .doppler(1.0);
    let fires: Vec<_> =
        (0..5_000).map(|_| engine.audio_mut().play(crackle.clone().at(somewhere()))).collect();
    let mut soldiers = Vec::new();
    for _ in 0..1_000 {
        let soldier = engine.spawn(&controller, Transform::at(somewhere()));
        engine.animation_mut().set_param(soldier, speed, 2.0);
        engine.on_marker(
            soldier,
            footfall,
            Cue::new(&step).bus(world).falloff(Falloff::inverse(1.0, 15.0)),
        );
        let node = engine.node_of(soldier).expect("it has just been spawned");
        engine.set_time_group(node, battle);
        soldiers.push((soldier, node));
    }
    let rifle = Cue::new(&shot)
        .bus(weapons)
        .volume(0.5)
        .cone(Cone::new(PI / 2.0, PI, 0.4))
        .limit(40, Steal::Quietest)
        .cooldown(0.03);

    let (mut events, mut last_frame) = (Vec::new(), Instant::now());
    for frame in 0..240 {
        // One player flies over the field, and the other respawns half way through.
        let camera = [frame as f32 * 0.5 - 60.0, 3.0, 0.0];
        let audio = engine.audio_mut();
        audio.set_listener(0, Transform::at(camera).with_yaw(-PI / 2.0));
        audio.set_listener(1, Transform::at([if frame < 120 { 100.0 } else { -100.0 }, 1.7, 80.0]));
        if frame == 120 {
            audio.teleport_listener(1);
        }
        // The game's rays say what stands in the way.
        audio.set_occlusion(fires[frame % fires.len()], 0.7);

        // Detail follows the camera. Those out of sight are posed only if they can be heard.
        for &(soldier, node) in &soldiers {
            let [x, _, z] = engine.transforms().world_position(node).unwrap_or_default();
            let ahead = x - camera[0];
            let detail = if ahead < 30.0 { Detail::FULL } else { Detail::FULL.every(4).joints(16) };
            engine.set_seen(soldier, (z.abs() < ahead).then_some(detail));
        }

        // Fire and forget. A shot outlives the soldier who fired it.
        let paused = (150..180).contains(&frame);
        if let Some((soldier, node)) = soldiers.pop_if(|_| !paused) {
            engine.play_on(node, &rifle);
            engine.despawn(soldier);
        }
        engine.set_time_group_paused(battle, paused);
        if frame == 160 {
            engine.audio_mut().play(Cue::new(&click).bus(menu));
        }

        std::thread::sleep(Duration::from_millis(16));
        let before = std::mem::replace(&mut last_frame, Instant::now());
        engine.update(last_frame - before);

        // Pull out the headphones: the game is told, and every id stays good.
        engine.drain_events(&mut events);
        for event in events.drain(..) {
            match event {
                EngineEvent::Audio(AudioEvent::DeviceLost { error, .. }) => {
                    println!("silent: {error}")
                }
                EngineEvent::Audio(AudioEvent::DeviceOpened { name, .. }) => {
                    println!("playing on {name}")
                }
                _ => {}
            }
        }
    }

    // Where is the missing sound? Every source can say.
    let mut reasons = HashMap::<_, usize>::new();
    fires
        .iter()
        .filter_map(|&fire| engine.audio().state(fire))
        .for_each(|state| *reasons.entry(state).or_default() += 1);
    let stats = engine.stats();
    println!("the fires: {reasons:?}");
    println!(
        "{} seen, {} only heard, {} neither",
        stats.animation.full + stats.animation.reduced,
        stats.animation.heard,
        stats.animation.time_only
    );
    let load = stats.audio.mixer_time.as_f64() / stats.audio.rendered.as_f64();
    println!(
        "frame {:.2} ms, mixer {:.1}% of a core, {} underruns",
        stats.frame_time.as_f64() * 1e3,
        load * 100.0,
        stats.audio.underruns
    );
    assert_eq!((stats.audio.real_voices, reasons.values().sum::<usize>()), (64, 5_000));
    assert!(
        reasons[&SourceState::OutOfEarshot] > 4_000
            && stats.animation.time_only > stats.animation.heard
    );
    Ok(())
}

#[test]
fn the_battle_fits_its_voices() -> Result<()> {
    main()
}
