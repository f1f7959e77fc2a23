//! Meshes and their skinning, against plain f64 sums and the authoring programs.

use foley::animation::*;
use foley::{ErrorKind, Transform};
use glam::{Quat, Vec3, Vec4};
use serde_json::{Value, json};

use crate::support::*;
use foley_support::meshes::{size, vertices, with_meshes};
use foley_support::{heap_use, shared};

/// The furthest that a point of either is from the other, as a share of the second's size.
fn mismatch(ours: &[Vec3], truth: &[Vec3]) -> f32 {
    let furthest = |from: &[Vec3], to: &[Vec3]| {
        from.iter()
            .map(|a| to.iter().map(|b| a.distance(*b)).fold(f32::MAX, f32::min))
            .fold(0.0, f32::max)
    };
    furthest(ours, truth).max(furthest(truth, ours)) / size(truth)
}

#[test]
#[cfg(feature = "fbx")]
fn fbx_meshes_deform_as_in_the_programs_that_made_them() {
    use glam::Mat4;

    let Some(folder) = shared("pipeline/fbx/obj") else { return };
    for row in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let [obj, fbx, take, time, ..] = Vec::from_iter(row.split('\t'))[..] else { panic!() };
        let model = with_meshes(&format!("pipeline/fbx/{fbx}")).unwrap();
        // The answers are in each file's own units, axes and clock.
        let space = match &fbx[..3] {
            "max" => {
                Mat4::from_scale(Vec3::splat(0.01)) * Mat4::from_rotation_x(-90_f32.to_radians())
            }
            "may" => Mat4::from_scale(Vec3::splat(0.01)),
            _ => Mat4::IDENTITY,
        };
        let first_frame = match take {
            "spin" => 20.0,
            "deform" => 40.0,
            _ => f32::from(take == "wiggle" || fbx.contains("dq_") || fbx.contains("inbetween")),
        };
        let text = std::fs::read_to_string(folder.join(obj)).unwrap();
        let point = |line: &str| {
            Vec3::from_slice(&Vec::from_iter(line.split_whitespace().map(|it| it.parse().unwrap())))
        };
        let truth = text
            .lines()
            .filter_map(|line| Some(space.transform_point3(point(line.strip_prefix("v ")?))));
        let played = pose_at(
            &model,
            model.clip(take).unwrap(),
            time.parse::<f32>().unwrap() - first_frame / 24.0,
        );
        let gap = mismatch(&vertices(&model, played.pose()), &truth.collect::<Vec<_>>());
        assert!(gap < 1e-3, "{obj}: {gap}");
    }
}

#[test]
fn quantised_and_meshopt_meshes_decode_and_a_draco_mesh_is_refused_by_name() {
    let Some(plain) = with_meshes("models/Fox.glb") else { return };
    // The middle of each triangle, which is the same however its vertices are ordered, and of its UVs.
    let middles = |model: &Model| {
        let (mesh, points) = (&model.meshes()[0], vertices(model, &Pose::new(model.skeleton())));
        let uvs = Vec::from_iter(mesh.uvs().iter().map(|[u, v]| Vec3::new(*u, *v, 0.0)));
        [points, uvs].map(|all| {
            Vec::from_iter(
                mesh.indices()
                    .chunks(3)
                    .map(|it| it.iter().map(|at| all[*at as usize]).sum::<Vec3>()),
            )
        })
    };
    for name in ["quantized", "meshopt", "meshopt-khr"] {
        let model = with_meshes(&format!("models/Fox.{name}.glb")).unwrap();
        for (ours, truth) in middles(&model).iter().zip(middles(&plain)) {
            assert!(mismatch(ours, &truth) < 1e-3, "{name}");
        }
        assert!(model.meshes()[0].material().texture_bytes().unwrap().starts_with(b"\x89PNG"));
    }
    let draco = shared("models/Fox.draco.glb").unwrap();
    let error = Model::options().meshes(true).load(&draco).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported && error.to_string().contains("Draco"),
        "{error}"
    );
    assert_eq!(Model::load(draco).unwrap().clips().len(), 3);
}

/// The bytes are from meshoptimizer 1.3's own encoder.
#[test]
fn meshopt_normals_colours_and_triangles_decode() {
    let normals = [[0.0, 0.6, 0.8], [-0.6, 0.0, -0.8], [0.48, -0.6, -0.64]];
    let colors = [[1.0, 0.5, 0.0, 1.0], [0.2, 0.4, 0.9, 0.5], [0.0, 1.0, 0.3, 0.0]];
    let load = |attributes: Value, indices: Value, count, parts: &[(&str, Value, Value)]| {
        let mut file = json!({ "asset": { "version": "2.0" }, "nodes": [{ "mesh": 0 }], "buffers": [], "bufferViews": [],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
            "accessors": [{ "componentType": 5126, "count": count, "type": "VEC3" }] });
        for (at, (data, packing, accessor)) in parts.iter().enumerate() {
            let (mut packing, mut accessor) = (packing.clone(), accessor.clone());
            (packing["buffer"], packing["byteLength"]) =
                (at.into(), (data.trim_end_matches('=').len() * 3 / 4).into());
            (accessor["bufferView"], accessor["count"]) = (at.into(), packing["count"].clone());
            let view = json!({ "buffer": at, "byteLength": 0, "byteStride": packing["byteStride"], "extensions": { "KHR_meshopt_compression": packing } });
            for (list, item) in [
                ("buffers", json!({ "uri": format!("data:;base64,{data}") })),
                ("bufferViews", view),
                ("accessors", accessor),
            ] {
                file[list].as_array_mut().unwrap().push(item);
            }
        }
        Model::options().meshes(true).from_bytes(file.to_string()).unwrap().meshes()[0].clone()
    };
    for (stride, slack, packed_normals, packed_colors) in [
        (
            4,
            0.02,
            "oAE8AAAA/VsBPAAAACa2AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADZ/AA==",
            "oAE8AAAACTIBPAAAAFBmATwAAAAl/gE8AAAAfX8AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAf38A/w==",
        ),
        (
            8,
            1e-4,
            "oAEsAAAAsAE8AAAA/1kBPAAAAJLVATwAAAAmtAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAANs2/38AAA==",
            "oAE8AAAAyc0BPAAAAAs0ATwAAADQZgE8AAAATmYBNAAAAGUBPAAAACf/ASAAAAABPAAAAH1/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA/3//fwAA//8=",
        ),
    ] {
        let packing = |filter| json!({ "mode": "ATTRIBUTES", "filter": filter, "count": 3, "byteStride": stride });
        let accessor = |kind: u32, shape| json!({ "componentType": kind + stride / 2, "type": shape, "normalized": true });
        let parts = [
            (packed_normals, packing("OCTAHEDRAL"), accessor(5118, "VEC3")),
            (packed_colors, packing("COLOR"), accessor(5119, "VEC4")),
        ];
        let mesh =
            load(json!({ "POSITION": 0, "NORMAL": 1, "COLOR_0": 2 }), Value::Null, 3, &parts);
        let ours = mesh.normals().as_flattened().iter().chain(mesh.colors().as_flattened());
        let truth = normals.as_flattened().iter().chain(colors.as_flattened());
        assert!(ours.zip(truth).filter(|(a, b)| (*a - *b).abs() < slack).count() == 21, "{mesh:?}");
    }
    let triangles = (
        "4fAQ/v8e/x4C/s/wDP8CAgL/PCcaAA4AdodWZ3iphmWJaJgBaQAA",
        json!({ "mode": "TRIANGLES", "count": 30, "byteStride": 4 }),
        json!({ "componentType": 5125, "type": "SCALAR" }),
    );
    let truth = [
        0, 1, 2, 2, 1, 3, 4, 6, 5, 7, 8, 9, 9, 8, 10, 40, 20, 33, 33, 20, 34, 33, 34, 20, 0, 1, 2,
        7, 9, 41,
    ];
    assert_eq!(load(json!({ "POSITION": 0 }), 1.into(), 42, &[triangles]).indices(), truth);
}

/// A strip of vertices at (1, 0, 0) that eight joints at the origin pull equally, with a texture.
fn ring(count: usize, texture: &str, options: ModelOptions) -> foley::Result<Model> {
    let lists: [(&[f32], &str); 4] = [
        (&[1.0, 0.0, 0.0], "VEC3"),
        (&[0.0, 1.0, 2.0, 3.0], "VEC4"),
        (&[4.0, 5.0, 6.0, 7.0], "VEC4"),
        (&[0.5; 4], "VEC4"),
    ];
    let data = lists
        .map(|(one, _)| Vec::from_iter(one.repeat(count).iter().flat_map(|it| it.to_le_bytes())));
    let each = |make: &dyn Fn(usize) -> Value| Value::from_iter((0..4).map(make));
    let file = json!({
        "asset": { "version": "2.0" }, "nodes": [{}, {}, {}, {}, {}, {}, {}, {}, { "mesh": 0, "skin": 0 }],
        "skins": [{ "joints": [0, 1, 2, 3, 4, 5, 6, 7] }],
        "meshes": [{ "primitives": [{ "mode": 5, "material": 0, "attributes":
            { "POSITION": 0, "NORMAL": 0, "JOINTS_0": 1, "JOINTS_1": 2, "WEIGHTS_0": 3, "WEIGHTS_1": 3 } }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }], "images": [{ "uri": texture }],
        "buffers": each(&|at| json!({ "uri": at.to_string() })),
        "bufferViews": each(&|at| json!({ "buffer": at, "byteLength": data[at].len() })),
        "accessors": each(&|at| json!({ "bufferView": at, "componentType": 5126, "count": count, "type": lists[at].1 })),
    });
    options
        .meshes(true)
        .buffers(move |name| Ok(data[name.parse::<usize>().unwrap()].clone()))
        .from_bytes(file.to_string())
}

#[test]
fn eight_weights_count_and_dual_quaternions_keep_a_twisted_limbs_girth() {
    let model = ring(4, "skin.png", Model::options()).unwrap();
    let (mesh, mut pose) = (&model.meshes()[0], Pose::new(model.skeleton()));
    assert_eq!((mesh.weights_per_vertex(), mesh.indices()), (8, &[0, 1, 2, 1, 3, 2][..]));
    (4..8).for_each(|at| pose.set_local(joint(at), Transform::at([0.0, 2.0, 0.0]).with_yaw(2.0)));
    let halfway = Quat::from_rotation_y(1.0) * Vec3::X;
    for (skinning, girth) in [(Skinning::Linear, 1_f32.cos()), (Skinning::DualQuaternion, 1.0)] {
        let mut posed = Deformed::new(skinning);
        mesh.deform(&pose, &mut posed);
        assert!(
            (halfway * girth + Vec3::Y).distance(posed.positions()[3].into()) < 1e-5,
            "{posed:?}"
        );
        assert!(halfway.distance(posed.normals()[3].into()) < 1e-5);
        assert_eq!(heap_use(|| mesh.deform(&pose, &mut posed)).allocations, 0);
        mesh.deform(&Pose::new(stick(&[]).skeleton()), &mut posed);
        assert!(posed.positions().is_empty());
    }
    let mut duals = [[0.0; 12]; 8];
    pose.write_skin_dual_quaternions(0, &mut duals);
    let [real, dual, scale] = [0, 4, 8].map(|at| Quat::from_slice(&duals[7][at..]));
    assert!(
        real.angle_between(Quat::from_rotation_y(2.0)) < 1e-3
            && scale.xyz().distance(Vec3::ONE) < 1e-5
    );
    assert!(Vec4::from(dual * real.conjugate()).distance(Vec4::Y) < 1e-5);
}

#[test]
fn a_textures_path_is_given_only_if_a_buffer_there_could_be_read() {
    for (uri, confine, path) in [
        ("maps/my%20skin.png", true, Some("maps/my skin.png")),
        ("../skin.png", false, Some("../skin.png")),
        ("../skin.png", true, None),
        ("/textures/skin.png", false, None),
    ] {
        let model = ring(3, uri, Model::options().confine(confine)).unwrap();
        let material = model.meshes()[0].material();
        assert_eq!((material.texture_path(), material.base_color()), (path, [1.0, 0.5, 0.0, 1.0]));
        assert_eq!(model.warnings().is_empty(), path.is_some());
    }
}

#[test]
fn ten_times_the_vertices_take_at_most_twelve_times_the_memory_up_to_the_limit() {
    let cost = |count| {
        let mut model = None;
        heap_use(|| model = ring(count, "", Model::options()).ok()).net_bytes
    };
    assert!(cost(2_000) > 100_000 && cost(20_000) <= 12 * cost(2_000));
    assert_eq!(
        ring(2_000, "", Model::options().max_values(9_000)).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
}

#[test]
fn meshes_come_only_when_asked_for_and_a_baked_file_carries_them() {
    assert!(humanoid().meshes().is_empty());
    for name in ["models/MorphStressTest.glb", "pipeline/vrm/Godette_vrm_v4.vrm"] {
        let Some(model) = with_meshes(name) else { return };
        let bytes = model.to_bytes();
        let baked = Model::options().meshes(true).from_bytes(&bytes).unwrap();
        assert!(
            !model.meshes().is_empty()
                && format!("{:?}", baked.meshes()) == format!("{:?}", model.meshes())
        );
        assert!(
            baked.to_bytes() == bytes && Model::from_bytes(&bytes).unwrap().meshes().is_empty()
        );
    }
}
