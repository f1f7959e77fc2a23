//! Effects that turn a bus down by how loud something is.

use super::param::builders;
use super::parts::{Metronome, approach, flush};
use super::{Block, Effect, EffectParam, ParamSpec};
use crate::audio::{Format, gain_from_db};

/// Measures a peak for a third of a millisecond, then glides the gain to what that calls for.
/// All channels get one gain, so that nothing moves sideways.
#[derive(Clone, Copy, Debug, Default)]
struct Rider {
    period: usize,
    periods_per_second: f32,
    metronome: Metronome,
    peak: f32,
    /// The gain at the end of this period.
    goal: Option<f32>,
    slope: f32,
    frames_left: usize,
}

impl Rider {
    fn new(format: Format) -> Self {
        let period = (format.rate_hz() as usize / 3_000).max(1);
        let periods_per_second = format.rate_hz() as f32 / period as f32;
        Self { period, periods_per_second, ..Self::default() }
    }

    fn reset(&mut self) {
        let Self { period, periods_per_second, .. } = *self;
        *self = Self { period, periods_per_second, ..Self::default() };
    }

    fn approach(&self, seconds: f32) -> f32 {
        approach(seconds * self.periods_per_second)
    }

    /// `decide` turns a peak level into a gain, both in decibels.
    fn ride(&mut self, block: &mut Block<'_>, mut decide: impl FnMut(f32) -> f32) {
        for (run, begins) in self.metronome.cut(block.frames(), self.period) {
            if begins {
                let level_db = 20.0 * std::mem::take(&mut self.peak).clamp(1e-9, 1e9).log10();
                let goal = gain_from_db(decide(level_db));
                self.slope = (goal - self.goal.replace(goal).unwrap_or(goal)) / self.period as f32;
                self.frames_left = self.period;
            }
            let goal = self.goal.unwrap_or(1.0);
            for channel in 0..block.channels() {
                let key = &block.side_chain(channel).unwrap_or(block.channel(channel))[run.clone()];
                self.peak = key.iter().fold(self.peak, |peak, sample| peak.max(sample.abs()));
                for (sample, done) in block.channel_mut(channel)[run.clone()].iter_mut().zip(1..) {
                    *sample *= goal - self.slope * (self.frames_left as i32 - done) as f32;
                }
            }
            self.frames_left -= run.len();
        }
    }
}

/// Turns down what is louder than a threshold. It follows the peaks of its own bus, or of its
/// [side chain](crate::audio::Audio::set_side_chain) if it has one, and adds no delay.
///
/// ```
/// use foley::audio::effect::Compressor;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// audio.add_effect(audio.master(), Compressor::new(-14.0, 3.0).attack(0.005).makeup_db(2.0))?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Compressor {
    initial: [f32; 6],
    rider: Rider,
    /// Rises at once and falls at the release, so that it bridges the troughs of a wave.
    held_db: f32,
    reduction_db: f32,
}

impl Compressor {
    /// The peak level above which it acts, -80 to 24 dB.
    pub const THRESHOLD_DB: EffectParam = EffectParam::new(0);
    /// How many decibels past the threshold come out as one, 1 to 100.
    pub const RATIO: EffectParam = EffectParam::new(1);
    /// The width of the bend around the threshold, 0 to 24 dB. The default is 6.
    pub const KNEE_DB: EffectParam = EffectParam::new(2);
    /// The time to make 63% of a reduction, 0 to 1 s. The default is 0.01.
    pub const ATTACK: EffectParam = EffectParam::new(3);
    /// The time to undo 63% of a reduction, 0.001 to 10 s. The default is 0.15.
    pub const RELEASE: EffectParam = EffectParam::new(4);
    /// A gain that is added afterwards, -24 to 24 dB. The default is 0.
    pub const MAKEUP_DB: EffectParam = EffectParam::new(5);

    /// A compressor with a [threshold](Self::THRESHOLD_DB) and a [ratio](Self::RATIO).
    pub fn new(threshold_db: f32, ratio: f32) -> Self {
        let initial = [threshold_db, ratio, 6.0, 0.01, 0.15, 0.0];
        Self { initial, rider: Rider::default(), held_db: 0.0, reduction_db: 0.0 }
    }

    builders! {
        knee_db(decibels: f32) => KNEE_DB,
        attack(time: Seconds) => ATTACK,
        release(time: Seconds) => RELEASE,
        makeup_db(decibels: f32) => MAKEUP_DB,
    }
}

impl Effect for Compressor {
    fn params(&self) -> Vec<ParamSpec> {
        let [threshold, ratio, knee, attack, release, makeup] = self.initial;
        vec![
            ParamSpec::new("threshold_db", threshold, -80.0..=24.0),
            ParamSpec::new("ratio", ratio, 1.0..=100.0).logarithmic(),
            ParamSpec::new("knee_db", knee, 0.0..=24.0),
            ParamSpec::new("attack", attack, 0.0..=1.0),
            ParamSpec::new("release", release, 0.001..=10.0),
            ParamSpec::new("makeup_db", makeup, -24.0..=24.0),
        ]
    }

    fn prepare(&mut self, format: Format) {
        self.rider = Rider::new(format);
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let [threshold, ratio, knee, makeup] =
            [Self::THRESHOLD_DB, Self::RATIO, Self::KNEE_DB, Self::MAKEUP_DB]
                .map(|param| block.param(param));
        let [attack, release] =
            [Self::ATTACK, Self::RELEASE].map(|param| self.rider.approach(block.param(param)));
        self.rider.ride(block, |level_db| {
            let excess = match level_db - threshold {
                over if over <= -knee / 2.0 => 0.0,
                over if over >= knee / 2.0 => over,
                over => (over + knee / 2.0).powi(2) / (2.0 * knee),
            };
            let wanted = excess * (1.0 - 1.0 / ratio);
            self.held_db = flush(wanted.max(self.held_db + (wanted - self.held_db) * release));
            self.reduction_db =
                flush(self.reduction_db + (self.held_db - self.reduction_db) * attack);
            makeup - self.reduction_db
        });
    }

    fn reset(&mut self) {
        self.rider.reset();
        (self.held_db, self.reduction_db) = (0.0, 0.0);
    }
}

/// Turns its bus down by a set amount while another bus sounds, as music under speech. It does
/// nothing until it has a [side chain](crate::audio::Audio::set_side_chain).
///
/// ```
/// use foley::audio::effect::Ducker;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let (music, speech) = (audio.add_bus(audio.master())?, audio.add_bus(audio.master())?);
/// let ducker = audio.add_effect(music, Ducker::new(12.0))?;
/// audio.set_side_chain(ducker, speech)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ducker {
    initial: [f32; 5],
    rider: Rider,
    /// For how many more of the rider's periods it stays down.
    held_for: u32,
    reduction_db: f32,
}

impl Ducker {
    /// How far it turns the bus down, 0 to 80 dB.
    pub const DEPTH_DB: EffectParam = EffectParam::new(0);
    /// The side chain's peak level above which it acts, -80 to 0 dB. The default is -45.
    pub const THRESHOLD_DB: EffectParam = EffectParam::new(1);
    /// The time to go 63% of the way down, 0 to 10 s. The default is 0.03.
    pub const ATTACK: EffectParam = EffectParam::new(2);
    /// How long it stays down in a pause between words, 0 to 10 s. The default is 0.25.
    pub const HOLD: EffectParam = EffectParam::new(3);
    /// The time to come 63% of the way back, 0.001 to 10 s. The default is 0.4.
    pub const RELEASE: EffectParam = EffectParam::new(4);

    /// A ducker with a [depth](Self::DEPTH_DB).
    pub fn new(depth_db: f32) -> Self {
        let initial = [depth_db, -45.0, 0.03, 0.25, 0.4];
        Self { initial, rider: Rider::default(), held_for: 0, reduction_db: 0.0 }
    }

    builders! {
        threshold_db(decibels: f32) => THRESHOLD_DB,
        attack(time: Seconds) => ATTACK,
        hold(time: Seconds) => HOLD,
        release(time: Seconds) => RELEASE,
    }
}

impl Effect for Ducker {
    fn params(&self) -> Vec<ParamSpec> {
        let [depth, threshold, attack, hold, release] = self.initial;
        vec![
            ParamSpec::new("depth_db", depth, 0.0..=80.0),
            ParamSpec::new("threshold_db", threshold, -80.0..=0.0),
            ParamSpec::new("attack", attack, 0.0..=10.0),
            ParamSpec::new("hold", hold, 0.0..=10.0),
            ParamSpec::new("release", release, 0.001..=10.0),
        ]
    }

    fn prepare(&mut self, format: Format) {
        self.rider = Rider::new(format);
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let [depth, threshold] = [Self::DEPTH_DB, Self::THRESHOLD_DB].map(|it| block.param(it));
        let [attack, release] =
            [Self::ATTACK, Self::RELEASE].map(|param| self.rider.approach(block.param(param)));
        let hold = (block.param(Self::HOLD) * self.rider.periods_per_second) as u32;
        let keyed = block.side_chain(0).is_some();
        self.rider.ride(block, |level_db| {
            let sounding = keyed && level_db > threshold;
            self.held_for = if sounding { hold + 1 } else { self.held_for.saturating_sub(1) };
            let (wanted, speed) = if self.held_for > 0 { (depth, attack) } else { (0.0, release) };
            self.reduction_db = flush(self.reduction_db + (wanted - self.reduction_db) * speed);
            -self.reduction_db
        });
    }

    fn reset(&mut self) {
        self.rider.reset();
        (self.held_for, self.reduction_db) = (0, 0.0);
    }
}
