//! The order in which a voice plays a sound's frames.
//!
//! A playhead only ever counts up, through *unrolled* frames: the sound with its loops written
//! out, and turned round if it plays in reverse. A route maps those to the sound's own frames.

use std::ops::Range;

/// Stands for a length or a count with no end. Small enough that sums of it do not overflow.
pub(crate) const ENDLESS: i64 = i64::MAX / 4;

/// Maps unrolled frames to a sound's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Route {
    frames: i64,
    /// The loop region, counted from the end that plays first.
    loop_start: i64,
    loop_len: i64,
    /// The unrolled frame at which the last pass of the region ends.
    loops_end: i64,
    reverse: bool,
}

/// Unrolled frames that lie side by side in the sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    /// The sound's frame that plays first, or `None` in the silence before and after the sound.
    /// In reverse, the rest of the run lies below it.
    pub frame: Option<i64>,
    /// At least 1.
    pub len: i64,
}

impl Route {
    /// Plays `region` of a sound `passes` times, then on to the end. Either count may be
    /// [`ENDLESS`]. A region that is empty or outside the sound means all of it.
    pub fn new(frames: i64, region: Range<i64>, passes: i64, reverse: bool) -> Self {
        let region = region.start.max(0)..region.end.min(frames);
        let region = if region.is_empty() { 0..frames } else { region };
        let loop_start = if reverse { frames - region.end } else { region.start };
        let loop_len = region.end - region.start;
        let loops_end =
            (loop_len.saturating_mul(passes.max(1)).min(ENDLESS) + loop_start).min(ENDLESS);
        Self { frames, loop_start, loop_len, loops_end, reverse }
    }

    /// Plays every frame once, forwards.
    pub fn once(frames: i64) -> Self {
        Self::new(frames, 0..frames, 1, false)
    }

    pub fn is_reverse(&self) -> bool {
        self.reverse
    }

    /// The number of unrolled frames, or [`ENDLESS`].
    pub fn len(&self) -> i64 {
        (self.loops_end + self.frames - self.loop_start - self.loop_len).min(ENDLESS)
    }

    /// The longest run that starts at an unrolled frame.
    #[inline]
    pub fn run(&self, unrolled: i64) -> Run {
        let loop_end = self.loop_start + self.loop_len;
        if unrolled < 0 {
            return Run { frame: None, len: -unrolled };
        }
        let last_pass = self.loops_end - self.loop_len;
        let (offset, end) = if unrolled >= last_pass {
            (self.loop_start + unrolled - last_pass, self.frames)
        } else if unrolled < loop_end {
            (unrolled, loop_end)
        } else {
            (self.loop_start + (unrolled - self.loop_start) % self.loop_len, loop_end)
        };
        if offset >= self.frames {
            return Run { frame: None, len: ENDLESS };
        }
        let frame = if self.reverse { self.frames - 1 - offset } else { offset };
        Run { frame: Some(frame), len: end - offset }
    }

    /// The first unrolled frame that plays a frame of the sound.
    pub fn unroll(&self, frame: i64) -> i64 {
        let offset = if self.reverse { self.frames - 1 - frame } else { frame };
        let loop_end = self.loop_start + self.loop_len;
        match offset >= loop_end && self.loops_end < ENDLESS {
            true => self.loops_end + offset - loop_end,
            false => offset,
        }
    }

    /// How many times the playhead has jumped back on its way to an unrolled frame.
    pub fn wraps(&self, unrolled: i64) -> i64 {
        (unrolled.min(self.loops_end - 1) - self.loop_start).max(0) / self.loop_len.max(1)
    }

    /// The unrolled frame that follows the playhead's `wrap`th jump back, if it makes so many.
    pub fn wrap_frame(&self, wrap: i64) -> Option<i64> {
        let frame = self.loop_len.saturating_mul(wrap).saturating_add(self.loop_start);
        (frame < self.loops_end).then_some(frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(route: Route, count: i64) -> Vec<i64> {
        let mut frames = Vec::new();
        while (frames.len() as i64) < count {
            let Run { frame: Some(first), len } = route.run(frames.len() as i64) else { break };
            frames.extend((0..len).map(|i| if route.is_reverse() { first - i } else { first + i }));
        }
        frames.truncate(count as usize);
        frames
    }

    #[test]
    fn a_region_repeats_and_then_plays_on() {
        assert_eq!(played(Route::new(5, 1..3, 3, false), 99), [0, 1, 2, 1, 2, 1, 2, 3, 4]);
        assert_eq!(played(Route::new(5, 1..3, 2, true), 99), [4, 3, 2, 1, 2, 1, 0]);
        assert_eq!(played(Route::new(5, 1..3, ENDLESS, false), 7), [0, 1, 2, 1, 2, 1, 2]);
        assert!(played(Route::once(0), 9).is_empty());
        assert_eq!(Route::new(5, 1..3, 3, false).len(), 9);
        assert_eq!(Route::new(5, 1..3, ENDLESS, false).len(), ENDLESS);
        assert_eq!(Route::once(ENDLESS).run(7).frame, Some(7));
    }
}
