//! Answers the rays of a character's feet with Godot's physics.

use foley::animation::GroundQuery;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

pub struct Ground {
    pub space: Gd<PhysicsDirectSpaceState3D>,
    pub mask: u32,
}

impl Ground {
    pub fn answer(&self, ray: &mut GroundQuery) -> Option<()> {
        let from = Vector3::from_array(ray.origin());
        let to = from + Vector3::DOWN * ray.length();
        let query = PhysicsRayQueryParameters3D::create_ex(from, to).collision_mask(self.mask);
        let hit = self.space.clone().intersect_ray(&query.done()?);
        let (place, normal) = (hit.get("position")?.to::<Vector3>(), hit.get("normal")?);
        ray.hit(place.y, normal.to::<Vector3>().to_array());
        Some(())
    }
}
