//! Whole trees in contiguous buffers, every parent before its children.
//!
//! No tree spans two shards, so threads can bring shards up to date side by side.

use fearless_simd::{f32x4, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Vec3A, Vec4};

use super::bits::Bits;
use super::links::{Links, NONE, Place};
use crate::Transform;
use crate::simd::{Level, dispatch, prefetch};

/// What one watcher wants from a shard, and has yet to drain.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    pub wanted: Bits,
    pub changed: Bits,
    pub any_changed: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Shard {
    pub locals: Vec<Transform>,
    pub worlds: Vec<Affine3A>,
    /// Slots in this shard. `NONE` for a root.
    pub parents: Vec<u32>,
    /// The indices of the nodes' ids. `NONE` for a hole.
    pub nodes: Vec<u32>,
    pub holes: Vec<u32>,
    /// The nodes that have, or have had, children. It spares a leaf the look-up.
    pub branches: Bits,
    pub moved: Bits,
    /// How many times a node has been marked since the last sync.
    pub marks: usize,
    /// How many nodes the last sync computed.
    pub computed: usize,
    pub watches: Vec<Watch>,
}

/// Grows by an eighth, since doubling would leave up to half of a large scene's memory unused.
pub(super) fn push_snugly<T>(list: &mut Vec<T>, value: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 8 + 16);
    }
    list.push(value);
}

impl Shard {
    /// A free slot after `parent`.
    pub fn slot_after(&mut self, parent: u32) -> usize {
        if let Some(hole) = self.holes.pop_if(|hole| parent == NONE || *hole > parent) {
            return hole as usize;
        }
        push_snugly(&mut self.locals, Transform::IDENTITY);
        push_snugly(&mut self.worlds, Affine3A::IDENTITY);
        push_snugly(&mut self.parents, NONE);
        push_snugly(&mut self.nodes, NONE);
        self.fit(self.nodes.len());
        self.nodes.len() - 1
    }

    pub fn set_parent(&mut self, slot: usize, parent: u32) {
        self.parents[slot] = parent;
        if parent != NONE {
            self.branches.insert(parent as usize);
        }
    }

    pub fn vacate(&mut self, slot: usize) {
        (self.nodes[slot], self.parents[slot]) = (NONE, NONE);
        self.moved.replace(slot, false);
        self.branches.replace(slot, false);
        self.holes.push(slot as u32);
    }

    pub fn reserve(&mut self, additional: usize) {
        self.locals.reserve(additional);
        self.worlds.reserve(additional);
        self.parents.reserve(additional);
        self.nodes.reserve(additional);
        self.holes.reserve(self.nodes.len() + additional);
        self.fit(self.nodes.len() + additional);
    }

    pub fn fit(&mut self, len: usize) {
        self.moved.fit(len);
        self.branches.fit(len);
        for watch in &mut self.watches {
            watch.wanted.fit(self.moved.0.len() * 64);
            watch.changed.fit(self.moved.0.len() * 64);
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.locals.truncate(len);
        self.worlds.truncate(len);
        self.parents.truncate(len);
        self.nodes.truncate(len);
        self.holes.clear();
    }

    #[inline]
    pub fn mark(&mut self, slot: usize) {
        self.moved.insert(slot);
        self.marks += 1;
    }

    #[inline(always)]
    pub fn compute<S: Simd>(&mut self, simd: S, slot: usize) {
        let local = self.locals[slot].to_affine();
        self.worlds[slot] = match self.worlds.get(self.parents[slot] as usize) {
            Some(parent) => multiply(simd, parent, &local),
            None => local,
        };
    }

    pub fn sync(&mut self, level: Level, links: &[Links], places: &[Place]) {
        match self.marks > self.nodes.len() / 8 {
            true => dispatch!(level, simd => sweep(simd, self)),
            false => dispatch!(level, simd => follow_marks(simd, self, links, places)),
        }
        for watch in &mut self.watches {
            let mut any = 0;
            for ((changed, wanted), moved) in
                watch.changed.0.iter_mut().zip(&watch.wanted.0).zip(&self.moved.0)
            {
                *changed |= wanted & moved;
                any |= *changed;
            }
            watch.any_changed = any != 0;
        }
        self.computed = 0;
        for word in self.moved.0.iter_mut().filter(|word| **word != 0) {
            self.computed += std::mem::take(word).count_ones() as usize;
        }
        self.marks = 0;
    }
}

/// Visits only the marked nodes and their descendants, which all lie further on.
#[simd]
fn follow_marks<S: Simd>(simd: S, shard: &mut Shard, links: &[Links], places: &[Place]) {
    // Finding a batch first, and then computing it, lets the waits for memory overlap.
    let (mut batch, mut count) = ([0; 64], 0);
    for word in 0..shard.moved.0.len() {
        let mut done = 0;
        while let left @ 1.. = shard.moved.0[word] & !done {
            done |= 1 << left.trailing_zeros();
            let slot = word * 64 + left.trailing_zeros() as usize;
            if shard.branches.get(slot) {
                for child in Links::children(links, shard.nodes[slot]) {
                    shard.moved.insert(places[child as usize].slot());
                }
            }
            for slot in [slot, shard.parents[slot] as usize] {
                prefetch(shard.worlds.as_ptr().wrapping_add(slot).addr());
            }
            (batch[count], count) = (slot, (count + 1) % batch.len());
            if count == 0 {
                for slot in batch {
                    shard.compute(simd, slot);
                }
            }
        }
    }
    for &slot in &batch[..count] {
        shard.compute(simd, slot);
    }
}

/// Visits every node in order, which is quicker when many have moved.
#[simd]
fn sweep<S: Simd>(simd: S, shard: &mut Shard) {
    let len = shard.nodes.len();
    for word in 0..len.div_ceil(64) {
        let slots = word * 64..len.min(word * 64 + 64);
        if shard.moved.0[word] == u64::MAX {
            for slot in slots {
                shard.compute(simd, slot);
            }
            continue;
        }
        for slot in slots {
            let parent = shard.parents[slot];
            if shard.moved.get(slot) || parent != NONE && shard.moved.get(parent as usize) {
                shard.moved.insert(slot);
                shard.compute(simd, slot);
            }
        }
    }
}

/// glam's product, with the fused multiply-adds that it cannot choose at run time.
#[inline(always)]
fn multiply<S: Simd>(simd: S, parent: &Affine3A, local: &Affine3A) -> Affine3A {
    let load = |column: Vec3A| f32x4::load_array(simd, bytemuck::cast(column));
    let store = |column: f32x4<S>| Vec3A::from_vec4(Vec4::from(column.to_array()));
    let (x, y, z) = (load(parent.x_axis), load(parent.y_axis), load(parent.z_axis));
    let turn = |by: Vec3A| store(z.mul_add(by.z, y.mul_add(by.y, x * by.x)));
    let by = local.translation;
    let origin = z.mul_add(by.z, y.mul_add(by.y, x.mul_add(by.x, load(parent.translation))));
    Affine3A::from_cols(turn(local.x_axis), turn(local.y_axis), turn(local.z_axis), store(origin))
}
