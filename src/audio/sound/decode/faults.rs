//! What is wrong with a file, as warnings and as errors.

use crate::Error;
use crate::error::error;

const MAX_WARNINGS: usize = 16;

pub(super) fn warn(warnings: &mut Vec<String>, warning: impl Into<String>) {
    let warning = warning.into();
    if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
        warnings.push(warning);
    }
}

/// A failing reader is noticed by its cursor, so whatever else goes wrong is the file's fault.
pub(super) fn convert(error: symphonia::core::errors::Error) -> Error {
    use symphonia::core::errors::Error::{IoError, LimitError, ResetRequired, Unsupported};
    match error {
        IoError(_) => error!(Malformed, "the file is cut short"),
        Unsupported(what) => error!(Unsupported, "{what}"),
        LimitError(what) => error!(TooLarge, "{what}"),
        ResetRequired => error!(Unsupported, "only the first of its chained streams is read"),
        other => error!(Malformed, "{other}"),
    }
}
