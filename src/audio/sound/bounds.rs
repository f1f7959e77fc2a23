//! The bounds that every sound keeps to.

use crate::Result;
use crate::error::error;

/// The most channels that a sound can have.
pub(super) const MAX_CHANNELS: usize = 8;

/// How far a read may reach back behind the one before it.
pub(super) const HISTORY: i64 = 512;

/// The most frames in one read.
pub(crate) const MAX_READ: usize = 4096;

pub(super) fn check_channels(channels: usize) -> Result<()> {
    match channels > MAX_CHANNELS {
        true => Err(error!(TooLarge, "{channels} channels; the most is {MAX_CHANNELS}")),
        false => Ok(()),
    }
}

/// Far past any real overload, yet small enough that sums and squares of samples stay finite.
const MAX_SAMPLE: f32 = 1e6;

/// Makes a sample safe to mix.
#[inline]
pub(super) fn sanitise(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-MAX_SAMPLE, MAX_SAMPLE) } else { 0.0 }
}
