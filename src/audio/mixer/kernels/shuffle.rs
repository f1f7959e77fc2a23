//! Moving samples between lanes.
//!
//! AVX2's cheap shuffles stay within each half of a vector, which portable code cannot ask for, so
//! each of these has a form for it. On other levels a vector is two halves anyway.

use fearless_simd::{f32x4, f32x8, prelude::*};

use crate::audio::mixer::format::LANES;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use fearless_simd::kernel;

    kernel!(
        #[inline]
        pub fn unzip_halves(avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
            [_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xDD>(a, b)]
        }
    );

    kernel!(
        #[inline]
        pub fn join_pairs(avx2: Avx2, a: f64, b: f64, c: f64, d: f64) -> __m256 {
            // A broadcast from memory is only a load, and a blend can run on any port.
            let low = _mm256_blend_pd::<0b0010>(_mm256_set1_pd(a), _mm256_set1_pd(b));
            let high = _mm256_blend_pd::<0b1000>(_mm256_set1_pd(c), _mm256_set1_pd(d));
            _mm256_castpd_ps(_mm256_blend_pd::<0b1100>(low, high))
        }
    );

    kernel!(
        #[inline]
        pub fn sum_each(avx2: Avx2, vectors: [__m256; 8]) -> __m256 {
            let [a, b, c, d, e, f, g, h] = vectors;
            let twos = |a, b| _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let fours = |a, b| {
                _mm256_add_ps(_mm256_shuffle_ps::<0x44>(a, b), _mm256_shuffle_ps::<0xEE>(a, b))
            };
            let (first, second) = (fours(twos(a, b), twos(c, d)), fours(twos(e, f), twos(g, h)));
            _mm256_add_ps(
                _mm256_blend_ps::<0xF0>(first, second),
                _mm256_permute2f128_ps::<0x21>(first, second),
            )
        }
    );
}

/// Whether lanes can be cheaply picked by a vector of indices. Of our levels, only SSE2's cannot.
#[inline(always)]
pub(super) fn has_byte_shuffle<S: Simd>(simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx2().is_none() {
        return false;
    }
    let _ = simd;
    true
}

/// The even and the odd lanes of `a` then `b`, within each half.
#[inline(always)]
pub(super) fn unzip_halves<S: Simd>(simd: S, a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [even, odd] = avx2::unzip_halves(avx2, a.into(), b.into());
        return (even.simd_into(simd), odd.simd_into(simd));
    }
    let _ = simd;
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.deinterleave(b_low), a_high.deinterleave(b_high));
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Swaps rows and columns in each half of four vectors.
#[inline(always)]
pub(super) fn transpose_halves<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (even_low, odd_low) = unzip_halves(simd, a, b);
    let (even_high, odd_high) = unzip_halves(simd, c, d);
    let (first, third) = unzip_halves(simd, even_low, even_high);
    let (second, fourth) = unzip_halves(simd, odd_low, odd_high);
    [first, second, third, fourth]
}

/// Four frames of eight rows, from `first` on: a vector for each frame, and a lane for each row.
#[inline(always)]
pub(crate) fn load_across<S: Simd>(
    simd: S,
    rows: &mut [impl AsMut<[f32]>; LANES],
    first: usize,
) -> [f32x8<S>; 4] {
    macro_rules! pair {
        ($row:literal) => {
            f32x4::from_slice(simd, &rows[$row].as_mut()[first..first + 4])
                .combine(f32x4::from_slice(simd, &rows[$row + 4].as_mut()[first..first + 4]))
        };
    }
    transpose_halves(simd, [pair!(0), pair!(1), pair!(2), pair!(3)])
}

/// Puts back what [`load_across`] gives.
#[inline(always)]
pub(crate) fn store_across<S: Simd>(
    frames: [f32x8<S>; 4],
    rows: &mut [impl AsMut<[f32]>; LANES],
    first: usize,
) {
    for (row, pair) in transpose_halves(frames[0].simd, frames).into_iter().enumerate() {
        let (low, high) = pair.split();
        low.store_slice(&mut rows[row].as_mut()[first..first + 4]);
        high.store_slice(&mut rows[row + 4].as_mut()[first..first + 4]);
    }
}

/// Four pairs of samples, end to end.
#[inline(always)]
pub(super) fn join_pairs<S: Simd>(simd: S, [a, b, c, d]: [&[f32; 2]; 4]) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use bytemuck::cast;
        return avx2::join_pairs(avx2, cast(*a), cast(*b), cast(*c), cast(*d)).simd_into(simd);
    }
    f32x4::load_array(simd, [a[0], a[1], b[0], b[1]])
        .combine(f32x4::load_array(simd, [c[0], c[1], d[0], d[1]]))
}

/// Lane `n` of the result is the sum of vector `n`'s lanes, in the same order for every `n`.
#[inline(always)]
pub(super) fn sum_each<S: Simd>(simd: S, [a, b, c, d, e, f, g, h]: [f32x8<S>; LANES]) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let vectors =
            [a.into(), b.into(), c.into(), d.into(), e.into(), f.into(), g.into(), h.into()];
        return avx2::sum_each(avx2, vectors).simd_into(simd);
    }
    #[inline(always)]
    fn halved<S: Simd>(vector: f32x8<S>) -> f32x4<S> {
        let (low, high) = vector.split();
        low + high
    }
    #[inline(always)]
    fn pairs<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
        let (even, odd) = a.deinterleave(b);
        even + odd
    }
    let _ = simd;
    let first = pairs(pairs(halved(a), halved(b)), pairs(halved(c), halved(d)));
    first.combine(pairs(pairs(halved(e), halved(f)), pairs(halved(g), halved(h))))
}
