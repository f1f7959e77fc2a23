//! Inertial transitions: part of the saved state, smooth, and held by masks.

use foley::animation::*;
use glam::{Mat4, Quat, Vec3};

use crate::support::*;
use foley_support::heap_use;

const DT: f64 = 1.0 / 60.0;

/// A run that has just been told to reload, inertially, half a second in.
fn switching() -> Animator {
    let layer = Layer::new("base")
        .state(State::new("run", "run"))
        .state(State::new("reload", "reload").wrap(Wrap::Once))
        .transition(Transition::new("run", "reload").when("go").inertial(0.3));
    let controller = Controller::builder().trigger("go").layer(layer).build(&humanoid()).unwrap();
    let mut animator = Animator::new(&controller);
    frames(&mut animator, 30);
    animator.trigger(controller.trigger("go").unwrap());
    animator
}

fn frames(animator: &mut Animator, count: usize) -> Vec<Vec<Mat4>> {
    Vec::from_iter((0..count).map(|_| {
        animator.advance(DT);
        posed(animator)
    }))
}

fn saved(animator: &Animator) -> CharacterSnapshot {
    let mut snapshot = CharacterSnapshot::default();
    animator.save(&mut snapshot);
    snapshot
}

#[test]
fn rolling_back_over_a_transition_gives_the_same_poses() {
    let mut animator = switching();
    let (snapshot, first) = (saved(&animator), frames(&mut animator, 10));
    animator.restore(&snapshot);
    assert!(frames(&mut animator, 10) == first);
    let plain =
        posed(&mut pose_at(animator.model(), animator.model().clip("reload").unwrap(), 0.05));
    assert!(error(animator.model().skeleton(), &first[2], &plain) > 0.05);
}

#[test]
fn a_character_saved_in_a_transition_comes_back_in_it() {
    let mut animator = switching();
    frames(&mut animator, 3);
    let mut loaded = Animator::new(animator.controller());
    loaded.restore(&CharacterSnapshot::from_bytes(saved(&animator).to_bytes()).unwrap());
    assert!(frames(&mut loaded, 20) == frames(&mut animator, 20));
}

#[test]
fn a_pose_on_one_tick_of_a_transition_is_that_of_every_tick_and_of_presenting_ahead() {
    let truth = frames(&mut switching(), 20);
    for (frame, truth) in (1..).zip(truth) {
        let (mut seldom, mut ahead) = (switching(), switching());
        seldom.set_detail(Detail::TIME_ONLY);
        frames(&mut seldom, frame);
        seldom.set_detail(Detail::FULL);
        ahead.evaluate_ahead(DT * frame as f64, &mut Scratch::new());
        assert!(posed(&mut seldom) == truth && matrices(ahead.pose()) == truth);
    }
}

/// The largest jump in any joint's place, and in its velocity, that `switch` causes. They are
/// measured from where the last two milliseconds were leading.
fn jolt(animator: &mut Animator, switch: impl FnOnce(&mut Animator)) -> (f32, f32) {
    const STEP: f32 = 1e-3;
    let places = |animator: &mut Animator, dt: f32| {
        animator.advance(dt);
        Vec::from_iter(
            posed(animator).iter().map(|matrix| matrix.transform_point3(Vec3::splat(0.1))),
        )
    };
    let (earlier, before) = (places(animator, 0.0), places(animator, STEP));
    switch(animator);
    let (after, later) = (places(animator, 0.0), places(animator, STEP));
    (0..before.len()).fold((0.0, 0.0), |(place, speed), at| {
        let change = (later[at] - after[at]).distance(before[at] - earlier[at]) / STEP;
        (after[at].distance(before[at]).max(place), change.max(speed))
    })
}

#[track_caller]
fn assert_smooth(animator: &mut Animator, switch: impl FnOnce(&mut Animator)) {
    let (place, speed) = jolt(animator, switch);
    assert!(place < 1e-4 && speed < 0.15, "{place} m, {speed} m/s");
}

#[test]
fn playing_inertially_keeps_place_and_velocity_with_no_inertial_transition_in_the_controller() {
    let model = humanoid();
    let [run, jump, walk] =
        ["run", "jump", "walk"].map(|name| Play::new(model.clip(name).unwrap()));
    let mut animator = Animator::new(&model);
    animator.play(run);
    animator.advance(0.21);
    // A fade of the same length does change the velocity.
    assert!(jolt(&mut animator.clone(), |it| it.play(jump.fade(0.5))).1 > 0.5);
    // The later ones interrupt a switch, and then a fade.
    for (play, wait) in [(jump, 0.11), (run, 0.04), (walk, 0.0)] {
        assert_smooth(&mut animator, |it| it.play(play.inertial(0.5)));
        animator.advance(wait);
    }
    animator.play(jump.fade(0.5));
    animator.advance(0.21);
    assert_smooth(&mut animator, |it| it.play(run.inertial(0.5)));
}

#[test]
fn ik_is_no_part_of_what_a_switch_carries_on() {
    let model = humanoid();
    let leg = Humanoid::guess(model.skeleton()).leg(model.skeleton(), Side::Left).unwrap();
    let mut plain = pose_at(&model, model.clip("run").unwrap(), 0.2);
    let mut bent = plain.clone();
    bent.pose_mut().reach(leg, Reach::to([0.1, 0.5, 0.2]));
    assert!(matrices(bent.pose()) != matrices(plain.pose()));
    let [plain, bent] = [&mut plain, &mut bent].map(|animator| {
        animator.play(Play::new(model.clip("idle").unwrap()).inertial(0.3));
        frames(animator, 5)
    });
    assert!(plain == bent);
}

#[test]
fn a_switch_on_a_masked_layer_moves_nothing_outside_the_mask() {
    let model = humanoid();
    let [run, wave, reload] = ["run", "wave", "reload"].map(|name| model.clip(name).unwrap());
    let (mut plain, mut armed) = (Animator::new(&model), Animator::new(&model));
    let arms = armed.add_layer(Layer::new("arms").mask("chest")).unwrap();
    [&mut plain, &mut armed].into_iter().for_each(|animator| animator.play(run));
    let [foot, hand] = ["foot.L", "hand.R"].map(|name| model.joint(name).unwrap().index());
    for play in [Play::new(wave), Play::new(reload), Play::nothing()] {
        for (plain, armed) in frames(&mut plain, 13).iter().zip(frames(&mut armed, 13)) {
            assert!(plain[foot].abs_diff_eq(armed[foot], 1e-5));
        }
        plain.advance(2e-3);
        assert_smooth(&mut armed, |it| it.play(play.on(arms).inertial(0.5)));
    }
    assert!(!posed(&mut plain)[hand].abs_diff_eq(posed(&mut armed)[hand], 0.05));
    let (plain, armed) = (frames(&mut plain, 31), frames(&mut armed, 31));
    assert!(
        plain[12][foot].abs_diff_eq(armed[12][foot], 1e-5)
            && error(model.skeleton(), &plain[30], &armed[30]) < 1e-5
    );
}

fn held(name: &str, x: f32) -> CurveClip {
    let keys = [x, 0.0, 0.0, x, 0.0, 0.0];
    CurveClip::new(name, [linear(Target::Translation(joint(0)), &[0.0, 1.0], &keys)])
}

fn x_after(animator: &mut Animator, dt: f32) -> f32 {
    animator.advance(dt);
    posed(animator)[0].w_axis.x
}

#[test]
fn the_difference_dies_away_with_the_speed_that_a_clip_ended_at() {
    let model = stick(&[slide("out", 0.5), held("home", -1.0)]);
    for wrap in [Wrap::Once, Wrap::Loop, Wrap::PingPong] {
        let layer = Layer::new("l")
            .state(State::new("out", "out").wrap(wrap))
            .state(State::new("home", "home"))
            .transition(Transition::new("out", "home").exit_time(1.0).inertial(0.4));
        let mut animator = Animator::new(Controller::builder().layer(layer).build(&model).unwrap());
        animator.advance(0.5);
        for t in (1..=10).map(|step| step as f32 / 10.0) {
            let (gap, speed, left) = (2.0, 2.0, 1.0 - t);
            let truth = -1.0 + gap * left * left * (1.0 + 2.0 * t) + speed * 0.4 * t * left.powi(3);
            assert!((x_after(&mut animator, 0.04) - truth).abs() < 1e-3, "{wrap:?} at {t}");
        }
    }
}

#[test]
fn a_switch_starts_from_the_blend_that_was_seen_and_not_from_the_value_that_set_it_off() {
    let model = stick(&[held("slow", 1.0), held("fast", 5.0), held("idle", 0.0)]);
    let layer = Layer::new("l")
        .state(State::new("move", Blend::line("speed", [(0.0, "slow"), (1.0, "fast")])))
        .state(State::new("idle", "idle"))
        .transition(Transition::new("move", "idle").when("speed < 0.1").inertial(0.4));
    let controller = Controller::builder().float("speed", 1.0).layer(layer).build(&model).unwrap();
    let mut animator = Animator::new(&controller);
    animator.advance(0.3);
    [0.5, 0.0]
        .into_iter()
        .for_each(|to| animator.set_param(controller.param("speed").unwrap(), to));
    assert!((x_after(&mut animator, 0.2) - 2.5).abs() < 1e-3);
}

#[test]
fn a_stepped_key_at_the_switch_is_not_taken_for_a_speed() {
    let keys = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0];
    let steps =
        Curve::new(Target::Translation(joint(0)), Interpolation::Step, [0.0, 0.5, 1.0], &keys);
    let model = stick(&[CurveClip::new("steps", [steps.unwrap()]), held("home", 0.0)]);
    let mut animator = Animator::new(&model);
    animator.play(model.clip("steps").unwrap());
    animator.advance(0.5);
    animator.play(Play::new(model.clip("home").unwrap()).inertial(0.4));
    assert!((x_after(&mut animator, 0.2) - 0.5).abs() < 1e-3);
}

#[test]
fn switches_on_every_frame_stay_smooth_and_between_their_poses_and_a_cut_ends_them() {
    let turned = |name, x: f32| {
        let turn = linear(Target::Rotation(joint(0)), &[0.0], &Quat::from_rotation_z(x).to_array());
        CurveClip::new(name, [held(name, x).curves()[0].clone(), turn])
    };
    let model = stick(&[turned("a", 0.0), turned("b", 1.0)]);
    let plays = ["a", "b"].map(|name| Play::new(model.clip(name).unwrap()));
    let (mut animator, mut random, mut last) =
        (Animator::new(&model), fastrand::Rng::with_seed(1), [0.0; 2]);
    for _ in 0..600 {
        animator.play(any(&plays, &mut random).inertial(any(&[0.4, 1.0], &mut random)));
        let x = x_after(&mut animator, DT as f32);
        let angle = Quat::from_mat4(&matrices(animator.pose())[0]).to_scaled_axis().z;
        // A pop would show as a sudden change of speed.
        assert!((x - 2.0 * last[1] + last[0]).abs() < 0.04 && (x - angle).abs() < 0.02, "{x}");
        last = [last[1], x];
        assert!((-1e-4..1.0001).contains(&x) && saved(&animator).to_bytes().len() < 5_000);
    }
    animator.play(plays[1]);
    assert!((x_after(&mut animator, 0.0) - 1.0).abs() < 1e-4);
}

#[test]
fn a_characters_first_inertial_transition_allocates_nothing() {
    let (mut scratch, mut events) = (Scratch::new(), Vec::with_capacity(99));
    let mut run = |mut animator: Animator| {
        animator.drain_events(&mut events);
        heap_use(|| {
            animator.advance(DT);
            animator.evaluate(&mut scratch);
            animator.evaluate_ahead(DT, &mut scratch);
        })
    };
    run(switching());
    assert_eq!(run(switching()).allocations, 0);
}
