//! Ranks the sources in earshot, and chooses the virtual and the real voices.

use glam::Vec3;

use super::Sources;
use super::index::Cell;
use super::listeners::Listener;
use super::scan::{Bar, LANES, SCAN_BLOCKS, scan};
use super::source::Emitter;
use crate::audio::EndReason;
use crate::simd::prefetch;

/// A source fainter than this, -100 dB, is not heard.
pub(super) const FLOOR: f32 = 1e-5;
/// A real voice ranks 2 dB louder than it is, so that equals do not trade places.
const HYSTERESIS: f32 = 1.26;
/// Scheduled sources that start within this time compete for a voice by rank, and not by turn.
const SOON_MILLIS: u32 = 150;
/// Sources are ranked in batches of this many, so that waits for their memory overlap.
const FOUND_BATCH: usize = 128;

/// A source's priority, audibility and index, packed so that the greater is the more important.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    const LOWEST: Self = Self::new(0, FLOOR, u32::MAX as usize);

    const fn new(priority: u8, audibility: f32, index: usize) -> Self {
        Self(
            (priority as u64) << 56
                | (audibility.to_bits() as u64 >> 7) << 32
                | !(index as u32) as u64,
        )
    }

    fn priority(self) -> u8 {
        (self.0 >> 56) as u8
    }

    fn audibility(self) -> f32 {
        f32::from_bits(((self.0 >> 32) as u32 & 0xFF_FFFF) << 7)
    }

    fn index(self) -> usize {
        !(self.0 as u32) as usize
    }

    /// What a cell's sources must beat, before their bus's gain.
    fn as_bar(self, bus_gain: f32, cell: &Cell) -> Bar {
        let [level, floor] = [self.audibility(), FLOOR].map(|level| (level / bus_gain).min(1e30));
        let is_narrow = level > floor && cell.top_priority <= self.priority();
        Bar { priority: self.priority(), level, floor, is_narrow }
    }

    fn of(self, index: usize) -> Self {
        Self::new(self.priority(), self.audibility(), index)
    }
}

/// The cull's results, and its buffers.
#[derive(Debug, Default)]
pub(super) struct Ranking {
    /// Counts passes, to tell which sources this one has seen.
    pub pass: u32,
    /// Sources below this are not gathered. It rises as better ones are found.
    bar: Rank,
    /// Where the next frame's bar starts: a little below this frame's last virtual voice.
    seed: Rank,
    /// The last virtual voice, if the cap was reached.
    pub cutoff: Rank,
    /// Sources that passed the scan, and wait to be ranked.
    found: Vec<u32>,
    gathered: Vec<Rank>,
    /// The one-shots in earshot, above the bar or not.
    one_shots: Vec<Rank>,
    /// Scheduled sources, each with how far off its start is.
    waiting: Vec<(i64, std::cmp::Reverse<Rank>)>,
    /// The sources that are to have a real voice.
    pub chosen: Vec<u32>,
    pub voices_on_bus: Vec<usize>,
    pub virtual_voices: usize,
    pub real_voices: usize,
}

impl Default for Rank {
    fn default() -> Self {
        Self::LOWEST
    }
}

impl Ranking {
    /// With room enough that an ordinary scene never allocates.
    pub fn new() -> Self {
        Self {
            found: Vec::with_capacity(FOUND_BATCH + SCAN_BLOCKS * LANES),
            gathered: Vec::with_capacity(4_096),
            one_shots: Vec::with_capacity(1_024),
            waiting: Vec::with_capacity(512),
            chosen: Vec::with_capacity(512),
            ..Self::default()
        }
    }

    /// Drops the found sources that this pass has seen, as real voices or from another listener.
    fn claim_found(&mut self, emitters: &mut [Emitter]) {
        self.found.retain(|&index| {
            std::mem::replace(&mut emitters[index as usize].ranked_in, self.pass) != self.pass
        });
    }

    #[inline]
    fn gather(&mut self, rank: Rank, keep: usize) {
        if rank >= self.bar {
            self.gathered.push(rank);
            if self.gathered.len() >= 2 * keep {
                self.bar = keep_best(&mut self.gathered, keep);
            }
        }
    }
}

/// Cuts a list down to its best `count`, and gives a rank between those and the rest.
fn keep_best(ranks: &mut Vec<Rank>, count: usize) -> Rank {
    let (_, best_cut, _) = ranks.select_nth_unstable_by(count, |a, b| b.cmp(a));
    let bar = Rank(best_cut.0 + 1);
    ranks.truncate(count);
    bar
}

impl Sources {
    /// The listener that hears a placed source best, with the gain of distance and cone.
    #[inline(always)]
    pub(super) fn hear(&self, index: usize) -> Option<(&Listener, f32)> {
        let emitter = &self.emitters[index];
        let mut best = None;
        for listener in self.listeners.iter().flatten() {
            let offset = listener.position - emitter.position;
            let mut gain = emitter.falloff.gain_at(offset.length());
            if emitter.intricate {
                gain *= self.all[index].shaping.cone_gain(offset);
            }
            if best.is_none_or(|(_, loudest)| gain > loudest) {
                best = Some((listener, gain));
            }
        }
        best
    }

    /// About how loud a source is at the output, as a share of full scale.
    #[inline(always)]
    pub fn audibility(&self, index: usize, now: i64) -> f32 {
        let emitter = &self.emitters[index];
        let mut level = emitter.loudness * self.buses[usize::from(emitter.bus)].gain;
        if emitter.placed {
            level *= self.hear(index).map_or(0.0, |(_, gain)| gain);
        }
        if emitter.intricate {
            let source = &self.all[index];
            let volume = source.volume.peak_from(source.local(now));
            level *= (volume / source.ranked_volume.max(f32::MIN_POSITIVE)).min(1.0)
                * source.stop.at(now);
        }
        level
    }

    /// `None` if the source is too faint to hear.
    #[inline(always)]
    pub(super) fn rank(&self, index: usize, now: i64, real: bool) -> Option<Rank> {
        let audibility = self.audibility(index, now) * if real { HYSTERESIS } else { 1.0 };
        (audibility >= FLOOR).then(|| Rank::new(self.emitters[index].priority, audibility, index))
    }

    /// Every member of a group ranks as its best one does.
    fn rank_in_group(&self, index: usize, now: i64) -> Option<Rank> {
        let source = &self.all[index];
        let Some(group) = self.group(source.group) else {
            return self.rank(index, now, source.voice.is_some());
        };
        let members = group
            .members
            .iter()
            .map(|&member| member as usize)
            .filter(|&member| self.can_sound(member));
        let best = members
            .filter_map(|member| self.rank(member, now, self.all[member].voice.is_some()))
            .max();
        best.filter(|_| {
            self.can_sound(index)
                && (source.voice.is_some() || !self.group_is_loading(source.group))
        })
        .map(|best| best.of(index))
    }

    pub(super) fn cull(&mut self, now: i64) {
        let mut ranking = std::mem::take(&mut self.ranking);
        let cap = self.virtual_cap;
        // Keeping a few more than the cap shows where to set the next frame's bar.
        let keep = cap + cap / 8 + 8;
        let seed = ranking.seed;
        self.gather(&mut ranking, seed, keep, now);
        if ranking.gathered.len() < cap && seed > Rank::LOWEST {
            self.gather(&mut ranking, Rank::LOWEST, keep, now);
        }
        ranking.seed = match ranking.gathered.len() {
            count if count > keep => keep_best(&mut ranking.gathered, keep),
            count if count < cap => Rank::LOWEST,
            _ => Rank::new(
                ranking.bar.priority(),
                (ranking.bar.audibility() * 0.99).max(FLOOR),
                u32::MAX as usize,
            ),
        };
        ranking.cutoff = if ranking.gathered.len() > cap {
            keep_best(&mut ranking.gathered, cap)
        } else {
            ranking.bar
        };
        ranking.virtual_voices = ranking.gathered.len();

        self.choose_real(&mut ranking);
        let weakest =
            ranking.gathered.iter().min().filter(|_| ranking.gathered.len() >= self.real_cap);
        let weakest = weakest.copied().unwrap_or(Rank::LOWEST);
        self.choose_scheduled(&mut ranking, weakest, now);
        self.keep_groups_whole(&mut ranking, now);

        for rank in ranking.one_shots.iter().filter(|&&rank| rank < ranking.cutoff) {
            self.end(rank.index(), EndReason::OverVirtualCap, now);
        }
        self.ranking = ranking;
    }

    /// Gathers the best `keep` or more of the sources that rank at `bar` or above.
    fn gather(&mut self, ranking: &mut Ranking, bar: Rank, keep: usize, now: i64) {
        ranking.pass = ranking.pass.checked_add(1).unwrap_or_else(|| {
            self.emitters
                .iter_mut()
                .for_each(|emitter| (emitter.ranked_in, emitter.chosen_in) = (0, 0));
            1
        });
        ranking.bar = bar;
        ranking.gathered.clear();
        ranking.one_shots.clear();

        for index in self.voices.sources() {
            // The index holds just those that have begun and are in no group.
            if self.emitters[index].place != super::index::Place::NOWHERE {
                self.emitters[index].ranked_in = ranking.pass;
                self.offer(ranking, index, true, keep, now);
            }
        }
        for member in
            self.groups.iter().flat_map(|group| &group.members).map(|&member| member as usize)
        {
            if let Some(rank) =
                self.rank_in_group(member, now).filter(|_| !self.all[member].is_pending(now))
            {
                ranking.gather(rank, keep);
            }
        }

        let unplaced = [Some(Listener::default())];
        for class in self.index.classes.iter().filter(|class| class.len > 0) {
            let bus_gain = self.buses[usize::from(class.key.bus)].gain;
            let listeners = if class.key.size.is_some() { &self.listeners[..] } else { &unplaced };
            for listener in listeners.iter().flatten().filter(|_| bus_gain > 0.0) {
                let (priority, level) =
                    (ranking.bar.priority(), ranking.bar.audibility() / bus_gain);
                for cell in self.index.cells_near(class, listener.position, priority, level) {
                    for first in (0..cell.blocks.len()).step_by(SCAN_BLOCKS) {
                        // Every one-shot in earshot is ranked, since those past the cap must end.
                        let bar = if class.key.one_shots { Rank::LOWEST } else { ranking.bar };
                        self.scan_cell(
                            ranking,
                            cell,
                            first,
                            listener.position,
                            bar.as_bar(bus_gain, cell),
                        );
                        if ranking.found.len() >= FOUND_BATCH {
                            ranking.claim_found(&mut self.emitters);
                            self.offer_found(ranking, keep, now);
                        }
                    }
                }
            }
        }
        ranking.claim_found(&mut self.emitters);
        self.offer_found(ranking, keep, now);
    }

    /// Scans a cell's blocks from `first` on, and starts fetching the sources that may rank.
    #[inline]
    fn scan_cell(
        &self,
        ranking: &mut Ranking,
        cell: &Cell,
        first: usize,
        listener: Vec3,
        bar: Bar,
    ) {
        let passed = scan(self.level, &cell.blocks[first..], &cell.reaches[first..], listener, bar);
        for (word, members) in
            passed.as_chunks().0.iter().zip(cell.members[first * LANES..].chunks(64))
        {
            let mut bits = u64::from_le_bytes(*word);
            while let Some(&index) = members.get(bits.trailing_zeros() as usize) {
                bits &= bits - 1;
                prefetch(self.emitters.as_ptr().wrapping_add(index as usize).addr());
                ranking.found.push(index);
            }
        }
    }

    fn offer_found(&self, ranking: &mut Ranking, keep: usize, now: i64) {
        for place in 0..ranking.found.len() {
            self.offer(ranking, ranking.found[place] as usize, false, keep, now);
        }
        ranking.found.clear();
    }

    #[inline(always)]
    fn offer(&self, ranking: &mut Ranking, index: usize, real: bool, keep: usize, now: i64) {
        if let Some(rank) = self.rank(index, now, real) {
            ranking.gather(rank, keep);
            if self.emitters[index].one_shot {
                ranking.one_shots.push(rank);
            }
        }
    }

    /// Cuts the virtual voices down to the real ones.
    fn choose_real(&mut self, ranking: &mut Ranking) {
        ranking.voices_on_bus.clear();
        if self.buses.iter().any(|bus| bus.voice_limit < usize::MAX && !bus.removed) {
            ranking.voices_on_bus.resize(self.buses.len(), 0);
            ranking.gathered.sort_unstable_by(|a, b| b.cmp(a));
            let mut room = self.real_cap;
            ranking.gathered.retain(|rank| {
                let fits =
                    room > 0 && self.take_bus_voice(rank.index(), &mut ranking.voices_on_bus, 1);
                room -= usize::from(fits);
                fits
            });
        } else if ranking.gathered.len() > self.real_cap {
            keep_best(&mut ranking.gathered, self.real_cap);
        }
        ranking.chosen.clear();
        ranking.chosen.extend(ranking.gathered.iter().map(|rank| rank.index() as u32));
    }

    /// Counts a voice on a source's bus and those above it, if all are under `allowance` times
    /// their limits.
    pub(super) fn take_bus_voice(
        &self,
        index: usize,
        counts: &mut [usize],
        allowance: usize,
    ) -> bool {
        let buses = || self.buses_above(index);
        let fits =
            buses().all(|bus| counts[bus] < self.buses[bus].voice_limit.saturating_mul(allowance));
        buses().for_each(|bus| counts[bus] += usize::from(fits));
        fits
    }

    pub(super) fn buses_above(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(usize::from(self.emitters[index].bus)), |&bus| {
            self.buses[bus].parent
        })
    }

    /// Gives voices to scheduled sources that would be real. They are kept apart from the real
    /// cap, so that a sound is not cut short for one that has yet to start.
    fn choose_scheduled(&mut self, ranking: &mut Ranking, weakest: Rank, now: i64) {
        let soon = i64::from(self.format.frames_in_millis(SOON_MILLIS));
        ranking.waiting.clear();
        for index in self
            .due
            .iter()
            .filter_map(|&id| self.ids.index(id))
            .filter(|&index| self.can_sound(index))
        {
            let follows_real = |&(id, before): &_| {
                id == self.raw_id(index)
                    && self.find(before).is_some_and(|before| self.all[before].voice.is_some())
            };
            let rank = self.rank_in_group(index, now);
            if let Some(rank) =
                rank.filter(|&rank| rank > weakest || self.queued.iter().any(follows_real))
            {
                ranking.waiting.push((
                    (self.all[index].timing.begin - now).max(soon),
                    std::cmp::Reverse(rank),
                ));
            }
        }
        ranking.waiting.sort_unstable();
        let cap = self.real_cap.min(self.virtual_cap);
        let room = cap - ranking.chosen.len() + super::voices::spare_for_scheduled(cap);
        let counts = &mut ranking.voices_on_bus;
        let waiting = ranking.waiting.iter().map(|(_, rank)| rank.0.index());
        let fitting =
            waiting.filter(|&index| counts.is_empty() || self.take_bus_voice(index, counts, 2));
        ranking.real_voices = ranking.chosen.len();
        ranking.chosen.extend(fitting.take(room).map(|index| index as u32));
        for &index in &ranking.chosen {
            self.emitters[index as usize].chosen_in = ranking.pass;
        }
    }

    /// Takes back the voices of a group that a cap has cut through.
    fn keep_groups_whole(&mut self, ranking: &mut Ranking, now: i64) {
        for (group, pending) in self.groups.iter().flat_map(|group| [(group, false), (group, true)])
        {
            let is_candidate = |&index: &usize| {
                let source = &self.all[index];
                self.can_sound(index)
                    && source.is_pending(now) == pending
                    && (source.due || !pending)
            };
            let members =
                || group.members.iter().map(|&member| member as usize).filter(is_candidate);
            if members().any(|index| self.emitters[index].chosen_in != ranking.pass) {
                let before = ranking.chosen.len();
                ranking.chosen.retain(|&chosen| members().all(|index| index != chosen as usize));
                ranking.real_voices -= if pending { 0 } else { before - ranking.chosen.len() };
                for index in group.members.iter().map(|&member| member as usize) {
                    if self.all[index].is_pending(now) == pending {
                        self.emitters[index].chosen_in = 0;
                    }
                }
            }
        }
    }
}
