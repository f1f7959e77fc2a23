//! Footsteps on their samples, and the frame while files load.

#[allow(dead_code)]
#[path = "../../examples/plaza/cast.rs"]
pub mod cast;
#[allow(dead_code)]
#[path = "../../examples/plaza/scene.rs"]
pub mod scene;
#[allow(dead_code)]
#[path = "../../tests/engine/stage.rs"]
pub mod stage;

use std::time::Duration;

use foley::audio::Sound;
use foley::{Engine, EngineConfig, EngineEvent, animation};

use super::harness::{figure, percentile, shared, wall_seconds};
use stage::{RATE, Stage};

/// The worst and the mean distance of a footstep from its marker, in frames, and the late starts.
fn footsteps(rate: Option<f64>, predicted: bool) -> (f64, f64, u64) {
    let (mut stage, mut random, mut events) =
        (Stage::new(1_024), fastrand::Rng::with_seed(1), Vec::new());
    stage.engine.animation_mut().set_param(stage.hero, stage.pace, 0.375);
    if predicted {
        stage.engine.on_marker(stage.hero, stage.step, stage::click());
    }
    while stage.heard.len() < 60 * RATE as usize {
        stage.engine.step(rate.map_or_else(|| 0.002 + 0.045 * random.f64(), f64::recip));
        stage.engine.drain_events(&mut events);
        for _ in events.drain(..).filter(|event| {
            !predicted
                && matches!(event, EngineEvent::Animation(animation::AnimationEvent::Marker(_)))
        }) {
            stage.engine.audio_mut().play(stage::click());
        }
        stage.engine.present(0.0);
        stage.mix();
    }
    let errors: Vec<f64> = stage
        .onsets()
        .iter()
        .zip(stage::true_steps(0.375))
        .map(|(&heard, due)| (heard as f64 - due).abs())
        .collect();
    assert_eq!(errors.len(), 137);
    (
        errors.iter().copied().fold(0.0, f64::max),
        errors.iter().sum::<f64>() / 137.0,
        stage.engine.stats().audio.late_starts,
    )
}

pub fn sync_figures() {
    let (mut worst, mut late) = (0.0_f64, 0);
    for rate in [Some(30.0), Some(60.0), Some(144.0), None] {
        let (predicted, naive) = (footsteps(rate, true), footsteps(rate, false));
        (worst, late) = (worst.max(predicted.0), late + predicted.2);
        let rate = rate.map_or("uneven frames".into(), |rate| format!("{rate} frames a second"));
        eprintln!(
            "{rate}: footsteps started as events arrive are {:.0} samples late, and at worst {:.0}",
            naive.1, naive.0
        );
    }
    figure("sync.worst_samples", worst);
    figure("sync.late", late as f64);
}

pub fn plaza(engine: &mut Engine) -> scene::Plaza {
    let rig = cast::Rig::new(cast::built_in_model().unwrap()).unwrap();
    let mut plaza =
        scene::Plaza::new(engine, rig, &cast::Sounds::built_in().unwrap(), 10_000, 0).unwrap();
    plaza.set_crowd(engine, 1_000);
    plaza
}

/// The plaza's 99th-percentile update on the wall clock, while 200 files load and while none does.
pub fn loading_figure() {
    let Some(folder) = shared("sounds") else { return };
    let mut files: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|kind| kind != "tsv"));
    let (mut engine, mut mixer) = Engine::detached(EngineConfig::default()).unwrap();
    let mut plaza = plaza(&mut engine);
    let mut frame = |engine: &mut Engine| {
        plaza.advance(engine, 1.0 / 60.0);
        let seconds = wall_seconds(&mut || engine.update(1.0 / 60.0));
        mixer.render(&mut [0.0; 1_600]);
        std::thread::sleep(Duration::from_millis(4));
        seconds
    };
    (0..100).for_each(|_| _ = frame(&mut engine));
    let mut quiet: Vec<f64> = (0..600).map(|_| frame(&mut engine)).collect();
    let load = |path| Sound::options().background(engine.jobs()).load(path).unwrap();
    let (mut loading, mut busy): (Vec<Sound>, _) =
        (files.iter().cycle().take(200).map(load).collect(), Vec::new());
    while !loading.is_empty() {
        busy.push(frame(&mut engine));
        assert!(
            loading.extract_if(.., |sound| !sound.is_loading()).all(|sound| sound.frames() > 0)
        );
    }
    quiet.extend((0..600).map(|_| frame(&mut engine)));
    let [quiet, busy_worst] = [&mut quiet, &mut busy].map(|frames| percentile(frames, 0.99));
    eprintln!(
        "the plaza's slowest 1% of updates: {:.2} ms quiet, and {:.2} ms over {} frames of loading",
        quiet * 1e3,
        busy_worst * 1e3,
        busy.len()
    );
    figure("frame.loading_p99", busy_worst / quiet);
}
