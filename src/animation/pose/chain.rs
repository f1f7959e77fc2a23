//! IK for chains of any length.

use glam::{Quat, Vec3};

use super::ik::{Limb, Reach};
use super::output::Pose;
use super::skeleton::Skeleton;
use crate::Result;
use crate::animation::JointId;
use crate::error::error;

const MOST_JOINTS: usize = 64;
const MOST_PASSES: usize = 64;

/// Joints that bend together to put the last on a point.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    joints: Vec<JointId>,
    /// The same joints, if there are three.
    limb: Option<Limb>,
}

impl Chain {
    pub fn new(skeleton: &Skeleton, joints: Vec<JointId>) -> Result<Self> {
        let descends = |pair: &[JointId]| skeleton.subtree(pair[0])[1..].contains(&pair[1]);
        if !(2..=MOST_JOINTS).contains(&joints.len()) || !joints.windows(2).all(descends) {
            return Err(error!(
                InvalidArgument,
                "a chain needs 2 to {MOST_JOINTS} joints, each below the last"
            ));
        }
        let limb = match joints[..] {
            [upper, middle, end] => Some(Limb::new(skeleton, upper, middle, end)?),
            _ => None,
        };
        Ok(Self { joints, limb })
    }

    pub fn of_limb(limb: Limb) -> Self {
        Self { joints: limb.joints.into(), limb: Some(limb) }
    }

    pub fn start(&self) -> JointId {
        self.joints[0]
    }

    pub fn end(&self) -> JointId {
        self.joints[self.joints.len() - 1]
    }

    /// The sum of its bones' lengths, with its joints at some places.
    pub fn length(&self, place: impl Fn(JointId) -> Vec3) -> f32 {
        self.joints.windows(2).map(|pair| place(pair[0]).distance(place(pair[1]))).sum()
    }

    /// Puts its end on a point of model space, or as near as it gets.
    pub fn reach(&self, pose: &mut Pose, target: Vec3) {
        if let Some(limb) = self.limb {
            return pose.reach(limb, Reach::to(pose.placement_matrix().transform_point3(target)));
        }
        let mut points = [Vec3::ZERO; MOST_JOINTS];
        let points = &mut points[..self.joints.len()];
        points.iter_mut().zip(&self.joints).for_each(|(point, joint)| *point = pose.origin(*joint));
        solve(points, target);
        for (pair, next) in self.joints.windows(2).zip(&points[1..]) {
            let origin = pose.origin(pair[0]);
            pose.turn(pair[0], arc(pose.origin(pair[1]) - origin, *next - origin));
        }
    }
}

fn arc(from: Vec3, to: Vec3) -> Quat {
    let axis = from.cross(to).try_normalize().or(from.any_orthogonal_vector().try_normalize());
    axis.map_or(Quat::IDENTITY, |axis| {
        Quat::from_axis_angle(axis, from.cross(to).length().atan2(from.dot(to)))
    })
}

/// FABRIK (Aristidou and Lasenby), after swinging the whole chain toward the target, which keeps
/// the curve that the clip gave it.
fn solve(points: &mut [Vec3], target: Vec3) {
    let (start, last) = (points[0], points.len() - 1);
    let mut lengths = [0.0; MOST_JOINTS];
    (0..last).for_each(|at| lengths[at] = points[at].distance(points[at + 1]));
    let (length, toward) = (lengths.iter().sum::<f32>(), (target - start).normalize_or(Vec3::Y));
    let is_straight = points[last].distance(start) > 0.999 * length;
    let (swing, mut along) = (arc(points[last] - start, toward), 0.0);
    for (point, bone) in points[1..].iter_mut().zip(lengths) {
        along += bone;
        *point = start + swing * (*point - start);
        if start.distance(target) >= length {
            *point = start + toward * along;
        } else if is_straight {
            // On one line with its target, it would have no side to bend to.
            let slack = 0.3 * (length * (length - start.distance(target))).sqrt();
            let bow = slack * (std::f32::consts::PI * along / length).sin();
            *point += toward.any_orthonormal_vector() * bow;
        }
    }
    for _ in 0..if start.distance(target) < length { MOST_PASSES } else { 0 } {
        points[last] = target;
        for at in (1..last).rev() {
            let way = (points[at] - points[at + 1]).normalize_or_zero();
            points[at] = points[at + 1] + way * lengths[at];
        }
        for at in 0..last {
            let way = (points[at + 1] - points[at]).normalize_or_zero();
            points[at + 1] = points[at] + way * lengths[at];
        }
        if points[last].distance(target) < 1e-5 * length {
            break;
        }
    }
}
