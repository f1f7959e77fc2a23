//! Gathers a bank's file and those that it includes.

use std::collections::HashMap;

use toml::de::DeTable;

use super::check::{Checker, Fields, Page};
use super::keys;
use crate::audio::bank::files::{Files, MAX_BYTES, join};
use crate::audio::bank::value::{Data, Field, Place, Table};
use crate::error::error;

const VERSION: f64 = 1.0;
const MAX_FILES: usize = 256;
const MAX_INCLUDE_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Document {
    /// A file comes after those that it includes.
    pub tables: Vec<Table>,
    read: Vec<String>,
    open: Vec<String>,
    bytes: usize,
}

impl Document {
    /// Adds a file. `path` counts from the bank's folder, and `name` is for errors.
    pub fn add_text(
        &mut self,
        (check, files): (&mut Checker, &mut Files),
        (path, name): (&str, String),
        bytes: &[u8],
    ) -> Option<()> {
        let breaks = bytes.iter().enumerate().filter(|it| *it.1 == b'\n').map(|it| it.0 as u32 + 1);
        let file = add_page(check, path, name, std::iter::once(0).chain(breaks).collect());
        let at = |byte: usize| Place { file, byte: byte as u32 };
        self.bytes += bytes.len();
        if self.bytes > MAX_BYTES {
            return check
                .report(at(0), &error!(TooLarge, "a bank has at most {MAX_BYTES} bytes of text"));
        }
        let text = match str::from_utf8(bytes) {
            Ok(text) => text,
            Err(cause) => {
                let advice = "the text is not UTF-8; save it as UTF-8, as TOML requires";
                return check.refuse(at(cause.valid_up_to()), advice);
            }
        };
        match DeTable::parse(text) {
            Ok(table) => {
                self.add((check, files), path, Table::from_toml(table.get_ref(), file), file)
            }
            Err(cause) => check.refuse(at(cause.span().map_or(0, |it| it.start)), cause.message()),
        }
    }

    pub fn add_table(&mut self, (check, files): (&mut Checker, &mut Files), table: Table) {
        let file = add_page(check, "", "<table>".into(), Vec::new());
        self.add((check, files), "", table, file);
    }

    fn add(
        &mut self,
        (check, files): (&mut Checker, &mut Files),
        path: &str,
        table: Table,
        file: u32,
    ) -> Option<()> {
        let fields = Fields { own: Some(&table), under: None, at: Place { file, byte: 0 } };
        match fields.get("version").map(|version| (&version.data, version.at)) {
            Some((&Data::Number(VERSION), _)) => {}
            Some((Data::Number(version), at)) => {
                let origin = if *version > VERSION { ", from a newer foley" } else { "" };
                let cause =
                    format_args!("a bank of version {version}{origin}; this one reads {VERSION}");
                return check.report(at, &error!(Unsupported, "{cause}"));
            }
            _ => return check.refuse(fields.at, "a bank begins with `version = 1`"),
        }
        check.check_keys(&table, &[keys::BANK]);
        let folder = check.pages[file as usize].folder.clone();
        let sounds = check.text_in(fields, "sounds").unwrap_or_default();
        check.pages[file as usize].sound_folder = join(&folder, sounds);
        self.read.push(path.into());
        self.open.push(path.into());
        for include in check.list_in(fields, "include") {
            if let Some(path) = check.text(include).filter(|_| !check.is_full()) {
                self.include((check, files), &join(&folder, path), include.at);
            }
        }
        self.open.pop();
        self.tables.push(table);
        Some(())
    }

    fn include(&mut self, (check, files): (&mut Checker, &mut Files), path: &str, at: Place) {
        let bytes = if self.open.iter().any(|open| open == path) {
            Err(error!(Malformed, "it includes itself"))
        } else if self.read.iter().any(|read| read == path) {
            return;
        } else if check.pages.len() == MAX_FILES || self.open.len() == MAX_INCLUDE_DEPTH {
            Err(error!(TooLarge, "a bank has at most {MAX_FILES} files, {MAX_INCLUDE_DEPTH} deep"))
        } else {
            files.bytes(path)
        };
        let name = files.name(path);
        match bytes {
            Ok(bytes) => self.add_text((check, files), (path, name), &bytes),
            Err(error) => check.report(at, &error.in_file(path)),
        };
    }
}

fn add_page(check: &mut Checker, path: &str, name: String, lines: Vec<u32>) -> u32 {
    let folder = path.rsplit_once('/').map_or("", |it| it.0).to_owned();
    check.pages.push(Page { name, sound_folder: folder.clone(), folder, lines });
    check.pages.len() as u32 - 1
}

/// What a table of names holds, or the same table in all of a bank's files.
#[derive(Default)]
pub(super) struct Section<'v> {
    pub entries: Vec<&'v Field>,
    numbers: HashMap<&'v str, usize>,
    what: &'static str,
}

impl<'v> Section<'v> {
    pub fn new(
        check: &mut Checker,
        what: &'static str,
        entries: impl IntoIterator<Item = &'v Field>,
    ) -> Self {
        let mut section = Self { what, ..Self::default() };
        for field in entries {
            if section.numbers.contains_key(&*field.name) {
                check.refuse::<()>(
                    field.at,
                    format_args!("the {what} \"{}\" is given twice", field.name),
                );
            } else {
                section.numbers.insert(&field.name, section.entries.len());
                section.entries.push(field);
            }
        }
        section
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &'v str> {
        self.entries.iter().map(|field| &*field.name)
    }

    pub fn find_name(&self, check: &mut Checker, name: &str, at: Place) -> Option<usize> {
        self.number(name).or_else(|| check.unknown((at, self.what, name), self.names()))
    }

    /// The entry that a value names.
    pub fn find(&self, check: &mut Checker, value: &crate::audio::bank::Value) -> Option<usize> {
        let name = check.text(value)?;
        self.find_name(check, name, value.at)
    }
}
