//! The system's devices, through cpal.

use std::sync::Arc;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, SampleFormat, StreamConfig};

use super::callback::{on_data, on_error};
use super::listing::Device;
use super::loan::Loan;
use super::quirks::HostKind;
use super::supervisor::Backend;
use super::system::{Machine, System};
use crate::error::error;
use crate::tasks::catch_panic;
use crate::{Error, Result};

type DeviceOf<S> = <<S as System>::Host as HostTrait>::Device;

fn wrap(error: cpal::Error) -> Error {
    error!(Device, "no sound device: {error}")
}

/// Never by `to_string`, which panics for a device that has no description.
fn name_of(device: &impl DeviceTrait) -> String {
    let name = device.description().map(|description| description.name().to_owned());
    name.or_else(|_| device.id().map(|id| id.id().to_owned())).unwrap_or_else(|_| "a device".into())
}

fn find<H: HostTrait>(host: &H, kind: HostKind, chosen: Option<&str>) -> Result<H::Device> {
    let default = host.default_output_device();
    // Looking a device up lists them all, which is slow.
    let is_default = |id: &cpal::DeviceId| {
        default.as_ref().is_some_and(|device| device.id().is_ok_and(|it| it == *id))
    };
    let chosen = chosen.and_then(|id| id.parse::<cpal::DeviceId>().ok());
    chosen
        .filter(|id| !is_default(id) && !kind.hides(id.id()))
        .and_then(|id| host.device_by_id(&id))
        .or(default)
        .ok_or_else(|| error!(Device, "no sound device"))
}

pub(super) struct Host<S = Machine> {
    system: S,
    buffer_frames: u32,
    waits_for_user: bool,
}

impl Host {
    pub fn of_this_system(buffer_frames: u32) -> Self {
        Self::new(Machine, buffer_frames)
    }
}

impl<S: System> Host<S> {
    pub fn new(system: S, buffer_frames: u32) -> Self {
        Self { system, buffer_frames, waits_for_user: false }
    }

    pub fn list(&self) -> Result<Vec<Device>> {
        self.with_host(|host, kind| {
            let default = host.default_output_device().and_then(|device| device.id().ok());
            let describe = |device: DeviceOf<S>| {
                let id = device.id().ok().filter(|id| !kind.hides(id.id()))?;
                Some(Device {
                    id: id.to_string(),
                    name: name_of(&device),
                    is_default: Some(id) == default,
                })
            };
            Ok(host.output_devices().map_err(wrap)?.filter_map(describe).collect())
        })
    }

    /// The device's rate, and how many speakers it is known to have.
    pub fn preferred_format(&self, chosen: Option<&str>) -> Option<(u32, usize)> {
        let format = self.with_host(|host, kind| {
            let config = find(host, kind, chosen)?.default_output_config().map_err(wrap)?;
            Ok((
                config.sample_rate(),
                if kind.knows_speakers() { config.channels().into() } else { 2 },
            ))
        });
        format.ok()
    }

    /// Every call on cpal goes through here. It unwraps some of the system's failures.
    fn with_host<T>(&self, call: impl FnOnce(&S::Host, HostKind) -> Result<T>) -> Result<T> {
        let outcome = catch_panic("the sound system", || {
            let kind = self
                .system
                .kind()
                .ok_or_else(|| error!(Device, "no sound device: there is no sound system here"))?;
            if kind.needs_a_lasting_thread() {
                self.system
                    .first_call()
                    .call_once(|| call_from_a_lasting_thread(self.system.clone()));
            }
            call(&self.system.host(), kind)
        });
        outcome.unwrap_or_else(|panic| Err(error!(Device, "{panic}")))
    }

    fn build(
        &self,
        device: &DeviceOf<S>,
        kind: HostKind,
        loan: &Arc<Loan>,
    ) -> Result<<Self as Backend>::Stream> {
        let supported = device.default_output_config().map_err(wrap)?;
        if supported.channels() == 0 || supported.sample_rate() == 0 {
            return Err(error!(Device, "{} has no channels or no rate", name_of(device)));
        }
        let build = |channels, buffer_size| {
            let config = StreamConfig { channels, buffer_size, ..supported.config() };
            macro_rules! for_format {
                ($($format:ident: $sample:ty),*) => {
                    match supported.sample_format() {
                        $(SampleFormat::$format => device.build_output_stream(
                            config,
                            on_data::<$sample>(self.system.clone(), kind, config, loan.clone()),
                            on_error(loan.clone()),
                            Some(Duration::from_secs(2)),
                        ).map_err(wrap),)*
                        other => Err(error!(Device, "{} takes only {other} samples", name_of(device))),
                    }
                };
            }
            for_format!(
                F32: f32, F64: f64, I8: i8, I16: i16, I24: cpal::I24, I32: i32, I64: i64,
                U8: u8, U16: u16, U24: cpal::U24, U32: u32, U64: u64
            )
        };
        // A host's own choice of size can be seconds long, so it is the last resort.
        let build = |channels| {
            build(channels, BufferSize::Fixed(self.buffer_frames))
                .or_else(|_| build(channels, BufferSize::Default))
        };
        match kind.may_have(loan.format.channels()) {
            true => build(loan.format.channels() as u16).or_else(|_| build(supported.channels())),
            false => build(supported.channels()),
        }
    }
}

/// Returns when the call has been made. The thread then sleeps for as long as the process lives.
fn call_from_a_lasting_thread(system: impl System) {
    let (called, wait) = crossbeam_channel::bounded::<()>(0);
    let _ = std::thread::Builder::new().name("foley host".into()).spawn(move || {
        let _ = catch_panic("the sound system", || {
            system.host().default_output_device().map(|it| it.id())
        });
        drop((system, called));
        loop {
            std::thread::park();
        }
    });
    let _ = wait.recv();
}

impl<S: System> Backend for Host<S> {
    type Stream = <DeviceOf<S> as DeviceTrait>::Stream;

    fn resolve(&mut self, chosen: Option<&str>) -> Result<String> {
        self.with_host(|host, kind| Ok(find(host, kind, chosen)?.id().map_err(wrap)?.to_string()))
    }

    fn open(&mut self, id: &str, loan: &Arc<Loan>) -> Result<(Self::Stream, String)> {
        let (stream, name, kind) = self.with_host(|host, kind| {
            let device = find(host, kind, Some(id))?;
            Ok((self.build(&device, kind, loan)?, name_of(&device), kind))
        })?;
        self.waits_for_user = kind.waits_for_user();
        Ok((stream, name))
    }

    fn play(&mut self, stream: &Self::Stream) -> Result<()> {
        stream.play().map_err(wrap)
    }

    fn waits_for_user(&self) -> bool {
        self.waits_for_user
    }
}
