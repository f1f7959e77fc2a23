//! Sound that follows motion, and the rest of the engine.
#![cfg(all(feature = "audio", feature = "animation"))]

mod crowds;
mod footsteps;
mod hero;
#[cfg(feature = "bank")]
mod manual;
mod model;
mod nodes;
mod plaza;
mod scripts;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;
