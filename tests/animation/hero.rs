//! The arena's hero keeps to its figures, on our humanoid and on the main rig.

use foley::Transform;
use foley::animation::*;
use glam::{Mat4, Quat, Vec3};

use crate::support::*;
use foley_support::course::*;
use foley_support::{heap_use, shared};

fn both() -> impl Iterator<Item = Controller> {
    [controller(None)].into_iter().chain(shared(MAIN_RIG).map(|path| controller(Some(&path))))
}

#[test]
fn planted_feet_hold_and_the_hips_stay_smooth_on_stairs_and_slopes() {
    for rules in both() {
        let feet = footwork(&rules, &[("speed", 1.0)]);
        assert!(feet.travel < 1.0 && feet.hips_step < 3.0 && feet.stances > 100, "{feet:?}");
        // The measure notices feet that pay the ground no heed.
        assert!(footwork(&rules, &[("speed", 1.0), ("grounded", 0.0)]).travel > 10.0);
    }
}

#[test]
fn a_sole_lies_on_its_slope() {
    let (rules, slope) = (controller(None), |z: f32| 0.4 * z);
    let (mut hero, mut level) = (Hero::new(&rules, &[]), Hero::new(&rules, &[]));
    for _ in 0..40 {
        hero.walk(DT, &slope, &slope);
        level.frame();
    }
    for side in [Side::Left, Side::Right] {
        let (foot, toe) = (hero.joint(Bone::Foot(side)), hero.joint(Bone::Toes(side)));
        let sole = (hero.matrix(foot) * level.matrix(foot).inverse()).transform_vector3(Vec3::Y);
        assert!(sole.distance(Vec3::new(0.0, 1.0, -0.4).normalize()) < 1e-3, "{sole}");
        assert!((hero.at(toe).y - level.at(toe).y - slope(hero.at(toe).z)).abs() < 2e-3);
    }
}

#[test]
fn planted_feet_ride_a_lift_that_carries_them_and_outlive_a_teleport() {
    let rules = controller(None);
    let (mut hero, mut still) = (Hero::new(&rules, &[]), Hero::new(&rules, &[]));
    for frame in 0..60 {
        let by = Transform::at([0.05, 0.02, 0.0]).with_yaw(0.01);
        if frame == 40 {
            hero.place = Transform::at([30.0, 5.0, -20.0]).with_yaw(2.0);
        } else {
            hero.animator.advance(0.0);
            hero.animator.carry(by);
            hero.place = by * hero.place;
            hero.animator.pose_mut().set_placement(hero.place);
        }
        let height = hero.place.translation[1];
        hero.walk(DT, &|_| height, &|_| height);
        still.frame();
        let [ours, theirs] = [&hero, &still].map(|it| matrices(it.animator.pose()));
        assert!(error(rules.model().skeleton(), &ours, &theirs) < 1e-3, "frame {frame}");
    }
}

/// With no lock to help, so that the stride and the turn must match the root by themselves.
#[test]
fn stride_and_orientation_warping_keep_feet_from_sliding() {
    let rules = controller(None);
    for (speed, heading) in [(3.3, 0.0), (5.5, 0.0), (1.2, 1.2), (5.0, -1.5)] {
        let mut hero =
            Hero::new(&rules, &[("speed", speed), ("heading", heading), ("grounded", 0.0)]);
        let (toe, chest) = (hero.joint(Bone::Toes(Side::Left)), hero.joint(Bone::Chest));
        let (mut slips, mut before) = (Vec::new(), Vec3::ZERO);
        for _ in 0..480 {
            hero.walk(DT / 4.0, &|_| 0.0, &|_| 0.0);
            slips.push(hero.at(toe).distance(before) * 4.0 / DT);
            before = hero.at(toe);
            assert!(hero.matrix(chest).z_axis.z > 0.9, "the chest faces ahead");
        }
        slips.sort_by(f32::total_cmp);
        assert!(slips[100] < 0.1 * speed, "{speed}: {}", slips[100]);
        let way = Quat::from_rotation_y(heading) * Vec3::Z * speed * 2.0;
        assert!(way.distance(hero.place.translation.into()) < 0.01 * speed);
    }
}

#[test]
fn an_aim_holds_within_a_degree_and_only_in_model_space() {
    for rules in both() {
        let errors = [false, true].map(|has_goal| aim_degrees(&rules, has_goal));
        assert!(errors[0] < 1.0 && errors[1] < 1.0, "{errors:?}");
    }
    let (model, text) = rules(None);
    let local = Controller::from_bytes(text.replace("space = \"model\"", ""), &model).unwrap();
    assert!(aim_degrees(&local, false) > 5.0);
}

#[test]
fn a_warped_roll_ends_on_its_goal_and_a_blend_gives_the_speed_asked() {
    for rules in both() {
        let ([centimetres, degrees], speed) = (warp_miss(&rules), speed_error(&rules));
        assert!(
            centimetres < 1.0 && degrees < 0.5 && speed < 0.02,
            "{centimetres} {degrees} {speed}"
        );
    }
}

#[test]
fn a_warp_is_smooth_and_with_no_goal_plays_as_its_clip_and_is_counted() {
    let rules = controller(None);
    let path = |goal: Option<Transform>| {
        let mut hero = Hero::new(&rules, &[]);
        goal.into_iter()
            .for_each(|goal| hero.animator.set_goal(rules.goal("cover").unwrap(), goal));
        hero.animator.play(rules.state("roll").unwrap());
        let places = (0..70).map(|_| (hero.frame(), Vec3::from(hero.place.translation)).1);
        (Vec::from_iter(places), hero.animator.misses())
    };
    let (plain, missed) = path(None);
    assert!(missed == 1 && plain[69].distance(Vec3::Z * 2.4) < 0.01);
    // Twice as far to the side, it goes straight there at twice the clip's own pace.
    let (warped, missed) = path(Some(Transform::at([4.8, 0.0, 0.0]).with_yaw(1.57)));
    assert_eq!(missed, 0);
    for (plain, warped) in plain.iter().zip(warped) {
        assert!(warped.distance(Vec3::X * 2.0 * plain.z) < 0.05, "{plain} {warped}");
    }
    assert_eq!(path(Some(Transform::at([f32::NAN; 3]))), (plain, 1));
}

#[test]
fn the_second_hand_keeps_its_grip_whatever_the_first_does() {
    let (model, text) = rules(None);
    let flinch = "[[layers]]\nname = 'recoil'\nmask = { 'upper_arm.R' = 0.15 }\nstates = [{ name = 'on', clip = 'reload' }]\n";
    let text = text.replace("[montages.combo]", &format!("{flinch}[montages.combo]"));
    let worst_gap = |text: &str| {
        let mut hero = Hero::new(
            &Controller::from_bytes(text, &model).unwrap(),
            &[("aiming", 1.0), ("speed", 2.0)],
        );
        let [left, right] = [Side::Left, Side::Right].map(|side| hero.joint(Bone::Hand(side)));
        let clip = matrices(pose_at(&model, model.clip("aim").unwrap(), 0.0).pose());
        let grip = clip[right.index()].inverse() * clip[left.index()];
        let gaps = (0..80).map(|_| {
            hero.frame();
            (hero.matrix(right) * grip - hero.matrix(left))
                .to_cols_array()
                .iter()
                .fold(0.0, |a, b| b.abs().max(a))
        });
        gaps.collect::<Vec<_>>()[20..].iter().copied().fold(0.0, f32::max)
    };
    assert!(worst_gap(&text) < 0.01, "{}", worst_gap(&text));
    assert!(worst_gap(&text.replace("grip =", "weight = 0\ngrip =")) > 0.03);
}

#[test]
fn joints_are_handed_over_with_their_speeds() {
    let mut hero = Hero::new(&controller(None), &[("speed", 3.3), ("grounded", 0.0)]);
    hero.place = Transform::at([3.0, 0.0, 1.0]).with_yaw(1.0);
    (0..21).for_each(|_| hero.frame());
    let mut motions = [JointMotion::default(); 21];
    hero.animator.write_motions(&mut Scratch::new(), &mut motions);
    let before = Vec::from_iter((0..20).map(|at| hero.matrix(joint(at))));
    hero.walk(0.004, &|_| 0.0, &|_| 0.0);
    for (at, (motion, before)) in motions.iter().zip(before).enumerate() {
        assert!(Mat4::from_cols_array(&motion.transform.to_matrix()).abs_diff_eq(before, 1e-4));
        let turn = Quat::from_scaled_axis(Vec3::from(motion.angular_velocity) * 0.004);
        let coasted =
            Vec3::from(motion.transform.translation) + Vec3::from(motion.velocity) * 0.004;
        let truth = Mat4::from_rotation_translation(turn * Quat::from_mat4(&before), coasted);
        assert!(hero.matrix(joint(at)).abs_diff_eq(truth, 1e-3), "joint {at}");
    }
    assert!((Vec3::from(motions[0].velocity).length() - 3.3).abs() < 0.02);
}

#[test]
fn a_ragdoll_blends_in_by_joint_and_gets_up_from_where_it_lies_by_the_best_state() {
    let (model, text) = rules(None);
    let rules = text.replace("get_up = [\"get_up\"]", "get_up = ['roll', 'get_up', 'move']");
    let rules = Controller::from_bytes(rules, &model).unwrap();
    let spot = Transform::at([2.0, -0.5, -3.0]).with_yaw(2.4);
    let lying = matrices(pose_at(&model, model.clip("fall").unwrap(), 1.5).pose());
    let lying =
        Vec::from_iter(lying.iter().map(|it| Mat4::from_cols_array(&spot.to_matrix()) * *it));
    let body = |at: usize| {
        let (_, turn, place) = lying[at].to_scale_rotation_translation();
        RagdollJoint::new(joint(at), Transform::at(place).with_rotation(turn))
    };
    let gap = |hero: &Hero| {
        (1..20)
            .map(|at| hero.at(joint(at)).distance(lying[at].w_axis.truncate()))
            .fold(0.0, f32::max)
    };
    let (mut hero, mut free) = (Hero::new(&rules, &[]), Hero::new(&rules, &[]));
    assert_eq!(hero.animator.get_up(), None);

    hero.animator.set_ragdoll(&Vec::from_iter(
        (1..20).map(|at| body(at).weight(if at < 6 { 0.0 } else { 0.5 })),
    ));
    hero.frame();
    free.frame();
    for at in 1..20 {
        let bone = |it: &Hero| {
            it.at(joint(at)).distance(it.at(model.skeleton().joints()[at].parent().unwrap()))
        };
        assert!((bone(&hero) - bone(&free)).abs() < 1e-3, "no bone changes length");
        assert!(at >= 6 || hero.matrix(joint(at)).abs_diff_eq(free.matrix(joint(at)), 1e-4));
    }
    assert!(hero.at(joint(8)).distance(free.at(joint(8))) > 0.02);

    hero.animator.set_ragdoll(&Vec::from_iter((1..20).rev().map(body)));
    hero.frame();
    assert!(gap(&hero) < 1e-4);
    hero.place = hero.animator.get_up().unwrap();
    assert!(hero.animator.is_in(rules.state("get_up").unwrap()));
    let [found, truth] = [hero.place, spot].map(|it| Mat4::from_cols_array(&it.to_matrix()));
    assert!(found.abs_diff_eq(truth, 2e-3), "{found}");
    hero.walk(DT, &|_| -0.5, &|_| -0.5);
    assert!(gap(&hero) < 0.01);
    (0..130).for_each(|_| hero.walk(DT, &|_| -0.5, &|_| -0.5));
    assert!(
        hero.at(hero.joint(Bone::Head)).y > 0.9
            && hero.animator.is_in(rules.state("move").unwrap())
    );
}

#[test]
fn a_crowd_asks_for_its_ground_in_one_batch_and_is_the_same_on_any_threads_with_no_allocation() {
    let rules = controller(None);
    let run = |threads| {
        let mut crowd = Animation::with_workers(foley::tasks::Workers::new(threads));
        let ids = Vec::from_iter((0..140).map(|_| crowd.spawn(&rules)));
        let (mut events, mut snapshot) = (Vec::with_capacity(4_096), AnimationSnapshot::default());
        let mut frame = |crowd: &mut Animation, frame: usize| {
            for (at, &id) in ids.iter().enumerate() {
                crowd.set_param(id, rules.param("speed").unwrap(), at as f32 / 40.0);
                crowd.set_goal(id, rules.goal("friend").unwrap(), Transform::at([2.0, 1.0, 9.0]));
                if frame % 30 == at % 5 {
                    crowd.play_montage(id, rules.montage("combo").unwrap());
                }
            }
            crowd.step(DT);
            for &id in &ids {
                let moved = crowd.take_root_motion(id).unwrap();
                let pose = crowd.pose_mut(id).unwrap();
                pose.set_placement(pose.placement() * moved);
            }
            crowd.find_ground(|rays| {
                assert!(rays.len() >= 4 * 140 && rays[rays.len() - 1].character() == ids[139]);
                rays.reverse();
                rays.iter_mut().for_each(|ray| ray.hit(0.1 * ray.origin()[2].sin(), Vec3::Y));
            });
            crowd.present(0.004);
            crowd.drain_events(&mut events);
            events.clear();
            crowd.save(&mut snapshot);
        };
        (0..40).for_each(|at| frame(&mut crowd, at));
        let heap = heap_use(|| (40..70).for_each(|at| frame(&mut crowd, at)));
        assert!(threads > 1 || heap.allocations == 0, "{heap:?}");
        Vec::from_iter(ids.iter().map(|id| matrices(crowd.pose(*id).unwrap())))
    };
    assert!(run(1) == run(2));
}

#[test]
fn mirroring_shows_the_other_side_and_twice_gives_the_clip_back() {
    for (rules, name) in both().zip(["roll", "Roll_RM"]) {
        let mut model = rules.model().clone();
        let person = model.humanoid();
        let hand = |side| person.joint(Bone::Hand(side)).unwrap();
        let (root, size) = (model.joint("root").unwrap(), model.skeleton().size());
        let yaw = |angle| Quat::from_rotation_y(angle).to_array();
        let veer = [
            linear(Target::Translation(root), &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]),
            linear(Target::Rotation(root), &[0.0, 1.0], [yaw(0.0), yaw(0.6)].as_flattened()),
        ];
        let veer = model.add_clip(&CurveClip::new("veer", veer)).unwrap();
        model.extract_root_motion(veer, RootMotion::of(root).yaw(true)).unwrap();
        let attack = model.clip("swing").or(model.clip("Sword_Attack")).unwrap();
        model
            .add_marker(attack, Marker::new("grunt_left", 0.1).with_joint(hand(Side::Left)))
            .unwrap();
        for clip in [attack, veer, model.clip(name).unwrap()] {
            let mut model = model.clone();
            let once = model.mirror_clip("once", clip).unwrap();
            let twice = model.mirror_clip("twice", once).unwrap();
            let [a, b, c] = [clip, once, twice].map(|clip| model.get(clip).unwrap());
            assert_eq!(
                (a.markers(), a.ranges(), a.duration()),
                (c.markers(), c.ranges(), c.duration())
            );
            if clip == attack {
                assert_eq!(
                    (b.markers()[0].name(), b.markers()[0].joint()),
                    ("grunt_right", Some(hand(Side::Right)))
                );
                assert_eq!(b.ranges()[0].joint(), Some(hand(Side::Left)));
            }
            for time in [0.1, 0.33, 0.6] {
                let [mut a, mut b, mut c] =
                    [clip, once, twice].map(|clip| pose_at(&model, clip, time));
                assert!(error(model.skeleton(), &matrices(a.pose()), &matrices(c.pose())) < 5e-4);
                for bone in [Bone::Hand, Bone::Toes, Bone::LowerArm] {
                    let at = |it: &Animator, side| {
                        Vec3::from(it.pose().position(person.joint(bone(side)).unwrap()).unwrap())
                    };
                    assert!(
                        (at(&a, Side::Left) * Vec3::new(-1.0, 1.0, 1.0))
                            .distance(at(&b, Side::Right))
                            < 1e-3 * size
                    );
                }
                let [a, b, c] = [&mut a, &mut b, &mut c].map(|it| (it.advance(0.3), travel(it)).1);
                let flip = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
                assert!(a.abs_diff_eq(c, 1e-5) && (flip * a * flip).abs_diff_eq(b, 1e-5));
            }
        }
    }
    let mut stick = stick(&[slide("a", 1.0)]);
    assert!(stick.mirror_clip("b", stick.clip("a").unwrap()).is_err());
}
