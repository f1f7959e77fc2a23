//! Measured heads, from SOFA files.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::io::Read;
use std::path::Path;

use glam::{Vec2, Vec3};

use super::hdf::{self, Arrays};
use super::spectrum::Fourier;
use super::{Head, RATE_HZ, Response, TAPS, grid};
use crate::error::error;
use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 30;
/// Magnitudes are kept at so many frequencies, from zero to half of `RATE_HZ`.
const BINS: usize = 129;
/// Measuring loudspeakers give little below this, and what is there is mostly noise.
const LOWEST_HZ: f32 = 200.0;
/// The ears compare timing at about this frequency and below.
const TIMING_HZ: f32 = 1_500.0;

struct Measurement {
    direction: Vec3,
    magnitudes: [[f32; BINS]; 2],
    lag: f32,
}

/// # Measured heads
/// These need the `sofa` feature. They read the `SimpleFreeFieldHRIR` convention, from files of up
/// to 1 GiB, and take too long to call in a frame. Of several distances the farthest is used.
///
/// What all directions share, such as the colour of the loudspeaker and the ear canal, is taken
/// out, so that placed sounds keep their tone and level beside unplaced ones.
impl Head {
    /// Loads a SOFA file.
    ///
    /// # Errors
    /// If the file cannot be read, holds no measured head, or is past 1 GiB or 65,536 directions.
    /// The error names the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let load = || {
            let file = std::fs::File::open(path)?;
            check_size(file.metadata()?.len())?;
            Self::from_reader(file)
        };
        load().map_err(|error: Error| error.in_file(path.display()))
    }

    /// Reads a SOFA file to its end.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_reader(reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Self::from_bytes(bytes)
    }

    /// Loads a SOFA file from memory.
    ///
    /// # Errors
    /// As [`Self::load`].
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let bytes = bytes.as_ref();
        check_size(bytes.len() as u64)?;
        let mut measurements = measure(&hdf::read(bytes)?)?;
        equalize(&mut measurements);
        let fourier = Fourier::new(2 * (BINS - 1));
        let responses = grid().map(|direction| blend(&measurements, direction, &fourier));
        Ok(Self { responses: responses.collect() })
    }
}

fn check_size(bytes: u64) -> Result<()> {
    match bytes > MAX_BYTES {
        true => Err(error!(TooLarge, "a SOFA file may have at most 1 GiB")),
        false => Ok(()),
    }
}

fn measure(file: &Arrays) -> Result<Vec<Measurement>> {
    let &Arrays { rate_hz, len, ref positions, ref samples, ref delays } = file;
    // What comes over 20 ms after the sound's arrival is the room, and not the head.
    let kept = len.min((0.02 * rate_hz) as usize);
    let fourier = Fourier::new(kept.max((0.01 * rate_hz) as usize).next_power_of_two());
    let farthest = positions.iter().map(|position| position.length()).fold(0.0, f32::max);
    let mut measurements = Vec::new();
    for (index, (position, pair)) in positions.iter().zip(samples.chunks(2 * len)).enumerate() {
        let Some(direction) = position.try_normalize() else { continue };
        let ears = [&pair[..len], &pair[len..]];
        let [left_onset, right_onset] = ears.map(onset);
        let (Some(onset), true) = (left_onset.min(right_onset), position.length() > 0.9 * farthest)
        else {
            continue;
        };
        let start = onset.saturating_sub(kept / 8);
        let [left, right] =
            ears.map(|ear| analyse(&ear[start..len.min(start + kept)], rate_hz, &fourier));
        let stated = delays.get(2 * index..2 * index + 2).or(delays.get(..2));
        let lag = (left.1 - right.1 + stated.map_or(0.0, |pair| pair[0] - pair[1])) / rate_hz;
        measurements.push(Measurement { direction, magnitudes: [left.0, right.0], lag });
    }
    match measurements.is_empty() {
        true => Err(error!(Malformed, "it has no sound from any direction")),
        false => Ok(measurements),
    }
}

/// Where a response first comes within 20 dB of its peak. `None` if it is silent.
fn onset(samples: &[f32]) -> Option<usize> {
    let peak = samples.iter().fold(1e-9_f32, |peak, sample| peak.max(sample.abs()));
    samples.iter().position(|sample| sample.abs() > 0.1 * peak)
}

/// A response's magnitudes, and how many frames it lags its minimum-phase form.
fn analyse(samples: &[f32], rate_hz: f32, fourier: &Fourier) -> ([f32; BINS], f32) {
    let (spectrum, len) = (fourier.forward(samples), fourier.len());
    let floor = 1e-4 * spectrum.iter().fold(1e-9_f32, |peak, bin| peak.max(bin.length()));
    let magnitude = |bin: usize| spectrum[bin.min(len / 2)].length().max(floor);
    let magnitudes = from_fn(|bin| {
        let hz = (bin as f32 * RATE_HZ / 2.0 / (BINS - 1) as f32).max(LOWEST_HZ);
        let at = (hz / rate_hz).min(0.45) * len as f32;
        magnitude(at as usize) * (1.0 - at.fract()) + magnitude(at as usize + 1) * at.fract()
    });

    let soonest = fourier.minimum_phase((0..=len / 2).map(magnitude));
    let correlation = fourier.inverse((0..=len / 2).map(|bin| {
        let hz = bin as f32 * rate_hz / len as f32;
        let excess = Vec2::new(soonest[bin].x, -soonest[bin].y).rotate(spectrum[bin]);
        excess.normalize_or_zero() * (-(hz / TIMING_HZ).powi(2)).exp()
    }));
    let best = (0..len).max_by(|&a, &b| correlation[a].total_cmp(&correlation[b])).unwrap_or(0);
    let [before, peak, after] = [len - 1, 0, 1].map(|step| correlation[(best + step) % len]);
    let fraction = 0.5 * (after - before) / (2.0 * peak - before - after).max(f32::MIN_POSITIVE);
    let whole = if best > len * 3 / 4 { best as f32 - len as f32 } else { best as f32 };
    (magnitudes, whole + fraction)
}

/// Divides by the mean over all directions, which leaves each ear half of the power.
fn equalize(measurements: &mut [Measurement]) {
    for bin in 0..BINS {
        let ears = measurements.iter().flat_map(|measurement| &measurement.magnitudes);
        let power = ears.map(|ear| ear[bin].powi(2)).sum::<f32>() / (2 * measurements.len()) as f32;
        for ear in measurements.iter_mut().flat_map(|measurement| &mut measurement.magnitudes) {
            ear[bin] *= FRAC_1_SQRT_2 / power.sqrt();
        }
    }
}

/// The response in a direction, from the three measurements nearest to it.
fn blend(measurements: &[Measurement], direction: Vec3, fourier: &Fourier) -> Response {
    let nearness = |it: &Measurement| 1.0 / (it.direction.distance_squared(direction) + 1e-6);
    let mut nearest: Vec<_> = measurements.iter().map(|it| (nearness(it), it)).collect();
    if nearest.len() > 3 {
        nearest.select_nth_unstable_by(3, |a, b| b.0.total_cmp(&a.0));
        nearest.truncate(3);
    }
    let total: f32 = nearest.iter().map(|(weight, _)| weight).sum();
    let mean = |of: &dyn Fn(&Measurement) -> f32| {
        nearest.iter().map(|(weight, it)| weight / total * of(it)).sum::<f32>()
    };
    let ears = [0, 1].map(|ear| {
        let magnitude = |bin: usize| mean(&|it| it.magnitudes[ear][bin]);
        let spectrum = fourier.minimum_phase((0..=fourier.len() / 2).map(magnitude));
        let samples = fourier.inverse(spectrum.into_iter());
        // The last eight taps fade out.
        from_fn(|tap| {
            samples[tap] * (FRAC_PI_2 * ((TAPS - tap) as f32 / 9.0).min(1.0)).sin().powi(2)
        })
    });
    Response { ears, lag: mean(&|it| it.lag) }
}
