//! What is playing, as the game reads it.

use super::program::Op;
use super::{Animator, Playing};
use crate::animation::controller::{Controller, LayerId, StateId};

/// # What is playing
impl Animator {
    /// Appends every clip that has weight in its layer, lowest layer first and newest state first.
    pub fn playing(&self, out: &mut Vec<Playing>) {
        let (state, first) = (&self.state, out.len());
        state.emit(&self.controller, |op| match op {
            Op::Clip(clip) if clip.in_layer > 0.0 => out.push(Playing {
                layer: LayerId(state.layers[clip.layer].key),
                state: clip.entry.state().map(|_| StateId(clip.entry.key)),
                clip: clip.part.clip.id,
                playhead: clip.time_at(state.clock).1.into(),
                weight: clip.weight,
                shown: 0.0,
                cause: clip.entry.cause,
            }),
            _ => {}
        });
        find_shown(&self.controller, &mut out[first..]);
    }
}

/// Goes down through the layers, eight tracks at a time.
fn find_shown(Controller { model, graph }: &Controller, clips: &mut [Playing]) {
    for row in 0..model.skeleton().track_rows() {
        let mut uncovered = [1.0_f32; 8];
        for layer in clips.chunk_by_mut(|a, b| a.layer == b.layer).rev() {
            let (plan, mut left) = (&graph.layers[layer[0].layer.0.index as usize], uncovered);
            for Playing { clip, weight, shown, .. } in layer {
                let reach =
                    model.clips()[clip.0.index as usize].packed.reach(row, plan.mask.as_ref());
                for lane in 0..8 {
                    let share = *weight * reach[lane] * uncovered[lane];
                    (*shown, left[lane]) = (shown.max(share), (left[lane] - share).max(0.0));
                }
            }
            if plan.additive.is_none() {
                uncovered = left;
            }
        }
    }
}
