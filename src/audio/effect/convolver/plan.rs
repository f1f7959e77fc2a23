//! A response cut into blocks that grow along it, and a timetable for the work on them.
//!
//! The first taps are run directly, so that there is no delay. The rest go through Fourier
//! transforms, where longer blocks are cheaper. A long block starts two of its lengths into the
//! response, which leaves a whole length in which to spread its work.

use std::ops::Range;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::spectra::{Spectra, groups, store};
use crate::audio::Format;
use crate::audio::mixer::format::LANES;
use crate::audio::mixer::gains::SpeakerGains;
use crate::simd::{Level, dispatch};

/// Work is done after every so many frames, and so many taps are run directly.
pub(super) const TICK: usize = 64;
/// Each stage's length of block, and the taps that it has.
const STAGES: [(usize, Range<usize>); 3] =
    [(TICK, TICK..1_024), (512, 1_024..8_192), (4_096, 8_192..usize::MAX)];
/// A transform costs about as much as multiplying so many blocks.
const TRANSFORM_COST: usize = 10;
const GROUPS_AT_ONCE: usize = 16;

/// How a bus's channels go through the filters.
pub(super) struct Routing {
    /// What each input takes of the channels, and each output gives them.
    pub inputs: Vec<SpeakerGains>,
    pub outputs: Vec<SpeakerGains>,
    /// An input, an output, and the filter between them.
    pub paths: Vec<[usize; 3]>,
}

pub(super) enum Task {
    Transform { input: usize },
    Multiply { output: usize, groups: Range<usize> },
    Finish { output: usize },
}

pub(super) struct Stage {
    pub frames: usize,
    pub first_tap: usize,
    pub blocks: usize,
    pub forward: Arc<dyn RealToComplex<f32>>,
    pub inverse: Arc<dyn ComplexToReal<f32>>,
    pub filters: Vec<Spectra>,
    /// In order, each with how many frames after a block's end it is due.
    pub tasks: Vec<(usize, Task)>,
}

pub(super) struct Plan {
    pub format: Format,
    pub routing: Routing,
    pub taps: usize,
    /// The root of the energy that reaches an output, on average.
    pub gain: f32,
    /// Each filter's first taps.
    pub heads: Vec<Vec<f32>>,
    pub stages: Vec<Stage>,
}

impl Plan {
    /// The filters are of one length, and not empty.
    pub fn new(format: Format, routing: Routing, filters: &[Vec<f32>]) -> Self {
        let taps = filters[0].len();
        let stages = STAGES.into_iter().filter(|(_, own)| own.start < taps);
        let stage = |(frames, own): (usize, Range<usize>)| {
            Stage::new(frames, own.start..own.end.min(taps), filters, &routing)
        };
        let heads = filters.iter().map(|filter| filter[..taps.min(TICK)].to_vec()).collect();
        let energy = routing.paths.iter().flat_map(|path| &filters[path[2]]).map(|tap| tap * tap);
        let gain = (energy.sum::<f32>() / routing.outputs.len() as f32).sqrt();
        Self { format, stages: stages.map(stage).collect(), routing, taps, gain, heads }
    }
}

impl Stage {
    fn new(frames: usize, taps: Range<usize>, filters: &[Vec<f32>], routing: &Routing) -> Self {
        let (mut planner, blocks) = (RealFftPlanner::new(), taps.len().div_ceil(frames));
        let (forward, level) = (planner.plan_fft_forward(2 * frames), Level::best());
        let mut bins = vec![Complex32::ZERO; groups(frames) * LANES];
        let transform = |filter: &Vec<f32>| {
            let mut spectra = Spectra::new(frames, blocks);
            for (block, taps) in filter[taps.clone()].chunks(frames).enumerate() {
                let mut samples = Vec::from_iter(taps.iter().map(|tap| tap / (2 * frames) as f32));
                samples.resize(2 * frames, 0.0);
                forward.process(&mut samples, &mut bins[..=frames]).expect("the lengths agree");
                dispatch!(level, simd => store(simd, &bins, &mut spectra, block));
            }
            spectra
        };
        Self {
            frames,
            first_tap: taps.start,
            blocks,
            filters: filters.iter().map(transform).collect(),
            forward,
            inverse: planner.plan_fft_inverse(2 * frames),
            tasks: timetable(frames, blocks, routing),
        }
    }
}

/// Spreads a block's work evenly over the time that the next one takes to come in.
fn timetable(frames: usize, blocks: usize, routing: &Routing) -> Vec<(usize, Task)> {
    let (count, mut tasks, mut total) = (groups(frames), Vec::new(), 0);
    let mut add = |cost: usize, task| {
        tasks.push((total + cost / 2, task));
        total += cost;
    };
    for input in 0..routing.inputs.len() {
        add(TRANSFORM_COST * count, Task::Transform { input });
    }
    for output in 0..routing.outputs.len() {
        let paths = routing.paths.iter().filter(|path| path[1] == output).count();
        for first in (0..count).step_by(GROUPS_AT_ONCE) {
            let groups = first..count.min(first + GROUPS_AT_ONCE);
            add(paths * blocks * groups.len(), Task::Multiply { output, groups });
        }
        add(TRANSFORM_COST * count, Task::Finish { output });
    }
    let due = |middle: usize| (middle as u64 * (frames / TICK) as u64 / total as u64) as usize;
    tasks.into_iter().map(|(middle, task)| (due(middle) * TICK, task)).collect()
}
