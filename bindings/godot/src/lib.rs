//! foley as a Godot add-on. `docs/godot.md` is its manual.
//!
//! Doc comments on classes, properties, functions and signals become the editor's help text.

mod bones;
mod convert;
mod driver;
mod entry;
mod export;
mod files;
mod globals;
mod library;
mod log;
mod nodes;
mod output;
mod puppet;
mod resources;
mod settings;
mod stage;
