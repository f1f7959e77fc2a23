//! Places to test in, and ways to measure them.

pub use foley::audio::rooms::*;
pub use glam::{Vec3, vec3};

pub use foley_support::rig::*;

/// Lets the same share of every band through, and reflects nothing.
pub fn wall(transmission: f32) -> Material {
    Material::new([1.0; 3], [0.0; 3], [transmission; 3])
}

/// A room 3 m high with no reverb and no reflections, between two corners of a plan.
pub fn dead_room(from: [f32; 2], to: [f32; 2], transmission: f32) -> Room {
    let room = Room::cuboid([from[0], 0.0, from[1]], [to[0], 3.0, to[1]]);
    room.walls(wall(transmission)).reverb(RoomReverb::NONE)
}

/// A doorway 1 m wide and 2 m high, at a point of a plan.
pub fn doorway(rooms: [RoomId; 2], [x, z]: [f32; 2]) -> Portal {
    Portal::new(rooms, [x, 1.0, z], [1.0, 2.0]).door(wall(0.0))
}

/// A falloff that takes nothing away within 50 m.
pub fn unfading(cue: Cue) -> Cue {
    cue.falloff(Falloff::linear(50.0, 60.0))
}

pub fn click() -> Cue {
    Cue::new(&sound(&[1.0, 0.0, 0.0, 0.0]))
}

/// The time to fall by 60 dB, by a line fitted to Schroeder's curve from -5 dB on down so far.
pub fn decay_seconds(samples: &[f32], rate_hz: u32, span_db: f64) -> f64 {
    let mut left: f64 = samples.iter().map(|&it| f64::from(it).powi(2)).sum();
    let total = left;
    let curve = samples.iter().zip(0..).map(|(&sample, at)| {
        let level = 10.0 * (left / total).log10();
        left -= f64::from(sample).powi(2);
        (f64::from(at) / f64::from(rate_hz), level)
    });
    let points = Vec::from_iter(curve.filter(|it| (-5.0 - span_db..=-5.0).contains(&it.1)));
    let mean =
        |of: &dyn Fn(&(f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (time, level) = (mean(&|it| it.0), mean(&|it| it.1));
    -60.0 * mean(&|it| (it.0 - time).powi(2)) / mean(&|it| (it.0 - time) * (it.1 - level))
}
