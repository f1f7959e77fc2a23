//! Fourier transforms, for preparing measured responses.

use std::sync::Arc;

use glam::Vec2;
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// Transforms of one even length. A complex number is a `Vec2`, and `rotate` multiplies. A spectrum
/// has the bins from 0 to half that length.
pub(super) struct Fourier(Arc<dyn RealToComplex<f32>>, Arc<dyn ComplexToReal<f32>>);

impl Fourier {
    pub fn new(len: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        Self(planner.plan_fft_forward(len), planner.plan_fft_inverse(len))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The spectrum of samples, which are padded with silence.
    pub fn forward(&self, samples: &[f32]) -> Vec<Vec2> {
        let (mut samples, mut bins) = (samples.to_vec(), self.0.make_output_vec());
        samples.resize(self.len(), 0.0);
        self.0.process(&mut samples, &mut bins).expect("the lengths agree");
        bins.iter().map(|bin| Vec2::new(bin.re, bin.im)).collect()
    }

    pub fn inverse(&self, spectrum: impl Iterator<Item = Vec2>) -> Vec<f32> {
        let bins = spectrum.map(|bin| Complex32::new(bin.x, bin.y) / self.len() as f32);
        let (mut bins, mut samples) = (Vec::from_iter(bins), self.1.make_output_vec());
        (bins[0].im, bins[self.len() / 2].im) = (0.0, 0.0);
        self.1.process(&mut bins, &mut samples).expect("the lengths agree");
        samples
    }

    /// The spectrum with these magnitudes, all above zero, whose energy comes soonest.
    pub fn minimum_phase(&self, magnitudes: impl Iterator<Item = f32>) -> Vec<Vec2> {
        let mut cepstrum = self.inverse(magnitudes.map(|magnitude| Vec2::new(magnitude.ln(), 0.0)));
        let half = self.len() / 2;
        cepstrum[1..half].iter_mut().for_each(|value| *value *= 2.0);
        let logarithms = self.forward(&cepstrum[..=half]);
        logarithms.iter().map(|bin| Vec2::from_angle(bin.y) * bin.x.exp()).collect()
    }
}
