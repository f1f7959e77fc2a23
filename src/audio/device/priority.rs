//! Real-time priority for the audio thread, on the platform whose hosts do not give it.

/// Asks once, from the thread itself. A refusal is usual for a desktop user, and only costs margin.
#[cfg(target_os = "linux")]
pub(super) fn raise() {
    use thread_priority::unix::{RealtimeThreadSchedulePolicy, ThreadSchedulePolicy};
    use thread_priority::{ThreadPriority, set_thread_priority_and_policy, thread_native_id};
    // Low among real-time threads, so that the sound server and the kernel still go first.
    if let Ok(priority) = 5_u8.try_into() {
        let policy = ThreadSchedulePolicy::Realtime(RealtimeThreadSchedulePolicy::RoundRobin);
        let _ = set_thread_priority_and_policy(
            thread_native_id(),
            ThreadPriority::Crossplatform(priority),
            policy,
        );
    }
}

/// cpal raises it on Windows and Android, and Core Audio's thread has it already.
#[cfg(not(target_os = "linux"))]
pub(super) fn raise() {}
