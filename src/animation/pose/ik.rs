//! Changes that the game makes to a finished pose: overrides, reaching, looking and standing.
//!
//! Each turns or moves a whole subtree rigidly, so no bone changes length.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};

use super::output::Pose;
use super::skeleton::Skeleton;
use crate::animation::JointId;
use crate::error::error;
use crate::{Result, Transform};

/// Three joints that bend like an arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    joints: [JointId; 3],
    /// The axis that it bends about, in the upper joint's space. It decides for a straight limb.
    hinge: Vec3,
}

impl Limb {
    /// The limb from a hip or shoulder, through a knee or elbow, to an ankle or wrist. Other
    /// joints may lie between them.
    ///
    /// When straight it bends as it does at rest. If it is straight there too, a limb that stands
    /// on the floor bends toward the toes, or else +Z, and a higher one bends the other way. The
    /// limbs of a [`Humanoid`](crate::animation::Humanoid) need no such guess.
    ///
    /// # Errors
    /// If the joints are not each below the last.
    pub fn new(skeleton: &Skeleton, upper: JointId, middle: JointId, end: JointId) -> Result<Self> {
        let below = |above, joint| above != joint && skeleton.subtree(above).contains(&joint);
        if !below(upper, middle) || !below(middle, end) {
            return Err(error!(InvalidArgument, "each joint of a limb must be below the last"));
        }
        let joints = [upper, middle, end];
        let [a, b, c] = joints.map(|joint| Vec3::from(skeleton.rest_matrix(joint).translation));
        let along = (b - a).normalize_or(Vec3::NEG_Y);
        let bend = along.cross((c - b).normalize_or_zero());
        let hinge = if bend.length() > 0.02 { bend } else { outward(skeleton, end).cross(along) };
        let to_local = skeleton.rest_matrix(upper).inverse();
        Ok(Self { joints, hinge: to_local.transform_vector3(hinge).normalize_or(Vec3::X) })
    }

    /// Makes it bend with its middle toward a direction of model space, unless it is clearly bent
    /// at rest. A slight bend that disagrees is the modeller's, and not the joint's.
    pub(crate) fn bending_toward(self, skeleton: &Skeleton, out: Vec3) -> Self {
        let [a, b, c] =
            self.joints.map(|joint| Vec3::from(skeleton.rest_matrix(joint).translation));
        let along = (b - a).normalize_or(Vec3::NEG_Y);
        let bend = along.cross((c - b).normalize_or_zero());
        // An arm that is held out in front has its elbow below.
        let out = if out.cross(along).length() > 0.3 { out } else { Vec3::NEG_Y };
        let hinge = out.cross(along).normalize_or_zero();
        if bend.length() > 0.3 || bend.length() > 0.02 && bend.normalize().dot(hinge) > 0.9 {
            return self;
        }
        let to_local = skeleton.rest_matrix(self.joints[0]).inverse();
        Self { hinge: to_local.transform_vector3(hinge).normalize_or(self.hinge), ..self }
    }

    /// The ankle or wrist.
    pub fn end(&self) -> JointId {
        self.joints[2]
    }
}

/// Where a limb should reach. Points are in the world, by the pose's placement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    target: Vec3,
    pole: Option<Vec3>,
    weight: f32,
}

impl Reach {
    /// Puts the limb's end on a point, or as near as it gets, bending the way it already does.
    pub fn to(target: impl Into<[f32; 3]>) -> Self {
        Self { target: target.into().into(), pole: None, weight: 1.0 }
    }

    /// Points the knee or elbow toward a point.
    #[must_use]
    pub fn pole(self, pole: impl Into<[f32; 3]>) -> Self {
        Self { pole: Some(pole.into().into()), ..self }
    }

    /// How much of the change to make, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// Where a joint should face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    target: Vec3,
    forward: Vec3,
    max_angle: f32,
    weight: f32,
}

impl LookAt {
    /// Faces a point in the world, by the pose's placement.
    pub fn new(target: impl Into<[f32; 3]>) -> Self {
        let max_angle = std::f32::consts::PI;
        Self { target: target.into().into(), forward: Vec3::Z, max_angle, weight: 1.0 }
    }

    /// Which way the joint faces in the rest pose, in model space. The default is glTF's +Z, so
    /// the joint's own axes do not matter.
    #[must_use]
    pub fn forward(self, forward: impl Into<[f32; 3]>) -> Self {
        Self { forward: forward.into().into(), ..self }
    }

    /// The furthest to turn from the animated pose, in radians.
    #[must_use]
    pub fn max_angle(self, max_angle: f32) -> Self {
        Self { max_angle, ..self }
    }

    /// How much of the turn to make, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// The ground under one foot, from the game's own ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    leg: Limb,
    point: Vec3,
    normal: Option<Vec3>,
    weight: f32,
}

impl Footing {
    /// Level ground at a point in the world, by the pose's placement.
    pub fn new(leg: Limb, point: impl Into<[f32; 3]>) -> Self {
        Self { leg, point: point.into().into(), normal: None, weight: 1.0 }
    }

    /// Tilts the foot to a slope.
    #[must_use]
    pub fn normal(self, normal: impl Into<[f32; 3]>) -> Self {
        Self { normal: Some(normal.into().into()), ..self }
    }

    /// How much of the change to make, from 0 to 1.
    #[must_use]
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

fn is_share(weight: f32) -> bool {
    (0.0..=1.0).contains(&weight)
}

/// Finite, and small enough to square.
fn is_near(point: Vec3) -> bool {
    point.length_squared().is_finite()
}

/// Edits. Each takes effect at once, costs a matrix product for each joint that it moves, and
/// lasts until the next evaluation.
impl Pose {
    /// Says where the model stands in the world, so that targets can be given there. It lasts, and
    /// moves no matrix. By default the world is model space.
    pub fn set_placement(&mut self, placement: Transform) {
        let placement = placement.checked().map(Transform::to_affine);
        let placement = placement.filter(|placement| placement.matrix3.determinant().is_normal());
        if self.cold.rejections.valid("set_placement", placement.is_some()) {
            self.cold.placement = placement.unwrap_or_default();
        }
    }

    /// Overrides a joint's transform from its parent. Those below it follow.
    pub fn set_local(&mut self, joint: JointId, local: Transform) {
        let matrix = local.checked().map(|local| self.parent_matrix(joint) * local.to_affine());
        self.replace("set_local", joint, matrix);
    }

    /// Overrides a joint's matrix in model space, as a ragdoll does. Those below it follow, so set
    /// parents first.
    pub fn set_matrix(&mut self, joint: JointId, matrix: [f32; 16]) {
        self.replace(
            "set_matrix",
            joint,
            Some(Affine3A::from_mat4(Mat4::from_cols_array(&matrix))),
        );
    }

    fn replace(&mut self, call: &'static str, joint: JointId, matrix: Option<Affine3A>) {
        let Some(slot) = self.cold.rejections.found(call, self.skeleton.slot(joint)) else {
            return;
        };
        let matrix = matrix.filter(Affine3A::is_finite);
        if let (true, Some(matrix)) = (self.cold.rejections.valid(call, matrix.is_some()), matrix) {
            self.carry(joint, matrix * self.matrices.get(slot).inverse());
            self.matrices.set(slot, matrix);
        }
    }

    /// Applies a change in model space to a joint and all below it.
    fn carry(&mut self, joint: JointId, change: Affine3A) {
        self.edited = true;
        for joint in self.skeleton.subtree(joint).iter().filter(|_| change.is_finite()) {
            let slot = self.skeleton.0.slots[joint.index()] as usize;
            self.matrices.set(slot, change * self.matrices.get(slot));
        }
    }

    pub(crate) fn origin(&self, joint: JointId) -> Vec3 {
        self.position(joint).unwrap_or_default().into()
    }

    fn turn(&mut self, joint: JointId, rotation: Quat) {
        let (pivot, rotation) = (self.origin(joint), rotation.normalize());
        self.carry(joint, Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot));
    }

    fn accepts(&mut self, call: &'static str, joints: &[JointId], valid: bool) -> bool {
        let known = joints.iter().all(|joint| self.skeleton.slot(*joint).is_some());
        let rejections = &mut self.cold.rejections;
        rejections.found(call, known.then_some(())).is_some() && rejections.valid(call, valid)
    }

    /// Bends a limb so that its end reaches a point. The end keeps its angle to the lower bone.
    pub fn reach(&mut self, limb: Limb, reach: Reach) {
        let Reach { target, pole, weight } = reach;
        let valid = is_near(target) && pole.is_none_or(is_near) && is_share(weight);
        if self.accepts("reach", &limb.joints, valid) && weight > 0.0 {
            let to_model = self.cold.placement.inverse();
            let pole = pole.map(|pole| to_model.transform_point3(pole));
            self.bend(limb, to_model.transform_point3(target), pole, weight);
        }
    }

    /// Solves in model space, and gives how the end was turned.
    fn bend(&mut self, limb: Limb, target: Vec3, pole: Option<Vec3>, weight: f32) -> Quat {
        let [a, b, c] = limb.joints.map(|joint| self.origin(joint));
        let (upper_length, lower_length) = (a.distance(b), b.distance(c));
        let (Some(upper), Some(lower)) = ((b - a).try_normalize(), (c - b).try_normalize()) else {
            return Quat::IDENTITY;
        };
        // The hinge takes over smoothly as the limb straightens and its own plane is lost.
        let frame = self.affine(limb.joints[0]).unwrap_or_default();
        let hinge = frame.transform_vector3(limb.hinge).normalize_or_zero();
        let bend = upper.cross(lower);
        let normal = square_to(upper, bend + hinge * (0.1 - bend.length()).max(0.0));

        let was_toward = (c - a).normalize_or(upper);
        let toward = (target - a).normalize_or(was_toward);
        let usual = toward.cross(Quat::from_rotation_arc(was_toward, toward) * normal);
        let wanted = pole.map(|pole| (pole - a).normalize_or_zero().reject_from_normalized(toward));
        let out = square_to(toward, wanted.filter(|out| out.length() > 1e-4).unwrap_or(usual));

        let longest = upper_length + lower_length;
        let shortest = (upper_length - lower_length).abs().max(longest * 1e-4);
        let span = target.distance(a).max(shortest).min(longest);
        let along = ((upper_length - lower_length) * longest / span + span) / (2.0 * upper_length);
        let cosine = along.clamp(-1.0, 1.0);
        let new_upper = toward * cosine + out * (1.0 - cosine * cosine).sqrt();
        let new_lower = (toward * span - new_upper * upper_length).normalize_or(new_upper);

        let basis = |bone: Vec3, normal: Vec3| Mat3::from_cols(bone, normal, bone.cross(normal));
        let swing = basis(new_upper, out.cross(toward)) * basis(upper, normal).transpose();
        let swing = Quat::from_mat3(&swing).normalize();
        // The lower bone's turn, as it is before the swing: about the hinge, then off its plane.
        let goal = swing.conjugate() * new_lower;
        let fold =
            Quat::from_axis_angle(normal, lower.cross(goal).dot(normal).atan2(lower.dot(goal)));
        let fold = arc(fold * lower, goal) * fold;
        let (swing, fold) =
            (Quat::IDENTITY.slerp(swing, weight), Quat::IDENTITY.slerp(fold, weight));
        self.turn(limb.joints[1], fold);
        self.turn(limb.joints[0], swing);
        swing * fold
    }

    /// Turns a joint toward a point: about the model's +Y and then up or down, so that a level
    /// head stays level. To share a turn along a spine, call it for each joint from the lowest up,
    /// with rising weights that end at 1.
    pub fn look_at(&mut self, joint: JointId, look: LookAt) {
        let LookAt { target, forward, max_angle, weight } = look;
        let valid = is_near(target) && is_near(forward) && max_angle >= 0.0 && is_share(weight);
        if !self.accepts("look_at", &[joint], valid) {
            return;
        }
        let moved =
            self.affine(joint).unwrap_or_default() * self.skeleton.rest_matrix(joint).inverse();
        let toward = self.cold.placement.inverse().transform_point3(target) - self.origin(joint);
        let facing = moved.transform_vector3(forward).try_normalize();
        if let (Some(facing), Some(toward)) = (facing, toward.try_normalize()) {
            self.turn(joint, level_turn(facing, toward, max_angle, weight));
        }
    }

    /// Stands the feet on uneven ground.
    ///
    /// Clips are taken to walk on the plane `y = 0` of model space. Each foot keeps its animated
    /// height above its own ground, and `hips` move with the lowest foot, so that it can reach.
    pub fn plant_feet(&mut self, hips: JointId, feet: &[Footing]) {
        let accepted = feet.iter().all(|foot| {
            let valid =
                is_near(foot.point) && foot.normal.is_none_or(is_near) && is_share(foot.weight);
            self.accepts("plant_feet", &foot.leg.joints, valid)
        });
        if !accepted || !self.accepts("plant_feet", &[hips], true) {
            return;
        }
        let to_model = self.cold.placement.inverse();
        let rise = |foot: &Footing| to_model.transform_point3(foot.point).y * foot.weight;
        let lowest = feet.iter().map(rise).reduce(f32::min).unwrap_or(0.0);
        self.carry(hips, Affine3A::from_translation(Vec3::Y * lowest));
        for foot in feet {
            let target = self.origin(foot.leg.end()) + Vec3::Y * (rise(foot) - lowest);
            let turned = self.bend(foot.leg, target, None, 1.0);
            let up = foot.normal.map_or(Vec3::Y, |up| to_model.transform_vector3(up));
            let tilt = Quat::IDENTITY.slerp(arc(Vec3::Y, up.normalize_or(Vec3::Y)), foot.weight);
            self.turn(foot.leg.end(), tilt * turned.conjugate());
        }
    }

    /// A joint's rotation in model space.
    pub(crate) fn rotation(&self, joint: JointId) -> Quat {
        Quat::from_array(Transform::from_affine(&self.affine(joint).unwrap_or_default()).rotation)
    }
}

/// Where the middle of a straight limb goes, by the skeleton's shape: a knee to the front, where
/// the toes point, and an elbow to the back.
fn outward(skeleton: &Skeleton, end: JointId) -> Vec3 {
    let at = |joint| Vec3::from(skeleton.rest_matrix(joint).translation);
    let heights = skeleton.parents_first().iter().map(|joint| at(*joint).y);
    let (low, high) = heights.fold((f32::MAX, f32::MIN), |(l, h), y| (l.min(y), h.max(y)));
    let is_low = |joint| at(joint).y - low <= 0.25 * (high - low);
    // A foot is low and hangs from a shin, which a root and its controls do not.
    let toes = skeleton.parents_first().iter().filter_map(|&toe| {
        let foot = skeleton.parent(toe)?;
        let mut above = std::iter::successors(Some(foot), |joint| skeleton.parent(*joint)).take(8);
        (is_low(toe) && is_low(foot) && !above.all(is_low)).then(|| at(toe) - at(foot))
    });
    let toes = toes.sum::<Vec3>().with_y(0.0);
    let front = if toes.length() > 0.02 * (high - low) { toes.normalize() } else { Vec3::Z };
    if is_low(end) { front } else { -front }
}

/// A share of the turn between two unit vectors that adds no roll.
fn level_turn(from: Vec3, to: Vec3, max_angle: f32, weight: f32) -> Quat {
    let (flat_from, flat_to) = (from.with_y(0.0), to.with_y(0.0));
    // Straight up or down there is no heading, so the shortest turn takes over.
    let headed = (flat_from.length().min(flat_to.length()) / 0.2).min(1.0);
    let yaw = flat_from.cross(flat_to).y.atan2(flat_from.dot(flat_to)) * headed;
    let (axis, pitch) = arc(from, Quat::from_rotation_y(-yaw) * to).to_axis_angle();
    let turn = |share: f32| {
        Quat::from_rotation_y(yaw * share) * Quat::from_axis_angle(axis, pitch * share)
    };
    let allowed = |share| {
        let turned = turn(share) * from;
        from.cross(turned).length().atan2(from.dot(turned)) <= max_angle
    };
    let halve = |share: f32, step| {
        let more = share + 0.5_f32.powi(step);
        if allowed(more) { more } else { share }
    };
    turn(weight * if allowed(1.0) { 1.0 } else { (1..=16).fold(0.0, halve) })
}

/// The unit vector square to `axis` that is nearest `wish`.
fn square_to(axis: Vec3, wish: Vec3) -> Vec3 {
    let square = wish.reject_from_normalized(axis);
    if square.length() > 1e-6 { square.normalize() } else { axis.any_orthonormal_vector() }
}

/// The shortest turn between two unit vectors. glam's rounds small turns to none.
fn arc(from: Vec3, to: Vec3) -> Quat {
    let turn = from.cross(to).extend(1.0 + from.dot(to)).try_normalize();
    turn.map_or_else(|| Quat::from_rotation_arc(from, to), Quat::from_vec4)
}
