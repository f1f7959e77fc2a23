//! The values of parameters: for the world, for each emitter and for one event.

use std::collections::HashMap;
use std::sync::Arc;

use super::plan::{Parameter, key};

/// What a bank's parameter is set to. Numbers, `bool`s and `&str`s convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue<'a> {
    /// A number, which is held within the parameter's range.
    Number(f32),
    /// One of the parameter's labels.
    Label(&'a str),
}

impl From<f32> for ParameterValue<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<f64> for ParameterValue<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number as f32)
    }
}

impl From<bool> for ParameterValue<'_> {
    fn from(flag: bool) -> Self {
        Self::Number(flag.into())
    }
}

impl<'a> From<&'a str> for ParameterValue<'a> {
    fn from(label: &'a str) -> Self {
        Self::Label(label)
    }
}

/// A label, or a number on its way to another. Times are the master's, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Level {
    from: f32,
    pub to: f32,
    since: f64,
    pub label: u64,
}

/// The parameters that an emitter or an event has values of its own for.
pub(super) type Overrides = Vec<(usize, Level)>;

#[derive(Debug, Default)]
struct Slot {
    /// `None` until a bank declares it.
    declared: Option<Arc<Parameter>>,
    global: Option<Level>,
    default: Level,
}

#[derive(Debug, Default)]
pub(super) struct Parameters {
    slots: Vec<Slot>,
    numbers: HashMap<u64, usize>,
    pub emitters: HashMap<u64, Overrides>,
    /// Changes whenever any value may have.
    pub revision: u64,
    /// When the last glide ends.
    moves_until: f64,
}

impl Parameters {
    pub fn find(&self, key: u64) -> Option<usize> {
        self.numbers.get(&key).copied()
    }

    pub fn find_or_add(&mut self, key: u64) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        })
    }

    pub fn declare(&mut self, parameter: &Arc<Parameter>) -> usize {
        let number = self.find_or_add(key(&parameter.name));
        let (slot, value) = (&mut self.slots[number], parameter.default);
        let label = parameter.labels.get(value as usize).map_or(0, |label| label.1);
        slot.default = Level { from: value, to: value, since: 0.0, label };
        slot.declared = Some(parameter.clone());
        self.revision += 1;
        number
    }

    pub fn note_change(&mut self, number: usize, time: f64) {
        let glide = self.slots[number].declared.as_ref().map_or(0.0, |it| it.glide);
        (self.revision, self.moves_until) = (self.revision + 1, self.moves_until.max(time + glide));
    }

    /// Counts an update as a change if a glide was still going at its start.
    pub fn pass(&mut self, time: f64) {
        self.revision += u64::from(time < self.moves_until);
    }

    pub fn global(&self, number: usize) -> Level {
        self.slots[number].global.unwrap_or(self.slots[number].default)
    }

    /// What is set before any time has passed is how the game starts, and does not glide.
    pub fn glides_from(&self, number: usize, time: f64) -> Option<Level> {
        (time > 0.0).then(|| self.global(number))
    }

    pub fn set_global(&mut self, number: usize, level: Level) {
        self.slots[number].global = Some(level);
    }

    /// What the first of some scopes that has a value says, or else the world.
    #[inline]
    pub fn level(&self, number: usize, scopes: [&[(usize, Level)]; 2]) -> Level {
        let own = scopes.into_iter().flatten().find(|it| it.0 == number);
        own.map_or_else(|| self.global(number), |it| it.1)
    }

    pub fn of_emitter(&self, emitter: Option<u64>) -> &[(usize, Level)] {
        emitter
            .filter(|_| !self.emitters.is_empty())
            .and_then(|it| self.emitters.get(&it))
            .map_or(&[], |it| it)
    }

    #[inline]
    pub fn number_at(&self, number: usize, level: Level, time: f64) -> f32 {
        let glide = self.slots[number].declared.as_ref().map_or(0.0, |it| it.glide);
        match time - level.since {
            passed if passed >= glide => level.to,
            passed => level.from + (level.to - level.from) * (passed.max(0.0) / glide) as f32,
        }
    }

    /// Where a parameter goes from its level so far. With none it jumps. `None` if the value is bad.
    pub fn aim(
        &self,
        number: usize,
        old: Option<Level>,
        value: ParameterValue,
        time: f64,
    ) -> Option<Level> {
        let declared = self.slots[number].declared.as_deref();
        match value {
            ParameterValue::Label(name) => {
                let label = key(name);
                let is_known = declared.is_none_or(|it| it.labels.iter().any(|it| it.1 == label));
                is_known.then_some(Level { label, ..Level::default() })
            }
            ParameterValue::Number(to) => {
                if !to.is_finite() || declared.is_some_and(|it| !it.labels.is_empty()) {
                    return None;
                }
                let to =
                    declared.map_or(to, |it| to.clamp(it.range[0], it.range[1])).clamp(-1e30, 1e30);
                let from = old.map_or(to, |old| self.number_at(number, old, time));
                Some(old.filter(|old| old.to == to).unwrap_or(Level {
                    from,
                    to,
                    since: time,
                    label: 0,
                }))
            }
        }
    }

    pub fn value(
        &self,
        name: &str,
        own: &[(usize, Level)],
        emitter: Option<u64>,
    ) -> Option<ParameterValue<'_>> {
        let number = self.find(key(name))?;
        let level = self.level(number, [own, self.of_emitter(emitter)]);
        let labels = &self.slots[number].declared.as_ref()?.labels;
        match labels.is_empty() {
            true => Some(ParameterValue::Number(level.to)),
            false => {
                labels.iter().find(|it| it.1 == level.label).map(|it| ParameterValue::Label(&it.0))
            }
        }
    }
}

pub(super) fn get(overrides: &[(usize, Level)], number: usize) -> Option<Level> {
    overrides.iter().find(|it| it.0 == number).map(|it| it.1)
}

pub(super) fn put(overrides: &mut Overrides, number: usize, level: Level) {
    overrides.retain(|it| it.0 != number);
    overrides.push((number, level));
}
