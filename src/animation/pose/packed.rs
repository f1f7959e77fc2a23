//! A clip as the layered evaluator plays it, and how its keys unfold.
//!
//! Only tracks that move have keys, and each takes one, two or three bytes a number, as its range
//! and its reach through the skeleton demand. A byte shuffle spreads a group's keys over its lanes.
//! Sampling reads two frames and has no cursor to move, so any time costs the same.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{f32x8, i32x8, prelude::*, u8x16, u8x32};

use super::lanes::Quats;
use super::local::{LocalPose, ROWS_PER_GROUP, bit_of};
use super::skeleton::Skeleton;
use super::timeline::Timeline;

/// How far past its first key a group's loads may reach. The keys are padded by as much.
pub(super) const WINDOW: usize = 80;

#[derive(Debug, Default)]
pub(crate) struct Packed {
    pub(super) timeline: Timeline,
    pub(super) frame_bytes: u32,
    pub(super) keys: Box<[u8]>,
    pub(super) groups: Box<[Group]>,
    pub(super) moving: Box<[Moving]>,
    pub(super) lines: Box<[Line]>,
    /// For each row of floats, the lanes that the clip sets.
    pub(super) keyed_floats: Box<[u8]>,
    /// A hash of the contents, which gives blends an order that the caller's does not affect.
    pub rank: u32,
    /// A number that no other clip has, and never 0.
    pub(super) serial: u64,
    pub(super) disturbs: Disturbs,
    pub(super) first_frame: OnceLock<Box<LocalPose>>,
}

/// Eight joints' rotations, as stereographic projections.
#[derive(Clone, Debug)]
pub(super) struct Group {
    /// The middle of each joint's range, or its whole value if it does not move.
    pub centre: [[f32; 8]; 3],
    /// An index into `moving`, or past its end.
    pub moving: u32,
    /// The lanes whose rotation, translation and scale the clip sets.
    pub keyed: [u8; 3],
}

/// Where a group's keys are in a frame, and how they unfold.
#[derive(Clone, Debug, Default)]
pub(super) struct Moving {
    pub scale: [f32; 8],
    /// Repeats each key's bytes across its lane, which makes it a 32-bit ones' complement number.
    pub shuffle: [u8; 32],
    pub offset: u32,
    /// The bytes of one component: of the first four lanes, and of all eight.
    pub half_bytes: u8,
    pub row_bytes: u8,
}

/// One number of a translation, a scale or a float, as its difference from rest.
#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Its index among a pose's linear numbers, and its index in a mask.
    pub number: u32,
    pub masked_by: u32,
    pub centre: f32,
    pub scale: f32,
    /// Its key's [offset](Self::offset) and [spare bits](Self::spare_bits).
    pub key: u32,
}

impl Line {
    /// The most bytes that a frame can have.
    pub const MAX_OFFSET: usize = (u32::MAX >> 5) as usize;

    #[inline(always)]
    pub fn offset(&self) -> usize {
        (self.key >> 5) as usize
    }

    /// How many of the 32 bits at the offset belong to other keys.
    #[inline(always)]
    pub fn spare_bits(&self) -> u32 {
        self.key & 31
    }
}

/// The [bits](bit_of) of the groups that a clip's lines take from rest, and of those that they scale.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disturbs {
    pub any: u64,
    pub scales: u64,
}

/// A time in a clip, ready to sample.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub clip: &'a Packed,
    pub frame: usize,
    /// The share of the way to the next frame.
    pub along: f32,
}

/// `sin(tθ) / sin θ` as a series in `1 - cos θ`, so that slerp is a few multiply-adds.
pub(super) fn slerp_series(t: f32) -> [f32; 5] {
    let squared = t * t;
    let first = t * (1.0 - squared) * (1.0 / 3.0);
    let second = first * (4.0 - squared) * (1.0 / 10.0);
    let third = second * (9.0 - squared) * (1.0 / 21.0);
    [t, first, second, third, third * (16.0 - squared) * (1.0 / 36.0)]
}

impl Packed {
    #[inline(always)]
    pub(super) fn cursor(&self, seconds: f32) -> Cursor<'_> {
        let (frame, along) = self.timeline.locate(seconds);
        Cursor { clip: self, frame, along }
    }

    /// The keys of a frame and of the next. The last is its own next.
    #[inline(always)]
    pub(super) fn keys_from(&self, frame: usize) -> [&[u8]; 2] {
        let bytes = self.frame_bytes as usize;
        // Of one length, so that one check of bounds serves both.
        let keys = |frame: usize| &self.keys[frame * bytes..frame * bytes + bytes + WINDOW];
        [keys(frame), keys((frame + 1).min(self.timeline.last_frame as usize))]
    }

    /// How many of a pose's linear numbers its lines lie within, and how many of a mask's.
    #[inline(always)]
    pub(super) fn reach_of_lines(&self) -> (usize, usize) {
        let (groups, floats) = (self.groups.len(), self.keyed_floats.len());
        (8 * (groups * ROWS_PER_GROUP + floats), 8 * (groups + floats))
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let first_frame = self.first_frame.get().map_or(0, |pose| {
            size_of_val(&*pose.rotations) + size_of_val(&*pose.linear) + size_of::<LocalPose>()
        });
        size_of::<Self>()
            + self.timeline.heap_bytes()
            + self.keys.len()
            + size_of_val(&*self.groups)
            + size_of_val(&*self.moving)
            + size_of_val(&*self.lines)
            + self.keyed_floats.len()
            + first_frame
    }

    /// A bit for each track that the clip sets, in an order that is the same for every clip.
    pub fn keyed(&self) -> impl Iterator<Item = u8> {
        self.groups.iter().flat_map(|group| group.keyed).chain(self.keyed_floats.iter().copied())
    }

    /// Makes a clip that was just laid out ready to play, if it fits `skeleton`.
    pub(super) fn ready_for(mut self, skeleton: &Skeleton) -> Option<Self> {
        static CLIPS: AtomicU64 = AtomicU64::new(1);
        self.serial = CLIPS.fetch_add(1, Ordering::Relaxed);
        for line in &self.lines {
            let triple = line.number as usize / 24;
            self.disturbs.any |= bit_of(triple / 2);
            self.disturbs.scales |= bit_of(triple / 2) * (triple % 2) as u64;
        }
        self.fits(skeleton).then_some(self)
    }

    /// Whether sampling it for `skeleton` stays in bounds and finite.
    fn fits(&self, skeleton: &Skeleton) -> bool {
        let finite = |numbers: &[f32]| numbers.iter().all(|number| number.abs() < 1e15);
        let (rest, frame_bytes) = (skeleton.rest(), self.frame_bytes);
        let key_bytes = self.timeline.frames() as u64 * u64::from(frame_bytes) + WINDOW as u64;
        self.timeline.is_sound()
            && (frame_bytes > 0 || self.timeline.frames() <= 2)
            && self.keys.len() as u64 == key_bytes
            && self.groups.len() == skeleton.groups()
            && self.keyed_floats.len() * 8 <= rest.floats().len()
            && self.groups.iter().all(|group| finite(group.centre.as_flattened()))
            && self.moving.iter().all(|moving| {
                moving.offset <= frame_bytes
                    && moving.scale.iter().all(|scale| scale.abs() < 1.0)
                    && moving.shuffle.iter().all(|byte| *byte < 16)
            })
            && self.lines.iter().all(|line| {
                (line.number as usize) < self.reach_of_lines().0
                    && (line.masked_by as usize) < self.reach_of_lines().1
                    && line.offset() <= frame_bytes as usize
                    && finite(&[line.centre, line.scale])
            })
    }
}

impl Group {
    #[inline(always)]
    fn centre<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        let [x, y, z] = &self.centre;
        [
            f32x8::load_array_ref(simd, x),
            f32x8::load_array_ref(simd, y),
            f32x8::load_array_ref(simd, z),
        ]
    }

    /// The rotations of a group that never moves.
    #[inline(always)]
    pub fn unfold_still<S: Simd>(&self, simd: S) -> Quats<S> {
        let centre = self.centre(simd);
        rotations(centre, stretch(centre))
    }

    /// The rotations at two frames.
    #[inline(always)]
    pub fn unfold<S: Simd>(&self, simd: S, moving: &Moving, frames: [&[u8]; 2]) -> [Quats<S>; 2] {
        let from = projections(simd, moving, self.centre(simd), frames[0]);
        let to = projections(simd, moving, self.centre(simd), frames[1]);
        [rotations(from, stretch(from)), rotations(to, stretch(to))]
    }
}

#[inline(always)]
fn rotations<S: Simd>([x, y, z]: [f32x8<S>; 3], stretch: f32x8<S>) -> Quats<S> {
    Quats([x * stretch, y * stretch, z * stretch, stretch - 1.0])
}

/// A projection `p = (x, y, z) / (1 + w)` unfolds with no root, to `(kp, k - 1)`. This is `k`.
#[inline(always)]
fn stretch<S: Simd>([x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    f32x8::splat(x.simd, 2.0) / z.mul_add(z, y.mul_add(y, x.mul_add(x, 1.0)))
}

#[inline(always)]
fn projections<S: Simd>(
    simd: S,
    moving: &Moving,
    centre: [f32x8<S>; 3],
    frame: &[u8],
) -> [f32x8<S>; 3] {
    let offset = moving.offset as usize;
    let window = &frame[offset..offset + WINDOW];
    // The limits change nothing, but show the compiler that every load is inside the window.
    let (half, row) = (usize::from(moving.half_bytes & 15), usize::from(moving.row_bytes.min(24)));
    let shuffle = u8x32::load_array_ref(simd, &moving.shuffle);
    let scale = f32x8::load_array_ref(simd, &moving.scale);
    macro_rules! component {
        ($axis:literal) => {{
            let low = u8x16::from_slice(simd, &window[$axis * row..][..16]);
            let high = u8x16::from_slice(simd, &window[$axis * row + half..][..16]);
            let keys: i32x8<S> = low.combine(high).swizzle_dyn_within_blocks(shuffle).bitcast();
            keys.to_float::<f32x8<S>>().mul_add(scale, centre[$axis])
        }};
    }
    [component!(0), component!(1), component!(2)]
}
