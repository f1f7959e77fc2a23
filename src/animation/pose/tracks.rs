//! A packed clip as plain tracks of whole-number keys, by node. Packing makes these and files hold
//! them, so neither knows how the kernels lay a clip out.

use glam::{Vec3, Vec4};

use super::timeline::Timeline;

#[derive(Debug)]
pub(crate) struct Tracks<'a> {
    pub timeline: Timeline,
    pub tracks: Vec<Track>,
    /// The bytes that the tracks' [`Series`] point into.
    pub keys: &'a [u8],
    /// Gives blends an order that the caller's does not affect.
    pub rank: u32,
}

/// What a track sets: part of the node of an index, or one of all the morph weights and floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Rotation,
    Translation,
    Scale,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub channel: Channel,
    pub index: u32,
    /// A rotation's are its [projection](project), and share a width and a step. The others are
    /// differences from rest. A float has only the first.
    pub numbers: [Series; 3],
}

impl Track {
    /// A track whose numbers are all 0.
    pub fn new(channel: Channel, index: usize) -> Self {
        Self { channel, index: index as u32, numbers: Default::default() }
    }
}

/// One number through the frames: `centre + key * step`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Series {
    pub centre: f32,
    pub step: f64,
    pub column: Column,
}

impl Series {
    pub fn is_zero(&self) -> bool {
        self.column.width == 0 && self.centre == 0.0
    }
}

/// Where a signed little-endian key lies in each frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Column {
    pub offset: usize,
    pub stride: u32,
    /// The bytes of a key, from 1 to 3, or 0 if every key is 0.
    pub width: u8,
    /// Whether negative keys are in ones' complement.
    pub ones: bool,
}

impl Column {
    /// Keys end to end, in two's complement.
    pub fn dense(offset: usize, width: u8) -> Self {
        Self { offset, stride: width.into(), width, ones: false }
    }

    /// Whether `frames` keys lie within so many bytes.
    pub(super) fn fits(&self, frames: usize, bytes: usize) -> bool {
        let reach = (frames as u64 - 1) * u64::from(self.stride) + u64::from(self.width);
        self.width <= 3 && reach.saturating_add(self.offset as u64) <= bytes as u64
    }

    /// The keys of `N` frames from `first`, in ones' complement if asked and otherwise in two's.
    /// Only the low `WIDTH` bytes of each count.
    #[inline(always)]
    pub(super) fn keys<const WIDTH: usize, const N: usize>(
        &self,
        from: &[u8],
        first: usize,
        ones: bool,
    ) -> [u32; N] {
        let (stride, mut keys) = (self.stride as usize, [0; N]);
        let from = &from[self.offset + first * stride..][..(N - 1) * stride + WIDTH];
        let bias = u32::from(self.ones).wrapping_sub(ones.into());
        for (frame, key) in keys.iter_mut().enumerate() {
            let mut bytes = [0; 4];
            bytes[..WIDTH].copy_from_slice(&from[frame * stride..][..WIDTH]);
            *key = u32::from_le_bytes(bytes);
            *key = key.wrapping_add(bias & 0_u32.wrapping_sub(*key >> (8 * WIDTH - 1)));
        }
        keys
    }

    /// A frame's key, in two's complement.
    pub fn key(&self, from: &[u8], frame: usize) -> [u8; 4] {
        let [key] = match self.width {
            0 => [0],
            1 => self.keys::<1, 1>(from, frame, false),
            2 => self.keys::<2, 1>(from, frame, false),
            _ => self.keys::<3, 1>(from, frame, false),
        };
        key.to_le_bytes()
    }
}

/// A unit quaternion's stereographic projection, which runs off to infinity at `w = -1`.
pub(super) fn project(rotation: Vec4) -> Vec3 {
    rotation.truncate() / (1.0 + rotation.w)
}
