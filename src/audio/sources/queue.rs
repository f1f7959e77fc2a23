//! Sources that start as others end.

use super::Sources;
use crate::audio::mixer::kernels::Resampler;
use crate::audio::mixer::playhead::{FRACTION_BITS, Playhead, UNIT_STEP};
use crate::audio::mixer::protocol::Timing;

impl Sources {
    /// Times each queued source to begin where the one before it ends.
    pub(super) fn follow_queues(&mut self, now: i64) {
        let mut queued = std::mem::take(&mut self.queued);
        queued.retain(|&(id, before)| {
            let Some(index) = self.ids.index(id) else { return false };
            let before = self.find(before);
            let source = &self.all[index];
            if !source.awaiting && source.timing.playhead.anchor <= source.local(now) {
                return false;
            }
            let (was, join) =
                (source.timing, before.map_or(Some((now, 0)), |before| self.join(before, now)));
            let source = &mut self.all[index];
            // A paused source keeps its place in the queue, and is timed when it goes on.
            source.awaiting = join.is_none() || source.paused;
            if let Some((frame, overshoot)) = join.filter(|_| !source.awaiting) {
                let step = was.playhead.target();
                let whole =
                    i128::from(was.playhead.frame_at(was.playhead.anchor).max(0)) << FRACTION_BITS;
                let position = whole
                    + ((i128::from(overshoot) * i128::from(step)) >> FRACTION_BITS)
                        .min(UNIT_STEP as i128 - 1);
                // The two resamplers ring across the join, and sum to what one would have made.
                let ringing = if before.is_some() {
                    (Resampler::reach(step) << FRACTION_BITS) / step
                } else {
                    0
                };
                let begin =
                    (frame - ringing.min(4_096)).max(now.min(was.begin.max(source.local(now))));
                let timing = Timing { begin, playhead: Playhead::new(frame, position, step) };
                if timing.playhead != was.playhead || source.halted_at.is_some() {
                    source.volume.start += frame - was.playhead.anchor;
                    *source.timing_mut() = Timing { begin: begin.max(now), ..timing };
                    (source.halted_at, source.untold.timing) = (None, true);
                }
            }
            self.refile(index, now);
            before.is_some() || self.all[index].awaiting
        });
        self.queued = queued;
    }

    /// The first frame after a source's end, and how far past the end that is, as a fixed-point
    /// share of a frame.
    pub fn join(&self, index: usize, now: i64) -> Option<(i64, i64)> {
        // One that is about to start is timed from now.
        let starting = self.all[index].cued && !self.is_held(index) && !self.all[index].loading;
        let mut source = self.all[index].clone();
        if starting {
            source.resume(now);
        }
        let natural = source.natural_end().map(|frame| {
            let motion = source.timing.playhead.motion(frame);
            let past = motion.position - (i128::from(source.route.len()) << FRACTION_BITS);
            (
                frame,
                ((past << FRACTION_BITS) / i128::from(motion.step)).clamp(0, UNIT_STEP.into())
                    as i64,
            )
        });
        natural.into_iter().chain(source.stop_frame().map(|frame| (frame, 0))).min()
    }
}
