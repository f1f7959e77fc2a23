//! IK, retargeting and binding, and the workloads on the main rig.

use foley::Transform;
use foley::animation::*;
use foley_support::workloads::animation as figures;
use glam::{Quat, Vec3};

use crate::support::*;
use foley_support::shared;

#[test]
fn a_limb_reaches_its_target_and_keeps_its_bones() {
    let mut random = fastrand::Rng::with_seed(6);
    for scale in [1.0, 0.01] {
        let bone = |name, parent| {
            Joint::new(name, Transform::at([0.0, -1.0, 0.0])).with_parent(joint(parent))
        };
        let nodes = [
            Joint::new("hip", Transform::IDENTITY.with_scale([scale; 3])),
            bone("knee", 0),
            bone("foot", 1),
        ];
        let skeleton = Skeleton::new(nodes, []).unwrap();
        let limb = Limb::new(&skeleton, joint(0), joint(1), joint(2)).unwrap();
        for case in 0..500 {
            let [target, pole] =
                [(); 2].map(|()| Vec3::from([(); 3].map(|()| 4.0 * random.f32() - 2.0)) * scale);
            let (target, mut pose) = (
                [Vec3::ZERO, pole * 0.5].get(case).copied().unwrap_or(target),
                Pose::new(&skeleton),
            );
            pose.reach(limb, Reach::to(target).pole(pole));
            let [knee, foot] =
                [1, 2].map(|at| Vec3::from(pose.position(joint(at)).unwrap()) / scale);
            assert!((knee.length() - 1.0).abs() < 1e-4 && (knee.distance(foot) - 1.0).abs() < 1e-4);
            assert!(
                foot.distance((target / scale).clamp_length_max(2.0)) < 2e-3,
                "{target} {foot}"
            );
            assert!(
                case < 2
                    || knee.reject_from(target).dot(pole.reject_from(target).normalize()) > -1e-3
            );
        }
    }
}

#[test]
fn a_retargeted_walk_keeps_bone_lengths_and_limb_directions() {
    let Some(source) = shared(MAIN_RIG).map(|path| Model::load(path).unwrap()) else { return };
    let (theirs, walk) = (Humanoid::guess(source.skeleton()), source.clip("Walk_Loop").unwrap());
    let others = ["models/Knight.glb", "models/mannequiny.glb"].into_iter().filter_map(shared);
    for mut model in others.map(|path| Model::load(path).unwrap()).chain([humanoid()]) {
        let ours = Humanoid::guess(model.skeleton());
        let clip = model.retarget_clip("new", &ours, &source, &theirs, walk).unwrap().clip();
        assert_eq!(model.get(clip).unwrap().duration(), source.get(walk).unwrap().duration());
        let rest = Pose::new(model.skeleton());
        for (time, side) in
            (0..26).map(|step| (step as f32 * 0.05, [Side::Left, Side::Right][step % 2]))
        {
            let (a, b) = (pose_at(&source, walk, time), pose_at(&model, clip, time));
            for bones in [
                [Bone::UpperArm(side), Bone::LowerArm(side), Bone::Hand(side)],
                [Bone::UpperLeg(side), Bone::LowerLeg(side), Bone::Foot(side)],
            ] {
                for pair in bones.windows(2) {
                    let at = |pose: &Pose, map: &Humanoid, end: usize| {
                        Vec3::from(pose.position(map.joint(pair[end]).unwrap()).unwrap())
                    };
                    let [truth, played, rest] =
                        [(a.pose(), &theirs), (b.pose(), &ours), (&rest, &ours)]
                            .map(|(pose, map)| at(pose, map, 1) - at(pose, map, 0));
                    assert!(
                        truth.angle_between(played) < 0.01
                            && (played.length() - rest.length()).abs() < 1e-4,
                        "{pair:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn clips_bind_by_name_and_report_what_did_not() {
    let wag = linear(Target::Scale(joint(1)), &[0.0], &[2.0; 3]);
    let source =
        stick(&[CurveClip::new("a", slide("", 1.0).curves().iter().cloned().chain([wag]))]);
    let mut model = humanoid();
    let binding = model.bind_clip("slide", &source, source.clip("a").unwrap()).unwrap();
    assert_eq!(binding.unbound(), ["tip"]);
    assert!(
        (pose_at(&model, binding.clip(), 0.25).pose().position(joint(0)).unwrap()[0] - 0.25).abs()
            < 1e-4
    );
}

#[test]
fn the_benchmark_workloads_give_sound_output() {
    let Some(model) = shared(MAIN_RIG).map(|path| Model::load(path).unwrap()) else { return };
    let Some(other) = shared("models/mannequiny.glb") else { return };
    let other = Model::load(other).unwrap();
    let [a, b] = figures::retargeted_and_native(&model, &other, "run", 20).unwrap();
    for mut crowd in
        [a, b, figures::seek(&model, 20).unwrap(), figures::rig(&model, 20, 1, 8).unwrap()]
    {
        crowd.frame();
        crowd.check();
    }
    let mut skinned = figures::Skinned::<16>::new(figures::single(&model, 20).unwrap());
    skinned.frame();
    skinned.check();
    let mut props = figures::props(200).unwrap();
    (0..90).for_each(|_| props.frame());
    props.check();
    assert!(figures::bytes(&model) <= 350_000, "{}", figures::bytes(&model));
}

#[test]
fn feet_stand_on_their_ground_and_the_head_faces_its_target() {
    let model = humanoid();
    let map = Humanoid::guess(model.skeleton());
    let legs = [Side::Left, Side::Right].map(|side| map.leg(model.skeleton(), side).unwrap());
    let mut animator = pose_at(&model, model.clip("walk").unwrap(), 0.15);
    let (pose, head) = (animator.pose_mut(), model.joint("head").unwrap());
    pose.set_placement(Transform::at([5.0, 2.0, 1.0]).with_yaw(1.0));
    let at = |pose: &Pose, joint| Vec3::from(pose.world_position(joint).unwrap());
    let before = legs.map(|leg| at(pose, leg.end()));
    pose.plant_feet(
        model.joint("hips").unwrap(),
        &[Footing::new(legs[0], [0.0, 2.15, 0.0]), Footing::new(legs[1], [0.0, 1.9, 0.0])],
    );
    for ((leg, before), rise) in legs.iter().zip(before).zip([0.15, -0.1]) {
        assert!(at(pose, leg.end()).distance(before + Vec3::Y * rise) < 1e-3);
    }
    pose.set_placement(Transform::IDENTITY);
    pose.look_at(head, LookAt::new([2.0, 3.0, 2.0]));
    let facing = matrices(pose)[head.index()].z_axis.truncate();
    assert!(facing.angle_between(Vec3::new(2.0, 3.0, 2.0) - at(pose, head)) < 2e-3);
}

#[test]
fn a_planted_foot_barely_slides_after_retargeting() {
    let (source, mut ran) = (humanoid(), 0);
    let others =
        [MAIN_RIG, "models/Knight.glb", "models/mannequiny.glb"].into_iter().filter_map(shared);
    for mut model in others.map(|path| Model::load(path).unwrap()).chain([humanoid()]) {
        let [theirs, ours] = [&source, &model].map(|model| Humanoid::guess(model.skeleton()));
        let walk = model
            .retarget_clip("new", &ours, &source, &theirs, source.clip("walk").unwrap())
            .unwrap()
            .clip();
        // The left foot is flat on the ground from 0.1 s to 0.4 s, so it should move evenly.
        let foot = |time| {
            Vec3::from(
                pose_at(&model, walk, time)
                    .pose()
                    .position(ours.joint(Bone::Foot(Side::Left)).unwrap())
                    .unwrap(),
            )
        };
        let (from, to) = (foot(0.1), foot(0.4));
        let slide = (1..6)
            .map(|step| foot(0.1 + 0.05 * step as f32).distance(from.lerp(to, step as f32 / 6.0)))
            .fold(0.0, f32::max);
        assert!(
            slide < 0.05 * from.distance(to),
            "model {ran}: {slide} over {}",
            from.distance(to)
        );
        ran += 1;
    }
}

#[test]
fn a_swept_target_and_pole_move_the_knee_smoothly() {
    let model = humanoid();
    let leg = Humanoid::guess(model.skeleton()).leg(model.skeleton(), Side::Left).unwrap();
    let (knee, mut last) = (model.skeleton().joints()[leg.end().index()].parent().unwrap(), None);
    for angle in (0..2000).map(|step| step as f32 * 0.005) {
        let mut pose = Pose::new(model.skeleton());
        let target = [0.1 + 0.2 * angle.sin(), 0.3 + 0.1 * (2.0 * angle).cos(), 0.2 * angle.cos()];
        pose.reach(
            leg,
            Reach::to(target).pole([5.0 * (1.3 * angle).sin(), 0.6, 5.0 * (1.3 * angle).cos()]),
        );
        let now = Vec3::from(pose.position(knee).unwrap());
        assert!(last.replace(now).is_none_or(|last| now.distance(last) < 0.01), "{angle}");
    }
}

#[test]
fn a_half_sized_rig_in_an_a_pose_with_other_axes_travels_half_as_far() {
    let source = humanoid();
    let (rest, twist) =
        (Pose::new(source.skeleton()), |index: usize| Quat::from_rotation_z(index as f32));
    let (map, roll) = (Humanoid::guess(source.skeleton()), source.clip("roll").unwrap());
    let at = |joint| Vec3::from(rest.position(joint).unwrap()) * 0.5;
    // The small rig's arms rest 45 degrees from where the source's do.
    let place = |index: usize| {
        let lineage = || {
            std::iter::successors(Some(joint(index)), |it| {
                source.skeleton().joints()[it.index()].parent()
            })
        };
        let arms = [Side::Left, Side::Right].map(|side| map.joint(Bone::UpperArm(side)).unwrap());
        let shoulder = lineage().find(|it| arms.contains(it)).map(at);
        shoulder.map_or(at(joint(index)), |shoulder| {
            let swing = Quat::from_rotation_z(std::f32::consts::FRAC_PI_4.copysign(shoulder.x));
            shoulder + swing * (at(joint(index)) - shoulder)
        })
    };
    let nodes = source.skeleton().joints().iter().enumerate().map(|(index, node)| {
        let above = node
            .parent()
            .map_or((Quat::IDENTITY, Vec3::ZERO), |at| (twist(at.index()), place(at.index())));
        let local = Transform::at(above.0.inverse() * (place(index) - above.1));
        let new = Joint::new(node.name(), local.with_rotation(above.0.inverse() * twist(index)));
        node.parent().into_iter().fold(new, Joint::with_parent)
    });
    let mut small = Model::new(&Skeleton::new(nodes, []).unwrap());
    let clip = small.retarget_clip("roll", &map, &source, &map, roll).unwrap().clip();
    for time in [0.0, 0.3, 0.6, 5.0] {
        let (a, b) = (pose_at(&source, roll, time), pose_at(&small, clip, time));
        for (bone, joint) in map.bones() {
            let [a, b] = [&a, &b].map(|each| Vec3::from(each.pose().position(joint).unwrap()));
            assert!((a * 0.5).distance(b) < 2e-3, "{bone:?} at {time}");
        }
    }
}
