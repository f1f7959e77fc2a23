//! A page that shows the running game: why each sound is or is not heard, the mix, and what moves
//! each character, on one timeline.
//!
//! ```no_run
//! use foley::inspect::InspectOptions;
//! use foley::{Engine, EngineConfig};
//!
//! let mut engine = Engine::new(EngineConfig::default())?;
//! engine.inspect(InspectOptions::default())?;
//! # Ok::<(), foley::Error>(())
//! ```
//!
//! The game's thread takes a small sample of each frame, and hands it on without waiting. A thread
//! of the inspector's keeps the last minute, and others answer the page.

mod capture;
mod edits;
mod handle;
mod host;
mod http;
mod motion;
mod recorder;
mod recording;
mod routes;
mod session;
mod sound;
mod wire;

pub use capture::{Capture, CaptureSummary};
pub use handle::{InspectOptions, Inspector};
