//! The baked model.

use foley::Transform;
use foley::animation::{Animator, JointId, Layer, Marker, Play, Scratch, Wrap};
use glam::{Mat4, Quat, Vec3};

use crate::{assert_near, assert_travel, local, model};

/// Name, parent and translation. The first comes before its parent, and the last has no name.
const NODES: [(&str, Option<usize>, [f32; 3]); 11] = [
    ("hand", Some(3), [0.3, 0.0, 0.0]),
    ("root", None, [0.0, 0.0, 0.0]),
    ("hips", Some(1), [0.0, 1.0, 0.0]),
    ("arm", Some(2), [0.2, 0.5, 0.0]),
    ("face", Some(2), [0.0, 0.7, 0.0]),
    ("foot.L", Some(2), [0.1, -1.0, 0.0]),
    ("foot.R", Some(2), [-0.1, -1.0, 0.0]),
    ("tail", Some(2), [0.0, 0.0, -0.2]),
    ("tip", Some(7), [0.0, 0.0, -0.3]),
    ("épée", Some(0), [0.1, 0.0, 0.0]),
    ("", None, [1.0, 0.0, 0.0]),
];
const SKINS: [&[usize]; 2] = [&[0, 2, 3, 1, 9], &[8, 7, 5, 6]];

fn rest() -> [Transform; 11] {
    let mut rest = NODES.map(|(_, _, translation)| Transform::at(translation));
    rest[3].rotation = Quat::from_rotation_z(0.3).into();
    rest[7].scale = [1.0, 2.0, 0.5];
    rest
}

/// The clip `even`, whose rotations and whose other numbers each have keys of 0 to 3 bytes.
fn even(time: f32) -> [Transform; 11] {
    let (u, mut pose) = ((time - 0.25).clamp(0.0, 1.0), rest());
    pose[0].rotation = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), u - 0.5).into();
    pose[0].translation = [0.3 + 0.001 * u, -0.2 * u, 0.05];
    pose[1].rotation = Quat::from_rotation_z(3.0 * u).into();
    pose[2].rotation = Quat::from_rotation_y(-u).into();
    pose[5].scale = [1.0 + u, 1.0, 1.0 - 0.5 * u];
    pose[6].scale = [2.0, 3.0, 4.0];
    pose[8].rotation = Quat::from_rotation_x(0.02 * u).into();
    pose[9].rotation = Quat::from_rotation_y(0.7).into();
    pose[10].translation = [1.0, 0.0, 8.0 * u];
    pose
}

fn matrix(pose: &[Transform], node: usize) -> Mat4 {
    let parent = NODES[node].1.map_or(Mat4::IDENTITY, |parent| matrix(pose, parent));
    parent * Mat4::from_cols_array(&pose[node].to_matrix())
}

fn posed(clip: &str, time: f32) -> Animator {
    let model = model();
    let mut animator = Animator::new(&model);
    animator.play(Play::new(model.clip(clip).unwrap()).wrap(Wrap::Once));
    animator.advance(time);
    animator.evaluate(&mut Scratch::new());
    animator
}

#[test]
fn nodes_keep_their_names_parents_and_rest() {
    let model = model();
    assert_eq!(model.skeleton().joints().len(), NODES.len());
    for ((node, (name, parent, _)), rest) in model.skeleton().joints().iter().zip(NODES).zip(rest())
    {
        assert_eq!((node.name(), node.parent().map(JointId::index)), (name, parent));
        assert_near(&node.rest().to_matrix(), &rest.to_matrix());
        assert_eq!(node.weights(), if name == "face" { &[0.25, 0.5][..] } else { &[] });
    }
}

#[test]
fn clips_keep_their_names_lengths_and_errors() {
    let model = model();
    let clips = model.clips();
    let names: Vec<_> = clips.iter().map(|clip| clip.name()).collect();
    assert_eq!(names, ["even", "uneven", "turn", "slide", "low", "high", "stride"]);
    let lengths: Vec<_> = clips.iter().map(|clip| clip.duration().as_f32()).collect();
    assert_eq!(lengths, [1.25, 1.0, 1.0, 1.0, 1.0, 2.0, 1.0]);
    assert_eq!(model.tolerance(), 5e-5);
    assert!((1e-6..1.5e-4).contains(&clips[0].worst_error().unwrap()));
    assert_eq!(clips[1].worst_error(), None);
    assert!(clips.iter().all(|clip| clip.has_root_motion() == (clip.name() == "turn")));
}

#[test]
fn keys_of_every_width_give_the_joints_and_skins() {
    for time in (0..=25).map(|step| step as f32 * 0.05) {
        let (animator, expected) = (posed("even", time), even(time));
        for node in 0..NODES.len() {
            let got = animator.pose().matrix(JointId::from_index(node)).unwrap();
            assert_near(&got, &matrix(&expected, node).to_cols_array());
        }
        assert_eq!(animator.model().skeleton().skins().len(), SKINS.len());
        for (index, joints) in SKINS.into_iter().enumerate() {
            let listed = animator.model().skeleton().skins()[index].joints();
            assert!(listed.iter().map(|joint| joint.index()).eq(joints.iter().copied()));
            let mut skin = [[0.0; 16]; 5];
            animator.pose().write_skin(index, &mut skin);
            for (got, &joint) in skin.iter().zip(joints) {
                let turn = Quat::from_rotation_x(0.1 * joint as f32);
                let offset = Vec3::new(0.1, -0.2, 0.1 * joint as f32);
                let inverse_bind = Mat4::from_rotation_translation(turn, offset);
                assert_near(got, &(matrix(&expected, joint) * inverse_bind).to_cols_array());
            }
        }
    }
}

#[test]
fn uneven_keys_give_steps_morph_weights_and_floats() {
    for time in [0.0, 0.05, 0.1, 0.299, 0.301, 0.7, 1.0] {
        let mut animator = posed("uneven", time);
        let x = if time < 0.3 { 0.0 } else { 0.5 };
        assert_near(&local(&mut animator, "tip").translation, &[x, 0.0, -0.3]);
        let (pose, skeleton) = (animator.pose(), animator.model().skeleton());
        assert_near(pose.weights(JointId::from_index(4)), &[time, 1.0 - 0.5 * time]);
        let floats =
            ["glow", "grip"].map(|name| pose.float(skeleton.float(name).unwrap()).unwrap());
        assert_near(&floats, &[(100.0 * time).min(11.0 - 10.0 * time), 0.75]);
    }
}

#[test]
fn tracks_that_a_clip_lacks_show_the_layer_below() {
    let model = model();
    let mut animator = posed("uneven", 0.0);
    let above = animator.add_layer(Layer::new("above")).unwrap();
    animator.play(Play::new(model.clip("even").unwrap()).on(above));
    animator.advance(0.5);
    let tip = local(&mut animator, "tip");
    assert_near(&tip.translation, &[0.5, 0.0, -0.3]);
    assert_near(&tip.rotation, &even(0.5)[8].rotation);
    assert_near(animator.pose().weights(JointId::from_index(4)), &[0.5, 0.75]);
}

#[test]
fn markers_keep_their_times_joints_and_sync() {
    let expected = [
        Marker::new("start", 0.0),
        Marker::new("tap", 0.4).with_joint(JointId::from_index(5)).synced(),
        Marker::new("end", 1.0).with_joint(JointId::from_index(0)),
    ];
    assert_eq!(model().clips()[1].markers(), expected);
}

#[test]
fn root_motion_is_handed_over_and_the_clip_stays_on_the_spot() {
    for time in [0.25, 0.6, 1.0] {
        let mut animator = posed("turn", time);
        assert_travel(animator.take_root_motion(), [time, 0.5 * time, 2.0 * time], 0.8 * time);
        assert_travel(local(&mut animator, "root"), [0.0; 3], 0.0);
    }
}
