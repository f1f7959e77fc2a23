//! Kaiser-windowed sinc filters, one for each band of steps.
//!
//! A row holds the filter at one fractional position, and its difference from the next row, so
//! that positions between rows are interpolated. That keeps a table within the first-level cache.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::audio::mixer::format::LANES;
use crate::audio::mixer::playhead::step_from_ratio;

/// The most taps of any filter.
pub(crate) const MAX_TAPS: usize = 384;

/// Up to this step, nothing in a sound can fold back below 3/8 of the output rate (18 kHz of 48),
/// so the filter need not widen.
const WIDENS_FROM: f64 = 1.25;
/// Past this step the filter widens no further, and aliasing sets in.
const WIDENS_TO: f64 = 16.0;

/// One vector of taps, and what must be added to it to reach the next row.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Taps {
    pub value: [f32; LANES],
    pub delta: [f32; LANES],
}

#[derive(Debug)]
pub(crate) struct Table {
    max_step: i64,
    pub taps: usize,
    /// There are `1 << phase_bits` rows of `taps / LANES` vectors.
    pub phase_bits: u32,
    pub rows: Box<[Taps]>,
}

/// The commonest filter has so many rows that the nearest will do, which halves the work. Each
/// doubling of them gains 6 dB, and these give 74 dB at 10 kHz.
pub(crate) const FINE_PHASE_BITS: u32 = 11;

/// The 16 taps for the middle of one span of fractional positions.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct FineRow(pub [[f32; LANES]; 2]);

pub(crate) type FineTable = [FineRow; 1 << FINE_PHASE_BITS];

/// The filters of one quality.
#[derive(Debug)]
pub(crate) struct Bank {
    /// For sounds of a low rate, whose images would fall where they can be heard.
    pub steep: Table,
    /// Stands in for the narrowest band, where the quality allows.
    fine: Option<Box<FineTable>>,
    bands: Vec<Table>,
}

struct Design {
    /// The Kaiser window's shape, which sets the depth of the stop band.
    beta: f64,
    taps: usize,
    taps_per_step: f64,
    phase_bits: u32,
}

pub(crate) static DEFAULT: LazyLock<Bank> = LazyLock::new(|| {
    Bank::new(&Design { beta: 7.4, taps: 16, taps_per_step: 13.0, phase_bits: 6 })
});

pub(crate) static BEST: LazyLock<Bank> = LazyLock::new(|| {
    Bank::new(&Design { beta: 10.5, taps: 32, taps_per_step: 24.0, phase_bits: 8 })
});

impl Bank {
    fn new(design: &Design) -> Self {
        let mut bands = vec![Table::new(design, WIDENS_FROM, 0.5, design.taps)];
        let count = 30;
        bands.extend((1..=count).map(|band| {
            let step =
                WIDENS_FROM * (WIDENS_TO / WIDENS_FROM).powf(f64::from(band) / f64::from(count));
            let taps = ((design.taps_per_step * step).round() as usize).next_multiple_of(LANES);
            Table::new(design, step, 0.45 / step, taps.min(MAX_TAPS))
        }));
        let fine_row = |phase: u32| {
            let row = weights(
                design,
                0.5,
                2 * LANES,
                (f64::from(phase) + 0.5) / f64::from(1 << FINE_PHASE_BITS),
            );
            FineRow([0, 1].map(|half| row.as_chunks().0[half]))
        };
        let fine = (design.taps == 2 * LANES)
            .then(|| (0..1 << FINE_PHASE_BITS).map(fine_row).collect::<Vec<_>>());
        Self {
            steep: Table::new(design, 1.0, 0.5, 2 * design.taps),
            fine: fine.and_then(|rows| rows.try_into().ok()),
            bands,
        }
    }

    #[inline]
    pub fn fine_for_step(&self, step: i64) -> Option<&FineTable> {
        self.fine.as_deref().filter(|_| step <= self.bands[0].max_step)
    }

    #[inline]
    pub fn for_step(&self, step: i64) -> &Table {
        let widest = &self.bands[self.bands.len() - 1];
        self.bands.iter().find(|table| step <= table.max_step).unwrap_or(widest)
    }
}

impl Table {
    /// `cutoff` is in cycles for each frame of the sound.
    fn new(design: &Design, max_step: f64, cutoff: f64, taps: usize) -> Self {
        // A wider filter is smoother, and needs fewer rows.
        let phase_bits = design.phase_bits - max_step.log2().floor() as u32;
        let row = |phase: u32| {
            weights(design, cutoff, taps, f64::from(phase) / f64::from(1 << phase_bits))
        };
        let rows: Vec<_> = (0..=1 << phase_bits).map(row).collect();
        let vectors = rows.windows(2).flat_map(|pair| {
            let (row, next) = (pair[0].as_chunks::<LANES>().0, pair[1].as_chunks::<LANES>().0);
            row.iter().zip(next).map(|(&value, next)| Taps {
                value,
                delta: std::array::from_fn(|lane| next[lane] - value[lane]),
            })
        });
        Self { max_step: step_from_ratio(max_step), taps, phase_bits, rows: vectors.collect() }
    }
}

/// The filter for a position `fraction` past its middle frame. It sums to 1.
fn weights(design: &Design, cutoff: f64, taps: usize, fraction: f64) -> Vec<f32> {
    let half = taps as f64 / 2.0;
    let weights = (0..taps).map(|tap| {
        let x = tap as f64 + 1.0 - half - fraction;
        let angle = 2.0 * PI * cutoff * x;
        let sinc = if x == 0.0 { 1.0 } else { angle.sin() / angle };
        // The window is lowered to end at zero, so that no tap jumps in as rows wrap.
        sinc * (bessel_i0(design.beta * (1.0 - (x / half).powi(2)).max(0.0).sqrt()) - 1.0)
    });
    let weights: Vec<f64> = weights.collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / sum) as f32).collect()
}

fn bessel_i0(x: f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 1.0);
    while term > 1e-10 * sum {
        term *= x * x / (4.0 * k * k);
        sum += term;
        k += 1.0;
    }
    sum
}
