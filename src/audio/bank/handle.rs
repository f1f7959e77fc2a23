//! A bank that has been read.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::plan::{Drive, Event, Node, Parameter, Plan};
use super::read::Reading;
use crate::audio::Sound;
use crate::audio::rooms::Material;
use crate::{Error, Result};

/// Events, music and a mix, with their sounds. Give it to [`Audio::add_bank`](crate::audio::Audio::add_bank).
///
/// Cloning one is cheap, and several [`Audio`](crate::audio::Audio)s can share it.
///
/// ```
/// use foley::audio::bank::Bank;
///
/// let bank = Bank::load("assets/level.toml")?;
/// assert!(bank.events().any(|name| name == "footstep"));
/// println!("{} bytes, {} warnings", bank.memory_bytes(), bank.warnings().len());
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Bank(Arc<Reading>);

/// What a bank says of one of its parameters.
#[derive(Clone, Copy, Debug)]
pub struct ParameterInfo<'a>(&'a Parameter);

impl Bank {
    pub(super) fn new(reading: Reading) -> Result<Self> {
        reading.mistakes.first().cloned().map_or_else(|| Ok(Self(Arc::new(reading))), Err)
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// The names of its events, and then of its pieces of music.
    pub fn events(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.plan.events.iter().map(|event| &*event.name)
    }

    /// Whether an event goes on until it is released or stopped. `None` if there is no such event.
    pub fn is_endless(&self, event: &str) -> Option<bool> {
        let number = *self.0.plan.numbers.get(&super::plan::key(event))?;
        Some(self.0.plan.events[number].nodes[0].is_endless)
    }

    /// Its parameters.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = ParameterInfo<'_>> {
        self.0.plan.parameters.iter().map(|parameter| ParameterInfo(parameter))
    }

    /// The names of its buses. The first is `master`.
    pub fn buses(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.plan.mix.buses.iter().map(|bus| &*bus.0)
    }

    /// The names of its presets.
    pub fn presets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.plan.mix.presets.iter().map(|preset| &*preset.name)
    }

    /// One of its materials, or else a common one, for the game's geometry.
    pub fn material(&self, name: &str) -> Option<Material> {
        let own = self.0.plan.floor.materials.iter().find(|it| &*it.0 == name).map(|it| it.1);
        own.or_else(|| Material::common().find(|it| it.0 == name).map(|it| it.1))
    }

    /// Its sounds, each once.
    pub fn sounds(&self) -> &[Sound] {
        &self.0.sounds
    }

    /// The files on disk that it was read from, and those that it looked for.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.0.stamps.iter().map(|file| &*file.0)
    }

    /// What did not stop it from loading, such as a missing sound.
    pub fn warnings(&self) -> &[Error] {
        &self.0.warnings
    }

    /// About how much memory it holds. A sound that two banks share counts in both.
    pub fn memory_bytes(&self) -> usize {
        let events = self.0.plan.events.iter().map(|event| {
            size_of::<Event>()
                + event.nodes.capacity() * size_of::<Node>()
                + event.drives.capacity() * size_of::<Drive>()
        });
        events.chain(self.0.sounds.iter().map(Sound::memory_bytes)).sum()
    }
}

impl std::fmt::Debug for Bank {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bank").field("events", &self.events().len()).finish_non_exhaustive()
    }
}

impl<'a> ParameterInfo<'a> {
    /// Its name.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// The labels that it can have. It is a number if there are none.
    pub fn labels(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.0.labels.iter().map(|label| &*label.0)
    }

    /// What a number is held within, if the bank says.
    pub fn range(self) -> Option<RangeInclusive<f32>> {
        let [least, most] = self.0.range;
        (least > f32::MIN).then_some(least..=most)
    }
}
