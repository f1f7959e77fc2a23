//! A face, joints that follow others, and springs, as a VRM file or a controller gives them.

mod constraints;
mod data;
mod face;
mod oscillator;
mod springs;

pub(crate) use data::*;
pub use face::Face;
pub(crate) use face::{FaceFloats, VOWELS};
pub(crate) use oscillator::Oscillator;
pub use springs::Springs;
pub(crate) use springs::Tail;
