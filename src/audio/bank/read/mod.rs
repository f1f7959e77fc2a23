//! Turns what a bank says into a plan, or into a list of all its mistakes.

mod check;
mod document;
mod drives;
mod keys;
mod mix;
mod music;
mod nodes;
mod rooms;
mod rules;
mod scope;

use std::path::PathBuf;
use std::sync::Arc;

use super::files::{Access, Files, Stamp};
use super::plan::{Event, MASTER, Plan, key};
use super::value::{Field, Table};
use crate::Error;
use crate::audio::Sound;
use check::Checker;
use document::{Document, Section};
use nodes::{Around, Tree};
use scope::Scope;

pub(super) enum Origin<'a> {
    File(&'a std::path::Path),
    Text(&'a [u8]),
    Table(&'a Table),
}

/// All that came of reading a bank. The plan is of use only if there are no mistakes.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub plan: Plan,
    pub sounds: Vec<Sound>,
    pub mistakes: Vec<Error>,
    pub warnings: Vec<Error>,
    pub stamps: Vec<(PathBuf, Stamp)>,
}

pub(super) fn read(origin: &Origin, access: &Access) -> Reading {
    let mut files = Files { access, folder: PathBuf::new(), stamps: Vec::new() };
    let (mut check, mut document) = (Checker::default(), Document::default());
    match origin {
        Origin::File(path) => {
            files.folder = path.parent().map(Into::into).unwrap_or_default();
            let (file, name) =
                (path.file_name().unwrap_or_default().to_string_lossy(), path.display());
            match files.bytes(&file) {
                Ok(bytes) => {
                    _ = document.add_text(
                        (&mut check, &mut files),
                        (&file, name.to_string()),
                        &bytes,
                    )
                }
                Err(error) => check.mistakes.push(error.in_file(name)),
            }
        }
        Origin::Text(text) => {
            _ = document.add_text((&mut check, &mut files), ("", "<text>".into()), text)
        }
        Origin::Table(table) => document.add_table((&mut check, &mut files), (*table).clone()),
    }
    if document.tables.len() < check.pages.len().max(1) {
        return Reading { mistakes: check.mistakes, stamps: files.stamps, ..Reading::default() };
    }
    compile(&document.tables, check, files)
}

fn compile(tables: &[Table], mut check: Checker, files: Files) -> Reading {
    let unnamed = Table::new().set(MASTER, Table::new());
    let entries = |check: &mut Checker, name| -> Vec<&Field> {
        tables.iter().flat_map(|table| check.entries(table.get(name))).collect()
    };
    let (master, others): (Vec<_>, _) =
        entries(&mut check, "buses").into_iter().partition(|bus| &*bus.name == MASTER);
    let master = if master.is_empty() { vec![&unnamed.0[0]] } else { master };
    let buses = Section::new(&mut check, "bus", [master, others].concat());
    let [parameters, presets, limits, defaults, events, pieces] = [
        ("parameters", "parameter"),
        ("presets", "preset"),
        ("limits", "limit"),
        ("defaults", "set of defaults"),
        ("events", "event"),
        ("music", "piece of music"),
    ]
    .map(|(name, what)| {
        let entries = entries(&mut check, name);
        Section::new(&mut check, what, entries)
    });
    let own =
        tables.iter().rev().find_map(|table| table.get("language")).and_then(|it| check.text(it));
    let mut languages: Vec<_> =
        files.access.language.iter().cloned().chain(own.map(Into::into)).collect();
    languages.dedup();
    let (declared, sounds) = Default::default();
    let nodes_left = nodes::MAX_NODES_IN_A_BANK;
    let mut scope = Scope {
        check,
        files,
        parameters,
        declared,
        buses,
        limits,
        defaults,
        events,
        languages,
        sounds,
        nodes_left,
    };
    for field in scope.parameters.entries.clone() {
        scope.declare(field);
    }
    for field in &scope.limits.entries {
        _ = rules::limit(&mut scope.check, &field.value);
    }
    for field in &scope.defaults.entries {
        scope.check.fields(&field.value, &[&keys::SETTINGS[1..], keys::RULES]);
    }

    let mut plan = Plan { mix: mix::read(&mut scope, &presets), ..Plan::default() };
    plan.floor = rooms::read(&mut scope, tables);
    let events =
        scope.events.entries.clone().into_iter().enumerate().map(|(at, it)| (it, Some(at)));
    for (field, number) in events.chain(pieces.entries.iter().map(|it| (*it, None))) {
        if scope.check.is_full() {
            break;
        }
        let event = event(&mut scope, field, number);
        if plan.numbers.insert(event.key, plan.events.len()).is_some() {
            scope.check.refuse::<()>(field.at, format_args!("\"{}\" is also an event", field.name));
        }
        plan.events.push(Arc::new(event));
    }
    let Scope { check: Checker { mistakes, warnings, .. }, files, declared, sounds, .. } = scope;
    let mut sounds: Vec<_> = sounds.into_values().flatten().collect();
    sounds.extend(files.access.given.values().cloned());
    sounds.sort_by(|a, b| {
        (a.name(), a.memory_bytes(), a.key()).cmp(&(b.name(), b.memory_bytes(), b.key()))
    });
    sounds.dedup_by_key(|sound| sound.key());
    plan.parameters = declared;
    Reading { plan, sounds, mistakes, warnings, stamps: files.stamps }
}

/// An event has a number among the bank's, and a piece of music has none.
fn event<'v>(scope: &mut Scope<'v, '_>, field: &'v Field, number: Option<usize>) -> Event {
    scope.check.subject = field.name.to_string();
    let event = Event { name: (*field.name).into(), key: key(&field.name), ..Event::default() };
    let mut tree = Tree { scope, event, inside: number.into_iter().collect() };
    let fields =
        tree.fields(&field.value, if number.is_some() { nodes::EVENT } else { music::PIECE });
    tree.event.rules = rules::read(tree.scope, fields, tree.event.key);
    match number {
        Some(_) => _ = tree.node(&field.value, fields, Around::default()),
        None => tree.event.music = music::read(&mut tree, fields),
    }
    tree.finish()
}
