//! A day of the plaza, thinned. `scripts/test-soak` runs it.
#![cfg(all(feature = "audio", feature = "animation"))]

use foley::animation::MarkerId;
use foley::audio::{AudioConfig, Cue, Falloff, Format, Mixer, Quality, Sound};
use foley::{Engine, EngineConfig, Seconds, Transform};
use foley_demos::plaza::{cast, scene};
use foley_support::stage;

use cast::{Rig, Sounds};
use scene::Plaza;

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

const RATE: u32 = 2_000;
const FRAME: usize = 200;
const PACE: f32 = 0.375;
/// The watched loop is resampled, and comes round in this many of the output's frames.
const LAP: u64 = 1_980;

/// The plaza murmurs, while one walker's steps are 0.5 and one loop's start is -0.125.
struct Day {
    engine: Engine,
    mixer: Mixer,
    plaza: Plaza,
    sounds: Sounds,
    random: fastrand::Rng,
    rendered: u64,
    steps: u64,
    laps: u64,
    ends: usize,
}

impl Day {
    fn new() -> Self {
        let audio = AudioConfig::default().format(Format::new(RATE, 1).unwrap());
        let audio = audio.real_voices(4).quality(Quality::Linear).limiter(false);
        let (mut engine, mixer) =
            Engine::offline(EngineConfig::default().threads(1).audio(audio)).unwrap();
        let murmur = |frames| Sound::from_samples(RATE, 1, &vec![0.005; frames]).unwrap();
        let sounds = Sounds { steps: vec![murmur(100)], loops: vec![murmur(3_001), murmur(777)] };
        let rig = Rig::new(cast::built_in_model().unwrap()).unwrap();
        let plaza = Plaza::new(&mut engine, rig, &sounds, 100, 1).unwrap();

        let controller = stage::controller();
        let hero = engine.spawn(&controller, Transform::IDENTITY);
        engine.animation_mut().set_param(hero, controller.param("pace").unwrap(), PACE);
        let step = Cue::new(&Sound::from_samples(RATE, 1, &[0.5]).unwrap()).priority(255);
        let step = step.falloff(Falloff::linear(100.0, 200.0)).doppler(0.0).air_absorption(0.0);
        engine.on_marker(hero, MarkerId::named("step"), step);

        let mut lap = vec![0.0; LAP as usize * 11 / 10];
        lap[1_100] = -0.125;
        let lap = Sound::from_samples(RATE * 11 / 10, 1, &lap).unwrap();
        engine.audio_mut().play(Cue::new(&lap).looping().priority(255));

        let random = fastrand::Rng::with_seed(1);
        Self { engine, mixer, plaza, sounds, random, rendered: 0, steps: 0, laps: 0, ends: 0 }
    }

    /// Changes the crowd, swaps one loop for another, and fires a sound whose id is dropped.
    fn come_and_go(&mut self) {
        let Self { engine, plaza, sounds, random, .. } = self;
        plaza.set_crowd(engine, random.usize(..5));
        let mut place = || [60.0 * random.f32() - 30.0, 1.0, 60.0 * random.f32() - 30.0];
        engine.audio_mut().play(Cue::new(&sounds.loops[0]).at(place()));
        let cue = Cue::new(&sounds.loops[1]).looping().at(place());
        let source = &mut plaza.sources[random.usize(..100)];
        engine.audio_mut().stop(*source);
        *source = engine.audio_mut().play(cue);
    }

    fn hour(&mut self) {
        let (dt, mut events) = (Seconds::from_frames(FRAME as i64, RATE), Vec::new());
        for frame in 0..3_600 * RATE as usize / FRAME {
            if frame % 20 == 0 {
                self.come_and_go();
            }
            self.plaza.advance(&mut self.engine, dt.as_f32());
            self.engine.update(dt);
            self.engine.drain_events(&mut events);
            self.ends +=
                events.drain(..).filter(|e| matches!(e, foley::EngineEvent::Audio(_))).count();
            let mut samples = [0.0; FRAME];
            self.mixer.render(&mut samples);
            samples.into_iter().for_each(|sample| self.listen(sample));
        }
    }

    fn listen(&mut self, sample: f32) {
        if sample > 0.25 {
            let expected = step_frame(self.steps);
            assert!((self.rendered as f64 - expected).abs() <= 1.0, "{} {expected}", self.rendered);
            self.steps += 1;
        }
        if sample < -0.06 || (0.25..0.44).contains(&sample) {
            assert_eq!(self.rendered, 1_000 + self.laps * LAP);
            self.laps += 1;
        }
        self.rendered += 1;
    }
}

fn step_frame(step: u64) -> f64 {
    let period = f64::from(1.0 - PACE) + f64::from(PACE) * 2.0 / 3.0;
    (0.1 + 0.5 * step as f64) * period * f64::from(RATE)
}

#[test]
#[ignore = "takes a minute when optimised"]
fn a_day_ends_in_flat_memory_with_loops_and_steps_on_their_samples() {
    let mut day = Day::new();
    let growth: Vec<i64> =
        (0..24).map(|_| foley_support::heap_use(|| day.hour()).net_bytes).collect();
    println!("{} steps, {} laps, {} ends", day.steps, day.laps, day.ends);
    println!("bytes gained in each hour: {growth:?}");
    assert!(step_frame(day.steps) >= day.rendered as f64 - 1.0);
    assert!(1_000 + day.laps * LAP >= day.rendered);
    assert!(day.ends > 80_000 && day.engine.stats().audio.sources < 120);
    // A leak of one byte for each source that came and went would be twice this.
    assert!(growth[2..].iter().sum::<i64>() < 40_000);
}
