//! Compiles layers, with their states, blends and transitions.

use glam::Vec2;

use super::compiler::{Compiler, MAX_ITEMS, MAX_PARTS};
use crate::animation::controller::condition::{Names, both};
use crate::animation::controller::define::{
    Layer, Motion, MotionKind, Reference, State, Transition,
};
use crate::animation::controller::graph::{Additive, LayerPlan, Route, StatePlan};
use crate::animation::controller::text::Text;
use crate::animation::controller::tree::{Branch, Leaf, MAX_CHILDREN, Tree};
use crate::animation::curve::Wrap;
use crate::animation::model::{Together, time_together};
use crate::animation::names::{Key, MarkerId, find_unique, hash_name};
use crate::animation::pose::Mask;
use crate::{Result, Seconds};

const MAX_DEPTH: usize = 16;

impl Compiler<'_> {
    pub(super) fn layer(&mut self, layer: &Layer) -> Result<()> {
        let (index, first, name) = (self.graph.layers.len(), self.graph.states.len(), &layer.name);
        self.claim("layer", name, &name.text, index, MAX_PARTS)?;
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

        let has_a_space = !layer.model_space || !matches!(additive, Some(Additive::FirstFrame));
        self.check(name, has_a_space, "is in model space, so it must add to rest or a reference")?;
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
            model_space: layer.model_space,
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
        let follows = [&state.offset_by, &state.match_speed, &state.turn_by];
        let plays = plays || state.wrap != Wrap::Loop || state.offset != 0.0;
        let plays = plays || follows.iter().any(|param| param.is_some());
        let are_shares = [state.offset, state.stride].iter().all(|it| (0.0..=1.0).contains(it));
        self.check(name, are_shares, "needs an offset and a stride from 0 to 1")?;
        let has_a_speed = state.stride == 0.0 || state.match_speed.is_some();
        self.check(name, has_a_speed, "needs `match_speed` for its stride to follow")?;
        let tree = self.tree(state)?;
        let can_follow = tree.travels || state.match_speed.is_none() && state.turn_by.is_none();
        self.check(
            name,
            can_follow,
            "needs clips with `root_motion`, to match a speed or to turn",
        )?;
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
            tree,
            wrap: state.wrap,
            speed: state.speed,
            ignores_params: false,
            can_be_left: true,
            speed_by: self.any_param(&state.speed_by)?,
            offset: state.offset.into(),
            offset_by: self.any_param(&state.offset_by)?,
            match_speed: self.any_param(&state.match_speed)?,
            stride: state.stride.into(),
            turn_by: self.any_param(&state.turn_by)?,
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
            has_ranges: clips.iter().any(|(clip, _)| !self.model.clips()[*clip].ranges.is_empty()),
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

        let offset_is_sound = transition.offset.is_none_or(|share| (0.0..=1.0).contains(&share));
        self.check(name, offset_is_sound, "needs an offset from 0 to 1")?;
        let param =
            |name: &str| self.graph.find_param(name).map(|at| (at, self.graph.params[at].kind));
        let (names, mut ways) =
            (Names { param: &param, range: &|name| self.range(name) }, vec![vec![]]);
        for when in &transition.when {
            ways = self.at(when, names.parse(&when.text).and_then(|more| both(&ways, &more)))?;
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
            ways,
            offset: transition.offset.map(f64::from),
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

    /// Finds a range that some clip has.
    pub(super) fn range(&self, name: &str) -> Result<MarkerId> {
        let ranges = self.model.clips().iter().flat_map(|clip| &clip.ranges);
        let mut names = Vec::from_iter(ranges.map(|range| range.name()));
        names.sort_unstable();
        names.dedup();
        find_unique("range", name, names.into_iter()).map(|_| MarkerId::named(name))
    }
}
