//! Samples clips and blends them, a layer at a time, into one local pose.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::{Quats, Row, signed_as, where_set};
use super::linear::make_way;
use super::local::{Known, LocalPose, bit_of};
use super::mask::Mask;
use super::packed::Packed;
use super::skeleton::Skeleton;
use crate::Transform;
use crate::simd::{Level, dispatch};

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

/// What a layer has gathered of one group's rotations.
#[derive(Clone, Copy, Debug, Default)]
struct Gathered {
    /// An override's first sample, whose side of the sphere the others take. Unlike the sum, it
    /// does not move with the weights, so a sweep of them flips no sign.
    first: [Row; 4],
    /// The sample that is being added.
    latest: [Row; 4],
    sum: [Row; 4],
    weight: Row,
}

/// Working memory for one pose at a time.
#[derive(Clone, Debug)]
pub(crate) struct Blender {
    pub level: Level,
    pub pose: LocalPose,
    gathered: Vec<Gathered>,
    /// The mask of a layer that has none.
    ones: Vec<Row>,
    pub(super) groups: usize,
    /// Whether no layer has been applied, so that the rotations are not yet written.
    pub(super) empty: bool,
}

impl Default for Blender {
    fn default() -> Self {
        let (pose, gathered, ones) = Default::default();
        Self { level: Level::best(), pose, gathered, ones, groups: 0, empty: true }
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
            self.gathered.resize(rest.rotations.len(), Gathered::default());
        }
        if self.ones.len() < rest.linear.len() {
            self.ones.resize(rest.linear.len(), Row([1.0; 8]));
        }
        (self.groups, self.empty) = (groups.min(rest.rotations.len()), true);
    }

    #[inline]
    pub fn finish(&mut self, skeleton: &Skeleton) {
        if std::mem::take(&mut self.empty) {
            self.pose.rotations.copy_from_slice(&skeleton.rest().rotations);
        }
    }

    /// Applies a layer. `samples` come back in another order. The rotations that it changes are left
    /// of `unit` length only if asked, as an override layer needs of those below it.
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

        let Self { level, pose, gathered, ones, groups, .. } = self;
        let (level, groups, rest) = (*level, *groups, skeleton.rest());
        let (mask, reached) = match mask {
            Some(mask) => (&*mask.rows, mask.groups.start.min(groups)..mask.groups.end.min(groups)),
            None => (&**ones, 0..groups),
        };
        if let (Mode::Override, false) = (mode, nothing_below) {
            let parts = samples.iter().map(|sample| (clip(sample), sample.weight));
            dispatch!(level, simd => make_way(simd, pose, groups, &rest.linear, None, parts, mask));
        }
        let mut pass =
            Pass { gathered, groups, reached, mask, rest, reference: rest, over_rest, unit };
        for (index, sample) in samples.iter().enumerate() {
            let clip = clip(sample);
            match mode {
                Mode::Override => {}
                Mode::Additive(None) => pass.reference = clip.first_frame(skeleton),
                Mode::Additive(Some(reference)) => {
                    (pass.reference, pose.known) = (reference, Known::default());
                    let (from, part) = (&*reference.linear, [(clip, sample.weight)].into_iter());
                    dispatch!(level, simd => make_way(simd, pose, groups, &rest.linear, Some(from), part, mask));
                }
            }
            let own_start = matches!(mode, Mode::Additive(None));
            macro_rules! run {
                ($($adds:literal $first:literal $last:literal,)*) => {
                    match (matches!(mode, Mode::Additive(_)), index == 0, index + 1 == samples.len()) {
                        $(($adds, $first, $last) => dispatch!(level, simd => {
                            accumulate::<_, $adds, $first, $last>(simd, pose, &mut pass, clip, sample, own_start)
                        }),)*
                    }
                };
            }
            run! {
                false true true, false true false, false false false, false false true,
                true true true, true true false, true false false, true false true,
            }
        }
    }

    /// Moves and turns the whole of the finished pose.
    pub fn carry(&mut self, skeleton: &Skeleton, by: Transform) {
        let nodes = skeleton.joints().iter().zip(&skeleton.0.slots);
        for slot in nodes.filter(|(node, _)| node.parent.is_none()).map(|(_, at)| *at as usize) {
            let (known, local) = (self.pose.known, self.pose.get(slot));
            self.pose
                .set(slot, Transform { scale: local.scale, ..by * local.with_scale([1.0; 3]) });
            self.pose.known = Known { at_rest: known.at_rest & !bit_of(slot / 8), ..known };
        }
    }

    /// Makes the pose one clip's, straight after `begin`.
    #[inline]
    pub fn set(&mut self, clip: &Packed, seconds: f32) {
        self.empty = false;
        dispatch!(self.level, simd => sample_whole(simd, clip, seconds, &mut self.pose, self.groups));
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
fn sample_whole<S: Simd>(
    simd: S,
    clip: &Packed,
    seconds: f32,
    pose: &mut LocalPose,
    groups: usize,
) {
    let cursor = clip.cursor(seconds);
    // These go first, so that their narrow stores have landed before anything loads whole rows.
    pose.add_lines(&cursor, groups, |_, value| value);
    let sampler = cursor.sampler(simd);
    for (group, out) in clip.groups.iter().zip(&mut pose.rotations[..groups]) {
        sampler.rotations(group).store(out);
    }
}

/// What the samples of a layer share.
struct Pass<'a> {
    gathered: &'a mut [Gathered],
    /// How many groups are posed, and which of those the mask reaches.
    groups: usize,
    reached: Range<usize>,
    mask: &'a [Row],
    rest: &'a LocalPose,
    /// What an additive sample is measured from.
    reference: &'a LocalPose,
    /// Whether what lies below is the rest pose, since the pose's rotations are not yet written.
    over_rest: bool,
    unit: bool,
}

/// Adds a sample to its layer, which `ADDS` or overrides. The `LAST` applies the layer to the pose.
/// `own_start` says that the reference is the clip's own first frame.
#[simd]
fn accumulate<S: Simd, const ADDS: bool, const FIRST: bool, const LAST: bool>(
    simd: S,
    pose: &mut LocalPose,
    pass: &mut Pass<'_>,
    clip: &Packed,
    sample: &Sample,
    own_start: bool,
) {
    let (cursor, own_start) = (clip.cursor(sample.seconds), ADDS && own_start);
    let (shares, weight) = (bytemuck::cast_slice::<_, f32>(pass.mask), sample.weight);
    let (start, rest) = (pass.reference.numbers(), pass.rest.numbers());
    pose.add_lines(
        &cursor,
        pass.groups,
        #[inline(always)]
        |line, value| {
            let number = line.number as usize;
            let value = if own_start { value - (start[number] - rest[number]) } else { value };
            weight * shares[line.masked_by as usize] * value
        },
    );

    let (sampler, end) = (cursor.sampler(simd), pass.reached.end);
    let (groups, gathered, mask) =
        (&clip.groups[..end], &mut pass.gathered[..end], &pass.mask[..end]);
    let (out, reference) = (&mut pose.rotations[..end], &pass.reference.rotations[..end]);
    let (over_rest, unit) = (pass.over_rest, pass.unit);
    // What never leaves its first frame adds nothing.
    let only_moving = FIRST && LAST && own_start;
    // Sampling and blending are each a long chain. In a loop apiece, more groups overlap.
    // An override's first sample of many has no blending to do.
    let apart = ADDS || LAST || !FIRST;
    for index in (pass.reached.start..end).filter(|_| apart) {
        if !only_moving || sampler.moves(&groups[index]) {
            sampler.rotations(&groups[index]).store(&mut gathered[index].latest);
        }
    }
    for index in pass.reached.start..end {
        let (group, gathered) = (&groups[index], &mut gathered[index]);
        if only_moving && !sampler.moves(group) {
            continue;
        }
        let mut sample =
            if apart { Quats::load(simd, &gathered.latest) } else { sampler.rotations(group) };
        let mut weight = where_set(group.keyed[0], mask[index].load(simd) * weight);
        let mut signed = weight;
        if ADDS {
            sample = Quats::load(simd, &reference[index]).turn_to(sample);
            signed = signed_as(weight, sample.0[3]);
        } else if !FIRST {
            signed = signed_as(weight, sample.dot(Quats::load(simd, &gathered.first)));
        } else if !LAST {
            sample.store(&mut gathered.first);
        }
        let mut total = match FIRST {
            true => sample.scaled(signed),
            false => Quats::load(simd, &gathered.sum).plus(sample, signed),
        };
        if !FIRST {
            weight += gathered.weight.load(simd);
        }
        if !LAST {
            total.store(&mut gathered.sum);
            gathered.weight.store(weight);
            continue;
        }
        let left = (f32x8::splat(simd, 1.0) - weight).max(0.0);
        if ADDS {
            total.0[3] += left;
            total = Quats::load(simd, &out[index]).times(total);
        } else if left.simd_gt(1e-6).any_true() {
            let below = Quats::load(simd, if over_rest { &reference[index] } else { &out[index] });
            total = total.plus(below, signed_as(left, total.dot(below)));
        }
        if unit { total.normalized() } else { total }.store(&mut out[index]);
    }
}
