//! The mixer's inner loops.
//!
//! Each output sample is a pure function of its frame number, whichever lane it falls in. Loops
//! run in whole vectors, so slices are [`padded`] and what lies past the wanted frames is junk.

mod filter;
mod fir;
mod mix;
mod resample;
mod shuffle;
mod sinc;
#[cfg(test)]
mod tests;

pub(crate) use filter::{FilterLanes, LEAST_HIGH_PASS, filter_across};
pub(crate) use fir::{FIR_STRIDE, Fir, add_filtered};
pub(crate) use mix::{Gain, add_panned, add_scaled, apply_ramp, measure, sum_pair, widen};
pub use resample::Quality;
pub(crate) use resample::{Cursor, Kernel, Resampler};
pub(crate) use shuffle::{load_across, store_across};

use super::format::LANES;

/// A number of frames, rounded up to whole vectors.
#[inline]
pub(crate) fn padded(frames: usize) -> usize {
    frames.next_multiple_of(LANES)
}
