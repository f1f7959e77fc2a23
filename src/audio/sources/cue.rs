//! What to play, and how.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, LazyLock};

use glam::Vec3;

use super::emitter::is_position;
use super::falloff::{Cone, Falloff};
use super::id::SourceId;
use super::limit::{Limit, Limits, Steal};
use super::shaping::{Looping, Shaping};
use crate::Fade;
use crate::audio::mixer::orders::MAX_VOICE_SENDS;
use crate::audio::sound::route::ENDLESS;
use crate::audio::units::{is_gain, is_speed};
use crate::audio::{BusId, Sound};
use crate::{AudioTime, Seconds};

/// What a source does while it has no real voice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inaudible {
    /// It plays on in silence, and comes back on the sample it would have reached.
    #[default]
    KeepTime,
    /// It ends.
    Stop,
    /// It waits where it is.
    Pause,
}

/// What a source does when its [start time](Cue::start_at) has already been mixed. Either way it
/// is counted as late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Late {
    /// It skips what was missed, and so stays on the beat.
    #[default]
    KeepTime,
    /// It plays at once from its start, and so keeps its attack.
    FromStart,
}

#[derive(Clone, Debug)]
pub(crate) enum Variants {
    One(Sound),
    Many(Arc<[Sound]>),
    /// A bank's event, by the hash of its name.
    Event(u64),
}

/// What a leader plays.
static NOTHING: LazyLock<Sound> = LazyLock::new(|| {
    Sound::from_samples(48_000, 1, &[0.0]).expect("one frame of silence is a sound")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Now,
    At(AudioTime),
    After(SourceId),
}

/// A sound, or a choice of sounds, and how to play it.
///
/// A cue can be kept and played many times, and cloning one does not allocate. A bare `&Sound`
/// converts to a cue with the defaults. A cue with a value out of range is rejected when played.
///
/// ```
/// use foley::audio::{Cue, Falloff, Sound};
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let shot = Cue::new(&Sound::load("assets/sounds/shot.wav")?)
///     .random_pitch(0.95..=1.05)
///     .falloff(Falloff::inverse(2.0, 150.0));
/// audio.play(shot.clone().at([10.0, 0.0, -4.0]));
/// audio.play(shot.volume(0.5).at([-3.0, 0.0, 8.0]));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Cue {
    pub(crate) variants: Variants,
    pub(crate) volume: RangeInclusive<f32>,
    pub(crate) pitch: RangeInclusive<f32>,
    pub(crate) position: Option<Vec3>,
    pub(crate) falloff: Falloff,
    pub(crate) shaping: Shaping,
    pub(crate) looping: Looping,
    pub(crate) priority: u8,
    pub(crate) bus: Option<BusId>,
    sends: Option<Arc<[(BusId, f32)]>>,
    pub(crate) skip: Seconds,
    pub(crate) fade_in: Fade,
    pub(crate) when: When,
    pub(crate) lead: Seconds,
    pub(crate) late: Late,
    pub(crate) inaudible: Inaudible,
    pub(super) limits: Limits,
    pub(crate) group: Option<u32>,
    pub(crate) muted: bool,
    pub(crate) paused: bool,
    pub(crate) loop_events: bool,
    pub(crate) tag: u64,
    /// What the game has given itself, which an event's bank must leave alone.
    pub(crate) has_falloff: bool,
    pub(crate) has_priority: bool,
    /// The weight of the marker that it sounds on.
    pub(crate) weight: f32,
}

impl Cue {
    /// Plays a sound once, at once, as it is, with no position.
    pub fn new(sound: &Sound) -> Self {
        Self::of(Variants::One(sound.clone()))
    }

    /// Plays one of several sounds, at random but never the same twice in a row.
    pub fn variants(sounds: &[Sound]) -> Self {
        Self::of(Variants::Many(sounds.into()))
    }

    pub(crate) fn of(variants: Variants) -> Self {
        Self {
            variants,
            volume: 1.0..=1.0,
            pitch: 1.0..=1.0,
            position: None,
            falloff: Falloff::default(),
            shaping: Shaping::default(),
            looping: Looping { passes: 1, region: None, reverse: false },
            priority: 128,
            bus: None,
            sends: None,
            skip: Seconds::ZERO,
            fade_in: Fade::default(),
            when: When::Now,
            lead: Seconds::ZERO,
            late: Late::default(),
            inaudible: Inaudible::default(),
            limits: Limits::NONE,
            group: None,
            muted: false,
            paused: false,
            loop_events: false,
            tag: 0,
            has_falloff: false,
            has_priority: false,
            weight: 1.0,
        }
    }

    /// The gain, 0 to 1,000. The default is 1.
    pub fn volume(self, gain: f32) -> Self {
        self.random_volume(gain..=gain)
    }

    /// A gain picked anew for each play.
    pub fn random_volume(self, volume: RangeInclusive<f32>) -> Self {
        Self { volume, ..self }
    }

    /// Multiplies the gain that the cue has, or the range that it is picked from.
    pub fn scale_volume(self, gain: f32) -> Self {
        let (least, most) = (self.volume.start() * gain, self.volume.end() * gain);
        self.random_volume(least..=most)
    }

    /// The playback speed, 1/1,024 to 1,024: 2 is an octave up. The default is 1.
    pub fn pitch(self, ratio: f32) -> Self {
        self.random_pitch(ratio..=ratio)
    }

    /// A playback speed picked anew for each play.
    pub fn random_pitch(self, pitch: RangeInclusive<f32>) -> Self {
        Self { pitch, ..self }
    }

    /// The bus to play on. The default is the master.
    pub fn bus(self, bus: BusId) -> Self {
        Self { bus: Some(bus), ..self }
    }

    /// Also plays on another bus, such as one with a reverb, at a gain of 0 to 1,000. A source can
    /// have four sends. They follow its volume, its place and the volume of its own bus.
    pub fn send(self, bus: BusId, gain: f32) -> Self {
        let others = self.sends().iter().filter(|send| send.0 != bus);
        Self { sends: Some(others.copied().chain([(bus, gain)]).collect()), ..self }
    }

    /// Takes away the highs: 6 dB at this frequency, and 12 dB more for each octave above. From
    /// 10 Hz up. At 20,000 Hz, the default, it is off.
    pub fn low_pass(mut self, frequency_hz: f32) -> Self {
        self.shaping.low_pass_hz = frequency_hz;
        self
    }

    /// Takes away the lows: 6 dB at this frequency, and 12 dB more for each octave below. Up to
    /// 20,000 Hz. At 0, the default, it is off.
    pub fn high_pass(mut self, frequency_hz: f32) -> Self {
        self.shaping.high_pass_hz = frequency_hz;
        self
    }

    /// A source of higher priority gets a voice before any of lower, however quiet it is. The
    /// default is 128.
    pub fn priority(self, priority: u8) -> Self {
        Self { priority, has_priority: true, ..self }
    }

    /// A number of the game's, which the source's events carry.
    pub fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// Places the sound in the world, in the game's units. It is silent while there is no listener.
    pub fn at(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: Some(position.into().into()), ..self }
    }

    /// How a placed sound fades with distance.
    pub fn falloff(self, falloff: Falloff) -> Self {
        Self { falloff, has_falloff: true, ..self }
    }

    /// How far away the sound can be heard: the far end of its falloff, in metres.
    pub fn earshot_metres(&self) -> f32 {
        self.falloff.far
    }

    /// Makes a placed sound directional.
    pub fn cone(mut self, cone: Cone) -> Self {
        self.shaping.cone = Some(cone);
        self
    }

    /// The way that the cone points, at any length. The default is -Z.
    pub fn facing(mut self, direction: impl Into<[f32; 3]>) -> Self {
        self.shaping.facing = Vec3::from(direction.into()).normalize();
        self
    }

    /// How wide a placed sound is. At 0, the default, it is a point and its channels are summed.
    /// At 1 it surrounds the listener, with each channel in its own speaker.
    pub fn spread(mut self, spread: f32) -> Self {
        self.shaping.spread = spread;
        self
    }

    /// How large a placed sound is, 0 (the default) to 1,000 m. [Geometry](crate::audio::rooms::Geometry)
    /// hides one that has a size little by little, for a dozen more rays.
    pub fn radius(mut self, metres: f32) -> Self {
        self.shaping.radius_m = metres;
        self
    }

    /// How strongly motion shifts a placed sound's pitch: 0 (the default) to 10, where 1 is as in
    /// air. Velocities are found from positions.
    pub fn doppler(mut self, amount: f32) -> Self {
        self.shaping.doppler = amount;
        self
    }

    /// The source's velocity in the game's units a second, in place of the one that would be found
    /// from its positions. It gives a bullet the right pitch from its first sample.
    pub fn velocity(mut self, velocity: impl Into<[f32; 3]>) -> Self {
        self.shaping.velocity = Some(velocity.into().into());
        self
    }

    /// How much a placed sound dulls with distance: 0 (the default) to 100, where 1 is ordinary
    /// air, which takes 0.1 dB a metre at 8 kHz.
    pub fn air_absorption(mut self, amount: f32) -> Self {
        self.shaping.air = amount;
        self
    }

    /// How much stands in the sound's way: 0 (the default) to 1, which is 12 dB quieter and
    /// muffled above 600 Hz.
    pub fn occlusion(mut self, amount: f32) -> Self {
        self.shaping.occlusion = amount;
        self
    }

    /// The balance of a sound with no position: -1 is the left side alone, and 1 the right.
    pub fn pan(mut self, pan: f32) -> Self {
        self.shaping.pan = pan;
        self
    }

    /// Repeats the loop region until stopped. That is the file's own if it has one, else all of it.
    pub fn looping(mut self) -> Self {
        self.looping.passes = ENDLESS;
        self
    }

    /// Plays the loop region so many times, at least once, and then on to the end.
    pub fn loops(mut self, passes: u32) -> Self {
        self.looping.passes = passes.into();
        self
    }

    /// The loop region, in the sound's frames. This does not switch looping on.
    pub fn loop_region(mut self, frames: Range<u64>) -> Self {
        self.looping.set_region(frames);
        self
    }

    /// Raises an event each time the source goes back to the start of its loop.
    pub fn loop_events(self) -> Self {
        Self { loop_events: true, ..self }
    }

    /// Plays backwards, from the end.
    pub fn reversed(mut self) -> Self {
        self.looping.reverse = true;
        self
    }

    /// Starts this far into the sound, with a short fade.
    pub fn skip(self, time: impl Into<Seconds>) -> Self {
        Self { skip: time.into(), ..self }
    }

    /// Rises from silence. This multiplies the volume, which can be set or faded meanwhile.
    pub fn fade_in(self, fade: impl Into<Fade>) -> Self {
        Self { fade_in: fade.into(), ..self }
    }

    /// Starts on the sample nearest to a time. For that to hold, the time must not be before
    /// [`Audio::next_time`](crate::audio::Audio::next_time) when the next update ends. From
    /// that update on it waits on its bus's clock, so a pause or slow motion puts it off.
    pub fn start_at(self, time: AudioTime) -> Self {
        Self { when: When::At(time), ..self }
    }

    /// Starts early, so that it is this point in the sound that lands on the start time, the
    /// marker or the end of the source that it [follows](Self::after). Give it the loudest moment,
    /// and a whoosh peaks at the strike.
    pub fn lead(self, time: impl Into<Seconds>) -> Self {
        Self { lead: time.into(), ..self }
    }

    /// The longest that the [lead](Self::lead) can take to play, at the cue's lowest pitch.
    pub fn longest_lead(&self) -> Seconds {
        (self.lead.as_f64() / f64::from(*self.pitch.start())).into()
    }

    /// What to do if the start time has passed.
    pub fn when_late(self, late: Late) -> Self {
        Self { late, ..self }
    }

    /// Starts as another source ends, with no gap. If that has already ended, starts at once. If
    /// it is taken out of a queue, this one follows the one before it.
    pub fn after(self, source: SourceId) -> Self {
        Self { when: When::After(source), ..self }
    }

    /// What to do while the source has no real voice.
    pub fn when_inaudible(self, inaudible: Inaudible) -> Self {
        Self { inaudible, ..self }
    }

    /// Puts the cue under a [`Limit`], besides any that it is under already.
    pub fn limited_by(mut self, limit: Limit) -> Self {
        self.limits.add(limit);
        self
    }

    /// A short way to a [`Limit`] on the number of sources, which is shared by every cue that
    /// calls this and has the same first sound.
    pub fn limit(mut self, sources: usize, steal: Steal) -> Self {
        self.limits.own = self.limits.own.with_count(sources, steal);
        self
    }

    /// A short way to a [cooldown](Limit::cooldown), which is shared by every cue that calls this
    /// and has the same first sound.
    pub fn cooldown(mut self, time: impl Into<Seconds>) -> Self {
        self.limits.own = self.limits.own.cooldown(time);
        self
    }

    /// Says who makes the sound, by any number the game likes, for limits that hold
    /// [for each emitter](Limit::per_emitter). Cues that name none count as one emitter. A cue
    /// that is played on a node or a marker has that node or the character's, unless it names another.
    pub fn emitter(mut self, emitter: u64) -> Self {
        self.limits.emitter = Some(emitter);
        self
    }

    /// Gives it this [emitter](Self::emitter), unless it has one. An engine calls this with the
    /// thing that the cue is played on.
    pub fn or_emitter(mut self, emitter: u64) -> Self {
        self.limits.emitter.get_or_insert(emitter);
        self
    }

    /// Ties sources together, as the stems of a piece of music are, under any number the game
    /// likes. Those played in one frame start on one sample, and all are real or none is.
    pub fn group(self, group: u32) -> Self {
        Self { group: Some(group), ..self }
    }

    /// Starts muted.
    pub fn muted(self) -> Self {
        Self { muted: true, ..self }
    }

    /// Starts paused.
    pub fn paused(self) -> Self {
        Self { paused: true, ..self }
    }

    pub(crate) fn sounds(&self) -> &[Sound] {
        match &self.variants {
            Variants::One(sound) => std::slice::from_ref(sound),
            Variants::Many(sounds) => sounds,
            Variants::Event(_) => std::slice::from_ref(&NOTHING),
        }
    }

    #[inline]
    pub(crate) fn event_key(&self) -> Option<u64> {
        let Variants::Event(key) = self.variants else { return None };
        Some(key)
    }

    pub(crate) fn add_limits(&mut self, limits: &Arc<[Limit]>) {
        self.limits.add_all(limits);
    }

    pub(crate) fn emitter_number(&self) -> Option<u64> {
        self.limits.emitter
    }

    pub(crate) fn sends(&self) -> &[(BusId, f32)] {
        self.sends.as_deref().unwrap_or_default()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let within = |range: &RangeInclusive<f32>, is: fn(f32) -> bool| {
            is(*range.start()) && is(*range.end()) && !range.is_empty()
        };
        !self.sounds().is_empty()
            && within(&self.volume, is_gain)
            && within(&self.pitch, is_speed)
            && self.position.is_none_or(is_position)
            && self.falloff.is_valid()
            && self.shaping.is_valid()
            && self.sends().len() <= MAX_VOICE_SENDS
            && self.sends().iter().all(|send| is_gain(send.1))
            && self.limits.is_valid()
            && self.looping.passes > 0
            && self.looping.region.is_none_or(|(start, end)| start < end)
            && [self.skip, self.lead, self.fade_in.duration]
                .iter()
                .all(|time| *time >= Seconds::ZERO)
            && !matches!(self.when, When::At(time) if !time.elapsed().is_finite())
    }
}

impl From<&Sound> for Cue {
    fn from(sound: &Sound) -> Self {
        Self::new(sound)
    }
}

impl From<&Cue> for Cue {
    fn from(cue: &Cue) -> Self {
        cue.clone()
    }
}
