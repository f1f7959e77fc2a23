//! Looking and aiming, spread over several joints, each within its limit.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use crate::animation::JointId;
use crate::animation::model::geometry::{nearness, swing, wrapped};
use crate::animation::pose::Pose;

pub(crate) const MOST_LOOKERS: usize = 16;
/// A look lets go of what is further round than this, so that it does not snap from side to side.
const BEHIND: f32 = 2.5;

#[derive(Debug)]
pub(crate) struct Gazer {
    /// Lowest first: each with its share of the turn, and the most that it turns.
    pub joints: Vec<(JointId, f32, f32)>,
    /// What is to point at the target, and its own axis that does.
    pub pointer: (JointId, Vec3),
    /// Each makes what is left of the turn by itself.
    pub eyes: Vec<(JointId, Vec3)>,
    pub eye_limit: f32,
}

/// Where a joint is, and the way that an axis of it points.
fn sight(pose: &Pose, (joint, axis): (JointId, Vec3)) -> (Vec3, Vec3) {
    let matrix = pose.affine(joint).unwrap_or_default();
    (matrix.translation.into(), matrix.transform_vector3(axis).normalize_or(Vec3::Z))
}

fn yaw_between(from: Vec3, to: Vec3) -> f32 {
    wrapped((to.x.atan2(to.z) - from.x.atan2(from.z)).into()) as f32
}

/// A share of the turn between two directions: about +Y and up or down, which adds no roll.
fn level_turn(from: Vec3, to: Vec3, share: f32) -> Quat {
    // Straight up or down there is no heading, so the shortest turn takes over.
    let headed = (from.x.hypot(from.z).min(to.x.hypot(to.z)) * 5.0).min(1.0);
    let yaw = yaw_between(from, to) * headed;
    let pitch = swing(from, Quat::from_rotation_y(-yaw) * to);
    Quat::from_rotation_y(yaw * share) * Quat::IDENTITY.slerp(pitch, share)
}

fn angle(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b))
}

impl Gazer {
    /// Turns toward a point of model space, and gives whether the limits let it face that.
    pub fn look(&self, pose: &mut Pose, point: Vec3, weight: f32) -> bool {
        let (origin, from) = sight(pose, self.pointer);
        let Some(to) = (point - origin).try_normalize() else { return false };
        let ahead = nearness(yaw_between(from, to).abs(), BEHIND, PI);
        let weight = weight * ahead;
        let target = origin + level_turn(from, to, weight) * from * point.distance(origin);
        let mut used = [0.0; MOST_LOOKERS];
        // Turning a joint moves the pointer, and one at its limit leaves more for the others.
        for _ in 0..4 {
            let mut shares: f32 = self.joints.iter().map(|(_, share, _)| share).sum();
            for (&(joint, share, limit), used) in self.joints.iter().zip(&mut used) {
                let (origin, from) = sight(pose, self.pointer);
                let to = (target - origin).normalize_or(from);
                let mut part = share / shares.max(share);
                let wanted = 2.0 * level_turn(from, to, part).xyz().length().min(1.0).asin();
                part *= if wanted > limit - *used { (limit - *used) / wanted } else { 1.0 };
                (*used, shares) = ((*used + wanted).min(limit), shares - share);
                pose.turn(joint, level_turn(from, to, part));
            }
            let (origin, from) = sight(pose, self.pointer);
            if angle(from, target - origin) < 1e-3 {
                break;
            }
        }
        let (origin, from) = sight(pose, self.pointer);
        let mut miss = angle(from, target - origin);
        for &eye in &self.eyes {
            let (origin, from) = sight(pose, eye);
            let to = (point - origin).normalize_or(from);
            let share = (self.eye_limit / angle(from, to)).min(1.0);
            pose.turn(eye.0, level_turn(from, to, share * weight));
            miss = miss.min(angle(from, to) - self.eye_limit);
        }
        miss < 0.02 && ahead == 1.0
    }
}
