//! Jobs and coroutines, through the public API.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod coroutines;
mod jobs;

#[test]
fn everything_crosses_threads() {
    use foley::tasks::{Clock, Coroutines, Job, Jobs};
    fn check<T: Send + Sync>() {}
    check::<(Clock, Coroutines, Job<std::cell::Cell<u8>>, Jobs)>();
}
