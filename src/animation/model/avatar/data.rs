//! An avatar as its file describes it. Nodes that do not exist are harmless.

use glam::Vec3;

use super::oscillator::Oscillator;
use crate::Result;
use crate::animation::JointId;
use crate::animation::limits::Allowance;

/// How the custom float that holds an expression's value starts its name.
pub(crate) const EXPRESSION_FLOAT: &str = "expression/";
/// The custom floats that hold how far to the left and up the eyes look, in radians.
pub(crate) const GAZE_FLOATS: [&str; 2] = ["gaze/yaw", "gaze/pitch"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Avatar {
    pub expressions: Vec<Expression>,
    pub gaze: Option<Gaze>,
    /// Each comes after those that it reads.
    pub constraints: Vec<Constraint>,
    /// Parents first.
    pub springs: Vec<Spring>,
    pub colliders: Vec<Collider>,
}

impl Avatar {
    /// Refuses one whose every frame would take too long.
    pub fn check_size(&self) -> Result<()> {
        Allowance::new("expressions", 4096).spend(self.expressions.len())?;
        Allowance::new("node constraints", 4096).spend(self.constraints.len())?;
        Allowance::new("spring joints", 4096).spend(self.springs.len())?;
        Self::collisions().spend(self.springs.iter().map(|spring| spring.colliders.len()).sum())
    }

    pub fn collisions() -> Allowance {
        Allowance::new("pairs of a spring joint and a collider", 1 << 20)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expression {
    pub name: String,
    /// Whether it is only ever off or on.
    pub binary: bool,
    /// What it does to blinking, looking and speaking.
    pub overrides: [Override; 3],
    /// A node, one of its morph weights, and how far that is moved.
    pub binds: Vec<(JointId, u32, f32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Override {
    None,
    Block,
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gaze {
    pub head: JointId,
    /// The point between the eyes, in the head's space.
    pub offset: Vec3,
    /// 1 if the avatar faces +Z at rest, and -1 if it faces -Z.
    pub front: f32,
    /// Whether expressions move the eyes, and not joints.
    pub by_expressions: bool,
    /// Left, then right.
    pub eyes: [Option<JointId>; 2],
    /// Inward, outward, down and up: the degrees past which looking has no more effect, and the
    /// effect then, in degrees or as an expression's value.
    pub ranges: [[f32; 2]; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Constraint {
    pub joint: JointId,
    pub source: JointId,
    pub kind: ConstraintKind,
    /// What it rolls about or aims, in its own space.
    pub axis: Vec3,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ConstraintKind {
    Rotation,
    Roll,
    Aim,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spring {
    pub joint: JointId,
    /// The end that swings, in the joint's space.
    pub tail: Vec3,
    /// The node whose own movement it does not feel.
    pub centre: Option<JointId>,
    pub stiffness: f32,
    pub gravity: Vec3,
    pub drag: f32,
    pub radius: f32,
    /// If a controller made it: what it follows in place of VRM's rule, `stiffness` and `drag`.
    pub oscillator: Option<Oscillator>,
    pub colliders: Vec<u32>,
}

/// A capsule in a joint's space, or a sphere if its ends are one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Collider {
    pub joint: JointId,
    pub ends: [Vec3; 2],
    pub radius: f32,
}
