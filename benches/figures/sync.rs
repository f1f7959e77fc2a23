//! How far footsteps land from their markers, with the mixer running ahead of the game.

use foley::animation::{AnimationEvent, Blend, Controller, Layer, MarkerId, State, Transition};
use foley::audio::{AudioConfig, Cue, Falloff, Format, Sound};
use foley::{Engine, EngineConfig, EngineEvent, Transform};
use foley_support::stage;

use foley_support::harness::figure;

const LEAD_FRAMES: i64 = 1_024;
const SECONDS: f64 = 60.0;
/// Its steps fall between samples, so that a start one sample out is more than one sample out.
const STEADY_PACE: f32 = 0.370_13;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Driving {
    Steady,
    /// The pace sweeps from a walk to a run and back every three seconds, set on every frame and
    /// damped over 0.15 s.
    Steered,
    /// About once a second, with no warning, a fade of 0.25 s begins between a walk and a run.
    Transitions,
}

#[derive(Clone, Copy, PartialEq)]
enum Starts {
    Predicted,
    /// The same, with a sample of silence before the click.
    OneSampleLate,
    AsEventsArrive,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    driving: Driving,
    rate_hz: u32,
    /// `None` is uneven frames of 2 to 47 ms.
    frames_a_second: Option<f64>,
}

fn controller() -> foley::Result<Controller> {
    let stride = State::new("stride", Blend::line("pace", [(0.0, "walk"), (1.0, "run")]));
    let legs = Layer::new("legs")
        .state(stride)
        .state(State::new("run", "run"))
        .transition(Transition::new("stride", "run").when("change").fade(0.25))
        .transition(Transition::new("run", "stride").when("change").fade(0.25));
    let builder = Controller::builder().damped_float("pace", STEADY_PACE, 0.15).trigger("change");
    builder.layer(legs).build(&stage::humanoid())
}

/// How late each footstep was heard, in samples, and how many starts the engine counted as late.
fn footsteps(run: Run, starts: Starts) -> foley::Result<(Vec<f64>, u64)> {
    let audio = AudioConfig::default().format(Format::new(run.rate_hz, 1)?);
    let (mut engine, mut mixer) = Engine::offline(EngineConfig::default().threads(1).audio(audio))?;
    engine.audio_mut().set_listener(0, Transform::IDENTITY);
    let samples: &[f32] = if starts == Starts::OneSampleLate { &[0.0, 0.5] } else { &[0.5] };
    let click = Cue::new(&Sound::from_samples(run.rate_hz, 1, samples)?)
        .falloff(Falloff::linear(10.0, 20.0));
    let controller = controller()?;
    let (pace, change) = (controller.param("pace")?, controller.trigger("change")?);
    let hero = engine.spawn(&controller, Transform::IDENTITY);
    if starts != Starts::AsEventsArrive {
        engine.on_marker(hero, MarkerId::named("step"), click.clone());
    }

    let (mut random, rate) = (fastrand::Rng::with_seed(1), f64::from(run.rate_hz));
    let (mut heard, mut events, mut due) = (Vec::new(), Vec::new(), Vec::new());
    // What had been mixed already when each transition was asked for.
    let mut changes = Vec::new();
    while let now = engine.time().elapsed().as_f64()
        && now < SECONDS + 1.0
    {
        let dt = run.frames_a_second.map_or_else(|| 0.002 + 0.045 * random.f64(), f64::recip);
        let sweep = 0.5 + 0.5 * (now * std::f64::consts::TAU / 3.0).sin() as f32;
        match run.driving {
            Driving::Steered => engine.animation_mut().set_param(hero, pace, sweep),
            Driving::Transitions if random.f64() < dt => {
                engine.animation_mut().trigger(hero, change);
                changes
                    .push(now * rate..engine.audio().next_time().elapsed().as_f64() * rate + 8.0);
            }
            _ => {}
        }
        engine.step(dt);
        engine.drain_events(&mut events);
        for event in events.drain(..) {
            if let EngineEvent::Animation(AnimationEvent::Marker(step)) = event {
                due.push(step.time.elapsed().as_f64() * rate);
                if starts == Starts::AsEventsArrive {
                    engine.audio_mut().play(click.clone());
                }
            }
        }
        engine.present(0.0);
        let (from, to) =
            (heard.len(), engine.time().elapsed().to_frames(run.rate_hz) + LEAD_FRAMES);
        heard.resize(from.max(to as usize), 0.0_f32);
        mixer.render(&mut heard[from..]);
    }
    if run.driving == Driving::Steady {
        // Here the truth is a formula, and owes nothing to the engine's own events.
        let truth =
            stage::true_steps(STEADY_PACE.into()).map(|at| at * rate / f64::from(stage::RATE));
        due = truth.take(due.len()).collect();
    }
    due.retain(|due| *due < SECONDS * rate);
    let onsets = Vec::from_iter((0..heard.len()).filter(|frame| heard[*frame] != 0.0));
    // A step that was lost or doubled would put all later ones a whole step out.
    assert!(due.len() > 120 && onsets.len() >= due.len(), "{run:?}");
    let errors = Vec::from_iter(due.iter().zip(onsets).map(|(due, heard)| heard as f64 - due));
    let is_right = |(due, error): (&f64, &f64)| {
        error.abs() <= 1.0 || changes.iter().any(|mixed| mixed.contains(due))
    };
    assert!(starts != Starts::Predicted || due.iter().zip(&errors).all(is_right), "{run:?}");
    Ok((errors, engine.stats().audio.late_starts))
}

fn worst(errors: &[f64]) -> f64 {
    errors.iter().fold(0.0, |worst, error| error.abs().max(worst))
}

pub fn figures() -> foley::Result<()> {
    let (mut worst_of_all, mut late_in_all) = (0.0_f64, 0);
    for (driving, name) in [
        (Driving::Steady, "sync.steady_samples"),
        (Driving::Steered, "sync.steered_samples"),
        (Driving::Transitions, "sync.transition_samples"),
    ] {
        let mut all = Vec::new();
        for rate_hz in [48_000, 44_100] {
            for frames_a_second in [Some(30.0), Some(60.0), Some(144.0), None] {
                let run = Run { driving, rate_hz, frames_a_second };
                let (errors, late) = footsteps(run, Starts::Predicted)?;
                let (delayed, _) = footsteps(run, Starts::OneSampleLate)?;
                let is_one_later = |(late, error): (&f64, &f64)| (late - error - 1.0).abs() < 1e-6;
                assert!(delayed.iter().zip(&errors).all(is_one_later) && worst(&delayed) > 1.0);
                if (driving, rate_hz) == (Driving::Steady, 48_000) {
                    let naive = worst(&footsteps(run, Starts::AsEventsArrive)?.0);
                    eprintln!("{run:?}: started as events arrive, up to {naive:.0} samples late");
                }
                eprintln!("{run:?}: at worst {:.2} samples out, {late} late", worst(&errors));
                all.extend(errors);
                late_in_all += late;
            }
        }
        let within = all.iter().filter(|error| error.abs() <= 1.0).count();
        eprintln!("{driving:?}: {within} of {} steps are within a sample", all.len());
        figure(name, worst(&all));
        worst_of_all = worst_of_all.max(worst(&all));
    }
    figure("sync.worst_samples", worst_of_all);
    figure("sync.late", late_in_all as f64);
    Ok(())
}
