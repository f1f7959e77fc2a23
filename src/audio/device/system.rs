//! All that is asked of the machine, so that a test can stand in for any host.

use std::sync::Once;
use std::time::Duration;

use web_time::Instant;

use super::quirks::HostKind;

pub(super) trait System: Clone + Send + 'static {
    type Host: cpal::traits::HostTrait;

    /// Known without a call on the host. On Linux it can change when a sound server starts.
    fn kind(&self) -> Option<HostKind>;
    /// Panics if [`Self::kind`] is `None`, as in a Web Worker.
    fn host(&self) -> Self::Host;
    /// Done once the host has had its first call.
    fn first_call(&self) -> &Once;
    fn now(&self) -> Instant;
    fn sleep(&self, duration: Duration);
    /// Of the calling thread.
    fn raise_priority(&self);
}

#[derive(Clone)]
pub(super) struct Machine;

impl System for Machine {
    type Host = cpal::Host;

    fn kind(&self) -> Option<HostKind> {
        // These are never the default, though they may be listed before it.
        let mut hosts = cpal::available_hosts().into_iter().map(|host| host.name());
        hosts
            .find(|name| !["ASIO", "JACK", "AudioWorklet", "Custom"].contains(name))
            .map(HostKind::named)
    }

    fn host(&self) -> cpal::Host {
        cpal::default_host()
    }

    fn first_call(&self) -> &Once {
        static FIRST_CALL: Once = Once::new();
        &FIRST_CALL
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn raise_priority(&self) {
        super::priority::raise();
    }
}
