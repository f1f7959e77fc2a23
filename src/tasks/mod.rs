//! Threads, background jobs and coroutines.

mod workers;

pub use workers::Workers;
