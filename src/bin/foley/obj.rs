//! Posed meshes as a Wavefront OBJ.

use std::fmt::{self, Write};

use foley::animation::{Deformed, Mesh, Pose};

pub fn text(meshes: &[Mesh], pose: &Pose) -> String {
    let mut text = String::new();
    write(&mut text, meshes, pose).expect("a string takes any text");
    text
}

fn write(out: &mut String, meshes: &[Mesh], pose: &Pose) -> fmt::Result {
    // OBJ counts positions, UVs and normals from 1, each through the whole file.
    let (mut posed, mut firsts) = (Deformed::default(), [1; 3]);
    for mesh in meshes {
        mesh.deform(pose, &mut posed);
        let name = pose.skeleton().joints()[mesh.node().index()].name();
        let name = name.replace(|c: char| !c.is_alphanumeric() && !".:-".contains(c), "_");
        writeln!(out, "o {}", if name.is_empty() { "mesh" } else { &name })?;
        posed.positions().iter().try_for_each(|[x, y, z]| writeln!(out, "v {x} {y} {z}"))?;
        mesh.uvs().iter().try_for_each(|[u, v]| writeln!(out, "vt {u} {}", 1.0 - v))?;
        posed.normals().iter().try_for_each(|[x, y, z]| writeln!(out, "vn {x} {y} {z}"))?;
        let counts = [posed.positions().len(), mesh.uvs().len(), posed.normals().len()];
        for triangle in mesh.indices().chunks(3) {
            out.push('f');
            for index in triangle {
                let [place, uv, normal] = firsts.map(|first| first + *index as usize);
                match counts {
                    [_, 0, 0] => write!(out, " {place}"),
                    [_, _, 0] => write!(out, " {place}/{uv}"),
                    [_, 0, _] => write!(out, " {place}//{normal}"),
                    _ => write!(out, " {place}/{uv}/{normal}"),
                }?;
            }
            out.push('\n');
        }
        firsts = [0, 1, 2].map(|at| firsts[at] + counts[at]);
    }
    Ok(())
}
