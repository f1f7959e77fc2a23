//! Which speaker each channel is for.

use super::ambisonics::Ambisonics;
use super::bounds::MAX_CHANNELS;

/// The speakers of a WAV file's channel mask, in the order of its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Speaker {
    Left,
    Right,
    Centre,
    Lfe,
    BackLeft,
    BackRight,
    LeftOfCentre,
    RightOfCentre,
    BackCentre,
    SideLeft,
    SideRight,
    Top,
    TopLeft,
    TopCentre,
    TopRight,
    TopBackLeft,
    TopBackCentre,
    TopBackRight,
}
use Speaker::*;

impl Speaker {
    #[rustfmt::skip]
    pub const ALL: [Self; 18] = [
        Left, Right, Centre, Lfe, BackLeft, BackRight, LeftOfCentre, RightOfCentre, BackCentre,
        SideLeft, SideRight, Top, TopLeft, TopCentre, TopRight, TopBackLeft, TopBackCentre,
        TopBackRight,
    ];

    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A set of speakers, one for each channel. The channels are in the order of [`Speaker`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    mask: u32,
    channels: u8,
    /// Its four channels are a sphere, and only count as quad.
    pub ambisonics: Option<Ambisonics>,
}

impl Layout {
    /// What so many channels are when nothing says otherwise: mono, stereo, 3.0, quad, 5.0, 5.1,
    /// 6.1 or 7.1.
    pub fn usual(channels: usize) -> Self {
        const MASKS: [u32; 8] = [0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f];
        let channels = channels.clamp(1, MASKS.len());
        Self { mask: MASKS[channels - 1], channels: channels as u8, ambisonics: None }
    }

    pub fn ambisonic(ambisonics: Ambisonics) -> Self {
        Self { ambisonics: Some(ambisonics), ..Self::usual(4) }
    }

    /// `None` unless the mask has 1 to 8 bits, all of them speakers'.
    pub fn from_mask(mask: u32) -> Option<Self> {
        let channels = mask.count_ones() as u8;
        (mask >> Speaker::ALL.len() == 0 && (1..=MAX_CHANNELS).contains(&channels.into()))
            .then_some(Self { mask, channels, ambisonics: None })
    }

    pub fn mask(self) -> u32 {
        self.mask
    }

    pub fn channels(self) -> usize {
        self.channels.into()
    }

    /// The speaker of each channel.
    pub fn speakers(self) -> impl Iterator<Item = Speaker> {
        Speaker::ALL.into_iter().filter(move |&speaker| self.has(speaker))
    }

    pub fn speaker(self, channel: usize) -> Speaker {
        let rest = (0..channel).fold(self.mask, |mask, _| mask & (mask - 1));
        Speaker::ALL[rest.trailing_zeros() as usize]
    }

    pub fn has(self, speaker: Speaker) -> bool {
        self.mask & speaker.bit() != 0
    }

    /// Whether a channel is the one for low-frequency effects.
    pub fn is_lfe(self, channel: usize) -> bool {
        self.has(Lfe) && (self.mask & (Lfe.bit() - 1)).count_ones() as usize == channel
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::usual(1)
    }
}
