//! Plays one event: gives its leader parts a little ahead of time, and steers them.
//!
//! Times count from the event's start on its bus's clock, so pause and slow motion need no code here.

mod chance;
mod music;
mod nodes;
mod notes;
mod player;
mod run;
mod score;
mod turns;
mod voicing;

pub(super) use chance::{Memory, mix};
pub(super) use player::{Player, Surroundings};
pub(super) use run::{Binding, Run, Script};
