//! The add-on's entries in the project's settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;

pub struct Setting {
    name: &'static str,
    default: &'static str,
}

/// The Godot bus that foley's mix plays on.
pub const OUTPUT_BUS: Setting = Setting { name: "foley/audio/output_bus", default: "Master" };
/// The bank's bus that follows the time scale. If it is empty, all sound does.
pub const GAME_BUS: Setting = Setting { name: "foley/audio/game_bus", default: "" };
/// The files that an export also packs as they are, since foley cannot read Godot's imports.
pub const EXPORTED_FILES: Setting = Setting {
    name: "foley/export/files",
    default: "*.wav, *.ogg, *.mp3, *.flac, *.glb, *.gltf, *.bin, *.vrm",
};

impl Setting {
    pub fn get(&self) -> String {
        ProjectSettings::singleton().get_setting_with_override(self.name).to_string()
    }
}

pub fn register() {
    let mut settings = ProjectSettings::singleton();
    for Setting { name, default } in [OUTPUT_BUS, GAME_BUS, EXPORTED_FILES] {
        if !settings.has_setting(name) {
            settings.set_setting(name, &default.to_variant());
        }
        settings.set_initial_value(name, &default.to_variant());
        settings.set_as_basic(name, true);
    }
}
