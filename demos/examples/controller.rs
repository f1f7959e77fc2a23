//! Runs a controller file: idle, walk and run by speed, a jump, a masked reload, an additive hit
//! and a roll. Prints what happens, and draws a frame every 0.2 s.

use std::path::PathBuf;

use clap::Parser;
use foley::animation::{Animation, AnimationEvent, Cause, Controller, Model};

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value = "assets/humanoid.glb")]
    model: PathBuf,
    #[arg(long, default_value = "assets/humanoid.toml")]
    controller: PathBuf,
    /// Where to write a contact sheet, as a PNG.
    #[arg(long)]
    sheet: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    let controller = Controller::load(&arguments.controller, &Model::load(&arguments.model)?)?;
    let speed = controller.param::<f32>("speed")?;
    let trigger = |name| controller.trigger(name);
    let presses = [
        (240, trigger("jump")?),
        (350, trigger("reload")?),
        (475, trigger("hit")?),
        (520, trigger("roll")?),
    ];

    let mut animation = Animation::new();
    let hero = animation.spawn(&controller);
    let (mut events, mut sheet) = (Vec::new(), foley_demos::sheet::Sheet::new(10, 5));
    for frame in 0..600 {
        animation.set_param(
            hero,
            speed,
            [0.0, 1.2, 3.3, 3.3, 0.0, 0.0, 1.2, 1.2, 0.0, 0.0][frame / 60],
        );
        for (_, trigger) in presses.iter().filter(|(at, _)| *at == frame) {
            animation.trigger(hero, *trigger);
        }
        animation.update(1.0 / 60.0);

        animation.drain_events(&mut events);
        for event in events.drain(..) {
            if let AnimationEvent::Marker(marker) = event {
                let joint = marker
                    .joint
                    .map(|at| controller.model().skeleton().joints()[at.index()].name());
                println!(
                    "{:6.3} marker at {}",
                    marker.time.elapsed().as_f64(),
                    joint.unwrap_or("no joint")
                );
            } else if let AnimationEvent::Entered(entered) = event
                && let Cause::Transition(number) = entered.cause
            {
                let state =
                    entered.state.and_then(|state| controller.state_name(state)).unwrap_or("");
                let why = controller.describe_transition(number).unwrap_or("");
                println!("{:6.3} {state}: {why}", entered.time.elapsed().as_f64());
            }
        }
        if let Some(pose) = animation.pose(hero).filter(|_| frame % 12 == 0) {
            sheet.draw(pose, glam::Vec3::ZERO);
            sheet.ground(|_| 0.0);
        }
    }
    arguments.sheet.map_or(Ok(()), |path| sheet.save(&path))
}
