//! Turns expressions and a gaze into morph weights and turns of the eyes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::data::{Avatar, EXPRESSION_FLOAT, GAZE_FLOATS, Gaze, Override};
use crate::Result;
use crate::animation::JointId;
use crate::animation::model::Model;
use crate::animation::model::geometry::{rotation, rotation_with_scale};
use crate::animation::names::find_unique;
use crate::animation::pose::{FloatId, Pose, Skeleton};
use crate::error::error;

/// The expressions that blink, look and speak, which others can override.
const KINDS: [&[&str]; 3] = [
    &["blink", "blinkLeft", "blinkRight"],
    &["lookRight", "lookLeft", "lookDown", "lookUp"],
    &VOWELS,
];
pub(crate) const VOWELS: [&str; 5] = ["aa", "ih", "ou", "ee", "oh"];

/// The custom floats through which clips move each expression, and the gaze.
#[derive(Clone, Debug, Default)]
pub(crate) struct FaceFloats {
    expressions: Vec<Option<FloatId>>,
    gaze: [Option<FloatId>; 2],
}

impl FaceFloats {
    pub fn new(avatar: &Avatar, skeleton: &Skeleton) -> Self {
        let float = |name: &str| skeleton.float(name).ok();
        let names = avatar.expressions.iter().map(|it| format!("{EXPRESSION_FLOAT}{}", it.name));
        Self { expressions: names.map(|name| float(&name)).collect(), gaze: GAZE_FLOATS.map(float) }
    }
}

/// One character's expressions and gaze, for a model from a VRM file. Any other has none.
///
/// Clips can move it too, as those of a VRM animation do. Make it after adding them.
#[derive(Clone, Debug)]
pub struct Face {
    avatar: Arc<Avatar>,
    /// For each expression: what the game set, and that with what clips set.
    set: Vec<f32>,
    values: Vec<f32>,
    floats: FaceFloats,
    target: Option<Vec3>,
    weights: BTreeMap<JointId, Vec<f32>>,
}

impl Face {
    /// A face at rest.
    pub fn new(model: &Model) -> Self {
        let (avatar, skeleton) = (model.extras().avatar.clone(), model.skeleton());
        let nodes =
            (0..).map(JointId).zip(skeleton.joints()).filter(|(_, node)| !node.weights.is_empty());
        Self {
            set: vec![0.0; avatar.expressions.len()],
            floats: FaceFloats::new(&avatar, skeleton),
            values: vec![0.0; avatar.expressions.len()],
            target: None,
            weights: nodes.map(|(joint, node)| (joint, node.weights.clone())).collect(),
            avatar,
        }
    }

    /// The names of its expressions. The usual ones have VRM 1.0's, such as `happy`, `blink` and
    /// `aa`, in files of either version.
    pub fn expressions(&self) -> impl Iterator<Item = &str> + Clone {
        self.avatar.expressions.iter().map(|expression| &*expression.name)
    }

    /// Sets an expression, from 0 to 1, until it is set again. It adds to what clips set.
    ///
    /// # Errors
    /// If no expression has the name, or the value is not a number.
    pub fn set(&mut self, expression: &str, value: f32) -> Result<()> {
        let index = find_unique("expression", expression, self.expressions())?;
        if value.is_nan() {
            return Err(error!(InvalidArgument, "the value of \"{expression}\" is not a number"));
        }
        self.set[index] = value.clamp(0.0, 1.0);
        Ok(())
    }

    /// Makes the eyes follow a point in the world, by the pose's placement. With `None` they go back
    /// to what clips say.
    pub fn look_at(&mut self, target: Option<[f32; 3]>) {
        self.target = target.map(Vec3::from).filter(|target| target.is_finite());
    }

    /// Turns the eyes of a pose, and works out the [weights](Self::weights). It does not allocate.
    pub fn apply(&mut self, pose: &mut Pose) {
        self.values.copy_from_slice(&self.set);
        for (joint, weights) in &mut self.weights {
            weights.iter_mut().zip(pose.weights(*joint)).for_each(|(ours, posed)| *ours = *posed);
        }
        let target = self.target.map(|target| (target, 1.0));
        self.avatar.express(
            &self.floats,
            &mut self.values,
            target,
            pose,
            |_, joint, index, more| {
                if let Some(weight) = self.weights.get_mut(&joint).and_then(|it| it.get_mut(index))
                {
                    *weight += more;
                }
            },
        );
    }

    /// A node's morph weights as last [applied](Self::apply): the pose's, with the expressions added.
    /// Draw with these.
    pub fn weights(&self, joint: JointId) -> &[f32] {
        self.weights.get(&joint).map_or(&[], Vec::as_slice)
    }
}

impl Avatar {
    /// Turns the eyes a share of the way to a target, and calls `add` with what each morph weight
    /// gains from the expressions' `values` and from what clips add to those.
    pub fn express(
        &self,
        floats: &FaceFloats,
        values: &mut [f32],
        target: Option<(Vec3, f32)>,
        pose: &mut Pose,
        mut add: impl FnMut(&mut Pose, JointId, usize, f32),
    ) {
        for (value, float) in values.iter_mut().zip(&floats.expressions) {
            *value += float.and_then(|float| pose.float(float)).unwrap_or(0.0);
        }
        if let Some(gaze) = &self.gaze
            && let Some(angles) = angles(gaze, floats, target, pose)
        {
            self.look(gaze, angles.map(f32::to_degrees), values, pose);
        }
        let mut left = [1.0_f32; 3];
        for (expression, value) in self.expressions.iter().zip(&mut *values) {
            *value =
                if expression.binary { f32::from(*value > 0.5) } else { value.clamp(0.0, 1.0) };
            for (left, effect) in left.iter_mut().zip(expression.overrides) {
                *left -= match effect {
                    Override::None => 0.0,
                    Override::Block => value.ceil(),
                    Override::Blend => *value,
                };
            }
        }
        for (expression, value) in self.expressions.iter().zip(&*values) {
            let kind = KINDS.iter().position(|names| names.contains(&&*expression.name));
            let left = kind.map_or(1.0, |kind| left[kind].max(0.0));
            let value = value * if expression.binary { left.floor() } else { left };
            for (joint, index, share) in &expression.binds {
                add(pose, *joint, *index as usize, value * share);
            }
        }
    }

    fn look(&self, gaze: &Gaze, [yaw, pitch]: [f32; 2], values: &mut [f32], pose: &mut Pose) {
        let [inward, outward, down, up] = gaze.ranges;
        let map = |[most, effect]: [f32; 2], degrees: f32| {
            (degrees / most.max(1e-3)).clamp(0.0, 1.0) * effect
        };
        if gaze.by_expressions {
            let looks = [map(outward, -yaw), map(outward, yaw), map(down, -pitch), map(up, pitch)];
            for (expression, value) in self.expressions.iter().zip(values) {
                *value += KINDS[1]
                    .iter()
                    .position(|it| *it == expression.name)
                    .map_or(0.0, |at| looks[at]);
            }
            return;
        }
        let pitch = (map(down, -pitch) - map(up, pitch)) * gaze.front;
        for (eye, [left, right]) in
            gaze.eyes.into_iter().zip([[outward, inward], [inward, outward]])
        {
            let Some((eye, local)) = eye.and_then(|eye| Some((eye, pose.local(eye)?))) else {
                continue;
            };
            let turn = head_turn(gaze, pose)
                * Quat::from_rotation_y((map(left, yaw) - map(right, -yaw)).to_radians())
                * Quat::from_rotation_x(pitch.to_radians());
            let axes = glam::Mat3A::from_quat(turn) * pose.skeleton().rest_matrix(eye).matrix3;
            let axes = pose.parent_matrix(eye).matrix3.inverse() * axes;
            pose.set_local(eye, local.with_rotation(rotation_with_scale(axes, local.scale)));
        }
    }
}

/// How far the head, which the pose must have, has turned from rest.
fn head_turn(gaze: &Gaze, pose: &Pose) -> Quat {
    pose.rotation(gaze.head) * rotation(&pose.skeleton().rest_matrix(gaze.head)).conjugate()
}

/// How far to the left and up to look, in radians, if anything says.
fn angles(
    gaze: &Gaze,
    floats: &FaceFloats,
    target: Option<(Vec3, f32)>,
    pose: &Pose,
) -> Option<[f32; 2]> {
    let head = pose.affine(gaze.head)?;
    let Some((target, share)) = target else {
        let [yaw, pitch] = floats.gaze.map(|float| pose.float(float?));
        return Some([yaw?, pitch?]);
    };
    let target = pose.placement().to_affine().inverse().transform_point3(target);
    let toward = head_turn(gaze, pose).conjugate() * (target - head.transform_point3(gaze.offset));
    let (left, ahead) = (toward.x * gaze.front, toward.z * gaze.front);
    let angles = [left.atan2(ahead), toward.y.atan2(left.hypot(ahead))];
    toward.is_finite().then(|| angles.map(|angle| angle * share))
}
