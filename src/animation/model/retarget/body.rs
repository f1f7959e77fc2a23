//! A humanoid in its neutral pose, seen in *body space*.
//!
//! Body space has +X to the character's left, +Y up from the floor and +Z to its front, and its
//! unit is the length of the leg. Two rigs' units, facings and bone axes all vanish in it.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::neutral::Neutral;
use crate::animation::JointId;
use crate::animation::model::geometry::{nearest_axis, rotation};
use crate::animation::model::humanoid::{Bone, Humanoid, SIDES, Side};
use crate::animation::pose::Skeleton;

pub(super) struct Body {
    pub skeleton: Skeleton,
    pub map: Humanoid,
    pub neutral: Neutral,
    /// Body space's axes in model space. They are left-handed for a mirrored rig.
    facing: Mat3,
    origin: Vec3,
    leg_length: f32,
    /// Whether a node or the model's origin marks where it stands.
    pub anchored: bool,
    /// Whether that mark is also at the height of the floor.
    pub grounded: bool,
}

impl Body {
    /// `None` unless the legs are mapped, have length and stand side by side.
    pub fn new(skeleton: &Skeleton, map: &Humanoid, neutral: Neutral) -> Option<Self> {
        let at = |bone| Some(neutral.at(map.joint(bone)?));
        let [hip, knee, ankle] = Bone::leg(Side::Left).map(at);
        let (hip, knee, ankle, other_hip) = (hip?, knee?, ankle?, at(Bone::UpperLeg(Side::Right))?);
        let leg_length = hip.distance(knee) + knee.distance(ankle);
        let centre = hip.midpoint(other_hip);
        let ankles = ankle.midpoint(at(Bone::Foot(Side::Right)).unwrap_or(ankle));
        let up = nearest_axis(at(Bone::Head).unwrap_or(centre) - ankles);
        let left = (hip - other_hip).reject_from_normalized(up).try_normalize()?;
        if !leg_length.is_normal() {
            return None;
        }
        // Rigs are built square to the axes, so a slight angle is the modeller's hand.
        let left = if left.abs().max_element() > 0.9998 { nearest_axis(left) } else { left };
        let toes = SIDES.map(|side| Some(at(Bone::Toes(side))? - at(Bone::Foot(side))?));
        let backward = |toes: &Option<Vec3>| {
            toes.is_some_and(|toes| toes.normalize_or_zero().dot(left.cross(up)) < -0.3)
        };
        let hips = map.joint(Bone::Hips)?;
        let mirrored = match toes {
            [None, None] => false,
            _ => toes.iter().all(backward),
        };
        let facing = Mat3::from_cols(left, up, left.cross(up) * if mirrored { -1.0 } else { 1.0 });

        let soles = SIDES.into_iter().flat_map(|side| [Bone::Foot(side), Bone::Toes(side)]);
        let lowest = soles.filter_map(at).map(|place| place.dot(up)).fold(f32::MAX, f32::min);
        let is_under =
            |mark: &Vec3| (*mark - centre).reject_from_normalized(up).length() < 0.3 * leg_length;
        let is_floor =
            |mark: &Vec3| (-0.05..0.45).contains(&((lowest - mark.dot(up)) / leg_length));
        let above = std::iter::successors(skeleton.parent(hips), |at| skeleton.parent(*at));
        let mut marks: Vec<_> = above.map(|joint| neutral.at(joint)).collect();
        marks.reverse();
        marks.push(Vec3::ZERO);
        marks.retain(is_under);
        let floor = marks.iter().copied().find(is_floor);
        let origin = floor.unwrap_or_else(|| {
            let sole = if toes[0].is_some() { 0.02 } else { 0.1 } * leg_length;
            let height = if is_floor(&Vec3::ZERO) { 0.0 } else { lowest - sole };
            centre.reject_from_normalized(up) + up * height
        });
        Some(Self {
            skeleton: skeleton.clone(),
            map: map.clone(),
            neutral,
            facing,
            origin,
            leg_length,
            anchored: floor.is_some(),
            grounded: floor.is_some() || is_floor(&Vec3::ZERO),
        })
    }

    /// Faces it along the nearest axis, for a pose whose hips may be turned.
    pub fn square_up(&mut self) {
        let (left, up) = (nearest_axis(self.facing.x_axis), self.facing.y_axis);
        self.facing = Mat3::from_cols(left, up, left.cross(up));
    }

    /// Raises the neutral pose, and its floor with it, by so many legs.
    pub fn raise(&mut self, height: f32) {
        let shift = self.facing.y_axis * height * self.leg_length;
        self.origin += shift;
        for matrix in &mut self.neutral.matrices {
            *matrix = Affine3A::from_translation(shift) * *matrix;
        }
    }

    pub fn is_mirrored(&self) -> bool {
        self.facing.determinant() < 0.0
    }

    /// A point of model space, in body space.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.facing.transpose() * (point - self.origin) / self.leg_length
    }

    pub fn point_in_model(&self, point: Vec3) -> Vec3 {
        self.origin + self.facing * point * self.leg_length
    }

    /// How far a joint has turned from the neutral pose, in body space, given its matrix.
    pub fn turn(&self, joint: JointId, matrix: &Affine3A) -> Quat {
        let turn = rotation(matrix) * rotation(&self.neutral.matrices[joint.index()]).conjugate();
        carry(self.facing.transpose(), turn)
    }

    pub fn turn_in_model(&self, turn: Quat) -> Quat {
        carry(self.facing, turn)
    }

    /// Where a joint is in the neutral pose.
    pub fn place(&self, joint: JointId) -> Vec3 {
        self.point(self.neutral.at(joint))
    }

    pub fn at(&self, bone: Bone) -> Option<Vec3> {
        Some(self.place(self.map.joint(bone)?))
    }

    pub fn line(&self, from: Bone, to: Bone) -> Option<Vec3> {
        Some(self.at(to)? - self.at(from)?)
    }

    /// The point between the tops of the legs.
    pub fn centre(&self) -> Vec3 {
        SIDES.into_iter().filter_map(|side| self.at(Bone::UpperLeg(side))).sum::<Vec3>() / 2.0
    }

    /// The joints that lie between two in the hierarchy, from the upper down.
    pub fn between(&self, upper: JointId, lower: JointId) -> Option<Vec<JointId>> {
        let above =
            std::iter::successors(self.skeleton.parent(lower), |at| self.skeleton.parent(*at));
        let mut path: Vec<_> = above.collect();
        path.truncate(path.iter().position(|joint| *joint == upper)?);
        path.reverse();
        Some(path)
    }
}

/// A turn as it is seen through other axes. A mirror reverses it.
fn carry(axes: Mat3, turn: Quat) -> Quat {
    Quat::from_vec4((axes * turn.xyz() * axes.determinant().signum()).extend(turn.w))
}
