//! The travel that has been taken out of a clip's root.

use glam::{DQuat, DVec3};

use crate::Transform;
use crate::animation::curve::Span;

/// A move and then a turn about +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub offset: [f64; 3],
    pub yaw: f64,
}

impl Travel {
    pub fn then(self, next: Self) -> Self {
        let mut step = DVec3::from(next.offset);
        if self.yaw != 0.0 {
            step = DQuat::from_rotation_y(self.yaw) * step;
        }
        Self { offset: (DVec3::from(self.offset) + step).into(), yaw: self.yaw + next.yaw }
    }

    pub fn inverse(self) -> Self {
        Self { yaw: -self.yaw, ..Self::default() }
            .then(Self { offset: self.offset.map(|x| -x), yaw: 0.0 })
    }

    /// Adds a share of another's move and a share of its turn, as a blend does.
    pub fn plus(self, other: Self, [moved, turned]: [f32; 2]) -> Self {
        let offset = DVec3::from(self.offset) + DVec3::from(other.offset) * f64::from(moved);
        Self { offset: offset.into(), yaw: self.yaw + other.yaw * f64::from(turned) }
    }

    pub fn is_finite(self) -> bool {
        DVec3::from(self.offset).is_finite() && self.yaw.is_finite()
    }

    pub fn to_transform(self) -> Transform {
        Transform::at(self.offset.map(|x| x as f32)).with_yaw(self.yaw as f32)
    }
}

/// Where the character has got to at each frame of a clip.
#[derive(Debug)]
pub(crate) struct RootTrack {
    pub joint: u32,
    pub times: Vec<f32>,
    /// X, Y, Z and yaw.
    pub places: Vec<[f32; 4]>,
}

impl RootTrack {
    pub fn at(&self, seconds: f64) -> Travel {
        let span = Span::at(&self.times, seconds as f32);
        let [from, to] = [span.from, span.to].map(|key| glam::Vec4::from(self.places[key]));
        let place = from.lerp(to, span.along).as_dvec4();
        Travel { offset: place.truncate().into(), yaw: place.w }
    }

    /// The travel between two moments, each a lap and a time, as seen from the first.
    pub fn between(&self, (from_lap, from): (f64, f64), (to_lap, to): (f64, f64)) -> Travel {
        let (mut travel, mut laps) = (self.at(from).inverse(), (to_lap - from_lap).abs() as u64);
        let mut lap = if laps == 0 { Travel::default() } else { self.at(f64::INFINITY) };
        if to_lap < from_lap {
            lap = lap.inverse();
        }
        while laps > 0 {
            travel = if laps % 2 == 1 { travel.then(lap) } else { travel };
            (lap, laps) = (lap.then(lap), laps / 2);
        }
        travel.then(self.at(to))
    }

    /// The mean travel in a second of the clip.
    pub fn velocity(&self) -> DVec3 {
        let seconds = self.times[self.times.len() - 1] - self.times[0];
        let velocity = DVec3::from(self.at(f64::INFINITY).offset) / f64::from(seconds);
        if velocity.is_finite() { velocity } else { DVec3::ZERO }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.times) + size_of_val(&*self.places)
    }

    pub fn is_sound(&self) -> bool {
        let mut numbers = self.times.iter().chain(self.places.as_flattened());
        !self.times.is_empty()
            && self.times.len() == self.places.len()
            && self.times.is_sorted()
            && numbers.all(|number| number.is_finite())
    }
}
