//! Saving a character's state, and fitting a state to a controller that may have changed.

use super::MAX_SPEED;
use super::event::Cause;
use super::play::NO_CLIP;
use super::state::{LayerState, MAX_ENTRIES, ParamState, State};
use super::step::Stepper;
use super::transition::Handover;
use crate::Result;
use crate::animation::controller::{Controller, ParamKind};
use crate::animation::names::Key;
use crate::animation::stored::{Body, Format};
use crate::error::error;

const FORMAT: Format = Format { magic: b"FOLEYSAV", name: "saved animator", tags: &[] };

/// A character's parameters, states, fades and playheads at one moment. It holds no pose,
/// and nothing of a time group.
///
/// It is under a kilobyte a layer, and saving into one that has been used allocates nothing. It
/// knows things by name, so it can be restored after the controller has been edited.
#[derive(Clone, Debug)]
pub struct CharacterSnapshot(pub(super) State);

impl Default for CharacterSnapshot {
    /// A character that has not started.
    fn default() -> Self {
        Self(State { rate: 1.0, scale: 1.0, ..State::default() })
    }
}

impl CharacterSnapshot {
    /// The snapshot as versioned bytes, for a save game.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut state = self.0.clone();
        state.run_at(1.0);
        let body = postcard::to_allocvec(&state).expect("plain data serialises");
        let checksum = crc32fast::hash(&body).to_le_bytes();
        [FORMAT.magic.as_slice(), &1_u32.to_le_bytes(), &checksum, &body].concat()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    ///
    /// # Errors
    /// If the bytes are something else, damaged, or of a later version.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        let Body::Version1(body) = FORMAT.open(bytes.as_ref())? else {
            return Err(FORMAT.damaged());
        };
        let state: State = postcard::from_bytes(body).map_err(|_| FORMAT.damaged())?;
        match is_sound(&state) {
            true => Ok(Self(State { rate: state.scale, ..state })),
            false => Err(error!(Malformed, "the saved animator holds impossible values")),
        }
    }
}

fn is_sound(state: &State) -> bool {
    let is_share = |share: f32| (0.0..=1.001).contains(&share);
    let layer_is_sound = |layer: &LayerState| {
        usize::from(layer.count) <= MAX_ENTRIES
            && is_share(layer.weight)
            && layer.entries().iter().all(|entry| {
                is_share(entry.share)
                    && entry.speed.abs() <= MAX_SPEED
                    && entry.playhead.is_sound(state.clock)
            })
    };
    let param_is_sound =
        |p: &ParamState| [p.target, p.from].iter().all(|x| (*x as f32).is_finite());
    (0..=i64::MAX / 2).contains(&state.clock)
        && (0..=state.clock).contains(&state.anchor.1)
        && (0..=state.now).contains(&state.anchor.0)
        && state.due >= state.clock
        && (0.0..=MAX_SPEED).contains(&state.scale)
        && state.travel.is_finite()
        && state.layers.len() <= 64
        && state.layers.iter().all(layer_is_sound)
        && state.params.iter().all(param_is_sound)
}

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
        let param = |index: usize| {
            let plan = &graph.params[index];
            ParamState { key: plan.key, target: plan.default, ..ParamState::default() }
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
        }

        state.awake = 0;
        for (index, layer) in state.layers.iter_mut().enumerate() {
            state.awake |= u64::from(layer.weight > 0.0) << index;
            layer.key = graph.layers[index].key;
            let fits = layer.entries_mut().iter_mut().all(|entry| {
                let found = match entry.is_clip {
                    true if entry.key.index == NO_CLIP => Some(NO_CLIP as usize),
                    true => model.find(entry.key),
                    false => graph.state(entry.key).filter(|at| graph.states[*at].entry == *at),
                };
                let Some(found) = found else { return false };
                entry.key.index = found as u32;
                let (start, period) = entry.lap(self.controller);
                changed |= (start, period) != (entry.playhead.start, entry.playhead.period);
                entry.playhead.refit(start, period, clock);
                if let Some(state) =
                    entry.state().filter(|_| retime && entry.cause != Cause::Played)
                {
                    entry.playhead.wrap = graph.states[state].wrap;
                }
                true
            });
            if !fits {
                (layer.count, changed) = (0, true);
            }
            for entry in layer.entries_mut().iter_mut().filter(|_| state.awake >> index & 1 == 0) {
                entry.playhead.hold();
            }
        }
        let dues =
            state.layers.iter().flat_map(LayerState::entries).map(|entry| entry.playhead.due);
        state.due = if changed { clock } else { dues.fold(state.due, i64::min) };
        for (index, plan) in graph.layers.iter().enumerate() {
            if let (0, Some(first)) = (self.state.layers[index].count, plan.first_state) {
                self.start(index, self.entry_for_state(first, Cause::Start), Handover::default());
            }
        }
    }
}
