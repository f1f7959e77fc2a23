//! Reads buses, their effects and sends, and presets.

use std::sync::Arc;

use super::check::{Checker, DECIBELS, GAIN, SECONDS};
use super::document::Section;
use super::keys;
use super::scope::Scope;
use crate::audio::bank::effects::EffectKind;
use crate::audio::bank::mix::Desk;
use crate::audio::bank::plan::{Bus, Effect, MASTER, Mix, Preset, key};
use crate::audio::bank::value::{Data, Field, Value};
use crate::audio::effect::ParamSpec;
use crate::audio::{Audio, AudioConfig, Format, gain_from_db};

pub(super) fn read(scope: &mut Scope, presets: &Section) -> Mix {
    let Scope { check, buses, .. } = scope;
    let mut mix = Mix::default();
    for field in &buses.entries {
        check.subject = field.name.to_string();
        mix.buses.push(((*field.name).into(), bus(check, buses, field).map(Arc::new)));
    }
    for field in &presets.entries {
        scope.check.subject = field.name.to_string();
        mix.presets.push(Arc::new(preset(scope, &mix, field)));
    }
    // Loops and limits are the mixer's to judge, so it is tried on one that nobody hears.
    let config = Format::new(8_000, 1).map(|it| AudioConfig::default().format(it).real_voices(0));
    if let Ok((mut audio, _)) = config.and_then(Audio::offline)
        && scope.check.mistakes.is_empty()
    {
        for (name, error) in Desk::default().arrange(&mut audio, &[&mix], false) {
            let bus = scope.buses.number(&name).map(|it| scope.buses.entries[it]);
            let field = bus.or(presets.number(&name).map(|it| presets.entries[it]));
            scope.check.subject = name.to_string();
            scope.check.report::<()>(field.map(|it| it.at).unwrap_or_default(), &error);
        }
    }
    mix
}

/// `None` for an empty table, which leaves the bus as another bank has it.
fn bus(check: &mut Checker, buses: &Section, field: &Field) -> Option<Bus> {
    let fields = check.fields(&field.value, &[keys::BUS]);
    fields.own.filter(|table| !table.0.is_empty())?;
    let name = |bus: usize| Arc::from(&*buses.entries[bus].name);
    if let Some(parent) = fields.get("parent").filter(|_| &*field.name == MASTER) {
        check.refuse::<()>(parent.at, "the master has no parent");
    }
    let gain = check.number_in(fields, "volume", GAIN).unwrap_or(1.0) as f32;
    let decibels = check.number_in(fields, "volume_db", DECIBELS).unwrap_or(0.0) as f32;
    let mut bus = Bus {
        parent: name(fields.get("parent").and_then(|it| buses.find(check, it)).unwrap_or(0)),
        volume: (gain * gain_from_db(decibels)).min(1_000.0),
        voices: check.count_in(fields, "voice_limit", 0..=1_000_000).map(|it| it as usize),
        ..Bus::default()
    };
    for send in check.entries(fields.get("sends")) {
        let to = buses.find_name(check, &send.name, send.at).map(name);
        bus.sends.extend(to.zip(check.number(&send.value, GAIN).map(|it| it as f32)));
    }
    for value in check.list_in(fields, "effects") {
        bus.effects.extend(effect(check, buses, value));
    }
    Some(bus)
}

fn effect(check: &mut Checker, buses: &Section, value: &Value) -> Option<Effect> {
    let Data::Table(table) = &value.data else {
        return check.refuse(value.at, "an effect is a table with a \"type\"");
    };
    let fields = super::check::Fields { own: Some(table), under: None, at: value.at };
    let type_name = check.need(fields, "type").and_then(|it| check.text(it))?;
    let mut kind = check.choice(fields, "type", &EffectKind::NAMES)?;
    let params = kind.params();
    let mut names: Vec<_> = params.iter().filter(|it| kind.sets(it)).map(ParamSpec::name).collect();
    if let EffectKind::Reverb { size } = &mut kind {
        names.push("size");
        *size = check.number_in(fields, "size", 0.25..=2.0).unwrap_or(1.0) as f32;
    }
    check.check_keys(table, &[keys::EFFECT, &names]);
    let given =
        |param: &ParamSpec| fields.get(param.name()).and_then(|it| setting(check, param, it));
    let values = params.iter().map(given).zip(&params).map(|(it, param)| it.unwrap_or(param.value));
    let values = values.collect();
    let side_chain = fields.get("side_chain").and_then(|it| buses.find(check, it));
    Some(Effect {
        name: check.text_in(fields, "name").unwrap_or(type_name).into(),
        kind,
        values,
        side_chain: side_chain.map(|bus| (*buses.entries[bus].name).into()),
    })
}

fn setting(check: &mut Checker, param: &ParamSpec, value: &Value) -> Option<f32> {
    // Through text, so that a limit of 0.1 admits 0.1.
    let [least, most] = [param.range.start(), param.range.end()]
        .map(|end| end.to_string().parse().unwrap_or(f64::from(*end)));
    check.number(value, least..=most).map(|it| it as f32)
}

fn preset(scope: &mut Scope, mix: &Mix, field: &Field) -> Preset {
    let fields = scope.check.fields(&field.value, &[keys::PRESET]);
    let follows = fields.get("parameter").and_then(|value| match fields.get("label") {
        Some(label) => {
            let (parameter, name) = (scope.labelled(value)?, scope.check.text(label)?);
            Some((key(scope.check.text(value)?), Some(scope.label(parameter, name, label.at)?)))
        }
        None => {
            scope.parameters.find(&mut scope.check, value).and_then(|_| scope.input(value))?;
            Some((key(scope.check.text(value)?), None))
        }
    });
    let Scope { check, buses, .. } = scope;
    let fade = check.number_in(fields, "fade", SECONDS).unwrap_or(0.25);
    let mut preset = Preset { name: (*field.name).into(), follows, fade, ..Preset::default() };
    let bus = |check: &mut Checker, it: &Field| {
        Some(&mix.buses[buses.find_name(check, &it.name, it.at)?])
    };
    for volume in check.entries(fields.get("volumes")) {
        let found = bus(check, volume).zip(check.number(&volume.value, GAIN));
        preset.volumes.extend(found.map(|(bus, gain)| (bus.0.clone(), gain as f32)));
    }
    for from in check.entries(fields.get("sends")) {
        for to in check.entries(Some(&from.value)) {
            let found = bus(check, from).zip(bus(check, to)).zip(check.number(&to.value, GAIN));
            preset
                .sends
                .extend(found.map(|((a, b), gain)| (a.0.clone(), b.0.clone(), gain as f32)));
        }
    }
    for owner in check.entries(fields.get("effects")) {
        let Some((name, settings)) = bus(check, owner) else { continue };
        let effects = settings.as_ref().map_or(&[][..], |it| &it.effects);
        for named in check.entries(Some(&owner.value)) {
            let Some(effect) = place_of(check, named, "effect", effects.iter().map(|it| &*it.name))
            else {
                continue;
            };
            let params = effects[effect].kind.params();
            for given in check.entries(Some(&named.value)) {
                let param = place_of(check, given, "key", params.iter().map(ParamSpec::name));
                let found =
                    param.and_then(|it| Some((it, setting(check, &params[it], &given.value)?)));
                preset
                    .effects
                    .extend(found.map(|(param, value)| (name.clone(), effect, param, value)));
            }
        }
    }
    preset
}

fn place_of<'n>(
    check: &mut Checker,
    field: &Field,
    what: &str,
    names: impl Iterator<Item = &'n str> + Clone,
) -> Option<usize> {
    let found = names.clone().position(|name| name == &*field.name);
    found.or_else(|| check.unknown((field.at, what, &field.name), names))
}
