//! Sounds, sources, buses and the mixer.

mod sound;

pub use sound::api::*;
