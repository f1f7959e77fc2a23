//! Sound and motion for game engines.
//!
//! Keep as many sound sources and characters as you like. foley mixes only the voices that matter,
//! poses only what is seen or heard, and runs both on one clock.
//!
//! | To | Start at |
//! |---|---|
//! | Have sound follow motion, with the frame ordered for you | [`Engine`] |
//! | Play sounds | [`audio::Audio`] |
//! | Animate characters and props | [`animation::Animation`] |
//! | Keep a hierarchy | [`transform::Transforms`] |
//!
//! Axes are right-handed with +Y up, quaternions are x, y, z, w, and matrices are column-major.
//! Vectors go in as anything that converts to an array, and times as anything that converts to
//! [`Seconds`]. Setters return nothing: see [`Rejections`].

// The floor serves both halves and the inspector, so a build without one leaves some of it unused.
#![cfg_attr(
    not(feature = "inspect"),
    allow(dead_code, unused_imports, unused_macros, rustdoc::broken_intra_doc_links)
)]

#[cfg(all(feature = "audio", feature = "animation"))]
mod engine;
mod error;
#[cfg(feature = "audio")]
mod events;
mod exclusive;
mod fade;
mod id;
mod math;
mod observer;
mod paths;
mod rejection;
mod simd;
mod stats;
mod time;

#[cfg(feature = "animation")]
pub mod animation;
#[cfg(feature = "audio")]
pub mod audio;
#[cfg(feature = "inspect")]
pub mod inspect;
pub mod tasks;
pub mod transform;

#[cfg(all(feature = "audio", feature = "animation"))]
pub use engine::{
    Commands, Engine, EngineConfig, EngineEvent, EngineSnapshot, EngineStats, MarkerSounds, Parts,
    Speech, TimeGroupId,
};
pub use error::{Error, ErrorKind, Result};
pub use fade::{Easing, Fade};
pub use math::Transform;
pub use rejection::{RejectReason, Rejection, Rejections};
pub use stats::Trace;
pub use time::{AudioTime, GameTime, Seconds};

/// Has the tests compile the manual's samples.
#[cfg(all(doctest, feature = "bank", feature = "animation"))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages! {
        readme: "../README.md",
        action: "../docs/action.md",
        animation: "../docs/animation.md",
        audio: "../docs/audio.md",
        banks: "../docs/banks.md",
        body: "../docs/body.md",
        controllers: "../docs/controllers.md",
        formats: "../docs/formats.md",
        frame: "../docs/frame.md",
        guide: "../docs/guide.md",
        inspector: "../docs/inspector.md",
        meshes: "../docs/meshes.md",
        mixing: "../docs/mixing.md",
        recipes: "../docs/recipes.md",
        rigs: "../docs/rigs.md",
        rooms: "../docs/rooms.md",
        sounds: "../docs/sounds.md",
    }
}
