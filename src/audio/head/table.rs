//! A head at a mixer's rate, and the filter that it gives for any direction.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI, TAU};
use std::ops::Range;

use glam::Vec3;

use super::{AZIMUTHS, ELEVATIONS, Head, RATE_HZ, TAPS};

const MAX_LAG_SECONDS: f32 = 0.001;
/// Delays of a fraction of a frame are made with this many taps, at this many fractions.
const DELAY_TAPS: usize = 8;
const FRACTIONS: usize = 64;

/// A windowed sinc that is zero from 4 on.
fn sinc(x: f32) -> f32 {
    match x.abs() {
        ..1e-6 => 1.0,
        4.0.. => 0.0,
        x => (PI * x).sin() / (PI * x) * (0.56 + 0.44 * (PI * x / 4.0).cos()),
    }
}

/// Scales a filter to leave a steady level as it is.
fn normalize(filter: &mut [f32]) {
    let sum: f32 = filter.iter().sum();
    filter.iter_mut().for_each(|tap| *tap /= sum);
}

pub(crate) fn add_weighted(sum: &mut [f32], values: &[f32], weight: f32) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * weight);
}

pub(crate) struct HeadTable {
    taps: usize,
    /// A left and a right filter for each point of the grid.
    filters: Box<[f32]>,
    /// In frames.
    lags: Box<[f32]>,
    /// What an ear hears of a sound that has no direction.
    direct: Box<[f32]>,
    delays: [[f32; DELAY_TAPS]; FRACTIONS],
}

impl HeadTable {
    /// Where the first tap lands at a rate, and how many taps there are.
    fn lead_and_taps(rate_hz: u32) -> (f32, usize) {
        let ratio = rate_hz as f32 / RATE_HZ;
        let lead = if ratio == 1.0 { 0.0 } else { (3.0 * ratio.max(1.0)).ceil() };
        (lead, ((TAPS - 1) as f32 * ratio + 2.0 * lead).ceil() as usize + 1)
    }

    /// The length that holds any head's filter at a rate, with its delay.
    pub fn span(rate_hz: u32) -> usize {
        Self::lead_and_taps(rate_hz).1
            + DELAY_TAPS
            + (MAX_LAG_SECONDS * rate_hz as f32) as usize
            + 1
    }

    pub fn new(head: &Head, rate_hz: u32) -> Self {
        let ((lead, taps), rate_hz) = (Self::lead_and_taps(rate_hz), rate_hz as f32);
        let ratio = rate_hz / RATE_HZ;
        // What each of the head's taps becomes at this rate.
        let images: [Box<[f32]>; TAPS] = from_fn(|tap| {
            let at = |frame| sinc((frame as f32 - lead - tap as f32 * ratio) / ratio.max(1.0));
            let mut image: Box<[f32]> = (0..taps).map(at).collect();
            normalize(&mut image);
            image
        });
        let mut filters = vec![0.0; 2 * taps * head.responses.len()];
        let ears = head.responses.iter().flat_map(|response| &response.ears);
        for (filter, ear) in filters.chunks_mut(taps).zip(ears) {
            images.iter().zip(ear).for_each(|(image, &tap)| add_weighted(filter, image, tap));
        }
        let in_frames = |lag: f32| lag.clamp(-MAX_LAG_SECONDS, MAX_LAG_SECONDS) * rate_hz;
        Self {
            taps,
            filters: filters.into(),
            lags: head.responses.iter().map(|response| in_frames(response.lag)).collect(),
            direct: images[0].iter().map(|tap| tap * FRAC_1_SQRT_2).collect(),
            delays: from_fn(|fraction| {
                let mut delay =
                    from_fn(|tap| sinc(tap as f32 - 3.0 - fraction as f32 / FRACTIONS as f32));
                normalize(&mut delay);
                delay
            }),
        }
    }

    /// Adds each ear's filter, times its gain, to a slice of [`span`](Self::span) taps, and gives
    /// the taps that it reached. The shorter `direction` is than 1, the less of a direction is heard.
    pub fn add_filters(
        &self,
        direction: Vec3,
        gains: [f32; 2],
        scratch: &mut [f32],
        filters: [&mut [f32]; 2],
    ) -> [Range<usize>; 2] {
        let focus = direction.length().min(1.0);
        let corners = corners(direction).map(|(point, weight)| (point, weight * focus));
        let lag: f32 = corners.iter().map(|&(point, weight)| self.lags[point] * weight).sum();
        // The blend lies between two runs of silence, for the delay filter to run over.
        let scratch = &mut scratch[..self.taps + 2 * (DELAY_TAPS - 1)];
        from_fn(|ear| {
            scratch.fill(0.0);
            let blend = &mut scratch[DELAY_TAPS - 1..];
            add_weighted(blend, &self.direct, 1.0 - focus);
            for (point, weight) in corners {
                add_weighted(
                    blend,
                    &self.filters[(2 * point + ear) * self.taps..][..self.taps],
                    weight,
                );
            }
            let delay = ([lag, -lag][ear].max(0.0) * FRACTIONS as f32 + 0.5) as usize;
            let reached = delay / FRACTIONS..delay / FRACTIONS + self.taps + DELAY_TAPS - 1;
            for (skip, tap) in self.delays[delay % FRACTIONS].iter().rev().enumerate() {
                add_weighted(
                    &mut filters[ear][reached.clone()],
                    &scratch[skip..],
                    tap * gains[ear],
                );
            }
            reached
        })
    }
}

/// The four points of the grid around a direction, and their weights.
fn corners(direction: Vec3) -> [(usize, f32); 4] {
    let round = (direction.x.atan2(-direction.z) / TAU + 1.0) * AZIMUTHS as f32;
    let elevation = direction.normalize_or_zero().y.clamp(-1.0, 1.0).asin();
    let up = (elevation + FRAC_PI_2) / PI * (ELEVATIONS - 1) as f32;
    let (column, row) = (round as usize, (up as usize).min(ELEVATIONS - 2));
    [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(above, beyond)| {
        let (row, column) = (row + above, column + beyond);
        let weight = (1.0 - (up - row as f32).abs()) * (1.0 - (round - column as f32).abs());
        (row * AZIMUTHS + column % AZIMUTHS, weight)
    })
}
