//! Between the host's axes and unit, and foley's: metres, with +X right, +Y up and -Z forward.

use std::array::from_fn;
use std::mem::MaybeUninit;

use foley::Transform;
use glam::{Mat3, Quat};

use crate::arguments::number_of;
use crate::result::{Outcome, failure};
use crate::values::{FoleyQuat, FoleyTransform, FoleyVec3, nonzero};

/// One way along one of the host's axes.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum FoleyAxis {
    /// As foley has it: +X is right, +Y is up, and -Z is forward.
    Default = 0,
    /// +X.
    PositiveX = 1,
    /// -X.
    NegativeX = 2,
    /// +Y.
    PositiveY = 3,
    /// -Y.
    NegativeY = 4,
    /// +Z.
    PositiveZ = 5,
    /// -Z.
    NegativeZ = 6,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    /// For each of foley's axes, the host's that it lies along, and which way.
    axes: [usize; 3],
    signs: [f32; 3],
    /// -1 if the host is left-handed.
    pub hand: f32,
    pub units_per_metre: f32,
    /// Whether there is nothing to convert.
    pub is_ours: bool,
}

impl Space {
    /// From the host's right, up and forward.
    pub fn new(ways: [MaybeUninit<FoleyAxis>; 3], units_per_metre: f32) -> Outcome<Self> {
        let defaults = [FoleyAxis::PositiveX, FoleyAxis::PositiveY, FoleyAxis::NegativeZ];
        let ways: [u32; 3] =
            from_fn(|at| nonzero(number_of(ways[at])).unwrap_or(defaults[at] as u32));
        let axes = ways.map(|way| (way as usize - 1) / 2);
        if !(0..3).all(|axis| axes.contains(&axis)) {
            return Err(failure!(InvalidArgument, "right, up and forward must be three axes"));
        }
        let units_per_metre = nonzero(units_per_metre).unwrap_or(1.0);
        if !(1e-6..=1e6).contains(&units_per_metre) {
            return Err(failure!(BadValue, "{units_per_metre} units cannot make a metre"));
        }
        let signs = from_fn(|at| if (ways[at] % 2 == 1) != (at == 2) { 1.0 } else { -1.0 });
        let is_ours = (axes, signs, units_per_metre) == ([0, 1, 2], [1.0; 3], 1.0);
        let space = Self { axes, signs, hand: 1.0, units_per_metre, is_ours };
        Ok(Self { hand: space.basis().determinant(), ..space })
    }

    fn basis(&self) -> Mat3 {
        let column = |axis| self.direction(from_fn(|at| f32::from(at == axis)).into());
        Mat3::from_cols_array_2d(&from_fn(column))
    }

    #[inline]
    pub fn direction(&self, host: FoleyVec3) -> [f32; 3] {
        let host: [f32; 3] = host.into();
        from_fn(|at| self.signs[at] * host[self.axes[at]])
    }

    #[inline]
    pub fn point(&self, host: FoleyVec3) -> [f32; 3] {
        match self.is_ours {
            true => host.into(),
            false => self.direction(host).map(|it| it / self.units_per_metre),
        }
    }

    #[inline]
    pub fn rotation(&self, FoleyQuat { x, y, z, w }: FoleyQuat) -> [f32; 4] {
        let [x, y, z] = self.direction(FoleyVec3 { x, y, z }).map(|it| it * self.hand);
        [x, y, z, w]
    }

    #[inline]
    pub fn transform(&self, host: &FoleyTransform) -> Transform {
        let (FoleyQuat { x, y, z, w }, scale) = (host.rotation, <[f32; 3]>::from(host.scale));
        if self.is_ours {
            return Transform {
                translation: host.translation.into(),
                rotation: [x, y, z, w],
                scale,
            };
        }
        Transform {
            translation: self.point(host.translation),
            rotation: self.rotation(host.rotation),
            scale: self.axes.map(|axis| scale[axis]),
        }
    }

    /// Places vertices that are still in the host's axes and unit.
    pub fn transform_of_host_vertices(&self, host: &FoleyTransform) -> Transform {
        let (FoleyQuat { x, y, z, w }, scale) = (host.rotation, <[f32; 3]>::from(host.scale));
        // A mirror is a rotation with every axis scaled by -1.
        let turn = Quat::from_mat3(&(self.basis() * self.hand));
        Transform {
            translation: self.point(host.translation),
            rotation: (turn * Quat::from_xyzw(x, y, z, w)).to_array(),
            scale: scale.map(|it| it * self.hand / self.units_per_metre),
        }
    }

    pub fn metres(&self, host: f32) -> f32 {
        host / self.units_per_metre
    }

    #[inline]
    fn shuffled(&self, ours: [f32; 3]) -> FoleyVec3 {
        let mut host = [0.0; 3];
        (0..3).for_each(|at| host[self.axes[at]] = ours[at]);
        host.into()
    }

    #[inline]
    pub fn host_direction(&self, ours: [f32; 3]) -> FoleyVec3 {
        self.shuffled(from_fn(|at| self.signs[at] * ours[at]))
    }

    /// For an axis that something turns about, which a mirror reverses.
    #[inline]
    pub fn host_spin(&self, ours: [f32; 3]) -> FoleyVec3 {
        self.host_direction(ours.map(|it| it * self.hand))
    }

    #[inline]
    pub fn host_point(&self, ours: [f32; 3]) -> FoleyVec3 {
        self.host_direction(ours.map(|it| it * self.units_per_metre))
    }

    #[inline]
    pub fn host_transform(&self, ours: Transform) -> FoleyTransform {
        let [x, y, z, w] = ours.rotation;
        let FoleyVec3 { x, y, z } = self.host_spin([x, y, z]);
        FoleyTransform {
            translation: self.host_point(ours.translation),
            rotation: FoleyQuat { x, y, z, w },
            scale: self.shuffled(ours.scale),
        }
    }

    /// Converts matrices in place. `at` says where a row's column lies in one.
    pub fn to_host<const N: usize>(
        self,
        matrices: &mut [[f32; N]],
        at: impl Fn(usize, usize) -> usize,
    ) {
        if self.is_ours {
            return;
        }
        for matrix in matrices {
            let ours = *matrix;
            for row in 0..3 {
                let (to, sign) = (self.axes[row], self.signs[row]);
                for column in 0..3 {
                    matrix[at(to, self.axes[column])] =
                        sign * self.signs[column] * ours[at(row, column)];
                }
                matrix[at(to, 3)] = sign * self.units_per_metre * ours[at(row, 3)];
            }
        }
    }
}

pub(crate) fn by_columns(row: usize, column: usize) -> usize {
    4 * column + row
}

pub(crate) fn by_rows(row: usize, column: usize) -> usize {
    4 * row + column
}
