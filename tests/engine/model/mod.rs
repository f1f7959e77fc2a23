//! Random programs of every call, against a plain model of what should sound at each sample.
//!
//! `FOLEY_PROGRAMS` sets how many there are, and `FOLEY_FIRST_PROGRAM` the first seed.

mod events;
mod game;
mod program;
mod rules;
mod world;

use foley::audio::SourceState;

use game::Game;
use program::{Call, Frame, Play, Program, When};
use rules::Sample;
use world::{DECLICK, Voice, World};

/// Every way of settling so many doubtful ranks is tried. With more, the right way may be missed.
const MOST_DOUBTS: usize = 10;

/// A program as the model let it run, and how many of its samples were sound and were known exactly.
struct Outcome {
    program: Program,
    heard: Vec<f32>,
    known: usize,
}

/// Runs the model's update. Where it cannot know a rank, it keeps each outcome that the engine's
/// states allow, for the render to decide among.
fn update_like(worlds: &[World], game: &Game, len: usize) -> Result<Vec<World>, String> {
    let found: Vec<_> = game.states().map(|(name, it)| (name, it == SourceState::Real)).collect();
    let may_show = |(_, state)| !matches!(state, SourceState::Muted | SourceState::BusSilent);
    let shows_voice: Vec<_> = game.states().map(may_show).collect();
    let real_voices = game.engine.stats().audio.real_voices;
    let (mut allowed, mut seen, mut first) = (Vec::new(), Vec::new(), None);
    for (world, doubtful) in worlds.iter().map(|world| (world, world.doubtful())) {
        for choice in 0..1_u32 << doubtful.len().min(MOST_DOUBTS) {
            let favoured = doubtful.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1);
            let mut world = world.clone();
            world.update(len, &favoured.map(|(_, &index)| index).collect::<Vec<_>>());
            let voices = world.sources.iter().map(|it| (it.name, it.voice == Voice::Real));
            let named = voices.clone().filter_map(|(name, is_real)| Some((name?, is_real)));
            let shown = named.zip(shows_voice.iter().chain(std::iter::repeat(&true)));
            let expected: Vec<_> = shown.map(|(it, shown)| (it.0, it.1 && *shown)).collect();
            let count = voices.clone().filter(|it| it.1).count();
            let outcome: Vec<_> =
                voices.zip(world.sources.iter().map(|it| (it.admitted, it.was_real))).collect();
            if (&expected, count) == (&found, real_voices) && !seen.contains(&outcome) {
                seen.push(outcome);
                allowed.push(world);
            }
            first.get_or_insert((expected, count));
        }
    }
    let (now, states) = (worlds[0].now, game.states().collect::<Vec<_>>());
    match allowed.is_empty() {
        true => Err(format!("at {now}, {real_voices} are real, with {states:?}, not {first:?}")),
        false => Ok(allowed),
    }
}

fn compare(program: &Program) -> Result<Outcome, String> {
    let (mut game, mut worlds) = (Game::new(program), vec![World::new(program)]);
    let mut outcome = Outcome { program: program.clone(), heard: Vec::new(), known: 0 };
    for Frame { calls, len } in &mut outcome.program.frames {
        let follow =
            |&call: &Call| worlds.iter_mut().map(|world| world.call(call)).fold(None, Option::or);
        *calls = calls.iter().filter_map(follow).collect();
        calls.iter().for_each(|call| game.call(call));
        game.update(*len);
        worlds = update_like(&worlds, &game, *len)?;
        for found in game.render(*len) {
            let (frame, mut expected) = (worlds[0].now, Sample::default());
            worlds.retain_mut(|world| {
                expected = world.step();
                (f64::from(found) - expected.value).abs() <= expected.doubt + 1e-4
            });
            if worlds.is_empty() {
                return Err(format!("frame {frame} is {found}, and not {expected:?}"));
            }
            outcome.known += usize::from(expected.value != 0.0 && expected.doubt < 0.02);
            outcome.heard.push(found);
        }
    }
    Ok(outcome)
}

/// Beyond the first 200, these found a steal that clicked after its victim's start had moved, and a
/// one-shot that was dropped for a source behind a wall.
const FRUITFUL_SEEDS: [u64; 6] = [975, 4_247, 9_213, 9_372, 9_825, 11_858];

fn seeds() -> impl Iterator<Item = u64> {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first: u64 = number("FOLEY_FIRST_PROGRAM", 0);
    (first..first + number("FOLEY_PROGRAMS", 200)).chain(FRUITFUL_SEEDS)
}

/// Checks something of each seeded program, and shrinks the first few for which it fails.
fn for_programs(check: impl Fn(&Program) -> Result<(), String>) {
    let failed: Vec<u64> =
        seeds().filter(|&seed| check(&Program::new(seed)).is_err()).take(20).collect();
    let report = |&seed: &u64| {
        let small = Program::new(seed).shrink(|program| check(program).is_err());
        format!("seed {seed}: {}\n{small}", check(&small).unwrap_err())
    };
    let reports: Vec<String> = failed.iter().take(4).map(report).collect();
    assert!(failed.is_empty(), "seeds {failed:?} fail\n{}", reports.join("\n"));
}

/// The program without the calls that the model cannot follow, and what it sounds like.
fn followed(program: &Program) -> Result<(Program, Vec<f32>), String> {
    compare(program).map(|outcome| (outcome.program, outcome.heard))
}

#[test]
fn random_programs_sound_as_the_model_says() {
    let (known, heard) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_programs(|program| {
        let outcome = compare(program)?;
        known.set(known.get() + outcome.known);
        heard.set(heard.get() + outcome.heard.iter().filter(|&&sample| sample != 0.0).count());
        Ok(())
    });
    println!("the model knew {} of {} samples of sound", known.get(), heard.get());
    assert!(known.get() > heard.get() * 2 / 3, "the model is too unsure to prove much");
}

#[test]
fn a_pause_gives_the_same_render_with_a_gap_wherever_it_falls() {
    for_programs(|program| {
        let (program, whole) = followed(program)?;
        let is_quiet = |frame: &Frame| frame.calls.is_empty();
        let (mut game, mut done, mut is_paused) = (Game::new(&program), 0, false);
        let mut ramp_end = 0;
        for frame in &program.frames {
            let pauses = is_quiet(frame) && !is_paused && frame.len % 3 != 0;
            if pauses {
                game.freeze(true);
                let gap = game.play(&Frame { calls: Vec::new(), len: 5 * frame.len });
                if gap[DECLICK as usize..].iter().any(|&sample| sample != 0.0) {
                    return Err(format!("the pause at {done} is not silent"));
                }
                game.freeze(false);
            }
            for call in &frame.calls {
                match call {
                    Call::Bus(0, program::BusChange::Pause(paused)) => is_paused = *paused,
                    // A bus that fell silent in a pause needs no ramp to be muted.
                    Call::Bus(_, program::BusChange::Mute(_)) => ramp_end = done + DECLICK as usize,
                    _ => {}
                }
            }
            ramp_end = if pauses { done + DECLICK as usize } else { ramp_end };
            let ramp = ramp_end.saturating_sub(done);
            let mut pairs = game.play(frame).into_iter().zip(&whole[done..]).enumerate().skip(ramp);
            if let Some((at, pair)) = pairs.find(|(_, (a, b))| (a - *b).abs() > 0.01) {
                return Err(format!("frame {} differs: {pair:?}", done + at));
            }
            done += frame.len;
        }
        Ok(())
    });
}

#[test]
fn ten_times_as_many_sources_out_of_earshot_change_nothing_that_is_heard() {
    for_programs(|program| {
        let (mut program, alone) = followed(program)?;
        let mut names = 1_000..;
        for Frame { calls, .. } in &mut program.frames {
            for call in std::mem::take(calls) {
                if let Call::Play(_, play) = call {
                    let when = if let When::After(_) = play.when { When::Now } else { play.when };
                    let far = Play { far: true, group: None, priority: 255, when, ..play };
                    calls.extend(names.by_ref().take(10).map(|name| Call::Play(name, far)));
                }
                calls.push(call);
            }
        }
        let mut game = Game::new(&program);
        let crowded = program.frames.iter().flat_map(|frame| game.play(frame));
        match crowded.zip(alone).position(|(a, b)| a != b) {
            Some(frame) => Err(format!("frame {frame} differs")),
            None => Ok(()),
        }
    });
}

#[test]
fn no_real_voice_is_idle_while_something_audible_could_have_it() {
    for_programs(|program| {
        let (mut game, mut caps) = (Game::new(program), [program.real_voices, usize::MAX]);
        let mut stems = Vec::new();
        for (number, frame) in program.frames.iter().enumerate() {
            for call in &frame.calls {
                match *call {
                    Call::RealVoices(cap) => caps[0] = cap,
                    Call::VirtualVoices(cap) => caps[1] = cap,
                    Call::Play(name, play) => stems.extend(play.group.map(|_| name)),
                    _ => {}
                }
                game.call(call);
            }
            game.update(frame.len);
            let (real, cap) = (game.engine.stats().audio.real_voices, caps[0].min(caps[1]));
            let waits = |(name, state)| state == SourceState::Virtual && !stems.contains(&name);
            if real > cap || real < cap && game.states().any(waits) {
                return Err(format!("after update {number}, {real} of {cap} voices are real"));
            }
            game.render(frame.len);
        }
        Ok(())
    });
}
