//! The bank file.
#![cfg(feature = "bank")]

use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, Cue, Format, WavWriter};

/// Every sound is a second at a level of a quarter.
fn bank() -> Bank {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("steady.wav");
    let mut wav = WavWriter::create(&path, Format::new(8_000, 1).unwrap()).unwrap();
    wav.write(&[0.25; 8_000]).and_then(|()| wav.finish()).unwrap();
    let bytes = std::fs::read(path).unwrap();
    let options = Bank::options().reader(move |_| Ok(std::io::Cursor::new(bytes.clone())));
    options.from_bytes(include_str!("files/bank-1.toml")).unwrap()
}

#[test]
fn a_bank_of_version_1_opens_whole_and_sounds_as_it_did() {
    let bank = bank();
    let events = "footstep shot rifle reload engine ambience briefing chatter warning click score";
    assert_eq!(Vec::from_iter(bank.events()).join(" "), events);
    assert_eq!((bank.buses().len(), bank.presets().len(), bank.parameters().len()), (8, 2, 6));
    // The score is on a bus that is 4 dB down.
    for (event, level) in [("click", 0.25), ("score", 0.25 * 10_f32.powf(-0.2))] {
        let config = AudioConfig::default().format(Format::new(8_000, 1).unwrap()).limiter(false);
        let ((mut audio, mut mixer), mut heard) = (Audio::offline(config).unwrap(), [0.0; 800]);
        audio.add_bank(&bank);
        audio.play(Cue::event(event));
        audio.update(0.1);
        mixer.render(&mut heard);
        crate::assert_near(&heard[799..], &[level]);
    }
}
