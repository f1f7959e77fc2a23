//! The inspector, as its page and as strangers reach it, on a port of its own.
#![cfg(feature = "inspect")]

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use foley::animation::{Animation, CharacterId, Controller, MarkerId, Model};
use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Mixer, Sound, Steal};
use foley::inspect::{Capture, InspectOptions, Inspector};
use foley::{Engine, EngineConfig, ErrorKind, Transform};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: foley_support::Counting = foley_support::Counting;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");

fn controller() -> Controller {
    let model = Model::load(format!("{ASSETS}/humanoid.glb")).unwrap();
    Controller::load(format!("{ASSETS}/humanoid.toml"), &model).unwrap()
}

fn steady(name: &str) -> Cue {
    Cue::new(&Sound::options().name(name).from_samples(48_000, 1, &[0.25; 4_800]).unwrap())
        .looping()
}

/// A hero who walks in a time group, with the level's bank.
struct Game {
    engine: Engine,
    mixer: Mixer,
    hero: CharacterId,
}

impl Game {
    fn new() -> Self {
        let (mut engine, mixer) = Engine::offline(EngineConfig::default().threads(1)).unwrap();
        engine.audio_mut().add_bank(&Bank::load(format!("{ASSETS}/level.toml")).unwrap());
        engine.audio_mut().set_listener(0, Transform::IDENTITY);
        let controller = controller();
        let hero = engine.spawn(&controller, Transform::at([0.0, 0.0, -2.0]));
        engine.animation_mut().set_param(hero, controller.param("speed").unwrap(), 1.2_f32);
        engine.on_marker(hero, MarkerId::named("step"), Cue::event("footstep"));
        let group = engine.add_time_group(engine.audio().bus_named("world").unwrap());
        engine.set_time_group(engine.node_of(hero).unwrap(), group);
        Self { engine, mixer, hero }
    }

    fn inspected() -> (Self, Page) {
        let mut game = Self::new();
        let page = Page(game.engine.inspect(InspectOptions::default()).unwrap());
        (game, page)
    }

    fn run(&mut self, frames: usize) -> Vec<f32> {
        let mut samples = vec![0.0; frames * 1_600];
        for block in samples.chunks_mut(1_600) {
            self.engine.update(1.0 / 60.0);
            self.mixer.render(block);
        }
        samples
    }
}

struct Page(Inspector);

impl Page {
    fn parts(&self) -> (SocketAddr, &str) {
        let (address, token) = self.0.url().unwrap()["http://".len()..].split_once('/').unwrap();
        (address.parse().unwrap(), token.trim_end_matches('/'))
    }

    fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(self.parts().0).unwrap(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn request(&self, method: &str, path: &str, body: &str) -> String {
        let ((host, token), length) = (self.parts(), body.len());
        format!(
            "{method} /{token}/{path} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n{body}"
        )
    }

    fn get(&self, path: &str) -> Value {
        // This waits for the recorder.
        self.0.capture();
        serde_json::from_str(&self.send(&self.request("GET", path, "")).1).unwrap()
    }

    fn change(&self, change: Value) {
        assert_eq!(self.send(&self.request("POST", "change", &change.to_string())).0, 202);
    }

    fn log(&self) -> Vec<Value> {
        list(&self.get("timeline")["pulses"])
            .flat_map(|pulse| list(&pulse["log"]))
            .cloned()
            .collect()
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn named<'a>(values: &'a Value, name: &str) -> &'a Value {
    list(values).find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {values}"))
}

#[test]
fn a_wrong_token_a_foreign_host_or_origin_and_an_oversized_message_are_refused() {
    let (mut game, page) = Game::inspected();
    let ((address, token), good) =
        (page.parts(), page.request("POST", "change", r#"{"do":"play","event":"score"}"#));
    assert!(address.ip().is_loopback() && token.len() == 32);
    let with = |header: &str| good.replacen("\r\n", &format!("\r\n{header}\r\n"), 1);
    let refusals = [
        (good.replace(token, &"0".repeat(32)), 403),
        (good.replace(token, ""), 403),
        (good.replace(&address.to_string(), "game.example"), 403),
        (with("Origin: http://game.example"), 403),
        (with("Origin: null"), 403),
        (with(&format!("Cookie: {}", "a".repeat(20_000))), 413),
        (page.request("POST", "change", &" ".repeat(20_000)), 413),
        (page.request("POST", "change", "{}"), 400),
        (page.request("GET", "../Cargo.toml", ""), 404),
    ];
    for (request, status) in refusals {
        assert_eq!(page.send(&request).0, status, "{request:.200}");
    }
    game.run(2);
    assert_eq!(game.engine.stats().audio.sources, 0);
    assert_eq!(page.send(&with(&format!("Origin: http://{address}"))).0, 202);
    game.run(2);
    assert!(game.engine.stats().audio.sources > 0);

    let taken = Game::new().engine.inspect(InspectOptions::default().address(address)).unwrap_err();
    assert!(taken.kind() == ErrorKind::Io && taken.to_string().contains(&address.to_string()));
}

#[test]
fn the_page_is_told_why_each_source_is_heard_or_not_at_any_moment() {
    let (mut game, page) = Game::inspected();
    let (audio, markup) = (game.engine.audio_mut(), "<img src=x onerror=\"alert(1)\">");
    let near = steady(markup).volume(0.5).occlusion(1.0).falloff(Falloff::inverse(1.0, 50.0));
    let near = audio.play(near.at([4.0, 0.0, 0.0]));
    audio.play(steady("far").at([500.0, 0.0, 0.0]));
    let limited = steady("limited").limit(1, Steal::Refuse);
    _ = [&limited; 2].map(|cue| audio.play(cue));
    audio.play(Cue::event("no such event"));
    game.run(30);
    game.engine.audio_mut().stop(near);
    game.run(30);

    let (then, now) = (page.get("moment?rows=1&frame=20"), page.get("moment?rows=1"));
    let row = named(&then["rows"], markup);
    assert_eq!(
        ["state", "volume", "distance", "occlusion"].map(|key| &row[key]),
        [&json!("Real"), &json!(0.5), &json!(0.25), &json!(0.25)]
    );
    assert_eq!((&row["id"], &now["number"]), (&json!(near.to_bits().to_string()), &json!(60)));
    assert!(list(&now["rows"]).all(|row| row["name"] != markup));
    assert_eq!(named(&now["rows"], "far")["state"], "OutOfEarshot");
    let troubles = page.0.capture().summary().troubles;
    assert_eq!(troubles, [("limited: Refused".into(), 1), ("play: StaleId".into(), 1)]);
}

#[test]
fn a_marker_names_its_sound_and_a_transition_its_cause() {
    let (mut game, page) = Game::inspected();
    game.run(90);
    page.change(json!({ "do": "control", "character": game.hero.to_bits().to_string(), "name": "jump", "value": true }));
    game.run(7);
    let log = page.log();
    let marker = log.iter().rfind(|it| it["kind"] == "marker").unwrap();
    let start =
        log.iter().find(|it| it["kind"] == "start" && it["source"] == marker["source"]).unwrap();
    assert_eq!([&marker["name"], &start["name"]], ["step", "footstep"]);
    assert!((marker["time"].as_f64().unwrap() - start["time"].as_f64().unwrap()).abs() < 1e-3);
    let jump = log.iter().rfind(|it| it["kind"] == "transition").unwrap();
    assert_eq!(jump["cause"], "move -> jump when jump");
    assert_eq!(page.get("moment")["scene"]["characters"][0]["layers"][0][1], jump["cause"]);
}

#[test]
fn changes_reach_the_sound_and_are_undone_together() {
    let (mut game, page) = Game::inspected();
    game.engine.clear_on_marker(game.hero, MarkerId::named("step"));
    let world = game.engine.audio().bus_named("world").unwrap();
    game.engine.audio_mut().play(steady("hum").bus(world));
    let level = |game: &mut Game| *game.run(10).last().unwrap();
    let (before, bus) = (level(&mut game), world.to_bits().to_string());
    page.change(json!({ "do": "fader", "bus": bus, "volume": 0.5 }));
    assert!((level(&mut game) / before - 0.5).abs() < 1e-3);
    page.change(json!({ "do": "mute", "bus": bus, "on": true }));
    page.change(json!({ "do": "parameter", "name": "surface", "value": "wood" }));
    page.change(json!({ "do": "fader", "bus": bus, "volume": -1 }));
    assert_eq!(
        (level(&mut game), game.engine.audio().parameter("surface")),
        (0.0, Some("wood".into()))
    );

    let scene = page.get("moment")["scene"].take();
    assert_eq!(
        (list(&scene["changes"]).count(), &named(&scene["buses"], "world")["volume"]),
        (3, &json!(0.5))
    );
    let time = |game: &Game| {
        let mut clips = Vec::new();
        game.engine.animation().animator(game.hero).unwrap().playing(&mut clips);
        clips.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap().playhead.as_f64()
    };
    page.change(json!({ "do": "pause", "group": scene["groups"][0]["id"], "on": true }));
    game.run(1);
    let paused_at = time(&game);
    page.change(json!({ "do": "step", "group": scene["groups"][0]["id"] }));
    game.run(10);
    assert!((time(&game) - paused_at - 1.0 / 60.0).abs() < 2e-3);

    page.change(json!({ "do": "undo" }));
    assert!((level(&mut game) / before - 1.0).abs() < 1e-3);
    assert_eq!(game.engine.audio().parameter("surface"), Some("stone".into()));
    assert_eq!(page.get("moment")["scene"]["changes"], json!([]));
}

#[test]
fn recording_changes_no_sample_and_the_mixer_still_does_not_allocate() {
    let (mut plain, (mut game, page)) = (Game::new(), Game::inspected());
    let [expected, heard] = [&mut plain, &mut game].map(|game| {
        _ = ["ambience", "rifle"].map(|name| game.engine.audio_mut().play(Cue::event(name)));
        game.run(120)
    });
    assert!(heard == expected && heard.iter().any(|&sample| sample > 0.05));
    let bytes = page.0.capture().to_bytes();
    let sound = bytes[bytes.len() - 2 * heard.len()..]
        .as_chunks()
        .0
        .iter()
        .map(|&it| i16::from_le_bytes(it));
    assert!(
        sound.zip(&heard).all(|(kept, heard)| (f32::from(kept) / 32_767.0 - heard).abs() < 1e-4)
    );
    let mut block = [0.0; 1_600];
    game.engine.update(1.0 / 60.0);
    assert_eq!(foley_support::heap_use(|| game.mixer.render(&mut block)), Default::default());
    assert!(page.0.is_recording());
    page.0.set_recording(false);
    assert!(!page.0.is_recording());
}

#[test]
fn frames_go_on_while_clients_never_read_or_never_finish_asking() {
    let (mut game, page) = Game::inspected();
    game.run(1_200);
    let stuck = [page.request("GET", "sound.wav", ""), "GET /".into()].map(|request| {
        let mut streams = [(); 8].map(|()| TcpStream::connect(page.parts().0).unwrap());
        streams.iter_mut().for_each(|stream| stream.write_all(request.as_bytes()).unwrap());
        streams
    });
    game.run(3_000);
    assert_eq!(page.get("moment")["number"], 4_200);
    let summary = page.0.capture().summary();
    assert_eq!((summary.duration.as_f64().round(), summary.sound.as_f64()), (60.0, 60.0));
    drop(stuck);
}

#[test]
fn either_half_can_be_inspected_alone() {
    let (mut audio, _mixer) = Audio::detached(AudioConfig::default()).unwrap();
    let page = Page(audio.inspect(InspectOptions::default()).unwrap());
    audio.play(steady("hum"));
    audio.update(0.01);
    assert_eq!(page.get("moment?rows=1")["rows"][0]["name"], "hum");

    let mut animation = Animation::new();
    let page = Page(animation.inspect(InspectOptions::default()).unwrap());
    animation.spawn(controller());
    animation.update(0.01);
    assert_eq!(page.get("moment")["scene"]["characters"][0]["clips"][0]["name"], "idle");
}

#[test]
fn a_capture_shows_what_the_game_did_and_a_damaged_one_is_refused() {
    let (mut game, live) = Game::inspected();
    game.engine.audio_mut().play(Cue::event("rifle"));
    game.run(40);
    let bytes = live.0.capture().to_bytes();
    let opened =
        Page(Capture::from_bytes(&bytes).unwrap().serve(InspectOptions::default()).unwrap());
    assert_eq!(opened.get("moment?rows=1&frame=30"), live.get("moment?rows=1&frame=30"));
    assert_eq!(opened.send(&opened.request("POST", "change", r#"{"do":"undo"}"#)).0, 409);

    let changed = |at: usize| {
        Vec::from_iter(bytes.iter().enumerate().map(|(it, byte)| byte ^ u8::from(it == at) << 1))
    };
    for (file, cause) in [
        (bytes[..bytes.len() - 1].to_vec(), "cut short"),
        (changed(100), "damaged"),
        (changed(8), "newer foley"),
    ] {
        assert!(Capture::from_bytes(file).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn the_map_is_given_rooms_and_the_doorway_that_a_sound_comes_through() {
    use foley::audio::rooms::{Portal, Room};
    let (mut game, page) = Game::inspected();
    let audio = game.engine.audio_mut();
    let room = audio.add_room(&Room::cuboid([4.0, -1.0, -8.0], [8.0, 2.0, 2.0])).unwrap();
    audio.add_portal(&Portal::new([audio.outdoors(), room], [4.0, 0.0, 0.0], [1.0, 2.0])).unwrap();
    audio.play(steady("radio").at([5.0, 0.0, -7.0]));
    game.run(30);
    let moment = page.get("moment?rows=1");
    let (row, plan) = (named(&moment["rows"], "radio"), &moment["scene"]["plan"]);
    assert!(
        row["rooms"].as_f64().unwrap() < 0.9
            && (row["path"][0][0].as_f64().unwrap() - 4.0).abs() < 0.3,
        "{row}"
    );
    assert!(list(&plan["rooms"][0]["corners"]).any(|it| *it == json!([8.0, 0.5, -8.0])), "{plan}");
    assert_eq!(plan["portals"][0]["open"], 1.0);
}
