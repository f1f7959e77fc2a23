//! The host in a build without the `device` feature.

use super::Device;
use super::feeder::Loan;
use super::supervisor::Backend;
use crate::error::error;
use crate::{Error, Result};

fn missing() -> Error {
    error!(MissingFeature, "playing on a sound device needs foley's `device` feature")
}

pub(super) fn list() -> Result<Vec<Device>> {
    Err(missing())
}

pub(super) fn preferred_format(_: Option<&str>) -> Option<(u32, usize)> {
    None
}

pub(super) struct Host;

impl Host {
    pub fn new(_buffer_frames: u32, _mixer_channels: usize) -> Self {
        Self
    }
}

impl Backend for Host {
    type Stream = ();

    fn resolve(&mut self, _: Option<&str>) -> Result<String> {
        Err(missing())
    }

    fn open(&mut self, _: &str, _: &mut dyn FnMut() -> Option<Loan>) -> Result<((), String)> {
        Err(missing())
    }
}
