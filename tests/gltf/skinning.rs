//! Skinned vertices, against a plain f64 sum over what the `gltf` crate reads.

use foley::animation::*;
use foley_support::meshes::{size, vertices, with_meshes};
use foley_support::shared;
use glam::{DMat4, DVec3, Mat4, Vec3};

#[test]
fn skinned_and_morphed_gltf_vertices_match_a_plain_f64_sum() {
    for name in ["CesiumMan", "Fox", "Knight", "mannequiny", "MorphStressTest", "AnimatedMorphCube"]
    {
        let name = format!("models/{name}.glb");
        let Some(model) = with_meshes(&name) else { return };
        let file = gltf::Gltf::open(shared(&name).unwrap()).unwrap();
        let mut played = Animator::new(&model);
        played.play(Play::new(model.clips()[0].id()).wrap(Wrap::Once).skip(0.6));
        played.evaluate(&mut Scratch::new());
        let (pose, mut truth) = (played.pose(), Vec::new());
        let world = |node: gltf::Node<'_>| {
            Mat4::from_cols_array(&pose.matrix(JointId::from_index(node.index())).unwrap())
                .as_dmat4()
        };
        for node in file.nodes() {
            let palette = node.skin().map(|skin| {
                let binds =
                    skin.reader(|_| file.blob.as_deref()).read_inverse_bind_matrices().unwrap();
                Vec::from_iter(
                    skin.joints()
                        .zip(binds)
                        .map(|(at, bind)| world(at) * Mat4::from_cols_array_2d(&bind).as_dmat4()),
                )
            });
            for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
                let reader = primitive.reader(|_| file.blob.as_deref());
                let mut points: Vec<DVec3> =
                    reader.read_positions().unwrap().map(|it| Vec3::from(it).into()).collect();
                for ((offsets, ..), weight) in
                    reader.read_morph_targets().zip(pose.weights(JointId::from_index(node.index())))
                {
                    for (point, offset) in points.iter_mut().zip(offsets.into_iter().flatten()) {
                        *point += Vec3::from(offset).as_dvec3() * f64::from(*weight);
                    }
                }
                let mut joints = reader.read_joints(0).into_iter().flat_map(|it| it.into_u16());
                let mut weights = reader.read_weights(0).into_iter().flat_map(|it| it.into_f32());
                truth.extend(points.into_iter().map(|point| {
                    let matrix = palette.as_ref().map_or(world(node.clone()), |palette| {
                        let pulls = joints.next().unwrap().into_iter().zip(weights.next().unwrap());
                        pulls
                            .map(|(at, weight)| palette[usize::from(at)] * f64::from(weight))
                            .sum::<DMat4>()
                    });
                    (matrix * point.extend(1.0)).truncate().as_vec3()
                }));
            }
        }
        let ours = vertices(&model, pose);
        let worst = ours.iter().zip(&truth).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
        assert!(ours.len() == truth.len() && worst < 1e-5 * size(&truth), "{name}: {worst}");
    }
}
