//! Effects for buses: the built-in ones, and the trait for the game's own.

mod block;
mod convolver;
mod delay;
mod dynamics;
mod filter;
mod param;
mod parts;
mod reverb;
mod section;

pub use block::Block;
pub use convolver::{Convolver, Response};
pub use delay::Delay;
pub use dynamics::{Compressor, Ducker};
pub use filter::{Equalizer, Filter};
pub use param::{EffectParam, ParamSpec};
pub use reverb::Reverb;

use super::Format;
use crate::Seconds;

/// Something that changes the sound of a bus.
///
/// # The real-time rules
/// [`process`](Self::process), [`reset`](Self::reset) and [`tail`](Self::tail) run on the mixer's
/// thread. They must not allocate, free, lock, block or do input or output. An effect is prepared
/// and dropped on the game's thread.
///
/// An effect that panics is bypassed from then on. One that leaves a NaN or an infinity in the
/// block has that block silenced, and is reset. Both are counted in the statistics.
///
/// ```
/// use foley::audio::effect::{Block, Effect};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// struct Overdrive;
///
/// impl Effect for Overdrive {
///     fn process(&mut self, block: &mut Block<'_>) {
///         block.channels_mut().flatten().for_each(|sample| *sample = (*sample * 4.0).tanh());
///     }
/// }
///
/// audio.add_effect(audio.master(), Overdrive)?;
/// # Ok::<(), foley::Error>(())
/// ```
pub trait Effect: Send + 'static {
    /// The parameters, with their starting values. `EffectParam::new(n)` names the `n`th.
    fn params(&self) -> Vec<ParamSpec> {
        Vec::new()
    }

    /// What the inspector calls it. The default is the name of its type.
    fn effect_name(&self) -> &'static str {
        let name = std::any::type_name::<Self>();
        name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(name)
    }

    /// Called once, before any block. This is the place to allocate.
    fn prepare(&mut self, format: Format) {
        let _ = format;
    }

    /// Changes 1 to 256 frames in place. Where the blocks are cut should not change the result.
    fn process(&mut self, block: &mut Block<'_>);

    /// Forgets all past input. Called when the bus falls asleep, and after a fault.
    fn reset(&mut self) {}

    /// For how long there may still be output after the input falls silent. When the tails of its
    /// effects have passed, a silent bus sleeps and costs nothing.
    fn tail(&self) -> Seconds {
        Seconds::ZERO
    }
}
