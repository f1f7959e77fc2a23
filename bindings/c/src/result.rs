//! Result codes, and the message that goes with the last one.

use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Write};

use foley::{ErrorKind, RejectReason, Rejections};

/// How a call went. `foley_last_error` says why it failed. Later versions may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum FoleyResult {
    /// It succeeded.
    Ok = 0,
    /// A pointer is null, text is not UTF-8, an enum is unknown, or arguments do not fit together.
    InvalidArgument = 1,
    /// The id names something that has ended or been removed, or that belongs to another owner.
    StaleId = 2,
    /// A value is NaN, infinite or out of its range.
    BadValue = 3,
    /// A buffer has too little room.
    ShortBuffer = 4,
    /// The owner is in another call, on another thread or further up this one's stack.
    Busy = 5,
    /// The program was built against a newer header than this library.
    Version = 6,
    /// A file could not be read or written.
    Io = 7,
    /// The data is cut short, damaged or breaks its format's rules.
    Malformed = 8,
    /// The data is of a kind or version that foley does not read.
    Unsupported = 9,
    /// The data needs a feature that the library was built without. The message names it.
    MissingFeature = 10,
    /// The data is past a stated limit.
    TooLarge = 11,
    /// Nothing has the name or the index that was asked for.
    NotFound = 12,
    /// More than one thing has the name that was asked for.
    Ambiguous = 13,
    /// A sound device could not be listed or opened.
    Device = 14,
    /// The work was cancelled.
    Cancelled = 15,
    /// foley has a bug. The owner that met it can only be destroyed.
    Panicked = 16,
}

impl From<ErrorKind> for FoleyResult {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Io => Self::Io,
            ErrorKind::Malformed => Self::Malformed,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::MissingFeature => Self::MissingFeature,
            ErrorKind::TooLarge => Self::TooLarge,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Ambiguous => Self::Ambiguous,
            ErrorKind::Device => Self::Device,
            ErrorKind::Cancelled => Self::Cancelled,
            ErrorKind::Panicked => Self::Panicked,
            _ => Self::InvalidArgument,
        }
    }
}

/// A code whose message has been written.
#[derive(Debug)]
pub(crate) struct Failure(pub FoleyResult);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Of a fixed size, so that failing never allocates and a thread's end has nothing to free.
#[derive(Clone, Copy)]
pub(crate) struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    const EMPTY: Self = Self { bytes: [0; 1024], len: 0 };

    pub fn new(text: fmt::Arguments<'_>) -> Self {
        let mut message = Self::EMPTY;
        // An error only says that the text was cut short.
        let _ = message.write_fmt(text);
        message
    }

    pub fn last() -> Self {
        LAST.with_borrow(|last| *last)
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.bytes.as_ptr().cast()
    }

    pub fn keep(self) {
        LAST.set(self);
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.bytes.len() - 1 - self.len);
        self.bytes[self.len..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.len += fits;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

thread_local! {
    static LAST: RefCell<Message> = const { RefCell::new(Message::EMPTY) };
}

impl Failure {
    #[cold]
    #[inline(never)]
    pub fn new(code: FoleyResult, cause: fmt::Arguments<'_>) -> Self {
        Message::new(cause).keep();
        Self(code)
    }
}

/// Makes a [`Failure`] from a code's name and a format string.
macro_rules! failure {
    ($code:ident, $($cause:tt)+) => {
        $crate::result::Failure::new($crate::result::FoleyResult::$code, format_args!($($cause)+))
    };
}
pub(crate) use failure;

impl From<foley::Error> for Failure {
    fn from(error: foley::Error) -> Self {
        Self::new(error.kind().into(), format_args!("{error}"))
    }
}

/// Fails if a tally of rejected calls has grown.
#[inline]
pub(crate) fn unchanged(before: &Rejections, after: &Rejections) -> Outcome {
    let counts =
        |it: &Rejections| [RejectReason::StaleId, RejectReason::BadValue].map(|r| it.count(r));
    match after.last().filter(|_| counts(before) != counts(after)) {
        None => Ok(()),
        Some(it) if it.reason == RejectReason::StaleId => Err(failure!(StaleId, "{it}")),
        Some(it) => Err(failure!(BadValue, "{it}")),
    }
}

/// What a look-up by id found.
#[inline]
pub(crate) fn live<T>(found: Option<T>) -> Outcome<T> {
    found.ok_or_else(|| failure!(StaleId, "an id is stale"))
}

/// What a look-up by name found.
pub(crate) fn named<T>(what: &str, name: &str, find: impl FnOnce(&str) -> Option<T>) -> Outcome<T> {
    find(name).ok_or_else(|| failure!(NotFound, "no {what} is called {name:?}"))
}

/// An item of a list.
pub(crate) fn nth<'a, T>(items: &'a [T], what: &str, index: usize) -> Outcome<&'a T> {
    let missing = || failure!(NotFound, "there is no {what} {index}, of {}", items.len());
    items.get(index).ok_or_else(missing)
}

/// Does the work for every item, and gives the last failure.
#[inline]
pub(crate) fn for_each<T>(
    items: impl Iterator<Item = T>,
    mut work: impl FnMut(T) -> Outcome,
) -> Outcome {
    let mut outcome = Ok(());
    for item in items {
        if let Err(failure) = work(item) {
            outcome = Err(failure);
        }
    }
    outcome
}

/// Why the last call that failed on this thread did so, as one line of UTF-8. It is never NULL.
///
/// Thread: any.
/// Ownership: the text is foley's, and lasts until the next call that fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn foley_last_error() -> *const c_char {
    LAST.with_borrow(Message::as_ptr)
}
