//! Sound files: loaded in one of the modes, played, looped, sought and reversed.
#![no_main]

use foley::audio::{Audio, AudioConfig, Cue, LoadMode, Sound};

/// foley catches the panics of other people's decoders. Its own are findings even when caught.
fn abort_on_our_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let root = env!("CARGO_MANIFEST_DIR").trim_end_matches("fuzz");
        let is_ours = |file: &str| file.starts_with(root) || file.starts_with("src");
        if panic.location().is_none_or(|location| is_ours(location.file())) {
            eprintln!("{panic}");
            std::process::abort();
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: abort_on_our_panics(), |bytes: &[u8]| {
    let modes = [LoadMode::Decoded, LoadMode::Adpcm, LoadMode::Compressed, LoadMode::Stream];
    let options = Sound::options().mode(modes[bytes.len() % 4]).max_bytes(16 << 20);
    let Ok(sound) = options.max_duration(60.0).from_bytes(bytes) else { return };
    let _ = sound.to_samples(sound.frames().saturating_sub(9)..sound.frames());

    let (mut audio, mut mixer) = Audio::offline(AudioConfig::default().real_voices(1)).unwrap();
    let source = audio.play(Cue::new(&sound).looping());
    for frame in 0..4 {
        match frame {
            1 => audio.seek(source, sound.duration().as_f64() * 0.99),
            3 => audio.set_reversed(source, true),
            _ => {}
        }
        let mut samples = [0.0; 960];
        audio.update(0.01);
        mixer.render(&mut samples);
        assert!(samples.iter().all(|sample| sample.is_finite()));
    }
});
