//! Sources, voices, buses and the mixer, through the public API.
#![cfg(feature = "audio")]

mod buses;
mod clicks;
#[path = "../common/mod.rs"]
mod common;
mod culling;
mod playback;
mod quality;
mod real_time;
mod rig;
mod space;
mod timing;
