//! One way from a listener through some portals, pulled tight.

use glam::Vec3;

use super::flood::{Flood, MAX_PORTALS_ON_WAY};
use super::world::World;

/// A bend leaves `1 / (1 + this × radians²)` of each band: -5, -10 and -21 dB at a right angle.
const BEND_LOSS: Vec3 = Vec3::new(0.35, 0.9, 4.0);
const MAX_PULLS: usize = 12;
/// Points nearer than this have no direction between them.
const NEAR_M: f32 = 0.005;

#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    /// From the listener on.
    portals: [u32; MAX_PORTALS_ON_WAY],
    /// The listener, a point in each portal, and the end.
    points: [Vec3; MAX_PORTALS_ON_WAY + 2],
    count: usize,
}

/// What a way does to a sound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    pub gains: Vec3,
    pub metres: f32,
    /// Where it comes from. The shorter this is than 1, the wider the sound.
    pub arrival: Vec3,
    /// How much of the view its nearest doorway fills, or its last if it ends there.
    pub doorway: f32,
}

impl Way {
    pub fn straight(listener: Vec3, source: Vec3) -> Self {
        let mut points = [source; _];
        points[0] = listener;
        Self { portals: [0; _], points, count: 0 }
    }

    /// The way to a source by one of a flood's entries. With no source, it ends in the last portal.
    pub fn new(
        world: &World,
        (flood, entry): (&Flood, u32),
        listener: Vec3,
        end: Option<Vec3>,
    ) -> Self {
        let mut way = Self::straight(listener, end.unwrap_or_default());
        let count = flood.back_from(entry).count();
        for (entry, at) in flood.back_from(entry).zip((0..count).rev()) {
            (way.portals[at], way.points[at + 1]) = (entry.portal, entry.point);
        }
        way.count = count;
        for _ in 0..if count == 1 { 1 } else { MAX_PULLS } {
            let mut moved = 0.0_f32;
            for at in (1..=count).rev() {
                let (portal, before) = (world.portal(way.portals[at - 1]), way.points[at - 1]);
                let point = match end {
                    None if at == count => portal.nearest(before, 0.0),
                    _ => portal.between(before, way.points[at + 1]),
                };
                moved = moved
                    .max(point.distance_squared(std::mem::replace(&mut way.points[at], point)));
            }
            if moved < NEAR_M * NEAR_M {
                break;
            }
        }
        way.points[count + 1] = end.unwrap_or(way.points[count]);
        way
    }

    pub fn portals(&self) -> &[u32] {
        &self.portals[..self.count]
    }

    pub fn points(&self) -> &[Vec3] {
        &self.points[..self.count + 2]
    }

    /// `to_source` says that something sounds at its end, and not in all of the last room.
    pub fn course(&self, world: &World, to_source: bool) -> Course {
        let points = self.points();
        let metres: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let heading = |from: usize| {
            let mut steps = points[from + 1..].iter().map(|point| *point - points[from]);
            steps.find(|step| step.length_squared() > NEAR_M * NEAR_M).map(Vec3::normalize)
        };
        let arrival = heading(0);
        let (mut gains, mut focus, mut along, mut before) = (Vec3::ONE, 1.0, 0.0, arrival);
        let mut doorway = 1.0;
        for (at, &portal) in (1..).zip(self.portals()) {
            let (portal, after) = (world.portal(portal), heading(at));
            along += points[at - 1].distance(points[at]);
            gains *=
                portal.pass(if to_source { along.min(metres - along).max(0.0) } else { along });
            let radians = before.zip(after).map_or(0.0, |(a, b)| a.dot(b).clamp(-1.0, 1.0).acos());
            let left = (1.0 + BEND_LOSS * radians * radians).recip();
            // What bends round a jamb fills the doorway. What is seen through it stays a point.
            let bent = if to_source || at < self.count { 1.0 - left.z } else { 1.0 };
            (gains, before) = (gains * left, after.or(before));
            focus *= 1.0 - bent * portal.width_from(along);
            if at == 1 || !to_source {
                doorway = portal.width_from(along);
            }
        }
        Course { gains, metres, arrival: arrival.unwrap_or_default() * focus, doorway }
    }

    /// Each straight part, from the listener on. It keeps clear of the doorways' own jambs.
    pub fn legs(&self, world: &World) -> impl Iterator<Item = Option<[Vec3; 2]>> {
        let portal = |at: usize| Some(world.portal(*self.portals().get(at.checked_sub(1)?)?));
        let point = move |at: usize| {
            portal(at).map_or(self.points[at], |it| it.nearest(self.points[at], 0.2))
        };
        (0..=self.count).map(move |at| {
            let (from, to) = (point(at), point(at + 1));
            let skipped = |at: usize, other: Vec3| {
                portal(at).map_or(0.0, |it| (it.depth + 0.3) / it.local(other).z.abs())
            };
            let (start, end) = (skipped(at, to), 1.0 - skipped(at + 1, from));
            (start < end).then(|| [from.lerp(to, start), from.lerp(to, end)])
        })
    }
}
