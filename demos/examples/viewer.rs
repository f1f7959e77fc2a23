//! Shows any model: pick two clips, blend them, and see and hear their markers. Drag to turn it.
//!
//! `cargo run --release -p foley-demos --example viewer -- MODEL`

use std::path::{Path, PathBuf};

use clap::Parser;
use foley::animation::{
    self, Blend, Clip, Controller, CurveClip, Face, Layer, MarkerId, Model, Pose, Retarget, Side,
    Springs, State,
};
use foley::audio::{Cue, Sound};
use foley::{Engine, EngineConfig, EngineEvent, Transform};
use macroquad::prelude::*;

use foley_demos::window::panel::{AMBER, Panel};
use foley_demos::window::skinned::Skinned;
use foley_demos::window::stage::{self, Outcome, Stage, View};

/// Shows a model's clips, blends two of them, and sounds their footfalls.
#[derive(Parser)]
struct Options {
    /// A glTF, VRM, FBX, BVH or baked file.
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/humanoid.glb"), hide_default_value = true)]
    model: PathBuf,
    /// Another humanoid, whose clips are retargeted and shown instead.
    #[arg(long, value_name = "MODEL")]
    clips: Option<PathBuf>,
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
    let (mut pair, humanoid) = (model.clone(), model.humanoid());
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

/// The model, with its meshes if they can be read, and at least one clip.
fn load(options: &Options) -> foley::Result<Model> {
    let mut model = Model::options()
        .meshes(true)
        .load(&options.model)
        .or_else(|error| Model::load(&options.model).inspect(|_| eprintln!("{error}")))?;
    let mut warnings = model.warnings().to_vec();
    if let Some(path) = &options.clips {
        let (refitted, bindings) = model.retarget_all(&Retarget::new(&Model::load(path)?))?;
        warnings.extend(bindings.iter().take(1).flat_map(|it| it.warnings()).cloned());
        model = refitted;
    }
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    if model.clips().is_empty() {
        model.add_clip(&CurveClip::new("rest", []))?;
    }
    Ok(model)
}

/// Brings a pose to a person's size, over the middle of the stage however far it has walked.
fn placement(hips: Option<[f32; 3]>, size: f32) -> Transform {
    let scale = if (0.7..2.5).contains(&size) { 1.0 } else { 1.75 / size };
    let hips = Vec3::from(hips.unwrap_or_default()) * vec3(scale, 0.0, scale);
    Transform::at((hips.clamp_length_max(0.5) - hips).to_array()).with_scale([scale; 3])
}

/// The longest side of the meshes at rest, or else of the bones.
fn size_of_model(model: &Model) -> f32 {
    let rest = Pose::new(model.skeleton());
    let corners = model.meshes().iter().filter_map(|mesh| mesh.bounds(&rest)).flatten();
    let bones = Vec::from_iter(model.humanoid().bones().filter_map(|(_, at)| rest.position(at)));
    let points = corners.chain(bones).map(|it| (Vec3::from(it), Vec3::from(it)));
    let bounds = points.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    bounds
        .map(|(low, high)| (high - low).max_element())
        .filter(|it| *it > 0.0)
        .unwrap_or(model.skeleton().size())
}

async fn run(options: Options) -> Outcome {
    let model = load(&options)?;
    let (clips, last) = (model.clips(), model.clips().len() - 1);
    let meshes = Skinned::new(&model, options.model.parent().unwrap_or(Path::new("")));
    let mut meshes = meshes.inspect_err(|error| eprintln!("drawing bones only: {error}")).ok();
    let (stage, mut panel, mut engine) =
        (Stage::new()?, Panel::new()?, Engine::new(EngineConfig::default())?);
    let footstep =
        Cue::new(&Sound::from_bytes(include_bytes!("../../assets/sounds/step_1.wav"))?).volume(2.0);

    let (size, hips) = (size_of_model(&model), model.humanoid().joint(animation::Bone::Hips));
    let (mut springs, mut face) = (Springs::new(&model), Face::new(&model));
    let named = |word| {
        clips.iter().position(|clip| clip.name().to_lowercase().starts_with(word)).unwrap_or(0)
    };
    let (mut chosen, mut playing) = ([named("walk"), named("run")], None);
    let (mut hero, mut mix, mut speed, mut turn) = (Default::default(), 0.0, 1.0, 0.8);
    let (mut events, mut flashes) = (Vec::new(), Vec::<(Vec3, f64)>::new());
    loop {
        if playing.replace(chosen) != Some(chosen) {
            engine.despawn(hero);
            hero = engine
                .spawn(blend_of(&model, chosen.map(|index| &clips[index]))?, Transform::IDENTITY);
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
        let seconds = get_frame_time().min(0.1);
        engine.update(seconds);

        let (now, mut clips_playing) = (engine.time().elapsed().as_f64(), Vec::new());
        engine.drain_events(&mut events);
        let Some(animator) = engine.animation().animator(hero) else { return Ok(()) };
        let mut pose = animator.pose().clone();
        face.apply(&mut pose);
        model.apply_constraints(&mut pose);
        springs.update(&mut pose, seconds * speed);
        let body = placement(hips.and_then(|hips| pose.position(hips)), size);
        pose.set_placement(body);
        for event in events.drain(..) {
            if let EngineEvent::Animation(animation::AnimationEvent::Marker(marker)) = event {
                flashes.extend(
                    marker
                        .joint
                        .and_then(|joint| pose.world_position(joint))
                        .map(|at| (at.into(), now)),
                );
            }
        }
        flashes.retain(|(_, since)| now - since < 0.6);

        stage.draw(&view);
        stage::draw_shadow(Vec3::ZERO, 0.7);
        match &mut meshes {
            Some(meshes) => {
                meshes.face = Some(face.clone());
                meshes.draw(&view, [(&pose, body.to_matrix(), BLANK)].into_iter())
            }
            None => foley_demos::window::skinned::draw_bones(&pose, WHITE),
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
