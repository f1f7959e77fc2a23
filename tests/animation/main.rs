//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod agreement;
mod avatars;
mod blending;
mod body;
#[path = "../common/mod.rs"]
mod common;
mod cost;
mod course;
mod crowd;
mod disguise;
mod files;
mod formats;
mod gameplay;
mod generated;
mod hero;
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
mod schema;
mod support;
mod together;
