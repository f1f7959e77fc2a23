//! The frames of a packed clip, which all its tracks share.

use crate::animation::curve::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub first: f32,
    pub per_second: f32,
    pub last_frame: u32,
    /// Each frame's time where they are uneven, and otherwise empty. A jump is two equal times.
    pub times: Box<[f32]>,
}

impl Timeline {
    pub fn new(times: &[f32]) -> Self {
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else {
            return Self::default();
        };
        let last_frame = times.len() as u32 - 1;
        let gap = (f64::from(last) - f64::from(first)) / f64::from(last_frame.max(1));
        let slack = f64::from(last.abs().max(first.abs()) * f32::EPSILON) * 1.5;
        let on_grid = |(frame, time): (usize, &f32)| {
            (f64::from(*time) - f64::from(first) - gap * frame as f64).abs() <= slack
        };
        match gap > 1e-6 && times.iter().enumerate().all(on_grid) {
            true => Self { first, per_second: gap.recip() as f32, last_frame, ..Self::default() },
            false => Self { first, per_second: 0.0, last_frame, times: times.into() },
        }
    }

    pub fn frames(&self) -> usize {
        self.last_frame as usize + 1
    }

    pub fn time(&self, frame: usize) -> f32 {
        let even = || self.first + frame as f32 / self.per_second.max(f32::MIN_POSITIVE);
        self.times.get(frame).copied().unwrap_or_else(even)
    }

    /// The frame at or before a time, and the share of the way to the next.
    #[inline(always)]
    pub fn locate(&self, seconds: f32) -> (usize, f32) {
        if !self.times.is_empty() {
            let span = Span::at(&self.times, seconds);
            return (span.from, span.along);
        }
        let frame = ((seconds - self.first) * self.per_second).max(0.0).min(self.last_frame as f32);
        let from = (frame as i32 as u32).min(self.last_frame);
        (from as usize, frame - from as f32)
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.times)
    }

    pub fn is_sound(&self) -> bool {
        self.times.iter().chain([&self.first, &self.per_second]).all(|time| time.is_finite())
            && self.last_frame < u32::MAX
            && self.times.is_sorted()
            && [0, self.frames()].contains(&self.times.len())
    }
}
