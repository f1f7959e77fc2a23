//! The animation figures that need no peer.

use foley::animation::Model;

use super::animation::{bytes, retargeted_and_native, rig};
use super::harness::{MAIN_RIG, figure, race, race_all, shared, times, wall_seconds};

pub fn figures() -> foley::Result<()> {
    let Some(path) = shared(MAIN_RIG) else { return Ok(()) };
    let model = Model::load(&path)?;

    let [mut one, mut two] = [rig(&model, 4_000, 1, 0)?, rig(&model, 4_000, 2, 0)?];
    let seconds = race_all(
        60,
        &mut [&mut times(5, || one.frame()), &mut times(5, || two.frame())],
        wall_seconds,
    );
    figure("pose.threads", seconds[0] / seconds[1]);

    let [mut bare, mut laden] = [rig(&model, 1_000, 1, 0)?, rig(&model, 1_000, 1, 8)?];
    let [without, with] =
        race(300, [&mut times(6, || bare.frame()), &mut times(6, || laden.frame())]);
    figure("pose.idle_layers", with / without);
    [one, two, bare, laden].iter().for_each(|crowd| crowd.check());

    if let Some(target) = shared("models/mannequiny.glb") {
        let [mut borrowed, mut own] =
            retargeted_and_native(&model, &Model::load(target)?, "run", 1_000)?;
        let [retargeted, native] =
            race(100, [&mut times(6, || borrowed.frame()), &mut times(6, || own.frame())]);
        [borrowed, own].iter().for_each(|crowd| crowd.check());
        figure("pose.retargeted", retargeted / native);
    }
    figure("pose.bytes", bytes(&model) as f64);

    let json = std::fs::read(&path)?;
    let mut parse = || drop(serde_json::from_slice::<serde_json::Value>(&json).unwrap());
    let [parsing, loading] = race(8, [&mut parse, &mut || drop(Model::load(&path).unwrap())]);
    eprintln!(
        "the main rig loads and packs in {:.0} ms, and its JSON parses in {:.0} ms",
        loading * 1e3,
        parsing * 1e3
    );
    figure("pose.load", loading / parsing);
    Ok(())
}
