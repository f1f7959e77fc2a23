//! The skeleton, and posing it. At rest the arms hang and no joint is turned.

use glam::{Affine3A, Quat, Vec3, vec3};

pub const ROOT: usize = 0;
pub const HIPS: usize = 1;
pub const SPINE: usize = 2;
pub const CHEST: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;
/// The first joint of each limb, left then right. The next two follow it, and on a leg the toes.
pub const ARMS: [usize; 2] = [6, 13];
pub const LEGS: [usize; 2] = [9, 16];
pub const COUNT: usize = 20;
/// Which way along X each side lies.
pub const OUT: [f32; 2] = [1.0, -1.0];
/// From the ankle to the ball of the foot, on the ground.
const BALL: Vec3 = vec3(0.0, -0.08, 0.13);

/// A joint's name, parent and place at rest.
pub fn joint(index: usize) -> (String, Option<usize>, Vec3) {
    const JOINTS: [(&str, usize, Vec3); 13] = [
        ("root", ROOT, Vec3::ZERO),
        ("hips", ROOT, vec3(0.0, 0.96, 0.0)),
        ("spine", HIPS, vec3(0.0, 1.08, 0.0)),
        ("chest", SPINE, vec3(0.0, 1.24, 0.0)),
        ("neck", CHEST, vec3(0.0, 1.46, 0.0)),
        ("head", NECK, vec3(0.0, 1.53, 0.0)),
        ("upper_arm", CHEST, vec3(0.21, 1.40, 0.0)),
        ("forearm", 6, vec3(0.23, 1.12, -0.01)),
        ("hand", 7, vec3(0.24, 0.88, 0.01)),
        ("thigh", HIPS, vec3(0.09, 0.92, 0.0)),
        ("shin", 9, vec3(0.09, 0.50, 0.01)),
        ("foot", 10, vec3(0.09, 0.08, 0.0)),
        ("toe", 11, vec3(0.09, 0.0, 0.13)),
    ];
    let shift = if index >= ARMS[1] { ARMS[1] - ARMS[0] } else { 0 };
    let (name, parent, place) = JOINTS[index - shift];
    let suffix = [(ARMS[1], ".R"), (ARMS[0], ".L")].into_iter().find(|(from, _)| index >= *from);
    let parent = (index != ROOT).then_some(if parent >= ARMS[0] { parent + shift } else { parent });
    let mirror = vec3(if shift > 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    (format!("{name}{}", suffix.map_or("", |(_, suffix)| suffix)), parent, place * mirror)
}

pub fn place(index: usize) -> Vec3 {
    joint(index).2
}

/// Each joint's transform from its parent.
pub struct Pose {
    pub offsets: [Vec3; COUNT],
    pub turns: [Quat; COUNT],
}

impl Pose {
    pub fn rest() -> Self {
        let offsets = std::array::from_fn(|at| place(at) - joint(at).1.map_or(Vec3::ZERO, place));
        Self { offsets, turns: [Quat::IDENTITY; COUNT] }
    }

    fn world(&self, index: usize) -> Affine3A {
        joint(index).1.map_or(Affine3A::IDENTITY, |parent| self.world(parent))
            * Affine3A::from_rotation_translation(self.turns[index], self.offsets[index])
    }

    /// Leans a joint forward, twists it to the left and tips it to the right, in radians.
    pub fn turn(&mut self, index: usize, lean: f32, twist: f32, tip: f32) {
        self.turns[index] = Quat::from_euler(glam::EulerRot::YXZ, twist, lean, tip);
    }

    /// Swings an arm forward, lifts it sideways and bends its elbow.
    pub fn arm(&mut self, side: usize, swing: f32, lift: f32, bend: f32) {
        self.turn(ARMS[side], -swing, 0.0, lift * OUT[side]);
        self.turn(ARMS[side] + 1, -bend, 0.0, 0.0);
    }

    /// Puts a foot `forward` of its rest and `up` from the ground, its heel raised by `pitch`.
    pub fn foot(&mut self, side: usize, forward: f32, up: f32, pitch: f32) {
        let thigh = LEGS[side];
        let pitched = Quat::from_rotation_x(pitch);
        let ankle = place(thigh + 2) + vec3(0.0, up, forward) + BALL - pitched * BALL;
        let hips = self.world(HIPS);
        let target = hips.inverse().transform_point3(ankle) - self.offsets[thigh];
        let (upper, lower) = (self.offsets[thigh + 1], self.offsets[thigh + 2]);
        let (a, b) = (upper.length(), lower.length());
        let cosine = (target.length_squared() - a * a - b * b) / (2.0 * a * b);
        let knee =
            Quat::from_rotation_x(cosine.clamp(-1.0, 1.0).acos() - upper.angle_between(lower));
        let hip = Quat::from_rotation_arc((upper + knee * lower).normalize(), target.normalize());
        let above = Quat::from_affine3a(&hips) * hip * knee;
        let toe = Quat::from_rotation_x(-pitch * (1.0 - up / 0.05).max(0.0));
        self.turns[thigh..thigh + 4].copy_from_slice(&[hip, knee, above.inverse() * pitched, toe]);
    }

    pub fn stand(&mut self) {
        (0..2).for_each(|side| self.foot(side, 0.03 * OUT[side], 0.0, 0.0));
    }
}
