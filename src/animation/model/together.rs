//! How the clips of a blend share one playhead.

use super::clip::Clip;
use super::timing::Timing;
use crate::animation::curve::Marks;

/// How the clips of a blend keep time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Together {
    /// At their synced markers where they have them, and otherwise by phase.
    Markers,
    /// At the same share of their lengths.
    Phase,
    /// Not at all: each runs at its own rate.
    Apart,
}

/// Timings for clips, each with a speed, that share a playhead. Also gives which one's lap the
/// playhead counts.
pub(crate) fn time_together(clips: &[(&Clip, f64)], together: Together) -> (Vec<Timing>, usize) {
    let length = |index: usize| clips[index].0.duration.as_f64() / clips[index].1;
    let longest = (0..clips.len()).max_by(|a, b| length(*a).total_cmp(&length(*b))).unwrap_or(0);
    let with_beats = (0..clips.len()).filter(|index| !clips[*index].0.timing.beats.is_empty());
    let leader = with_beats.min_by_key(|index| clips[*index].0.timing.beats.len());
    let leader = leader.filter(|_| together == Together::Markers);
    let timing = |(index, (clip, _)): (usize, &(&Clip, f64))| {
        let Some((leader, _)) = leader.map(|leader| clips[leader]) else {
            let apart = together == Together::Apart && length(index) > 0.0;
            let period = if apart { (length(index) / length(longest)).max(1e-6) } else { 1.0 };
            return Timing::even(clip.duration, &clip.markers, 0.0, period);
        };
        let first = &leader.markers[leader.timing.beats[0]];
        match clip.timing.beat_like(&clip.markers, first) {
            Some(beat) => Timing::on_beats(clip.duration, &clip.markers, beat),
            None => {
                let Marks { start, period, .. } = leader.timing.marks;
                Timing::even(clip.duration, &clip.markers, start, period)
            }
        }
    };
    (clips.iter().enumerate().map(timing).collect(), leader.unwrap_or(longest))
}
