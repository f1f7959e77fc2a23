//! A character who walks, runs, jumps, reloads and rolls up a slope, and whose steps are heard.
//!
//! `cargo run --example hero -- hero.wav`

use foley::animation::{self, Controller, Footing, Humanoid, LookAt, Model, Side};
use foley::audio::{Cue, Sound, WavWriter};
use foley::{Engine, EngineConfig, EngineEvent, Result, Transform};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const DT: f32 = 1.0 / 60.0;

/// Stands in for the game's ray cast.
fn ground_under([x, _, z]: [f32; 3]) -> [f32; 3] {
    [x, 0.05 * z, z]
}

fn run(out: &str) -> Result<()> {
    let (mut engine, mut mixer) = Engine::offline(EngineConfig::default())?;

    // The rig, and a clip from another file. Ours stands in for both.
    let mut model = Model::load(format!("{ASSETS}/humanoid.glb"))?;
    let library = Model::load(format!("{ASSETS}/humanoid.glb"))?;
    let greeting = model.bind_clip("greeting", &library, library.clip("wave")?)?;
    println!("joints that did not bind: {:?}", greeting.unbound());

    // The controller blends by speed, finds the footfalls, and takes the roll's root motion out.
    let controller = Controller::load(format!("{ASSETS}/humanoid.toml"), &model)?;
    let speed = controller.param::<f32>("speed")?;
    let [jump, reload, hit, roll] =
        ["jump", "reload", "hit", "roll"].map(|name| controller.trigger(name));
    let triggers = [(200, jump?), (280, reload?), (310, hit?), (380, roll?)];
    let (hips, head, step) =
        (model.joint("hips")?, model.joint("head")?, controller.model().marker("step")?);
    let humanoid = Humanoid::guess(model.skeleton());
    let legs =
        [humanoid.leg(model.skeleton(), Side::Left)?, humanoid.leg(model.skeleton(), Side::Right)?];

    // Footsteps: one for each footfall, never the same twice running, at the foot, on the sample.
    let hero = engine.spawn(&controller, Transform::IDENTITY);
    let steps = (1..=4).map(|take| Sound::load(format!("{ASSETS}/sounds/step_{take}.wav")));
    engine.on_marker(
        hero,
        step,
        Cue::variants(&steps.collect::<Result<Vec<_>>>()?).random_pitch(0.95..=1.05),
    );

    // The camera rides behind the capsule, and is the listener.
    let capsule = engine.node_of(hero).expect("the hero has just been spawned");
    let camera = engine
        .transforms_mut()
        .add(capsule, Transform::at([0.0, 1.7, -2.0]).with_yaw(std::f32::consts::PI));
    engine.attach_listener(0, camera);

    let mut wav = WavWriter::create(out, mixer.format())?;
    let mut skin = vec![[0.0; 16]; model.skeleton().skins()[0].joints().len()];
    let (mut events, mut samples, mut footfalls, mut z) = (Vec::new(), [0.0; 2 * 800], 0, 0.0);
    for frame in 0..480 {
        let wanted = [0.0, 1.2, 3.3, 3.3, 1.2, 1.2, 0.0, 0.0][frame / 60];
        engine.animation_mut().set_param(hero, speed, wanted);
        if let Some(&(_, trigger)) = triggers.iter().find(|(when, _)| *when == frame) {
            engine.animation_mut().trigger(hero, trigger);
        }
        engine.step(DT);

        // The game moves the capsule: by its own speed, and by whatever the clips hand back.
        let rolled = engine.animation_mut().take_root_motion(hero).unwrap_or_default();
        z += wanted * DT + rolled.translation[2];
        engine.transforms_mut().set_translation(capsule, ground_under([0.0, 0.0, z]));

        // With the frame's pose in hand, cast rays, plant the feet and turn the head.
        engine.present_with(0.0, |parts| {
            let Some(pose) = parts.animation.pose_mut(hero) else { return };
            let footing = legs.map(|leg| {
                Footing::new(leg, ground_under(pose.world_position(leg.end()).unwrap_or_default()))
            });
            pose.plant_feet(hips, &footing);
            pose.look_at(head, LookAt::new([3.0, 2.0, 8.0]).max_angle(1.0));
        });

        // Column-major matrices in model space, in the skin's own order: ready for the GPU.
        engine.animation().write_skin(hero, 0, &mut skin);

        engine.drain_events(&mut events);
        for event in events.drain(..) {
            if let EngineEvent::Animation(animation::AnimationEvent::Marker(marker)) = event {
                footfalls += usize::from(marker.marker == step);
            }
        }
        mixer.render(&mut samples);
        wav.write(&samples)?;
    }
    println!(
        "{footfalls} footfalls over {z:.1} m, {} of them late; wrote {out}",
        engine.stats().audio.late_starts
    );
    assert!(footfalls >= 8 && z > 11.0, "the walk, the run and the roll all count");
    wav.finish()
}

fn main() -> Result<()> {
    run(&std::env::args().nth(1).unwrap_or("hero.wav".into()))
}

#[test]
fn the_hero_is_heard() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("hero.wav");
    run(&out.to_string_lossy())?;
    assert!(Sound::load(out)?.peak() > 0.02);
    Ok(())
}
