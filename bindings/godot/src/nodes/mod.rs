//! The nodes that a game puts in its scenes.
//!
//! All are tool classes, so that the editor can ask for their warnings. It has no stage, so they
//! do nothing else there.

mod bank_loader;
mod character;
mod emitter;
mod ground;
mod listener;
mod model_scene;
mod portal;
mod room;
mod signals;

pub use bank_loader::FoleyBankLoader;
pub use character::FoleyCharacter;
pub use listener::FoleyListener;
pub use portal::FoleyPortal;
pub use signals::{emit_animation_signal, emit_audio_signal};
