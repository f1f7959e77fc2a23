//! The plaza, drawn. The camera is the listener: drag to look about.
//!
//! `cargo run --release -p foley-demos --example window`

use std::path::{Path, PathBuf};

use clap::Parser;
use foley::animation::Detail;
use foley::audio::SourceState;
use foley::transform::NodeId;
use foley::{Engine, Seconds, Transform};
use macroquad::prelude::*;

use foley_demos::plaza::{cast, options, scene::Plaza};
use foley_demos::window::panel::{AMBER, Panel};
use foley_demos::window::skinned::Skinned;
use foley_demos::window::stage::{self, Outcome, Stage, View};

const VIRTUAL: Color = Color::new(0.35, 0.85, 1.0, 1.0);
const UNHEARD: Color = Color::new(0.6, 0.58, 0.68, 1.0);

/// Shows the plaza in a window, and plays it on the sound device.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    scene: options::Options,
    #[command(flatten)]
    inspector: foley_demos::inspect::Inspect,
    /// Save the last frame to this file.
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
}

fn main() {
    stage::open("foley: the plaza", run(Options::parse()));
}

async fn run(options: Options) -> Outcome {
    let mut engine = Engine::new(options.scene.config())?;
    options.inspector.start(&mut engine)?;
    let mut plaza = options.scene.load()?(&mut engine)?;
    let (loader, path) =
        (foley::animation::Model::options().meshes(true), options.scene.model.as_deref());
    let model = path.map_or_else(|| loader.from_bytes(cast::HUMANOID), |path| loader.load(path));
    let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
    let meshes = model.map_err(Into::into).and_then(|model| Skinned::new(&model, folder));
    let mut meshes = meshes.inspect_err(|error| eprintln!("drawing bones only: {error}")).ok();
    let (stage, mut panel) = (Stage::new()?, Panel::new()?);

    // The camera rides above the stroller's head, and takes over the listening.
    let camera = engine.transforms_mut().add(plaza.listener, Transform::IDENTITY);
    engine.attach_listener(0, camera);
    let (mut look, mut caps, mut load) = (vec2(0.55, -0.14), [64, 1_024], Load::default());
    loop {
        let dt = get_frame_time().min(0.5);
        look = (look + panel.drag()).clamp(vec2(f32::MIN, -0.6), vec2(f32::MAX, -0.02));
        let turn = Quat::from_euler(EulerRot::YXZ, look.x, look.y, 0.0);
        engine
            .transforms_mut()
            .set_local(camera, Transform::at([0.0, 1.3, 0.0]).with_rotation(turn.to_array()));
        plaza.advance(&mut engine, dt);
        engine.transforms_mut().sync();
        let head = engine.transforms().world(camera).unwrap_or_default();
        let view = View { eye: head.translation.into(), rotation: Quat::from_array(head.rotation) };
        for walker in &plaza.walkers {
            let position = position_of(&engine, walker.node);
            let detail = if position.distance(view.eye) < 40.0 {
                Detail::FULL
            } else {
                Detail::FULL.every(2)
            };
            engine.set_seen(walker.character, view.sees(position).then_some(detail));
        }
        engine.update(dt);

        stage.draw(&view);
        draw_crowd(&engine, &plaza, &view, meshes.as_mut());
        draw_sources(&engine, &plaza, &view);
        show_controls(&mut panel, &mut engine, &mut plaza, &mut caps);
        load.show(&mut panel, &engine);
        if stage::is_over(
            engine.time().elapsed().as_f64(),
            options.scene.seconds,
            options.screenshot.as_deref(),
        ) {
            return Ok(());
        }
        next_frame().await;
    }
}

fn position_of(engine: &Engine, node: NodeId) -> Vec3 {
    engine.transforms().world_position(node).unwrap_or_default().into()
}

fn draw_crowd(engine: &Engine, plaza: &Plaza, view: &View, meshes: Option<&mut Skinned>) {
    let seen = plaza
        .walkers
        .iter()
        .zip(0..)
        .filter(|(walker, _)| view.sees(position_of(engine, walker.node)));
    seen.clone().for_each(|(walker, _)| stage::draw_shadow(position_of(engine, walker.node), 0.55));
    let characters = seen.filter_map(|(walker, index): (_, u16)| {
        let clothes = macroquad::color::hsl_to_rgb((f32::from(index) * 0.618).fract(), 0.65, 0.42);
        Some((
            engine.animation().pose(walker.character)?,
            engine.transforms().world_matrix(walker.node)?,
            clothes,
        ))
    });
    match meshes {
        Some(meshes) => meshes.draw(view, characters),
        None => characters
            .for_each(|(pose, _, colour)| foley_demos::window::skinned::draw_bones(pose, colour)),
    }
    let iron = Color::new(0.17, 0.15, 0.2, 1.0);
    for &lantern in &plaza.lanterns {
        let (light, hook) = (
            position_of(engine, lantern),
            position_of(engine, engine.transforms().parent(lantern).unwrap_or(lantern)),
        );
        draw_cube(vec3(hook.x, hook.y / 2.0, hook.z + 0.5), vec3(0.07, hook.y, 0.07), None, iron);
        draw_cube(hook + Vec3::Z * 0.25, vec3(0.05, 0.05, 0.55), None, iron);
        draw_line_3d(hook, light, iron);
        draw_sphere(light, 0.16, None, Color::new(1.0, 0.95, 0.8, 1.0));
    }
}

fn draw_sources(engine: &Engine, plaza: &Plaza, view: &View) {
    for &source in &plaza.sources {
        let Some(position) =
            engine.audio().position(source).map(Vec3::from).filter(|&at| view.sees(at))
        else {
            continue;
        };
        let (size, colour) = match engine.audio().state(source) {
            Some(SourceState::Real) => (0.09, AMBER),
            Some(SourceState::Virtual) => (0.08, VIRTUAL),
            _ => (0.08, Color { a: 0.7, ..UNHEARD }),
        };
        // Those that pass close by must not fill the screen.
        view.mark(position, size * (position.distance(view.eye) / 5.0).min(1.0), colour);
    }
}

fn show_controls(
    panel: &mut Panel,
    engine: &mut Engine,
    plaza: &mut Plaza,
    [real, ranked]: &mut [usize; 2],
) {
    panel.begin("foley");
    let mut count = |name, count: usize, most: f32| {
        let share = panel.slider(name, &count.to_string(), (count as f32 / most).sqrt());
        share.map_or(count, |share| (share * share * most) as usize)
    };
    (*real, *ranked) = (count("Real cap", *real, 512.0), count("Virtual cap", *ranked, 4_096.0));
    plaza.set_crowd(engine, count("Characters", plaza.walkers.len(), 10_000.0));
    engine.audio_mut().set_real_voices(*real);
    engine.audio_mut().set_virtual_voices(*ranked);

    let (audio, crowd) = (engine.stats().audio, engine.stats().animation);
    panel.gap();
    panel.row("◆ Real voices", &audio.real_voices.to_string(), Some(AMBER));
    panel.row(
        "◆ Virtual voices",
        &(audio.virtual_voices - audio.real_voices).to_string(),
        Some(VIRTUAL),
    );
    panel.row(
        "◆ Out of earshot",
        &audio.sources.saturating_sub(audio.virtual_voices).to_string(),
        Some(UNHEARD),
    );
    panel.row(
        "Seen, heard, neither",
        &format!("{}, {}, {}", crowd.full + crowd.reduced, crowd.heard, crowd.time_only),
        None,
    );
    let level = 20.0
        * engine.audio().meter(engine.audio().master()).unwrap_or_default().peak.max(1e-3).log10();
    let output =
        if engine.audio().device_name().is_some() { "Output" } else { "Output (no device)" };
    panel.meter(output, &format!("{level:.0} dB"), 1.0 + level / 60.0);
    panel.gap();
}

/// The time of each stage, smoothed so that it can be read.
#[derive(Default)]
struct Load {
    millis: [f32; 5],
    mixer: f32,
    last: (Seconds, Seconds),
}

impl Load {
    fn show(&mut self, panel: &mut Panel, engine: &Engine) {
        let stats = engine.stats();
        let stages = [
            ("Step characters", stats.animation.step_time),
            ("Pose characters", stats.animation.present_time),
            ("Transforms", stats.transform_time),
            ("Schedule footsteps", stats.marker_time),
            ("Cull sources", stats.audio.update_time),
        ];
        for ((name, time), millis) in stages.into_iter().zip(&mut self.millis) {
            *millis += (time.as_f32() * 1e3 - *millis) * 0.2;
            panel.row(name, &format!("{millis:.2} ms"), None);
        }
        let now = (stats.audio.mixer_time, stats.audio.rendered);
        if now.1 - self.last.1 > Seconds::from(0.5) {
            self.mixer = (now.0 - self.last.0).as_f32() / (now.1 - self.last.1).as_f32();
            self.last = now;
        }
        panel.row("Mixer thread", &format!("{:.1}% of a core", self.mixer * 100.0), None);
    }
}
