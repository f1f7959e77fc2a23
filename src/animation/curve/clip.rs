//! Curves that play together.

use std::collections::HashMap;
use std::sync::Arc;

use super::rigid::RigidKeys;
use super::{Curve, Marker, Span, Target, insert_marker};
use crate::{Result, Seconds};

/// Curves that play together, with their keys as they were given. Cheap to clone.
///
/// A [`CurveAnimator`](super::CurveAnimator) plays it as it is, and
/// [`Model::add_clip`](crate::animation::Model::add_clip) packs it for characters.
#[derive(Clone, Debug)]
pub struct CurveClip(pub(crate) Arc<CurveClipData>);

#[derive(Clone, Debug)]
pub(crate) struct CurveClipData {
    name: String,
    pub curves: Vec<Curve>,
    pub runs: Vec<Run>,
    /// How many runs need a cursor.
    pub cursors: usize,
    pub seconds: f32,
    /// Empty unless the clip suits it.
    pub rigid: RigidKeys,
    pub markers: Vec<Marker>,
}

/// Neighbouring curves with the same key times, so that one search serves them all.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub curves: std::ops::Range<usize>,
    times: Arc<[f32]>,
    keys_per_second: f32,
    /// Which cursor remembers the place, where keys are too uneven to compute it.
    cursor: Option<usize>,
}

impl Run {
    #[inline(always)]
    pub fn span(&self, time: f32, cursors: &mut [u32]) -> Span {
        let times = &*self.times;
        let guess = match self.cursor {
            Some(cursor) => cursors[cursor] as usize,
            None => ((time - times[0]) * self.keys_per_second) as u32 as usize,
        };
        if let Some(&[start, end]) = times.get(guess..guess + 2)
            && (start..end).contains(&time)
        {
            let seconds = end - start;
            return Span { from: guess, to: guess + 1, along: (time - start) / seconds, seconds };
        }
        let span = Span::at(times, time);
        if let Some(cursor) = self.cursor {
            cursors[cursor] = span.from as u32;
        }
        span
    }
}

impl CurveClip {
    /// Makes a clip that runs from time 0 to the last key of any curve.
    pub fn new(name: &str, curves: impl IntoIterator<Item = Curve>) -> Self {
        let curves: Vec<_> = curves.into_iter().collect();
        let (mut runs, mut cursors, mut seconds) = (Vec::<Run>::new(), 0, 0.0_f32);
        for same in curves.chunk_by(|a, b| Arc::ptr_eq(&a.times, &b.times) || a.times == b.times) {
            let times = same[0].times.clone();
            let (first, last) = (times[0], times[times.len() - 1]);
            let keys_per_second = (times.len() - 1) as f32 / (last - first).max(f32::MIN_POSITIVE);
            let on_grid = |(key, time): (usize, &f32)| {
                ((time - first) * keys_per_second - key as f32).abs() < 0.01
            };
            let cursor = (!times.iter().enumerate().all(on_grid)).then_some(cursors);
            cursors += usize::from(cursor.is_some());
            seconds = seconds.max(last);
            let start = runs.last().map_or(0, |run| run.curves.end);
            runs.push(Run { curves: start..start + same.len(), times, keys_per_second, cursor });
        }
        let rigid = match &*runs {
            [run] if run.cursor.is_none() && curves.len() <= 3 => {
                RigidKeys::of(&curves, run.keys_per_second)
            }
            _ => None,
        };
        let rigid = rigid.unwrap_or_default();
        let (name, markers) = (name.into(), Vec::new());
        Self(Arc::new(CurveClipData { name, curves, runs, cursors, seconds, rigid, markers }))
    }

    /// Adds a marker.
    ///
    /// # Errors
    /// If its time is outside the clip.
    pub fn with_marker(mut self, marker: Marker) -> Result<Self> {
        let duration = self.duration();
        insert_marker(&mut Arc::make_mut(&mut self.0).markers, marker, duration)?;
        Ok(self)
    }

    /// Moves everything earlier so that the first key is at time 0.
    ///
    /// Many exporters put the first key one frame in, which stalls a loop at every seam.
    #[must_use]
    pub fn trimmed(&self) -> Self {
        let lead = self.first_key();
        let mut shifted = HashMap::new();
        let curves = self.curves().iter().cloned().map(|mut curve| {
            let shift = || curve.times.iter().map(|time| time - lead).collect::<Arc<[f32]>>();
            curve.times = shifted.entry(curve.times.as_ptr()).or_insert_with(shift).clone();
            curve
        });
        let mut clip = Self::new(self.name(), curves);
        let end = clip.duration();
        let markers = self.markers().iter().map(|marker| Marker {
            time: (marker.time - Seconds::from(lead)).clamp(Seconds::ZERO, end),
            ..marker.clone()
        });
        Arc::make_mut(&mut clip.0).markers = markers.collect();
        clip
    }

    /// The time of the earliest key. Lone keys hold at all times, so they do not count.
    pub(crate) fn first_key(&self) -> f32 {
        let moving = self.curves().iter().filter(|curve| curve.times.len() > 1);
        moving.map(|curve| curve.times[0]).reduce(f32::min).unwrap_or(0.0)
    }

    /// The clip's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The clip's length.
    pub fn duration(&self) -> Seconds {
        self.0.seconds.into()
    }

    /// The curves, in the order given.
    pub fn curves(&self) -> &[Curve] {
        &self.0.curves
    }

    /// The markers, in order of time.
    pub fn markers(&self) -> &[Marker] {
        &self.0.markers
    }

    /// How many numbers [`CurveAnimator::write_values`](super::CurveAnimator::write_values) writes.
    pub fn width(&self) -> usize {
        self.curves().iter().map(Curve::width).sum()
    }

    /// Where among those numbers a target's value starts.
    pub fn offset_of(&self, target: &Target) -> Option<usize> {
        let index = self.curves().iter().position(|curve| curve.target() == target)?;
        Some(self.curves()[..index].iter().map(Curve::width).sum())
    }

    /// About how much memory the clip takes, in bytes.
    pub fn memory_bytes(&self) -> usize {
        let times = self.0.runs.iter().map(|run| size_of::<Run>() + size_of_val(&*run.times));
        times.chain(self.curves().iter().map(Curve::bytes)).sum::<usize>()
            + self.0.rigid.heap_bytes()
    }
}
