//! Sources that start as others end.

use super::chain::{Chain, Links};
use super::cue::Late;
use super::id::SourceId;
use super::scene::Scene;
use super::source::Source;
use crate::audio::buses::clock::{BusTime, NEVER, bounded};
use crate::id::RawId;

#[derive(Clone, Copy, Debug, Default)]
struct Place {
    /// The source that it follows, for as long as that one lasts.
    before: Option<u32>,
    followers: Chain,
    /// Something has changed that may move its start.
    stale: bool,
    /// It is on the list of those that follow a source on another bus.
    crossing: bool,
}

/// Where a queued source should start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    /// At this time on its bus's clock, or [`NEVER`] while that cannot be known. The overshoot
    /// is what a bus's time is too coarse to say.
    At { begin: BusTime, overshoot: i128 },
    /// What it followed has gone.
    Now,
}

#[derive(Debug, Default)]
pub(super) struct Queues {
    places: Vec<Place>,
    siblings: Links,
    /// The next to be looked at is last.
    stale: Vec<RawId>,
    is_sorted: bool,
    crossing: Vec<RawId>,
    /// Each follows a reserved id, which may yet be played before the update.
    unresolved: Vec<(RawId, SourceId)>,
}

impl Queues {
    pub fn add(&mut self, scene: &Scene, index: usize, before: SourceId) {
        self.fit(index);
        match scene.find(before).filter(|&before| before != index) {
            Some(before) => self.link(scene, index, before),
            None => self.unresolved.push((scene.raw_id(index), before)),
        }
        self.mark(scene, index);
    }

    fn fit(&mut self, index: usize) {
        self.places.resize(self.places.len().max(index + 1), Place::default());
    }

    fn link(&mut self, scene: &Scene, index: usize, before: usize) {
        self.fit(before);
        self.siblings.push(&mut self.places[before].followers, index);
        let place = &mut self.places[index];
        place.before = Some(before as u32);
        let crosses = scene.emitters[index].bus != scene.emitters[before].bus;
        if crosses && !std::mem::replace(&mut place.crossing, true) {
            if self.crossing.len() == self.crossing.capacity() {
                self.crossing.retain(|&id| scene.live(id).is_some());
                self.crossing.reserve(self.crossing.len());
            }
            self.crossing.push(scene.raw_id(index));
        }
    }

    /// Takes a source that is ending out of its queue. Its followers move up.
    pub fn remove(&mut self, scene: &Scene, index: usize) {
        let Some(place) = self.places.get_mut(index) else { return };
        let Place { before, mut followers, .. } = std::mem::take(place);
        let before = before.map(|before| before as usize);
        if let Some(before) = before {
            self.siblings.remove(&mut self.places[before].followers, index);
        }
        while let Some(follower) = followers.first() {
            self.siblings.remove(&mut followers, follower);
            self.places[follower].before = None;
            before.into_iter().for_each(|before| self.link(scene, follower, before));
            self.mark(scene, follower);
        }
    }

    /// Notes that a source has changed.
    #[inline]
    pub fn touch(&mut self, scene: &Scene, index: usize) {
        if self.places.get(index).is_some_and(|place| {
            !place.stale && (place.before.is_some() || place.followers.first().is_some())
        }) {
            self.mark(scene, index);
        }
    }

    /// Notes that a bus's clock has been set. Only joins from one bus to another can move.
    pub fn clock_was_set(&mut self, scene: &Scene) {
        self.crossing.retain(|&id| scene.live(id).is_some());
        for place in 0..self.crossing.len() {
            self.touch(scene, self.crossing[place].index as usize);
        }
    }

    fn mark(&mut self, scene: &Scene, index: usize) {
        if !std::mem::replace(&mut self.places[index].stale, true) {
            self.stale.push(scene.raw_id(index));
            self.is_sorted = false;
        }
    }

    fn resolve(&mut self, scene: &Scene) {
        while let Some((id, before)) = self.unresolved.pop() {
            let Some((index, before)) = scene.live(id).zip(scene.find(before)) else { continue };
            let mut earlier = std::iter::successors(Some(before), |&at| {
                Some(self.places.get(at)?.before? as usize)
            });
            if earlier.all(|at| at != index) {
                self.link(scene, index, before);
            }
        }
    }

    /// A source to look at. Give it back to [`done`](Self::done).
    pub fn next(&mut self, scene: &Scene) -> Option<usize> {
        self.resolve(scene);
        if !std::mem::replace(&mut self.is_sorted, true) {
            // A queue is walked once, from its head, however many of its sources have changed.
            self.stale.sort_unstable_by_key(|id| !scene.emitters[id.index as usize].order);
        }
        std::iter::from_fn(|| self.stale.pop())
            .filter_map(|id| scene.live(id))
            .find(|&index| self.places[index].stale)
    }

    pub fn done(&mut self, scene: &Scene, index: usize, now: i64) {
        self.places[index].stale = false;
        for follower in self.siblings.iter(self.places[index].followers) {
            // One that is to stop before its turn is known passes on the end of the one before it.
            if self.join(scene, follower, now).is_some() || drops_out(&scene.sources[follower]) {
                self.places[follower].stale = true;
                self.stale.push(scene.raw_id(follower));
            }
        }
    }

    /// Where a source should start, if it has not begun and that is not where it is set to.
    pub fn join(&self, scene: &Scene, index: usize, now: i64) -> Option<Join> {
        let (source, clock) = (&scene.sources[index], scene.clock(index));
        let (begin, time) = (source.timeline.begin(), clock.at(now));
        let has_begun = begin < source.timeline.own(time) || source.admitted_at.is_some();
        if !source.queued || has_begun {
            return None;
        }
        let Some(before) = self.places[index].before else {
            return source.timeline.is_pending(time).then_some(Join::Now);
        };
        // A paused source keeps its place in the queue, and is timed when it goes on.
        let end = self.end_for(scene, before as usize, index, now).filter(|_| !source.paused);
        let wanted = end.map_or(NEVER, |end| match source.late {
            Late::KeepTime => end.max(time) - source.lead,
            Late::FromStart => (end - source.lead).max(time),
        });
        let before = &scene.sources[before as usize];
        (wanted != begin).then(|| Join::At {
            begin: wanted,
            overshoot: match !before.leads() && before.natural_end() == Some(wanted) {
                true => before.timeline.overshoot(before.route.len(), wanted),
                false => 0,
            },
        })
    }

    /// When a follower's turn comes, on the clock of its own bus.
    fn end_for(&self, scene: &Scene, before: usize, follower: usize, now: i64) -> Option<BusTime> {
        let (mut before, mut turn) = (before, -NEVER);
        loop {
            let (source, clock) = (&scene.sources[before], scene.clock(before));
            let mut end = source.end(clock)?;
            // One that ends before its turn still waits for that turn.
            if source.queued && !drops_out(source) && source.timeline.is_pending(clock.at(now)) {
                end = end.max(source.timeline.begin() + source.lead);
            }
            turn = turn.max(on_clock_of(scene, follower, before, end)?);
            match self.places[before].before.filter(|_| drops_out(source)) {
                Some(earlier) => before = earlier as usize,
                None => return Some(turn),
            }
        }
    }
}

/// Whether a source has a stop, but no start yet.
fn drops_out(source: &Source) -> bool {
    source.timeline.begin() == NEVER && source.stop_time().is_some()
}

/// Carries a time from the clock of one source's bus to that of another's.
fn on_clock_of(scene: &Scene, to: usize, from: usize, time: BusTime) -> Option<BusTime> {
    let (old, new) = (scene.clock(from), scene.clock(to));
    if scene.emitters[from].bus == scene.emitters[to].bus {
        return Some(time);
    }
    if old.is_paused() || new.is_paused() {
        return None;
    }
    let frame = old.reaches(time);
    let past = i128::from(old.at(frame) - time) * i128::from(new.target());
    Some(new.at(frame) - bounded(past / i128::from(old.target())))
}
