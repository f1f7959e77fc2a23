//! Stepping and presenting the whole crowd.

use web_time::Instant;

use super::{Animation, Slot};
use crate::Seconds;
use crate::animation::animator::{Detail, Reach, Scratch};
use crate::animation::steps::{HITCH, LONGEST_STEP};
use crate::stats::{self, Stage};

/// How many characters a thread takes at a time, and how often a budget is checked.
const BATCH: usize = 32;
/// Below these, waking a worker costs more than it saves.
const LEAST_TO_PRESENT_IN_PARALLEL: usize = 128;
const LEAST_TO_STEP_IN_PARALLEL: usize = 2048;
const MAX_EVENTS: usize = 1 << 20;

/// What the last frame cost, and how its characters were treated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AnimationStats {
    /// The time taken by the steps before the last present, or since if there have been any.
    pub step_time: Seconds,
    /// The time taken by the last present.
    pub present_time: Seconds,
    /// Live characters, enabled or not.
    pub characters: usize,
    /// Enabled characters at [`Detail::FULL`].
    pub full: usize,
    /// Those seen at a lower rate or with fewer joints.
    pub reduced: usize,
    /// Those heard but not seen.
    pub heard: usize,
    /// Those that only keep time.
    pub time_only: usize,
    /// How many poses were evaluated.
    pub evaluated: usize,
    /// How many were due, but were put off because the budget ran out.
    pub deferred: usize,
    /// Events lost since the start because nobody drained them.
    pub dropped_events: u64,
    presented: bool,
}

/// What one thread works with.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Lane {
    pub scratch: Scratch,
    counts: AnimationStats,
    /// How far along this frame's order the first batch past the budget was.
    first_late: Option<usize>,
}

impl Lane {
    #[inline]
    fn present(&mut self, slot: &mut Slot, turn: u32, late: bool, ahead: Seconds) {
        let (detail, counts) = (slot.animator.detail, &mut self.counts);
        match detail.reach {
            Reach::Seen if detail == Detail::FULL => counts.full += 1,
            Reach::Seen => counts.reduced += 1,
            Reach::Heard => counts.heard += 1,
            Reach::Nothing => return counts.time_only += 1,
        }
        let urgent = slot.stale || slot.animator.pose().edited;
        let due = detail.every == 1 || slot.overdue || turn.is_multiple_of(detail.every.into());
        if urgent || due && !late {
            slot.animator.evaluate_ahead(ahead, &mut self.scratch);
            (slot.stale, slot.overdue) = (false, false);
            counts.evaluated += 1;
        } else if due {
            slot.overdue = true;
            counts.deferred += 1;
        }
    }
}

impl Animation {
    /// Steps by `dt` and presents.
    pub fn update(&mut self, dt: impl Into<Seconds>) {
        self.step(dt);
        self.present(Seconds::ZERO);
    }

    /// Moves every enabled character on by `dt`, which is not negative: states, events and root
    /// motion, but no poses. [`Animator::advance`](super::Animator::advance) says what becomes of a
    /// very long step.
    pub fn step(&mut self, dt: impl Into<Seconds>) {
        let _span = stats::span(Stage::Advance);
        let (dt, started) = (dt.into().min(LONGEST_STEP), Instant::now());
        if !self.rejections.valid("step", dt >= Seconds::ZERO) {
            return;
        }
        self.now += dt;
        self.swollen |= dt > HITCH;
        let in_parallel = self.lanes.len() > 1 && self.slots.len() >= LEAST_TO_STEP_IN_PARALLEL;
        if in_parallel {
            self.workers.for_each(self.slots.chunks_mut(4 * BATCH), &mut self.lanes, |slots, _| {
                slots
                    .iter_mut()
                    .filter(|slot| slot.active)
                    .for_each(|slot| slot.animator.advance(dt));
            });
        }
        for slot in self.slots.iter_mut().filter(|slot| slot.active) {
            if !in_parallel {
                slot.animator.advance(dt);
            }
            slot.animator.drain_events(&mut self.events);
            if self.events.len() > MAX_EVENTS {
                self.stats.dropped_events += self.events.drain(MAX_EVENTS..).len() as u64;
            }
        }
        if std::mem::take(&mut self.stats.presented) {
            self.stats.step_time = Seconds::ZERO;
        }
        self.stats.step_time += Seconds::from(started.elapsed());
    }

    /// Evaluates the poses that are due, as they will be `ahead` of the last step.
    ///
    /// A fixed-step game passes the part of a step that is left over, and draws smoothly with no
    /// added delay. Others pass zero.
    pub fn present(&mut self, ahead: impl Into<Seconds>) {
        let _span = stats::span(Stage::Pose);
        let (ahead, started) = (ahead.into(), Instant::now());
        if !self.rejections.valid("present", ahead >= Seconds::ZERO) {
            return;
        }
        self.frame = self.frame.wrapping_add(1);
        let (frame, budget) = (self.frame, self.budget.map(Seconds::as_f64));
        let threads =
            if self.slots.len() < LEAST_TO_PRESENT_IN_PARALLEL { 1 } else { self.lanes.len() };
        let lanes = &mut self.lanes[..threads];
        lanes.iter_mut().for_each(|lane| (lane.counts, lane.first_late) = Default::default());

        // Those that the budget put off last time go first.
        let (batches, resume_at) = (self.slots.len().div_ceil(BATCH), self.resume_at);
        let (before, after) = self.slots.split_at_mut(resume_at * BATCH);
        let order = after.chunks_mut(BATCH).chain(before.chunks_mut(BATCH)).enumerate();
        self.workers.for_each(order, lanes, |(rank, slots), lane| {
            let late =
                rank > 0 && budget.is_some_and(|most| started.elapsed().as_secs_f64() >= most);
            lane.first_late = lane.first_late.or(late.then_some(rank));
            let first = (resume_at + rank) % batches * BATCH;
            // Asked for all at once, the batch's misses of cache and page table overlap.
            slots.iter().filter(|slot| slot.active).for_each(|slot| slot.animator.warm());
            for at in 0..slots.len() {
                // So many hints at once lose some, so a layered character is asked for again.
                slots.get(at + 1).inspect(|next| next.animator.warm_upper_layers());
                if slots[at].active {
                    lane.present(
                        &mut slots[at],
                        frame.wrapping_add((first + at) as u32),
                        late,
                        ahead,
                    );
                }
            }
        });
        let first_late = lanes.iter().filter_map(|lane| lane.first_late).min();
        self.resume_at = first_late.map_or(resume_at, |rank| (resume_at + rank) % batches);

        let total = |count: fn(&AnimationStats) -> usize| {
            lanes.iter().map(|lane| count(&lane.counts)).sum()
        };
        self.stats = AnimationStats {
            step_time: if self.stats.presented { Seconds::ZERO } else { self.stats.step_time },
            full: total(|counts| counts.full),
            reduced: total(|counts| counts.reduced),
            heard: total(|counts| counts.heard),
            time_only: total(|counts| counts.time_only),
            evaluated: total(|counts| counts.evaluated),
            deferred: total(|counts| counts.deferred),
            present_time: started.elapsed().into(),
            presented: true,
            ..self.stats
        };
    }

    /// Limits the real time that [`Self::present`] takes, or with `None` lifts the limit.
    ///
    /// Characters that miss out keep their pose and go first on the next frame. Those that are new,
    /// newly seen or edited never miss out. Which poses are fresh then depends on the machine, but
    /// time, events and root motion do not.
    pub fn set_budget(&mut self, budget: Option<Seconds>) {
        if self.rejections.valid("set_budget", budget.is_none_or(|most| most >= Seconds::ZERO)) {
            self.budget = budget;
        }
    }

    /// What the last frame cost.
    pub fn stats(&self) -> AnimationStats {
        AnimationStats { characters: self.ids.len(), ..self.stats }
    }
}
