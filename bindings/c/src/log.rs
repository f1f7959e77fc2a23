//! The edge of every call, which stops panics and tells the host's log of failures.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use crate::arguments::User;
use crate::result::{FoleyResult, Message, Outcome, failure};

/// How much a line of the log matters.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyLogLevel {
    /// A call failed.
    Error = 0,
    /// Something was left out, and the rest went on.
    Warning = 1,
}

/// Takes a line of UTF-8, on the thread of the call that it is about. The text lasts until it returns.
pub type FoleyLogFn =
    Option<unsafe extern "C" fn(user: *mut c_void, level: FoleyLogLevel, message: *const c_char)>;

static LOG: RwLock<(FoleyLogFn, User)> = RwLock::new((None, User::NONE));

thread_local! {
    static IS_LOGGING: Cell<bool> = const { Cell::new(false) };
}

#[cold]
fn write(level: FoleyLogLevel, message: &Message) {
    if IS_LOGGING.replace(true) {
        return;
    }
    let last = Message::last();
    // Held through the call, so that `foley_set_log` waits for the log that it replaces.
    if let (Some(log), user) = &*LOG.read().unwrap_or_else(PoisonError::into_inner) {
        // SAFETY: the host gave this pair to be called so, from any thread.
        unsafe { log(user.get(), level, message.as_ptr()) }
    }
    last.keep();
    IS_LOGGING.set(false);
}

pub(crate) fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        write(FoleyLogLevel::Warning, &Message::new(format_args!("{warning}")));
    }
}

pub(crate) fn warn_of_last_failure() {
    write(FoleyLogLevel::Warning, &Message::last());
}

/// Runs a call's work, and takes no lock to report on it.
#[inline]
pub(crate) fn call_unlogged(work: impl FnOnce() -> Outcome) -> FoleyResult {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(failure!(Panicked, "foley panicked: {text}"))
    });
    outcome.map_or_else(|failure| failure.0, |()| FoleyResult::Ok)
}

/// Runs a call's work.
#[inline]
pub(crate) fn call(work: impl FnOnce() -> Outcome) -> FoleyResult {
    let result = call_unlogged(work);
    // A sound that has just ended is not worth a line.
    if !matches!(result, FoleyResult::Ok | FoleyResult::StaleId) {
        write(FoleyLogLevel::Error, &Message::last());
    }
    result
}

/// Sends the messages of calls that fail, and the warnings of loads and frames, to the host's log.
/// Stale ids are left out, and the mixer never logs. NULL stops it.
///
/// Thread: any, but not from the log itself.
/// Ownership: `user` is kept. Once this returns, the log before is not called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn foley_set_log(log: FoleyLogFn, user: *mut c_void) -> FoleyResult {
    call(|| {
        if IS_LOGGING.get() {
            return Err(failure!(Busy, "the log cannot be changed from inside itself"));
        }
        *LOG.write().unwrap_or_else(PoisonError::into_inner) = (log, User(user));
        Ok(())
    })
}
