//! Ranges. At each stop, those that playback is in are compared with those that are open, and the
//! differences are the events. So whatever takes playback out of a range ends it, and only once.

use super::Animator;
use super::acts::{MAX_RANGES, OpenRange};
use super::event::{AnimationEvent, CharacterId, MarkerEvent, Occurrence};
use super::markers::{LEAST_WEIGHT, hides};
use super::state::{Bits, Entry, Params, State};
use super::step::Stepper;
use crate::animation::controller::{Controller, LayerId, Part};
use crate::animation::curve::Marker;
use crate::animation::model::ClipId;
use crate::{GameTime, Seconds};

/// Where an entry is, as far as the edges of ranges and sections go.
#[derive(Clone, Copy)]
pub(super) struct Course {
    /// A hair ahead, since a stop falls on the nearest tick.
    pub position: f64,
    exact: f64,
    per_tick: f64,
    clock: i64,
}

impl Course {
    pub fn of(entry: &Entry, params: Params<'_>) -> Self {
        let (playhead, clock) = (&entry.playhead, params.clock);
        let (exact, per_tick) = (playhead.at(clock), playhead.per_tick);
        let forward = match per_tick == 0.0 {
            true => (entry.speed(params) >= 0.0) == (playhead.turns % 2 == 0),
            false => per_tick > 0.0,
        };
        let hair = 0.6 * per_tick.abs() + 1e-8;
        Self { position: if forward { exact + hair } else { exact - hair }, exact, per_tick, clock }
    }

    /// The tick at which it gets to a position, or never.
    pub fn tick_at(&self, position: f64) -> i64 {
        match (position - self.position) * self.per_tick > 0.0 {
            true => self
                .clock
                .saturating_add((((position - self.exact) / self.per_tick + 0.5) as i64).max(1)),
            false => i64::MAX,
        }
    }
}

impl State {
    /// Visits the ranges that playback is in, and gives the tick at which it next meets an edge.
    /// Only the newest entry of a layer has any.
    fn survey_ranges(&self, controller: &Controller, mut visit: impl FnMut(OpenRange)) -> i64 {
        let (params, mut next) = (self.params(&controller.graph), i64::MAX);
        for layer in self.awake_layers() {
            let (state, entry) = (&self.layers[layer], &self.layers[layer].slots[0]);
            if !entry.source(controller).has_ranges() {
                continue;
            }
            let (course, looping) = (Course::of(entry, params), entry.playhead.looping());
            let montage = self.acts().montages.iter().find(|it| it.layer == state.key);
            entry.source(controller).each(&params.reader(), |part, share| {
                let marks = &part.timing.marks;
                let lap = if looping { marks.lap(course.position) * marks.period } else { 0.0 };
                for (index, range) in (0..).zip(&part.clip.ranges) {
                    let times = [range.time, range.end.unwrap_or_default()].map(Seconds::as_f64);
                    let [from, to] = times.map(|time| part.timing.position_at(time) + lap);
                    let other_lap =
                        if looping { marks.period.copysign(course.per_tick) } else { 0.0 };
                    let edges = [from, to, from + other_lap, to + other_lap];
                    next = edges.iter().fold(next, |next, edge| next.min(course.tick_at(*edge)));
                    if (from..to).contains(&course.position)
                        && share * state.weight >= LEAST_WEIGHT
                        && montage.is_none_or(|montage| times[0] < montage.end - 1e-6)
                        && !self.is_hidden(controller, layer, part, range)
                    {
                        visit(OpenRange {
                            layer: state.key,
                            entry: entry.serial,
                            marker: range.id,
                            joint: range.joint,
                            payload: range.payload,
                            clip: part.clip.id.0,
                            weight: (share * state.weight).min(1.0),
                            since: self.clock,
                            layer_index: layer as u8,
                            // Two clips of a blend may each begin one on the same tick.
                            index: index | (part.leaf as u32) << 21,
                            kept: false,
                        });
                    }
                }
            });
        }
        next
    }

    /// Whether a layer above has begun to play over most of a range's joint, as a montage does.
    fn is_hidden(
        &self,
        controller: &Controller,
        layer: usize,
        own: Part<'_>,
        range: &Marker,
    ) -> bool {
        let (graph, skeleton) = (&*controller.graph, controller.model.skeleton());
        let slot = range.joint.and_then(|joint| skeleton.slot(joint));
        Bits(self.awake >> layer >> 1).map(|offset| layer + 1 + offset).any(|above| {
            let (state, plan) = (&self.layers[above], &graph.layers[above]);
            let masked = plan.mask.as_ref().map_or(1.0, |mask| slot.map_or(0.0, |at| mask.at(at)));
            let leader = state.slots[0].source(controller).leader();
            plan.additive.is_none()
                && state.weight * masked > 0.5
                && leader.is_some_and(|above| hides(skeleton, above, own, range))
        })
    }
}

impl OpenRange {
    fn event(&self, character: CharacterId, tag: u64, time: i64) -> MarkerEvent {
        let Self { marker, joint, weight, payload, entry, index, .. } = *self;
        let (layer, count, index) = (self.layer_index, self.since, index | 1 << 31);
        MarkerEvent {
            character,
            tag,
            time: GameTime::at(Seconds::from_ticks(time)),
            marker,
            joint,
            weight,
            payload,
            layer: LayerId(self.layer),
            clip: ClipId(self.clip),
            occurrence: Occurrence { character, marker, layer, entry, count, index },
        }
    }
}

impl Stepper<'_> {
    /// Ends and begins ranges, and gives the tick at which to do so again.
    pub fn follow_ranges(&mut self) -> i64 {
        let (mut open, mut any_new) = (std::mem::take(&mut self.state.acts_mut().ranges), false);
        open.iter_mut().for_each(|range| range.kept = false);
        let next = self.state.survey_ranges(self.controller, |found| {
            match open.iter_mut().find(|range| range.is_like(&found)) {
                Some(range) => range.kept = true,
                None => any_new = true,
            }
        });
        self.state.acts_mut().ranges = open;
        self.end_ranges(|range| !range.kept);
        if any_new {
            self.begin_ranges();
        }
        next
    }

    fn begin_ranges(&mut self) {
        let mut open = std::mem::take(&mut self.state.acts_mut().ranges);
        let first = open.len();
        self.state.survey_ranges(self.controller, |found| {
            if open.len() < MAX_RANGES && !open.iter().any(|range| range.is_like(&found)) {
                open.push(found);
            }
        });
        for range in &open[first..] {
            let event = range.event(self.character, self.tag, self.state.game_time());
            self.raise(AnimationEvent::RangeBegan(event));
            let warp = self.controller.graph.warps.iter().find(|warp| warp.range == range.marker);
            self.missed +=
                u64::from(warp.is_some_and(|it| !self.state.acts().goals[it.goal].shown.on));
        }
        self.state.acts_mut().ranges = open;
    }

    pub fn end_ranges(&mut self, is_over: impl Fn(&OpenRange) -> bool) {
        while let Some(at) = self.state.acts().ranges.iter().position(&is_over) {
            let range = self.state.acts_mut().ranges.remove(at);
            let event = range.event(self.character, self.tag, self.state.game_time());
            self.raise(AnimationEvent::RangeEnded(event));
        }
    }
}

/// # Ranges
impl Animator {
    /// The ranges that have begun and not ended, each as its event but with the present time.
    ///
    /// A restore raises no events, so after loading a game this says which are open.
    pub fn open_ranges(&self) -> impl Iterator<Item = MarkerEvent> {
        self.state.acts().ranges.iter().map(|it| it.event(self.character, self.tag, self.state.now))
    }
}
