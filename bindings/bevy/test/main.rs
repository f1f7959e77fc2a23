//! What `scripts/test-bevy` runs in its new project, a test at a time.

mod drawing;
mod faults;
mod parts;
mod play;
mod rig;
mod samples;

#[global_allocator]
static HEAP: &stats_alloc::StatsAlloc<std::alloc::System> = &stats_alloc::INSTRUMENTED_SYSTEM;
