//! Inertial switches as state: which clips a layer had, at what times and weights, on either side.

use super::program::{INSTANT, Op, Playback};
use super::state::{Bits, GRID, Paces, Params, State, Still};
use crate::animation::controller::Controller;
use crate::animation::pose::Moment;

/// The most that one layer keeps. Each is scaled by all the newer ones, so the oldest of so many
/// is too faint to miss.
const MAX_SWITCHES: usize = 32;

impl State {
    /// How long the switch that a layer has made on this very tick lasts.
    pub fn fresh_switch(&self, layer: usize) -> Option<i64> {
        self.stills_of(layer).last().filter(|last| last.start == self.clock).map(|last| last.ticks)
    }

    /// Notes what a layer is about to leave, whose playheads have been moving at `paces`.
    pub fn note_left(&mut self, controller: &Controller, layer: usize, ticks: i64, paces: &Paces) {
        // Of several switches on one tick, only what the first one left was ever seen.
        if self.fresh_switch(layer).is_none() {
            let mut switches = self.stills_of(layer).chunk_by(Still::is_of_same_switch);
            if let Some(&[oldest, ..]) = switches.nth_back(MAX_SWITCHES - 1) {
                self.forget_switches(oldest.layer, oldest.start);
            }
            self.note(controller, layer, ticks, paces, [Moment::Left, Moment::Earlier]);
        }
    }

    /// Notes what a layer has just switched to, in place of what was noted earlier on this tick.
    pub fn note_entered(&mut self, controller: &Controller, layer: usize, ticks: i64) {
        let switch = (self.layers[layer].key.hash, self.clock);
        self.stills.retain_mut(|still| {
            let is_fresh = (still.layer, still.start) == switch;
            still.ticks = if is_fresh { ticks } else { still.ticks };
            !is_fresh || still.moment < Moment::Entered
        });
        let paces = self.layers[layer].paces();
        self.note(controller, layer, ticks, &paces, [Moment::Entered, Moment::Later]);
    }

    fn note(
        &mut self,
        controller: &Controller,
        layer: usize,
        ticks: i64,
        paces: &Paces,
        moments: [Moment; 2],
    ) {
        let (mut stills, start) = (std::mem::take(&mut self.stills), self.clock);
        let (state, leaves) = (&self.layers[layer], moments[0] == Moment::Left);
        let instant = if leaves { -INSTANT } else { INSTANT };
        for (side, moment) in moments.into_iter().enumerate() {
            let clock = start + instant * side as i64;
            // The value that set a transition off has not been seen in the state that it leaves.
            let params = Params { clock, ..self.params(&controller.graph) };
            let param = |at| if leaves { params.before(at, start) } else { params.get(at) } as f32;
            // A fade that has just ended no longer has the entries that it faded from.
            let faded = if start < state.fade_end { clock } else { start };
            self.emit_at(controller, Bits(1 << layer), faded, &param, |op| {
                if let Op::Clip(clip @ Playback { in_layer: f32::MIN_POSITIVE.., .. }) = op {
                    let still = Still {
                        layer: state.key.hash,
                        start,
                        ticks,
                        moment,
                        clip: clip.part.clip.id.0,
                        seconds: times(&clip, start, paces[clip.age] * instant as f64)[side],
                        weight: clip.in_entry * clip.in_layer,
                    };
                    stills.insert(stills.partition_point(|it| it.order() <= still.order()), still);
                }
            });
        }
        self.stills = stills;
    }

    /// Drops the switches that the layer of a name made up to a tick.
    pub fn forget_switches(&mut self, layer: u64, until: i64) {
        self.stills.retain(|still| still.layer != layer || still.start > until);
    }

    /// Drops the switches that have died away, and gives the tick at which to do so again. That is on
    /// the grid, so that inertia has no effect on rates or events.
    pub fn expire_switches(&mut self) -> i64 {
        while let Some(&ended) = self.stills.iter().rfind(|still| still.end() <= self.clock) {
            self.forget_switches(ended.layer, ended.start);
        }
        let next = self.stills.iter().map(Still::end).min();
        next.map_or(i64::MAX, |end| (end / GRID + 1).saturating_mul(GRID))
    }
}

/// A clip's time at `clock`, and with its playhead moved a little. No seam or jump lies between
/// them, since that would be taken for a great speed.
fn times(clip: &Playback<'_>, clock: i64, moved: f64) -> [f32; 2] {
    let (playhead, part) = (&clip.entry.playhead, clip.part);
    let (lap, mut here) = clip.time_at(clock);
    let position = playhead.within(playhead.at(clock) + moved);
    let (other_lap, mut there) = part.timing.time_at(position, playhead.looping());
    if other_lap != lap {
        let length = part.clip.duration.as_f64();
        let edge = if other_lap > lap { length } else { 0.0 };
        match (here - edge).abs() < 1e-6 {
            true => here = length - edge,
            false => there = edge,
        }
    }
    let (here, there) = (here as f32, there as f32);
    [here, if part.clip.packed.jumps_between(here, there) { here } else { there }]
}
