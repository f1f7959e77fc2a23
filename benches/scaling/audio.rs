//! How the cost of sound grows.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use foley::audio::{AudioConfig, Cue, LoadMode, Quality, Sound};
use foley::{Engine, EngineConfig};

use crate::chart::Chart;
use foley_support::harness::{percentile, race, wall_seconds};
use foley_support::shared;
use foley_support::workloads::culling::World;
use foley_support::workloads::mixing::{BLOCK, Foley, RATE, Run, Scene};

const SOURCES: [usize; 5] = [100, 1_000, 10_000, 100_000, 1_000_000];

pub fn sources() -> Vec<Chart> {
    let micros = |mut world: World| world.frame_seconds() * 1e6;
    let hundred = || World::plain().near(100);
    let stopped = |count| {
        let mut world = hundred().near(count - 100);
        world.sources.drain(100..).for_each(|source| world.audio.stop(source));
        micros(world)
    };
    let moving = |count| {
        let mut world = hundred().far(count - 100);
        let places: Vec<_> = world
            .sources
            .iter()
            .map(|&source| (source, world.audio.position(source).unwrap()))
            .collect();
        let frame = |frame: u8| {
            let nudged = places
                .iter()
                .map(|&(source, [x, y, z])| (source, [x + f32::from(frame) * 0.02, y, z]));
            wall_seconds(&mut || world.audio.set_positions(nudged.clone())) + world.frame(128)
        };
        (0..20).map(frame).fold(f64::MAX, f64::min) * 1e6
    };
    vec![
        Chart::new(
            "sources",
            "The game thread against sources",
            ["sources", "µs a frame"],
            &SOURCES,
        )
        .line("all in earshot", |count| micros(World::plain().near(count)))
        .line("100 in earshot, the rest far", |count| micros(hundred().far(count - 100)))
        .line("the same, all moving", moving)
        .line("100 in earshot, the rest muted", |count| micros(hundred().muted(count - 100)))
        .line("100 in earshot, the rest stopped", stopped),
    ]
}

pub fn voices() -> Vec<Chart> {
    let chart = Chart::new(
        "voices",
        "The mixer against real voices, all moving",
        ["real voices", "% of a core"],
        &[16, 64, 256, 1_024],
    );
    let qualities = [Quality::Linear, Quality::Cubic, Quality::Sinc, Quality::Best];
    vec![qualities.into_iter().fold(chart, |chart, quality| {
        chart.line(format!("{quality:?}").to_lowercase(), |count| {
            let scene = Scene::game(count);
            let mut run =
                Run::new(&scene, Foley::new(&scene, AudioConfig::default().quality(quality)));
            race(12, [&mut || run.play(75, |_| {})])[0] / (75.0 * BLOCK as f64 / f64::from(RATE))
                * 100.0
        })
    })]
}

/// The same stereo signal in each form, against sources in earshot, at two pairs of caps.
pub fn formats() -> Vec<Chart> {
    let forms = [
        ("PCM", "wav_s16.wav", LoadMode::Decoded),
        ("ADPCM", "wav_s16.wav", LoadMode::Adpcm),
        ("Vorbis", "vorbis.ogg", LoadMode::Compressed),
        ("MP3", "mp3_cbr.mp3", LoadMode::Compressed),
    ];
    let counts = [10, 100, 1_000, 10_000];
    let mut charts = [
        ("formats-main", "The game thread, by how sounds are held"),
        ("formats-mixer", "The mixer, by how sounds are held"),
        ("formats-decoder", "The decoders, by how sounds are held"),
    ]
    .map(|(name, title)| Chart::new(name, title, ["sources in earshot", "% of a core"], &counts));
    for ((label, file, mode), (real, ranked)) in
        forms.into_iter().flat_map(|form| [(form, (16, 128)), (form, (64, 1_024))])
    {
        let Some(path) = shared(&format!("forms/{file}")) else { return Vec::new() };
        let sound = Sound::options().mode(mode).load(path).unwrap();
        let loads = counts.map(|count| {
            let mut world =
                World::new(AudioConfig::default().real_voices(real).virtual_voices(ranked), &sound)
                    .near(count);
            (0..30).for_each(|_| _ = world.frame(800));
            let before = world.audio.stats();
            let main: f64 = (0..120).map(|_| world.frame(800)).sum();
            let after = world.audio.stats();
            // An offline mixer decodes on its own thread, so that part is taken out of its time.
            let decoding = (after.decode_time - before.decode_time).as_f64();
            [main, (after.mixer_time - before.mixer_time).as_f64() - decoding, decoding]
                .map(|seconds| seconds / 2.0 * 100.0)
        });
        let mut parts = 0..;
        charts = charts.map(|chart| {
            let (part, mut loads) = (parts.next().unwrap(), loads.iter());
            match part == 2 && mode != LoadMode::Compressed {
                true => chart,
                false => chart.line(format!("{label}, {real} real of {ranked}"), |_| {
                    loads.next().unwrap()[part]
                }),
            }
        });
    }
    charts.into()
}

/// Does something to a world, given the round's number and the real cap.
type Disturb = fn(&mut World, u8, usize);

/// The slowest frame and the slowest callback when much happens at once.
pub fn worst() -> Vec<Chart> {
    let measure = |voices: usize, disturb: Disturb| {
        let sound = Sound::from_samples(44_100, 1, &[0.1; 8_820]).unwrap();
        let mut world = World::new(AudioConfig::default().real_voices(voices), &sound).near(1_000);
        let round = |round| {
            (0..30).for_each(|_| _ = world.frame(800));
            let frame = wall_seconds(&mut || {
                disturb(&mut world, round, voices);
                world.audio.update(1.0 / 60.0);
            });
            [frame, wall_seconds(&mut || world.mixer.render(&mut [0.0; 2 * BLOCK]))]
        };
        (0..9)
            .map(round)
            .fold([f64::MAX; 2], |least, times| [least[0].min(times[0]), least[1].min(times[1])])
    };
    fn fire(world: &mut World, count: usize, priority: u8) {
        let shot: Cue = world.cue.clone().loops(1).priority(priority);
        (0..count).for_each(|index| {
            _ = world.audio.play(shot.clone().at([index as f32 * 0.05, 0.0, 3.0]))
        });
    }
    let cases: [(&str, Disturb); 3] = [
        ("steady", |_, _, _| {}),
        ("1,000 starts", |world, _, _| fire(world, 1_000, 128)),
        ("every voice stolen", |world, round, voices| fire(world, voices, 200 + round)),
    ];
    let chart = Chart::new(
        "worst",
        "The frame and the callback when much happens at once",
        ["real voices", "µs"],
        &[16, 64, 256],
    );
    vec![cases.into_iter().fold(chart, |chart, (label, disturb)| {
        let frame =
            chart.line(format!("frame: {label}"), |voices| measure(voices, disturb)[0] * 1e6);
        frame.line(format!("callback: {label}"), |voices| measure(voices, disturb)[1] * 1e6)
    })]
}

/// The plaza's frame on the wall clock, with a real-time mixer on the same core or on another.
pub fn shared_core() -> Vec<Chart> {
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let frames = |voices: usize, core: usize| {
        let audio = AudioConfig::default().real_voices(voices);
        let (mut engine, mut mixer) =
            Engine::detached(EngineConfig::default().threads(1).audio(audio)).unwrap();
        let (mut plaza, done) =
            (foley_support::workloads::plaza(&mut engine), AtomicBool::new(false));
        let wait = |started: Instant, seconds: f64| {
            std::thread::sleep(Duration::from_secs_f64(seconds).saturating_sub(started.elapsed()))
        };
        std::thread::scope(|scope| {
            scope.spawn(|| {
                core_affinity::set_for_current(cores[core]);
                let started = Instant::now();
                while !done.load(Relaxed) {
                    mixer.render(&mut [0.0; 2 * BLOCK]);
                    wait(started, mixer.time().elapsed().as_f64());
                }
            });
            let game = scope.spawn(|| {
                core_affinity::set_for_current(cores[0]);
                let started = Instant::now();
                let frame = |frame| {
                    wait(started, f64::from(frame) / 60.0);
                    plaza.advance(&mut engine, 1.0 / 60.0);
                    wall_seconds(&mut || engine.update(1.0 / 60.0)) * 1e6
                };
                let frames: Vec<f64> = (0..200).map(frame).skip(20).collect();
                done.store(true, Relaxed);
                frames
            });
            game.join().unwrap()
        })
    };
    let voices = [16, 64, 256];
    let chart = Chart::new(
        "shared-core",
        "The plaza's frame beside a running mixer",
        ["real voices", "µs a frame"],
        &voices,
    );
    vec![["same core", "another core"].into_iter().enumerate().take(cores.len()).fold(
        chart,
        |chart, (core, label)| {
            let mut runs = voices.map(|voices| frames(voices, core));
            [("median", 0.5), ("99th percentile", 0.99)].into_iter().fold(
                chart,
                |chart, (name, share)| {
                    let mut runs = runs.iter_mut();
                    chart.line(format!("{label}, {name}"), |_| {
                        percentile(runs.next().unwrap(), share)
                    })
                },
            )
        },
    )]
}
