//! Opens a device, notices when it has gone, and keeps the clock running until there is another.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::feeder::{Loan, Vitals};
use crate::audio::{AudioEvent, Mixer};
use crate::error::error;
use crate::{Error, Result, Seconds};

/// A stream is dead when its callback is this overdue. Some hosts give no other sign.
const OVERDUE: Duration = Duration::from_millis(400);
/// Sound servers can take seconds to ask for the first buffers.
const FIRST_OVERDUE: Duration = Duration::from_secs(5);
const SETTLED_CALLBACKS: u64 = 32;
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

    /// Starts a stream, and gives the device's name with it.
    fn open(
        &mut self,
        id: &str,
        borrow: &mut dyn FnMut() -> Option<Loan>,
    ) -> Result<(Self::Stream, String)>;
}

struct Open<S> {
    _stream: S,
    id: String,
    first_callback: u64,
    last_callback: u64,
    review_at: Duration,
    close_at: Option<Duration>,
}

pub(super) struct Supervisor<B: Backend> {
    backend: B,
    open: Option<Open<B::Stream>>,
    home: (Sender<Box<Mixer>>, Receiver<Box<Mixer>>),
    vitals: Arc<Vitals>,
    events: Sender<AudioEvent>,
    chosen: Option<String>,
    suspended: bool,
    /// The wall time up to which the mixer has been run.
    mixed_until: Option<Duration>,
    /// When the game was told that there is no device.
    lost_at: Option<Duration>,
    ever_opened: bool,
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
        let discard = vec![0.0; 1_024 * mixer.format().channels()].into();
        let home = crossbeam_channel::bounded(1);
        let _ = home.0.send(Box::new(mixer));
        Self {
            backend,
            open: None,
            home,
            vitals,
            events,
            chosen,
            suspended: false,
            mixed_until: None,
            lost_at: None,
            ever_opened: false,
            retry_at: Duration::ZERO,
            discard,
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
        if self.open.is_some() {
            return;
        }
        if self.suspended {
            self.mixed_until = None;
        } else if (clock() < self.retry_at || !self.try_to_open(clock))
            && let Ok(mut mixer) = self.home.1.try_recv()
        {
            catch_up(&mut mixer, &mut self.mixed_until, clock(), &mut self.discard);
            let _ = self.home.0.send(mixer);
        }
    }

    /// Closes the stream if it has died or is no longer wanted.
    fn watch(&mut self, now: Duration) {
        let Some(open) = &mut self.open else { return };
        let callbacks = self.vitals.callbacks.load(Relaxed);
        if std::mem::replace(&mut open.last_callback, callbacks) != callbacks {
            self.mixed_until = Some(now);
        }
        let buffered = Duration::from_millis(self.vitals.buffered_millis.load(Relaxed));
        let allowed = if callbacks - open.first_callback < SETTLED_CALLBACKS {
            FIRST_OVERDUE
        } else {
            OVERDUE
        };
        let overdue = self.mixed_until.is_some_and(|then| now > then + buffered + allowed);
        if self.vitals.dead.load(Relaxed) || overdue {
            self.open = None;
            return self.lose(error!(Device, "the sound device stopped playing"), now);
        }
        if open.close_at.is_none() && now >= open.review_at {
            open.review_at = now + REVIEW;
            if self.suspended
                || self.backend.resolve(self.chosen.as_deref()).is_ok_and(|id| id != open.id)
            {
                self.vitals.closing.store(true, Relaxed);
                open.close_at = Some(now + 2 * buffered);
            }
        }
        self.open.take_if(|open| open.close_at.is_some_and(|then| now >= then));
    }

    fn try_to_open(&mut self, clock: &dyn Fn() -> Duration) -> bool {
        self.vitals.dead.store(false, Relaxed);
        self.vitals.closing.store(false, Relaxed);
        let first_callback = self.vitals.callbacks.load(Relaxed);
        let opened = self.backend.resolve(self.chosen.as_deref()).and_then(|id| {
            let mut borrow = || {
                let mut mixer = self.home.1.try_recv().ok()?;
                catch_up(&mut mixer, &mut self.mixed_until, clock(), &mut self.discard);
                Some(Loan {
                    mixer: Some(mixer),
                    home: self.home.0.clone(),
                    vitals: self.vitals.clone(),
                })
            };
            Ok((self.backend.open(&id, &mut borrow)?, id))
        });
        let now = clock();
        match opened {
            Ok(((stream, name), id)) => {
                let (last_callback, review_at) = (first_callback, now + REVIEW);
                self.open = Some(Open {
                    _stream: stream,
                    id,
                    first_callback,
                    last_callback,
                    review_at,
                    close_at: None,
                });
                (self.lost_at, self.ever_opened) = (None, true);
                let _ = self.events.send(AudioEvent::DeviceOpened { name });
            }
            Err(error) => self.lose(error, now),
        }
        self.open.is_some()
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
