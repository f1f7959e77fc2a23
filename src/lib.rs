//! Sound and motion for game engines.

mod error;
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

pub use error::{Error, ErrorKind, Result};
pub use math::{Easing, Transform};
pub use rejection::{Reason, Rejection, Rejections};
pub use time::{AudioTime, GameTime, Seconds};
