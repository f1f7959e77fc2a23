//! All that a controller asks of a body, with every name resolved.

use glam::Affine3A;

use super::feet::Feet;
use super::look::Gazer;
use crate::animation::JointId;
use crate::animation::model::avatar::{Avatar, FaceFloats};
use crate::animation::pose::{Chain, FloatId};

/// How many levels of detail there are.
pub(crate) const LEVELS: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct BodyPlan {
    pub feet: Option<(Feet, Gate)>,
    pub looks: Vec<Look>,
    pub reaches: Vec<Reacher>,
    pub ragdoll: Option<Gate>,
    /// The states to get up by, and how long the ragdoll then takes to fade.
    pub get_up: Vec<usize>,
    pub get_up_ticks: i64,
    /// The springs, constraints and expressions.
    pub avatar: Avatar,
    pub springs: Option<Gate>,
    pub face: Option<FacePlan>,
}

/// How much of a feature shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub weight: f32,
    pub by: Option<Dial>,
    /// The last level of detail that has it.
    pub level: usize,
}

/// A parameter, or a curve of the clips.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Dial {
    Param(usize),
    Float(FloatId),
}

#[derive(Debug)]
pub(crate) struct Look {
    pub gazer: Gazer,
    pub goal: usize,
    pub gate: Gate,
}

#[derive(Debug)]
pub(crate) struct Reacher {
    pub chain: Chain,
    pub grasp: Grasp,
    /// Whether its end takes the rotation of what it reaches for too.
    pub turns: bool,
    pub gate: Gate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Grasp {
    Goal(usize),
    /// A place that another joint carries.
    Grip(JointId, Affine3A),
}

#[derive(Debug)]
pub(crate) struct FacePlan {
    pub floats: FaceFloats,
    /// For each expression, the parameter of its name.
    pub params: Vec<Option<usize>>,
    /// The expression of each mouth shape.
    pub vowels: [Option<usize>; 5],
    pub blink: Option<Blink>,
    pub gaze: Option<usize>,
    pub gate: Gate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Blink {
    pub expression: usize,
    /// There is one in each stretch of so many ticks.
    pub every: i64,
    pub ticks: i64,
}

impl Blink {
    /// How far shut the eyes are. They close quickly and open slowly.
    pub fn at(self, clock: i64, seed: u64) -> f32 {
        let mut bits = (clock / self.every) as u64 ^ seed.rotate_left(24);
        for _ in 0..2 {
            bits = (bits ^ bits >> 29).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        }
        let start = (self.every - self.ticks) as f64 * (bits >> 40) as f64 / f64::from(1 << 24);
        let done = (((clock % self.every) as f64 - start) / self.ticks as f64) as f32;
        (4.0 * done).min(1.6 * (1.0 - done)).clamp(0.0, 1.0)
    }
}
