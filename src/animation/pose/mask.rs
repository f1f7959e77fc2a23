//! Which joints a layer moves, and how much.

use std::ops::Range;

use super::lanes::Row;
use super::skeleton::Skeleton;
use crate::animation::JointId;

/// A layer's weight for each slot, and then for each float.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub(super) rows: Vec<Row>,
    /// Outside these groups every weight is 0.
    pub(super) groups: Range<usize>,
}

impl Mask {
    /// Gives each subtree its weight, in order, and everything else 0. Custom floats belong to no
    /// joint, so they pass whole.
    pub fn new(skeleton: &Skeleton, subtrees: &[(JointId, f32)]) -> Self {
        let (groups, floats) = (skeleton.groups(), skeleton.rest().floats().len());
        let mut rows = vec![Row::default(); groups];
        rows.resize(groups + floats / 8, Row([1.0; 8]));
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut rows);
        let everything = [(skeleton.parents_first(), 0.0)].into_iter();
        let subtrees = subtrees.iter().map(|&(root, weight)| (skeleton.subtree(root), weight));
        for (joints, weight) in everything.chain(subtrees) {
            for &joint in joints {
                numbers[skeleton.0.slots[joint.index()] as usize] = weight;
                numbers[groups * 8..][skeleton.weight_range(joint)].fill(weight);
            }
        }
        let moves = |row: &Row| *row != Row::default();
        let start = rows[..groups].iter().position(moves).unwrap_or(0);
        let end = rows[..groups].iter().rposition(moves).map_or(0, |last| last + 1);
        Self { rows, groups: start..end }
    }

    #[inline]
    pub fn at(&self, slot: usize) -> f32 {
        self.rows[slot / 8].0[slot % 8]
    }
}
