//! Blends what adds up linearly: translations, scales, morph weights and custom floats.
//!
//! Clips hold these as differences from rest, and only where there is a difference.

use fearless_simd::{f32x8, prelude::*};

use super::lanes::{Row, where_set};
use super::local::{LocalPose, ROWS_PER_GROUP};
use super::packed::{Cursor, Packed};

/// What a clip's lines are multiplied by, and measured from.
#[derive(Clone, Copy)]
pub(super) struct Weighing<'a> {
    pub weight: f32,
    pub mask: &'a [Row],
    /// A pose to measure from in place of rest, and the rest pose.
    pub from: Option<[&'a LocalPose; 2]>,
}

impl LocalPose {
    /// Adds a clip's lines to the first `groups` groups and to the floats.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn add_lines(
        &mut self,
        cursor: Cursor<'_>,
        groups: usize,
        by: Option<Weighing<'_>>,
    ) {
        let Cursor { clip, frame, along } = cursor;
        if clip.lines.is_empty() {
            return;
        }
        let (first_skipped, skipped) = (groups * 8, (clip.groups.len() - groups) * 8);
        let (keys, (reach, masked)) = (clip.keys_from(frame), clip.reach_of_lines());
        let numbers = &mut bytemuck::cast_slice_mut::<_, f32>(&mut self.linear)[..reach];
        let shares = by.map(|by| &bytemuck::cast_slice::<_, f32>(by.mask)[..masked]);
        let from =
            by.and_then(|by| by.from).map(|[a, b]| (&a.numbers()[..reach], &b.numbers()[..reach]));
        for line in &clip.lines {
            let (number, share) = (line.number as usize, line.masked_by as usize);
            if share.wrapping_sub(first_skipped) < skipped {
                continue;
            }
            // SAFETY: `Packed::fits` checked that each line lies within the reach that the slices
            // above have, and that its key starts within a frame, which a window follows.
            unsafe {
                let key = |frame: &[u8]| {
                    let bytes = frame.as_ptr().add(line.offset()).cast::<[u8; 4]>().read();
                    (i32::from_le_bytes(bytes) << line.spare_bits()) as f32
                };
                let (first, second) = (key(keys[0]), key(keys[1]));
                let mut value = line.centre + (first + (second - first) * along) * line.scale;
                if let Some((from, rest)) = from {
                    value -= from.get_unchecked(number) - rest.get_unchecked(number);
                }
                if let Some((by, shares)) = by.zip(shares) {
                    value *= by.weight * shares.get_unchecked(share);
                }
                *numbers.get_unchecked_mut(number) += value;
            }
        }
        self.known.at_rest &= !clip.disturbs.any;
        self.known.unscaled &= !clip.disturbs.scales;
    }
}

/// Makes way for some clips' lines: where they are keyed, it moves the pose by their weight of
/// `rest - from`. By default `from` is the pose.
#[inline(always)]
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
    let mut next = 0;
    while let group = pose.known.first_moved_from(next)
        && group < groups
    {
        next = group + 1;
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
