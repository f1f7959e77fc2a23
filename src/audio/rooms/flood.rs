//! The best ways from one listener, through portals, into the rooms around.
//!
//! One search serves every source. It only chooses the portals. Each choice is measured later.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::world::World;

pub(super) const MAX_PORTALS_ON_WAY: usize = 8;
/// The search ends when it has come through so many portals.
const MAX_ENTRIES: usize = 512;
/// A room keeps so many ways in, and the search goes on from the best few.
const MAX_ENTRIES_OF_ROOM: u8 = 16;
const MAX_ONWARD: u8 = 3;
/// A loss of 8.7 dB counts as a detour of so many metres.
const METRES_A_NEPER: f32 = 8.0;
const NONE: u32 = u32::MAX;

/// A way into a room.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub portal: u32,
    pub point: Vec3,
    /// In metres.
    pub cost: f32,
    room: u32,
    /// The entry into the room that it comes from.
    before: u32,
    next_of_room: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Flood {
    pub listener: Vec3,
    pub room: u32,
    /// That of the world that it was made in.
    pub layout: u64,
    entries: Vec<Entry>,
    /// For each room, its latest entry and how many it has.
    rooms: Vec<(u32, u8)>,
    /// Whether each side of each portal has been come through.
    taken: Vec<[bool; 2]>,
    /// The bits of a cost, a portal, and the entry before it.
    frontier: BinaryHeap<Reverse<(u32, u32, u32)>>,
}

impl Flood {
    pub fn run(&mut self, world: &World, listener: Vec3, room: u32) {
        for entry in self.entries.drain(..) {
            self.rooms[entry.room as usize] = (NONE, 0);
            self.taken[entry.portal as usize] = [false; 2];
        }
        let [rooms, portals] = world.capacity();
        self.rooms.resize(rooms, (NONE, 0));
        self.taken.resize(portals, [false; 2]);
        self.frontier.clear();
        (self.listener, self.room, self.layout) = (listener, room, world.layout);
        self.spread(world, NONE);
        while self.entries.len() < MAX_ENTRIES
            && let Some(Reverse((cost, portal, before))) = self.frontier.pop()
        {
            let (from, behind, _) = self.start_of(before);
            let opening = world.portal(portal);
            let side = usize::from(opening.rooms[0] == behind);
            let room = opening.rooms[side];
            let (next_of_room, count) = self.rooms[room as usize];
            if self.taken[portal as usize][side]
                || count == MAX_ENTRIES_OF_ROOM
                || self.back_from(before).any(|entry| entry.room == room)
            {
                continue;
            }
            let (index, cost) = (self.entries.len() as u32, f32::from_bits(cost));
            let point = opening.nearest(from, 0.0);
            self.entries.push(Entry { portal, point, cost, room, before, next_of_room });
            self.taken[portal as usize][side] = true;
            self.rooms[room as usize] = (index, count + 1);
            if count < MAX_ONWARD && self.back_from(index).count() < MAX_PORTALS_ON_WAY {
                self.spread(world, index);
            }
        }
    }

    /// The place, room and cost from which the search goes on after an entry.
    fn start_of(&self, entry: u32) -> (Vec3, u32, f32) {
        let entry = self.entries.get(entry as usize);
        entry.map_or((self.listener, self.room, 0.0), |it| (it.point, it.room, it.cost))
    }

    fn spread(&mut self, world: &World, entry: u32) {
        let (from, room, cost) = self.start_of(entry);
        for &portal in &world.room(room).portals {
            let opening = world.portal(portal);
            let side = usize::from(opening.rooms[0] == room);
            if opening.rooms[side] != self.room && !self.taken[portal as usize][side] {
                let metres = opening.nearest(from, 0.0).distance(from);
                let pass = opening.pass(f32::MAX).element_sum() / 3.0;
                let loss = if pass < 1.0 { -pass.max(1e-6).ln() } else { 0.0 };
                let cost = cost + metres + 1.0 + METRES_A_NEPER * loss;
                self.frontier.push(Reverse((cost.to_bits(), portal, entry)));
            }
        }
    }

    /// An entry, and those before it, back to the listener's room.
    pub fn back_from(&self, entry: u32) -> impl Iterator<Item = &Entry> + Clone {
        let get = |index: u32| self.entries.get(index as usize);
        std::iter::successors(get(entry), move |entry| get(entry.before))
    }

    /// The two entries into a room that look best for a point in it, or for all of it.
    pub fn best_into(&self, room: u32, point: Option<Vec3>) -> impl Iterator<Item = u32> + use<> {
        let mut best = [(f32::MAX, NONE); 2];
        let mut index = self.rooms.get(room as usize).map_or(NONE, |room| room.0);
        while let Some(entry) = self.entries.get(index as usize) {
            let own = (entry.cost + point.map_or(0.0, |it| it.distance(entry.point)), index);
            best = match () {
                () if own.0 < best[0].0 => [own, best[0]],
                () if own.0 < best[1].0 => [best[0], own],
                () => best,
            };
            index = entry.next_of_room;
        }
        best.into_iter().map(|(_, index)| index).filter(|&index| index != NONE)
    }
}
