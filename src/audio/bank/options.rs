//! The ways to load a bank.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use super::files::{Access, Reader};
use super::handle::Bank;
use super::read::{Origin, read};
use super::value::Table;
use crate::audio::Sound;
use crate::{Error, Result};

/// Loads banks with other than the default choices.
///
/// ```
/// use foley::audio::bank::Bank;
/// let bank = Bank::options().language("fr").confine(true).load("assets/level.toml")?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BankOptions {
    pub(super) access: Access,
    pub(super) watches: bool,
}

impl Bank {
    /// Reads a bank's file, and loads its sounds.
    ///
    /// # Errors
    /// The first mistake, with its file and line. A missing sound is only a [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::options().load(path)
    }

    /// The way to choose a language, to read from a pack, or to make a bank in code.
    pub fn options() -> BankOptions {
        BankOptions::default()
    }
}

impl BankOptions {
    /// What stands for `{language}` in paths, and picks the captions. Whatever is missing in this
    /// language comes from the bank's own.
    pub fn language(mut self, language: impl Into<String>) -> Self {
        self.access.language = Some(language.into());
        self
    }

    /// Refuses files outside the bank's folder, as for a bank that a player made. Either way, a
    /// bank reaches only regular files by relative path.
    pub fn confine(mut self, confine: bool) -> Self {
        self.access.confined = confine;
        self
    }

    /// Opens every file through `open` instead of the disk, as from a pack. Paths have forward
    /// slashes. Banks that are loaded with clones of these options share their sounds.
    pub fn reader<R: Read + Seek + Send + 'static>(
        mut self,
        open: impl Fn(&str) -> io::Result<R> + Send + Sync + 'static,
    ) -> Self {
        let open = Box::new(move |path: &str| Ok(Box::new(open(path)?) as _));
        self.access.reader = Some(Arc::new(Reader { open, loaded: Default::default() }));
        self
    }

    /// Uses a sound of the game's wherever the bank gives this name as a path.
    pub fn sound(mut self, name: impl Into<String>, sound: &Sound) -> Self {
        self.access.given.insert(name.into(), sound.clone());
        self
    }

    /// Has [`Audio::load_bank`](crate::audio::Audio::load_bank) load the bank again each time
    /// that one of its files on disk is saved.
    pub fn watch(self, watch: bool) -> Self {
        Self { watches: watch, ..self }
    }

    /// Reads a bank's file, and loads its sounds.
    ///
    /// # Errors
    /// As [`Bank::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Bank> {
        Bank::new(read(&Origin::File(path.as_ref()), &self.access))
    }

    /// Reads a bank's text. Its paths count from the working directory.
    ///
    /// # Errors
    /// As [`Bank::load`].
    pub fn from_bytes(&self, text: impl AsRef<[u8]>) -> Result<Bank> {
        Bank::new(read(&Origin::Text(text.as_ref()), &self.access))
    }

    /// Makes a bank from a [`Table`] that says what a file would.
    ///
    /// # Errors
    /// The first mistake.
    pub fn build(&self, table: &Table) -> Result<Bank> {
        Bank::new(read(&Origin::Table(table), &self.access))
    }

    /// Every mistake in a bank's file, up to a hundred. There are none if it would load.
    pub fn mistakes(&self, path: impl AsRef<Path>) -> Vec<Error> {
        read(&Origin::File(path.as_ref()), &self.access).mistakes
    }
}
