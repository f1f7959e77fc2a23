//! Loudness as ITU-R BS.1770 measures it.

use ebur128::{Channel, EbuR128, Mode};

use super::layout::{Layout, Speaker};

/// How loud something is, by ITU-R BS.1770. What is silent, or too short to measure, has `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Loudness {
    /// Over all of it, leaving out its quiet stretches. It takes 0.4 s of sound.
    pub integrated_lufs: Option<f32>,
    /// Over its last 3 s.
    pub short_term_lufs: Option<f32>,
    /// Over its last 0.4 s.
    pub momentary_lufs: Option<f32>,
    /// Its highest point, between samples too, in decibels from full scale.
    pub true_peak_db: Option<f32>,
}

impl Loudness {
    pub(crate) fn from_levels(levels: [f32; 4]) -> Self {
        let [integrated_lufs, short_term_lufs, momentary_lufs, true_peak_db] =
            levels.map(|level| (level > -200.0).then_some(level));
        Self { integrated_lufs, short_term_lufs, momentary_lufs, true_peak_db }
    }
}

pub(crate) struct LoudnessMeter(EbuR128);

impl LoudnessMeter {
    /// One for the mixer sorts what it hears into bins of a tenth of a unit, and never allocates.
    /// `None` if the rate is out of its range.
    pub fn new(rate_hz: u32, layout: Layout, for_mixer: bool) -> Option<Self> {
        let bins = if for_mixer { Mode::HISTOGRAM } else { Mode::empty() };
        let mode = Mode::I | Mode::S | Mode::TRUE_PEAK | bins;
        // The standard's filters lie above half of any lower rate, and are then unstable.
        let mut meter = EbuR128::new(layout.channels() as u32, rate_hz, mode)
            .ok()
            .filter(|_| rate_hz >= 4_000)?;
        let channel = |speaker| match speaker {
            Speaker::Lfe => Channel::Unused,
            Speaker::SideLeft | Speaker::SideRight => Channel::LeftSurround,
            // With side speakers, the back ones are too far round to count for more.
            Speaker::BackLeft | Speaker::BackRight if !layout.has(Speaker::SideLeft) => {
                Channel::LeftSurround
            }
            _ => Channel::Center,
        };
        meter.set_channel_map(&Vec::from_iter(layout.speakers().map(channel))).ok()?;
        Some(Self(meter))
    }

    /// Takes a slice for each channel, all of one length.
    pub fn add(&mut self, planes: &[&[f32]]) {
        let added = self.0.add_frames_planar_f32(planes);
        debug_assert!(added.is_ok());
    }

    /// The fields of [`Loudness`], in order.
    pub fn levels(&self) -> [f32; 4] {
        let peaks = (0..self.0.channels()).filter_map(|channel| self.0.true_peak(channel).ok());
        let [integrated, short_term, momentary] =
            [self.0.loudness_global(), self.0.loudness_shortterm(), self.0.loudness_momentary()]
                .map(|level| level.unwrap_or(f64::NEG_INFINITY));
        [integrated, short_term, momentary, 20.0 * peaks.fold(0.0, f64::max).log10()]
            .map(|level| level as f32)
    }
}

/// Finds the gain that brings a sound to a loudness, as the sound is loaded.
pub(super) struct Leveller {
    meter: LoudnessMeter,
    target_lufs: f32,
    /// How many more frames the first measurement needs.
    missing: usize,
}

impl Leveller {
    pub fn new(target_lufs: Option<f32>, rate_hz: u32, layout: Layout) -> Option<Self> {
        let (target_lufs, missing) = (target_lufs?, rate_hz.div_ceil(10) as usize * 4);
        Some(Self { meter: LoudnessMeter::new(rate_hz, layout, false)?, target_lufs, missing })
    }

    pub fn add(&mut self, planes: &[Vec<f32>]) {
        self.meter.add(&Vec::from_iter(planes.iter().map(Vec::as_slice)));
        self.missing = self.missing.saturating_sub(planes[0].len());
    }

    pub fn gain(mut self) -> f32 {
        self.add(&vec![vec![0.0; self.missing]; self.meter.0.channels() as usize]);
        let lufs = Loudness::from_levels(self.meter.levels()).integrated_lufs;
        lufs.map_or(1.0, |lufs| 10_f32.powf((self.target_lufs - lufs).min(30.0) / 20.0))
    }
}
