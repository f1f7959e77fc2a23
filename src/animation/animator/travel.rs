//! Root motion, blended as the pose is.
//!
//! It is summed in pieces that end at stops and on the grid, never at the end of a frame. A frame
//! takes what its piece has come to, less what earlier frames took, so the cuts change nothing.

use super::program::Op;
use super::state::{GRID, Params, State};
use crate::animation::controller::Controller;
use crate::animation::model::Travel;
use crate::animation::names::JointId;
use crate::animation::pose::Channel;

impl State {
    /// `travel`, and then that from the clock to `until`, with no stop between. Unless it is
    /// `on_grid`, that is one piece however long.
    pub fn travelled(
        &self,
        controller: &Controller,
        mut travel: Travel,
        until: i64,
        on_grid: bool,
    ) -> Travel {
        if !controller.graph.warps.is_empty()
            && let Some(warped) = self.warped(controller, travel, until)
        {
            return warped;
        }
        let mut clock = self.clock;
        while clock < until {
            let line = clock / GRID * GRID;
            let from = line.max(self.steady_since);
            let to = if on_grid { until.min(line + GRID) } else { until };
            if from < clock {
                travel = travel.then(self.piece(controller, from, clock).inverse());
            }
            (travel, clock) = (travel.then(self.piece(controller, from, to)), to);
        }
        travel
    }

    /// The travel between two ticks, by the weights half way.
    fn piece(&self, controller: &Controller, from: i64, to: i64) -> Travel {
        let (graph, skeleton) = (&*controller.graph, controller.model.skeleton());
        let middle = from + (to - from) / 2;
        let params = Params { clock: middle, ..self.params(graph) }.reader();
        let (mut total, mut layer) = (Travel::default(), Travel::default());
        // The slot of the root, once a clip has said which it is. How much the layer hides of the
        // root's move and of its turn.
        let (mut root_slot, mut hidden) = (None, [0.0; 2]);
        self.emit_at(controller, self.awake_layers(), middle, &params, |op| match op {
            Op::Clip(playback) => {
                let (clip, mask) = (playback.part.clip, &graph.layers[playback.layer].mask);
                let own = clip.root.as_ref().and_then(|root| skeleton.slot(JointId(root.joint)));
                let Some(slot) = own.or(root_slot) else { return };
                let weight = playback.weight * mask.as_ref().map_or(1.0, |mask| mask.at(slot));
                if let Some(root) = clip.root.as_ref().filter(|_| weight > 0.0) {
                    let mut travel = root.between(playback.time_at(from), playback.time_at(to));
                    if let Some(plan) = playback.entry.state().map(|state| &graph.states[state])
                        && plan.warps_legs()
                    {
                        let turn = plan.turn_by.map_or(0.0, &params);
                        let [x, y, z] = travel.offset;
                        let (stride, (sine, cosine)) =
                            (f64::from(playback.entry.stride), f64::from(turn).sin_cos());
                        travel.offset =
                            [(x * cosine + z * sine) * stride, y, (z * cosine - x * sine) * stride];
                    }
                    (layer, root_slot) = (layer.plus(travel, [weight; 2]), own);
                }
                for (hidden, track) in
                    hidden.iter_mut().zip([Channel::Translation, Channel::Rotation])
                {
                    *hidden +=
                        if own.is_some() || clip.packed.sets(slot, track) { weight } else { 0.0 };
                }
            }
            Op::Blend(index) => {
                let adds = graph.layers[index].additive.is_some();
                let shown = hidden.map(|hidden| if adds { 1.0 } else { (1.0 - hidden).max(0.0) });
                (total, layer, hidden) = (layer.plus(total, shown), Travel::default(), [0.0; 2]);
            }
            _ => {}
        });
        total
    }
}
