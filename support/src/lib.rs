//! What the tests and the benchmarks share.

pub mod course;
mod files;
pub mod harness;
mod heap;
pub mod meshes;
pub mod rig;
pub mod server;
pub mod stage;
pub mod workloads;

pub use files::{ASSETS, MAIN_RIG, shared};
pub use heap::{Counting, Heap, heap_use};
