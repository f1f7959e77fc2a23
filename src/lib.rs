//! Sound and motion for game engines.

#[cfg(all(feature = "audio", feature = "animation"))]
mod engine;
mod error;
#[cfg(feature = "audio")]
mod events;
#[cfg(feature = "audio")]
mod exclusive;
mod id;
mod math;
mod rejection;
mod simd;
mod time;

#[cfg(feature = "animation")]
pub mod animation;
#[cfg(feature = "audio")]
pub mod audio;
pub mod stats;
pub mod tasks;
pub mod transform;

#[cfg(all(feature = "audio", feature = "animation"))]
pub use engine::{
    Commands, Config, Engine, EngineSnapshot, EngineStats, Event, MarkerSounds, Parts, TimeGroupId,
};
pub use error::{Error, ErrorKind, Result};
pub use math::{Easing, Transform};
pub use rejection::{Reason, Rejection, Rejections};
pub use time::{AudioTime, GameTime, Seconds};
