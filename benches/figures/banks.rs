//! What events cost beside the cues that they stand for.

use foley::Transform;
use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Mixer, Sound, SourceId};

use foley_support::harness::{cpu_seconds, figure, race};

const BANK: &str = r#"
version = 1
parameters.force = { default = 0.5 }
[events.hit]
falloff = { far = 50 }
volume = { parameter = "force", curve = [[0, 0.2], [1, 1]] }
layers = [
    { random = ["a", "b", "c"], low_pass = { parameter = "force", curve = [[0, 2000], [1, 9000]] } },
    { random = ["a", "b", "c"] },
    { random = ["a", "b", "c"] },
]
[events.hum]
falloff = { far = 50 }
sound = "a"
looping = true
pitch = { parameter = "force", curve = [[0, 0.8], [1, 1.2]] }
"#;

fn sounds() -> [Sound; 3] {
    [0.1, 0.2, 0.3].map(|level| Sound::from_samples(48_000, 1, &[level; 48_000]).unwrap())
}

fn bank(text: &str, [a, b, c]: &[Sound; 3]) -> Bank {
    Bank::options().sound("a", a).sound("b", b).sound("c", c).from_bytes(text).unwrap()
}

fn game(bank: &Bank) -> (Audio, Mixer) {
    let (mut audio, mixer) = Audio::offline(AudioConfig::default()).unwrap();
    audio.set_listener(0, Transform::IDENTITY);
    audio.add_bank(bank);
    (audio, mixer)
}

/// The mixer renders just enough to take its orders.
fn frame((audio, mixer): &mut (Audio, Mixer)) {
    audio.update(1.0 / 60.0);
    mixer.render(&mut [0.0; 2]);
}

fn spot(at: usize, metres: f32) -> [f32; 3] {
    let (sin, cos) = (at as f32).sin_cos();
    [metres * sin, 0.0, metres * cos]
}

pub fn figures() {
    let sounds = sounds();
    play(&bank(BANK, &sounds), &sounds);
    idle(&bank(BANK, &sounds));

    let texts = [1_000, 10_000].map(|count| {
        let event = &BANK[BANK.find("falloff").unwrap()..BANK.find("[events.hum]").unwrap()];
        let events: String = (0..count).map(|at| format!("[events.e{at}]\n{event}")).collect();
        (count, format!("version = 1\nparameters.force = {{}}\n{events}"))
    });
    let [mut few, mut many] = texts.each_ref().map(|(count, text)| {
        let sounds = &sounds;
        move || assert_eq!(bank(text, sounds).events().len(), *count)
    });
    let [few, many] = race(7, [&mut few, &mut many]);
    eprintln!("a bank of 10,000 events loads in {:.0} ms", many * 1e3);
    figure("bank.load", many / few);
}

/// The calls, and the update that sets the sounds going.
fn play(bank: &Bank, sounds: &[Sound; 3]) {
    let (event, plain) =
        (Cue::event("hit"), Cue::variants(sounds).falloff(Falloff::inverse(1.0, 50.0)));
    let plain = plain.volume(0.6);
    let cues = [vec![event], vec![plain.clone().low_pass(5_500.0), plain.clone(), plain]];
    let (mut games, mut least) = ([game(bank), game(bank)], [[f64::MAX; 2]; 2]);
    for _ in 0..300 {
        for ((game, cues), least) in games.iter_mut().zip(&cues).zip(&mut least) {
            let mut sources: Vec<SourceId> = Vec::with_capacity(300);
            let calls = cpu_seconds(&mut || {
                for at in 0..100 {
                    sources
                        .extend(cues.iter().map(|cue| game.0.play(cue.clone().at(spot(at, 5.0)))));
                }
            });
            let whole = calls + cpu_seconds(&mut || game.0.update(1.0 / 60.0));
            *least = [least[0].min(calls), least[1].min(whole)];
            assert_eq!(game.0.stats().virtual_voices.max(300), 300);
            assert!(game.0.stats().real_voices > 0);
            sources.into_iter().for_each(|source| game.0.stop(source));
            game.0.update(0.0);
            game.1.render(&mut [0.0; 1_024]);
            frame(game);
        }
    }
    figure("bank.play", least[0][1] / least[1][1]);
    figure("bank.play_calls", least[0][0] / least[1][0]);
}

fn idle(bank: &Bank) {
    let [mut alone, mut crowded] = [0, 100_000].map(|far| {
        let mut game = game(bank);
        let near = (0..1_000).map(|at| spot(at, 2.0 + at as f32 * 0.04));
        for place in near.chain((0..far).map(|at| spot(at, 200.0 + at as f32 * 0.03))) {
            game.0.play(Cue::event("hum").at(place));
        }
        let mut force = 0.0;
        move || {
            for _ in 0..20 {
                force = (force + 0.01) % 1.0;
                game.0.set_parameter("force", force);
                frame(&mut game);
            }
            assert!(game.0.stats().real_voices > 0);
        }
    });
    let [alone, crowded] = race(25, [&mut alone, &mut crowded]);
    eprintln!("1,000 steered events in earshot: {:.0} µs a frame", alone * 1e6 / 20.0);
    figure("bank.idle", crowded / alone);
}
