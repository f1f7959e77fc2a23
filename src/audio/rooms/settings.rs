//! How much acoustics may cost, and where reverbs go.

use super::room::RoomReverb;
use crate::Result;
use crate::audio::BusId;
use crate::error::error;

pub(crate) const MAX_REVERBS: usize = 8;
pub(crate) const MAX_REFLECTED: usize = 8;

/// Settings for all rooms and geometry. See [`Audio::set_acoustics`](crate::audio::Audio::set_acoustics).
///
/// ```
/// use foley::audio::rooms::Acoustics;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// let reverbs = audio.add_bus(audio.master())?;
/// audio.set_acoustics(Acoustics::default().bus(reverbs).reverbs(2))?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Acoustics {
    pub(crate) bus: Option<BusId>,
    pub(crate) outdoors: RoomReverb,
    pub(crate) reverbs: usize,
    pub(crate) reflected: usize,
    pub(crate) budget: usize,
    pub(crate) game_rays: bool,
}

impl Default for Acoustics {
    fn default() -> Self {
        let outdoors = RoomReverb::NONE;
        Self { bus: None, outdoors, reverbs: 4, reflected: 4, budget: 128, game_rays: false }
    }
}

impl Acoustics {
    /// The bus that rooms' reverbs play on. The default is the master.
    pub fn bus(self, bus: BusId) -> Self {
        Self { bus: Some(bus), ..self }
    }

    /// How the outdoors rings. It has no shape to work a decay out from, so give one.
    pub fn outdoors(self, outdoors: RoomReverb) -> Self {
        Self { outdoors, ..self }
    }

    /// How many rooms' reverbs are fed at once, 0 to 8. The default is 4.
    pub fn reverbs(self, reverbs: usize) -> Self {
        Self { reverbs, ..self }
    }

    /// How many of the loudest sources get early reflections, 0 to 8. The default is 4.
    pub fn reflected_sources(self, reflected: usize) -> Self {
        Self { reflected, ..self }
    }

    /// How many sources with no voice are traced in each batch, 1 to 65,536. The default is 128.
    pub fn budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Whether the game will call [`answer_rays`](crate::audio::Audio::answer_rays) each frame.
    pub fn game_rays(self, game_rays: bool) -> Self {
        Self { game_rays, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let values = [
            ("reverbs", self.reverbs, 0, MAX_REVERBS),
            ("reflected_sources", self.reflected, 0, MAX_REFLECTED),
            ("budget", self.budget, 1, 1 << 16),
        ];
        match values.into_iter().find(|&(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((name, value, low, high)) => {
                Err(error!(InvalidArgument, "`{name}` is {low} to {high}, and not {value}"))
            }
            None => self.outdoors.check(),
        }
    }
}
