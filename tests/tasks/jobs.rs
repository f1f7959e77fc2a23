use std::sync::mpsc::channel;
use std::task::Poll;
use std::thread;

use foley::tasks::{Job, Jobs};
use foley::{ErrorKind, Result};

fn finish<T>(jobs: &Jobs, mut job: Job<T>) -> Result<T> {
    while !job.is_finished() {
        jobs.collect(0.0);
        thread::yield_now();
    }
    job.take().unwrap()
}

#[test]
fn a_result_appears_only_during_collect_and_is_taken_once() {
    let jobs = Jobs::new(1);
    let (ran, has_run) = channel();
    let mut first = jobs.spawn(|_| thread::current().id());
    jobs.spawn(move |_| ran.send(()));
    has_run.recv().unwrap();
    assert!(!first.is_finished() && first.take().is_none());
    jobs.collect(0.0);
    assert_ne!(first.take().unwrap().unwrap(), thread::current().id());
    assert!(first.is_finished() && first.take().is_none() && first.progress() == 1.0);
}

#[test]
fn with_no_threads_steps_run_under_the_budget() {
    let (jobs, mut steps) = (Jobs::new(0), 0);
    let mut job = jobs.spawn_steps(move |context| {
        steps += 1;
        context.set_progress(steps as f32 / 8.0);
        context.set_progress(f32::NAN);
        if steps == 8 { Poll::Ready(thread::current().id()) } else { Poll::Pending }
    });
    for (budget, progress) in [(0.0, 0.125), (f64::NAN, 0.25), (3600.0, 1.0)] {
        jobs.collect(budget);
        assert_eq!(job.progress(), progress);
    }
    assert_eq!((job.take(), jobs.count()), (Some(Ok(thread::current().id())), 0));
}

#[test]
fn the_inline_switch_runs_jobs_where_they_are_spawned() {
    let (jobs, (ran, has_run)) = (Jobs::new(2), channel());
    jobs.set_inline(true);
    let job = jobs.spawn(move |_| ran.send(thread::current().id()));
    assert_eq!((has_run.try_recv(), job.is_finished()), (Ok(thread::current().id()), false));
}

#[test]
fn a_panic_is_an_error_and_the_pool_lives_on() {
    for jobs in [0, 1].map(Jobs::new) {
        let error = finish::<()>(&jobs, jobs.spawn(|_| panic!("bad {}", "mesh"))).unwrap_err();
        assert_eq!(
            (error.kind(), &*error.to_string()),
            (ErrorKind::Panicked, "a job panicked: bad mesh")
        );
        assert_eq!(finish(&jobs, jobs.spawn(|_| 7)), Ok(7));
    }
}

#[test]
fn an_endless_job_lets_others_by_and_can_be_cancelled() {
    for jobs in [0, 1].map(Jobs::new) {
        let endless = jobs.spawn_steps(|_| Poll::<()>::Pending);
        assert_eq!(finish(&jobs, jobs.spawn(|_| 7)), Ok(7));
        endless.cancel();
        assert_eq!(finish(&jobs, endless).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn dropping_the_pool_cancels_running_and_waiting_jobs() {
    let (jobs, (running, is_running)) = (Jobs::new(1), channel());
    let first = jobs.spawn(move |context| {
        running.send(()).unwrap();
        while !context.is_cancelled() {
            thread::yield_now();
        }
    });
    let second = jobs.spawn(|_| ());
    is_running.recv().unwrap();
    drop(jobs);
    for job in [first, second] {
        assert_eq!(finish(&Jobs::new(0), job).unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
