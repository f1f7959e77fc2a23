//! Stepping and presenting the whole crowd.

use web_time::Instant;

use super::{Animation, Slot};
use crate::Seconds;
use crate::animation::animator::{Detail, Reach, Scratch};
use crate::animation::pose::{PoseEdits, SkinBuffer};
use crate::animation::steps::{HITCH, LONGEST_STEP};
use crate::stats::{self, Stage};

/// How many characters a thread takes at a time, and how often a budget is checked.
pub(super) const BATCH: usize = 32;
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
    pub edits: [PoseEdits; 8],
    counts: AnimationStats,
    /// How far along this frame's order the first batch past the budget was.
    first_late: Option<usize>,
    /// Whether someone's skin matrices did not fit.
    cut_skins: bool,
}

impl Lane {
    /// Counts a character, and decides whether it is posed on this frame.
    #[inline]
    fn takes(&mut self, slot: &mut Slot, turn: u32, late: bool) -> bool {
        let (detail, counts) = (slot.animator.detail, &mut self.counts);
        match detail.reach {
            Reach::Seen if detail == Detail::FULL => counts.full += 1,
            Reach::Seen => counts.reduced += 1,
            Reach::Heard => counts.heard += 1,
            Reach::Nothing => {
                counts.time_only += 1;
                return false;
            }
        }
        let due = detail.every == 1 || slot.overdue || turn.is_multiple_of(detail.every.into());
        let taken = due && !late || slot.stale || slot.animator.pose().edited;
        (slot.stale, slot.overdue) = (false, due && !taken);
        counts.deferred += usize::from(slot.overdue);
        taken
    }

    /// Poses those of a batch that are due. `turn` is the first one's.
    fn present(
        &mut self,
        slots: &mut [Slot],
        (turn, late): (u32, bool),
        ahead: i64,
        mut skins: Option<SkinBuffer<'_>>,
    ) {
        let mut due = 0_u64;
        for (at, slot) in slots.iter_mut().enumerate() {
            if slot.active && self.takes(slot, turn.wrapping_add(at as u32), late) {
                // Asked for all at once, the batch's misses of cache and page table overlap.
                slot.animator.warm();
                due |= 1 << at;
            }
        }
        self.counts.evaluated += due.count_ones() as usize;
        slots.get(due.trailing_zeros() as usize).inspect(|first| first.warm_pose());
        for at in 0..slots.len() {
            if due >> at & 1 == 1 {
                due &= due - 1;
                let next = &slots.get(due.trailing_zeros() as usize).unwrap_or(&slots[at]).animator;
                // So many hints at once lose some, so a layered character is asked for again.
                next.warm_upper_layers();
                let next = next.pose().upcoming(0);
                slots[at].animator.pose_ahead(ahead, &mut self.scratch, next);
            }
            if let Some(skins) = &mut skins {
                self.write_skins(&slots[at], skins.take(1));
            }
        }
    }

    #[inline]
    pub fn write_skins(&mut self, slot: &Slot, out: SkinBuffer<'_>) {
        if slot.is_seen() {
            self.cut_skins |= !slot.animator.pose().write_skins(self.scratch.level(), out);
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
        let known = self.events.len();
        self.swollen |= dt > HITCH;
        let least = if self.feels_the_world {
            LEAST_TO_PRESENT_IN_PARALLEL
        } else {
            LEAST_TO_STEP_IN_PARALLEL
        };
        let in_parallel = self.lanes.len() > 1 && self.slots.len() >= least;
        if in_parallel {
            self.workers.for_each(
                self.slots.chunks_mut(BATCH.max(least / 16)),
                &mut self.lanes,
                |slots, _| {
                    slots
                        .iter_mut()
                        .filter(|slot| slot.active)
                        .for_each(|slot| slot.animator.advance(dt));
                },
            );
        }
        for at in 0..self.slots.len() {
            let [slot, later @ ..] = &mut self.slots[at..] else { break };
            if !slot.active {
                continue;
            } else if !in_parallel && !slot.animator.advance_freely(dt) {
                // Where one character has a stop, as in a steered crowd, others often have.
                later.get(1).inspect(|later| later.animator.warm_for_step(dt.ticks()));
                slot.animator.advance(dt);
            }
            slot.animator.drain_events(&mut self.events);
            if self.events.len() > MAX_EVENTS {
                self.stats.dropped_events += self.events.drain(MAX_EVENTS..).len() as u64;
            }
        }
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.len() < MAX_EVENTS) {
            journal.extend(self.events.iter().skip(known).cloned());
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
        self.present_into(ahead.into(), None);
    }

    pub(super) fn threads_to_pose(&self) -> usize {
        if self.slots.len() < LEAST_TO_PRESENT_IN_PARALLEL { 1 } else { self.lanes.len() }
    }

    pub(super) fn count_cut_skins(&mut self, call: &'static str) {
        let cut = self.lanes.iter_mut().map(|lane| std::mem::take(&mut lane.cut_skins));
        self.rejections.valid(call, cut.filter(|cut| *cut).count() == 0);
    }

    pub(super) fn present_into(&mut self, ahead: Seconds, mut skins: Option<SkinBuffer<'_>>) {
        let (_span, started) = (stats::span(Stage::Pose), Instant::now());
        if !self.rejections.valid("present", ahead >= Seconds::ZERO) {
            return;
        }
        self.frame = self.frame.wrapping_add(1);
        let (frame, budget) = (self.frame, self.budget.map(Seconds::as_f64));
        let threads = self.threads_to_pose();
        let lanes = &mut self.lanes[..threads];
        lanes.iter_mut().for_each(|lane| (lane.counts, lane.first_late) = Default::default());

        // Those that the budget put off last time go first.
        let (batches, resume_at) = (self.slots.len().div_ceil(BATCH), self.resume_at);
        let (before, after) = self.slots.split_at_mut(resume_at * BATCH);
        let mut skins_before = skins.as_mut().map(|skins| skins.take(before.len()));
        let take = |skins: &mut Option<_>| skins.as_mut().map(|it| SkinBuffer::take(it, BATCH));
        let order = (after.chunks_mut(BATCH).map(|slots| (slots, take(&mut skins))))
            .chain(before.chunks_mut(BATCH).map(|slots| (slots, take(&mut skins_before))));
        self.workers.for_each(order.enumerate(), lanes, |(rank, (slots, skins)), lane| {
            let late =
                rank > 0 && budget.is_some_and(|most| started.elapsed().as_secs_f64() >= most);
            lane.first_late = lane.first_late.or(late.then_some(rank));
            let first = (resume_at + rank) % batches * BATCH;
            lane.present(slots, (frame.wrapping_add(first as u32), late), ahead.ticks(), skins);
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
        self.count_cut_skins("present_skins");
        crate::observer::notify(self, |animation| &mut animation.observer);
    }

    /// Whether any character has had feet, springs or warps, whose steps go by where it stands. If
    /// so, set [placements](crate::animation::Pose::set_placement) before each step, and not only before the present.
    pub fn steps_by_placement(&self) -> bool {
        self.feels_the_world
    }

    /// The [budget](Self::set_budget) for posing.
    pub fn budget(&self) -> Option<Seconds> {
        self.budget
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
