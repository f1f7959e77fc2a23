//! All that one part of a bank can name in another.

use std::collections::HashMap;
use std::sync::Arc;

use super::check::{ANY, Checker, Fields, SECONDS};
use super::document::Section;
use super::keys;
use crate::audio::Sound;
use crate::audio::bank::files::{Files, Holding, join};
use crate::audio::bank::plan::{Input, Parameter, key};
use crate::audio::bank::value::{Data, Field, Place, Value};

const BUILT_IN: [(&str, Input); 5] = [
    ("distance", Input::Distance),
    ("angle", Input::Angle),
    ("speed", Input::Speed),
    ("weight", Input::Weight),
    ("time", Input::Time),
];

pub(super) struct Scope<'v, 'f> {
    pub check: Checker,
    pub files: Files<'f>,
    pub parameters: Section<'v>,
    pub declared: Vec<Arc<Parameter>>,
    /// The master is the first.
    pub buses: Section<'v>,
    pub limits: Section<'v>,
    pub defaults: Section<'v>,
    pub events: Section<'v>,
    /// The one that was asked for, then the bank's own.
    pub languages: Vec<String>,
    pub sounds: HashMap<(String, Holding), Option<Sound>>,
    pub nodes_left: usize,
}

impl<'v> Scope<'v, '_> {
    pub fn declare(&mut self, field: &Field) {
        let check = &mut self.check;
        if BUILT_IN.iter().any(|it| it.0 == &*field.name) {
            check.refuse::<()>(field.at, format_args!("\"{}\" is built in", field.name));
        }
        let fields = check.fields(&field.value, &[keys::PARAMETER]);
        let names = check.list_in(fields, "labels").iter().filter_map(|label| check.text(label));
        let mut parameter = Parameter {
            name: (*field.name).into(),
            labels: names.map(|name| (name.into(), key(name))).collect(),
            range: [f32::MIN, f32::MAX],
            default: 0.0,
            glide: check.number_in(fields, "glide", SECONDS).unwrap_or(0.0),
        };
        let range = check.span_in(fields, "range", ANY);
        if let Some(range) = range {
            parameter.range = [range.0 as f32, range.1 as f32];
        }
        let default = match parameter.labels.is_empty() {
            true => check.number_in(fields, "default", range.map_or(ANY, |it| it.0..=it.1)),
            false => fields.get("default").and_then(|value| {
                let name = check.text(value)?;
                label_of(check, &parameter, name, value.at).map(|place| place as f64)
            }),
        };
        parameter.default =
            default.map_or(0_f32.clamp(parameter.range[0], parameter.range[1]), |it| it as f32);
        self.declared.push(Arc::new(parameter));
    }

    /// A number that a curve can follow.
    pub fn input(&mut self, value: &Value) -> Option<Input> {
        let name = self.check.text(value)?;
        match self.parameters.number(name) {
            Some(number) if self.declared[number].labels.is_empty() => {
                Some(Input::Parameter(number))
            }
            Some(_) => {
                self.check.refuse(value.at, format_args!("\"{name}\" is a label, and not a number"))
            }
            None => BUILT_IN.iter().find(|it| it.0 == name).map(|it| it.1).or_else(|| {
                let known = self.parameters.names().chain(BUILT_IN.map(|it| it.0));
                self.check.unknown((value.at, "parameter", name), known)
            }),
        }
    }

    /// A parameter that has labels.
    pub fn labelled(&mut self, value: &Value) -> Option<usize> {
        let number = self.parameters.find(&mut self.check, value)?;
        let Parameter { name, labels, .. } = &*self.declared[number];
        match labels.is_empty() {
            true => self.check.refuse(value.at, format_args!("\"{name}\" has no labels")),
            false => Some(number),
        }
    }

    pub fn label(&mut self, parameter: usize, name: &str, at: Place) -> Option<u64> {
        label_of(&mut self.check, &self.declared[parameter], name, at).map(|_| key(name))
    }

    /// A table with these keys, over its defaults.
    pub fn with_defaults(&mut self, value: &'v Value, keys: &[&[&str]]) -> Fields<'v> {
        let mut fields = self.check.fields(value, keys);
        let named = fields.get("defaults").and_then(|it| self.defaults.find(&mut self.check, it));
        if let Some(Data::Table(table)) = named.map(|it| &self.defaults.entries[it].value.data) {
            fields.under = Some(table);
        }
        fields
    }

    /// A sound that cannot be loaded gives a warning, and is left out.
    pub fn sound(&mut self, value: &Value, holding: Holding) -> Option<Sound> {
        let name = self.check.text(value)?;
        if let Some(sound) = self.files.access.given.get(name) {
            return Some(sound.clone());
        }
        let path = join(&self.check.pages[value.at.file as usize].sound_folder, name);
        if !path.contains("{language}") {
            return self.load(path, holding, value.at);
        }
        if self.languages.is_empty() {
            return self
                .check
                .refuse(value.at, "a path has {language}, and the bank has no `language`");
        }
        (0..self.languages.len()).find_map(|it| {
            self.load(path.replace("{language}", &self.languages[it]), holding, value.at)
        })
    }

    fn load(&mut self, path: String, holding: Holding, at: Place) -> Option<Sound> {
        let Self { sounds, files, check, .. } = self;
        let load = |(path, _): &(String, Holding)| match files.sound(path, holding) {
            Ok(sound) => {
                for warning in sound.warnings() {
                    let cause = format_args!("{path}: {warning}");
                    check.warnings.push(check.located(at, crate::ErrorKind::Unsupported, cause));
                }
                Some(sound)
            }
            Err(error) => {
                let error = error.in_file(path);
                check.warnings.push(check.located(at, error.kind(), error));
                None
            }
        };
        sounds.entry((path, holding)).or_insert_with_key(load).clone()
    }

    /// Text, or a table of it by language.
    pub fn words(&mut self, value: &'v Value) -> Option<&'v str> {
        let Data::Table(table) = &value.data else { return self.check.text(value) };
        let chosen = self.languages.iter().find_map(|language| table.get(language));
        self.check.text(chosen.or(table.0.first().map(|it| &it.value)).unwrap_or(value))
    }
}

fn label_of(check: &mut Checker, parameter: &Parameter, name: &str, at: Place) -> Option<usize> {
    let mut names = parameter.labels.iter().map(|label| &*label.0);
    let known = names.clone();
    names.position(|it| it == name).or_else(|| check.unknown((at, "label", name), known))
}
