//! Reads what holds for an event as a whole: its bus, its reach and its limits.

use super::check::{Checker, Fields, SECONDS};
use super::keys;
use super::scope::Scope;
use crate::audio::bank::plan::{Queue, Rules, key};
use crate::audio::bank::value::{Data, Value};
use crate::audio::{Cone, Falloff, Inaudible, Limit, Steal};

const STEALS: [(&str, Steal); 3] =
    [("oldest", Steal::Oldest), ("quietest", Steal::Quietest), ("refuse", Steal::Refuse)];
const INAUDIBLES: [(&str, Inaudible); 3] =
    [("keep_time", Inaudible::KeepTime), ("stop", Inaudible::Stop), ("pause", Inaudible::Pause)];
const MAX_LIMITS: usize = 8;

pub(super) fn read(scope: &mut Scope, fields: Fields, event: u64) -> Rules {
    let Scope { check, limits: shared, buses, .. } = scope;
    let mut limits = Vec::new();
    for (place, value) in check.list_in(fields, "limit").iter().enumerate() {
        if place == MAX_LIMITS {
            check.refuse::<()>(value.at, format_args!("an event has at most {MAX_LIMITS} limits"));
            break;
        }
        limits.extend(match value.data {
            Data::Text(_) => shared
                .find(check, value)
                .map(|it| shared.entries[it])
                .map(|field| limit(check, &field.value).named(key(&field.name).rotate_left(1))),
            _ => Some(limit(check, value).named(event.wrapping_add(place as u64 + 1))),
        });
    }
    let cooldown = check.number_in(fields, "cooldown", SECONDS);
    limits
        .extend(cooldown.map(|it| Limit::new(usize::MAX, Steal::Refuse).cooldown(it).named(event)));
    let interrupts = check.flag_in(fields, "interrupt").unwrap_or(false);
    let max_wait = check.number_in(fields, "max_wait", SECONDS);
    Rules {
        bus: fields.get("bus").and_then(|bus| buses.find(check, bus)),
        falloff: fields.get("falloff").and_then(|it| falloff(check, it)),
        priority: check.count_in(fields, "priority", 0..=255).map(|it| it as u8),
        limits: (!limits.is_empty()).then(|| limits.into()),
        cone: fields.get("cone").and_then(|it| cone(check, it)),
        doppler: check.number_in(fields, "doppler", 0.0..=10.0).unwrap_or(0.0) as f32,
        air: check.number_in(fields, "air_absorption", 0.0..=100.0).unwrap_or(0.0) as f32,
        radius_m: check.number_in(fields, "radius", 0.0..=1_000.0).unwrap_or(0.0) as f32,
        inaudible: check.choice(fields, "when_inaudible", &INAUDIBLES).unwrap_or_default(),
        queue: check.text_in(fields, "queue").map(|name| Queue {
            key: key(name),
            interrupts,
            max_wait,
        }),
    }
}

/// A table, or the number of sources alone.
pub(super) fn limit(check: &mut Checker, value: &Value) -> Limit {
    if let Data::Number(_) = value.data {
        return Limit::new(check.number(value, 0.0..=1e6).unwrap_or(0.0) as usize, Steal::Oldest);
    }
    let fields = check.fields(value, &[keys::LIMIT]);
    let sources =
        check.count_in(fields, "sources", 0..=1_000_000).map_or(usize::MAX, |it| it as usize);
    let limit =
        Limit::new(sources, check.choice(fields, "steal", &STEALS).unwrap_or(Steal::Oldest))
            .cooldown(check.number_in(fields, "cooldown", SECONDS).unwrap_or(0.0));
    if check.flag_in(fields, "per_emitter") == Some(true) { limit.per_emitter() } else { limit }
}

fn falloff(check: &mut Checker, value: &Value) -> Option<Falloff> {
    type Make = fn(f32, f32, f32) -> Falloff;
    let shapes: [(&str, Make); 3] = [
        ("inverse", |near, far, _| Falloff::inverse(near, far)),
        ("linear", |near, far, _| Falloff::linear(near, far)),
        ("exponential", Falloff::exponential),
    ];
    let fields = check.fields(value, &[keys::FALLOFF]);
    let [near, far, rolloff] = [("near", 1.0), ("far", 100.0), ("rolloff", 1.0)]
        .map(|(key, usual)| check.number_in(fields, key, 0.0..=1e6).unwrap_or(usual) as f32);
    let falloff = match fields.get("curve") {
        Some(curve) => Falloff::custom(&check.points(curve, 0.0..=1.0)?),
        None => check.choice(fields, "shape", &shapes).unwrap_or(shapes[0].1)(near, far, rolloff),
    };
    match falloff.is_valid() {
        true => Some(falloff),
        false => check.refuse(value.at, "a falloff's distances must be above 0, and must rise"),
    }
}

fn cone(check: &mut Checker, value: &Value) -> Option<Cone> {
    let fields = check.fields(value, &[keys::CONE]);
    let inner = check.number_in(fields, "inner_degrees", 0.0..=360.0).unwrap_or(90.0);
    let outer = check.number_in(fields, "outer_degrees", inner..=360.0).unwrap_or(inner.max(270.0));
    let gain = check.number_in(fields, "outer_gain", 0.0..=1.0).unwrap_or(0.25);
    let cone = Cone::new(inner.to_radians() as f32, outer.to_radians() as f32, gain as f32);
    if cone.is_valid() {
        Some(cone)
    } else {
        check.refuse(value.at, "the cone's angles do not fit")
    }
}
