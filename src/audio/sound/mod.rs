//! Sounds: decoding them, holding them and reading them out to the mixer.

mod adpcm;
mod content;
mod decode;
mod envelope;
mod feed;
mod generator;
mod handle;
mod layout;
mod load;
mod loaders;
mod options;
mod origin;
mod ring;
pub(crate) mod route;
mod stream;
mod tape;
#[cfg(test)]
mod tests;

// The lock-free files take their atomics from here, so that tests/loom can give them loom's.
use std::sync::atomic;

pub(crate) use content::Content;
pub(crate) use handle::{Status, WeakSound, content_changes};
pub(crate) use layout::{Layout, Speaker};
pub(crate) use loaders::Loaders;
pub(crate) use tape::{Samples, Tape};

/// The most channels that a sound can have.
pub(crate) const MAX_CHANNELS: usize = 8;

/// How far a read may reach back behind the one before it.
const HISTORY: i64 = 512;

/// The most frames in one read.
pub(crate) const MAX_READ: usize = 4096;

/// What `foley::audio` exports from here.
pub(crate) mod api {
    pub use super::feed::{Feed, FeedOptions};
    pub use super::generator::{Generator, GeneratorBlock};
    pub use super::handle::Sound;
    pub use super::options::{LoadMode, SoundOptions};
}

fn check_channels(channels: usize) -> crate::Result<()> {
    match channels > MAX_CHANNELS {
        true => {
            Err(crate::error::error!(TooLarge, "{channels} channels; the most is {MAX_CHANNELS}"))
        }
        false => Ok(()),
    }
}

/// Far past any real overload, yet small enough that sums and squares of samples stay finite.
const MAX_SAMPLE: f32 = 1e6;

/// Makes a sample safe to mix.
#[inline]
fn sanitise(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-MAX_SAMPLE, MAX_SAMPLE) } else { 0.0 }
}
