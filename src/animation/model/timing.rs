//! How a playhead's position maps to a clip's time.
//!
//! A clip with synced markers has them at whole-number positions, called beats, with time running
//! evenly between. Clips that share a position therefore put their feet down together. A clip with
//! none takes one unit for a lap.

use crate::Seconds;
use crate::animation::cpu::{count_while, per};
use crate::animation::curve::{Marker, Marks, snap};

#[derive(Clone, Debug)]
pub(crate) struct Timing {
    pub marks: Marks,
    /// Position and time, at both ends of lap 0 and at each beat.
    knots: Box<[(f64, f64)]>,
    /// The index of each beat's marker, and which of them is at position 0.
    pub(super) beats: Box<[usize]>,
    first_beat: usize,
}

impl Timing {
    pub fn alone(duration: Seconds, markers: &[Marker]) -> Self {
        Self::on_beats(duration, markers, 0)
    }

    pub(super) fn even(duration: Seconds, markers: &[Marker], start: f64, period: f64) -> Self {
        let knots = vec![(start, 0.0), (start + snap(period), duration.as_f64())];
        Self::through(knots, markers, Vec::new(), 0)
    }

    pub(super) fn on_beats(duration: Seconds, markers: &[Marker], first_beat: usize) -> Self {
        let (length, time) = (duration.as_f64(), |index: usize| markers[index].time.as_f64());
        // Markers within a millisecond, across the seam too, are one beat.
        let mut beats: Vec<_> = (0..markers.len()).filter(|index| markers[*index].sync).collect();
        beats.dedup_by(|later, earlier| time(*later) - time(*earlier) < 1e-3);
        if beats.last().is_some_and(|last| length - time(*last) + time(beats[0]) < 1e-3) {
            beats.pop();
        }
        let (Some(&first), Some(&last)) = (beats.first(), beats.last()) else {
            return Self::even(duration, markers, 0.0, 1.0);
        };
        let shift = first_beat as f64;
        let start = snap(-shift - time(first) / (length - time(last) + time(first)));
        let inner = beats.iter().enumerate().map(|(beat, at)| (beat as f64 - shift, time(*at)));
        let mut knots: Vec<_> = [(start, 0.0)].into_iter().chain(inner).collect();
        knots.push((start + beats.len() as f64, length));
        knots.dedup_by(|later, earlier| later.0 == earlier.0);
        Self::through(knots, markers, beats, first_beat)
    }

    fn through(
        knots: Vec<(f64, f64)>,
        markers: &[Marker],
        beats: Vec<usize>,
        first: usize,
    ) -> Self {
        let (start, period) = (knots[0].0, knots[knots.len() - 1].0 - knots[0].0);
        let marks = Marks { start, period, positions: Box::default() };
        let mut timing =
            Self { marks, knots: knots.into(), beats: beats.into(), first_beat: first };
        let positions = markers.iter().map(|marker| timing.position_at(marker.time.as_f64()));
        timing.marks.positions = positions.collect();
        timing
    }

    /// Makes room for a marker that is not synced, and so changes nothing else.
    pub fn add_mark(&mut self, index: usize, time: Seconds) {
        let mut positions = std::mem::take(&mut self.marks.positions).into_vec();
        positions.reserve_exact(1);
        positions.insert(index, self.position_at(time.as_f64()));
        self.marks.positions = positions.into();
        self.beats.iter_mut().rev().take_while(|beat| **beat >= index).for_each(|beat| *beat += 1);
    }

    /// Which beat has the name and joint of `marker`, or failing that its name.
    pub fn beat_like(&self, markers: &[Marker], marker: &Marker) -> Option<usize> {
        let named =
            || self.beats.iter().enumerate().filter(|(_, at)| markers[**at].id == marker.id);
        let same_joint = named().find(|(_, at)| markers[**at].joint == marker.joint);
        same_joint.or_else(|| named().next()).map(|(beat, _)| beat)
    }

    /// The position in lap 0 of the beat that [`Self::beat_like`] found.
    pub fn beat_position(&self, beat: usize) -> f64 {
        beat as f64 - self.first_beat as f64
    }

    /// The index of the marker at a whole-number position, if there are beats.
    pub fn beat_marker(&self, position: f64) -> Option<usize> {
        let beat = (position as i64).wrapping_add(self.first_beat as i64);
        Some(self.beats[beat.checked_rem_euclid(self.beats.len() as i64)? as usize])
    }

    pub fn is_beat(&self, marker: usize) -> bool {
        self.beats.binary_search(&marker).is_ok()
    }

    /// The position in lap 0 of a time, which is clamped to the clip.
    #[inline]
    pub fn position_at(&self, seconds: f64) -> f64 {
        let inner = &self.knots[1..self.knots.len() - 1];
        let index = inner.partition_point(|(_, time)| *time <= seconds);
        let ((from, start), (to, end)) = (self.knots[index], self.knots[index + 1]);
        let along = ((seconds - start) / (end - start).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        snap(from + (to - from) * along)
    }

    /// The lap that a position is in, and the clip's time there.
    #[inline(always)]
    pub fn time_at(&self, position: f64, looping: bool) -> (f64, f64) {
        let lap = if looping { self.marks.lap(position) } else { 0.0 };
        let position = position - lap * self.marks.period;
        let [(from, start), (to, end)] = self.span(|knot| knot <= position);
        (lap, start + (end - start) * per(position - from, to - from).clamp(0.0, 1.0))
    }

    /// The clip's seconds for each unit of position, setting off from `position`.
    #[inline(always)]
    pub fn pace(&self, position: f64, forward: bool, looping: bool) -> f64 {
        let mut position = position;
        if looping && self.knots.len() > 2 {
            position -= self.marks.lap(position) * self.marks.period;
            if !forward && position <= self.marks.start {
                position += self.marks.period;
            }
        }
        let [(from, start), (to, end)] = self.span(|at| at < position || forward && at == position);
        per(end - start, to - from)
    }

    /// The most units of position that a second of the clip covers anywhere.
    pub fn fastest(&self) -> f64 {
        let rates =
            self.knots.windows(2).map(|ends| (ends[1].0 - ends[0].0) / (ends[1].1 - ends[0].1));
        rates.fold(0.0, f64::max)
    }

    #[inline(always)]
    fn span(&self, passed: impl Fn(f64) -> bool) -> [(f64, f64); 2] {
        if let [start, end] = *self.knots {
            return [start, end];
        }
        let index = count_while(&self.knots[1..self.knots.len() - 1], |(knot, _)| passed(*knot));
        [self.knots[index], self.knots[index + 1]]
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.knots) + size_of_val(&*self.beats) + size_of_val(&*self.marks.positions)
    }
}
