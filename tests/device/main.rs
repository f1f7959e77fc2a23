//! Playback through a real sound server. `scripts/test-device` runs these.
#![cfg(all(feature = "device", target_os = "linux"))]

#[cfg(feature = "animation")]
mod engine;
mod game;
mod playback;
mod recovery;
