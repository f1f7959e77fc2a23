//! Wakes each source when it ends, loops or comes due.

use std::cmp::Reverse;

use super::Sources;
use crate::audio::{AudioEvent, EndReason};

const MAX_LOOP_EVENTS: i64 = 64;

impl Sources {
    /// Raises the ends and loops that the mixer has passed.
    pub fn fire_timers(&mut self, now: i64) {
        while let Some(&Reverse((wake, index))) =
            self.timers.peek().filter(|timer| timer.0.0 <= now)
        {
            self.timers.pop();
            let index = index as usize;
            if self.ids.id_at(index).is_none() || self.all[index].timer != wake {
                continue;
            }
            self.all[index].timer = i64::MAX;
            let source = &self.all[index];
            let finished = source.natural_end().map(|frame| (frame, EndReason::Finished));
            let stopped = source.stop_frame().map(|frame| (frame, EndReason::Stopped));
            let end = finished
                .into_iter()
                .chain(stopped)
                .min_by_key(|end| end.0)
                .filter(|end| end.0 <= now);
            self.tell_loops(index, end.map_or(now, |end| end.0));
            match end {
                Some((frame, reason)) => self.end(index, reason, frame),
                None => self.refile(index, now),
            }
        }
        if self.timers.len() > 2 * self.len() + 256 {
            let is_set = |wake, index: usize| {
                self.ids.id_at(index).is_some() && self.all[index].timer == wake
            };
            self.timers.retain(|&Reverse((wake, index))| is_set(wake, index as usize));
        }
    }

    fn tell_loops(&mut self, index: usize, until: i64) {
        let source = &mut self.all[index];
        let Some(told) = source.loops_told else { return };
        let wraps = source.route.wraps(source.unrolled(until)).max(told);
        for frame in (told.max(wraps - MAX_LOOP_EVENTS) + 1..=wraps)
            .filter_map(|wrap| source.route.wrap_frame(wrap))
        {
            let time = self.format.time_at(source.timing.playhead.reaches(frame));
            self.events.push(AudioEvent::Looped { source: source.id, tag: source.tag, time });
        }
        source.loops_told = Some(wraps);
    }
}
