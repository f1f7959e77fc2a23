//! What is being inspected: an engine, or either half alone.

use crate::Engine;
use crate::animation::Animation;
use crate::audio::Audio;

pub(super) enum Host<'a> {
    Engine(&'a mut Engine),
    Audio(&'a mut Audio),
    Animation(&'a mut Animation),
}

impl Host<'_> {
    pub fn engine(&mut self) -> Option<&mut Engine> {
        let Self::Engine(engine) = self else { return None };
        Some(engine)
    }

    pub fn audio(&mut self) -> Option<&mut Audio> {
        match self {
            Self::Engine(engine) => Some(engine.audio_mut()),
            Self::Audio(audio) => Some(audio),
            Self::Animation(_) => None,
        }
    }

    pub fn animation(&mut self) -> Option<&mut Animation> {
        match self {
            Self::Engine(engine) => Some(engine.animation_mut()),
            Self::Animation(animation) => Some(animation),
            Self::Audio(_) => None,
        }
    }

    /// Where the game has got to, in seconds: on the audio clock, if there is one.
    pub fn time(&mut self) -> f64 {
        let heard = self.audio().map(|audio| audio.audio_time(audio.game_time()).elapsed());
        heard.or_else(|| Some(self.animation()?.time().elapsed())).unwrap_or_default().as_f64()
    }
}
