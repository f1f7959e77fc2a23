//! Which way straight limbs bend, and how a head turns, however the rig faces.

use std::f32::consts::{FRAC_PI_2, PI};

use foley::Transform;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};

use crate::support::*;

/// A person with straight limbs, in a T pose, turned about +Y.
fn person(yaw: f32) -> Skeleton {
    let mut nodes = vec![Joint::new("Hips", Transform::at([0.0, 1.0, 0.0]).with_yaw(yaw))];
    let mut add = |name: &str, parent, offset: [f32; 3]| {
        nodes.push(Joint::new(name, Transform::at(offset)).with_parent(joint(parent)));
        nodes.len() - 1
    };
    let chest = add("Spine", 0, [0.0, 0.4, 0.0]);
    add("Head", chest, [0.0, 0.25, 0.0]);
    for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
        let arm = [("Arm", 0.2), ("ForeArm", 0.3), ("Hand", 0.3)];
        arm.iter()
            .fold(chest, |at, (name, out)| add(&format!("{side}{name}"), at, [out * x, 0.0, 0.0]));
        let leg = [
            ("UpLeg", [0.1 * x, 0.0, 0.0]),
            ("Leg", [0.0, -0.45, 0.0]),
            ("Foot", [0.0, -0.45, 0.0]),
            ("Toe", [0.0, -0.08, 0.14]),
        ];
        leg.iter().fold(0, |at, (name, offset)| add(&format!("{side}{name}"), at, *offset));
    }
    Skeleton::new(nodes, []).unwrap()
}

#[test]
fn a_straight_knee_bends_forward_and_a_straight_elbow_back_however_the_rig_faces() {
    for yaw in [0.0, PI, FRAC_PI_2] {
        let (skeleton, front) = (person(yaw), Quat::from_rotation_y(yaw) * Vec3::Z);
        let map = Humanoid::guess(&skeleton);
        for side in [Side::Left, Side::Right] {
            for (names, mapped, way) in [
                (["UpLeg", "Leg", "Foot"], map.leg(&skeleton, side), 1.0),
                (["Arm", "ForeArm", "Hand"], map.arm(&skeleton, side), -1.0),
            ] {
                let [a, b, c] = names.map(|it| skeleton.joint(&format!("{side:?}{it}")).unwrap());
                for limb in [mapped.unwrap(), Limb::new(&skeleton, a, b, c).unwrap()] {
                    let mut pose = Pose::new(&skeleton);
                    let at = |pose: &Pose, joint| Vec3::from(pose.position(joint).unwrap());
                    pose.reach(limb, Reach::to(at(&pose, a).lerp(at(&pose, c), 0.7)));
                    let out = (at(&pose, b) - at(&pose, a)).dot(front);
                    assert!(out * way > 0.2, "{yaw} {side:?} {names:?}: {out}");
                }
            }
        }
    }
}

#[test]
fn a_head_stays_level_as_it_looks_aside_and_up() {
    let skeleton = person(0.0);
    let head = skeleton.joint("Head").unwrap();
    for (aside, up) in [(60.0_f32, 30.0_f32), (-120.0, 50.0), (170.0, -40.0), (0.0, 70.0)] {
        let turn =
            Quat::from_rotation_y(aside.to_radians()) * Quat::from_rotation_x(-up.to_radians());
        let look = LookAt::new(Vec3::Y * 1.65 + turn * Vec3::Z * 3.0);
        let axes = |look| {
            let mut pose = Pose::new(&skeleton);
            pose.look_at(head, look);
            Mat4::from_cols_array(&pose.matrix(head).unwrap())
        };
        assert!(axes(look).z_axis.truncate().distance(turn * Vec3::Z) < 1e-4);
        for look in [look, look.weight(0.4), look.max_angle(0.5)] {
            assert!(axes(look).x_axis.y.abs() < 1e-4, "{aside} {up}");
        }
        let limited = axes(look.max_angle(0.5)).z_axis.truncate().angle_between(Vec3::Z);
        assert!((limited - 0.5).abs() < 1e-3, "{limited}");
    }
}
