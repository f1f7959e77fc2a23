//! The bones of a person, and their names.

use std::fmt;
use std::str::FromStr;

use crate::error::error;
use crate::{Error, Result};

pub(crate) const SIDES: [Side; 2] = [Side::Left, Side::Right];
pub(crate) const FINGERS: [Finger; 5] =
    [Finger::Thumb, Finger::Index, Finger::Middle, Finger::Ring, Finger::Little];

/// The character's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

/// A finger of a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

/// A bone of a person, named for the part that it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Bone {
    /// The joint on the ground that carries the whole body, where a rig has one.
    Root,
    Hips,
    /// The lowest joint of the back.
    Spine,
    /// A joint in the middle of the back, where there are three or more.
    Waist,
    /// The joint that the arms and neck hang from.
    Chest,
    Neck,
    Head,
    Shoulder(Side),
    UpperArm(Side),
    LowerArm(Side),
    Hand(Side),
    /// A finger's joint, counted from 0 at the knuckle.
    Finger(Side, Finger, u8),
    UpperLeg(Side),
    LowerLeg(Side),
    Foot(Side),
    Toes(Side),
}

impl Bone {
    pub(crate) fn arm(side: Side) -> [Self; 3] {
        [Self::UpperArm(side), Self::LowerArm(side), Self::Hand(side)]
    }

    pub(crate) fn leg(side: Side) -> [Self; 3] {
        [Self::UpperLeg(side), Self::LowerLeg(side), Self::Foot(side)]
    }

    /// The bone that carries it in a body, whatever a rig's hierarchy says.
    pub(crate) fn parent(self) -> Option<Self> {
        Some(match self {
            Self::Root | Self::Hips => return None,
            Self::Spine | Self::UpperLeg(_) => Self::Hips,
            Self::Waist => Self::Spine,
            Self::Chest => Self::Waist,
            Self::Neck | Self::Shoulder(_) => Self::Chest,
            Self::Head => Self::Neck,
            Self::UpperArm(side) => Self::Shoulder(side),
            Self::LowerArm(side) => Self::UpperArm(side),
            Self::Hand(side) => Self::LowerArm(side),
            Self::Finger(side, _, 0) => Self::Hand(side),
            Self::Finger(side, finger, segment) => Self::Finger(side, finger, segment - 1),
            Self::LowerLeg(side) => Self::UpperLeg(side),
            Self::Foot(side) => Self::LowerLeg(side),
            Self::Toes(side) => Self::Foot(side),
        })
    }

    fn all() -> impl Iterator<Item = Self> {
        let of_side = |side| {
            let finger = move |finger| (0..3).map(move |at| Self::Finger(side, finger, at));
            let limbs = Self::arm(side).into_iter().chain(Self::leg(side));
            let others = [Self::Shoulder(side), Self::Toes(side)];
            limbs.chain(others).chain(FINGERS.into_iter().flat_map(finger))
        };
        let trunk =
            [Self::Root, Self::Hips, Self::Spine, Self::Waist, Self::Chest, Self::Neck, Self::Head];
        trunk.into_iter().chain(SIDES.into_iter().flat_map(of_side))
    }
}

/// Names such as `hips`, `leftUpperArm` and `rightIndexProximal`. Those of limbs are VRM 1.0's.
impl fmt::Display for Bone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (side, part) = match *self {
            Self::Shoulder(side) => (side, "Shoulder".into()),
            Self::UpperArm(side) => (side, "UpperArm".into()),
            Self::LowerArm(side) => (side, "LowerArm".into()),
            Self::Hand(side) => (side, "Hand".into()),
            Self::UpperLeg(side) => (side, "UpperLeg".into()),
            Self::LowerLeg(side) => (side, "LowerLeg".into()),
            Self::Foot(side) => (side, "Foot".into()),
            Self::Toes(side) => (side, "Toes".into()),
            Self::Finger(side, finger, segment) => {
                let segments = match finger {
                    Finger::Thumb => ["Metacarpal", "Proximal", "Distal"],
                    _ => ["Proximal", "Intermediate", "Distal"],
                };
                let name = segments.get(usize::from(segment)).map(|name| name.to_string());
                (side, format!("{finger:?}{}", name.unwrap_or_else(|| segment.to_string())))
            }
            trunk => return f.pad(&format!("{trunk:?}").to_lowercase()),
        };
        f.pad(&(format!("{side:?}").to_lowercase() + &part))
    }
}

/// Reads the name that a bone displays as, in any case, and with any `_`, `-` or spaces.
impl FromStr for Bone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = name.replace(['_', '-', ' '], "");
        Self::all().find(|bone| bone.to_string().eq_ignore_ascii_case(&plain)).ok_or_else(|| {
            error!(
                NotFound,
                "no bone is called \"{name}\"; names are like hips, chest, leftUpperArm, \
                 rightFoot and leftIndexProximal"
            )
        })
    }
}
