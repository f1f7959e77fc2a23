//! The two faces of one background job: the game's handle and the work's context.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::{Context, Poll};

use super::Signal;
use crate::error::{Error, Result, error};

/// What running work can ask and tell.
#[derive(Debug)]
pub struct JobContext {
    progress: AtomicU32,
    cancelled: AtomicBool,
    pool_dropped: Arc<AtomicBool>,
}

impl JobContext {
    pub(super) fn new(pool_dropped: Arc<AtomicBool>) -> Self {
        Self { progress: AtomicU32::new(0), cancelled: AtomicBool::new(false), pool_dropped }
    }

    /// Says how much is done, from 0 to 1. A NaN changes nothing.
    pub fn set_progress(&self, share: f32) {
        if !share.is_nan() {
            self.progress.store(share.clamp(0.0, 1.0).to_bits(), Ordering::Relaxed);
        }
    }

    /// Whether the result is no longer wanted. Long work should look now and then, and return.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.pool_dropped.load(Ordering::Relaxed)
    }
}

/// A handle on background work. Poll it with [`take`](Self::take), or `.await` it.
///
/// The result appears during [`Jobs::collect`](super::Jobs::collect). Dropping the handle lets the
/// work run on.
pub struct Job<T> {
    pub(super) context: Arc<JobContext>,
    /// `None` once the result has been taken.
    pub(super) result: Option<Signal<Result<T>>>,
}

impl<T> Job<T> {
    /// Whether the job has ended, with a result or an error.
    pub fn is_finished(&self) -> bool {
        self.result.as_ref().is_none_or(Signal::is_closed)
    }

    /// The result, once. A job that panicked or was cancelled gives an error of that kind.
    pub fn take(&mut self) -> Option<Result<T>> {
        let mut result = self.result.take_if(|result| result.is_closed())?;
        Some(result.take().unwrap_or_else(|| Err(cancelled())))
    }

    /// How much is done, from 0 to 1, as the work last said.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.context.progress.load(Ordering::Relaxed))
    }

    /// Stops the job before its next step. Unless it is finished already, it ends in an error.
    pub fn cancel(&self) {
        self.context.cancelled.store(true, Ordering::Relaxed);
    }
}

pub(super) fn cancelled() -> Error {
    error!(Cancelled, "the job was cancelled")
}

impl<T> Future for Job<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let Some(signal) = &mut self.result else {
            return Poll::Ready(Err(error!(NotFound, "the job's result was taken already")));
        };
        let result = std::task::ready!(Pin::new(signal).poll(context));
        self.result = None;
        Poll::Ready(result.unwrap_or_else(|| Err(cancelled())))
    }
}

impl<T> fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("progress", &self.progress())
            .field("finished", &self.is_finished())
            .finish()
    }
}
