//! Every room, portal and geometry, in metres.
//!
//! The game's thread and the tracing thread each keep a world, and make the same edits to it. So
//! neither waits for the other, and a change costs no copy of the rest.

use glam::{Affine3A, Vec3};

use super::geometry::{Geometry, Hit};
use super::hull::Hull;
use super::material::Material;
use super::opening::Opening;
use super::room::{Portal, Room, check_place};
use super::tree::Tree;
use crate::error::error;
use crate::{Result, Transform};

pub(crate) const OUTDOORS: u32 = 0;
/// A point this near a room, and in no other, is in it.
const WALL_SLACK_M: f32 = 0.15;
/// Surfaces this near each other are the two faces of one wall.
const THICKEST_WALL_M: f32 = 0.6;
/// Sound that has met so many surfaces is gone.
const MAX_SURFACES: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Space {
    /// Outdoors has none.
    pub hull: Option<Hull>,
    pub(super) walls: Material,
    pub portals: Vec<u32>,
}

impl Space {
    pub fn new(room: &Room, metres_per_unit: f32) -> Result<Self> {
        Ok(Self { hull: Some(room.hull(metres_per_unit)?), walls: room.walls, portals: Vec::new() })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub geometry: Geometry,
    to_local: Affine3A,
    centre: Vec3,
    reach: Vec3,
}

impl Solid {
    pub fn new(geometry: &Geometry, transform: Transform, metres_per_unit: f32) -> Result<Self> {
        let scale = Affine3A::from_scale(Vec3::splat(metres_per_unit));
        let to_world = transform.checked().map(|transform| scale * transform.to_affine());
        let Some(to_world) = to_world
            .filter(|it| it.inverse().matrix3.abs().to_cols_array().iter().all(|it| *it < 1e12))
        else {
            return Err(error!(
                InvalidArgument,
                "a geometry's transform is not finite, or is flat"
            ));
        };
        let [centre, reach] = geometry.bounds();
        let (centre, reach) = (to_world.transform_point3(centre), to_world.matrix3.abs() * reach);
        check_place("a geometry", centre.abs() + reach)?;
        Ok(Self { geometry: geometry.clone(), to_local: to_world.inverse(), centre, reach })
    }
}

/// `None` removes. A room's portals go before it does.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Room(u32, Option<Space>),
    Portal(u32, Option<Opening>),
    Open(u32, f32),
    Solid(u32, Option<Solid>),
    Shift(Vec3),
}

/// Where a line meets a wall.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    at: f32,
    /// How much of the line a wall's thickness would take, at the angle that it meets this one.
    thickness: f32,
    transmission: Vec3,
}

#[derive(Clone)]
pub(crate) struct World {
    rooms: Vec<Option<Space>>,
    portals: Vec<Option<Opening>>,
    solids: Vec<Option<Solid>>,
    room_tree: Tree,
    portal_tree: Tree,
    solid_tree: Tree,
    /// Changes with the rooms, the portals' places and the origin.
    pub layout: u64,
}

impl Default for World {
    fn default() -> Self {
        let outdoors = Space { hull: None, walls: Material::AIR, portals: Vec::new() };
        let (portals, solids, room_tree, portal_tree, solid_tree) = Default::default();
        let rooms = vec![Some(outdoors)];
        Self { rooms, portals, solids, room_tree, portal_tree, solid_tree, layout: 1 }
    }
}

fn put<T>(list: &mut Vec<Option<T>>, index: u32, item: Option<T>) -> Option<T> {
    list.resize_with(list.len().max(index as usize + 1), || None);
    std::mem::replace(&mut list[index as usize], item)
}

impl World {
    pub fn apply(&mut self, edit: Edit) {
        self.layout += u64::from(!matches!(edit, Edit::Open(..) | Edit::Solid(..)));
        match edit {
            Edit::Room(index, room) => {
                if put(&mut self.rooms, index, room).is_some() {
                    self.room_tree.remove(index);
                }
                if let Some(hull) =
                    self.rooms[index as usize].as_ref().and_then(|it| it.hull.as_ref())
                {
                    self.room_tree.insert(index, hull.centre, hull.reach);
                }
            }
            Edit::Portal(index, portal) => {
                if let Some(old) = put(&mut self.portals, index, portal) {
                    self.portal_tree.remove(index);
                    for room in old.rooms {
                        self.room_mut(room).portals.retain(|&other| other != index);
                    }
                }
                if let Some(new) = &self.portals[index as usize] {
                    self.portal_tree.insert(index, new.centre, new.reach());
                    new.rooms.into_iter().for_each(|room| self.room_mut(room).portals.push(index));
                }
            }
            Edit::Open(index, open) => {
                self.portals[index as usize].iter_mut().for_each(|portal| portal.open = open);
            }
            Edit::Solid(index, solid) => {
                if put(&mut self.solids, index, solid).is_some() {
                    self.solid_tree.remove(index);
                }
                if let Some(new) = &self.solids[index as usize] {
                    self.solid_tree.insert(index, new.centre, new.reach);
                }
            }
            Edit::Shift(offset) => self.shift(offset),
        }
    }

    fn shift(&mut self, offset: Vec3) {
        let hulls = self.rooms.iter_mut().flatten().flat_map(|room| &mut room.hull);
        hulls.for_each(|hull| hull.centre -= offset);
        self.portals.iter_mut().flatten().for_each(|portal| portal.centre -= offset);
        for solid in self.solids.iter_mut().flatten() {
            solid.centre -= offset;
            solid.to_local *= Affine3A::from_translation(offset);
        }
        for tree in [&mut self.room_tree, &mut self.portal_tree, &mut self.solid_tree] {
            tree.shift(offset);
        }
    }

    /// Fits a portal between two rooms that are here.
    pub fn fit(&self, portal: &Portal, rooms: [u32; 2], metres_per_unit: f32) -> Result<Opening> {
        Opening::new(portal, rooms.map(|it| (it, self.room(it).hull.as_ref())), metres_per_unit)
    }

    #[inline]
    pub fn room(&self, index: u32) -> &Space {
        self.rooms[index as usize].as_ref().expect("only rooms that are here are named")
    }

    fn room_mut(&mut self, index: u32) -> &mut Space {
        self.rooms[index as usize].as_mut().expect("a room outlasts its portals")
    }

    pub(super) fn spaces(&self) -> impl Iterator<Item = (u32, &Space)> {
        (0..).zip(&self.rooms).filter_map(|(number, room)| Some((number, room.as_ref()?)))
    }

    pub fn has_room(&self, index: u32) -> bool {
        self.rooms.get(index as usize).is_some_and(Option::is_some)
    }

    #[inline]
    pub fn portal(&self, index: u32) -> &Opening {
        self.portals[index as usize].as_ref().expect("only portals that are here are named")
    }

    pub fn solid(&self, index: u32) -> &Solid {
        self.solids[index as usize].as_ref().expect("only geometry that is here is named")
    }

    /// No room's or portal's index is as high as these.
    pub(super) fn capacity(&self) -> [usize; 2] {
        [self.rooms.len(), self.portals.len()]
    }

    pub fn has_solids(&self) -> bool {
        !self.solid_tree.is_empty()
    }

    /// The room that a point is in.
    pub fn locate(&self, point: Vec3) -> u32 {
        // What stands on a floor is not in the room below.
        let point = point + Vec3::Y * 0.02;
        let mut doorway = None;
        self.portal_tree.at(point, |portal| {
            doorway = doorway.or(self.portal(portal as u32).side_of(point));
        });
        let mut best = (WALL_SLACK_M, f32::MAX, OUTDOORS);
        self.room_tree.at(point, |room| {
            let Some(hull) = &self.room(room as u32).hull else { return };
            let claim = (hull.nearest_face(point).1.max(0.0), hull.volume, room as u32);
            best = if claim < best { claim } else { best };
        });
        doorway.unwrap_or(best.2)
    }

    /// How open a room's wall is at a point.
    pub(super) fn open_share(&self, room: u32, point: Vec3) -> f32 {
        let mut open = 0.0_f32;
        self.portal_tree.at(point, |portal| {
            let portal = self.portal(portal as u32);
            if portal.rooms.contains(&room) && portal.side_of(point).is_some() {
                open = open.max(portal.open);
            }
        });
        open
    }

    /// The gain along a line through the walls of rooms.
    pub(super) fn through_rooms(&self, from: Vec3, to: Vec3, met: &mut Vec<Crossing>) -> Vec3 {
        let (from, step) = (from + Vec3::Y * 0.02, to - from);
        met.clear();
        self.room_tree.along(from, step, |room| {
            let Space { hull, walls, .. } = self.room(room as u32);
            let ends = hull.as_ref().and_then(|hull| hull.clip(from, step)).into_iter().flatten();
            for (at, normal) in ends.filter(|(at, _)| (0.0..=1.0).contains(at)) {
                cross(met, Hit { at, normal, material: walls }, step);
            }
        });
        through(met)
    }

    /// The gain along a line through geometry.
    pub(super) fn through_solids(&self, from: Vec3, to: Vec3, met: &mut Vec<Crossing>) -> Vec3 {
        met.clear();
        self.cast(from, to - from, |hit| {
            cross(met, hit, to - from);
            if met.len() < MAX_SURFACES { 1.0 } else { 0.0 }
        });
        through(met)
    }

    /// The first geometry on a line, with a unit normal that faces its start.
    pub(super) fn first_hit(&self, from: Vec3, step: Vec3) -> Option<Hit<'_>> {
        let mut first = None;
        self.cast(from, step, |hit| first.insert(hit).at);
        let facing = |normal: Vec3| normal.normalize_or(Vec3::Y) * -normal.dot(step).signum();
        first.map(|hit| Hit { normal: facing(hit.normal), ..hit })
    }

    #[inline]
    fn cast<'a>(&'a self, from: Vec3, step: Vec3, mut visit: impl FnMut(Hit<'a>) -> f32) {
        let mut limit = 1.0;
        self.solid_tree.along(from, step, |solid| {
            let Solid { geometry, to_local, .. } = self.solid(solid as u32);
            let line = (
                to_local.transform_point3a(from.into()),
                to_local.matrix3 * glam::Vec3A::from(step),
            );
            geometry.cast(line, limit, |hit| {
                limit = visit(Hit { normal: to_local.matrix3.transpose() * hit.normal, ..hit });
                limit
            });
        });
    }
}

fn cross(met: &mut Vec<Crossing>, hit: Hit<'_>, step: Vec3) {
    let squarely = hit.normal.normalize_or_zero().dot(step).abs().max(0.25 * step.length());
    let (thickness, transmission) = (THICKEST_WALL_M / squarely, hit.material.transmission.into());
    if met.len() < MAX_SURFACES {
        met.push(Crossing { at: hit.at, thickness, transmission });
    }
}

/// Each wall counts once, as the least that any of its faces lets through.
fn through(met: &mut [Crossing]) -> Vec3 {
    if met.len() == MAX_SURFACES {
        return Vec3::ZERO;
    }
    met.sort_unstable_by(|a, b| a.at.total_cmp(&b.at));
    let (mut gain, mut wall, mut wall_ends) = (Vec3::ONE, Vec3::ONE, f32::MIN);
    for crossing in met {
        if crossing.at > wall_ends {
            (gain, wall, wall_ends) = (gain * wall, Vec3::ONE, crossing.at + crossing.thickness);
        }
        wall = wall.min(crossing.transmission);
    }
    gain * wall
}
