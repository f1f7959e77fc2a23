//! How memory grows.

use foley::animation::{Animation, Model};
use foley::audio::{Audio, AudioConfig, Cue, Sound};

use crate::chart::Chart;
use crate::motion::wobbling;
use foley_support::heap_use;
use foley_support::workloads::animation::rig;
use foley_support::workloads::culling::World;
use foley_support::workloads::hierarchy::Forest;
use foley_support::{MAIN_RIG, shared};

/// What `make` leaves on the heap.
fn kilobytes<T>(make: impl FnOnce() -> T) -> f64 {
    let mut kept = None;
    heap_use(|| kept = Some(make())).net_bytes as f64 / 1e3
}

fn characters(model: &Model, count: usize) -> impl Sized + use<> {
    let mut crowd = rig(model, count, 1, 0).unwrap();
    crowd.frame();
    crowd
}

fn one_character(joints: usize) -> impl Sized {
    let (model, mut animation) = (wobbling(joints).1, Animation::new());
    let character = animation.spawn(&model);
    animation.play(character, model.clips()[0].id());
    animation.update(0.0);
    (model, animation)
}

fn real_voices(count: usize) -> impl Sized {
    let config = AudioConfig::default().real_voices(count).virtual_voices(count);
    let (mut audio, mixer) = Audio::offline(config).unwrap();
    let sound = Sound::from_samples(48_000, 1, &[0.5; 480]).unwrap();
    (0..count).for_each(|_| _ = audio.play(Cue::new(&sound).looping()));
    audio.update(0.0);
    assert_eq!(audio.stats().real_voices, count);
    (audio, mixer)
}

pub fn charts() -> Vec<Chart> {
    let mut world = Chart::new("memory", "Memory", ["count", "kB"], &[100, 1_000, 10_000, 100_000]);
    if let Some(model) = shared(MAIN_RIG).map(|path| Model::load(path).unwrap()) {
        world =
            world.line("characters of 53 joints", |count| kilobytes(|| characters(&model, count)));
    }
    let world = world
        .line("sources, with the mixer", |count| kilobytes(|| World::plain().far(count)))
        .line("nodes", |count| kilobytes(|| Forest::bushy(count).transforms));
    let parts = Chart::new(
        "memory-parts",
        "Memory against joints and voices",
        ["count", "kB"],
        &[10, 100, 1_000, 10_000],
    )
    .line("joints of a character and its clip", |count| kilobytes(|| one_character(count)))
    .line("real voices", |count| kilobytes(|| real_voices(count)));
    vec![world, parts]
}
