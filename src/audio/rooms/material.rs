//! What surfaces do to sound.

use glam::Vec3;

use crate::Result;
use crate::error::error;

/// The middles of the three bands.
pub(crate) const BANDS_HZ: [f32; 3] = [250.0, 1_000.0, 4_000.0];

/// What a surface does to sound, in three bands: around 250 Hz, 1 kHz and 4 kHz.
///
/// The constants are round figures for the usual kind of each. Every value is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The share of the energy that it does not reflect.
    pub absorption: [f32; 3],
    /// The share of what it reflects that goes every way, and not as from a mirror.
    pub scattering: [f32; 3],
    /// The gain of what comes through a wall of it: 0.1 is a loss of 20 dB.
    pub transmission: [f32; 3],
}

macro_rules! table {
    ($($(#[$doc:meta])* $constant:ident $name:literal: $a:expr, $s:expr, $t:expr;)*) => {
        impl Material {
            $($(#[$doc])* pub const $constant: Self = Self::new($a, $s, $t);)*

            /// Each constant, by its name in lower case.
            pub fn common() -> impl Iterator<Item = (&'static str, Self)> {
                [$(($name, Self::$constant)),*].into_iter()
            }
        }
    };
}

table! {
    /// The walls, floor and furniture of a room that is lived in, on average. It is the default.
    FURNISHED "furnished": [0.18, 0.22, 0.28], [0.3, 0.4, 0.5], [0.06, 0.02, 0.006];
    /// A bare brick wall.
    BRICK "brick": [0.03, 0.04, 0.07], [0.1, 0.2, 0.4], [0.016, 0.005, 0.002];
    /// Poured concrete.
    CONCRETE "concrete": [0.01, 0.02, 0.03], [0.05, 0.1, 0.15], [0.008, 0.002, 0.001];
    /// Rough rock or masonry.
    STONE "stone": [0.03, 0.05, 0.07], [0.3, 0.5, 0.7], [0.004, 0.001, 0.0005];
    /// Plasterboard on studs.
    PLASTER "plaster": [0.1, 0.04, 0.09], [0.05, 0.05, 0.1], [0.06, 0.012, 0.012];
    /// Glazed tiles on a wall.
    TILE "tile": [0.01, 0.015, 0.02], [0.05, 0.05, 0.1], [0.02, 0.006, 0.003];
    /// Boards, or a door.
    WOOD "wood": [0.15, 0.08, 0.07], [0.1, 0.1, 0.2], [0.14, 0.06, 0.03];
    /// A window pane.
    GLASS "glass": [0.25, 0.12, 0.04], [0.05, 0.05, 0.05], [0.1, 0.035, 0.03];
    /// Sheet steel.
    METAL "metal": [0.1, 0.06, 0.05], [0.05, 0.1, 0.1], [0.1, 0.03, 0.01];
    /// Carpet on a solid floor.
    CARPET "carpet": [0.06, 0.37, 0.65], [0.1, 0.15, 0.3], [0.01, 0.002, 0.0005];
    /// Heavy cloth in folds.
    CURTAIN "curtain": [0.35, 0.72, 0.65], [0.2, 0.4, 0.6], [0.8, 0.55, 0.3];
    /// Soil or grass.
    EARTH "earth": [0.25, 0.55, 0.6], [0.3, 0.5, 0.7], [0.003, 0.0005, 0.0001];
    /// A hedge.
    FOLIAGE "foliage": [0.85, 0.85, 0.8], [0.9, 0.9, 0.9], [0.9, 0.7, 0.45];
    /// No wall at all.
    AIR "air": [1.0; 3], [0.0; 3], [1.0; 3];
}

impl Material {
    /// A material of the game's own.
    pub const fn new(absorption: [f32; 3], scattering: [f32; 3], transmission: [f32; 3]) -> Self {
        Self { absorption, scattering, transmission }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let values = [self.absorption, self.scattering, self.transmission];
        match values.as_flattened().iter().find(|value| !(0.0..=1.0).contains(*value)) {
            Some(value) => Err(error!(InvalidArgument, "a material's {value} is outside 0 to 1")),
            None => Ok(()),
        }
    }

    /// The gain of its mirror image of a sound.
    pub(super) fn mirror(&self) -> Vec3 {
        ((1.0 - Vec3::from(self.absorption)) * (1.0 - Vec3::from(self.scattering))).map(f32::sqrt)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::FURNISHED
    }
}
