//! Opens a device, notices when it has gone, and keeps the clock running until there is another.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crossbeam_channel::Sender;

use super::loan::{Loan, Vitals};
use crate::audio::{AudioEvent, Mixer};
use crate::error::error;
use crate::{Error, Result, Seconds};

/// A stream is dead when its callback is this overdue. Some hosts give no other sign.
const OVERDUE: Duration = Duration::from_millis(400);
/// Sound servers can take seconds to ask for the first buffers.
const FIRST_OVERDUE: Duration = Duration::from_secs(5);
const SETTLED_CALLBACKS: u64 = 32;
/// A longer time between polls held up the callbacks too, and does not count against them.
const LONGEST_POLL: Duration = Duration::from_millis(100);
/// How often a stream that waits for the user is asked to play.
const NUDGE: Duration = Duration::from_millis(200);
/// When it has waited this long, the clock runs on without it.
const HELD: Duration = Duration::from_secs(1);
/// After so many streams in a row have ended before they settled, the next has to wait.
const MOST_SHORT_LIVED: u32 = 3;
/// How often to check that the device is still the one to use.
const REVIEW: Duration = Duration::from_secs(1);
/// A longer gap than this was the machine asleep, and is not made up.
const MOST_CAUGHT_UP: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(crate) enum Request {
    Choose(Option<String>),
    Suspend(bool),
}

/// The system's sound devices.
pub(super) trait Backend {
    /// Plays until it is dropped.
    type Stream;

    /// The id of the device to use now: the chosen one if it is there, else the default.
    fn resolve(&mut self, chosen: Option<&str>) -> Result<String>;

    /// Makes a stream that has yet to play, and gives the device's name with it.
    fn open(&mut self, id: &str, loan: &Arc<Loan>) -> Result<(Self::Stream, String)>;

    /// Asks a stream to play. It may be playing already.
    fn play(&mut self, stream: &Self::Stream) -> Result<()>;

    /// Whether a stream that does not call back is only waiting for the user's consent.
    fn waits_for_user(&self) -> bool {
        false
    }
}

struct Open<S> {
    stream: S,
    loan: Arc<Loan>,
    id: String,
    callbacks: u64,
    /// How long it has not called back.
    quiet: Duration,
    watched_at: Duration,
    nudge_at: Duration,
    review_at: Duration,
    close_at: Option<Duration>,
}

pub(super) struct Supervisor<B: Backend> {
    backend: B,
    open: Option<Open<B::Stream>>,
    /// The mixer, while no stream has it.
    mixer: Option<Box<Mixer>>,
    /// The loan of a closed stream that was in the middle of a callback.
    unreturned: Option<Arc<Loan>>,
    vitals: Arc<Vitals>,
    events: Sender<AudioEvent>,
    chosen: Option<String>,
    suspended: bool,
    /// The wall time up to which the mixer has been run.
    mixed_until: Option<Duration>,
    /// When the game was told that there is no device.
    lost_at: Option<Duration>,
    ever_opened: bool,
    short_lived: u32,
    retry_at: Duration,
    discard: Box<[f32]>,
}

impl<B: Backend> Supervisor<B> {
    pub fn new(
        backend: B,
        mixer: Mixer,
        chosen: Option<String>,
        vitals: Arc<Vitals>,
        events: Sender<AudioEvent>,
    ) -> Self {
        Self {
            backend,
            open: None,
            discard: vec![0.0; 1_024 * mixer.format().channels()].into(),
            mixer: Some(Box::new(mixer)),
            unreturned: None,
            vitals,
            events,
            chosen,
            suspended: false,
            mixed_until: None,
            lost_at: None,
            ever_opened: false,
            short_lived: 0,
            retry_at: Duration::ZERO,
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// How long until the next `poll`.
    pub fn rest(&self) -> Duration {
        Duration::from_millis(if self.is_open() || self.suspended { 20 } else { 5 })
    }

    pub fn request(&mut self, request: Request) {
        match request {
            Request::Choose(id) => self.chosen = id,
            Request::Suspend(suspended) => self.suspended = suspended,
        }
        self.retry_at = Duration::ZERO;
        if let Some(open) = &mut self.open {
            open.review_at = Duration::ZERO;
        }
    }

    /// `clock` is asked again after anything slow.
    pub fn poll(&mut self, clock: &dyn Fn() -> Duration) {
        self.watch(clock());
        self.take_back();
        if self.open.is_some() {
            return;
        }
        if self.suspended {
            self.mixed_until = None;
            return;
        }
        if clock() >= self.retry_at
            && let Err(error) = self.try_to_open(clock)
        {
            self.lose(error, clock());
        }
        if let Some(mixer) = &mut self.mixer {
            catch_up(mixer, &mut self.mixed_until, clock(), &mut self.discard);
        }
    }

    /// Closes the stream if it has died or is no longer wanted.
    fn watch(&mut self, now: Duration) {
        let Some(open) = &mut self.open else { return };
        let callbacks = open.loan.callbacks.load(Relaxed);
        open.quiet += (now - std::mem::replace(&mut open.watched_at, now)).min(LONGEST_POLL);
        if std::mem::replace(&mut open.callbacks, callbacks) != callbacks {
            (self.mixed_until, open.quiet) = (Some(now), Duration::ZERO);
        }
        let buffered = Duration::from_millis(open.loan.buffered_millis.load(Relaxed));
        let (late, is_settled) =
            (open.quiet.saturating_sub(buffered), callbacks >= SETTLED_CALLBACKS);
        let mut is_dead = open.loan.dead.load(Relaxed);
        if !self.backend.waits_for_user() {
            is_dead |= late > if is_settled { OVERDUE } else { FIRST_OVERDUE };
        } else if late > NUDGE && !self.suspended {
            if now >= open.nudge_at {
                open.nudge_at = now + NUDGE;
                is_dead |= self.backend.play(&open.stream).is_err();
            }
            if late > HELD
                && let Some(Some(mixer)) = open.loan.mixer().as_deref_mut()
            {
                catch_up(mixer, &mut self.mixed_until, now, &mut self.discard);
            }
        }
        if is_dead || open.loan.invalidated.load(Relaxed) {
            self.short_lived = if is_settled { 0 } else { self.short_lived.saturating_add(1) };
            let must_wait = self.short_lived > MOST_SHORT_LIVED;
            if is_dead || must_wait {
                self.lose(error!(Device, "the sound device stopped playing"), now);
            }
            // Another device may be there to take over.
            if !must_wait {
                self.retry_at = now;
            }
            return self.close();
        }
        if open.close_at.is_none() && now >= open.review_at {
            open.review_at = now + REVIEW;
            if self.suspended
                || self.backend.resolve(self.chosen.as_deref()).is_ok_and(|id| id != open.id)
            {
                open.loan.closing.store(true, Relaxed);
                open.close_at = Some(now + 2 * buffered);
            }
        }
        if open.close_at.is_some_and(|then| now >= then) {
            self.close();
        }
    }

    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            drop(open.stream);
            self.unreturned = Some(open.loan);
        }
        self.take_back();
    }

    fn take_back(&mut self) {
        if let Some(mixer) = self.unreturned.as_ref().and_then(|loan| loan.mixer()?.take()) {
            (self.mixer, self.unreturned) = (Some(mixer), None);
        }
    }

    fn try_to_open(&mut self, clock: &dyn Fn() -> Duration) -> Result<()> {
        let Some(mixer) = &mut self.mixer else { return Ok(()) };
        let loan = Loan::new(mixer.format(), self.vitals.clone());
        let id = self.backend.resolve(self.chosen.as_deref())?;
        let (stream, name) = self.backend.open(&id, &loan)?;
        catch_up(mixer, &mut self.mixed_until, clock(), &mut self.discard);
        // A callback that comes before it is asked to finds no mixer, and is gone at once.
        while self.mixer.is_some() {
            match loan.mixer() {
                Some(mut place) => *place = self.mixer.take(),
                None => std::thread::yield_now(),
            }
        }
        let (played, now) = (self.backend.play(&stream), clock());
        self.open = Some(Open {
            stream,
            loan,
            id,
            callbacks: 0,
            quiet: Duration::ZERO,
            watched_at: now,
            nudge_at: now,
            review_at: now + REVIEW,
            close_at: None,
        });
        played.inspect_err(|_| self.close())?;
        (self.lost_at, self.ever_opened) = (None, true);
        let _ = self.events.send(AudioEvent::DeviceOpened { name });
        Ok(())
    }

    fn lose(&mut self, error: Error, now: Duration) {
        if self.lost_at.is_none() {
            let _ = self.events.send(AudioEvent::DeviceLost { error });
        }
        // Tries grow rarer, since ALSA prints a complaint for each. A server has no use for any.
        let without = now - *self.lost_at.get_or_insert(now);
        let wait = if self.ever_opened { without / 8 } else { without + Duration::from_secs(5) };
        self.retry_at = now + wait.clamp(Duration::from_millis(200), Duration::from_secs(60));
    }
}

impl<B: Backend> Drop for Supervisor<B> {
    /// A callback that is never dropped must not keep the mixer and its sounds.
    fn drop(&mut self) {
        self.close();
    }
}

/// Runs the mixer, unheard, up to the wall clock.
fn catch_up(
    mixer: &mut Mixer,
    mixed_until: &mut Option<Duration>,
    now: Duration,
    discard: &mut [f32],
) {
    let then = mixed_until.replace(now).unwrap_or(now).max(now.saturating_sub(MOST_CAUGHT_UP));
    let frame_at = |time: Duration| Seconds::from(time).to_frames(mixer.format().rate_hz());
    let mut samples = (frame_at(now) - frame_at(then)).max(0) as usize * mixer.format().channels();
    while samples > 0 {
        let len = samples.min(discard.len());
        samples -= len;
        // What is left to make up is due before this, so there is no latency to speak of.
        mixer.set_output_latency(Seconds::ZERO);
        mixer.render(&mut discard[..len]);
    }
}
