//! Choosing and watching the device.

use super::Audio;
use crate::audio::device::Request;

/// # The device
/// With an offline or a detached mixer there is none, and these do nothing. Devices are opened
/// and closed off the game's thread, and events say when that has happened.
impl Audio {
    /// The name of the device that sound goes to. `None` while there is none.
    pub fn device_name(&self) -> Option<&str> {
        self.output.as_ref()?.name()
    }

    /// The id of the device that was [chosen](Self::set_device), even while it is missing. `None`
    /// while sound follows the system's default.
    pub fn device(&self) -> Option<&str> {
        self.output.as_ref()?.chosen.as_deref()
    }

    /// Whether the device was told to [suspend](Self::set_suspended).
    pub fn is_suspended(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.is_suspended)
    }

    /// Moves to the device with this id, or with `None` follows the system's default. Sources keep
    /// their ids and their time. While the chosen device is missing, the default stands in.
    pub fn set_device(&mut self, id: Option<&str>) {
        self.request(Request::Choose(id.map(str::to_owned)));
    }

    /// Fades out, lets go of the device and stops the audio clock, as when the game loses focus;
    /// or takes all that up again where it was left.
    pub fn set_suspended(&mut self, suspended: bool) {
        self.request(Request::Suspend(suspended));
    }

    fn request(&mut self, request: Request) {
        if let Some(output) = &mut self.output {
            output.request(request);
        }
    }

    pub(super) fn poll_output(&mut self) {
        if let Some(output) = &mut self.output {
            output.poll(|event| self.sources.events.push(event));
        }
    }
}
