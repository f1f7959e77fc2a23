//! The mixing figures.

use foley::audio::{AudioConfig, Head, Quality};

use foley_support::harness::{Rival, cpu_seconds, figure, race_all};
use foley_support::workloads::mixing::{BLOCK, Foley, RATE, Run, Scene};
use crate::openal::{OpenAl, libraries};
use crate::rust_mixers::{Firewheel, Kira, Oddio};

const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";

type Field<'a> = Vec<(String, Run<'a>)>;

fn ours<'a>(scene: &'a Scene, label: &str, config: AudioConfig) -> Field<'a> {
    vec![(format!("foley {label}"), Run::new(scene, Foley::new(scene, config)))]
}

fn openal<'a>(scene: &'a Scene, resampler: &[&str], binaural: bool) -> Field<'a> {
    let opened =
        libraries().into_iter().filter_map(|path| OpenAl::new(&path, scene, resampler, binaural));
    opened.map(|(name, player)| (name, Run::new(scene, player))).collect()
}

fn linear() -> AudioConfig {
    AudioConfig::default().quality(Quality::Linear)
}

/// Ours, then every peer at its cheapest. kira has only a cubic resampler.
fn linear_field(scene: &Scene) -> Field<'_> {
    let mut field = ours(scene, "linear", linear());
    field.extend(openal(scene, &["Linear"], false));
    field.push(("firewheel".into(), Run::new(scene, Firewheel::new(scene))));
    field.push(("oddio".into(), Run::new(scene, Oddio::new(scene))));
    field.push(("kira".into(), Run::new(scene, Kira::new(scene))));
    field
}

fn sinc_field(scene: &Scene) -> Field<'_> {
    ours(scene, "sinc", AudioConfig::default())
        .into_iter()
        .chain(openal(scene, &["23rd"], false))
        .collect()
}

fn binaural_field<'a>(scene: &'a Scene, head: &Head) -> Field<'a> {
    ours(scene, "binaural", linear().head(head.clone()))
        .into_iter()
        .chain(openal(scene, &["Linear"], true))
        .collect()
}

fn energy(samples: impl Iterator<Item = f32>) -> f32 {
    samples.map(|sample| sample * sample).sum()
}

/// Every mixer must play the probe's tone at its pitch, and on its side.
fn check_probe(field: Field<'_>) {
    for (name, mut run) in field {
        let samples = run.record(100).split_off(2 * BLOCK * 25);
        let side = |side: usize| samples.iter().copied().skip(side).step_by(2);
        let rises = side(1)
            .zip(side(1).skip(1))
            .filter(|&(before, after)| before < 0.0 && after >= 0.0)
            .count();
        assert!(rises.abs_diff(440) <= 2, "{name} made {rises} cycles");
        assert!(energy(side(1)) > 1.5 * energy(side(0)), "{name} is not on the right");
    }
}

/// On flat, every mixer's two sides together must be the sum of the clips, but for its pan law and delay.
fn check_flat(scene: &Scene) {
    let sum = |frame: usize| -> f32 {
        scene
            .voices
            .iter()
            .map(|voice| {
                scene.clips[voice.clip][(voice.offset_frames + frame) % scene.clips[0].len()]
            })
            .sum()
    };
    let expected: Vec<f32> = (2_048..4_096).map(sum).collect();
    for (name, mut run) in linear_field(scene) {
        let heard: Vec<f32> = run.record(18).chunks(2).map(|frame| frame[0] + frame[1]).collect();
        let likeness = |start: usize| {
            let heard = heard[start..][..2_048].iter().copied();
            heard.clone().zip(&expected).map(|(a, b)| a * b).sum::<f32>()
                / (energy(heard) * energy(expected.iter().copied())).sqrt()
        };
        let best = (2_040..2_320).map(likeness).fold(0.0, f32::max);
        assert!(best > 0.95, "{name} is only {best} alike");
    }
}

/// Each one's CPU seconds for a second of sound.
fn time(
    title: &str,
    scene: &Scene,
    mut field: Field<'_>,
    blocks: usize,
    rounds: usize,
) -> Vec<(String, f64)> {
    let mut levels = Vec::new();
    for (name, run) in &mut field {
        // Some fade from full volume to their first gains.
        run.play(25, |_| {});
        let samples = run.record(10);
        levels.push((energy(samples.iter().copied()) / samples.len() as f32).sqrt());
        assert!((1e-3..1.0).contains(&levels[levels.len() - 1]), "{name} is silent or too loud");
    }
    let mut plays: Vec<_> = field.iter_mut().map(|(_, run)| || run.play(blocks, |_| {})).collect();
    let seconds = race_all(
        rounds,
        &mut plays.iter_mut().map(|play| play as Rival<'_>).collect::<Vec<_>>(),
        cpu_seconds,
    );
    let loads = seconds.iter().map(|seconds| seconds * f64::from(RATE) / (blocks * BLOCK) as f64);
    let results: Vec<_> = field.into_iter().map(|(name, _)| name).zip(loads).collect();
    eprintln!("\n{title}: ms for a second of sound, ns for each voice and frame, and RMS");
    for ((name, load), level) in results.iter().zip(levels) {
        eprintln!(
            "{name:>44} {:9.2} {:7.3} {level:7.3}",
            load * 1e3,
            load * 1e9 / f64::from(RATE) / scene.voices.len() as f64
        );
    }
    results
}

/// The fastest of some peers, over one of ours.
fn ratio(name: &str, results: &[(String, f64)], peers: fn(&str) -> bool, ours: &str) {
    let fastest = |keep: &dyn Fn(&str) -> bool| {
        results.iter().filter(|result| keep(&result.0)).map(|result| result.1).reduce(f64::min)
    };
    match fastest(&|name| !name.starts_with("foley") && peers(name))
        .zip(fastest(&|name| name.ends_with(ours)))
    {
        Some((peer, ours)) => figure(name, peer / ours),
        None => eprintln!("skipped {name}: its peer is absent"),
    }
}

pub fn figures() {
    let head =
        Head::load(KEMAR).inspect_err(|error| eprintln!("skipped mix.binaural: {error}")).ok();
    let (probe, flat) = (Scene::probe(), Scene::flat());
    check_probe(linear_field(&probe));
    check_probe(sinc_field(&probe));
    check_flat(&flat);
    ratio("mix.flat", &time("flat", &flat, linear_field(&flat), 75, 15), |_| true, "foley linear");

    let game = Scene::game(256);
    let results = time(
        "game",
        &game,
        linear_field(&game).into_iter().chain(sinc_field(&game)).collect(),
        75,
        15,
    );
    ratio("mix.linear", &results, |name| !name.contains("Sinc"), "foley linear");
    ratio("mix.sinc", &results, |name| name.contains("Sinc"), "foley sinc");
    ratio("mix.sinc_vs_linear", &results, |name| !name.contains("Sinc"), "foley sinc");

    let dressed = Scene::game(256).dressed();
    check_probe(sinc_field(&Scene::probe().dressed()));
    let results = time("dressed", &dressed, sinc_field(&dressed), 75, 15);
    ratio("mix.dressed_peer", &results, |_| true, "foley sinc");

    if let Some(head) = &head {
        check_probe(binaural_field(&probe, head));
        let game = Scene::game(64);
        ratio(
            "mix.binaural",
            &time("binaural", &game, binaural_field(&game, head), 75, 15),
            |_| true,
            "foley binaural",
        );
    }
    let many = Scene::many();
    ratio("mix.many", &time("many", &many, linear_field(&many), 25, 3), |_| true, "foley linear");
}
