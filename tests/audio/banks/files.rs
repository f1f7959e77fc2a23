//! Mistakes, limits, paths, languages, packs and watched files.

use std::path::Path;
use std::time::{Duration, Instant};

use foley::ErrorKind;
use foley::audio::bank::{Bank, Table};
use foley::tasks::Jobs;

use super::{steady, told, try_bank};
use foley_support::rig::*;

const LEVEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/level.toml");

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), bytes).unwrap();
}

fn render(bank: &Bank, event: &str) -> Vec<f32> {
    let mut rig = Rig::mono();
    rig.add_bank(bank);
    rig.play(Cue::event(event).at([0.0, 0.0, -1.0]));
    rig.run(24_000)
}

#[test]
fn every_event_of_the_level_sounds_and_repeats_exactly() {
    let bank = Bank::load(LEVEL).unwrap();
    assert_eq!(bank.warnings(), []);
    for event in bank.events() {
        let heard = render(&bank, event);
        assert!(peak(&heard) > 0.003 && heard == render(&bank, event), "{event}");
    }
}

#[test]
fn a_mistake_gives_its_line_and_the_nearest_name() {
    let cases = [
        ("events.e = { sound = 'a', volme = 1 }", "no key \"volme\"; the nearest is \"volume\""),
        (
            "buses.music = {}\nevents.e = { sound = 'a', bus = 'musik' }",
            "line 3: there is no bus \"musik\"; the nearest is \"music\"",
        ),
        ("events.e = { sound = 'a', pitch = nan }", "line 2: expected a number from"),
        ("events.e = { sound = 'a', layers = [] }", "give exactly one of"),
        ("events.e = { sound = 'a', every = 1 }", "\"every\" goes with \"repeat\""),
        ("events.e.blend = 'distanse'", "the nearest is \"distance\""),
        ("events = { a.event = 'b', b.event = 'a' }", "plays itself"),
        ("buses = { a.parent = 'b', b.parent = 'a' }", "line 2: "),
        ("buses.a.effects = [{ type = 'reverb', decay = 99 }]", "from 0.1 to 30"),
        ("music.m.segments.a = { sound = 'a', bars = 1 }", "\"tempo\" is missing"),
        ("\n\nevents.e = ", "line 4: "),
    ];
    for (text, cause) in cases {
        let error = try_bank(text).unwrap_err().to_string();
        assert!(error.starts_with("<text>: line ") && error.contains(cause), "{error}");
    }
    let newer = Bank::options().from_bytes("version = 2\nnew = 1").unwrap_err();
    assert!(newer.kind() == ErrorKind::Unsupported && newer.to_string().contains("newer foley"));
}

#[test]
fn nesting_and_growth_past_the_limits_are_refused() {
    let deep = format!("events.e = {}'a'{}", "{ layers = [".repeat(17), "] }".repeat(17));
    let doubling = (0..7).map(|at| {
        format!("events.e{at}.layers = [{}]\n", format!("{{ event = 'e{}' }},", at + 1).repeat(30))
    });
    for text in [deep, doubling.collect::<String>() + "events.e7 = 'a'"] {
        assert_eq!(try_bank(&text).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn files_include_each_other_and_a_missing_sound_silences_only_its_event() {
    let folder = tempfile::tempdir().unwrap();
    let (root, path) = (folder.path(), folder.path().join("mod/bank.toml"));
    for (name, level) in
        [("mod/more/en/a.wav", 1.0), ("mod/more/fr/a.wav", 2.0), ("outside.wav", 3.0)]
    {
        write(root, name, wav_bytes(&[level; 100]));
    }
    write(root, "mod/more/b.toml", "version = 1\nevents.a = '{language}\\a.wav'");
    let text = "\u{feff}version = 1\r\nlanguage = 'en'\r\ninclude = 'more/b.toml'\r\nevents.gone = 'gone.wav'\r\nevents.out = '../outside.wav'";
    write(root, "mod/bank.toml", text);
    let levels =
        |bank: Bank| (["a", "gone", "out"].map(|it| render(&bank, it)[0]), bank.warnings().len());
    let bank = Bank::load(&path).unwrap();
    assert!(bank.warnings()[0].to_string().contains("bank.toml: line 4: gone.wav: "));
    assert_eq!(levels(bank), ([1.0, 0.0, 3.0], 1));
    assert_eq!(
        levels(Bank::options().language("fr").confine(true).load(&path).unwrap()),
        ([2.0, 0.0, 0.0], 2)
    );
    assert_eq!(levels(Bank::options().language("de").load(&path).unwrap()), ([1.0, 0.0, 3.0], 2));

    let base = root.to_owned();
    let packed = Bank::options().reader(move |name| std::fs::File::open(base.join(name)));
    assert_eq!(levels(packed.load("mod/bank.toml").unwrap()), ([1.0, 0.0, 3.0], 1));

    write(root, "mod/more/b.toml", "version = 1\nevents.a.sond = 1\nevents.b = 2");
    let lines = Bank::options().mistakes(&path).iter().map(ToString::to_string).collect::<Vec<_>>();
    assert!(lines.len() == 3 && lines[2].contains("b.toml: line 3: "), "{lines:?}");
    write(root, "mod/more/b.toml", "version = 1\ninclude = '../bank.toml'");
    assert!(Bank::load(&path).unwrap_err().to_string().contains("includes itself"));
}

#[test]
fn banks_share_the_sounds_of_one_file() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.wav", wav_bytes(&[1.0; 100]));
    let [first, second] = ["a.wav", "./x/../a.wav"].map(|name| {
        write(folder.path(), "bank.toml", format!("version = 1\nevents.e = '{name}'"));
        Bank::load(folder.path().join("bank.toml")).unwrap()
    });
    first.sounds()[0].replace(&steady(2.0, 100));
    assert_eq!(render(&second, "e")[0], 2.0);
    assert!(second.memory_bytes() > second.sounds()[0].memory_bytes());
}

#[test]
fn a_bank_made_in_code_is_the_same_as_its_text() {
    let layer = Table::new().set("sound", "1x900").set("volume", [0.2, 0.8]).set("delay", 0.01);
    let events = Table::new().set("e", Table::new().set("layers", [layer.clone(), layer]));
    let table = Table::new().set("version", 1).set("events", events);
    let built = Bank::options().sound("1x900", &steady(1.0, 900)).build(&table).unwrap();
    let layer = r#"{ sound = "1x900", volume = [0.2, 0.8], delay = 0.01 }"#;
    let heard = render(&super::bank(&format!("events.e.layers = [{layer}, {layer}]")), "e");
    assert!(heard == render(&built, "e") && heard[500] > 0.4);
}

#[test]
fn saving_a_watched_file_changes_the_game_unless_it_has_a_mistake() {
    let (folder, jobs, mut rig) = (tempfile::tempdir().unwrap(), Jobs::new(1), Rig::mono());
    let save = |volume: &str| {
        let text = format!(
            "version = 1\nevents.e = {{ sound = 'a.wav', looping = true, volume = {volume} }}"
        );
        write(folder.path(), "bank.toml", text);
    };
    let loads = |rig: &mut Rig| {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(60) {
            jobs.collect(0.0);
            rig.frame(80);
            for event in told(rig) {
                match event {
                    AudioEvent::BankLoaded { .. } => return true,
                    AudioEvent::BankFailed { .. } => return false,
                    _ => {}
                }
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the bank was never read");
    };
    write(folder.path(), "a.wav", wav_bytes(&[1.0; 100]));
    save("1");
    rig.load_bank(folder.path().join("bank.toml"), &Bank::options().watch(true), &jobs);
    assert!(loads(&mut rig));
    rig.play(Cue::event("e"));
    for (volume, is_right, level) in
        [("0.5", true, 0.5), ("'loud'", false, 0.5), ("0.25", true, 0.25)]
    {
        save(volume);
        assert_eq!((loads(&mut rig), rig.settled()[0]), (is_right, level));
    }
    write(folder.path(), "a.wav", wav_bytes(&[2.0; 200]));
    assert_eq!((loads(&mut rig), rig.run(4_800)[4_799]), (true, 0.5));
}
