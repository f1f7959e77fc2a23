//! Game time as something to `.await`.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::lock;
use crate::{GameTime, Seconds};

/// The clock that coroutines wait on. Clones share it.
///
/// A wait is counted from the call that makes it, and costs nothing until it is due.
#[derive(Clone, Debug)]
pub struct Clock(Arc<Mutex<[Dial; 3]>>);

/// What a wait is counted in.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unit {
    Ticks,
    Frames,
    FrameEnds,
}

/// A count that only goes up, and who waits for it.
#[derive(Debug, Default)]
struct Dial {
    now: i64,
    /// By when they are due. Unlike a heap, a map lets a cancelled wait leave at once.
    alarms: BTreeMap<(i64, u64), Waker>,
    alarms_made: u64,
}

impl Clock {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// The sum of every step so far.
    pub fn time(&self) -> GameTime {
        GameTime::at(Seconds::from_ticks(lock(&self.0)[Unit::Ticks as usize].now))
    }

    /// Waits for the first step by which `duration` of game time has passed.
    ///
    /// A duration of zero or less, or a NaN, waits for the next step that takes any time.
    pub fn sleep<D: Into<Seconds>>(&self, duration: D) -> impl Future<Output = ()> + Send + use<D> {
        let ticks = duration.into().ticks().max(1);
        self.alarm(Unit::Ticks, |now| now.saturating_add(ticks))
    }

    /// Waits for the first step that reaches `time`. Unlike repeated sleeps, this never drifts.
    pub fn sleep_until(&self, time: GameTime) -> impl Future<Output = ()> + Send + use<> {
        self.alarm(Unit::Ticks, |_| time.elapsed().ticks())
    }

    /// Waits for the next step.
    pub fn next_step(&self) -> impl Future<Output = ()> + Send + use<> {
        self.alarm(Unit::Frames, |now| now + 1)
    }

    /// Waits for the next end of a frame.
    pub fn end_of_frame(&self) -> impl Future<Output = ()> + Send + use<> {
        self.alarm(Unit::FrameEnds, |now| now + 1)
    }

    /// Waits until `condition` holds, asking at once and then in each step.
    pub fn until<F: FnMut() -> bool + Send>(
        &self,
        mut condition: F,
    ) -> impl Future<Output = ()> + Send + use<F> {
        let clock = self.clone();
        async move {
            while !condition() {
                clock.next_step().await;
            }
        }
    }

    /// Moves a count on, and wakes what is then due.
    pub(super) fn advance(&self, unit: Unit, by: i64) {
        let mut dials = lock(&self.0);
        let now = dials[unit as usize].now.saturating_add(by);
        dials[unit as usize].now = now;
        while let Some(alarm) = dials[unit as usize].alarms.first_entry()
            && alarm.key().0 <= now
        {
            // Another executor's waker may poll at once, so the lock is let go.
            let waker = alarm.remove();
            drop(dials);
            waker.wake();
            dials = lock(&self.0);
        }
    }

    fn alarm(&self, unit: Unit, due: impl FnOnce(i64) -> i64) -> Alarm {
        let dial = &mut lock(&self.0)[unit as usize];
        dial.alarms_made += 1;
        Alarm { clock: self.clone(), unit, key: (due(dial.now), dial.alarms_made) }
    }
}

struct Alarm {
    clock: Clock,
    unit: Unit,
    key: (i64, u64),
}

impl Future for Alarm {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let dial = &mut lock(&self.clock.0)[self.unit as usize];
        if dial.now >= self.key.0 {
            return Poll::Ready(());
        }
        dial.alarms.insert(self.key, context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let _waker = lock(&self.clock.0)[self.unit as usize].alarms.remove(&self.key);
    }
}
