//! IK at every SIMD level, against plain quaternions and the library's trigonometry.

use fastrand::Rng;
use glam::{Affine3A, Mat3, Quat, Vec3};

use super::*;
use crate::animation::{Bone, Humanoid, JointId, Model, Side};
use crate::simd::Level;

struct Reference<'a> {
    skeleton: &'a Skeleton,
    matrices: Vec<Affine3A>,
}

impl Reference<'_> {
    fn origin(&self, joint: JointId) -> Vec3 {
        self.matrices[joint.index()].translation.into()
    }

    fn carry(&mut self, joint: JointId, change: Affine3A) {
        for joint in self.skeleton.subtree(joint) {
            self.matrices[joint.index()] = change * self.matrices[joint.index()];
        }
    }

    fn turn(&mut self, joint: JointId, rotation: Quat) {
        let (pivot, rotation) = (self.origin(joint), rotation.normalize());
        self.carry(joint, Affine3A::from_rotation_translation(rotation, pivot - rotation * pivot));
    }

    /// Gives how the end was turned.
    fn bend(&mut self, limb: Limb, target: Vec3, pole: Option<Vec3>, weight: f32) -> Quat {
        let [a, b, c] = limb.joints.map(|joint| self.origin(joint));
        let (upper_length, lower_length) = (a.distance(b), b.distance(c));
        let (Some(upper), Some(lower)) = ((b - a).try_normalize(), (c - b).try_normalize()) else {
            return Quat::IDENTITY;
        };
        // The hinge takes over smoothly as the limb straightens and its own plane is lost.
        let frame = self.matrices[limb.joints[0].index()];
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

    fn look_at(&mut self, joint: JointId, look: LookAt) {
        let moved = self.matrices[joint.index()] * self.skeleton.rest_matrix(joint).inverse();
        let facing = moved.transform_vector3(look.forward).normalize();
        let toward = (look.target - self.origin(joint)).normalize();
        self.turn(joint, level_turn(facing, toward, look.max_angle, look.weight));
    }

    fn plant_feet(&mut self, hips: JointId, feet: &[Footing; 2]) {
        let rise = |foot: &Footing| foot.point.y * foot.weight;
        let lowest = rise(&feet[0]).min(rise(&feet[1]));
        self.carry(hips, Affine3A::from_translation(Vec3::Y * lowest));
        for foot in feet {
            let target = self.origin(foot.leg.end()) + Vec3::Y * (rise(foot) - lowest);
            let turned = self.bend(foot.leg, target, None, 1.0);
            let tilt = arc(Vec3::Y, foot.normal.map_or(Vec3::Y, Vec3::normalize));
            self.turn(foot.leg.end(), Quat::IDENTITY.slerp(tilt, foot.weight) * turned.conjugate());
        }
    }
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

#[test]
fn every_simd_level_reaches_looks_and_stands_as_a_scalar_reference_does() {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb")).unwrap();
    let (skeleton, body) = (model.skeleton(), Humanoid::guess(model.skeleton()));
    let legs = [Side::Left, Side::Right].map(|side| body.leg(skeleton, side).unwrap());
    let arm = body.arm(skeleton, Side::Left).unwrap();
    let [hips, head] = [Bone::Hips, Bone::Head].map(|bone| body.joint(bone).unwrap());
    let joints = || (0..skeleton.joints().len()).map(JointId::from_index);
    for (level, seed) in Level::all().flat_map(|level| (0..400).map(move |seed| (level, seed))) {
        let random = &mut Rng::with_seed(seed);
        let (mut poses, mut all_edits, mut truths) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..random.usize(1..=8) {
            let (mut pose, mut edits) = (Pose::new(skeleton), PoseEdits::default());
            // At rest, the limbs are straight.
            if let Some(clip) = model.clips().get(random.usize(..=model.clips().len())) {
                clip.packed.each_pose(skeleton, &[random.f32()], |played| pose = played.clone());
            }
            let matrices = joints().map(|joint| pose.affine(joint).unwrap()).collect();
            let mut truth = Reference { skeleton, matrices };
            let [near, other] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.f32() - 0.5)));
            let weight = if random.bool() { 1.0 } else { random.f32() };
            edits.begin(&pose);
            match random.u8(..3) {
                0 => {
                    let target = truth.origin(arm.joints[0]) + near;
                    let pole = random.bool().then_some(5.0 * other);
                    edits.reach(arm, Reach { target, pole, weight });
                    truth.bend(arm, target, pole, weight);
                }
                1 => {
                    let look = LookAt::new(truth.origin(head) + near).forward(other).weight(weight);
                    let look = look.max_angle(3.5 * random.f32());
                    edits.look_at(head, look);
                    truth.look_at(head, look);
                }
                _ => {
                    let sloped = Footing::new(legs[0], 0.4 * near).normal(Vec3::Y + other);
                    let feet = [sloped.weight(weight), Footing::new(legs[1], 0.4 * other)];
                    edits.plant_feet(hips, &feet);
                    truth.plant_feet(hips, &feet);
                }
            }
            poses.push(pose);
            all_edits.push(edits);
            truths.push(truth);
        }
        PoseEdits::apply(level, &all_edits, &[0, 1, 2, 3, 4, 5, 6, 7], &mut poses);
        for ((pose, truth), edits) in poses.iter().zip(truths).zip(all_edits) {
            for joint in joints() {
                let (ours, truth) = (pose.affine(joint).unwrap(), truth.matrices[joint.index()]);
                assert!(ours.abs_diff_eq(truth, 2e-3), "{level:?} {seed} {edits:?} {ours} {truth}");
            }
        }
    }
}
