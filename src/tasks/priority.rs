//! Thread priority, where the platform has it.

/// Lets the game's threads go before this one. A refusal only costs smoothness.
pub(super) fn lower() {
    #[cfg(any(target_os = "linux", target_os = "android", target_os = "macos", windows))]
    {
        use thread_priority::{ThreadPriority, set_current_thread_priority};
        // Below normal but not idle, so that loads still end on a busy machine.
        if let Ok(value) = 25u8.try_into() {
            let _ = set_current_thread_priority(ThreadPriority::Crossplatform(value));
        }
    }
}
