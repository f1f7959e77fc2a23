//! Gets any rigged model and any folder of sounds ready for the plaza.

use std::path::Path;

use foley::animation::{
    Blend, Bone, ClipId, Controller, Humanoid, JointId, Layer, LayerId, Marker, MarkerId, Model,
    ParamId, Side, State,
};
use foley::audio::Sound;
use foley::{Error, ErrorKind, Result};

/// A model's controller, and the ids that the scene drives it by.
pub struct Rig {
    pub controller: Controller,
    /// 0 is a walk and 1 a run.
    pub pace: ParamId<f32>,
    pub wave: LayerId,
    pub step: MarkerId,
    /// Makes the model about a person's size.
    pub scale: f32,
}

impl Rig {
    pub fn new(mut model: Model) -> Result<Self> {
        let (walk, walk_name) = pick_clip(&mut model, &["walk", "walk_loop", "walking_a"], 0)?;
        let (run, run_name) = pick_clip(&mut model, &["run", "jog_fwd_loop", "running_a"], 1)?;
        let (_, wave_name) = pick_clip(&mut model, &["wave", "interact", "cheer"], 2)?;

        let humanoid = Humanoid::guess(model.skeleton());
        let feet: Vec<JointId> = [Side::Left, Side::Right]
            .into_iter()
            .filter_map(|side| humanoid.joint(Bone::Foot(side)))
            .collect();
        let step = MarkerId::named("step");
        for clip in [walk, run] {
            mark_steps(&mut model, clip, &feet)?;
        }

        let nodes = model.skeleton().joints();
        let arm = [Bone::Shoulder(Side::Right), Bone::UpperArm(Side::Right)]
            .into_iter()
            .find_map(|bone| humanoid.joint(bone));
        let names = arm
            .map(|joint| &nodes[joint.index()])
            .into_iter()
            .chain(&nodes[nodes.len() / 2..])
            .map(|node| node.name());
        let mut wave = Layer::new("wave").weight(0.0).state(State::new("wave", wave_name.as_str()));
        if let Some(joint) = names.into_iter().find(|name| model.joint(name).is_ok()) {
            wave = wave.mask(joint);
        }
        let stride = Blend::line("pace", [(0.0, walk_name.as_str()), (1.0, run_name.as_str())]);
        let legs = Layer::new("legs").state(State::new("stride", stride));
        let controller =
            Controller::builder().float("pace", 0.0).layer(legs).layer(wave).build(&model)?;

        let size = model.skeleton().size();
        let scale = if size > 2.5 { 1.75 / size } else { 1.0 };
        Ok(Self {
            pace: controller.param("pace")?,
            wave: controller.layer("wave")?,
            controller,
            step,
            scale,
        })
    }
}

/// The clip with one of these names, else one whose name holds the first, else any.
fn pick_clip(model: &mut Model, names: &[&str], fallback: usize) -> Result<(ClipId, String)> {
    let clips = model.clips();
    let named = |name: &&str| clips.iter().find(|clip| clip.name().eq_ignore_ascii_case(name));
    let alike = || clips.iter().find(|clip| clip.name().to_lowercase().contains(names[0]));
    let clip =
        names.iter().find_map(named).or_else(alike).or(clips.get(fallback)).or(clips.first());
    let clip = clip.ok_or_else(|| Error::new(ErrorKind::NotFound, "the model has no clips"))?;
    let (id, name) = (clip.id(), clip.name().to_owned());
    if model.clip(&name).is_ok() {
        return Ok((id, name));
    }
    // A controller goes by names, and this one is shared.
    let name = format!("plaza {}", names[0]);
    Ok((model.bind_clip(&name, &model.clone(), id)?.clip(), name))
}

/// Marks the footfalls, or two even steps where none can be found.
fn mark_steps(model: &mut Model, id: ClipId, feet: &[JointId]) -> Result<()> {
    let unmarked = |model: &Model| {
        model.get(id).filter(|clip| clip.markers().is_empty()).map(|clip| clip.duration().as_f64())
    };
    if !feet.is_empty() && unmarked(model).is_some() {
        model.find_footfalls(id, "step", feet)?;
    }
    if let Some(seconds) = unmarked(model) {
        for phase in [0.25, 0.75] {
            model.add_marker(id, Marker::new("step", seconds * phase))?;
        }
    }
    Ok(())
}

pub struct Sounds {
    pub steps: Vec<Sound>,
    pub loops: Vec<Sound>,
}

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(&include_bytes!(concat!("../../../assets/sounds/", $name, ".wav"))[..]),*]
            .into_iter()
            .map(Sound::from_bytes)
            .collect::<Result<_>>()?
    };
}

impl Sounds {
    pub fn built_in() -> Result<Self> {
        let steps = built_in!("step_1", "step_2", "step_3", "step_4");
        Ok(Self {
            steps,
            loops: built_in!("fountain", "birds", "crickets", "wind", "chimes", "murmur"),
        })
    }

    /// Every sound in a folder. Those named for steps, or else the shortest, are the footsteps.
    pub fn load(folder: &Path) -> Result<Self> {
        let in_folder = |error: Error| error.in_file(folder.display());
        let entries = std::fs::read_dir(folder).map_err(|error| in_folder(error.into()))?;
        let mut paths: Vec<_> =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        paths.sort();
        let load = |path| Sound::load(path).inspect_err(|error| eprintln!("skipped {error}")).ok();
        let sounds: Vec<Sound> =
            paths.iter().filter_map(load).filter(|sound| sound.frames() > 0).collect();
        let shortest = sounds.iter().min_by_key(|sound| sound.duration());
        let shortest = shortest
            .ok_or_else(|| in_folder(Error::new(ErrorKind::NotFound, "there is no sound in it")))?;

        let only = |keep: &dyn Fn(&Sound) -> bool, or_else: &[Sound]| {
            let kept: Vec<Sound> = sounds.iter().filter(|sound| keep(sound)).cloned().collect();
            if kept.is_empty() { or_else.to_vec() } else { kept }
        };
        let is_step = |sound: &Sound| {
            let name = Path::new(sound.name())
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            (name.contains("step") || name.contains("land")) && sound.duration().as_f32() < 1.0
        };
        // A very short sound would loop as a buzz.
        let loops = only(&|sound| sound.duration().as_f32() >= 1.0, &sounds);
        Ok(Self { steps: only(&is_step, std::slice::from_ref(shortest)), loops })
    }
}

pub const HUMANOID: &[u8] = include_bytes!("../../../assets/humanoid.glb");

pub fn built_in_model() -> Result<Model> {
    Model::from_bytes(HUMANOID)
}
