//! Jobs and coroutines, through the public API.

mod commands;
mod coroutines;
mod jobs;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

#[test]
fn everything_crosses_threads() {
    use foley::tasks::{Clock, Coroutines, Job, Jobs};
    fn check<T: Send + Sync>() {}
    check::<(Clock, Coroutines, Job<std::cell::Cell<u8>>, Jobs)>();
}
