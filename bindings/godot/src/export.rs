//! Puts the files that foley reads into an exported game's pack.

use godot::classes::{
    DirAccess, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin,
};
use godot::prelude::*;

use crate::{resources, settings};

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct FoleyEditorPlugin {
    exporter: Option<Gd<FoleyExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for FoleyEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(FoleyExporter::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, base = EditorExportPlugin)]
struct FoleyExporter {
    base: Base<EditorExportPlugin>,
}

impl FoleyExporter {
    fn add_folder(&mut self, folder: &GString, patterns: &[&str]) {
        if FileAccess::file_exists(&folder.path_join(".gdignore")) {
            return;
        }
        let is_shown = |name: &&GString| !name.begins_with(".");
        for name in DirAccess::get_files_at(folder).as_slice().iter().filter(is_shown) {
            let path = folder.path_join(name);
            let is_listed = patterns.iter().any(|pattern| path.matchn_glob(*pattern));
            if is_listed || resources::class_of(&path).is_some() {
                self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
            }
        }
        for name in DirAccess::get_directories_at(folder).as_slice().iter().filter(is_shown) {
            self.add_folder(&folder.path_join(name), patterns);
        }
    }
}

#[godot_api]
impl IEditorExportPlugin for FoleyExporter {
    fn get_name(&self) -> GString {
        "foley".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        let patterns = settings::EXPORTED_FILES.get();
        self.add_folder(&"res://".into(), &Vec::from_iter(patterns.split(',').map(str::trim)));
    }

    /// Every bank and controller has been added already, since one may include another.
    fn export_file(&mut self, path: GString, _: GString, _: PackedStringArray) {
        if resources::class_of(&path).is_some() {
            self.base_mut().skip();
        }
    }

    // The bindings ask for these three, which Godot calls only for a plugin that customises.

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
