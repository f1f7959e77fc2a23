//! Runs one response's plan.

use std::fmt;
use std::sync::Arc;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use realfft::num_complex::Complex32;

use super::plan::{Plan, Stage, TICK, Task};
use super::spectra::{Ring, Spectra, groups, multiply, store};
use crate::audio::effect::parts::flush;
use crate::audio::mixer::format::{Channel, LANES};
use crate::audio::mixer::kernels::{FIR_STRIDE, Fir, add_filtered, padded};
use crate::simd::{Level, dispatch};

#[derive(Clone)]
struct Input {
    /// The last tick's samples, and then this one's.
    recent: [f32; 2 * TICK + FIR_STRIDE],
    /// A ring of four of the longest blocks.
    past: Box<[f32]>,
}

#[derive(Clone)]
struct StageState {
    /// For each input.
    spectra: Vec<Spectra>,
    next_task: usize,
    samples: Box<[f32]>,
    bins: Box<[Complex32]>,
    scratch: Box<[Complex32]>,
}

#[derive(Clone)]
pub(super) struct Engine {
    plan: Arc<Plan>,
    level: Level,
    inputs: Vec<Input>,
    /// For each output, a ring of what is to come, two of the longest blocks long.
    coming: Vec<Box<[f32]>>,
    stages: Vec<StageState>,
    /// Frames since it woke. 0 while it sleeps.
    frame: u64,
    /// The frame from which it has been given nothing.
    fed_until: u64,
}

impl Engine {
    pub fn new(plan: Arc<Plan>, level: Level) -> Self {
        let (routing, longest) = (&plan.routing, plan.stages.last().map_or(TICK, |it| it.frames));
        let state = |stage: &Stage| {
            let scratch = stage.forward.get_scratch_len().max(stage.inverse.get_scratch_len());
            StageState {
                spectra: vec![Spectra::new(stage.frames, stage.blocks); routing.inputs.len()],
                next_task: usize::MAX,
                samples: vec![0.0; 2 * stage.frames].into(),
                bins: vec![Complex32::ZERO; groups(stage.frames) * LANES].into(),
                scratch: vec![Complex32::ZERO; scratch].into(),
            }
        };
        let input = Input { recent: [0.0; _], past: vec![0.0; 4 * longest].into() };
        Self {
            inputs: vec![input; routing.inputs.len()],
            coming: vec![vec![0.0; 2 * longest].into(); routing.outputs.len()],
            stages: plan.stages.iter().map(state).collect(),
            plan,
            level,
            frame: 0,
            fed_until: 0,
        }
    }

    /// The spectra are not cleared, which would take long. Those from before are just not read.
    pub fn reset(&mut self) {
        if std::mem::take(&mut self.frame) > 0 {
            for input in &mut self.inputs {
                input.recent.fill(0.0);
                input.past.fill(0.0);
            }
            self.coming.iter_mut().for_each(|coming| coming.fill(0.0));
            self.stages.iter_mut().for_each(|stage| stage.next_task = usize::MAX);
        }
    }

    /// Takes one frame of the channels for each of `gains`, from `first` on, and adds to `wets`.
    pub fn run(
        &mut self,
        channels: &[Channel],
        first: usize,
        gains: &[f32],
        wets: &mut [[f32; TICK]],
    ) {
        let mut done = 0;
        while done < gains.len() {
            if self.frame == 0 {
                let Some(wait) = gains[done..].iter().position(|&gain| gain > 0.0) else { return };
                done += wait;
            }
            let len = (gains.len() - done).min(TICK - self.frame as usize % TICK);
            let own = &gains[done..done + len];
            if let Some(last) = own.iter().rposition(|&gain| gain > 0.0) {
                self.fed_until = self.frame + last as u64 + 1;
            }
            dispatch!(self.level, simd => stream(simd, self, channels, (first, done), own, wets));
            (done, self.frame) = (done + len, self.frame + len as u64);
            if self.frame.is_multiple_of(TICK as u64) {
                self.tick();
            }
        }
    }

    fn tick(&mut self) {
        if self.frame >= self.fed_until + self.plan.taps as u64 {
            return self.reset();
        }
        for Input { recent, past } in &mut self.inputs {
            let at = (self.frame as usize).wrapping_sub(TICK) & (past.len() - 1);
            past[at..at + TICK].copy_from_slice(&recent[TICK..2 * TICK]);
            recent.copy_within(TICK..2 * TICK, 0);
        }
        for (stage, state) in self.plan.stages.iter().zip(&mut self.stages) {
            let (frames, level) = (stage.frames, self.level);
            let (count, late) = (self.frame / frames as u64, self.frame as usize % frames);
            let (end, blocks) = ((self.frame as usize).wrapping_sub(late), stage.blocks as u64);
            let ring = Ring {
                newest: ((blocks - count % blocks) % blocks) as usize,
                is_full: count > blocks,
            };
            let StageState { spectra, next_task, samples, bins, scratch } = state;
            if late == 0 {
                *next_task = 0;
            }
            while let Some((_, task)) = stage.tasks.get(*next_task).filter(|it| it.0 <= late) {
                *next_task += 1;
                // The transforms fail only for wrong lengths, or a NaN, which the rack sees to.
                match *task {
                    Task::Transform { input } => {
                        let past = &self.inputs[input].past;
                        for (half, back) in samples.chunks_mut(frames).zip([2 * frames, frames]) {
                            let at = end.wrapping_sub(back) & (past.len() - 1);
                            half.copy_from_slice(&past[at..at + frames]);
                        }
                        _ = stage.forward.process_with_scratch(
                            samples,
                            &mut bins[..=frames],
                            scratch,
                        );
                        dispatch!(level, simd => store(simd, bins, &mut spectra[input], ring.newest));
                    }
                    Task::Multiply { output, ref groups } => {
                        let sums = &mut bins[groups.start * LANES..groups.end * LANES];
                        sums.fill(Complex32::ZERO);
                        let paths = self.plan.routing.paths.iter().filter(|it| it[1] == output);
                        for &[input, _, filter] in paths {
                            let (input, filter) = ((&spectra[input], ring), &stage.filters[filter]);
                            dispatch!(level, simd => multiply(simd, input, filter, groups.start, sums));
                        }
                    }
                    Task::Finish { output } => {
                        _ = stage.inverse.process_with_scratch(
                            &mut bins[..=frames],
                            samples,
                            scratch,
                        );
                        bins[frames..].fill(Complex32::ZERO);
                        let coming = &mut self.coming[output];
                        let at = end.wrapping_add(stage.first_tap - frames) & (coming.len() - 1);
                        let pairs = coming[at..].iter_mut().zip(&samples[frames..]);
                        pairs.for_each(|(sum, sample)| *sum += sample);
                    }
                }
            }
        }
    }
}

/// Runs some frames that lie in one tick. `done` of the call's have been run before.
#[simd]
fn stream<S: Simd>(
    simd: S,
    engine: &mut Engine,
    channels: &[Channel],
    (first, done): (usize, usize),
    gains: &[f32],
    wets: &mut [[f32; TICK]],
) {
    let (plan, len, at) = (&*engine.plan, gains.len(), TICK + engine.frame as usize % TICK);
    for (input, takes) in engine.inputs.iter_mut().zip(&plan.routing.inputs) {
        let sums = &mut input.recent[at..at + len];
        sums.fill(0.0);
        for (channel, &take) in channels.iter().zip(takes).filter(|(_, take)| **take != 0.0) {
            for ((sum, sample), gain) in sums.iter_mut().zip(&channel[first + done..]).zip(gains) {
                *sum += flush(sample * take * gain);
            }
        }
    }
    for (output, (coming, gives)) in engine.coming.iter_mut().zip(&plan.routing.outputs).enumerate()
    {
        let (mut sums, from) = ([0.0; TICK], engine.frame as usize & (coming.len() - 1));
        sums[..len].swap_with_slice(&mut coming[from..from + len]);
        for &[input, _, filter] in plan.routing.paths.iter().filter(|path| path[1] == output) {
            let (taps, recent) = (&plan.heads[filter][..], &engine.inputs[input].recent);
            let fir = Fir { target: taps, remainder: &[], frames_left: 0, per_frame: 0.0 };
            add_filtered(simd, &recent[at + 1 - taps.len()..], fir, &mut sums[..padded(len)]);
        }
        for (wet, &give) in wets.iter_mut().zip(gives).filter(|(_, give)| **give != 0.0) {
            wet[done..].iter_mut().zip(&sums[..len]).for_each(|(wet, sum)| *wet += sum * give);
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Engine({} taps)", self.plan.taps)
    }
}
