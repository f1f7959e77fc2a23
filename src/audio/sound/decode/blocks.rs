//! What every format's reader gives.

use std::ops::Range;

use super::marks::Marks;
use crate::Result;
use crate::audio::sound::bounds::MAX_CHANNELS;
use crate::audio::sound::layout::Layout;

/// What a file says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::audio::sound) struct Info {
    pub rate_hz: u32,
    pub channels: usize,
    /// Without delay or padding. A cut file has fewer, and some files do not say.
    pub frames: Option<i64>,
    /// Whether every sample is a whole number of 16-bit steps.
    pub is_16_bit: bool,
    pub loop_region: Option<Range<i64>>,
    pub layout: Layout,
    /// Which of the file's channels each of the layout's is.
    pub(super) order: [usize; MAX_CHANNELS],
    /// The container's frame that is the sound's frame 0.
    pub(super) origin: i64,
    /// To notice a file that has changed since it was loaded.
    pub(super) file_bytes: u64,
}

/// A reader, and the [`Info`] but for what follows from the [`Marks`].
pub(super) type Opened = (Info, Box<dyn Blocks>);

/// What is gathered while a file is opened.
pub(super) struct Findings<'a> {
    /// What an earlier decoder found. With it, only the way to the samples is needed.
    pub known: Option<&'a Info>,
    pub marks: Marks,
    pub warnings: Vec<String>,
}

impl Findings<'_> {
    pub fn warn(&mut self, warning: impl Into<String>) {
        super::faults::warn(&mut self.warnings, warning);
    }
}

/// A format's reader.
pub(super) trait Blocks: Send {
    /// Decodes the next block into `planes` and gives its first frame, or `None` at the end.
    /// The frames before 0 are the encoder's delay.
    fn next(
        &mut self,
        planes: &mut Vec<Vec<f32>>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<i64>>;

    /// Goes to a block far enough before `frame` for `frame` to come out right.
    fn seek(&mut self, frame: i64) -> Result<()>;
}
