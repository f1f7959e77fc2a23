//! The animation half, through its public API.
#![cfg(feature = "animation")]

mod agreement;
mod avatars;
mod blending;
mod body;
mod cost;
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

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;
