//! What the examples that draw have in common, and the plaza's scene, which tests also run.

#[cfg(feature = "flags")]
#[path = "../../examples/support/inspect.rs"]
pub mod inspect;
pub mod plaza;
#[cfg(feature = "sheets")]
pub mod sheet;
#[cfg(feature = "window")]
pub mod window;
