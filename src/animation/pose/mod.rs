//! Skeletons, packed clips, and the kernels that turn them into matrices.
//!
//! Joints sit eight to a *group*, one in each SIMD lane. A joint's *slot* is `8 * group + lane`.

mod bend;
mod blend;
mod carry;
mod chain;
mod cover;
mod edit;
mod hierarchy;
mod ik;
mod inertia;
mod lanes;
mod layout;
mod linear;
mod local;
mod look;
mod mask;
mod model_space;
mod output;
mod pack;
mod packed;
mod skeleton;
mod skinning;
mod space;
mod timeline;
mod tracks;
mod unfolded;
mod unpack;

pub(crate) use blend::{Blender, Layering, Mode, Sample, Timed};
pub(crate) use carry::Posed;
pub(crate) use chain::Chain;
pub use edit::PoseEdits;
pub(crate) use hierarchy::Upcoming;
pub use ik::{Footing, Limb, LookAt, Reach};
pub(crate) use inertia::{Inertia, Moment, Remainder};
pub(crate) use local::LocalPose;
pub(crate) use mask::Mask;
pub(crate) use model_space::ModelSpace;
pub use output::Pose;
pub(crate) use pack::pack;
pub(crate) use packed::Packed;
pub use skeleton::{FloatId, Joint, Skeleton, Skin};
pub(crate) use skinning::SkinBuffer;
pub use skinning::SkinMatrix;
pub(crate) use timeline::Timeline;
pub(crate) use tracks::{Channel, Column, Series, Track, Tracks};

#[cfg(test)]
mod ik_tests;
#[cfg(test)]
mod tests;
