//! What a very long step is allowed to cost, as when a laptop wakes.

use crate::Seconds;
pub(crate) use crate::time::LONGEST_STEP;

/// After a step longer than this, the memory that its events took is given back.
pub(crate) const HITCH: Seconds = Seconds::from_millis(10_000);
/// A step longer than this is a sleep: nobody watched it, so only its start is played out.
const SLEEP: Seconds = Seconds::from_millis(300_000);

/// How much of a step is played out. The rest of its time passes without events.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    stops: usize,
    events: usize,
}

impl Effort {
    pub fn for_step(ticks: i64) -> Self {
        match is_sleep(ticks) {
            true => Self { stops: 256, events: 32 },
            false => Self { stops: 1 << 16, events: usize::MAX },
        }
    }

    pub fn is_spent(self, stops: usize, events: usize) -> bool {
        stops >= self.stops || events >= self.events
    }
}

pub(super) fn is_sleep(ticks: i64) -> bool {
    ticks > SLEEP.ticks()
}

/// Whether a step is neither negative nor a hitch.
#[inline(always)]
pub(super) fn is_ordinary(ticks: i64) -> bool {
    (0..=HITCH.ticks()).contains(&ticks)
}
