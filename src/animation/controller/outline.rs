//! What a controller file says, whether or not it suits a model.

use std::collections::HashSet;
use std::path::Path;

use super::define::{ControllerBuilder, Motion, MotionKind, Reference, State};
use super::file;
use super::text::{Text, on_line};
use crate::animation::model::Model;
use crate::{Error, Result};

/// The contents of a controller file, and all of it that does not bind to a model. For the `foley`
/// command alone: it is no part of the library's API.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Outline {
    parameters: Vec<(String, &'static str)>,
    layers: Vec<String>,
    states: Vec<(String, Vec<String>)>,
    transitions: Vec<String>,
    problems: Vec<Error>,
}

impl Outline {
    /// Reads a controller file and checks it against a model.
    ///
    /// # Errors
    /// If the file cannot be read or parsed. Anything else is among the [problems](Self::problems).
    pub fn load(path: impl AsRef<Path>, model: &Model) -> Result<Self> {
        file::load(path.as_ref(), |text| Self::from_bytes(text, model))
    }

    /// Reads the text of a controller file and checks it against a model.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(text: impl AsRef<[u8]>, model: &Model) -> Result<Self> {
        Ok(Self::of(&file::parse(text.as_ref())?, model))
    }

    fn of(rules: &ControllerBuilder, model: &Model) -> Self {
        let (mut outline, mut clips, mut joints) = (Self::default(), Vec::new(), Vec::new());
        outline
            .parameters
            .extend(rules.params.iter().map(|p| (p.name.text.clone(), p.kind.name())));
        for (clip, settings) in &rules.clips {
            clips.push(settings.mirror_of.as_ref().unwrap_or(clip));
            joints.extend(settings.footfalls.iter().flat_map(|footfalls| &footfalls.feet));
            joints.extend(settings.markers.iter().filter_map(|marker| marker.joint.as_ref()));
            joints.extend(settings.root_motion.iter().map(|root| &root.joint));
        }
        for layer in &rules.layers {
            outline.layers.push(layer.name.text.clone());
            outline.add_states(&layer.states, &layer.name.text, &mut clips);
            outline.transitions.extend(layer.transitions.iter().map(|each| each.describe()));
            joints.extend(layer.mask.iter().map(|(joint, _)| joint));
            if let Some(Reference::Clip(clip, _)) = &layer.additive {
                clips.push(clip);
            }
        }
        let mirrored = rules.clips.iter().filter(|(_, settings)| settings.mirror_of.is_some());
        let mirrored = HashSet::<_>::from_iter(mirrored.map(|(name, _)| &name.text));
        clips.retain(|clip| !mirrored.contains(&clip.text));
        let clips = clips.iter().filter_map(|name| Some((name.at, model.clip(&name.text).err()?)));
        let joints =
            joints.iter().filter_map(|name| Some((name.at, model.joint(&name.text).err()?)));
        let mut unbound: Vec<_> = clips.chain(joints).collect();
        unbound.sort_by_key(|(at, _)| *at);
        let placed = |(at, cause)| on_line(rules.source.as_bytes(), at, cause);
        outline.problems.extend(unbound.into_iter().map(placed));
        let other = rules.build(model).err().filter(|error| !outline.problems.contains(error));
        outline.problems.extend(other);
        outline
    }

    fn add_states<'a>(&mut self, states: &'a [State], within: &str, clips: &mut Vec<&'a Text>) {
        for state in states {
            let (path, first) = (format!("{within}/{}", state.name.text), clips.len());
            state.motion.iter().for_each(|motion| add_clips(motion, clips));
            let played = clips[first..].iter().map(|clip| clip.text.clone()).collect();
            self.states.push((path.clone(), played));
            self.add_states(&state.states, &path, clips);
        }
    }

    /// Each parameter's name and type: `float`, `int`, `bool` or `trigger`.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parameters.iter().map(|(name, kind)| (&**name, *kind))
    }

    /// The layers' names, lowest first.
    pub fn layers(&self) -> &[String] {
        &self.layers
    }

    /// Each state's whole path, and the names of the clips that it plays.
    pub fn states(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.states.iter().map(|(path, clips)| (&**path, &**clips))
    }

    /// Each transition in words, as [`Controller::describe_transition`](super::Controller::describe_transition) gives it.
    pub fn transitions(&self) -> &[String] {
        &self.transitions
    }

    /// Every clip and joint that the model lacks, with its line, and any other mistake that loading
    /// would stop at. Empty if the controller loads.
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }
}

fn add_clips<'a>(motion: &'a Motion, clips: &mut Vec<&'a Text>) {
    match &motion.kind {
        MotionKind::Clip(name) => clips.push(name),
        MotionKind::Blend(blend) => blend.children.iter().for_each(|c| add_clips(&c.motion, clips)),
    }
}
