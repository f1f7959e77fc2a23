//! `foley play --impulse`

use std::path::PathBuf;

use foley::audio::effect::{Convolver, Response};
use foley::audio::{Ambisonics, Audio, Sound};
use foley::{Result, Seconds};

use crate::terminal;

#[derive(clap::Args)]
pub struct Impulse {
    /// Play through this measured response: all wet, not normalised, to the end of its tail.
    #[arg(long = "impulse", id = "impulse", value_name = "FILE", conflicts_with = "event")]
    pub file: Option<PathBuf>,
    /// Take its four channels as first-order ambisonics [default: true stereo, unless it says].
    #[arg(long, value_name = "KIND", requires = "impulse")]
    impulse_ambisonics: Option<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Ambix,
    Fuma,
}

/// What a sound is played through, if anything.
#[derive(Default)]
pub struct Through {
    response: Option<Response>,
    pub least_channels: usize,
}

impl Impulse {
    pub fn load(&self) -> Result<Through> {
        let Some(path) = &self.file else { return Ok(Through::default()) };
        let options = self.impulse_ambisonics.into_iter().fold(Sound::options(), |it, kind| {
            it.ambisonics(match kind {
                Kind::Ambix => Ambisonics::AmbiX,
                Kind::Fuma => Ambisonics::FuMa,
            })
        });
        let sound = options.load(path)?;
        terminal::warn(path, &sound.warnings());
        Ok(Through {
            response: Some(Response::new(&sound)?),
            least_channels: sound.channels().min(2),
        })
    }
}

impl Through {
    pub fn add_to(&self, audio: &mut Audio) -> Result<()> {
        let add = |response| audio.add_effect(audio.master(), Convolver::new(response)).map(drop);
        self.response.iter().try_for_each(add)
    }

    /// How many frames it rings on for after a sound's last.
    pub fn tail_frames(&self, rate_hz: u32) -> u64 {
        let length = self.response.as_ref().map_or(Seconds::ZERO, Response::duration);
        ((length.as_f64() * f64::from(rate_hz) - 1e-3).ceil() as u64).saturating_sub(1)
    }
}
