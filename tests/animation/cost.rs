//! Work and memory grow no faster than what was asked for. Allocation stands in for time here.

use foley::Seconds;
use foley::animation::*;

use crate::support::*;
use foley_support::heap_use;

const DT: f64 = 1.0 / 60.0;
const SLEEPS: [f64; 5] = [3_600.0, 365.0 * 86_400.0, 1e11, 1e11, 1e30];

#[test]
fn adding_a_clip_does_not_visit_the_others() {
    let (mut model, clips) =
        (stick(&[]), Vec::from_iter((0..1_000).map(|at| slide(&at.to_string(), 1.0))));
    let counts = clips.chunks(10).map(|clips| {
        heap_use(|| clips.iter().for_each(|clip| assert!(model.add_clip(clip).is_ok()))).allocations
    });
    let counts = Vec::from_iter(counts);
    assert!(counts[99] <= counts[0], "{counts:?}");
}

/// So many states, each reached from any other.
fn hub(states: usize) -> ControllerBuilder {
    let layer = (0..states).fold(Layer::new("l"), |layer, at| {
        let route = Transition::from_any(&format!("s{at}")).when(&format!("n == {at}"));
        layer.state(State::new(&format!("s{at}"), "a")).transition(route)
    });
    Controller::builder().int("n", 0).layer(layer)
}

#[test]
fn transitions_from_any_state_are_kept_once() {
    let (model, mut kept) = (stick(&[slide("a", 1.0)]), Vec::new());
    let [few, many] = [hub(250), hub(2_000)]
        .map(|rules| heap_use(|| kept.push(rules.build(&model).unwrap())).net_bytes);
    assert!(many < 9 * few, "{few} and {many} bytes");
    let mut animator = Animator::new(&kept[1]);
    animator.set_param(kept[1].param("n").unwrap(), 1_234);
    animator.advance(DT);
    assert!(animator.is_in(kept[1].state("s1234").unwrap()));
}

#[test]
fn the_first_transition_in_the_file_wins_whether_from_a_state_a_group_or_any() {
    let routes =
        [Transition::new("in", "x"), Transition::new("group", "y"), Transition::from_any("z")];
    for first in 0..3 {
        let layer = Layer::new("l").state(State::group("group", [State::empty("in")]));
        let layer = ["x", "y", "z"].map(State::empty).into_iter().fold(layer, Layer::state);
        let ordered =
            routes.iter().cycle().skip(first).take(3).map(|route| route.clone().when("go"));
        let rules =
            Controller::builder().trigger("go").layer(ordered.fold(layer, Layer::transition));
        let controller = rules.build(&stick(&[])).unwrap();
        let mut animator = Animator::new(&controller);
        animator.trigger(controller.trigger("go").unwrap());
        animator.advance(0.1);
        assert!(animator.is_in(controller.state(["x", "y", "z"][first]).unwrap()));
    }
}

#[test]
fn a_despawned_character_keeps_no_model_alive() {
    let mut animation = Animation::new();
    animation.reserve(&stick(&[]), 1);
    let mut loaded = 0;
    let kept = heap_use(|| {
        let mut controller = None;
        loaded =
            heap_use(|| controller = Controller::from_bytes(RULES, &humanoid()).ok()).net_bytes;
        let hero = animation.spawn(controller.unwrap());
        animation.despawn(hero);
    });
    // What stays is the pool's room for a pose and three layers.
    assert!(loaded > 40_000 && kept.net_bytes < 8_000, "{kept:?} of {loaded}");
}

fn count_markers(events: &[AnimationEvent]) -> usize {
    events.iter().filter(|event| matches!(event, AnimationEvent::Marker(_))).count()
}

#[test]
fn a_step_after_a_sleep_raises_little_keeps_nothing_and_leaves_the_clock_running() {
    let (controller, mut animation) =
        (Controller::from_bytes(RULES, &humanoid()).unwrap(), Animation::new());
    let runners = Vec::from_iter((0..200).map(|_| animation.spawn(&controller)));
    for (index, &runner) in runners.iter().enumerate() {
        animation.set_param(runner, controller.param("speed").unwrap(), 3.3_f32);
        animation.set_time_scale(runner, if index == 0 { 1_024.0 } else { 1.0 });
    }
    let frame = |animation: &mut Animation, dt: f64| {
        let mut events = Vec::new();
        animation.update(dt);
        animation.drain_events(&mut events);
        count_markers(&events)
    };
    let two_seconds =
        |animation: &mut Animation| (0..120).map(|_| frame(animation, DT)).sum::<usize>();
    two_seconds(&mut animation);
    let steps = two_seconds(&mut animation);
    for sleep in SLEEPS.into_iter().chain([200.0]) {
        let kept = heap_use(|| assert!(frame(&mut animation, sleep) <= 200 * 34 || sleep < 300.0));
        assert!(kept.net_bytes <= 0, "{kept:?}");
        let before = animation.time();
        assert!(two_seconds(&mut animation).abs_diff(steps) <= 200 && steps > 7_000);
        assert_eq!(animation.time() - before, Seconds::from(2.0));
    }
}

#[test]
fn a_sleep_finishes_what_was_under_way_and_keeps_phase_and_travel() {
    let mut model = stick(&[
        slide("walk", 1.0).with_marker(Marker::new("step", 0.5)).unwrap(),
        slide("wake", 2.0),
    ]);
    model.extract_root_motion(model.clip("walk").unwrap(), RootMotion::of(joint(0))).unwrap();
    let layer = Layer::new("l")
        .state(State::new("wake", "wake").wrap(Wrap::Once))
        .state(State::new("walk", "walk"))
        .transition(Transition::new("wake", "walk").exit_time(1.0));
    let mut animator = Animator::new(Controller::builder().layer(layer).build(&model).unwrap());
    let (mut events, mut playing) = (Vec::new(), Vec::new());
    animator.advance(3_600.25);
    animator.drain_events(&mut events);
    animator.playing(&mut playing);
    assert!(events.iter().any(|event| matches!(event, AnimationEvent::Finished(_))));
    assert!(events.len() < 40 && (playing[0].playhead.as_f64() - 0.25).abs() < 1e-6);
    assert!((travel(&mut animator).w_axis.x - 3_598.25).abs() < 0.01);
    animator.advance(300.0);
    assert_eq!(markers(&mut animator).len(), 300);
}

#[test]
fn a_prop_sleeps_as_a_character_does() {
    let mut prop = CurveAnimator::new(&slide("a", 1.0).with_marker(Marker::new("m", 0.6)).unwrap());
    for sleep in SLEEPS {
        let (mut events, mut x) = (Vec::new(), [0.0]);
        prop.advance(sleep, &mut events);
        assert!(events.drain(..).len() <= 33);
        prop.advance(2.25, &mut events);
        prop.write_values(&mut x);
        assert!(events.len() == 2 && (x[0] - 0.25).abs() < 1e-6, "{sleep}: {x:?}");
        prop.advance(0.75, &mut events);
    }
}

#[test]
#[cfg(feature = "audio")]
fn an_engine_wakes_from_a_sleep_with_its_memory_and_its_clock() {
    use foley::{Engine, EngineConfig, EngineEvent, Transform};

    let (mut engine, _mixer) = Engine::offline(EngineConfig::default().inline(true)).unwrap();
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let step = foley::audio::Sound::from_samples(48_000, 1, &[0.5]).unwrap();
    for _ in 0..200 {
        let runner = engine.spawn(&controller, Transform::at([1e6, 0.0, 0.0]));
        engine.animation_mut().snap_param(runner, controller.param("speed").unwrap(), 3.3);
        let cue = foley::audio::Cue::new(&step).falloff(foley::audio::Falloff::linear(1.0, 9.0));
        engine.on_marker(runner, MarkerId::named("step"), cue);
    }
    let mut frames = |count: usize, dt: f64| {
        let (before, mut events) = (engine.time(), Vec::new());
        for _ in 0..count {
            engine.update(dt);
            engine.drain_events(&mut events);
        }
        events.retain(|event| matches!(event, EngineEvent::Animation(AnimationEvent::Marker(_))));
        (events.len(), engine.time() - before)
    };
    let second = frames(120, DT);
    for sleep in SLEEPS {
        let kept = heap_use(|| assert!(frames(1, sleep).0 <= 200 * 34));
        assert!(kept.net_bytes < 50_000, "{kept:?}");
        assert_eq!(frames(120, DT), second);
    }
}
