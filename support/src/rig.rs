//! An offline engine, signals to feed it, and ways to measure what comes out.

use std::f64::consts::TAU;
use std::ops::{Deref, DerefMut};

pub use foley::audio::*;
pub use foley::{AudioTime, Easing, RejectReason, Seconds, Transform};

pub const RATE: u32 = 48_000;
/// How high a listener who stands in a room is.
pub const EAR: f32 = 1.5;

pub struct Rig {
    pub audio: Audio,
    pub mixer: Mixer,
}

pub fn config() -> AudioConfig {
    AudioConfig::default().limiter(false)
}

pub fn format(rate_hz: u32, channels: usize) -> AudioConfig {
    config().format(Format::new(rate_hz, channels).unwrap())
}

impl Rig {
    /// With a listener at the origin.
    pub fn with(config: AudioConfig) -> Self {
        let (mut audio, mixer) = Audio::offline(config).unwrap();
        audio.set_listener(0, Transform::IDENTITY);
        Self { audio, mixer }
    }

    pub fn mono() -> Self {
        Self::with(format(RATE, 1))
    }

    pub fn stereo() -> Self {
        Self::with(config())
    }

    /// One update, then so many frames, interleaved.
    pub fn frame(&mut self, frames: usize) -> Vec<f32> {
        let format = self.mixer.format();
        self.audio.update(Seconds::from_frames(frames as i64, format.rate_hz()));
        let mut samples = vec![f32::NAN; frames * format.channels()];
        self.mixer.render(&mut samples);
        samples
    }

    /// So many frames, with an update every 800.
    pub fn run(&mut self, frames: usize) -> Vec<f32> {
        (0..frames).step_by(800).flat_map(|done| self.frame((frames - done).min(800))).collect()
    }

    /// The last frame after things have settled.
    pub fn settled(&mut self) -> Vec<f32> {
        self.run(2_400);
        self.frame(1)
    }

    pub fn ends(&mut self) -> Vec<(SourceId, EndReason)> {
        let mut events = Vec::new();
        self.audio.update(0.0);
        self.audio.drain_events(&mut events);
        let end = |event| match event {
            AudioEvent::Ended { source, reason, .. } => Some((source, reason)),
            _ => None,
        };
        events.into_iter().filter_map(end).collect()
    }

    /// A new bus under the master.
    pub fn bus(&mut self) -> BusId {
        self.audio.add_bus(self.audio.master()).unwrap()
    }

    pub fn is_real(&self, source: SourceId) -> bool {
        self.audio.state(source) == Some(SourceState::Real)
    }

    pub fn stand(&mut self, x: f32, z: f32) {
        self.set_listener(0, Transform::at([x, EAR, z]));
    }

    /// The last frame, once every source has had its turn and every glide is over.
    pub fn at_rest(&mut self) -> Vec<f32> {
        self.run(self.format().rate_hz() as usize);
        self.frame(1)
    }
}

impl Deref for Rig {
    type Target = Audio;
    fn deref(&self) -> &Audio {
        &self.audio
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Audio {
        &mut self.audio
    }
}

pub fn at_frame(frame: i64) -> AudioTime {
    AudioTime::at(Seconds::from_frames(frame, RATE))
}

pub fn sound(samples: &[f32]) -> Sound {
    Sound::from_samples(RATE, 1, samples).unwrap()
}

/// A loop that holds one value.
pub fn level(value: f32) -> Cue {
    Cue::new(&sound(&[value; 4_800])).looping()
}

pub fn sine_samples(hz: f64, rate_hz: u32, frames: usize) -> Vec<f32> {
    (0..frames)
        .map(|frame| (0.5 * (TAU * hz * frame as f64 / f64::from(rate_hz)).sin()) as f32)
        .collect()
}

/// A loop of a half-scale sine of a whole number of hertz.
pub fn sine(hz: f64, rate_hz: u32) -> Cue {
    Cue::new(
        &Sound::from_samples(rate_hz, 1, &sine_samples(hz, rate_hz, rate_hz as usize)).unwrap(),
    )
    .looping()
}

pub fn noise(seed: u64, len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.f32() - 0.5).collect()
}

pub fn wav_bytes(samples: &[f32]) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

/// A float WAV, for the load modes that need a file.
pub fn wav(samples: &[f32], mode: LoadMode) -> Sound {
    Sound::options().mode(mode).from_bytes(wav_bytes(samples)).unwrap()
}

pub fn channel(samples: &[f32], index: usize, channels: usize) -> Vec<f32> {
    samples.iter().skip(index).step_by(channels).copied().collect()
}

pub fn rms(samples: &[f32]) -> f64 {
    (samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64).sqrt()
}

pub fn peak(samples: &[f32]) -> f32 {
    assert!(samples.iter().all(|sample| sample.is_finite()));
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

pub fn db(ratio: f64) -> f64 {
    20.0 * ratio.log10()
}

pub fn largest_step(samples: &[f32]) -> f32 {
    peak(&samples.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
}

pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    peak(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
}

/// The amplitude of the least-squares sine at a frequency, and the RMS of what is left.
pub fn fit_sine(samples: &[f32], cycles_per_frame: f64) -> (f64, f64) {
    let basis = |frame: usize| (TAU * cycles_per_frame * frame as f64).sin_cos();
    let [mut ss, mut sc, mut cc, mut xs, mut xc] = [0.0; 5];
    for (frame, &x) in samples.iter().enumerate() {
        let ((s, c), x) = (basis(frame), f64::from(x));
        (ss, sc, cc, xs, xc) = (ss + s * s, sc + s * c, cc + c * c, xs + x * s, xc + x * c);
    }
    let (a, b) =
        ((xs * cc - xc * sc) / (ss * cc - sc * sc), (xc * ss - xs * sc) / (ss * cc - sc * sc));
    let rest = samples
        .iter()
        .enumerate()
        .map(|(frame, &x)| (f64::from(x) - a * basis(frame).0 - b * basis(frame).1) as f32);
    (a.hypot(b), rms(&rest.collect::<Vec<_>>()))
}

/// A tone's frequency at 48 kHz, from its first and last rise through zero.
pub fn frequency(samples: &[f32]) -> f64 {
    let rises = samples.windows(2).zip(0..).filter(|(pair, _)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<f64> =
        rises.map(|(pair, at)| f64::from(at) + f64::from(pair[0] / (pair[0] - pair[1]))).collect();
    (times.len() - 1) as f64 * f64::from(RATE) / (times[times.len() - 1] - times[0])
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
