//! From model matrices to skin matrices, two joints at a time.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::Mat4;

use super::hierarchy::{Matrices, first_half_row, side_by_side, transpose_halves};
use super::lanes::Row;
use crate::animation::cpu::{pick, warm};
use crate::simd::{Level, dispatch};

/// How a skin matrix is laid out: `[f32; 16]` is four columns, and `[f32; 12]` the top three rows.
pub trait SkinMatrix: sealed::Vectors + Copy + Send {}

impl SkinMatrix for [f32; 16] {}
impl SkinMatrix for [f32; 12] {}

mod sealed {
    pub trait Vectors: Sized {
        const ZERO: Self;
        fn vectors(&mut self) -> &mut [[f32; 4]];
        fn numbers(all: &mut [Self]) -> &mut [f32];
    }

    impl<const N: usize> Vectors for [f32; N] {
        const ZERO: Self = [0.0; N];

        #[inline(always)]
        fn vectors(&mut self) -> &mut [[f32; 4]] {
            self.as_chunks_mut().0
        }

        fn numbers(all: &mut [Self]) -> &mut [f32] {
            all.as_flattened_mut()
        }
    }
}

/// Room for some characters' skin matrices, of either layout.
#[derive(Debug, Default)]
pub(crate) struct SkinBuffer<'a> {
    numbers: &'a mut [f32],
    /// How many numbers each character has.
    each: usize,
    are_rows: bool,
}

impl<'a> SkinBuffer<'a> {
    pub fn new<M: SkinMatrix>(stride: usize, out: &'a mut [M]) -> Self {
        let size = size_of::<M>() / 4;
        Self { numbers: M::numbers(out), each: stride.saturating_mul(size), are_rows: size == 12 }
    }

    /// Splits off the room of the first so many characters, or what there is of it.
    #[inline]
    pub fn take(&mut self, characters: usize) -> Self {
        let count = characters.saturating_mul(self.each).min(self.numbers.len());
        Self { numbers: self.numbers.split_off_mut(..count).unwrap_or_default(), ..*self }
    }

    /// Writes one skin after another, and gives whether all fitted.
    #[inline]
    pub(super) fn fill(self, level: Level, plans: &[SkinPlan], from: &Matrices) -> bool {
        match self.are_rows {
            true => fill::<[f32; 12]>(level, plans, from, self.numbers.as_chunks_mut().0),
            false => fill::<[f32; 16]>(level, plans, from, self.numbers.as_chunks_mut().0),
        }
    }
}

/// Also asks for the memory after `out`, which is the next character's.
#[inline]
fn fill<M: SkinMatrix>(level: Level, plans: &[SkinPlan], from: &Matrices, out: &mut [M]) -> bool {
    let (stride, mut first) = (out.len(), 0);
    for plan in plans {
        plan.write(level, from, &mut out[first.min(stride)..], stride);
        first += plan.count;
    }
    first <= stride
}

/// A skin's joints in twos. An odd one out is paired with itself.
#[derive(Clone, Debug)]
pub(super) struct SkinPlan {
    count: usize,
    /// Where each one's model matrix starts, counted in numbers, and where the last of those ends.
    sources: Vec<[u32; 2]>,
    reach: usize,
    /// Each number of the inverse bind matrices' top three rows, column by column, in three lanes
    /// of its joint's half. The fourth is 0.
    binds: Vec<[[Row; 3]; 4]>,
}

impl SkinPlan {
    pub fn new(slot_of: impl Fn(usize) -> usize, inverse_binds: &[Mat4]) -> Self {
        let count = inverse_binds.len();
        let twos = (0..count).step_by(2).map(|first| [first, (first + 1).min(count - 1)]);
        let source = |joint| 4 * first_half_row(slot_of(joint)) as u32;
        let sources = Vec::from_iter(twos.clone().map(|two| two.map(source)));
        let spread = |two: [usize; 2]| {
            let [first, second] = two.map(|joint| inverse_binds[joint].to_cols_array_2d());
            let row = |a, b| Row([a, a, a, 0.0, b, b, b, 0.0]);
            [0, 1, 2, 3].map(|at| [0, 1, 2].map(|axis| row(first[at][axis], second[at][axis])))
        };
        let reach = sources.as_flattened().iter().max().map_or(0, |last| *last as usize + 20);
        Self { count, sources, reach, binds: twos.map(spread).collect() }
    }

    /// Fills as much of `out` as there are joints for, and asks for the memory `ahead` matrices on.
    #[inline]
    pub fn write<M: SkinMatrix>(&self, level: Level, from: &Matrices, out: &mut [M], ahead: usize) {
        dispatch!(level, simd => write(simd, self, from.halves().as_flattened(), out, ahead));
    }
}

#[simd]
#[allow(unsafe_code)]
fn write<S: Simd, M: SkinMatrix>(
    simd: S,
    plan: &SkinPlan,
    matrices: &[f32],
    out: &mut [M],
    ahead: usize,
) {
    let (matrices, count) = (&matrices[..plan.reach], out.len().min(plan.count));
    let (twos, odd) = out[..count].as_chunks_mut::<2>();
    for ((out, sources), binds) in twos.iter_mut().zip(&plan.sources).zip(&plan.binds) {
        warm(out.as_ptr().wrapping_add(ahead), 2);
        // SAFETY: `matrices` goes as far as `reach`, where the last of the sources ends.
        write_two(simd, unsafe { side_by_side(simd, matrices, *sources) }, binds, out);
    }
    if let [last] = odd {
        // SAFETY: as above.
        let rows = unsafe { side_by_side(simd, matrices, plan.sources[count / 2]) };
        let mut two = [M::ZERO; 2];
        write_two(simd, rows, &plan.binds[count / 2], &mut two);
        *last = two[0];
    }
}

#[inline(always)]
fn write_two<S: Simd, M: SkinMatrix>(
    simd: S,
    [x, y, z]: [f32x8<S>; 3],
    binds: &[[Row; 3]; 4],
    [first, second]: &mut [M; 2],
) {
    // The axes' last lanes hold anything, since the binds' are 0.
    let (low, high) = (pick::<S, 0x44>(x, y), pick::<S, 0xEE>(x, y));
    let axes = [pick::<S, 0x08>(low, z), pick::<S, 0x5D>(low, z), pick::<S, 0xA8>(high, z)];
    let origin = pick::<S, 0x8D>(high, pick::<S, 0x0F>(z, f32x8::splat(simd, 1.0)));
    macro_rules! column {
        ($at:literal, $start:expr) => {{
            let sum = axes[1].mul_add(binds[$at][1].load(simd), $start);
            axes[2].mul_add(binds[$at][2].load(simd), sum)
        }};
    }
    let mut vectors = [
        column!(0, axes[0] * binds[0][0].load(simd)),
        column!(1, axes[0] * binds[1][0].load(simd)),
        column!(2, axes[0] * binds[2][0].load(simd)),
        column!(3, axes[0].mul_add(binds[3][0].load(simd), origin)),
    ];
    let (first, second) = (first.vectors(), second.vectors());
    if first.len() == 3 {
        vectors = transpose_halves(vectors);
    }
    for (out, both) in first.iter_mut().zip(vectors) {
        both.split().0.store_array(out);
    }
    for (out, both) in second.iter_mut().zip(vectors) {
        both.split().1.store_array(out);
    }
}
