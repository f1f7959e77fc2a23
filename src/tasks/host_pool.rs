//! A frame's work on a thread pool of the game's.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::stats::{self, Stage};

const MOST_THREADS: usize = 256;

type Run = dyn Fn(usize, &(dyn Fn() + Sync)) + Send + Sync;

#[derive(Clone)]
pub(super) struct HostPool {
    threads: usize,
    run: Arc<Run>,
}

impl HostPool {
    pub fn new(
        threads: usize,
        run: impl Fn(usize, &(dyn Fn() + Sync)) + Send + Sync + 'static,
    ) -> Self {
        Self { threads: threads.clamp(1, MOST_THREADS), run: Arc::new(run) }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work` on every item, each task with one of `scratch` to itself.
    pub fn for_each<I: Send, S: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        scratch: &mut [S],
        work: impl Fn(I, &mut S) + Sync,
    ) {
        let count = scratch.len().min(self.threads);
        let (items, scratch) = (Mutex::new(items.fuse()), Mutex::new(scratch.iter_mut()));
        let task = || {
            let Some(scratch) = next(&scratch) else { return };
            let _span = stats::span(Stage::Share);
            while let Some(item) = next(&items) {
                work(item, scratch);
            }
        };
        (self.run)(count, &task);
        // In case the pool ran nothing.
        task();
    }
}

fn next<T>(shared: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner).next()
}

impl fmt::Debug for HostPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostPool").field("threads", &self.threads).finish_non_exhaustive()
    }
}
