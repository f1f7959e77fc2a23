//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod agreement;
mod blending;
#[path = "../common/mod.rs"]
mod common;
mod cost;
mod crowd;
mod files;
mod generated;
mod ik;
mod import;
mod inertia;
mod misuse;
mod playback;
mod properties;
mod reference;
mod reload;
mod rigs;
mod support;
