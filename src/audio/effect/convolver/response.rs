//! A measured response, and the filters that it makes for an output.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::plan::{Plan, Routing};
use crate::audio::mixer::format::{BLOCK, LANES};
use crate::audio::mixer::gains::SpeakerGains;
use crate::audio::mixer::kernels::{Cursor, Resampler};
use crate::audio::mixer::playhead::{FRACTION_BITS, step_from_ratio};
use crate::audio::mixer::speakers::{Speakers, side_of};
use crate::audio::{Ambisonics, Format, Quality, Sound};
use crate::error::error;
use crate::simd::Level;
use crate::tasks::lock;
use crate::{Result, Seconds};

const LONGEST: Seconds = Seconds::from_millis(20_000);
/// The resampler's filters widen no further.
const LARGEST_STEP: u32 = 16;

/// How a place, or a loudspeaker, answers a click. Clones share it.
///
/// | Its sound has | It is | And a bus goes through it |
/// |---|---|---|
/// | One channel | Mono | Channel by channel |
/// | Two | Stereo | Left to left, and right to right |
/// | Four | True stereo | Left to left, left to right, right to left, right to right |
/// | Four that are [ambisonic](Sound::ambisonics) | First-order | Summed, and out to every speaker |
#[derive(Clone)]
pub struct Response(Arc<Measured>);

struct Measured {
    rate_hz: u32,
    channels: Vec<Vec<f32>>,
    ambisonics: Option<Ambisonics>,
    /// For the last format that it was prepared for.
    plan: Mutex<Option<Arc<Plan>>>,
}

impl Response {
    /// Copies a sound, of any rate. It waits for one that is loading.
    ///
    /// # Errors
    /// If the sound cannot be read, is empty or longer than 20 s, or has not 1, 2 or 4 channels.
    pub fn new(sound: &Sound) -> Result<Self> {
        sound.to_samples(0..0)?;
        Self::read(sound, sound.ambisonics())
    }

    pub(crate) fn read(sound: &Sound, ambisonics: Option<Ambisonics>) -> Result<Self> {
        let (count, length) = (sound.channels(), sound.duration());
        let fault = match () {
            () if length > LONGEST => {
                error!(TooLarge, "a response of {:.1} s is past the limit of 20 s", length.as_f64())
            }
            () if sound.frames() == 0 => error!(InvalidArgument, "a response cannot be empty"),
            () if ![1, 2, 4].contains(&count) => {
                error!(Unsupported, "a response has 1, 2 or 4 channels, and not {count}")
            }
            () if ambisonics.is_some() && count != 4 => {
                error!(Unsupported, "a first-order response has 4 channels, and not {count}")
            }
            () => {
                let samples = sound.to_samples(0..sound.frames())?;
                let channel = |at| samples.iter().skip(at).step_by(count).copied().collect();
                return Ok(Self(Arc::new(Measured {
                    rate_hz: sound.rate_hz(),
                    channels: (0..count).map(channel).collect(),
                    ambisonics,
                    plan: Mutex::new(None),
                })));
            }
        };
        Err(fault.in_file(sound.name()))
    }

    /// How long it rings.
    pub fn duration(&self) -> Seconds {
        Seconds::from_frames(self.0.channels[0].len() as i64, self.0.rate_hz)
    }

    /// Resamples and transforms it for an output, which takes some milliseconds. Its first use does
    /// that otherwise, so call this from a job to keep it off the frame.
    pub fn prepare(&self, format: Format) {
        self.plan(format);
    }

    /// About how much louder it makes noise.
    pub(crate) fn gain(&self, format: Format) -> f32 {
        self.plan(format).gain
    }

    pub(super) fn plan(&self, format: Format) -> Arc<Plan> {
        let known = lock(&self.0.plan).clone().filter(|plan| plan.format == format);
        known.unwrap_or_else(|| {
            let (routing, filters) = self.route(format.channels());
            let fit = |filter| resample(filter, self.0.rate_hz, format.rate_hz());
            let plan = Plan::new(format, routing, &Vec::from_iter(filters.into_iter().map(fit)));
            lock(&self.0.plan).insert(Arc::new(plan)).clone()
        })
    }

    fn route(&self, count: usize) -> (Routing, Vec<Vec<f32>>) {
        let channels = &self.0.channels;
        let gains = |gain: &dyn Fn(usize) -> f32| -> SpeakerGains {
            std::array::from_fn(|at| if at < count { gain(at) } else { 0.0 })
        };
        let each = Vec::from_iter((0..count).map(|own| gains(&|at| f32::from(at == own))));
        if let Some(ambisonics) = self.0.ambisonics {
            let speakers = Speakers::new(count);
            let mut filters = vec![vec![0.0; channels[0].len()]; count];
            for (at, channel) in channels.iter().enumerate() {
                for (filter, gain) in filters.iter_mut().zip(speakers.field(ambisonics.pattern(at)))
                {
                    filter.iter_mut().zip(channel).for_each(|(sum, tap)| *sum += tap * gain);
                }
            }
            let inputs = vec![gains(&|_| if count == 1 { 1.0 } else { FRAC_1_SQRT_2 })];
            let paths = (0..count).map(|at| [0, at, at]).collect();
            return (Routing { inputs, outputs: each, paths }, filters);
        }
        let paths = match channels.len() {
            1 => {
                let paths = (0..count).map(|at| [at, at, 0]).collect();
                return (Routing { inputs: each.clone(), outputs: each, paths }, channels.clone());
            }
            2 => vec![[0, 0, 0], [1, 1, 1]],
            _ => vec![[0, 0, 0], [0, 1, 1], [1, 0, 2], [1, 1, 3]],
        };
        let input = |side: f32| {
            gains(&|at| match side_of(at, count) {
                0.0 if count > 1 => FRAC_1_SQRT_2,
                own => f32::from(own != -side),
            })
        };
        let output = |side: f32| {
            let sharers = (0..count).filter(|&at| side_of(at, count) == side).count() as f32;
            gains(&|at| match count {
                1 => 0.5,
                _ => f32::from(side_of(at, count) == side) / sharers.sqrt(),
            })
        };
        let (inputs, outputs) = ([-1.0, 1.0].map(input).into(), [-1.0, 1.0].map(output).into());
        (Routing { inputs, outputs, paths }, channels.clone())
    }
}

/// The same filter at another rate: its gain at each frequency stays, so its taps are scaled.
fn resample(taps: Vec<f32>, from_hz: u32, to_hz: u32) -> Vec<f32> {
    if from_hz == to_hz {
        return taps;
    }
    if let Some(between) = to_hz.checked_mul(LARGEST_STEP).filter(|&it| it < from_hz) {
        return resample(resample(taps, from_hz, between), between, to_hz);
    }
    let ratio = f64::from(from_hz) / f64::from(to_hz);
    let (step, level) = (step_from_ratio(ratio), Level::best());
    let kernel = Resampler::new(Quality::Best, Format::STEREO).kernel(step);
    let len = (taps.len() as f64 / ratio).ceil() as usize;
    let mut input = vec![0.0; (kernel.taps() - 1) / 2];
    input.extend(taps.iter().map(|tap| tap * ratio as f32));
    input.resize(input.len() + kernel.taps() + (BLOCK + LANES) * (ratio as usize + 1), 0.0);
    let mut output = vec![0.0; len.next_multiple_of(BLOCK)];
    for (block, first) in output.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
        let position: i64 = first * step;
        let cursor = Cursor { position: (position as u32).into(), step, slope: 0 };
        kernel.run(level, &input[(position >> FRACTION_BITS) as usize..], cursor, block);
    }
    output.truncate(len);
    output
}

impl PartialEq for Response {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Response({:?}, {} channels)", self.duration(), self.0.channels.len())
    }
}
