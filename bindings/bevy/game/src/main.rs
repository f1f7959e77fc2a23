//! Opens the game in a window.

use bevy::prelude::*;

fn main() -> AppExit {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/../../../assets").into(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    App::new().add_plugins((DefaultPlugins.set(assets), house::foley(), house::plugin)).run()
}
