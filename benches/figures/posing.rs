//! The animation figures that need no peer.

use foley::animation::Model;

use super::live::{Live, STAGES};
use foley_support::harness::{cpu_seconds, figure, race, race_all, times, wall_seconds};
use foley_support::workloads::animation::{Skinned, bytes, retargeted_and_native, rig, single};
use foley_support::{MAIN_RIG, shared};

const CHARACTERS: usize = 1_000;

/// Microseconds a character, from the seconds of so many frames.
fn each(seconds: f64, frames: usize) -> f64 {
    seconds * 1e6 / (frames * CHARACTERS) as f64
}

/// The mixer runs between live frames, untimed, so both rivals are timed a frame at a time.
fn live(model: &Model) -> foley::Result<()> {
    const FRAMES: usize = 12;
    let (mut bare, mut live) = (rig(model, CHARACTERS, 1, 0)?, Live::new(model, CHARACTERS)?);
    let (mut least_bare, mut least_live, mut its_stages) =
        (f64::MAX, f64::MAX, [0.0; STAGES.len()]);
    for round in 0..150 {
        least_bare = least_bare.min((0..FRAMES).map(|_| cpu_seconds(&mut || bare.frame())).sum());
        let (mut seconds, mut stages) = (0.0, [0.0; STAGES.len()]);
        for _ in 0..FRAMES {
            let mut add =
                |frame: [f64; _]| stages.iter_mut().zip(frame).for_each(|(sum, it)| *sum += it);
            seconds += cpu_seconds(&mut || add(live.frame()));
            live.mix();
        }
        // At first, fewer footsteps are sounding.
        if round >= 15 && seconds < least_live {
            (least_live, its_stages) = (seconds, stages);
        }
    }
    bare.check();
    live.check();
    eprintln!(
        "live: {:.3} µs a character, against rig's {:.3}",
        each(least_live, FRAMES),
        each(least_bare, FRAMES)
    );
    for (stage, seconds) in STAGES.iter().zip(its_stages) {
        eprintln!("  {stage}: {:.3} µs", each(seconds, FRAMES));
    }
    figure("pose.live", least_live / least_bare);
    Ok(())
}

fn skin(model: &Model) -> foley::Result<()> {
    let mut bare = single(model, CHARACTERS)?;
    let mut columns = Skinned::<16>::new(single(model, CHARACTERS)?);
    let mut rows = Skinned::<12>::new(single(model, CHARACTERS)?);
    let [without, with_columns, with_rows] = race(
        150,
        [
            &mut times(20, || bare.frame()),
            &mut times(20, || columns.frame()),
            &mut times(20, || rows.frame()),
        ],
    );
    bare.check();
    columns.check();
    rows.check();
    eprintln!(
        "single: {:.3} µs a character, and {:.3} with its skin",
        each(without, 20),
        each(with_columns, 20)
    );
    figure("pose.skin", with_columns / without);
    figure("pose.skin_3x4", with_rows / without);
    Ok(())
}

/// A character's cost in a scene of 16, over its cost in a crowd.
fn small_scenes(model: &Model) -> foley::Result<()> {
    for (name, mut few, mut many) in [
        ("pose.single_16", single(model, 16)?, single(model, CHARACTERS)?),
        ("pose.rig_16", rig(model, 16, 1, 0)?, rig(model, CHARACTERS, 1, 0)?),
    ] {
        let [small, large] =
            race(100, [&mut times(500, || few.frame()), &mut times(8, || many.frame())]);
        [few, many].iter().for_each(|crowd| crowd.check());
        eprintln!("{name}: {:.3} µs a character, against {:.3}", each(small, 8), each(large, 8));
        figure(name, small / large);
    }
    Ok(())
}

pub fn figures() -> foley::Result<()> {
    let Some(path) = shared(MAIN_RIG) else { return Ok(()) };
    let model = Model::load(&path)?;
    live(&model)?;
    skin(&model)?;
    small_scenes(&model)?;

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
