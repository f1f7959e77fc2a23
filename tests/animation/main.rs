//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod blending;
#[path = "../common/mod.rs"]
mod common;
mod crowd;
mod files;
mod import;
mod playback;
mod rigs;
mod support;
