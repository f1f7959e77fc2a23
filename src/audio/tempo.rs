//! Beats and bars on the audio clock.

use crate::error::error;
use crate::{AudioTime, Result, Seconds};

/// A steady grid of beats and bars, to schedule on and to animate from.
///
/// ```
/// use foley::audio::{Cue, Sound, Tempo};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let tempo = Tempo::new(120.0, 4, audio.next_time())?;
/// let next_bar = tempo.next_bar(audio.next_time() + audio.horizon());
/// audio.play(Cue::new(&Sound::load("assets/sounds/impact.wav")?).start_at(next_bar));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    seconds_per_beat: f64,
    beats_per_bar: u32,
    origin: AudioTime,
}

impl Tempo {
    /// A grid whose first bar starts at `origin`, of 1 to 10,000 beats a minute.
    ///
    /// # Errors
    /// If the tempo is out of range, or a bar has no beats.
    pub fn new(beats_per_minute: f64, beats_per_bar: u32, origin: AudioTime) -> Result<Self> {
        if !(1.0..=10_000.0).contains(&beats_per_minute)
            || beats_per_bar == 0
            || !origin.elapsed().is_finite()
        {
            return Err(error!(
                InvalidArgument,
                "{beats_per_minute} beats a minute, {beats_per_bar} to the bar, from {origin:?} is no tempo"
            ));
        }
        Ok(Self { seconds_per_beat: 60.0 / beats_per_minute, beats_per_bar, origin })
    }

    /// How many beats have passed at a time. The fraction is the phase within the beat.
    pub fn beats_at(&self, time: AudioTime) -> f64 {
        (time - self.origin).as_f64() / self.seconds_per_beat
    }

    /// How many bars have passed at a time.
    pub fn bars_at(&self, time: AudioTime) -> f64 {
        self.beats_at(time) / f64::from(self.beats_per_bar)
    }

    /// When so many beats have passed.
    pub fn time_of_beat(&self, beats: f64) -> AudioTime {
        self.origin + Seconds::from(beats * self.seconds_per_beat)
    }

    /// The first beat after a time.
    pub fn next_beat(&self, after: AudioTime) -> AudioTime {
        self.next(after, 1.0)
    }

    /// The first start of a bar after a time.
    pub fn next_bar(&self, after: AudioTime) -> AudioTime {
        self.next(after, self.beats_per_bar.into())
    }

    fn next(&self, after: AudioTime, beats: f64) -> AudioTime {
        // Times are rounded to ticks, so the nearest line may lie on either side.
        let nearest = (self.beats_at(after) / beats).round() * beats;
        let time = self.time_of_beat(nearest);
        if time > after { time } else { self.time_of_beat(nearest + beats) }
    }
}
