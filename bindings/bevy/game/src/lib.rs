//! Find the two noisy things in the house by ear, and strike them silent.

pub mod building;
pub mod crowd;
pub mod hero;
pub mod rules;
pub mod view;

use bevy::prelude::*;
use bevy_foley::prelude::*;

/// Only the bank's bus `world` follows the game's time, so the music plays through a pause.
pub fn foley() -> FoleyPlugin {
    FoleyPlugin::default().game_bus("world")
}

pub fn plugin(app: &mut App) {
    app.add_plugins((building::plugin, crowd::plugin, hero::plugin, rules::plugin, view::plugin));
}
