//! A game loop in real time, and music whose samples say how far into it they are.

use std::time::{Duration, Instant};

use foley::audio::*;

use foley_support::server::Recording;

const MUSIC_SECONDS: f64 = 60.0;

pub struct Game {
    pub audio: Audio,
    pub events: Vec<AudioEvent>,
    started: Instant,
    last_frame: Instant,
}

impl Game {
    pub fn new(config: AudioConfig) -> Self {
        let (audio, now) = (Audio::new(config).unwrap(), Instant::now());
        Self { audio, events: Vec::new(), started: now, last_frame: now }
    }

    /// The wall clock at the latest update.
    pub fn seconds(&self) -> f64 {
        (self.last_frame - self.started).as_secs_f64()
    }

    pub fn frame(&mut self) {
        std::thread::sleep(Duration::from_millis(16));
        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        self.audio.update(self.last_frame - before);
        self.audio.drain_events(&mut self.events);
    }

    pub fn run(&mut self, seconds: f64) {
        let end = self.seconds() + seconds;
        while self.seconds() < end {
            self.frame();
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, mut done: impl FnMut(&Audio) -> bool) {
        let deadline = self.seconds() + 20.0;
        while !done(&self.audio) {
            assert!(self.seconds() < deadline, "{:?} after {:?}", self.audio, self.events);
            self.frame();
        }
    }

    /// A letter for each event: `o` for a device opened, `l` for one lost, and `?` for others.
    pub fn story(&self) -> String {
        let letter = |event: &AudioEvent| match event {
            AudioEvent::DeviceOpened { .. } => 'o',
            AudioEvent::DeviceLost { .. } => 'l',
            _ => '?',
        };
        self.events.iter().map(letter).collect()
    }

    /// Plays a slow rise from zero to a half.
    pub fn play_music(&mut self) -> SourceId {
        let frames = (MUSIC_SECONDS * 48_000.0) as usize;
        let rise: Vec<_> = (0..frames).map(|frame| 0.5 * frame as f32 / frames as f32).collect();
        self.audio.play(&Sound::from_samples(48_000, 1, &rise).unwrap())
    }

    /// Waits for the music to be recorded, and gives the wall time at which it would have begun.
    pub fn music_origin(&mut self, recording: &Recording) -> f64 {
        self.run_until(|_| music_position(recording) > 0.0);
        self.run(1.0);
        // The recorder can only be late, so the earliest of several readings is the truest.
        let reading = |_| {
            self.frame();
            self.seconds() - music_position(recording)
        };
        (0..20).map(reading).fold(f64::MAX, f64::min)
    }
}

/// How far into the music a recording has got, in seconds.
pub fn music_position(recording: &Recording) -> f64 {
    let highest = recording.frames().iter().fold(0.0_f32, |highest, frame| highest.max(frame[0]));
    f64::from(highest) * 2.0 * MUSIC_SECONDS
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
