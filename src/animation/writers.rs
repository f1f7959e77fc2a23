//! Writers that fail, and write nothing, where the plain ones would cut their output short.

use super::animator::{Animator, CharacterId, Scratch};
use super::body::JointMotion;
use super::crowd::Animation;
use super::curve::CurveAnimator;
use super::pose::{Pose, SkinMatrix};
use crate::error::error;
use crate::{Result, Seconds, Transform};

fn room_for(needed: usize, what: &str, room: usize) -> Result<()> {
    match room >= needed {
        true => Ok(()),
        false => Err(error!(InvalidArgument, "there are {needed} {what}, and room for {room}")),
    }
}

/// # Writing with a check
///
/// Each of these is the method of the same name without `try_`, but it writes all or nothing.
impl Pose {
    /// See [`Self::write_locals`].
    ///
    /// # Errors
    /// If `out` is too short.
    pub fn try_write_locals(&self, out: &mut [Transform]) -> Result<()> {
        self.fits_joints(out.len()).map(|()| self.write_locals(out))
    }

    /// See [`Self::write_matrices`].
    ///
    /// # Errors
    /// If `out` is too short.
    pub fn try_write_matrices(&self, out: &mut [[f32; 16]]) -> Result<()> {
        self.fits_joints(out.len()).map(|()| self.write_matrices(out))
    }

    /// See [`Self::write_skin`].
    ///
    /// # Errors
    /// If there is no such skin, or `out` is too short.
    pub fn try_write_skin(&self, skin: usize, out: &mut [[f32; 16]]) -> Result<()> {
        self.fits_skin(skin, out.len()).map(|()| self.write_skin(skin, out))
    }

    /// See [`Self::write_skin_3x4`].
    ///
    /// # Errors
    /// If there is no such skin, or `out` is too short.
    pub fn try_write_skin_3x4(&self, skin: usize, out: &mut [[f32; 12]]) -> Result<()> {
        self.fits_skin(skin, out.len()).map(|()| self.write_skin_3x4(skin, out))
    }

    /// See [`Self::write_skin_dual_quaternions`].
    ///
    /// # Errors
    /// If there is no such skin, or `out` is too short.
    pub fn try_write_skin_dual_quaternions(
        &self,
        skin: usize,
        out: &mut [[f32; 12]],
    ) -> Result<()> {
        self.fits_skin(skin, out.len()).map(|()| self.write_skin_dual_quaternions(skin, out))
    }

    fn fits_joints(&self, room: usize) -> Result<()> {
        room_for(self.skeleton().joints().len(), "joints", room)
    }

    fn fits_skin(&self, skin: usize, room: usize) -> Result<()> {
        let found = self.skeleton().skins().get(skin);
        let found = found.ok_or_else(|| error!(NotFound, "the model has no skin {skin}"))?;
        room_for(found.joints().len(), "joints in the skin", room)
    }
}

impl Animator {
    /// Like [`Self::write_motions`], but it writes all or nothing.
    ///
    /// # Errors
    /// If `out` is too short.
    pub fn try_write_motions(
        &mut self,
        scratch: &mut Scratch,
        out: &mut [JointMotion],
    ) -> Result<()> {
        self.pose().fits_joints(out.len()).map(|()| self.write_motions(scratch, out))
    }
}

impl CurveAnimator {
    /// Like [`Self::write_values`], but it writes all or nothing.
    ///
    /// # Errors
    /// If `out` is too short.
    pub fn try_write_values(&mut self, out: &mut [f32]) -> Result<()> {
        room_for(self.clip().width(), "values", out.len()).map(|()| self.write_values(out))
    }
}

/// # Writing with a check
///
/// Each of these is the method of the same name without `try_`, but it writes all or nothing.
impl Animation {
    /// See [`Self::write_skin`].
    ///
    /// # Errors
    /// If the id is stale, there is no such skin, or `out` is too short.
    pub fn try_write_skin(
        &self,
        character: CharacterId,
        skin: usize,
        out: &mut [[f32; 16]],
    ) -> Result<()> {
        self.live_pose(character)?.try_write_skin(skin, out)
    }

    /// See [`Self::write_motions`].
    ///
    /// # Errors
    /// If the id is stale, or `out` is too short.
    pub fn try_write_motions(
        &mut self,
        character: CharacterId,
        out: &mut [JointMotion],
    ) -> Result<()> {
        self.live_pose(character)?.fits_joints(out.len())?;
        self.write_motions(character, out);
        Ok(())
    }

    /// See [`Self::write_skins`].
    ///
    /// # Errors
    /// If `stride` or `out` is too short for a character that is enabled and seen.
    pub fn try_write_skins<M: SkinMatrix>(&mut self, stride: usize, out: &mut [M]) -> Result<()> {
        self.fits_skins(stride, out.len()).map(|()| self.write_skins(stride, out))
    }

    /// See [`Self::present_skins`]. When it fails, nothing is presented.
    ///
    /// # Errors
    /// If `stride` or `out` is too short for a character that is enabled and seen.
    pub fn try_present_skins<M: SkinMatrix>(
        &mut self,
        ahead: impl Into<Seconds>,
        stride: usize,
        out: &mut [M],
    ) -> Result<()> {
        self.fits_skins(stride, out.len()).map(|()| self.present_skins(ahead, stride, out))
    }

    /// The characters that [`Self::write_skins`] writes: the place of each, and how many matrices
    /// it has.
    pub fn written_skins(&self) -> impl Iterator<Item = (usize, usize)> {
        self.characters().filter(|&id| self.is_enabled(id)).filter_map(|id| {
            let animator = self.animator(id).filter(|it| it.detail().is_seen())?;
            let skins = animator.pose().skeleton().skins();
            Some((self.skin_place(id)?, skins.iter().map(|skin| skin.joints().len()).sum()))
        })
    }

    fn fits_skins(&self, stride: usize, room: usize) -> Result<()> {
        self.written_skins().try_for_each(|(place, count)| {
            let left = room.saturating_sub(place.saturating_mul(stride));
            room_for(count, "matrices at one place", stride.min(left))
        })
    }

    fn live_pose(&self, character: CharacterId) -> Result<&Pose> {
        self.pose(character).ok_or_else(|| error!(NotFound, "the character no longer exists"))
    }
}
