//! `c.frame`: a frame of 1,000 steered characters and 10,000 moved sources through C, over the same
//! through Rust. Mixing is left out of the time, since it is one call either way.

use std::ffi::CString;
use std::mem::{MaybeUninit, zeroed};
use std::ptr::null;
use std::time::Duration;

use cpu_time::ThreadTime;
use foley::animation::{Controller, Model};
use foley::audio::{Cue, Sound};
use foley::{Engine, EngineConfig, Transform};
use foley_c::*;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets");
const CHARACTERS: usize = 1_000;
const SOURCES: usize = 10_000;
const JOINTS: usize = 20;
const DT: f64 = 1.0 / 60.0;

/// What the game has worked out for a frame.
struct Input {
    speeds: Vec<f32>,
    places: Vec<Transform>,
    positions: Vec<[f32; 3]>,
}

fn input(frame: usize) -> Input {
    let angle = |at: usize| at as f32 * 2.4 + frame as f32 * 0.01;
    let ring = |at, radius: f32| [radius * angle(at).cos(), 0.0, radius * angle(at).sin()];
    let place = |at| Transform::at(ring(at, 2.0 * (at as f32).sqrt())).with_yaw(-angle(at));
    Input {
        speeds: Vec::from_iter((0..CHARACTERS).map(|at| 1.9 + 1.4 * angle(at).sin())),
        places: Vec::from_iter((0..CHARACTERS).map(place)),
        positions: Vec::from_iter((0..SOURCES).map(|at| ring(at, 3.0 * (at as f32).sqrt()))),
    }
}

#[derive(PartialEq)]
struct Output {
    skins: Vec<[f32; 16]>,
    samples: Vec<f32>,
    events: usize,
}

fn through_rust(hum: &[f32]) -> foley::Result<impl FnMut(&Input, &mut Output) -> Duration> {
    let (mut engine, mut mixer) = Engine::offline(EngineConfig::default().inline(true))?;
    let model = Model::load(format!("{ASSETS}/humanoid.glb"))?;
    let controller = Controller::load(format!("{ASSETS}/humanoid.toml"), &model)?;
    let speed = controller.param::<f32>("speed")?;
    let cast =
        Vec::from_iter((0..CHARACTERS).map(|_| engine.spawn(&controller, Transform::IDENTITY)));
    let nodes = Vec::from_iter(cast.iter().filter_map(|&who| engine.node_of(who)));
    let cue = Cue::new(&Sound::from_samples(48_000, 1, hum)?).looping().at([0.0; 3]);
    let sources = Vec::from_iter((0..SOURCES).map(|_| engine.audio_mut().play(&cue)));
    engine.audio_mut().set_listener(0, Transform::IDENTITY);
    let mut events = Vec::new();
    Ok(move |input: &Input, output: &mut Output| {
        let started = ThreadTime::now();
        for (&who, &value) in cast.iter().zip(&input.speeds) {
            engine.animation_mut().set_param(who, speed, value);
        }
        engine.transforms_mut().set_locals(nodes.iter().copied().zip(input.places.iter().copied()));
        let moves = sources.iter().copied().zip(input.positions.iter().copied());
        engine.audio_mut().set_positions(moves);
        engine.update(DT);
        engine.animation_mut().write_skins(JOINTS, &mut output.skins);
        engine.drain_events(&mut events);
        output.events += events.drain(..).count();
        let time = started.elapsed();
        mixer.render(&mut output.samples);
        time
    })
}

/// Calls a function that must succeed, and with `-> out` gives what its last parameter is set to.
macro_rules! c {
    ($function:ident($($argument:expr),*)) => {
        assert_eq!($function($($argument),*), FoleyResult::Ok, stringify!($function))
    };
    ($function:ident($($argument:expr),*) -> out) => {{
        let mut out = MaybeUninit::uninit();
        c!($function($($argument,)* Some(&mut out)));
        out.assume_init()
    }};
}

fn through_c(hum: &[f32]) -> impl FnMut(&Input, &mut Output) -> Duration {
    let path = |name| CString::new(format!("{ASSETS}/{name}")).unwrap_or_default();
    let for_c = |it: &Transform| {
        let ([x, y, z, w], translation, scale) =
            (it.rotation, it.translation.into(), it.scale.into());
        FoleyTransform { translation, rotation: FoleyQuat { x, y, z, w }, scale }
    };
    let origin = for_c(&Transform::IDENTITY);
    // SAFETY: every pointer is to what the header asks for, and no owner is ever destroyed.
    unsafe {
        let (size, output) = (size_of::<FoleyConfig>(), MaybeUninit::new(FoleyOutput::Offline));
        let config = FoleyConfig { size, output, is_inline: 1, ..zeroed() };
        let mut engine = MaybeUninit::uninit();
        let mixer =
            c!(foley_engine_create(FOLEY_VERSION, &config, Some(&mut engine)) -> out).as_ref();
        let engine = engine.assume_init().as_ref();
        let audio = c!(foley_engine_audio(engine) -> out).as_ref();
        let animation = c!(foley_engine_animation(engine) -> out).as_ref();
        let model = c!(foley_model_load(path("humanoid.glb").as_ptr(), null()) -> out).as_ref();
        let rules =
            c!(foley_controller_load(path("humanoid.toml").as_ptr(), None, model) -> out).as_ref();
        let speed = c!(foley_controller_param(rules, c"speed".as_ptr()) -> out);
        let cast = Vec::from_iter(
            (0..CHARACTERS).map(|_| c!(foley_engine_spawn(engine, rules, Some(&origin)) -> out)),
        );
        let nodes =
            Vec::from_iter(cast.iter().map(|&who| c!(foley_engine_node_of(engine, who) -> out)));
        let sound = c!(foley_sound_from_samples(48_000, 1, hum.as_ptr(), hum.len()) -> out);
        let at = Some(FoleyVec3::default()).into();
        let cue = FoleyCue { size: size_of::<FoleyCue>(), sound, looping: 1, at, ..zeroed() };
        let sources =
            Vec::from_iter((0..SOURCES).map(|_| c!(foley_audio_play(audio, &cue) -> out)));
        c!(foley_audio_set_listener(audio, 0, Some(&origin)));
        let mut events = Vec::<FoleyEvent>::with_capacity(64);
        move |input: &Input, output: &mut Output| {
            let places = Vec::from_iter(input.places.iter().map(for_c));
            let (skins, layout) =
                (output.skins.as_flattened_mut(), MaybeUninit::new(FoleySkinLayout::Columns));
            let started = ThreadTime::now();
            c!(foley_animation_set_floats(
                animation,
                speed,
                cast.as_ptr(),
                0,
                input.speeds.as_ptr(),
                0,
                CHARACTERS
            ));
            c!(foley_engine_set_locals(engine, nodes.as_ptr(), 0, places.as_ptr(), 0, CHARACTERS));
            c!(foley_audio_set_positions(
                audio,
                sources.as_ptr(),
                0,
                input.positions.as_ptr().cast(),
                0,
                SOURCES
            ));
            c!(foley_engine_update(engine, DT));
            c!(foley_animation_write_skins(
                animation,
                layout,
                JOINTS,
                skins.as_mut_ptr(),
                skins.len()
            ));
            let mut count = 64;
            while count == 64 {
                count = c!(foley_engine_drain_events(engine, events.as_mut_ptr(), size_of::<FoleyEvent>(), 64) -> out);
                output.events += count;
            }
            let time = started.elapsed();
            c!(foley_mixer_render(mixer, output.samples.as_mut_ptr(), output.samples.len()));
            time
        }
    }
}

fn main() -> foley::Result<()> {
    let hum = Vec::from_iter((0..4_800).map(|at| 0.02 * (at as f32 * 0.0524).sin()));
    let (mut rust, mut c) = (through_rust(&hum)?, through_c(&hum));
    let blank = || Output {
        skins: vec![[0.0; 16]; CHARACTERS * JOINTS],
        samples: vec![0.0; 1_600],
        events: 0,
    };
    let (mut ours, mut theirs) = (blank(), blank());
    // The two take turns at the same half second, and the first turn only warms them.
    let times = Vec::from_iter((0..40).map(|turn| {
        let inputs = Vec::from_iter((0..30).map(|frame| input(30 * turn + frame)));
        let by_rust: Duration = inputs.iter().map(|input| rust(input, &mut ours)).sum();
        let by_c: Duration = inputs.iter().map(|input| c(input, &mut theirs)).sum();
        assert!(ours == theirs, "C and Rust differ");
        [by_rust, by_c]
    }));
    assert!(ours.events > CHARACTERS && ours.samples.iter().any(|sample| sample.abs() > 0.001));
    let [by_rust, by_c] =
        [0, 1].map(|way| times[1..].iter().map(|it| it[way]).min().unwrap_or_default());
    eprintln!("A frame takes {:?} through C, and {:?} through Rust.", by_c / 30, by_rust / 30);
    println!("c.frame\t{:.3}", by_c.div_duration_f64(by_rust));
    Ok(())
}
