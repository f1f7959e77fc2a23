//! The spectra of a run of blocks, laid out so that multiplying two runs reads both straight through.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;
use realfft::num_complex::Complex32;

use crate::audio::mixer::format::LANES;

/// Neighbouring bins of one block's spectrum.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Group {
    re: [f32; LANES],
    im: [f32; LANES],
}

/// How many groups the spectrum of twice so many frames fills.
pub(super) fn groups(frames: usize) -> usize {
    frames / LANES + 1
}

/// Every block's first group, then every block's second, and so on.
#[derive(Clone)]
pub(super) struct Spectra {
    all: Box<[Group]>,
    blocks: usize,
}

impl Spectra {
    pub fn new(frames: usize, blocks: usize) -> Self {
        Self { all: vec![Group::default(); groups(frames) * blocks].into(), blocks }
    }

    #[inline(always)]
    fn group(&self, group: usize) -> &[Group] {
        &self.all[group * self.blocks..][..self.blocks]
    }
}

/// Stores one block's bins, which are padded to whole groups.
#[simd]
pub(super) fn store<S: Simd>(_: S, bins: &[Complex32], spectra: &mut Spectra, block: usize) {
    let groups = spectra.all[block..].iter_mut().step_by(spectra.blocks);
    for (group, bins) in groups.zip(bins.as_chunks::<LANES>().0) {
        *group = Group { re: bins.map(|bin| bin.re), im: bins.map(|bin| bin.im) };
    }
}

/// Which blocks of an input's ring hold sound. They run from the newest to the end, and then, once
/// the ring has gone round, on from its start.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub newest: usize,
    pub is_full: bool,
}

/// Adds to `sums` the products of an input's blocks with a filter's, from a group on.
#[simd]
pub(super) fn multiply<S: Simd>(
    simd: S,
    (input, ring): (&Spectra, Ring),
    filter: &Spectra,
    first_group: usize,
    sums: &mut [Complex32],
) {
    for (sums, group) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(first_group..) {
        let (older, newer) = input.group(group).split_at(ring.newest);
        let (early, late) = filter.group(group).split_at(newer.len());
        let mut terms = [f32x8::splat(simd, 0.0); 4];
        add_products(simd, newer, early, &mut terms);
        if ring.is_full {
            add_products(simd, older, late, &mut terms);
        }
        let (re, im) = ((terms[0] - terms[1]).to_array(), (terms[2] + terms[3]).to_array());
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += Complex32::new(re[lane], im[lane]);
        }
    }
}

#[inline(always)]
fn add_products<S: Simd>(simd: S, a: &[Group], b: &[Group], terms: &mut [f32x8<S>; 4]) {
    for (a, b) in a.iter().zip(b) {
        let (a_re, a_im) = (f32x8::load_array_ref(simd, &a.re), f32x8::load_array_ref(simd, &a.im));
        let (b_re, b_im) = (f32x8::load_array_ref(simd, &b.re), f32x8::load_array_ref(simd, &b.im));
        *terms = [
            a_re.mul_add(b_re, terms[0]),
            a_im.mul_add(b_im, terms[1]),
            a_re.mul_add(b_im, terms[2]),
            a_im.mul_add(b_re, terms[3]),
        ];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Level, dispatch};

    #[test]
    fn every_level_multiplies_as_plain_complex_numbers_do() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut bin = |_| Complex32::new(random.f32() - 0.5, random.f32() - 0.5);
        let blocks: [[[Complex32; 24]; 5]; 2] =
            [(); 2].map(|()| [(); 5].map(|()| std::array::from_fn(&mut bin)));
        for (level, is_full) in Level::all().flat_map(|level| [(level, false), (level, true)]) {
            let [input, filter] = blocks.map(|blocks| {
                let mut spectra = Spectra::new(16, 5);
                for (block, bins) in blocks.iter().enumerate() {
                    dispatch!(level, simd => store(simd, bins, &mut spectra, block));
                }
                spectra
            });
            let (ring, mut sums) = (Ring { newest: 2, is_full }, [Complex32::ONE; 16]);
            dispatch!(level, simd => multiply(simd, (&input, ring), &filter, 1, &mut sums));
            for (sum, bin) in sums.iter().zip(8..) {
                let term = |age: usize| blocks[0][(2 + age) % 5][bin] * blocks[1][age][bin];
                let expected: Complex32 = (0..if is_full { 5 } else { 3 }).map(term).sum();
                assert!((sum - expected - 1.0).norm() < 1e-5, "{level:?}");
            }
        }
    }
}
