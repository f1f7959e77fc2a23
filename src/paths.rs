//! The rules for a path that one file gives to another.

use std::path::{Path, PathBuf};

use crate::error::error;
use crate::{Error, Result};

fn escapes(owner: &str) -> Error {
    error!(Unsupported, "it is outside the {owner}'s folder")
}

/// Gives a path forward slashes. It must be relative and, if `confined`, stay under its start.
pub(crate) fn relative(path: &str, confined: bool, owner: &str) -> Result<String> {
    let path = path.replace('\\', "/");
    // A colon makes a scheme, a drive or a stream of a Windows file.
    if path.starts_with('/') || path.contains(':') {
        return Err(error!(Unsupported, "only relative paths are read"));
    }
    let mut depth = 0;
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        depth += if part == ".." { -1 } else { 1 };
        if confined && depth < 0 {
            return Err(escapes(owner));
        }
    }
    Ok(path)
}

/// Finds a regular file. If `confined`, no link may lead out of the folder.
pub(crate) fn on_disk(folder: &Path, path: &str, confined: bool, owner: &str) -> Result<PathBuf> {
    let folder = Path::new(".").join(folder);
    let path = folder.join(path);
    if confined && !path.canonicalize()?.starts_with(folder.canonicalize()?) {
        return Err(escapes(owner));
    }
    // Opening a pipe or a device could block for ever.
    match std::fs::metadata(&path)?.is_file() {
        true => Ok(path),
        false => Err(error!(Unsupported, "it is not a regular file")),
    }
}
