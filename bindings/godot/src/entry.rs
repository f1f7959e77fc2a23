//! Where Godot loads and unloads the library.
#![expect(unsafe_code, reason = "an entry point is a promise to the bindings")]

use godot::classes::Engine;
use godot::prelude::*;

use crate::{driver, library, resources, settings, stage};

struct Extension;

#[gdextension]
// SAFETY: foley's own threads never call Godot, and the audio thread reaches only the mixer.
unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => {
                settings::register();
                resources::register();
            }
            InitStage::MainLoop if !Engine::singleton().is_editor_hint() => driver::start(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            stage::close();
            library::clear();
            resources::unregister();
        }
    }
}
