//! Fourier transforms, for preparing measured responses.

use std::f32::consts::TAU;

use glam::Vec2;

/// Transforms of one length, a power of two. A complex number is a `Vec2`, and `rotate` multiplies.
pub(super) struct Fourier {
    twiddles: Vec<Vec2>,
}

impl Fourier {
    pub fn new(len: usize) -> Self {
        let twiddle = |index| Vec2::from_angle(-TAU * index as f32 / len as f32);
        Self { twiddles: (0..len / 2).map(twiddle).collect() }
    }

    pub fn len(&self) -> usize {
        2 * self.twiddles.len()
    }

    /// The spectrum of samples, which are padded with silence.
    pub fn forward(&self, samples: &[f32]) -> Vec<Vec2> {
        self.transform(samples.iter().map(|&sample| Vec2::new(sample, 0.0)))
    }

    pub fn inverse(&self, spectrum: impl Iterator<Item = Vec2>) -> Vec<f32> {
        let conjugates = spectrum.map(|bin| Vec2::new(bin.x, -bin.y));
        self.transform(conjugates).iter().map(|value| value.x / self.len() as f32).collect()
    }

    /// The spectrum with these magnitudes, all above zero, whose energy comes soonest.
    pub fn minimum_phase(&self, magnitudes: impl Iterator<Item = f32>) -> Vec<Vec2> {
        let mut cepstrum = self.inverse(magnitudes.map(|magnitude| Vec2::new(magnitude.ln(), 0.0)));
        let half = self.len() / 2;
        cepstrum[1..half].iter_mut().for_each(|value| *value *= 2.0);
        let logarithms = self.forward(&cepstrum[..=half]);
        logarithms.iter().map(|bin| Vec2::from_angle(bin.y) * bin.x.exp()).collect()
    }

    fn transform(&self, input: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
        let (mut values, bits) = (vec![Vec2::ZERO; self.len()], self.len().ilog2());
        for (index, value) in (0..self.len()).zip(input) {
            values[index.reverse_bits() >> (usize::BITS - bits)] = value;
        }
        for stage in 0..bits {
            for group in values.chunks_mut(2 << stage) {
                let (evens, odds) = group.split_at_mut(1 << stage);
                for (index, (even, odd)) in evens.iter_mut().zip(odds).enumerate() {
                    let turned = self.twiddles[index << (bits - 1 - stage)].rotate(*odd);
                    (*even, *odd) = (*even + turned, *even - turned);
                }
            }
        }
        values
    }
}
