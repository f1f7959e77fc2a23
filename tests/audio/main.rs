//! Sources, voices, buses and the mixer, through the public API.
#![cfg(feature = "audio")]

mod bad_calls;
mod banks;
mod binaural;
mod buses;
mod clicks;
mod clocks;
mod culling;
mod dressing;
mod effects;
mod playback;
mod quality;
mod rationing;
mod real_time;
mod reverb;
mod smoothness;
mod space;
mod timing;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;
