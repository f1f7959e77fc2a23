//! The whole engine in real time.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use foley::animation::MarkerId;
use foley::audio::effect::{Block, Effect};
use foley::audio::{AudioConfig, Cue};
use foley::{Engine, EngineConfig, Transform};
use foley_demos::plaza::{cast, scene};
use foley_support::stage;

use foley_support::server::Server;

/// Runs frames of about 16 ms for a while, calling `before` with each one's length.
fn run(engine: &mut Engine, seconds: f64, mut before: impl FnMut(&mut Engine, Duration)) {
    let started = Instant::now();
    let mut last = started;
    while (last - started).as_secs_f64() < seconds {
        std::thread::sleep(Duration::from_millis(16).saturating_sub(last.elapsed()));
        let previous = std::mem::replace(&mut last, Instant::now());
        before(engine, last - previous);
        engine.update(last - previous);
        engine.drain_events(&mut Vec::new());
    }
}

#[test]
#[ignore = "needs scripts/test-device"]
fn recorded_steps_are_the_right_time_apart() {
    const PACE: f32 = 0.375;
    let server = Server::running();
    let recording = server.record("first");
    let (controller, mut engine) =
        (stage::controller(), Engine::new(EngineConfig::default()).unwrap());
    engine.audio_mut().set_listener(0, Transform::IDENTITY);
    // Over a steady level, the server's dropouts show as zeros.
    engine.audio_mut().play(Cue::new(&stage::sound(&[0.01; 480])).looping());
    run(&mut engine, 2.0, |_, _| {});
    let hero = engine.spawn(&controller, Transform::IDENTITY);
    engine.animation_mut().set_param(hero, controller.param("pace").unwrap(), PACE);
    engine.on_marker(hero, MarkerId::named("step"), stage::click());
    run(&mut engine, 20.0, |_, _| {});

    let heard: Vec<f32> = recording.frames().iter().map(|[left, right]| left + right).collect();
    let steps: Vec<usize> = (0..heard.len()).filter(|&frame| heard[frame] > 0.25).collect();
    let truth: Vec<f64> = stage::true_steps(PACE.into()).take(2).collect();
    let is_whole = |pair: &&[usize]| !heard[pair[0]..pair[1]].contains(&0.0);
    let error_ms = |pair: &[usize]| ((pair[1] - pair[0]) as f64 - (truth[1] - truth[0])) / 48.0;
    let errors: Vec<f64> = steps.windows(2).filter(is_whole).map(error_ms).collect();
    let worst = errors.iter().fold(0.0_f64, |worst, error| worst.max(error.abs()));
    println!("{} steps, {} gaps with no dropout, off by {worst:.3} ms", steps.len(), errors.len());
    assert!(errors.len() >= 30 && worst <= 1.0, "{errors:.2?} with {:?}", engine.stats().audio);
}

const BUFFER_FRAMES: u32 = 1_024;
static MOST_CPU_MICROS: AtomicU64 = AtomicU64::new(0);

/// Reads the audio thread's CPU clock at each block. An effect cannot see where callbacks begin, so
/// it times every stretch of a buffer and a half, which holds a whole callback and bounds it.
struct CpuMeter {
    frames: usize,
    readings: VecDeque<(usize, Duration)>,
}

impl Effect for CpuMeter {
    fn process(&mut self, block: &mut Block<'_>) {
        let now = ThreadTime::now().as_duration();
        let is_old =
            |&mut (at, _): &mut (usize, _)| self.frames - at >= BUFFER_FRAMES as usize * 3 / 2;
        while let Some((_, then)) = self.readings.pop_front_if(is_old) {
            MOST_CPU_MICROS.fetch_max(now.saturating_sub(then).as_micros() as u64, Relaxed);
        }
        self.readings.push_back((self.frames, now));
        self.frames += block.frames();
    }
}

/// Prints figures, and asserts nothing of speed.
#[test]
#[ignore = "needs scripts/test-device --plaza"]
fn the_plaza_plays_on_beside_a_busy_core() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let seconds = f64::from(setting("FOLEY_PLAZA_SECONDS", 600_u32));
    let _server = Server::running();
    let audio = AudioConfig::default().buffer_frames(BUFFER_FRAMES);
    let mut engine = Engine::new(EngineConfig::default().threads(1).audio(audio)).unwrap();
    let rig = cast::Rig::new(cast::built_in_model().unwrap()).unwrap();
    let sounds = cast::Sounds::built_in().unwrap();
    let mut plaza = scene::Plaza::new(&mut engine, rig, &sounds, 10_000, 1).unwrap();
    plaza.set_crowd(&mut engine, 1_000);
    let meter =
        CpuMeter { frames: 0, readings: VecDeque::with_capacity(2 * BUFFER_FRAMES as usize) };
    let master = engine.audio().master();
    engine.audio_mut().add_effect(master, meter).unwrap();

    static DONE: AtomicBool = AtomicBool::new(false);
    for _ in 0..setting("FOLEY_BUSY_THREADS", 1) {
        std::thread::spawn(|| {
            while !DONE.load(Relaxed) {
                std::hint::spin_loop()
            }
        });
    }
    for tenth in 1..=10 {
        run(&mut engine, seconds / 10.0, |engine, dt| plaza.advance(engine, dt.as_secs_f32()));
        let stats = engine.stats().audio;
        println!(
            "{:4.0} s: longest callback {:.2} ms, at most {:.2} ms of CPU against {:.2} ms, load {:.1}%, {} underruns, {} voices",
            seconds * f64::from(tenth) / 10.0,
            stats.worst_render_time.as_f64() * 1e3,
            MOST_CPU_MICROS.load(Relaxed) as f64 / 1e3,
            f64::from(BUFFER_FRAMES) / 48.0 / 4.0,
            100.0 * stats.mixer_time.as_f64() / stats.rendered.as_f64(),
            stats.underruns,
            stats.real_voices,
        );
    }
    DONE.store(true, Relaxed);
    assert!(engine.audio().device_name().is_some() && engine.stats().audio.real_voices > 0);
}
