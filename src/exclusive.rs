//! Makes a `Send` value `Sync` by lending it only mutably.

use std::sync::{Mutex, PoisonError};

/// The mutex is never locked: it is only the safe way to say so.
#[derive(Debug, Default)]
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    #[inline]
    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
