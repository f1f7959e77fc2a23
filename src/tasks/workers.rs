//! The threads that share a frame's work.

use std::sync::{Arc, Mutex, PoisonError};

use super::host_pool::HostPool;
use crate::stats::{self, Stage};

/// The threads that share a frame's work: the calling thread and any helpers.
///
/// Clones share the helpers. Results are the same for any number of threads.
///
/// ```
/// let workers = foley::tasks::Workers::new(2);
/// let transforms = foley::transform::Transforms::with_workers(workers);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Workers {
    helpers: Option<Arc<rayon::ThreadPool>>,
    host: Option<HostPool>,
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
        Self { helpers: (threads > 1).then(start).flatten().map(Arc::new), host: None }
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
        Self { helpers: None, host: Some(HostPool::new(threads, run)) }
    }

    /// How many threads work, counting the caller's.
    pub fn threads(&self) -> usize {
        let own = 1 + self.helpers.as_ref().map_or(0, |pool| pool.current_num_threads());
        self.host.as_ref().map_or(own, HostPool::threads)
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
        if let Some(host) = self.host.as_ref().filter(|_| scratch.len() > 1) {
            return host.for_each(items, scratch, work);
        }
        let (ours, theirs) = scratch.split_first_mut().expect("the caller has a scratch");
        let Some(pool) = self.helpers.as_ref().filter(|_| !theirs.is_empty()) else {
            return items.for_each(|item| work(item, ours));
        };
        let items = Mutex::new(items);
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = |scratch: &mut S| {
            while let Some(item) = next() {
                work(item, scratch);
            }
        };
        pool.in_place_scope(|scope| {
            for scratch in theirs.iter_mut().take(pool.current_num_threads()) {
                scope.spawn(|_| {
                    let _span = stats::span(Stage::Share);
                    drain(scratch);
                });
            }
            drain(ours);
        });
    }
}
