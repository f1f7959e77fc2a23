//! Small pieces that the built-in effects share.

use std::ops::Range;

/// A tail lasts until the sound has fallen by this much.
pub(super) const TAIL_DB: f32 = 100.0;

/// Rounds what is far too faint to hear to zero, before it decays into slow denormal numbers.
#[inline]
pub(super) fn flush(value: f32) -> f32 {
    if value.abs() < 1e-15 { 0.0 } else { value }
}

/// The share of the way to its goal that a one-pole filter goes in each step.
pub(super) fn approach(time_constant_steps: f32) -> f32 {
    -(-1.0 / time_constant_steps).exp_m1()
}

/// Cuts time into equal periods, for work that is not done every frame. They are counted from the
/// effect's first frame, so it does not matter where blocks end.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Metronome {
    into_period: usize,
}

impl Metronome {
    /// Gives the runs of a block that lie in one period, each with whether it begins that period.
    pub fn cut(
        &mut self,
        frames: usize,
        period: usize,
    ) -> impl Iterator<Item = (Range<usize>, bool)> + use<> {
        let (first, mut start) = (self.into_period, 0);
        self.into_period = (first + frames) % period;
        std::iter::from_fn(move || {
            let into_period = (first + start) % period;
            let run = start..frames.min(start + period - into_period);
            start = run.end;
            (!run.is_empty()).then_some((run, into_period == 0))
        })
    }
}

/// A gain that rounds off the steps in which parameters glide.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SmoothGain(Option<f32>);

impl SmoothGain {
    /// Fills `gains` with the next ones.
    #[inline(always)]
    pub fn fill(&mut self, target: f32, gains: &mut [f32]) {
        match self.0 == Some(target) {
            true => gains.fill(target),
            false => gains.fill_with(|| self.next(target)),
        }
    }

    #[inline]
    pub fn next(&mut self, target: f32) -> f32 {
        let gain = self.0.get_or_insert(target);
        if *gain != target {
            let gap = target - *gain;
            *gain = if gap.abs() < 1e-5 { target } else { *gain + gap / 32.0 };
        }
        *gain
    }
}

/// The recent past of a signal.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// A power of two of them.
    samples: Box<[f32]>,
    next: usize,
}

impl Line {
    pub fn new(longest: usize) -> Self {
        Self { samples: vec![0.0; (longest + 1).next_power_of_two()].into(), next: 0 }
    }

    /// What was pushed so many pushes ago. 1 is the latest.
    #[inline]
    pub fn back(&self, frames: usize) -> f32 {
        self.samples[self.next.wrapping_sub(frames) & (self.samples.len() - 1)]
    }

    #[inline]
    pub fn push(&mut self, sample: f32) {
        self.samples[self.next] = flush(sample);
        self.next = (self.next + 1) & (self.samples.len() - 1);
    }

    /// Fills `out` from what was pushed so many pushes ago, which must be at least its length.
    #[inline(always)]
    pub fn read(&self, frames: usize, out: &mut [f32]) {
        let first = self.next.wrapping_sub(frames) & (self.samples.len() - 1);
        match self.samples.get(first..first + out.len()) {
            Some(samples) => out.copy_from_slice(samples),
            None => out.iter_mut().zip(0..).for_each(|(out, at)| *out = self.back(frames - at)),
        }
    }

    /// Pushes some samples.
    #[inline(always)]
    pub fn write(&mut self, samples: &[f32]) {
        match self.samples.get_mut(self.next..self.next + samples.len()) {
            Some(out) => {
                out.iter_mut().zip(samples).for_each(|(out, &sample)| *out = flush(sample));
                self.next = (self.next + samples.len()) & (self.samples.len() - 1);
            }
            None => samples.iter().for_each(|&sample| self.push(sample)),
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

/// Reads a [`Line`], and cross-fades to a new delay so that the pitch does not bend.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tap {
    /// 0 until the first read.
    delay: usize,
    old_delay: usize,
    old_share: f32,
}

impl Tap {
    /// Whether it reads at this delay, and at no other.
    pub fn rests_at(&self, delay: usize) -> bool {
        self.old_share <= 0.0 && self.delay == delay
    }

    #[inline]
    pub fn read(&mut self, line: &Line, delay: usize, rate_hz: f32) -> f32 {
        if self.old_share <= 0.0 {
            if self.delay == delay || self.delay == 0 {
                self.delay = delay;
                return line.back(delay);
            }
            *self = Self { delay, old_delay: self.delay, old_share: 1.0 };
        }
        let (new, old) = (line.back(self.delay), line.back(self.old_delay));
        let sample = new + (old - new) * self.old_share;
        self.old_share -= 1.0 / (0.03 * rate_hz);
        sample
    }
}
