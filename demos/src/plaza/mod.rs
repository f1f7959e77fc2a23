//! The plaza: a crowd with footsteps, among many sources.

pub mod cast;
#[cfg(feature = "flags")]
pub mod options;
pub mod scene;
