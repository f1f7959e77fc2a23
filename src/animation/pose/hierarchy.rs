//! From local transforms to model matrices.
//!
//! A group's eight local matrices are built across the lanes. Transposing each half of the vectors
//! then leaves lanes `k` and `k + 4` side by side, and such a *pair* is multiplied by its two
//! parents at once.

use fearless_simd::{f32x4, f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat4, Vec4};

use super::lanes::{Quats, Row};
use super::local::{LocalPose, ROWS_PER_GROUP, bit_of};
use crate::animation::cpu::{pick, warm};
use crate::simd::{Level, dispatch};

/// Two joints whose matrices are made together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    /// Where each one's parent has its first row, counted in half rows.
    parents: [u32; 2],
    /// Whether the first is the second's parent, so that the pair is made twice.
    chained: bool,
    /// Whether the parents are an earlier pair in the same order, as along limbs and fingers.
    abreast: bool,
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
            parents: [slot, slot + 4].map(|slot| parents[slot].map_or(0, first_half_row) as u32),
            chained: parents[slot + 4] == Some(slot),
            abreast: matches!(parents[slot], Some(first) if first % 8 < 4 && parents[slot + 4] == Some(first + 4)),
        };
        (0..parents.len() / 8).map(|group| [0, 1, 2, 3].map(|k| pair(group * 8 + k))).collect()
    }
}

#[inline]
fn first_half_row(slot: usize) -> usize {
    6 + slot / 8 * 24 + slot % 4 * 6 + slot % 8 / 4
}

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
        matrices.compute(Level::best(), pairs, local);
        matrices
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    /// Asks for the memory that making them will want first.
    #[inline(always)]
    pub fn warm(&self, lines: usize) {
        warm(self.0.as_ptr(), lines);
    }

    #[inline(always)]
    pub fn warm_after(&self, group: usize) {
        warm_after(&self.0, group);
    }

    /// Makes the matrices of as many groups as `pairs` has.
    #[inline]
    pub fn compute(&mut self, level: Level, pairs: &[[Pair; 4]], local: &LocalPose) {
        dispatch!(level, simd => concatenate(simd, pairs, local, &mut self.0));
    }

    #[inline]
    pub fn rows(&self, slot: usize) -> [Vec4; 3] {
        let halves = &bytemuck::cast_slice::<_, [f32; 4]>(&self.0)[first_half_row(slot)..][..5];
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
        let halves = bytemuck::cast_slice_mut::<_, [f32; 4]>(&mut self.0);
        for row in 0..3 {
            halves[first_half_row(slot) + 2 * row] = Mat4::from(matrix).row(row).into();
        }
    }
}

/// Asks for the rows that follow a group's. The first group's come with [`Matrices::warm`].
#[inline(always)]
fn warm_after(rows: &[Row], group: usize) {
    warm(rows.as_ptr().wrapping_add(16 + group * 12), 6);
}

#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ab_low, ab_high) = (pick::<S, 0x44>(a, b), pick::<S, 0xEE>(a, b));
    let (cd_low, cd_high) = (pick::<S, 0x44>(c, d), pick::<S, 0xEE>(c, d));
    [
        pick::<S, 0x88>(ab_low, cd_low),
        pick::<S, 0xDD>(ab_low, cd_low),
        pick::<S, 0x88>(ab_high, cd_high),
        pick::<S, 0xDD>(ab_high, cd_high),
    ]
}

/// The three rows of eight local matrices. The rotations need not be of unit length.
#[inline(always)]
fn local_rows<S: Simd>(
    simd: S,
    q: Quats<S>,
    linear: &[Row; ROWS_PER_GROUP],
    scaled: bool,
) -> [[f32x8<S>; 4]; 3] {
    let ([x, y, z, w], [tx, ty, tz, scales @ ..]) = (q.0, linear);
    let squared = x.mul_add(x, y * y) + z.mul_add(z, w.mul_add(w, 1e-30));
    let (one, k) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, 2.0) / squared);
    let (kx, ky, kz) = (x * k, y * k, z * k);
    let (wx, wy, wz, xx, yy) = (w * kx, w * ky, w * kz, x * kx, y * ky);
    let not_zz = one - z * kz;
    let mut rows = [
        [not_zz - yy, x.mul_sub(ky, wz), x.mul_add(kz, wy), tx.load(simd)],
        [x.mul_add(ky, wz), not_zz - xx, y.mul_sub(kz, wx), ty.load(simd)],
        [x.mul_sub(kz, wy), y.mul_add(kz, wx), one - xx - yy, tz.load(simd)],
    ];
    if scaled {
        for row in &mut rows {
            for (number, scale) in row.iter_mut().zip(scales) {
                *number *= scale.load(simd);
            }
        }
    }
    rows
}

/// Writes a group's local matrices where its model matrices will be.
#[inline(always)]
fn write_locals<S: Simd>(simd: S, local: &LocalPose, group: usize, out: &mut [Row]) {
    let rotations = Quats::load(simd, &local.rotations[group]);
    let [x, y, z] = local_rows(
        simd,
        rotations,
        &local.linear.as_chunks().0[group],
        local.known.unscaled & bit_of(group) == 0,
    );
    let out = &mut out[3 + group * 12..][..12];
    macro_rules! write {
        ($($row:ident at $first:literal),*) => {$(
            let pairs = transpose_halves($row);
            for pair in 0..4 {
                out[$first + 3 * pair].store(pairs[pair]);
            }
        )*};
    }
    write!(x at 0, y at 1, z at 2);
}

/// Multiplies a pair's local matrices by its parents', into the last three rows of `made`.
///
/// # Safety
/// `made` must reach at least to the end of the pair's own rows, and `ABREAST` be the pair's.
#[inline(always)]
#[allow(unsafe_code)]
unsafe fn multiply_pair<S: Simd, const ABREAST: bool>(
    simd: S,
    pair: Pair,
    local: [f32x8<S>; 3],
    made: &mut [Row],
) {
    let halves = bytemuck::cast_slice::<_, [f32; 4]>(made);
    let [first, second] = [pair.parents[0] as usize, pair.parents[1] as usize];
    let last_lanes = i32x8::load_array(simd, [0, 0, 0, -1, 0, 0, 0, -1]);
    macro_rules! row {
        ($half:literal) => {{
            // SAFETY: `Pair::plan` checked that no parent lies beyond the pair's own rows, and
            // `ABREAST` is only for parents that share their rows.
            let parent = unsafe {
                match ABREAST {
                    true => f32x8::from_slice(
                        simd,
                        halves.get_unchecked(first + $half..first + $half + 2).as_flattened(),
                    ),
                    false => f32x4::load_array_ref(simd, halves.get_unchecked(first + $half))
                        .combine(f32x4::load_array_ref(simd, halves.get_unchecked(second + $half))),
                }
            };
            let sum: f32x8<S> = (parent.bitcast::<i32x8<S>>() & last_lanes).bitcast();
            let sum = pick::<S, 0x00>(parent, parent).mul_add(local[0], sum);
            let sum = pick::<S, 0x55>(parent, parent).mul_add(local[1], sum);
            pick::<S, 0xAA>(parent, parent).mul_add(local[2], sum)
        }};
    }
    let (x, y, z) = (row!(0), row!(2), row!(4));
    if let [.., first, second, third] = made {
        first.store(x);
        second.store(y);
        third.store(z);
    }
}

/// `pairs` starts at the first group of a plan.
#[simd]
#[allow(unsafe_code)]
fn concatenate<S: Simd>(simd: S, pairs: &[[Pair; 4]], local: &LocalPose, out: &mut [Row]) {
    // Locals run a group ahead, which gives the CPU work while a joint waits for its parent.
    for ahead in 0..=pairs.len() {
        if ahead < pairs.len() {
            warm_after(out, ahead);
            write_locals(simd, local, ahead, out);
        }
        let Some(group) = ahead.checked_sub(1) else { continue };
        let (pairs, out) = (&pairs[group], &mut out[..15 + group * 12]);
        macro_rules! make {
            ($($k:literal)*) => {$(
                let at = out.len() - 12 + $k * 3;
                let made = &mut out[..at + 3];
                let local = [made[at].load(simd), made[at + 1].load(simd), made[at + 2].load(simd)];
                // SAFETY: `made` ends with the pair's rows.
                unsafe {
                    if pairs[$k].abreast {
                        multiply_pair::<S, true>(simd, pairs[$k], local, made);
                    } else {
                        multiply_pair::<S, false>(simd, pairs[$k], local, made);
                        if pairs[$k].chained {
                            multiply_pair::<S, false>(simd, pairs[$k], local, made);
                        }
                    }
                }
            )*};
        }
        make!(0 1 2 3);
    }
}
