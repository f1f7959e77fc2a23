//! A model as its file gives it, before packing.

use crate::Result;
use crate::animation::curve::CurveClip;
use crate::animation::mesh::Mesh;
use crate::animation::model::Extras;
use crate::animation::names::find_unique;
use crate::animation::pose::Skeleton;

/// A file's skeleton and clips with their keys as they are, for the curve animator.
///
/// Characters play a [`Model`](crate::animation::Model), which is the same packed and does not keep these keys.
#[derive(Clone, Debug)]
pub struct SourceModel {
    pub(super) skeleton: Skeleton,
    pub(super) clips: Vec<CurveClip>,
    pub(super) warnings: Vec<String>,
    pub(super) extras: Extras,
}

impl SourceModel {
    /// The nodes and skins.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// The clips, in the file's order.
    pub fn clips(&self) -> &[CurveClip] {
        &self.clips
    }

    /// Finds a clip by name.
    ///
    /// # Errors
    /// If no clip has the name, or several do.
    pub fn clip(&self, name: &str) -> Result<&CurveClip> {
        Ok(&self.clips[find_unique("clip", name, self.clips.iter().map(CurveClip::name))?])
    }

    /// Its meshes, if it was loaded [with them](super::ModelOptions::meshes).
    pub fn meshes(&self) -> &[Mesh] {
        &self.extras.meshes
    }

    /// What was odd about the file, one line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The size of what skins and clips move, with the nodes that it hangs from.
    pub(super) fn moving_size(&self) -> f32 {
        let (skeleton, mut counts) = (&self.skeleton, vec![false; self.skeleton.joints().len()]);
        let curves = self.clips.iter().flat_map(CurveClip::curves);
        let skinned = skeleton.skins().iter().flat_map(|skin| skin.joints()).copied();
        for joint in curves.filter_map(|curve| curve.target().joint()).chain(skinned) {
            counts[joint.index()] = true;
        }
        let joints = skeleton.parents_first().iter();
        let links =
            joints.clone().filter_map(|at| Some((at.index(), skeleton.parent(*at)?.index())));
        links.clone().for_each(|(child, parent)| counts[child] |= counts[parent]);
        links.rev().for_each(|(child, parent)| counts[parent] |= counts[child]);
        let places =
            joints.filter(|at| counts[at.index()]).map(|at| skeleton.rest_matrix(*at).translation);
        let bounds = places.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        bounds
            .map_or(skeleton.size(), |(low, high)| (high - low).max_element().clamp(1.0, f32::MAX))
    }
}
