//! Skeletons, packed clips, and the kernels that turn them into matrices.
//!
//! Joints sit eight to a *group*, one in each SIMD lane. A joint's *slot* is `8 * group + lane`.

mod blend;
mod cover;
mod hierarchy;
mod ik;
mod inertia;
mod lanes;
mod layout;
mod linear;
mod local;
mod mask;
mod output;
mod pack;
mod packed;
mod skeleton;
mod timeline;
mod tracks;
mod unpack;

pub(crate) use blend::{Blender, Mode, Sample};
pub use ik::{Footing, Limb, LookAt, Reach};
pub(crate) use inertia::{Inertia, Moment, Remainder};
pub(crate) use local::LocalPose;
pub(crate) use mask::Mask;
pub use output::Pose;
pub(crate) use pack::pack;
pub(crate) use packed::Packed;
pub use skeleton::{FloatId, Joint, Skeleton, Skin};
pub(crate) use timeline::Timeline;
pub(crate) use tracks::{Channel, Column, Series, Track, Tracks};

#[cfg(test)]
mod tests;
