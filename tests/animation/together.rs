//! What a crowd does for all its characters at once is what each would get by itself.

use fastrand::Rng;
use foley::animation::*;
use foley::tasks::Workers;
use foley::{RejectReason, Seconds, Transform};
use glam::{Mat4, Vec3};

use crate::generated::{Case, Input};
use crate::support::*;
use foley_support::heap_use;

/// Humanoids at every level of detail, some disabled and some gone.
fn mixed_crowd(threads: usize) -> (Animation, Vec<CharacterId>) {
    let (model, random) = (humanoid(), &mut Rng::with_seed(3));
    let mut animation = Animation::with_workers(Workers::new(threads));
    let ids = Vec::from_iter((0..203).map(|_| animation.spawn(&model)));
    for &id in &ids {
        let clip = model.clips()[random.usize(..model.clips().len())].id();
        animation.play(id, Play::new(clip).skip(random.f32()));
        let place = Transform::at([random.f32(), 0.0, random.f32()]).with_yaw(6.0 * random.f32());
        animation.pose_mut(id).unwrap().set_placement(place);
        match random.u8(..12) {
            0 => animation.set_detail(id, Detail::TIME_ONLY),
            1 => animation.set_detail(id, Detail::FULL.every(3).joints(8)),
            2 => animation.set_enabled(id, false),
            3 => animation.despawn(id),
            _ => {}
        }
    }
    (animation, ids)
}

fn is_seen(animation: &Animation, id: CharacterId) -> bool {
    animation.is_enabled(id) && animation.animator(id).unwrap().detail() != Detail::TIME_ONLY
}

#[test]
fn a_crowds_skin_matrices_are_each_characters_own_and_other_places_are_left_alone() {
    const STRIDE: usize = 23;
    for (threads, budget) in [(1, None), (2, None), (1, Some(Seconds::ZERO))] {
        let (mut animation, ids) = mixed_crowd(threads);
        animation.set_budget(budget);
        for _ in 0..4 {
            let mut columns = vec![[7.0; 16]; STRIDE * animation.skin_places()];
            let (mut rows, mut truth) = (vec![[7.0; 12]; columns.len()], columns.clone());
            animation.step(0.1);
            animation.present_skins(0.01, STRIDE, &mut columns);
            animation.write_skins(STRIDE, &mut rows);
            for &id in ids.iter().filter(|id| is_seen(&animation, **id)) {
                let first = STRIDE * animation.skin_place(id).unwrap();
                animation.write_skin(id, 0, &mut truth[first..]);
            }
            assert!(columns == truth && truth.iter().filter(|it| it[15] == 1.0).count() > 2_000);
            for (rows, truth) in rows.iter().zip(&truth) {
                assert_eq!(*rows, Mat4::from_cols_array(truth).transpose().to_cols_array()[..12]);
            }
        }
        assert_eq!(animation.rejections().last(), None);
    }
}

#[test]
fn a_short_stride_or_buffer_takes_what_fits_and_is_counted() {
    let (model, mut animation) = (humanoid(), Animation::new());
    let ids = [(); 2].map(|()| animation.spawn(&model));
    animation.play(ids[1], model.clip("run").unwrap());
    let (mut short, mut own) = ([[0.0; 16]; 8], [[0.0; 16]; 3]);
    animation.present_skins(0.1, 5, &mut short);
    animation.write_skin(ids[1], 0, &mut own);
    assert_eq!(short[5..], own);
    for stride in [0, 20, usize::MAX] {
        animation.write_skins(stride, &mut [[0.0; 12]; 39]);
    }
    assert_eq!(animation.rejections().count(RejectReason::BadValue), 4);
    animation.write_skins(20, &mut [[0.0; 12]; 40]);
    assert_eq!(animation.rejections().count(RejectReason::BadValue), 4);
}

/// Makes the same random calls on a `Pose` or on `PoseEdits`. Some are bad.
macro_rules! edit_at_random {
    ($target:expr, $seed:expr, $body:expr, $skeleton:expr) => {{
        let random = &mut Rng::with_seed($seed);
        let legs = [Side::Left, Side::Right].map(|side| $body.leg($skeleton, side).unwrap());
        for _ in 0..random.u8(..5) {
            let point = Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 0.5));
            let weight = any(&[1.0, 1.0, 0.4, 0.0, 2.0], random);
            let arm = $body.arm($skeleton, any(&[Side::Left, Side::Right], random)).unwrap();
            let (hips, head) = ($body.joint(Bone::Hips).unwrap(), $body.joint(Bone::Head).unwrap());
            let footing =
                |leg: usize| Footing::new(legs[leg], point * 0.1 * leg as f32).weight(weight);
            let look = LookAt::new(point).max_angle(3.0 * random.f32()).weight(weight);
            match random.u8(..5) {
                0 => $target.reach(arm, Reach::to(point).weight(weight)),
                1 => $target.reach(arm, Reach::to(point).pole(point.cross(Vec3::X))),
                2 => $target.look_at(any(&[head, hips, joint(99)], random), look),
                _ => $target.plant_feet(hips, &[footing(0), footing(1).normal(point + Vec3::Y)]),
            }
        }
    }};
}

#[test]
fn editing_a_crowd_gives_the_poses_and_rejections_of_editing_each() {
    let model = humanoid();
    let (skeleton, body) = (model.skeleton(), Humanoid::guess(model.skeleton()));
    for threads in [1, 2] {
        let (mut animation, ids) = mixed_crowd(threads);
        animation.update(0.1);
        let truth = Vec::from_iter(ids.iter().zip(0..).map(|(&id, seed)| {
            let mut pose = animation.pose(id)?.clone();
            if is_seen(&animation, id) {
                edit_at_random!(pose, seed, body, skeleton);
            }
            Some((matrices(&pose) != matrices(animation.pose(id)?), pose))
        }));
        assert!(truth.iter().flatten().filter(|(changed, _)| *changed).count() > 80);
        animation.edit_poses(|id, _, edits| {
            let seed = ids.iter().position(|other| *other == id).unwrap() as u64;
            edit_at_random!(edits, seed, body, skeleton);
        });
        for (id, truth) in ids.iter().zip(&truth) {
            let seen = |pose: &Pose| (matrices(pose), pose.rejections().last());
            assert_eq!(animation.pose(*id).map(seen), truth.as_ref().map(|(_, pose)| seen(pose)));
        }
    }
}

#[test]
fn warm_frames_with_ik_and_skins_allocate_nothing() {
    let ((mut animation, _), head) = (mixed_crowd(1), humanoid().joint("head").unwrap());
    let mut skins = vec![[0.0; 12]; 20 * animation.skin_places()];
    let mut events = Vec::with_capacity(2_000);
    let mut frame = || {
        animation.step(0.01);
        animation.drain_events(&mut events);
        animation.present_skins(0.005, 20, &mut skins);
        animation.edit_poses(|_, _, edits| edits.look_at(head, LookAt::new([1.0; 3])));
        animation.write_skins(20, &mut skins);
    };
    frame();
    assert_eq!(heap_use(|| (0..60).for_each(|_| frame())).allocations, 0);
}

/// A crowd remembers for how long a character has no marker coming, and every call must correct that.
#[test]
fn a_crowd_predicts_exactly_what_happens_however_it_is_steered() {
    let mut predicted = 0;
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let (case, mut animation) = (Case::new(random), Animation::new());
        let (id, mut saved) = (animation.spawn(&case.controller), AnimationSnapshot::default());
        animation.save(&mut saved);
        for (index, tick) in case.ticks(100, random).into_iter().enumerate() {
            let float = case.controller.param(any(&["p", "p", "r"], random)).unwrap();
            let steering =
                Some(Input::Set(float, 3.0 * random.f32() - 1.0)).filter(|_| seed % 2 == 0);
            tick.inputs
                .iter()
                .chain(&steering)
                .for_each(|input| input.apply_in(&mut animation, id));
            match random.u8(..40) {
                0 => animation.save(&mut saved),
                1 => animation.restore(&saved),
                _ => {}
            }
            if random.u8(..4) > 0 {
                animation.step(tick.dt.as_f64() / 4.0);
            }
            let horizon = any(&[0.02, 0.1, 0.7], random);
            let (mut future, mut ours, mut alone) =
                (animation.animator(id).unwrap().clone(), Vec::new(), Vec::new());
            animation.predict(id, horizon, &mut ours);
            future.predict(horizon, &mut Scratch::new(), &mut alone);
            future.drain_events(&mut Vec::new());
            future.advance(horizon);
            let truth = markers(&mut future);
            assert_eq!((&ours, &alone), (&truth, &truth), "seed {seed}, tick {index}");
            predicted += truth.len();
        }
    }
    assert!(predicted > 10_000, "{predicted}");
}
