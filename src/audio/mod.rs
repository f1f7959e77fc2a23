//! Sounds, sources, buses and the mixer.
//!
//! A [`Sound`] is loaded once. Playing it, as a [`Cue`] says, makes a *source*, and there can be a
//! million of those. Each frame [`Audio`] ranks the ones in earshot as *virtual voices*, and has
//! the [`Mixer`] play the most important of them as *real voices*.

#[cfg(feature = "bank")]
pub mod bank;
mod buses;
mod cadence;
mod clock;
mod config;
mod control;
mod device;
pub mod effect;
mod event;
mod head;
mod mixer;
pub mod rooms;
mod sound;
mod sources;
mod tempo;
mod units;
mod wav;

pub use buses::{BusId, EffectId, Preset, PresetId};
pub use config::AudioConfig;
pub(crate) use control::probe;
pub use control::{Audio, AudioStats, Meter};
pub use device::Device;
pub use event::{AudioEvent, BankId, EndReason};
pub use head::Head;
pub use mixer::Mixer;
pub use mixer::format::Format;
pub use mixer::kernels::Quality;
pub use sound::api::*;
pub(crate) use sources::listeners::MAX_LISTENERS;
pub use sources::{Cone, Cue, Falloff, Inaudible, Late, Limit, SourceId, SourceState, Steal};
pub use tempo::Tempo;
pub use units::gain_from_db;
pub(crate) use units::is_speed;
pub use wav::WavWriter;
