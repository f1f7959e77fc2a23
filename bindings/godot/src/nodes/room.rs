//! The node that makes a room.

use foley::audio::rooms::{Material, Room, RoomId, RoomReverb};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};

use crate::{convert, log, stage};

/// A box around this node that keeps sound in, and rings by its size and its walls.
///
/// Join it to another room, or to the outdoors, with a [FoleyPortal].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FoleyRoom {
    /// Its width, height and depth.
    #[export]
    #[var(set)]
    #[init(val = Vector3::new(4.0, 3.0, 4.0))]
    size: Vector3,
    /// What its walls are made of: a common material, or one that a bank in the tree defines.
    #[export]
    #[var(set)]
    #[init(val = "furnished".into())]
    walls: GString,
    /// How loud its reverb is beside the direct sound of a distant source.
    #[export(range = (0.0, 1.0))]
    #[var(set)]
    #[init(val = 0.7)]
    reverb_level: f32,
    built: Option<(RoomId, Transform3D)>,
    base: Base<Node3D>,
}

#[godot_api]
impl FoleyRoom {
    #[func]
    fn set_size(&mut self, size: Vector3) {
        self.size = size;
        self.rebuild();
    }

    #[func]
    fn set_walls(&mut self, walls: GString) {
        self.walls = walls;
        self.rebuild();
    }

    #[func]
    fn set_reverb_level(&mut self, level: f32) {
        self.reverb_level = level;
        if let Some((room, _)) = self.built {
            stage::with_audio(|it| it.set_room_reverb(room, &RoomReverb::default().level(level)));
        }
    }

    /// Whether foley counts a point of the world as being in this room.
    #[func]
    fn contains(&self, point: Vector3) -> bool {
        let found = stage::with_audio(|audio| audio.room_at(point.to_array()));
        self.built.is_some_and(|(room, _)| found == Some(room))
    }

    /// What the editor warns of.
    #[func]
    fn warnings(&self) -> PackedStringArray {
        let is_flat = self.size.to_array().iter().any(|side| *side <= 0.0);
        convert::lines(is_flat.then(|| "Each side of its size must be above zero.".into()))
    }

    fn has_moved(&self) -> bool {
        let node = self.base();
        node.is_inside_tree() && self.built.is_none_or(|it| it.1 != node.get_global_transform())
    }

    fn remove(&mut self) {
        if let Some((room, _)) = self.built.take() {
            stage::with(|stage| {
                stage.engine.audio_mut().remove_room(room);
                stage.rooms_changed = true;
            });
        }
    }

    fn rebuild(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        self.remove();
        let (place, half) = (self.base().get_global_transform(), self.size / 2.0);
        let (name, walls) = (self.base().get_name(), self.walls.to_string());
        stage::with(|stage| {
            let audio = stage.engine.audio_mut();
            let material = audio.banks().find_map(|bank| bank.material(&walls));
            let material =
                material.or_else(|| Some(Material::common().find(|it| it.0 == walls)?.1));
            if material.is_none() {
                log::complain(format_args!("{name}: no material is called \"{walls}\""));
            }
            let room = Room::cuboid((-half).to_array(), half.to_array())
                .transformed(convert::to_foley(place))
                .walls(material.unwrap_or_default())
                .reverb(RoomReverb::default().level(self.reverb_level));
            let room = audio.add_room(&room).map_err(|error| error.in_file(name));
            self.built = log::checked(room).map(|room| (room, place));
            stage.rooms_changed = true;
        });
        self.base_mut().update_configuration_warnings();
    }
}

#[godot_api]
impl INode3D for FoleyRoom {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().set_notify_transform(true),
            // By now every bank of the scene is in the tree, with its materials.
            Node3DNotification::POST_ENTER_TREE => self.rebuild(),
            Node3DNotification::TRANSFORM_CHANGED if self.has_moved() => self.rebuild(),
            Node3DNotification::EXIT_TREE => self.remove(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "walls" {
            let names = Vec::from_iter(Material::common().map(|it| it.0));
            property.hint_info.hint = PropertyHint::ENUM_SUGGESTION;
            property.hint_info.hint_string = GString::from(&names.join(","));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
