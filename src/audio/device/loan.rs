//! What a stream's callback and the supervisor share.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use crate::audio::{Format, Mixer};

/// The faults of all streams so far. Being counters, they cannot overflow with a flood of errors.
#[derive(Debug, Default)]
pub(super) struct Vitals {
    pub gaps: AtomicU64,
    pub reported_underruns: AtomicU64,
    pub errors: AtomicU64,
}

/// The mixer, on loan to one stream. The supervisor takes it back itself, because on the web a
/// callback is never dropped.
#[cfg_attr(not(any(feature = "device", test)), allow(dead_code))]
pub(super) struct Loan {
    /// Only ever tried, so nobody waits for it or has to wake anybody.
    mixer: Mutex<Option<Box<Mixer>>>,
    pub format: Format,
    pub vitals: Arc<Vitals>,
    pub callbacks: AtomicU64,
    /// How long the latest callback's sound lasts, its latency included.
    pub buffered_millis: AtomicU64,
    /// The host has said that the device is no more.
    pub dead: AtomicBool,
    /// The host has said that the stream must be made anew.
    pub invalidated: AtomicBool,
    /// The stream is about to be closed, and should fade out.
    pub closing: AtomicBool,
}

impl Loan {
    /// The mixer is put in later, when the stream is ready for it.
    pub fn new(format: Format, vitals: Arc<Vitals>) -> Arc<Self> {
        let loan = Arc::new(Self {
            mixer: Mutex::new(None),
            format,
            vitals,
            callbacks: 0.into(),
            buffered_millis: 0.into(),
            dead: false.into(),
            invalidated: false.into(),
            closing: false.into(),
        });
        // On some platforms a mutex allocates when it is first locked.
        drop(loan.mixer());
        loan
    }

    /// The mixer's place, unless the other side is there now.
    pub fn mixer(&self) -> Option<MutexGuard<'_, Option<Box<Mixer>>>> {
        match self.mixer.try_lock() {
            Ok(place) => Some(place),
            Err(TryLockError::Poisoned(place)) => Some(place.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}
