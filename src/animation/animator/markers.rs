//! Decides which markers speak, so that a blend takes one step for each footfall.
//!
//! A marker's name belongs to the newest state that has it, and there to the heaviest clip that
//! has it. Synced markers fall on the same beat in every clip, so it does not matter which that is.

use super::event::{AnimationEvent, MarkerEvent, Occurrence};
use super::state::{Bits, State};
use super::step::Stepper;
use crate::animation::controller::{Controller, LayerId};
use crate::animation::curve::Marker;
use crate::{GameTime, Seconds};

/// Markers of clips that make up less of the pose than this are not raised.
const LEAST_WEIGHT: f32 = 0.05;

impl Stepper<'_> {
    /// Raises the markers that one entry's playhead stands on.
    pub fn fire_markers(&mut self, layer: usize, index: usize) {
        let (state, controller) = (&*self.state, self.controller);
        let entry = &state.layers[layer].slots[index];
        let playhead = &entry.playhead;
        entry.source(controller).each(&state.params(&controller.graph).reader(), |part, _| {
            playhead.crossing(&part.timing.marks, |lap, number| {
                let marker = &part.clip.markers[number];
                let Some(weight) = weigh(state, controller, layer, (index, part.leaf), marker)
                else {
                    return;
                };
                let (serial, count, number) = match playhead.looping()
                    && part.timing.is_beat(number)
                {
                    true => (
                        entry.stride.0,
                        (playhead.passed as i64).wrapping_add(entry.stride.1),
                        u32::MAX,
                    ),
                    false => (entry.serial, lap.wrapping_add(playhead.turns.into()), number as u32),
                };
                (self.sink)(AnimationEvent::Marker(MarkerEvent {
                    character: self.character,
                    tag: self.tag,
                    time: GameTime::at(Seconds::from_ticks(state.game_time())),
                    marker: marker.id,
                    joint: marker.joint,
                    weight,
                    layer: LayerId(state.layers[layer].key),
                    clip: part.clip.id,
                    occurrence: Occurrence {
                        character: self.character,
                        marker: marker.id,
                        layer: layer as u8,
                        entry: serial,
                        count,
                        index: number,
                    },
                }));
            });
        });
    }
}

/// The weight of a marker crossed by one leaf of one entry, if that leaf is the one to raise it.
fn weigh(
    state: &State,
    controller: &Controller,
    layer: usize,
    crosser: (usize, usize),
    marker: &Marker,
) -> Option<f32> {
    let params = state.params(&controller.graph).reader();
    let (mut owner, mut pooled, mut own) = (None, 0.0, 0.0);
    for (index, (entry, share)) in state.layers[layer].shares(state.clock).enumerate() {
        let (mut heaviest, mut with_marker, mut total) = ((0, 0.0), 0.0, 0.0_f32);
        entry.source(controller).each(&params, |part, weight| {
            total += weight;
            if part.clip.has_marker(marker.id) {
                with_marker += weight;
                heaviest = if weight > heaviest.1 { (part.leaf, weight) } else { heaviest };
            }
        });
        let with_marker = with_marker / total.max(1.0);
        pooled += with_marker * share;
        // A state on its way in counts in full, or a marker at its very start would be lost.
        let strength = if index == 0 { with_marker } else { with_marker * share };
        if owner.is_none() && strength >= LEAST_WEIGHT {
            (owner, own) = (Some((index, heaviest.0)), strength);
        }
    }
    let seen = visibility(state, controller, layer, marker);
    (owner == Some(crosser) && own.max(pooled) * seen >= LEAST_WEIGHT)
        .then_some((pooled * seen).min(1.0))
}

/// How much of a layer shows at a marker's joint, through its mask and the layers above.
fn visibility(state: &State, controller: &Controller, layer: usize, marker: &Marker) -> f32 {
    let (graph, skeleton) = (&*controller.graph, controller.model.skeleton());
    let slot = marker.joint.and_then(|joint| skeleton.slot(joint));
    let masked = |layer: usize, with_no_joint: f32| {
        let mask = graph.layers[layer].mask.as_ref();
        state.layers[layer].weight
            * mask.map_or(1.0, |mask| slot.map_or(with_no_joint, |s| mask.at(s)))
    };
    let above = Bits(state.awake >> layer >> 1).map(|offset| layer + 1 + offset);
    above.filter(|above| graph.layers[*above].additive.is_none()).fold(
        masked(layer, 1.0),
        |seen, above| {
            let shares = state.layers[above].shares(state.clock);
            let playing = shares.filter(|(entry, _)| entry.source(controller).leader().is_some());
            seen * (1.0 - masked(above, 0.0) * playing.map(|(_, share)| share).sum::<f32>())
                .max(0.0)
        },
    )
}
