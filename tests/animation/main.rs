//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod blending;
#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod files;
mod import;
mod misuse;
mod playback;
mod reference;
mod rigs;
mod support;
