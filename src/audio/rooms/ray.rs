//! A question for geometry: what lies between two points.

use glam::Vec3;

use super::material::Material;

/// A line that the game's own physics is [asked about](crate::audio::Audio::answer_rays).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// In metres.
    pub(super) ends: [Vec3; 2],
    pub(super) gains: Vec3,
    pub(super) units_per_metre: f32,
}

impl Ray {
    /// Where it starts, in the game's units.
    pub fn from(&self) -> [f32; 3] {
        (self.ends[0] * self.units_per_metre).into()
    }

    /// Where it ends.
    pub fn to(&self) -> [f32; 3] {
        (self.ends[1] * self.units_per_metre).into()
    }

    /// Says that it passes through a wall. Call it once for each, or just for the first. A
    /// transmission outside 0 to 1 is held to that, and a NaN counts as 0.
    pub fn block(&mut self, material: &Material) {
        let held = |gain: f32| if gain > 0.0 { gain.min(1.0) } else { 0.0 };
        self.gains *= Vec3::from(material.transmission.map(held));
    }
}
