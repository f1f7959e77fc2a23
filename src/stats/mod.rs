//! Times the stages of a frame, for a [`Trace`] and for the `tracing` crate.

mod trace;

pub use trace::Trace;

use web_time::Instant;

macro_rules! stages {
    ($($stage:ident: $name:literal on $thread:literal,)*) => {
        /// A part of the work that is timed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Stage {
            $($stage,)*
        }

        /// Each stage's name, and what to call a thread that starts with it.
        const STAGES: &[(&str, &str)] = &[$(($name, $thread),)*];

        #[cfg(feature = "tracing")]
        fn enter(stage: Stage) -> Option<tracing::span::EnteredSpan> {
            match stage {
                _ if stage == Stage::Mix => None,
                $(Stage::$stage => Some(tracing::info_span!($name).entered()),)*
            }
        }
    };
}

stages! {
    Step: "step" on "game",
    Present: "present" on "game",
    Scripts: "commands, jobs and coroutines" on "game",
    Advance: "advance characters" on "game",
    Pose: "pose characters" on "game",
    Sync: "sync transforms" on "game",
    Markers: "schedule markers" on "game",
    Cull: "cull sources" on "game",
    Share: "share of the frame" on "worker",
    Mix: "mix" on "mixer",
    Decode: "decode" on "loader",
    Acoustics: "trace rooms" on "acoustics",
    Job: "job" on "jobs",
}

/// Times a stage until it is dropped. With no trace running, it costs one atomic load.
pub(crate) struct Span {
    stage: Stage,
    started: Option<Instant>,
    #[cfg(feature = "tracing")]
    _entered: Option<tracing::span::EnteredSpan>,
}

#[inline]
pub(crate) fn span(stage: Stage) -> Span {
    Span {
        stage,
        started: trace::is_running().then(Instant::now),
        #[cfg(feature = "tracing")]
        _entered: enter(stage),
    }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if let Some(started) = self.started {
            trace::record(self.stage, started);
        }
    }
}
