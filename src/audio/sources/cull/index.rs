//! Finds the sources that may be loud enough to matter, without looking at the rest.
//!
//! Sources are sorted into classes by bus and by the size of their earshot. In each class, loops
//! that keep still lie in a hashed grid whose cells are about a quarter of that size, and a listener
//! looks only into those from which a source could be loud enough. One-shots and sources that keep
//! moving share one more cell, which is always looked into.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::scan::{Block, LANES, Reach};
use crate::audio::sources::emitter::{Emitter, Place, Role};
use crate::audio::sources::falloff::{Bounds, Falloff};

/// A source that has been moved this often is taken to be one that moves.
const MOVES_TO_ROAM: u8 = 3;
/// A class this small is quicker to scan than to look up.
const SMALL_CLASS: usize = 128;
/// A class's earshot spans two to this power cells.
const FINENESS: i8 = 2;
/// Keeps rounding from hiding a source that the exact ranking would take.
const SLACK: f32 = 1.002;

/// One lane of a [`Block`] and its [`Reach`].
#[derive(Clone, Copy, Default)]
struct Entry {
    position: Vec3,
    over_distance: f32,
    far: i32,
    inverse_slope: f32,
}

#[derive(Debug, Default)]
pub(super) struct Cell {
    class: usize,
    /// `None` for the cell of those that roam.
    key: Option<[i32; 3]>,
    pub blocks: Vec<Block>,
    pub reaches: Vec<Reach>,
    /// No member's priority is above this.
    pub top_priority: u8,
    pub members: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClassKey {
    pub bus: u16,
    pub one_shots: bool,
    pub role: Role,
    /// Cells are two to this power metres wide. `None` for sources with no position.
    pub size: Option<i8>,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub key: ClassKey,
    pub len: usize,
    roaming: u32,
    grid: HashMap<[i32; 3], u32>,
    /// No key of the grid has been outside these, which spares a flat world the empty layers.
    lowest_key: DVec3,
    highest_key: DVec3,
    /// No member has had more than these.
    top_priority: u8,
    top_over_distance: f32,
    top_far: f32,
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub classes: Vec<Class>,
    class_numbers: HashMap<ClassKey, usize>,
    cells: Vec<Cell>,
    free_cells: Vec<u32>,
    /// How far the origin has been shifted. The grid stays where it was.
    origin: DVec3,
}

impl Index {
    fn key_of(&self, position: Vec3, size: i8) -> [i32; 3] {
        let cells_per_metre = f64::from_bits(((1_023 - i64::from(size)) as u64) << 52);
        ((position.as_dvec3() + self.origin) * cells_per_metre)
            .floor()
            .to_array()
            .map(|at| at as i32)
    }

    fn class_of(emitter: &Emitter) -> ClassKey {
        // One-shots all roam, so their sizes need not be told apart.
        let size = if emitter.one_shot {
            0
        } else {
            (emitter.falloff.far * SLACK).log2().ceil() as i8 - FINENESS
        };
        ClassKey {
            bus: emitter.bus,
            one_shots: emitter.one_shot,
            role: emitter.role,
            size: emitter.placed.then_some(size),
        }
    }

    /// Adds a source, or brings its entry up to date.
    pub fn put(&mut self, emitters: &mut [Emitter], source: usize) {
        let key = Self::class_of(&emitters[source]);
        if self
            .cells
            .get(emitters[source].place.cell as usize)
            .is_none_or(|cell| self.classes[cell.class].key != key)
        {
            self.remove(emitters, source);
            emitters[source].place = self.insert(key, &emitters[source], source);
        }
        let emitter = &emitters[source];
        // A source with no position stands on a listener of its own, at the origin.
        let (position, falloff) = match emitter.placed {
            true => (emitter.position, &emitter.falloff),
            false => (Vec3::ZERO, &Falloff::linear(0.0, 1.0)),
        };
        let (Bounds { over_distance, slope }, loudness) =
            (falloff.bounds(), emitter.loudness * SLACK);
        let entry = Entry {
            position,
            over_distance: over_distance * loudness,
            far: (falloff.far.to_bits() as i32 + 0x100) & !0xFF | i32::from(emitter.priority),
            inverse_slope: (1.0 / (slope * loudness)).min(1e30),
        };
        let cell = &mut self.cells[emitter.place.cell as usize];
        cell.set_entry(emitter.place.lane as usize, entry);
        cell.top_priority = cell.top_priority.max(emitter.priority);
        let class = &mut self.classes[cell.class];
        class.top_priority = class.top_priority.max(emitter.priority);
        class.top_over_distance = class.top_over_distance.max(entry.over_distance);
        class.top_far = class.top_far.max(falloff.far * SLACK);
    }

    fn insert(&mut self, key: ClassKey, emitter: &Emitter, source: usize) -> Place {
        let class = match self.class_numbers.get(&key) {
            Some(&class) => class,
            None => self.add_class(key),
        };
        let settles = !key.one_shots
            && emitter.moves < MOVES_TO_ROAM
            && self.classes[class].len >= SMALL_CLASS;
        let number =
            match key.size.filter(|_| settles).map(|size| self.key_of(emitter.position, size)) {
                None => self.classes[class].roaming,
                Some(key) => self.classes[class].grid.get(&key).copied().unwrap_or_else(|| {
                    let number = self.add_cell(class, Some(key));
                    let class = &mut self.classes[class];
                    class.grid.insert(key, number);
                    class.lowest_key = class.lowest_key.min(key.map(f64::from).into());
                    class.highest_key = class.highest_key.max(key.map(f64::from).into());
                    number
                }),
            };
        self.classes[class].len += 1;
        let cell = &mut self.cells[number as usize];
        if cell.members.len() == cell.blocks.len() * LANES {
            // Most cells of a sparse world never need a second block.
            cell.blocks.reserve_exact(usize::from(cell.blocks.is_empty()));
            cell.reaches.reserve_exact(usize::from(cell.reaches.is_empty()));
            cell.blocks.push(Block::default());
            cell.reaches.push(Reach::default());
        }
        cell.members.push(source as u32);
        Place { cell: number, lane: cell.members.len() as u32 - 1 }
    }

    fn add_class(&mut self, key: ClassKey) -> usize {
        let class = self.classes.len();
        let roaming = self.add_cell(class, None);
        let cell = &mut self.cells[roaming as usize];
        cell.members.reserve(4 * SMALL_CLASS);
        cell.blocks.reserve(4 * SMALL_CLASS / LANES);
        cell.reaches.reserve(4 * SMALL_CLASS / LANES);
        self.classes.push(Class {
            key,
            len: 0,
            roaming,
            grid: HashMap::new(),
            lowest_key: DVec3::MAX,
            highest_key: DVec3::MIN,
            top_priority: 0,
            top_over_distance: 0.0,
            top_far: 0.0,
        });
        self.class_numbers.insert(key, class);
        class
    }

    fn add_cell(&mut self, class: usize, key: Option<[i32; 3]>) -> u32 {
        let number = self.free_cells.pop().unwrap_or_else(|| {
            self.cells.push(Cell::default());
            self.free_cells.reserve(self.cells.len());
            self.cells.len() as u32 - 1
        });
        let cell = &mut self.cells[number as usize];
        (cell.class, cell.key) = (class, key);
        number
    }

    /// Takes a source out, if it is in.
    pub fn remove(&mut self, emitters: &mut [Emitter], source: usize) {
        let place = std::mem::replace(&mut emitters[source].place, Place::NOWHERE);
        let Some(cell) = self.cells.get_mut(place.cell as usize) else { return };
        let (hole, last) = (place.lane as usize, cell.members.len() - 1);
        cell.set_entry(hole, cell.entry(last));
        cell.set_entry(last, Entry::default());
        cell.blocks.truncate(last.div_ceil(LANES));
        cell.reaches.truncate(last.div_ceil(LANES));
        cell.top_priority *= u8::from(last > 0);
        cell.members.swap_remove(hole);
        if let Some(&moved) = cell.members.get(hole) {
            emitters[moved as usize].place = place;
        }
        let class = &mut self.classes[cell.class];
        class.len -= 1;
        if let Some(key) = cell.key.filter(|_| cell.members.is_empty()) {
            class.grid.remove(&key);
            self.free_cells.push(place.cell);
        }
    }

    /// Follows a source to its new position.
    #[inline]
    pub fn follow(&mut self, emitters: &mut [Emitter], source: usize) {
        let Emitter { place, position, .. } = emitters[source];
        let Some(cell) = self.cells.get_mut(place.cell as usize) else { return };
        cell.set_position(place.lane as usize, position);
        if cell.key.is_some() {
            self.refile(emitters, source);
        }
    }

    #[cold]
    fn refile(&mut self, emitters: &mut [Emitter], source: usize) {
        emitters[source].moves += 1;
        self.remove(emitters, source);
        self.put(emitters, source);
    }

    /// Takes `offset` from every position.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.origin += offset.as_dvec3();
        for cell in self.cells.iter_mut().filter(|cell| self.classes[cell.class].key.size.is_some())
        {
            for (lanes, offset) in cell
                .blocks
                .iter_mut()
                .flat_map(|block| block.position.iter_mut().zip(offset.to_array()))
            {
                *lanes = lanes.map(|at| at - offset);
            }
        }
    }

    /// The cells of a class that hold all that could, at a position, outrank a source of this
    /// priority and audibility.
    pub(super) fn cells_near<'a>(
        &'a self,
        class: &'a Class,
        position: Vec3,
        priority: u8,
        level: f32,
    ) -> impl Iterator<Item = &'a Cell> {
        let loud_within =
            if class.top_priority <= priority { class.top_over_distance / level } else { f32::MAX };
        let radius = class.top_far.min(loud_within);
        let keys = class.key.size.filter(|_| !class.grid.is_empty()).map(|size| {
            let key_of = |position| DVec3::from(self.key_of(position, size).map(f64::from));
            let low = key_of(position - radius).max(class.lowest_key);
            let high = key_of(position + radius).min(class.highest_key);
            // Far from the origin, rounding can widen the span without bound.
            let high = high.min(low + f64::from(4 << FINENESS));
            let span = move |axis: usize| low[axis] as i32..=high[axis] as i32;
            span(0).flat_map(move |x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])))
        });
        let gridded = keys.into_iter().flatten().filter_map(|key| class.grid.get(&key));
        gridded.chain([&class.roaming]).map(|&number| &self.cells[number as usize])
    }
}

impl Cell {
    #[inline]
    fn set_position(&mut self, lane: usize, position: Vec3) {
        for (lanes, at) in self.blocks[lane / LANES].position.iter_mut().zip(position.to_array()) {
            lanes[lane % LANES] = at;
        }
    }

    fn entry(&self, lane: usize) -> Entry {
        let (block, reach, lane) =
            (&self.blocks[lane / LANES], &self.reaches[lane / LANES], lane % LANES);
        Entry {
            position: block.position.map(|lanes| lanes[lane]).into(),
            over_distance: block.over_distance[lane],
            far: reach.far[lane],
            inverse_slope: reach.inverse_slope[lane],
        }
    }

    fn set_entry(&mut self, lane: usize, entry: Entry) {
        self.set_position(lane, entry.position);
        let (block, reach, lane) =
            (&mut self.blocks[lane / LANES], &mut self.reaches[lane / LANES], lane % LANES);
        block.over_distance[lane] = entry.over_distance;
        (reach.far[lane], reach.inverse_slope[lane]) = (entry.far, entry.inverse_slope);
    }
}
