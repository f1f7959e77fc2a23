//! What the game tells a character's layers, and asks of them.

use super::state::MAX_SPEED;
use super::{Animator, Play};
use crate::animation::controller::{Layer, LayerId, StateId};
use crate::{RejectReason, Result, Seconds};

/// # Layers
impl Animator {
    /// Plays a clip or a state in place of what its layer is playing.
    pub fn play(&mut self, play: impl Into<Play>) {
        let play = play.into();
        if let Err(reason) = self.with_stepper(|stepper| stepper.play(play)) {
            self.rejections.record("play", reason);
        }
    }

    /// Adds a layer above this character's others. It compiles a controller of its own, so a crowd
    /// is better served by one shared [`Controller`](crate::animation::Controller).
    ///
    /// # Errors
    /// As [`ControllerBuilder::build`](crate::animation::ControllerBuilder::build).
    pub fn add_layer(&mut self, layer: Layer) -> Result<LayerId> {
        let controller = self.controller().with_layer(layer)?;
        let id = LayerId(controller.graph.layers[controller.graph.layers.len() - 1].key);
        self.adopt(controller, true);
        Ok(id)
    }

    /// The lowest layer, which clips play on unless told otherwise.
    pub fn base_layer(&self) -> LayerId {
        LayerId(self.controller.graph.layers[0].key)
    }

    pub(super) fn layer_to_set(
        &mut self,
        call: &'static str,
        layer: LayerId,
        valid: bool,
    ) -> Option<usize> {
        let index = self.controller.graph.layer(layer.0);
        if let (Some(index), true) = (index, valid) {
            return Some(index);
        }
        self.rejections
            .record(call, index.map_or(RejectReason::StaleId, |_| RejectReason::BadValue));
        None
    }

    /// A layer's weight.
    pub fn layer_weight(&self, layer: LayerId) -> Option<f32> {
        Some(self.state.layers[self.controller.graph.layer(layer.0)?].weight)
    }

    /// Sets a layer's weight, from 0 to 1. At 0 it costs nothing, and its time stands still.
    pub fn set_layer_weight(&mut self, layer: LayerId, weight: f32) {
        if let Some(layer) =
            self.layer_to_set("set_layer_weight", layer, (0.0..=1.0).contains(&weight))
        {
            // Which ranges are open goes by the weights.
            let has_ranges =
                |at: usize| self.state.layers[at].slots[0].source(&self.controller).has_ranges();
            if self.state.acts.is_some()
                && weight != self.state.layers[layer].weight
                && self.state.awake_layers().any(has_ranges)
            {
                self.state.due = self.state.clock;
            }
            self.state.set_layer_weight(layer, weight);
            self.state.layers[layer].chosen = true;
        }
    }

    /// The [rate](Self::set_speed) of what a layer is playing.
    pub fn speed(&self, layer: LayerId) -> Option<f32> {
        Some(self.state.layers[self.controller.graph.layer(layer.0)?].slots[0].speed as f32)
    }

    /// Sets the rate of what a layer is playing, until it plays something else.
    pub fn set_speed(&mut self, layer: LayerId, speed: f32) {
        if let Some(layer) =
            self.layer_to_set("set_speed", layer, f64::from(speed.abs()) <= MAX_SPEED)
        {
            (self.state.layers[layer].slots[0].speed, self.state.due) =
                (speed.into(), self.state.clock);
        }
    }

    /// Moves what a layer is playing to a time of its clip, or of the clip that leads its blend. A
    /// seek raises no marker and moves no root.
    pub fn seek(&mut self, layer: LayerId, time: impl Into<Seconds>) {
        let time = time.into();
        if let Some(layer) = self.layer_to_set("seek", layer, time.is_finite()) {
            self.state.seek(&self.controller, layer, time);
        }
    }

    /// The state that a layer is in or fading to. `None` if it plays a clip directly.
    pub fn state(&self, layer: LayerId) -> Option<StateId> {
        let entry = self.state.layers[self.controller.graph.layer(layer.0)?].entries().first()?;
        entry.state().map(|_| StateId(entry.key))
    }

    /// Whether a layer is in, or fading to, a state or any state of a group.
    pub fn is_in(&self, state: StateId) -> bool {
        let graph = &self.controller.graph;
        graph.state(state.0).is_some_and(|state| {
            let now = self.state.layers[graph.states[state].layer].entries().first();
            graph.ancestry(now.and_then(|entry| entry.state())).any(|each| each == state)
        })
    }
}
