//! Sound that follows motion, and the rest of the engine.
#![cfg(all(feature = "audio", feature = "animation"))]

#[path = "../common/mod.rs"]
mod common;
mod crowds;
mod footsteps;
mod hero;
mod model;
mod nodes;
mod plaza;
mod scripts;
mod stage;
