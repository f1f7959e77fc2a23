//! A quick proof that no marker is near, which spares a steered character being run ahead.
//!
//! It only ever errs toward saying that one may be.

use super::state::{Entry, Params, State};
use crate::animation::controller::{Controller, ParamKind};
use crate::animation::curve::Wrap;
use crate::time::TICKS_PER_SECOND;

impl State {
    /// Whether it is certain that no marker is crossed up to a tick, if the game changes nothing.
    #[inline]
    pub fn is_quiet_until(&self, controller: &Controller, until: i64) -> bool {
        let params = self.params(&controller.graph);
        // A little more, for rounding.
        let seconds = (until - self.clock + 4) as f64 * (1.001 / TICKS_PER_SECOND as f64);
        self.awake_layers().all(|layer| {
            let (entries, mut may_leave) = (self.layers[layer].entries(), false);
            controller.graph.each_route(layer, entries.first().and_then(Entry::state), |_, route| {
                may_leave |= route.conditions.iter().all(|it| it.holds_between(ends(params, it.param)));
            });
            !may_leave && entries.iter().all(|entry| is_quiet(entry, controller, params, seconds))
        })
    }
}

/// What a parameter is, and what it will come to.
#[inline]
fn ends(params: Params<'_>, index: usize) -> [f64; 2] {
    let expires = params.graph.params[index].kind == ParamKind::Trigger;
    [params.get(index), if expires { 0.0 } else { params.states[index].target }]
}

#[inline]
fn is_quiet(entry: &Entry, controller: &Controller, params: Params<'_>, seconds: f64) -> bool {
    let (source, playhead) = (entry.source(controller), &entry.playhead);
    if source.parts().all(|part| part.clip.markers.is_empty()) {
        return true;
    }
    // These may stand on a marker, go at another's rate, or turn round.
    if playhead.fresh || entry.locked || playhead.wrap == Wrap::PingPong || playhead.turns > 0 {
        return false;
    }
    let plan = entry.state().map(|state| &params.graph.states[state]);
    let speed = entry.speed * plan.map_or(1.0, |plan| plan.speed.into());
    let [now, later] = plan.and_then(|plan| plan.speed_by).map_or([1.0; 2], |by| ends(params, by));
    let (now, later) = (now * speed, later * speed);
    // It keeps the rate that it has until it is next aimed.
    let present = playhead.per_tick * TICKS_PER_SECOND as f64;
    let forward = now.min(later).min(present) >= 0.0;
    if !forward && now.max(later).max(present) > 0.0 {
        return false;
    }
    let (at, mut fastest, mut room) = (playhead.at(params.clock), 0.0_f64, f64::INFINITY);
    for part in source.parts() {
        let moves = part.clip.duration.ticks() > 0;
        fastest = fastest.max(if moves { part.timing.fastest * part.speed } else { 0.0 });
        let marker = part.timing.marks.next(playhead.passed, forward, playhead.looping());
        room = room.min(if forward { marker - at } else { at - marker });
    }
    room > seconds * present.abs().max(fastest * now.abs().max(later.abs()))
}
