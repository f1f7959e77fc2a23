//! The chunks that not every model has: a bone map, meshes and an avatar.

use foley::Transform;
use foley::animation::*;

use crate::assert_near;

fn avatar() -> Model {
    Model::options().meshes(true).from_bytes(include_bytes!("files/avatar-2.baked")).unwrap()
}

#[test]
fn a_mesh_keeps_its_vertices_skin_morph_and_material() {
    let model = avatar();
    let (mesh, mut posed) = (&model.meshes()[0], Deformed::default());
    assert_eq!((mesh.indices(), mesh.morphs()[0].name()), (&[0, 1, 2][..], "bulge"));
    assert_eq!((mesh.normals()[2], mesh.tangents()[2]), ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0, -1.0]));
    assert_eq!((mesh.uvs()[2], mesh.colors()[2]), ([0.0, 1.0], [1.0, 0.5, 0.25, 1.0]));
    let look = mesh.material();
    assert_eq!((look.name(), look.base_color()), ("paint", [1.0, 0.5, 0.0, 1.0]));
    assert_eq!(look.texture_bytes(), Some(&b"pixels"[..]));
    mesh.deform_morphed(&Pose::new(model.skeleton()), &[0.5], &mut posed);
    assert_near(
        posed.positions().as_flattened(),
        &[0.0, 0.25, 0.0, 1.0, 0.25, 1.0, 0.0, 1.25, 0.0],
    );
}

#[test]
fn an_avatar_keeps_its_bones_gaze_expression_constraint_spring_and_collider() {
    let model = avatar();
    let [head, skin, copy, tip] = ["b", "skin", "copy", "tip"].map(|it| model.joint(it).unwrap());
    assert_eq!(model.humanoid().joint(Bone::Head), Some(head));

    let (mut pose, mut face) = (Pose::new(model.skeleton()), Face::new(&model));
    face.look_at(Some([1.0, 1.0, 1.0]));
    face.apply(&mut pose);
    assert_near(face.weights(skin), &[0.4]);

    pose.set_local(head, Transform::IDENTITY.with_yaw(1.0));
    model.apply_constraints(&mut pose);
    assert_near(&pose.local(copy).unwrap().rotation, &Transform::IDENTITY.with_yaw(0.5).rotation);

    // It would hang 53° down, and comes to rest on the collider at 30°.
    let mut springs = Springs::new(&model);
    (0..600).for_each(|_| springs.update(&mut pose, 1.0 / 60.0));
    assert!((pose.position(tip).unwrap()[1] + 0.5).abs() < 0.02, "{:?}", pose.position(tip));
}
