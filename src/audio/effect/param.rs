//! The parameters of effects.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// Names one of an effect's parameters. The built-in effects have theirs as constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EffectParam(pub(crate) usize);

impl EffectParam {
    /// The parameter at this place in [`Effect::params`](super::Effect::params).
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    /// Its place, as [`Self::new`] takes it.
    pub const fn index(self) -> usize {
        self.0
    }
}

/// A parameter's name, starting value and range. Values outside the range are rejected.
#[derive(Clone, Debug, PartialEq)]
pub struct ParamSpec {
    name: Cow<'static, str>,
    pub(crate) value: f32,
    pub(crate) range: RangeInclusive<f32>,
    pub(crate) logarithmic: bool,
}

impl ParamSpec {
    /// A parameter that glides at an even rate.
    pub fn new(name: &'static str, value: f32, range: RangeInclusive<f32>) -> Self {
        Self { name: name.into(), value, range, logarithmic: false }
    }

    /// Like [`Self::new`], with a name that is only known as the game runs.
    pub fn named(name: impl Into<String>, value: f32, range: RangeInclusive<f32>) -> Self {
        Self { name: name.into().into(), value, range, logarithmic: false }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Makes it glide by even ratios, as a frequency should. It must then be above zero.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    /// The value on the scale that it glides along, if it is in range.
    pub(crate) fn encode(&self, value: f32) -> Option<f32> {
        let encoded = if self.logarithmic { value.log2() } else { value };
        (self.range.contains(&value) && encoded.is_finite()).then_some(encoded)
    }

    pub(crate) fn decode(&self, encoded: f32) -> f32 {
        let value = if self.logarithmic { encoded.exp2() } else { encoded };
        value.max(*self.range.start()).min(*self.range.end())
    }
}

/// Gives an effect a builder method for each parameter, which sets its starting value in
/// `self.initial`.
macro_rules! builders {
    ($($method:ident($argument:ident: $kind:tt) => $param:ident,)*) => {$(
        builders!(@one $method $argument $kind $param);
    )*};
    (@one $method:ident $argument:ident f32 $param:ident) => {
        #[doc = concat!("Sets [`", stringify!($param), "`](Self::", stringify!($param), ").")]
        pub fn $method(mut self, $argument: f32) -> Self {
            self.initial[Self::$param.0] = $argument;
            self
        }
    };
    (@one $method:ident $argument:ident Seconds $param:ident) => {
        #[doc = concat!("Sets [`", stringify!($param), "`](Self::", stringify!($param), ").")]
        pub fn $method(mut self, $argument: impl Into<$crate::Seconds>) -> Self {
            self.initial[Self::$param.0] = $argument.into().as_f32();
            self
        }
    };
}
pub(super) use builders;
