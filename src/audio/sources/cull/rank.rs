//! How important a source is.

use crate::audio::sources::scene::{FLOOR, Scene};

/// A real voice ranks 2 dB louder than it is, so that equals do not trade places.
const HYSTERESIS: f32 = 1.26;

/// A source's priority, audibility and order of playing, packed so that the greater is the more
/// important.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Default for Rank {
    fn default() -> Self {
        Self::LOWEST
    }
}

impl Rank {
    pub const LOWEST: Self = Self::new(0, FLOOR, u32::MAX);

    pub const fn new(priority: u8, audibility: f32, order: u32) -> Self {
        Self((priority as u64) << 56 | (audibility.to_bits() as u64 >> 7) << 32 | !order as u64)
    }

    /// `None` if the source is too faint to hear.
    #[inline(always)]
    pub(in crate::audio::sources) fn of(
        scene: &Scene,
        index: usize,
        now: i64,
        real: bool,
    ) -> Option<Self> {
        let (audibility, emitter) = (scene.audibility(index, now), &scene.emitters[index]);
        let boost = if real { HYSTERESIS } else { 1.0 };
        (audibility >= FLOOR)
            .then(|| Self::new(emitter.priority, audibility * boost, emitter.order))
    }

    pub fn priority(self) -> u8 {
        (self.0 >> 56) as u8
    }

    pub fn audibility(self) -> f32 {
        f32::from_bits(((self.0 >> 32) as u32 & 0xFF_FFFF) << 7)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ranked {
    pub rank: Rank,
    pub index: u32,
}

/// Moves the best `count` of a list to its front, and gives a rank between those and the rest.
pub(super) fn put_best_first(list: &mut [Ranked], count: usize) -> Rank {
    let (_, best_cut, _) = list.select_nth_unstable_by(count, |a, b| b.rank.cmp(&a.rank));
    Rank(best_cut.rank.0 + 1)
}

/// Cuts a list down to its best `count`, and gives a rank between those and the rest.
pub(super) fn keep_best(list: &mut Vec<Ranked>, count: usize) -> Rank {
    let bar = put_best_first(list, count);
    list.truncate(count);
    bar
}
