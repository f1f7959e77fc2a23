//! A stand-in for any of cpal's hosts, behind cpal's own traits, on a clock that the test turns.

use std::sync::{Arc, Mutex, MutexGuard, Once};
use std::thread::Thread;
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::*;
use web_time::Instant;

use crate::audio::device::quirks::HostKind;
use crate::audio::device::system::System;
use crate::tasks::lock;

type Fill = Box<dyn FnMut(usize, &OutputCallbackInfo) -> Vec<f32> + Send>;

/// What a stream was built with. A host may keep it after the stream is dropped.
pub struct Callbacks {
    pub fill: Option<Fill>,
    pub on_error: Box<dyn FnMut(Error) + Send>,
    pub is_playing: bool,
}

#[derive(Default)]
pub struct State {
    /// Each device's id and channels. The last is the default.
    pub devices: Vec<(&'static str, u16)>,
    pub streams: Vec<Callbacks>,
    pub elapsed: Duration,
    pub lacks_descriptions: bool,
    pub panics: bool,
    /// A browser before the first click, when `play` does nothing.
    pub wants_a_click: bool,
    pub is_raised: bool,
    /// The first thread to ask for a device, and something that lives as long as it does.
    pub first_caller: Option<(Thread, std::sync::Weak<()>)>,
}

#[derive(Clone)]
pub struct Mock {
    kind: Option<HostKind>,
    state: Arc<Mutex<State>>,
    first_call: Arc<Once>,
    started: Instant,
}

impl Mock {
    pub fn new(kind: Option<HostKind>, devices: &[(&'static str, u16)]) -> Self {
        let state = Mutex::new(State { devices: devices.into(), ..State::default() }).into();
        Self { kind, state, first_call: Once::new().into(), started: Instant::now() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Calls the latest stream back, if it is playing, and gives what it wrote.
    pub fn call_back(&self, frames: usize, latency: Duration) -> Vec<f32> {
        let mut state = self.state();
        let callback = StreamInstant::from_nanos(state.elapsed.as_nanos() as u64);
        let stream = state.streams.last_mut().filter(|stream| stream.is_playing);
        let Some(mut fill) = stream.and_then(|stream| stream.fill.take()) else {
            return Vec::new();
        };
        drop(state);
        let stamps = OutputStreamTimestamp { callback, playback: callback + latency };
        let samples = fill(frames, &OutputCallbackInfo::new(stamps));
        self.state().streams.last_mut().unwrap().fill = Some(fill);
        samples
    }

    pub fn report(&self, stream: usize, kind: ErrorKind) {
        (self.state().streams[stream].on_error)(kind.into());
    }

    fn all(&self) -> Vec<MockDevice> {
        thread_local!(static APARTMENT: Arc<()> = Arc::default());
        let mut state = self.state();
        state.first_caller.get_or_insert((std::thread::current(), APARTMENT.with(Arc::downgrade)));
        assert!(!state.panics, "no enumerator");
        state
            .devices
            .iter()
            .map(|&(id, channels)| MockDevice { id, channels, mock: self.clone() })
            .collect()
    }
}

impl System for Mock {
    type Host = Self;

    fn kind(&self) -> Option<HostKind> {
        self.kind
    }

    fn host(&self) -> Self {
        self.kind.map(|_| self.clone()).expect("the default host should always be available")
    }

    fn first_call(&self) -> &Once {
        &self.first_call
    }

    fn now(&self) -> Instant {
        self.started + self.state().elapsed
    }

    fn sleep(&self, duration: Duration) {
        self.state().elapsed += duration;
    }

    fn raise_priority(&self) {
        self.state().is_raised = true;
    }
}

impl HostTrait for Mock {
    type Devices = std::vec::IntoIter<MockDevice>;
    type Device = MockDevice;

    fn is_available() -> bool {
        true
    }

    fn devices(&self) -> Result<Self::Devices, Error> {
        Ok(self.all().into_iter())
    }

    fn default_input_device(&self) -> Option<MockDevice> {
        None
    }

    fn default_output_device(&self) -> Option<MockDevice> {
        self.all().pop()
    }
}

pub struct MockDevice {
    id: &'static str,
    channels: u16,
    mock: Mock,
}

impl PartialEq for MockDevice {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for MockDevice {}

impl std::hash::Hash for MockDevice {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl std::fmt::Debug for MockDevice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.id)
    }
}

/// As on every host, this fails if the description does.
impl std::fmt::Display for MockDevice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.description().map_err(|_| std::fmt::Error)?.name())
    }
}

type Configs = std::iter::Empty<SupportedStreamConfigRange>;

fn unsupported<T>() -> Result<T, Error> {
    Err(ErrorKind::UnsupportedOperation.into())
}

impl DeviceTrait for MockDevice {
    type SupportedInputConfigs = Configs;
    type SupportedOutputConfigs = Configs;
    type Stream = MockStream;

    fn description(&self) -> Result<DeviceDescription, Error> {
        match self.mock.state().lacks_descriptions {
            true => unsupported(),
            false => Ok(DeviceDescriptionBuilder::new(self.id.to_uppercase()).build()),
        }
    }

    fn id(&self) -> Result<DeviceId, Error> {
        Ok(DeviceId::new(ALL_HOSTS[0], self.id))
    }

    fn supports_output(&self) -> bool {
        true
    }

    fn supported_input_configs(&self) -> Result<Configs, Error> {
        unsupported()
    }

    fn supported_output_configs(&self) -> Result<Configs, Error> {
        unsupported()
    }

    fn default_input_config(&self) -> Result<SupportedStreamConfig, Error> {
        unsupported()
    }

    fn default_output_config(&self) -> Result<SupportedStreamConfig, Error> {
        Ok(SupportedStreamConfig::new(
            self.channels,
            48_000,
            SupportedBufferSize::Unknown,
            SampleFormat::F32,
        ))
    }

    fn build_output_stream<T, D, E>(
        &self,
        config: StreamConfig,
        mut on_data: D,
        on_error: E,
        _: Option<Duration>,
    ) -> Result<MockStream, Error>
    where
        T: SizedSample,
        D: FnMut(&mut [T], &OutputCallbackInfo) + Send + 'static,
        E: FnMut(Error) + Send + 'static,
    {
        let fill: Fill = Box::new(move |frames, info| {
            let mut samples = vec![T::EQUILIBRIUM; frames * usize::from(config.channels)];
            on_data(&mut samples, info);
            samples.into_iter().map(|sample| sample.to_float_sample().to_sample()).collect()
        });
        let streams = &mut self.mock.state().streams;
        streams.push(Callbacks {
            fill: Some(fill),
            on_error: Box::new(on_error),
            is_playing: false,
        });
        Ok(MockStream { index: streams.len() - 1, mock: self.mock.clone() })
    }

    fn build_input_stream_raw<D, E>(
        &self,
        _: StreamConfig,
        _: SampleFormat,
        _: D,
        _: E,
        _: Option<Duration>,
    ) -> Result<MockStream, Error> {
        unsupported()
    }

    fn build_output_stream_raw<D, E>(
        &self,
        _: StreamConfig,
        _: SampleFormat,
        _: D,
        _: E,
        _: Option<Duration>,
    ) -> Result<MockStream, Error> {
        unsupported()
    }
}

pub struct MockStream {
    index: usize,
    mock: Mock,
}

impl StreamTrait for MockStream {
    fn play(&self) -> Result<(), Error> {
        let state = &mut *self.mock.state();
        state.streams[self.index].is_playing |= !state.wants_a_click;
        Ok(())
    }

    fn pause(&self) -> Result<(), Error> {
        unsupported()
    }

    fn buffer_size(&self) -> Result<FrameCount, Error> {
        unsupported()
    }

    fn now(&self) -> StreamInstant {
        StreamInstant::from_nanos(0)
    }
}

impl Drop for MockStream {
    fn drop(&mut self) {
        let stream = &mut self.mock.state().streams[self.index];
        stream.is_playing = false;
        // On the web the callback is in a cycle of references, and is never dropped.
        stream.fill.take_if(|_| self.mock.kind != Some(HostKind::WebAudio));
    }
}
