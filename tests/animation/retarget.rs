//! Retargeting between rigs as exporters make them.

use foley::animation::*;
use foley::{ErrorKind, Transform};
use glam::Vec3;

use crate::disguise::*;
use crate::support::*;
use foley_support::shared;

/// Why the clip of one disguise comes out wrong on another, or with a warning, if it does.
fn fault(source: &Disguise, target: &Disguise) -> Option<String> {
    let (from, mut model) = (source.model(), target.model());
    let how = source.reference().iter().fold(Retarget::new(&from), Retarget::reference);
    let how = target.reference().iter().fold(how, Retarget::target_reference);
    let binding = match model.retarget("new", from.clip("stride").unwrap(), &how) {
        Ok(binding) => binding,
        Err(error) => return Some(error.to_string()),
    };
    let (gap, name) = target.worst(&model, binding.clip());
    let warnings = binding.warnings();
    (gap > 0.002 || !warnings.is_empty()).then(|| format!("{name} is {gap} m off; {warnings:?}"))
}

#[track_caller]
fn works_both_ways(disguise: Disguise) {
    let plain = Disguise::default();
    assert_eq!([fault(&disguise, &plain), fault(&plain, &disguise)], [None, None]);
}

#[test]
fn five_hundred_disguised_rigs_retarget_within_two_millimetres_as_source_and_as_target() {
    let disguise = |seed| Disguise::random(&mut fastrand::Rng::with_seed(seed));
    let faults = (0..500).flat_map(|seed| {
        let (plain, rig, next) = (Disguise::default(), disguise(seed), disguise(seed + 1));
        [
            ("source", fault(&rig, &plain)),
            ("target", fault(&plain, &rig)),
            ("onto the next", fault(&rig, &next)),
        ]
        .map(|(role, fault)| Some(format!("{seed} {role}: {}\n  {rig:?}", fault?)))
    });
    let faults: Vec<_> = faults.flatten().collect();
    assert!(
        faults.is_empty(),
        "{} faults\n{}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n")
    );
}

#[test]
fn the_skin_gives_the_neutral_pose_of_nodes_that_rest_in_a_frame() {
    for binds in [Binds::InScene, Binds::InArmature] {
        let (units, left_in) = ([0, -2], Some(5));
        works_both_ways(Disguise {
            binds,
            left_in,
            units,
            z_up_inside: true,
            ..Disguise::default()
        });
    }
}

#[test]
fn a_clip_file_that_rests_in_a_frame_is_right_with_a_reference_and_warns_without() {
    for frame in 0..FRAMES {
        let posed = Disguise { left_in: Some(frame), axes: Some(1), ..Disguise::default() };
        let (_, bindings) = humanoid().retarget_all(&Retarget::new(&posed.model())).unwrap();
        assert!(bindings[0].warnings()[0].contains("give a reference model"), "{bindings:?}");
        works_both_ways(posed);
    }
}

#[test]
fn a_reference_of_another_rig_is_refused() {
    let rig = |scheme, axes| Disguise { scheme, axes, ..Disguise::default() }.model();
    let refusal =
        |reference| humanoid().retarget_all(&Retarget::new(&rig(0, None)).reference(&reference));
    assert!(refusal(rig(2, None)).unwrap_err().to_string().contains("no one joint named"));
    assert!(refusal(rig(0, Some(3))).unwrap_err().to_string().contains("other axes"));
}

#[test]
fn every_scheme_of_names_gives_the_right_map_even_in_bipeds_hierarchy() {
    for (scheme, biped_hierarchy) in (0..6).map(|scheme| (scheme, false)).chain([(BIPED, true)]) {
        let disguise = Disguise { scheme, biped_hierarchy, ..Disguise::default() };
        let (model, map) = (disguise.model(), disguise.model().humanoid());
        for part in parts() {
            let name = disguise.name(&part);
            assert_eq!(map.joint(part.bone), model.joint(&name).ok(), "{name}");
        }
        works_both_ways(disguise);
    }
}

#[test]
fn feet_that_hang_from_the_root_stay_on_the_legs_between_frames_too() {
    let disguise = Disguise { feet_under_root: true, root_bone: true, ..Disguise::default() };
    let how = Retarget::new(&Disguise::default().model());
    let (model, bindings) = disguise.model().retarget_all(&how).unwrap();
    for step in 0..100 {
        let played = pose_at(&model, bindings[0].clip(), step as f32 * 0.004);
        let [knee, foot] = ["mixamorig:LeftLeg", "mixamorig:LeftFoot"]
            .map(|name| Vec3::from(played.pose().position(model.joint(name).unwrap()).unwrap()));
        assert!((knee.distance(foot) - 0.42).abs() < 0.002);
    }
    works_both_ways(disguise);
}

#[test]
fn a_doubtful_map_says_what_to_give_and_a_corrected_one_is_used() {
    let (plain, model) = (Disguise::default(), Disguise::default().model());
    let report = |map| model.retarget_all(&Retarget::new(&model).source_map(map));
    let (right, left) = (model.humanoid(), Bone::LowerLeg(Side::Left));
    let error = report(right.clone().with(left, None)).unwrap_err();
    assert!(error.kind() == ErrorKind::NotFound && error.to_string().contains("leftLowerLeg"));
    let joint_of = |bone| right.joint(bone);
    let (arm, other) = (Bone::UpperArm(Side::Left), Bone::UpperArm(Side::Right));
    for (map, words) in [
        (right.clone().with(Bone::Hand(Side::Right), None), "no joint for rightHand"),
        (right.clone().with(Bone::Neck, joint_of(Bone::Head)), "neck and head are one joint"),
        (right.clone().with(arm, joint_of(other)).with(other, joint_of(arm)), "swapped"),
    ] {
        let warnings = report(map).unwrap().1[0].warnings().join("; ");
        assert!(warnings.contains(words), "{warnings}");
    }

    // Names that say nothing.
    let nodes = model.skeleton().joints().iter().enumerate().map(|(index, node)| {
        let new = Joint::new(&format!("n{index}"), node.rest());
        node.parent().into_iter().fold(new, Joint::with_parent)
    });
    let nameless = Model::new(&Skeleton::new(nodes, []).unwrap());
    assert!(
        nameless.retarget_all(&Retarget::new(&model)).unwrap_err().to_string().contains("hips")
    );
    let map = right.bones().fold(Humanoid::default(), |map, (bone, joint)| {
        map.with(bone.to_string().parse().unwrap(), joint)
    });
    let (there, _) = nameless.retarget_all(&Retarget::new(&model).target_map(map.clone())).unwrap();
    let (back, bindings) = model.retarget_all(&Retarget::new(&there).source_map(map)).unwrap();
    assert!(plain.worst(&back, bindings[0].clip()).0 < 0.002);
}

/// A bone's path through a clip at 60 Hz in leg lengths, from where it rests, and the body's height.
fn path(model: &Model, clip: &str, bone: Bone) -> (Vec<Vec3>, f32) {
    let (map, rest, clip) =
        (model.humanoid(), Pose::new(model.skeleton()), model.clip(clip).unwrap());
    let at = |pose: &Pose, bone| Vec3::from(pose.position(map.joint(bone).unwrap()).unwrap());
    let [hip, knee, ankle] =
        [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot].map(|it| at(&rest, it(Side::Left)));
    let leg = hip.distance(knee) + knee.distance(ankle);
    let steps = (model.get(clip).unwrap().duration().as_f32() * 60.0) as usize;
    let place =
        |step| (at(pose_at(model, clip, step as f32 / 60.0).pose(), bone) - at(&rest, bone)) / leg;
    ((0..=steps).map(place).collect(), at(&rest, Bone::Head).y / leg)
}

/// How much further than the source's a toe sinks, hovers or slides while planted, as shares of the
/// height of the target's head.
fn contact_errors(source: &Model, target: &Model, clip: &str) -> [f32; 3] {
    let (mut worst, mut planted) = ([0.0_f32; 3], 0);
    for side in [Side::Left, Side::Right] {
        let [(theirs, _), (ours, height)] =
            [source, target].map(|it| path(it, clip, Bone::Toes(side)));
        let mut landed = None;
        for step in 1..theirs.len() {
            let (a, b) = (theirs[step], ours[step]);
            let mut errors = [a.y.min(0.0) - b.y, 0.0, 0.0];
            let is_still = (a - theirs[step - 1]).length() < 0.002;
            if a.y < 0.01 && (is_still || clip.contains("Fwd") || clip.contains("Walk")) {
                let offset: Vec3 = *landed.get_or_insert(b - a);
                errors[1..]
                    .copy_from_slice(&[b.y - a.y.max(0.0), (b - a - offset).with_y(0.0).length()]);
                planted += 1;
            } else {
                landed = None;
            }
            worst = [0, 1, 2].map(|at| worst[at].max(errors[at] / height));
        }
    }
    assert!(planted > 10, "{clip}");
    worst
}

#[test]
fn contacts_hold_within_a_hundredth_of_the_height_on_bent_knees_and_on_short_legs() {
    let names = [MAIN_RIG, "models/Knight.glb", "models/mannequiny.glb"];
    let [Some(main), Some(knight), Some(mannequin)] =
        names.map(|it| Some(Model::load(shared(it)?).unwrap()))
    else {
        return;
    };
    let bent = Disguise { stance: Stance::Bent, ..Disguise::default() }.model();
    let of_main =
        ["Walk_Loop", "Crouch_Idle_Loop", "Crouch_Fwd_Loop", "Sword_Attack", "Punch_Cross"];
    let of_knight = ["Walking_A", "1H_Melee_Attack_Chop", "2H_Melee_Attack_Slice", "PickUp"];
    let mut faults = Vec::new();
    for (source, clips, targets) in [
        (&main, &of_main[..], [&knight, &bent, &mannequin]),
        (&knight, &of_knight, [&main, &bent, &mannequin]),
    ] {
        for (index, target) in targets.into_iter().enumerate() {
            let (target, _) = target.retarget_all(&Retarget::new(source)).unwrap();
            for clip in clips {
                let errors = contact_errors(source, &target, clip);
                if errors.iter().any(|error| *error > 0.01) {
                    faults.push(format!("{clip} on {index}: {errors:?}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn hands_that_meet_or_lean_on_the_floor_still_do_on_other_proportions() {
    // Long arms on broad shoulders.
    let plain = Disguise::default().model();
    let nodes = plain.skeleton().joints().iter().map(|node| {
        let stretch =
            if node.name().ends_with("Arm") || node.name().ends_with("Hand") { 1.3 } else { 1.0 };
        let new =
            Joint::new(node.name(), Transform::at(Vec3::from(node.rest().translation) * stretch));
        node.parent().into_iter().fold(new, Joint::with_parent)
    });
    let ape = Model::new(&Skeleton::new(nodes, []).unwrap());
    let (map, hips) = (plain.humanoid(), plain.joint("mixamorig:Hips").unwrap());
    let held = |name, bow: f32, hands: [Vec3; 2]| {
        let mut pose = Pose::new(plain.skeleton());
        let chest = map.joint(Bone::Spine).unwrap();
        let rest = pose.local(chest).unwrap();
        pose.set_local(chest, rest.with_rotation(glam::Quat::from_rotation_x(bow)));
        pose.set_local(hips, Transform::at([0.0, 0.98 - 0.35 * bow, 0.0]));
        for (side, hand) in [Side::Left, Side::Right].into_iter().zip(hands) {
            let foot = Vec3::new(0.09_f32.copysign(hand.x), 0.09, 0.0);
            pose.reach(map.leg(plain.skeleton(), side).unwrap(), Reach::to(foot));
            pose.reach(map.arm(plain.skeleton(), side).unwrap(), Reach::to(hand));
        }
        let curves = map.bones().flat_map(|(_, joint)| {
            let local = pose.local(joint).unwrap();
            [
                linear(Target::Rotation(joint), &[0.0], &local.rotation),
                linear(Target::Translation(joint), &[0.0], &local.translation),
            ]
        });
        CurveClip::new(name, curves)
    };
    let mut source = Model::new(plain.skeleton());
    source.add_clip(&held("clap", 0.0, [0.02, -0.02].map(|x| Vec3::new(x, 1.3, 0.35)))).unwrap();
    source.add_clip(&held("lean", 1.6, [0.35, -0.35].map(|x| Vec3::new(x, 0.06, 0.4)))).unwrap();
    let hands = |contacts, clip| {
        let (model, _) = ape.retarget_all(&Retarget::new(&source).contacts(contacts)).unwrap();
        let played = pose_at(&model, model.clip(clip).unwrap(), 0.0);
        [Side::Left, Side::Right].map(|side| {
            Vec3::from(played.pose().position(map.joint(Bone::Hand(side)).unwrap()).unwrap())
        })
    };
    let gap = |contacts| hands(contacts, "clap")[0].distance(hands(contacts, "clap")[1]);
    assert!((gap(true) - 0.05).abs() < 0.01, "{}", gap(true));
    assert!((hands(true, "lean")[0].y - 0.07).abs() < 0.015, "{:?}", hands(true, "lean"));
    assert!(hands(false, "lean")[0].y < 0.0);
}

#[test]
fn both_feet_land_in_a_backward_walk_on_short_legs() {
    let Some(mut model) = shared("models/Knight.glb").map(|path| Model::load(path).unwrap()) else {
        return;
    };
    let feet = ["foot.l", "foot.r"].map(|name| model.joint(name).unwrap());
    for name in [
        "Walking_Backwards",
        "Walking_A",
        "Walking_B",
        "Walking_C",
        "Running_A",
        "Running_B",
        "Running_Strafe_Left",
        "Running_Strafe_Right",
    ] {
        let clip = model.clip(name).unwrap();
        model.find_footfalls(clip, "step", &feet).unwrap();
        let markers = model.get(clip).unwrap().markers();
        let [left, right] =
            feet.map(|foot| Vec::from_iter(markers.iter().filter(|it| it.joint() == Some(foot))));
        assert!(left.len() == 1 && right.len() == 1, "{name}: {markers:?}");
        assert!(
            name != "Walking_Backwards" || (left[0].time().as_f32() - 0.59).abs() < 0.05,
            "{left:?}"
        );
    }
}

#[test]
fn binding_between_unlike_rigs_says_that_bones_change_length() {
    let [metres, centimetres] =
        [0, 2].map(|unit| Disguise { units: [unit, 0], ..Disguise::default() }.model());
    let warnings = |from: &Model| {
        metres
            .clone()
            .bind_clip("new", from, from.clip("stride").unwrap())
            .unwrap()
            .warnings()
            .to_vec()
    };
    assert!(warnings(&centimetres)[0].contains("changes the length of"));
    assert!(warnings(&metres).is_empty());
}
