//! Convolution with measured responses.

mod engine;
mod plan;
mod response;
mod spectra;

pub use response::Response;

use super::param::builders;
use super::parts::{Metronome, SmoothGain};
use super::{Block, Effect, EffectParam, ParamSpec};
use crate::Seconds;
use crate::audio::Format;
use crate::audio::mixer::format::MAX_CHANNELS;
use crate::simd::Level;
use engine::Engine;
use plan::TICK;

const SHARE_NAMES: [&str; 8] =
    ["share_0", "share_1", "share_2", "share_3", "share_4", "share_5", "share_6", "share_7"];

/// Plays a bus through a measured [`Response`], with no added delay and about the same cost in each
/// callback. It is all wet, for a send, and the response is not normalised.
///
/// ```no_run
/// use foley::audio::effect::{Convolver, Response};
/// # use foley::audio::{Audio, AudioConfig, Sound};
/// # let mut audio = Audio::new(AudioConfig::default())?;
/// # let bus = audio.master();
/// let hall = Response::new(&Sound::load("hall.wav")?)?;
/// let cave = Response::new(&Sound::load("cave.wav")?)?;
/// let effect = audio.add_effect(bus, Convolver::new(&hall).or(&cave).wet(0.2))?;
///
/// // From the hall to the cave, over two seconds:
/// audio.fade_param(effect, Convolver::share(0), 0.0, 2.0);
/// audio.fade_param(effect, Convolver::share(1), 1.0, 2.0);
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Convolver {
    initial: [f32; 2],
    responses: Vec<Response>,
    /// For each response, with the gain of its input.
    engines: Vec<(Engine, SmoothGain)>,
    gains: [SmoothGain; 2],
    metronome: Metronome,
}

impl Convolver {
    /// The gain of what the responses give, 0 to 4. The default is 1.
    pub const WET: EffectParam = EffectParam::new(0);
    /// The gain of the input, 0 to 1. The default is 0.
    pub const DRY: EffectParam = EffectParam::new(1);

    /// How much of the input goes into one of the responses, 0 to 1. The first starts at 1, and the
    /// rest at 0. What has gone in rings on, and after that a response at 0 costs nothing.
    pub const fn share(response: usize) -> EffectParam {
        EffectParam::new(response.saturating_add(2))
    }

    /// A convolver with one response.
    pub fn new(response: &Response) -> Self {
        Self {
            initial: [1.0, 0.0],
            responses: vec![response.clone()],
            engines: Vec::new(),
            gains: Default::default(),
            metronome: Metronome::default(),
        }
    }

    /// Adds a response to [fade to](Self::share). There can be eight in all.
    pub fn or(mut self, response: &Response) -> Self {
        self.responses.push(response.clone());
        self
    }

    builders! {
        wet(gain: f32) => WET,
        dry(gain: f32) => DRY,
    }
}

impl Effect for Convolver {
    fn params(&self) -> Vec<ParamSpec> {
        let [wet, dry] = self.initial;
        let mut params =
            vec![ParamSpec::new("wet", wet, 0.0..=4.0), ParamSpec::new("dry", dry, 0.0..=1.0)];
        let shares = SHARE_NAMES.iter().zip(0..self.responses.len());
        params.extend(shares.map(|(name, at)| ParamSpec::new(name, f32::from(at == 0), 0.0..=1.0)));
        // A value out of range is how an effect has itself refused.
        let (count, most) = (self.responses.len() as f32, SHARE_NAMES.len() as f32);
        params.extend((count > most).then(|| ParamSpec::new("responses", count, 1.0..=most)));
        params
    }

    fn prepare(&mut self, format: Format) {
        let engine = |response: &Response| Engine::new(response.plan(format), Level::best());
        self.engines = self.responses.iter().map(|it| (engine(it), Default::default())).collect();
    }

    fn process(&mut self, block: &mut Block<'_>) {
        let (mut wets, mut gains) = ([[0.0; TICK]; MAX_CHANNELS], [[0.0; TICK]; 2]);
        for (run, _) in self.metronome.cut(block.frames(), TICK) {
            let (len, wets) = (run.len(), &mut wets[..block.channels()]);
            let frames = block.frames.start + run.start..block.frames.start + run.end;
            wets.fill([0.0; TICK]);
            for (at, (engine, share)) in self.engines.iter_mut().enumerate() {
                share.fill(block.param(Self::share(at)), &mut gains[0][..len]);
                engine.run(block.channels, frames.start, &gains[0][..len], wets);
            }
            self.gains[0].fill(block.param(Self::WET), &mut gains[0][..len]);
            self.gains[1].fill(block.param(Self::DRY), &mut gains[1][..len]);
            for (channel, wet) in block.channels.iter_mut().zip(&*wets) {
                let gains = gains[0].iter().zip(&gains[1]);
                for ((sample, wet), gains) in channel[frames.clone()].iter_mut().zip(wet).zip(gains)
                {
                    *sample = wet * gains.0 + *sample * gains.1;
                }
            }
        }
    }

    fn reset(&mut self) {
        for (engine, share) in &mut self.engines {
            engine.reset();
            *share = SmoothGain::default();
        }
        (self.gains, self.metronome) = Default::default();
    }

    fn tail(&self) -> Seconds {
        self.responses.iter().map(Response::duration).fold(Seconds::from_millis(1), Seconds::max)
    }
}
