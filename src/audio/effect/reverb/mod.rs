//! The reverb: pre-delay, then diffusion, then a feedback delay network.

mod network;

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use super::param::builders;
use super::parts::{Line, Metronome, SmoothGain, TAIL_DB, Tap};
use super::{Block, Effect, EffectParam, ParamSpec};
use crate::Seconds;
use crate::audio::Format;
use crate::audio::mixer::format::{Channel, MAX_CHANNELS};
use crate::audio::mixer::speakers::{is_lfe, side_of};
use crate::simd::{Level, dispatch};
use network::{LINES, Network, PERIOD, Row};

const MAX_PRE_DELAY_SECONDS: f32 = 0.25;
/// The all-pass filters that smear the left and the right input, in milliseconds.
const DIFFUSER_MILLIS: [[f32; 5]; 2] =
    [[1.31, 3.07, 4.73, 8.29, 12.71], [1.57, 2.69, 5.23, 7.61, 13.37]];

#[derive(Clone, Debug)]
struct Diffuser {
    line: Line,
    frames: usize,
    gain: f32,
}

/// One side's way into the network.
#[derive(Clone, Debug)]
struct Inlet {
    pre_delay: Line,
    tap: Tap,
    diffusers: [Diffuser; 5],
}

impl Inlet {
    /// Delays and smears no more samples than the shortest diffuser holds.
    #[inline(always)]
    fn run(&mut self, samples: &mut [f32], pre_delay: usize, rate_hz: f32) {
        if self.tap.rests_at(pre_delay + 1) {
            self.pre_delay.write(samples);
            self.pre_delay.read(pre_delay + samples.len(), samples);
        } else {
            for sample in &mut *samples {
                self.pre_delay.push(*sample);
                *sample = self.tap.read(&self.pre_delay, pre_delay + 1, rate_hz);
            }
        }
        let held = &mut [0.0; PERIOD][..samples.len()];
        for Diffuser { line, frames, gain } in &mut self.diffusers {
            line.read(*frames, held);
            for (sample, held) in samples.iter_mut().zip(&mut *held) {
                let new = *sample + *held * *gain;
                (*sample, *held) = (*held - new * *gain, new);
            }
            line.write(held);
        }
    }
}

/// How one of the bus's channels takes part.
#[derive(Clone, Copy, Debug, Default)]
struct Wiring {
    to_inlets: [f32; 2],
    from_network: f32,
}

/// The sound of a room. It is all wet, for a send, until it is given some [`DRY`](Self::DRY).
///
/// Every speaker but the LFE gets a tail of its own, unlike the others'. Before damping, the tails
/// together have about the power of the input, whatever the decay time.
///
/// ```
/// use foley::audio::effect::Reverb;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let (world, hall) = (audio.add_bus(audio.master())?, audio.add_bus(audio.master())?);
/// audio.add_effect(hall, Reverb::new(1.8).pre_delay(0.02))?;
/// audio.add_send(world, hall, 0.3)?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reverb {
    initial: [f32; 6],
    size: f32,
    rate_hz: f32,
    level: Level,
    /// The most frames that can be run at once: no delay is shorter.
    longest_run: usize,
    wiring: [Wiring; MAX_CHANNELS],
    inlets: Vec<Inlet>,
    network: Option<Box<Network>>,
    metronome: Metronome,
    /// The decay, damping and diffusion that the filters are set for.
    tuning: Option<[f32; 3]>,
    gains: [SmoothGain; 2],
    /// The longest since the last reset, which the tail must allow for.
    longest_decay: f32,
}

impl Reverb {
    /// The time for low and middle frequencies to fall by 60 dB, 0.1 to 30 s.
    pub const DECAY: EffectParam = EffectParam::new(0);
    /// How much sooner the highs die, 0 to 0.9: 5 kHz lasts `1 - damping` of the decay time. The
    /// default is 0.5.
    pub const DAMPING: EffectParam = EffectParam::new(1);
    /// A wait that is added before the first reflection, 0 to 0.25 s. The default is 0.
    pub const PRE_DELAY: EffectParam = EffectParam::new(2);
    /// From 0, where the first reflections are distinct, to the default of 1, where they blur.
    pub const DIFFUSION: EffectParam = EffectParam::new(3);
    /// The gain of the reverberation, 0 to 4. The default is 1.
    pub const WET: EffectParam = EffectParam::new(4);
    /// The gain of the input, 0 to 1. The default is 0.
    pub const DRY: EffectParam = EffectParam::new(5);

    /// A reverb with a [decay time](Self::DECAY).
    pub fn new(decay: impl Into<Seconds>) -> Self {
        Self {
            initial: [decay.into().as_f32(), 0.5, 0.0, 1.0, 1.0, 0.0],
            size: 1.0,
            rate_hz: 0.0,
            level: Level::best(),
            longest_run: 1,
            wiring: Default::default(),
            inlets: Vec::new(),
            network: None,
            metronome: Metronome::default(),
            tuning: None,
            gains: Default::default(),
            longest_decay: 0.0,
        }
    }

    /// Scales the time between reflections, and is held between 0.25, a small room, and 2, a
    /// cathedral. At the default of 1, the first comes after 17 ms. It cannot change later.
    pub fn size(self, size: f32) -> Self {
        Self { size: if size.is_nan() { 1.0 } else { size.clamp(0.25, 2.0) }, ..self }
    }

    builders! {
        damping(amount: f32) => DAMPING,
        pre_delay(time: Seconds) => PRE_DELAY,
        diffusion(amount: f32) => DIFFUSION,
        wet(gain: f32) => WET,
        dry(gain: f32) => DRY,
    }
}

impl Reverb {
    fn tune(&mut self, [decay, damping, diffusion]: [f32; 3]) {
        self.network.iter_mut().for_each(|network| network.tune(decay, damping));
        self.longest_decay = self.longest_decay.max(decay);
        for diffuser in self.inlets.iter_mut().flat_map(|inlet| &mut inlet.diffusers) {
            // A diffuser must die away well before the room does.
            let most = 1e-7_f32.powf(diffuser.frames as f32 / (decay * self.rate_hz));
            diffuser.gain = (0.65 * diffusion).min(most);
        }
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        channels: &mut [Channel],
        (first, len): (usize, usize),
        (pre_delay, wet, dry): (usize, f32, f32),
        tails: &mut [Row; LINES],
    ) {
        let Some(network) = &mut self.network else { return };
        let mut sides = [[0.0; PERIOD]; 2];
        for (side, (sum, inlet)) in sides.iter_mut().zip(&mut self.inlets).enumerate() {
            for (channel, wiring) in channels.iter().zip(&self.wiring) {
                for (sum, sample) in sum.iter_mut().zip(&channel[first..first + len]) {
                    *sum += sample * wiring.to_inlets[side];
                }
            }
            inlet.run(&mut sum[..len], pre_delay, self.rate_hz);
        }
        network.run(simd, &sides, len, tails);
        let [mut wets, mut drys] = [[0.0; PERIOD]; 2];
        self.gains[0].fill(wet, &mut wets[..len]);
        self.gains[1].fill(dry, &mut drys[..len]);
        for ((channel, wiring), tail) in channels.iter_mut().zip(&self.wiring).zip(&tails[1..]) {
            for (frame, sample) in channel[first..first + len].iter_mut().enumerate() {
                *sample = *sample * drys[frame] + tail[frame] * wiring.from_network * wets[frame];
            }
        }
    }
}

#[simd]
fn process<S: Simd>(simd: S, reverb: &mut Reverb, block: &mut Block<'_>) {
    let tuning = [Reverb::DECAY, Reverb::DAMPING, Reverb::DIFFUSION].map(|it| block.param(it));
    let pre_delay = (block.param(Reverb::PRE_DELAY) * reverb.rate_hz).round() as usize;
    let settings = (pre_delay, block.param(Reverb::WET), block.param(Reverb::DRY));
    let mut tails = [[0.0; PERIOD]; LINES];
    for (run, begins) in reverb.metronome.cut(block.frames(), PERIOD) {
        if begins && reverb.tuning.replace(tuning) != Some(tuning) {
            reverb.tune(tuning);
        }
        if let Some(network) = reverb.network.as_mut().filter(|_| begins) {
            network.begin_period();
        }
        for start in run.clone().step_by(reverb.longest_run) {
            let first = block.frames.start + start;
            // A length that is known when it is compiled spares every loop its ragged end.
            match (run.end - start).min(reverb.longest_run).min(PERIOD) {
                PERIOD => reverb.run(simd, block.channels, (first, PERIOD), settings, &mut tails),
                len => reverb.run(simd, block.channels, (first, len), settings, &mut tails),
            }
        }
    }
}

impl Effect for Reverb {
    fn params(&self) -> Vec<ParamSpec> {
        let [decay, damping, pre_delay, diffusion, wet, dry] = self.initial;
        vec![
            ParamSpec::new("decay", decay, 0.1..=30.0).logarithmic(),
            ParamSpec::new("damping", damping, 0.0..=0.9),
            ParamSpec::new("pre_delay", pre_delay, 0.0..=MAX_PRE_DELAY_SECONDS),
            ParamSpec::new("diffusion", diffusion, 0.0..=1.0),
            ParamSpec::new("wet", wet, 0.0..=4.0),
            ParamSpec::new("dry", dry, 0.0..=1.0),
        ]
    }

    fn prepare(&mut self, format: Format) {
        let (rate_hz, channels) = (format.rate_hz() as f32, format.channels());
        let diffuser = |millis: f32| {
            let frames = (millis * 0.001 * self.size.sqrt() * rate_hz) as usize | 1;
            Diffuser { line: Line::new(frames), frames, gain: 0.0 }
        };
        let inlet = |millis: [f32; 5]| Inlet {
            pre_delay: Line::new((MAX_PRE_DELAY_SECONDS * rate_hz) as usize + 2 + PERIOD),
            tap: Tap::default(),
            diffusers: millis.map(diffuser),
        };
        self.inlets = DIFFUSER_MILLIS.map(inlet).into();
        let network = self.network.insert(Box::new(Network::new(rate_hz, self.size)));
        let diffusers = self.inlets.iter().flat_map(|inlet| &inlet.diffusers);
        self.longest_run = diffusers.map(|it| it.frames).fold(network.longest_run(), usize::min);
        self.rate_hz = rate_hz;
        let speakers = || (0..channels).filter(|&channel| !is_lfe(channel, channels));
        for channel in speakers() {
            let to_inlets = match side_of(channel, channels) {
                ..0.0 => [1.0, 0.0],
                0.0 => [FRAC_1_SQRT_2; 2],
                _ => [0.0, 1.0],
            };
            let from_network = (speakers().count() as f32).sqrt().recip();
            self.wiring[channel] = Wiring { to_inlets, from_network };
        }
    }

    fn process(&mut self, block: &mut Block<'_>) {
        dispatch!(self.level, simd => process(simd, self, block));
    }

    fn reset(&mut self) {
        for inlet in &mut self.inlets {
            inlet.pre_delay.clear();
            inlet.tap = Tap::default();
            inlet.diffusers.iter_mut().for_each(|diffuser| diffuser.line.clear());
        }
        self.network.iter_mut().for_each(|network| network.clear());
        (self.metronome, self.tuning, self.gains, self.longest_decay) = Default::default();
    }

    fn tail(&self) -> Seconds {
        (self.longest_decay * TAIL_DB / 60.0 + MAX_PRE_DELAY_SECONDS + 0.15 * self.size).into()
    }
}
