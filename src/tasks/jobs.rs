//! The pool that runs work which may take longer than a frame.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::Poll;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use web_time::Instant;

use super::job::cancelled;
use super::{Job, JobContext, Trigger, catch_panic, priority, signal};
use crate::stats::{self, Stage};
use crate::{Result, Seconds};

/// How long a resumable job keeps a thread while others wait.
const TURN: Duration = Duration::from_millis(100);

/// Runs work in the background, on low-priority threads that the frame never waits for.
///
/// Clones share the pool. Dropping the last one cancels every job and does not wait for them.
///
/// ```
/// let jobs = foley::tasks::Jobs::new(0);
/// let mut sum = jobs.spawn(|_| (1..=100).sum::<u32>());
/// jobs.collect(0.002);
/// assert_eq!(sum.take(), Some(Ok(5050)));
/// ```
#[derive(Clone)]
pub struct Jobs(Arc<Pool>);

struct Pool {
    wanted_threads: usize,
    /// How many threads did start, once the first job has asked for them.
    threads: OnceLock<usize>,
    inline: AtomicBool,
    pending: AtomicUsize,
    dropped: Arc<AtomicBool>,
    waiting: Queue<Box<dyn Work>>,
    finished: Queue<Box<dyn Work>>,
}

/// A channel, so that the game's thread never waits on a lock that a low-priority thread holds.
struct Queue<T> {
    sender: Sender<T>,
    receiver: Receiver<T>,
}

impl<T> Queue<T> {
    fn new() -> Self {
        let (sender, receiver) = unbounded();
        Self { sender, receiver }
    }

    fn push(&self, item: T) {
        self.sender.send(item).expect("the queue holds its own receiver");
    }
}

impl Jobs {
    /// A pool of `threads` threads, which start with the first job.
    ///
    /// With 0, or where threads cannot be started, jobs run inside [`collect`](Self::collect).
    pub fn new(threads: usize) -> Self {
        Self(Arc::new(Pool {
            wanted_threads: threads,
            threads: OnceLock::new(),
            inline: AtomicBool::new(false),
            pending: AtomicUsize::new(0),
            dropped: Arc::default(),
            waiting: Queue::new(),
            finished: Queue::new(),
        }))
    }

    /// Whether jobs were told to run [inline](Self::set_inline).
    pub fn is_inline(&self) -> bool {
        self.0.inline.load(Ordering::Relaxed)
    }

    /// For debugging: runs each later job to its end inside the call that spawns it.
    ///
    /// Results still appear during [`collect`](Self::collect).
    pub fn set_inline(&self, inline: bool) {
        self.0.inline.store(inline, Ordering::Relaxed);
    }

    /// Starts a job that runs in one piece. With no threads, that piece can overrun the budget.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&JobContext) -> T + Send + 'static,
    ) -> Job<T> {
        let mut work = Some(work);
        self.spawn_steps(move |context| match work.take() {
            Some(work) => Poll::Ready(work(context)),
            None => Poll::Pending,
        })
    }

    /// Starts a resumable job: `step` is called again and again until it is `Ready`.
    ///
    /// Keep a step to about a millisecond. The job can be paused or cancelled between any two.
    pub fn spawn_steps<T: Send + 'static>(
        &self,
        step: impl FnMut(&JobContext) -> Poll<T> + Send + 'static,
    ) -> Job<T> {
        let pool = &*self.0;
        let context = Arc::new(JobContext::new(pool.dropped.clone()));
        let (trigger, result) = signal();
        let mut work =
            Box::new(Steps { step: Some(step), context: context.clone(), result: None, trigger });
        pool.pending.fetch_add(1, Ordering::Relaxed);
        if pool.inline.load(Ordering::Relaxed) {
            while !work.step() {}
            pool.finished.push(work);
        } else {
            pool.threads.get_or_init(|| pool.start_threads());
            pool.waiting.push(work);
        }
        Job { context, result: Some(result) }
    }

    /// Hands finished jobs' results to their handles and wakes what awaits them. Call it each frame.
    ///
    /// With no threads it first runs jobs, for one step at least and then until `budget` is spent.
    pub fn collect(&self, budget: impl Into<Seconds>) {
        let pool = &*self.0;
        if pool.threads.get() == Some(&0) && !pool.waiting.receiver.is_empty() {
            pool.run_for(budget.into().as_f64());
        }
        for work in pool.finished.receiver.try_iter() {
            pool.pending.fetch_sub(1, Ordering::Relaxed);
            // Dropping a result that nobody wants runs the game's code.
            let _ = catch_panic("a job", || work.deliver());
        }
    }

    /// How many jobs have been spawned and not yet collected.
    pub fn count(&self) -> usize {
        self.0.pending.load(Ordering::Relaxed)
    }
}

impl Pool {
    fn start_threads(&self) -> usize {
        let start = |index: &usize| {
            let (waiting, finished) = (self.waiting.receiver.clone(), self.finished.sender.clone());
            let thread = std::thread::Builder::new().name(format!("foley job {index}"));
            thread.spawn(move || serve(&waiting, &finished)).is_ok()
        };
        (0..self.wanted_threads).take_while(start).count()
    }

    fn run_for(&self, seconds: f64) {
        let start = Instant::now();
        let is_spent = || start.elapsed().as_secs_f64() >= seconds;
        for mut work in self.waiting.receiver.try_iter() {
            while !work.step() {
                if is_spent() {
                    return self.waiting.push(work);
                }
            }
            self.finished.push(work);
            if is_spent() {
                return;
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.dropped.store(true, Ordering::Relaxed);
        // A thread that is stuck in one job must not keep the others from ending.
        self.waiting.receiver.try_iter().for_each(drop);
    }
}

/// A pool thread's life. It takes on one more job each time a turn passes with none ending.
fn serve(waiting: &Receiver<Box<dyn Work>>, finished: &Sender<Box<dyn Work>>) {
    priority::lower();
    let mut begun = std::collections::VecDeque::new();
    while let Some(mut work) = begun.pop_front().or_else(|| waiting.recv().ok()) {
        let start = Instant::now();
        loop {
            if work.step() {
                let _ = finished.send(work);
                break;
            }
            if start.elapsed() >= TURN {
                begun.extend(waiting.try_recv());
                begun.push_back(work);
                break;
            }
        }
    }
}

impl fmt::Debug for Jobs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs")
            .field("threads", &self.0.wanted_threads)
            .field("pending", &self.count())
            .finish()
    }
}

trait Work: Send {
    /// Runs one step, and says whether the job has ended.
    fn step(&mut self) -> bool;
    fn deliver(self: Box<Self>);
}

struct Steps<F, T> {
    step: Option<F>,
    context: Arc<JobContext>,
    result: Option<Result<T>>,
    trigger: Trigger<Result<T>>,
}

impl<F: FnMut(&JobContext) -> Poll<T> + Send, T: Send> Work for Steps<F, T> {
    fn step(&mut self) -> bool {
        let _span = stats::span(Stage::Job);
        if let Some(step) = self.step.as_mut().filter(|_| !self.context.is_cancelled()) {
            self.result = match catch_panic("a job", || step(&self.context)) {
                Ok(Poll::Pending) => return false,
                Ok(Poll::Ready(value)) => Some(Ok(value)),
                Err(error) => Some(Err(error)),
            };
        }
        // What the job owned is freed here, away from the frame.
        let _ = catch_panic("a job", || self.step = None);
        true
    }

    fn deliver(self: Box<Self>) {
        let result = self.result.filter(|_| !self.context.is_cancelled());
        if matches!(result, Some(Ok(_))) {
            self.context.set_progress(1.0);
        }
        self.trigger.fire(result.unwrap_or_else(|| Err(cancelled())));
    }
}
