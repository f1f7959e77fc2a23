//! What a controller's names resolve to. Each names the thing of that name in any controller, so
//! ids outlive a reload.

use std::marker::PhantomData;

use crate::animation::names::Key;

/// A layer's name, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(pub(crate) Key);

/// A state's path, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub(crate) Key);

/// A montage's name, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MontageId(pub(crate) Key);

/// A section of a montage, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub(crate) Key);

/// A goal's name, resolved. A goal is a place in the world to warp to, look at or reach for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GoalId(pub(crate) Key);

/// The name of a set of clips, resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SetId(pub(crate) Key);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParamKind {
    Float,
    Int,
    Bool,
    Trigger,
}

impl ParamKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Int => "int",
            Self::Bool => "bool",
            Self::Trigger => "trigger",
        }
    }
}

/// A parameter's name, resolved, with its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParamId<T> {
    pub(crate) key: Key,
    kind: PhantomData<T>,
}

impl<T> ParamId<T> {
    pub(crate) fn new(key: Key) -> Self {
        Self { key, kind: PhantomData }
    }
}

/// A trigger's name, resolved. A trigger stays set until a transition uses it or it expires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TriggerId(pub(crate) Key);

/// The types that a parameter can have: `f32`, `i32` and `bool`.
pub trait ParamValue: sealed::Number {}

mod sealed {
    #[derive(Debug)]
    pub struct Kind(pub(crate) super::ParamKind);

    pub trait Number: Copy {
        const KIND: Kind;
        fn to_number(self) -> f64;
        fn from_number(number: f64) -> Self;
    }
}

macro_rules! param_values {
    ($($type:ty: $kind:ident, $to:expr, $from:expr;)*) => {$(
        impl ParamValue for $type {}

        impl sealed::Number for $type {
            const KIND: sealed::Kind = sealed::Kind(ParamKind::$kind);

            fn to_number(self) -> f64 {
                $to(self)
            }

            fn from_number(number: f64) -> Self {
                $from(number)
            }
        }
    )*};
}

param_values! {
    f32: Float, f64::from, |number| number as f32;
    i32: Int, f64::from, |number| number as i32;
    bool: Bool, f64::from, |number| number != 0.0;
}
