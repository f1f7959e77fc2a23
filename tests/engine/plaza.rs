//! The demo's scene, as a whole.

use foley::animation::Model;
use foley::audio::Mixer;
use foley::{Engine, EngineConfig};
use foley_demos::plaza::{cast, scene};

use cast::{Rig, Sounds};
use foley_support::{Heap, heap_use, shared};
use scene::Plaza;

struct Run(Engine, Mixer, Plaza);

impl Run {
    fn new(model: Model, threads: usize, characters: usize, sources: usize) -> Self {
        let (mut engine, mixer) =
            Engine::offline(EngineConfig::default().threads(threads)).unwrap();
        let mut plaza = Plaza::new(
            &mut engine,
            Rig::new(model).unwrap(),
            &Sounds::built_in().unwrap(),
            sources,
            1,
        )
        .unwrap();
        plaza.set_crowd(&mut engine, characters);
        Self(engine, mixer, plaza)
    }

    fn fill(&mut self, samples: &mut [f32]) {
        let Self(engine, mixer, plaza) = self;
        for frame in samples.chunks_mut(1_600) {
            plaza.advance(engine, 1.0 / 60.0);
            engine.update(1.0 / 60.0);
            mixer.render(frame);
        }
    }

    fn seconds(&mut self, seconds: usize) -> Vec<f32> {
        let mut samples = vec![0.0; seconds * 96_000];
        self.fill(&mut samples);
        samples
    }
}

fn ours() -> Model {
    cast::built_in_model().unwrap()
}

#[test]
fn the_plaza_is_the_same_on_any_threads_and_does_not_clip() {
    let [one, two] = [1, 2].map(|threads| Run::new(ours(), threads, 300, 10_000).seconds(2));
    assert!(one == two);
    let peak = one.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
    assert!((0.05..1.0).contains(&peak), "{peak}");
}

#[test]
fn a_warm_frame_on_one_thread_does_not_allocate() {
    let mut run = Run::new(ours(), 1, 1_000, 10_000);
    let mut samples = run.seconds(3);
    assert_eq!(heap_use(|| run.fill(&mut samples)), Heap::default());
    assert_eq!(run.0.stats().audio.real_voices, 64);
}

#[test]
fn with_workers_the_allocations_do_not_grow_with_the_scene() {
    let [small, large] = [(200, 1_000), (1_600, 16_000)].map(|(characters, sources)| {
        let mut run = Run::new(ours(), 2, characters, sources);
        let mut samples = run.seconds(2);
        heap_use(|| run.fill(&mut samples[..96_000])).allocations
    });
    // The pool's queue takes a new block now and then, wherever it has got to.
    assert!(large <= small + 2 && small <= 3 * 60, "{small} and {large}");
}

#[test]
fn the_plaza_takes_any_model_and_steps_on_it() {
    let Some(folder) = shared("models") else { return };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in
        paths.filter(|path| path.extension().is_some_and(|kind| kind == "glb" || kind == "gltf"))
    {
        let mut run = Run::new(Model::load(&path).unwrap(), 1, 2, 0);
        run.seconds(4);
        let mut events = Vec::new();
        run.0.drain_events(&mut events);
        let is_step = |event: &foley::EngineEvent| {
            matches!(
                event,
                foley::EngineEvent::Animation(foley::animation::AnimationEvent::Marker(_))
            )
        };
        assert!(events.iter().any(is_step), "{}", path.display());
    }
}
