//! How long a room rings, by Eyring's formula.

use glam::Vec3;

use super::reflections::spread_direction;
use super::world::{Space, World};

const RAYS: usize = 64;
const BOUNCES: usize = 24;
/// The first bounces of a ray still show where it started.
const UNCOUNTED: usize = 2;
/// Sixty decibels in nepers of energy, over the speed of sound.
const SECONDS_A_METRE: f32 = 13.815_511 / 343.0;

/// The time for each band to fall by 60 dB, given the mean path between walls.
fn eyring(path_m: f32, absorption: Vec3) -> Vec3 {
    absorption.map(|share| SECONDS_A_METRE * path_m / -(-share.clamp(1e-4, 0.9999)).ln_1p())
}

impl Space {
    /// The decay of its bare shape. Outdoors has none.
    pub fn decay(&self) -> Vec3 {
        let path_m = self.hull.as_ref().map_or(0.0, |hull| 4.0 * hull.volume / hull.area);
        eyring(path_m, self.walls.absorption.into())
    }
}

impl World {
    /// The decay of a room with the geometry in it and its portals as they stand. Rays that bounce
    /// about it find the mean path between surfaces, and the mean absorption.
    pub fn measure_decay(&self, room: u32) -> Vec3 {
        let space = self.room(room);
        let Some(hull) = &space.hull else { return Vec3::ZERO };
        let mut random = fastrand::Rng::with_seed(1);
        let mut anywhere = || {
            let (y, around) = (2.0 * random.f32() - 1.0, std::f32::consts::TAU * random.f32());
            Vec3::new(around.cos(), 0.0, around.sin()) * (1.0 - y * y).sqrt() + Vec3::Y * y
        };
        let (mut metres, mut absorbed, mut count) = (0.0, Vec3::ZERO, 0.0);
        for ray in 0..RAYS {
            // Rays start all over, so that few are trapped in a thing that stands in the middle.
            let outward = spread_direction(ray, RAYS);
            let to_wall = hull.clip(hull.centre, outward).map_or(0.0, |[_, exit]| exit.0);
            let (mut from, mut heading) = (hull.centre + outward * to_wall * 0.6, anywhere());
            for bounce in 0..BOUNCES {
                let Some([_, (to_wall, outward)]) = hull.clip(from, heading) else { break };
                let reach = to_wall.max(0.0) + 0.3;
                let (length, normal, absorption) = match self.first_hit(from, heading * reach) {
                    Some(hit) => (hit.at * reach, hit.normal, hit.material.absorption.into()),
                    None => {
                        let open = self.open_share(room, from + heading * to_wall);
                        (
                            to_wall,
                            -outward,
                            Vec3::from(space.walls.absorption).lerp(Vec3::ONE, open),
                        )
                    }
                };
                if bounce >= UNCOUNTED {
                    (metres, absorbed, count) =
                        (metres + length, absorbed + absorption, count + 1.0);
                }
                from += heading * length + normal * 1e-3;
                heading = (normal + anywhere()).normalize_or(normal);
            }
        }
        if count > 0.0 { eyring(metres.max(0.0) / count, absorbed / count) } else { space.decay() }
    }
}
