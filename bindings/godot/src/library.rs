//! What has been loaded: shared by path, and loaded again when its files are saved.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Cursor;
use std::rc::Rc;
use std::time::{Duration, Instant};

use foley::animation::{Controller, Model};
use foley::audio::Sound;
use foley::audio::bank::Bank;
use foley::{Error, Result};
use godot::prelude::*;

use crate::files::{self, Files};
use crate::log;

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// What no node holds is kept this long, in case another is spawned.
const KEPT_UNUSED: Duration = Duration::from_secs(30);

/// Loads a value, given the one that it replaces.
type Load<T> = Box<dyn Fn(&Files, Option<&T>) -> Result<T>>;

struct Entry<T> {
    value: Result<T>,
    version: u32,
    files: Files,
    load: Load<T>,
    used: Instant,
}

/// A hold on something loaded, which knows whether its holder has seen the newest version.
pub struct Asset<T> {
    entry: Rc<RefCell<Entry<T>>>,
    seen: Option<u32>,
}

impl<T: Clone> Asset<T> {
    pub fn get(&self) -> Result<T> {
        self.entry.borrow().value.clone()
    }

    /// The value, the first time and after each reload. An error is logged.
    pub fn fresh(&mut self) -> Option<T> {
        let version = Some(self.entry.borrow().version);
        (std::mem::replace(&mut self.seen, version) != version).then(|| log::checked(self.get()))?
    }
}

/// By path, and by whatever else sets one load apart from another.
struct Shelf<T>(HashMap<[String; 2], Rc<RefCell<Entry<T>>>>);

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Shelf<T> {
    fn take(
        &mut self,
        key: [&str; 2],
        load: impl Fn(&Files, Option<&T>) -> Result<T> + 'static,
    ) -> Asset<T> {
        let entry = self.0.entry(key.map(String::from)).or_insert_with(|| {
            let files = Files::default();
            let (value, used) = (load(&files, None), Instant::now());
            Rc::new(RefCell::new(Entry { value, version: 0, files, load: Box::new(load), used }))
        });
        entry.borrow_mut().used = Instant::now();
        Asset { entry: entry.clone(), seen: None }
    }

    fn look(&mut self, reloads: bool) {
        self.0.retain(|_, shared| {
            let entry = &mut *shared.borrow_mut();
            if Rc::strong_count(shared) > 1 {
                entry.used = Instant::now();
            }
            if reloads && entry.files.have_changed() {
                log::forget();
                entry.files = Files::default();
                match (entry.load)(&entry.files, entry.value.as_ref().ok()) {
                    // A mistake that is saved changes nothing in a running game.
                    Err(error) if entry.value.is_ok() && !godot::init::is_editor_hint() => {
                        log::complain(error);
                    }
                    value => (entry.value, entry.version) = (value, entry.version + 1),
                }
            }
            entry.used.elapsed() < KEPT_UNUSED
        });
    }
}

#[derive(Default)]
struct Library {
    sounds: Shelf<Sound>,
    banks: Shelf<Bank>,
    models: Shelf<Model>,
    controllers: Shelf<Controller>,
    looked: Option<Instant>,
}

thread_local! {
    static LIBRARY: RefCell<Library> = RefCell::default();
}

/// Loads again what has been saved, and lets go of what is unused. Call it as often as you like.
pub fn look() {
    LIBRARY.with_borrow_mut(|library| {
        if library.looked.is_none_or(|then| then.elapsed() >= BETWEEN_LOOKS) {
            let reloads = files::can_change();
            library.sounds.look(reloads);
            library.banks.look(reloads);
            // A controller is made from its model, so models go first.
            library.models.look(reloads);
            library.controllers.look(reloads);
            library.looked = Some(Instant::now());
        }
    });
}

pub fn clear() {
    LIBRARY.take();
}

fn read(files: &Files, path: &str) -> Result<Vec<u8>> {
    files.read(path).map_err(|error| Error::from(error).in_file(path))
}

pub fn sound(path: &str) -> Asset<Sound> {
    let file = path.to_owned();
    let load = move |files: &Files, old: Option<&Sound>| {
        let new = Sound::options().name(&file).from_bytes(read(files, &file)?)?;
        // The old one stays, so that voices which are playing it change over.
        Ok(old.inspect(|old| old.replace(&new)).cloned().unwrap_or(new))
    };
    LIBRARY.with_borrow_mut(|library| library.sounds.take([path, ""], load))
}

pub fn bank(path: &str, language: &str) -> Asset<Bank> {
    let (file, tongue) = (path.to_owned(), language.to_owned());
    let load = move |files: &Files, _: Option<&Bank>| {
        let (files, folder) = (files.clone(), GString::from(&file).get_base_dir());
        let (folder, name) = (folder.to_string(), GString::from(&file).get_file().to_string());
        let mut options = Bank::options().reader(move |path| {
            files.read(&GString::from(&folder).path_join(path).to_string()).map(Cursor::new)
        });
        if !tongue.is_empty() {
            options = options.language(&tongue);
        }
        options.load(name)
    };
    LIBRARY.with_borrow_mut(|library| library.banks.take([path, language], load))
}

fn model(path: &str) -> Asset<Model> {
    let file = path.to_owned();
    let load = move |files: &Files, _: Option<&Model>| {
        let (buffers, folder) = (files.clone(), GString::from(&file).get_base_dir().to_string());
        Model::options()
            .buffers(move |path| buffers.read(&GString::from(&folder).path_join(path).to_string()))
            .from_bytes(read(files, &file)?)
            .map_err(|error| error.in_file(&file))
    };
    LIBRARY.with_borrow_mut(|library| library.models.take([path, ""], load))
}

/// A model under the rules of a controller's file, or under none if that path is empty.
pub fn controller(model_path: &str, path: &str) -> Asset<Controller> {
    let (model, file) = (model(model_path), path.to_owned());
    let load = move |files: &Files, _: Option<&Controller>| {
        files.include(&model.entry.borrow().files);
        let model = model.get()?;
        if file.is_empty() {
            return Ok(Controller::from(&model));
        }
        Controller::from_bytes(read(files, &file)?, &model).map_err(|error| error.in_file(&file))
    };
    LIBRARY.with_borrow_mut(|library| library.controllers.take([model_path, path], load))
}
