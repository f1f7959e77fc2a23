//! Files that ffmpeg writes, against what ffmpeg reads in them. `scripts/test-ffmpeg` runs these.

use std::path::Path;
use std::process::Command;

use crate::{CLICK, json, largest_difference, play, run, text};

const FRAMES: usize = 43_200;

fn output(program: &str, flags: &str, file: &Path, more: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).args(flags.split_whitespace()).arg(file);
    let output = command.args(more.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Writes another tone in each channel.
fn encode(file: &Path, layout: &str, channels: usize, flags: &str) {
    let tones =
        Vec::from_iter((0..channels).map(|at| format!("0.3*sin({}*2*PI*t)", 50 + 110 * at)));
    let source = format!("aevalsrc={}:c={layout}:s=48000:d=0.9", tones.join("|"));
    output("ffmpeg", &format!("-y -f lavfi -i {source} -strict -2 {flags}"), file, "");
}

fn layout_of(file: &Path) -> String {
    let printed = output("ffprobe", "-show_entries stream=channel_layout -of csv=p=0", file, "");
    String::from_utf8(printed).unwrap().trim().into()
}

/// ffmpeg keeps some codecs' padding, and loses the end of a short Vorbis file.
#[track_caller]
fn check_samples(file: &Path, channels: usize, tolerance: f32) {
    let (_, ours) = play(text(file), &["--load", "stream"]);
    let theirs = output("ffmpeg", "-i", file, "-f f32le -");
    let theirs = Vec::from_iter(theirs.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    let len = (FRAMES - 256) * channels;
    assert_eq!(ours.len(), FRAMES * channels, "{file:?}");
    assert!(largest_difference(&ours[..len], &theirs[..len]) <= tolerance, "{file:?}");
}

#[test]
#[ignore = "needs scripts/test-ffmpeg"]
fn every_codec_in_every_container_gives_its_samples_its_length_and_its_loop() {
    let folder = tempfile::tempdir().unwrap();
    for (container, flags, codecs) in [
        (
            "aiff",
            "-write_id3v2 1",
            "pcm_s8 pcm_u8 pcm_s16le pcm_s32be pcm_f64be pcm_alaw adpcm_ima_qt",
        ),
        ("caf", "", "pcm_s8 pcm_s24le pcm_f32be pcm_mulaw adpcm_ima_qt alac"),
        ("mp4", "-movflags use_metadata_tags", "aac alac flac libopus libmp3lame"),
        ("mov", "-movflags use_metadata_tags", "pcm_s16le pcm_s24be pcm_s24le pcm_f32be aac"),
        ("ogg", "", "flac libopus libvorbis"),
        ("mp3", "", "libmp3lame"),
    ] {
        for codec in codecs.split(' ') {
            let file = folder.path().join(format!("{codec}.{container}"));
            let tags = "-metadata LOOPSTART=1000 -metadata LOOPLENGTH=20000";
            encode(&file, "stereo", 2, &format!("-c:a {codec} {tags} {flags}"));
            // ffmpeg carries more bits from one block of ADPCM to the next than the file holds.
            check_samples(&file, 2, if codec.starts_with("adpcm") { 5e-3 } else { 1e-5 });
            let facts = json(&["inspect", text(&file), "--json"]);
            assert_eq!(
                format!("{} {}", facts["loop"], facts["warnings"]),
                "[1000,21000] []",
                "{file:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs scripts/test-ffmpeg"]
fn every_layout_comes_through_a_render() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.wav");
    let check = |name: &str, layout, channels, flags| {
        let file = folder.path().join(name);
        encode(&file, layout, channels, flags);
        check_samples(&file, channels, 1e-3);
        assert_eq!(run(&["play", text(&file), "--out", text(&out)]).0, 0);
        assert_eq!(layout_of(&out), layout, "{name}");
    };
    for (layout, channels) in [("2.1", 3), ("3.1", 4), ("4.0", 4), ("4.1", 5), ("6.0", 6)] {
        for name in ["a.wav", "a.flac", "a.aiff", "a.caf"] {
            check(name, layout, channels, "");
        }
    }
    check("alac.m4a", "4.0", 4, "-c:a alac");
    check("padded.opus", "7.1", 8, "-frame_duration 40 -vbr off");
    check("apart.opus", "5.1", 6, "-frame_duration 60 -mapping_family 255");
    check("opus.mp4", "5.1", 6, "-c:a libopus");
    for (channels, layout) in
        (1..).zip(["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"])
    {
        run(&["play", CLICK, "--channels", &format!("{channels}"), "--out", text(&out)]);
        assert_eq!(layout_of(&out), layout);
    }
}

#[test]
#[ignore = "needs scripts/test-ffmpeg"]
fn what_only_ffmpeg_decodes_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for (file, flags, name) in [
        ("a.mp4", "-c:a ac3", "AC-3"),
        ("b.mp4", "-c:a mp2", "MP2"),
        ("a.mov", "-c:a adpcm_ima_qt", "ima4"),
        ("a.m4a", "-profile:a aac_ltp", "AAC-LTP"),
        ("b.m4a", "-ac 6", "more than two channels"),
        ("a.wav", "-c:a adpcm_yamaha", "Yamaha"),
        ("a.spx", "", "Speex"),
        ("a.w64", "", "Wave64"),
        ("a.wma", "", "WMA"),
        ("a.wv", "", "WavPack"),
        ("a.au", "", "Sun AU"),
    ] {
        let file = folder.path().join(file);
        encode(&file, "stereo", 2, flags);
        let error = foley::audio::Sound::load(file).unwrap_err();
        assert!(
            error.kind() == foley::ErrorKind::Unsupported && error.to_string().contains(name),
            "{error}"
        );
    }
}
