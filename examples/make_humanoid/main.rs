//! Writes `assets/humanoid.glb`: a low-poly person, 1.75 m tall and facing +Z, with eight clips.
//!
//! `cargo run --example make_humanoid`

mod clips;
mod glb;
mod mesh;
mod rig;

fn main() -> std::io::Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb");
    let bytes = glb::write(&mesh::build(), &clips::ALL);
    println!("{path}: {} bytes", bytes.len());
    std::fs::write(path, bytes)
}
