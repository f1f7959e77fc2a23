//! Rooms and portals as a plan shows them, from above.

use glam::Vec3;

use super::hull::Hull;
use super::world::World;

/// A plan has no more rooms than this, and none further from the listener, in metres.
const MOST: usize = 256;
const FURTHEST_M: f32 = 200.0;

/// A number, the corners in metres, and how far it is open.
pub(crate) type Outline = (u32, Vec<[f32; 3]>, f32);

/// Where a level plane through its centre cuts it.
fn section(hull: &Hull) -> Vec<Vec3> {
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let square = square.map(|[x, z]| Vec3::new(x, 0.0, z) * hull.reach);
    let cut = hull.heights(hull.centre).fold(square.to_vec(), |corners, (normal, at_centre)| {
        let mut kept = Vec::new();
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let [from, to] = [a, b].map(|it| normal.dot(it) + at_centre);
            kept.extend((from <= 0.0).then_some(a));
            kept.extend((from * to < 0.0).then(|| a.lerp(b, from / (from - to))));
        }
        kept
    });
    cut.into_iter().map(|corner| corner + hull.centre).collect()
}

impl World {
    /// The rooms near a point, and their portals.
    pub fn outlines(&self, near: Vec3) -> [Vec<Outline>; 2] {
        let (mut rooms, mut portals) = (Vec::new(), Vec::new());
        for (number, room) in self.spaces() {
            let is_near = |it: &&Hull| it.centre.distance(near) - it.reach.length() < FURTHEST_M;
            if let Some(hull) = room.hull.as_ref().filter(is_near).filter(|_| rooms.len() < MOST) {
                rooms.push((number, section(hull).into_iter().map(Into::into).collect(), 0.0));
                portals.extend(&room.portals);
            }
        }
        portals.sort_unstable();
        portals.dedup();
        let outline = |number| {
            let portal = self.portal(number);
            (number, portal.jambs().map(Into::into).into(), portal.open)
        };
        [rooms, portals.into_iter().map(outline).collect()]
    }
}
