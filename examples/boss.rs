//! A boss fight on the beat, rendered offline and checked as a build server would.
//!
//! `cargo run --example boss -- boss.wav`

use foley::animation::{
    self, Curve, CurveAnimator, CurveClip, Interpolation, JointId, Marker, Model, Play, Target,
    Wrap,
};
use foley::audio::effect::Filter;
use foley::audio::{AudioConfig, Cue, Format, Sound, Tempo, WavWriter};
use foley::{
    AudioTime, Easing, Engine, EngineConfig, EngineEvent, EngineSnapshot, Result, Seconds,
    Transform,
};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");

/// What a fight gave, to compare with another.
#[derive(PartialEq)]
struct Fight {
    samples: Vec<f32>,
    last_pose: Vec<[f32; 16]>,
    /// The bars on which the blows landed, those replayed after the rollback too.
    blows: Vec<f64>,
    whooshes: usize,
}

fn fight(threads: usize, block_frames: usize) -> Result<Fight> {
    let config = EngineConfig::default().threads(threads).audio(AudioConfig::default().seed(7));
    let (mut engine, mut mixer) = Engine::offline(config)?;
    let load = |name: &str| Sound::load(format!("{ASSETS}/sounds/{name}.wav"));

    // An intro runs, with no gap, into three stems that are real or virtual together.
    let audio = engine.audio_mut();
    audio.set_listener(0, Transform::at([0.0, 1.7, 3.0]));
    audio.set_extra_latency(0.0); // From the player's calibration screen.
    let (music, arena) = (audio.add_bus(audio.master())?, audio.add_bus(audio.master())?);
    let filter = audio.add_effect(music, Filter::low_pass(800.0))?;
    let tempo = Tempo::new(120.0, 4, AudioTime::at(0.1))?;
    let intro = audio.play(
        Cue::new(&load("music_intro")?).bus(music).volume(0.5).start_at(tempo.time_of_beat(0.0)),
    );
    for stem in ["music_drums", "music_bass", "music_lead"] {
        audio.play(Cue::new(&load(stem)?).bus(music).volume(0.5).looping().after(intro).group(1));
    }

    // The boss's blow. Its whoosh starts early, so as to be loudest at the strike.
    let mut model = Model::load(format!("{ASSETS}/humanoid.glb"))?;
    let (swing, idle) = (model.clip("wave")?, model.clip("idle")?);
    let strike =
        model.add_marker(swing, Marker::new("strike", 0.9).with_joint(model.joint("hand.R")?))?;
    let boss = engine.spawn(&model, Transform::IDENTITY);
    engine.animation_mut().play(boss, idle);
    let whoosh = load("whoosh")?;
    engine.on_marker(
        boss,
        strike,
        Cue::new(&whoosh).bus(arena).lead(whoosh.loudest_time()).random_volume(1.5..=2.0).tag(1),
    );
    let slow_motion = engine.add_time_group(arena);
    let body = engine.node_of(boss).expect("the boss has just been spawned");
    engine.set_time_group(body, slow_motion);

    // A door, a light and the music's filter, on the curve animator.
    let slide = Curve::new(
        Target::Translation(JointId::from_index(0)),
        Interpolation::Linear,
        [0.0, 2.0],
        &[0.0, 0.0, 0.0, 0.0, 3.0, 0.0],
    )?;
    let door = engine.transforms_mut().add(None, Transform::IDENTITY);
    engine.attach_curves(
        door,
        CurveAnimator::new(&CurveClip::new("open", [slide]))
            .with_wrap(Wrap::Once)
            .with_easing(Easing::InOut),
    );
    let light = Curve::new(
        Target::Value("light".into()),
        Interpolation::Step,
        [0.0, 0.5, 4.0],
        &[1.0, 0.2, 0.2],
    )?;
    let cutoff = Curve::new(
        Target::Value("cutoff".into()),
        Interpolation::Cubic,
        [0.0, 4.0],
        &[0.0, 800.0, 0.0, 0.0, 9_000.0, 0.0],
    )?;
    let mut each_bar = CurveAnimator::new(&CurveClip::new("bar", [light, cutoff]));

    // The boss's script: land a blow on each of two bar lines, then slow down and freeze.
    let commands = engine.commands();
    engine.spawn_coroutine(body, async move {
        for bar in [1.0, 2.0] {
            commands.heard(tempo.time_of_beat(bar * 4.0 - 2.5)).await;
            commands.post(move |engine| {
                let until_bar =
                    tempo.time_of_beat(bar * 4.0) - engine.audio().audio_time(engine.time());
                engine.animation_mut().play(
                    boss,
                    Play::new(swing).wrap(Wrap::Once).fade(0.1).land_by_rate(strike, until_bar),
                );
            });
            commands.marker(boss, strike).await;
        }
        commands.post(move |engine| engine.set_time_group_scale(slow_motion, 0.25));
        commands.clock().sleep(0.5).await;
        commands.post(move |engine| engine.set_time_group_paused(slow_motion, true));
    });

    let mut fight = Fight {
        samples: Vec::new(),
        last_pose: vec![[0.0; 16]; model.skeleton().joints().len()],
        blows: Vec::new(),
        whooshes: 0,
    };
    let (mut events, mut snapshot, dt) =
        (Vec::new(), EngineSnapshot::default(), Seconds::from(1.0 / 60.0));
    for frame in 0..330 {
        // The light and the filter are driven by the music that is being heard, a beat to a second.
        each_bar.seek(tempo.beats_at(engine.audio().heard_time()).rem_euclid(4.0));
        let mut values = [0.0; 2];
        each_bar.write_values(&mut values);
        let [_light, cutoff_hz] = values;
        engine.audio_mut().set_param(filter, Filter::FREQUENCY_HZ, cutoff_hz);

        // A late packet rolls eight frames back, across the first blow. It does not sound again.
        if frame == 122 {
            engine.save(&mut snapshot);
        } else if frame == 130 {
            engine.restore(&snapshot);
            (0..8).for_each(|_| engine.step(dt));
        }
        // One frame takes 300 ms. The music plays through it, and the game catches up.
        engine.update(if frame == 150 { Seconds::from(0.3) } else { dt });

        engine.drain_events(&mut events);
        for event in events.drain(..) {
            match event {
                EngineEvent::Animation(animation::AnimationEvent::Marker(blow)) => {
                    fight.blows.push(tempo.bars_at(engine.audio().audio_time(blow.time)))
                }
                EngineEvent::Audio(foley::audio::AudioEvent::Ended { tag: 1, .. }) => {
                    fight.whooshes += 1
                }
                _ => {}
            }
        }
        let from = fight.samples.len();
        fight.samples.resize(2 * engine.time().elapsed().to_frames(48_000) as usize, 0.0);
        fight.samples[from..].chunks_mut(2 * block_frames).for_each(|block| mixer.render(block));
    }
    engine
        .animation()
        .pose(boss)
        .expect("the boss still stands")
        .write_matrices(&mut fight.last_pose);
    assert_eq!(engine.transforms().world_position(door), Some([0.0, 3.0, 0.0]));
    assert_eq!(engine.stats().audio.late_starts, 0);
    Ok(fight)
}

fn checked_fight() -> Result<Fight> {
    let first = fight(1, 256)?;
    assert!(first == fight(2, 63)?, "threads and block size change nothing");
    assert_eq!(
        first.blows.iter().map(|bars| (bars * 1e5).round() / 1e5).collect::<Vec<_>>(),
        [1.0, 1.0, 2.0]
    );
    assert_eq!(first.whooshes, 1, "the first sounded once, and the second is held by the pause");
    Ok(first)
}

fn main() -> Result<()> {
    let (fight, out) = (checked_fight()?, std::env::args().nth(1).unwrap_or("boss.wav".into()));
    let mut wav = WavWriter::create(&out, Format::STEREO)?;
    wav.write(&fight.samples)?;
    println!("every blow landed on its bar line; wrote {out}");
    wav.finish()
}

#[test]
fn the_fight_repeats_exactly_and_keeps_the_beat() -> Result<()> {
    checked_fight().map(drop)
}
