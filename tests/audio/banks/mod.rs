//! Banks: their files, their events, their music and their mix.
#![cfg(feature = "bank")]

mod events;
mod files;
mod mix;
mod music;
mod rooms;

use foley::audio::bank::{Bank, BankOptions};

use foley_support::rig::*;

/// A name like `2x4800` is a sound that holds the level 2 for 4,800 frames.
fn options(text: &str) -> BankOptions {
    text.split('"').fold(Bank::options(), |options, name| {
        match name.split_once('x').map(|(level, frames)| (level.parse::<f32>(), frames.parse())) {
            Some((Ok(level), Ok(frames))) => options.sound(name, &steady(level, frames)),
            _ => options,
        }
    })
}

/// The same sound each time, as a file that has not changed gives.
fn steady(level: f32, frames: usize) -> Sound {
    type Made = std::collections::HashMap<(u32, usize), Sound>;
    thread_local!(static MADE: std::cell::RefCell<Made> = Default::default());
    MADE.with_borrow_mut(|made| {
        made.entry((level.to_bits(), frames)).or_insert_with(|| sound(&vec![level; frames])).clone()
    })
}

fn try_bank(text: &str) -> foley::Result<Bank> {
    options(text).from_bytes(format!("version = 1\n{text}"))
}

fn bank(text: &str) -> Bank {
    try_bank(text).unwrap()
}

fn rig(text: &str) -> Rig {
    let mut rig = Rig::mono();
    rig.add_bank(&bank(text));
    rig
}

/// Each level that is heard, with the frame where it begins.
fn steps(samples: &[f32]) -> Vec<(usize, f32)> {
    let mut steps: Vec<_> = samples.iter().map(|it| (it * 1e3).round() / 1e3).enumerate().collect();
    steps.dedup_by_key(|step| step.1);
    steps
}

fn told(rig: &mut Rig) -> Vec<AudioEvent> {
    let mut events = Vec::new();
    rig.drain_events(&mut events);
    events
}
