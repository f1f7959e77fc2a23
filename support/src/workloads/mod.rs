//! The work that the benchmarks time. The figures, the charts and the peers all take it from here.

pub mod animation;
pub mod convolving;
pub mod culling;
pub mod hierarchy;
pub mod mixing;

use foley::Engine;
use foley_demos::plaza::{
    cast::{Rig, Sounds, built_in_model},
    scene::Plaza,
};

/// The demo's scene: 1,000 characters among 10,000 sources.
pub fn plaza(engine: &mut Engine) -> Plaza {
    let rig = Rig::new(built_in_model().unwrap()).unwrap();
    let mut plaza = Plaza::new(engine, rig, &Sounds::built_in().unwrap(), 10_000, 0).unwrap();
    plaza.set_crowd(engine, 1_000);
    plaza
}
