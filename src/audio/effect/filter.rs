//! Filters and the parametric equalizer.

use std::f32::consts::FRAC_1_SQRT_2;

use super::section::{Section, Shape, Tuning};
use super::{Block, Effect, EffectParam, ParamSpec};
use crate::Seconds;
use crate::audio::Format;

fn frequency_and_q(tuning: Tuning) -> [ParamSpec; 2] {
    [
        ParamSpec::new("frequency", tuning.hz, 10.0..=24_000.0).logarithmic(),
        ParamSpec::new("q", tuning.q, 0.1..=40.0).logarithmic(),
    ]
}

/// A filter of 12 dB an octave. Add two for a steeper one.
///
/// ```
/// use foley::audio::effect::Filter;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let muffle = audio.add_effect(audio.master(), Filter::low_pass(20_000.0))?;
/// audio.fade_param(muffle, Filter::FREQUENCY_HZ, 500.0, 0.3);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Filter {
    section: Section,
    rate_hz: u32,
}

impl Filter {
    /// The cutoff or centre, 10 to 24,000 Hz. It acts as at most 49% of the output's rate.
    pub const FREQUENCY_HZ: EffectParam = EffectParam::new(0);
    /// The resonance, 0.1 to 40. The default of 0.707 is the flattest.
    pub const Q: EffectParam = EffectParam::new(1);

    /// Passes what is below a frequency.
    pub fn low_pass(hz: f32) -> Self {
        Self::new(Shape::LowPass, hz)
    }

    /// Passes what is above a frequency.
    pub fn high_pass(hz: f32) -> Self {
        Self::new(Shape::HighPass, hz)
    }

    /// Passes a band that is `hz / q` wide, at full level in its centre.
    pub fn band_pass(hz: f32) -> Self {
        Self::new(Shape::BandPass, hz)
    }

    /// Removes a band that is `hz / q` wide.
    pub fn notch(hz: f32) -> Self {
        Self::new(Shape::Notch, hz)
    }

    /// Sets [`Q`](Self::Q).
    pub fn q(mut self, q: f32) -> Self {
        self.section.initial.q = q;
        self
    }

    fn new(shape: Shape, hz: f32) -> Self {
        let section = Section::new(shape, Tuning { hz, q: FRAC_1_SQRT_2, gain_db: 0.0 });
        Self { section, rate_hz: 0 }
    }
}

impl Effect for Filter {
    fn params(&self) -> Vec<ParamSpec> {
        frequency_and_q(self.section.initial).into()
    }

    fn prepare(&mut self, format: Format) {
        self.rate_hz = format.rate_hz();
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let [hz, q] = [Self::FREQUENCY_HZ, Self::Q].map(|param| block.param(param));
        self.section.process(block, Tuning { hz, q, gain_db: 0.0 }, self.rate_hz);
    }

    fn reset(&mut self) {
        self.section.reset();
    }

    fn tail(&self) -> Seconds {
        self.section.tail_seconds.into()
    }
}

/// A parametric equalizer. Its bands are numbered from 0, in the order they were added.
///
/// ```
/// use foley::audio::effect::Equalizer;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let radio = Equalizer::new().low_shelf(300.0, -18.0).high_shelf(3_500.0, -18.0);
/// let radio = audio.add_effect(audio.master(), radio)?;
/// audio.set_param(radio, Equalizer::gain_db(0), -24.0);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Equalizer {
    bands: Vec<Section>,
    rate_hz: u32,
}

impl Equalizer {
    /// An equalizer with no bands.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a band that boosts or cuts around a frequency. A higher `q` is narrower.
    pub fn peak(self, hz: f32, gain_db: f32, q: f32) -> Self {
        self.with(Shape::Peak, Tuning { hz, q, gain_db })
    }

    /// Adds a band that boosts or cuts all below a frequency, where it has half its gain.
    pub fn low_shelf(self, hz: f32, gain_db: f32) -> Self {
        self.with(Shape::LowShelf, Tuning { hz, q: FRAC_1_SQRT_2, gain_db })
    }

    /// Adds a band that boosts or cuts all above a frequency, where it has half its gain.
    pub fn high_shelf(self, hz: f32, gain_db: f32) -> Self {
        self.with(Shape::HighShelf, Tuning { hz, q: FRAC_1_SQRT_2, gain_db })
    }

    /// A band's frequency, 10 to 24,000 Hz.
    pub const fn frequency_hz(band: usize) -> EffectParam {
        Self::param(band, 0)
    }

    /// A band's Q, 0.1 to 40.
    pub const fn q(band: usize) -> EffectParam {
        Self::param(band, 1)
    }

    /// A band's gain, -48 to 24 dB.
    pub const fn gain_db(band: usize) -> EffectParam {
        Self::param(band, 2)
    }

    const fn param(band: usize, place: usize) -> EffectParam {
        EffectParam::new(band.saturating_mul(3).saturating_add(place))
    }

    fn with(mut self, shape: Shape, tuning: Tuning) -> Self {
        self.bands.push(Section::new(shape, tuning));
        self
    }
}

impl Effect for Equalizer {
    fn params(&self) -> Vec<ParamSpec> {
        let of_band = |band: &Section| {
            let [frequency, q] = frequency_and_q(band.initial);
            [frequency, q, ParamSpec::new("gain_db", band.initial.gain_db, -48.0..=24.0)]
        };
        self.bands.iter().flat_map(of_band).collect()
    }

    fn prepare(&mut self, format: Format) {
        self.rate_hz = format.rate_hz();
    }

    fn process(&mut self, block: &mut Block<'_>) {
        for (band, section) in self.bands.iter_mut().enumerate() {
            let [hz, q, gain_db] = [0, 1, 2].map(|place| block.param(Self::param(band, place)));
            section.process(block, Tuning { hz, q, gain_db }, self.rate_hz);
        }
    }

    fn reset(&mut self) {
        self.bands.iter_mut().for_each(Section::reset);
    }

    fn tail(&self) -> Seconds {
        self.bands.iter().map(|band| band.tail_seconds).sum::<f64>().into()
    }
}
