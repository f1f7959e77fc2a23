//! Stands in for the game's physics engine: the ground, and a body that topples like a plank.

use foley::Transform;
use foley::animation::{JointId, JointMotion, RagdollJoint};
use glam::{Quat, Vec3};

const STAIRS: u8 = 6;
const RISER: f32 = 0.17;
const TREAD: f32 = 0.4;
const FIRST_STAIR: f32 = 1.2;
const SLOPE_STARTS: f32 = 4.8;
/// The tangent of 25°.
const SLOPE: f32 = 0.466;

/// The height and the normal of the ground: along Z, stairs go up and a slope comes down again.
pub fn ground(z: f32) -> (f32, Vec3) {
    let stairs = ((z - FIRST_STAIR) / TREAD).ceil().clamp(0.0, STAIRS.into()) * RISER;
    match stairs - (z - SLOPE_STARTS) * SLOPE {
        height if z > SLOPE_STARTS && height > 0.0 => {
            (height, Vec3::new(0.0, 1.0, SLOPE).normalize())
        }
        _ if z > SLOPE_STARTS => (0.0, Vec3::Y),
        _ => (stairs, Vec3::Y),
    }
}

pub struct Plank {
    bodies: Vec<(JointId, Transform)>,
    pivot: Vec3,
    axis: Vec3,
    angle: f32,
    rate: f32,
}

impl Plank {
    /// Starts from some of a character's joints as they stand and move, pushed over backwards.
    pub fn new(joints: &[JointId], motions: &[JointMotion], place: Transform) -> Self {
        let (pivot, facing) = (Vec3::from(place.translation), Quat::from_array(place.rotation));
        let velocity = Vec3::from(motions[joints[0].index()].velocity);
        Self {
            bodies: joints.iter().map(|joint| (*joint, motions[joint.index()].transform)).collect(),
            pivot: pivot + Vec3::Y * 0.1,
            axis: facing * Vec3::NEG_X,
            angle: 0.0,
            rate: 1.2 + velocity.dot(facing * Vec3::NEG_Z).max(0.0),
        }
    }

    pub fn step(&mut self, dt: f32) -> Vec<RagdollJoint> {
        self.rate += 8.0 * self.angle.sin() * dt;
        self.angle += self.rate * dt;
        if self.angle > 1.52 {
            (self.angle, self.rate) = (1.52, -0.25 * self.rate);
        }
        let turn = Quat::from_axis_angle(self.axis, self.angle);
        let fallen = Transform::at(self.pivot - turn * self.pivot).with_rotation(turn);
        self.bodies
            .iter()
            .map(|(joint, start)| RagdollJoint::new(*joint, fallen * *start))
            .collect()
    }
}
