//! The controller file. In `low` a joint's x is 1 + t for a second, and in `high` 3 + t for two.

use foley::animation::{Animator, Marker, ParamValue};

use crate::{assert_in_step, assert_mix, assert_near, assert_travel, controller, local};

fn in_state(state: &str) -> Animator {
    let controller = controller();
    let mut animator = Animator::new(&controller);
    animator.play(controller.state(state).unwrap());
    animator
}

pub fn get<T: ParamValue>(animator: &Animator, name: &str) -> T {
    animator.param(animator.controller().param(name).unwrap()).unwrap()
}

fn set<T: ParamValue>(animator: &mut Animator, name: &str, value: T) {
    animator.set_param(animator.controller().param(name).unwrap(), value);
}

fn trigger(animator: &mut Animator, name: &str) {
    animator.trigger(animator.controller().trigger(name).unwrap());
}

pub fn is_set(animator: &Animator, trigger: &str) -> bool {
    animator.is_triggered(animator.controller().trigger(trigger).unwrap())
}

pub fn is_in(animator: &Animator, state: &str) -> bool {
    animator.is_in(animator.controller().state(state).unwrap())
}

#[test]
fn parameters_have_defaults_damping_and_expiry() {
    let mut animator = Animator::new(controller());
    assert!(is_in(&animator, "low"));
    let floats = ["speed", "side", "ahead", "rate"].map(|name| get::<f32>(&animator, name));
    assert_eq!(floats, [0.5, 0.25, 0.0, 2.0]);
    assert_eq!(get::<i32>(&animator, "gear"), 3);
    assert_eq!(["armed", "tired"].map(|name| get::<bool>(&animator, name)), [true, false]);

    set(&mut animator, "armed", false);
    set(&mut animator, "speed", 1.5_f32);
    trigger(&mut animator, "go");
    animator.advance(0.49);
    assert!(is_set(&animator, "go"));
    animator.advance(0.02);
    assert!(!is_set(&animator, "go"));
    assert_near(&[get(&animator, "speed")], &[1.5 - (-0.51_f32 / 0.5).exp()]);
}

#[test]
fn clips_gain_markers_footfalls_and_root_motion() {
    let controller = controller();
    let model = controller.model();
    let markers = |clip| model.get(model.clip(clip).unwrap()).unwrap().markers();
    let flash = Marker::new("flash", 0.5).with_joint(model.joint("épée").unwrap());
    assert_eq!(markers("high"), [flash, Marker::new("beat", 1.0).synced()]);
    assert_eq!(markers("stride").len(), 2);
    for (step, (foot, lands)) in markers("stride").iter().zip([("foot.L", 0.4), ("foot.R", 0.9)]) {
        assert_eq!(
            *step,
            Marker::new("step", step.time()).with_joint(model.joint(foot).unwrap()).synced()
        );
        assert!((step.time().as_f32() - lands).abs() < 0.02, "{step:?}");
    }

    let mut animator = in_state("slide");
    animator.advance(0.5);
    assert_travel(animator.take_root_motion(), [0.5, 0.25, 0.0], 0.4);
    animator.play(model.clip("stride").unwrap());
    animator.advance(0.5);
    assert_travel(animator.take_root_motion(), [0.05, 0.0, 0.1], 0.0);
}

#[test]
fn layers_mask_and_add() {
    let mut animator = in_state("low");
    animator.advance(0.5);
    let x = |animator: &mut Animator, joint| local(animator, joint).translation[0];
    assert_near(&["hand", "tip", ""].map(|joint| x(&mut animator, joint)), &[2.5, 2.0, 1.5]);

    for (layer, reference) in [("first", 3.0), ("rest", 0.3), ("reference", 1.5)] {
        let mut animator = in_state("low");
        animator.set_layer_weight(animator.controller().layer(layer).unwrap(), 1.0);
        animator.advance(0.5);
        assert_near(&[x(&mut animator, "hand")], &[2.5 + 3.5 - reference]);
    }
}

#[test]
fn states_wrap_at_their_speeds() {
    for (state, clip, after, time) in [
        ("low", "low", 1.25, 0.25),
        ("base/high", "high", 2.5, 0.5),
        ("moves", "low", 1.5, 0.75),
        ("once", "low", 2.5, 1.0),
        ("bounce", "low", 0.6, 0.8),
    ] {
        let mut animator = in_state(state);
        animator.advance(after);
        assert_near(&assert_mix(&animator, "base", &[(clip, 1.0)]), &[time]);
    }
    assert_mix(&in_state("empty"), "base", &[]);
}

#[test]
fn blends_weigh_and_time_their_children() {
    let mut line = in_state("line");
    line.advance(0.5);
    let times = assert_mix(&line, "base", &[("low", 0.75), ("high", 0.25)]);
    assert_in_step(times[0], times[1]);

    let mut plane = in_state("plane");
    assert_mix(&plane, "base", &[("low", 0.75), ("high", 0.25)]);
    set(&mut plane, "side", 0.0_f32);
    set(&mut plane, "ahead", 0.5_f32);
    assert_mix(&plane, "base", &[("low", 0.5), ("even", 0.375), ("uneven", 0.125)]);

    let mut direct = in_state("direct");
    direct.advance(0.5);
    assert_near(&assert_mix(&direct, "base", &[("low", 0.25), ("high", 0.5)]), &[0.75, 0.5]);
}

/// A quarter of a second into the transition that a gear chooses.
fn shifted(gear: i32) -> Animator {
    let mut animator = in_state("low");
    animator.advance(0.5);
    set(&mut animator, "gear", gear);
    animator.advance(0.25);
    animator
}

#[test]
fn transitions_fade_sync_and_hold() {
    for (gear, share) in [(10, 0.25), (11, 0.0625), (12, 0.4375), (13, 0.15625)] {
        let mut animator = shifted(gear);
        let times = assert_mix(&animator, "base", &[("high", share), ("low", 1.0 - share)]);
        match gear {
            11 => assert_near(&times, &[0.25, 0.75]),
            _ => assert_in_step(times[1], times[0]),
        }
        trigger(&mut animator, "hit");
        animator.advance(0.1);
        assert_eq!(is_in(&animator, "once"), gear != 12);
    }
}

#[test]
fn an_inertial_transition_dies_away() {
    let mut animator = in_state("low");
    let mut x_after = |gear: i32, frames: u32| {
        set(&mut animator, "gear", gear);
        let frame = |_| {
            animator.advance(0.05);
            local(&mut animator, "").translation[0]
        };
        Vec::from_iter((0..frames).map(frame))
    };
    x_after(3, 10);
    let x = x_after(14, 11);
    assert!(x[1] < 2.6 && x[6] < 3.349, "{x:?}");
    assert_near(&x[10..], &[3.55]);
    assert_near(&assert_mix(&shifted(14), "base", &[("high", 1.0)]), &[0.25]);
}

#[test]
fn conditions_must_all_hold() {
    let goes = |change: fn(&mut Animator)| {
        let mut animator = in_state("line");
        change(&mut animator);
        trigger(&mut animator, "go");
        animator.advance(0.1);
        is_in(&animator, "moves/once")
    };
    assert!(goes(|_| {}));
    assert!(goes(|animator| set(animator, "gear", 4)));
    assert!(!goes(|animator| set(animator, "gear", 2)));
    assert!(!goes(|animator| set(animator, "gear", 5)));
    assert!(!goes(|animator| set(animator, "armed", false)));
    assert!(!goes(|animator| set(animator, "tired", true)));
    assert!(!goes(|animator| set(animator, "side", 0.0_f32)));
    assert!(!goes(|animator| set(animator, "side", 1.0_f32)));
    assert!(!goes(|animator| set(animator, "rate", 0.0_f32)));
}

#[test]
fn transitions_restart_and_wait_for_exit_times() {
    let mut animator = in_state("once");
    animator.advance(1.0);
    trigger(&mut animator, "hit");
    set(&mut animator, "gear", 15);
    animator.advance(1.49);
    assert!(is_in(&animator, "once"));
    animator.advance(0.02);
    assert!(is_in(&animator, "low"));
}
