//! Sounds: decoding them, holding them and reading them out to the mixer.
//!
//! The files depend one way: plain data (`bounds`, `layout`, `policy`, `content`), then what reads
//! it (`stream`, `tape`), then `load` and the `handle`, and last what builds a sound (`options`,
//! `constructors`, `feed`).

mod adpcm;
mod ambisonics;
mod bounds;
mod constructors;
mod content;
mod decode;
mod envelope;
mod feed;
mod generator;
mod handle;
mod layout;
mod load;
mod loaders;
mod loudness;
mod options;
mod origin;
mod policy;
mod ring;
pub(crate) mod route;
mod stream;
mod tape;
#[cfg(test)]
mod tests;

// The lock-free files take their atomics from here, so that tests/loom can give them loom's.
use std::sync::atomic;

pub(crate) use ambisonics::Pattern;
pub(crate) use bounds::MAX_READ;
pub(crate) use content::Content;
pub(crate) use handle::{Status, WeakSound, content_changes};
pub(crate) use layout::{Layout, Speaker};
pub(crate) use loaders::Loaders;
pub(crate) use loudness::LoudnessMeter;
pub(crate) use tape::{Samples, Tape};

/// What `foley::audio` exports from here.
pub(crate) mod api {
    pub use super::ambisonics::Ambisonics;
    pub use super::feed::{Feed, FeedOptions};
    pub use super::generator::{Generator, GeneratorBlock};
    pub use super::handle::Sound;
    pub use super::loudness::Loudness;
    pub use super::options::SoundOptions;
    pub use super::policy::LoadMode;
}
