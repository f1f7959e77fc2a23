//! First reflections, from mirror images of a source in the surfaces around a listener.

use glam::Vec3;

use super::world::World;

pub(crate) const MAX_IMAGES: usize = 6;
/// A reflection that comes by a longer detour than this, a quarter of a second, is left out.
pub(crate) const LONGEST_DETOUR_M: f32 = 85.0;
/// Surfaces are looked for along the six axes and so many more directions.
const PROBES: usize = 26;
/// A ray that ends this near a surface has reached it.
const SLACK_M: f32 = 0.03;

/// A plane that faces the listener.
#[derive(Clone, Copy, Debug)]
struct Mirror {
    normal: Vec3,
    point: Vec3,
    /// A room's wall has its own. Geometry's is found where the sound meets it.
    gains: Option<Vec3>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    /// Of its mirror.
    pub normal: Vec3,
    /// A unit vector toward it.
    pub arrival: Vec3,
    pub metres: f32,
    pub detour_m: f32,
    pub gains: Vec3,
}

/// The planes around a listener.
#[derive(Clone, Debug, Default)]
pub(super) struct Mirrors {
    all: Vec<Mirror>,
    pub are_found: bool,
}

/// One of `count` directions that are spread evenly.
pub(super) fn spread_direction(index: usize, count: usize) -> Vec3 {
    let (y, around) = (1.0 - (2 * index + 1) as f32 / count as f32, index as f32 * 2.399_963);
    let (sin, cos) = around.sin_cos();
    Vec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

impl Mirrors {
    pub fn find(&mut self, world: &World, listener: Vec3, room: u32) {
        self.all.clear();
        self.are_found = true;
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let probes = axes.chain((0..PROBES).map(|index| spread_direction(index, PROBES)));
        for step in probes.take_while(|_| world.has_solids()).map(|it| it * LONGEST_DETOUR_M / 2.0)
        {
            if let Some(hit) = world.first_hit(listener, step) {
                self.add(Mirror {
                    normal: hit.normal,
                    point: listener + step * hit.at,
                    gains: None,
                });
            }
        }
        let room = world.room(room);
        for (outward, height) in room.hull.iter().flat_map(|hull| hull.heights(listener)) {
            let gains = Some(room.walls.mirror());
            self.add(Mirror { normal: -outward, point: listener - outward * height, gains });
        }
    }

    /// Geometry that lies along a room's wall stands in for it.
    fn add(&mut self, new: Mirror) {
        let is_same = |old: &Mirror| {
            let slack = if new.gains.is_some() { 0.3 } else { SLACK_M };
            old.normal.dot(new.normal) > 0.999
                && old.normal.dot(new.point - old.point).abs() < slack
        };
        if !self.all.iter().any(is_same) {
            self.all.push(new);
        }
    }

    /// Appends the loudest images of a source that is in the listener's room.
    pub fn images(&self, world: &World, room: u32, ends: [Vec3; 2], images: &mut Vec<Image>) {
        let first = images.len();
        images.extend(self.all.iter().filter_map(|mirror| mirror.image(world, room, ends)));
        let level = |image: &Image| image.gains.y / image.metres;
        images[first..].sort_unstable_by(|a, b| level(b).total_cmp(&level(a)));
        images.truncate(first + MAX_IMAGES);
    }
}

impl Mirror {
    fn image(&self, world: &World, room: u32, [listener, source]: [Vec3; 2]) -> Option<Image> {
        let [near, far] = [listener, source].map(|it| self.normal.dot(it - self.point));
        // The image of what lies on a surface is the sound itself.
        if near.min(far) < SLACK_M {
            return None;
        }
        let step = source - self.normal * 2.0 * far - listener;
        let (metres, share) = (step.length(), near / (near + far));
        let (point, detour_m) = (listener + step * share, metres - listener.distance(source));
        if detour_m > LONGEST_DETOUR_M {
            return None;
        }
        let slack = SLACK_M / (near + far);
        let hit = world.first_hit(listener, step * (share + slack));
        let gains = match hit {
            Some(hit) if hit.at * (share + slack) > share - slack => hit.material.mirror(),
            Some(_) => return None,
            None => self.gains? * (1.0 - world.open_share(room, point)).sqrt(),
        };
        let lifted = point + self.normal * SLACK_M / 2.0;
        let is_clear = world.first_hit(lifted, (source - lifted) * 0.99).is_none();
        let image = Image { normal: self.normal, arrival: step / metres, metres, detour_m, gains };
        (is_clear && gains.y > 0.01).then_some(image)
    }
}
