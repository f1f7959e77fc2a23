//! The figures that need no peer: `cargo bench --bench figures -- [audio|animation|frame|bulk]...`
//!
//! `motion` and `sync` print those of `animation` and of `frame` that are no timings.

mod banks;
mod bulk;
mod frame;
mod live;
mod motion;
mod posing;
mod rooms;
mod skinning;
mod sync;
mod voices;

use foley_support::harness::wanted;
use foley_support::workloads::{culling, hierarchy};

fn main() -> foley::Result<()> {
    if wanted("audio") {
        culling::figures();
        voices::figures();
    }
    if wanted("audio") || wanted("banks") {
        banks::figures();
    }
    if wanted("audio") || wanted("rooms") {
        rooms::figures();
    }
    if wanted("animation") {
        posing::figures()?;
        skinning::figures()?;
        motion::cost()?;
    }
    if wanted("animation") || wanted("motion") {
        motion::accuracy();
    }
    if wanted("frame") || wanted("sync") {
        sync::figures()?;
    }
    if wanted("frame") {
        hierarchy::figures();
        frame::loading_figure();
    }
    #[cfg(feature = "inspect")]
    if wanted("frame") || wanted("inspect") {
        frame::inspector_figures();
    }
    if wanted("bulk") {
        bulk::figures();
    }
    Ok(())
}
