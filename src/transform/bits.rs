//! A set of small numbers.

#[derive(Clone, Debug, Default)]
pub(super) struct Bits(pub Vec<u64>);

impl Bits {
    #[inline]
    pub fn get(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, bit: usize) {
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    /// Returns whether the bit was set.
    pub fn replace(&mut self, bit: usize, value: bool) -> bool {
        let was = self.get(bit);
        self.0[bit / 64] ^= u64::from(was != value) << (bit % 64);
        was
    }

    /// Makes room for the numbers below `len`.
    pub fn fit(&mut self, len: usize) {
        if self.0.len() * 64 < len {
            self.0.resize(len.div_ceil(64), 0);
        }
    }

    /// Empties the set, lowest number first.
    pub fn drain(&mut self, mut visit: impl FnMut(usize)) {
        for (index, word) in self.0.iter_mut().enumerate() {
            while *word != 0 {
                visit(index * 64 + word.trailing_zeros() as usize);
                *word &= *word - 1;
            }
        }
    }
}
