//! Where a bank's files come from, and the sounds that banks share.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::SystemTime;

use crate::audio::sound::WeakSound;
use crate::audio::{LoadMode, Sound};
use crate::error::error;
use crate::tasks::lock;
use crate::{Result, paths};

pub(super) const MAX_BYTES: usize = 16 << 20;

pub(super) trait Stream: Read + Seek + Send {}
impl<T: Read + Seek + Send> Stream for T {}

type Open = dyn Fn(&str) -> io::Result<Box<dyn Stream>> + Send + Sync;

/// The game's own way to its files.
pub(super) struct Reader {
    pub open: Box<Open>,
    pub loaded: Loaded,
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Reader")
    }
}

/// How a bank's files are reached.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    pub confined: bool,
    pub reader: Option<Arc<Reader>>,
    pub given: HashMap<String, Sound>,
    pub language: Option<String>,
}

/// How a sound is held, and the bits of its target loudness.
pub(super) type Holding = (LoadMode, Option<u32>);

/// What changes when a file is saved. `None` if it is missing.
pub(super) type Stamp = Option<(u64, Option<SystemTime>)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    std::fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok()))
}

/// The sounds that are in memory, for as long as something else keeps them there.
#[derive(Default)]
pub(super) struct Loaded(Mutex<HashMap<(PathBuf, Stamp, Holding), WeakSound>>);

static FROM_DISK: LazyLock<Loaded> = LazyLock::new(Loaded::default);

impl Loaded {
    fn get_or(
        &self,
        key: (PathBuf, Stamp, Holding),
        load: impl FnOnce() -> Result<Sound>,
    ) -> Result<Sound> {
        if let Some(sound) = lock(&self.0).get(&key).and_then(WeakSound::upgrade) {
            return Ok(sound);
        }
        let sound = load()?;
        let mut all = lock(&self.0);
        if all.len() == all.capacity() {
            all.retain(|_, sound| sound.is_alive());
            let alive = all.len();
            all.reserve(alive);
        }
        all.insert(key, sound.downgrade());
        Ok(sound)
    }
}

/// The files of one load. Paths count from the folder of the bank's first file.
pub(super) struct Files<'a> {
    pub access: &'a Access,
    pub folder: PathBuf,
    /// All that were looked for on disk.
    pub stamps: Vec<(PathBuf, Stamp)>,
}

/// Joins two relative paths, and takes out each `.` and each `..` that it can.
pub(super) fn join(folder: &str, path: &str) -> String {
    if path.starts_with(['/', '\\']) {
        return path.into();
    }
    let mut parts = Vec::new();
    for part in folder.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl Files<'_> {
    /// What errors call a file.
    pub fn name(&self, path: &str) -> String {
        self.folder.join(path).display().to_string()
    }

    /// What the game's reader calls a file.
    fn name_for_reader(&self, path: &str) -> Result<String> {
        let path = paths::relative(path, self.access.confined, "bank")?;
        let folder = self.folder.to_string_lossy();
        Ok(if folder.is_empty() { path } else { format!("{folder}/{path}") })
    }

    fn find(&mut self, path: &str) -> Result<(PathBuf, Stamp)> {
        let path = paths::relative(path, self.access.confined, "bank")?;
        let whole = std::path::absolute(self.folder.join(&path))?;
        let stamp = stamp(&whole);
        self.stamps.push((whole, stamp));
        Ok((paths::on_disk(&self.folder, &path, self.access.confined, "bank")?, stamp))
    }

    pub fn bytes(&mut self, path: &str) -> Result<Vec<u8>> {
        let stream: Box<dyn Stream> = match &self.access.reader {
            Some(reader) => (reader.open)(&self.name_for_reader(path)?)?,
            None => Box::new(std::fs::File::open(self.find(path)?.0)?),
        };
        let mut bytes = Vec::new();
        stream.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        match bytes.len() <= MAX_BYTES {
            true => Ok(bytes),
            false => Err(error!(TooLarge, "a bank's file has at most {MAX_BYTES} bytes")),
        }
    }

    pub fn sound(&mut self, path: &str, holding: Holding) -> Result<Sound> {
        let mut options = Sound::options().mode(holding.0).name(self.name(path));
        if let Some(lufs) = holding.1 {
            options = options.target_loudness(f32::from_bits(lufs));
        }
        match &self.access.reader {
            Some(reader) => {
                let name = self.name_for_reader(path)?;
                let load = || options.from_reader((reader.open)(&name)?);
                reader.loaded.get_or((PathBuf::from(&name), None, holding), load)
            }
            None => {
                let (path, stamp) = self.find(path)?;
                FROM_DISK.get_or((path.canonicalize()?, stamp, holding), || options.load(path))
            }
        }
    }
}
