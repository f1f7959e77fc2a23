//! [`Audio`]: the game thread's whole view of sound. Its methods are in a file for each subject.

mod buses;
mod director;
mod output;
mod playback;
pub(crate) mod probe;
mod readback;
mod rooms;
mod settings;
mod space;
mod stats;
mod time;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use web_time::Instant;

pub use buses::Meter;
pub(crate) use director::Director;
pub use stats::AudioStats;

use super::buses::Buses;
use super::cadence::Tick;
use super::clock::{Clock, Reading};
use super::config::{MAX_REAL_VOICES, MAX_VIRTUAL_VOICES};
use super::device::Output;
use super::mixer::protocol::{Gauges, Link, connect};
use super::mixer::voices::VoiceSlots;
use super::mixer::{Mixer, MixerParts};
use super::sources::{Sources, slots_for};
use super::{AudioConfig, AudioEvent, EffectId, Format, SourceId};
use crate::exclusive::Exclusive;
use crate::observer::{Observer, notify};
use crate::stats::{Stage, span};
use crate::time::LONGEST_STEP;
use crate::{Rejections, Result, Seconds};

/// Sources, buses and the clock, on the game's thread.
///
/// Play and change as many sources as you like, then call [`update`](Self::update) once a frame.
/// It picks the voices and sends the mixer the frame's changes in one batch, and never waits.
///
/// Setters return nothing. One that is given a stale id or a value out of range changes nothing,
/// and is counted in [`rejections`](Self::rejections).
///
/// ```
/// use foley::audio::{Audio, AudioConfig, Sound};
///
/// // A game calls `Audio::new`, which plays on the sound device.
/// let (mut audio, mut mixer) = Audio::offline(AudioConfig::default())?;
/// let chimes = audio.play(&Sound::load("assets/sounds/chimes.wav")?);
/// audio.set_volume(chimes, 0.5);
/// audio.update(1.0 / 60.0);
///
/// let mut samples = [0.0; 2 * 800];
/// mixer.render(&mut samples);
/// assert!(samples.iter().any(|sample| *sample != 0.0));
/// # Ok::<(), foley::Error>(())
/// ```
pub struct Audio {
    format: Format,
    offline: bool,
    sources: Sources,
    buses: Buses,
    places: rooms::Places,
    clock: Clock,
    link: Exclusive<Link>,
    gauges: Arc<Gauges>,
    output: Option<Output>,
    director: Option<Box<dyn Director>>,
    pub(crate) observer: Observer<Self>,
    /// The compressor of night mode.
    night: Option<EffectId>,
    seed: u64,
    /// Game time between the last two presents, in seconds.
    presented_dt: f32,
    /// Game time since the last `present`.
    unpresented: Seconds,
    /// About how long a frame takes.
    glide_frames: u32,
    updates: u64,
    rejections: Rejections,
    update_time: Seconds,
    deferred_updates: u64,
}

impl Audio {
    /// Plays on a sound device, from a real-time thread.
    ///
    /// With no device, or without the `device` feature, this still succeeds: the clock runs, sources
    /// keep time in silence, and [`AudioEvent::DeviceLost`] says why.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn new(config: AudioConfig) -> Result<Self> {
        config.check()?;
        let format = config.format.unwrap_or_else(|| Output::best_format(&config));
        let (mut audio, mixer) = Self::build(&config, format, false);
        audio.output = Some(Output::start(mixer, &config));
        audio.poll_output();
        Ok(audio)
    }

    /// Gives the game the mixer, to render faster or slower than real time.
    ///
    /// Audio time is game time, and loads and decoders are waited for, so the same calls always
    /// give the same samples.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn offline(config: AudioConfig) -> Result<(Self, Mixer)> {
        config.check()?;
        Ok(Self::build(&config, config.format.unwrap_or(Format::STEREO), true))
    }

    /// Gives the game the mixer, to call in real time from an audio callback of its own.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn detached(config: AudioConfig) -> Result<(Self, Mixer)> {
        config.check()?;
        Ok(Self::build(&config, config.format.unwrap_or(Format::STEREO), false))
    }

    fn build(config: &AudioConfig, format: Format, offline: bool) -> (Self, Mixer) {
        let (link, port, gauges) = connect((8 * config.real_voices).max(2_048));
        let (buses, master) = Buses::new(format);
        let mixer = Mixer::new(MixerParts {
            format,
            quality: config.quality,
            limiter: config.limiter,
            port,
            gauges: gauges.clone(),
            voices: VoiceSlots::new(slots_for(config.real_voices)),
            master,
        });
        let mut audio = Self {
            format,
            offline,
            sources: Sources::new(config, format, offline),
            buses,
            places: Default::default(),
            clock: Clock::default(),
            link: Exclusive::new(link),
            gauges,
            output: None,
            director: None,
            observer: Observer::default(),
            night: None,
            seed: config.seed,
            presented_dt: 0.0,
            unpresented: Seconds::ZERO,
            glide_frames: format.frames_in_millis(16),
            updates: 0,
            rejections: Rejections::default(),
            update_time: Seconds::ZERO,
            deferred_updates: 0,
        };
        audio.set_head(config.head.as_ref());
        (audio, mixer)
    }

    /// Runs a frame: [`step`](Self::step), then [`present`](Self::present).
    pub fn update(&mut self, dt: impl Into<Seconds>) {
        self.step(dt);
        self.present();
    }

    /// Advances game time by `dt`, which must not be negative, and reads the mixer's clock.
    /// Between this and [`present`](Self::present) is the best moment to schedule sounds. No step
    /// counts as more than a year.
    pub fn step(&mut self, dt: impl Into<Seconds>) {
        let dt = dt.into().min(LONGEST_STEP);
        if !self.rejections.valid("step", dt >= Seconds::ZERO) {
            return;
        }
        self.poll_output();
        self.unpresented += dt;
        let delivered = self.format.time_at(self.gauges.delivered.load(Relaxed));
        if self.offline {
            return self.clock.step_offline(dt, delivered);
        }
        let epoch = self.gauges.epoch_nanos.load(Relaxed) as f64 * 1e-9;
        self.clock.step(
            dt,
            Reading { wall: self.gauges.started.elapsed().as_secs_f64(), epoch, delivered },
        );
    }

    /// Picks the voices, and sends the mixer all that has changed.
    ///
    /// Its cost follows the virtual and the real voices, and not the sources. Once warm it does not
    /// allocate, except to open a compressed or streamed sound.
    pub fn present(&mut self) {
        let (_span, started) = (span(Stage::Cull), Instant::now());
        let dt = std::mem::take(&mut self.unpresented);
        if dt > Seconds::ZERO {
            // On a device a batch may wait for the next callback, and a glide should outlast that.
            let wait = if self.offline { 0 } else { self.gauges.render_frames.load(Relaxed) / 2 };
            let frames = (dt.to_frames(self.format.rate_hz()) + wait)
                .min(self.format.frames_in_millis(100).into());
            self.glide_frames = (frames as u32).max(self.format.declick_frames());
        }
        self.updates += 1;
        while let Some(report) = self.link.get().report() {
            self.sources.take_report(report, self.tick());
        }
        self.presented_dt = dt.as_f32();
        self.with_director(|director, audio| director.direct(audio));
        let tick = Tick { dt: dt.as_f32(), ..self.tick() };
        let link = self.link.get();
        if link.flush() {
            self.sources.update(self.buses.publish(tick, &mut link.outbox), tick);
            match link.outbox.is_empty() {
                true => std::mem::swap(&mut link.outbox, &mut self.sources.voices.outbox),
                false => link.outbox.append(&mut self.sources.voices.outbox),
            }
            link.flush();
        } else {
            // The mixer is stalled. Changes stay on their sources, where the newest wins.
            self.deferred_updates += 1;
        }
        self.sources.loaders.pump();
        self.sources.events.end_frame();
        self.update_time = started.elapsed().into();
        notify(self, |audio| &mut audio.observer);
    }

    /// Appends what has happened since the last call. Events that are left undrained for a whole
    /// frame may be dropped, oldest first, once more than 2,048 wait.
    pub fn drain_events(&mut self, events: &mut Vec<AudioEvent>) {
        self.sources.events.drain_into(events);
    }

    /// The calls that changed nothing.
    pub fn rejections(&self) -> &Rejections {
        &self.rejections
    }

    /// The mixer's rate and channels.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Changes how many voices are mixed: 0 to 16,384. What keeps playing has no gap.
    pub fn set_real_voices(&mut self, cap: usize) {
        if self.rejections.valid("set_real_voices", cap <= MAX_REAL_VOICES) {
            self.sources.set_real_cap(cap);
        }
    }

    /// Changes how many sources in earshot are ranked, the real ones included.
    pub fn set_virtual_voices(&mut self, cap: usize) {
        if self.rejections.valid("set_virtual_voices", cap <= MAX_VIRTUAL_VOICES) {
            self.sources.set_virtual_cap(cap);
        }
    }

    /// Makes room for so many more sources, so that playing them does not allocate.
    pub fn reserve(&mut self, additional: usize) {
        if self.rejections.valid("reserve", additional <= MAX_VIRTUAL_VOICES) {
            self.sources.reserve(additional);
        }
    }

    fn tick(&self) -> Tick {
        let Self { format, updates: number, glide_frames, .. } = *self;
        Tick { format, number, now: self.gauges.now(), dt: 0.0, glide_frames }
    }

    /// The index of a source that a call with valid arguments is about.
    #[inline]
    fn source(&mut self, call: &'static str, source: SourceId, valid: bool) -> Option<usize> {
        let index = self.rejections.found(call, self.sources.find(source))?;
        self.rejections.valid(call, valid).then_some(index)
    }
}

impl std::fmt::Debug for Audio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Audio")
            .field("format", &self.format)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
