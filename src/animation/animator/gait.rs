//! How a character walks: the rate and the stride that give a speed, and what its feet are told.

use glam::DVec3;

use super::program::Op;
use super::state::{Entry, Params, State};
use crate::animation::body::{Feet, Gait};
use crate::animation::controller::{Controller, Source};
use crate::animation::model::geometry::wrapped;

/// The most that a state is sped up to match a speed.
pub(super) const MOST_HASTE: f64 = 4.0;
/// The shortest and the longest that a stride is made.
const STRIDES: [f64; 2] = [0.5, 1.4];

/// Sets an entry's stride, and gives what to multiply its rate by, so that it has the speed asked.
/// `share` is how much of the change is left to the stride.
#[inline(never)]
pub(super) fn match_speed(
    entry: &mut Entry,
    source: Source<'_>,
    params: Params<'_>,
    (asked, rate): (f64, f64),
    share: f64,
) -> f64 {
    let (playhead, mut velocity) = (&entry.playhead, DVec3::ZERO);
    source.each(&params.reader(), |part, weight| {
        let pace = part.timing.pace(playhead.passed, rate > 0.0, playhead.looping());
        let own = part.clip.root.as_ref().map_or(DVec3::ZERO, |root| root.velocity());
        velocity += own * pace * f64::from(weight);
    });
    let natural = velocity.with_y(0.0).length() * rate.abs();
    let ratio = if natural > 1e-6 { (asked / natural).min(MOST_HASTE) } else { 1.0 };
    entry.stride = ratio.powf(share).clamp(STRIDES[0], STRIDES[1]) as f32;
    ratio / f64::from(entry.stride)
}

impl Gait {
    fn add(&mut self, other: &Self, weight: f32) {
        for (ours, theirs) in self.contacts.iter_mut().zip(other.contacts) {
            ours.down += theirs.down * weight;
            ours.ahead += theirs.ahead * weight;
        }
        self.way += other.way * weight;
        self.stretch += other.stretch * weight;
        self.turn += other.turn * weight;
    }
}

impl State {
    /// Blends what the clips say of the feet, as the legs themselves are blended.
    pub fn gait(&self, controller: &Controller, feet: &Feet, clock: i64) -> Gait {
        let (graph, skeleton) = (&*controller.graph, controller.model.skeleton());
        let params = Params { clock, ..self.params(graph) }.reader();
        let slot = skeleton.slot(feet.legs[0].chain.start()).unwrap_or_default();
        let (mut total, mut layer, mut cover) = (Gait::default(), Gait::default(), 0.0_f32);
        self.emit_at(controller, self.awake_layers(), clock, &params, |op| match op {
            Op::Clip(clip) => {
                let plan = &graph.layers[clip.layer];
                let weight = clip.weight * plan.mask.as_ref().map_or(1.0, |mask| mask.at(slot));
                if plan.additive.is_some()
                    || weight <= 0.0
                    || !clip.part.clip.packed.sets_joint(slot)
                {
                    return;
                }
                let (mut own, seconds) = (Gait::default(), clip.time_at(clock).1 as f32);
                for (leg, contact) in own.contacts[..feet.legs.len()].iter_mut().enumerate() {
                    *contact = feet.contacts[clip.part.index].at(leg, seconds);
                    // Played backwards, it is not heading for that landing.
                    contact.ahead *= f32::from(clip.entry.playhead.per_tick >= 0.0);
                }
                // A clip that goes nowhere has no stride to stretch, and no way to turn.
                let way =
                    clip.part.clip.root.as_ref().map(|root| root.velocity().as_vec3().with_y(0.0));
                if let Some(way) = way.filter(|way| way.length() > 0.02 * skeleton.size()) {
                    let by = clip.entry.state().and_then(|state| graph.states[state].turn_by);
                    own.turn = wrapped(by.map_or(0.0, &params).into()) as f32;
                    (own.way, own.stretch) = (way, clip.entry.stride - 1.0);
                }
                layer.add(&own, weight);
                cover += weight;
            }
            Op::Blend(_) => {
                layer.add(&total, (1.0 - cover).max(0.0));
                (total, layer, cover) = (layer, Gait::default(), 0.0);
            }
            _ => {}
        });
        Gait { way: total.way.normalize_or_zero(), ..total }
    }
}
