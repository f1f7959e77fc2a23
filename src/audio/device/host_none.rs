//! The host in a build without the `device` feature.

use std::sync::Arc;

use super::listing::Device;
use super::loan::Loan;
use super::supervisor::Backend;
use crate::error::error;
use crate::{Error, Result};

fn missing() -> Error {
    error!(MissingFeature, "playing on a sound device needs foley's `device` feature")
}

pub(super) struct Host;

impl Host {
    pub fn of_this_system(_buffer_frames: u32) -> Self {
        Self
    }

    pub fn list(&self) -> Result<Vec<Device>> {
        Err(missing())
    }

    pub fn preferred_format(&self, _: Option<&str>) -> Option<(u32, usize)> {
        None
    }
}

impl Backend for Host {
    type Stream = ();

    fn resolve(&mut self, _: Option<&str>) -> Result<String> {
        Err(missing())
    }

    fn open(&mut self, _: &str, _: &Arc<Loan>) -> Result<((), String)> {
        Err(missing())
    }

    fn play(&mut self, _: &()) -> Result<()> {
        Err(missing())
    }
}
