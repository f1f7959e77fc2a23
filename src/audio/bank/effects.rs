//! The effects that a bank can name.

use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::audio::effect::{
    Compressor, Delay, Ducker, Effect, Equalizer, Filter, ParamSpec, Reverb,
};

/// An effect, with whatever cannot change once it has been made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum EffectKind {
    LowPass,
    HighPass,
    BandPass,
    Notch,
    Peak,
    LowShelf,
    HighShelf,
    Delay,
    Reverb { size: f32 },
    Compressor,
    Ducker,
}

const LONGEST_DELAY_SECONDS: f32 = 4.0;

impl EffectKind {
    pub const NAMES: [(&str, Self); 11] = [
        ("low_pass", Self::LowPass),
        ("high_pass", Self::HighPass),
        ("band_pass", Self::BandPass),
        ("notch", Self::Notch),
        ("peak", Self::Peak),
        ("low_shelf", Self::LowShelf),
        ("high_shelf", Self::HighShelf),
        ("delay", Self::Delay),
        ("reverb", Self::Reverb { size: 1.0 }),
        ("compressor", Self::Compressor),
        ("ducker", Self::Ducker),
    ];

    /// Its parameters, each at its default.
    pub fn params(self) -> Vec<ParamSpec> {
        match self {
            Self::LowPass => Filter::low_pass(20_000.0).params(),
            Self::HighPass => Filter::high_pass(10.0).params(),
            Self::BandPass => Filter::band_pass(1_000.0).params(),
            Self::Notch => Filter::notch(1_000.0).params(),
            Self::Peak => Equalizer::new().peak(1_000.0, 0.0, 1.0).params(),
            Self::LowShelf => Equalizer::new().low_shelf(200.0, 0.0).params(),
            Self::HighShelf => Equalizer::new().high_shelf(4_000.0, 0.0).params(),
            Self::Delay => Delay::new(0.25).max_time(LONGEST_DELAY_SECONDS).params(),
            Self::Reverb { .. } => Reverb::new(1.5).params(),
            Self::Compressor => Compressor::new(-18.0, 4.0).params(),
            Self::Ducker => Ducker::new(9.0).params(),
        }
    }

    /// Makes it, with a value for each of its [`params`](Self::params).
    pub fn make(self, v: &[f32]) -> Box<dyn Effect> {
        match self {
            Self::LowPass => Box::new(Filter::low_pass(v[0]).q(v[1])),
            Self::HighPass => Box::new(Filter::high_pass(v[0]).q(v[1])),
            Self::BandPass => Box::new(Filter::band_pass(v[0]).q(v[1])),
            Self::Notch => Box::new(Filter::notch(v[0]).q(v[1])),
            Self::Peak => Box::new(Equalizer::new().peak(v[0], v[2], v[1])),
            Self::LowShelf => Box::new(Equalizer::new().low_shelf(v[0], v[2])),
            Self::HighShelf => Box::new(Equalizer::new().high_shelf(v[0], v[2])),
            Self::Delay => {
                let delay = Delay::new(v[0]).max_time(LONGEST_DELAY_SECONDS);
                Box::new(delay.feedback(v[1]).damping_hz(v[2]).wet(v[3]).dry(v[4]))
            }
            Self::Reverb { size } => {
                let reverb = Reverb::new(v[0]).size(size).damping(v[1]).pre_delay(v[2]);
                Box::new(reverb.diffusion(v[3]).wet(v[4]).dry(v[5]))
            }
            Self::Compressor => {
                let compressor = Compressor::new(v[0], v[1]).knee_db(v[2]);
                Box::new(compressor.attack(v[3]).release(v[4]).makeup_db(v[5]))
            }
            Self::Ducker => {
                Box::new(Ducker::new(v[0]).threshold_db(v[1]).attack(v[2]).hold(v[3]).release(v[4]))
            }
        }
    }

    /// The keys of its table, but for its parameters.
    pub fn to_toml(self, name: &str, side_chain: Option<&str>) -> String {
        let is_own =
            |it: &(&str, Self)| std::mem::discriminant(&it.1) == std::mem::discriminant(&self);
        let kind = Self::NAMES.into_iter().find(is_own).map_or("", |it| it.0);
        let keys = [
            ("type", Some(kind)),
            ("name", Some(name).filter(|&it| it != kind)),
            ("side_chain", side_chain),
        ];
        let pair = |(key, text): (&str, Option<&str>)| {
            Some(format!("{key} = {}", TomlStringBuilder::new(text?).as_basic().to_toml_value()))
        };
        let size =
            if let Self::Reverb { size } = self { Some(format!("size = {size}")) } else { None };
        Vec::from_iter(keys.into_iter().filter_map(pair).chain(size)).join(", ")
    }

    /// Whether a bank can set one of its parameters. A shelf has a `q` that it cannot be made with.
    pub fn sets(self, param: &ParamSpec) -> bool {
        !(matches!(self, Self::LowShelf | Self::HighShelf) && param.name() == "q")
    }
}
