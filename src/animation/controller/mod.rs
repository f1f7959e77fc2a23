//! Parameters, layers, state machines and blend trees: how they are written, and what they
//! compile to. The state that runs through them is the animator's.
//!
//! Each file uses only those before it: `text`, `ids`, `tables` and `define` are a controller as it
//! is written; `tree`, `paths`, `condition`, `actions`, `graph` and `bound` are one as it runs;
//! `compile` makes the second from the first; `reload`, `file` and `outline` call that.
//! `naming` turns ids back into words.

mod actions;
mod bound;
mod compile;
mod condition;
mod define;
mod file;
mod graph;
mod ids;
mod naming;
#[cfg(feature = "cli")]
mod outline;
mod paths;
mod reload;
mod tables;
mod text;
mod tree;

pub(crate) use actions::WarpPlan;
pub use bound::Controller;
pub(crate) use condition::{Condition, Subject};
pub use define::{Blend, ControllerBuilder, Layer, Motion, State, Transition};
pub(crate) use graph::{Additive, Graph, Route};
pub(crate) use ids::ParamKind;
pub use ids::{
    GoalId, LayerId, MontageId, ParamId, ParamValue, SectionId, SetId, StateId, TriggerId,
};
#[cfg(feature = "cli")]
pub use outline::Outline;
pub(crate) use tree::{Part, Source};
