//! How a sound came, told for people and tools.

use glam::Vec3;

use super::inquiry::{Inquiry, Strand};
use super::room::PortalId;
use super::world::World;

/// One way by which a source reaches a listener. Gains are for a [material's](super::Material)
/// three bands, and come on top of the source's falloff over [`metres`](Self::metres).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoundPath {
    /// From the listener to the source. There are none in one room, or through walls.
    pub portals: Vec<PortalId>,
    /// The listener, a point in each portal, and the source, in the game's units.
    pub points: Vec<[f32; 3]>,
    /// Its length.
    pub metres: f32,
    /// A unit vector toward where it arrives from, in the world's axes.
    pub direction: [f32; 3],
    /// How wide it is heard, from a point at 0 to all around at 1.
    pub width: f32,
    /// Whether it goes straight through the walls of rooms.
    pub is_through_walls: bool,
    /// What its bends and doors leave, or else those walls.
    pub room_gains: [f32; 3],
    /// What the geometry on it leaves.
    pub geometry_gains: [f32; 3],
    /// What is left in all.
    pub gains: [f32; 3],
}

impl Inquiry {
    /// Every way that it has traced, the loudest first.
    pub fn paths(&self, world: &World) -> Vec<SoundPath> {
        let path = |strand: &Strand| SoundPath {
            portals: strand.way.portals().iter().map(|&at| world.portal(at).id).collect(),
            points: Vec::from_iter(
                strand.way.points().iter().map(|point| (*point * self.units_per_metre).into()),
            ),
            metres: strand.course.metres,
            direction: strand.course.arrival.normalize_or(Vec3::NEG_Z).into(),
            width: (1.0 - strand.course.arrival.length()).max(0.0),
            is_through_walls: strand.is_through_walls,
            room_gains: strand.course.gains.into(),
            geometry_gains: self.unblocked_share(strand).into(),
            gains: self.gains(strand).into(),
        };
        let mut paths = Vec::from_iter(self.strands.iter().map(path));
        let level = |path: &SoundPath| path.gains[1] / path.metres.max(0.5);
        paths.sort_by(|a, b| level(b).total_cmp(&level(a)));
        paths
    }
}
