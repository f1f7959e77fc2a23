//! The plaza, and its frame while files load.

use std::time::Duration;

use foley::audio::Sound;
use foley::{Engine, EngineConfig};
use foley_support::workloads::plaza;

use foley_support::harness::{figure, percentile, wall_seconds};
use foley_support::shared;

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

/// The plaza's update with an inspector that is idle, and with one that records, over that with none.
#[cfg(feature = "inspect")]
pub fn inspector_figures() {
    let options = foley::inspect::InspectOptions::default().serve(false);
    let [mut none, mut off, mut on] = [None, Some(false), Some(true)].map(|records| {
        let (mut engine, mixer) = Engine::offline(EngineConfig::default().threads(1)).unwrap();
        let inspector = records.map(|_| engine.inspect(options.clone()).unwrap());
        inspector.iter().zip(records).for_each(|(it, records)| it.set_recording(records));
        (plaza(&mut engine), engine, mixer, inspector)
    });
    let mut seconds = [const { Vec::new() }; 3];
    for _ in 0..150 {
        for ((plaza, engine, mixer, _), seconds) in
            [&mut none, &mut off, &mut on].into_iter().zip(&mut seconds)
        {
            // Six frames hold one that takes a whole scene.
            let mut frame = || {
                plaza.advance(engine, 1.0 / 60.0);
                let seconds =
                    foley_support::harness::cpu_seconds(&mut || engine.update(1.0 / 60.0));
                mixer.render(&mut [0.0; 1_600]);
                seconds
            };
            seconds.push((0..6).map(|_| frame()).sum::<f64>());
        }
    }
    assert_eq!(on.3.unwrap().capture().summary().frames, 900);
    for (name, own) in [("inspect.off", 1), ("inspect.on", 2)] {
        let mut ratios =
            Vec::from_iter(seconds[own].iter().zip(&seconds[0]).map(|(own, none)| own / none));
        figure(name, percentile(&mut ratios, 0.5));
    }
}
