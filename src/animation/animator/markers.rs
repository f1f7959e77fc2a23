//! Decides which markers speak, so that a blend takes one step for each footfall.
//!
//! A marker's name belongs to the newest state that has it, and there to the heaviest clip that
//! has it. Synced markers fall on the same beat in every clip, so it does not matter which that is.

use super::event::{AnimationEvent, MarkerEvent, Occurrence};
use super::program::Op;
use super::state::{Bits, MAX_ENTRIES, State};
use super::step::Stepper;
use crate::animation::controller::{Controller, LayerId, Part};
use crate::animation::curve::Marker;
use crate::animation::pose::Skeleton;
use crate::{GameTime, Seconds};

/// Markers of clips that make up less of the pose than this are not raised.
pub(super) const LEAST_WEIGHT: f32 = 0.05;

impl Stepper<'_> {
    /// Raises the markers that one entry's playhead stands on.
    pub fn fire_markers(&mut self, layer: usize, index: usize) {
        let (state, controller) = (&*self.state, self.controller);
        let entry = &state.layers[layer].slots[index];
        let playhead = &entry.playhead;
        entry.source(controller).each(&state.params(&controller.graph).reader(), |part, _| {
            playhead.crossing(&part.timing.marks, |lap, number| {
                let marker = &part.clip.markers[number];
                let Some(weight) = weigh(state, controller, (layer, index), part, marker) else {
                    return;
                };
                let (serial, count, number) = match playhead.looping()
                    && part.timing.is_beat(number)
                {
                    true => {
                        (entry.run, (playhead.passed as i64).wrapping_add(entry.shift), u32::MAX)
                    }
                    false => (entry.serial, lap.wrapping_add(playhead.turns.into()), number as u32),
                };
                self.raised += 1;
                (self.sink)(AnimationEvent::Marker(MarkerEvent {
                    character: self.character,
                    tag: self.tag,
                    time: GameTime::at(Seconds::from_ticks(state.game_time())),
                    marker: marker.id,
                    joint: marker.joint,
                    weight,
                    payload: marker.payload,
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

/// What one of a layer's entries has of a marker.
#[derive(Clone, Copy, Default)]
struct Claim {
    /// The share of the entry that its clips with the marker make up, and the entry's of the layer.
    in_entry: f32,
    in_layer: f32,
    /// The leaf and the weight of the heaviest of those.
    heaviest: (usize, f32),
}

/// The weight of a marker crossed by one clip of one entry, if that clip is the one to raise it.
fn weigh(
    state: &State,
    controller: &Controller,
    (layer, age): (usize, usize),
    crosser: Part<'_>,
    marker: &Marker,
) -> Option<f32> {
    let (graph, skeleton) = (&*controller.graph, controller.model.skeleton());
    let slot = marker.joint.and_then(|joint| skeleton.slot(joint));
    let masked = |layer: usize, with_no_joint: f32| {
        let mask = graph.layers[layer].mask.as_ref();
        mask.map_or(1.0, |mask| slot.map_or(with_no_joint, |slot| mask.at(slot)))
    };

    let mut claims = [Claim::default(); MAX_ENTRIES];
    let (mut seen, mut hidden) = (state.layers[layer].weight * masked(layer, 1.0), 0.0_f32);
    let may_hide =
        |above: &usize| graph.layers[*above].additive.is_none() && masked(*above, 0.0) > 0.0;
    let above = Bits(state.awake >> layer >> 1).map(|offset| layer + 1 + offset).filter(may_hide);
    let layers = Bits(above.fold(1 << layer, |bits, above| bits | 1 << above));
    state.emit_at(controller, layers, state.clock, &state.params(graph).reader(), |op| match op {
        Op::Clip(clip) if clip.layer > layer && hides(skeleton, clip.part, crosser, marker) => {
            hidden += clip.weight * masked(clip.layer, 0.0);
        }
        Op::Clip(clip) if clip.layer == layer && clip.part.clip.has_marker(marker.id) => {
            let claim = &mut claims[clip.age];
            (claim.in_entry, claim.in_layer) = (claim.in_entry + clip.in_entry, clip.in_layer);
            if clip.in_entry > claim.heaviest.1 {
                claim.heaviest = (clip.part.leaf, clip.in_entry);
            }
        }
        Op::Blend(_) => seen *= (1.0 - std::mem::take(&mut hidden)).max(0.0),
        _ => {}
    });

    let pooled: f32 = claims.iter().map(|claim| claim.in_entry * claim.in_layer).sum();
    // A state on its way in counts in full, or a marker at its very start would be lost.
    let strength =
        |age: usize| claims[age].in_entry * if age == 0 { 1.0 } else { claims[age].in_layer };
    let owner = (0..MAX_ENTRIES).find(|age| strength(*age) >= LEAST_WEIGHT)?;
    let is_owner = (owner, claims[owner].heaviest.0) == (age, crosser.leaf);
    (is_owner && strength(owner).max(pooled) * seen >= LEAST_WEIGHT)
        .then_some((pooled * seen).min(1.0))
}

/// Whether a clip of a layer above moves what a clip's marker is about.
pub(super) fn hides(skeleton: &Skeleton, above: Part<'_>, own: Part<'_>, marker: &Marker) -> bool {
    let (own, above) = (&own.clip.packed, &above.clip.packed);
    // A joint that the clip has no track for is moved by the nearest above it that has one.
    let chain = std::iter::successors(marker.joint, |joint| skeleton.parent(*joint));
    match chain.filter_map(|joint| skeleton.slot(joint)).find(|slot| own.sets_joint(*slot)) {
        Some(mover) => above.sets_joint(mover),
        None => above.sets_most_of(own),
    }
}
