//! Vectors, matrices and angles for eight edits at a time, one to a lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*};

use super::hierarchy::transpose_halves;
use super::lanes::{Quats, Row, signed_as};

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0] + a, self.0[1] + b, self.0[2] + c])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([a, b, c]): Self) -> Self {
        Self([self.0[0] - a, self.0[1] - b, self.0[2] - c])
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self([f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)])
    }

    /// From each lane's four numbers: a vector, and one more.
    #[inline(always)]
    pub fn gather<'a>(simd: S, of: impl Fn(usize) -> &'a [f32; 4]) -> (Self, f32x8<S>) {
        macro_rules! two {
            ($lane:literal) => {
                f32x4::load_array_ref(simd, of($lane))
                    .combine(f32x4::load_array_ref(simd, of($lane + 4)))
            };
        }
        let [x, y, z, w] = transpose_halves([two!(0), two!(1), two!(2), two!(3)]);
        (Self([x, y, z]), w)
    }

    #[inline(always)]
    pub fn dot(self, Self([a, b, c]): Self) -> f32x8<S> {
        self.0[0].mul_add(a, self.0[1].mul_add(b, self.0[2] * c))
    }

    #[inline(always)]
    pub fn cross(self, Self([a, b, c]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y.mul_sub(c, z * b), z.mul_sub(a, x * c), x.mul_sub(b, y * a)])
    }

    #[inline(always)]
    pub fn plus(self, Self([x, y, z]): Self, by: f32x8<S>) -> Self {
        Self([x.mul_add(by, self.0[0]), y.mul_add(by, self.0[1]), z.mul_add(by, self.0[2])])
    }

    /// Its direction and its length. With no length, the direction is not finite.
    #[inline(always)]
    pub fn polar(self) -> (Self, f32x8<S>) {
        let length = self.dot(self).sqrt();
        (self * (f32x8::splat(length.simd, 1.0) / length), length)
    }

    /// Itself in some lanes, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, wanted: mask32x8<S>, Self([a, b, c]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([wanted.select(x, a), wanted.select(y, b), wanted.select(z, c)])
    }

    /// Its direction, or `other` where it has none.
    #[inline(always)]
    pub fn unit_or(self, other: Self) -> Self {
        let (unit, length) = self.polar();
        unit.or(length.simd_gt(1e-18), other)
    }

    /// The unit vector square to the unit `axis` that is nearest it, and its length along that.
    #[inline(always)]
    pub fn square_to(self, axis: Self) -> (Self, f32x8<S>) {
        let (unit, length) = self.plus(axis, -self.dot(axis)).polar();
        let clear = length.simd_gt(1e-6);
        if clear.all_true() {
            return (unit, length);
        }
        // Any will do. This one is from Duff and others, "Building an Orthonormal Basis, Revisited".
        let [x, y, z] = axis.0;
        let sign = signed_as(f32x8::splat(z.simd, 1.0), z);
        let k = -y / (sign + z);
        (unit.or(clear, Self([x * k, y.mul_add(k, sign), -y])), length)
    }
}

/// Matrices, as their three rows.
#[derive(Clone, Copy)]
pub(super) struct Turns<S: Simd>(pub [Vectors<S>; 3]);

/// What eight edits do to their joints: a row for each number of three rows of four.
pub(super) type Changes = [[Row; 4]; 3];

impl<S: Simd> Turns<S> {
    /// The lanes' matrices and origins, from rows that are two apart.
    #[inline(always)]
    pub fn gather(simd: S, of: &[&[[f32; 4]; 5]; 8]) -> (Self, Vectors<S>) {
        let (first, x) = Vectors::gather(
            simd,
            #[inline(always)]
            |lane| &of[lane][0],
        );
        let (second, y) = Vectors::gather(
            simd,
            #[inline(always)]
            |lane| &of[lane][2],
        );
        let (third, z) = Vectors::gather(
            simd,
            #[inline(always)]
            |lane| &of[lane][4],
        );
        (Self([first, second, third]), Vectors([x, y, z]))
    }

    /// From unit quaternions.
    #[inline(always)]
    pub fn of(Quats([x, y, z, w]): Quats<S>) -> Self {
        let (one, x2, y2, z2) = (f32x8::splat(x.simd, 1.0), x + x, y + y, z + z);
        let (wx, wy, wz, xx, yy, zz) = (w * x2, w * y2, w * z2, x * x2, y * y2, z * z2);
        Self([
            Vectors([one - yy - zz, x.mul_sub(y2, wz), x.mul_add(z2, wy)]),
            Vectors([x.mul_add(y2, wz), one - xx - zz, y.mul_sub(z2, wx)]),
            Vectors([x.mul_sub(z2, wy), y.mul_add(z2, wx), one - xx - yy]),
        ])
    }

    /// The turn that takes one pair of square unit vectors to another.
    #[inline(always)]
    pub fn between([a, b]: [Vectors<S>; 2], [to_a, to_b]: [Vectors<S>; 2]) -> Self {
        let (c, to_c) = (a.cross(b), to_a.cross(to_b));
        macro_rules! row {
            ($at:literal) => {
                (a * to_a.0[$at]).plus(b, to_b.0[$at]).plus(c, to_c.0[$at])
            };
        }
        Self([row!(0), row!(1), row!(2)])
    }

    #[inline(always)]
    pub fn times(self, vector: Vectors<S>) -> Vectors<S> {
        Vectors([self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector)])
    }

    /// The vector that it takes to this one.
    #[inline(always)]
    pub fn undo(self, Vectors([x, y, z]): Vectors<S>) -> Vectors<S> {
        let [a, b, c] = self.0;
        let first = b.cross(c);
        let sum = (first * x).plus(c.cross(a), y).plus(a.cross(b), z);
        sum * (f32x8::splat(x.simd, 1.0) / a.dot(first))
    }

    /// Writes the change that turns so about `from`, and then moves that to `to`. Gives a bit for
    /// each lane in which it is finite.
    #[inline(always)]
    pub fn write(self, from: Vectors<S>, to: Vectors<S>, out: &mut Changes) -> u64 {
        let shift = to - self.times(from);
        for ((out, Vectors([x, y, z])), shift) in out.iter_mut().zip(self.0).zip(shift.0) {
            Quats([x, y, z, shift]).store(out);
        }
        // Whatever is not finite in the turn has spread to the shift.
        ((shift.0[0] + shift.0[1] + shift.0[2]) * 0.0).simd_eq(0.0).to_bitmask()
    }
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x8<S>, terms: [f32; N]) -> f32x8<S> {
    let mut sum = f32x8::splat(x.simd, terms[N - 1]);
    for at in (0..N - 1).rev() {
        sum = sum.mul_add(x, terms[at]);
    }
    sum
}

/// The sine and cosine of half of an angle from -π to π.
#[inline(always)]
pub(super) fn halved<S: Simd>(angle: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    const SINE: [f32; 6] =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5_040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
    const COSINE: [f32; 6] = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -2.705e-7];
    let (half, squared) = (angle * 0.5, angle * angle * 0.25);
    (half * polynomial(squared, SINE), polynomial(squared, COSINE))
}

/// As `f32::atan2`, by Abramowitz and Stegun's formula 4.4.49.
#[inline(always)]
pub(super) fn atan2<S: Simd>(y: f32x8<S>, x: f32x8<S>) -> f32x8<S> {
    const TERMS: [f32; 9] = [
        1.0,
        -0.333_331_45,
        0.199_935_51,
        -0.142_089,
        0.106_562_64,
        -0.075_289_64,
        0.042_909_615,
        -0.016_165_737,
        0.002_866_225_7,
    ];
    let (up, along) = (y.abs(), x.abs());
    let ratio = up.min(along) / up.max(along).max(f32::MIN_POSITIVE);
    let angle = ratio * polynomial(ratio * ratio, TERMS);
    let angle = up.simd_gt(along).select(f32x8::splat(x.simd, FRAC_PI_2) - angle, angle);
    signed_as(x.simd_lt(0.0).select(f32x8::splat(x.simd, PI) - angle, angle), y)
}
