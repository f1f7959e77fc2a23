//! Skeletons, packed clips, and the kernels that turn them into matrices.
//!
//! Joints sit eight to a *group*, one in each SIMD lane. A joint's *slot* is `8 * group + lane`.

mod blend;
mod hierarchy;
mod ik;
mod inertia;
mod lanes;
mod local;
mod output;
mod pack;
mod packed;
mod skeleton;
mod timeline;
mod unpack;

pub(crate) use blend::{Blender, Mask, Mode, Sample};
pub use ik::{Footing, Limb, LookAt, Reach};
pub(crate) use inertia::Inertia;
pub(crate) use local::LocalPose;
pub use output::Pose;
pub(crate) use output::decompose;
pub(crate) use pack::pack;
pub(crate) use packed::Packed;
pub use skeleton::{FloatId, Node, Skeleton, Skin};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{Joint, Model};
    use crate::simd::Level;

    /// The tests of the public API hold the best level to a scalar evaluator.
    #[test]
    fn every_simd_level_blends_the_same_pose() {
        let model = Model::from_bytes(include_bytes!("../../../assets/humanoid.glb")).unwrap();
        let (skeleton, clips) = (model.skeleton(), model.clips());
        let mask = Mask::new(skeleton, &[(Joint(2), 0.7)]);
        let evaluate = |level| {
            let (mut blender, mut pose) = (Blender::default(), Pose::new(skeleton));
            blender.level = level;
            blender.begin(skeleton, usize::MAX);
            let layers = [
                (1, None, Mode::Override),
                (4, Some(&mask), Mode::Override),
                (6, None, Mode::Additive(None)),
            ];
            for (first, mask, mode) in layers {
                let mut samples =
                    [first, first + 1].map(|clip| Sample { clip, seconds: 0.31, weight: 0.4 });
                blender.layer(
                    skeleton,
                    |at| &clips[at.clip as usize].packed,
                    &mut samples,
                    mask,
                    mode,
                    true,
                );
            }
            pose.fill(level, &blender.pose, usize::MAX);
            pose
        };
        let best = evaluate(Level::best());
        for pose in Level::all().map(evaluate) {
            for &joint in skeleton.parents_first() {
                assert!(pose.affine(joint).unwrap().abs_diff_eq(best.affine(joint).unwrap(), 1e-5));
            }
        }
    }
}
