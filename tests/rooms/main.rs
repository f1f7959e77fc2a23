//! Rooms, portals, geometry, convolution and ambisonic beds, through an offline mixer.
#![cfg(feature = "audio")]

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, unused_imports, reason = "it is the other audio tests' too")]
#[path = "../audio/rig.rs"]
mod rig;

mod bad_calls;
mod beds;
mod convolution;
mod geometry;
mod portals;
mod programs;
mod reverbs;
mod support;
mod voices;
