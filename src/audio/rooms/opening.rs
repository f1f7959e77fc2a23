//! A portal's rectangle, and the shortest way through it.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::hull::Hull;
use super::room::{Portal, PortalId, check_place};
use crate::Result;
use crate::error::error;
use crate::math::unit_rotation;

/// A portal lies within this of each of its rooms.
const FURTHEST_FROM_ROOM_M: f32 = 1.0;
/// Within this of a door that is ajar, a listener or a source is passing through it.
const PASSING_M: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Opening {
    pub id: PortalId,
    /// Behind it, and in front.
    pub rooms: [u32; 2],
    pub centre: Vec3,
    /// Across, up, and toward the front.
    axes: Mat3,
    half: Vec2,
    /// How far to either side of it its rooms begin. What lies between is the doorway.
    pub(super) depth: f32,
    door: Vec3,
    pub open: f32,
}

impl Opening {
    /// The middle of each side.
    pub(super) fn jambs(&self) -> [Vec3; 2] {
        [-1.0, 1.0].map(|side| self.centre + self.axes.x_axis * self.half.x * side)
    }

    /// `rooms` are the portal's, each with its shape unless it is outdoors.
    pub(super) fn new(
        portal: &Portal,
        rooms: [(u32, Option<&Hull>); 2],
        metres_per_unit: f32,
    ) -> Result<Self> {
        let centre = portal.centre * metres_per_unit;
        let half = Vec2::from(portal.size) * metres_per_unit / 2.0;
        check_place("a portal", centre)?;
        portal.door.check()?;
        if !(half.cmpgt(Vec2::splat(1e-4)) & half.cmple(Vec2::splat(1e6))).all() {
            return Err(error!(InvalidArgument, "a portal cannot measure {:?}", portal.size));
        }
        if !(0.0..=1.0).contains(&portal.open) {
            return Err(error!(
                InvalidArgument,
                "a portal is 0 to 1 open, and not {}", portal.open
            ));
        }
        if rooms[0].0 == rooms[1].0 {
            return Err(error!(InvalidArgument, "the portal joins nothing: it has one room twice"));
        }
        let faces = [0, 1]
            .map(|side| rooms[side].1.map(|hull| (side, hull.volume, hull.nearest_face(centre))));
        let faces = faces.iter().flatten();
        let gap = faces.clone().map(|(.., face)| face.1).fold(0.0, f32::max);
        // Of two rooms that nest, it is in the wall of the inner.
        let walls = faces.filter(|(.., face)| face.1.abs() <= FURTHEST_FROM_ROOM_M);
        let wall = walls.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| gap <= FURTHEST_FROM_ROOM_M);
        let Some(&(side, _, (outward, height))) = wall else {
            return Err(error!(
                InvalidArgument,
                "the portal at {} joins nothing: it is over a metre from where its rooms meet",
                portal.centre
            ));
        };
        let mut axes = match portal.rotation.map(unit_rotation) {
            Some(Some(rotation)) => Mat3::from_quat(rotation),
            Some(None) => return Err(error!(InvalidArgument, "a portal's rotation is not one")),
            None => {
                let is_hatch = outward.y.abs() > 0.999;
                let across =
                    if is_hatch { Vec3::X.reject_from(outward) } else { Vec3::Y.cross(outward) };
                Mat3::from_cols(across.normalize(), outward.cross(across).normalize(), outward)
            }
        };
        axes.z_axis *= axes.z_axis.dot(outward).signum();
        Ok(Self {
            id: PortalId::default(),
            rooms: [rooms[side].0, rooms[1 - side].0],
            centre,
            axes,
            half,
            depth: gap.max(height.abs()) + 0.05,
            door: portal.door.transmission.into(),
            open: portal.open,
        })
    }

    #[inline]
    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.axes.transpose() * (point - self.centre)
    }

    #[inline]
    fn world(&self, point: Vec2) -> Vec3 {
        self.centre + self.axes.x_axis * point.x + self.axes.y_axis * point.y
    }

    /// From its centre to the corners of a box around the doorway.
    pub(super) fn reach(&self) -> Vec3 {
        self.axes.abs() * self.half.extend(self.depth)
    }

    /// The room of a point that is in the doorway.
    pub(super) fn side_of(&self, point: Vec3) -> Option<u32> {
        let local = self.local(point);
        let is_in = local.abs().cmple(self.half.extend(self.depth)).all();
        is_in.then(|| self.rooms[usize::from(local.z > 0.0)])
    }

    /// The nearest of its points that are at least `margin` from its edge.
    #[inline]
    pub(super) fn nearest(&self, point: Vec3, margin: f32) -> Vec3 {
        let half = (self.half - margin).max(Vec2::ZERO);
        self.world(self.local(point).xy().clamp(-half, half))
    }

    /// Its point on the shortest way from one place to another.
    #[inline]
    pub(super) fn between(&self, from: Vec3, to: Vec3) -> Vec3 {
        let (a, b, half) = (self.local(from), self.local(to), self.half);
        let share = |near: f32, far: f32| near / (near + far).max(f32::MIN_POSITIVE);
        let straight = a.xy().lerp(b.xy(), share(a.z.abs(), b.z.abs()));
        // Unfolded about an edge, the way round it is a straight line.
        let on_edge = |axis: usize| {
            let (edge, along) = (half[axis].copysign(straight[axis]), 1 - axis);
            let off = |it: Vec3| Vec2::new(it[axis] - edge, it.z).length();
            let mut point = Vec2::splat(edge);
            point[along] = a[along] + (b[along] - a[along]) * share(off(a), off(b));
            point.clamp(-half, half)
        };
        let length = |it: Vec2| a.distance(it.extend(0.0)) + b.distance(it.extend(0.0));
        self.world(match [straight.x.abs() > half.x, straight.y.abs() > half.y] {
            [false, false] => straight,
            [true, false] => on_edge(0),
            [false, true] => on_edge(1),
            [true, true] => {
                let (first, second) = (on_edge(0), on_edge(1));
                if length(first) <= length(second) { first } else { second }
            }
        })
    }

    /// The gain through it, for a way whose nearer end is so far off.
    #[inline]
    pub(super) fn pass(&self, metres: f32) -> Vec3 {
        let open = match self.open {
            1.0 => return Vec3::ONE,
            0.0 => return self.door,
            open if metres < PASSING_M => open.powf(metres / PASSING_M),
            open => open,
        };
        (open + (1.0 - open) * self.door * self.door).map(f32::sqrt)
    }

    /// How much of the view it fills from so far off: 1 in the doorway, and toward 0 far away.
    #[inline]
    pub(super) fn width_from(&self, metres: f32) -> f32 {
        let radius = (self.half.x * self.half.y).sqrt();
        radius / (radius + metres)
    }
}
