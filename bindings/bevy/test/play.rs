//! Plays the game by its keys.

use bevy::mesh::morph::MorphWeights;
use bevy::prelude::*;
use bevy_foley::foley::audio::EndReason;
use bevy_foley::prelude::*;
use bevy_foley::{Bank, Controller, Source};
use house::crowd::Walker;
use house::hero::Hero;
use house::rules::{Noise, Subtitle};

use crate::rig::{Backup, RATE, Rig, edit, gap};

/// What has been observed, and when the hero's feet fell.
#[derive(Resource, Default)]
struct Notes {
    events: Vec<String>,
    steps: Vec<f64>,
}

#[derive(Deref, DerefMut)]
struct Game {
    #[deref]
    rig: Rig,
    hero: Entity,
    most_blink: f32,
}

fn note<E: Event>(app: &mut App, text: fn(&E) -> String) {
    app.add_observer(move |it: On<E>, mut notes: ResMut<Notes>| notes.events.push(text(&it)));
}

impl Game {
    fn new(fixed: bool) -> Self {
        let mut rig = Rig::new(house::foley().fixed(fixed), |app| {
            app.add_plugins(house::plugin).init_resource::<Notes>();
            note(app, |it: &StateEntered| it.name.clone());
            note(app, |it: &RangeBegan| format!("+{} {}", it.name, it.payload));
            note(app, |it: &RangeEnded| format!("-{}", it.name));
            note(app, |it: &MontageEnded| format!("{} {}", it.name, it.interrupted));
            note(app, |it: &Caption| it.text.to_string());
            note(app, |it: &SourceEnded| format!("ended {}", it.reason == EndReason::Finished));
            note(app, |_: &Beat| "beat".into());
        });
        rig.settle();
        let hero = rig.all::<Hero>()[0];
        rig.world_mut().entity_mut(hero).observe(|it: On<MarkerCrossed>, mut to: ResMut<Notes>| {
            to.steps.push(it.time.elapsed().as_f64());
        });
        Self { rig, hero, most_blink: 0.0 }
    }

    fn notes(&mut self) -> Mut<'_, Notes> {
        self.world_mut().resource_mut()
    }

    /// Runs a frame, and checks what Bevy would draw of the hero against foley's own pose.
    fn checked_frame(&mut self) {
        self.frames(1);
        let (skin, pose) = (self.skin(self.hero), self.pose(self.hero));
        let mut own = vec![[0.0; 16]; skin.len()];
        pose.write_skin(0, &mut own);
        let place = Mat4::from_cols_array(&pose.placement().to_matrix());
        let own = Vec::from_iter(own.iter().map(|it| place * Mat4::from_cols_array(it)));
        assert!(gap(&skin, &own) < 1e-4);
        for name in ["face", "hand.L"] {
            let entity = match name {
                "face" => self.named(self.hero, name),
                _ => self.get::<Children>(self.hero)[0],
            };
            let joint = pose.world_position(pose.skeleton().joint(name).unwrap()).unwrap();
            assert!(
                self.get::<GlobalTransform>(entity).translation().distance(joint.into()) < 1e-4
            );
        }
        let blink = self.get::<MorphWeights>(self.named(self.hero, "face")).weights()[5];
        self.most_blink = self.most_blink.max(blink);
    }

    fn go_to(&mut self, stops: &[[f32; 2]]) {
        use KeyCode::{KeyA, KeyD, KeyS, KeyW, ShiftLeft};
        for &stop in stops {
            for frame in 0.. {
                let way = Vec2::from(stop) - self.get::<Transform>(self.hero).translation.xz();
                assert!(frame < 400, "the hero is stuck {way} from {stop:?}");
                let pushes = [(KeyA, way.x), (KeyD, -way.x), (KeyW, way.y), (KeyS, -way.y)];
                let goes = way.length() > 0.3;
                pushes.into_iter().for_each(|(key, push)| self.key(key, goes && push > 0.15));
                self.key(ShiftLeft, goes);
                if !goes {
                    break;
                }
                self.checked_frame();
            }
        }
    }

    fn despawn_all<C: Component>(&mut self) {
        self.all::<C>().into_iter().for_each(|it| _ = self.world_mut().despawn(it));
    }

    /// Leaves the hero far from all else that sounds.
    fn go_away(&mut self) {
        self.despawn_all::<Walker>();
        self.despawn_all::<Emitter>();
        let hero = self.hero;
        self.change(hero, |it: &mut Transform| it.translation = vec3(-60.0, 0.0, -60.0));
        let audio = self.world_mut().resource_mut::<Foley>().into_inner().audio_mut();
        audio.set_bus_muted(audio.bus_named("hall").unwrap(), true);
        self.frames(150);
    }

    /// Checks that each step sounds on its marker. Gives the time between two, and their peak.
    fn walk(&mut self, frames: usize) -> (f64, f32) {
        let from = self.heard.len();
        self.notes().steps.clear();
        self.hold(KeyCode::KeyS, frames);
        self.frames(80);
        let loud = Vec::from_iter((from..self.heard.len()).filter(|&at| self.heard[at] > 1e-6));
        // A step lasts 0.2 s, so its onset follows a silence.
        let onsets =
            loud.iter().zip([0].iter().chain(&loud)).filter(|(at, last)| *at - *last > 1_500);
        let onsets = Vec::from_iter(onsets.map(|it| *it.0 as f64 / RATE as f64));
        let steps = self.notes().steps.clone();
        assert!(steps.len() >= 4 && onsets.len() == steps.len(), "{onsets:?} for {steps:?}");
        let worst = onsets.iter().zip(&steps).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        println!("{} steps are within {:.2} ms", steps.len(), worst * 1e3);
        // A slowed sound's onset is smeared over a longer time.
        let speed = self.world().resource::<Time<Virtual>>().relative_speed_f64();
        assert!(worst < 0.001 / speed, "{onsets:?} for {steps:?}");
        (steps[3] - steps[2], self.heard[from..].iter().copied().fold(0.0, f32::max))
    }

    fn await_reload<A: Asset>(&mut self) {
        self.wait(|rig| {
            let events = rig.world().resource::<Messages<AssetEvent<A>>>();
            events.get_cursor().read(events).any(|it| matches!(it, AssetEvent::Modified { .. }))
        });
    }
}

#[test]
fn the_game_is_won_with_every_joint_in_place() {
    let mut game = Game::new(false);
    game.hold(KeyCode::Space, 80);
    // The rest is quicker without the crowd.
    game.despawn_all::<Walker>();
    game.go_to(&[[1.5, 3.8], [4.5, 3.8], [7.4, 1.3]]);
    for frames in [24, 34, 90] {
        game.hold(KeyCode::KeyF, frames);
    }
    game.go_to(&[[4.5, 3.8], [2.0, 3.8], [2.0, 8.5], [4.5, 8.5], [6.6, 11.0]]);
    game.hold(KeyCode::KeyF, 50);
    assert_eq!(game.world().resource::<Subtitle>().0, "Peace at last.");
    assert!(game.most_blink > 0.8);
    let events = &game.notes().events;
    let hero = ["base/roll", "+strike 10", "+strike 25", "-strike", "combo false"];
    for event in hero.into_iter().chain(["They are close.", "ended true", "beat"]) {
        assert!(events.contains(&event.into()), "no {event} in {events:?}");
    }
}

#[test]
fn a_pause_holds_all_but_the_music() {
    let mut game = Game::new(false);
    let radio = game.all::<Noise>()[0];
    let state = |game: &Game| {
        let playhead = game.foley().audio().playhead(game.get::<Source>(radio).id());
        (game.skin(game.hero), playhead.unwrap().as_f64())
    };
    game.key(KeyCode::KeyW, true);
    game.frames(40);
    game.hold(KeyCode::KeyP, 10);
    let before = state(&game);
    game.notes().events.clear();
    assert!(game.level(20) > 0.001);
    assert!(gap(&before.0, &state(&game).0) < 1e-5);
    assert_eq!(before.1, state(&game).1);
    assert!(game.notes().events.contains(&"beat".into()));
    game.hold(KeyCode::KeyP, 10);
    assert!(gap(&before.0, &state(&game).0) > 0.1 && state(&game).1 > before.1);
}

#[test]
fn footsteps_sound_on_their_markers_at_any_speed_and_after_a_pause() {
    for fixed in [false, true] {
        let mut game = Game::new(fixed);
        game.millis = &[7, 16, 20];
        game.go_away();
        let normal = game.walk(220).0;
        game.hold(KeyCode::KeyP, 20);
        game.hold(KeyCode::KeyP, 20);
        game.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
        let slow = game.walk(400).0;
        assert!((slow / normal - 2.0).abs() < 0.1, "{slow} s, and {normal} s");
    }
}

#[test]
fn a_saved_bank_and_controller_change_the_game() {
    let _backups = ["level.toml", "arena.toml"].map(Backup::of);
    let mut game = Game::new(false);
    game.go_away();
    let loud = game.walk(160).1;
    edit("level.toml", "volume_db = [-8, -5]", "volume_db = [-38,");
    game.wait(|rig| rig.has_logged());
    // After any reload fails, Bevy tries again by the file's extension.
    game.expect_log(&["level.toml: line", "Could not find an asset loader"]);
    assert!(game.walk(160).1 > loud / 3.0);
    edit("level.toml", "volume_db = [-38,", "volume_db = [-38, -35]");
    game.await_reload::<Bank>();
    assert!(game.walk(160).1 < loud / 10.0);

    edit("arena.toml", "when = \"roll and", "when = \"not roll and");
    game.await_reload::<Controller>();
    game.frames(10);
    assert!(game.notes().events.contains(&"base/roll".into()));
}
