//! A pose as each joint's transform from its parent, laid out for SIMD.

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
