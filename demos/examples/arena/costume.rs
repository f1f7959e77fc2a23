//! What an artist would put in the model's file: bones for a cape, and a face with six morph weights.

use std::path::Path;

use foley::animation::{Bone, Joint, JointId, Model, Pose, Skeleton};
use foley::{Result, Transform};
use glam::{Mat4, Vec3, vec3};

pub const CAPE: [usize; 2] = [3, 5];

pub fn load(path: &Path) -> Result<Model> {
    Model::options().meshes(true).load(path)
}

/// A model with the cape and the face added, and the clips of some files.
pub fn dress(model: &Model, libraries: &[&Model]) -> Result<Model> {
    let (rest, person) = (Pose::new(model.skeleton()), model.humanoid());
    let head = person.joint(Bone::Head).map_or_else(|| model.joint("head"), Ok)?;
    let above = |joint: JointId| model.skeleton().joints()[joint.index()].parent().unwrap_or(joint);
    let (neck, chest) = (above(head), above(above(head)));
    // A child of `parent` that rests with the model's own axes, at an offset from a joint.
    let child = |name: &str, parent, from, offset: Vec3| {
        let place = Vec3::from(rest.position(from).unwrap_or_default()) + offset;
        let within = Mat4::from_cols_array(&rest.matrix(parent).unwrap_or_default()).inverse();
        let (scale, turn, place) =
            (within * Mat4::from_translation(place)).to_scale_rotation_translation();
        Joint::new(name, Transform::at(place).with_rotation(turn).with_scale(scale))
            .with_parent(parent)
    };
    let mut joints = model.skeleton().joints().to_vec();
    joints.push(child("face", head, head, vec3(0.0, 0.05, 0.125)).with_weights([0.0; 6]));
    for column in 0..CAPE[0] {
        let side = column as f32 - 1.0;
        joints.push(child(
            &format!("cape.{column}.0"),
            chest,
            neck,
            vec3(0.14 * side, -0.04, -0.13),
        ));
        for row in 1..CAPE[1] {
            let joint = Joint::new(
                &format!("cape.{column}.{row}"),
                Transform::at([0.02 * side, -0.2, -0.02]),
            );
            joints.push(joint.with_parent(JointId::from_index(joints.len() - 1)));
        }
    }
    let mut dressed = Model::new(&Skeleton::new(joints, model.skeleton().skins().to_vec())?);
    for library in libraries {
        for clip in library.clips() {
            dressed.bind_clip(clip.name(), library, clip.id())?;
        }
    }
    Ok(dressed)
}

/// The cape's points in the world, column by column.
pub fn cape(pose: &Pose) -> [[Vec3; CAPE[1]]; CAPE[0]] {
    let first = pose.skeleton().joints().len() - CAPE[0] * CAPE[1];
    let point = |index| pose.world_position(JointId::from_index(first + index)).unwrap_or_default();
    std::array::from_fn(|column| std::array::from_fn(|row| point(column * CAPE[1] + row).into()))
}

/// The outline of the mouth in the world, which stands in for a mesh's morph targets.
pub fn mouth(pose: &Pose) -> [Vec3; 8] {
    const SHAPES: [[f32; 2]; 5] =
        [[0.0, 0.028], [0.018, 0.008], [-0.012, 0.012], [0.01, 0.016], [-0.006, 0.022]];
    let face = JointId::from_index(pose.skeleton().joints().len() - CAPE[0] * CAPE[1] - 1);
    let shapes =
        SHAPES.iter().zip(pose.weights(face)).map(|([x, y], share)| vec3(*x, *y, 0.0) * share);
    let (size, face) =
        (vec3(0.025, 0.002, 0.0) + shapes.sum::<Vec3>(), pose.matrix(face).unwrap_or_default());
    std::array::from_fn(|corner| {
        let (sine, cosine) = (corner as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
        let point = Mat4::from_cols_array(&face).transform_point3(size * vec3(cosine, sine, 0.0));
        pose.placement().transform_point(point).into()
    })
}
