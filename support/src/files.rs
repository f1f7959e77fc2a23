//! Where the files are.

use std::io::Write;
use std::path::{Path, PathBuf};

pub const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets");
pub const MAIN_RIG: &str = "models/AnimationLibrary_Godot_Standard.gltf";

/// A path under the folder of real files beside the project. Says so when it is absent.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(path);
    if !path.exists() {
        // Straight to the stream, which the test runner does not capture.
        let _ = writeln!(std::io::stderr(), "skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}
