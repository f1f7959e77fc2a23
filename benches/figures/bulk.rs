//! Every call that a game can make in bulk, at 1,000 and at 10,000, with the frames that follow.

use foley::animation::{
    CharacterId, Controller, Curve, CurveClip, Interpolation, JointId, Layer, MarkerId, State,
    Target, Transition,
};
use foley::audio::effect::Filter;
use foley::audio::{
    Audio, AudioConfig, BusId, Cone, Cue, Falloff, Limit, Mixer, Preset, Quality, SourceId, Steal,
};
use foley::{Engine, EngineConfig, Transform};

use foley_support::harness::{cpu_seconds, figure};
use foley_support::stage;

const COUNT: usize = 1_000;
/// There can be only 1,024 buses.
const BUSES: usize = 100;

struct Game {
    engine: Engine,
    mixer: Mixer,
    cue: Cue,
    count: usize,
    sources: Vec<SourceId>,
    buses: Vec<BusId>,
    characters: Vec<CharacterId>,
}

impl Game {
    fn new(count: usize) -> Self {
        let audio = AudioConfig::default().quality(Quality::Linear);
        let config = EngineConfig::default().threads(1).inline(true).audio(audio);
        let (mut engine, mixer) = Engine::offline(config).unwrap();
        engine.audio_mut().set_listener(0, Transform::IDENTITY);
        let cue = Cue::new(&stage::sound(&[0.1; 48_000])).falloff(Falloff::inverse(1.0, 100.0));
        let (sources, buses, characters) = Default::default();
        Self { engine, mixer, cue, count, sources, buses, characters }
    }

    fn audio(&mut self) -> &mut Audio {
        self.engine.audio_mut()
    }

    /// Only the game's thread is of interest, so the mixer renders just enough to take its orders.
    fn frame(&mut self) {
        self.engine.update(1.0 / 60.0);
        self.mixer.render(&mut [0.0; 2]);
    }

    fn play(&mut self, dress: impl Fn(Cue, usize, &Self) -> Cue) {
        for at in 0..self.count {
            let cue = dress(self.cue.clone().at(spot(at)), at, self);
            self.sources.push(self.engine.audio_mut().play(cue));
        }
    }

    fn loops(&mut self) {
        self.play(|cue, _, _| cue.looping());
    }

    fn each_source(&mut self, call: impl Fn(&mut Audio, SourceId)) {
        self.sources.iter().for_each(|&source| call(self.engine.audio_mut(), source));
    }

    fn add_buses(&mut self) {
        let audio = self.engine.audio_mut();
        self.buses = (0..self.count).map(|_| audio.add_bus(audio.master()).unwrap()).collect();
    }

    /// Ten loops on each bus.
    fn busy_buses(&mut self) {
        self.add_buses();
        (0..10).for_each(|_| self.play(|cue, at, game| cue.looping().bus(game.buses[at])));
    }

    fn each_bus(&mut self, call: impl Fn(&mut Audio, BusId)) {
        self.buses.iter().for_each(|&bus| call(self.engine.audio_mut(), bus));
    }

    fn spawn(&mut self) {
        let controller = stage::controller();
        let spawn = |at| self.engine.spawn(&controller, Transform::at(spot(at)));
        self.characters = (0..self.count).map(spawn).collect();
    }

    fn footsteps(&mut self) {
        let (step, cue) = (MarkerId::named("step"), stage::click());
        self.characters.iter().for_each(|&it| self.engine.on_marker(it, step, &cue));
    }
}

/// Places 2 to 60 m away, in no order.
fn spot(at: usize) -> [f32; 3] {
    let (sin, cos) = (at as f32).sin_cos();
    let metres = 2.0 + (at * 7_919 % 5_800) as f32 / 100.0;
    [metres * sin, 0.0, metres * cos]
}

type Step = fn(&mut Game);

/// A name, what is set up, and what is timed.
const SOURCES: &[(&str, Step, Step)] = &[
    ("play", |_| {}, |it| it.play(|cue, _, _| cue)),
    ("play_looping", |_| {}, Game::loops),
    ("group", |_| {}, |it| it.play(|cue, at, _| cue.looping().group(at as u32 / 3))),
    ("group_paused", |_| {}, |it| it.play(|cue, at, _| cue.paused().group(at as u32 / 3))),
    ("group_of_all", |_| {}, |it| it.play(|cue, _, _| cue.looping().group(1))),
    (
        "start_at",
        |_| {},
        |it| {
            let now = it.audio().next_time();
            it.play(|cue, at, _| cue.start_at(now + foley::Seconds::from((at % 977) as f64 / 1e3)));
        },
    ),
    (
        "after_pairs",
        |it| it.play(|cue, _, _| cue.looping()),
        |it| {
            it.play(|cue, at, game| cue.after(game.sources[at]));
        },
    ),
    (
        "after_chain",
        |_| {},
        |it| {
            it.play(|cue, _, game| game.sources.last().into_iter().copied().fold(cue, Cue::after));
        },
    ),
    ("limit", |_| {}, |it| it.play(|cue, _, _| cue.limit(8, Steal::Oldest))),
    (
        "limit_wide",
        |_| {},
        |it| {
            let limit = Limit::new(it.count / 2, Steal::Quietest);
            it.play(|cue, _, _| cue.looping().limited_by(limit));
        },
    ),
    (
        "limit_per_emitter",
        |_| {},
        |it| {
            let limit = Limit::new(1, Steal::Oldest).per_emitter().cooldown(0.1);
            it.play(|cue, at, _| cue.looping().limited_by(limit).emitter(at as u64 / 2));
        },
    ),
    ("stop", Game::loops, |it| it.each_source(Audio::stop)),
    ("stop_at", Game::loops, |it| {
        it.each_source(|audio, it| audio.stop_at(it, audio.next_time() + audio.horizon()));
    }),
    ("fade_out", Game::loops, |it| it.each_source(|audio, it| audio.fade_out(it, 0.5))),
    ("set_volume", Game::loops, |it| it.each_source(|audio, it| audio.set_volume(it, 0.5))),
    ("fade_volume", Game::loops, |it| it.each_source(|audio, it| audio.fade_volume(it, 0.5, 1.0))),
    ("set_pitch", Game::loops, |it| it.each_source(|audio, it| audio.set_pitch(it, 0.5))),
    ("fade_pitch", Game::loops, |it| it.each_source(|audio, it| audio.fade_pitch(it, 0.5, 1.0))),
    ("set_paused", Game::loops, |it| it.each_source(|audio, it| audio.set_paused(it, true))),
    ("set_muted", Game::loops, |it| it.each_source(|audio, it| audio.set_muted(it, true))),
    ("set_priority", Game::loops, |it| it.each_source(|audio, it| audio.set_priority(it, 9))),
    ("seek", Game::loops, |it| it.each_source(|audio, it| audio.seek(it, 0.5))),
    ("set_looping", Game::loops, |it| it.each_source(|audio, it| audio.set_looping(it, false))),
    ("set_reversed", Game::loops, |it| it.each_source(|audio, it| audio.set_reversed(it, true))),
    ("set_position", Game::loops, |it| {
        it.engine.audio_mut().set_positions(it.sources.iter().copied().zip((5..).map(spot)));
    }),
    ("set_occlusion", Game::loops, |it| it.each_source(|audio, it| audio.set_occlusion(it, 0.5))),
    ("set_cone", Game::loops, |it| {
        it.each_source(|audio, it| audio.set_cone(it, Some(Cone::new(1.0, 2.0, 0.2))));
    }),
    ("set_falloff", Game::loops, |it| {
        it.each_source(|audio, it| audio.set_falloff(it, Falloff::linear(1.0, 30.0)));
    }),
    (
        "play_on_one_node",
        |_| {},
        |it| {
            let node = it.engine.transforms_mut().add(None, Transform::IDENTITY);
            let sources = Vec::from_iter((0..it.count).map(|_| it.engine.play_on(node, &it.cue)));
            sources.into_iter().for_each(|source| it.engine.attach_source(source, None));
        },
    ),
    (
        "play_on_many_nodes",
        |_| {},
        |it| {
            for at in 0..it.count {
                let node = it.engine.transforms_mut().add(None, Transform::at(spot(at)));
                it.engine.play_on(node, it.cue.clone().looping());
            }
        },
    ),
    ("coroutines", Game::loops, |it| {
        for &source in &it.sources {
            let commands = it.engine.commands();
            it.engine.spawn_coroutine(None, async move { _ = commands.ended(source).await });
        }
        it.frame();
        it.each_source(Audio::stop);
    }),
    ("spawn", |_| {}, Game::spawn),
    ("despawn", Game::spawn, |it| it.characters.iter().for_each(|&id| it.engine.despawn(id))),
    ("on_marker", Game::spawn, Game::footsteps),
    ("time_groups", Game::spawn, |it| {
        let master = it.audio().master();
        let groups = Vec::from_iter(it.characters.iter().map(|&character| {
            let group = it.engine.add_time_group(master);
            it.engine.set_time_group(it.engine.node_of(character).unwrap(), group);
            group
        }));
        for scale in [0.9, 0.8, 0.7] {
            groups.iter().for_each(|&group| it.engine.set_time_group_scale(group, scale));
        }
    }),
    (
        "add_clip",
        |_| {},
        |it| {
            let mut model = stage::humanoid();
            let target = Target::Translation(JointId::from_index(0));
            let curve = Curve::new(target, Interpolation::Linear, [0.0, 1.0], &[0.0; 6]).unwrap();
            for at in 0..it.count {
                model.add_clip(&CurveClip::new(&at.to_string(), [curve.clone()])).unwrap();
            }
        },
    ),
    (
        "any_state_transitions",
        |_| {},
        |it| {
            // There can be only 4,096 states.
            let layer = (0..it.count * 2 / 5).fold(Layer::new("hub"), |layer, at| {
                let route = Transition::from_any(&format!("s{at}")).when(&format!("n == {at}"));
                layer.state(State::new(&format!("s{at}"), "idle")).transition(route)
            });
            Controller::builder().int("n", 0).layer(layer).build(&stage::humanoid()).unwrap();
        },
    ),
];

const ON_BUSES: &[(&str, Step, Step)] = &[
    ("add_bus", |_| {}, Game::add_buses),
    ("remove_bus", Game::busy_buses, |it| it.each_bus(Audio::remove_bus)),
    (
        "add_send",
        |_| {},
        |it| {
            let master = it.audio().master();
            let hall = it.audio().add_bus(master).unwrap();
            for _ in 0..it.count {
                let bus = it.audio().add_bus(master).unwrap();
                it.audio().add_send(bus, hall, 0.5).unwrap();
            }
        },
    ),
    ("add_effect", Game::add_buses, |it| {
        it.each_bus(|audio, bus| _ = audio.add_effect(bus, Filter::low_pass(900.0)).unwrap());
    }),
    ("set_bus_volume", Game::busy_buses, |it| it.each_bus(|it, bus| it.set_bus_volume(bus, 0.5))),
    ("set_bus_paused", Game::busy_buses, |it| it.each_bus(|it, bus| it.set_bus_paused(bus, true))),
    ("set_bus_speed", Game::busy_buses, |it| it.each_bus(|it, bus| it.set_bus_speed(bus, 0.5))),
    ("set_bus_voice_limit", Game::busy_buses, |it| {
        it.each_bus(|it, bus| it.set_bus_voice_limit(bus, Some(1)));
    }),
    ("presets", Game::busy_buses, |it| {
        it.each_bus(|audio, bus| {
            let preset = audio.add_preset(&Preset::new().volume(bus, 0.5)).unwrap();
            audio.fade_preset(preset, 1.0, 0.5);
        });
    }),
];

fn seconds(count: usize, prepare: Step, work: Step) -> f64 {
    let mut game = Game::new(count);
    prepare(&mut game);
    game.frame();
    let seconds = cpu_seconds(&mut || {
        work(&mut game);
        (0..2).for_each(|_| game.frame());
    });
    assert_eq!(game.engine.audio().rejections().last().or(game.engine.rejections().last()), None);
    seconds
}

/// How long a frame after a sleep takes, in ordinary frames, with 200 walkers in earshot.
fn sleep(seconds: f64) -> f64 {
    let ratio = |_| {
        let mut game = Game::new(200);
        game.spawn();
        game.footsteps();
        game.loops();
        (0..30).for_each(|_| game.frame());
        let ordinary = cpu_seconds(&mut || game.frame());
        cpu_seconds(&mut || game.engine.update(seconds)) / ordinary
    };
    (0..9).map(ratio).fold(f64::MAX, f64::min)
}

pub fn figures() {
    let mut worst = 0.0_f64;
    for (cases, count) in [(SOURCES, COUNT), (ON_BUSES, BUSES)] {
        for &(name, prepare, work) in cases {
            let mut best = [f64::MAX; 2];
            for _ in 0..9 {
                for (best, count) in best.iter_mut().zip([count, 10 * count]) {
                    *best = best.min(seconds(count, prepare, work));
                }
            }
            figure(&format!("bulk.{name}"), best[1] / best[0]);
            worst = worst.max(best[1] / best[0]);
        }
    }
    figure("bulk.worst", worst);
    figure("sleep.hour", sleep(3_600.0));
    figure("sleep.year", sleep(365.0 * 86_400.0));
}
