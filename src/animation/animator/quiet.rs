//! A quick proof that no marker is near, which spares a steered character being run ahead.
//!
//! It only ever errs toward saying that one may be.

use super::gait::MOST_HASTE;
use super::state::{Entry, Params, State};
use crate::animation::controller::{Condition, Controller, ParamKind};
use crate::animation::curve::Wrap;
use crate::time::TICKS_PER_SECOND;

const LONGEST_QUIET_S: f64 = 3_600.0;

impl State {
    /// Whether it is already known that no marker is crossed up to a tick.
    #[inline]
    pub fn is_known_quiet(&self, until: i64) -> bool {
        until < self.due || until <= self.quiet_until && self.clock < self.due
    }

    /// A tick up to which no marker is crossed, if the game changes nothing but blends' weights.
    pub fn find_quiet(&self, controller: &Controller) -> i64 {
        let (params, mut seconds) = (self.params(&controller.graph), LONGEST_QUIET_S);
        if !self.acts().montages.is_empty() {
            seconds = 0.0;
        }
        let may_hold =
            |it: &Condition| it.param().is_none_or(|at| it.holds_between(ends(params, at)));
        for layer in self.awake_layers() {
            let entries = self.layers[layer].entries();
            let state = entries.first().and_then(Entry::state);
            if params.graph.has_routes(layer, state) {
                params.graph.each_route(layer, state, |_, route| {
                    if route.ways.iter().any(|way| way.iter().all(may_hold)) {
                        seconds = 0.0;
                    }
                });
            }
            for entry in entries {
                seconds = seconds.min(quiet_seconds(entry, controller, params));
            }
        }
        // A little less, for rounding.
        self.clock + (seconds * (0.999 * TICKS_PER_SECOND as f64)) as i64 - 4
    }
}

/// What a parameter is, and what it will come to.
#[inline]
fn ends(params: Params<'_>, index: usize) -> [f64; 2] {
    let expires = params.graph.params[index].kind == ParamKind::Trigger;
    [params.get(index), if expires { 0.0 } else { params.states[index].target }]
}

#[inline]
fn quiet_seconds(entry: &Entry, controller: &Controller, params: Params<'_>) -> f64 {
    let (source, playhead) = (entry.source(controller), &entry.playhead);
    if source.parts().all(|part| part.clip.markers.is_empty()) {
        return f64::INFINITY;
    }
    // These may stand on a marker, go at another's rate, or turn round.
    if playhead.fresh || entry.locked || playhead.wrap == Wrap::PingPong || playhead.turns > 0 {
        return 0.0;
    }
    let plan = entry.state().map(|state| &params.graph.states[state]);
    let haste = plan.and_then(|plan| plan.match_speed).map_or(1.0, |_| MOST_HASTE);
    let speed = entry.speed * haste * plan.map_or(1.0, |plan| plan.speed.into());
    let [now, later] = plan.and_then(|plan| plan.speed_by).map_or([1.0; 2], |by| ends(params, by));
    let (now, later) = (now * speed, later * speed);
    // It keeps the rate that it has until it is next aimed.
    let present = playhead.per_tick * TICKS_PER_SECOND as f64;
    let forward = now.min(later).min(present) >= 0.0;
    if !forward && now.max(later).max(present) > 0.0 {
        return 0.0;
    }
    let (at, mut fastest, mut room) = (playhead.at(params.clock), 0.0_f64, f64::INFINITY);
    for part in source.parts() {
        let moves = part.clip.duration.ticks() > 0;
        fastest = fastest.max(if moves { part.timing.fastest() * part.speed } else { 0.0 });
        let marker = part.timing.marks.next(playhead.passed, forward, playhead.looping());
        room = room.min(if forward { marker - at } else { at - marker });
    }
    (room / present.abs().max(fastest * now.abs().max(later.abs()))).max(0.0)
}
