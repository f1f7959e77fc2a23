//! Echoes.

use std::f32::consts::TAU;

use super::param::builders;
use super::parts::{Line, SmoothGain, TAIL_DB, Tap, approach, flush};
use super::{Block, Effect, EffectParam, ParamSpec};
use crate::Seconds;
use crate::audio::Format;

const LONGEST_SECONDS: f32 = 10.0;
const UNDAMPED_HZ: f32 = 24_000.0;

#[derive(Clone, Debug, Default)]
struct Echo {
    line: Line,
    tap: Tap,
    damped: f32,
    gains: [SmoothGain; 3],
}

/// Repeats each channel after a time. A change of time cross-fades, and does not bend the pitch.
///
/// ```
/// use foley::audio::effect::Delay;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// audio.add_effect(audio.master(), Delay::new(0.35).feedback(0.4).dry(1.0).wet(0.3))?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Delay {
    initial: [f32; 5],
    max_seconds: f32,
    rate_hz: f32,
    echoes: Vec<Echo>,
    /// The greatest since the last reset, which the tail must allow for.
    longest_seconds: f32,
    most_feedback: f32,
}

impl Delay {
    /// The time between repeats, from 0.001 s to [`max_time`](Self::max_time).
    pub const TIME: EffectParam = EffectParam::new(0);
    /// Each repeat's gain over the one before, 0 to 0.99. The default is 0.35.
    pub const FEEDBACK: EffectParam = EffectParam::new(1);
    /// The cutoff of a gentle low-pass that dulls each repeat more, 100 to 24,000 Hz. The default
    /// is 24,000, which turns it off.
    pub const DAMPING_HZ: EffectParam = EffectParam::new(2);
    /// The gain of the first repeat, 0 to 4. The default is 0.5.
    pub const WET: EffectParam = EffectParam::new(3);
    /// The gain of the input, 0 to 1. The default is 1. On a send, make it 0.
    pub const DRY: EffectParam = EffectParam::new(4);

    /// A delay of up to 10 s.
    pub fn new(time: impl Into<Seconds>) -> Self {
        let time = time.into().as_f32();
        Self {
            initial: [time, 0.35, UNDAMPED_HZ, 0.5, 1.0],
            max_seconds: time.clamp(1.0, LONGEST_SECONDS),
            rate_hz: 0.0,
            echoes: Vec::new(),
            longest_seconds: 0.0,
            most_feedback: 0.0,
        }
    }

    /// The longest time to keep memory for, which is held to at most 10 s. The default is the
    /// starting time or 1 s, whichever is longer.
    pub fn max_time(self, time: impl Into<Seconds>) -> Self {
        Self { max_seconds: time.into().as_f32().clamp(0.001, LONGEST_SECONDS), ..self }
    }

    builders! {
        feedback(gain: f32) => FEEDBACK,
        damping_hz(hz: f32) => DAMPING_HZ,
        wet(gain: f32) => WET,
        dry(gain: f32) => DRY,
    }

    fn frames(&self, seconds: f32) -> usize {
        ((seconds * self.rate_hz).round() as usize).max(1)
    }
}

impl Effect for Delay {
    fn params(&self) -> Vec<ParamSpec> {
        let [time, feedback, damping, wet, dry] = self.initial;
        vec![
            ParamSpec::new("time", time, 0.001..=self.max_seconds),
            ParamSpec::new("feedback", feedback, 0.0..=0.99),
            ParamSpec::new("damping_hz", damping, 100.0..=UNDAMPED_HZ).logarithmic(),
            ParamSpec::new("wet", wet, 0.0..=4.0),
            ParamSpec::new("dry", dry, 0.0..=1.0),
        ]
    }

    fn prepare(&mut self, format: Format) {
        self.rate_hz = format.rate_hz() as f32;
        let echo = Echo { line: Line::new(self.frames(self.max_seconds)), ..Echo::default() };
        self.echoes = vec![echo; format.channels()];
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let [time, feedback, damping_hz, wet, dry] =
            [Self::TIME, Self::FEEDBACK, Self::DAMPING_HZ, Self::WET, Self::DRY]
                .map(|param| block.param(param));
        self.longest_seconds = self.longest_seconds.max(time);
        self.most_feedback = self.most_feedback.max(feedback);
        let delay = self.frames(time);
        let pass = match damping_hz < 0.999 * UNDAMPED_HZ {
            true => approach(self.rate_hz / (TAU * damping_hz)),
            false => 1.0,
        };
        for (samples, echo) in block.channels_mut().zip(&mut self.echoes) {
            let Echo { line, tap, damped, gains: [feedback_gain, wet_gain, dry_gain] } = echo;
            for sample in samples {
                *damped =
                    flush(*damped * (1.0 - pass) + tap.read(line, delay, self.rate_hz) * pass);
                line.push(*sample + *damped * feedback_gain.next(feedback));
                *sample = *sample * dry_gain.next(dry) + *damped * wet_gain.next(wet);
            }
        }
    }

    fn reset(&mut self) {
        for echo in &mut self.echoes {
            echo.line.clear();
            *echo = Echo { line: std::mem::take(&mut echo.line), ..Echo::default() };
        }
        (self.longest_seconds, self.most_feedback) = (0.0, 0.0);
    }

    fn tail(&self) -> Seconds {
        // A steady tone builds up in the loop, and has that much further to fall.
        let fall_db = TAIL_DB - 20.0 * (1.0 - self.most_feedback).log10();
        let repeats = 1.0 + (fall_db / (-20.0 * self.most_feedback.log10())).ceil();
        // The damping holds each repeat back a little, and rings on after the last.
        (repeats * (self.longest_seconds + 0.002) + 0.02).into()
    }
}
