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
    // A look-up takes half the instructions of working it out, and a rig uses few of these rows.
    static LANES: [Row; 256] = {
        let (mut rows, mut at) = ([Row([0.0; 8]); 256], 0);
        while at < 256 * 8 {
            rows[at / 8].0[at % 8] = ((at / 8) >> (at % 8) & 1) as f32;
            at += 1;
        }
        rows
    };
    value * LANES[usize::from(bits)].load(value.simd)
}

/// `size`, which is not negative, with the sign of `sign`.
#[inline(always)]
pub(super) fn signed_as<S: Simd>(size: f32x8<S>, sign: f32x8<S>) -> f32x8<S> {
    (size.bitcast::<i32x8<S>>() | (sign.bitcast::<i32x8<S>>() & i32::MIN)).bitcast()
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

    /// The opposite turns.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([x, y, z, -w])
    }

    /// The turn that takes `self` to `other`: its inverse, times `other`.
    #[inline(always)]
    pub fn turn_to(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([
            y.mul_add(c, x.mul_sub(d, z.mul_add(b, w * a))),
            z.mul_add(a, y.mul_sub(d, x.mul_add(c, w * b))),
            x.mul_add(b, z.mul_sub(d, y.mul_add(a, w * c))),
            -w.mul_add(d, x.mul_add(a, y.mul_add(b, z * c))),
        ])
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([
            w.mul_add(a, x.mul_add(d, y.mul_sub(c, z * b))),
            w.mul_add(b, y.mul_add(d, z.mul_sub(a, x * c))),
            w.mul_add(c, z.mul_add(d, x.mul_sub(b, y * a))),
            w.mul_sub(d, x.mul_add(a, y.mul_add(b, z * c))),
        ])
    }
}
