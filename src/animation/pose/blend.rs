//! Samples clips and blends them, a layer at a time, into one local pose.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::hierarchy::{Locals, Makings};
use super::lanes::{Quats, Row, signed_as, where_set};
use super::linear::{Weighing, make_way};
use super::local::{Known, LocalPose, bit_of};
use super::mask::Mask;
use super::packed::{Cursor, Packed};
use super::skeleton::Skeleton;
use super::unfolded::Unfolded;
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

/// The same, with the clip in hand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timed<'a> {
    pub clip: &'a Packed,
    pub seconds: f32,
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

/// All about a layer but its samples.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layering<'a> {
    pub mask: Option<&'a Mask>,
    pub mode: Mode<'a>,
    /// Whether the rotations that it changes are left of unit length, as an override layer needs
    /// of those below it.
    pub unit: bool,
}

/// What a layer of many clips has gathered of one group's rotations.
#[derive(Clone, Copy, Debug, Default)]
struct Gathered {
    /// An override's first sample, whose side of the sphere the others take. Unlike the sum, it
    /// does not move with the weights, so a sweep of them flips no sign.
    first: [Row; 4],
    sum: [Row; 4],
    weight: Row,
}

/// Working memory for one pose at a time.
#[derive(Clone, Debug)]
pub(crate) struct Blender {
    pub level: Level,
    pub pose: LocalPose,
    gathered: Vec<Gathered>,
    unfolded: Unfolded,
    /// Whether it serves frame after frame, and so keeps clips unfolded.
    lasts: bool,
    /// Which local matrices are ready made, and where.
    ready: (u64, usize),
    locals: [Locals; 2],
    /// The mask of a layer that has none.
    ones: Vec<Row>,
    pub(super) groups: usize,
    /// Whether no layer has been applied, so that the rotations are not yet written.
    pub(super) empty: bool,
}

impl Default for Blender {
    /// One that serves frame after frame.
    fn default() -> Self {
        Self { lasts: true, ..Self::brief() }
    }
}

impl Blender {
    /// One for a few poses, which takes no memory to make later ones faster.
    pub fn brief() -> Self {
        let (pose, gathered, unfolded, ready, locals, ones) = Default::default();
        let (level, lasts) = (Level::best(), false);
        Self { level, pose, gathered, unfolded, lasts, ready, locals, ones, groups: 0, empty: true }
    }

    /// Starts from rest. Layers will reach only the first `groups` groups.
    #[inline(always)]
    pub fn begin(&mut self, skeleton: &Skeleton, groups: usize) {
        let rest = skeleton.rest();
        if !self.pose.return_to(rest) {
            self.change_to(rest);
        } else if groups < rest.rotations.len() {
            self.pose.rotations.copy_from_slice(&rest.rotations);
        }
        (self.groups, self.empty, self.ready) = (groups.min(rest.rotations.len()), true, (0, 0));
    }

    #[inline(never)]
    fn change_to(&mut self, rest: &LocalPose) {
        self.pose.copy_from(rest);
        self.gathered.resize(self.gathered.len().max(rest.rotations.len()), Gathered::default());
        self.ones.resize(self.ones.len().max(rest.linear.len()), Row([1.0; 8]));
        if self.lasts {
            self.unfolded.reserve(self.gathered.len());
        }
    }

    /// What the finished pose's matrices are made from.
    #[inline(always)]
    pub(super) fn makings(&mut self) -> Makings<'_> {
        let ready = self.unfolded.locals(self.ready);
        Makings { local: &self.pose, ready, spare: &mut self.locals }
    }

    #[inline]
    pub fn finish(&mut self, skeleton: &Skeleton) {
        if std::mem::take(&mut self.empty) {
            self.pose.rotations.copy_from_slice(&skeleton.rest().rotations);
        }
    }

    /// Applies a layer. `samples` may come back in another order.
    #[inline(always)]
    pub fn layer<'a>(
        &mut self,
        skeleton: &Skeleton,
        clip: impl Fn(&Sample) -> &'a Packed,
        samples: &mut [Sample],
        how: Layering<'_>,
    ) {
        let timed = |it: &Sample| Timed { clip: clip(it), seconds: it.seconds, weight: it.weight };
        match (&*samples, how.mode) {
            ([], _) => {}
            ([only], _) => self.one(skeleton, timed(only), &how),
            ([a, b], Mode::Override) => self.two(skeleton, [timed(a), timed(b)], &how),
            _ => {
                samples.sort_unstable_by_key(|sample| clip(sample).rank);
                self.many(skeleton, samples.iter().map(timed), &how);
            }
        }
    }

    /// Applies a layer of one clip.
    #[inline(always)]
    pub fn one(&mut self, skeleton: &Skeleton, only: Timed<'_>, how: &Layering<'_>) {
        let (level, rest) = (self.level, skeleton.rest());
        match how.mode {
            Mode::Override if self.empty && how.mask.is_none() && only.weight >= 1.0 => {
                self.set(skeleton, only.clip, only.seconds);
            }
            Mode::Override => {
                dispatch!(level, simd => few::<_, false, 1>(simd, self, rest, [only], how, rest));
            }
            Mode::Additive(from) => {
                let from = from.unwrap_or_else(|| only.clip.first_frame(skeleton));
                dispatch!(level, simd => few::<_, true, 1>(simd, self, rest, [only], how, from));
            }
        }
    }

    /// Applies a layer of two clips that overrides.
    #[inline(always)]
    pub fn two(&mut self, skeleton: &Skeleton, [a, b]: [Timed<'_>; 2], how: &Layering<'_>) {
        let (both, rest) =
            (if a.clip.rank <= b.clip.rank { [a, b] } else { [b, a] }, skeleton.rest());
        dispatch!(self.level, simd => few::<_, false, 2>(simd, self, rest, both, how, rest));
    }

    fn many<'a>(
        &mut self,
        skeleton: &Skeleton,
        parts: impl ExactSizeIterator<Item = Timed<'a>> + Clone,
        how: &Layering<'_>,
    ) {
        match how.mode {
            Mode::Override => {
                dispatch!(self.level, simd => many::<_, false>(simd, self, skeleton, parts, how))
            }
            Mode::Additive(_) => {
                dispatch!(self.level, simd => many::<_, true>(simd, self, skeleton, parts, how))
            }
        }
    }

    /// Gets the pose ready for a layer of these clips, which `ADDS` or overrides.
    #[inline(always)]
    fn open<'a, 'b, S: Simd, const ADDS: bool>(
        &'a mut self,
        simd: S,
        rest: &'a LocalPose,
        parts: impl Iterator<Item = Timed<'b>> + Clone,
        how: &Layering<'a>,
    ) -> (Pass<'a>, &'a mut Unfolded, &'a mut [Gathered]) {
        let Self { pose, gathered, unfolded, ones, groups, empty, .. } = self;
        // The first layer reads the rest pose where it is, unless it leaves some groups alone.
        let (groups, nothing_below) = (*groups, std::mem::take(empty));
        let over_rest = nothing_below && how.mask.is_none() && !ADDS;
        if nothing_below && !over_rest {
            pose.rotations.copy_from_slice(&rest.rotations);
        }
        let (mask, reached) = match how.mask {
            Some(mask) => (&*mask.rows, mask.groups.start.min(groups)..mask.groups.end.min(groups)),
            None => (&**ones, 0..groups),
        };
        let parts = parts.map(|part| (part.clip, part.weight));
        if !ADDS && !nothing_below {
            make_way(simd, pose, groups, &rest.linear, None, parts, mask);
        } else if let (true, Mode::Additive(Some(from))) = (ADDS, how.mode) {
            pose.known = Known::default();
            make_way(simd, pose, groups, &rest.linear, Some(&from.linear), parts, mask);
        }
        let own_start = ADDS && matches!(how.mode, Mode::Additive(None));
        (Pass { pose, groups, reached, mask, rest, over_rest, own_start }, unfolded, gathered)
    }

    /// Moves and turns the whole of the finished pose.
    pub fn carry(&mut self, skeleton: &Skeleton, by: Transform) {
        self.ready = (0, 0);
        let nodes = skeleton.joints().iter().zip(&skeleton.0.slots);
        for slot in nodes.filter(|(node, _)| node.parent.is_none()).map(|(_, at)| *at as usize) {
            let (known, local) = (self.pose.known, self.pose.get(slot));
            self.pose
                .set(slot, Transform { scale: local.scale, ..by * local.with_scale([1.0; 3]) });
            self.pose.known = Known { at_rest: known.at_rest & !bit_of(slot / 8), ..known };
        }
    }

    /// Makes the pose one clip's, straight after `begin`.
    #[inline(always)]
    fn set(&mut self, skeleton: &Skeleton, clip: &Packed, seconds: f32) {
        self.empty = false;
        dispatch!(self.level, simd => sample_whole(simd, self, clip, seconds, skeleton.rest()));
    }

    /// Makes a finished pose of the first `groups` groups of one clip.
    #[inline(always)]
    pub fn play_alone(&mut self, skeleton: &Skeleton, groups: usize, clip: &Packed, seconds: f32) {
        self.begin(skeleton, groups);
        self.set(skeleton, clip, seconds);
        self.ready = self.unfolded.ready(clip, skeleton.rest());
        if self.groups < skeleton.groups() {
            self.ready.0 &= bit_of(self.groups).wrapping_sub(1);
        }
    }
}

impl Packed {
    /// The pose at a time. It allocates, so it is for loading.
    pub fn pose_at(&self, skeleton: &Skeleton, seconds: f32) -> LocalPose {
        let mut blender = Blender::brief();
        blender.play_alone(skeleton, usize::MAX, self, seconds);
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
    blender: &mut Blender,
    clip: &Packed,
    seconds: f32,
    rest: &LocalPose,
) {
    let (cursor, end, pose) = (clip.cursor(seconds), blender.groups, &mut blender.pose);
    // These go first, so that their narrow stores have landed before anything loads whole rows.
    pose.add_lines(cursor, end, None);
    let [sampler] = blender.unfolded.samplers(simd, [cursor], 0..end, rest);
    let out = &mut pose.rotations[..end];
    for (group, out) in (0..end).zip(out) {
        sampler.rotations(group).store(out);
    }
}

/// What the samples of a layer share.
struct Pass<'a> {
    pose: &'a mut LocalPose,
    /// How many groups are posed, and which of those the mask reaches.
    groups: usize,
    reached: Range<usize>,
    mask: &'a [Row],
    rest: &'a LocalPose,
    /// Whether what lies below is the rest pose, since the pose's rotations are not yet written.
    over_rest: bool,
    /// Whether each clip is measured from its own first frame.
    own_start: bool,
}

impl Pass<'_> {
    /// Adds a sample's translations, scales and floats, and gives its place in its clip.
    #[inline(always)]
    fn add_lines<'a>(&mut self, sample: Timed<'a>, from: &LocalPose) -> Cursor<'a> {
        let (cursor, from) =
            (sample.clip.cursor(sample.seconds), self.own_start.then_some([from, self.rest]));
        let by = Weighing { weight: sample.weight, mask: self.mask, from };
        self.pose.add_lines(cursor, self.groups, Some(by));
        cursor
    }
}

/// Applies the weighted sum of a layer's rotations to a group. `below` is `out`, unless it is given.
#[inline(always)]
fn apply<S: Simd, const ADDS: bool>(
    (mut total, weight): (Quats<S>, f32x8<S>),
    below: Option<&[Row; 4]>,
    out: &mut [Row; 4],
    unit: bool,
) {
    let (simd, left) = (weight.simd, (f32x8::splat(weight.simd, 1.0) - weight).max(0.0));
    if ADDS {
        total.0[3] += left;
        total = Quats::load(simd, out).times(total);
    } else if left.simd_gt(1e-6).any_true() {
        let below = Quats::load(simd, below.unwrap_or(out));
        total = total.plus(below, signed_as(left, total.dot(below)));
    }
    if unit { total.normalized() } else { total }.store(out);
}

/// Applies a layer of one clip or two, which `ADDS` its difference `from` a pose, or overrides.
#[simd]
fn few<S: Simd, const ADDS: bool, const N: usize>(
    simd: S,
    blender: &mut Blender,
    rest: &LocalPose,
    parts: [Timed<'_>; N],
    how: &Layering<'_>,
    from: &LocalPose,
) {
    let (mut pass, unfolded, _) = blender.open::<S, ADDS>(simd, rest, parts.iter().copied(), how);
    let mut cursors = [pass.add_lines(parts[0], from); N];
    if N > 1 {
        cursors[N - 1] = pass.add_lines(parts[N - 1], from);
    }
    let samplers = unfolded.samplers(simd, cursors, pass.reached.clone(), rest);
    let (first, last, end, unit) = (&samplers[0], &samplers[N - 1], pass.reached.end, how.unit);
    let (out, from) = (&mut pass.pose.rotations[..end], &from.rotations[..end]);
    let mask = &pass.mask[..end];
    for group in pass.reached.start..end {
        // What never leaves its first frame adds nothing.
        if pass.own_start && !first.moves(group) {
            continue;
        }
        let mut sample = first.rotations(group);
        let share = mask[group].load(simd);
        let mut weight = where_set(first.groups[group].keyed[0], share * parts[0].weight);
        if ADDS {
            sample = Quats::load(simd, &from[group]).turn_to(sample);
        }
        let mut total = sample.scaled(if ADDS { signed_as(weight, sample.0[3]) } else { weight });
        if N > 1 {
            let other = last.rotations(group);
            let more = where_set(last.groups[group].keyed[0], share * parts[N - 1].weight);
            (total, weight) =
                (total.plus(other, signed_as(more, other.dot(sample))), weight + more);
        }
        apply::<S, ADDS>(
            (total, weight),
            pass.over_rest.then_some(&from[group]),
            &mut out[group],
            unit,
        );
    }
}

/// Applies a layer of any number of clips, gathering them one at a time.
#[simd]
fn many<'a, S: Simd, const ADDS: bool>(
    simd: S,
    blender: &mut Blender,
    skeleton: &Skeleton,
    parts: impl ExactSizeIterator<Item = Timed<'a>> + Clone,
    how: &Layering<'_>,
) {
    let (rest, last) = (skeleton.rest(), parts.len() - 1);
    let (mut pass, unfolded, gathered) = blender.open::<S, ADDS>(simd, rest, parts.clone(), how);
    let end = pass.reached.end;
    for (index, part) in parts.enumerate() {
        let from = match how.mode {
            Mode::Additive(from) if ADDS => from.unwrap_or_else(|| part.clip.first_frame(skeleton)),
            _ => rest,
        };
        let cursor = pass.add_lines(part, from);
        let [sampler] = unfolded.samplers(simd, [cursor], pass.reached.clone(), rest);
        let (out, from) = (&mut pass.pose.rotations[..end], &from.rotations[..end]);
        let (mask, gathered) = (&pass.mask[..end], &mut gathered[..end]);
        for group in pass.reached.start..end {
            let (mut sample, gathered) = (sampler.rotations(group), &mut gathered[group]);
            let share = mask[group].load(simd) * part.weight;
            let mut weight = where_set(sampler.groups[group].keyed[0], share);
            let mut signed = weight;
            if ADDS {
                sample = Quats::load(simd, &from[group]).turn_to(sample);
                signed = signed_as(weight, sample.0[3]);
            } else if index == 0 {
                sample.store(&mut gathered.first);
            } else {
                signed = signed_as(weight, sample.dot(Quats::load(simd, &gathered.first)));
            }
            let total = match index {
                0 => sample.scaled(signed),
                _ => {
                    weight += gathered.weight.load(simd);
                    Quats::load(simd, &gathered.sum).plus(sample, signed)
                }
            };
            if index < last {
                total.store(&mut gathered.sum);
                gathered.weight.store(weight);
            } else {
                let below = pass.over_rest.then_some(&from[group]);
                apply::<S, ADDS>((total, weight), below, &mut out[group], how.unit);
            }
        }
    }
}
