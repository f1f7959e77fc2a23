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
        self.width == 0
            || self.width <= 3 && reach.saturating_add(self.offset as u64) <= bytes as u64
    }

    /// Copies some frames' keys to a column of the same width.
    pub fn copy(&self, from: &[u8], frames: std::ops::Range<usize>, to: &Self, out: &mut [u8]) {
        match self.width {
            0 => {}
            1 => self.copy_as::<1>(from, frames, to, out),
            2 => self.copy_as::<2>(from, frames, to, out),
            _ => self.copy_as::<3>(from, frames, to, out),
        }
    }

    fn copy_as<const WIDTH: usize>(
        &self,
        from: &[u8],
        frames: std::ops::Range<usize>,
        to: &Self,
        out: &mut [u8],
    ) {
        let bias = u32::from(self.ones).wrapping_sub(to.ones.into());
        let (mut read, mut write) = (self.at(frames.start), to.at(frames.start));
        for _ in frames {
            let mut bytes = [0; 4];
            bytes[..WIDTH].copy_from_slice(&from[read..read + WIDTH]);
            let key = u32::from_le_bytes(bytes);
            let key = key.wrapping_add((key >> (8 * WIDTH - 1)).wrapping_mul(bias));
            out[write..write + WIDTH].copy_from_slice(&key.to_le_bytes()[..WIDTH]);
            (read, write) = (read + self.stride as usize, write + to.stride as usize);
        }
    }

    fn at(&self, frame: usize) -> usize {
        self.offset + frame * self.stride as usize
    }
}

/// A unit quaternion's stereographic projection, which runs off to infinity at `w = -1`.
pub(super) fn project(rotation: Vec4) -> Vec3 {
    rotation.truncate() / (1.0 + rotation.w)
}
