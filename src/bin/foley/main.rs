//! The `foley` command: checks and bakes assets with the same code that a game runs.

mod audition;
mod bake;
mod bank;
mod capture;
mod impulse;
mod inspect;
mod obj;
mod output;
mod play;
mod pose;
mod reading;
mod retarget;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Plays, inspects, poses and bakes a game's sounds and models.
///
/// Results go to standard output, and progress and warnings to standard error. The exit status is
/// 0 on success, 1 for a bad file and 2 for bad usage. A file's kind is told by its content.
#[derive(Parser)]
#[command(name = "foley", version)]
enum Command {
    Play(play::Play),
    Inspect(inspect::Inspect),
    Pose(pose::Pose),
    Bake(bake::Bake),
    Retarget(retarget::Retarget),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Play(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Pose(command) => command.run(),
        Command::Bake(command) => command.run(),
        Command::Retarget(command) => command.run(),
    };
    output::obey_interrupt();
    match outcome.and_then(|text| terminal::print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("foley: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Ends the program for usage that is only found to be bad once the file is open.
fn bad_usage(message: impl std::fmt::Display) -> ! {
    Command::command().error(clap::error::ErrorKind::InvalidValue, message).exit()
}

/// Parses a number that must lie in a range.
fn number_in(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            format!("expected a number from {:?} to {:?}", range.start(), range.end())
        })
    }
}
