//! Which sources are leaders, and which are their parts.

use super::bond::Bond;
use super::listeners::Tracker;
use crate::audio::buses::clock::BusTime;
use crate::id::RawId;

#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    /// What its director knows it by.
    pub script: u32,
    /// The hash of its event's name.
    event: u64,
    /// More parts are to come, so it does not end with those that it has.
    pub is_open: bool,
    /// When the last of the parts that have gone was over.
    pub done: BusTime,
    pub is_stale: bool,
    pub tracker: Tracker,
    /// The update in which the tracker last followed it.
    pub tracked_in: u64,
}

#[derive(Clone, Copy, Debug, Default)]
enum Entry {
    #[default]
    Alone,
    Leader(Band),
    Part(Bond),
}

#[derive(Debug, Default)]
pub(super) struct Bands {
    entries: Vec<Entry>,
    /// Leaders whose end must be worked out again.
    pub stale: Vec<RawId>,
    /// The scripts of the leaders that have ended.
    pub ended: Vec<u32>,
}

impl Bands {
    fn set(&mut self, index: usize, entry: Entry) {
        self.entries.resize(self.entries.len().max(index + 1), Entry::Alone);
        self.entries[index] = entry;
    }

    pub fn add_leader(&mut self, index: usize, script: u32, event: u64) {
        let tracker = Tracker::default();
        let band = Band {
            script,
            event,
            is_open: false,
            done: 0,
            is_stale: false,
            tracker,
            tracked_in: 0,
        };
        self.set(index, Entry::Leader(band));
    }

    pub fn add_part(&mut self, index: usize, bond: Bond) {
        self.set(index, Entry::Part(bond));
    }

    pub fn end(&mut self, leader: usize) {
        let script = self.band(leader).script;
        self.ended.push(script);
        self.entries[leader] = Entry::Alone;
    }

    pub fn band(&mut self, leader: usize) -> &mut Band {
        let Entry::Leader(band) = &mut self.entries[leader] else { unreachable!("not a leader") };
        band
    }

    /// For a leader with no more parts to come, when the last of those that have gone was over.
    pub fn closed_since(&self, leader: usize) -> Option<BusTime> {
        match self.entries[leader] {
            Entry::Leader(Band { is_open: false, done, .. }) => Some(done),
            _ => None,
        }
    }

    pub fn script(&self, leader: usize) -> Option<u32> {
        let Entry::Leader(band) = self.entries.get(leader)? else { return None };
        Some(band.script)
    }

    pub fn event(&self, leader: usize) -> Option<u64> {
        let Entry::Leader(band) = self.entries.get(leader)? else { return None };
        Some(band.event)
    }

    pub fn bond(&self, part: usize) -> &Bond {
        let Entry::Part(bond) = &self.entries[part] else { unreachable!("not a part") };
        bond
    }

    pub fn bond_mut(&mut self, part: usize) -> &mut Bond {
        let Entry::Part(bond) = &mut self.entries[part] else { unreachable!("not a part") };
        bond
    }

    pub fn trackers(&mut self) -> impl Iterator<Item = &mut Tracker> {
        self.entries.iter_mut().filter_map(|entry| match entry {
            Entry::Leader(band) => Some(&mut band.tracker),
            _ => None,
        })
    }
}
