//! Loads a bank on a job, and again whenever its files change.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::files::{Stamp, stamp};
use super::handle::Bank;
use super::options::BankOptions;
use super::read::{Origin, read};
use crate::Result;
use crate::tasks::{Job, Jobs};

const BETWEEN_LOOKS: Duration = Duration::from_millis(150);

/// The files as they were when last read, and as they were at the last look.
#[derive(Default)]
struct Seen {
    read: Vec<(PathBuf, Stamp)>,
    looked: Vec<Stamp>,
}

pub(super) struct Watch {
    pub jobs: Jobs,
    source: Arc<(PathBuf, BankOptions)>,
    job: Option<Job<(Seen, Option<Result<Bank>>)>>,
    /// Kept here between looks, with the time of the last.
    seen: Option<(Seen, Instant)>,
}

impl Watch {
    pub fn start(path: PathBuf, options: BankOptions, jobs: &Jobs) -> Self {
        let source = Arc::new((path, options));
        let mut watch = Self { jobs: jobs.clone(), source, job: None, seen: None };
        watch.look(Seen::default());
        watch
    }

    fn look(&mut self, mut seen: Seen) {
        let source = self.source.clone();
        self.job = Some(self.jobs.spawn(move |_| {
            let now: Vec<_> = seen.read.iter().map(|file| stamp(&file.0)).collect();
            let has_changed = seen.read.iter().map(|file| &file.1).ne(&now);
            // A file that is still being written is left until it has stood for one look.
            let is_still = std::mem::replace(&mut seen.looked, now) == seen.looked;
            if !(seen.read.is_empty() || has_changed && is_still) {
                return (seen, None);
            }
            let reading = read(&Origin::File(&source.0), &source.1.access);
            seen.read = reading.stamps.clone();
            (seen, Some(Bank::new(reading)))
        }));
    }

    /// What a load has come to, if one has just ended.
    pub fn poll(&mut self) -> Option<Result<Bank>> {
        if let Some((seen, _)) = self.seen.take_if(|it| it.1.elapsed() >= BETWEEN_LOOKS) {
            self.look(seen);
        }
        let outcome = self.job.as_mut()?.take()?;
        self.job = None;
        let (seen, bank) = outcome.unwrap_or_else(|error| (Seen::default(), Some(Err(error))));
        if self.source.1.watches && !seen.read.is_empty() {
            self.seen = Some((seen, Instant::now()));
        }
        bank
    }

    /// Whether a load may yet come.
    pub fn is_active(&self) -> bool {
        self.job.is_some() || self.seen.is_some()
    }
}
