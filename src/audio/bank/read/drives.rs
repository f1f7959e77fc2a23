//! Reads what sets a node's volume, pitch, filters, spread and sends.

use std::ops::RangeInclusive;

use super::check::{DECIBELS, Fields, GAIN};
use super::keys;
use super::scope::Scope;
use crate::audio::bank::plan::{Property, Scale, Signal, Wave};
use crate::audio::bank::value::{Data, Value};

pub(super) type Setting = (Property, Scale, Signal);

const DECIBEL: Scale = Scale::Octaves(std::f32::consts::LOG2_10 / 20.0);
const SEMITONE: Scale = Scale::Octaves(1.0 / 12.0);
const WAVES: [(&str, Wave); 4] = [
    ("sine", Wave::Sine),
    ("triangle", Wave::Triangle),
    ("square", Wave::Square),
    ("noise", Wave::Noise),
];

pub(super) fn read(scope: &mut Scope, fields: Fields) -> Vec<Setting> {
    let ([volume, volume_db], [pitch, semitones]) =
        (fields.either(["volume", "volume_db"]), fields.either(["pitch", "semitones"]));
    let mut wanted = vec![
        (volume, Property::Volume, Scale::Plain, GAIN),
        (volume_db, Property::Volume, DECIBEL, DECIBELS),
        (pitch, Property::Pitch, Scale::Plain, 1.0 / 1_024.0..=1_024.0),
        (semitones, Property::Pitch, SEMITONE, -120.0..=120.0),
        (fields.get("low_pass"), Property::LowPass, Scale::Plain, 10.0..=20_000.0),
        (fields.get("high_pass"), Property::HighPass, Scale::Plain, 0.0..=20_000.0),
        (fields.get("spread"), Property::Spread, Scale::Plain, 0.0..=1.0),
    ];
    for send in scope.check.entries(fields.get("sends")) {
        let bus = scope.buses.find_name(&mut scope.check, &send.name, send.at);
        wanted.extend(bus.map(|bus| (Some(&send.value), Property::Send(bus), Scale::Plain, GAIN)));
    }
    let mut settings = Vec::new();
    for (value, property, scale, range) in wanted {
        let values = match value.map(|value| (value, &value.data)) {
            None => &[],
            Some((_, Data::List(items)))
                if items.iter().any(|item| !matches!(item.data, Data::Number(_))) =>
            {
                &items[..]
            }
            Some((value, _)) => std::slice::from_ref(value),
        };
        for value in values {
            settings.extend(signal(scope, value, range.clone()).map(|signal| match signal {
                Signal::Fixed(it) => (property, Scale::Plain, Signal::Fixed(scale.apply(it))),
                _ => (property, scale, signal),
            }));
        }
    }
    settings
}

fn signal(scope: &mut Scope, value: &Value, range: RangeInclusive<f64>) -> Option<Signal> {
    let check = &mut scope.check;
    match &value.data {
        Data::Table(table) if table.get("lfo").is_some() => {
            let fields = check.fields(value, &[keys::LFO]);
            let wave = check.choice(fields, "wave", &WAVES).unwrap_or(Wave::Sine);
            let hz = check.number_in(fields, "lfo", 0.0..=30.0);
            let range = check.need(fields, "range").and_then(|it| check.span(it, range))?;
            Some(Signal::Lfo { hz: hz?, wave, range })
        }
        Data::Table(_) => {
            let fields = check.fields(value, &[keys::CURVE]);
            let points = check.need(fields, "curve").and_then(|it| check.points(it, range));
            let input = check.need(fields, "parameter")?;
            Some(Signal::Curve(scope.input(input)?, points?))
        }
        _ => check.span(value, range).map(|span| match span.0 == span.1 {
            true => Signal::Fixed(span.0 as f32),
            false => Signal::Random(span),
        }),
    }
}
