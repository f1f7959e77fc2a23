//! Clips' rotations as plain quaternions, which is what sampling reads.
//!
//! Unfolding keys is two thirds of the cost of sampling them, and a crowd plays few clips. So each
//! thread keeps the clips that it samples most unfolded whole, in a fixed amount of memory. Any other
//! has its two frames unfolded on the spot by the same code, so the pose is the same to the bit.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::hierarchy::{Locals, Ready, write_locals};
use super::lanes::{Quats, Row, signed_as};
use super::local::{LocalPose, bit_of};
use super::packed::{Cursor, Group, Packed};

/// One group at one frame: its rotations, and their squared distances from the next frame's.
type Cell = [Row; 5];

/// How many cells a thread keeps: half of a small second-level cache.
const ROOM: usize = (256 << 10) / size_of::<Cell>();
const PLACES: usize = 128;
/// After so many samples of clips that found no place, all are dropped and earn theirs again.
const PATIENCE: u32 = 1 << 15;
/// A kept clip starts with a cell for each group that never moves, and then the groups' [`Locals`].
const HEAD_CELLS: usize = 1 + size_of::<Locals>().div_ceil(size_of::<Cell>());

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// The serial of the clip that is kept here, or 0, and its first cell.
    kept: u64,
    start: u32,
    /// How often the clips that would go here have been sampled.
    asked: u32,
    /// The groups whose local matrices are kept, and the skeleton that those are of.
    ready: u64,
    skeleton: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Unfolded {
    cells: Vec<Cell>,
    /// The cells that are kept. Those after them are for the sample in hand.
    used: usize,
    /// By a clip's serial. With none, nothing is kept.
    places: Vec<Place>,
    refused: u32,
}

impl Unfolded {
    /// Takes all the memory that skeletons of so many groups will need, and begins to keep clips.
    pub fn reserve(&mut self, groups: usize) {
        self.places.resize(PLACES, Place::default());
        self.cells.reserve_exact((ROOM + 6 * groups).saturating_sub(self.cells.len()));
    }

    #[inline(always)]
    fn place_of(&self, clip: &Packed) -> Option<&Place> {
        self.places.get(clip.serial as usize % PLACES).filter(|place| place.kept == clip.serial)
    }

    /// The local matrices that a clip gives at any time, if it is kept.
    #[inline(always)]
    pub fn ready(&self, clip: &Packed, rest: &LocalPose) -> (u64, usize) {
        let place = self.place_of(clip).filter(|place| place.skeleton == rest.known.skeleton);
        place.map_or((0, 0), |place| (place.ready, place.start as usize + clip.groups.len()))
    }

    /// The matrices themselves, of what [`Self::ready`] found.
    #[inline(always)]
    pub fn locals(&self, (groups, first): (u64, usize)) -> Ready<'_> {
        Ready { groups, locals: self.cells[first..].as_flattened().as_chunks().0 }
    }

    /// Gets ready to sample some groups of one clip, or of two.
    #[inline(always)]
    pub fn samplers<'a, S: Simd, const N: usize>(
        &'a mut self,
        simd: S,
        cursors: [Cursor<'a>; N],
        groups: Range<usize>,
        rest: &LocalPose,
    ) -> [Sampler<'a, S>; N] {
        let (mut starts, mut all_kept, end) = ([(0, 0); N], true, groups.end);
        for (starts, cursor) in starts.iter_mut().zip(&cursors) {
            let kept = self.find(cursor);
            (*starts, all_kept) = (kept.unwrap_or_default(), all_kept & kept.is_some());
        }
        if !all_kept {
            starts = self.unfold_for_now(simd, cursors, groups, rest);
        }
        let mut samplers = [Sampler::new(simd, &self.cells, cursors[0], starts[0], end); N];
        for at in 1..N {
            samplers[at] = Sampler::new(simd, &self.cells, cursors[at], starts[at], end);
        }
        samplers
    }

    /// Where a kept clip has the groups that never move, and where the cursor's two frames.
    #[inline(always)]
    fn find(&self, &Cursor { clip, frame, .. }: &Cursor<'_>) -> Option<(usize, usize)> {
        let start = self.place_of(clip)?.start as usize;
        Some((start, start + HEAD_CELLS * clip.groups.len() + frame * clip.moving.len()))
    }

    /// Like [`Self::find`], unfolding what is not kept.
    #[inline(never)]
    fn unfold_for_now<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        cursors: [Cursor<'_>; N],
        groups: Range<usize>,
        rest: &LocalPose,
    ) -> [(usize, usize); N] {
        cursors.iter().for_each(|cursor| self.consider(simd, cursor.clip, rest));
        let mut next = self.used;
        cursors.map(|cursor @ Cursor { clip, frame, .. }| {
            self.find(&cursor).unwrap_or_else(|| {
                let (start, count) = (next, clip.groups.len());
                next += count + 2 * clip.moving.len();
                let (still, frames) = self.spare(start..next).split_at_mut(count);
                unfold(simd, clip, frame, groups.clone(), still, frames);
                (start, start + count)
            })
        })
    }

    #[inline]
    fn spare(&mut self, cells: Range<usize>) -> &mut [Cell] {
        if self.cells.len() < cells.end {
            self.cells.resize(cells.end, Cell::default());
        }
        &mut self.cells[cells]
    }

    /// Keeps a clip once sampling it has cost as much as unfolding it all would.
    #[inline(always)]
    fn consider<S: Simd>(&mut self, simd: S, clip: &Packed, rest: &LocalPose) {
        let (frames, index) = (clip.timeline.frames(), clip.serial as usize % PLACES);
        let Some(place) = self.places.get_mut(index).filter(|it| it.kept != clip.serial) else {
            return;
        };
        let size = HEAD_CELLS * clip.groups.len() + (frames + 1) * clip.moving.len();
        place.asked = place.asked.saturating_add(1);
        if (place.asked as usize) < frames || size > ROOM {
            return;
        }
        if place.kept == 0 && self.used + size <= ROOM {
            self.places[index] = self.keep(simd, clip, size, rest);
        } else if self.refused < PATIENCE {
            self.refused += 1;
        } else {
            self.places.fill(Place::default());
            (self.used, self.refused) = (0, 0);
        }
    }

    #[cold]
    fn keep<S: Simd>(&mut self, simd: S, clip: &Packed, size: usize, rest: &LocalPose) -> Place {
        let (start, count, moving) = (self.used as u32, clip.groups.len(), clip.moving.len());
        let (head, frames) =
            self.spare(self.used..self.used + size).split_at_mut(HEAD_CELLS * count);
        let (still, locals) = head.split_at_mut(count);
        for frame in 0..clip.timeline.frames() {
            unfold(simd, clip, frame, 0..count, still, &mut frames[frame * moving..][..2 * moving]);
        }
        let ready =
            make_ready(simd, clip, still, rest, locals.as_flattened_mut().as_chunks_mut().0);
        self.used += size;
        Place { kept: clip.serial, start, asked: 0, ready, skeleton: rest.known.skeleton }
    }
}

/// Unfolds some groups: those that move into two frames' cells, and the others into their own.
#[simd]
fn unfold<S: Simd>(
    simd: S,
    clip: &Packed,
    frame: usize,
    groups: Range<usize>,
    still: &mut [Cell],
    frames: &mut [Cell],
) {
    let (keys, count) = (clip.keys_from(frame), clip.moving.len());
    let (from, to) = frames.split_at_mut(count);
    let to = &mut to[..count];
    for (group, [still @ .., _]) in clip.groups[groups.clone()].iter().zip(&mut still[groups]) {
        let index = group.moving as usize;
        let Some(moving) = clip.moving.get(index) else {
            group.unfold_still(simd).store(still);
            continue;
        };
        let [first, second] = group.unfold(simd, moving, keys);
        let ([from @ .., gaps], [to @ .., _]) = (&mut from[index], &mut to[index]);
        first.store(from);
        second.store(to);
        gaps.store(first.dot(second).mul_add(-2.0, 2.0));
    }
}

/// Makes the local matrices of the groups that a clip holds still in every way, and gives their bits.
#[simd]
fn make_ready<S: Simd>(
    simd: S,
    clip: &Packed,
    still: &[Cell],
    rest: &LocalPose,
    out: &mut [Locals],
) -> u64 {
    let mut ready = 0;
    for (index, (group, [turns @ .., _])) in clip.groups.iter().zip(still).enumerate() {
        let bit = bit_of(index) & !clip.disturbs.any;
        if bit != 0 && group.moving as usize >= clip.moving.len() {
            let (linear, scaled) =
                (&rest.linear.as_chunks().0[index], rest.known.unscaled & bit == 0);
            write_locals(simd, turns, linear, scaled, &mut out[index]);
            ready |= bit;
        }
    }
    ready
}

/// Samples one clip's rotations at one time.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a, S: Simd> {
    pub groups: &'a [Group],
    still: &'a [Cell],
    frames: [&'a [Cell]; 2],
    /// The first terms of each frame's weight, as a series in the squared distance between them.
    series: [[f32x8<S>; 3]; 2],
}

impl<'a, S: Simd> Sampler<'a, S> {
    #[inline(always)]
    fn new(
        simd: S,
        cells: &'a [Cell],
        Cursor { clip, along, .. }: Cursor<'a>,
        (still, from): (usize, usize),
        end: usize,
    ) -> Self {
        let (moving, along) = (clip.moving.len(), f32x8::splat(simd, along));
        let (from, to) = cells[from..][..2 * moving].split_at(moving);
        Self {
            groups: &clip.groups[..end],
            still: &cells[still..][..end],
            frames: [from, &to[..moving]],
            series: [first_terms(f32x8::splat(simd, 1.0) - along), first_terms(along)],
        }
    }

    #[inline(always)]
    pub fn moves(&self, group: usize) -> bool {
        (self.groups[group].moving as usize) < self.frames[0].len()
    }

    /// A group's rotations, of unit length to within the clip's error.
    #[inline(always)]
    pub fn rotations(&self, group: usize) -> Quats<S> {
        let (simd, moving) = (self.series[0][0].simd, self.groups[group].moving as usize);
        let Some([from @ .., gap]) = self.frames[0].get(moving) else {
            let [still @ .., _] = &self.still[group];
            return Quats::load(simd, still);
        };
        let ([to @ .., _], gap) = (&self.frames[1][moving], gap.load(simd));
        let [[a, b, c], [d, e, f]] = self.series;
        let mut weights = [c.mul_add(gap, b).mul_add(gap, a), f.mul_add(gap, e).mul_add(gap, d)];
        if gap.simd_gt(NEAR).any_true() {
            let twice_cosine = f32x8::splat(simd, 2.0) - gap;
            let gap = f32x8::splat(simd, 2.0) - twice_cosine.abs();
            let to_weight = whole_series(gap, self.series[1]);
            weights = [whole_series(gap, self.series[0]), signed_as(to_weight, twice_cosine)];
        }
        Quats::load(simd, from).scaled(weights[0]).plus(Quats::load(simd, to), weights[1])
    }
}

/// Up to this squared distance, a turn of 40° between frames, three terms are right to 5 in a million.
const NEAR: f32 = 0.125;

/// The start of [`slerp_series`](super::packed::slerp_series), in `2 - 2 cos θ`.
#[inline(always)]
fn first_terms<S: Simd>(t: f32x8<S>) -> [f32x8<S>; 3] {
    let squared = t * t;
    let second = t * squared.mul_add(-1.0 / 6.0, 1.0 / 6.0);
    [t, second, second * squared.mul_add(-1.0 / 20.0, 4.0 / 20.0)]
}

/// All five terms, summed from the inside so that none is worked out before it is wanted.
#[inline(always)]
fn whole_series<S: Simd>(gap: f32x8<S>, [t, second, third]: [f32x8<S>; 3]) -> f32x8<S> {
    let scaled = gap * t * t;
    let fifth = gap.mul_add(16.0, -scaled).mul_add(1.0 / 72.0, 1.0);
    let fourth = (gap.mul_add(9.0, -scaled) * fifth).mul_add(1.0 / 42.0, 1.0);
    (third * fourth).mul_add(gap, second).mul_add(gap, t)
}
