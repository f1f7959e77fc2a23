//! What an engine's plugin needs: its own thread pool, and the names of what events carry.
#![cfg(all(feature = "audio", feature = "animation"))]

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foley::animation::{Controller, MarkerId, Model, Play};
use foley::tasks::Workers;
use foley::{Engine, EngineConfig, Transform};

fn humanoid() -> Model {
    Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb")).unwrap()
}

/// The skins of a crowd that is large enough to be shared out.
fn skins(config: EngineConfig) -> Vec<[f32; 16]> {
    let (model, (mut engine, _mixer)) = (humanoid(), Engine::offline(config).unwrap());
    for index in 0..200 {
        let walker = engine.spawn(&model, Transform::IDENTITY);
        let walk = Play::new(model.clip("walk").unwrap()).skip(f64::from(index) / 200.0);
        engine.animation_mut().play(walker, walk);
    }
    engine.update(0.1);
    let mut skins = vec![[0.0; 16]; 200 * 20];
    engine.animation_mut().write_skins(20, &mut skins);
    skins
}

#[test]
fn a_pool_of_the_games_gives_the_same_poses_however_many_tasks_it_runs() {
    let expected = skins(EngineConfig::default().inline(true));
    assert_ne!(expected[10], expected[50 * 20 + 10]);
    for tasks in [0, 1, 3, 7] {
        let asked = Arc::new(AtomicUsize::new(0));
        let seen = asked.clone();
        let workers = Workers::from_pool(3, move |count, task| {
            seen.store(count, Relaxed);
            std::thread::scope(|scope| (0..tasks).for_each(|_| _ = scope.spawn(task)));
        });
        assert!(skins(EngineConfig::default().workers(workers)) == expected, "{tasks} tasks");
        assert_eq!(asked.load(Relaxed), 3);
    }
}

#[test]
fn an_inline_engine_and_a_pool_of_no_threads_stay_on_the_callers_thread() {
    let unused = |threads| Workers::from_pool(threads, |_, _| panic!("the pool was used"));
    let inline = skins(EngineConfig::default().workers(unused(4)).inline(true));
    assert!(skins(EngineConfig::default().workers(unused(0))) == inline);
}

#[test]
fn markers_ranges_and_montages_give_their_names_back() {
    let rules = |montages: [&str; 2]| {
        let mut text = String::from(
            "version = 1\n\
             clips.wave.markers = [{ name = 'hello', time = 0.1 }, { name = 'up', time = 0.2, until = 0.4 }]\n\
             layers = [{ name = 'slot' }]\n",
        );
        for name in montages {
            text += &format!("montages.{name}.sections = [{{ name = 'all', clip = 'wave' }}]\n");
        }
        Controller::from_bytes(text, &humanoid()).unwrap()
    };
    let (old, new) = (rules(["greet", "part"]), rules(["part", "shrug"]));
    for name in ["hello", "up"] {
        assert_eq!(old.marker_name(MarkerId::named(name)), Some(name));
    }
    assert_eq!(old.marker_name(MarkerId::named("absent")), None);
    assert_eq!(new.montage_name(old.montage("part").unwrap()), Some("part"));
    assert_eq!(new.montage_name(old.montage("greet").unwrap()), None);
}
