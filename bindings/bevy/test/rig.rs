//! An app with no window, whose time, keys, sound and log are the test's.

use std::io::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::log::{LogPlugin, tracing_subscriber};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes as Matrices};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_foley::OfflineMixer;
use bevy_foley::foley::animation::Pose;
use bevy_foley::prelude::*;

pub const RATE: usize = 48_000;

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        LOG.lock().unwrap().push(String::from_utf8_lossy(line).into());
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[derive(Deref, DerefMut)]
pub struct Rig {
    #[deref]
    app: App,
    /// The level of each stereo frame so far.
    pub heard: Vec<f32>,
    /// How long frames take, in turn.
    pub millis: &'static [u64],
    frame: usize,
}

impl Rig {
    pub fn new(foley: FoleyPlugin, game: impl FnOnce(&mut App)) -> Self {
        let render_creation = WgpuSettings { backends: None, ..default() }.into();
        Self::with_renderer(RenderPlugin { render_creation, ..default() }, foley, game)
    }

    /// With a listener at the origin, and the level's bank.
    pub fn with_bank(foley: FoleyPlugin) -> Self {
        let mut rig = Self::new(foley, |_| {});
        let bank = rig.load("level.toml");
        rig.spawn((ActiveBank(bank), Listener(0)));
        rig
    }

    pub fn with_renderer(
        renderer: RenderPlugin,
        foley: FoleyPlugin,
        game: impl FnOnce(&mut App),
    ) -> Self {
        let log = tracing_subscriber::fmt().with_env_filter("warn").with_ansi(false);
        _ = log.with_writer(|| Log).try_init();
        let mut app = App::new();
        let assets = AssetPlugin { watch_for_changes_override: Some(true), ..default() };
        let plugins = DefaultPlugins.set(renderer).set(assets).disable::<LogPlugin>();
        let plugins = plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>();
        app.add_plugins(plugins);
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            std::thread::yield_now();
        }
        app.add_plugins(foley.offline(true));
        game(&mut app);
        app.finish();
        app.cleanup();
        // So far, Bevy has only remarked on its renderer.
        LOG.lock().unwrap().clear();
        let mut rig = Self { app, heard: Vec::new(), millis: &[16], frame: 0 };
        rig.frames(1);
        rig
    }

    /// Runs frames, with the mixer 1,024 samples ahead of the game, as on a device.
    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.frame += 1;
            let length = Duration::from_millis(self.millis[self.frame % self.millis.len()]);
            self.app.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
            let due = self.world().resource::<Time<Real>>().elapsed().as_millis() as usize;
            let mut samples = vec![0.0; 2 * (due * RATE / 1_000 + 1_024 - self.heard.len())];
            self.world_mut().resource_mut::<OfflineMixer>().render(&mut samples);
            self.heard.extend(samples.chunks(2).map(|it| it[0].abs().max(it[1].abs())));
        }
    }

    /// Holds time still until something holds, such as that files have loaded.
    pub fn wait(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        let (began, millis) = (Instant::now(), std::mem::replace(&mut self.millis, &[0]));
        while !holds(self) {
            let log = LOG.lock().unwrap().clone();
            assert!(began.elapsed().as_secs() < 120, "it never held: {log:?}");
            std::thread::sleep(Duration::from_millis(20));
            self.frames(1);
        }
        self.frames(3);
        self.millis = millis;
    }

    /// Waits for every character and its scene, and every emitter.
    pub fn settle(&mut self) {
        self.wait(|rig| {
            let world = rig.world_mut();
            let mut scenes = world.query::<&WorldAssetRoot>();
            let server = world.resource::<AssetServer>().clone();
            scenes.iter(world).all(|it| server.is_loaded_with_dependencies(&it.0))
                && world.query::<&Animator>().iter(world).all(|it| it.id().is_some())
                && rig.all::<Emitter>().len() == rig.all::<bevy_foley::Source>().len()
        });
    }

    pub fn load<A: Asset>(&mut self, path: &'static str) -> Handle<A> {
        let server = self.world().resource::<AssetServer>().clone();
        let handle = server.load(path);
        self.wait(|_| server.is_loaded(&handle) || server.load_state(&handle).is_failed());
        handle
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    /// A walking humanoid. Only what is seen is posed, so this adds a camera if there is none.
    pub fn humanoid(&mut self) -> (Character, WorldAssetRoot) {
        if self.all::<Camera>().is_empty() {
            self.spawn((Camera3d::default(), Transform::from_xyz(0.0, 1.0, 20.0)));
        }
        let character = Character::new(self.load("humanoid.glb")).autoplay("walk");
        (character, WorldAssetRoot(self.load("humanoid.glb#Scene0")))
    }

    pub fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn change<C>(&mut self, entity: Entity, change: impl FnOnce(&mut C))
    where
        C: Component<Mutability = bevy::ecs::component::Mutable>,
    {
        change(&mut self.world_mut().get_mut(entity).unwrap());
    }

    pub fn under(&self, entity: Entity) -> Vec<Entity> {
        let children = self.world().get::<Children>(entity).into_iter().flatten();
        children.flat_map(|&child| [vec![child], self.under(child)].concat()).collect()
    }

    pub fn named(&self, above: Entity, name: &str) -> Entity {
        let name = Name::new(name.to_owned());
        self.under(above).into_iter().find(|it| self.world().get(*it) == Some(&name)).unwrap()
    }

    pub fn foley(&self) -> &Foley {
        self.world().resource()
    }

    pub fn pose(&self, character: Entity) -> &Pose {
        self.foley().animation().pose(self.get::<Animator>(character).id().unwrap()).unwrap()
    }

    /// The matrices that Bevy's renderer makes of a scene's first skin.
    pub fn skin(&self, scene: Entity) -> Vec<Mat4> {
        let skin = self.under(scene).into_iter().find_map(|it| self.world().get::<SkinnedMesh>(it));
        let skin = skin.unwrap();
        let binds = self.world().resource::<Assets<Matrices>>().get(&skin.inverse_bindposes);
        let pairs = skin.joints.iter().zip(binds.unwrap().iter());
        pairs.map(|(joint, bind)| self.get::<GlobalTransform>(*joint).affine() * *bind).collect()
    }

    /// The RMS level of 30 frames, after a wait.
    pub fn level(&mut self, wait: usize) -> f32 {
        self.frames(wait);
        let from = self.heard.len();
        self.frames(30);
        let part = &self.heard[from..];
        (part.iter().map(|it| it * it).sum::<f32>() / part.len() as f32).sqrt()
    }

    pub fn key(&mut self, key_code: KeyCode, pressed: bool) {
        self.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key: Key::Dead(None),
            state: if pressed { ButtonState::Pressed } else { ButtonState::Released },
            text: None,
            repeat: false,
            window: Entity::PLACEHOLDER,
        });
    }

    pub fn hold(&mut self, key: KeyCode, frames: usize) {
        self.key(key, true);
        self.frames(frames);
        self.key(key, false);
        self.frames(1);
    }

    pub fn has_logged(&self) -> bool {
        !LOG.lock().unwrap().is_empty()
    }

    /// Checks that the log has gained one message with each of these texts, and no others.
    #[track_caller]
    pub fn expect_log(&self, texts: &[&str]) {
        let log = std::mem::take(&mut *LOG.lock().unwrap());
        let has_all = texts.iter().all(|text| log.iter().any(|line| line.contains(text)));
        assert!(has_all && log.len() == texts.len(), "expected {texts:?}, and got {log:#?}");
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.expect_log(&[]);
        }
    }
}

/// The most that two lists of matrices differ by.
pub fn gap(ours: &[Mat4], theirs: &[Mat4]) -> f32 {
    assert!(!ours.is_empty() && ours.len() == theirs.len());
    let gaps = ours.iter().zip(theirs).flat_map(|(a, b)| (*a - *b).abs().to_cols_array());
    gaps.max_by(f32::total_cmp).unwrap()
}

/// Saves an asset in one step, as editors do.
pub fn save(file: &str, bytes: &[u8]) {
    std::fs::write("saving", bytes).unwrap();
    std::fs::rename("saving", Path::new("assets").join(file)).unwrap();
}

pub fn read(file: &str) -> Vec<u8> {
    std::fs::read(Path::new("assets").join(file)).unwrap()
}

pub fn edit(file: &str, from: &str, to: &str) {
    let text = String::from_utf8(read(file)).unwrap();
    assert!(text.contains(from));
    save(file, text.replace(from, to).as_bytes());
}

/// Puts a file back as it was, when a test ends.
pub struct Backup(&'static str, Vec<u8>);

impl Backup {
    pub fn of(file: &'static str) -> Self {
        Self(file, read(file))
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        save(self.0, &self.1);
    }
}
