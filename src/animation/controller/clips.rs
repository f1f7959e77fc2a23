//! What a controller's file adds to its model's clips.

use super::text::Text;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ClipSettings {
    pub markers: Vec<Marker>,
    pub footfalls: Option<Footfalls>,
    pub root_motion: Option<RootMotion>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marker {
    pub name: Text,
    pub time: f64,
    pub joint: Option<Text>,
    pub sync: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Footfalls {
    pub name: Text,
    pub feet: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct RootMotion {
    pub joint: Text,
    pub axes: Option<Text>,
    pub yaw: bool,
}
