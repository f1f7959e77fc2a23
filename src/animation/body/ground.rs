//! What feet ask the game about the ground.

use glam::Vec3;

use crate::id::RawId;

/// A ray straight down, which the game casts against its ground. Leave one that hits nothing alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundQuery {
    pub(crate) character: RawId,
    pub(crate) from: Vec3,
    pub(crate) length: f32,
    /// Which leg's it is, and which of that leg's.
    pub(crate) leg: u8,
    pub(crate) probe: u8,
    pub(crate) hit: Option<Plane>,
}

impl GroundQuery {
    /// Where in the world it starts.
    pub fn origin(&self) -> [f32; 3] {
        self.from.into()
    }

    /// How far down -Y it goes.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Answers with the height of the ground on the ray, and its normal. A height that is not on the
    /// ray is no hit, and ground that is steeper than 60° counts as level.
    pub fn hit(&mut self, height: f32, normal: impl Into<[f32; 3]>) {
        let normal = Vec3::from(normal.into()).try_normalize().filter(|normal| normal.y >= 0.5);
        let plane = Plane { point: self.from.with_y(height), normal: normal.unwrap_or(Vec3::Y) };
        self.hit = (0.0..=self.length).contains(&(self.from.y - height)).then_some(plane);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Default for Plane {
    fn default() -> Self {
        Self { point: Vec3::ZERO, normal: Vec3::Y }
    }
}

impl Plane {
    pub fn height_under(self, place: Vec3) -> f32 {
        self.point.y - (place - self.point).with_y(0.0).dot(self.normal) / self.normal.y
    }
}
