//! Sound as data: events, music and the mix, in TOML files that a designer edits.
//!
//! The game names an event, and the bank says what that sounds like.
//!
//! ```no_run
//! use foley::audio::bank::Bank;
//! use foley::audio::{Audio, AudioConfig, Cue};
//!
//! let mut audio = Audio::new(AudioConfig::default())?;
//! audio.add_bank(&Bank::load("level.toml")?);
//! audio.set_parameter("surface", "grass");
//! audio.play(Cue::event("footstep").at([0.0, 0.0, -2.0]));
//! # Ok::<(), foley::Error>(())
//! ```

mod calls;
mod effects;
mod files;
mod floor_plan;
mod handle;
mod house;
mod mix;
mod options;
mod parameters;
mod plan;
mod play;
mod queues;
mod read;
mod shelf;
mod studio;
mod value;
mod watch;

pub use handle::{Bank, ParameterInfo};
pub use options::BankOptions;
pub use parameters::ParameterValue;
pub(crate) use plan::key as name_key;
pub use value::{Table, Value};
