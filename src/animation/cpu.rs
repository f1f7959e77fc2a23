//! What the compiler cannot be left to choose: cache hints, shuffles, and rounding with no call.

use fearless_simd::{f32x8, prelude::*};

/// Asks for the first `lines` cache lines of a value, which may be shorter.
#[inline(always)]
pub(super) fn warm<T>(value: *const T, lines: usize) {
    (0..lines).for_each(|line| crate::simd::prefetch(value.addr().wrapping_add(64 * line)));
}

/// In each half: two lanes of `a` and then two of `b`, chosen by two bits each, lowest first.
#[inline(always)]
pub(super) fn pick<S: Simd, const LANES: i32>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    let (simd, a, b) = (a.simd, a.to_array(), b.to_array());
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return f32x8::load_array(simd, pick_avx2::<LANES>(avx2, a, b));
    }
    let [x, y, z, w] = [LANES, LANES >> 2, LANES >> 4, LANES >> 6].map(|lane| lane as usize & 3);
    f32x8::load_array(simd, [a[x], a[y], b[z], b[w], a[x + 4], a[y + 4], b[z + 4], b[w + 4]])
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[allow(unsafe_code)]
fn pick_avx2<const LANES: i32>(_: fearless_simd::Avx2, a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
    use bytemuck::cast;
    // SAFETY: the token proves that the CPU has AVX2.
    cast(unsafe { std::arch::x86_64::_mm256_shuffle_ps::<LANES>(cast(a), cast(b)) })
}

/// Adding this and taking it away rounds a number of less than 2^51 to a whole one.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The nearest whole number, or the even one of two. x86-64's baseline has no such instruction.
#[inline(always)]
pub(super) fn nearest(x: f64) -> f64 {
    if x.abs() < ROUNDER / 3.0 { (x + ROUNDER) - ROUNDER } else { x.round_ties_even() }
}

#[inline(always)]
pub(super) fn floor(x: f64) -> f64 {
    let whole = nearest(x);
    whole - f64::from(u8::from(whole > x))
}

/// `x / length`. Most laps, beats and speeds are 1, and a division is slow.
#[inline(always)]
pub(super) fn per(x: f64, length: f64) -> f64 {
    if length == 1.0 { x } else { x / length }
}

/// As `partition_point`, which takes several times as long on the few items that most lists have.
#[inline(always)]
pub(super) fn count_while<T>(sorted: &[T], passes: impl Fn(&T) -> bool) -> usize {
    match sorted {
        [] => 0,
        [a] => usize::from(passes(a)),
        [a, b] => usize::from(passes(a)) + usize::from(passes(b)),
        _ => sorted.partition_point(passes),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_is_the_standard_librarys() {
        let sizes =
            (-3..70).flat_map(|power| [1.0, -1.0, 1.25, -1.25].map(|x| x * 2_f64.powi(power)));
        for x in sizes.flat_map(|x| [x.next_down(), x, x.next_up(), x + 0.5]) {
            assert_eq!((super::floor(x), super::nearest(x)), (x.floor(), x.round_ties_even()));
        }
    }
}
