//! foley beside its peers, on the same work. `scripts/bench` runs this.
#![allow(dead_code, reason = "the workloads also serve the figures that need no peer")]

#[path = "../../figures/animation.rs"]
mod animation;
mod audio;
mod bevy;
mod convolvers;
#[path = "../../figures/convolving.rs"]
mod convolving;
#[path = "../../figures/harness.rs"]
mod harness;
#[path = "../../figures/mixing.rs"]
mod mixing;
mod openal;
mod posing;
mod rust_mixers;

fn main() -> foley::Result<()> {
    if harness::wanted("audio") {
        audio::figures();
    }
    if harness::wanted("audio") || harness::wanted("rooms") {
        convolvers::figures();
    }
    if harness::wanted("animation") {
        posing::figures()?;
    }
    Ok(())
}
