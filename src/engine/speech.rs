//! Mouth shapes from a voice's own sound.
//!
//! Linear prediction finds the two lowest resonances of each moment. The first goes with how open the
//! jaw is and the second with how far forward the tongue is, and together they name the vowel.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::Vec2;

use crate::audio::Sound;
use crate::error::error;
use crate::{Result, Seconds};

const FRAMES_PER_SECOND: usize = 100;
/// Speech is studied at this rate, in windows of 32 ms.
const RATE_HZ: usize = 8_000;
const WINDOW: usize = 256;
const POLES: usize = 10;
const LONGEST_S: f64 = 3_600.0;
/// The two resonances of `aa`, `ih`, `ou`, `ee` and `oh` in hertz, between a man's and a woman's.
const VOWELS: [[f32; 2]; 5] =
    [[780.0, 1_200.0], [300.0, 2_450.0], [330.0, 900.0], [540.0, 1_950.0], [530.0, 880.0]];
/// The mouth is shut this far below the line's loud moments, and at any time below `SILENCE`.
const RANGE_DB: f32 = 30.0;
const SILENCE: f32 = 1e-3;

/// The mouth shapes of a spoken line, worked out ahead of time. It is cheap to clone, and takes 500
/// bytes for each second.
///
/// ```
/// use foley::{Speech, audio::Sound};
///
/// let speech = Speech::analyse(&Sound::load("assets/sounds/speech.wav")?)?;
/// let [aa, ih, ou, ee, oh] = speech.mouth(0.5);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Speech(Arc<[[u8; 5]]>);

impl Speech {
    /// Studies a recording of one voice. It decodes the sound on the calling thread, so do it at
    /// load or in a job.
    ///
    /// # Errors
    /// If the sound failed to load, is endless, or is longer than an hour.
    pub fn analyse(sound: &Sound) -> Result<Self> {
        let samples = narrowed(sound)?;
        let hop = RATE_HZ / FRAMES_PER_SECOND;
        let windows = Vec::from_iter((0..=samples.len() / hop).map(|frame| {
            let at = |offset| (frame * hop + offset as usize).checked_sub(WINDOW / 2);
            let sample =
                |offset: u16| at(offset).and_then(|at| samples.get(at)).map_or(0.0, |it| *it);
            study(std::array::from_fn(|offset| sample(offset as u16)))
        }));
        let mut levels =
            Vec::from_iter(windows.iter().map(|it| it.0).filter(|level| *level > SILENCE));
        levels.sort_by(f32::total_cmp);
        let loud = levels.get(levels.len() * 9 / 10).copied().unwrap_or(1.0);
        let shapes = Vec::from_iter(windows.iter().map(|&(level, shares)| {
            let open = (1.0 + 20.0 * (level / loud).log10() / RANGE_DB).clamp(0.0, 1.0);
            shares.map(|share| if level > SILENCE { share * open } else { 0.0 })
        }));
        // Lips take a few frames to move.
        let smoothed = (0..shapes.len()).map(|frame| {
            let near = &shapes[frame.saturating_sub(2)..shapes.len().min(frame + 3)];
            std::array::from_fn(|at| {
                (near.iter().map(|it| it[at]).sum::<f32>() * 51.0).round() as u8
            })
        });
        Ok(Self(smoothed.collect()))
    }

    /// How much there is of `aa`, `ih`, `ou`, `ee` and `oh` at a time of the sound. Each is from 0
    /// to 1, and in silence all are 0.
    pub fn mouth(&self, time: impl Into<Seconds>) -> [f32; 5] {
        let frames = time.into().as_f64() * FRAMES_PER_SECOND as f64;
        let Some(&[a, b]) = self.0.get(frames as usize..).and_then(|rest| rest.first_chunk())
        else {
            return [0.0; 5];
        };
        let (along, has_begun) = (frames.fract() as f32, f32::from(frames >= 0.0));
        std::array::from_fn(|at| {
            (f32::from(a[at]) + (f32::from(b[at]) - f32::from(a[at])) * along).abs() * has_begun
                / 255.0
        })
    }
}

/// A sound in mono, at [`RATE_HZ`].
fn narrowed(sound: &Sound) -> Result<Vec<f32>> {
    // This waits for a background load, after which its length is known.
    sound.to_samples(0..0)?;
    if sound.duration().as_f64() > LONGEST_S {
        return Err(error!(TooLarge, "\"{}\" is over an hour long", sound.name()));
    }
    let (rate, channels) = (u64::from(sound.rate_hz()), sound.channels());
    let step = rate as f64 / RATE_HZ as f64;
    let (width, mut out) = (step.max(1.0), Vec::new());
    let reach = (4.0 * width) as u64 + 1;
    for start in (0..sound.frames()).step_by(10 * rate as usize) {
        let (first, end) = (start.saturating_sub(reach), sound.frames().min(start + 10 * rate));
        let block = sound.to_samples(first..end + reach)?;
        let mono = Vec::from_iter(
            block.chunks(channels).map(|it| it.iter().sum::<f32>() / channels as f32),
        );
        while let centre = out.len() as f64 * step
            && centre < end as f64
        {
            let centre = centre - first as f64;
            let near =
                mono.iter().enumerate().skip((centre as usize).saturating_sub(reach as usize));
            let taps = near.take(2 * reach as usize + 1).map(|(at, sample)| {
                // A sinc under a Hann window, four of its zeros wide on each side.
                let x = ((at as f64 - centre) / width) as f32 * PI;
                let sinc = if x.abs() < 1e-4 { 1.0 } else { x.sin() / x };
                if x.abs() < 4.0 * PI { sample * sinc * (0.5 + 0.5 * (x / 4.0).cos()) } else { 0.0 }
            });
            out.push(
                Some(taps.sum::<f32>() / width as f32).filter(|it| it.is_finite()).unwrap_or(0.0),
            );
        }
    }
    Ok(out)
}

/// A window's level, and each vowel's share of it.
fn study(samples: [f32; WINDOW]) -> (f32, [f32; 5]) {
    let level = (samples.iter().map(|it| it * it).sum::<f32>() / WINDOW as f32).sqrt();
    if level <= SILENCE {
        return (level, [0.0; 5]);
    }
    // A voice falls by 6 dB an octave, which would hide its second resonance.
    let tilted: [f64; WINDOW] = std::array::from_fn(|at| {
        let hann = 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos();
        ((samples[at] - 0.9 * samples[at.saturating_sub(1)]) * hann).into()
    });
    let Some(found) = resonances(&predictor(&tilted)) else {
        // A hiss parts the lips a little.
        return (level, [0.0, 0.3, 0.0, 0.0, 0.0]);
    };
    let octaves = |hertz: [f32; 2]| Vec2::from(hertz.map(f32::log2));
    let likeness =
        VOWELS.map(|vowel| (0.02 + octaves(vowel).distance_squared(octaves(found))).powi(-2));
    (level, likeness.map(|it| it / likeness.iter().sum::<f32>()))
}

/// The filter that best whitens a window, by Levinson and Durbin's recursion.
fn predictor(samples: &[f64; WINDOW]) -> [f64; POLES + 1] {
    let correlation: [f64; POLES + 1] = std::array::from_fn(|lag| {
        // Widening each peak by about 60 Hz keeps a high voice's harmonics from passing for one.
        let widened = (-0.5 * (f64::from(TAU) * 60.0 * lag as f64 / RATE_HZ as f64).powi(2)).exp();
        samples.iter().zip(&samples[lag..]).map(|(a, b)| a * b).sum::<f64>() * widened
    });
    let (mut filter, mut error) = ([0.0; POLES + 1], correlation[0] * 1.0001 + 1e-30);
    filter[0] = 1.0;
    for order in 1..=POLES {
        let left: f64 = (0..order).map(|at| filter[at] * correlation[order - at]).sum();
        let (reflection, old) = (-left / error, filter);
        (1..=order).for_each(|at| filter[at] += reflection * old[order - at]);
        error *= 1.0 - reflection * reflection;
    }
    filter
}

/// The two lowest resonances of what a filter whitens, if they could be a vowel's. They are found
/// where the spectrum bends most, which tells apart two that make one peak.
fn resonances(filter: &[f64; POLES + 1]) -> Option<[f32; 2]> {
    const STEP_HZ: f32 = 25.0;
    let power: [f32; 128] = std::array::from_fn(|bin| {
        let turn = Vec2::from_angle(TAU * STEP_HZ * bin as f32 / RATE_HZ as f32);
        let sum =
            filter.iter().rev().fold(Vec2::ZERO, |sum, it| sum.rotate(turn) + Vec2::X * *it as f32);
        -sum.length_squared().ln()
    });
    let bend = |bin: usize| 2.0 * power[bin] - power[bin - 1] - power[bin + 1];
    let is_peak =
        |bin: &usize| bend(*bin) > bend(bin - 1).max(0.025) && bend(*bin) >= bend(bin + 1);
    let mut peaks = (8..power.len() - 2).filter(is_peak).map(|bin| bin as f32 * STEP_HZ);
    Some([peaks.next().filter(|first| *first < 1_150.0)?, peaks.next()?])
}
