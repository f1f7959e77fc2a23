//! Runs `async` blocks on the game's thread.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use super::clock::Unit;
use super::{Clock, catch_panic, lock};
use crate::error::error;
use crate::exclusive::Exclusive;
use crate::id::{Arena, RawId, define_id};
use crate::{Error, Seconds};

define_id! {
    /// Names a running coroutine.
    CoroutineId
}

/// The news that a coroutine has ended. Each gives exactly one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoroutineEnd {
    /// The coroutine, whose id is now stale.
    pub coroutine: CoroutineId,
    /// The panic or cancellation that ended it, or `None` if it ran to its end.
    pub error: Option<Error>,
}

/// Runs `async` blocks on the thread that steps it.
///
/// Each [`step`](Self::step) and [`end_frame`](Self::end_frame) resumes the coroutines that were
/// woken before it, once each, in the order they were spawned. The others cost nothing.
///
/// ```
/// let mut coroutines = foley::tasks::Coroutines::new();
/// let clock = coroutines.clock().clone();
/// let fuse = coroutines.spawn(async move { clock.sleep(1.0).await });
/// coroutines.step(0.0);
/// coroutines.step(1.0);
/// assert!(!coroutines.is_running(fuse));
/// ```
pub struct Coroutines {
    running: Arena<Coroutine>,
    clock: Clock,
    woken: Arc<Mutex<Vec<Place>>>,
    resuming: Vec<Place>,
    spawned: u64,
    ends: Vec<CoroutineEnd>,
}

/// A coroutine's place in the order of spawning, and its id.
type Place = (u64, RawId);

struct Coroutine {
    future: Exclusive<Pin<Box<dyn Future<Output = ()> + Send>>>,
    bell: Option<Arc<Bell>>,
}

struct Bell {
    place: Place,
    rung: AtomicBool,
    woken: Arc<Mutex<Vec<Place>>>,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        if !self.rung.swap(true, Ordering::AcqRel) {
            lock(&self.woken).push(self.place);
        }
    }
}

impl Coroutines {
    /// A runner with nothing to run, at game time zero.
    pub fn new() -> Self {
        Self {
            running: Arena::default(),
            clock: Clock::new(),
            woken: Arc::default(),
            resuming: Vec::new(),
            spawned: 0,
            ends: Vec::new(),
        }
    }

    /// The clock to clone into coroutines.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Adds a coroutine, which first runs at the next step or end of a frame.
    pub fn spawn(&mut self, future: impl Future<Output = ()> + Send + 'static) -> CoroutineId {
        let id =
            self.running.insert(Coroutine { future: Exclusive::new(Box::pin(future)), bell: None });
        self.spawned += 1;
        lock(&self.woken).push((self.spawned, id));
        CoroutineId(id)
    }

    /// Ends a coroutine where it waits, dropping what it holds. A stale id changes nothing.
    pub fn cancel(&mut self, id: CoroutineId) {
        self.end(id.0, Some(error!(Cancelled, "the coroutine was cancelled")));
    }

    /// Whether a coroutine has yet to end.
    pub fn is_running(&self, id: CoroutineId) -> bool {
        self.running.get(id.0).is_some()
    }

    /// How many coroutines have yet to end.
    pub fn count(&self) -> usize {
        self.running.len()
    }

    /// Advances the clock by `dt` and resumes what is due. A negative or NaN `dt` counts as zero.
    pub fn step(&mut self, dt: impl Into<Seconds>) {
        self.clock.advance(Unit::Ticks, dt.into().ticks().max(0));
        self.clock.advance(Unit::Frames, 1);
        self.resume();
    }

    /// Resumes what waits for the end of the frame, and anything else woken since the step.
    pub fn end_frame(&mut self) {
        self.clock.advance(Unit::FrameEnds, 1);
        self.resume();
    }

    /// Appends the ends since the last call, in order. They are kept until drained.
    pub fn drain_events(&mut self, events: &mut Vec<CoroutineEnd>) {
        events.append(&mut self.ends);
    }

    fn resume(&mut self) {
        let mut resuming = std::mem::take(&mut self.resuming);
        std::mem::swap(&mut resuming, &mut lock(&self.woken));
        resuming.sort_unstable();
        for place @ (_, id) in resuming.drain(..) {
            let Some(coroutine) = self.running.get_mut(id) else { continue };
            let bell = coroutine.bell.get_or_insert_with(|| {
                Arc::new(Bell { place, rung: AtomicBool::new(true), woken: self.woken.clone() })
            });
            bell.rung.swap(false, Ordering::AcqRel);
            let waker = Waker::from(bell.clone());
            let future = coroutine.future.get();
            let poll = || future.as_mut().poll(&mut Context::from_waker(&waker));
            match catch_panic("a coroutine", poll) {
                Ok(Poll::Pending) => {}
                outcome => self.end(id, outcome.err()),
            }
        }
        self.resuming = resuming;
    }

    fn end(&mut self, id: RawId, error: Option<Error>) {
        if let Some(coroutine) = self.running.remove(id) {
            let error = catch_panic("a coroutine", || drop(coroutine)).err().or(error);
            self.ends.push(CoroutineEnd { coroutine: CoroutineId(id), error });
        }
    }
}

impl Default for Coroutines {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Coroutines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coroutines")
            .field("count", &self.count())
            .field("now", &self.clock.time())
            .finish()
    }
}
