//! What every part of compiling shares: finding names, and errors that give the line.

use std::collections::{HashMap, HashSet};

use toml::Spanned;

use crate::animation::JointId;
use crate::animation::body::{Dial, Gate, LEVELS};
use crate::animation::controller::graph::Graph;
use crate::animation::controller::text::{Text, on_line};
use crate::animation::model::Model;
use crate::animation::names::find_unique;
use crate::error::error;
use crate::{Result, Seconds};

/// Of each of parameters, states, transitions and sections.
pub(super) const MAX_ITEMS: usize = 4096;
/// Of each of layers, sets, goals, looks and reaches.
pub(super) const MAX_PARTS: usize = 64;

pub(super) fn text_of(key: &Spanned<String>) -> Text {
    key.clone().into()
}

pub(super) struct Compiler<'a> {
    pub source: &'a [u8],
    pub model: Model,
    pub graph: Graph,
    pub taken: HashSet<(&'static str, String)>,
    /// The clips that the set in hand plays in place of others.
    pub swaps: HashMap<usize, usize>,
}

impl Compiler<'_> {
    pub fn at<T>(&self, text: &Text, result: Result<T>) -> Result<T> {
        result.map_err(|cause| on_line(self.source, text.at, cause))
    }

    pub fn check(&self, name: &Text, valid: bool, problem: &str) -> Result<()> {
        let problem = || error!(InvalidArgument, "\"{}\" {problem}", name.text);
        self.at(name, valid.then_some(()).ok_or_else(problem))
    }

    /// Takes a name for the `index`th thing of its kind.
    pub fn claim(
        &mut self,
        what: &'static str,
        name: &Text,
        path: &str,
        index: usize,
        most: usize,
    ) -> Result<()> {
        if index >= most {
            return self.at(name, Err(error!(TooLarge, "past the limit of {most} {what}s")));
        }
        let unique = self.taken.insert((what, path.into()));
        self.check(name, unique, &format!("is the name of another {what}"))
    }

    pub fn joint(&self, name: &Text) -> Result<JointId> {
        self.at(name, self.model.joint(&name.text))
    }

    pub fn clip(&self, name: &Text) -> Result<usize> {
        let clip = self.at(name, self.model.clip(&name.text))?.0.index as usize;
        Ok(self.swaps.get(&clip).copied().unwrap_or(clip))
    }

    pub fn param(&self, name: &Text) -> Result<usize> {
        self.at(name, self.graph.find_param(&name.text))
    }

    pub fn joints(&self, names: &[Text]) -> Result<Vec<JointId>> {
        names.iter().map(|name| self.joint(name)).collect()
    }

    pub fn any_param(&self, name: &Option<Text>) -> Result<Option<usize>> {
        name.as_ref().map(|name| self.param(name)).transpose()
    }

    pub fn goal(&self, name: &Text) -> Result<usize> {
        self.at(name, find_unique("goal", &name.text, self.graph.goals.iter().map(|it| &*it.name)))
    }

    /// How much shows of the feature that is named.
    pub fn gate(
        &mut self,
        name: &Text,
        weight: Option<f32>,
        by: &Option<Text>,
        level: u8,
    ) -> Result<Gate> {
        let (weight, level) = (weight.unwrap_or(1.0), usize::from(level));
        let is_sound = (0.0..=1.0).contains(&weight) && level < LEVELS;
        self.check(name, is_sound, "needs a weight from 0 to 1, and a `lod` from 0 to 3")?;
        let dial = |by: &Text| match (self.param(by), self.model.skeleton().float(&by.text)) {
            (Err(_), Ok(float)) => Ok(Dial::Float(float)),
            (param, _) => param.map(Dial::Param),
        };
        let by = by.as_ref().map(dial).transpose()?;
        if let Some(Dial::Param(param)) = by {
            self.graph.params[param].moves_body = true;
        }
        Ok(Gate { weight, by, level })
    }

    /// A time that belongs to what is named.
    pub fn ticks(&self, name: &Text, seconds: f64) -> Result<i64> {
        self.check(name, (0.0..=3_600.0).contains(&seconds), "needs times from 0 to an hour")?;
        Ok(Seconds::from(seconds).ticks())
    }
}
