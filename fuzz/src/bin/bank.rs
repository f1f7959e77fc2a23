//! Bank files: read, and each event played, steered, reloaded and released.
#![no_main]

use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, Cue, Format};

const CLICK: &[u8] = include_bytes!("../../../assets/sounds/click.wav");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Bank::options().reader(|_| Ok(std::io::Cursor::new(CLICK)));
    let Ok(bank) = options.from_bytes(bytes) else { return };
    let format = Format::new(8_000, 1).expect("that is a format");
    let config = AudioConfig::default().format(format).real_voices(8);
    let (mut audio, mut mixer) = Audio::offline(config).expect("that is a configuration");
    let id = audio.add_bank(&bank);
    let sources = Vec::from_iter(bank.events().take(16).map(|name| audio.play(Cue::event(name))));
    for frame in 0..8 {
        for parameter in bank.parameters() {
            match parameter.labels().nth(frame % 3) {
                Some(label) => audio.set_parameter(parameter.name(), label),
                None => audio.set_parameter(parameter.name(), frame as f32),
            }
        }
        match frame {
            3 => audio.replace_bank(id, &bank),
            5 => sources.iter().for_each(|&source| audio.release(source)),
            _ => {}
        }
        let mut samples = [0.0; 800];
        audio.update(0.1);
        mixer.render(&mut samples);
        assert!(samples.iter().all(|sample| sample.is_finite()));
    }
});
