//! A bank's buses and presets, sliders, loudness, and changes to a bank that is playing.

use super::{bank, rig, steps};
use foley_support::rig::*;
use foley_support::shared;

const HUM: &str = r#"
    parameters.dim = {}
    buses = { effects = { volume = 0.5 }, hall = { volume = 2 } }
    presets.dim = { parameter = "dim", fade = 0.01, volumes.hall = 0.5 }
    events.e = { sound = "1x900", looping = true, bus = "effects", volume = 1, sends.hall = 1 }"#;

#[test]
fn a_slider_scales_the_dry_sound_and_its_sends_and_a_preset_follows_its_parameter() {
    let mut rig = rig(HUM);
    rig.play(Cue::event("e"));
    assert_eq!(rig.settled(), [1.5]);
    rig.set_parameter("dim", true);
    assert_eq!(rig.settled(), [1.0]);
    let effects = rig.bus_named("effects").unwrap();
    for slider in [0.5, 0.0] {
        rig.set_bus_slider(effects, slider);
        assert_eq!(rig.settled(), [slider]);
    }
}

#[test]
fn an_edit_reaches_what_is_playing_with_no_click() {
    let edits = [
        ("volume = 1,", "volume = 1,", 1.5),
        ("volume = 1,", "volume = 0.5,", 0.75),
        (", sends.hall = 1", "", 0.5),
        ("1x900", "2x700", 3.0),
        ("volume = 2 }", "volume = 4, parent = 'effects' }", 0.5 + 4.0 * 0.5),
        ("volume = 2 }", "volume = 2, effects = [{ type = 'high_pass', frequency = 50 }] }", 0.5),
        ("events.e", "events.other", 0.0),
    ];
    for (old, new, level) in edits {
        let mut rig = Rig::mono();
        let id = rig.add_bank(&bank(HUM));
        rig.play(Cue::event("e"));
        let mut heard = rig.run(4_000);
        rig.replace_bank(id, &bank(&HUM.replace(old, new)));
        heard.extend(rig.run(24_000));
        assert!(largest_step(&heard) < 0.02, "{new}");
        assert!((f64::from(heard[27_999]) - level).abs() < 1e-3, "{new}: {}", heard[27_999]);
    }
}

#[test]
fn banks_share_buses_and_each_takes_only_its_own_away() {
    let mut rig = Rig::mono();
    let first = rig.add_bank(&bank(HUM));
    let second = rig.add_bank(&bank("buses = { effects = {}, own = {} }\nevents.f = { sound = \"8x900\", looping = true, bus = 'effects' }"));
    let [hum, _] = ["e", "f"].map(|name| rig.play(Cue::event(name)));
    assert_eq!(rig.settled(), [5.5]);
    rig.remove_bank(second);
    assert_eq!(steps(&rig.run(4_800)[3_200..]), [(0, 1.5)]);
    assert!(rig.bus_named("own").is_none() && rig.is_real(hum));
    rig.remove_bank(first);
    rig.run(4_800);
    assert_eq!((rig.stats().sources, rig.bus_named("effects"), rig.banks().count()), (0, None, 0));
}

#[test]
fn loudness_and_true_peak_are_ffmpegs() {
    let Some(data) = shared("") else { return };
    let table = std::fs::read_to_string(data.join("pipeline/audio/loudness.tsv")).unwrap();
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let sound = match Sound::load(data.join(row[0])) {
            Err(error) if error.kind() == foley::ErrorKind::MissingFeature => continue,
            loaded => loaded.unwrap(),
        };
        let (loudness, [lufs, peak]) =
            (sound.loudness().unwrap(), [1, 4].map(|it| row[it].parse::<f32>().unwrap()));
        assert!(
            (loudness.integrated_lufs.unwrap_or(-70.0) - lufs).abs() <= 0.1,
            "{row:?} {loudness:?}"
        );
        assert!((loudness.true_peak_db.unwrap() - peak).abs() <= 0.3, "{row:?} {loudness:?}");
    }
}

#[test]
fn a_sound_with_a_target_is_measured_at_it_on_its_bus() {
    // By the standard, a full-scale sine of 997 Hz in one channel is -3.01 LUFS.
    let samples = sine_samples(997.0, RATE, 96_000);
    assert_near(sound(&samples).loudness().unwrap().integrated_lufs.unwrap(), -9.03, 0.02);
    let mut rig = Rig::mono();
    let master = rig.master();
    rig.set_bus_measured(master, true);
    let quiet = Sound::options().target_loudness(-23.0).from_bytes(wav_bytes(&samples)).unwrap();
    rig.play(Cue::new(&quiet).looping());
    rig.run(192_000);
    let loudness = rig.bus_loudness(master).unwrap();
    assert_near(loudness.integrated_lufs.unwrap(), -23.0, 0.1);
    assert_near(loudness.true_peak_db.unwrap(), -19.99, 0.1);
}

#[test]
fn night_mode_brings_loud_and_quiet_closer() {
    let gain_db = |volume: f32| {
        let mut rig = Rig::mono();
        rig.set_night_mode(true);
        rig.play(level(volume));
        db(f64::from(rig.run(48_000)[47_999] / volume))
    };
    assert_near(gain_db(0.01), 9.0, 0.1);
    assert_near(gain_db(1.0), -11.0, 0.1);
}
