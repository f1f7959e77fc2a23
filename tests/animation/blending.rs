//! Blends, layers and fades.

use std::f32::consts::FRAC_PI_2;

use foley::animation::*;
use glam::{Mat4, Quat, Vec3};

use crate::support::*;

fn holding(name: &str, rotation: Quat) -> CurveClip {
    CurveClip::new(name, [linear(Target::Rotation(joint(0)), &[0.0], &rotation.to_array())])
}

#[test]
fn rotations_blend_the_short_way_in_any_order() {
    let yaw = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
    let clips = [
        ("a", yaw(178.0)),
        ("b", yaw(-178.0)),
        ("c", -yaw(178.0)),
        ("d", yaw(70.0)),
        ("e", yaw(-60.0)),
    ];
    let model = stick(&clips.map(|(name, rotation)| holding(name, rotation)));
    let mix = |names: &[&str]| {
        let state = State::new("s", Blend::direct(names.iter().map(|name| ("w", *name))));
        let rules = Controller::builder().float("w", 1.0).layer(Layer::new("l").state(state));
        posed(&mut Animator::new(rules.build(&model).unwrap()))[0]
    };
    assert!(mix(&["a", "b"]).abs_diff_eq(Mat4::from_quat(yaw(180.0)), 1e-4));
    assert!(mix(&["a", "c"]).abs_diff_eq(Mat4::from_quat(yaw(178.0)), 1e-4));
    assert!(
        mix(&["a", "d", "e"]) == mix(&["e", "a", "d"])
            && mix(&["a", "d", "e"]) == mix(&["d", "e", "a"])
    );
}

#[test]
fn a_sweep_of_weights_never_pops() {
    let yaw = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
    let model = stick(&[holding("a", yaw(100.0)), holding("b", yaw(-100.0))]);
    let state = State::new("s", Blend::line("x", [(0.0, "a"), (1.0, "b")]));
    let rules = Controller::builder().float("x", 0.0).layer(Layer::new("l").state(state));
    let controller = rules.build(&model).unwrap();
    let (mut animator, mut last) = (Animator::new(&controller), yaw(100.0));
    for step in 0..=200 {
        animator.set_param(controller.param("x").unwrap(), step as f32 / 200.0);
        let now = Quat::from_mat4(&posed(&mut animator)[0]);
        assert!(now.angle_between(std::mem::replace(&mut last, now)) < 0.02, "{step}");
    }
    assert!(last.angle_between(yaw(-100.0)) < 2e-3);
}

#[test]
fn a_reference_and_its_difference_give_the_clip_back() {
    let (reference, turn) = (Quat::from_rotation_x(FRAC_PI_2), Quat::from_rotation_y(FRAC_PI_2));
    for how in [Interpolation::Linear, Interpolation::Cubic] {
        let curve = |target, keys: [&[f32]; 2]| {
            let flat = vec![0.0; if how == Interpolation::Cubic { keys[0].len() } else { 0 }];
            let values = keys.map(|key| [&flat, key, &flat].concat()).concat();
            Curve::new(target, how, [0.0, 1.0], &values).unwrap()
        };
        let rotation = curve(
            Target::Rotation(joint(0)),
            [&reference.to_array(), &(reference * turn).to_array()],
        );
        let grows = curve(Target::Scale(joint(0)), [&[1.0; 3], &[2.0; 3]]);
        let stays = curve(Target::Scale(joint(1)), [&[3.0; 3]; 2]);
        let model =
            stick(&[holding("base", reference), CurveClip::new("add", [rotation, grows, stays])]);
        for (weight, rotation, scale) in [(1.0, reference * turn, 2.0), (0.0, reference, 1.0)] {
            let added = State::new("add", "add").wrap(Wrap::Once);
            let rules = Controller::builder()
                .layer(Layer::new("a").state(State::new("base", "base")))
                .layer(Layer::new("b").additive().weight(weight).state(added));
            let mut animator = Animator::new(rules.build(&model).unwrap());
            animator.advance(1.0);
            let root = Mat4::from_quat(rotation) * Mat4::from_scale(Vec3::splat(scale));
            assert!(
                posed(&mut animator)[1].abs_diff_eq(root * Mat4::from_translation(Vec3::Y), 2e-3)
            );
        }
    }
}

#[test]
fn tracks_that_a_clip_lacks_fall_to_rest_whatever_played_before() {
    let jaw = [
        linear(Target::Scale(joint(1)), &[0.0], &[3.0; 3]),
        linear(Target::Rotation(joint(1)), &[0.0], &Quat::from_rotation_x(1.0).to_array()),
    ];
    let model = stick(&[CurveClip::new("a", jaw), holding("b", Quat::IDENTITY)]);
    let (mut animator, mut scratch) = (Animator::new(&model), Scratch::new());
    let mut expect = |animator: &mut Animator, share: f32| {
        animator.evaluate(&mut scratch);
        let truth = Mat4::from_scale_rotation_translation(
            Vec3::splat(1.0 + 2.0 * share),
            Quat::from_rotation_x(share),
            Vec3::Y,
        );
        assert!(matrices(animator.pose())[1].abs_diff_eq(truth, 1e-3), "{share}");
    };
    animator.play(model.clip("a").unwrap());
    expect(&mut animator, 1.0);
    animator.play(Play::new(model.clip("b").unwrap()).fade(1.0));
    for share in [0.5, 0.0] {
        animator.advance(0.5);
        expect(&mut animator, share);
    }
    animator.play(model.clip("a").unwrap());
    expect(&mut animator, 1.0);
    animator.set_layer_weight(animator.base_layer(), 0.0);
    expect(&mut animator, 0.0);
}

#[test]
fn rapid_transitions_stay_continuous_and_bounded() {
    let at = |name, x: f32| {
        CurveClip::new(
            name,
            [linear(Target::Translation(joint(0)), &[0.0, 1.0], &[x, 0.0, 0.0, x, 0.0, 0.0])],
        )
    };
    let model = stick(&[at("a", 0.0), at("b", 1.0)]);
    let [a, b] = ["a", "b"].map(|name| Play::new(model.clip(name).unwrap()));
    for style in
        [|p: Play| p.fade(1.0), |p: Play| p.wrap(Wrap::Once).fade(1.0), |p: Play| p.inertial(1.0)]
    {
        let (mut animator, mut last, mut playing) = (Animator::new(&model), 0.0, Vec::new());
        for frame in 0..6100 {
            if frame % 6 == 0 && frame <= 6000 {
                animator.play(style(if frame % 12 == 0 { a } else { b }));
            }
            animator.advance(1.0 / 60.0);
            let x = posed(&mut animator)[0].w_axis.x;
            assert!((x - std::mem::replace(&mut last, x)).abs() < 0.035, "frame {frame}");
        }
        animator.playing(&mut playing);
        assert_eq!((last, playing.len(), playing[0].weight), (0.0, 1, 1.0));
    }
}
