//! Moves the joints under one that an edit has moved, and no others.

use std::ops::Range;

use fearless_simd::{f32x4, f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::output::Pose;
use super::space::Changes;
use crate::animation::JointId;
use crate::animation::cpu::pick;

/// Something with a pose, so that a crowd's can be edited where they lie.
pub(crate) trait Posed {
    fn pose(&self) -> &Pose;
    fn pose_mut(&mut self) -> &mut Pose;
}

impl Posed for Pose {
    #[inline(always)]
    fn pose(&self) -> &Pose {
        self
    }

    #[inline(always)]
    fn pose_mut(&mut self) -> &mut Pose {
        self
    }
}

/// Up to eight edits of one kind, each with the index of its pose. None may move another's joints.
pub(super) struct Batch<'a, T> {
    pub poses: [usize; 8],
    /// Lanes past `count` repeat the first.
    pub edits: [&'a T; 8],
    pub count: usize,
}

impl<'a, T> Batch<'a, T> {
    #[inline(always)]
    pub fn add(batch: &mut Option<Self>, pose: usize, edit: &'a T) {
        let batch =
            batch.get_or_insert_with(|| Self { poses: [pose; 8], edits: [edit; 8], count: 0 });
        (batch.poses[batch.count], batch.edits[batch.count]) = (pose, edit);
        batch.count += 1;
    }
}

impl Pose {
    /// Applies one lane's change to the joints at some ranks of the depth-first order.
    #[inline(always)]
    pub(super) fn carry<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        ranks: [Range<u32>; N],
        changes: &Changes,
        lane: usize,
    ) {
        let last = f32x4::load_array(simd, [0.0, 0.0, 0.0, 1.0]);
        macro_rules! row {
            ($row:literal: $($at:literal)*) => {
                ([$(f32x4::splat(simd, changes[$row][$at].0[lane])),*], last * changes[$row][3].0[lane])
            };
        }
        let change = [row!(0: 0 1 2), row!(1: 0 1 2), row!(2: 0 1 2)];
        let (starts, halves) = (&self.skeleton.0.starts, self.matrices.halves_mut());
        for ranks in ranks.into_iter().filter(|ranks| !ranks.is_empty()) {
            for &start in &starts[ranks.start as usize..ranks.end as usize] {
                let rows = &mut halves[start as usize..start as usize + 5];
                let x = f32x4::load_array_ref(simd, &rows[0]);
                let y = f32x4::load_array_ref(simd, &rows[2]);
                let z = f32x4::load_array_ref(simd, &rows[4]);
                for (at, ([a, b, c], shift)) in change.into_iter().enumerate() {
                    x.mul_add(a, y.mul_add(b, z.mul_add(c, shift))).store_array(&mut rows[2 * at]);
                }
            }
        }
        self.edited = true;
    }
}

/// Applies the first lane's change to a joint and all below it.
#[simd]
pub(super) fn carry_subtree<S: Simd>(simd: S, pose: &mut Pose, joint: JointId, changes: &Changes) {
    pose.carry(simd, [pose.skeleton.ranks(joint)], changes, 0);
}

/// Moves a joint and all below it along +Y. That is mostly the whole body, so it goes by groups.
#[simd]
pub(super) fn lift<S: Simd>(simd: S, pose: &mut Pose, joint: JointId, by: f32) {
    let Range { start, end } = pose.skeleton.ranks(joint);
    let (zero, by) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, by));
    let last = f32x8::load_array(simd, [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    for (rows, ranks) in pose.matrices.groups_mut().iter_mut().zip(&pose.skeleton.0.slot_ranks) {
        let ranks = ranks.load(simd);
        let by = (ranks.simd_ge(start as f32) & ranks.simd_lt(end as f32)).select(by, zero);
        macro_rules! add {
            ($($row:literal $lanes:literal),*) => {$(
                rows[$row].store(pick::<S, $lanes>(by, by).mul_add(last, rows[$row].load(simd)));
            )*};
        }
        add!(1 0x00, 4 0x55, 7 0xAA, 10 0xFF);
    }
    pose.edited = true;
}
