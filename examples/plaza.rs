//! A crowd that moves and is heard: 1,000 characters with footsteps among 10,000 sound sources.
//!
//! `cargo run --release --example plaza -- --help`

#[path = "support/inspect.rs"]
mod inspect;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use foley::Trace;
use foley::audio::{AudioEvent, WavWriter};
use foley::{Engine, EngineConfig, EngineEvent, Error, Result, Seconds};

use foley_demos::plaza::{options, scene::Plaza};

const FRAME: f32 = 1.0 / 60.0;

/// Plays the plaza on the sound device, or writes plaza.wav where there is none.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    scene: options::Options,
    #[command(flatten)]
    inspector: inspect::Inspect,
    /// Render to this file, as fast as possible, instead of playing.
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// Write a trace of every thread, to open in Perfetto.
    #[arg(long, value_name = "JSON")]
    trace: Option<PathBuf>,
}

fn main() -> ExitCode {
    run(&Options::parse()).map_or_else(
        |error| {
            eprintln!("plaza: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(options: &Options) -> Result<()> {
    let (build, config) = (options.scene.load()?, options.scene.config());
    let build = |engine: &mut Engine| options.inspector.start(engine).and_then(|()| build(engine));
    let is_watched = options.inspector.inspect && options.out.is_none();
    let seconds = options.scene.seconds.unwrap_or(if is_watched { 1e6 } else { 20.0 });
    let trace = options.trace.as_ref().map(|_| Trace::start()).transpose()?;
    let live = options.out.is_none().then(|| Engine::new(config.clone())).transpose()?;
    match if is_watched { live } else { live.and_then(with_device) } {
        Some(engine) => play(engine, build, seconds)?,
        None => render(
            config,
            build,
            seconds,
            options.out.as_deref().unwrap_or(Path::new("plaza.wav")),
        )?,
    }
    if let Some((trace, path)) = trace.zip(options.trace.as_ref()) {
        let written =
            std::fs::File::create(path).map_err(Error::from).and_then(|file| trace.finish(file));
        written.map_err(|error| error.in_file(path.display()))?;
    }
    Ok(())
}

fn with_device(mut engine: Engine) -> Option<Engine> {
    engine.update(0.0);
    report_events(&mut engine, &mut Vec::new());
    engine.audio().device_name().is_some().then_some(engine)
}

fn report_events(engine: &mut Engine, events: &mut Vec<EngineEvent>) {
    engine.drain_events(events);
    for event in events.drain(..) {
        match event {
            EngineEvent::Audio(AudioEvent::DeviceOpened { name, .. }) => {
                eprintln!("playing on {name}")
            }
            EngineEvent::Audio(AudioEvent::DeviceLost { error, .. }) => eprintln!("{error}"),
            _ => {}
        }
    }
}

fn play(
    mut engine: Engine,
    build: impl FnOnce(&mut Engine) -> Result<Plaza>,
    seconds: f64,
) -> Result<()> {
    let mut plaza = build(&mut engine)?;
    let (mut meter, mut events, mut last) = (Meter::default(), Vec::new(), Instant::now());
    while engine.time().elapsed().as_f64() < seconds {
        std::thread::sleep(Duration::from_secs_f32(FRAME).saturating_sub(last.elapsed()));
        let now = Instant::now();
        let dt = now - std::mem::replace(&mut last, now);
        plaza.advance(&mut engine, dt.as_secs_f32());
        engine.update(dt);
        report_events(&mut engine, &mut events);
        meter.show(&engine);
    }
    meter.finish(&engine);
    Ok(())
}

fn render(
    config: EngineConfig,
    build: impl FnOnce(&mut Engine) -> Result<Plaza>,
    seconds: f64,
    path: &Path,
) -> Result<()> {
    let (mut engine, mut mixer) = Engine::offline(config)?;
    let format = mixer.format();
    let mut wav = WavWriter::create(path, format)?;
    let mut plaza = build(&mut engine)?;
    let (mut meter, mut events, mut samples, started) =
        (Meter::default(), Vec::new(), Vec::new(), Instant::now());
    let (end, mut peak) = (Seconds::from(seconds), 0.0_f32);
    while engine.time().elapsed() < end {
        plaza.advance(&mut engine, FRAME);
        engine.update(FRAME);
        report_events(&mut engine, &mut events);
        let frames =
            (engine.time().elapsed().min(end) - mixer.time().elapsed()).to_frames(format.rate_hz());
        samples.resize(frames as usize * format.channels(), 0.0);
        mixer.render(&mut samples);
        peak = samples.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
        wav.write(&samples)?;
        meter.show(&engine);
    }
    wav.finish()?;
    meter.finish(&engine);
    let speed = seconds / started.elapsed().as_secs_f64();
    println!(
        "wrote {}: {seconds} s, peak {peak:.2}, {speed:.1} times faster than real time",
        path.display()
    );
    Ok(())
}

/// The live counts, averaged over each second.
#[derive(Default)]
struct Meter {
    frames: u32,
    frame_time: Seconds,
    /// The game's and the mixer's times at the last line.
    last: (Seconds, Seconds, Seconds),
}

impl Meter {
    fn show(&mut self, engine: &Engine) {
        let (stats, now) = (engine.stats(), engine.time().elapsed());
        self.frames += 1;
        self.frame_time += stats.frame_time;
        if now - self.last.0 < Seconds::from(1.0) {
            return;
        }
        let audio = stats.audio;
        let load = (audio.mixer_time - self.last.1).as_f64()
            / (audio.rendered - self.last.2).as_f64().max(1e-9);
        eprint!(
            "{:4.0} s  {} characters  {} sources  {:4} virtual  {:3} real  main thread {:5.2} ms a frame  mixer {:4.1}% of a core{}",
            now.as_f64(),
            stats.animation.characters,
            audio.sources,
            audio.virtual_voices,
            audio.real_voices,
            self.frame_time.as_f64() * 1e3 / f64::from(self.frames),
            load * 100.0,
            if std::io::stderr().is_terminal() { "\r" } else { "\n" },
        );
        *self = Self { last: (now, audio.mixer_time, audio.rendered), ..Self::default() };
    }

    fn finish(self, engine: &Engine) {
        let audio = engine.stats().audio;
        let worst = audio.worst_render_time.as_f64() * 1e3;
        eprintln!(
            "\n{} late starts, {} underruns, longest render {worst:.2} ms",
            audio.late_starts, audio.underruns
        );
    }
}
