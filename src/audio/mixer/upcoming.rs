//! Fetching a voice's memory while those before it are mixed.
//!
//! With many voices, neither they nor their sounds stay in cache from one block to the next.

use super::format::{BLOCK, LANES};
use crate::simd::prefetch;

const LINE: usize = 64;
/// The hardware takes over from here.
const MOST_LINES: usize = 24;

/// Memory that is about to be read. It is only a hint, and need not be valid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Upcoming {
    address: usize,
    bytes: usize,
}

impl Upcoming {
    /// The start of a value.
    #[inline]
    pub fn start_of<T>(value: &T, bytes: usize) -> Self {
        Self { address: std::ptr::from_ref(value).addr(), bytes }
    }

    /// As much again, right after some samples.
    #[inline]
    pub fn after<T>(samples: &[T]) -> Self {
        Self {
            address: samples.as_ptr_range().end.addr() - LINE,
            bytes: size_of_val(samples) + 2 * LINE,
        }
    }

    #[inline(always)]
    pub fn fetch(self) {
        for line in 0..self.bytes.div_ceil(LINE).min(MOST_LINES) {
            prefetch(self.address.wrapping_add(line * LINE));
        }
    }

    /// Fetches the next part, to be called for each vector of a block. A burst of fetches fills the
    /// CPU's queue of misses and stalls it, where a trickle runs beside the arithmetic.
    #[inline(always)]
    pub fn trickle(&mut self) {
        if self.bytes > 0 {
            prefetch(self.address);
            self.address = self.address.wrapping_add((self.bytes / (BLOCK / LANES)).min(LINE));
        }
    }
}
