//! Parameters, layers, state machines and blend trees: how they are written, and what they
//! compile to. The state that runs through them is the animator's.
//!
//! Each file uses only those before it: `text`, `ids`, `clips` and `define` are a controller as it
//! is written; `tree`, `paths`, `graph` and `bound` are one as it runs; `compile` makes the second
//! from the first; `reload`, `file` and `outline` call that.

mod bound;
mod clips;
mod compile;
mod define;
mod file;
mod graph;
mod ids;
#[cfg(feature = "cli")]
mod outline;
mod paths;
mod reload;
mod text;
mod tree;

pub use bound::Controller;
pub use define::{Blend, ControllerBuilder, Layer, Motion, State, Transition};
pub(crate) use graph::{Additive, Condition, Graph, Route};
pub(crate) use ids::ParamKind;
pub use ids::{LayerId, ParamId, ParamValue, StateId, TriggerId};
#[cfg(feature = "cli")]
pub use outline::Outline;
pub(crate) use tree::{Part, Source};
