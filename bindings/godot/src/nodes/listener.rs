//! The node that hears.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::convert;
use crate::stage::{self, Stage};

const LISTENERS: u32 = 4;

/// Hears from where it is, facing -Z as a camera does. With none, placed sounds are silent.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FoleyListener {
    /// Which of the four listeners this is. Give each player of a split screen their own.
    #[export(range = (0.0, 3.0))]
    #[var(set)]
    number: u32,
    base: Base<Node3D>,
}

#[godot_api]
impl FoleyListener {
    #[func]
    fn set_number(&mut self, number: u32) {
        if self.base().is_inside_tree() {
            stage::with_audio(|audio| audio.remove_listener(self.number as usize));
        }
        self.number = number.min(LISTENERS - 1);
    }

    pub fn follow(&self, stage: &mut Stage) {
        let place = convert::to_foley(self.base().get_global_transform());
        stage.engine.audio_mut().set_listener(self.number as usize, place);
    }
}

#[godot_api]
impl INode3D for FoleyListener {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            stage::with(|stage| stage.listeners.insert(self.base().instance_id()));
        } else if what == Node3DNotification::EXIT_TREE {
            stage::with(|stage| stage.listeners.remove(&self.base().instance_id()));
            stage::with_audio(|audio| audio.remove_listener(self.number as usize));
        }
    }
}
