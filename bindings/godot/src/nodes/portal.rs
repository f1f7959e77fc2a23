//! The node that joins two rooms.

use foley::audio::rooms::{Portal, PortalId};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::stage::{self, Stage};
use crate::{convert, log};

/// How far to each side a portal looks for its rooms.
const REACH: f32 = 0.5;

/// A doorway or a window, in this node's XY plane, that lets sound through.
///
/// It joins whatever is half a metre in front of it and behind it: two [FoleyRoom]s, or one and
/// the outdoors.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FoleyPortal {
    /// Its width and height.
    #[export]
    #[var(set)]
    #[init(val = Vector2::new(1.0, 2.0))]
    size: Vector2,
    /// How far open its door is. Change it as the door swings, and leave this node still.
    #[export(range = (0.0, 1.0))]
    #[var(set)]
    #[init(val = 1.0)]
    open: f32,
    id: Option<PortalId>,
    base: Base<Node3D>,
}

#[godot_api]
impl FoleyPortal {
    #[func]
    fn set_size(&mut self, size: Vector2) {
        self.size = size;
        self.moved();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_open(&mut self, open: f32) {
        self.open = open.clamp(0.0, 1.0);
        if let Some(id) = self.id {
            stage::with_audio(|audio| audio.set_portal_open(id, self.open));
        }
    }

    /// What the editor warns of.
    #[func]
    fn warnings(&self) -> PackedStringArray {
        let is_flat = self.size.x <= 0.0 || self.size.y <= 0.0;
        convert::lines(is_flat.then(|| "Its width and height must be above zero.".into()))
    }

    fn moved(&mut self) {
        if self.base().is_inside_tree() {
            // While rooms are changing, it waits for them.
            stage::with(|stage| (!stage.rooms_changed).then(|| self.rebuild(stage)));
        }
    }

    pub fn rebuild(&mut self, stage: &mut Stage) {
        let (audio, place) = (stage.engine.audio_mut(), self.base().get_global_transform());
        self.id.take().into_iter().for_each(|id| audio.remove_portal(id));
        let ahead = place.basis.col_c().normalized_or_zero() * REACH;
        let rooms = [place.origin - ahead, place.origin + ahead];
        let rooms = rooms.map(|point| audio.room_at(point.to_array()));
        let place = convert::to_foley(place);
        let size = [self.size.x * place.scale[0].abs(), self.size.y * place.scale[1].abs()];
        let portal = Portal::new(rooms, place.translation, size).rotation(place.rotation);
        let added = audio.add_portal(&portal.open(self.open));
        self.id = log::checked(added.map_err(|error| error.in_file(self.base().get_name())));
    }
}

#[godot_api]
impl INode3D for FoleyPortal {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().set_notify_transform(true);
                stage::with(|stage| {
                    stage.portals.insert(self.base().instance_id());
                    stage.rooms_changed = true;
                });
            }
            Node3DNotification::TRANSFORM_CHANGED => self.moved(),
            Node3DNotification::EXIT_TREE => {
                stage::with(|stage| stage.portals.remove(&self.base().instance_id()));
                if let Some(id) = self.id.take() {
                    stage::with_audio(|audio| audio.remove_portal(id));
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
