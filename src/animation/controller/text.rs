//! Words of a controller that remember where they stand, so that an error can give the line.

use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::Error;

/// A name or a condition, with the byte of the file where it stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Text {
    pub text: String,
    pub at: Option<usize>,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), at: None }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Spanned::<String>::deserialize(deserializer).map(Self::from)
    }
}

impl From<Spanned<String>> for Text {
    fn from(text: Spanned<String>) -> Self {
        Self { at: Some(text.span().start), text: text.into_inner() }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// Puts the line of the byte `at` before an error.
pub(super) fn on_line(source: &[u8], at: Option<usize>, cause: Error) -> Error {
    let Some(before) = at.and_then(|at| source.get(..at)) else { return cause };
    let line = 1 + before.iter().filter(|byte| **byte == b'\n').count();
    Error::new(cause.kind(), format_args!("line {line}: {cause}"))
}
