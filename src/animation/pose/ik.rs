//! What the game can ask of IK: limbs, and where to reach, look and stand.

use glam::Vec3;

use super::skeleton::Skeleton;
use crate::Result;
use crate::animation::JointId;
use crate::error::error;

/// Three joints that bend like an arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    pub(super) joints: [JointId; 3],
    /// The axis that it bends about, in the upper joint's space. It decides for a straight limb.
    pub(super) hinge: Vec3,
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
///
/// ```
/// use foley::animation::{Reach, Side};
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// let arm = model.humanoid().arm(model.skeleton(), Side::Right)?;
/// animation.update(1.0 / 60.0);
/// if let Some(pose) = animation.pose_mut(hero) {
///     pose.reach(arm, Reach::to([-0.2, 1.2, 0.4]));
/// }
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    pub(super) target: Vec3,
    pub(super) pole: Option<Vec3>,
    pub(super) weight: f32,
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
///
/// ```
/// use foley::animation::LookAt;
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// animation.update(1.0 / 60.0);
/// if let Some(pose) = animation.pose_mut(hero) {
///     pose.look_at(model.joint("head")?, LookAt::new([2.0, 1.6, 3.0]).max_angle(1.2));
/// }
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    pub(super) target: Vec3,
    pub(super) forward: Vec3,
    pub(super) max_angle: f32,
    pub(super) weight: f32,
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
    pub(super) leg: Limb,
    pub(super) point: Vec3,
    pub(super) normal: Option<Vec3>,
    pub(super) weight: f32,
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
