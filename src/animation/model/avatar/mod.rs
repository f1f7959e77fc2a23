//! What makes a VRM file an avatar: a face, joints that follow others, and springs.

mod constraints;
mod data;
mod face;
mod springs;

pub(crate) use data::*;
pub use face::Face;
pub use springs::Springs;
