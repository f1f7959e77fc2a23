//! Rooms, portals, geometry, convolution and ambisonic beds, through an offline mixer.
#![cfg(feature = "audio")]

mod bad_calls;
mod beds;
mod convolution;
mod geometry;
mod portals;
mod programs;
mod reverbs;
mod support;
mod voices;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;
