//! Threads, background jobs and coroutines.

mod clock;
mod coroutines;
mod job;
mod jobs;
mod priority;
mod signal;
mod workers;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use clock::Clock;
pub use coroutines::{CoroutineEnd, CoroutineId, Coroutines};
pub use job::{Job, JobContext};
pub use jobs::Jobs;
pub(crate) use signal::{Signal, Trigger, signal};
pub use workers::Workers;

use crate::error::{Result, error};

/// Locks a mutex whose data stays usable after a panic.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, turning a panic into an error that starts with `what`.
pub(crate) fn catch_panic<T>(what: &str, work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        error!(Panicked, "{what} panicked: {text}")
    })
}
