//! A value that arrives once, as a future.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::lock;

/// Makes the two ends of a one-shot signal.
pub(crate) fn signal<T>() -> (Trigger<T>, Signal<T>) {
    let slot = Arc::new(Mutex::new(Slot { value: None, closed: false, waker: None }));
    (Trigger(slot.clone()), Signal(slot))
}

#[derive(Debug)]
struct Slot<T> {
    value: Option<T>,
    closed: bool,
    waker: Option<Waker>,
}

/// The sending end. Dropping it ends the wait with `None`.
#[derive(Debug)]
pub(crate) struct Trigger<T>(Arc<Mutex<Slot<T>>>);

impl<T> Trigger<T> {
    pub fn fire(self, value: T) {
        lock(&self.0).value = Some(value);
    }

    /// False once the waiting end is dropped, so that the trigger can be thrown away.
    pub fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<T> Drop for Trigger<T> {
    fn drop(&mut self) {
        let mut slot = lock(&self.0);
        slot.closed = true;
        let waker = slot.waker.take();
        drop(slot);
        waker.into_iter().for_each(Waker::wake);
    }
}

/// The waiting end.
#[derive(Debug)]
pub(crate) struct Signal<T>(Arc<Mutex<Slot<T>>>);

impl<T> Signal<T> {
    /// Whether the trigger has been fired or dropped.
    pub fn is_closed(&self) -> bool {
        lock(&self.0).closed
    }

    /// The value, if it has come and has not been taken.
    pub fn take(&mut self) -> Option<T> {
        lock(&self.0).value.take()
    }
}

impl<T> Future for Signal<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let mut slot = lock(&self.0);
        if slot.closed {
            return Poll::Ready(slot.value.take());
        }
        slot.waker = Some(context.waker().clone());
        Poll::Pending
    }
}
