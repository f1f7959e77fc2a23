//! The saved animator. It was saved at 1.5 s, when its own clock read 1.25 s, after these calls:
//!
//! | At | Layer | Call |
//! |---|---|---|
//! | 0 | `base` | Play `slide`, whose root motion is never taken |
//! | 0.5 | `base` | Play `low`, inertially |
//! | 0.5 | `masked` | Ping-pong the clip `low` at speed 2, easing in over 4 s |
//! | 0.5 | `first` | Weight 0.75. Play the clip `low` once at speed 4, easing in and out over 2 s |
//! | 0.5 | `rest` | Weight 0.5. Fade to nothing over 2 s |
//! | 1 | | Set the parameters below and both triggers, and a time scale of 0.5 |

use foley::animation::{AnimationEvent, Animator, Cause, CharacterSnapshot, MarkerId};

use crate::controller::{get, is_in, is_set};
use crate::{
    ANIMATOR, assert_in_step, assert_mix, assert_near, assert_travel, controller, playing,
};

fn restored() -> Animator {
    let mut animator = Animator::new(controller());
    animator.drain_events(&mut Vec::new());
    animator.restore(&CharacterSnapshot::from_bytes(ANIMATOR).unwrap());
    animator
}

#[test]
fn time_parameters_and_root_motion_come_back() {
    let mut animator = restored();
    assert_eq!((animator.time().elapsed().as_f64(), animator.time_scale()), (1.5, 0.5));
    let floats = ["speed", "side", "ahead", "rate"].map(|name| get::<f32>(&animator, name));
    assert_near(&floats, &[1.5 - (-0.5_f32).exp(), -0.75, 0.0, 2.0]);
    assert_eq!(get::<i32>(&animator, "gear"), 12);
    assert_eq!(["armed", "tired"].map(|name| get::<bool>(&animator, name)), [false, true]);
    assert!(is_set(&animator, "go") && is_set(&animator, "hit"));
    assert_travel(animator.take_root_motion(), [0.5, 0.25, 0.0], 0.4);
}

/// Checks every layer at a reading of the character's clock, from 1.25 to 1.5 s.
#[track_caller]
fn assert_layers(animator: &Animator, clock: f32) {
    let share = 1.0 - (2.0 - clock).powi(2);
    let times = assert_mix(animator, "base", &[("high", share), ("low", 1.0 - share)]);
    assert_in_step(times[1], times[0]);
    // Together they go at a pace between their own.
    assert!((clock / 2.0..=clock - 0.5).contains(&times[1]), "{times:?}");

    let since = clock - 0.5;
    let share = (since / 4.0).powi(2);
    let mix = [("low", 0.5 * share), ("high", 0.5 * (1.0 - share))];
    assert_near(&assert_mix(animator, "masked", &mix), &[2.0 - 2.0 * since, clock]);

    let along = since / 2.0;
    let share = along * along * (3.0 - 2.0 * along);
    let mix = [("low", 0.75 * share), ("high", 0.75 * (1.0 - share))];
    assert_near(&assert_mix(animator, "first", &mix), &[1.0, since]);
    assert_near(&assert_mix(animator, "rest", &[("high", 0.5 * (1.0 - along))]), &[since]);
    assert_mix(animator, "reference", &[]);
}

#[test]
fn fades_come_back_in_flight_and_go_on() {
    let mut animator = restored();
    assert_layers(&animator, 1.25);
    let causes = |layer| Vec::from_iter(playing(&animator, layer).iter().map(|clip| clip.cause));
    assert_eq!(causes("base"), [Cause::Transition(2), Cause::Played]);
    assert_eq!(causes("masked"), [Cause::Played, Cause::Start]);
    animator.advance(0.4);
    assert_layers(&animator, 1.45);
}

#[test]
fn glides_triggers_and_held_transitions_keep_their_deadlines() {
    let mut animator = restored();
    animator.advance(0.48);
    assert!(is_set(&animator, "go"));
    animator.advance(0.04);
    assert!(!is_set(&animator, "go"));
    assert_near(&[get(&animator, "speed")], &[1.5 - (-0.51_f32 / 0.5).exp()]);
    animator.advance(0.96);
    assert!(is_in(&animator, "base/high"));
    animator.advance(0.04);
    assert!(is_in(&animator, "once"));
}

#[test]
fn nothing_is_raised_again_and_markers_come_on_time() {
    let (mut animator, mut events) = (restored(), Vec::new());
    animator.advance(0.6);
    animator.drain_events(&mut events);
    assert_eq!(events.len(), 2, "{events:?}");
    for (event, (layer, time)) in events.into_iter().zip([("masked", 1.75), ("rest", 2.0)]) {
        let AnimationEvent::Marker(event) = event else { panic!("{event:?}") };
        assert_eq!(event.marker, MarkerId::named("beat"));
        assert_eq!(event.layer, animator.controller().layer(layer).unwrap());
        assert_near(&[event.time.elapsed().as_f32()], &[time]);
    }
}
