//! Plays one file's clip on another file's skeleton, by the names of the joints.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::humanoid::without_namespace;
use super::{Bone, Clip, ClipId, Humanoid, Model};
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Marker, Target};
use crate::animation::pose::Skeleton;
use crate::error::error;
use crate::{Result, Transform};

/// A clip brought over from another model, and what of it found no place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(super) clip: ClipId,
    pub(super) unbound: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Binding {
    /// The new clip.
    pub fn clip(&self) -> ClipId {
        self.clip
    }

    /// The names of the source's animated joints that matched no joint here, or several.
    pub fn unbound(&self) -> &[String] {
        &self.unbound
    }

    /// Why the clip may look wrong, and what to do about it, one line each. Show them to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// For each joint of `from`, the only joint of `to` with its name.
pub(super) fn match_names(from: &Skeleton, to: &Skeleton) -> Vec<Option<JointId>> {
    let index = |simplify: fn(&str) -> &str| {
        let mut joints = HashMap::new();
        for (index, node) in to.joints().iter().enumerate().filter(|(_, n)| !n.name.is_empty()) {
            let joint = Some(JointId::from_index(index));
            joints.entry(simplify(&node.name)).and_modify(|twin| *twin = None).or_insert(joint);
        }
        joints
    };
    let (exact, loose) = (index(|name| name), index(without_namespace));
    let find = |name: &str| *exact.get(name).or_else(|| loose.get(without_namespace(name)))?;
    from.joints().iter().map(|node| find(&node.name)).collect()
}

/// Says where bound curves, or the rig that they came from, do not fit the skeleton `to`.
fn misfits(
    curves: &[Curve],
    from: &Skeleton,
    to: &Skeleton,
    joints: &[Option<JointId>],
) -> Vec<String> {
    let rest = |skeleton: &Skeleton, joint: JointId| skeleton.joints()[joint.index()].rest;
    let (mut sources, mut unlike, mut bones) = (HashMap::new(), 0, 0);
    for (theirs, ours) in (0..).map(JointId).zip(joints) {
        let Some(ours) = *ours else { continue };
        sources.insert(ours, rest(from, theirs));
        let [a, b] = [rest(from, theirs), rest(to, ours)].map(|it| Vec3::from(it.translation));
        bones += usize::from(b != Vec3::ZERO);
        unlike += usize::from(a.distance(b) > 0.25 * b.length() && b != Vec3::ZERO);
    }
    // A length that the clip holds still, and that the two rigs disagree on, is the source's own.
    let changed = |curve: &Curve| {
        let (joint, part): (_, fn(Transform) -> [f32; 3]) = match *curve.target() {
            Target::Translation(joint) => (joint, |rest| rest.translation),
            Target::Scale(joint) => (joint, |rest| rest.scale),
            _ => return None,
        };
        let [theirs, ours] =
            [sources[&joint], rest(to, joint)].map(|rest| Vec3::from(part(rest)).length());
        let held = curve.times().iter().all(|time| {
            let mut value = [0.0; 3];
            curve.sample(*time, &mut value);
            (Vec3::from(value).length() - theirs).abs() <= 0.01 * theirs
        });
        let change = (theirs - ours) / ours;
        (held && ours > 0.0 && change.abs() > 0.01).then_some((joint, change))
    };
    // A person's controls differ from file to file, and nothing shows it.
    let hips = Humanoid::guess(to).joint(Bone::Hips);
    let body: Option<HashSet<_>> = hips.map(|hips| to.subtree(hips).iter().collect());
    let mut changes: Vec<_> = curves.iter().filter_map(changed).collect();
    changes.retain(|(joint, _)| body.as_ref().is_none_or(|body| body.contains(joint)));
    let mut warnings = Vec::new();
    if let Some((joint, change)) = changes.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
        warnings.push(format!(
            "the clip changes the length of {} bones, \"{}\" by {:+.0}%; retarget it to keep them",
            changes.len(),
            to.joints()[joint.index()].name,
            change * 100.0
        ));
    } else if unlike > 1 && unlike * 4 > bones {
        warnings.push(format!(
            "{unlike} of {bones} bones have other lengths or axes in the clip's own rig; retarget \
             it instead"
        ));
    }
    warnings
}

impl Model {
    /// Adds a clip of `source` under `name`, giving each track to the joint of the same name.
    ///
    /// This suits files exported from one rig; between rigs, use [`Self::retarget`]. The
    /// [warnings](Binding::warnings) say if the clip changes the lengths of bones.
    /// Namespaces such as `mixamorig:` are ignored. Markers come too. Extract root motion after.
    ///
    /// # Errors
    /// If the clip is not one of `source`'s or has had its root motion extracted, or if none of its
    /// joints is found.
    pub fn bind_clip(&mut self, name: &str, source: &Model, clip: ClipId) -> Result<Binding> {
        let clip = source.clip_to_copy(clip)?;
        let joints = match_names(source.skeleton(), self.skeleton());
        let mut curves = clip.packed.unpack(source.skeleton(), clip.duration.as_f32())?;
        let mut unbound = Vec::new();
        curves.retain_mut(|curve| {
            let Some(joint) = curve.target.joint_mut() else { return true };
            let found = joints[joint.index()];
            unbound.extend(found.is_none().then_some(*joint));
            *joint = found.unwrap_or(*joint);
            found.is_some()
        });
        if curves.is_empty() && !unbound.is_empty() {
            let name = clip.name();
            return Err(error!(NotFound, "no joint of clip \"{name}\" is named as one here is"));
        }
        let warnings = misfits(&curves, source.skeleton(), self.skeleton(), &joints);
        let curves = CurveClip::new(name, curves);
        let binding = self.add_copy(curves, source, clip, &joints, unbound)?;
        Ok(Binding { warnings, ..binding })
    }

    pub(super) fn clip_to_copy(&self, clip: ClipId) -> Result<&super::Clip> {
        let clip = &self.clips()[self.index(clip)?];
        match clip.root {
            Some(_) => {
                Err(error!(InvalidArgument, "copy a clip before extracting its root motion"))
            }
            None => Ok(clip),
        }
    }

    pub(super) fn add_copy(
        &mut self,
        mut curves: CurveClip,
        source: &Model,
        clip: &Clip,
        joints: &[Option<JointId>],
        mut unbound: Vec<JointId>,
    ) -> Result<Binding> {
        for marker in clip.markers_and_ranges() {
            let joint = marker.joint.and_then(|joint| joints[joint.index()]);
            curves = curves.with_marker(Marker { joint, ..marker.clone() })?;
        }
        unbound.dedup();
        let name = |joint: JointId| source.skeleton().joints()[joint.index()].name.clone();
        Ok(Binding {
            clip: self.add_clip(&curves)?,
            unbound: unbound.into_iter().map(name).collect(),
            warnings: Vec::new(),
        })
    }
}
