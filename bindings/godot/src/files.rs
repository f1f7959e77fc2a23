//! Reads files through Godot, so that they come from the pack in an exported game.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use godot::classes::{FileAccess, Os, ProjectSettings};
use godot::prelude::*;

/// What changes when a file is saved. Godot's own times count whole seconds.
type Stamp = Option<(u64, SystemTime)>;

/// Reads files, and remembers how each one that it was asked for stood on disk.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Vec<(PathBuf, Stamp)>>>);

fn stamp(path: &PathBuf) -> Stamp {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Whether the game runs from a project's folder, whose files may be saved at any time.
pub fn can_change() -> bool {
    Os::singleton().has_feature("editor")
}

impl Files {
    fn seen(&self) -> MutexGuard<'_, Vec<(PathBuf, Stamp)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = GString::from(path).simplify_path();
        let on_disk = PathBuf::from(ProjectSettings::singleton().globalize_path(&path).to_string());
        self.seen().push((on_disk.clone(), stamp(&on_disk)));
        if !FileAccess::file_exists(&path) {
            let cause = match can_change() {
                true => "there is no such file",
                false => "it is not in the pack: see the setting foley/export/files",
            };
            return Err(io::Error::new(io::ErrorKind::NotFound, cause));
        }
        Ok(FileAccess::get_file_as_bytes(&path).to_vec())
    }

    /// Also watches what `other` has read.
    pub fn include(&self, other: &Self) {
        self.seen().extend_from_slice(&other.seen());
    }

    pub fn have_changed(&self) -> bool {
        self.seen().iter().any(|(path, then)| stamp(path) != *then)
    }
}
