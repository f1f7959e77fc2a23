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
//! | 1.5 | `reference` | In version 2 only, play the clip `low` inertially over 0.5 s |

use foley::ErrorKind;
use foley::animation::{AnimationEvent, Animator, Cause, CharacterSnapshot, MarkerId, Play};

use crate::chunks::{Bytes, grown, join, split};
use crate::controller::{get, is_in, is_set};
use crate::{
    ANIMATOR, ANIMATOR_2, assert_in_step, assert_mix, assert_near, assert_travel, controller,
    local, playing,
};

fn restored(file: &[u8]) -> Animator {
    let mut animator = Animator::new(controller());
    animator.drain_events(&mut Vec::new());
    animator.restore(&CharacterSnapshot::from_bytes(file).unwrap());
    animator
}

/// From each frozen file, from one written now, and from one that a later foley might write.
fn each_restored() -> [Animator; 4] {
    let rewritten = CharacterSnapshot::from_bytes(ANIMATOR).unwrap().to_bytes();
    [ANIMATOR, ANIMATOR_2, &rewritten, &grown(ANIMATOR_2, 0)].map(restored)
}

#[test]
fn time_parameters_and_root_motion_come_back() {
    for mut animator in each_restored() {
        assert_eq!((animator.time().elapsed().as_f64(), animator.time_scale()), (1.5, 0.5));
        let floats = ["speed", "side", "ahead", "rate"].map(|name| get::<f32>(&animator, name));
        assert_near(&floats, &[1.5 - (-0.5_f32).exp(), -0.75, 0.0, 2.0]);
        assert_eq!(get::<i32>(&animator, "gear"), 12);
        assert_eq!(["armed", "tired"].map(|name| get::<bool>(&animator, name)), [false, true]);
        assert!(is_set(&animator, "go") && is_set(&animator, "hit"));
        assert_travel(animator.take_root_motion(), [0.5, 0.25, 0.0], 0.4);
    }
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
    for mut animator in each_restored() {
        assert_layers(&animator, 1.25);
        let causes =
            |layer| Vec::from_iter(playing(&animator, layer).iter().map(|clip| clip.cause));
        assert_eq!(causes("base"), [Cause::Transition(2), Cause::Played]);
        assert_eq!(causes("masked"), [Cause::Played, Cause::Start]);
        animator.advance(0.4);
        assert_layers(&animator, 1.45);
    }
}

#[test]
fn glides_triggers_and_held_transitions_keep_their_deadlines() {
    for mut animator in each_restored() {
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
}

#[test]
fn nothing_is_raised_again_and_markers_come_on_time() {
    for mut animator in each_restored() {
        let mut events = Vec::new();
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
}

#[test]
fn an_inertial_switch_comes_back_and_dies_away() {
    let [mut left, mut cut, mut eased] = [ANIMATOR, ANIMATOR, ANIMATOR_2].map(restored);
    let layer = cut.controller().layer("reference").unwrap();
    // The switch began in step with `high`, half a lap from the beat.
    cut.play(Play::new(cut.model().clip("low").unwrap()).on(layer).skip(0.75));
    let x_after = |animator: &mut Animator, dt: f32| {
        animator.set_layer_weight(layer, 1.0);
        animator.advance(dt);
        local(animator, "").translation[0]
    };
    let from = x_after(&mut left, 0.0);
    assert_near(&[x_after(&mut eased, 0.0)], &[from]);
    assert!((from - x_after(&mut cut, 0.0)).abs() > 0.2);
    assert!((x_after(&mut eased, 0.5) - x_after(&mut cut, 0.5)).abs() > 0.1);
    assert_near(&[x_after(&mut eased, 0.5)], &[x_after(&mut cut, 0.5)]);
}

#[test]
fn a_needed_chunk_is_said_to_be_newer_and_a_short_one_to_be_damaged() {
    let error = CharacterSnapshot::from_bytes(grown(ANIMATOR_2, 1)).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("newer foley"));
    for index in 0..split(ANIMATOR_2).len() {
        let mut chunks = split(ANIMATOR_2);
        while chunks[index].2.pop().is_some() {
            let error = CharacterSnapshot::from_bytes(join(ANIMATOR_2, &chunks)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Malformed);
        }
    }
}

#[test]
fn the_manual_is_enough_to_find_what_a_layer_plays() {
    let hash = |name: &str| {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        name.bytes().fold(0xCBF2_9CE4_8422_2325, step).to_le_bytes()
    };
    let chunks = split(ANIMATOR_2);
    let all = |tag| chunks.iter().filter(move |chunk| chunk.0 == tag).map(|chunk| Bytes(&chunk.2));
    let (ticks, float) = (i64::from_le_bytes, f64::from_le_bytes);
    let mut time = all(*b"TIME").next().unwrap();
    let (now, clock) = (ticks(time.take()), ticks(time.take()));
    assert_eq!((now, clock), (1_058_400_000, 882_000_000));

    let layer = all(*b"LAYR").position(|mut layer| layer.take() == hash("rest")).unwrap();
    let mut entries = all(*b"PLAY").filter_map(|mut it| (it.u32() == layer).then_some(it));
    assert_eq!(entries.next().unwrap().u8(), 2);
    let mut entry = entries.next().unwrap();
    assert_eq!((entry.u8(), entry.take()), (0, hash("rest/high")));
    entry.take::<{ 1 + 4 + 8 }>();
    assert_eq!((entry.f32(), float(entry.take())), (1.0, 1.0));
    entry.take::<{ 1 + 4 + 4 + 8 }>();
    let (wrap, start, period) = (entry.u8(), float(entry.take()), float(entry.take()));
    let (position, anchor, pace) = (float(entry.take()), ticks(entry.take()), float(entry.take()));
    let laps = (position + pace * (clock - anchor) as f64 - start) / period;
    assert!(wrap == 1 && (laps - 0.75 / 2.0).abs() < 1e-6, "{laps}");
    assert_eq!(entry.0.len(), 8 + 8 + 8 + 1 + 1 + 4);
}
