//! A controller compiled for one model: every name is an index.

use serde::Deserialize;

use super::define::ControllerBuilder;
use super::tree::Tree;
use crate::animation::curve::Wrap;
use crate::animation::names::{Key, find_unique};
use crate::animation::pose::{LocalPose, Mask};
use crate::error::error;
use crate::{Easing, Result};

#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub params: Vec<ParamPlan>,
    pub layers: Vec<LayerPlan>,
    pub states: Vec<StatePlan>,
    pub routes: Vec<Route>,
    /// Whether any transition is inertial, so that characters must remember their last poses.
    pub inertial: bool,
    pub definition: ControllerBuilder,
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

    /// A state and the groups around it, innermost first.
    pub fn ancestry(&self, state: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(state, |state| self.states[*state].group)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ParamKind {
    Float,
    Int,
    Bool,
    Trigger,
}

impl ParamKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Int => "int",
            Self::Bool => "bool",
            Self::Trigger => "trigger",
        }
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
    pub first_state: Option<usize>,
    /// The transitions out of a clip played directly: those from any state.
    pub routes: Vec<usize>,
}

impl LayerPlan {
    pub fn new(name: &str, index: usize) -> Self {
        let (key, name, routes) = (Key::new(name, index), name.into(), Vec::new());
        Self { key, name, weight: 1.0, mask: None, additive: None, first_state: None, routes }
    }
}

#[derive(Debug)]
pub(crate) struct StatePlan {
    pub key: Key,
    pub path: String,
    pub layer: usize,
    pub group: Option<usize>,
    /// The state that entering this one ends in: itself, unless it is a group.
    pub entry: usize,
    pub tree: Tree,
    pub wrap: Wrap,
    pub speed: f32,
    pub speed_by: Option<usize>,
    /// The transitions out of it, in order of priority.
    pub routes: Vec<usize>,
}

/// The state whose path is `name`, or else the one whose path ends with it.
pub(super) fn find_state(states: &[StatePlan], name: &str) -> Result<usize> {
    let ends = |state: &StatePlan| {
        state.path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let in_layer =
        |state: &StatePlan| state.path.split_once('/').is_some_and(|(_, path)| path == name);
    let exact = states.iter().any(in_layer);
    let mut found =
        states.iter().enumerate().filter(|(_, s)| if exact { in_layer(s) } else { ends(s) });
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (Some((_, a)), Some((_, b))) => {
            Err(error!(Ambiguous, "state \"{name}\" could be {} or {}", a.path, b.path))
        }
        _ => find_unique("state", name, states.iter().map(|state| &*state.path)),
    }
}

/// A transition.
#[derive(Debug)]
pub(crate) struct Route {
    pub to: usize,
    pub conditions: Vec<Condition>,
    pub exit_time: Option<f64>,
    pub ticks: i64,
    pub easing: Easing,
    pub inertial: bool,
    pub interruptible: bool,
    pub synced: bool,
    pub description: String,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    pub param: usize,
    pub test: Test,
    pub value: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Test {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}
