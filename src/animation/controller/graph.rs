//! A controller compiled for one model: every name is an index.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::actions::{GoalPlan, MontagePlan, SectionPlan, WarpPlan};
use super::condition::{Condition, Ways};
use super::define::ControllerBuilder;
use super::ids::ParamKind;
use super::paths::Paths;
use super::tree::Tree;
use crate::animation::body::BodyPlan;
use crate::animation::curve::Wrap;
use crate::animation::names::{Key, find_unique};
use crate::animation::pose::{LocalPose, Mask};
use crate::{Easing, Result};

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub params: Vec<ParamPlan>,
    pub layers: Vec<LayerPlan>,
    pub states: Vec<StatePlan>,
    pub routes: Vec<Route>,
    /// Whether any transition is inertial, so that characters should have room for one.
    pub inertial: bool,
    /// A bit for each layer that could hide all those below it.
    pub unmasked_overrides: u64,
    pub montages: Vec<MontagePlan>,
    pub sections: Vec<SectionPlan>,
    pub goals: Vec<GoalPlan>,
    pub warps: Vec<WarpPlan>,
    pub body: Option<Arc<BodyPlan>>,
    /// The same rules with each set's clips in place. Those have no sets of their own.
    pub sets: Vec<(Key, String, Arc<Graph>)>,
    pub(super) param_names: HashMap<String, usize>,
    pub(super) paths: Paths,
    pub(super) definition: ControllerBuilder,
    /// A number that no other compiled graph has. The plain one's is 0.
    pub(super) serial: u64,
    pub(super) forebears: Vec<Forebear>,
}

/// A controller that another was made from for a character, by adding a layer or replacing the
/// model. The game may still know the character by it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Forebear {
    pub serial: u64,
    pub lineage: u64,
    pub layers: usize,
}

impl Graph {
    /// One layer with no states, which suits any model.
    pub fn plain() -> Self {
        Self { layers: vec![LayerPlan::new("base", 0)], ..Self::default() }
    }

    #[inline]
    pub fn param(&self, key: Key) -> Option<usize> {
        key.find(&self.params, |param| param.key)
    }

    #[inline]
    pub fn layer(&self, key: Key) -> Option<usize> {
        key.find(&self.layers, |layer| layer.key)
    }

    pub fn state(&self, key: Key) -> Option<usize> {
        key.find(&self.states, |state| state.key)
    }

    pub fn section(&self, key: Key) -> Option<usize> {
        key.find(&self.sections, |section| section.key)
    }

    pub fn goal(&self, key: Key) -> Option<usize> {
        key.find(&self.goals, |goal| goal.key)
    }

    /// The topmost layer that has no states.
    pub fn top_slot(&self) -> Option<usize> {
        self.layers.iter().rposition(|layer| layer.first_state.is_none())
    }

    pub(super) fn find_param(&self, name: &str) -> Result<usize> {
        let refusal = || find_unique("parameter", name, self.params.iter().map(|p| &*p.name));
        self.param_names.get(name).copied().map_or_else(refusal, Ok)
    }

    /// Where the transition that had a number and a [name](Route::name) stands now. If it has been
    /// edited, that is the first between the same states.
    pub fn route(&self, number: usize, name: u64) -> Option<usize> {
        let same = |route: &Route| route.name == name;
        let same_ends = |route: &Route| route.name as u32 == name as u32;
        (self.routes.get(number).is_some_and(same).then_some(number))
            .or_else(|| self.routes.iter().position(same))
            .or_else(|| self.routes.iter().position(same_ends))
    }

    /// Visits the transitions out of a state or, with none, out of a clip played directly. The
    /// lower number has priority, whatever the order of the visits.
    #[inline(always)]
    pub fn each_route(
        &self,
        layer: usize,
        state: Option<usize>,
        mut visit: impl FnMut(usize, &Route),
    ) {
        let (mut list, mut next) = (&self.layers[layer].routes, state);
        loop {
            for &number in list {
                let route = &self.routes[number];
                if state.is_none_or(|state| !route.spares.contains(&state)) {
                    visit(number, route);
                }
            }
            let Some(around) = next.map(|at| &self.states[at]) else { return };
            (list, next) = (&around.routes, around.group);
        }
    }

    /// Whether [`Self::each_route`] could visit any.
    #[inline(always)]
    pub fn has_routes(&self, layer: usize, state: Option<usize>) -> bool {
        match state {
            Some(state) => self.states[state].can_be_left,
            None => !self.layers[layer].routes.is_empty(),
        }
    }

    /// Notes what stepping would otherwise work out again and again.
    pub(super) fn survey(&mut self) {
        for at in 0..self.states.len() {
            let left = !self.layers[self.states[at].layer].routes.is_empty()
                || self.ancestry(Some(at)).any(|state| !self.states[state].routes.is_empty());
            let plan = &mut self.states[at];
            plan.can_be_left = left;
            plan.ignores_params =
                plan.speed_by.is_none() && plan.match_speed.is_none() && plan.tree.is_one_clip();
        }
        let tested = self.routes.iter().flat_map(|route| &route.ways).flatten();
        let rates = self.states.iter().flat_map(|state| [state.speed_by, state.match_speed]);
        for param in tested.map(Condition::param).chain(rates).flatten() {
            self.params[param].sets_time = true;
        }
    }

    /// A state and the groups around it, innermost first.
    pub fn ancestry(&self, state: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(state, |state| self.states[*state].group)
    }
}

#[derive(Debug)]
pub(crate) struct ParamPlan {
    pub key: Key,
    pub name: String,
    pub kind: ParamKind,
    pub default: f64,
    /// A float's damping, or how long a trigger lasts. Zero is none.
    pub ticks: i64,
    /// Whether a transition or a state's speed reads it, and not blends alone.
    pub sets_time: bool,
    /// Whether it is the weight of anything that is done to the pose after its layers.
    pub moves_body: bool,
}

#[derive(Debug)]
pub(crate) enum Additive {
    FirstFrame,
    From(LocalPose),
}

#[derive(Debug)]
pub(crate) struct LayerPlan {
    pub key: Key,
    pub name: String,
    pub weight: f32,
    pub mask: Option<Mask>,
    pub additive: Option<Additive>,
    pub model_space: bool,
    pub first_state: Option<usize>,
    /// The transitions from any state.
    pub routes: Vec<usize>,
}

impl LayerPlan {
    pub fn new(name: &str, index: usize) -> Self {
        let (key, name, routes) = (Key::new(name, index), name.into(), Vec::new());
        let (mask, additive, model_space, first_state) = Default::default();
        Self { key, name, weight: 1.0, mask, additive, model_space, first_state, routes }
    }
}

#[derive(Debug)]
pub(crate) struct StatePlan {
    pub key: Key,
    pub layer: usize,
    pub group: Option<usize>,
    /// The index after the last state within it.
    pub end: usize,
    /// The state that entering this one ends in: itself, unless it is a group.
    pub entry: usize,
    pub tree: Tree,
    pub wrap: Wrap,
    pub speed: f32,
    pub speed_by: Option<usize>,
    /// The share of its length that it starts at, and a parameter that adds to that.
    pub offset: f64,
    pub offset_by: Option<usize>,
    /// The parameter that its root's speed follows, and how much of that is left to the stride.
    pub match_speed: Option<usize>,
    pub stride: f64,
    /// The parameter that turns its travel and its legs.
    pub turn_by: Option<usize>,
    /// Whether it plays one clip at one speed, and whether any transition can leave it.
    pub ignores_params: bool,
    pub can_be_left: bool,
    /// The transitions that name it as their source.
    pub routes: Vec<usize>,
}

impl StatePlan {
    #[inline]
    pub fn warps_legs(&self) -> bool {
        self.stride > 0.0 || self.turn_by.is_some()
    }
}

/// A transition.
#[derive(Debug)]
pub(crate) struct Route {
    /// A hash of its layer and its ends, under one of all its words. It outlives a reload.
    pub name: u64,
    pub to: usize,
    /// The states that it does not leave, since they are where it leads.
    pub spares: Range<usize>,
    pub ways: Ways,
    pub exit_time: Option<f64>,
    pub offset: Option<f64>,
    pub ticks: i64,
    pub easing: Easing,
    pub inertial: bool,
    pub interruptible: bool,
    pub synced: bool,
    pub description: String,
}
