use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::channel;

use foley::tasks::{Coroutines, Jobs};
use foley::{ErrorKind, GameTime};

#[test]
fn coroutines_resume_in_the_order_they_were_spawned() {
    let (mut coroutines, (log, logged)) = (Coroutines::new(), channel());
    // Freed slots, and deadlines in the other order, must not matter.
    [(); 3].map(|()| coroutines.spawn(async {})).into_iter().for_each(|id| coroutines.cancel(id));
    for (index, seconds) in [0.9, 0.5, 0.1].into_iter().enumerate() {
        let (clock, log) = (coroutines.clock().clone(), log.clone());
        coroutines.spawn(async move {
            clock.sleep(seconds).await;
            log.send(index).unwrap();
        });
    }
    coroutines.step(0.0);
    coroutines.step(1.0);
    assert_eq!(logged.try_iter().collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn each_kind_of_wait_ends_when_it_should() {
    let (mut coroutines, jobs, (log, logged)) = (Coroutines::new(), Jobs::new(0), channel());
    let (clock, pool) = (coroutines.clock().clone(), jobs.clone());
    coroutines.spawn(async move {
        let note = |what| log.send(what).unwrap();
        clock.end_of_frame().await;
        note("end");
        clock.next_step().await;
        note("frame");
        clock.sleep(0.5).await;
        note("sleep");
        clock.sleep(f32::NAN).await;
        note("nan");
        clock.sleep_until(GameTime::at(1.0)).await;
        note("time");
        clock.until(|| clock.time() > GameTime::at(1.5)).await;
        note("condition");
        note(pool.spawn(|_| "job").await.unwrap());
    });
    let mut seen = Vec::new();
    for frame in 1..=100 {
        jobs.collect(1.0);
        coroutines.step(1.0f32 / 60.0);
        seen.extend(logged.try_iter().map(|what| (what, frame * 2)));
        coroutines.end_frame();
        seen.extend(logged.try_iter().map(|what| (what, frame * 2 + 1)));
    }
    let frames =
        [("frame", 2), ("sleep", 32), ("nan", 33), ("time", 60), ("condition", 91), ("job", 92)];
    assert_eq!(seen[0], ("end", 3));
    assert_eq!(seen[1..], frames.map(|(what, frame)| (what, frame * 2)));
}

#[test]
fn sleepers_are_not_polled_and_a_quiet_frame_allocates_nothing() {
    let (mut coroutines, polls) = (Coroutines::new(), Arc::new(AtomicU32::new(0)));
    for _ in 0..1000 {
        let (mut sleep, polls) = (Box::pin(coroutines.clock().sleep(60.0)), polls.clone());
        coroutines.spawn(std::future::poll_fn(move |context| {
            polls.fetch_add(1, Relaxed);
            sleep.as_mut().poll(context)
        }));
    }
    coroutines.step(0.0);
    let heap = foley_support::heap_use(|| (0..59).for_each(|_| coroutines.step(1.0)));
    assert_eq!((polls.load(Relaxed), heap.allocations), (1000, 0));
    coroutines.step(1.0);
    assert_eq!((polls.load(Relaxed), coroutines.count()), (2000, 0));
}

#[test]
fn every_end_is_reported_once_with_its_cause() {
    let mut coroutines = Coroutines::new();
    let panicking = coroutines.spawn(async { panic!("script bug") });
    let finishing = coroutines.spawn(async {});
    let sleeping = coroutines.spawn(coroutines.clock().sleep(1.0));
    coroutines.step(0.0);
    [sleeping, sleeping, finishing].into_iter().for_each(|id| coroutines.cancel(id));
    coroutines.step(2.0);
    let mut ends = Vec::new();
    coroutines.drain_events(&mut ends);
    let causes: Vec<_> =
        ends.iter().map(|end| (end.coroutine, end.error.as_ref().map(|e| e.kind()))).collect();
    let (panicked, cancelled) = (Some(ErrorKind::Panicked), Some(ErrorKind::Cancelled));
    assert_eq!(causes, [(panicking, panicked), (finishing, None), (sleeping, cancelled)]);
}

#[test]
fn cancelled_sleepers_leave_nothing_behind() {
    let (mut coroutines, mut ends) = (Coroutines::new(), Vec::new());
    let mut churn = || {
        for _ in 0..1000 {
            let id = coroutines.spawn(coroutines.clock().sleep(1e6));
            coroutines.step(0.01);
            coroutines.cancel(id);
            coroutines.drain_events(&mut ends);
            ends.clear();
        }
    };
    churn();
    assert_eq!(foley_support::heap_use(churn).net_bytes, 0);
}
