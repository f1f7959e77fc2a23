//! Rooms, portals and geometry: sound that goes round corners, through doors, and rings like the place.
//!
//! Describe them here, and add them to an [`Audio`](super::Audio). From then on they act on every
//! placed source.

mod decay;
mod flood;
mod geometry;
pub(crate) mod heard;
mod hull;
pub(crate) mod inquiry;
mod material;
mod opening;
pub(crate) mod outline;
mod path;
mod ray;
pub(crate) mod reflections;
pub(crate) mod room;
pub(crate) mod settings;
pub(crate) mod tracer;
mod tree;
mod way;
pub(crate) mod world;

pub use geometry::Geometry;
pub use material::Material;
pub use path::SoundPath;
pub use ray::Ray;
pub use room::{GeometryId, Portal, PortalId, Room, RoomId, RoomReverb};
pub use settings::Acoustics;
