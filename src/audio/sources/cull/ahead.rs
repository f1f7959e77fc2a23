//! Gives voices to scheduled sources that will be real when they start.
//!
//! Until then these are kept apart from the real cap, so that no sound is cut short for one that has
//! yet to start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::rank::{Rank, Ranked};
use super::room::Room;
use super::select::Selection;
use crate::audio::cadence::Tick;
use crate::audio::sources::scene::{GroupKey, Scene};

/// Scheduled sources that start within this time compete for a voice by rank, and not by turn.
const SOON_MILLIS: u32 = 150;

/// How many scheduled sources can hold a voice beyond the real cap.
pub(crate) fn spare_for_scheduled(real_cap: usize) -> usize {
    if real_cap == 0 { 0 } else { real_cap / 2 + 16 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    group: Option<GroupKey>,
    frame: i64,
    rank: Option<Rank>,
    index: u32,
}

/// A source, or the members of a group that start on one frame.
#[derive(Debug)]
struct Unit {
    frame: i64,
    rank: Rank,
    arrivals: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Ahead {
    arrivals: Vec<Arrival>,
    units: Vec<Unit>,
    /// The caps, as they will stand at the start that is being looked at.
    room: Room,
    ends: BinaryHeap<Reverse<(i64, u32)>>,
    /// The least important voice of all, and on or under each bus.
    weakest: Option<Rank>,
    weakest_on: Vec<Option<Rank>>,
}

impl Ahead {
    pub fn new() -> Self {
        Self {
            arrivals: Vec::with_capacity(512),
            units: Vec::with_capacity(512),
            room: Room::default(),
            ends: BinaryHeap::with_capacity(512),
            weakest: None,
            weakest_on: Vec::new(),
        }
    }

    pub fn choose(
        &mut self,
        scene: &Scene,
        due: impl Iterator<Item = usize>,
        selection: &mut Selection,
        cap: usize,
        tick: Tick,
    ) {
        self.find_units(scene, due, tick);
        if self.units.is_empty() {
            return;
        }
        self.room.copy_voices(&selection.room);
        self.ends.clear();
        self.weakest = None;
        self.weakest_on.clear();
        self.weakest_on
            .resize(if self.room.has_bus_limits() { scene.buses.len() } else { 0 }, None);
        selection.chosen.iter().for_each(|&ranked| self.note(scene, ranked, tick.now));

        let mut units = std::mem::take(&mut self.units);
        units.sort_unstable_by_key(|unit| (unit.frame, Reverse(unit.rank)));
        units.retain(|unit| unit.arrivals.len() <= cap && self.will_be_real(scene, unit, tick.now));
        let soon = tick.now + i64::from(tick.format.frames_in_millis(SOON_MILLIS));
        units.sort_unstable_by_key(|unit| (unit.frame.max(soon), Reverse(unit.rank)));
        for Unit { rank, arrivals, .. } in units.drain(..) {
            if selection.chosen.len() + arrivals.len() <= cap + spare_for_scheduled(cap) {
                let arrivals = self.arrivals[arrivals].iter();
                arrivals
                    .for_each(|arrival| selection.choose(Ranked { rank, index: arrival.index }));
            }
        }
        self.units = units;
    }

    /// Moves on to a unit's start, and counts it if it will have voices then.
    fn will_be_real(&mut self, scene: &Scene, unit: &Unit, now: i64) -> bool {
        while let Some(&Reverse((end, index))) = self.ends.peek()
            && end <= unit.frame
        {
            self.ends.pop();
            self.room.count_voice(scene, index as usize, -1);
        }
        let mut wins = true;
        for arrival in &self.arrivals[unit.arrivals.clone()] {
            wins &= self.wins(scene, arrival.index as usize, unit.rank);
            self.room.count_voice(scene, arrival.index as usize, 1);
        }
        for place in unit.arrivals.clone() {
            let index = self.arrivals[place].index;
            match wins {
                true => self.note(scene, Ranked { rank: unit.rank, index }, now),
                false => self.room.count_voice(scene, index as usize, -1),
            }
        }
        wins
    }

    fn find_units(&mut self, scene: &Scene, due: impl Iterator<Item = usize>, tick: Tick) {
        self.arrivals.clear();
        self.arrivals.extend(due.filter_map(|index| {
            let (source, frame) = (&scene.sources[index], scene.first_frame(index)?);
            let rank = Rank::of(scene, index, tick.now, false);
            let may_sound = (rank.is_some() || source.group.is_some())
                && source.span.is_none()
                && source.can_sound()
                && frame > tick.now
                && scene.end_frame(index) > frame
                && (source.voice.is_some() || !scene.group_is_loading(index));
            may_sound.then_some(Arrival { group: source.group, frame, rank, index: index as u32 })
        }));
        self.arrivals.sort_unstable();
        self.units.clear();
        let mut first = 0;
        for unit in self
            .arrivals
            .chunk_by(|a, b| a.group.is_some() && (a.group, a.frame) == (b.group, b.frame))
        {
            let (best, arrivals) = (unit[unit.len() - 1], first..first + unit.len());
            first = arrivals.end;
            self.units.extend(best.rank.map(|rank| Unit { frame: best.frame, rank, arrivals }));
        }
    }

    /// Whether each cap will have room for a source, or hold a voice that it can take.
    fn wins(&self, scene: &Scene, index: usize, rank: Rank) -> bool {
        let beats = |weakest: Option<Rank>| weakest.is_some_and(|weakest| rank > weakest);
        let mut full = self.room.full_buses(scene, scene.emitters[index].bus);
        (self.room.voices > 0 || beats(self.weakest)) && full.all(|bus| beats(self.weakest_on[bus]))
    }

    fn note(&mut self, scene: &Scene, Ranked { rank, index }: Ranked, now: i64) {
        self.ends.push(Reverse((scene.end_frame_with_voice(index as usize, now), index)));
        let lower = |weakest: &mut Option<Rank>| *weakest = Some(weakest.unwrap_or(rank).min(rank));
        lower(&mut self.weakest);
        if self.room.has_bus_limits() {
            let buses = scene.buses_above(scene.emitters[index as usize].bus);
            buses.for_each(|bus| lower(&mut self.weakest_on[bus]));
        }
    }
}
