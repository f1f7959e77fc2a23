//! From local transforms to model matrices.
//!
//! A group's eight local matrices are built across the lanes. Transposing each half of the vectors
//! then leaves lanes `k` and `k + 4` side by side, and such a *pair* is multiplied by its two
//! parents at once, without leaving the registers.

use fearless_simd::{f32x4, f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat4, Vec4};

use super::lanes::{Quats, Row};
use super::local::{LocalPose, ROWS_PER_GROUP};
use crate::simd::{Level, dispatch};

/// Two joints whose matrices are made together.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    /// Where each one's parent has its first row, counted in half rows.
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
        let pair = |slot: usize| Self {
            parents: [slot, slot + 4].map(|slot| parents[slot].map_or(0, first_half_row) as u32),
            chained: parents[slot + 4] == Some(slot),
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

/// Picks lanes within each half of two vectors: 0 to 3 from `a`, 4 to 7 from `b`.
#[inline(always)]
fn pick<S: Simd, const X: usize, const Y: usize, const Z: usize, const W: usize>(
    a: f32x8<S>,
    b: f32x8<S>,
) -> f32x8<S> {
    let (simd, a, b) = (a.simd, a.to_array(), b.to_array());
    macro_rules! lane {
        ($index:ident + $half:literal) => {
            if $index < 4 { a[$index % 4 + $half] } else { b[$index % 4 + $half] }
        };
    }
    let [x, y, z, w] = [lane!(X + 0), lane!(Y + 0), lane!(Z + 0), lane!(W + 0)];
    f32x8::load_array(simd, [x, y, z, w, lane!(X + 4), lane!(Y + 4), lane!(Z + 4), lane!(W + 4)])
}

#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ab_low, ab_high) = (pick::<S, 0, 4, 1, 5>(a, b), pick::<S, 2, 6, 3, 7>(a, b));
    let (cd_low, cd_high) = (pick::<S, 0, 4, 1, 5>(c, d), pick::<S, 2, 6, 3, 7>(c, d));
    [
        pick::<S, 0, 1, 4, 5>(ab_low, cd_low),
        pick::<S, 2, 3, 6, 7>(ab_low, cd_low),
        pick::<S, 0, 1, 4, 5>(ab_high, cd_high),
        pick::<S, 2, 3, 6, 7>(ab_high, cd_high),
    ]
}

/// The three rows of eight local matrices. The rotations need not be of unit length.
#[inline(always)]
fn local_rows<S: Simd>(simd: S, q: Quats<S>, linear: &[Row; ROWS_PER_GROUP]) -> [[f32x8<S>; 4]; 3] {
    let [x, y, z, w] = q.0;
    let (one, k) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, 2.0) / (q.dot(q) + 1e-30));
    let (kx, ky, kz) = (x * k, y * k, z * k);
    let (wx, wy, wz, xx, yy) = (w * kx, w * ky, w * kz, x * kx, y * ky);
    let (not_zz, [tx, ty, tz, sx, sy, sz]) = (one - z * kz, linear);
    let (sx, sy, sz) = (sx.load(simd), sy.load(simd), sz.load(simd));
    [
        [(not_zz - yy) * sx, x.mul_sub(ky, wz) * sy, x.mul_add(kz, wy) * sz, tx.load(simd)],
        [x.mul_add(ky, wz) * sx, (not_zz - xx) * sy, y.mul_sub(kz, wx) * sz, ty.load(simd)],
        [x.mul_sub(kz, wy) * sx, y.mul_add(kz, wx) * sy, (one - xx - yy) * sz, tz.load(simd)],
    ]
}

#[inline(always)]
fn multiply_pair<S: Simd>(simd: S, pair: Pair, local: [f32x8<S>; 3], out: &mut [Row], at: usize) {
    let halves = bytemuck::cast_slice::<_, [f32; 4]>(out);
    let [first, second] = pair.parents.map(|parent| parent as usize);
    let (first, second) = (&halves[first..first + 5], &halves[second..second + 5]);
    let zero = f32x8::splat(simd, 0.0);
    macro_rules! row {
        ($half:literal) => {{
            let parent = f32x4::load_array_ref(simd, &first[$half])
                .combine(f32x4::load_array_ref(simd, &second[$half]));
            let sum = pick::<S, 4, 5, 6, 3>(parent, zero);
            let sum = pick::<S, 0, 0, 0, 0>(parent, parent).mul_add(local[0], sum);
            let sum = pick::<S, 1, 1, 1, 1>(parent, parent).mul_add(local[1], sum);
            pick::<S, 2, 2, 2, 2>(parent, parent).mul_add(local[2], sum)
        }};
    }
    let (x, y, z) = (row!(0), row!(2), row!(4));
    let out = &mut out[at..at + 3];
    out[0].store(x);
    out[1].store(y);
    out[2].store(z);
}

#[simd]
fn concatenate<S: Simd>(simd: S, pairs: &[[Pair; 4]], local: &LocalPose, out: &mut [Row]) {
    let groups = pairs.iter().zip(&local.rotations).zip(local.linear.as_chunks().0);
    for (group, ((pairs, rotations), linear)) in groups.enumerate() {
        let [x, y, z] = local_rows(simd, Quats::load(simd, rotations), linear);
        let (x, y, z) = (transpose_halves(x), transpose_halves(y), transpose_halves(z));
        macro_rules! make {
            ($($k:literal)*) => {$(
                let (local, at) = ([x[$k], y[$k], z[$k]], 3 + group * 12 + $k * 3);
                multiply_pair(simd, pairs[$k], local, out, at);
                if pairs[$k].chained {
                    multiply_pair(simd, pairs[$k], local, out, at);
                }
            )*};
        }
        make!(0 1 2 3);
    }
}
