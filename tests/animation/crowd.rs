//! Crowds and controller files.

use std::collections::HashMap;
use std::mem::discriminant;

use foley::animation::*;
use foley::tasks::Workers;
use foley::{ErrorKind, RejectReason};

use crate::support::*;
use foley_support::heap_use;

fn crowd(controller: &Controller, threads: usize, count: usize) -> (Animation, Vec<CharacterId>) {
    let mut animation = Animation::with_workers(Workers::new(threads));
    let ids: Vec<_> = (0..count).map(|_| animation.spawn(controller)).collect();
    for (index, &id) in ids.iter().enumerate() {
        animation.set_param(id, controller.param("speed").unwrap(), (index % 200) as f32 / 50.0);
        animation
            .trigger(id, controller.trigger(["jump", "roll", "reload", "hit"][index % 4]).unwrap());
    }
    (animation, ids)
}

#[test]
fn threads_and_detail_change_no_event_and_no_pose_that_is_seen() {
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let foot = controller.model().joint("foot.L").unwrap();
    let run = |threads, detail| {
        let ((mut animation, ids), mut events) = (crowd(&controller, threads, 200), Vec::new());
        for &id in &ids {
            animation.set_emitters(id, &[foot]);
            animation.set_detail(id, detail);
        }
        (0..50).for_each(|_| animation.update(1.0 / 60.0));
        animation.drain_events(&mut events);
        let times = events.iter().filter_map(|e| {
            if let AnimationEvent::Marker(m) = e { Some((m.time, m.joint)) } else { None }
        });
        let poses = Vec::from_iter(ids.iter().map(|id| matrices(animation.pose(*id).unwrap())));
        (
            Vec::from_iter(times),
            Vec::from_iter(ids.iter().map(|id| animation.take_root_motion(*id))),
            poses,
        )
    };
    let (full, heard, blind) =
        (run(1, Detail::FULL), run(1, Detail::HEARD), run(1, Detail::TIME_ONLY));
    assert!(full.0.len() > 50 && full == run(2, Detail::FULL));
    assert!((&full.0, &full.1) == (&blind.0, &blind.1) && full.2 != blind.2);
    assert!(full.2.iter().zip(&heard.2).all(|(a, b)| a[foot.index()] == b[foot.index()]));
}

#[test]
fn a_crowd_large_enough_to_be_stepped_in_parallel_raises_its_events_in_order() {
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let run = |threads| {
        let ((mut animation, ids), mut events) = (crowd(&controller, threads, 3_000), Vec::new());
        (0..10).for_each(|_| animation.step(0.1));
        animation.drain_events(&mut events);
        // No two crowds share an id, so a character goes by its place.
        let places: HashMap<_, _> = ids.into_iter().zip(0..).collect();
        Vec::from_iter(events.iter().map(|event| {
            let (character, time, layer) = match event {
                AnimationEvent::Marker(e) => (e.character, e.time, e.layer),
                AnimationEvent::Entered(e)
                | AnimationEvent::Exited(e)
                | AnimationEvent::Finished(e) => (e.character, e.time, e.layer),
                other => panic!("unexpected {other:?}"),
            };
            (places[&character], discriminant(event), time, layer)
        }))
    };
    let alone = run(1);
    assert!(alone.len() > 3_000, "only {} events", alone.len());
    assert!(alone == run(2));
}

#[test]
fn warm_frames_pooling_and_rollback_allocate_nothing() {
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let (mut animation, mut ids) = crowd(&controller, 1, 200);
    let (mut events, mut coming, mut saved) =
        (Vec::with_capacity(9999), Vec::with_capacity(99), AnimationSnapshot::default());
    let mut frames = || {
        for frame in 0..100 {
            animation.despawn(ids[frame]);
            ids[frame] = animation.spawn(&controller);
            animation.save(&mut saved);
            animation.step(0.02);
            animation.restore(&saved);
            animation.step(0.02);
            animation.present(0.01);
            animation.predict(ids[199], 0.1, &mut coming);
            animation.drain_events(&mut events);
            events.clear();
        }
    };
    frames();
    assert_eq!(heap_use(frames).allocations, 0);
}

#[test]
fn stale_ids_and_bad_values_are_tallied() {
    let controller = Controller::from_bytes(RULES, &humanoid()).unwrap();
    let ((mut animation, ids), speed) =
        (crowd(&controller, 1, 200), controller.param("speed").unwrap());
    animation.despawn(ids[0]);
    animation.set_param(ids[0], speed, 1.0);
    animation.set_param(ids[1], speed, f32::NAN);
    animation.step(-1.0);
    assert_eq!(
        [RejectReason::StaleId, RejectReason::BadValue]
            .map(|why| animation.rejections().count(why)),
        [1, 2]
    );
}

#[test]
fn a_reloaded_controller_keeps_states_playheads_and_ids() {
    let model = humanoid();
    let old = Controller::from_bytes(RULES, &model).unwrap();
    let edited = format!(
        "\u{feff}{}",
        RULES
            .replace("[parameters]", "[parameters]\n\"a\u{e9}\" = { type = \"int\" }")
            .replace('\n', "\r\n")
    );
    let ((mut kept, ids), (mut reloaded, others)) = (crowd(&old, 1, 200), crowd(&old, 1, 200));
    [&mut kept, &mut reloaded].into_iter().for_each(|animation| animation.update(0.4));
    reloaded.replace_controller(&old, &Controller::from_bytes(edited, &model).unwrap());
    [&mut kept, &mut reloaded].into_iter().for_each(|animation| animation.update(0.4));
    for (&a, &b) in ids.iter().zip(&others) {
        assert!(
            error(
                model.skeleton(),
                &matrices(kept.pose(a).unwrap()),
                &matrices(reloaded.pose(b).unwrap())
            ) < 1e-3
        );
        assert!(reloaded.animator(b).unwrap().param(old.param::<f32>("speed").unwrap()).is_some());
    }
}

#[test]
fn a_mistake_in_a_controller_is_named_with_its_line() {
    let model = humanoid();
    for (right, wrong, word) in [
        ("damping", "dampng", "dampng"),
        ("clip = \"idle\"", "clip = \"idel\"", "idel"),
        ("when = \"roll\"", "when = \"rol\"", "rol"),
    ] {
        let line = 1 + RULES.lines().position(|line| line.contains(right)).unwrap();
        let error =
            Controller::from_bytes(RULES.replace(right, wrong), &model).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line}:")) && error.contains(word), "{error}");
    }
    assert_eq!(
        Controller::from_bytes("version = 2\nnew = 1", &model).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_spent_budget_and_a_lower_rate_take_turns() {
    let (mut animation, ids) = crowd(&Controller::from_bytes(RULES, &humanoid()).unwrap(), 1, 200);
    animation.update(0.01);
    let poses = |animation: &Animation| {
        Vec::from_iter(ids.iter().map(|id| matrices(animation.pose(*id).unwrap())))
    };
    let before = poses(&animation);
    animation.set_budget(Some(foley::Seconds::ZERO));
    (0..7).for_each(|_| animation.update(0.01));
    assert!(
        animation.stats().deferred > 150
            && before.iter().zip(poses(&animation)).all(|(a, b)| *a != b)
    );
    animation.set_budget(None);
    ids.iter().for_each(|id| animation.set_detail(*id, Detail::FULL.every(4).joints(8)));
    (0..2).for_each(|_| animation.update(0.01));
    assert_eq!((animation.stats().evaluated, animation.stats().reduced), (50, 200));
}

#[test]
fn a_clip_is_replaced_while_it_plays() {
    fn shareable(_: &(impl Send + Sync)) {}
    let (mut model, mut animation) = (stick(&[slide("a", 1.0)]), Animation::new());
    let (clip, hero) = (model.clip("a").unwrap(), animation.spawn(&model));
    animation.play(hero, clip);
    animation.update(0.5);
    model.replace_clip(clip, &slide("other", 2.0)).unwrap();
    animation.replace_model(&model, &model).unwrap();
    animation.update(0.5);
    assert!((matrices(animation.pose(hero).unwrap())[0].w_axis.x - 0.75).abs() < 1e-4);
    shareable(&animation);
}

#[test]
#[cfg(feature = "cli")]
fn an_outline_lists_everything_that_does_not_bind() {
    let outline = Outline::from_bytes(RULES, &humanoid()).unwrap();
    assert_eq!((outline.parameters().count(), outline.transitions().len()), (5, 7));
    assert!(outline.problems().is_empty() && outline.layers() == ["base", "arms", "flinch"]);
    assert_eq!(outline.states().next().unwrap().1, ["idle", "walk", "run"]);
    let wrong = RULES.replace("\"idle\"", "\"idel\"").replace("\"chest\"", "\"chets\"");
    let outline =
        Outline::from_bytes(wrong.replace("clip = \"hit", "clip = \"hti"), &humanoid()).unwrap();
    assert_eq!(outline.problems().len(), 3);
    for (problem, word) in outline.problems().iter().zip(["idel", "chets", "hti"]) {
        assert!(problem.to_string().starts_with("line ") && problem.to_string().contains(word));
    }
}
