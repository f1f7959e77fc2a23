//! Ranks the sources in earshot, and chooses the virtual and the real voices.

mod ahead;
mod gather;
mod index;
mod rank;
mod room;
mod scan;
mod select;

pub(super) use ahead::spare_for_scheduled;

use super::emitter::{Place, Role};
use super::scene::{FLOOR, Scene};
use crate::audio::cadence::Tick;
use crate::id::RawId;
use ahead::Ahead;
use gather::{Gatherer, Search, Sought};
use index::{ClassKey, Index};
use rank::{Rank, Ranked, keep_best};
use select::Selection;

struct Everything;

impl Sought for Everything {
    // Those past the virtual cap must end.
    const ONE_SHOTS: bool = true;

    fn class(&self, _: &Scene, class: &ClassKey) -> bool {
        class.role != Role::Leader
    }
}

struct Leaders;

impl Sought for Leaders {
    fn class(&self, _: &Scene, class: &ClassKey) -> bool {
        class.role == Role::Leader
    }
}

struct Placed;

impl Sought for Placed {
    fn class(&self, _: &Scene, class: &ClassKey) -> bool {
        class.role != Role::Leader && class.size.is_some()
    }
}

/// At most about so many hidden sources are looked at in turn, to see whether they still are.
const MOST_WATCHED: usize = 4_096;

struct Limited;

impl Sought for Limited {
    fn class(&self, _: &Scene, class: &ClassKey) -> bool {
        class.role != Role::Lone
    }

    fn source(&mut self, scene: &Scene, index: usize) -> bool {
        scene.sources[index].limits.counted().next().is_some()
    }
}

/// The cap that keeps an audible source from a real voice.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cap {
    Virtual,
    Bus,
    Limit,
    Real,
}

#[derive(Debug)]
pub(super) struct Culler {
    pub real_cap: usize,
    pub virtual_cap: usize,
    /// Every source that has begun and can sound.
    pub index: Index,
    gatherer: Gatherer,
    selection: Selection,
    ahead: Ahead,
    /// The sources that rank as real voices in this cull.
    real: Vec<u32>,
    /// The best sources in earshot, and in the end just the virtual voices that are not real.
    best: Vec<Ranked>,
    /// Where the next frame's bar starts: a little below this frame's last virtual voice.
    seed: Rank,
    /// The last virtual voice, if the cap was reached.
    cutoff: Rank,
    pub virtual_voices: usize,
    pub real_voices: usize,
}

impl Culler {
    pub fn new(real_cap: usize, virtual_cap: usize) -> Self {
        Self {
            real_cap,
            virtual_cap,
            index: Index::default(),
            gatherer: Gatherer::new(),
            selection: Selection::default(),
            ahead: Ahead::new(),
            real: Vec::with_capacity(512),
            best: Vec::with_capacity(4_096),
            seed: Rank::LOWEST,
            cutoff: Rank::LOWEST,
            virtual_voices: 0,
            real_voices: 0,
        }
    }

    /// Every source that can be heard and counts against a limit.
    pub fn limited(
        &mut self,
        scene: &mut Scene,
        now: i64,
    ) -> impl Iterator<Item = usize> + use<'_> {
        self.all(scene, now, &mut Limited)
    }

    /// Every leader that can be heard.
    pub fn leaders(
        &mut self,
        scene: &mut Scene,
        now: i64,
    ) -> impl Iterator<Item = usize> + use<'_> {
        self.all(scene, now, &mut Leaders)
    }

    fn all<S: Sought>(
        &mut self,
        scene: &mut Scene,
        now: i64,
        sought: &mut S,
    ) -> impl Iterator<Item = usize> + use<'_, S> {
        let search =
            Search { index: &self.index, real: &[], bar: Rank::LOWEST, keep: usize::MAX / 2, now };
        self.gatherer.gather(scene, search, sought);
        self.gatherer.gathered.iter().map(|ranked| ranked.index as usize)
    }

    /// Appends the placed sources that could have a voice if nothing hid them.
    pub fn could_be_real(&mut self, scene: &mut Scene, now: i64, found: &mut Vec<RawId>) {
        let is_full = self.selection.is_plain && self.selection.room.voices <= 0;
        let weakest = self.selection.chosen.iter().map(|it| it.rank).min().filter(|_| is_full);
        // Those just below are next in line, and must not all turn out to be hidden at once.
        let below =
            |it: Rank| Rank::new(it.priority(), (it.audibility() / 2.0).max(FLOOR), u32::MAX);
        let bar = weakest.map_or(Rank::LOWEST, below);
        let search = Search { index: &self.index, real: &[], bar, keep: MOST_WATCHED, now };
        let passes = std::mem::take(&mut scene.hearing.passes);
        self.gatherer.gather(scene, search, &mut Placed);
        scene.hearing.passes = passes;
        found.extend(self.gatherer.gathered.iter().map(|it| scene.raw_id(it.index as usize)));
    }

    /// The virtual voices that are not real.
    pub fn passed_over(&self) -> impl Iterator<Item = usize> {
        self.best.iter().map(|ranked| ranked.index as usize)
    }

    pub fn is_at_virtual_cap(&self) -> bool {
        self.cutoff > Rank::LOWEST
    }

    /// Says which sources had real voices when the update began.
    pub fn set_real(&mut self, real: impl Iterator<Item = usize>) {
        self.real.clear();
        self.real.extend(real.map(|index| index as u32));
    }

    /// Chooses among the sources that have begun.
    pub fn cull(&mut self, scene: &mut Scene, now: i64) {
        // One that only starts now has no claim to its voice yet.
        self.real.retain(|&index| {
            let (index, clock) = (index as usize, scene.clock(index as usize));
            scene.emitters[index].place != Place::NOWHERE
                && !clock.is_paused()
                && scene.sources[index].timeline.begin() < clock.at(now)
        });
        let (cap, gatherer, selection) =
            (self.virtual_cap, &mut self.gatherer, &mut self.selection);
        // Keeping a few more than the cap shows where to set the next frame's bar.
        let keep = cap + cap / 8 + 8;
        let search = Search { index: &self.index, real: &self.real, bar: Rank::LOWEST, keep, now };
        gatherer.gather(scene, Search { bar: self.seed, ..search }, &mut Everything);
        if gatherer.gathered.len() < cap && self.seed > Rank::LOWEST {
            gatherer.gather(scene, search, &mut Everything);
        }
        std::mem::swap(&mut self.best, &mut gatherer.gathered);
        if self.best.len() > keep {
            gatherer.bar = keep_best(&mut self.best, keep);
            self.seed = gatherer.bar;
        } else if self.best.len() < cap {
            self.seed = Rank::LOWEST;
        } else {
            let audibility = (gatherer.bar.audibility() * 0.99).max(FLOOR);
            self.seed = Rank::new(gatherer.bar.priority(), audibility, u32::MAX);
        }
        self.cutoff = gatherer.bar;

        selection.begin(scene, self.real_cap.min(cap));
        selection.offer(scene, &mut self.best);
        // Sources that cannot have a voice must not hide one that can. Each round takes some.
        while selection.room.voices > 0 && gatherer.bar > Rank::LOWEST {
            selection.is_plain = false;
            gatherer.gather(scene, search, selection);
            selection.offer(scene, &mut gatherer.gathered);
        }
        self.real_voices = selection.chosen.len();

        match selection.is_plain {
            true => drop(self.best.drain(..self.real_voices)),
            false => self.best.retain(|ranked| !selection.is_chosen(ranked.index as usize)),
        }
        if self.best.len() > cap - self.real_voices {
            self.cutoff = keep_best(&mut self.best, cap - self.real_voices);
        }
        self.virtual_voices = self.real_voices + self.best.len();
    }

    /// One at a time, the one-shots that the cull left past the virtual cap. A stem is spared.
    pub fn next_dropped(&mut self, scene: &Scene) -> Option<usize> {
        let one_shots = std::iter::from_fn(|| self.gatherer.one_shots.pop());
        one_shots
            .filter(|it| it.rank < self.cutoff)
            .map(|it| it.index as usize)
            .find(|&index| !self.selection.is_chosen(index) && scene.sources[index].group.is_none())
    }

    /// Chooses among the sources that are yet to start, after the cull.
    pub fn choose_ahead(&mut self, scene: &Scene, due: impl Iterator<Item = usize>, tick: Tick) {
        let cap = self.real_cap.min(self.virtual_cap);
        self.ahead.choose(scene, due, &mut self.selection, cap, tick);
    }

    /// The sources that are to have a real voice.
    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        self.selection.chosen.iter().map(|ranked| ranked.index as usize)
    }

    #[inline]
    pub fn is_chosen(&self, index: usize) -> bool {
        self.selection.is_chosen(index)
    }

    pub fn cap_on(&self, scene: &Scene, index: usize, now: i64) -> Cap {
        let room = &self.selection.room;
        match () {
            () if Rank::of(scene, index, now, false).is_some_and(|rank| rank < self.cutoff) => {
                Cap::Virtual
            }
            () if room.full_buses(scene, scene.emitters[index].bus).next().is_some() => Cap::Bus,
            () if room.is_over_limit(scene, scene.leader_of(index).unwrap_or(index)) => Cap::Limit,
            () => Cap::Real,
        }
    }
}
