//! Sounds, banks, models and controllers as assets.
//!
//! The loaders claim no extensions, so that `.glb` and `.ogg` stay Bevy's. They are chosen by the
//! type of the handle.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Cursor};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetId, AssetLoader, AssetServer, Assets, LoadContext,
};
use bevy_ecs::prelude::{MessageReader, Res};
use bevy_reflect::TypePath;
use bevy_world_serialization::WorldAsset;
use foley::{Error, Result};
use serde::{Deserialize, Serialize};

/// A sound file. When it is reloaded, the voices that are playing it change over.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Sound(pub foley::audio::Sound);

/// A bank's TOML file, with its sounds. It is reloaded when any of those files changes.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Bank(pub foley::audio::bank::Bank);

/// The joints and clips of a glTF file, or of any other model that foley reads.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Model(pub foley::animation::Model);

/// A controller's TOML file. It is checked when a [`Character`](crate::Character) pairs it with a
/// model.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Controller {
    pub(crate) text: Vec<u8>,
}

impl Controller {
    /// A controller from the text that its file would hold.
    pub fn from_bytes(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into() }
    }
}

/// How a [`Bank`] is loaded.
#[derive(Serialize, Deserialize, Clone, Debug, Default)]
#[serde(default)]
#[non_exhaustive]
pub struct BankSettings {
    /// The language of dialogue and captions. With none, the bank's own is used.
    pub language: Option<String>,
}

pub fn register(app: &mut App) {
    app.init_asset::<Sound>().register_asset_loader(SoundLoader);
    app.init_asset::<Bank>().register_asset_loader(BankLoader);
    app.init_asset::<Model>().register_asset_loader(ModelLoader);
    app.init_asset::<Controller>().register_asset_loader(ControllerLoader);
}

/// Once Bevy has reloaded a file as a [`Model`], it does not look for scenes from the same file.
pub fn reload_scenes(
    mut changes: MessageReader<AssetEvent<Model>>,
    scenes: Option<Res<Assets<WorldAsset>>>,
    server: Res<AssetServer>,
) {
    for change in changes.read() {
        if let (AssetEvent::Modified { id }, Some(scenes)) = (change, &scenes)
            && let Some(file) = server.get_path(*id)
            && let Some(scene) = scenes
                .ids()
                .filter_map(|it| server.get_path(it))
                .find(|it| it.without_label() == file)
        {
            // All else in the file comes with it.
            server.reload(scene.into_owned());
        }
    }
}

/// What messages call an asset.
pub fn name_of<A: Asset>(server: &AssetServer, id: AssetId<A>) -> String {
    server.get_path(id).map_or_else(|| id.to_string(), |path| path.to_string())
}

async fn bytes_of(reader: &mut dyn Reader) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// The files beside an asset, by relative path.
///
/// foley asks for them as it reads, and cannot wait for Bevy. So it is run again until it has
/// asked for nothing new.
#[derive(Clone, Default)]
struct Neighbours(Arc<Mutex<Fetched>>);

#[derive(Default)]
struct Fetched {
    files: HashMap<String, Result<Arc<[u8]>, String>>,
    wanted: BTreeSet<String>,
}

impl Neighbours {
    fn lock(&self) -> MutexGuard<'_, Fetched> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let mut fetched = self.lock();
        let Some(file) = fetched.files.get(path) else {
            fetched.wanted.insert(path.into());
            return Err(io::ErrorKind::WouldBlock.into());
        };
        file.clone().map_err(|cause| io::Error::new(io::ErrorKind::NotFound, cause))
    }

    async fn settle<T>(&self, context: &mut LoadContext<'_>, load: impl Fn() -> T) -> T {
        let mut loaded = load();
        loop {
            let wanted = std::mem::take(&mut self.lock().wanted);
            if wanted.is_empty() {
                return loaded;
            }
            for name in wanted {
                let file = match context.path().resolve_embed_str(&name) {
                    Ok(path) if path.is_unapproved() => Err("it is outside the assets".into()),
                    Ok(path) => context.read_asset_bytes(path).await.map_err(|it| it.to_string()),
                    Err(error) => Err(error.to_string()),
                };
                self.lock().files.insert(name, file.map(Arc::from));
            }
            // The last attempt lives through this one, which shares the sounds that it decoded.
            loaded = load();
        }
    }
}

#[derive(TypePath)]
struct SoundLoader;

impl AssetLoader for SoundLoader {
    type Asset = Sound;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Sound> {
        let options = foley::audio::Sound::options().name(context.path().to_string());
        options.from_bytes(bytes_of(reader).await?).map(Sound)
    }
}

#[derive(TypePath)]
struct BankLoader;

impl AssetLoader for BankLoader {
    type Asset = Bank;
    type Settings = BankSettings;
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &BankSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Bank> {
        let name = context.path().path().file_name().unwrap_or_default().display().to_string();
        let (text, neighbours) = (bytes_of(reader).await?, Neighbours::default());
        neighbours.lock().files.insert(name.clone(), Ok(text.into()));
        let files = neighbours.clone();
        let mut options =
            foley::audio::bank::Bank::options().reader(move |it| files.open(it).map(Cursor::new));
        if let Some(language) = &settings.language {
            options = options.language(language);
        }
        let bank = neighbours.settle(context, || options.load(&name)).await?;
        bank.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Bank(bank))
    }
}

#[derive(TypePath)]
struct ModelLoader;

impl AssetLoader for ModelLoader {
    type Asset = Model;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<Model> {
        let (bytes, neighbours) = (bytes_of(reader).await?, Neighbours::default());
        let files = neighbours.clone();
        let options = foley::animation::Model::options()
            .buffers(move |path| files.open(path).map(|bytes| bytes.to_vec()));
        let model = neighbours.settle(context, || options.from_bytes(&bytes)).await?;
        model.warnings().iter().for_each(|it| tracing::warn!("{}: {it}", context.path()));
        Ok(Model(model))
    }
}

#[derive(TypePath)]
struct ControllerLoader;

impl AssetLoader for ControllerLoader {
    type Asset = Controller;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<Controller> {
        bytes_of(reader).await.map(Controller::from_bytes)
    }
}
