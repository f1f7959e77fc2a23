//! foley's sound and character animation in Bevy.
//!
//! Add [`FoleyPlugin`], and spawn entities with these components:
//!
//! | To | Use |
//! |---|---|
//! | Play a sound or a bank's event | [`Emitter`], with an [`ActiveBank`] for events |
//! | Hear placed sounds | [`Listener`] |
//! | Animate a glTF scene | [`Character`], and steer it through its [`Animator`] |
//! | Hang something on a joint | [`Socket`] |
//! | Shape sound with walls and doors | [`Room`] and [`Portal`] |
//! | Vary a bank's events | [`Parameters`] and [`GlobalParameters`] |
//!
//! What happens to them comes as [`events`] for observers. The resource [`Foley`] is the engine
//! itself, for everything else that [`foley`] can do.

mod animator;
mod assets;
mod bank;
mod character;
mod clock;
mod convert;
mod cue;
mod dispatch;
mod emitter;
mod engine;
pub mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
mod listener;
mod plugin;
mod posing;
mod rooms;
mod scene;

pub use animator::Animator;
pub use assets::{Bank, BankSettings, Controller, Model, Sound};
pub use bank::{ActiveBank, GlobalParameters, ParameterValue, Parameters};
pub use character::Character;
pub use cue::Cue;
pub use emitter::{Emitter, OnEnd, Source};
pub use engine::{Foley, OfflineMixer};
pub use foley;
#[cfg(feature = "gizmos")]
pub use gizmos::FoleyGizmos;
pub use listener::Listener;
pub use plugin::{FoleyPlugin, FoleySystems};
pub use rooms::{Portal, Room};
pub use scene::Socket;

/// What most games use.
pub mod prelude {
    #[cfg(feature = "gizmos")]
    pub use crate::FoleyGizmos;
    pub use crate::events::*;
    pub use crate::{
        ActiveBank, Animator, Character, Cue, Emitter, Foley, FoleyPlugin, GlobalParameters,
        Listener, OnEnd, Parameters, Portal, Room, Socket,
    };
}
