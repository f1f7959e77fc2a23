//! Keeps an output file from harming anything: it replaces no input, and leaves no half of itself.

use std::ffi::c_int;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use foley::{Error, ErrorKind, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::terminal;

#[cfg(unix)]
const HANG_UP: Option<c_int> = Some(signal_hook::consts::SIGHUP);
#[cfg(not(unix))]
const HANG_UP: Option<c_int> = None;

/// The signal that was put off, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Ends the program if `out` is one of `inputs`, by whatever path.
pub fn refuse_to_replace(out: &Path, inputs: impl IntoIterator<Item = PathBuf>) {
    let Ok(out) = out.canonicalize() else { return };
    if let Some(input) = inputs.into_iter().find(|it| it.canonicalize().is_ok_and(|it| it == out)) {
        let input = terminal::plain(&input.to_string_lossy());
        crate::bad_usage(format!("the output would replace {input}, which is an input"));
    }
}

/// From now on Ctrl-C only fails [`check_interrupt`], so that a half-written file can be removed.
pub fn put_off_interrupts() -> Result<()> {
    // Under `nohup`, which takes the terminal away, a hang-up must stay ignored.
    let hang_up = HANG_UP.filter(|_| std::io::stderr().is_terminal());
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
    }
    Ok(())
}

pub fn check_interrupt() -> Result<()> {
    match SIGNAL.load(Ordering::Relaxed) {
        0 => Ok(()),
        _ => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
    }
}

/// Dies of the signal that was put off, if any, so that a script's loop stops too.
pub fn obey_interrupt() {
    if let signal @ 1.. = SIGNAL.load(Ordering::Relaxed) {
        let _ = signal_hook::low_level::emulate_default_handler(signal as c_int);
    }
}
