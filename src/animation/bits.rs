//! The ids of names as numbers, for other languages.

use super::controller::{
    GoalId, LayerId, MontageId, ParamId, SectionId, SetId, StateId, TriggerId,
};
use super::model::ClipId;
use super::names::{Key, MarkerId};

/// The place in its list is only a hint, so a key is whole without it.
fn key(hash: u64) -> Key {
    Key { hash, index: 0 }
}

macro_rules! bits {
    ($($name:ident $(<$generic:ident>)?: $to:expr, $from:expr;)*) => {$(
        impl $(<$generic>)? $name $(<$generic>)? {
            /// The id as a number, to keep in a component or pass to a script. It depends on the
            /// name alone.
            pub fn to_bits(self) -> u64 {
                $to(self)
            }

            /// The id that gave this number. Any other number names nothing, and is harmless.
            pub fn from_bits(bits: u64) -> Self {
                $from(bits)
            }
        }
    )*};
    ($($name:ident)*) => {
        bits!($($name: |id: Self| id.0.hash, |bits| Self(key(bits));)*);
    };
}

bits!(ClipId GoalId LayerId MontageId SectionId SetId StateId TriggerId);
bits! {
    MarkerId: |id: Self| id.0, Self;
    ParamId<T>: |id: Self| id.key.hash, |bits| Self::new(key(bits));
}
