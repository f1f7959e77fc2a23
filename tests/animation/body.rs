//! Springs, chains, looks, model-space layers and faces, each against a formula.

use std::f32::consts::TAU;

use foley::animation::*;
use foley::{RejectReason, Transform};
use glam::{Quat, Vec3};

use crate::support::*;
use foley_support::shared;

/// Joints called "0", "1" and so on, each a step from the last. The first has seven morph weights.
fn chain(count: usize, step: Vec3) -> Model {
    let nodes = (0..count).map(|at| match at {
        0 => Joint::new("0", Transform::IDENTITY).with_weights([0.0; 7]),
        _ => Joint::new(&at.to_string(), Transform::at(step)).with_parent(joint(at - 1)),
    });
    Model::new(&Skeleton::new(nodes, []).unwrap())
}

fn animator(model: &Model, text: &str) -> Animator {
    Animator::new(Controller::from_bytes(format!("version = 1\n{text}"), model).unwrap())
}

fn at(animator: &Animator, index: usize) -> Vec3 {
    animator.pose().world_position(joint(index)).unwrap().into()
}

fn frame(animator: &mut Animator, dt: f32, place: Transform) {
    animator.advance(dt);
    animator.pose_mut().set_placement(place);
    assert!(posed(animator).iter().all(|matrix| matrix.is_finite()));
}

fn aim_at(animator: &mut Animator, point: impl Into<[f32; 3]>) {
    animator.set_goal(animator.controller().goal("g").unwrap(), Transform::at(point));
}

/// A bone hangs from a point that sets off at a steady speed, so its tail starts at rest with that
/// speed against it.
#[test]
fn a_spring_agrees_with_the_closed_form_of_a_damped_oscillator_at_any_frame_rate() {
    let (rate, speed) = (TAU * 1.5, 0.1);
    for ratio in [0.0_f32, 0.2, 1.0, 2.5] {
        let truth = |t: f32| {
            let own = rate * (1.0 - ratio * ratio).abs().sqrt();
            let shape = match ratio {
                ..1.0 => (own * t).sin() / own,
                1.0 => t,
                _ => (own * t).sinh() / own,
            };
            -speed * (-ratio * rate * t).exp() * shape
        };
        for steps in [[0.1; 2], [1.0 / 30.0; 2], [1.0 / 240.0; 2], [0.003, 0.047]] {
            let text =
                format!("springs.chains = [{{ joint = '0', frequency = 1.5, damping = {ratio} }}]");
            let (mut animator, mut time) = (animator(&chain(2, Vec3::NEG_Y), &text), 0.0);
            for dt in steps.into_iter().cycle().take((3.0 / (steps[0] + steps[1])) as usize) {
                time += dt;
                frame(&mut animator, dt, Transform::at([speed * time, 0.0, 0.0]));
                let offset = at(&animator, 1).x - speed * time;
                assert!(
                    (offset - truth(time)).abs() < 0.01 * speed / rate,
                    "{ratio}, {steps:?}, {time}: {offset}"
                );
            }
        }
    }
}

#[test]
fn springs_stay_out_of_colliders_and_settle_at_any_frame_rate_and_a_teleport_does_not_stir_them() {
    let text = "[springs]\nchains = [{ joint = '1', frequency = 0.8, damping = 0.6, drag = 3, gravity = 9.8, radius = 0.05 }]\n\
        colliders = [{ joint = '0', radius = 0.3, offset = [0.45, -0.4, 0] }]";
    let model = chain(6, Vec3::X * 0.2);
    for dt in [0.001, 1.0 / 60.0, 0.05, 0.25] {
        let mut animator = animator(&model, text);
        for step in 0..(9.0 / dt) as usize {
            let sway =
                if step as f32 * dt < 2.0 { 0.5 * (9.0 * step as f32 * dt).sin() } else { 0.0 };
            frame(&mut animator, dt, Transform::at([sway, 0.0, 0.0]));
            for index in 2..6 {
                assert!(
                    at(&animator, index).distance(Vec3::new(0.45 + sway, -0.4, 0.0)) > 0.33,
                    "{dt} {step}"
                );
                assert!(
                    (at(&animator, index).distance(at(&animator, index - 1)) - 0.2).abs() < 1e-4
                );
            }
        }
        let settled = matrices(animator.pose());
        for dt in [1.0 / 60.0, 0.0, 1.0 / 60.0, 1e4] {
            frame(&mut animator, dt, Transform::at([100.0, 20.0, 0.0]).with_yaw(2.0));
            let moved = error(model.skeleton(), &matrices(animator.pose()), &settled);
            assert!(moved < 0.01 || dt > 1.0, "{dt}: {moved}");
        }
    }
    // It can lie over a collider in several ways, but hangs free in only one.
    let hang = |dt: f32| {
        let mut animator = animator(&model, text.split("colliders").next().unwrap());
        (0..(9.0 / dt) as usize).for_each(|_| frame(&mut animator, dt, Transform::IDENTITY));
        at(&animator, 5)
    };
    let ends = [0.001, 1.0 / 60.0, 0.05, 0.25].map(hang);
    assert!(ends.iter().all(|end| end.y < -0.7 && end.distance(ends[0]) < 0.01), "{ends:?}");
}

#[test]
fn a_controller_runs_a_vrm_files_springs_and_face_as_they_run_by_hand() {
    let Some(path) = shared("pipeline/vrm/Godette_vrm_v4.vrm") else { return };
    let model = Model::load(path).unwrap();
    let text = "avatar = true\nparameters.happy = { type = 'float', default = 0.7 }\ngoals.g = { fade = 0 }\nface.gaze = 'g'";
    let (mut animator, mut springs, mut face) =
        (animator(&model, text), Springs::new(&model), Face::new(&model));
    aim_at(&mut animator, [1.0, 2.0, -3.0]);
    face.look_at(Some([1.0, 2.0, -3.0]));
    face.set("happy", 0.7).unwrap();
    let (mut moved, mut shown) = (0.0_f32, 0.0_f32);
    for step in 0..40 {
        let (dt, place) = (
            f32::from(step > 0) / 60.0,
            Transform::at([0.2 * (step as f32 / 5.0).sin(), 0.0, 0.0]),
        );
        frame(&mut animator, dt, place);
        let mut pose = Pose::new(model.skeleton());
        pose.set_placement(place);
        model.apply_constraints(&mut pose);
        springs.update(&mut pose, dt);
        moved = moved.max(error(
            model.skeleton(),
            &matrices(&pose),
            &matrices(&Pose::new(model.skeleton())),
        ));
        face.apply(&mut pose);
        assert!(error(model.skeleton(), &matrices(&pose), &matrices(animator.pose())) < 1e-4);
        for node in (0..model.skeleton().joints().len()).map(joint) {
            for (ours, theirs) in animator.pose().weights(node).iter().zip(face.weights(node)) {
                assert!((ours - theirs).abs() < 1e-5);
                shown = shown.max(*ours);
            }
        }
    }
    assert!(moved > 0.005 && shown > 0.1, "{moved} {shown}");
}

#[test]
fn a_chain_of_any_length_reaches_its_goal_or_points_at_it_and_is_counted() {
    let random = &mut fastrand::Rng::with_seed(1);
    for count in [3, 4, 7, 30] {
        let names = Vec::from_iter((0..count).map(|at| at.to_string()));
        let text = format!(
            "goals.g = {{ fade = 0 }}\nreaches = [{{ goal = 'g', joints = {names:?}, turn = true }}]"
        );
        let (mut animator, length) =
            (animator(&chain(count, Vec3::Y * 0.3), &text), 0.3 * (count - 1) as f32);
        let place = Transform::at([1.0, 2.0, 3.0]).with_yaw(1.0);
        for trial in 0..60 {
            let way = Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize();
            let way = [Vec3::Y, Vec3::NEG_Y].get(trial).copied().unwrap_or(way);
            let (share, misses) =
                (if trial % 4 == 3 { 1.5 } else { 0.2 + 0.75 * random.f32() }, animator.misses());
            aim_at(&mut animator, Vec3::from(place.translation) + way * length * share);
            frame(&mut animator, 0.0, place);
            let truth = at(&animator, 0) + way * length * share.min(1.0);
            assert!(
                at(&animator, count - 1).distance(truth) < 2e-3 * length,
                "{count}, trial {trial}"
            );
            assert!(
                (1..count).all(|it| (at(&animator, it).distance(at(&animator, it - 1)) - 0.3)
                    .abs()
                    < 1e-3)
            );
            assert_eq!(animator.misses() - misses, u64::from(share > 1.0));
            let end = Quat::from_array(place.rotation)
                * Quat::from_mat4(&matrices(animator.pose())[count - 1]);
            assert!(end.w.abs() > 0.9999, "it takes the goal's rotation");
        }
        aim_at(&mut animator, [f32::NAN; 3]);
        assert_eq!(animator.rejections().count(RejectReason::BadValue), 1);
        animator.clear_goal(animator.controller().goal("g").unwrap());
        frame(&mut animator, 0.0, Transform::IDENTITY);
        assert!(at(&animator, count - 1).distance(Vec3::Y * length) < 1e-4);
    }
}

#[test]
fn a_foxs_four_legs_stand_on_their_ground() {
    let Some(path) = shared("models/Fox.glb") else { return };
    let model = Model::load(path).unwrap();
    let find = |part: &str| {
        model.skeleton().joints().iter().position(|it| it.name().contains(part)).unwrap()
    };
    let name = |part: String| model.skeleton().joints()[find(&part)].name().to_string();
    let legs = ["Left", "Right"].into_iter().flat_map(|side| {
        [&["UpperArm", "ForeArm", "Hand"][..], &["Leg01", "Leg02", "Foot01", "Foot02"]]
            .map(|parts| Vec::from_iter(parts.iter().map(|part| name(format!("{side}{part}")))))
    });
    let legs = Vec::from_iter(legs);
    let text = format!("feet = {{ hips = '{}', legs = {legs:?} }}", name("Hip".into()));
    let (mut fox, rest, ground) =
        (animator(&model, &text), Pose::new(model.skeleton()), |z: f32| 0.12 * z);
    fox.find_ground(|rays| {
        rays.iter_mut().for_each(|ray| ray.hit(ground(ray.origin()[2]), [0.0, 1.0, -0.12]))
    });
    posed(&mut fox);
    for paw in legs.iter().map(|leg| find(&leg[leg.len() - 1])) {
        let free = Vec3::from(rest.position(joint(paw)).unwrap());
        assert!(
            ground(free.z).abs() > 1.0
                && at(&fox, paw).distance(free + Vec3::Y * ground(free.z)) < 0.1
        );
    }
}

const LOOK: &str = "goals.g = { fade = 0.2 }\n[[looks]]\ngoal = 'g'\neyes = ['4']\neye_max_degrees = 20\n\
    joints = [{ joint = '1', max_degrees = 10 }, { joint = '2', max_degrees = 30 }, { joint = '3', share = 2, max_degrees = 50 }]";

/// How far each of the looking joints has turned from its parent, in degrees.
fn yaws(animator: &Animator) -> [f32; 4] {
    [1, 2, 3, 4].map(|at| {
        let ahead = Quat::from_array(animator.pose().local(joint(at)).unwrap().rotation) * Vec3::Z;
        (ahead.x.atan2(ahead.z).to_degrees() * 10.0).round() / 10.0
    })
}

#[test]
fn a_look_is_shared_by_spine_neck_head_and_eyes_within_their_limits() {
    let mut animator = animator(&chain(5, Vec3::Y * 0.2), LOOK);
    for (degrees, truth, misses) in [
        (20.0_f32, [5.0, 5.0, 10.0, 0.0], 0),
        (-70.0, [-10.0, -20.0, -40.0, 0.0], 0),
        (100.0, [10.0, 30.0, 50.0, 10.0], 0),
        (130.0, [10.0, 30.0, 50.0, 20.0], 1),
        (180.0, [0.0; 4], 2),
    ] {
        aim_at(
            &mut animator,
            Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * 500.0 + Vec3::Y * 0.7,
        );
        frame(&mut animator, 0.3, Transform::IDENTITY);
        assert_eq!((yaws(&animator), animator.misses()), (truth, misses), "{degrees}");
    }
    aim_at(&mut animator, [40.0, 25.0, 40.0]);
    let head = posed(&mut animator)[3];
    assert!(
        head.z_axis
            .truncate()
            .distance((Vec3::new(40.0, 25.0, 40.0) - at(&animator, 3)).normalize())
            < 2e-3
    );
    assert!(head.x_axis.y.abs() < 1e-3, "the head stays level");
}

#[test]
fn a_look_fades_with_its_goal_and_with_the_level_of_detail() {
    let mut animator = animator(&chain(5, Vec3::Y * 0.2), LOOK);
    let turn = |animator: &mut Animator, dt| {
        frame(animator, dt, Transform::IDENTITY);
        yaws(animator)[..3].iter().sum::<f32>().round()
    };
    aim_at(&mut animator, Quat::from_rotation_y(40_f32.to_radians()) * Vec3::Z * 500.0);
    assert_eq!([0.0, 0.1, 0.1].map(|dt| turn(&mut animator, dt)), [0.0, 20.0, 40.0]);
    animator.set_detail(Detail::FULL.lod(1));
    assert_eq!(turn(&mut animator, 1.0), 40.0);
    animator.set_detail(Detail::FULL.lod(2));
    assert_eq!([0.0, 0.125, 0.125, 1.0].map(|dt| turn(&mut animator, dt)), [40.0, 20.0, 0.0, 0.0]);
    animator.set_detail(Detail::FULL);
    assert_eq!([0.125, 0.125].map(|dt| turn(&mut animator, dt)), [20.0, 40.0]);
    animator.clear_goal(animator.controller().goal("g").unwrap());
    assert_eq!([0.1, 0.1].map(|dt| turn(&mut animator, dt)), [20.0, 0.0]);
}

#[test]
fn an_aim_offset_adds_its_turn_in_model_space_whatever_lies_below() {
    let mut model = chain(3, Vec3::Y);
    let (lean, neutral) = (Quat::from_rotation_z(0.9), Quat::from_rotation_y(0.3));
    for (name, at, turn) in [
        ("lean", 0, lean),
        ("neutral", 1, neutral),
        ("up", 1, Quat::from_rotation_x(-0.8) * neutral),
    ] {
        model
            .add_clip(&CurveClip::new(
                name,
                [linear(Target::Rotation(joint(at)), &[0.0], &turn.to_array())],
            ))
            .unwrap();
    }
    let mut animator = animator(
        &model,
        "parameters.pitch = { type = 'float' }\n\
        [[layers]]\nname = 'base'\nstates = [{ name = 'a', clip = 'lean' }]\n\
        [[layers]]\nname = 'aim'\nspace = 'model'\nadditive = 'reference'\nreference = { clip = 'neutral' }\nmask = { 1 = 1 }\n\
        states = [{ name = 'b', blend = { x = 'pitch', children = [{ clip = 'neutral', x = 0 }, { clip = 'up', x = 0.8 }] } }]",
    );
    for pitch in [0.0_f32, 0.4, 0.8] {
        animator.set_param(animator.controller().param("pitch").unwrap(), pitch);
        let turns = Vec::from_iter(posed(&mut animator).iter().map(Quat::from_mat4));
        let aimed = Quat::from_rotation_x(-pitch) * lean;
        assert!(
            turns
                .iter()
                .zip([lean, aimed, aimed])
                .all(|(ours, truth)| ours.dot(truth).abs() > 0.999_999)
        );
    }
}

#[test]
fn a_face_shows_its_expressions_and_mouth_and_blinks_unlike_its_neighbour() {
    let text = "version = 1\nparameters.happy = { type = 'float' }\n[face]\nblink = { every = 2, lasts = 0.2 }\n\
        expressions.happy = [{ node = '0', index = 0 }, { node = '0', index = 1, weight = 0.5 }]\n\
        expressions.ou = [{ node = '0', index = 1 }]\nexpressions.blink = [{ node = '0', index = 6 }]";
    let (rules, mut crowd) =
        (Controller::from_bytes(text, &chain(2, Vec3::Y)).unwrap(), Animation::new());
    let ids = [(); 2].map(|()| crowd.spawn(&rules));
    crowd.set_param(ids[0], rules.param("happy").unwrap(), 0.5_f32);
    crowd.set_mouth(ids[0], [1.0, 0.0, 0.125, 0.0, 0.0]);
    assert_eq!(crowd.animator(ids[0]).unwrap().mouth(), [1.0, 0.0, 0.125, 0.0, 0.0]);
    let mut shut = [Vec::new(), Vec::new()];
    for _ in 0..2_000 {
        crowd.update(0.01);
        assert_eq!(crowd.pose(ids[0]).unwrap().weights(joint(0))[..3], [0.5, 0.375, 0.0]);
        (0..2)
            .for_each(|at| shut[at].push(crowd.pose(ids[at]).unwrap().weights(joint(0))[6] == 1.0));
    }
    assert_eq!(
        shut.each_ref().map(|it| it.windows(2).filter(|pair| pair == &[false, true]).count()),
        [10, 10]
    );
    assert!(shut[0].iter().zip(&shut[1]).filter(|(a, b)| **a && **b).count() < 6);
    crowd.set_detail(ids[0], Detail::FULL.lod(1));
    crowd.update(0.3);
    assert_eq!(crowd.pose(ids[0]).unwrap().weights(joint(0)), [0.0; 7]);
}
