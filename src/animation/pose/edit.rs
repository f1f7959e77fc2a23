//! Changes that the game makes to a finished pose: overrides, reaching, looking and standing.
//!
//! Each turns or moves a whole subtree rigidly, so no bone changes length.

use std::slice::from_mut;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::bend::{Bend, bend, write_lane};
use super::carry::{Batch, Posed, carry_subtree, lift};
use super::ik::{Footing, Limb, LookAt, Reach};
use super::look::{Look, look};
use super::output::Pose;
use super::space::Changes;
use crate::animation::JointId;
use crate::math::affine_from_columns;
use crate::simd::{Level, dispatch};
use crate::{RejectReason, Transform};

/// One step of an edit, checked and in model space.
#[derive(Clone, Copy, Debug)]
enum Step {
    Lift(JointId, f32),
    Bend(Bend),
    Look(Look),
    Reject(&'static str, RejectReason),
}

/// What it takes to turn the game's calls on one pose into steps.
#[derive(Clone, Copy, Debug, Default)]
struct Planner {
    to_model: Affine3A,
    joints: usize,
}

#[inline(always)]
fn is_share(weight: f32) -> bool {
    (0.0..=1.0).contains(&weight)
}

/// Finite, and small enough to square.
#[inline(always)]
fn is_near(point: Vec3) -> bool {
    point.length_squared() < f32::INFINITY
}

impl Planner {
    #[inline(always)]
    fn of(pose: &Pose) -> Self {
        Self { to_model: pose.cold.placement.inverse(), joints: pose.skeleton.joints().len() }
    }

    #[inline(always)]
    fn point(&self, point: Vec3) -> Vec3A {
        self.to_model.transform_point3a(point.into())
    }

    #[inline(always)]
    fn fault(&self, call: &'static str, joints: &[JointId], valid: bool) -> Option<Step> {
        let known = joints.iter().all(|joint| joint.index() < self.joints);
        let reason = if known { RejectReason::BadValue } else { RejectReason::StaleId };
        (!known || !valid).then_some(Step::Reject(call, reason))
    }

    #[inline(always)]
    fn reach(&self, limb: Limb, Reach { target, pole, weight }: Reach) -> Option<Step> {
        let valid = is_near(target) && pole.is_none_or(is_near) && is_share(weight);
        let bend = || Bend {
            joints: limb.joints,
            stands: false,
            hinge: limb.hinge.extend(0.0).into(),
            target: self.point(target).extend(0.0).into(),
            guide: pole.map_or([0.0; 4], |pole| self.point(pole).extend(1.0).into()),
            weight,
        };
        self.fault("reach", &limb.joints, valid)
            .or_else(|| (weight > 0.0).then(|| Step::Bend(bend())))
    }

    #[inline(always)]
    fn look_at(&self, joint: JointId, look: LookAt) -> Step {
        let LookAt { target, forward, max_angle, weight } = look;
        let valid = is_near(target) && is_near(forward) && max_angle >= 0.0 && is_share(weight);
        self.fault("look_at", &[joint], valid).unwrap_or_else(|| {
            let target = self.point(target).extend(weight).into();
            Step::Look(Look { joint, target, forward: forward.extend(max_angle).into() })
        })
    }

    #[inline(always)]
    fn rise(&self, foot: &Footing) -> f32 {
        self.point(foot.point).y * foot.weight
    }

    /// How far the hips go up: with the lowest foot.
    #[inline(always)]
    fn lift(&self, hips: JointId, feet: &[Footing]) -> Step {
        let mut lowest = if feet.is_empty() { 0.0 } else { f32::INFINITY };
        for foot in feet {
            let valid =
                is_near(foot.point) && foot.normal.is_none_or(is_near) && is_share(foot.weight);
            if let Some(fault) = self.fault("plant_feet", &foot.leg.joints, valid) {
                return fault;
            }
            let rise = self.rise(foot);
            lowest = if rise < lowest { rise } else { lowest };
        }
        self.fault("plant_feet", &[hips], lowest.is_finite()).unwrap_or(Step::Lift(hips, lowest))
    }

    #[inline(always)]
    fn stand(&self, foot: &Footing, lifted: f32) -> Bend {
        let up = foot.normal.map_or(Vec3A::Y, |up| self.to_model.transform_vector3a(up.into()));
        Bend {
            joints: foot.leg.joints,
            stands: true,
            hinge: foot.leg.hinge.extend(0.0).into(),
            target: [0.0, self.rise(foot) - lifted, 0.0, 1.0],
            guide: up.extend(0.0).into(),
            weight: foot.weight,
        }
    }
}

/// Takes steps, each on the pose of an index. None may move the joints of another.
fn take<'a, P: Posed>(
    level: Level,
    poses: &mut [P],
    steps: impl Iterator<Item = (usize, &'a Step)>,
) {
    let (mut bends, mut looks) = (None, None);
    for (at, step) in steps.take(8) {
        match step {
            Step::Lift(joint, by) => {
                dispatch!(level, simd => lift(simd, poses[at].pose_mut(), *joint, *by))
            }
            Step::Bend(bend) => Batch::add(&mut bends, at, bend),
            Step::Look(look) => Batch::add(&mut looks, at, look),
            Step::Reject(call, reason) => {
                poses[at].pose_mut().cold.rejections.record(call, *reason)
            }
        }
    }
    if let Some(batch) = &bends {
        dispatch!(level, simd => bend(simd, poses, batch));
    }
    if let Some(batch) = &looks {
        dispatch!(level, simd => look(simd, poses, batch));
    }
}

/// The IK that one character is to get from
/// [`Animation::edit_poses`](crate::animation::Animation::edit_poses), in the order asked.
#[derive(Debug, Default)]
pub struct PoseEdits {
    planner: Planner,
    steps: Vec<Step>,
}

impl PoseEdits {
    /// Asks for [`Pose::reach`].
    #[inline]
    pub fn reach(&mut self, limb: Limb, reach: Reach) {
        self.steps.extend(self.planner.reach(limb, reach));
    }

    /// Asks for [`Pose::look_at`].
    #[inline]
    pub fn look_at(&mut self, joint: JointId, look: LookAt) {
        self.steps.push(self.planner.look_at(joint, look));
    }

    /// Asks for [`Pose::plant_feet`].
    #[inline]
    pub fn plant_feet(&mut self, hips: JointId, feet: &[Footing]) {
        let step = self.planner.lift(hips, feet);
        self.steps.push(step);
        if let Step::Lift(_, by) = step {
            self.steps.extend(feet.iter().map(|foot| Step::Bend(self.planner.stand(foot, by))));
        }
    }

    #[inline]
    pub(crate) fn begin(&mut self, pose: &Pose) {
        self.planner = Planner::of(pose);
        self.steps.clear();
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Applies up to eight lists, each to the pose at its owner's index: all their first steps
    /// together, then all their second, and so on.
    pub(crate) fn apply<P: Posed>(level: Level, all: &[Self], owners: &[usize], poses: &mut [P]) {
        for round in 0..all.iter().map(|edits| edits.steps.len()).max().unwrap_or(0) {
            let steps =
                owners.iter().zip(all).filter_map(|(at, it)| Some((*at, it.steps.get(round)?)));
            take(level, poses, steps);
        }
    }
}

/// Edits. Each takes effect at once, costs a matrix product for each joint that it moves, and
/// lasts until the next evaluation. For a crowd,
/// [`Animation::edit_poses`](crate::animation::Animation::edit_poses) is faster.
impl Pose {
    /// Says where the model stands in the world, so that targets can be given there. It lasts, and
    /// moves no matrix. By default the world is model space.
    pub fn set_placement(&mut self, placement: Transform) {
        self.set_placement_affine(placement.checked().map_or(Affine3A::NAN, Transform::to_affine));
    }

    /// Like [`set_placement`](Self::set_placement), from a column-major world matrix. It keeps any shear.
    #[inline]
    pub fn set_placement_matrix(&mut self, placement: [f32; 16]) {
        self.set_placement_affine(affine_from_columns(&placement));
    }

    #[inline]
    pub(crate) fn set_placement_affine(&mut self, placement: Affine3A) {
        let valid =
            placement.matrix3.determinant().is_normal() && placement.translation.is_finite();
        if self.cold.rejections.valid("set_placement", valid) {
            self.cold.placement = placement;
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
        self.replace("set_matrix", joint, Some(affine_from_columns(&matrix)));
    }

    fn replace(&mut self, call: &'static str, joint: JointId, matrix: Option<Affine3A>) {
        let Some(slot) = self.cold.rejections.found(call, self.skeleton.slot(joint)) else {
            return;
        };
        let matrix = matrix.filter(Affine3A::is_finite);
        if let (true, Some(matrix)) = (self.cold.rejections.valid(call, matrix.is_some()), matrix) {
            self.shift(joint, matrix * self.matrices.get(slot).inverse());
            self.matrices.set(slot, matrix);
            self.edited = true;
        }
    }

    /// Applies a change of model space to a joint and all below it, unless it is not finite.
    pub(crate) fn shift(&mut self, joint: JointId, change: Affine3A) {
        if change.is_finite() {
            let mut changes = Changes::default();
            write_lane(change, 0, &mut changes);
            dispatch!(Level::best(), simd => carry_subtree(simd, self, joint, &changes));
        }
    }

    /// Turns a joint about its own origin, by a rotation of model space.
    pub(crate) fn turn(&mut self, joint: JointId, turn: Quat) {
        let pivot = self.origin(joint);
        self.shift(joint, Affine3A::from_rotation_translation(turn, pivot - turn * pivot));
    }

    fn take(&mut self, steps: &[Step]) {
        take(Level::best(), from_mut(self), steps.iter().map(|step| (0, step)));
    }

    /// Bends a limb so that its end reaches a point. The end keeps its angle to the lower bone.
    pub fn reach(&mut self, limb: Limb, reach: Reach) {
        self.take(Planner::of(self).reach(limb, reach).as_slice());
    }

    /// Turns a joint toward a point: about the model's +Y and then up or down, so that a level
    /// head stays level. To share a turn along a spine, call it for each joint from the lowest up,
    /// with rising weights that end at 1.
    pub fn look_at(&mut self, joint: JointId, look: LookAt) {
        self.take(&[Planner::of(self).look_at(joint, look)]);
    }

    /// Stands the feet on uneven ground.
    ///
    /// Clips are taken to walk on the plane `y = 0` of model space. Each foot keeps its animated
    /// height above its own ground, and `hips` move with the lowest foot, so that it can reach.
    pub fn plant_feet(&mut self, hips: JointId, feet: &[Footing]) {
        let planner = Planner::of(self);
        let step = planner.lift(hips, feet);
        self.take(&[step]);
        let Step::Lift(_, by) = step else { return };
        let stand = |foot| Step::Bend(planner.stand(foot, by));
        for feet in feet.chunks(2) {
            match feet {
                [left, right] if self.are_apart(left.leg, right.leg) => {
                    self.take(&[stand(left), stand(right)]);
                }
                _ => feet.iter().for_each(|foot| self.take(&[stand(foot)])),
            }
        }
    }

    fn are_apart(&self, a: Limb, b: Limb) -> bool {
        let [a, b] = [a, b].map(|limb| self.skeleton.ranks(limb.joints[0]));
        a.end <= b.start || b.end <= a.start
    }
}
