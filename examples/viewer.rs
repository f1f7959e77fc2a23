//! Shows any glTF: pick two clips, blend them, and see and hear their markers. Drag to turn it.
//!
//! `cargo run --release --example viewer -- MODEL`

#[path = "support/panel.rs"]
mod panel;
#[path = "support/skinned.rs"]
mod skinned;
#[allow(dead_code, reason = "one model is always in sight")]
#[path = "support/stage.rs"]
mod stage;

use std::path::{Path, PathBuf};

use clap::Parser;
use foley::animation::{
    self, Blend, Clip, Controller, Humanoid, Layer, MarkerId, Model, Side, State,
};
use foley::audio::{Cue, Sound};
use foley::{Engine, EngineConfig, EngineEvent, Transform};
use macroquad::prelude::*;

use panel::{AMBER, Panel};
use skinned::Skinned;
use stage::{Outcome, Stage, View};

/// Shows a model's clips, blends two of them, and sounds their footfalls.
#[derive(Parser)]
struct Options {
    /// A glTF or GLB file.
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb"), hide_default_value = true)]
    model: PathBuf,
    /// Close after this long.
    #[arg(long)]
    seconds: Option<f64>,
    /// Save the last frame to this file.
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
}

fn main() {
    stage::open("foley: the viewer", run(Options::parse()));
}

/// Blends two clips, with their footfalls marked. They are copied under names of our own, since a
/// file's may be missing or shared.
fn blend_of(model: &Model, clips: [&Clip; 2]) -> foley::Result<Controller> {
    let (mut pair, humanoid) = (model.clone(), Humanoid::guess(model.skeleton()));
    let legs = [Side::Left, Side::Right]
        .into_iter()
        .filter_map(|side| humanoid.leg(model.skeleton(), side).ok());
    let feet: Vec<_> = legs.map(|leg| leg.end()).collect();
    let mut names = [("viewer 1", clips[0]), ("viewer 2", clips[1])];
    for (name, clip) in &mut names {
        match model.clip(clip.name()) {
            Ok(_) => *name = clip.name(),
            Err(_) => _ = pair.bind_clip(name, model, clip.id())?,
        }
        let clip = pair.clip(name)?;
        if pair.get(clip).is_some_and(|clip| clip.markers().is_empty()) && !feet.is_empty() {
            pair.find_footfalls(clip, "step", &feet)?;
        }
    }
    let blend = State::new("blend", Blend::line("mix", [(0.0, names[0].0), (1.0, names[1].0)]));
    Controller::builder().float("mix", 0.0).layer(Layer::new("base").state(blend)).build(&pair)
}

async fn run(options: Options) -> Outcome {
    let model = Model::load(&options.model)?;
    let clips = model.clips();
    let last = clips
        .len()
        .checked_sub(1)
        .ok_or_else(|| format!("{}: it has no clips", options.model.display()))?;
    let meshes = Skinned::new(
        &std::fs::read(&options.model)?,
        options.model.parent().unwrap_or(Path::new("")),
    );
    let mut meshes = meshes.inspect_err(|error| eprintln!("drawing bones only: {error}")).ok();
    let (stage, mut panel, mut engine) =
        (Stage::new()?, Panel::new()?, Engine::new(EngineConfig::default())?);
    let footstep =
        Cue::new(&Sound::from_bytes(include_bytes!("../assets/sounds/step_1.wav"))?).volume(2.0);

    let size = model.skeleton().size();
    let body = Transform::IDENTITY.with_scale([if size > 2.5 { 1.75 / size } else { 1.0 }; 3]);
    let named = |word| {
        clips.iter().position(|clip| clip.name().to_lowercase().starts_with(word)).unwrap_or(0)
    };
    let (mut chosen, mut playing) = ([named("walk"), named("run")], None);
    let (mut hero, mut mix, mut speed, mut turn) = (Default::default(), 0.0, 1.0, 0.8);
    let (mut events, mut flashes) = (Vec::new(), Vec::<(Vec3, f64)>::new());
    loop {
        if playing.replace(chosen) != Some(chosen) {
            engine.despawn(hero);
            hero = engine.spawn(blend_of(&model, chosen.map(|index| &clips[index]))?, body);
            engine.on_marker(hero, MarkerId::named("step"), footstep.clone());
        }
        let Some(controller) =
            engine.animation().animator(hero).map(|animator| animator.controller().clone())
        else {
            return Ok(());
        };
        engine.animation_mut().set_param(hero, controller.param("mix")?, mix);
        engine.animation_mut().set_time_scale(hero, speed);
        turn += 3.0 * panel.drag().x;
        let rotation = Quat::from_euler(EulerRot::YXZ, turn, -0.2, 0.0);
        let view = View { eye: rotation * vec3(-0.4, 0.0, 4.4) + Vec3::Y * 0.95, rotation };
        engine
            .audio_mut()
            .set_listener(0, Transform::at(view.eye.to_array()).with_rotation(rotation.to_array()));
        engine.update(get_frame_time().min(0.1));

        let (now, mut clips_playing) = (engine.time().elapsed().as_f64(), Vec::new());
        engine.drain_events(&mut events);
        let Some(animator) = engine.animation().animator(hero) else { return Ok(()) };
        for event in events.drain(..) {
            if let EngineEvent::Animation(animation::AnimationEvent::Marker(marker)) = event {
                flashes.extend(
                    marker
                        .joint
                        .and_then(|joint| animator.pose().world_position(joint))
                        .map(|at| (at.into(), now)),
                );
            }
        }
        flashes.retain(|(_, since)| now - since < 0.6);

        stage.draw(&view);
        stage::draw_shadow(Vec3::ZERO, 0.7);
        match &mut meshes {
            Some(meshes) => {
                meshes.draw(&view, [(animator.pose(), body.to_matrix(), BLANK)].into_iter())
            }
            None => skinned::draw_bones(animator.pose(), WHITE),
        }
        for &(position, since) in &flashes {
            view.mark(position, 0.12, Color { a: 1.0 - (now - since) as f32 / 0.6, ..AMBER });
        }

        panel.begin("foley viewer");
        for (label, index) in ["First", "Second"].into_iter().zip(&mut chosen) {
            let share = panel.slider(
                label,
                &format!("{index} {:.20}", clips[*index].name()),
                *index as f32 / last.max(1) as f32,
            );
            *index = share.map_or(*index, |share| (share * last as f32).round() as usize);
        }
        mix = panel.slider("Blend", &format!("{:.0}%", mix * 100.0), mix).unwrap_or(mix);
        speed = panel
            .slider("Speed", &format!("{speed:.2}"), speed / 2.0)
            .map_or(speed, |share| 2.0 * share);
        animator.playing(&mut clips_playing);
        for (playing, clip) in clips_playing
            .iter()
            .filter_map(|playing| Some((playing, animator.model().get(playing.clip)?)))
        {
            panel.gap();
            let share = |time: foley::Seconds| time.as_f32() / clip.duration().as_f32().max(1e-6);
            let bar = panel.meter(
                &format!("{:.20}", clip.name()),
                &format!("{} markers", clip.markers().len()),
                share(playing.playhead),
            );
            clip.markers().iter().for_each(|marker| {
                draw_rectangle(
                    bar.x + bar.w * share(marker.time()) - 1.0,
                    bar.y - 3.0,
                    3.0,
                    10.0,
                    WHITE,
                )
            });
        }
        if stage::is_over(now, options.seconds, options.screenshot.as_deref()) {
            return Ok(());
        }
        next_frame().await;
    }
}
