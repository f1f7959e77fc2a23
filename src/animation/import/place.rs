//! Errors that say where in a file they are.

use crate::{Error, ErrorKind};

/// Says where in the file something went wrong. A bad argument here is the file's fault.
pub(super) fn within(place: std::fmt::Arguments<'_>, cause: Error) -> Error {
    let kind = Some(cause.kind()).filter(|kind| *kind != ErrorKind::InvalidArgument);
    Error::new(kind.unwrap_or(ErrorKind::Malformed), format_args!("{place}: {cause}"))
}
