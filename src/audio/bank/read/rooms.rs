//! Reads materials, reverbs, rooms and portals.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::check::{Checker, Fields};
use super::document::Section;
use super::keys;
use super::scope::Scope;
use crate::audio::bank::floor_plan::{FloorPlan, OUTDOORS, PortalPlan, RoomPlan};
use crate::audio::bank::house::House;
use crate::audio::bank::value::{Data, Field, Table, Value};
use crate::audio::effect::Response;
use crate::audio::rooms::{Material, RoomReverb};
use crate::audio::{Ambisonics, Audio, AudioConfig, LoadMode};

const METRES: RangeInclusive<f64> = -1e6..=1e6;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;
const AMBISONICS: [(&str, Ambisonics); 2] =
    [("ambix", Ambisonics::AmbiX), ("fuma", Ambisonics::FuMa)];

pub(super) fn read<'v>(scope: &mut Scope<'v, '_>, tables: &'v [Table]) -> FloorPlan {
    let names = [
        ("materials", "material"),
        ("reverbs", "reverb"),
        ("rooms", "room"),
        ("portals", "portal"),
    ];
    let [materials, reverbs, rooms, portals] = names.map(|(name, what)| {
        let entries =
            Vec::from_iter(tables.iter().flat_map(|it| scope.check.entries(it.get(name))));
        Section::new(&mut scope.check, what, entries)
    });
    let mut plan = FloorPlan::default();
    for field in &materials.entries {
        scope.check.subject = field.name.to_string();
        plan.materials.push(((*field.name).into(), material(&mut scope.check, &field.value)));
    }
    let named = |field: &&Field| {
        scope.check.subject = field.name.to_string();
        reverb(scope, &field.value)
    };
    let rings = Vec::from_iter(reverbs.entries.iter().map(named));
    for field in &rooms.entries {
        scope.check.subject = field.name.to_string();
        let room = room(scope, &plan, (&reverbs, &rings), field);
        plan.rooms.push(((*field.name).into(), room.map(Arc::new)));
    }
    for field in &portals.entries {
        scope.check.subject = field.name.to_string();
        let portal = portal(&mut scope.check, &plan, &rooms, &field.value);
        plan.portals.extend(portal.map(|it| ((*field.name).into(), Arc::new(it))));
    }
    // Shapes are the world's to judge, so they are tried on one that nobody hears.
    if !plan.rooms.is_empty()
        && scope.check.mistakes.is_empty()
        && let Ok((mut audio, _)) = Audio::offline(AudioConfig::default().real_voices(0))
    {
        for (name, error) in House::default().arrange(&mut audio, &[&plan]) {
            let find = |section: &Section| Some(section.entries[section.number(&name)?].at);
            scope.check.subject = name.to_string();
            scope.check.report::<()>(find(&portals).or(find(&rooms)).unwrap_or_default(), &error);
        }
    }
    plan
}

fn numbers<const N: usize>(
    check: &mut Checker,
    value: &Value,
    range: RangeInclusive<f64>,
) -> Option<[f32; N]> {
    let items = check.list(value);
    if items.len() != N {
        return check.refuse(value.at, format_args!("expected a list of {N} numbers"));
    }
    let found = items.iter().map(|item| check.number(item, range.clone()).map(|it| it as f32));
    found.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn material(check: &mut Checker, value: &Value) -> Material {
    let fields = check.fields(value, &[keys::MATERIAL]);
    let mut material =
        material_in(check, &FloorPlan::default(), fields, "like").unwrap_or_default();
    let Material { absorption, scattering, transmission } = &mut material;
    for (key, bands) in
        [("absorption", absorption), ("scattering", scattering), ("transmission", transmission)]
    {
        let given = fields.get(key).and_then(|value| match value.data {
            Data::Number(_) => check.number(value, SHARE).map(|it| [it as f32; 3]),
            _ => numbers(check, value, SHARE),
        });
        *bands = given.unwrap_or(*bands);
    }
    material
}

/// The bank's own come before the common ones.
fn material_in(
    check: &mut Checker,
    plan: &FloorPlan,
    fields: Fields,
    key: &str,
) -> Option<Material> {
    let value = fields.get(key)?;
    let name = check.text(value)?;
    let all = || {
        plan.materials
            .iter()
            .map(|it| (&*it.0, it.1))
            .chain(Material::common().map(|it| (it.0, it.1)))
    };
    let found = all().find(|it| it.0 == name).map(|it| it.1);
    found.or_else(|| check.unknown((value.at, "material", name), all().map(|it| it.0)))
}

fn reverb(scope: &mut Scope, value: &Value) -> RoomReverb {
    let check = &mut scope.check;
    let fields = check.fields(value, &[keys::REVERB]);
    let decay = check.number_in(fields, "decay", 0.1..=30.0);
    let damping = check.number_in(fields, "damping", 0.0..=0.9).unwrap_or(0.5) as f32;
    let level = check.number_in(fields, "level", SHARE);
    let ambisonics = check.choice(fields, "ambisonics", &AMBISONICS);
    for (key, needs) in [("damping", "decay"), ("ambisonics", "response")] {
        if let (Some(value), None) = (fields.get(key), fields.get(needs)) {
            check.refuse::<()>(value.at, format_args!("`{key}` needs a `{needs}`"));
        }
    }
    let response = fields.get("response").and_then(|value| {
        let sound = scope.sound(value, (LoadMode::Decoded, None))?;
        let response = Response::read(&sound, ambisonics.or(sound.ambisonics()));
        response.map_err(|error| scope.check.report::<()>(value.at, &error)).ok()
    });
    // With both, the decay stands in for a response whose file is missing.
    let made = decay.map(|decay| RoomReverb::new(decay, damping));
    let reverb = response.as_ref().map(RoomReverb::measured).or(made).unwrap_or_default();
    level.into_iter().fold(reverb, |reverb, level| reverb.level(level as f32))
}

fn room(
    scope: &mut Scope,
    plan: &FloorPlan,
    (reverbs, rings): (&Section, &[RoomReverb]),
    field: &Field,
) -> Option<RoomPlan> {
    let fields = scope.check.fields(&field.value, &[keys::ROOM]);
    fields.own.filter(|table| !table.0.is_empty())?;
    let is_outdoors = &*field.name == OUTDOORS;
    let reverb = match fields.get("reverb") {
        Some(name @ Value { data: Data::Text(_), .. }) => {
            rings[reverbs.find(&mut scope.check, name)?].clone()
        }
        Some(table) => reverb(scope, table),
        None if is_outdoors => RoomReverb::NONE,
        None => RoomReverb::default(),
    };
    let Scope { check, events, .. } = scope;
    let tone = fields.get("tone").and_then(|it| events.find(check, it));
    let corners = match (is_outdoors, fields.get("corners").or(fields.get("walls"))) {
        (true, Some(value)) => {
            return check.refuse(value.at, "the outdoors has no corners or walls");
        }
        (true, None) => &[],
        (false, _) => match check.need(fields, "corners").map(|it| (it.at, check.list(it)))? {
            (_, corners) if corners.len() >= 2 => corners,
            (at, _) => return check.refuse(at, "a room has two opposite corners, or 4 to 64"),
        },
    };
    Some(RoomPlan {
        corners: corners.iter().map(|it| numbers(check, it, METRES)).collect::<Option<_>>()?,
        walls: material_in(check, plan, fields, "walls").unwrap_or_default(),
        reverb,
        tone: tone.map(|event| (*events.entries[event].name).into()),
    })
}

fn portal(
    check: &mut Checker,
    plan: &FloorPlan,
    rooms: &Section,
    value: &Value,
) -> Option<PortalPlan> {
    let fields = check.fields(value, &[keys::PORTAL]);
    let [joined, centre, size] = ["rooms", "at", "size"].map(|key| check.need(fields, key));
    let [a, b] = check.list(joined?) else {
        return check.refuse(joined?.at, "a portal joins two rooms");
    };
    let [a, b] = [a, b].map(|room| {
        let name = check.text(room)?;
        (name == OUTDOORS || rooms.find(check, room).is_some()).then(|| Arc::from(name))
    });
    Some(PortalPlan {
        centre: numbers(check, centre?, METRES)?,
        size: numbers(check, size?, 0.001..=1e6)?,
        door: material_in(check, plan, fields, "door").unwrap_or(Material::WOOD),
        open: check.number_in(fields, "open", SHARE).unwrap_or(1.0) as f32,
        rooms: [a?, b?],
    })
}
