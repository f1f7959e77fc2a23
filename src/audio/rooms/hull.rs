//! A convex shape, as the planes of its faces.

use glam::Vec3;

use crate::Result;
use crate::error::error;

pub(super) const MAX_CORNERS: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Face {
    /// Outward.
    normal: Vec3,
    /// From the centre.
    distance: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Hull {
    pub centre: Vec3,
    /// From the centre to the furthest corner along each axis.
    pub reach: Vec3,
    pub volume: f32,
    pub area: f32,
    faces: std::sync::Arc<[Face]>,
}

impl Hull {
    /// The smallest that holds some finite points.
    pub(super) fn around(points: &[Vec3]) -> Result<Self> {
        let sum: glam::DVec3 = points.iter().map(|point| point.as_dvec3()).sum();
        let centre = (sum / points.len().max(1) as f64).as_vec3();
        let points = Vec::from_iter(points.iter().map(|&point| point - centre));
        let reach = points.iter().fold(Vec3::ZERO, |reach, point| reach.max(point.abs()));
        let slack = 1e-5 * reach.length() + 4.0 * f32::EPSILON * centre.length();
        let (mut faces, mut volume, mut area) = (Vec::<Face>::new(), 0.0, 0.0);
        // Each face is known by which points lie on it.
        let mut known = Vec::<u64>::new();
        let count = points.len();
        let triples =
            (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
        for triple in triples {
            let [a, b, c] = triple.map(|at| points[at]);
            let (across, own) =
                ((b - a).cross(c - a), triple.iter().map(|at| 1 << at).sum::<u64>());
            if across.length() <= slack * reach.length() || known.iter().any(|on| on & own == own) {
                continue;
            }
            let normal = across.normalize() * across.dot(a).signum();
            let face = Face { normal, distance: normal.dot(a) };
            let height = |at: usize| normal.dot(points[at]) - face.distance;
            if (0..count).all(|at| height(at) <= slack) {
                let on = || (0..count).filter(|&at| height(at) >= -slack);
                let own_area = area_of(on().map(|at| points[at]).collect(), normal);
                (volume, area) = (volume + own_area * face.distance / 3.0, area + own_area);
                known.push(on().map(|at| 1 << at).sum());
                faces.push(face);
            }
        }
        match faces.len() >= 4 && volume > 1e-6 {
            true => Ok(Self { centre, reach, volume, area, faces: faces.into() }),
            false => Err(error!(InvalidArgument, "the room is flat: its corners hold no volume")),
        }
    }

    /// Each face's outward normal, and how far outside its plane a point is.
    #[inline]
    pub(super) fn heights(&self, point: Vec3) -> impl Iterator<Item = (Vec3, f32)> {
        let point = point - self.centre;
        self.faces.iter().map(move |face| (face.normal, face.normal.dot(point) - face.distance))
    }

    /// The greatest of those heights, which is negative inside, with its face's normal.
    #[inline]
    pub(super) fn nearest_face(&self, point: Vec3) -> (Vec3, f32) {
        let higher = |a: (Vec3, f32), b: (Vec3, f32)| if b.1 > a.1 { b } else { a };
        self.heights(point).fold((Vec3::Y, f32::MIN), higher)
    }

    /// Where a line goes in and comes out, as multiples of `step`, each with its face's normal.
    #[inline]
    pub(super) fn clip(&self, from: Vec3, step: Vec3) -> Option<[(f32, Vec3); 2]> {
        let [mut entry, mut exit] = [(f32::MIN, Vec3::Y), (f32::MAX, Vec3::Y)];
        for (normal, height) in self.heights(from) {
            let rate = normal.dot(step);
            let at = -height / rate;
            match rate {
                0.0 if height > 0.0 => return None,
                0.0 => {}
                ..0.0 if at > entry.0 => entry = (at, normal),
                0.0.. if at < exit.0 => exit = (at, normal),
                _ => {}
            }
        }
        (entry.0 < exit.0).then_some([entry, exit])
    }
}

/// The area inside some points of a plane, which need not all be corners.
fn area_of(points: Vec<Vec3>, normal: Vec3) -> f32 {
    let (across, up) = normal.any_orthonormal_pair();
    let mut flat = Vec::from_iter(points.iter().map(|it| glam::vec2(it.dot(across), it.dot(up))));
    flat.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut twice = 0.0;
    // The lower edge from left to right, and then the upper one back.
    for _ in 0..2 {
        let mut edge = Vec::<glam::Vec2>::new();
        for &point in &flat {
            while matches!(edge[..], [.., a, b] if (b - a).perp_dot(point - a) <= 0.0) {
                edge.pop();
            }
            edge.push(point);
        }
        twice += edge.windows(2).map(|pair| pair[0].perp_dot(pair[1])).sum::<f32>();
        flat.reverse();
    }
    twice / 2.0
}
