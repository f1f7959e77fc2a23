//! Commands, coroutines, jobs and traces.

use std::sync::{Arc, Mutex};

use foley::Trace;
use foley::audio::{EndReason, Tempo};
use foley::{AudioTime, Engine, EngineConfig, Transform};

use foley_support::stage::*;

#[test]
fn another_thread_plays_and_changes_a_source_by_an_id_it_gets_at_once() {
    let mut stage = Stage::new(0);
    let commands = stage.engine.commands();
    let sender = std::thread::spawn(move || {
        let source = commands.play(&sound(&[0.5; 48_000]));
        commands.post(move |engine| engine.audio_mut().set_volume(source, 0.5));
        source
    });
    let source = sender.join().unwrap();
    stage.run(1);
    assert_eq!(stage.heard, [0.25; 800]);
    stage.engine.commands().stop(source);
    stage.run(1);
    assert_eq!(stage.engine.audio().state(source), None);
}

#[test]
fn a_coroutine_waits_for_each_kind_of_thing_in_turn() {
    let mut stage = Stage::new(0);
    let (commands, log) = (stage.engine.commands(), Arc::new(Mutex::new(Vec::new())));
    let (hero, step, idle) = (stage.hero, stage.step, stage.controller.state("idle").unwrap());
    let (theirs, clock) = (log.clone(), commands.clock().clone());
    let note = move |what| {
        theirs.lock().unwrap().push((what, (clock.time().elapsed().as_f64() * 60.0).round()))
    };
    stage.engine.spawn_coroutine(None, async move {
        commands.clock().sleep(0.25).await;
        note("slept");
        assert!(commands.marker(hero, step).await.unwrap().joint.is_some());
        note("marker");
        assert_eq!(
            commands.ended(commands.play(&sound(&[0.1; 4_000]))).await,
            Some(EndReason::Finished)
        );
        note("ended");
        let beat = commands.beat(Tempo::new(60.0, 4, AudioTime::ZERO).unwrap()).await;
        assert_eq!(beat, Some(AudioTime::at(1.0)));
        note("beat");
        commands.until(|engine| engine.time().elapsed().as_f64() >= 1.5).await;
        note("until");
        commands.state(hero, idle).await;
        note("state");
        commands.post(move |engine| engine.despawn(hero));
        assert_eq!(commands.marker(hero, step).await, None);
        note("gone");
    });
    stage.run(100);
    stage.engine.animation_mut().play(hero, idle);
    stage.run(5);
    let expected = [
        ("slept", 16.0),
        ("marker", 36.0),
        ("ended", 42.0),
        ("beat", 61.0),
        ("until", 91.0),
        ("state", 101.0),
        ("gone", 102.0),
    ];
    assert_eq!(*log.lock().unwrap(), expected);
    assert_eq!(stage.engine.stats().coroutines, 0);
}

#[test]
fn a_coroutine_ends_with_its_node_and_is_not_resumed_again() {
    for remove in [false, true] {
        let mut stage = Stage::new(0);
        let parent = stage.engine.transforms_mut().add(None, Transform::IDENTITY);
        let owner = stage.engine.transforms_mut().add(parent, Transform::IDENTITY);
        let (clock, frames) = (stage.engine.commands().clock().clone(), Arc::new(Mutex::new(0)));
        let counter = frames.clone();
        stage.engine.spawn_coroutine(owner, async move {
            loop {
                *counter.lock().unwrap() += 1;
                clock.next_step().await;
            }
        });
        stage.run(3);
        match remove {
            true => stage.engine.transforms_mut().remove(parent),
            false => stage.engine.transforms_mut().set_active(parent, false),
        }
        stage.run(3);
        assert_eq!(Arc::into_inner(frames).unwrap().into_inner().unwrap(), 3);
    }
}

#[test]
fn inline_jobs_run_on_the_games_thread_and_come_back_in_a_step() {
    let (mut engine, _mixer) = Engine::offline(EngineConfig::default().inline(true)).unwrap();
    let mut job = engine.jobs().spawn(|_| std::thread::current().id());
    assert!(job.take().is_none());
    engine.step(0.0);
    assert_eq!(job.take(), Some(Ok(std::thread::current().id())));
}

#[test]
fn an_engine_can_be_dropped_with_work_in_flight_beside_another() {
    let (mut doomed, mut other) = (Stage::with_footsteps(0), Stage::with_footsteps(0));
    let commands = doomed.engine.commands();
    let job = doomed.engine.jobs().spawn(|context| while !context.is_cancelled() {});
    doomed.engine.spawn_coroutine(None, async move { drop(job.await) });
    doomed.run(3);
    other.engine.despawn(doomed.hero);
    drop(doomed);
    let (answer, log) = (commands.call(|_| 1), Arc::new(Mutex::new(Some(0))));
    let theirs = log.clone();
    other.engine.spawn_coroutine(None, async move {
        let answer = answer.await;
        *theirs.lock().unwrap() = answer;
    });
    other.run(12);
    assert_eq!((other.onsets(), *log.lock().unwrap()), (vec![4_800], None));
}

#[test]
fn a_trace_shows_the_games_and_the_mixers_threads_without_the_mixer_allocating() {
    let Stage { mut engine, mut mixer, .. } = Stage::with_footsteps(0);
    let trace = Trace::start().unwrap();
    engine.update(0.01);
    let render = move || foley_support::heap_use(|| mixer.render(&mut [0.0; 256]));
    assert_eq!(std::thread::spawn(render).join().unwrap(), Default::default());
    let mut json = Vec::new();
    trace.finish(&mut json).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    for stage in ["step", "present", "pose characters", "schedule markers", "cull sources", "mix"] {
        assert!(
            events.iter().any(|event| event["name"] == stage && event["dur"].as_f64() > Some(0.0)),
            "{stage}"
        );
    }
    assert!(events.iter().any(|event| event["args"]["name"] == "mixer"));
}
