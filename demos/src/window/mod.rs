//! Drawing with macroquad.

pub mod panel;
pub mod skinned;
pub mod stage;
