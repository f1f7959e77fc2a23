//! The hidden node that runs foley's frame, after the game's own scripts.

use std::collections::BTreeSet;

use foley::animation::GroundQuery;
use foley::audio::{AudioConfig, Format};
use foley::{EngineConfig, EngineEvent};
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{AudioServer, Engine};
use godot::obj::bounds::DeclUser;
use godot::obj::{Bounds, GdMut};
use godot::prelude::*;

use crate::nodes::{self, FoleyBankLoader, FoleyCharacter, FoleyListener, FoleyPortal};
use crate::output::Output;
use crate::stage::{self, Stage};
use crate::{library, log, settings};

/// Runs foley. The add-on makes the only one.
#[derive(GodotClass)]
#[class(no_init, base = Node)]
struct FoleyDriver {
    output: Output,
    events: Vec<EngineEvent>,
}

pub fn start() {
    let tree = Engine::singleton().get_main_loop().and_then(|it| it.try_cast::<SceneTree>().ok());
    let Some(mut root) = tree.and_then(|tree| tree.get_root()) else { return };
    let Some(output) = log::checked(open_stage()) else { return };
    let player = output.player.clone();
    let mut driver = Gd::from_object(FoleyDriver { output, events: Vec::new() }).upcast::<Node>();
    driver.set_name("Foley");
    driver.set_process_mode(ProcessMode::ALWAYS);
    driver.set_process_priority(i32::MAX);
    driver.set_physics_process_priority(i32::MAX);
    driver.add_child(&player);
    root.add_child_ex(&driver).internal(InternalMode::FRONT).done();
}

fn open_stage() -> foley::Result<Output> {
    let server = AudioServer::singleton();
    let format = Format::new(server.get_mix_rate() as u32, 2)?;
    let config = EngineConfig::default().audio(AudioConfig::default().format(format));
    // The movie writer mixes each frame's sound as it is drawn, however long that takes.
    let (engine, mut mixer) = match Engine::singleton().get_write_movie_path().is_empty() {
        true => foley::Engine::detached(config)?,
        false => foley::Engine::offline(config)?,
    };
    mixer.set_output_latency(server.get_output_latency());
    stage::open(engine, settings::GAME_BUS.get())?;
    Ok(Output::new(mixer, &settings::OUTPUT_BUS.get()))
}

fn cast<T: GodotClass>(ids: &BTreeSet<InstanceId>) -> Vec<Gd<T>> {
    ids.iter().filter_map(|id| Gd::try_from_instance_id(*id).ok()).collect()
}

fn each<T: GodotClass + Bounds<Declarer = DeclUser>>(
    nodes: &mut [Gd<T>],
    mut work: impl FnMut(&mut T),
) {
    nodes.iter_mut().for_each(|node| work(&mut node.bind_mut()));
}

/// Letting go of a node costs calls to the system, so each is held for the whole of a pass.
fn bind_all(nodes: &mut [Gd<FoleyCharacter>]) -> Vec<GdMut<'_, FoleyCharacter>> {
    nodes.iter_mut().map(Gd::bind_mut).collect()
}

/// A physics tick in real time, which is what foley's clock counts.
fn tick_seconds() -> f64 {
    1.0 / f64::from(Engine::singleton().get_physics_ticks_per_second())
}

fn find_ground(rays: &mut [GroundQuery], characters: &[GdMut<FoleyCharacter>]) {
    let grounded = characters.iter().filter_map(|character| character.ground());
    let grounds = std::collections::HashMap::<_, _>::from_iter(grounded);
    for ray in rays {
        if let Some(ground) = grounds.get(&ray.character()) {
            ground.answer(ray);
        }
    }
}

impl FoleyDriver {
    /// Handlers are free to call the add-on, so the stage is let go of first.
    fn emit_signals(&mut self) {
        stage::with(|stage| stage.engine.drain_events(&mut self.events));
        for event in self.events.drain(..) {
            match event {
                EngineEvent::Audio(event) => _ = nodes::emit_audio_signal(event),
                EngineEvent::Animation(event) => _ = nodes::emit_animation_signal(event),
                _ => {}
            }
        }
    }
}

fn step(stage: &mut Stage) {
    let mut nodes = cast(&stage.characters);
    let mut characters = bind_all(&mut nodes);
    stage.set_time_scale(Engine::singleton().get_time_scale() as f32);
    characters.iter_mut().for_each(|character| character.prepare(stage));
    stage.engine.step(tick_seconds());
    characters.iter_mut().for_each(|character| character.travel(stage));
    stage.engine.find_ground(|rays| find_ground(rays, &characters));
}

fn present(stage: &mut Stage) {
    each(&mut cast::<FoleyBankLoader>(&stage.banks), |bank| bank.refresh(stage));
    if std::mem::take(&mut stage.rooms_changed) {
        each(&mut cast::<FoleyPortal>(&stage.portals), |portal| portal.rebuild(stage));
    }
    each(&mut cast::<FoleyListener>(&stage.listeners), |listener| listener.follow(stage));
    let mut nodes = cast(&stage.characters);
    let mut characters = bind_all(&mut nodes);
    characters.iter_mut().for_each(|character| character.prepare(stage));
    stage.engine.present(Engine::singleton().get_physics_interpolation_fraction() * tick_seconds());
    characters.iter_mut().for_each(|character| character.show(stage));
    stage.report_bad_values();
}

#[godot_api]
impl INode for FoleyDriver {
    fn exit_tree(&mut self) {
        self.output.close();
    }

    fn physics_process(&mut self, _: f64) {
        stage::with(step);
        self.emit_signals();
    }

    fn process(&mut self, _: f64) {
        library::look();
        stage::with(present);
        self.emit_signals();
    }
}
