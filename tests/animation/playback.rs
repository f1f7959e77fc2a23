//! Time: ends, markers, synced blends, prediction and root motion.

use foley::Seconds;
use foley::animation::*;
use glam::{Mat4, Quat};

use crate::support::*;

#[test]
fn a_clip_played_once_ends_exactly_on_its_last_key_and_says_so_once() {
    for dt in [0.3, 5.0] {
        let (clip, model) = (slide("a", 1.0), stick(&[slide("a", 1.0)]));
        let (mut curves, mut layered) =
            (CurveAnimator::new(&clip).with_wrap(Wrap::Once), Animator::new(&model));
        layered.play(Play::new(model.clip("a").unwrap()).wrap(Wrap::Once));
        let (mut ends, mut events, mut x) = (Vec::new(), Vec::new(), [0.0]);
        for _ in 0..8 {
            curves.advance(dt, &mut ends);
            layered.advance(dt);
        }
        curves.write_values(&mut x);
        layered.drain_events(&mut events);
        assert_eq!((x, ends.len()), ([1.0], 1));
        assert_eq!(
            events.iter().filter(|event| matches!(event, AnimationEvent::Finished(_))).count(),
            1
        );
        assert!((posed(&mut layered)[0].w_axis.x - 1.0).abs() < 1e-6);
    }
}

#[test]
fn markers_fire_once_per_crossing_however_time_is_cut() {
    let marks = [("a", 0.0), ("b", 0.5), ("c", 1.0)];
    let clip = marks.iter().fold(slide("s", 1.0), |clip, (name, time)| {
        clip.with_marker(Marker::new(name, *time)).unwrap()
    });
    let model = stick(std::slice::from_ref(&clip));
    let looped = [0.0, 0.5, 1.0, 1.0, 1.5, 2.0, 2.0, 2.5, 3.0, 3.0];
    let bounced = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0];
    for (wrap, speed, names, times) in [
        (Wrap::Loop, 1.0, "abcabcabca", &looped[..]),
        (Wrap::Loop, -1.0, "cbacbacbac", &looped),
        (Wrap::PingPong, 1.0, "abcbabc", &bounced),
    ] {
        let expected = names
            .chars()
            .zip(times)
            .map(|(name, time)| (MarkerId::named(&name.to_string()), Seconds::from(*time)));
        let expected: Vec<_> = expected.collect();
        for cuts in [vec![1.0 / 60.0; 180], vec![0.5; 6], vec![0.0, 3.25, 0.0]] {
            let (mut layered, mut curves) =
                (Animator::new(&model), CurveAnimator::new(&clip).with_wrap(wrap));
            layered.play(Play::new(model.clip("s").unwrap()).wrap(wrap).speed(speed));
            curves = if speed < 0.0 { curves.reversed() } else { curves };
            let mut crossed = Vec::new();
            for dt in cuts {
                let (before, mut events) = (layered.time().elapsed(), Vec::new());
                layered.advance(dt);
                curves.advance(dt, &mut events);
                crossed.extend(events.iter().map(|event| match *event {
                    foley::animation::CurveEvent::Marker { marker, after, .. } => {
                        (marker, before + after)
                    }
                    other => panic!("{other:?}"),
                }));
            }
            assert_eq!(crossed, expected);
            assert_eq!(
                Vec::from_iter(markers(&mut layered).iter().map(|e| (e.marker, e.time.elapsed()))),
                expected
            );
        }
    }
}

#[test]
fn a_looping_clip_of_no_length_is_a_still_pose() {
    let still = CurveClip::new(
        "still",
        [
            linear(Target::Translation(joint(1)), &[0.0], &[0.0, 3.0, 0.0]),
            linear(Target::Rotation(joint(1)), &[0.0], &Quat::from_rotation_y(1.0).to_array()),
            linear(Target::Scale(joint(1)), &[0.0], &[3.0; 3]),
        ],
    );
    let model = stick(&[still.with_marker(Marker::new("m", 0.0)).unwrap(), slide("a", 1.0)]);
    for (mix, y) in [(0.0, 3.0), (0.5, 2.0)] {
        let state = State::new("s", Blend::line("x", [(0.0, "still"), (1.0, "a")]));
        let rules = Controller::builder().float("x", mix).layer(Layer::new("l").state(state));
        let mut animator = Animator::new(rules.build(&model).unwrap());
        animator.advance(10.25);
        let tip = posed(&mut animator)[1];
        assert!((tip.w_axis.y - y).abs() < 1e-4);
        assert!(tip.x_axis.abs_diff_eq(Mat4::from_rotation_y(1.0 - mix).x_axis * y, 1e-3));
        assert!(markers(&mut animator).len() <= 11);
    }
}

/// A walk of 1 s and a run of 0.6 s that start on opposite feet.
fn gaits() -> Model {
    let gait = |name, seconds: f32, first: usize| {
        let step = |foot: usize| {
            Marker::new("step", seconds * (0.2 + 0.5 * foot as f32))
                .with_joint(joint(foot ^ first))
                .synced()
        };
        slide(name, seconds).with_marker(step(0)).unwrap().with_marker(step(1)).unwrap()
    };
    stick(&[gait("walk", 1.0, 0), gait("run", 0.6, 1), slide("idle", 2.0)])
}

#[test]
fn a_blend_shares_one_phase_and_takes_one_step_per_footfall() {
    let model = gaits();
    let state = State::new("move", Blend::line("x", [(0.0, "walk"), (1.0, "run")]));
    let controller = Controller::builder()
        .float("x", 0.5)
        .layer(Layer::new("l").state(state))
        .build(&model)
        .unwrap();
    let (mut animator, x) = (Animator::new(&controller), controller.param::<f32>("x").unwrap());
    animator.advance(8.0);
    let mut steps = markers(&mut animator);
    assert_eq!(steps.len(), 20);
    for (index, step) in steps.iter().enumerate() {
        assert!(
            (step.time.elapsed().as_f64() - 0.16 - 0.4 * index as f64).abs() < 1e-6
                && step.weight == 1.0
        );
    }
    let mut random = fastrand::Rng::with_seed(3);
    for frame in 0..3000 {
        match frame {
            ..1000 => animator.set_param(x, random.f32()),
            _ if frame % 13 == 0 => {
                animator.play(Play::new(model.clips()[random.usize(..2)].id()).fade(0.4))
            }
            _ => {}
        }
        animator.advance(1.0 / 60.0);
    }
    steps.extend(markers(&mut animator));
    for pair in steps.windows(2) {
        assert!(
            pair[0].joint != pair[1].joint
                && (0.299..0.501).contains(&(pair[1].time - pair[0].time).as_f64()),
            "{pair:?}"
        );
    }
    animator.play(Play::new(model.clip("idle").unwrap()).fade(2.0));
    animator.advance(5.0);
    let fading = markers(&mut animator);
    assert!(
        fading.len() >= 3
            && fading
                .windows(2)
                .all(|pair| pair[1].weight < pair[0].weight && pair[1].weight >= 0.05)
    );
}

#[test]
fn predictions_and_resimulations_are_exactly_what_happens() {
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let (mut animator, mut random, mut total) =
        (Animator::new(&controller), fastrand::Rng::with_seed(4), 0);
    for _ in 0..200 {
        animator.set_param(controller.param("speed").unwrap(), 4.0 * random.f32());
        animator.trigger(
            controller.trigger(["jump", "roll", "reload", "hit"][random.usize(..4)]).unwrap(),
        );
        let (mut predicted, mut saved, mut horizon) =
            (Vec::new(), CharacterSnapshot::default(), Seconds::ZERO);
        let cuts: Vec<_> =
            (0..random.usize(1..90)).map(|_| Seconds::from(0.03 * random.f64())).collect();
        cuts.iter().for_each(|dt| horizon += *dt);
        animator.save(&mut saved);
        animator.predict(horizon, &mut Scratch::new(), &mut predicted);
        cuts.iter().for_each(|dt| animator.advance(*dt));
        assert_eq!(markers(&mut animator), predicted);
        animator.restore(&CharacterSnapshot::from_bytes(saved.to_bytes()).unwrap());
        animator.advance(horizon);
        assert_eq!(markers(&mut animator), predicted);
        total += predicted.len();
    }
    assert!(total > 100, "{total}");
}

#[test]
fn a_marker_lands_when_asked() {
    let (model, step) = (gaits(), MarkerId::named("step"));
    let walk = Play::new(model.clip("walk").unwrap());
    for (play, retime, after) in [
        (walk.land_by_rate(step, 0.37), false, 0.37),
        (walk.land_by_start(step, 0.05), false, 0.05),
        (walk, true, 0.9),
    ] {
        let mut animator = Animator::new(&model);
        animator.play(play);
        if retime {
            animator.land(step, after, &mut Scratch::new());
        }
        animator.advance(1.0);
        assert!((markers(&mut animator)[0].time.elapsed().as_f64() - after).abs() < 1e-7);
    }
}

#[test]
fn root_motion_closes_a_circle_and_ignores_seeks() {
    let times: Vec<_> = (0..=30).map(|key| key as f32 / 30.0).collect();
    let angles = || times.iter().map(|time| time * std::f32::consts::FRAC_PI_2);
    let places: Vec<_> = angles().flat_map(|a| [1.0 - a.cos(), 0.0, a.sin()]).collect();
    let turns: Vec<_> = angles().flat_map(|a| Quat::from_rotation_y(a).to_array()).collect();
    let curves = [
        linear(Target::Translation(joint(0)), &times, &places),
        linear(Target::Rotation(joint(0)), &times, &turns),
    ];
    let mut model = stick(&[CurveClip::new("arc", curves)]);
    let arc = model.clip("arc").unwrap();
    model.extract_root_motion(arc, RootMotion::of(joint(0)).yaw(true)).unwrap();
    for cuts in [vec![1.0 / 60.0; 120], vec![1.5, 0.5]] {
        let mut animator = Animator::new(&model);
        animator.play(arc);
        let travel = |animator: &mut Animator| {
            cuts.iter().fold(Mat4::IDENTITY, |place, dt| {
                animator.advance(*dt);
                place * Mat4::from_cols_array(&animator.take_root_motion().to_matrix())
            })
        };
        let half = travel(&mut animator);
        assert!((half.w_axis.x - 2.0).abs() < 1e-3, "{half}");
        assert!((half * travel(&mut animator)).abs_diff_eq(Mat4::IDENTITY, 1e-3));
        animator.seek(animator.base_layer(), 0.4);
        let there = travel(&mut animator);
        animator.set_speed(animator.base_layer(), -1.0);
        assert!(
            (there * travel(&mut animator)).abs_diff_eq(Mat4::IDENTITY, 1e-3)
                && there.abs_diff_eq(half, 1e-3)
        );
        assert!(posed(&mut animator)[0].abs_diff_eq(Mat4::IDENTITY, 1e-3));
    }
    // Long frames, a ping-pong that comes back, and a clip that has finished.
    for (wrap, lead, cuts) in [
        (Wrap::Loop, 0.0, &[2.5, 1.5][..]),
        (Wrap::PingPong, 0.0, &[0.7, 1.3]),
        (Wrap::Once, 1.0, &[2.5]),
    ] {
        let mut animator = Animator::new(&model);
        animator.play(Play::new(arc).wrap(wrap));
        animator.advance(lead);
        animator.take_root_motion();
        cuts.iter().for_each(|dt| animator.advance(*dt));
        let travel = Mat4::from_cols_array(&animator.take_root_motion().to_matrix());
        assert!(travel.abs_diff_eq(Mat4::IDENTITY, 1e-3), "{wrap:?}");
    }
}

#[test]
fn a_clip_nearly_out_of_a_blend_takes_no_steps_of_its_own() {
    let state = State::new("move", Blend::line("x", [(0.0, "walk"), (1.0, "run")]));
    let rules = Controller::builder().float("x", 0.01).layer(Layer::new("l").state(state));
    let mut animator = Animator::new(rules.build(&gaits()).unwrap());
    animator.advance(10.0);
    let (steps, walk) = (markers(&mut animator), animator.model().clip("walk").unwrap());
    assert!(steps.len() == 20 && steps.iter().all(|step| step.clip == walk));
}

#[test]
fn a_seek_raises_nothing_and_markers_then_come_on_time() {
    let model = gaits();
    let mut animator = Animator::new(&model);
    animator.play(model.clip("walk").unwrap());
    animator.advance(0.1);
    animator.seek(animator.base_layer(), 0.9);
    animator.advance(1.0);
    let times = Vec::from_iter(markers(&mut animator).iter().map(|e| e.time.elapsed().as_f64()));
    assert!(
        times.len() == 2 && (times[0] - 0.4).abs() + (times[1] - 0.9).abs() < 1e-6,
        "{times:?}"
    );
}

#[test]
fn a_prop_is_sampled_ahead_through_its_wraps_without_moving() {
    for (wrap, x) in [(Wrap::Loop, 0.25), (Wrap::PingPong, 0.75), (Wrap::Once, 1.0)] {
        let mut prop = CurveAnimator::new(&slide("a", 1.0)).with_wrap(wrap);
        let (mut events, mut ahead) = (Vec::new(), foley::Transform::IDENTITY.with_scale([2.0; 3]));
        prop.advance(0.5, &mut events);
        prop.write_transform_ahead(0.75, &mut ahead);
        assert!((ahead.translation[0] - x).abs() < 1e-6 && ahead.scale == [2.0; 3]);
        assert_eq!((prop.playhead().as_f64(), prop.is_finished()), (0.5, false));
        prop.advance(0.75, &mut events);
        assert_eq!(events.len(), usize::from(wrap == Wrap::Once));
    }
}
