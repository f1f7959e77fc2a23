//! A pose as each joint's transform from its parent, laid out for SIMD.

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Quat, Vec3};

use super::lanes::Row;
use crate::Transform;

/// Each group has three rows of translation and then three of scale.
pub(super) const ROWS_PER_GROUP: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct LocalPose {
    pub(super) rotations: Vec<[Row; 4]>,
    /// All that blends linearly: every group's rows, then morph weights and custom floats.
    pub(super) linear: Vec<Row>,
    pub(super) known: Known,
}

/// What is known of the linear rows, which saves work on them. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Known {
    /// Which skeleton's rest pose `at_rest` speaks of.
    pub skeleton: u64,
    /// The [bits](bit_of) of the groups that are as at rest, and of those whose scales are all 1.
    pub at_rest: u64,
    pub unscaled: u64,
}

impl Known {
    /// The first group from this one on that may have left rest.
    #[inline(always)]
    pub fn first_moved_from(self, group: usize) -> usize {
        if group < 64 { group + (self.at_rest >> group).trailing_ones() as usize } else { group }
    }
}

/// Only the first 64 groups have a bit.
#[inline(always)]
pub(super) fn bit_of(group: usize) -> u64 {
    if group < 64 { 1 << group } else { 0 }
}

impl LocalPose {
    /// Where in [`Self::numbers`] one of a joint's six linear rows has its number.
    pub(super) fn number_index(slot: usize, row: usize) -> usize {
        (slot / 8 * ROWS_PER_GROUP + row) * 8 + slot % 8
    }

    #[inline]
    pub(super) fn numbers(&self) -> &[f32] {
        bytemuck::cast_slice(&self.linear)
    }

    #[inline]
    pub(super) fn numbers_mut(&mut self) -> &mut [f32] {
        self.known = Known::default();
        bytemuck::cast_slice_mut(&mut self.linear)
    }

    /// The morph weights and custom floats, padded to a whole row.
    #[inline]
    pub(super) fn floats(&self) -> &[f32] {
        &self.numbers()[self.rotations.len() * ROWS_PER_GROUP * 8..]
    }

    /// Like `clone_from`, which when derived would allocate.
    pub fn copy_from(&mut self, other: &Self) {
        self.rotations.clone_from(&other.rotations);
        self.linear.clone_from(&other.linear);
        self.known = other.known;
    }

    /// Makes this a new skeleton's rest pose.
    pub(super) fn declare_rest(&mut self) {
        static SKELETONS: AtomicU64 = AtomicU64::new(1);
        // Exporters leave scales a few roundings away from 1.
        let is_one = |row: &Row| row.0.iter().all(|scale| (scale - 1.0).abs() < 2e-6);
        let groups = self.linear.as_chunks::<ROWS_PER_GROUP>().0.iter().take(self.rotations.len());
        let unscaled = groups.enumerate().filter(|(_, rows)| rows[3..].iter().all(is_one));
        self.known = Known {
            skeleton: SKELETONS.fetch_add(1, Ordering::Relaxed),
            at_rest: u64::MAX,
            unscaled: unscaled.map(|(group, _)| bit_of(group)).sum(),
        };
    }

    /// Copies those linear rows of a rest pose that have left it. False if it is not known which.
    #[inline(always)]
    pub(super) fn return_to(&mut self, rest: &Self) -> bool {
        if self.known.skeleton != rest.known.skeleton || self.linear.len() != rest.linear.len() {
            return false;
        }
        let (groups, mut moved) = (rest.rotations.len().min(64), !self.known.at_rest);
        while let group = moved.trailing_zeros() as usize
            && group < groups
        {
            let rows = group * ROWS_PER_GROUP..(group + 1) * ROWS_PER_GROUP;
            self.linear[rows.clone()].copy_from_slice(&rest.linear[rows]);
            moved &= moved - 1;
        }
        if groups * ROWS_PER_GROUP < rest.linear.len() {
            let others = groups * ROWS_PER_GROUP..;
            self.linear[others.clone()].copy_from_slice(&rest.linear[others]);
        }
        self.known = rest.known;
        true
    }

    pub(super) fn rotation(&self, slot: usize) -> Quat {
        Quat::from_array(self.rotations[slot / 8].map(|row| row.0[slot % 8]))
    }

    pub(super) fn set_rotation(&mut self, slot: usize, rotation: Quat) {
        for (row, value) in self.rotations[slot / 8].iter_mut().zip(rotation.to_array()) {
            row.0[slot % 8] = value;
        }
    }

    pub(super) fn get(&self, slot: usize) -> Transform {
        let vector = |first: usize| {
            Vec3::from([0, 1, 2].map(|axis| self.numbers()[Self::number_index(slot, first + axis)]))
        };
        Transform::at(vector(0))
            .with_rotation(self.rotation(slot).normalize())
            .with_scale(vector(3))
    }

    pub(super) fn set(&mut self, slot: usize, local: Transform) {
        self.set_rotation(slot, Quat::from_array(local.rotation));
        for (row, value) in local.translation.into_iter().chain(local.scale).enumerate() {
            self.numbers_mut()[Self::number_index(slot, row)] = value;
        }
    }
}
