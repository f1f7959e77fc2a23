//! Sounds: decoding them, holding them and reading them out to the mixer.

pub(crate) mod route;

/// What `foley::audio` exports from here.
pub(crate) mod api {}
