//! Finds the sources that may be loud enough to matter, without looking at the rest.
//!
//! Sources are sorted into classes by bus and by the size of their earshot. In each class, loops
//! that keep still lie in a hashed grid whose cells are at least twice that size, so a listener
//! looks into eight cells at most. One-shots and sources that keep moving share one more cell,
//! which is always looked into. A cell is flat arrays, scanned eight sources at a time.

use std::collections::HashMap;

use fearless_simd::{f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};

use super::falloff::{Bounds, Falloff};
use super::source::Emitter;
use crate::simd::{Level, dispatch};

const LANES: usize = 8;
/// A source that has changed cell this often is taken to be one that moves.
const MOVES_TO_ROAM: u8 = 3;
/// A class this small is quicker to scan than to look up.
const SMALL_CLASS: usize = 128;
/// Keeps rounding from hiding a source that the exact ranking would take.
const SLACK: f32 = 1.002;

/// Where a source lies in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    cell: u32,
    lane: u32,
}

impl Place {
    pub const NOWHERE: Self = Self { cell: u32::MAX, lane: 0 };
}

/// Eight sources. An empty lane is all zeros, and so reaches nowhere.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    position: [[f32; LANES]; 3],
    /// The bits of the far distance, rounded up, with the priority in the low eight.
    reach: [i32; LANES],
    /// The falloff's [`Bounds`] times the loudness, with the slope inverted.
    over_distance: [f32; LANES],
    inverse_slope: [f32; LANES],
}

#[derive(Debug, Default)]
pub(crate) struct Cell {
    class: usize,
    /// `None` for the cell of those that roam.
    key: Option<[i32; 3]>,
    pub blocks: Vec<Block>,
    pub members: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ClassKey {
    pub bus: u16,
    pub one_shots: bool,
    /// Cells are two to this power metres wide. `None` for sources with no position.
    pub size: Option<i8>,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub key: ClassKey,
    pub len: usize,
    roaming: u32,
    grid: HashMap<[i32; 3], u32>,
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
            (emitter.falloff.far * SLACK).log2().ceil() as i8 + 1
        };
        ClassKey {
            bus: emitter.bus,
            one_shots: emitter.one_shot,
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
        let (block, lane) = self.lane(emitter.place);
        block.set_position(lane, position);
        block.reach[lane] =
            (falloff.far.to_bits() as i32 + 0x100) & !0xFF | i32::from(emitter.priority);
        block.over_distance[lane] = over_distance * loudness;
        block.inverse_slope[lane] = (1.0 / (slope * loudness)).min(1e30);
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
                    self.classes[class].grid.insert(key, number);
                    number
                }),
            };
        self.classes[class].len += 1;
        let cell = &mut self.cells[number as usize];
        if cell.members.len() == cell.blocks.len() * LANES {
            // Most cells of a sparse world never need a second block.
            cell.blocks.reserve_exact(usize::from(cell.blocks.is_empty()));
            cell.blocks.push(Block::default());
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
        self.classes.push(Class { key, len: 0, roaming, grid: HashMap::new() });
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

    #[inline]
    fn lane(&mut self, Place { cell, lane }: Place) -> (&mut Block, usize) {
        (&mut self.cells[cell as usize].blocks[lane as usize / LANES], lane as usize % LANES)
    }

    /// Takes a source out, if it is in.
    pub fn remove(&mut self, emitters: &mut [Emitter], source: usize) {
        let place = std::mem::replace(&mut emitters[source].place, Place::NOWHERE);
        let Some(cell) = self.cells.get_mut(place.cell as usize) else { return };
        let (hole, last) = (place.lane as usize, cell.members.len() - 1);
        let from = cell.blocks[last / LANES];
        cell.blocks[hole / LANES].copy_lane(hole % LANES, &from, last % LANES);
        cell.blocks[last / LANES].copy_lane(last % LANES, &Block::default(), 0);
        cell.blocks.truncate(last.div_ceil(LANES));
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
        cell.blocks[place.lane as usize / LANES]
            .set_position(place.lane as usize % LANES, position);
        if cell.key.is_some() {
            self.refile(emitters, source);
        }
    }

    fn refile(&mut self, emitters: &mut [Emitter], source: usize) {
        let emitter = &mut emitters[source];
        let cell = &self.cells[emitter.place.cell as usize];
        let key = self.classes[cell.class].key.size.map(|size| self.key_of(emitter.position, size));
        if key != cell.key {
            emitter.moves += 1;
            self.remove(emitters, source);
            self.put(emitters, source);
        }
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

    /// The cells of a class that hold everything within earshot of a position.
    pub fn cells_near<'a>(
        &'a self,
        class: &'a Class,
        position: Vec3,
    ) -> impl Iterator<Item = &'a Cell> {
        let corners = class.key.size.filter(|_| !class.grid.is_empty()).map(|size| {
            let low = self.key_of(position - 2_f32.powi(i32::from(size) - 1), size);
            (0..8).map(move |corner| {
                std::array::from_fn(|axis| low[axis].wrapping_add(corner >> axis & 1))
            })
        });
        let gridded =
            corners.into_iter().flatten().filter_map(|key: [i32; 3]| class.grid.get(&key));
        gridded.chain([&class.roaming]).map(|&number| &self.cells[number as usize])
    }
}

impl Block {
    #[inline]
    fn set_position(&mut self, lane: usize, position: Vec3) {
        for (lanes, at) in self.position.iter_mut().zip(position.to_array()) {
            lanes[lane] = at;
        }
    }

    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        self.set_position(lane, from.position.map(|lanes| lanes[from_lane]).into());
        self.reach[lane] = from.reach[from_lane];
        self.over_distance[lane] = from.over_distance[from_lane];
        self.inverse_slope[lane] = from.inverse_slope[from_lane];
    }
}

/// What a source must beat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bar {
    pub priority: u8,
    /// The audibility to beat at that priority.
    pub level: f32,
    /// The audibility to beat at a higher one.
    pub floor: f32,
}

/// How many blocks [`scan`] takes at once.
pub(crate) const SCAN_BLOCKS: usize = 64;

/// Sets a bit for each source that may clear the bar at `listener`, a byte for each block.
pub(crate) fn scan(level: Level, blocks: &[Block], listener: Vec3, bar: Bar) -> [u8; SCAN_BLOCKS] {
    dispatch!(level, simd => scan_with(simd, blocks, listener, bar))
}

#[simd]
fn scan_with<S: Simd>(simd: S, blocks: &[Block], listener: Vec3, bar: Bar) -> [u8; SCAN_BLOCKS] {
    let mut passed = [0; SCAN_BLOCKS];
    let splat = |value: f32| f32x8::splat(simd, value);
    let (level, floor) = (splat(-bar.level), splat(-bar.floor));
    let (per_level, per_floor) = (splat(1.0 / bar.level), splat(1.0 / bar.floor));
    for (block, passed) in blocks.iter().zip(&mut passed) {
        let load = |lanes| f32x8::load_array_ref(simd, lanes);
        let [x, y, z] = &block.position;
        let (x, y, z) = (load(x) - listener.x, load(y) - listener.y, load(z) - listener.z);
        let distance_squared = x.mul_add(x, y.mul_add(y, z * z));
        let reach = i32x8::load_array_ref(simd, &block.reach);
        let priority = reach & 0xFF;
        let higher = priority.simd_gt(i32::from(bar.priority));
        let by_slope = higher
            .select(floor, level)
            .mul_add(load(&block.inverse_slope), reach.bitcast::<f32x8<S>>());
        let radius = by_slope.min(higher.select(per_floor, per_level) * load(&block.over_distance));
        let near = distance_squared.simd_lt(radius * radius.abs());
        *passed = (near & priority.simd_gt(i32::from(bar.priority) - 1)).to_bitmask() as u8;
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_matches_the_scalar_reference() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut lanes = |scale: f32| [(); LANES].map(|()| random.f32() * scale);
        let blocks = [(); SCAN_BLOCKS].map(|()| Block {
            position: [lanes(40.0), lanes(4.0), lanes(40.0)],
            reach: lanes(60.0).map(|far| far.to_bits() as i32 & !0xFC),
            over_distance: lanes(3.0),
            inverse_slope: lanes(100.0),
        });
        let (listener, bar) =
            (Vec3::new(20.0, 1.0, 15.0), Bar { priority: 1, level: 0.1, floor: 0.01 });
        let expected = blocks.map(|block| {
            let passes = |lane: &usize| {
                let distance = listener.distance(block.position.map(|lanes| lanes[*lane]).into());
                let far = f32::from_bits(block.reach[*lane] as u32);
                let bound = (block.over_distance[*lane] / distance)
                    .min((far - distance) / block.inverse_slope[*lane]);
                bound
                    > [f32::INFINITY, bar.level, bar.floor, bar.floor]
                        [block.reach[*lane] as usize & 3]
            };
            (0..LANES).filter(passes).map(|lane| 1 << lane).sum::<u8>()
        });
        assert!((50..400).contains(&expected.iter().map(|bits| bits.count_ones()).sum::<u32>()));
        for level in Level::all() {
            assert_eq!(scan(level, &blocks, listener, bar), expected, "{level:?}");
        }
    }
}
