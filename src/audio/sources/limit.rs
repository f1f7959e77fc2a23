//! Rules for how many sources may sound at once, and how often.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Seconds;

/// What gives way when a sound would start and its [`Limit`] is reached.
///
/// Priority comes first: a source of lower priority always gives way to one of higher. This
/// decides among equals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steal {
    /// The source that started first.
    Oldest,
    /// The least audible source, which may be the new one.
    Quietest,
    /// The new source.
    Refuse,
}

/// A rule for how many sources may sound at once, and how often one may start.
///
/// Each [`new`](Self::new) limit keeps a count of its own. Its copies share that count, so give the
/// same one to [several cues](super::Cue::limited_by) to count them together.
///
/// It acts on the sample where a sound would start, and counts only what can be heard there. A
/// source that is paused, muted, out of earshot or yet to start neither counts nor is turned away.
/// If more than the limit come to be heard later, the least important stay virtual.
///
/// ```
/// use foley::audio::{Cue, Limit, Sound, Steal};
///
/// let steps = Limit::new(8, Steal::Quietest);
/// // These two count together: at most eight sound at once.
/// let stone = Cue::new(&Sound::load("assets/sounds/step_1.wav")?).limited_by(steps);
/// let grass = Cue::new(&Sound::load("assets/sounds/step_2.wav")?).limited_by(steps);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limit {
    pub(super) identity: u64,
    pub(super) sources: u32,
    pub(super) steal: Steal,
    per_emitter: bool,
    pub(super) cooldown: Seconds,
}

/// Tells one count from every other: a limit's identity, and the emitter if that matters.
pub(super) type Tally = (u64, Option<u64>);

pub(super) fn new_identity() -> u64 {
    static IDENTITIES: AtomicU64 = AtomicU64::new(1);
    IDENTITIES.fetch_add(1, Relaxed)
}

/// One that a name's hash stands for. Counting never gets so far.
pub(super) fn named_identity(key: u64) -> u64 {
    key | 1 << 63
}

impl Limit {
    /// One that stops nothing, and has no identity yet.
    pub(super) const OPEN: Self = Self {
        identity: 0,
        sources: u32::MAX,
        steal: Steal::Refuse,
        per_emitter: false,
        cooldown: Seconds::ZERO,
    };

    /// Allows so many sources at once. For a cooldown alone, give `usize::MAX`.
    pub fn new(sources: usize, steal: Steal) -> Self {
        Self { identity: new_identity(), ..Self::OPEN.with_count(sources, steal) }
    }

    /// Holds for each [emitter](super::Cue::emitter) apart, and not for the whole world.
    pub fn per_emitter(self) -> Self {
        Self { per_emitter: true, ..self }
    }

    /// Also refuses a source that would start this soon after another, whatever its priority.
    pub fn cooldown(self, time: impl Into<Seconds>) -> Self {
        Self { cooldown: time.into(), ..self }
    }

    /// Has it count together with every limit of the same name.
    pub(crate) fn named(self, key: u64) -> Self {
        Self { identity: named_identity(key), ..self }
    }

    pub(super) fn with_count(self, sources: usize, steal: Steal) -> Self {
        Self { sources: sources.try_into().unwrap_or(u32::MAX), steal, ..self }
    }

    pub(super) fn counts(&self) -> bool {
        self.sources < u32::MAX
    }

    pub(super) fn cools(&self) -> bool {
        self.cooldown > Seconds::ZERO
    }
}

/// All the limits that a cue or a source is under.
#[derive(Clone, Debug)]
pub(super) struct Limits {
    /// The cue's own. It takes its identity from the cue's first sound.
    pub own: Limit,
    pub shared: Option<Arc<[Limit]>>,
    pub emitter: Option<u64>,
}

impl Limits {
    pub const NONE: Self = Self { own: Limit::OPEN, shared: None, emitter: None };

    pub fn has_own(&self) -> bool {
        self.own.counts() || self.own.cools()
    }

    pub fn any(&self) -> bool {
        self.has_own() || self.shared.is_some()
    }

    pub fn add(&mut self, limit: Limit) {
        let others = self.shared().iter().filter(|other| other.identity != limit.identity);
        self.shared = Some(others.copied().chain([limit]).collect());
    }

    /// Adds some more, with no allocation if it had none.
    pub fn add_all(&mut self, limits: &Arc<[Limit]>) {
        match self.shared {
            None => self.shared = Some(limits.clone()),
            Some(_) => limits.iter().for_each(|&limit| self.add(limit)),
        }
    }

    fn shared(&self) -> &[Limit] {
        self.shared.as_deref().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Tally, &Limit)> {
        let limits = self.has_own().then_some(&self.own).into_iter().chain(self.shared());
        limits.map(|limit| ((limit.identity, self.emitter.filter(|_| limit.per_emitter)), limit))
    }

    /// Those that limit a count.
    pub fn counted(&self) -> impl Iterator<Item = (Tally, &Limit)> {
        self.iter().filter(|(_, limit)| limit.counts())
    }

    pub fn is_valid(&self) -> bool {
        self.shared().iter().chain([&self.own]).all(|limit| limit.cooldown >= Seconds::ZERO)
    }
}
