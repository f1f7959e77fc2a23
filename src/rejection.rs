//! The one rule for setters: a bad call changes nothing and is recorded.

use std::fmt;

/// Why a call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RejectReason {
    /// The id names something that has ended or been removed, or that belongs to another owner.
    StaleId,
    /// A value is NaN, infinite or out of its range.
    BadValue,
}

/// One call that changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The method's name, such as `"set_volume"`.
    pub call: &'static str,
    /// What was wrong.
    pub reason: RejectReason,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            RejectReason::StaleId => write!(f, "{} was given a stale id", self.call),
            RejectReason::BadValue => write!(f, "{} was given a value out of range", self.call),
        }
    }
}

/// A tally of the calls that changed nothing.
///
/// Setters return nothing, because a sound that has just ended is no error, and because a call
/// queued from another thread has nobody to answer. Given a stale id, a NaN or a value out of
/// range, a setter leaves everything as it was and is counted here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rejections {
    stale_ids: u64,
    bad_values: u64,
    last: Option<Rejection>,
}

impl Rejections {
    /// How many calls were rejected for `reason` since the start.
    pub fn count(&self, reason: RejectReason) -> u64 {
        match reason {
            RejectReason::StaleId => self.stale_ids,
            RejectReason::BadValue => self.bad_values,
        }
    }

    /// The latest rejected call.
    pub fn last(&self) -> Option<Rejection> {
        self.last
    }

    #[cold]
    pub(crate) fn record(&mut self, call: &'static str, reason: RejectReason) {
        match reason {
            RejectReason::StaleId => self.stale_ids += 1,
            RejectReason::BadValue => self.bad_values += 1,
        }
        self.last = Some(Rejection { call, reason });
    }

    /// Passes `valid` through, recording a bad value when it is false.
    #[inline]
    pub(crate) fn valid(&mut self, call: &'static str, valid: bool) -> bool {
        if !valid {
            self.record(call, RejectReason::BadValue);
        }
        valid
    }

    /// Passes a look-up through, recording a stale id when it found nothing.
    #[inline]
    pub(crate) fn found<T>(&mut self, call: &'static str, found: Option<T>) -> Option<T> {
        if found.is_none() {
            self.record(call, RejectReason::StaleId);
        }
        found
    }
}
