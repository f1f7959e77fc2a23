//! What an effect is given to work on.

use std::ops::Range;

use super::EffectParam;
use crate::audio::mixer::format::Channel;

/// A few frames of a bus, one slice for each channel, and the effect's parameters for them.
#[derive(Debug)]
pub struct Block<'a> {
    pub(crate) channels: &'a mut [Channel],
    pub(crate) side_chain: Option<&'a [Channel]>,
    pub(crate) frames: Range<usize>,
    pub(crate) params: &'a [f32],
}

impl Block<'_> {
    /// How many frames there are: 1 to 256.
    pub fn frames(&self) -> usize {
        self.frames.len()
    }

    /// How many channels there are: as many as the output has.
    pub fn channels(&self) -> usize {
        self.channels.len()
    }

    /// One channel's samples.
    ///
    /// # Panics
    /// If there is no such channel.
    #[inline]
    pub fn channel(&self, index: usize) -> &[f32] {
        &self.channels[index][self.frames.clone()]
    }

    /// One channel's samples, to change.
    ///
    /// # Panics
    /// If there is no such channel.
    #[inline]
    pub fn channel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.channels[index][self.frames.clone()]
    }

    /// Every channel's samples, to change.
    pub fn channels_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.channels.iter_mut().map(|channel| &mut channel[self.frames.clone()])
    }

    /// One channel of the bus that this effect listens to, after that bus's volume. `None` if the
    /// effect has no side chain.
    #[inline]
    pub fn side_chain(&self, index: usize) -> Option<&[f32]> {
        Some(&self.side_chain?.get(index)?[self.frames.clone()])
    }

    /// A parameter's value, or 0 for one that the effect did not declare. While a parameter
    /// glides, blocks are at most 16 frames long and each has the next value.
    #[inline]
    pub fn param(&self, param: EffectParam) -> f32 {
        self.params.get(param.0).copied().unwrap_or_default()
    }
}
