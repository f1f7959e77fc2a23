//! Seeded random rigs and controllers, against a plain scalar evaluator.

use fastrand::Rng;
use foley::Transform;
use foley::animation::*;
use foley::tasks::Workers;
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::support::*;

const PARAMS: [&str; 3] = ["p", "q", "r"];
/// When the transitions start, and how long they fade, in the character's time.
const SWITCH: f32 = 0.5;
const FADE: f32 = 0.8;

/// Clips by index, with their weights.
type Mix = Vec<(usize, f32)>;

pub fn local(random: &mut Rng) -> Transform {
    let [place, turn, size] = [(); 3].map(|()| Vec3::from([(); 3].map(|()| random.f32() - 0.5)));
    let size = if random.u8(..8) == 0 { 1.0 + 0.2 * size } else { Vec3::ONE };
    Transform::at(place).with_rotation(Quat::from_scaled_axis(turn)).with_scale(size)
}

pub fn clip(name: &str, joints: usize, random: &mut Rng) -> CurveClip {
    let times = [0.0, [0.4, 0.5][random.usize(..2)], 1.0]
        .map(|share| share * (1.0 + name.len() as f32 / 4.0));
    let mut curves =
        vec![linear(Target::Value("glow".into()), &times, &[(); 3].map(|()| random.f32()))];
    // Some clips hold most of the rig still.
    let (moving, keyed) = (random.usize(..=joints), [1, 3, 4][random.usize(..3)]);
    for (index, at) in (0..joints).map(joint).enumerate() {
        let keys =
            if index < moving { [(); 3].map(|()| local(random)) } else { [local(random); 3] };
        let tracks = [
            linear(Target::Translation(at), &times, keys.map(|key| key.translation).as_flattened()),
            linear(Target::Rotation(at), &times, keys.map(|key| key.rotation).as_flattened()),
            linear(Target::Scale(at), &times, keys.map(|key| key.scale).as_flattened()),
        ];
        curves.extend(tracks.into_iter().filter(|_| random.u8(..4) < keyed));
    }
    CurveClip::new(name, curves)
}

/// A blend of any kind, whose children may be blends.
fn blend(clips: &[CurveClip], values: [f32; 3], depth: usize, random: &mut Rng) -> (Blend, Mix) {
    let children = [(); 3].map(|()| match random.usize(..clips.len() + depth) {
        index if index < clips.len() => (Motion::from(clips[index].name()), vec![(index, 1.0)]),
        _ => {
            let (blend, mix) = blend(clips, values, depth - 1, random);
            (blend.into(), mix)
        }
    });
    let (motions, [p, q, _]) = (children.clone().map(|child| child.0), values);
    let (blend, shares) = match random.u8(..3) {
        0 => (
            Blend::line("p", [0.0, 0.5, 1.0].into_iter().zip(motions)),
            [0.0, 0.5, 1.0].map(|at| (1.0 - 2.0 * (p - at).abs()).max(0.0)),
        ),
        1 => {
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
            let bands = corners.map(|own| {
                let ways = corners.iter().filter(|other| **other != own).map(|other| *other - own);
                let fall = ways.map(|way| (Vec2::new(p, q) - own).dot(way) / way.dot(way));
                (1.0 - fall.fold(0.0, f32::max)).max(0.0)
            });
            let points = corners.map(|at| at.to_array()).into_iter().zip(motions);
            (Blend::plane("p", "q", points), bands.map(|band| band / bands.iter().sum::<f32>()))
        }
        _ => (Blend::direct(PARAMS.into_iter().zip(motions)), values),
    };
    let each = children.into_iter().zip(shares);
    (
        blend,
        each.flat_map(|((_, mix), by)| mix.into_iter().map(move |(clip, w)| (clip, w * by)))
            .collect(),
    )
}

/// Each clip's time and weight, `seconds` into a state.
fn samples(
    clips: &[CurveClip],
    mix: &Mix,
    synced: bool,
    adds: bool,
    seconds: f32,
) -> Vec<(usize, f32, f32)> {
    let length = |clip: usize| clips[clip].duration().as_f32();
    let total: f32 = mix.iter().map(|(_, weight)| weight).sum();
    let period = mix.iter().map(|(clip, weight)| length(*clip) * weight).sum::<f32>() / total;
    let sample = |&(clip, weight): &(usize, f32)| {
        let laps = seconds / if synced { period } else { length(clip) };
        (clip, laps.fract() * length(clip), weight / if adds { 1.0 } else { total.max(1.0) })
    };
    mix.iter().map(sample).collect()
}

/// The locals and the custom float.
type Truth = (Vec<Transform>, f32);

fn apply(
    truth: &mut Truth,
    samples: &[(&CurveClip, [Truth; 2], f32)],
    adds: bool,
    mask: impl Fn(usize) -> f32,
) {
    let below = truth.1;
    for (_, [first, now], weight) in samples {
        truth.1 += weight * (now.1 - if adds { first.1 } else { below });
    }
    for (index, out) in truth.0.iter_mut().enumerate() {
        let (below, rotation) = (*out, |local: Transform| Quat::from_array(local.rotation));
        let (mut sum, mut turned) = (Quat::from_array([0.0; 4]), 0.0);
        for (clip, [first, now], weight) in samples {
            let share = |target: fn(JointId) -> Target| {
                clip.offset_of(&target(joint(index))).map_or(0.0, |_| weight * mask(index))
            };
            let (from, now) = (if adds { first.0[index] } else { below }, now.0[index]);
            for axis in 0..3 {
                out.translation[axis] +=
                    share(Target::Translation) * (now.translation[axis] - from.translation[axis]);
                out.scale[axis] += share(Target::Scale) * (now.scale[axis] - from.scale[axis]);
            }
            let turn = if adds { rotation(from).inverse() * rotation(now) } else { rotation(now) };
            (sum, turned) =
                (sum + turn * share(Target::Rotation), turned + share(Target::Rotation));
        }
        let left = (1.0 - turned).max(0.0);
        let sum = if adds {
            rotation(below) * (sum + Quat::IDENTITY * left)
        } else {
            sum + rotation(below) * left
        };
        out.rotation = sum.normalize().into();
    }
}

/// A random controller, and its pose `after` its transitions start.
fn case(random: &mut Rng, binds: &[Mat4], after: f32) -> (Controller, Truth) {
    let nodes = Vec::from_iter((0..binds.len()).map(|index| {
        let node = Joint::new(&index.to_string(), local(random));
        if index == 0 { node } else { node.with_parent(joint(random.usize(..index))) }
    }));
    let skin =
        Skin::new(binds.iter().enumerate().rev().map(|(at, m)| (joint(at), m.to_cols_array())));
    let skeleton = Skeleton::new(nodes, [skin]).unwrap();
    let (clips, mut model) =
        (["a", "bb", "ccc"].map(|name| clip(name, binds.len(), random)), Model::new(&skeleton));
    for clip in &clips {
        model.add_clip(clip).unwrap();
    }
    let pose = |clip: usize, time| {
        let ((locals, mut curves), mut glow) = (curve_pose(&skeleton, &clips[clip], time), [0.0]);
        curves.write_values(&mut glow);
        (locals, glow[0])
    };

    let values = [(); 3].map(|()| 0.05 + 0.9 * random.f32());
    let mut rules = Controller::builder().bool("go", false);
    rules = PARAMS.iter().zip(values).fold(rules, |rules, (name, value)| rules.float(name, value));
    let mut truth = (skeleton.joints().iter().map(Joint::rest).collect(), 0.0);
    for name in &["0", "1", "2", "3"][..random.usize(1..=4)] {
        let (weight, adds) =
            ([0.0, 1.0, 1.0, random.f32()][random.usize(..4)], random.u8(..3) == 0);
        let masked = random.bool().then(|| random.usize(..binds.len()));
        let mut layer = Layer::new(name)
            .weight(weight)
            .transition(Transition::new("old", "new").when("go").fade(FADE));
        layer = if adds { layer.additive() } else { layer };
        layer = masked.iter().fold(layer, |layer, at| layer.mask_weight(&at.to_string(), 0.7));
        let (faded, mut all) = ((after / FADE).min(1.0), Vec::new());
        for (name, seconds, share) in [("old", SWITCH + after, 1.0 - faded), ("new", after, faded)]
        {
            let ((blend, mix), synced, alone) =
                (blend(&clips, values, 2, random), random.bool(), random.usize(..9));
            let (motion, mix) = match clips.get(alone) {
                Some(clip) => (Motion::from(clip.name()), vec![(alone, 1.0)]),
                None => (if synced { blend } else { blend.synced(false) }.into(), mix),
            };
            layer = layer.state(State::new(name, motion));
            all.extend(samples(&clips, &mix, synced, adds, seconds).into_iter().map(
                |(clip, time, own)| {
                    (&clips[clip], [pose(clip, 0.0), pose(clip, time)], own * share * weight)
                },
            ));
        }
        rules = rules.layer(layer);
        apply(&mut truth, &all, adds, |index| {
            let mut chain = std::iter::successors(Some(joint(index)), |at| {
                skeleton.joints()[at.index()].parent()
            });
            masked.map_or(1.0, |root| 0.7 * f32::from(chain.any(|at| at.index() == root)))
        });
    }
    (rules.build(&model).unwrap(), truth)
}

#[test]
fn random_controllers_match_a_scalar_evaluator() {
    let (mut random, mut scratch) = (Rng::with_seed(5), Scratch::new());
    for round in 0..200 {
        let binds = Vec::from_iter(
            (0..random.usize(1..30))
                .map(|_| Mat4::from_cols_array(&local(&mut random).to_matrix())),
        );
        let (after, scale) = (2.0 * random.f32(), [1.0, 0.5, 2.0][round % 3]);
        let (controller, (locals, glow)) = case(&mut random, &binds, after);
        let (mut animator, skeleton) = (Animator::new(&controller), controller.model().skeleton());
        animator.set_time_scale(scale);
        animator.pose_mut().keep_locals(round % 2 == 0);
        animator.advance(SWITCH / scale);
        animator.evaluate(&mut scratch);
        animator.set_param(controller.param("go").unwrap(), true);
        animator.advance(after / scale);
        animator.evaluate(&mut scratch);

        let (pose, truth) = (animator.pose(), compose(skeleton, &locals));
        let gap = error(skeleton, &matrices(pose), &truth);
        assert!(gap < 4e-4, "round {round}: {gap}");
        assert!((pose.float(skeleton.float("glow").unwrap()).unwrap() - glow).abs() < 2e-3);
        let (mut skin, mut rows) = (vec![[0.0; 16]; binds.len()], vec![[0.0; 12]; binds.len()]);
        pose.write_skin(0, &mut skin);
        pose.write_skin_3x4(0, &mut rows);
        for (index, (skin, rows)) in skin.iter().zip(rows).rev().enumerate() {
            let skin = Mat4::from_cols_array(skin);
            assert!(skin.abs_diff_eq(truth[index] * binds[index], 1e-2), "round {round}");
            assert_eq!(skin.transpose().to_cols_array()[..12], rows);
            let [ours, theirs] = [pose.local(joint(index)).unwrap(), locals[index]]
                .map(|l| Mat4::from_cols_array(&l.to_matrix()));
            assert!(ours.abs_diff_eq(theirs, 1e-2), "round {round}");
        }
    }
}

#[test]
fn a_crowd_on_any_threads_and_owned_animators_give_the_same_bits() {
    let mut random = Rng::with_seed(6);
    let controllers =
        Vec::from_iter((1..20).map(|size| case(&mut random, &vec![Mat4::IDENTITY; size], 0.0).0));
    let cast = || controllers.iter().flat_map(|each| [each; 8]).zip((1..).map(|n| n as f32 / 40.0));
    let bits = |pose: &Pose| {
        Vec::from_iter(matrices(pose).iter().map(|m| m.to_cols_array().map(f32::to_bits)))
    };
    let mut owned =
        Vec::from_iter(cast().map(|(controller, scale)| (Animator::new(controller), scale)));
    std::thread::scope(|scope| {
        for share in owned.chunks_mut(50) {
            scope.spawn(|| {
                let mut scratch = Scratch::new();
                for (animator, scale) in share.iter_mut().rev() {
                    animator.set_time_scale(*scale);
                    for go in [false, true, true] {
                        animator.set_param(animator.controller().param("go").unwrap(), go);
                        animator.advance(0.2);
                        animator.evaluate(&mut scratch);
                    }
                }
            });
        }
    });
    for threads in [1, 2, 3] {
        let mut animation = Animation::with_workers(Workers::new(threads));
        let ids = Vec::from_iter(cast().map(|(controller, _)| animation.spawn(controller)));
        for go in [false, true, true] {
            for (&id, (controller, scale)) in ids.iter().zip(cast()) {
                animation.set_time_scale(id, scale);
                animation.set_param(id, controller.param("go").unwrap(), go);
            }
            animation.update(0.2);
        }
        assert!(
            ids.iter()
                .zip(&owned)
                .all(|(id, (own, _))| bits(animation.pose(*id).unwrap()) == bits(own.pose()))
        );
    }
}
