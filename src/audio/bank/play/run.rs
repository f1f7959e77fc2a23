//! The state of one event that is playing.

use std::sync::Arc;

use glam::Vec3;

use super::score::Score;
use crate::audio::bank::parameters::Overrides;
use crate::audio::bank::plan::{Event, Note, SEED_DEPTHS};
use crate::audio::buses::clock::BusTime;
use crate::audio::{BankId, BusId, SourceId};

/// What a bank's numbers stand for in one mixer.
#[derive(Debug, Default)]
pub(in crate::audio::bank) struct Binding {
    pub bank: BankId,
    pub buses: Vec<BusId>,
    pub parameters: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(in crate::audio::bank) struct Script {
    pub event: Arc<Event>,
    pub binding: Arc<Binding>,
}

/// The task that started something, and in which of its turns. The root's is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Owner {
    pub task: u32,
    pub turn: u32,
}

/// Owns a piece of music's segments and stingers.
pub(super) const CONDUCTOR: u32 = u32::MAX;

/// How a node is to be started.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entrance {
    pub start: BusTime,
    /// It follows a sound, which may end between two samples. Any other start is rounded to one as
    /// late as it can be, so that a grid does not drift.
    pub is_join: bool,
    /// When a fade in begins, and how long it takes.
    pub rise: Option<(BusTime, BusTime)>,
    pub displacement: Option<Vec3>,
    pub seeds: [u64; SEED_DEPTHS],
    pub owner: Owner,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub id: SourceId,
    pub node: usize,
    pub start: BusTime,
    pub seeds: [u64; SEED_DEPTHS],
    pub owner: Owner,
    pub loops: bool,
    /// When what follows it may start, as last known.
    pub end: Option<BusTime>,
    /// That time was set by letting it go, and stands.
    pub is_cut: bool,
}

/// A container that starts its children one turn after another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub serial: u32,
    pub node: usize,
    pub entrance: Entrance,
    /// How many turns it has started.
    pub turns: u32,
    /// When the next starts, once that is known.
    pub next: Option<BusTime>,
    /// The end of all that is over of the last turn.
    pub reached: BusTime,
    /// A switch's child.
    pub case: Option<usize>,
    pub is_over: bool,
}

#[derive(Debug, Default)]
pub(in crate::audio::bank) struct Run {
    pub leader: SourceId,
    pub emitter: Option<u64>,
    pub weight: f32,
    pub seed: u64,
    pub overrides: Overrides,
    /// The update in which it was last looked at.
    pub seen_in: u64,
    pub(super) parts: Vec<Part>,
    /// A task comes after the one that started it.
    pub(super) tasks: Vec<Task>,
    /// Turns that are planned and have not begun.
    pub(super) coming: Vec<(Owner, BusTime)>,
    pub(super) notes: Vec<(BusTime, Owner, Note)>,
    pub(super) score: Option<Box<Score>>,
    pub(super) serials: u32,
    /// The parameters' revision that its parts were last voiced by.
    pub(super) steered_by: u64,
    /// Nothing starts before this. What should have is joined part of the way through.
    pub(super) from: Option<(BusTime, BusTime)>,
    pub(super) released_at: Option<BusTime>,
}

impl Run {
    /// Empties it for another event, and keeps its memory.
    pub fn clear(&mut self) {
        self.overrides.clear();
        self.forget_plans();
        (self.score, self.serials, self.from, self.released_at) = (None, 0, None, None);
    }

    pub(super) fn forget_plans(&mut self) {
        self.parts.clear();
        self.tasks.clear();
        self.coming.clear();
        self.notes.clear();
    }

    /// Whether it must be looked at in each update even if nobody hears it. One that goes on for
    /// ever can catch up when somebody does.
    pub fn stays_awake(&self, event: &Event) -> bool {
        let must_end = !event.nodes[0].is_endless || self.released_at.is_some();
        self.score.is_some()
            || !self.notes.is_empty()
            || (must_end || event.has_notes) && !self.tasks.is_empty()
    }

    /// Whether anything about it can change while it is heard.
    pub fn is_lively(&self, event: &Event) -> bool {
        event.is_steered || !self.tasks.is_empty()
    }

    pub(super) fn task(&self, serial: u32) -> Option<usize> {
        self.tasks.binary_search_by_key(&serial, |task| task.serial).ok()
    }

    /// Whether something was started, at any remove, by one of a task's turns.
    pub(super) fn is_under(&self, owner: Owner, task: u32, turns: &std::ops::Range<u32>) -> bool {
        let outer = |it: &Owner| Some(self.tasks[self.task(it.task)?].entrance.owner);
        std::iter::successors(Some(owner), outer)
            .any(|it| it.task == task && turns.contains(&it.turn))
    }

    /// Notes that something that a task started is over at a time.
    pub(super) fn reach(&mut self, owner: Owner, time: BusTime) {
        if let Some(task) = self.task(owner.task).map(|it| &mut self.tasks[it])
            && task.turns == owner.turn + 1
        {
            task.reached = task.reached.max(time);
        }
    }
}
