//! foley beside its peers, on the same work. `scripts/bench` runs this.

mod audio;
mod bevy;
mod convolvers;
mod openal;
mod posing;
mod rust_mixers;

use foley_support::harness;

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
