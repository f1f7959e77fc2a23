//! Keys as a file has them, playheads, markers, and the animator that plays them unpacked.

mod animator;
mod clip;
mod keys;
mod marker;
mod playhead;
mod rigid;

pub use animator::{CurveAnimator, CurveEvent};
pub use clip::CurveClip;
pub(crate) use keys::Span;
pub use keys::{Curve, Interpolation, Target};
pub use marker::Marker;
pub(crate) use marker::{Marks, insert_marker, snap};
pub(crate) use playhead::Playhead;
pub use playhead::Wrap;
