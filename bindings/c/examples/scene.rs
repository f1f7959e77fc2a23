//! Runs a scene through Rust, and writes its samples, poses and events: scene ASSETS OUT
//!
//! `tests/scene.c` and the C# tests run the same one, and must write the same bytes.

use std::path::PathBuf;

use foley::animation::{AnimationEvent, Controller, LookAt, Model};
use foley::audio::bank::Bank;
use foley::audio::effect::Delay;
use foley::audio::rooms::{Portal, Room};
use foley::audio::{AudioConfig, Cue, Falloff, Sound};
use foley::{Engine, EngineConfig, EngineEvent, Transform};

fn main() -> foley::Result<()> {
    let path = |at| PathBuf::from(std::env::args_os().nth(at).expect("usage: scene ASSETS OUT"));
    let (assets, mut out) = (path(1), Vec::<f32>::new());
    let config = EngineConfig::default().audio(AudioConfig::default().seed(7)).inline(true);
    let (mut engine, mut mixer) = Engine::offline(config)?;

    let audio = engine.audio_mut();
    audio.add_bank(&Bank::load(assets.join("level.toml"))?);
    audio.set_listener(0, Transform::at([0.0, 1.5, 3.0]));
    let room = audio.add_room(&Room::cuboid([-4.0, 0.0, -4.0], [4.0, 3.0, 4.0]))?;
    audio.add_portal(&Portal::new([room, audio.outdoors()], [4.0, 1.0, 0.0], [1.0, 2.0]))?;
    let bus = audio.add_bus(audio.master())?;
    audio.add_effect(bus, Delay::new(0.125_f32).max_time(4.0).feedback(0.5))?;
    let chimes = Cue::new(&Sound::load(assets.join("sounds/chimes.wav"))?).bus(bus).looping();
    let chimes = chimes.volume(0.5).pitch(1.25).falloff(Falloff::linear(2.0, 30.0));
    let sources = [chimes, Cue::event("engine")].map(|cue| audio.play(cue.at([6.0, 1.0, 0.0])));

    let model = Model::load(assets.join("humanoid.glb"))?;
    let controller = Controller::load(assets.join("humanoid.toml"), &model)?;
    let (speed, jump) = (controller.param::<f32>("speed")?, controller.trigger("jump")?);
    let (step, head) = (controller.marker("step")?, model.joint("head")?);
    let cast = [0, 1, 2].map(|_| engine.spawn(&controller, Transform::IDENTITY));
    cast.iter().for_each(|&who| engine.on_marker(who, step, Cue::event("footstep")));

    let (mut events, mut samples, mut skins) = (Vec::new(), [0.0; 1_600], [[0.0; 16]; 3 * 20]);
    for frame in 0..180 {
        let time = frame as f32 / 64.0;
        for (at, &who) in cast.iter().enumerate() {
            let node = engine.node_of(who).unwrap_or_default();
            engine.transforms_mut().set_local(node, Transform::at([at as f32 - 1.0, 0.0, time]));
            engine.animation_mut().set_param(who, speed, at as f32 + time);
        }
        let audio = engine.audio_mut();
        audio.set_positions(sources.into_iter().zip([[6.0, 1.0, time], [6.0 - time, 1.0, 0.0]]));
        audio.set_parameter("rpm", 1_000.0 + 16.0 * frame as f32);
        if frame == 60 {
            audio.set_parameter("surface", "wood");
            audio.fade_volume(sources[0], 0.125, 1.0);
            engine.animation_mut().trigger(cast[1], jump);
        }
        engine.step(1.0 / 60.0);
        engine.present_with(0.0, |parts| {
            if let Some(pose) = parts.animation.pose_mut(cast[0]) {
                pose.look_at(head, LookAt::new([3.0, 1.5, 3.0]).weight(0.5));
            }
        });
        mixer.render(&mut samples);
        engine.animation_mut().try_write_skins(20, &mut skins)?;
        out.extend(samples.iter().chain(skins.as_flattened()));
        engine.drain_events(&mut events);
        for event in events.drain(..) {
            if let EngineEvent::Animation(AnimationEvent::Marker(it)) = event {
                out.extend([it.time.elapsed().as_f32(), it.weight]);
            }
        }
    }
    assert!(samples.iter().any(|sample| sample.abs() > 0.01) && out.len() > 180 * 2_560 + 20);
    Ok(std::fs::write(path(2), Vec::from_iter(out.iter().flat_map(|it| it.to_ne_bytes())))?)
}
