//! Checks a controller's definition against a model, and resolves its names.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec2;

use super::bound::Controller;
use super::clips::ClipSettings;
use super::define::{ControllerBuilder, Layer, Motion, MotionKind, Reference, State, Transition};
use super::graph::{
    Additive, Condition, Forebear, Graph, LayerPlan, ParamPlan, Route, StatePlan, Test,
};
use super::ids::ParamKind;
use super::text::{Text, on_line};
use super::tree::{Branch, Leaf, MAX_CHILDREN, Tree};
use crate::animation::JointId;
use crate::animation::curve::{Marker, Wrap};
use crate::animation::model::{Model, RootMotion, Together, time_together};
use crate::animation::names::{Key, hash_name};
use crate::animation::pose::Mask;
use crate::error::error;
use crate::{Result, Seconds};

const MAX_LAYERS: usize = 64;
const MAX_DEPTH: usize = 16;
/// Of each of parameters, states and transitions.
const MAX_ITEMS: usize = 4096;

impl ControllerBuilder {
    /// Checks the rules and binds them to a model. With no layers, it gets one called `base`.
    ///
    /// # Errors
    /// If a name is unknown or given twice, or a value is out of range.
    pub fn build(&self, model: &Model) -> Result<Controller> {
        compile(self, model, Vec::new())
    }
}

pub(super) fn compile(
    definition: &ControllerBuilder,
    model: &Model,
    forebears: Vec<Forebear>,
) -> Result<Controller> {
    static SERIALS: AtomicU64 = AtomicU64::new(1);
    let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
    let graph = Graph { definition: definition.clone(), serial, forebears, ..Graph::default() };
    let source = definition.source.as_bytes();
    let mut compiler = Compiler { source, model: model.clone(), graph, taken: HashSet::new() };
    for (name, settings) in &definition.clips {
        compiler.prepare_clip(name, settings)?;
    }
    for (index, param) in definition.params.iter().enumerate() {
        let name = &param.name;
        compiler.claim("parameter", name, &name.text, index, MAX_ITEMS)?;
        let valid = (param.default as f32).is_finite() && param.time >= Seconds::ZERO;
        compiler.check(name, valid, "needs a finite default, and a time of 0 or more")?;
        compiler.graph.param_names.insert(name.text.clone(), index);
        compiler.graph.params.push(ParamPlan {
            key: Key::new(&name.text, index),
            name: name.text.clone(),
            kind: param.kind,
            default: param.default,
            ticks: param.time.ticks(),
            sets_time: false,
        });
    }
    let base = definition.layers.is_empty().then(|| Layer::new("base"));
    for layer in definition.layers.iter().chain(&base) {
        compiler.layer(layer)?;
    }
    compiler.graph.survey();
    Ok(Controller { model: compiler.model, graph: Arc::new(compiler.graph) })
}

struct Compiler<'a> {
    source: &'a [u8],
    model: Model,
    graph: Graph,
    taken: HashSet<(&'static str, String)>,
}

impl Compiler<'_> {
    fn at<T>(&self, text: &Text, result: Result<T>) -> Result<T> {
        result.map_err(|cause| on_line(self.source, text.at, cause))
    }

    fn check(&self, name: &Text, valid: bool, problem: &str) -> Result<()> {
        let problem = || error!(InvalidArgument, "\"{}\" {problem}", name.text);
        self.at(name, valid.then_some(()).ok_or_else(problem))
    }

    /// Takes a name for the `index`th thing of its kind.
    fn claim(
        &mut self,
        what: &'static str,
        name: &Text,
        path: &str,
        index: usize,
        most: usize,
    ) -> Result<()> {
        if index >= most {
            return self.at(name, Err(error!(TooLarge, "past the limit of {most} {what}s")));
        }
        let unique = self.taken.insert((what, path.into()));
        self.check(name, unique, &format!("is the name of another {what}"))
    }

    fn joint(&self, name: &Text) -> Result<JointId> {
        self.at(name, self.model.joint(&name.text))
    }

    fn clip(&self, name: &Text) -> Result<usize> {
        Ok(self.at(name, self.model.clip(&name.text))?.0.index as usize)
    }

    fn param(&self, name: &Text) -> Result<usize> {
        self.at(name, self.graph.find_param(&name.text))
    }

    fn prepare_clip(&mut self, name: &Text, settings: &ClipSettings) -> Result<()> {
        let clip = self.model.clips()[self.clip(name)?].id();
        if let Some(footfalls) = &settings.footfalls {
            let feet =
                footfalls.feet.iter().map(|foot| self.joint(foot)).collect::<Result<Vec<_>>>()?;
            let found = self.model.find_footfalls(clip, &footfalls.name.text, &feet);
            self.at(name, found)?;
        }
        for marker in &settings.markers {
            let joint = marker.joint.as_ref().map(|joint| self.joint(joint)).transpose()?;
            let new =
                Marker { joint, sync: marker.sync, ..Marker::new(&marker.name.text, marker.time) };
            let added = self.model.add_marker(clip, new);
            self.at(&marker.name, added)?;
        }
        if let Some(root) = &settings.root_motion {
            let axes = root.axes.clone().unwrap_or_else(|| "xz".into());
            let letters = axes.text.to_ascii_lowercase();
            self.check(
                &axes,
                letters.chars().all(|c| "xyz".contains(c)),
                "is not made of x, y and z",
            )?;
            let axes = ['x', 'y', 'z'].map(|axis| letters.contains(axis));
            let motion = RootMotion::of(self.joint(&root.joint)?).axes(axes).yaw(root.yaw);
            let extracted = self.model.extract_root_motion(clip, motion);
            self.at(name, extracted)?;
        }
        Ok(())
    }

    fn layer(&mut self, layer: &Layer) -> Result<()> {
        let (index, first, name) = (self.graph.layers.len(), self.graph.states.len(), &layer.name);
        self.claim("layer", name, &name.text, index, MAX_LAYERS)?;
        self.check(name, (0.0..=1.0).contains(&layer.weight), "needs a weight from 0 to 1")?;
        let skeleton = self.model.skeleton().clone();
        let mut subtrees = Vec::new();
        for (joint, weight) in &layer.mask {
            self.check(joint, (0.0..=1.0).contains(weight), "needs a weight from 0 to 1")?;
            subtrees.push((self.joint(joint)?, *weight));
        }
        subtrees.sort_by_key(|(joint, _)| std::cmp::Reverse(skeleton.subtree(*joint).len()));
        let additive = match &layer.additive {
            None => None,
            Some(Reference::FirstFrame) => Some(Additive::FirstFrame),
            Some(Reference::Rest) => Some(Additive::From(skeleton.rest().clone())),
            Some(Reference::Clip(clip, time)) => {
                self.check(clip, *time >= Seconds::ZERO, "needs a time of 0 or more")?;
                let clip = &self.model.clips()[self.clip(clip)?];
                Some(Additive::From(clip.packed.pose_at(&skeleton, time.as_f32())))
            }
        };

        for state in &layer.states {
            self.state(state, &name.text, None, 0)?;
        }
        if let Some(Additive::FirstFrame) = additive {
            // Made now, so that no frame allocates them.
            for leaf in self.graph.states[first..].iter().flat_map(|state| &state.tree.leaves) {
                self.model.clips()[leaf.clip].packed.first_frame(&skeleton);
            }
        }
        self.graph.unmasked_overrides |=
            u64::from(subtrees.is_empty() && additive.is_none()) << index;
        self.graph.layers.push(LayerPlan {
            weight: layer.weight,
            mask: (!subtrees.is_empty()).then(|| Mask::new(&skeleton, &subtrees)),
            additive,
            first_state: self.graph.states.get(first).map(|state| state.entry),
            ..LayerPlan::new(&name.text, index)
        });
        layer.transitions.iter().try_for_each(|transition| self.transition(transition, first))
    }

    fn state(
        &mut self,
        state: &State,
        within: &str,
        group: Option<usize>,
        depth: usize,
    ) -> Result<()> {
        let (index, name) = (self.graph.states.len(), &state.name);
        let path = format!("{within}/{}", name.text);
        self.claim("state", name, &path, index, MAX_ITEMS)?;
        self.check(name, depth < MAX_DEPTH, "is nested too deeply")?;
        self.check(name, !["", "*"].contains(&&*name.text), "cannot be a state's name")?;
        self.check(name, state.speed.is_finite(), "needs a finite speed")?;
        let plays = state.motion.is_some() || state.speed != 1.0 || state.speed_by.is_some();
        let plays = plays || state.wrap != Wrap::Loop;
        self.check(
            name,
            !plays || state.states.is_empty(),
            "has states, so it plays nothing itself",
        )?;
        self.graph.paths.push(path.clone());
        self.graph.states.push(StatePlan {
            key: Key::new(&path, index),
            layer: self.graph.layers.len(),
            group,
            end: index,
            entry: index,
            tree: self.tree(state)?,
            wrap: state.wrap,
            speed: state.speed,
            ignores_params: false,
            can_be_left: true,
            speed_by: state.speed_by.as_ref().map(|name| self.param(name)).transpose()?,
            routes: Vec::new(),
        });
        for inner in &state.states {
            self.state(inner, &path, Some(index), depth + 1)?;
        }
        self.graph.states[index].end = self.graph.states.len();
        self.graph.states[index].entry =
            self.graph.states.get(index + 1).map_or(index, |s| s.entry);
        Ok(())
    }

    fn tree(&self, state: &State) -> Result<Tree> {
        let mut clips = Vec::new();
        let root = state
            .motion
            .as_ref()
            .map(|motion| self.branch(&state.name, motion, 1.0, &mut clips, 0));
        let root = root.transpose()?.unwrap_or(Branch::Leaf(0));
        let together = match state.motion.as_ref().map(|motion| &motion.kind) {
            Some(MotionKind::Blend(blend)) if !blend.synced => Together::Apart,
            _ if state.wrap == Wrap::Loop => Together::Markers,
            _ => Together::Phase,
        };
        let timed = clips.iter().map(|&(clip, speed)| (&self.model.clips()[clip], speed));
        let (timings, leader) = time_together(&timed.collect::<Vec<_>>(), together);
        let leaves =
            clips.iter().zip(timings).map(|(&(clip, speed), timing)| Leaf { clip, speed, timing });
        let travels = clips.iter().any(|(clip, _)| self.model.clips()[*clip].root.is_some());
        Ok(Tree {
            is_whole: root.is_whole(),
            is_flat: root.is_flat(),
            travels,
            root,
            leaves: leaves.collect(),
            leader,
        })
    }

    fn branch(
        &self,
        state: &Text,
        motion: &Motion,
        speed: f64,
        clips: &mut Vec<(usize, f64)>,
        depth: usize,
    ) -> Result<Branch> {
        let speed = speed * f64::from(motion.speed);
        self.check(state, (1e-6..1e6).contains(&speed), "needs speeds above 0 in its blend")?;
        self.check(state, depth <= MAX_DEPTH && clips.len() < 1024, "has too large a blend")?;
        let blend = match &motion.kind {
            MotionKind::Blend(blend) => blend,
            MotionKind::Clip(name) => {
                clips.push((self.clip(name)?, speed));
                return Ok(Branch::Leaf(clips.len() - 1));
            }
        };
        let count = blend.children.len();
        self.check(state, (1..=MAX_CHILDREN).contains(&count), "needs 1 to 64 motions in a blend")?;
        let (mut points, mut weights) = (Vec::<(Vec2, Branch)>::new(), Vec::new());
        for child in &blend.children {
            let place = Vec2::from(child.place);
            let apart = child.weight.is_some() || points.iter().all(|(other, _)| *other != place);
            self.check(
                state,
                place.is_finite() && apart,
                "needs a different place for each motion",
            )?;
            points.push((place, self.branch(state, &child.motion, speed, clips, depth + 1)?));
            weights.extend(child.weight.as_ref().map(|name| self.param(name)).transpose()?);
        }
        Ok(match &*blend.axes {
            [x] => {
                points.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
                Branch::Line(self.param(x)?, points.into_iter().map(|(at, b)| (at.x, b)).collect())
            }
            [x, y] => Branch::Plane([self.param(x)?, self.param(y)?], points),
            _ => Branch::Direct(
                weights.into_iter().zip(points.into_iter().map(|(_, b)| b)).collect(),
            ),
        })
    }

    /// Adds a transition of the last layer, whose states start at `first`.
    fn transition(&mut self, transition: &Transition, first: usize) -> Result<()> {
        let Transition { from, to: name, exit_time, fade, .. } = transition;
        let find = |name: &Text| self.at(name, self.graph.paths.find(&name.text, first));
        let (source, to) = (from.as_ref().map(find).transpose()?, find(name)?);
        let number = self.graph.routes.len();
        self.check(name, number < MAX_ITEMS, "is past the limit of 4096 transitions")?;
        self.check(name, *fade >= Seconds::ZERO, "needs a fade of 0 or more")?;
        let exit_is_sound = exit_time.is_none_or(|laps| (0.0..1e6).contains(&laps));
        self.check(name, exit_is_sound, "needs an exit time of 0 or more")?;
        let waits = !transition.when.is_empty() || exit_time.is_some();
        self.check(name, waits, "would be entered for ever; give a condition or an exit time")?;

        let mut conditions = Vec::new();
        for when in &transition.when {
            let words = when.text.replace("&&", " and ");
            for words in words.split_whitespace().collect::<Vec<_>>().split(|word| *word == "and") {
                conditions.push(self.condition(&Text { text: words.join(" "), at: when.at })?);
            }
        }

        let layer = self.graph.states[to].layer;
        match source {
            Some(state) => self.graph.states[state].routes.push(number),
            None => self.graph.layers[layer].routes.push(number),
        }
        let from_around = source.is_none_or(|from| from < to && to < self.graph.states[from].end);
        let stays = from_around && !transition.restart;
        let ends = [source.map_or("*", |at| self.graph.paths.get(at)), self.graph.paths.get(to)];
        let (ends, description) = (hash_name(&ends.join(" -> ")), transition.describe());
        self.graph.inertial |= transition.inertial;
        self.graph.routes.push(Route {
            name: hash_name(&description) << 32 | ends >> 32,
            to: self.graph.states[to].entry,
            spares: to..if stays { self.graph.states[to].end } else { to },
            conditions,
            exit_time: exit_time.map(|laps| Seconds::from(laps).as_f64()),
            ticks: fade.ticks(),
            easing: transition.easing,
            inertial: transition.inertial,
            interruptible: transition.interruptible,
            synced: transition.synced,
            description,
        });
        Ok(())
    }

    fn condition(&self, condition: &Text) -> Result<Condition> {
        const TESTS: [(&str, Test); 7] = [
            ("<=", Test::AtMost),
            (">=", Test::AtLeast),
            ("==", Test::Equal),
            ("!=", Test::Unequal),
            ("<", Test::Less),
            (">", Test::Greater),
            ("=", Test::Equal),
        ];
        let text = &*condition.text;
        let comparison =
            TESTS.iter().find_map(|(sign, test)| Some((text.split_once(sign)?, *test)));
        let (name, test, value) =
            match (comparison, text.strip_prefix("not ").or(text.strip_prefix('!'))) {
                (Some(((name, value), test)), _) => (name, test, value.trim()),
                (None, Some(name)) => (name, Test::Equal, "false"),
                (None, None) => (text, Test::Equal, "true"),
            };
        let param = self.param(&Text { text: name.trim().into(), at: condition.at })?;
        // Floats are compared as the `f32`s that the game sets.
        let (value, wanted) = match self.graph.params[param].kind {
            ParamKind::Float => (value.parse::<f32>().ok().map(f64::from), "a number"),
            ParamKind::Int => (value.parse().ok(), "a number"),
            ParamKind::Bool | ParamKind::Trigger => {
                (value.parse::<bool>().ok().map(f64::from), "true or false")
            }
        };
        self.check(
            condition,
            value.is_some_and(f64::is_finite),
            &format!("must compare with {wanted}"),
        )?;
        Ok(Condition { param, test, value: value.unwrap_or(0.0) })
    }
}
