//! Montages, goals and warps, compiled.

use std::sync::Arc;

use glam::DVec3;

use crate::animation::MarkerId;
use crate::animation::model::RootTrack;
use crate::animation::names::Key;

#[derive(Debug)]
pub(crate) struct MontagePlan {
    pub key: Key,
    pub name: String,
    pub layer: usize,
    pub fade_in: i64,
    pub fade_out: i64,
    pub first: usize,
}

#[derive(Debug)]
pub(crate) struct SectionPlan {
    pub key: Key,
    /// Its montage's name, a slash, and its own.
    pub path: String,
    pub montage: usize,
    pub clip: usize,
    /// In seconds of the clip.
    pub from: f64,
    pub to: f64,
    pub next: Option<usize>,
    pub fade: i64,
}

#[derive(Debug)]
pub(crate) struct GoalPlan {
    pub key: Key,
    pub name: String,
    pub damping: i64,
    pub fade: i64,
}

/// One range of one clip, in which root motion is bent toward a goal.
#[derive(Debug)]
pub(crate) struct WarpPlan {
    pub clip: usize,
    pub range: MarkerId,
    pub from: f64,
    pub to: f64,
    pub goal: usize,
    pub turns: bool,
    pub rises: bool,
    pub root: Arc<RootTrack>,
    /// How far the root has gone along its path, at even steps through the range.
    pub distances: [f64; Self::STEPS + 1],
}

impl WarpPlan {
    const STEPS: usize = 32;

    pub fn measure(root: &RootTrack, from: f64, to: f64) -> [f64; Self::STEPS + 1] {
        let place = |step: usize| {
            DVec3::from(root.at(from + (to - from) * step as f64 / Self::STEPS as f64).offset)
        };
        let mut sum = 0.0;
        std::array::from_fn(|step| {
            sum += place(step).distance(place(step.saturating_sub(1)));
            sum
        })
    }

    /// The share of the range that is left at a time. It goes by distance, so that a character who
    /// is winding up or has landed does not slide, and by time where there is little of that.
    pub fn left_at(&self, seconds: f64) -> f64 {
        let done = ((seconds - self.from) / (self.to - self.from)).clamp(0.0, 1.0);
        let step = ((done * Self::STEPS as f64) as usize).min(Self::STEPS - 1);
        let (a, b, whole) =
            (self.distances[step], self.distances[step + 1], self.distances[Self::STEPS]);
        let gone = a + (b - a) * (done * Self::STEPS as f64 - step as f64);
        let by_time = 0.02 + 0.02 * whole;
        ((whole - gone).max(0.0) + by_time * (1.0 - done)) / (whole + by_time)
    }
}
