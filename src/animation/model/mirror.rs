//! Mirrors clips from left to right.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3};

use super::geometry::{nearest_axis, rotation_with_scale};
use super::{Clip, ClipId, Model, RootTrack};
use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Marker, Target};
use crate::animation::names::MarkerId;
use crate::animation::pose::Skeleton;
use crate::error::error;

/// A name with left and right exchanged, whether they are words or lone letters.
fn other_side(name: &str) -> String {
    const WORDS: [[&str; 2]; 5] =
        [["Left", "Right"], ["left", "right"], ["LEFT", "RIGHT"], ["L", "R"], ["l", "r"]];
    let (mut out, mut at) = (String::new(), 0);
    while let Some(next) = name[at..].chars().next() {
        let before = name[..at].chars().next_back();
        let stands_alone = |word: &str| {
            let after = name[at + word.len()..].chars().next();
            let is_capital = next.is_uppercase();
            let starts =
                before.is_none_or(|c| !c.is_alphabetic() || is_capital && c.is_lowercase());
            let is_initial = is_capital && before.is_none_or(|c| !c.is_alphabetic());
            let ends = |c: char| {
                !c.is_alphabetic()
                    || c.is_uppercase() && is_initial && {
                        name[at + 1 + c.len_utf8()..].starts_with(char::is_lowercase)
                    }
            };
            starts && (word.len() > 1 || after.is_none_or(ends))
        };
        let mut swaps = WORDS.iter().flat_map(|[a, b]| [(a, b), (b, a)]);
        match swaps.find(|(word, _)| name[at..].starts_with(**word) && stands_alone(word)) {
            Some((word, other)) => (out, at) = (out + other, at + word.len()),
            None => {
                out.push(next);
                at += next.len_utf8();
            }
        }
    }
    out
}

/// How one skeleton's left maps to its right.
struct Mirror {
    /// Each joint's opposite, which for one on the middle line is itself.
    twins: Vec<JointId>,
    /// What takes each joint's axes to the mirror image of its twin's.
    axes: Vec<Mat3A>,
    /// The reflection of model space, as a scale.
    flip: Vec3,
}

impl Mirror {
    fn of(model: &Model) -> Result<Self> {
        let skeleton = model.skeleton();
        let nodes = || (0..).map(JointId).zip(skeleton.joints());
        let named = HashMap::<_, _>::from_iter(nodes().map(|(joint, node)| (node.name(), joint)));
        let mut twins = Vec::from_iter(nodes().map(|(joint, _)| joint));
        for &joint in skeleton.parents_first() {
            let name = skeleton.joints()[joint.index()].name();
            let twin_parent = skeleton.parent(joint).map(|parent| twins[parent.index()]);
            if let Some(&twin) = named.get(&*other_side(name)).filter(|_| named[name] == joint)
                && skeleton.parent(twin) == twin_parent
            {
                twins[joint.index()] = twin;
            }
        }
        let pairs = || nodes().map(|(joint, _)| (joint, twins[joint.index()]));
        if pairs().all(|(joint, twin)| joint == twin) {
            return Err(error!(
                InvalidArgument,
                "no two joints are named as a left and a right, such as \"hand.L\" and \"hand.R\""
            ));
        }
        // The nodes may rest in a frame of a clip, but a skin is bound in a pose that is even.
        let mut bound = vec![None; twins.len()];
        for skin in skeleton.skins().iter().take(1) {
            for (joint, inverse) in skin.joints.iter().zip(&skin.inverse_binds) {
                let matrix = Affine3A::from_mat4(*inverse).inverse();
                bound[joint.index()] = Some(matrix).filter(Affine3A::is_finite);
            }
        }
        let at_rest = |joint| Some(skeleton.rest_matrix(joint));
        let as_bound = |joint: JointId| bound[joint.index()];
        let flip_of = |pose: &dyn Fn(JointId) -> Option<Affine3A>| {
            let gaps =
                pairs().filter_map(|(a, b)| Some(pose(a)?.translation - pose(b)?.translation));
            let spread = gaps.map(|gap| Vec3::from(gap.abs())).sum::<Vec3>();
            (spread != Vec3::ZERO).then(|| Vec3::ONE - 2.0 * nearest_axis(spread))
        };
        let flip = flip_of(&at_rest).unwrap_or(Vec3::new(-1.0, 1.0, 1.0));
        let bound_flip = flip_of(&as_bound);
        let axes = pairs().map(|(joint, twin)| {
            let between = |pose: &dyn Fn(JointId) -> Option<Affine3A>, flip: Option<Vec3>| {
                let axes = pose(twin)?.matrix3.inverse() * Mat3A::from_diagonal(flip?);
                Some(axes * pose(joint)?.matrix3).filter(Mat3A::is_finite)
            };
            let axes = between(&as_bound, bound_flip).or_else(|| between(&at_rest, Some(flip)));
            axes.unwrap_or(Mat3A::from_diagonal(flip))
        });
        Ok(Self { axes: axes.collect(), twins, flip })
    }

    fn curve(&self, curve: &Curve, skeleton: &Skeleton) -> Result<Curve> {
        let Some(from) =
            curve.target.joint().filter(|_| !matches!(curve.target, Target::Weights(_)))
        else {
            return Ok(curve.clone());
        };
        let (joint, rest) = (self.twins[from.index()], skeleton.joints()[from.index()].rest);
        let (own, scale) = (self.axes[joint.index()], skeleton.joints()[joint.index()].rest.scale);
        let above = skeleton.parent(joint).map(|parent| self.axes[parent.index()].inverse());
        let above = above.unwrap_or(Mat3A::from_diagonal(self.flip));
        let mut values = Vec::new();
        for time in curve.times.iter() {
            let mut key = [0.0; 4];
            curve.sample(*time, &mut key);
            let vector = Vec3::from_slice(&key);
            match curve.target {
                Target::Translation(_) => values.extend((above * vector).to_array()),
                Target::Rotation(_) => {
                    let axes = above * rest.with_rotation(key).to_affine().matrix3 * own;
                    values.extend(rotation_with_scale(axes, scale).to_array());
                }
                _ => {
                    let grown = Mat3A::from_diagonal(vector / Vec3::from(rest.scale));
                    let grown = own.inverse() * grown * own;
                    let grown = Vec3::new(grown.x_axis.x, grown.y_axis.y, grown.z_axis.z);
                    let new = Some(grown * Vec3::from(scale)).filter(|it| it.is_finite());
                    values.extend(new.unwrap_or(vector).to_array());
                }
            }
        }
        let target = match curve.target {
            Target::Translation(_) => Target::Translation(joint),
            Target::Rotation(_) => Target::Rotation(joint),
            _ => Target::Scale(joint),
        };
        Curve::new(target, Interpolation::Linear, curve.times.clone(), &values)
    }

    fn marker(&self, marker: &Marker) -> Marker {
        let (name, joint) =
            (other_side(&marker.name), marker.joint.map(|it| self.twins[it.index()]));
        Marker { id: MarkerId::named(&name), name: name.into(), joint, ..marker.clone() }
    }

    fn root(&self, root: &RootTrack) -> RootTrack {
        let flip = self.flip.extend(self.flip.x * self.flip.z);
        let places = root.places.iter().map(|place| (glam::Vec4::from(*place) * flip).into());
        let joint = self.twins[root.joint as usize].0;
        RootTrack { joint, times: root.times.clone(), places: places.collect() }
    }
}

impl Model {
    /// Adds a clip's mirror image under `name`, with its markers, ranges and root motion.
    ///
    /// Joints change sides with their twins, whose names differ by `Left` and `Right`, or by a lone
    /// `L` and `R`, in either case. Markers go to the other side, and so do such names of theirs.
    ///
    /// # Errors
    /// If the clip is not of this model, or no joint has a twin.
    pub fn mirror_clip(&mut self, name: &str, clip: ClipId) -> Result<ClipId> {
        let (clip, mirror) = (self.clips()[self.index(clip)?].clone(), Mirror::of(self)?);
        let curves = clip.packed.unpack(self.skeleton(), clip.duration.as_f32())?;
        let curves = curves.iter().map(|curve| mirror.curve(curve, self.skeleton()));
        let curves = CurveClip::new(name, curves.collect::<Result<Vec<_>>>()?);
        let mut new =
            Clip { duration: clip.duration, ..self.pack(&curves, &mut self.allowance())? };
        new.set_markers(clip.markers.iter().map(|marker| mirror.marker(marker)).collect());
        let ranges = Vec::from_iter(clip.ranges.iter().map(|range| mirror.marker(range))).into();
        let root = clip.root.as_ref().map(|root| Arc::new(mirror.root(root)));
        Ok(self.push([Clip { root, ranges, ..new }]))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_change_sides_and_nothing_else() {
        for [left, right] in [
            ["DEF-upper_arm.L", "DEF-upper_arm.R"],
            ["mixamorig:LeftHandRing1", "mixamorig:RightHandRing1"],
            ["lowerarm_l", "lowerarm_r"],
            ["Bip01 L Calf", "Bip01 R Calf"],
            ["leftLowerLeg", "rightLowerLeg"],
            ["LHipJoint", "RHipJoint"],
            ["handL", "handR"],
            ["upright cleft Leg ROLL é", "upright cleft Leg ROLL é"],
        ] {
            assert_eq!([left, right].map(super::other_side), [right, left]);
        }
    }
}
