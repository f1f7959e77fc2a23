//! Levels of detail.

/// How much of a character's pose is worked out, and how often.
///
/// Time, events and root motion are exact at every level.
///
/// ```
/// use foley::animation::Detail;
/// # let model = foley::animation::Model::load("assets/humanoid.glb")?;
/// # let mut animation = foley::animation::Animation::new();
/// # let hero = animation.spawn(&model);
///
/// // Far away: posed every third frame, with 12 joints.
/// animation.set_detail(hero, Detail::FULL.every(3).joints(12));
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    pub(crate) reach: Reach,
    pub(crate) every: u8,
    pub(super) joints: u16,
    pub(super) level: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    Seen,
    Heard,
    Nothing,
}

impl Detail {
    /// Every joint, every frame.
    pub const FULL: Self = Self { reach: Reach::Seen, every: 1, joints: u16::MAX, level: 0 };

    /// Heard but not seen: only the [emitter joints](super::Animator::set_emitters) and the coarser part
    /// of the skeleton that carries them. The other joints keep their last matrices.
    pub const HEARD: Self = Self { reach: Reach::Heard, ..Self::FULL };

    /// Neither seen nor heard: no pose at all. The last one stays.
    pub const TIME_ONLY: Self = Self { reach: Reach::Nothing, ..Self::FULL };

    /// Poses the character on one frame in so many. A crowd takes turns, so its load stays even.
    #[must_use]
    pub const fn every(self, frames: u8) -> Self {
        Self { every: if frames == 0 { 1 } else { frames }, ..self }
    }

    /// Animates only about this many joints, rounded up to eight, nearest the root first. The
    /// others follow them in their rest pose. On a person, 24 leaves out the fingers.
    #[must_use]
    pub const fn joints(self, joints: u16) -> Self {
        Self { joints, ..self }
    }

    /// Fades out the controller's feet, looks, reaches, springs and face whose `lod` is below this.
    /// At 0, the default, it has them all, and from 4 on it has none.
    #[must_use]
    pub const fn lod(self, level: u8) -> Self {
        Self { level, ..self }
    }

    /// Whether the whole character is posed, as it is not at [`Self::HEARD`] or [`Self::TIME_ONLY`].
    pub const fn is_seen(self) -> bool {
        matches!(self.reach, Reach::Seen)
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self::FULL
    }
}
