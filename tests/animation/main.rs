//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod agreement;
mod avatars;
mod blending;
#[path = "../common/mod.rs"]
mod common;
mod cost;
mod crowd;
mod disguise;
mod files;
mod formats;
mod generated;
mod ik;
mod import;
mod inertia;
mod meshes;
mod misuse;
mod odd_models;
mod playback;
mod properties;
mod reference;
mod reload;
mod retarget;
mod rigs;
mod support;
mod together;
