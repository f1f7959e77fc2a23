//! A position that moves at a steady rate from one stop to the next.
//!
//! Nothing is summed frame by frame. The position is a straight line through the clock, redrawn
//! only at a stop: a marker, a clip's end or a change of rate. So the result does not depend on how
//! time is cut, and a frame with no stop in it costs one comparison.

use super::Marks;
use crate::animation::cpu::{floor, per};
use crate::time::TICKS_PER_SECOND;

/// What playback does at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// Holds the last pose, and reports that it has finished.
    Once,
    /// Starts again.
    #[default]
    Loop,
    /// Turns round and plays the other way.
    PingPong,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Playhead {
    /// The position at the tick `anchor`.
    pub position: f64,
    pub per_tick: f64,
    pub anchor: i64,
    pub start: f64,
    pub period: f64,
    pub wrap: Wrap,
    /// Whether marks at the very position have yet to fire, as when playback has just begun.
    pub fresh: bool,
    pub finished: bool,
    /// How often a ping-pong has turned round.
    pub turns: u32,
    /// The tick nearest the next stop.
    pub due: i64,
    pub stop: f64,
    /// How far marks have fired. At a stop this is the stop exactly, where `position` is up to half
    /// a tick away, which keeps rounding from adding up.
    pub passed: f64,
}

impl Playhead {
    pub fn new(start: f64, period: f64, wrap: Wrap, position: f64, clock: i64) -> Self {
        let mut playhead = Self { start, period, wrap, ..Self::default() };
        playhead.jump(position, clock);
        Self { fresh: true, ..playhead }
    }

    #[inline]
    pub fn looping(&self) -> bool {
        self.wrap == Wrap::Loop
    }

    #[inline]
    pub fn at(&self, clock: i64) -> f64 {
        self.within(self.unclamped(clock))
    }

    #[inline]
    fn unclamped(&self, clock: i64) -> f64 {
        self.position + self.per_tick * clock.wrapping_sub(self.anchor) as f64
    }

    /// The nearest position that the playhead can have.
    #[inline]
    pub fn within(&self, position: f64) -> f64 {
        match self.looping() {
            true => position,
            false => position.max(self.start).min(self.start + self.period),
        }
    }

    /// Moves without crossing anything, and stands still until aimed again.
    #[inline]
    pub fn jump(&mut self, position: f64, clock: i64) {
        self.position = self.within(position);
        (self.passed, self.anchor, self.fresh) = (self.position, clock, false);
        self.hold();
    }

    pub fn hold(&mut self) {
        (self.per_tick, self.due) = (0.0, i64::MAX);
    }

    /// Brings the anchor to `clock`, which is not past `due`. True if that reaches the stop.
    pub fn catch_up(&mut self, clock: i64) -> bool {
        (self.position, self.anchor) = (self.unclamped(clock), clock);
        let arrived = clock >= self.due;
        if arrived {
            (self.passed, self.due) = (self.stop, i64::MAX);
        } else if (self.position - self.passed) * self.per_tick > 0.0 {
            self.passed = self.position;
        }
        arrived
    }

    /// Calls `fire` with the lap and index of each of `marks` that the playhead stands on.
    pub fn crossing(&self, marks: &Marks, mut fire: impl FnMut(i64, usize)) {
        if marks.positions.is_empty() {
            return;
        }
        // Starting on the seam crosses only the side that is about to play.
        let first_lap = match self.passed == marks.start + marks.period {
            true => 0,
            false => marks.lap(self.passed) as i64,
        };
        let here = marks.at(self.passed, self.looping());
        let here = here.filter(|(lap, _)| !self.fresh || *lap == first_lap);
        match self.per_tick < 0.0 {
            true => here.rev().for_each(|(lap, index)| fire(lap, index)),
            false => here.for_each(|(lap, index)| fire(lap, index)),
        }
    }

    /// Deals with being at an end. Gives the signed speed from here on, and whether playback has
    /// just finished. A clip with no length is `instant`.
    #[inline]
    pub fn steer(&mut self, speed: f64, instant: bool) -> (f64, bool) {
        let speed = if self.turns % 2 == 1 { -speed } else { speed };
        let at_end = instant
            || speed > 0.0 && self.passed >= self.start + self.period
            || speed < 0.0 && self.passed <= self.start;
        self.fresh = false;
        match self.wrap {
            Wrap::Once if at_end => {
                self.position = self.passed;
                (0.0, !std::mem::replace(&mut self.finished, true))
            }
            _ if instant => (0.0, false),
            Wrap::PingPong if at_end => {
                self.turns = self.turns.wrapping_add(1);
                self.position = 2.0 * self.passed - self.position;
                (-speed, false)
            }
            _ => {
                self.finished &= speed == 0.0;
                (speed, false)
            }
        }
    }

    /// Sets off at a signed rate toward `stop`, or the end of the lap if that is nearer.
    #[inline]
    pub fn aim(&mut self, per_second: f64, stop: f64) {
        if per_second == 0.0 || !per_second.is_finite() {
            return self.hold();
        }
        let seam = self.next_repeat(self.start, per_second > 0.0);
        self.stop = if per_second > 0.0 { stop.min(seam) } else { stop.max(seam) };
        self.per_tick = per_second.clamp(-1e9, 1e9) / TICKS_PER_SECOND as f64;
        let ticks = (self.stop - self.position) / self.per_tick;
        self.due = self.anchor.saturating_add(((ticks + 0.5) as i64).max(0));
    }

    /// The nearest position ahead that is a whole number of laps from `position`.
    #[inline]
    pub fn next_repeat(&self, position: f64, forward: bool) -> f64 {
        let laps = per(self.passed - position, self.period);
        let laps = if forward { floor(laps) + 1.0 } else { -floor(-laps) - 1.0 };
        let repeat = position + laps * self.period;
        match repeat == self.passed {
            true => position + (laps + if forward { 1.0 } else { -1.0 }) * self.period,
            false => repeat,
        }
    }

    /// Whether the playhead stands a whole number of laps from `position`.
    pub fn is_on_repeat(&self, position: f64) -> bool {
        position + ((self.passed - position) / self.period).round() * self.period == self.passed
    }

    /// Carries the share of the lap played over to a lap of another start and length.
    pub fn refit(&mut self, start: f64, period: f64, clock: i64) {
        if (start, period) != (self.start, self.period) {
            let (laps, fresh) = ((self.at(clock) - self.start) / self.period, self.fresh);
            (self.start, self.period) = (start, period);
            self.jump(start + laps * period, clock);
            self.fresh = fresh;
        }
    }

    /// Whether the numbers could have come from playback up to `clock`.
    pub fn is_sound(&self, clock: i64) -> bool {
        let numbers = [self.position, self.per_tick, self.start, self.period, self.passed];
        numbers.iter().all(|number| number.abs() < 1e30)
            && self.stop.is_finite()
            && self.period > 1e-12
            && (0..=clock).contains(&self.anchor)
            && self.due >= clock
    }
}
