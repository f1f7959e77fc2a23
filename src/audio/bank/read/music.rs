//! Reads a piece of music: segments, playlists, transitions and stingers.

use std::sync::Arc;

use super::check::{Checker, Fields, SECONDS};
use super::document::Section;
use super::keys;
use super::nodes::{Around, Tree};
use crate::audio::bank::plan::{
    Boundary, Music, Order, Playlist, Segment, Stinger, Transition, key,
};
use crate::audio::bank::value::{Data, Field, Value};

pub(super) const PIECE: &[&[&str]] = &[keys::MUSIC, keys::METRE, keys::SETTINGS, keys::RULES];
const SEGMENT: &[&[&str]] =
    &[keys::CONTENT, keys::DETAILS, keys::SETTINGS, keys::METRE, keys::SEGMENT];
const STINGER: &[&[&str]] = &[keys::CONTENT, keys::DETAILS, keys::SETTINGS, keys::STINGER];
const BOUNDARIES: [(&str, Boundary); 5] = [
    ("now", Boundary::Now),
    ("beat", Boundary::Beat),
    ("bar", Boundary::Bar),
    ("marker", Boundary::Marker),
    ("end", Boundary::End),
];
const ORDERS: [(&str, Order); 3] =
    [("sequence", Order::Sequence), ("shuffle", Order::Shuffle), ("random", Order::Random(1))];
const PICKUP: std::ops::RangeInclusive<f64> = 0.0..=64.0;

pub(super) fn read<'v>(tree: &mut Tree<'_, 'v, '_>, fields: Fields<'v>) -> Option<Music> {
    let (root, around) = tree.open(fields, Around::default())?;
    let (around, scope) = (around.repeated(), &mut *tree.scope);
    let parameter = fields.get("parameter").map(|it| scope.labelled(it));
    let parameter = parameter.map_or(Some(None), |found| found.map(Some))?;
    let listed = scope.check.need(fields, "segments");
    let listed = scope.check.entries(listed);
    let names = Section::new(&mut scope.check, "segment", listed);
    let segments = names.entries.iter().map(|field| segment(tree, field, fields, around));
    let segments: Vec<_> = segments.collect();
    let mut music = Music { parameter, ..Music::default() };

    let listed = tree.scope.check.entries(fields.get("playlists"));
    let playlists = Section::new(&mut tree.scope.check, "playlist", listed);
    for field in &playlists.entries {
        if let Some(parameter) = parameter {
            tree.scope.label(parameter, &field.name, field.at);
        }
        music.playlists.push(playlist(&mut tree.scope.check, field, &names));
    }
    let check = &mut tree.scope.check;
    match (playlists.entries.len(), parameter) {
        (0, None) => {
            let (segments, order) = ((0..segments.len()).collect(), Order::Sequence);
            music.playlists.push(Playlist {
                label: 0,
                intro: Vec::new(),
                segments,
                order,
                loops: true,
            });
        }
        (0, Some(_)) => {
            return check.refuse(fields.at, "give a playlist for a label of the parameter");
        }
        (2.., None) => {
            return check.refuse(fields.at, "give a \"parameter\" to choose the playlist");
        }
        _ => {}
    }
    for value in check.list_in(fields, "transitions") {
        let fields = tree.scope.check.fields(value, &[keys::TRANSITION]);
        let [from, to] = ["from", "to"].map(|end| {
            let value = fields.get(end)?;
            let name = tree.scope.check.text(value)?;
            tree.scope.label(parameter?, name, value.at)
        });
        let (check, usual) = (&mut tree.scope.check, Transition::USUAL);
        music.transitions.push(Transition {
            from,
            to,
            on: check.choice(fields, "on", &BOUNDARIES).unwrap_or(usual.on),
            bridge: fields.get("bridge").and_then(|bridge| names.find(check, bridge)),
            fade_out: check.number_in(fields, "fade_out", SECONDS).unwrap_or(usual.fade_out),
            fade_in: check.number_in(fields, "fade_in", SECONDS).unwrap_or(usual.fade_in),
        });
    }
    for Field { name, value, .. } in tree.scope.check.entries(fields.get("stingers")) {
        let fields = tree.fields(value, STINGER);
        let check = &mut tree.scope.check;
        let on = check.choice(fields, "on", &BOUNDARIES).unwrap_or(Boundary::Beat);
        let pickup = check.number_in(fields, "pickup", PICKUP).unwrap_or(0.0);
        let node = tree.node(value, fields, around).and_then(|node| finite(tree, node, value));
        music.stingers.extend(node.map(|node| Stinger { key: key(name), node, on, pickup }));
    }
    music.segments = segments.into_iter().collect::<Option<_>>()?;
    tree.event.nodes[root].is_endless = parameter.is_some() || music.playlists[0].loops;
    Some(music)
}

fn finite(tree: &mut Tree, node: usize, value: &Value) -> Option<usize> {
    match tree.event.nodes[node].is_endless {
        true => tree.scope.check.refuse(value.at, "only a playlist can loop in music"),
        false => Some(node),
    }
}

fn segment<'v>(
    tree: &mut Tree<'_, 'v, '_>,
    Field { name, value, .. }: &'v Field,
    piece: Fields<'v>,
    around: Around,
) -> Option<Arc<Segment>> {
    let fields = tree.fields(value, SEGMENT);
    let node = tree.bare(value, fields, around).and_then(|node| finite(tree, node, value));
    let check = &mut tree.scope.check;
    let with = |key| if fields.get(key).is_some() { fields } else { piece };
    let beats_a_bar = check.count_in(with("beats_per_bar"), "beats_per_bar", 1..=64).unwrap_or(4);
    let tempo = check.need(with("tempo"), "tempo").and_then(|it| check.number(it, 1.0..=1_000.0));
    let pickup = check.number_in(fields, "pickup", PICKUP).unwrap_or(0.0);
    let beats = match fields.get("beats") {
        Some(beats) => check.number(beats, 0.25..=1e6)?,
        None => {
            let bars = check.need(fields, "bars")?;
            check.number(bars, 0.25..=1e5)? * f64::from(beats_a_bar)
        }
    };
    let markers = tree.markers(fields, 0.0..=beats);
    let (name, seconds_a_beat) = ((**name).into(), 60.0 / tempo?);
    Some(Arc::new(Segment {
        name,
        node: node?,
        seconds_a_beat,
        beats_a_bar,
        beats,
        pickup,
        markers,
    }))
}

/// A table, or its segments alone.
fn playlist(check: &mut Checker, Field { name, value, .. }: &Field, names: &Section) -> Playlist {
    let (fields, listed) = match value.data {
        Data::Table(_) => {
            let fields = check.fields(value, &[keys::PLAYLIST]);
            (fields, check.list_in(fields, "segments"))
        }
        _ => (Fields::default(), check.list(value)),
    };
    let [intro, segments] = [check.list_in(fields, "intro"), listed]
        .map(|list| list.iter().filter_map(|it| names.find(check, it)).collect());
    Playlist {
        label: key(name),
        intro,
        segments,
        order: check.choice(fields, "order", &ORDERS).unwrap_or(Order::Sequence),
        loops: check.flag_in(fields, "looping").unwrap_or(true),
    }
}
