//! Plain values that many functions take.
#![allow(missing_docs)]

use std::mem::MaybeUninit;

use foley::animation::JointId;
use foley::{Easing, Fade, Seconds};

use crate::arguments::choose;
use crate::result::{Outcome, failure};

/// The version of this header. Each release that adds to it counts up by one.
pub const FOLEY_VERSION: u32 = 1;

/// Stands for no joint, or no skin.
pub const FOLEY_NO_INDEX: u32 = 0xFFFF_FFFF;

/// 0 is false, and anything else is true.
pub type FoleyBool = u32;

/// A point or a direction.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation, as a unit quaternion.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FoleyQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// A 4x4 matrix, column by column, so that the translation is at 12, 13 and 14.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FoleyMatrix {
    pub m: [f32; 16],
}

/// A translation, a rotation and a scale, applied scale first.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FoleyTransform {
    pub translation: FoleyVec3,
    pub rotation: FoleyQuat,
    pub scale: FoleyVec3,
}

/// An option for which 0 is a value, and not the default. `FOLEY_SOME` makes one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyOptionalFloat {
    pub is_set: FoleyBool,
    pub value: f32,
}

/// An option for which 0 is a value, and not the default. `FOLEY_SOME` makes one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyOptionalInt {
    pub is_set: FoleyBool,
    pub value: u32,
}

/// A point or a direction that may be left out. `FOLEY_SOME` makes one.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyOptionalVec3 {
    pub is_set: FoleyBool,
    pub value: FoleyVec3,
}

macro_rules! optionals {
    ($($name:ident: $value:ty,)*) => {$(
        impl $name {
            pub(crate) fn get(self) -> Option<$value> {
                (self.is_set != 0).then_some(self.value)
            }
        }

        impl From<Option<$value>> for $name {
            fn from(value: Option<$value>) -> Self {
                Self { is_set: value.is_some().into(), value: value.unwrap_or_default() }
            }
        }
    )*};
}

optionals! {
    FoleyOptionalFloat: f32,
    FoleyOptionalInt: u32,
    FoleyOptionalVec3: FoleyVec3,
}

impl From<[f32; 3]> for FoleyVec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<FoleyVec3> for [f32; 3] {
    #[inline]
    fn from(FoleyVec3 { x, y, z }: FoleyVec3) -> Self {
        [x, y, z]
    }
}

/// The shape of a fade.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyEasing {
    /// At an even rate.
    Linear = 0,
    /// Slow at first.
    In = 1,
    /// Slow at last.
    Out = 2,
    /// Slow at both ends.
    InOut = 3,
}

pub(crate) fn fade(seconds: f64, easing: MaybeUninit<FoleyEasing>) -> Outcome<Fade> {
    Ok(Fade::new(seconds, choose!(easing, FoleyEasing => Easing: Linear In Out InOut)?))
}

/// A time that is finite and not negative.
pub(crate) fn duration(seconds: f64) -> Outcome<Seconds> {
    match seconds.is_finite() && seconds >= 0.0 {
        true => Ok(seconds.into()),
        false => Err(failure!(BadValue, "{seconds} is not a length of time")),
    }
}

pub(crate) fn byte(value: u32, what: &str) -> Outcome<u8> {
    value.try_into().map_err(|_| failure!(BadValue, "{what} is {value}, and at most 255"))
}

pub(crate) fn joint_at(index: u32) -> JointId {
    JointId::from_index(index as usize)
}

pub(crate) fn index_of(joint: impl Into<Option<JointId>>) -> u32 {
    joint.into().map_or(FOLEY_NO_INDEX, |joint| joint.index() as u32)
}

/// `None` for an option that was left at zero.
pub(crate) fn nonzero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// Lets a chain of builder calls skip the options that were not given.
pub(crate) trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn flag(self, flag: FoleyBool, set: impl FnOnce(Self) -> Self) -> Self {
        if flag != 0 { set(self) } else { self }
    }
}

impl<T> Maybe for T {}
