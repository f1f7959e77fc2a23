//! Eight joints at a time.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, i32x8, prelude::*};

/// One number for each joint of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; 8]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// `value` in the lanes whose bit is set, and 0 in the others.
#[inline(always)]
pub(super) fn where_set<S: Simd>(bits: u8, value: f32x8<S>) -> f32x8<S> {
    if bits == u8::MAX {
        return value;
    }
    let each = i32x8::load_array(value.simd, [1, 2, 4, 8, 16, 32, 64, 128]);
    (each & i32::from(bits)).simd_eq(each).select(value, f32x8::splat(value.simd, 0.0))
}

/// Eight quaternions, as x, y, z, w.
#[derive(Clone, Copy)]
pub(super) struct Quats<S: Simd>(pub [f32x8<S>; 4]);

impl<S: Simd> Quats<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z, w]: &[Row; 4]) -> Self {
        Self([x.load(simd), y.load(simd), z.load(simd), w.load(simd)])
    }

    #[inline(always)]
    pub fn store(self, [x, y, z, w]: &mut [Row; 4]) {
        x.store(self.0[0]);
        y.store(self.0[1]);
        z.store(self.0[2]);
        w.store(self.0[3]);
    }

    /// From the stereographic projection `(x, y, z) / (1 + w)`, which unfolds with no root.
    #[inline(always)]
    pub fn unproject(x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> Self {
        let k = f32x8::splat(x.simd, 2.0) / x.mul_add(x, y.mul_add(y, z.mul_add(z, 1.0)));
        Self([x * k, y * k, z * k, k - 1.0])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        let ([x, y, z, w], b) = (self.0, other.0);
        x.mul_add(b[0], y * b[1]) + z.mul_add(b[2], w * b[3])
    }

    #[inline(always)]
    pub fn scaled(self, by: f32x8<S>) -> Self {
        let [x, y, z, w] = self.0;
        Self([x * by, y * by, z * by, w * by])
    }

    #[inline(always)]
    pub fn plus(self, other: Self, by: f32x8<S>) -> Self {
        let ([x, y, z, w], a) = (other.0, self.0);
        Self([x.mul_add(by, a[0]), y.mul_add(by, a[1]), z.mul_add(by, a[2]), w.mul_add(by, a[3])])
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        let length = (self.dot(self) + 1e-30).sqrt();
        self.scaled(f32x8::splat(length.simd, 1.0) / length)
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([x, y, z, -w])
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([
            w.mul_add(a, x * d) + y.mul_sub(c, z * b),
            w.mul_add(b, y * d) + z.mul_sub(a, x * c),
            w.mul_add(c, z * d) + x.mul_sub(b, y * a),
            w.mul_sub(d, x * a) - y.mul_add(b, z * c),
        ])
    }
}
