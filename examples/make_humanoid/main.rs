//! Writes `assets/humanoid.glb`: a low-poly person, 1.75 m tall and facing +Z, with eight clips.
//! `assets/fighting.glb` has four more for the same person.
//!
//! `cargo run --example make_humanoid`

mod clips;
mod glb;
mod mesh;
mod rig;

fn main() -> std::io::Result<()> {
    let mesh = mesh::build();
    // A skin needs a mesh, and one triangle will do.
    for (name, mesh, clips) in
        [("humanoid", &mesh[..], &clips::ALL[..]), ("fighting", &mesh[..3], &clips::FIGHTING)]
    {
        let (path, bytes) =
            (format!("{}/assets/{name}.glb", env!("CARGO_MANIFEST_DIR")), glb::write(mesh, clips));
        println!("{path}: {} bytes", bytes.len());
        std::fs::write(path, bytes)?;
    }
    Ok(())
}
