//! Keeps the mixer running in real time: on a device where there is one, and in silence where not.

#[cfg(feature = "device")]
mod callback;
mod convert;
#[cfg_attr(not(any(feature = "device", test)), allow(dead_code))]
mod feeder;
#[cfg_attr(feature = "device", path = "host_cpal.rs")]
#[cfg_attr(not(feature = "device"), path = "host_none.rs")]
mod host;
#[cfg(all(feature = "device", test))]
mod host_tests;
mod listing;
mod loan;
#[cfg(feature = "device")]
mod pace;
#[cfg(feature = "device")]
mod priority;
#[cfg(feature = "device")]
mod quirks;
mod supervisor;
#[cfg(feature = "device")]
mod system;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use web_time::Instant;

use super::{AudioConfig, AudioEvent, Format, Mixer};
use crate::Result;
use crate::exclusive::Exclusive;
pub use listing::Device;
use loan::Vitals;
pub(crate) use supervisor::Request;
use supervisor::Supervisor;

impl Device {
    /// Lists the system's outputs. This can take a while, so keep it out of the frame.
    ///
    /// # Errors
    /// If the system cannot be asked, or the `device` feature is off.
    pub fn list() -> Result<Vec<Self>> {
        host::Host::of_this_system(0).list()
    }
}

/// The game thread's hold on the supervisor.
pub(crate) struct Output {
    requests: Sender<Request>,
    events: Receiver<AudioEvent>,
    vitals: Arc<Vitals>,
    name: Option<String>,
    pub chosen: Option<String>,
    pub is_suspended: bool,
    started: Instant,
    /// Where there are no threads, each frame gives the supervisor its turn.
    inline: Exclusive<Option<(Supervisor<host::Host>, Receiver<Request>)>>,
}

impl Output {
    /// The mixer's format for the device that `config` asks for. A headset in its call mode must
    /// not hold the whole game to its quality.
    pub fn best_format(config: &AudioConfig) -> Format {
        let format = host::Host::of_this_system(config.buffer_frames)
            .preferred_format(config.device.as_deref())
            .and_then(|(rate_hz, channels)| {
                let rate_hz = if (44_100..=96_000).contains(&rate_hz) { rate_hz } else { 48_000 };
                Format::new(rate_hz, if (2..=8).contains(&channels) { channels } else { 2 }).ok()
            });
        format.unwrap_or(Format::STEREO)
    }

    pub fn start(mixer: Mixer, config: &AudioConfig) -> Self {
        let (requests, their_requests) = crossbeam_channel::unbounded();
        let (their_events, events) = crossbeam_channel::unbounded();
        let (vitals, started) = (Arc::<Vitals>::default(), Instant::now());
        let host = host::Host::of_this_system(config.buffer_frames);
        let mut supervisor =
            Supervisor::new(host, mixer, config.device.clone(), vitals.clone(), their_events);
        supervisor.poll(&|| started.elapsed());

        let (hand_over, handed) = crossbeam_channel::bounded(1);
        let run = move || {
            let Ok((supervisor, requests)) = handed.recv() else { return };
            supervise(supervisor, &requests, started);
        };
        let inline = match std::thread::Builder::new().name("foley device".into()).spawn(run) {
            Ok(_) => hand_over.send((supervisor, their_requests)).err().map(|unsent| unsent.0),
            Err(_) => Some((supervisor, their_requests)),
        };
        Self {
            requests,
            events,
            vitals,
            name: None,
            chosen: config.device.clone(),
            is_suspended: false,
            started,
            inline: Exclusive::new(inline),
        }
    }

    pub fn request(&mut self, request: Request) {
        match &request {
            Request::Choose(id) => self.chosen.clone_from(id),
            Request::Suspend(suspended) => self.is_suspended = *suspended,
        }
        let _ = self.requests.send(request);
    }

    pub fn poll(&mut self, mut raise: impl FnMut(AudioEvent)) {
        if let Some((supervisor, requests)) = self.inline.get() {
            requests.try_iter().for_each(|request| supervisor.request(request));
            supervisor.poll(&|| self.started.elapsed());
        }
        for event in self.events.try_iter() {
            self.name = match &event {
                AudioEvent::DeviceOpened { name } => Some(name.clone()),
                _ => None,
            };
            raise(event);
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Underruns and errors. Some hosts report underruns and others only show them as gaps.
    pub fn faults(&self) -> (u64, u64) {
        let vitals = &self.vitals;
        (
            vitals.gaps.load(Relaxed).max(vitals.reported_underruns.load(Relaxed)),
            vitals.errors.load(Relaxed),
        )
    }
}

/// Runs until the `Output` is dropped, and then fades out.
fn supervise(
    mut supervisor: Supervisor<host::Host>,
    requests: &Receiver<Request>,
    started: Instant,
) {
    loop {
        match requests.recv_timeout(supervisor.rest()) {
            Ok(request) => supervisor.request(request),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        supervisor.poll(&|| started.elapsed());
    }
    supervisor.request(Request::Suspend(true));
    while supervisor.is_open() {
        supervisor.poll(&|| started.elapsed());
        std::thread::sleep(Duration::from_millis(10));
    }
}
