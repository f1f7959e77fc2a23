//! Ids as C has them. Each is a struct of its own, so that the compiler tells them apart.
#![allow(missing_docs)]

/// One playing of a sound or an event, whether or not it has a voice.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleySourceId {
    pub bits: u64,
}

/// A bus.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyBusId {
    pub bits: u64,
}

/// An effect on a bus.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyEffectId {
    pub bits: u64,
}

/// A bank's preset of the mix.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyPresetId {
    pub bits: u64,
}

/// A bank that has been added, or is being loaded.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyBankId {
    pub bits: u64,
}

/// A room, or the outdoors.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyRoomId {
    pub bits: u64,
}

/// An opening between two rooms.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyPortalId {
    pub bits: u64,
}

/// Geometry that has been put in the world.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyGeometryId {
    pub bits: u64,
}

/// A node of an engine's hierarchy.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyNodeId {
    pub bits: u64,
}

/// A bus and some nodes whose time runs at one rate.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyTimeGroupId {
    pub bits: u64,
}

/// A character.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyCharacterId {
    pub bits: u64,
}

/// A clip's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyClipId {
    pub bits: u64,
}

/// A marker's or a range's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyMarkerId {
    pub bits: u64,
}

/// A layer's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyLayerId {
    pub bits: u64,
}

/// A state's path, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyStateId {
    pub bits: u64,
}

/// A trigger's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyTriggerId {
    pub bits: u64,
}

/// A montage's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyMontageId {
    pub bits: u64,
}

/// A section of a montage, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleySectionId {
    pub bits: u64,
}

/// A goal's name, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyGoalId {
    pub bits: u64,
}

/// The name of a set of clips, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleySetId {
    pub bits: u64,
}

/// The name of a controller's float, int or bool, resolved.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FoleyParamId {
    pub bits: u64,
}

macro_rules! ids {
    ($($ours:ident: $theirs:ty,)*) => {$(
        impl $ours {
            #[inline]
            pub(crate) fn get(self) -> $theirs {
                <$theirs>::from_bits(self.bits)
            }

            /// `None` for the zero id.
            #[allow(dead_code, reason = "only some ids have a meaning at zero")]
            pub(crate) fn given(self) -> Option<$theirs> {
                (self.bits != 0).then(|| self.get())
            }
        }

        impl From<$theirs> for $ours {
            fn from(id: $theirs) -> Self {
                Self { bits: id.to_bits() }
            }
        }

        impl From<Option<$theirs>> for $ours {
            fn from(id: Option<$theirs>) -> Self {
                id.map(Self::from).unwrap_or_default()
            }
        }
    )*};
}

ids! {
    FoleySourceId: foley::audio::SourceId,
    FoleyBusId: foley::audio::BusId,
    FoleyEffectId: foley::audio::EffectId,
    FoleyPresetId: foley::audio::PresetId,
    FoleyBankId: foley::audio::BankId,
    FoleyRoomId: foley::audio::rooms::RoomId,
    FoleyPortalId: foley::audio::rooms::PortalId,
    FoleyGeometryId: foley::audio::rooms::GeometryId,
    FoleyNodeId: foley::transform::NodeId,
    FoleyTimeGroupId: foley::TimeGroupId,
    FoleyCharacterId: foley::animation::CharacterId,
    FoleyClipId: foley::animation::ClipId,
    FoleyMarkerId: foley::animation::MarkerId,
    FoleyLayerId: foley::animation::LayerId,
    FoleyStateId: foley::animation::StateId,
    FoleyTriggerId: foley::animation::TriggerId,
    FoleyMontageId: foley::animation::MontageId,
    FoleySectionId: foley::animation::SectionId,
    FoleyGoalId: foley::animation::GoalId,
    FoleySetId: foley::animation::SetId,
}

impl FoleyParamId {
    #[inline]
    pub(crate) fn get<T>(self) -> foley::animation::ParamId<T> {
        foley::animation::ParamId::from_bits(self.bits)
    }
}
