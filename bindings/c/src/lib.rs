//! foley as a C library. `include/foley.h` is generated from these files by `generate`.
//!
//! # Safety
//!
//! Every `unsafe` function here has the one contract that `generate/preamble.h` gives to C: a
//! pointer is null, or it points to what its type and its count say, for the length of the call.
//! Raw pointers are read only in `arguments`, and callbacks are called as their comments promise.
#![allow(unsafe_op_in_unsafe_fn)]

// What every function is built from.
mod arguments;
mod ids;
mod log;
mod owner;
mod result;
mod space;
mod values;

// In the order of the header, which the empty lines keep from rustfmt.
mod create;
mod workers;

mod frame;

mod events;
mod files;
mod sounds;

mod cue;
mod sources;

mod banks;
mod buses;
mod effects;
mod listeners;
mod output;
mod rooms;

mod models;

mod controllers;

mod characters;

mod actions;
mod body;
mod meshes;
mod poses;

mod links;
mod nodes;

mod inspector;
mod snapshots;
mod stats;

// For the benchmark, which calls these as C does.
pub use {
    characters::*, controllers::*, create::*, cue::*, events::*, frame::*, ids::*, links::*,
    listeners::*, models::*, nodes::*, output::*, owner::*, poses::*, result::*, sounds::*,
    sources::*, values::*,
};

/// What every file of functions uses.
mod prelude {
    pub(crate) use std::ffi::{c_char, c_void};
    pub(crate) use std::mem::MaybeUninit;

    pub(crate) use crate::arguments::*;
    pub(crate) use crate::ids::*;
    pub(crate) use crate::log::call;
    pub(crate) use crate::owner::*;
    pub(crate) use crate::result::*;
    pub(crate) use crate::values::*;
}
