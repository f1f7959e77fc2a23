//! `foley pose`

use std::path::PathBuf;

use foley::animation::{
    self, Animator, CurveAnimator, Joint, JointId, Mesh, ModelOptions, Play, Scratch, Skeleton,
    Target, Wrap,
};
use foley::transform::Transforms;
use foley::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use crate::reading::Reading;
use crate::{bake, number_in, obj, output, terminal};

/// Prints every node's world matrix and morph weights at one moment of a clip, as JSON.
#[derive(clap::Args)]
pub struct Pose {
    /// A glTF, VRM, FBX, BVH or baked model.
    model: PathBuf,
    /// The clip's index, or else its name.
    #[arg(long, value_name = "INDEX_OR_NAME")]
    clip: String,
    /// The time from the clip's start. It clamps, and does not wrap.
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = number_in(f64::MIN..=f64::MAX))]
    time: f64,
    /// Which of the two animators to run.
    #[arg(long, default_value = "layered")]
    evaluator: Evaluator,
    /// Also writes every mesh as it is deformed then, in world space, as Wavefront OBJ.
    #[arg(long, value_name = "FILE")]
    obj: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Evaluator {
    /// Plays the file's keys as they are.
    Curve,
    /// Plays packed clips, as characters do.
    Layered,
}

/// A node's name, world matrix and morph weights.
type Posed = (String, [f32; 16], Vec<f32>);

impl Pose {
    pub fn run(self) -> Result<String> {
        if let Some(out) = &self.obj {
            output::refuse_to_replace(out, bake::files_of(&self.model));
        }
        let (clip, name, nodes) = match self.evaluator {
            Evaluator::Curve => self.curves()?,
            Evaluator::Layered => self.layered()?,
        };
        let node = |(index, (name, world, weights)): (usize, &Posed)| {
            let mut node = json!({ "index": index, "name": Some(name).filter(|it| !it.is_empty()), "world": world });
            if !weights.is_empty() {
                node["weights"] = json!(weights);
            }
            node
        };
        let (name, nodes) =
            (Some(name).filter(|name| !name.is_empty()), nodes.iter().enumerate().map(node));
        Ok(format!(
            "{}\n",
            json!({ "clip": clip, "name": name, "time": self.time, "nodes": Value::from_iter(nodes) })
        ))
    }

    fn loader(&self) -> ModelOptions {
        self.reading.options().meshes(self.obj.is_some())
    }

    fn write_obj(&self, meshes: &[Mesh], pose: &animation::Pose) -> Result<()> {
        let Some(path) = &self.obj else { return Ok(()) };
        if meshes.is_empty() {
            terminal::warn(&self.model, &["it has no meshes, so the OBJ is empty".into()]);
        }
        bake::write_whole(path, obj::text(meshes, pose).as_bytes())
    }

    fn find_clip(&self, names: &[&str]) -> Result<usize> {
        let named: Vec<usize> =
            (0..names.len()).filter(|&index| names[index] == self.clip).collect();
        let (kind, cause) =
            match (self.clip.parse().ok().filter(|&index| index < names.len()), &named[..]) {
                (Some(index), _) | (None, &[index]) => return Ok(index),
                (None, []) => (
                    ErrorKind::NotFound,
                    format!(
                        "none of its {} clips has the index or name \"{}\"",
                        names.len(),
                        self.clip
                    ),
                ),
                (None, _) => (
                    ErrorKind::Ambiguous,
                    format!("clips {named:?} are all called \"{}\"; give an index", self.clip),
                ),
            };
        Err(Error::new(kind, cause).in_file(self.model.display()))
    }

    fn layered(&self) -> Result<(usize, String, Vec<Posed>)> {
        let model = self.loader().load(&self.model)?;
        terminal::warn(&self.model, model.warnings());
        let index =
            self.find_clip(&model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>())?;
        let (clip, mut animator) = (&model.clips()[index], Animator::new(&model));
        animator.play(
            Play::new(clip.id())
                .wrap(Wrap::Once)
                .skip(self.time.clamp(0.0, clip.duration().as_f64())),
        );
        animator.evaluate(&mut Scratch::new());
        let pose = animator.pose();
        self.write_obj(model.meshes(), pose)?;
        let joints = (0..).map(JointId::from_index).zip(model.skeleton().joints());
        let nodes = joints.filter_map(|(joint, node)| {
            Some((node.name().into(), pose.matrix(joint)?, pose.weights(joint).to_vec()))
        });
        Ok((index, clip.name().to_owned(), nodes.collect()))
    }

    fn curves(&self) -> Result<(usize, String, Vec<Posed>)> {
        let model = self.loader().load_source(&self.model)?;
        terminal::warn(&self.model, model.warnings());
        let index =
            self.find_clip(&model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>())?;
        let (clip, nodes) = (&model.clips()[index], model.skeleton().joints());
        let mut animator = CurveAnimator::new(clip).with_wrap(Wrap::Once);
        animator.seek(self.time.clamp(0.0, clip.duration().as_f64()));
        let (mut locals, mut values) =
            (nodes.iter().map(|node| node.rest()).collect::<Vec<_>>(), vec![0.0; clip.width()]);
        animator.write_locals(&mut locals);
        animator.write_values(&mut values);

        let mut transforms = Transforms::new();
        let ids: Vec<_> = locals.iter().map(|&local| transforms.add(None, local)).collect();
        for (node, &id) in nodes.iter().zip(&ids) {
            transforms.set_parent(id, node.parent().map(|parent| ids[parent.index()]));
        }
        transforms.sync();
        let posed = nodes.iter().zip(&ids).enumerate().map(|(index, (node, &id))| {
            let animated = clip.offset_of(&Target::Weights(JointId::from_index(index)));
            let weights =
                animated.and_then(|offset| values.get(offset..offset + node.weights().len()));
            Some((
                node.name().into(),
                transforms.world_matrix(id)?,
                weights.unwrap_or(node.weights()).to_vec(),
            ))
        });
        let overflow = || {
            Error::new(ErrorKind::Malformed, "a node's transform is not finite at that time")
                .in_file(self.model.display())
        };
        let posed: Vec<Posed> = posed.collect::<Option<_>>().ok_or_else(overflow)?;
        if self.obj.is_some() {
            // A skeleton that rests in the pose stands in for an animator.
            let joints =
                nodes.iter().zip(locals).zip(&posed).map(|((node, local), (.., weights))| {
                    node.parent().into_iter().fold(
                        Joint::new(node.name(), local).with_weights(&**weights),
                        Joint::with_parent,
                    )
                });
            let skeleton = Skeleton::new(joints, model.skeleton().skins().iter().cloned())?;
            self.write_obj(model.meshes(), &animation::Pose::new(&skeleton))?;
        }
        Ok((index, clip.name().to_owned(), posed))
    }
}
