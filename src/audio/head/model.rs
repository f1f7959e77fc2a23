//! A spherical head: Woodworth's time difference, Brown and Duda's shadow, and a plain outer ear.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use glam::Vec3;

use super::{RATE_HZ, Response, TAPS};

const SPEED_OF_SOUND: f32 = 343.0;

pub(super) fn response(direction: Vec3, radius_m: f32) -> Response {
    // Both outer ears do the same, so the differences between the ears are the sphere's alone.
    let mut outer = [0.0; TAPS];
    outer[0] = FRAC_1_SQRT_2;
    shelve(&mut outer, TAU * 4_000.0, 1.0 - 0.55 * direction.z.max(0.0));
    let depth = 0.7 * (1.0 - direction.y.max(0.0)) * (1.0 - direction.x * direction.x);
    notch(&mut outer, 8_000.0 + 3_000.0 * direction.y, depth);

    let ears = [-direction.x, direction.x].map(|toward_ear| {
        // The shadow is deepest 150 degrees from the ear. Past that, waves meet again.
        let highs = 1.05 + 0.95 * (toward_ear.clamp(-1.0, 1.0).acos() * 180.0 / 150.0).cos();
        let mut ear = outer;
        shelve(&mut ear, 2.0 * SPEED_OF_SOUND / radius_m, highs);
        ear
    });
    let lateral = direction.x.clamp(-1.0, 1.0);
    Response { ears, lag: radius_m / SPEED_OF_SOUND * (lateral.asin() + lateral) }
}

/// Applies `(1 + highs * s / corner) / (1 + s / corner)`, with the corner in radians a second.
fn shelve(samples: &mut [f32], corner: f32, highs: f32) {
    let (pass, mut state) = (corner / (corner + 2.0 * RATE_HZ), 0.0);
    for sample in samples {
        let low = state + (*sample - state) * pass;
        state = low + low - state;
        *sample = low + (*sample - low) * highs;
    }
}

/// Takes away a share of the band around a frequency.
fn notch(samples: &mut [f32], hz: f32, depth: f32) {
    const WIDTH: f32 = 0.4;
    let g = (TAU / 2.0 * hz / RATE_HZ).tan();
    let (mut first, mut second) = (0.0, 0.0);
    for sample in samples {
        let band = (first + g * (*sample - second)) / (1.0 + g * (g + WIDTH));
        (first, second) = (band + band - first, second + 2.0 * g * band);
        *sample -= depth * WIDTH * band;
    }
}
