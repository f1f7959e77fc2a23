//! What a voice costs as a game dresses it, beside a bare one.

use foley::audio::effect::Reverb;
use foley::audio::{AudioConfig, Format, Head};

use foley_support::harness::{Rival, cpu_seconds, figure, race_all};
use foley_support::workloads::mixing::{BLOCK, Foley, Run, Scene};

const BLOCKS: usize = 75;
const VOICES: usize = 256;

pub fn figures() {
    let (game, config) = (|| Scene::game(VOICES), AudioConfig::default);
    let surround = config().format(Format::new(48_000, 8).unwrap());
    let cases = [
        ("game", game(), config()),
        ("mix.dressed", game().dressed(), config()),
        ("mix.stereo", game().stereo(), config()),
        ("mix.sends", game().with_sends(), config()),
        ("mix.surround", game(), surround),
        ("mix.head", game(), config().head(Head::modelled())),
        ("one voice", Scene::game(1), config()),
        ("one voice with a reverb", Scene::game(1), config()),
    ];
    let mut runs = Vec::from_iter(cases.iter().map(|(name, scene, config)| {
        let mut player = Foley::new(scene, config.clone());
        if name.ends_with("reverb") {
            player.audio.add_effect(player.audio.master(), Reverb::new(1.8)).unwrap();
        }
        let mut run = Run::new(scene, player);
        let heard = run.record(25);
        let power = heard.iter().map(|sample| sample * sample).sum::<f32>() / heard.len() as f32;
        assert!((1e-7..1.0).contains(&power), "{name} is silent or too loud");
        move || run.play(BLOCKS, |_| {})
    }));
    let rivals = &mut Vec::from_iter(runs.iter_mut().map(|run| run as Rival<'_>));
    let seconds = race_all(25, rivals, cpu_seconds);
    for ((name, ..), own) in cases.iter().zip(&seconds).take(6) {
        eprintln!(
            "{name}: {:.3} ns a voice and frame",
            own * 1e9 / (BLOCKS * BLOCK * VOICES) as f64
        );
        if name.starts_with("mix.") {
            figure(name, own / seconds[0]);
        }
    }
    figure("mix.reverb_voices", (seconds[7] - seconds[6]) / seconds[0] * VOICES as f64);
}
