//! Samples clips and blends them, a layer at a time, into one local pose.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::{Quats, Row, where_set};
use super::local::{Known, LocalPose, ROWS_PER_GROUP, bit_of};
use super::packed::{Group, Later, Line, Packed};
use super::skeleton::Skeleton;
use crate::animation::Joint;
use crate::simd::{Level, dispatch};

/// A layer's weight for each slot, and then for each float.
#[derive(Clone, Debug)]
pub(crate) struct Mask(Vec<Row>);

impl Mask {
    /// Gives each subtree its weight, in order, and everything else 0. Custom floats belong to no
    /// joint, so they pass whole.
    pub fn new(skeleton: &Skeleton, subtrees: &[(Joint, f32)]) -> Self {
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
        Self(rows)
    }

    #[inline]
    pub fn at(&self, slot: usize) -> f32 {
        self.0[slot / 8].0[slot % 8]
    }
}

/// One clip's part in a layer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub clip: u32,
    pub seconds: f32,
    /// The layer's weight is included.
    pub weight: f32,
}

/// How a layer combines with those below.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mode<'a> {
    /// Takes their place by its weight. Its samples' weights add up to 1 at most.
    Override,
    /// Adds each clip's difference from a pose, or else from its own first frame.
    Additive(Option<&'a LocalPose>),
}

/// A group's weighted sum of rotations, so far.
#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    rotations: [Row; 4],
    weight: Row,
}

/// Working memory for one pose at a time.
#[derive(Clone, Debug)]
pub(crate) struct Blender {
    pub level: Level,
    pub pose: LocalPose,
    sums: Vec<Sum>,
    /// A layer's first sample, whose side of the sphere the others take. Unlike the sum, it does
    /// not move with the weights, so a sweep of them flips no sign.
    first: Vec<[Row; 4]>,
    sample: Vec<[Row; 4]>,
    later: Vec<Later>,
    groups: usize,
    /// Whether no layer has been applied, so that the rotations are not yet written.
    empty: bool,
}

impl Default for Blender {
    fn default() -> Self {
        let (pose, sums, first, sample, later) = Default::default();
        Self { level: Level::best(), pose, sums, first, sample, later, groups: 0, empty: true }
    }
}

impl Blender {
    /// Starts from rest. Layers will reach only the first `groups` groups.
    #[inline]
    pub fn begin(&mut self, skeleton: &Skeleton, groups: usize) {
        let rest = skeleton.rest();
        self.pose.return_to(rest);
        if self.pose.rotations.len() != rest.rotations.len() || groups < rest.rotations.len() {
            self.pose.rotations.clone_from(&rest.rotations);
            self.sums.resize(rest.rotations.len(), Sum::default());
            self.first.resize(rest.rotations.len(), Default::default());
            self.sample.resize(rest.rotations.len(), Default::default());
            self.later.resize(rest.rotations.len(), Later::default());
        }
        (self.groups, self.empty) = (groups.min(rest.rotations.len()), true);
    }

    #[inline]
    pub fn finish(&mut self, skeleton: &Skeleton) {
        if std::mem::take(&mut self.empty) {
            self.pose.rotations.copy_from_slice(&skeleton.rest().rotations);
        }
    }

    /// Applies a layer. `samples` come back in another order. The rotations are left of `unit`
    /// length only if asked, as an override layer needs of those below it.
    #[inline]
    pub fn layer<'a>(
        &mut self,
        skeleton: &Skeleton,
        clip: impl Fn(&Sample) -> &'a Packed,
        samples: &mut [Sample],
        mask: Option<&Mask>,
        mode: Mode<'_>,
        unit: bool,
    ) {
        match (&*samples, mask, mode) {
            ([], ..) => return,
            ([only], None, Mode::Override) if self.empty && only.weight >= 1.0 => {
                return self.set(clip(only), only.seconds);
            }
            ([_], ..) => {}
            ([a, b], ..) if clip(a).rank <= clip(b).rank => {}
            ([_, _], ..) => samples.swap(0, 1),
            _ => samples.sort_unstable_by_key(|sample| clip(sample).rank),
        }
        // The first layer reads the rest pose where it is, unless it leaves some groups alone.
        let nothing_below = self.empty;
        let over_rest = nothing_below && mask.is_none() && matches!(mode, Mode::Override);
        self.empty &= !over_rest;
        self.finish(skeleton);
        let (mask, level, rest) = (mask.map(|mask| &*mask.0), self.level, skeleton.rest());
        if let (Mode::Override, false) = (mode, nothing_below) {
            let parts = samples.iter().map(|sample| (clip(sample), sample.weight));
            dispatch!(level, simd => make_way(simd, self, &rest.linear, None, parts, mask));
        }
        let leading = (clip(&samples[0]), samples[0].weight);
        for (index, sample) in samples.iter().enumerate() {
            let (clip, first, last) = (clip(sample), index == 0, index + 1 == samples.len());
            let unsummed = (index == 1).then_some(leading);
            let mut pass =
                Pass { clip, sample, mask, reference: rest, rest: None, unit, over_rest, unsummed };
            match mode {
                Mode::Override => {}
                Mode::Additive(None) => {
                    (pass.reference, pass.rest) = (clip.first_frame(skeleton), Some(rest))
                }
                Mode::Additive(Some(pose)) => {
                    (pass.reference, self.pose.known) = (pose, Known::default());
                    let (from, part) = (Some(&*pose.linear), [(clip, sample.weight)].into_iter());
                    dispatch!(level, simd => make_way(simd, self, &rest.linear, from, part, mask));
                }
            }
            macro_rules! run {
                ($($adds:literal $first:literal $last:literal,)*) => {
                    match (matches!(mode, Mode::Additive(_)), first, last) {
                        $(($adds, $first, $last) => dispatch!(level, simd => accumulate::<_, $adds, $first, $last>(simd, self, &pass)),)*
                    }
                };
            }
            run! {
                false true true, false true false, false false false, false false true,
                true true true, true true false, true false false, true false true,
            }
        }
    }

    /// Makes the pose one clip's, straight after `begin`.
    #[inline]
    pub fn set(&mut self, clip: &Packed, seconds: f32) {
        self.empty = false;
        dispatch!(self.level, simd => sample_whole(simd, clip, seconds, self));
    }
}

impl Packed {
    /// The pose at a time. It allocates, so it is for loading.
    pub fn pose_at(&self, skeleton: &Skeleton, seconds: f32) -> LocalPose {
        let mut blender = Blender::default();
        blender.begin(skeleton, usize::MAX);
        blender.set(self, seconds);
        blender.pose
    }

    /// The pose at time 0, which is made on first use and kept.
    #[inline]
    pub fn first_frame(&self, skeleton: &Skeleton) -> &LocalPose {
        self.first_frame.get_or_init(|| Box::new(self.pose_at(skeleton, 0.0)))
    }
}

#[simd]
fn sample_whole<S: Simd>(simd: S, clip: &Packed, seconds: f32, blender: &mut Blender) {
    let cursor = clip.cursor(seconds);
    // These go first, so that their narrow stores have landed before anything loads whole rows.
    blender.add_lines(clip, |line| cursor.line(line));
    let out = &mut blender.pose.rotations[..blender.groups];
    cursor.rotations(simd, |_, _| true, out, &mut blender.later);
}

impl Blender {
    #[inline(always)]
    fn add_lines(&mut self, clip: &Packed, value: impl Fn(&Line) -> f32) {
        let skipped = self.groups * 8..clip.groups.len() * 8;
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut self.pose.linear);
        let mut known = self.pose.known;
        for line in clip.lines.iter().filter(|line| !skipped.contains(&(line.masked_by as usize))) {
            numbers[line.number as usize] += value(line);
            let triple = line.number / 24;
            let bit = bit_of(triple as usize / 2);
            known.at_rest &= !bit;
            known.unscaled &= !(bit * u64::from(triple % 2));
        }
        self.pose.known = known;
    }
}

/// Clips hold linear numbers as differences from rest. This makes way for them: where they are
/// keyed, it moves the pose by their weight of `rest - from`. By default `from` is the pose.
#[simd]
fn make_way<'a, S: Simd>(
    simd: S,
    blender: &mut Blender,
    rest: &[Row],
    from: Option<&[Row]>,
    parts: impl Iterator<Item = (&'a Packed, f32)> + Clone,
    mask: Option<&[Row]>,
) {
    let (pose, groups, at_rest) =
        (&mut blender.pose.linear, blender.groups, blender.pose.known.at_rest);
    let Some((first, _)) = parts.clone().next() else { return };
    let (all_groups, zero) = (first.groups.len(), f32x8::splat(simd, 0.0));
    let (pose_groups, pose_floats) = pose.split_at_mut(all_groups * ROWS_PER_GROUP);
    let (rest_groups, rest_floats) = rest.split_at(pose_groups.len());
    let from = from.map(|from| from.split_at(pose_groups.len()));
    let pose_groups = &mut pose_groups.as_chunks_mut::<ROWS_PER_GROUP>().0[..groups];
    let rest_groups = rest_groups.as_chunks::<ROWS_PER_GROUP>().0;
    for (group, (pose, rest)) in pose_groups.iter_mut().zip(rest_groups).enumerate() {
        if at_rest & bit_of(group) != 0 {
            continue;
        }
        let mut weights = [zero; 2];
        for (clip, weight) in parts.clone() {
            let ([_, moved, scaled], weight) =
                (clip.groups[group].keyed, f32x8::splat(simd, weight));
            weights =
                [weights[0] + where_set(moved, weight), weights[1] + where_set(scaled, weight)];
        }
        if let Some(mask) = mask {
            weights = [weights[0] * mask[group].load(simd), weights[1] * mask[group].load(simd)];
        }
        let from = from.map(|(from, _)| &from.as_chunks::<ROWS_PER_GROUP>().0[group]);
        for row in 0..ROWS_PER_GROUP {
            let gap = rest[row].load(simd) - from.unwrap_or(pose)[row].load(simd);
            pose[row].store(gap.mul_add(weights[row / 3], pose[row].load(simd)));
        }
    }
    for (row, (pose, rest)) in pose_floats.iter_mut().zip(rest_floats).enumerate() {
        let mut total = zero;
        for (clip, weight) in parts.clone() {
            let keyed = clip.keyed_floats.get(row).copied().unwrap_or(0);
            total += where_set(keyed, f32x8::splat(simd, weight));
        }
        if let Some(mask) = mask {
            total *= mask[all_groups + row].load(simd);
        }
        let from = from.map_or(&*pose, |(_, from)| from.get(row).unwrap_or(rest));
        pose.store((rest.load(simd) - from.load(simd)).mul_add(total, pose.load(simd)));
    }
}

#[inline(always)]
fn is_zero(row: &Row) -> bool {
    let [a, b, c, d]: [u64; 4] = bytemuck::cast(*row);
    a | b | c | d == 0
}

/// One sample's turn in a layer.
struct Pass<'a> {
    clip: &'a Packed,
    sample: &'a Sample,
    mask: Option<&'a [Row]>,
    /// What an additive sample is measured from.
    reference: &'a LocalPose,
    /// The rest pose, if the reference is the clip's own first frame.
    rest: Option<&'a LocalPose>,
    unit: bool,
    /// Whether what lies below is `reference`, since the pose's rotations are not yet written.
    over_rest: bool,
    /// For a second sample, the first's clip and weight. An override's first makes no sum.
    unsummed: Option<(&'a Packed, f32)>,
}

/// Adds a sample to its layer, which `ADDS` or overrides. The `LAST` applies the layer to the pose.
#[simd]
fn accumulate<S: Simd, const ADDS: bool, const FIRST: bool, const LAST: bool>(
    simd: S,
    blender: &mut Blender,
    pass: &Pass<'_>,
) {
    let cursor = pass.clip.cursor(pass.sample.seconds);
    let own_start =
        pass.rest.filter(|_| ADDS).map(|rest| (pass.reference.numbers(), rest.numbers()));
    let mask = pass.mask.map(bytemuck::cast_slice::<_, f32>);
    blender.add_lines(
        pass.clip,
        #[inline(always)]
        |line| {
            let number = line.number as usize;
            let start = own_start.map_or(0.0, |(start, rest)| start[number] - rest[number]);
            let share = mask.map_or(1.0, |mask| mask[line.masked_by as usize]);
            pass.sample.weight * share * (cursor.line(line) - start)
        },
    );
    let Blender { pose, sums, first, sample, later, groups, .. } = blender;
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    // What never leaves its first frame adds nothing.
    let only_moving = FIRST && LAST && own_start.is_some();
    let wanted = |index: usize, group: &Group| {
        (!only_moving || (group.moving as usize) < pass.clip.moving.len())
            && pass.mask.is_none_or(|mask| !is_zero(&mask[index]))
    };
    let (out, first) = (&mut pose.rotations[..*groups], &mut first[..*groups]);
    let samples = &mut sample[..*groups];
    cursor.rotations(simd, wanted, if FIRST { &mut *first } else { &mut *samples }, later);
    if FIRST && !LAST && !ADDS {
        return;
    }
    let (clip_groups, sums) = (&pass.clip.groups[..*groups], &mut sums[..*groups]);
    let reference = &pass.reference.rotations[..*groups];
    for index in 0..*groups {
        let (group, sum) = (&clip_groups[index], &mut sums[index]);
        if !wanted(index, group) {
            continue;
        }
        let mut weight = where_set(group.keyed[0], f32x8::splat(simd, pass.sample.weight));
        if let Some(mask) = pass.mask {
            weight *= mask[index].load(simd);
        }
        let mut sample = Quats::load(simd, if FIRST { &first[index] } else { &samples[index] });
        let mut signed = weight;
        if ADDS {
            sample = Quats::load(simd, &reference[index]).inverse().times(sample);
            signed = weight.copysign(sample.0[3]);
        } else if !FIRST {
            signed = weight.copysign(sample.dot(Quats::load(simd, &first[index])));
        }
        let (mut total, weight) = match pass.unsummed {
            _ if FIRST => (sample.scaled(signed), weight),
            Some((clip, earlier)) if !ADDS => {
                let mut earlier =
                    where_set(clip.groups[index].keyed[0], f32x8::splat(simd, earlier));
                if let Some(mask) = pass.mask {
                    earlier *= mask[index].load(simd);
                }
                (
                    Quats::load(simd, &first[index]).scaled(earlier).plus(sample, signed),
                    weight + earlier,
                )
            }
            _ => (
                Quats::load(simd, &sum.rotations).plus(sample, signed),
                weight + sum.weight.load(simd),
            ),
        };
        if !LAST {
            total.store(&mut sum.rotations);
            sum.weight.store(weight);
            continue;
        }
        let left = (one - weight).max(zero);
        if ADDS {
            total.0[3] += left;
            total = Quats::load(simd, &out[index]).times(total);
        } else if left.simd_gt(1e-6).any_true() {
            let below =
                Quats::load(simd, if pass.over_rest { &reference[index] } else { &out[index] });
            total = total.plus(below, left.copysign(total.dot(below)));
        }
        total.store(&mut out[index]);
    }
    if LAST && pass.unit {
        for out in out {
            Quats::load(simd, out).normalized().store(out);
        }
    }
}
