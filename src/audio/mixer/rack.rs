//! Runs one effect: glides its parameters, fades it in and out, and contains its faults.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::format::{Channel, Window};
use super::kernels::measure;
use super::ramp::Ramp;
use crate::audio::effect::{Block, Effect, ParamSpec};
use crate::exclusive::Exclusive;
use crate::simd::{Level, dispatch};

/// A gliding parameter takes a new value this often.
const GLIDE_FRAMES: i64 = 16;

pub(crate) struct Rack {
    effect: Exclusive<Box<dyn Effect>>,
    specs: Box<[ParamSpec]>,
    /// On the scales that they glide along.
    pub params: Box<[Ramp]>,
    values: Box<[f32]>,
    /// 1 where the effect is heard and 0 where it is bypassed.
    pub presence: Ramp,
    pub side_chain: Option<usize>,
    pub tail_frames: i64,
    /// How long it has worked while the mixer was tapped.
    pub nanos: Arc<AtomicU64>,
    broken: bool,
}

/// What a rack needs besides its bus.
pub(crate) struct RackContext<'a> {
    pub level: Level,
    pub rate_hz: u32,
    pub window: &'a Window,
    pub side_chain: Option<&'a [Channel]>,
    /// Room for a copy of the input.
    pub dry: &'a mut [Channel],
}

impl Rack {
    pub fn new(effect: Box<dyn Effect>, specs: &[ParamSpec], encoded: &[f32]) -> Self {
        Self {
            effect: Exclusive::new(effect),
            specs: specs.into(),
            params: encoded.iter().map(|&value| Ramp::steady(value)).collect(),
            values: encoded.into(),
            presence: Ramp::steady(1.0),
            side_chain: None,
            tail_frames: 0,
            nanos: Arc::default(),
            broken: false,
        }
    }

    /// Returns false if the effect panicked or made something that is not a number.
    pub fn process(&mut self, channels: &mut [Channel], context: RackContext<'_>) -> bool {
        let RackContext { level, rate_hz, window, side_chain, dry } = context;
        let fading = self.presence.moves_in(&window.block);
        if self.broken || !fading && self.presence.at(window.start) == 0.0 {
            return true;
        }
        if fading {
            dry.clone_from_slice(channels);
        }
        self.guarded(|rack| {
            rack.run(channels, side_chain, window);
            rack.tail_frames = rack.effect.get().tail().to_frames(rate_hz).clamp(0, 1 << 40);
        });
        let finite = |channel: &Channel| {
            dispatch!(level, simd => measure(simd, &channel[..window.len])).1.is_finite()
        };
        if self.broken || !channels.iter().all(finite) {
            channels.fill(Channel::SILENT);
            self.reset();
            return false;
        }
        for (wet, dry) in channels.iter_mut().zip(dry).filter(|_| fading) {
            for ((wet, dry), frame) in wet.iter_mut().zip(&dry[..window.len]).zip(window.start..) {
                *wet = dry + (*wet - dry) * self.presence.at(frame);
            }
        }
        true
    }

    pub fn reset(&mut self) {
        self.guarded(|rack| rack.effect.get().reset());
    }

    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        self.broken = self.broken || catch_unwind(AssertUnwindSafe(|| work(self))).is_err();
    }

    fn run(&mut self, channels: &mut [Channel], side_chain: Option<&[Channel]>, window: &Window) {
        let gliding = self.params.iter().any(|param| param.moves_in(&window.block));
        let mut start = window.start;
        while start < window.end() {
            let step_start = start - (start - window.block.start) % GLIDE_FRAMES;
            let end =
                if gliding { window.end().min(step_start + GLIDE_FRAMES) } else { window.end() };
            for ((value, ramp), spec) in self.values.iter_mut().zip(&self.params).zip(&self.specs) {
                *value = spec.decode(ramp.at(step_start));
            }
            let frames = (start - window.start) as usize..(end - window.start) as usize;
            self.effect.get().process(&mut Block {
                channels,
                side_chain,
                frames,
                params: &self.values,
            });
            start = end;
        }
    }
}
