//! Skinning on the CPU, and how reading and skinning grow with a file.

use std::fmt::Write;
use std::hint::black_box;

use foley::animation::{Animator, Deformed, Mesh, Model, Play, Scratch};
use glam::{Mat4, Vec3};

use foley_support::harness::{figure, race, times};
use foley_support::{MAIN_RIG, shared};

/// What a game would write for itself.
fn plain(mesh: &Mesh, palette: &[Mat4], out: &mut Vec<[Vec3; 2]>) {
    let pulls = mesh.joints().as_chunks::<4>().0.iter().zip(mesh.weights().as_chunks::<4>().0);
    let vertices = mesh.positions().iter().zip(mesh.normals()).zip(pulls);
    out.clear();
    out.extend(vertices.map(|((position, normal), (joints, weights))| {
        let pull = |at: usize| palette[usize::from(joints[at])] * weights[at];
        let matrix = pull(0) + pull(1) + pull(2) + pull(3);
        [
            matrix.transform_point3((*position).into()),
            matrix.transform_vector3((*normal).into()).normalize(),
        ]
    }));
}

pub fn figures() -> foley::Result<()> {
    growth();
    let Some(path) = shared(MAIN_RIG) else { return Ok(()) };
    let model = Model::options().meshes(true).load(path)?;
    let mut animator = Animator::new(&model);
    animator.play(Play::new(model.clip("Walk_Loop")?).skip(0.3));
    animator.evaluate(&mut Scratch::new());
    let (pose, mut posed, mut theirs) = (animator.pose(), Deformed::default(), Vec::new());
    let mut rows = vec![[0.0; 16]; model.skeleton().skins()[0].joints().len()];
    let mut palette = vec![Mat4::ZERO; rows.len()];
    let ours = times(10, || {
        model.meshes().iter().for_each(|mesh| mesh.deform(pose, black_box(&mut posed)))
    });
    let glam = times(10, || {
        pose.write_skin(0, &mut rows);
        palette
            .iter_mut()
            .zip(&rows)
            .for_each(|(out, matrix)| *out = Mat4::from_cols_array(matrix));
        model.meshes().iter().for_each(|mesh| plain(mesh, &palette, black_box(&mut theirs)));
    });
    let [ours, glam] = race(100, [&mut { ours }, &mut { glam }]);
    let mut both = theirs.iter().zip(posed.positions().iter().zip(posed.normals()));
    assert!(
        !theirs.is_empty()
            && both
                .all(|([a, b], (c, d))| a.distance((*c).into()) + b.distance((*d).into()) < 1e-4)
    );
    figure("skin.cpu", glam / ours);
    Ok(())
}

/// A BVH of a chain of twenty joints.
fn take(frames: usize) -> Vec<u8> {
    let joint = "JOINT a\n{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n";
    let (joints, ends) = (joint.repeat(20), "}\n".repeat(21));
    let mut text = format!(
        "HIERARCHY\nROOT a\n{{\n{joints}{ends}MOTION\nFrames: {frames}\nFrame Time: 0.01\n"
    );
    for at in 0..frames * 60 {
        let degrees = 20.0 * ((at / 60) as f32 * 0.05 + (at % 60) as f32).sin();
        _ = write!(text, "{degrees:.3}{}", if at % 60 == 59 { '\n' } else { ' ' });
    }
    text.into()
}

/// A text FBX of a strip of squares.
fn strip(squares: usize) -> Vec<u8> {
    let points = Vec::from_iter((0..=squares).map(|at| format!("{at},0,0,{at},1,0"))).join(",");
    let corners =
        (0..squares).map(|at| format!("{},{},{},-{}", 2 * at, 2 * at + 2, 2 * at + 3, 2 * at + 2));
    let corners = Vec::from_iter(corners).join(",");
    let text = format!(
        "; FBX 7.5.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7500\n}}\nObjects: {{\n\
         Geometry: 1, \"Geometry::\", \"Mesh\" {{\nVertices: *{} {{\na: {points}\n}}\n\
         PolygonVertexIndex: *{} {{\na: {corners}\n}}\n}}\nModel: 2, \"Model::strip\", \"Mesh\" {{\n}}\n}}\n\
         Connections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n}}\n",
        6 * squares + 6,
        4 * squares
    );
    text.into()
}

/// The time for ten times the frames, or the vertices, over the time for once.
fn growth() {
    let files = [
        ("load.frames_growth", [2_000, 20_000].map(take)),
        ("load.vertices_growth", [5_000, 50_000].map(strip)),
    ];
    for (name, [small, large]) in files.into_iter().take(if cfg!(feature = "fbx") { 2 } else { 1 })
    {
        let load = |bytes: &[u8]| {
            let model = Model::options().meshes(true).from_bytes(bytes).unwrap();
            assert_eq!(model.clips().len() + model.meshes().len(), 1);
            let pose = foley::animation::Pose::new(model.skeleton());
            model
                .meshes()
                .iter()
                .for_each(|mesh| mesh.deform(&pose, black_box(&mut Deformed::default())));
        };
        let [once, ten_times] = race(5, [&mut || load(&small), &mut || load(&large)]);
        figure(name, ten_times / once);
    }
}
