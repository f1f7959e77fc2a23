//! Synthesises the sounds in `assets/sounds`.
//!
//! `cargo run --example make_sounds [FOLDER]`

mod effects;
mod loops;
mod music;
mod synth;
mod voice;

use std::path::{Path, PathBuf};

use synth::Track;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let assets = || Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sounds");
    let folder = std::env::args_os().nth(1).map_or_else(assets, PathBuf::from);
    // The stems' peaks leave room for all three to play together.
    let sounds = [
        ("step_1", effects::step(1), 0.7),
        ("step_2", effects::step(2), 0.7),
        ("step_3", effects::step(3), 0.7),
        ("step_4", effects::step(4), 0.7),
        ("shot", effects::shot(), 0.9),
        ("impact", effects::impact(), 0.9),
        ("whoosh", effects::whoosh(), 0.7),
        ("click", effects::click(), 0.6),
        ("speech", voice::speech(), 0.7),
        ("en/briefing", voice::line(22), 0.7),
        ("fr/briefing", voice::line(23), 0.7),
        ("murmur", voice::murmur(), 0.5),
        ("fountain", loops::fountain(), 0.5),
        ("birds", loops::birds(), 0.45),
        ("crickets", loops::crickets(), 0.25),
        ("wind", loops::wind(), 0.5),
        ("chimes", loops::chimes(), 0.5),
        ("engine_low", loops::engine(1_200.0), 0.6),
        ("engine_high", loops::engine(3_600.0), 0.6),
        ("music_intro", music::intro(), 0.45),
        ("music_drums", music::drums(), 0.4),
        ("music_bass", music::bass(), 0.25),
        ("music_lead", music::lead(), 0.3),
    ];
    for (name, track, peak) in sounds {
        let path = folder.join(name).with_extension("wav");
        std::fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        write(&path, &track, peak)?;
        println!("{}", path.display());
    }
    Ok(())
}

fn write(path: &Path, track: &Track, peak: f32) -> hound::Result<()> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: track.rate as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let gain = peak * 32767.0 / track.samples.iter().fold(0.0, |most, x| x.abs().max(most));
    let mut writer = hound::WavWriter::create(path, spec)?;
    for sample in &track.samples {
        writer.write_sample((sample * gain).round() as i16)?;
    }
    writer.finalize()
}
