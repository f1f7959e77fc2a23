//! The threads that share a frame's work.

use std::sync::{Arc, Mutex, PoisonError};

use crate::stats::{self, Stage};

const MOST_HOST_THREADS: usize = 256;

type Run = dyn Fn(usize, &(dyn Fn() + Sync)) + Send + Sync;

#[derive(Clone, Default)]
enum Pool {
    #[default]
    Caller,
    Helpers(Arc<rayon::ThreadPool>),
    Host {
        threads: usize,
        run: Arc<Run>,
    },
}

/// The threads that share a frame's work: the calling thread and any helpers.
///
/// Clones share the helpers. Results are the same for any number of threads.
///
/// ```
/// let workers = foley::tasks::Workers::new(2);
/// let transforms = foley::transform::Transforms::with_workers(workers);
/// ```
#[derive(Clone, Default)]
pub struct Workers {
    pool: Pool,
}

impl Workers {
    /// Works on `threads` threads, counting the caller's. With 0 or 1, or where threads cannot be
    /// started, as on the web, everything runs on the caller's.
    pub fn new(threads: usize) -> Self {
        let start = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads - 1)
                .thread_name(|index| format!("foley worker {index}"))
                .build()
                .ok()
        };
        let helpers = (threads > 1).then(start).flatten();
        Self { pool: helpers.map_or(Pool::Caller, |it| Pool::Helpers(Arc::new(it))) }
    }

    /// Works on a pool of the game's that has `threads` threads, and starts none of its own.
    ///
    /// `run` is given a count and a task. It should call the task that many times, at once on as
    /// many threads as it can, and return when every call has. Any work that it leaves is done on
    /// the caller's thread.
    ///
    /// ```
    /// let workers = foley::tasks::Workers::from_pool(4, |count, task| {
    ///     std::thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(task)));
    /// });
    /// assert_eq!(workers.threads(), 4);
    /// ```
    pub fn from_pool(
        threads: usize,
        run: impl Fn(usize, &(dyn Fn() + Sync)) + Send + Sync + 'static,
    ) -> Self {
        let threads = threads.clamp(1, MOST_HOST_THREADS);
        Self { pool: Pool::Host { threads, run: Arc::new(run) } }
    }

    /// How many threads work, counting the caller's.
    pub fn threads(&self) -> usize {
        match &self.pool {
            Pool::Caller => 1,
            Pool::Helpers(helpers) => 1 + helpers.current_num_threads(),
            Pool::Host { threads, .. } => *threads,
        }
    }

    /// Calls `work` on every item, each thread with one of `scratch` to itself.
    ///
    /// The caller works too, so pass one scratch to stay on its thread and allocate nothing.
    pub(crate) fn for_each<I: Send, S: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        scratch: &mut [S],
        work: impl Fn(I, &mut S) + Sync,
    ) {
        assert!(!scratch.is_empty(), "the caller has a scratch");
        let count = scratch.len().min(self.threads());
        if count == 1 {
            return items.for_each(|item| work(item, &mut scratch[0]));
        }
        let (items, scratch) = (Mutex::new(items.fuse()), Mutex::new(scratch.iter_mut()));
        let drain = || {
            let Some(scratch) = next(&scratch) else { return };
            while let Some(item) = next(&items) {
                work(item, scratch);
            }
        };
        let help = || {
            let _span = stats::span(Stage::Share);
            drain();
        };
        match &self.pool {
            Pool::Caller => drain(),
            Pool::Helpers(helpers) => helpers.in_place_scope(|scope| {
                (1..count).for_each(|_| scope.spawn(|_| help()));
                drain();
            }),
            Pool::Host { run, .. } => {
                run(count, &help);
                // In case the pool ran nothing.
                drain();
            }
        }
    }
}

fn next<T>(shared: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner).next()
}

impl std::fmt::Debug for Workers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workers").field("threads", &self.threads()).finish_non_exhaustive()
    }
}
