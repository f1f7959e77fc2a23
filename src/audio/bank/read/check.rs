//! Reads values of each kind, and keeps a list of every mistake.

use std::ops::RangeInclusive;

use crate::audio::bank::plan::Span;
use crate::audio::bank::value::{Data, Field, Place, Table, Value};
use crate::error::error;
use crate::{Error, ErrorKind};

/// Reading stops at so many.
const MAX_MISTAKES: usize = 100;
/// A day.
pub(super) const SECONDS: RangeInclusive<f64> = 0.0..=86_400.0;
pub(super) const GAIN: RangeInclusive<f64> = 0.0..=1_000.0;
pub(super) const DECIBELS: RangeInclusive<f64> = -200.0..=60.0;
pub(super) const ANY: RangeInclusive<f64> = -1e9..=1e9;

/// One of a bank's files.
pub(super) struct Page {
    pub name: String,
    /// Where its includes are, and its sounds.
    pub folder: String,
    pub sound_folder: String,
    /// Where each line starts. A bank that was made in code has none.
    pub lines: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Checker {
    pub pages: Vec<Page>,
    pub mistakes: Vec<Error>,
    pub warnings: Vec<Error>,
    /// The event or bus that is being read.
    pub subject: String,
}

/// A table's keys, over those of the defaults that it names.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'v> {
    pub own: Option<&'v Table>,
    pub under: Option<&'v Table>,
    pub at: Place,
}

impl<'v> Fields<'v> {
    pub fn get(self, key: &str) -> Option<&'v Value> {
        self.own.and_then(|own| own.get(key)).or_else(|| self.under?.get(key))
    }

    /// Of two keys that say the same in different units, those that count.
    pub fn either(self, keys: [&str; 2]) -> [Option<&'v Value>; 2] {
        let has = |table: &&Table| keys.iter().any(|key| table.get(key).is_some());
        let table = self.own.filter(has).or(self.under);
        keys.map(|key| table?.get(key))
    }
}

impl Checker {
    pub fn is_full(&self) -> bool {
        self.mistakes.len() >= MAX_MISTAKES
    }

    pub fn located(&self, at: Place, kind: ErrorKind, cause: impl std::fmt::Display) -> Error {
        let page = &self.pages[at.file as usize];
        let error = match page.lines.partition_point(|&start| start <= at.byte) {
            0 if self.subject.is_empty() => Error::new(kind, cause),
            0 => Error::new(kind, format_args!("in \"{}\": {cause}", self.subject)),
            line => Error::new(kind, format_args!("line {line}: {cause}")),
        };
        error.in_file(&page.name)
    }

    pub fn report<T>(&mut self, at: Place, error: &Error) -> Option<T> {
        let error = self.located(at, error.kind(), error);
        if !self.is_full() && !self.mistakes.contains(&error) {
            self.mistakes.push(error);
        }
        None
    }

    pub fn refuse<T>(&mut self, at: Place, cause: impl std::fmt::Display) -> Option<T> {
        self.report(at, &Error::new(ErrorKind::Malformed, cause))
    }

    fn expected<T>(&mut self, value: &Value, wanted: &str) -> Option<T> {
        let found = match &value.data {
            Data::Flag(flag) => flag.to_string(),
            Data::Number(number) => number.to_string(),
            Data::Text(text) => format!("\"{}\"", shortened(text)),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
        };
        self.refuse(value.at, format_args!("expected {wanted}, and found {found}"))
    }

    /// Reports a name that is none of those known, with the nearest that is.
    pub fn unknown<'n, T>(
        &mut self,
        (at, what, name): (Place, &str, &str),
        known: impl Iterator<Item = &'n str>,
    ) -> Option<T> {
        if self.is_full() {
            return None;
        }
        let (name, mut nearest) = (shortened(name), None);
        for other in known {
            let near = (strsim::osa_distance(name, shortened(other)), other);
            nearest = Some(nearest.map_or(near, |nearest| near.min(nearest)));
        }
        let hint = nearest.map_or(String::new(), |it| format!("; the nearest is \"{}\"", it.1));
        self.report(at, &error!(NotFound, "there is no {what} \"{name}\"{hint}"))
    }

    /// A key that must be there.
    pub fn need<'v>(&mut self, fields: Fields<'v>, key: &str) -> Option<&'v Value> {
        fields.get(key).or_else(|| self.refuse(fields.at, format_args!("\"{key}\" is missing")))
    }

    pub fn number(&mut self, value: &Value, range: RangeInclusive<f64>) -> Option<f64> {
        match value.data {
            Data::Number(number) if range.contains(&number) => Some(number),
            _ => {
                self.expected(value, &format!("a number from {} to {}", range.start(), range.end()))
            }
        }
    }

    pub fn number_in(
        &mut self,
        fields: Fields,
        key: &str,
        range: RangeInclusive<f64>,
    ) -> Option<f64> {
        self.number(fields.get(key)?, range)
    }

    pub fn count_in(
        &mut self,
        fields: Fields,
        key: &str,
        range: RangeInclusive<u32>,
    ) -> Option<u32> {
        let value = fields.get(key)?;
        let number = self.number(value, f64::from(*range.start())..=f64::from(*range.end()))?;
        if number.fract() == 0.0 {
            Some(number as u32)
        } else {
            self.expected(value, "a whole number")
        }
    }

    /// A number, or a list of the least and the most.
    pub fn span(&mut self, value: &Value, range: RangeInclusive<f64>) -> Option<Span> {
        match &value.data {
            Data::List(_) => {
                self.pair(value, range.clone(), range).map(|[a, b]| Span(a.min(b), a.max(b)))
            }
            _ => self.number(value, range).map(|number| Span(number, number)),
        }
    }

    pub fn span_in(
        &mut self,
        fields: Fields,
        key: &str,
        range: RangeInclusive<f64>,
    ) -> Option<Span> {
        self.span(fields.get(key)?, range)
    }

    pub fn pair(
        &mut self,
        value: &Value,
        first: RangeInclusive<f64>,
        second: RangeInclusive<f64>,
    ) -> Option<[f64; 2]> {
        match &value.data {
            Data::List(pair) if pair.len() == 2 => {
                self.number(&pair[0], first).zip(self.number(&pair[1], second)).map(Into::into)
            }
            _ => self.expected(value, "a list of two numbers"),
        }
    }

    /// Pairs whose first numbers do not fall.
    pub fn points(&mut self, value: &Value, range: RangeInclusive<f64>) -> Option<Vec<[f32; 2]>> {
        let pairs = self.list(value).iter().map(|point| self.pair(point, ANY, range.clone()));
        let points: Vec<_> = pairs.flatten().map(|point| point.map(|it| it as f32)).collect();
        match !points.is_empty() && points.is_sorted_by_key(|point| point[0]) {
            true => Some(points),
            false => self.refuse(value.at, "a curve needs [input, output] points, by rising input"),
        }
    }

    pub fn flag_in(&mut self, fields: Fields, key: &str) -> Option<bool> {
        let value = fields.get(key)?;
        let Data::Flag(flag) = value.data else { return self.expected(value, "true or false") };
        Some(flag)
    }

    pub fn text<'v>(&mut self, value: &'v Value) -> Option<&'v str> {
        let Data::Text(text) = &value.data else { return self.expected(value, "text in quotes") };
        Some(text)
    }

    pub fn text_in<'v>(&mut self, fields: Fields<'v>, key: &str) -> Option<&'v str> {
        self.text(fields.get(key)?)
    }

    pub fn choice<T: Copy>(&mut self, fields: Fields, key: &str, from: &[(&str, T)]) -> Option<T> {
        let value = fields.get(key)?;
        let name = self.text(value)?;
        from.iter().find(|it| it.0 == name).map(|it| it.1).or_else(|| {
            let names: Vec<_> = from.iter().map(|it| format!("\"{}\"", it.0)).collect();
            self.expected(value, &format!("one of {}", names.join(", ")))
        })
    }

    /// A lone value counts as a list of one.
    pub fn list<'v>(&self, value: &'v Value) -> &'v [Value] {
        match &value.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(value),
        }
    }

    pub fn list_in<'v>(&self, fields: Fields<'v>, key: &str) -> &'v [Value] {
        fields.get(key).map_or(&[], |value| self.list(value))
    }

    /// A table whose keys are the designer's own names.
    pub fn entries<'v>(&mut self, value: Option<&'v Value>) -> &'v [Field] {
        match value.map(|value| (value, &value.data)) {
            Some((_, Data::Table(table))) => &table.0,
            Some((value, _)) => self.expected(value, "a table").unwrap_or_default(),
            None => &[],
        }
    }

    /// A table that has only these keys.
    pub fn fields<'v>(&mut self, value: &'v Value, keys: &[&[&str]]) -> Fields<'v> {
        let mut fields = Fields { at: value.at, ..Fields::default() };
        match &value.data {
            Data::Table(table) => {
                self.check_keys(table, keys);
                fields.own = Some(table);
            }
            _ => _ = self.expected::<()>(value, "a table"),
        }
        fields
    }

    pub fn check_keys(&mut self, table: &Table, keys: &[&[&str]]) {
        let known = || keys.iter().flat_map(|keys| keys.iter().copied());
        for (place, field) in table.0.iter().enumerate() {
            if self.is_full() {
                return;
            } else if known().all(|key| key != &*field.name) {
                self.unknown::<()>((field.at, "key", &field.name), known());
            } else if table.0[..place].iter().any(|other| other.name == field.name) {
                self.refuse::<()>(field.at, format_args!("\"{}\" is given twice", field.name));
            }
        }
    }
}

/// No more of a name than is worth showing or comparing.
fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(80)]
}
