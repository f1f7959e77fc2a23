//! Says what went wrong in Godot's log, once.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

/// Past this many different messages, old ones may be said again.
const MOST_REMEMBERED: usize = 1_024;

static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Logs an error, unless the same one has been logged since a file last changed.
pub fn complain(problem: impl Display) {
    let message = format!("foley: {problem}");
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if said.len() >= MOST_REMEMBERED {
        said.clear();
    }
    if said.insert(message.clone()) {
        // A script's logger may call back into the add-on.
        drop(said);
        godot_error!("{message}");
    }
}

/// The value, or else `None` and a complaint.
pub fn checked<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(complain).ok()
}

pub fn forget() {
    SAID.lock().unwrap_or_else(PoisonError::into_inner).clear();
}
