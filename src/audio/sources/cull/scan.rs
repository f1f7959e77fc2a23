//! The vectorised test of which sources may be loud enough to rank.

use fearless_simd::{f32x8, i32x8, prelude::*};
use fearless_simd_macros::simd;
use glam::Vec3;

use crate::simd::{Level, dispatch};

pub(super) const LANES: usize = 8;
/// How many blocks [`scan`] takes at once.
pub(super) const SCAN_BLOCKS: usize = 64;

/// What most sources can be ruled out by, for eight of them. An empty lane is all zeros.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub position: [[f32; LANES]; 3],
    /// The falloff's first bound, times the loudness.
    pub over_distance: [f32; LANES],
}

/// The rest of the test, which lies apart so that it is mostly not read.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Reach {
    /// The bits of the far distance, rounded up, with the priority in the low eight.
    pub far: [i32; LANES],
    /// The inverse of the falloff's second bound times the loudness.
    pub inverse_slope: [f32; LANES],
}

/// What a source must beat.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    pub priority: u8,
    /// The audibility to beat at that priority.
    pub level: f32,
    /// The audibility to beat at a higher one.
    pub floor: f32,
    /// No source here has a higher priority, and the level is above the floor.
    pub is_narrow: bool,
}

/// Sets a bit for each source that may clear the bar at `listener`, a byte for each block.
pub(super) fn scan(
    level: Level,
    blocks: &[Block],
    reaches: &[Reach],
    listener: Vec3,
    bar: Bar,
) -> [u8; SCAN_BLOCKS] {
    dispatch!(level, simd => scan_with(simd, blocks, reaches, listener, bar))
}

#[inline(always)]
fn distances_squared<S: Simd>(simd: S, block: &Block, listener: Vec3) -> f32x8<S> {
    let [x, y, z] = &block.position;
    let x = f32x8::load_array_ref(simd, x) - listener.x;
    let y = f32x8::load_array_ref(simd, y) - listener.y;
    let z = f32x8::load_array_ref(simd, z) - listener.z;
    x.mul_add(x, y.mul_add(y, z * z))
}

#[simd]
fn scan_with<S: Simd>(
    simd: S,
    blocks: &[Block],
    reaches: &[Reach],
    listener: Vec3,
    bar: Bar,
) -> [u8; SCAN_BLOCKS] {
    let (level, floor) = (f32x8::splat(simd, -bar.level), f32x8::splat(simd, -bar.floor));
    let (per_level, per_floor) =
        (f32x8::splat(simd, 1.0 / bar.level), f32x8::splat(simd, 1.0 / bar.floor));
    let mut candidates = u64::MAX;
    if bar.is_narrow {
        let mut near = [0_u8; SCAN_BLOCKS];
        for (block, near) in blocks.iter().zip(&mut near) {
            let radius = per_level * f32x8::load_array_ref(simd, &block.over_distance);
            *near = distances_squared(simd, block, listener).simd_lt(radius * radius).to_bitmask()
                as u8;
        }
        candidates = !fearless_simd::u8x64::load_array(simd, near).simd_eq(0).to_bitmask();
    }
    let mut passed = [0; SCAN_BLOCKS];
    while let index @ ..SCAN_BLOCKS = candidates.trailing_zeros() as usize
        && let (Some(block), Some(reach)) = (blocks.get(index), reaches.get(index))
    {
        candidates &= candidates - 1;
        let far = i32x8::load_array_ref(simd, &reach.far);
        let priority = far & 0xFF;
        let higher = priority.simd_gt(i32::from(bar.priority));
        let inverse_slope = f32x8::load_array_ref(simd, &reach.inverse_slope);
        let by_slope =
            higher.select(floor, level).mul_add(inverse_slope, far.bitcast::<f32x8<S>>());
        let radius = by_slope.min(
            higher.select(per_floor, per_level) * f32x8::load_array_ref(simd, &block.over_distance),
        );
        let near = distances_squared(simd, block, listener).simd_lt(radius * radius.abs());
        passed[index] = (near & priority.simd_gt(i32::from(bar.priority) - 1)).to_bitmask() as u8;
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_matches_the_scalar_reference() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut lanes = |scale: f32| [(); LANES].map(|()| random.f32() * scale);
        let blocks = [(); SCAN_BLOCKS].map(|()| Block {
            position: [lanes(40.0), lanes(4.0), lanes(40.0)],
            over_distance: lanes(3.0),
        });
        let reaches = [(); SCAN_BLOCKS].map(|()| Reach {
            far: lanes(60.0).map(|far| far.to_bits() as i32 & !0xFC),
            inverse_slope: lanes(100.0),
        });
        let listener = Vec3::new(20.0, 1.0, 15.0);
        for (priority, is_narrow) in [(1, false), (3, true)] {
            let bar = Bar { priority, level: 0.1, floor: 0.01, is_narrow };
            let expected: [u8; SCAN_BLOCKS] = std::array::from_fn(|index| {
                let (block, reach) = (blocks[index], reaches[index]);
                let passes = |&lane: &usize| {
                    let distance =
                        listener.distance(block.position.map(|lanes| lanes[lane]).into());
                    let left = f32::from_bits(reach.far[lane] as u32) - distance;
                    let bound = (block.over_distance[lane] / distance)
                        .min(left / reach.inverse_slope[lane]);
                    let own = reach.far[lane] as u8;
                    own >= priority && bound > if own == priority { bar.level } else { bar.floor }
                };
                (0..LANES).filter(passes).map(|lane| 1 << lane).sum()
            });
            assert!(
                (10..400).contains(&expected.iter().map(|bits| bits.count_ones()).sum::<u32>())
            );
            for level in Level::all() {
                assert_eq!(scan(level, &blocks, &reaches, listener, bar), expected, "{level:?}");
            }
        }
    }
}
