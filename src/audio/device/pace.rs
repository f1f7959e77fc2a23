//! What the timing of a stream's callbacks tells: whether it has run dry, and whether it blocks.

use std::time::Duration;

use web_time::Instant;

/// Notices gaps, which most hosts do not report.
pub(super) enum Gaps {
    /// When what the host has in hand, by the latency it reports, will have been played.
    ByLatency(Option<Instant>),
    /// WASAPI's latency includes what lies beyond its ring, so going by it hides every gap shorter
    /// than that. The ring is full after each callback, and a period is taken from it at a time.
    ByRing(Option<Ring>),
}

pub(super) struct Ring {
    size: Duration,
    /// The least that a callback has asked for.
    period: Duration,
    filled_at: Instant,
    callbacks: u32,
    /// How much less the device has taken than time has passed.
    lag: Duration,
}

/// A device may take a moment to get going, which is no gap.
const STARTING_CALLBACKS: u32 = 16;
/// The least that a device's clock goes in a second of the system's.
const SLOWEST_CLOCK: f64 = 0.998;

impl Ring {
    fn new(now: Instant, size: Duration) -> Self {
        Self { size, period: size, filled_at: now, callbacks: 0, lag: Duration::ZERO }
    }

    fn is_late(&mut self, now: Instant, length: Duration) -> bool {
        let waited = now - std::mem::replace(&mut self.filled_at, now);
        self.period = self.period.min(length);
        let whole_periods = (self.size.div_duration_f64(self.period) + 1e-3).floor();
        // An empty ring is no gap until the device has come for more. That is a period after its
        // last whole one, less the time that the earlier callback took to wake.
        let ran_dry = length >= self.size && waited > self.period.mul_f64(whole_periods + 0.75);

        // When what reads the ring is itself late, as Wine's often is, the ring never empties.
        self.lag = (self.lag + waited.mul_f64(SLOWEST_CLOCK)).saturating_sub(length);
        self.callbacks = self.callbacks.saturating_add(1);
        let is_starting = self.callbacks <= STARTING_CALLBACKS;
        let is_late = ran_dry || (self.lag > self.size && !is_starting);
        if is_late || is_starting {
            self.lag = Duration::ZERO;
        }
        is_late
    }
}

impl Gaps {
    /// Takes a callback that asks for sound of some `length`, and says whether it came too late.
    pub fn is_late(&mut self, now: Instant, length: Duration, latency: Duration) -> bool {
        match self {
            // Hosts that report no latency still have a second buffer in hand.
            Self::ByLatency(dry_at) => dry_at
                .replace(now + latency.max(length) + length)
                .is_some_and(|dry_at| now > dry_at),
            Self::ByRing(ring) => ring.get_or_insert(Ring::new(now, length)).is_late(now, length),
        }
    }
}

/// A real device may take this much at once, beyond its latency and a few buffers.
const HEAD_START: Duration = Duration::from_millis(500);
const WAITS_TO_BE_SURE: u32 = 8;

/// Finds out whether a device makes its thread wait. One that does not would spin a core, and race
/// the clock.
pub(super) struct Trial {
    started: Instant,
    returned_at: Instant,
    written: Duration,
    waited: Duration,
    waits: u32,
}

impl Trial {
    pub fn new(now: Instant) -> Self {
        Self {
            started: now,
            returned_at: now,
            written: Duration::ZERO,
            waited: Duration::ZERO,
            waits: 0,
        }
    }

    /// Takes the start of a callback, and says whether the device is now known to block.
    pub fn blocks(&mut self, now: Instant, length: Duration) -> bool {
        let wait = now - self.returned_at;
        self.waits = self.waits.saturating_add((wait > length / 4).into());
        (self.waited, self.written) = (self.waited + wait, self.written + length);
        self.waits >= WAITS_TO_BE_SURE && self.waited > (now - self.started) / 4
    }

    /// Whether it has taken more than any device could have played or be holding.
    pub fn is_ahead(&self, now: Instant, length: Duration, latency: Duration) -> bool {
        self.written > now - self.started + latency + 4 * length + HEAD_START
    }

    pub fn returns(&mut self, now: Instant) {
        self.returned_at = now;
    }
}
