//! The one error type of everything that loads, builds or opens.

use std::fmt;

/// A result whose error is foley's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or reader could not be read or written.
    Io,
    /// The data is cut short, damaged or breaks its format's rules.
    Malformed,
    /// The data is of a kind or version that foley does not read.
    Unsupported,
    /// The data needs a Cargo feature that is switched off. The message names it.
    MissingFeature,
    /// The data is past a stated limit.
    TooLarge,
    /// Nothing has the name or id that was asked for.
    NotFound,
    /// More than one thing has the name that was asked for.
    Ambiguous,
    /// An argument is out of range or does not fit the others.
    InvalidArgument,
    /// A sound device could not be listed or opened.
    Device,
    /// The work was cancelled, or its owner was dropped.
    Cancelled,
    /// The work panicked.
    Panicked,
}

/// A failure: its kind, its cause in words, and the file it concerns.
///
/// It displays as one line, `file: cause`.
///
/// ```
/// use foley::{Error, ErrorKind};
///
/// let error = Error::new(ErrorKind::Unsupported, "it is a picture").in_file("hero.png");
/// assert_eq!(error.file(), Some("hero.png"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    file: Option<Box<str>>,
    cause: Box<str>,
}

impl Error {
    /// Makes an error, for the game's own jobs and readers.
    pub fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, file: None, cause: cause.to_string().into() }
    }

    /// Names the file that the error concerns, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string().into());
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The path or name of the file, if the error concerns one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.iter().flat_map(|file| file.chars().chain(": ".chars()));
        // Names come from files, and must not break the line or drive a terminal.
        file.chain(self.cause.chars()).try_for_each(|c| match c.is_control() {
            true => write!(f, "{}", c.escape_default()),
            false => write!(f, "{c}"),
        })
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

/// Makes an [`Error`] from a kind's name and a format string.
macro_rules! error {
    ($kind:ident, $($cause:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($cause)+))
    };
}
pub(crate) use error;
