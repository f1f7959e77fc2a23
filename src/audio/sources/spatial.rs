//! How the listeners hear a real voice: from where, how loud, how dull and at what pitch.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::listeners::{Listener, MAX_LISTENERS, doppler_ratio};
use super::placement::{INSIDE_HEAD_M, Placement};
use super::scene::Scene;
use super::shaping::{OPEN_HZ, Shaping};
use crate::Easing;
use crate::audio::mixer::orders::Tone;
use crate::audio::rooms::heard::Heard;

/// Air of the ordinary kind muffles as a filter at this frequency over the root of the distance.
const AIR_HZ_AT_ONE_METRE: f32 = 74_600.0;
const OCCLUDED_HZ: f32 = 600.0;
/// A listener has a say in where a source is once its claim is this share of the best one's.
const LEAST_SHARE: f32 = 0.25;

/// Calls `each` on the listeners that a placed source is heard by, with weights that sum to 1. Gives
/// the gain at the one that hears it loudest.
///
/// Weights change smoothly, so a source between two listeners does not flip from one to the other.
#[inline(always)]
fn weigh<'a, T: Copy>(
    position: Vec3,
    mut hearers: impl Iterator<Item = ((&'a Listener, T), f32)>,
    mut each: impl FnMut((&Listener, T), f32),
) -> f32 {
    let Some(first) = hearers.next() else { return 0.0 };
    let Some(second) = hearers.next() else {
        each(first.0, 1.0);
        return first.1;
    };
    let mut loudest = 0.0_f32;
    let mut claims = [(first.0, 0.0); MAX_LISTENERS];
    for (claim, (listener, gain)) in
        claims.iter_mut().zip([first, second].into_iter().chain(hearers))
    {
        // Distance counts too, since near by the gain is the same for all.
        *claim = (listener, gain / listener.0.position.distance(position).max(INSIDE_HEAD_M));
        loudest = loudest.max(gain);
    }
    let best = claims.iter().fold(f32::MIN_POSITIVE, |best, claim| claim.1.max(best));
    let weights = claims.map(|(listener, claim)| {
        (listener, Easing::InOut.apply((claim / best - LEAST_SHARE) / (1.0 - LEAST_SHARE)))
    });
    let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
    for (listener, weight) in weights.into_iter().filter(|&(_, weight)| weight > 0.0) {
        each(listener, weight / total);
    }
    loudest
}

/// A source's placement, and its filters.
#[inline]
pub(super) fn place(scene: &Scene, index: usize, rate_hz: u32) -> (Placement, Tone) {
    let (emitter, shaping) = (&scene.emitters[index], &scene.sources[index].shaping);
    let gain = scene.own_gain(index);
    let mut placement =
        Placement { direction: None, near_m: 1.0, gain, spread: shaping.spread, pan: shaping.pan };
    let (mut direction, mut distance, mut dullness) = (Vec3::ZERO, 0.0, 0.0);
    if let Some(track) = scene.hearing.track(index) {
        let hearers = scene.hearers(index).zip(&track.now);
        let hearers =
            hearers.map(|((listener, gain), heard)| ((listener, heard), gain * heard.gain));
        placement.gain *=
            weigh(emitter.position, hearers, |(listener, heard): (_, &Heard), weight| {
                let offset = emitter.position - listener.position;
                // A room's tone comes from no place of its own.
                let offset = if shaping.fills.is_some() { Vec3::ZERO } else { offset };
                let metres = offset.length();
                direction +=
                    listener.to_local * (offset / metres.max(INSIDE_HEAD_M) + heard.turn) * weight;
                distance += (metres + heard.detour_m) * weight;
                dullness += heard.dullness * weight;
            });
        placement.direction = Some(direction.clamp_length_max(1.0));
        placement.near_m = distance.clamp(INSIDE_HEAD_M, 1.0);
        if shaping.fills.is_some() {
            placement.spread = (1.0 - direction.length()).max(0.0);
            (placement.direction, placement.near_m) = (Some(direction.normalize_or_zero()), 1.0);
        }
    } else if emitter.placed {
        placement.gain *=
            weigh(emitter.position, in_the_open(scene, index), |(listener, ()), weight| {
                let offset = listener.to_local * (emitter.position - listener.position);
                let metres = offset.length();
                direction += offset / metres.max(INSIDE_HEAD_M) * weight;
                distance += metres * weight;
            });
        placement.direction = Some(direction);
        placement.near_m = distance.clamp(INSIDE_HEAD_M, 1.0);
    }
    (placement, tone(shaping, distance, dullness, rate_hz as f32))
}

#[inline(always)]
fn in_the_open(scene: &Scene, index: usize) -> impl Iterator<Item = ((&Listener, ()), f32)> {
    scene.hearers(index).map(|(listener, gain)| ((listener, ()), gain))
}

/// The ratio of the pitch that is heard to the pitch that is made, for a velocity in metres.
pub(super) fn doppler(scene: &Scene, index: usize, velocity: Vec3) -> f32 {
    let (position, amount) = (scene.emitters[index].position, scene.sources[index].shaping.doppler);
    let mut shift = 0.0;
    weigh(position, in_the_open(scene, index), |(listener, ()), weight| {
        let toward = (position - listener.position).normalize_or_zero();
        let own = listener.tracker.velocity.unwrap_or_default();
        shift += (doppler_ratio(toward, own, velocity, amount) - 1.0) * weight;
    });
    1.0 + shift
}

/// Air, occlusion, rooms and the source's own low-pass share two one-pole filters, whose first roll-off
/// is the sum of theirs.
#[inline]
fn tone(shaping: &Shaping, metres: f32, dullness: f32, rate_hz: f32) -> Tone {
    let delay_squared = |hz: f32| (rate_hz / (TAU * hz)).powi(2);
    let mut total = shaping.air * metres * delay_squared(AIR_HZ_AT_ONE_METRE)
        + shaping.occlusion.powi(3) * delay_squared(OCCLUDED_HZ)
        + dullness * dullness * delay_squared(1.0);
    let half_angle = |hz: f32| PI * (hz / rate_hz).min(0.499);
    if shaping.low_pass_hz < OPEN_HZ {
        let exact = |hz: f32| (2.0 * half_angle(hz).sin()).powi(-2);
        // It eases off toward the top, so that it opens with no jump.
        total += exact(shaping.low_pass_hz) * (1.0 - (shaping.low_pass_hz / OPEN_HZ).powi(4));
    }
    let mut tone = Tone::PLAIN;
    if total > 0.0 {
        tone.low_pass = 2.0 / (1.0 + (1.0 + 4.0 * total).sqrt());
    }
    if shaping.high_pass_hz > 0.0 {
        let warped = half_angle(shaping.high_pass_hz).tan();
        tone.high_pass = 2.0 * warped / (1.0 + warped);
    }
    tone
}
