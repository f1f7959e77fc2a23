//! Rooms, and the portals that join them.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use foley::audio::rooms::{self, Material, PortalId, RoomId, RoomReverb};

use crate::bank::Banks;
use crate::convert;
use crate::engine::Foley;

/// How far to each side a portal looks for its rooms.
const REACH: f32 = 0.5;

/// A box around its entity that keeps sound in, and rings by its size and its walls.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct Room {
    /// Its width, height and depth.
    pub size: Vec3,
    /// What its walls are made of: a [common](Material::common) material, or one of a bank's.
    pub walls: String,
    /// How loud its reverb is beside the direct sound of a distant source, from 0 to 1.
    pub reverb_level: f32,
}

impl Default for Room {
    fn default() -> Self {
        Self::new(Vec3::new(4.0, 3.0, 4.0))
    }
}

impl Room {
    /// A furnished room of this size.
    pub fn new(size: Vec3) -> Self {
        Self { size, walls: "furnished".into(), reverb_level: 0.7 }
    }

    /// Says what its walls are made of.
    #[must_use]
    pub fn walls(self, material: &str) -> Self {
        Self { walls: material.into(), ..self }
    }

    /// Sets how loud its reverb is.
    #[must_use]
    pub fn reverb_level(self, reverb_level: f32) -> Self {
        Self { reverb_level, ..self }
    }
}

/// A doorway or a window, in its entity's XY plane, that lets sound through.
///
/// It joins whatever is half a metre in front of it and behind it: two [`Room`]s, or one and the
/// outdoors.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct Portal {
    /// Its width and height.
    pub size: Vec2,
    /// How far open its door is, from 0 to 1. Change it as the door swings, and leave the entity
    /// still.
    pub open: f32,
}

impl Default for Portal {
    fn default() -> Self {
        Self::new(Vec2::new(1.0, 2.0))
    }
}

impl Portal {
    /// An open portal of this size.
    pub fn new(size: Vec2) -> Self {
        Self { size, open: 1.0 }
    }
}

/// What foley has been given, and what each was made from. One that it refused has no id.
#[derive(Resource, Debug, Default)]
pub struct FloorPlan {
    rooms: EntityHashMap<(Option<RoomId>, (Vec3, Material, GlobalTransform))>,
    portals: EntityHashMap<(Option<PortalId>, (Vec2, GlobalTransform))>,
    rooms_changed: bool,
}

fn in_entity(error: foley::Error, entity: Entity, name: Option<&Name>) -> foley::Error {
    error.in_file(name.map_or_else(|| format!("entity {entity}"), Name::to_string))
}

pub fn sync_rooms(
    all: Query<(Entity, Ref<Room>, Ref<GlobalTransform>)>,
    (names, banks): (Query<&Name>, Res<Banks>),
    mut removed: RemovedComponents<Room>,
    mut plan: ResMut<FloorPlan>,
    mut foley: ResMut<Foley>,
) {
    for entity in removed.read() {
        if let Some((Some(id), _)) = plan.rooms.remove(&entity) {
            foley.audio_mut().remove_room(id);
            plan.rooms_changed = true;
        }
    }
    for (entity, room, place) in &all {
        if !(room.is_changed() || place.is_changed() || banks.is_changed()) {
            continue;
        }
        let own = foley.audio().banks().find_map(|bank| bank.material(&room.walls));
        let walls = own.or_else(|| Some(Material::common().find(|it| it.0 == room.walls)?.1));
        if walls.is_none() && !banks.is_loading {
            foley.complain(format_args!("no material is called \"{}\"", room.walls));
        }
        let shape = (room.size, walls.unwrap_or_default(), *place);
        let reverb = RoomReverb::default().level(room.reverb_level);
        match plan.rooms.get(&entity) {
            Some(&(Some(id), old)) if old == shape => {
                foley.audio_mut().set_room_reverb(id, &reverb);
                continue;
            }
            Some(&(Some(id), _)) => foley.audio_mut().remove_room(id),
            _ => {}
        }
        let cuboid = rooms::Room::cuboid(room.size / -2.0, room.size / 2.0);
        let cuboid = cuboid.transformed(convert::to_foley(place.affine()));
        let added = foley.audio_mut().add_room(&cuboid.walls(shape.1).reverb(reverb));
        let id = foley.checked(added.map_err(|it| in_entity(it, entity, names.get(entity).ok())));
        plan.rooms.insert(entity, (id, shape));
        plan.rooms_changed = true;
    }
}

pub fn sync_portals(
    all: Query<(Entity, Ref<Portal>, Ref<GlobalTransform>)>,
    names: Query<&Name>,
    mut removed: RemovedComponents<Portal>,
    mut plan: ResMut<FloorPlan>,
    mut foley: ResMut<Foley>,
) {
    for entity in removed.read() {
        if let Some((Some(id), _)) = plan.portals.remove(&entity) {
            foley.audio_mut().remove_portal(id);
        }
    }
    let rooms_changed = std::mem::take(&mut plan.rooms_changed);
    for (entity, portal, place) in &all {
        if !(rooms_changed || portal.is_changed() || place.is_changed()) {
            continue;
        }
        let (audio, shape) = (foley.audio_mut(), (portal.size, *place));
        match plan.portals.get(&entity) {
            Some(&(Some(id), old)) if old == shape && !rooms_changed => {
                audio.set_portal_open(id, portal.open);
                continue;
            }
            // It has gone already if one of its rooms has.
            Some(&(Some(id), _)) if audio.portal_open(id).is_some() => audio.remove_portal(id),
            _ => {}
        }
        let (centre, ahead) = (place.translation(), convert::facing(place.affine()) * REACH);
        let rooms = [centre - ahead, centre + ahead].map(|point| audio.room_at(point));
        let foley::Transform { rotation, scale, .. } = convert::to_foley(place.affine());
        let size = portal.size * Vec3::from(scale).truncate().abs();
        let opening = rooms::Portal::new(rooms, centre, size.into()).rotation(rotation);
        let added = audio.add_portal(&opening.open(portal.open));
        let id = foley.checked(added.map_err(|it| in_entity(it, entity, names.get(entity).ok())));
        plan.portals.insert(entity, (id, shape));
    }
}
