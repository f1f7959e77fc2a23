//! The part of a source that the cull reads.

use glam::Vec3;

use super::falloff::Falloff;

/// Where a source lies in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub cell: u32,
    pub lane: u32,
}

impl Place {
    pub const NOWHERE: Self = Self { cell: u32::MAX, lane: 0 };
}

/// Whether a position is finite, and small enough that its square is too.
#[inline]
pub(crate) fn is_position(position: Vec3) -> bool {
    position.abs().cmplt(Vec3::splat(1e12)).all()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Lone,
    /// It is in a group or under a limit, so whether it can have a voice depends on others.
    Tied,
    /// It has no sound, and its parts have voices in its stead.
    Leader,
}

/// What moving and ranking a source need, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Emitter {
    pub falloff: Falloff,
    /// In metres.
    pub position: Vec3,
    /// The sound's own level, times the highest volume still to come, times occlusion.
    pub loudness: f32,
    pub place: Place,
    /// The last pass of the cull that ranked it.
    pub ranked_in: u32,
    /// Counts plays. Of two equals, the one that was played first is the more important.
    pub order: u32,
    pub bus: u16,
    pub priority: u8,
    /// How often it has been moved while in the grid.
    pub moves: u8,
    pub placed: bool,
    /// It has a cone or a fade, so its audibility needs the source too.
    pub intricate: bool,
    pub one_shot: bool,
    pub role: Role,
}

impl Emitter {
    #[inline]
    pub fn is_tied(&self) -> bool {
        self.role != Role::Lone
    }
}

const _: () = assert!(size_of::<Emitter>() == 64);
