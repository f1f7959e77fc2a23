//! VRM avatars and animations.

use std::f32::consts::{FRAC_PI_2, TAU};

use foley::Transform;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::support::*;
use foley_support::{heap_use, shared};

/// Through a baked file, so that each test also shows that one keeps it all.
fn rebaked(model: Model) -> Model {
    Model::from_bytes(model.to_bytes()).unwrap()
}

fn load(name: &str) -> Option<Model> {
    Some(rebaked(Model::load(shared(&format!("pipeline/vrm/{name}"))?).unwrap()))
}

fn made(nodes: Value, extensions: Value) -> Model {
    let file = json!({ "asset": { "version": "2.0" }, "nodes": nodes, "extensions": extensions });
    rebaked(Model::from_bytes(file.to_string()).unwrap())
}

#[test]
fn the_files_own_bone_map_is_used_where_names_say_nothing() {
    let Some(model) = load("Godette_vrm_v4.vrm") else { return };
    assert_eq!(model.humanoid().bones().filter(|(bone, _)| *bone != Bone::Root).count(), 45);
    for (bone, name) in [
        (Bone::Spine, "tummy_Armature"),
        (Bone::Finger(Side::Left, Finger::Thumb, 0), "thumb.1.l_Armature"),
        (Bone::Finger(Side::Right, Finger::Little, 1), "f3b.r_Armature"),
    ] {
        assert_eq!(model.humanoid().joint(bone), model.joint(name).ok());
    }
    for model in [model, load("debug_robot.vrm").unwrap()] {
        let (_, bindings) = model.retarget_all(&Retarget::new(&humanoid())).unwrap();
        assert_eq!(bindings[0].warnings(), [""; 0]);
    }
}

/// Sways and turns a model for three seconds, and gives its pose after each step.
pub fn swayed(model: &Model, sway: f32, rate: usize) -> Vec<Pose> {
    let mut springs = Springs::new(model);
    let step = |step| {
        let (mut pose, wave) =
            (Pose::new(model.skeleton()), 1.0 - (step as f32 / rate as f32 * TAU / 1.5).cos());
        pose.set_placement(
            Transform::at(Vec3::new(1.0, 0.0, 0.3) * sway * wave).with_yaw(0.4 * wave),
        );
        assert_eq!(heap_use(|| springs.update(&mut pose, 1.0 / rate as f32)).allocations, 0);
        pose
    };
    (0..=3 * rate).map(step).collect()
}

/// A node, a step at 60 Hz, and where three-vrm 3.5.5 puts the node when its scene is `swayed`.
type Answer = (usize, usize, [f32; 3]);

const GODETTE: [Answer; 12] = [
    (23, 20, [0.0146, 1.2477, -0.1190]),
    (23, 70, [0.0229, 1.2433, -0.1122]),
    (23, 160, [0.0229, 1.2433, -0.1122]),
    (17, 20, [0.1192, 1.2468, -0.1531]),
    (17, 70, [0.1263, 1.2441, -0.1497]),
    (17, 160, [0.1263, 1.2441, -0.1497]),
    (59, 20, [0.0816, 0.8627, -0.0718]),
    (59, 70, [0.0931, 0.8586, -0.0681]),
    (59, 160, [0.0931, 0.8586, -0.0681]),
    (11, 20, [0.1668, 1.4222, 0.1771]),
    (11, 70, [0.1761, 1.4201, 0.1769]),
    (11, 160, [0.1761, 1.4201, 0.1769]),
];
/// three-vrm measures a bone to where its child was before the parent swung, which stretches a long
/// chain. These were taken with the child's matrix brought up to date first.
const CHAIN: [Answer; 8] = [
    (2, 20, [0.0851, 1.3667, 0.0255]),
    (2, 46, [1.2707, 1.4603, 0.3812]),
    (2, 70, [1.5395, 1.4276, 0.6207]),
    (2, 160, [1.5401, 1.4279, 0.6204]),
    (4, 20, [-0.0923, 0.4085, -0.0277]),
    (4, 46, [0.3141, 1.4907, 0.0942]),
    (4, 70, [0.9252, 0.9331, 0.4272]),
    (4, 160, [0.9298, 0.9178, 0.4326]),
];

#[test]
fn springs_move_as_three_vrms_do_and_much_the_same_at_other_frame_rates() {
    for (name, sway, joints, answers, tolerance) in [
        ("Godette_vrm_v4.vrm", 0.15, 16, &GODETTE[..], 0.005),
        ("sphere-collider.gltf", 1.0, 4, &CHAIN, 0.15),
    ] {
        let Some(model) = load(name) else { return };
        assert_eq!(Springs::new(&model).joints().count(), joints);
        for (rate, slack) in [(60, 2e-4), (30, tolerance), (240, tolerance)] {
            let poses = swayed(&model, sway, rate);
            for (node, step, truth) in answers {
                let gap = Vec3::from(*truth)
                    .distance(poses[step * rate / 60].world_position(joint(*node)).unwrap().into());
                assert!(gap < slack, "{name} at {rate} Hz, node {node}, step {step}: {gap}");
            }
        }
    }
}

#[test]
fn springs_hang_hold_in_a_pause_roll_back_and_outlive_any_step() {
    let model = made(
        json!([{ "children": [1] }, { "translation": [1, 0, 0] }, {}]),
        json!({ "VRMC_springBone": { "springs": [{ "joints": [{ "node": 0, "stiffness": 3, "gravityPower": 4 }, { "node": 1 }] }] } }),
    );
    let tip = |springs: &mut Springs, place: f32, seconds| {
        let mut pose = Pose::new(model.skeleton());
        pose.set_placement(Transform::at([place, 0.0, 0.0]));
        springs.update(&mut pose, seconds);
        Vec3::from(pose.position(joint(1)).unwrap())
    };
    let mut springs = Springs::new(&model);
    let swung = tip(&mut springs, 0.0, 0.05);
    let mut saved = springs.clone();
    for pause in [0.0, -1.0, f32::NAN] {
        assert!(tip(&mut springs, 0.0, pause).distance(swung) < 1e-6 && swung.y < -0.1);
    }
    assert_eq!(tip(&mut springs, 0.0, 0.02), tip(&mut saved, 0.0, 0.02));
    for seconds in [0.004, 0.1, f32::INFINITY] {
        tip(&mut springs, 1e6, seconds);
        // It settles along the sum of its stiffness and its gravity.
        let settled = (0..2_000).map(|_| tip(&mut springs, 0.0, seconds)).last().unwrap();
        assert!(settled.distance(Vec3::new(0.6, -0.8, 0.0)) < 1e-3, "{settled}");
    }
    springs.reset();
    assert!(tip(&mut springs, 9.0, 0.0).distance(Vec3::X) < 1e-5);
}

#[test]
fn constraints_copy_roll_and_aim_in_the_order_that_they_depend() {
    let tied = |constraint| json!({ "extensions": { "VRMC_node_constraint": { "constraint": constraint } } });
    let nodes = json!([
        { "translation": [0, 2, 0] },
        tied(json!({ "rotation": { "source": 2 } })),
        tied(json!({ "rotation": { "source": 0, "weight": 0.5 } })),
        tied(json!({ "roll": { "source": 0, "rollAxis": "X" } })),
        tied(json!({ "aim": { "source": 0, "aimAxis": "NegativeX" } })),
    ]);
    let (model, turn) =
        (made(nodes, json!({})), Quat::from_rotation_y(0.7) * Quat::from_rotation_x(1.0));
    let mut pose = Pose::new(model.skeleton());
    pose.set_local(joint(0), Transform::at([0.0, 2.0, 0.0]).with_rotation(turn));
    model.apply_constraints(&mut pose);
    let half = Quat::IDENTITY.slerp(turn, 0.5);
    for (at, truth) in
        (1..).zip([half, half, Quat::from_rotation_x(1.0), Quat::from_rotation_z(-FRAC_PI_2)])
    {
        assert!(
            Quat::from_array(pose.local(joint(at)).unwrap().rotation).angle_between(truth) < 2e-3,
            "{at}"
        );
    }
}

/// A head with two eyes, and a morph target for each of five expressions.
fn head(look: &str) -> Model {
    let bind = |index: u32| json!([{ "node": 0, "index": index, "weight": 0.8 }]);
    let range = |effect: f32| json!({ "inputMaxValue": 90, "outputScale": if look == "bone" { effect } else { 1.0 } });
    made(
        json!([{ "children": [1, 2], "weights": [0, 0, 0, 0, 0] }, {}, {}]),
        json!({ "VRMC_vrm": {
            "humanoid": { "humanBones": { "head": { "node": 0 }, "leftEye": { "node": 1 }, "rightEye": { "node": 2 } } },
            "lookAt": { "type": look, "offsetFromHeadBone": [0, 1, 0], "rangeMapHorizontalInner": range(10.0),
                "rangeMapHorizontalOuter": range(20.0), "rangeMapVerticalUp": range(30.0) },
            "expressions": { "custom": { "wink": { "morphTargetBinds": bind(4), "isBinary": true, "overrideMouth": "block" } },
                "preset": { "happy": { "morphTargetBinds": bind(0), "overrideBlink": "blend" }, "blink": { "morphTargetBinds": bind(1) },
                    "aa": { "morphTargetBinds": bind(2) }, "lookLeft": { "morphTargetBinds": bind(3) } } },
        } }),
    )
}

#[test]
fn expressions_move_morph_weights_and_override_each_other() {
    let model = head("expression");
    let (mut face, mut pose) = (Face::new(&model), Pose::new(model.skeleton()));
    face.look_at(Some([1.0, 1.0, 1.0]));
    for (wink, truth) in [(0.4, [0.2, 0.6, 0.8, 0.4, 0.0]), (0.6, [0.2, 0.6, 0.0, 0.4, 0.8])] {
        for (name, value) in [("happy", 0.25), ("blink", 1.0), ("aa", 7.0), ("wink", wink)] {
            face.set(name, value).unwrap();
        }
        assert_eq!(heap_use(|| face.apply(&mut pose)).allocations, 0);
        assert!((0..5).all(|at| (face.weights(joint(0))[at] - truth[at]).abs() < 1e-5), "{face:?}");
    }
    assert!(face.set("smug", 1.0).is_err() && face.set("aa", f32::NAN).is_err());
}

#[test]
fn eyes_turn_by_their_ranges_from_where_the_head_faces() {
    let model = head("bone");
    let (mut face, mut pose) = (Face::new(&model), Pose::new(model.skeleton()));
    pose.set_local(joint(0), Transform::IDENTITY.with_yaw(1.0));
    let toward = |left: f32, up: f32| {
        Quat::from_rotation_y(1.0 + left.to_radians())
            * Quat::from_rotation_x(-up.to_radians())
            * Vec3::Z
    };
    face.look_at(Some((Vec3::Y + toward(45.0, 30.0)).into()));
    face.apply(&mut pose);
    for (eye, left) in [(1, 10.0), (2, 5.0)] {
        let ahead = Mat4::from_cols_array(&pose.matrix(joint(eye)).unwrap()).z_axis.truncate();
        assert!(ahead.distance(toward(left, 10.0)) < 1e-4, "{ahead}");
    }
}

#[test]
fn a_vrm_animation_moves_an_old_avatars_body_face_and_eyes() {
    let (Some(avatar), Some(animation)) = (load("Godette_vrm_v4.vrm"), load("test.vrma")) else {
        return;
    };
    let (model, bindings) = avatar.retarget_all(&Retarget::new(&animation)).unwrap();
    assert_eq!(bindings[0].warnings(), [""; 0]);
    let (mut face, hand) =
        (Face::new(&model), model.humanoid().joint(Bone::Hand(Side::Right)).unwrap());
    assert!(
        ["aa", "happy", "blinkLeft", "lookUp"]
            .iter()
            .all(|name| face.expressions().any(|it| it == *name))
    );
    let moments = [0.0, 0.5, 1.5, 2.5].map(|time| {
        let mut played = pose_at(&model, bindings[0].clip(), time);
        face.apply(played.pose_mut());
        let weights = (0..model.skeleton().joints().len()).flat_map(|at| face.weights(joint(at)));
        (played.pose().position(hand).unwrap()[1], weights.sum::<f32>())
    });
    // It lifts an arm, then smiles, and then looks aside.
    let [rest, lifting, smiling, looking] = moments;
    assert!(
        (lifting.0 - rest.0).abs() > 0.2 && smiling.1 > rest.1 + 0.7 && looking.1 > rest.1 + 0.9,
        "{moments:?}"
    );
}
