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
    /// How far on a second channel lies. 0 if there is none.
    second: usize,
}

impl Upcoming {
    /// Some bytes of a value.
    #[inline]
    pub fn within<T>(value: &T, bytes: std::ops::Range<usize>) -> Self {
        let (address, first) = (std::ptr::from_ref(value).addr(), bytes.start / LINE * LINE);
        Self { address: address + first, bytes: bytes.end - first, second: 0 }
    }

    /// As much again, right after some samples.
    #[inline]
    pub fn after<T>(samples: &[T]) -> Self {
        let address = samples.as_ptr_range().end.addr() - LINE;
        Self { address, bytes: size_of_val(samples) + 2 * LINE, second: 0 }
    }

    /// Also what is after a second channel's samples.
    #[inline]
    pub fn and<T>(self, samples: &[T]) -> Self {
        Self { second: Self::after(samples).address.wrapping_sub(self.address), ..self }
    }

    #[inline(always)]
    fn fetch_line(self, address: usize) {
        prefetch(address);
        if self.second != 0 {
            prefetch(address.wrapping_add(self.second));
        }
    }

    #[inline(always)]
    pub fn fetch(self) {
        for line in 0..self.bytes.div_ceil(LINE).min(MOST_LINES) {
            self.fetch_line(self.address.wrapping_add(line * LINE));
        }
    }

    /// Fetches the next part, to be called for each vector of a block. A burst of fetches fills the
    /// CPU's queue of misses and stalls it, where a trickle runs beside the arithmetic.
    #[inline(always)]
    pub fn trickle(&mut self) {
        if self.bytes > 0 {
            self.fetch_line(self.address);
            self.address = self.address.wrapping_add((self.bytes / (BLOCK / LANES)).min(LINE));
        }
    }
}
