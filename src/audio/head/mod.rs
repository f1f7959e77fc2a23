//! Heads for binaural output: what each ear hears of a sound from each direction.
//!
//! A response is kept as a short minimum-phase filter for each ear and the time between the ears,
//! so that neighbouring directions can be blended without comb filtering.

#[cfg(feature = "sofa")]
mod hdf;
#[cfg(feature = "sofa")]
mod hdf_text;
mod model;
#[cfg(feature = "sofa")]
mod sofa;
#[cfg(feature = "sofa")]
mod spectrum;
pub(crate) mod table;

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::Vec3;

use crate::Result;
use crate::error::error;

/// Responses are this long at this rate, until a mixer's rate is known.
const TAPS: usize = 33;
const RATE_HZ: f32 = 48_000.0;
/// The grid has a direction every 5 degrees round and every 10 degrees up.
const AZIMUTHS: usize = 72;
const ELEVATIONS: usize = 19;
/// The radius of an average head.
pub(crate) const RADIUS_M: f32 = 0.0875;

#[derive(Clone, Copy, Debug)]
struct Response {
    /// Left, then right.
    ears: [[f32; TAPS]; 2],
    /// How much later the left ear hears it than the right, in seconds.
    lag: f32,
}

/// The directions of the grid, from the bottom ring up, and clockwise from ahead in each.
fn grid() -> impl Iterator<Item = Vec3> {
    (0..ELEVATIONS * AZIMUTHS).map(|point| {
        let elevation = PI * (point / AZIMUTHS) as f32 / (ELEVATIONS - 1) as f32 - FRAC_PI_2;
        let (right, ahead) = (TAU * (point % AZIMUTHS) as f32 / AZIMUTHS as f32).sin_cos();
        Vec3::new(right * elevation.cos(), elevation.sin(), -ahead * elevation.cos())
    })
}

/// A listener's head, for binaural output on headphones.
///
/// Give one to [`AudioConfig::head`](super::AudioConfig::head) or
/// [`Audio::set_head`](super::Audio::set_head). It serves any output rate, holds 370 kB, and is
/// cheap to clone.
///
/// ```
/// use foley::audio::Head;
/// # let (mut audio, _mixer) = foley::audio::Audio::offline(Default::default())?;
///
/// audio.set_head(Some(&Head::modelled()));
/// assert!(audio.is_binaural());
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Head {
    responses: Arc<[Response]>,
}

impl Head {
    /// A modelled head of average size, which needs no file: a sphere with a radius of 8.75 cm,
    /// whose outer ears dull what is behind and mark height with a notch.
    pub fn modelled() -> Self {
        static AVERAGE: LazyLock<Head> = LazyLock::new(|| Head::of_radius(RADIUS_M));
        AVERAGE.clone()
    }

    /// A modelled head with a radius of 0.05 to 0.12 m.
    ///
    /// # Errors
    /// If the radius is out of range.
    pub fn modelled_with_radius(metres: f32) -> Result<Self> {
        match (0.05..=0.12).contains(&metres) {
            true => Ok(Self::of_radius(metres)),
            false => Err(error!(
                InvalidArgument,
                "a head's radius of {metres} m is outside 0.05 to 0.12"
            )),
        }
    }

    fn of_radius(metres: f32) -> Self {
        Self { responses: grid().map(|direction| model::response(direction, metres)).collect() }
    }
}

impl std::fmt::Debug for Head {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Head").finish_non_exhaustive()
    }
}
