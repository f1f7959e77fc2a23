//! From local transforms to model matrices.
//!
//! A group's eight local matrices are built across the lanes. Transposing each half of the vectors
//! then leaves lanes `k` and `k + 4` side by side, and such a *pair* is multiplied by its two
//! parents at once.

use fearless_simd::{f32x4, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat4, Vec4};

use super::lanes::{Quats, Row};
use super::local::{LocalPose, ROWS_PER_GROUP};
use crate::animation::cpu::{pick, warm};
use crate::simd::{Level, dispatch};

/// Two joints whose matrices are made together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    /// Where each one's parent has its first row, counted in numbers.
    parents: [u32; 2],
    /// Whether the first is the second's parent, so that the pair is made twice.
    chained: bool,
}

impl Pair {
    /// The slot whose matrix is made `rank`th.
    pub fn slot_of_rank(rank: usize) -> usize {
        rank / 8 * 8 + rank % 8 / 2 + rank % 2 * 4
    }

    /// Each group's pairs, from each slot's parent.
    pub fn plan(parents: &[Option<usize>]) -> Vec<[Self; 4]> {
        let pair_of = |slot: usize| first_half_row(slot) / 6;
        let in_order = |(slot, parent): (usize, &Option<usize>)| {
            parent.is_none_or(|parent| pair_of(parent) <= pair_of(slot))
        };
        assert!(parents.iter().enumerate().all(in_order), "slots put parents first");
        let pair = |slot: usize| Self {
            parents: [slot, slot + 4].map(|at| 4 * parents[at].map_or(0, first_half_row) as u32),
            chained: parents[slot + 4] == Some(slot),
        };
        (0..parents.len() / 8).map(|group| [0, 1, 2, 3].map(|k| pair(group * 8 + k))).collect()
    }
}

/// Where a slot's matrix starts among [`Matrices::halves`]. Its rows are two apart.
#[inline]
pub(super) fn first_half_row(slot: usize) -> usize {
    6 + slot / 8 * 24 + slot % 4 * 6 + slot % 8 / 4
}

/// A group's local matrices: three rows for each pair. Those of a group with no scale have the
/// identity taken away, which saves a step in multiplying them.
pub(super) type Locals = [Row; 12];

/// The local matrices that need no making: a [bit](super::local::bit_of) for each such group.
#[derive(Clone, Copy, Default)]
pub(super) struct Ready<'a> {
    pub groups: u64,
    pub locals: &'a [Locals],
}

/// What model matrices are made from.
pub(super) struct Makings<'a> {
    pub local: &'a LocalPose,
    pub ready: Ready<'a>,
    pub spare: &'a mut [Locals; 2],
}

/// Memory to ask for a little at a time while matrices are made: that which is wanted next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Upcoming(usize);

/// Model matrices as three rows each, a pair's side by side. An identity pair comes first, to be
/// the parent of roots.
#[derive(Clone, Debug, Default)]
pub(super) struct Matrices(Vec<Row>);

impl Matrices {
    pub fn of(pairs: &[[Pair; 4]], local: &LocalPose) -> Self {
        let mut rows = vec![Row::default(); 3 + pairs.len() * 12];
        for (axis, row) in rows[..3].iter_mut().enumerate() {
            (row.0[axis], row.0[axis + 4]) = (1.0, 1.0);
        }
        let mut matrices = Self(rows);
        let from = Makings { local, ready: Ready::default(), spare: &mut Default::default() };
        matrices.compute(Level::best(), pairs, from, matrices.upcoming(0));
        matrices
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    /// Asks for its first cache lines, or for all of them.
    #[inline(always)]
    pub fn warm(&self, lines: usize) {
        warm(self.0.as_ptr(), lines.min(self.0.len() / 2 + 1));
    }

    /// Its memory, from a cache line on.
    #[inline(always)]
    pub fn upcoming(&self, line: usize) -> Upcoming {
        Upcoming(self.0.as_ptr().addr() + size_of::<[Row; 3]>() + 64 * line)
    }

    /// Makes the matrices of as many groups as `pairs` has.
    #[inline(always)]
    pub fn compute(
        &mut self,
        level: Level,
        pairs: &[[Pair; 4]],
        from: Makings<'_>,
        next: Upcoming,
    ) {
        dispatch!(level, simd => concatenate(simd, pairs, from, &mut self.0, next));
    }

    #[inline(always)]
    pub fn halves(&self) -> &[[f32; 4]] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn halves_mut(&mut self) -> &mut [[f32; 4]] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    /// Each group's rows: three for each of its pairs.
    #[inline(always)]
    pub fn groups_mut(&mut self) -> &mut [[Row; 12]] {
        self.0[3..].as_chunks_mut().0
    }

    /// The halves from a matrix's first row to its last.
    #[inline(always)]
    pub fn starting_at(&self, half: u32) -> &[[f32; 4]; 5] {
        self.halves()[half as usize..half as usize + 5].try_into().expect("there are five")
    }

    #[inline]
    pub fn rows(&self, slot: usize) -> [Vec4; 3] {
        let halves = &self.halves()[first_half_row(slot)..][..5];
        [halves[0].into(), halves[2].into(), halves[4].into()]
    }

    #[inline]
    pub fn mat4(&self, slot: usize) -> Mat4 {
        let [x, y, z] = self.rows(slot);
        Mat4::from_cols(x, y, z, Vec4::W).transpose()
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Affine3A {
        Affine3A::from_mat4(self.mat4(slot))
    }

    pub fn set(&mut self, slot: usize, matrix: Affine3A) {
        let halves = self.halves_mut();
        for row in 0..3 {
            halves[first_half_row(slot) + 2 * row] = Mat4::from(matrix).row(row).into();
        }
    }
}

#[inline(always)]
pub(super) fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ab_low, ab_high) = (pick::<S, 0x44>(a, b), pick::<S, 0xEE>(a, b));
    let (cd_low, cd_high) = (pick::<S, 0x44>(c, d), pick::<S, 0xEE>(c, d));
    [
        pick::<S, 0x88>(ab_low, cd_low),
        pick::<S, 0xDD>(ab_low, cd_low),
        pick::<S, 0x88>(ab_high, cd_high),
        pick::<S, 0xDD>(ab_high, cd_high),
    ]
}

/// Makes a group's local matrices. The rotations need not be of unit length.
#[inline(always)]
pub(super) fn write_locals<S: Simd>(
    simd: S,
    rotations: &[Row; 4],
    [tx, ty, tz, scales @ ..]: &[Row; ROWS_PER_GROUP],
    scaled: bool,
    out: &mut Locals,
) {
    let [x, y, z, w] = Quats::load(simd, rotations).0;
    let (xx, yy, zz) = (x * x, y * y, z * z);
    let not_z = -xx - yy;
    let k = f32x8::splat(simd, 2.0) / (w.mul_add(w, zz + 1e-30) - not_z);
    let (kx, ky, kz) = (x * k, y * k, z * k);
    let (wx, wy, wz) = (w * kx, w * ky, w * kz);
    let mut rows = [
        [(-yy - zz) * k, x.mul_sub(ky, wz), x.mul_add(kz, wy), tx.load(simd)],
        [x.mul_add(ky, wz), (-xx - zz) * k, y.mul_sub(kz, wx), ty.load(simd)],
        [x.mul_sub(kz, wy), y.mul_add(kz, wx), not_z * k, tz.load(simd)],
    ];
    if scaled {
        for (axis, row) in rows.iter_mut().enumerate() {
            row[axis] += 1.0;
            for (number, scale) in row.iter_mut().zip(scales) {
                *number *= scale.load(simd);
            }
        }
    }
    macro_rules! write {
        ($($row:literal)*) => {$(
            let pairs = transpose_halves(rows[$row]);
            for pair in 0..4 {
                out[$row + 3 * pair].store(pairs[pair]);
            }
        )*};
    }
    write!(0 1 2);
}

/// The three rows of the matrices that start at two numbers, side by side.
///
/// # Safety
/// Both must have 20 numbers from there on.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) unsafe fn side_by_side<S: Simd>(simd: S, all: &[f32], at: [u32; 2]) -> [f32x8<S>; 3] {
    let [first, second] = [at[0] as usize, at[1] as usize];
    macro_rules! half {
        ($at:expr) => {
            // SAFETY: the caller's promise.
            f32x4::from_slice(simd, unsafe { all.get_unchecked($at..$at + 4) })
        };
    }
    [
        half!(first).combine(half!(second)),
        half!(first + 8).combine(half!(second + 8)),
        half!(first + 16).combine(half!(second + 16)),
    ]
}

/// Multiplies a pair's local matrices by its parents', into the last three rows of `made`.
///
/// # Safety
/// `made` must reach at least to the end of the pair's own rows.
#[inline(always)]
#[allow(unsafe_code)]
unsafe fn multiply_pair<S: Simd, const SCALED: bool>(
    simd: S,
    pair: &Pair,
    local: [f32x8<S>; 3],
    made: &mut [Row],
) {
    // SAFETY: `Pair::plan` checked that no parent lies beyond the pair's own rows.
    let parents = unsafe { side_by_side(simd, bytemuck::cast_slice(made), pair.parents) };
    let last_lanes = f32x8::load_array(simd, [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    let Some(out) = made.last_chunk_mut::<3>() else { return };
    macro_rules! rows {
        ($($row:literal)*) => {$(
            let parent = parents[$row];
            let sum = if SCALED { parent * last_lanes } else { parent };
            let sum = pick::<S, 0x00>(parent, parent).mul_add(local[0], sum);
            let sum = pick::<S, 0x55>(parent, parent).mul_add(local[1], sum);
            out[$row].store(pick::<S, 0xAA>(parent, parent).mul_add(local[2], sum));
        )*};
    }
    rows!(0 1 2);
}

/// `pairs` starts at the first group of a plan.
#[simd]
#[allow(unsafe_code)]
fn concatenate<S: Simd>(
    simd: S,
    pairs: &[[Pair; 4]],
    from: Makings<'_>,
    out: &mut [Row],
    Upcoming(next): Upcoming,
) {
    let (count, Makings { local, ready, spare: [now, coming] }) = (pairs.len(), from);
    let (rotations, linear) = (&local.rotations[..count], &local.linear.as_chunks().0[..count]);
    let (out, mut now, mut coming) = (&mut out[..3 + 12 * count], now, coming);
    let (mut made, mut unscaled) = (ready.groups, local.known.unscaled);
    if count > 0 && made & 1 == 0 {
        write_locals(simd, &rotations[0], &linear[0], unscaled & 1 == 0, now);
    }
    for (group, pairs) in pairs.iter().enumerate() {
        warm(std::ptr::without_provenance::<Locals>(next).wrapping_add(group), 6);
        // Locals run a group ahead, which gives the CPU work while a joint waits for its parent.
        if group + 1 < count && made & 2 == 0 {
            write_locals(
                simd,
                &rotations[group + 1],
                &linear[group + 1],
                unscaled & 2 == 0,
                coming,
            );
        }
        let locals = if made & 1 == 1 { &ready.locals[group] } else { &*now };
        macro_rules! make {
            ($scaled:literal: $($k:literal)*) => {{$(
                let local = [locals[3 * $k].load(simd), locals[3 * $k + 1].load(simd), locals[3 * $k + 2].load(simd)];
                // SAFETY: `out` has twelve rows for each group, and `made` ends with the pair's.
                unsafe {
                    let made = out.get_unchecked_mut(..6 + 12 * group + 3 * $k);
                    multiply_pair::<S, $scaled>(simd, &pairs[$k], local, made);
                    if pairs[$k].chained {
                        multiply_pair::<S, $scaled>(simd, &pairs[$k], local, made);
                    }
                }
            )*}};
        }
        if unscaled & 1 == 1 {
            make!(false: 0 1 2 3)
        } else {
            make!(true: 0 1 2 3)
        }
        std::mem::swap(&mut now, &mut coming);
        (made, unscaled) = (made >> 1, unscaled >> 1);
    }
}
