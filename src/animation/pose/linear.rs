//! Blends what adds up linearly: translations, scales, morph weights and custom floats.
//!
//! Clips hold these as differences from rest, and only where there is a difference.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::{Row, where_set};
use super::local::{LocalPose, ROWS_PER_GROUP, bit_of};
use super::packed::{Cursor, Line, Packed};

impl LocalPose {
    /// Adds a clip's lines to the first `groups` groups and to the floats. `weigh` is given each
    /// line and its value.
    #[inline(always)]
    pub(super) fn add_lines(
        &mut self,
        cursor: &Cursor<'_>,
        groups: usize,
        weigh: impl Fn(&Line, f32) -> f32,
    ) {
        let clip = cursor.clip;
        let (first_skipped, skipped) = (groups * 8, (clip.groups.len() - groups) * 8);
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut self.linear);
        for line in &clip.lines {
            if (line.masked_by as usize).wrapping_sub(first_skipped) >= skipped {
                numbers[line.number as usize] += weigh(line, cursor.line(line));
            }
        }
        self.known.at_rest &= !clip.disturbs.any;
        self.known.unscaled &= !clip.disturbs.scales;
    }
}

/// Makes way for some clips' lines: where they are keyed, it moves the pose by their weight of
/// `rest - from`. By default `from` is the pose.
#[simd]
pub(super) fn make_way<'a, S: Simd>(
    simd: S,
    pose: &mut LocalPose,
    groups: usize,
    rest: &[Row],
    from: Option<&[Row]>,
    parts: impl Iterator<Item = (&'a Packed, f32)> + Clone,
    mask: &[Row],
) {
    let (all_groups, zero) = (pose.rotations.len(), f32x8::splat(simd, 0.0));
    let first_float = all_groups * ROWS_PER_GROUP;
    for group in (0..groups).filter(|group| pose.known.at_rest & bit_of(*group) == 0) {
        let mut weights = [zero; 2];
        for (clip, weight) in parts.clone() {
            let [_, moved, scaled] = clip.groups[group].keyed;
            let weight = mask[group].load(simd) * weight;
            weights =
                [weights[0] + where_set(moved, weight), weights[1] + where_set(scaled, weight)];
        }
        let rows = group * ROWS_PER_GROUP..(group + 1) * ROWS_PER_GROUP;
        let (rest, from) = (&rest[rows.clone()], from.map(|from| &from[rows.clone()]));
        let pose = &mut pose.linear[rows];
        for row in 0..ROWS_PER_GROUP {
            let gap = rest[row].load(simd) - from.unwrap_or(pose)[row].load(simd);
            pose[row].store(gap.mul_add(weights[row / 3], pose[row].load(simd)));
        }
    }
    for row in first_float..pose.linear.len() {
        let mut total = zero;
        for (clip, weight) in parts.clone() {
            let keyed = clip.keyed_floats.get(row - first_float).copied().unwrap_or(0);
            total += where_set(keyed, f32x8::splat(simd, weight));
        }
        total *= mask[all_groups + row - first_float].load(simd);
        let (pose, rest) = (&mut pose.linear[row], &rest[row]);
        let from = from.map_or(&*pose, |from| from.get(row).unwrap_or(rest));
        pose.store((rest.load(simd) - from.load(simd)).mul_add(total, pose.load(simd)));
    }
}
