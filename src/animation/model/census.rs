//! What a model knows of all its clips together, kept up as each is added or replaced.

use std::collections::HashMap;
use std::sync::Arc;

use super::clip::Clip;

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    /// For each name: the first clip that has it, and how many do.
    pub names: HashMap<Arc<str>, (usize, u64)>,
    /// For each track, how many clips set it.
    setters: Vec<u32>,
    /// How many tracks are set by any clip.
    pub tracks: u32,
}

impl Census {
    /// Counts a clip's tracks in with `1`, or out with `-1`.
    pub fn count(&mut self, clip: &Clip, change: i32) {
        for (byte, bits) in clip.packed.keyed().enumerate() {
            self.setters.resize(self.setters.len().max(8 * byte + 8), 0);
            for (bit, setters) in self.setters[8 * byte..][..8].iter_mut().enumerate() {
                *setters = setters.wrapping_add_signed(change * i32::from(bits >> bit & 1));
            }
        }
        self.tracks = self.setters.iter().map(|setters| u32::from(*setters > 0)).sum();
    }
}
