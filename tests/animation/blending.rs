//! Blends, layers and fades, against plain scalar arithmetic.

use foley::Transform;
use foley::animation::*;
use glam::{Quat, Vec3};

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
    assert!(mix(&["a", "b"]).abs_diff_eq(glam::Mat4::from_quat(yaw(180.0)), 1e-4));
    assert!(mix(&["a", "c"]).abs_diff_eq(glam::Mat4::from_quat(yaw(178.0)), 1e-4));
    assert!(
        mix(&["a", "d", "e"]) == mix(&["e", "a", "d"])
            && mix(&["a", "d", "e"]) == mix(&["d", "e", "a"])
    );
}

#[test]
fn random_layers_match_a_scalar_evaluator() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..60 {
        let count = random.usize(1..30);
        let mut vector = {
            let mut random = random.fork();
            move || Vec3::from([(); 3].map(|()| random.f32() - 0.5))
        };
        let mut local = || {
            Transform::at(vector())
                .with_rotation(Quat::from_scaled_axis(vector()))
                .with_scale(1.0 + 0.2 * vector())
        };
        let nodes = Vec::from_iter((0..count).map(|index| {
            let node = Node::new(&index.to_string(), local());
            if index == 0 { node } else { node.under(joint(random.usize(..index))) }
        }));
        let skeleton = Skeleton::new(nodes, []).unwrap();
        let clips = ["a", "b", "c"].map(|name| {
            let curves = (0..count).map(joint).flat_map(|at| {
                let keys = [local(), local(), local()];
                let times = [0.0, 0.4, 1.0];
                [
                    linear(
                        Target::Translation(at),
                        &times,
                        keys.map(|key| key.translation).as_flattened(),
                    ),
                    linear(
                        Target::Rotation(at),
                        &times,
                        keys.map(|key| key.rotation).as_flattened(),
                    ),
                    linear(Target::Scale(at), &times, keys.map(|key| key.scale).as_flattened()),
                ]
            });
            CurveClip::new(name, curves.filter(|_| random.u8(..4) > 0))
        });
        let mut model = Model::new(&skeleton);
        for clip in clips.iter() {
            model.add_clip(clip).unwrap();
        }

        let (time, mut rules) = (0.99 * random.f32(), Controller::builder());
        let mut truth: Vec<_> = skeleton.nodes().iter().map(Node::rest).collect();
        for name in ["0", "1", "2", "3"] {
            let (weight, mix, masked) =
                ([0.0, 1.0, random.f32()][random.usize(..3)], random.f32(), random.usize(..count));
            let (additive, has_mask, pair) =
                (random.bool(), random.bool(), [0; 2].map(|_| &clips[random.usize(..3)]));
            let mut layer = Layer::new(name).weight(weight).state(State::new(
                "s",
                Blend::line(name, [(0.0, pair[0].name()), (1.0, pair[1].name())]),
            ));
            layer = if additive { layer.additive() } else { layer };
            rules = rules.float(name, mix).layer(if has_mask {
                layer.mask_weight(&masked.to_string(), 0.7)
            } else {
                layer
            });
            let poses =
                pair.map(|clip| [0.0, time].map(|time| curve_pose(&skeleton, clip, time).0));
            for (index, out) in truth.iter_mut().enumerate() {
                let mut chain = std::iter::successors(Some(joint(index)), |at| {
                    skeleton.nodes()[at.index()].parent()
                });
                let weight = weight
                    * if !has_mask {
                        1.0
                    } else if chain.any(|at| at.index() == masked) {
                        0.7
                    } else {
                        0.0
                    };
                let below = *out;
                let neutral =
                    if additive { Quat::IDENTITY } else { Quat::from_array(below.rotation) };
                let mut sum = neutral;
                for ((clip, [first, now]), share) in pair.iter().zip(&poses).zip([1.0 - mix, mix]) {
                    let share = |target: fn(Joint) -> Target| {
                        clip.offset_of(&target(joint(index))).map_or(0.0, |_| share * weight)
                    };
                    let (from, now) = (if additive { first[index] } else { below }, now[index]);
                    for axis in 0..3 {
                        out.translation[axis] += share(Target::Translation)
                            * (now.translation[axis] - from.translation[axis]);
                        out.scale[axis] +=
                            share(Target::Scale) * (now.scale[axis] - from.scale[axis]);
                    }
                    let turn = Quat::from_array(now.rotation);
                    let turn = if additive {
                        Quat::from_array(from.rotation).inverse() * turn
                    } else {
                        turn
                    };
                    sum += (turn * turn.dot(neutral).signum() - neutral) * share(Target::Rotation);
                }
                out.rotation = if additive { Quat::from_array(below.rotation) * sum } else { sum }
                    .normalize()
                    .into();
            }
        }
        let mut animator = Animator::new(rules.build(&model).unwrap());
        animator.advance(time);
        let error = error(&skeleton, &posed(&mut animator), &compose(&skeleton, &truth));
        assert!(error < 3e-4, "{error}");
    }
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
