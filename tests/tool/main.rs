//! The `foley` command, run as a script would run it.
#![cfg(feature = "cli")]

mod banks;
mod ffmpeg;
mod harm;
mod impulse;
mod models;
mod scripts;

use std::path::Path;
use std::process::Command;

use foley::audio::Sound;
use foley_support::shared;
use serde_json::Value;

const HUMANOID: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/humanoid.glb");
const CLICK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sounds/click.wav");

/// The exit status, standard output and standard error.
fn run(args: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_foley")).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[track_caller]
fn json(args: &[&str]) -> Value {
    let (status, out, errors) = run(args);
    assert_eq!(status, 0, "{args:?}: {errors}");
    serde_json::from_str(&out).unwrap()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
fn play(file: &str, flags: &[&str]) -> (hound::WavSpec, Vec<f32>) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.wav");
    let (status, printed, errors) = run(&[&["play", file, "--out", text(&out)], flags].concat());
    assert_eq!((status, printed.as_str()), (0, ""), "{file} {flags:?}: {errors}");
    let reader = hound::WavReader::open(out).unwrap();
    (reader.spec(), reader.into_samples().map(Result::unwrap).collect())
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).fold(0.0, |largest, (a, b)| largest.max((a - b).abs()))
}

#[test]
fn every_sound_gives_its_expected_values_in_every_mode_and_after_a_seek() {
    for folder in ["forms", "sounds"].into_iter().filter_map(shared) {
        let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
        let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let header = rows.next().unwrap();
        for row in rows {
            let cell =
                |name| header.iter().position(|&column| column == name).map(|column| row[column]);
            let number = |name| cell(name).and_then(|cell| cell.parse::<usize>().ok());
            let (path, [rate, channels, frames]) = (
                folder.join(row[0]),
                ["rate", "channels", "frames"].map(|name| number(name).unwrap()),
            );
            let (spec, whole) = play(text(&path), &[]);
            assert_eq!(
                (spec.sample_rate as usize, spec.channels as usize, whole.len()),
                (rate, channels, frames * channels),
                "{}",
                row[0]
            );
            for (channel, expected) in cell("rms").unwrap().split(',').enumerate() {
                let samples = || {
                    whole.iter().skip(channel).step_by(channels).map(|&sample| f64::from(sample))
                };
                let rms =
                    (samples().map(|sample| sample * sample).sum::<f64>() / frames as f64).sqrt();
                assert!(
                    (rms / expected.parse::<f64>().unwrap() - 1.0).abs() < 0.01,
                    "{} channel {channel}: {rms}",
                    row[0]
                );
                let click =
                    samples().map(f64::abs).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
                let is_filtered_lfe = row[0] == "vorbis_5_1.ogg" && channel == 3;
                assert!(
                    is_filtered_lfe || number("click_frame").is_none_or(|frame| frame == click),
                    "{}",
                    row[0]
                );
            }
            // The last half second at most, which spares decoding the long ones again and again.
            let from = (frames / 3).max(frames.saturating_sub(rate / 2));
            let (seek, faded) = (
                (from as f64 / rate as f64).to_string(),
                (rate / 100).min(frames - from) * channels,
            );
            let tolerance = if ["aac", "opus"].iter().any(|codec| row[0].starts_with(codec)) {
                1e-3
            } else {
                0.0
            };
            for mode in ["decoded", "compressed", "stream"] {
                if mode != "decoded" {
                    assert!(
                        play(text(&path), &["--load", mode, "--block", "441"]).1 == whole,
                        "{} {mode}",
                        row[0]
                    );
                }
                let (_, sought) = play(text(&path), &["--load", mode, "--seek", &seek]);
                assert!(
                    largest_difference(&sought[faded..], &whole[from * channels + faded..])
                        <= tolerance,
                    "{} {mode}",
                    row[0]
                );
                if let Some((start, end)) = number("loop_start").zip(number("loop_end")) {
                    let [start, end] = [start * channels, end * channels];
                    let unrolled =
                        [&whole[..start], &whole[start..end].repeat(3), &whole[end..]].concat();
                    assert!(
                        play(text(&path), &["--load", mode, "--loops", "3"]).1 == unrolled,
                        "{} {mode}",
                        row[0]
                    );
                }
            }
            if frames < 100_000 {
                let facts = json(&["inspect", text(&path), "--json"]);
                let region = number("loop_start").map(|start| [Some(start), number("loop_end")]);
                assert_eq!(
                    [&facts["kind"], &facts["frames"], &facts["loop"]],
                    [&"sound".into(), &frames.into(), &serde_json::json!(region)]
                );
            }
        }
    }
}

#[test]
fn a_render_is_sample_for_sample_and_ends_where_the_sound_ends() {
    let sound = Sound::load(CLICK).unwrap();
    let samples = sound.to_samples(0..u64::MAX).unwrap();
    assert_eq!(play(CLICK, &["--block", "1"]).1, samples);
    let rate = (2 * sound.rate_hz()).to_string();
    let (spec, slow) =
        play(CLICK, &["--rate", &rate, "--channels", "2", "--pitch", "0.5", "--quality", "linear"]);
    assert_eq!((spec.channels, slow.len()), (2, samples.len() * 8));
    assert_eq!(slow.iter().copied().step_by(8).collect::<Vec<_>>(), samples);
    assert!(play(CLICK, &["--seek", "99"]).1.is_empty());
}

#[test]
fn poses_match_through_both_evaluators_and_after_baking() {
    let (Some(folder), scratch) = (shared("models"), tempfile::tempdir().unwrap()) else { return };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in
        paths.filter(|path| path.extension().is_some_and(|kind| kind == "glb" || kind == "gltf"))
    {
        let baked = scratch.path().join("baked");
        assert_eq!(run(&["bake", text(&path), "--out", text(&baked)]).0, 0);
        let size = json(&["inspect", text(&baked), "--json"])["size"].as_f64().unwrap();
        let expected: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("poses.json")).unwrap())
                .unwrap();
        let samples = expected["samples"].as_array().unwrap();
        for sample in [&samples[1], &samples[samples.len() - 1]] {
            for (file, evaluator) in [(&path, "curve"), (&path, "layered"), (&baked, "layered")] {
                let (clip, time) = (sample["clip"].to_string(), sample["time"].to_string());
                let found = json(&[
                    "pose",
                    text(file),
                    "--clip",
                    &clip,
                    "--time",
                    &time,
                    "--evaluator",
                    evaluator,
                ]);
                assert_eq!([&found["clip"], &found["name"]], [&sample["clip"], &sample["name"]]);
                let [found, expected] =
                    [&found, sample].map(|sample| sample["nodes"].as_array().unwrap());
                assert_eq!(found.len(), expected.len());
                for (found, expected) in found.iter().zip(expected) {
                    let what =
                        format!("{} {evaluator}: {found} against {expected}", path.display());
                    let numbers = |node: &Value, key| {
                        serde_json::from_value::<Option<Vec<f64>>>(node[key].clone()).unwrap()
                    };
                    let [ours, theirs] = [found, expected]
                        .map(|node| glam::DMat4::from_cols_slice(&numbers(node, "world").unwrap()));
                    let reach = |axis: usize| {
                        glam::DVec4::AXES[axis].truncate() * size
                            / 60.0
                            / theirs.col(axis).length().max(1e-12)
                    };
                    for point in [glam::DVec3::ZERO, reach(0), reach(1), reach(2)] {
                        assert!(
                            ours.transform_point3(point).distance(theirs.transform_point3(point))
                                <= 2e-4 * size,
                            "{what}"
                        );
                    }
                    let [ours, theirs] = [found, expected].map(|node| numbers(node, "weights"));
                    assert_eq!(
                        ours.as_ref().map(Vec::len),
                        theirs.as_ref().map(Vec::len),
                        "{what}"
                    );
                    assert!(
                        ours.iter()
                            .flatten()
                            .zip(theirs.iter().flatten())
                            .all(|(a, b)| (a - b).abs() <= 1e-3),
                        "{what}"
                    );
                }
            }
        }
    }
}

#[test]
fn inspect_lists_clips_and_footfalls_and_time_clamps() {
    let facts = json(&["inspect", HUMANOID, "--json"]);
    let walk = &facts["clips"][1];
    assert_eq!(
        [&facts["kind"], &walk["name"], &walk["seconds"]],
        [&Value::from("model"), &"walk".into(), &1.0.into()]
    );
    assert_eq!(walk["footfalls"].as_array().unwrap().len(), 2);
    assert!(run(&["inspect", HUMANOID]).1.contains("foot.L"));
    for evaluator in ["curve", "layered"] {
        let at = |time| {
            json(&["pose", HUMANOID, "--clip", "roll", "--time", time, "--evaluator", evaluator])["nodes"].clone()
        };
        assert_eq!((at("-3"), at("99")), (at("0"), at("2")));
        assert_ne!(at("0"), at("99"));
    }
}

#[test]
fn a_bad_file_gives_one_line_and_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let [junk, fbx, missing, out] =
        ["junk.wav", "hero.glb", "missing.ogg", "out"].map(|name| folder.path().join(name));
    std::fs::write(&junk, "not a sound").unwrap();
    std::fs::write(&fbx, "Kaydara FBX Binary  \0").unwrap();
    std::fs::write(&out, "precious").unwrap();
    for file in [&junk, &fbx, &missing].map(|path| text(path)) {
        let commands: [&[&str]; 4] = [
            &["play", "--out", text(&out)],
            &["inspect"],
            &["pose", "--clip", "0", "--time", "0"],
            &["bake", "--out", text(&out)],
        ];
        for command in commands {
            let (status, printed, errors) = run(&[command, &[file]].concat());
            assert_eq!((status, printed.as_str(), errors.lines().count()), (1, "", 1), "{errors}");
            assert!(errors.contains(file), "{errors}");
        }
    }
    assert!(run(&["inspect", text(&fbx)]).2.contains("FBX"));
    assert_eq!(run(&["play", CLICK, "--out", text(folder.path())]).0, 1);
    assert_eq!(std::fs::read(out).unwrap(), b"precious");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn bad_usage_exits_with_two() {
    let usages: [&[&str]; 6] = [
        &[],
        &["play", CLICK, "--pitch", "0"],
        &["play", CLICK, "--pitch", "NaN"],
        &["play", CLICK, "--block", "0"],
        &["pose", HUMANOID, "--clip", "0", "--time", "inf"],
        &["bake", HUMANOID, "--out", HUMANOID],
    ];
    usages.iter().for_each(|usage| assert_eq!(run(usage).0, 2, "{usage:?}"));
}
