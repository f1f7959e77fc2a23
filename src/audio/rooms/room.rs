//! Rooms and portals, as the game describes them.

use glam::Vec3;

use super::hull::{Hull, MAX_CORNERS};
use super::material::Material;
use crate::audio::effect::Response;
use crate::error::error;
use crate::id::define_id;
use crate::{Result, Seconds, Transform};

define_id! {
    /// A room that has been added, or the outdoors.
    RoomId
}

define_id! {
    /// A portal that has been added.
    PortalId
}

define_id! {
    /// A [`Geometry`](super::Geometry) that has been put in the world.
    GeometryId
}

/// Rooms and geometry lie within so many metres of the origin.
const FURTHEST_M: f32 = 1e6;

pub(super) fn check_place(what: &str, metres: Vec3) -> Result<()> {
    match metres.abs().cmple(Vec3::splat(FURTHEST_M)).all() {
        true => Ok(()),
        false if metres.is_finite() => {
            Err(error!(TooLarge, "{what} at {metres} m is past the limit of 1,000 km"))
        }
        false => Err(error!(InvalidArgument, "{what} is at {metres}, which is no place")),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ringing {
    FromGeometry,
    Given { decay: f32, damping: f32 },
    Measured(Response),
}

/// How a room rings. By default its decay is worked out from its shape, its walls, and the geometry
/// in it.
///
/// ```
/// use foley::audio::rooms::{Room, RoomReverb};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let crypt = Room::cuboid([0.0; 3], [8.0, 4.0, 8.0]).reverb(RoomReverb::new(3.5, 0.3));
/// audio.add_room(&crypt)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct RoomReverb {
    pub(crate) ringing: Ringing,
    pub(crate) level: f32,
}

impl Default for RoomReverb {
    fn default() -> Self {
        Self { ringing: Ringing::FromGeometry, level: 0.7 }
    }
}

impl RoomReverb {
    /// No reverb, as outdoors has by default.
    pub const NONE: Self = Self { ringing: Ringing::FromGeometry, level: 0.0 };

    /// A [decay time](crate::audio::effect::Reverb::DECAY) of 0.1 to 30 s, with a
    /// [damping](crate::audio::effect::Reverb::DAMPING) of 0 to 0.9.
    pub fn new(decay: impl Into<Seconds>, damping: f32) -> Self {
        let ringing = Ringing::Given { decay: decay.into().as_f32(), damping };
        Self { ringing, ..Self::default() }
    }

    /// A measured response, which is scaled to be as loud as any other reverb. Cut off its direct
    /// sound first.
    pub fn measured(response: &Response) -> Self {
        Self { ringing: Ringing::Measured(response.clone()), ..Self::default() }
    }

    /// How loud it is beside the direct sound of a distant source, 0 to 1. The default is 0.7.
    pub fn level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (decay, damping) = match self.ringing {
            Ringing::Given { decay, damping } => (decay, damping),
            _ => (1.0, 0.0),
        };
        let values = [
            ("decay", decay, 0.1, 30.0),
            ("damping", damping, 0.0, 0.9),
            ("level", self.level, 0.0, 1.0),
        ];
        match values.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => Err(error!(
                InvalidArgument,
                "a reverb's {name} of {value} is outside {low} to {high}"
            )),
            None => Ok(()),
        }
    }
}

/// A convex space with walls. A point is in the smallest room that holds it, or else outdoors.
///
/// ```
/// use foley::audio::rooms::{Material, Room};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let hall = audio.add_room(&Room::cuboid([0.0; 3], [6.0, 3.0, 8.0]).walls(Material::BRICK))?;
/// assert_eq!(audio.room_at([1.0, 1.7, 1.0]), hall);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Room {
    corners: Vec<Vec3>,
    pub(super) walls: Material,
    pub(crate) reverb: RoomReverb,
}

impl Room {
    /// A box between two opposite corners, in the game's units.
    pub fn cuboid(corner: impl Into<[f32; 3]>, opposite: impl Into<[f32; 3]>) -> Self {
        let ends = [corner.into(), opposite.into()];
        Self::convex((0..8).map(|bits| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis])))
    }

    /// The smallest convex shape that holds 4 to 64 points. Make any other shape of several rooms.
    pub fn convex<P: Into<[f32; 3]>>(corners: impl IntoIterator<Item = P>) -> Self {
        let corners = corners.into_iter().take(MAX_CORNERS + 1);
        let corners = corners.map(|corner| Vec3::from(corner.into())).collect();
        Self { corners, walls: Material::default(), reverb: RoomReverb::default() }
    }

    /// Moves, turns and scales it.
    pub fn transformed(mut self, transform: Transform) -> Self {
        self.corners.iter_mut().for_each(|it| *it = transform.transform_point(*it).into());
        self
    }

    /// What its walls, floor and ceiling are made of. The default is [`Material::FURNISHED`].
    pub fn walls(self, walls: Material) -> Self {
        Self { walls, ..self }
    }

    /// How it rings.
    pub fn reverb(self, reverb: RoomReverb) -> Self {
        Self { reverb, ..self }
    }

    /// Checks all of it, and gives its shape in metres.
    pub(crate) fn hull(&self, metres_per_unit: f32) -> Result<Hull> {
        if self.corners.len() > MAX_CORNERS {
            return Err(error!(TooLarge, "a room has at most {MAX_CORNERS} corners"));
        }
        self.walls.check()?;
        self.reverb.check()?;
        let corners = Vec::from_iter(self.corners.iter().map(|it| *it * metres_per_unit));
        corners.iter().try_for_each(|corner| check_place("a room's corner", *corner))?;
        Hull::around(&corners)
    }
}

/// A rectangle through which sound passes between two rooms: a doorway, a window or a hatch.
///
/// ```
/// use foley::audio::rooms::{Portal, Room};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let hall = audio.add_room(&Room::cuboid([0.0; 3], [6.0, 3.0, 8.0]))?;
/// let door = Portal::new([audio.outdoors(), hall], [3.0, 1.0, 0.0], [1.0, 2.0]);
/// let door = audio.add_portal(&door)?;
/// audio.set_portal_open(door, 0.3);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Portal {
    pub(crate) rooms: [RoomId; 2],
    pub(super) centre: Vec3,
    pub(super) size: [f32; 2],
    pub(super) rotation: Option<[f32; 4]>,
    pub(super) door: Material,
    pub(super) open: f32,
}

impl Portal {
    /// An open one, with a width and a height in the game's units. It lies along the nearest wall of
    /// its rooms, and must be within a metre of each. In a floor, its width is along X.
    pub fn new(rooms: [RoomId; 2], centre: impl Into<[f32; 3]>, size: [f32; 2]) -> Self {
        let centre = Vec3::from(centre.into());
        Self { rooms, centre, size, rotation: None, door: Material::WOOD, open: 1.0 }
    }

    /// Turns it otherwise than its wall would. Unturned, its width is along X and its height along Y.
    pub fn rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: Some(rotation.into()), ..self }
    }

    /// What shuts it. The default is [`Material::WOOD`].
    pub fn door(self, door: Material) -> Self {
        Self { door, ..self }
    }

    /// How much of it is open at first, 0 to 1.
    pub fn open(self, open: f32) -> Self {
        Self { open, ..self }
    }
}
