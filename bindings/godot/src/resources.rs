//! Banks and controllers as resources, which Godot loads from `.toml` files.

use std::cell::RefCell;

use godot::classes::{FileAccess, IResourceFormatLoader, ResourceLoader};
use godot::global::Error;
use godot::prelude::*;

/// A bank: a TOML file of events, music and a mix.
///
/// Give it to a [FoleyBankLoader]. When the file or one of its sounds is saved, the running game
/// changes.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct FoleyBank;

/// A controller: a TOML file of parameters, states and blends.
///
/// Give it to a [FoleyCharacter]. When the file is saved, characters take the new rules and keep
/// their states.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct FoleyController;

const BANK: &str = "FoleyBank";
const CONTROLLER: &str = "FoleyController";

/// The file of a resource, or an empty string.
pub fn path_of<T: Inherits<Resource>>(resource: &Option<Gd<T>>) -> String {
    resource.clone().map(|it| it.upcast().get_path().to_string()).unwrap_or_default()
}

/// The class of a `.toml` file, if it is one of ours. It is judged by its keys and is not parsed,
/// so that a scene still opens while the file has a mistake.
pub fn class_of(path: &GString) -> Option<&'static str> {
    if path.get_extension().to_lower() != "toml" || !FileAccess::file_exists(path) {
        return None;
    }
    let text = String::from_utf8_lossy(FileAccess::get_file_as_bytes(path).as_slice()).into_owned();
    let (mut in_table, mut has_version, mut has_rules) = (false, false, false);
    for line in text.lines().map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t'])) {
        let is_header = line.starts_with('[');
        in_table |= is_header;
        if is_header || !in_table {
            let key = line.trim_start_matches(['[', ' ']).split(['.', ']', '=', ' ']).next()?;
            has_version |= key == "version";
            has_rules |= ["layers", "clips", "montages", "feet", "springs", "face"].contains(&key);
        }
    }
    has_version.then_some(if has_rules { CONTROLLER } else { BANK })
}

#[derive(GodotClass)]
#[class(init, tool, base = ResourceFormatLoader)]
struct FoleyResourceLoader;

#[godot_api]
impl IResourceFormatLoader for FoleyResourceLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [GString::from("toml")].into()
    }

    fn handles_type(&self, class: StringName) -> bool {
        [BANK, CONTROLLER, "Resource"].contains(&class.to_string().as_str())
    }

    fn get_resource_type(&self, path: GString) -> GString {
        class_of(&path).unwrap_or_default().into()
    }

    fn load(&self, path: GString, _: GString, _: bool, _: i32) -> Variant {
        match class_of(&path) {
            Some(BANK) => FoleyBank::new_gd().to_variant(),
            Some(_) => FoleyController::new_gd().to_variant(),
            None => Error::ERR_FILE_UNRECOGNIZED.to_variant(),
        }
    }
}

thread_local! {
    static LOADER: RefCell<Option<Gd<FoleyResourceLoader>>> = const { RefCell::new(None) };
}

pub fn register() {
    let loader = FoleyResourceLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn unregister() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}
