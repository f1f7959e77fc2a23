//! Finds the most important sources in earshot.

use glam::Vec3;

use super::index::{Cell, ClassKey, Index};
use super::rank::{Rank, Ranked, keep_best};
use super::scan::{Bar, LANES, SCAN_BLOCKS, scan};
use crate::audio::sources::listeners::Listener;
use crate::audio::sources::scene::{FLOOR, Scene};
use crate::simd::{Level, prefetch};

/// Sources are ranked in batches of this many, so that waits for their memory overlap.
const FOUND_BATCH: usize = 128;

/// Which sources a search is for.
pub(super) trait Sought {
    /// Whether to list every one-shot in earshot too, above the bar or not.
    const ONE_SHOTS: bool = false;

    fn class(&self, scene: &Scene, class: &ClassKey) -> bool;

    fn source(&mut self, _: &Scene, _: usize) -> bool {
        true
    }
}

/// How many sources to find, and how.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub index: &'a Index,
    /// Those that rank as real voices.
    pub real: &'a [u32],
    pub bar: Rank,
    pub keep: usize,
    pub now: i64,
}

#[derive(Debug)]
pub(super) struct Gatherer {
    level: Level,
    /// Counts searches, to tell which sources this one has seen.
    pass: u32,
    /// Sources below this are not gathered. It rises as better ones are found.
    pub bar: Rank,
    /// Sources that passed the scan, and wait to be ranked.
    found: Vec<u32>,
    pub gathered: Vec<Ranked>,
    pub one_shots: Vec<Ranked>,
}

impl Gatherer {
    /// With room enough that an ordinary scene never allocates.
    pub fn new() -> Self {
        Self {
            level: Level::best(),
            pass: 0,
            bar: Rank::LOWEST,
            found: Vec::with_capacity(FOUND_BATCH + SCAN_BLOCKS * LANES),
            gathered: Vec::with_capacity(4_096),
            one_shots: Vec::with_capacity(1_024),
        }
    }

    /// Gathers the best `keep` or more of the sources that rank at the bar or above.
    pub fn gather<S: Sought>(&mut self, scene: &mut Scene, search: Search, sought: &mut S) {
        self.pass = self.pass.checked_add(1).unwrap_or_else(|| {
            scene.emitters.iter_mut().for_each(|emitter| emitter.ranked_in = 0);
            1
        });
        self.bar = search.bar;
        self.gathered.clear();
        if S::ONE_SHOTS {
            self.one_shots.clear();
        }
        for index in search.real.iter().map(|&index| index as usize) {
            scene.emitters[index].ranked_in = self.pass;
            self.offer(scene, index, true, &search, sought);
        }

        let (placed, unplaced) = (scene.listeners, [Some(Listener::default())]);
        for class in search.index.classes.iter().filter(|class| class.len > 0) {
            let bus = &scene.buses[usize::from(class.key.bus)];
            let bus_gain = bus.gain;
            if bus_gain == 0.0 || bus.clock.is_paused() || !sought.class(scene, &class.key) {
                continue;
            }
            let listeners = if class.key.size.is_some() { &placed[..] } else { &unplaced };
            for listener in listeners.iter().flatten() {
                let (priority, level) = (self.bar.priority(), self.bar.audibility() / bus_gain);
                for cell in search.index.cells_near(class, listener.position, priority, level) {
                    for first in (0..cell.blocks.len()).step_by(SCAN_BLOCKS) {
                        let all = S::ONE_SHOTS && class.key.one_shots;
                        let bar =
                            bar_for(if all { Rank::LOWEST } else { self.bar }, bus_gain, cell);
                        self.scan_cell(scene, cell, first, listener.position, bar);
                        if self.found.len() >= FOUND_BATCH {
                            self.offer_found(scene, &search, sought);
                        }
                    }
                }
            }
        }
        self.offer_found(scene, &search, sought);
    }

    /// Scans a cell's blocks from `first` on, and starts fetching the sources that may rank.
    #[inline]
    fn scan_cell(&mut self, scene: &Scene, cell: &Cell, first: usize, listener: Vec3, bar: Bar) {
        let passed = scan(self.level, &cell.blocks[first..], &cell.reaches[first..], listener, bar);
        for (word, members) in
            passed.as_chunks().0.iter().zip(cell.members[first * LANES..].chunks(64))
        {
            let mut bits = u64::from_le_bytes(*word);
            while let Some(&index) = members.get(bits.trailing_zeros() as usize) {
                bits &= bits - 1;
                prefetch(scene.emitters.as_ptr().wrapping_add(index as usize).addr());
                self.found.push(index);
            }
        }
    }

    fn offer_found(&mut self, scene: &mut Scene, search: &Search, sought: &mut impl Sought) {
        // This search may have seen some already, as real voices or from another listener.
        self.found.retain(|&index| {
            std::mem::replace(&mut scene.emitters[index as usize].ranked_in, self.pass) != self.pass
        });
        for place in 0..self.found.len() {
            self.offer(scene, self.found[place] as usize, false, search, sought);
        }
        self.found.clear();
    }

    #[inline(always)]
    fn offer<S: Sought>(
        &mut self,
        scene: &Scene,
        index: usize,
        real: bool,
        search: &Search,
        sought: &mut S,
    ) {
        let Some(rank) = Rank::of(scene, index, search.now, real) else { return };
        let ranked = Ranked { rank, index: index as u32 };
        if rank >= self.bar && sought.source(scene, index) {
            self.gathered.push(ranked);
            if self.gathered.len() >= 2 * search.keep {
                self.bar = keep_best(&mut self.gathered, search.keep);
            }
        }
        if S::ONE_SHOTS && scene.emitters[index].one_shot {
            self.one_shots.push(ranked);
        }
    }
}

/// What a cell's sources must beat, before their bus's gain.
fn bar_for(rank: Rank, bus_gain: f32, cell: &Cell) -> Bar {
    let [level, floor] = [rank.audibility(), FLOOR].map(|level| (level / bus_gain).min(1e30));
    let is_narrow = level > floor && cell.top_priority <= rank.priority();
    Bar { priority: rank.priority(), level, floor, is_narrow }
}
