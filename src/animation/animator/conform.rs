//! Fitting a state to a controller that may have changed.

use super::acts::GoalState;
use super::event::Cause;
use super::state::{Entry, LayerState, NO_CLIP, Paces, ParamState, State};
use super::step::Stepper;
use super::transition::Handover;
use crate::animation::controller::{Controller, Graph, ParamKind};
use crate::animation::names::Key;

/// Reorders `items` to match `keys`, making those that are missing and dropping the rest.
fn line_up<T>(
    items: &mut Vec<T>,
    keys: impl ExactSizeIterator<Item = Key>,
    key_of: fn(&T) -> Key,
    make: impl Fn(usize) -> T,
) -> bool {
    let (count, mut changed) = (keys.len(), items.len() != keys.len());
    items.reserve_exact(count.saturating_sub(items.len()));
    for (index, key) in keys.enumerate() {
        let found = items[index..].iter().position(|item| key_of(item) == key);
        changed |= found != Some(0);
        match found {
            Some(offset) => items.swap(index, index + offset),
            None => items.insert(index, make(index)),
        }
    }
    items.truncate(count);
    changed
}

impl Stepper<'_> {
    /// Keeps all of the state that the controller still has a name for, and starts the rest afresh.
    /// A state that already fits is left exactly as it is, unless `retime` is set.
    pub fn conform(&mut self, retime: bool) {
        let (Controller { model, graph }, state) = (self.controller, &mut *self.state);
        let clock = state.clock;
        state.quiet_until = 0;
        let param = |index: usize| {
            let plan = &graph.params[index];
            ParamState {
                key: plan.key,
                target: plan.default,
                from: plan.default,
                ..ParamState::default()
            }
        };
        let layer = |index: usize| {
            let plan = &graph.layers[index];
            LayerState { key: plan.key, weight: plan.weight, ..LayerState::default() }
        };
        let mut changed = retime
            | line_up(&mut state.params, graph.params.iter().map(|p| p.key), |p| p.key, param)
            | line_up(&mut state.layers, graph.layers.iter().map(|l| l.key), |l| l.key, layer);
        for (param, plan) in state.params.iter_mut().zip(&graph.params) {
            if plan.kind == ParamKind::Float && plan.ticks == 0 {
                param.until = param.until.min(clock);
            }
            if !param.chosen && param.target != plan.default {
                (param.target, param.from, changed) = (plan.default, plan.default, true);
            }
        }

        if !graph.goals.is_empty() || state.acts.is_some() {
            let goal =
                |index: usize| GoalState { key: graph.goals[index].key, ..GoalState::default() };
            line_up(
                &mut state.acts_mut().goals,
                graph.goals.iter().map(|it| it.key),
                |it| it.key,
                goal,
            );
        }

        state.awake = 0;
        for (index, layer) in state.layers.iter_mut().enumerate() {
            layer.key = graph.layers[index].key;
            let fits = layer.entries_mut().iter_mut().all(|entry| {
                let found = match entry.is_clip {
                    true if entry.key.index == NO_CLIP => Some(NO_CLIP as usize),
                    true => model.find(entry.key),
                    false => graph.state(entry.key).filter(|at| graph.states[*at].entry == *at),
                };
                let Some(found) = found else { return false };
                entry.key.index = found as u32;
                follow_cause(entry, graph);
                let (start, period) = entry.lap(self.controller);
                changed |= (start, period) != (entry.playhead.start, entry.playhead.period);
                entry.playhead.refit(start, period, clock);
                if let Some(state) =
                    entry.state().filter(|_| retime && entry.cause != Cause::Played)
                {
                    entry.playhead.wrap = graph.states[state].wrap;
                }
                if entry.state().is_none_or(|state| graph.states[state].match_speed.is_none()) {
                    entry.stride = 1.0;
                }
                true
            });
            if !fits {
                (layer.count, changed) = (0, true);
            }
            state.awake |= u64::from(layer.weight > 0.0 && layer.count > 0) << index;
            for entry in layer.entries_mut().iter_mut().filter(|_| state.awake >> index & 1 == 0) {
                entry.playhead.hold();
            }
        }
        for (index, plan) in graph.layers.iter().enumerate() {
            if !state.layers[index].chosen {
                state.set_layer_weight(index, plan.weight);
            }
        }
        conform_stills(state, self.controller);
        state.travels = state.awake_layers().any(|at| state.layers[at].travels(self.controller));
        let dues =
            state.layers.iter().flat_map(LayerState::entries).map(|entry| entry.playhead.due);
        state.due = if changed { clock } else { dues.fold(state.due, i64::min) };
        if self.state.acts.is_some() {
            self.end_montages(|state, montage| {
                let entry =
                    graph.layer(montage.layer).and_then(|at| state.layers[at].entries().first());
                entry.is_none_or(|entry| (entry.cause, entry.key) != (Cause::Montage, montage.clip))
            });
        }
        for (index, plan) in graph.layers.iter().enumerate() {
            if let Some(&entry) = self.state.layers[index].entries().first() {
                self.state.expect(&entry, self.controller);
            }
            if let (0, Some(first)) = (self.state.layers[index].count, plan.first_state) {
                let mut entry = self.entry_for_state(first, Cause::Start);
                self.offset(&mut entry, None);
                self.start(index, entry, Handover::default(), &Paces::default());
            }
        }
    }
}

/// Renumbers the transition that an entry came by.
fn follow_cause(entry: &mut Entry, graph: &Graph) {
    if let Cause::Transition(number) = &mut entry.cause {
        if entry.route != 0 {
            *number = graph.route(*number, entry.route).unwrap_or(usize::MAX);
        }
        entry.route = graph.routes.get(*number).map_or(entry.route, |route| route.name);
    }
}

/// Ends the inertia of each layer that has gone, or has lost a clip of it.
fn conform_stills(state: &mut State, Controller { model, graph }: &Controller) {
    for switches in state.stills.chunk_by_mut(|a, b| a.layer == b.layer) {
        let fits = graph.layer(Key { hash: switches[0].layer, index: 0 }).is_some()
            && switches.iter_mut().all(|still| {
                model.find(still.clip).map(|found| still.clip.index = found as u32).is_some()
            });
        if !fits {
            switches.iter_mut().for_each(|still| still.ticks = 0);
        }
    }
    state.stills.retain(|still| still.ticks > 0);
}
