//! Sources, voices, buses and the mixer, through the public API.
#![cfg(feature = "audio")]

mod bad_calls;
mod banks;
mod binaural;
mod buses;
mod clicks;
mod clocks;
#[path = "../common/mod.rs"]
mod common;
mod culling;
mod dressing;
mod effects;
mod playback;
mod quality;
mod rationing;
mod real_time;
mod reverb;
mod rig;
mod smoothness;
mod space;
mod timing;
