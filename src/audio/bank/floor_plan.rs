//! A bank's rooms and portals. Places are in metres.

use std::sync::Arc;

use crate::audio::rooms::{Material, RoomReverb};

pub(super) const OUTDOORS: &str = "outdoors";

#[derive(Debug, Default)]
pub(super) struct FloorPlan {
    pub materials: Vec<(Arc<str>, Material)>,
    /// `None` for an empty table, which stands for another bank's room.
    pub rooms: Vec<(Arc<str>, Option<Arc<RoomPlan>>)>,
    pub portals: Vec<(Arc<str>, Arc<PortalPlan>)>,
}

#[derive(Debug, PartialEq)]
pub(super) struct RoomPlan {
    /// Two for a box, and none for the outdoors.
    pub corners: Vec<[f32; 3]>,
    pub walls: Material,
    pub reverb: RoomReverb,
    /// An event.
    pub tone: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PortalPlan {
    pub rooms: [Arc<str>; 2],
    pub centre: [f32; 3],
    pub size: [f32; 2],
    pub door: Material,
    pub open: f32,
}
