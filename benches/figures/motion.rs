//! The figures of an action game's hero: how true it moves, and what its features cost unused.

use foley::animation::{Controller, Model, Play};
use foley_support::course;

use foley_support::harness::{figure, race, times};
use foley_support::workloads::animation::{Crowd, rig};
use foley_support::{MAIN_RIG, shared};

/// The layers of *rig*, and one of every feature, none of them active.
const UNUSED: &str = include_str!("unused.toml");

/// The figures that are no timings.
pub fn accuracy() {
    let Some(path) = shared(MAIN_RIG) else { return };
    let controller = course::controller(Some(&path));
    let feet = course::footwork(&controller, &[("speed", 1.0)]);
    eprintln!("{feet:.2?}");
    figure("motion.slide_cm", feet.travel.into());
    figure("motion.hips_step_cm", feet.hips_step.into());
    let [ahead, at_goal] = [false, true].map(|has_goal| course::aim_degrees(&controller, has_goal));
    figure("motion.aim_degrees", ahead.max(at_goal).into());
    figure("motion.warp_cm", course::warp_miss(&controller)[0].into());
    figure("motion.speed_error", course::speed_error(&controller).into());
}

pub fn unused(model: &Model, count: usize) -> foley::Result<Crowd> {
    let controller = Controller::from_bytes(UNUSED, model)?;
    let plays = ["move", "reload", "hit"].iter().map(|name| controller.state(name).map(Play::new));
    let plays = plays.collect::<foley::Result<Vec<_>>>()?;
    Ok(Crowd::new(controller, &plays, count, 1))
}

pub fn cost() -> foley::Result<()> {
    let Some(path) = shared(MAIN_RIG) else { return Ok(()) };
    let model = Model::load(path)?;
    let (mut bare, mut laden) = (rig(&model, 1_000, 1, 0)?, unused(&model, 1_000)?);
    let [without, with] =
        race(300, [&mut times(6, || bare.frame()), &mut times(6, || laden.frame())]);
    [&bare, &laden].iter().for_each(|crowd| crowd.check());
    let hand = model.joint("DEF-hand.R")?;
    let [a, b] = [&bare, &laden]
        .map(|it| it.animation.pose(it.characters[7]).and_then(|it| it.matrix(hand)));
    assert_eq!(a, b);
    figure("motion.unused", with / without);
    Ok(())
}
