//! The thread that turns the game's samples into the recording.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::recording::{MOST_SOURCES, Recording, Rows};
use super::wire::{Catalog, Entry, Frame, Id, Name, Pulse, Row, Scene, finite};
use crate::audio::bank::{Bank, name_key};
use crate::audio::probe::{Happening, Label, Probed, TapEnd};
use crate::tasks::lock;

/// How long the thread sleeps when there is nothing to do. The game never wakes it, since that
/// would cost more than a sample does.
const NAP: Duration = Duration::from_millis(10);

/// One frame, as cheaply as the game's thread can say it.
#[derive(Default)]
pub(super) struct Sample {
    pub pulse: Pulse,
    pub happenings: Vec<Happening>,
    pub probed: Vec<Probed>,
    pub scene: Option<Scene>,
    pub banks: Option<Vec<Bank>>,
    pub characters: Option<Vec<Id>>,
    pub resets: bool,
}

pub(super) enum Message {
    Sample(Box<Sample>),
    /// Is answered once all before it has been recorded.
    Flush(Sender<()>),
}

#[derive(Default)]
struct Names {
    known: HashSet<Name>,
    events: HashMap<u64, Name>,
}

impl Names {
    fn of(&mut self, text: &str) -> Name {
        if self.known.len() > MOST_SOURCES {
            self.known.clear();
        }
        self.known.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(&text[..text.floor_char_boundary(256)]);
            self.known.insert(name.clone());
            name
        })
    }

    fn of_value(&mut self, value: impl std::fmt::Debug) -> Name {
        self.of(&format!("{value:?}"))
    }

    fn of_label(&mut self, label: &Label) -> Name {
        match label {
            Label::Sound(sound) => {
                self.of(sound.name().rsplit(['/', '\\']).next().unwrap_or_default())
            }
            Label::Event(key) => {
                self.events.get(key).cloned().unwrap_or_else(|| self.of("an unknown event"))
            }
        }
    }
}

/// Runs until the game has gone.
pub(super) fn run(
    messages: &Receiver<Message>,
    mut tap: Option<TapEnd>,
    recording: &Mutex<Recording>,
) {
    let mut names = Names::default();
    loop {
        let message = messages.recv_timeout(Duration::ZERO);
        let mut held = lock(recording);
        if let Some(tap) = &mut tap {
            held.sound.end = tap.drain_into(&mut held.sound.frames);
            held.sound.trim();
        }
        match message {
            Ok(Message::Sample(sample)) => record(*sample, &mut names, &mut held),
            Ok(Message::Flush(done)) => _ = done.send(()),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                drop(held);
                std::thread::sleep(NAP);
            }
        }
    }
}

fn record(sample: Sample, names: &mut Names, recording: &mut Recording) {
    let Sample { mut pulse, happenings, probed, scene, banks, characters, resets } = sample;
    if banks.is_some() || characters.is_some() {
        let mut catalog = Catalog::clone(&recording.catalog);
        if let Some(banks) = banks {
            names.events =
                banks.iter().flat_map(Bank::events).map(|it| (name_key(it), it.into())).collect();
            catalog.events = names.events.values().cloned().collect();
            catalog.events.sort_unstable();
        }
        catalog.characters = characters.unwrap_or(catalog.characters);
        recording.catalog = Arc::new(catalog);
    }
    // A source that was looked at twice keeps its first row, which is the one with a path.
    let mut seen = HashSet::new();
    let probed = probed.into_iter().filter(|it| seen.insert(it.source));
    let mut rows: Vec<_> = probed.map(|probed| row(probed, names, &recording.latest)).collect();
    let states: HashMap<_, _> = match happenings.is_empty() {
        true => HashMap::new(),
        false => rows.iter().map(|row| (row.id, row.state.clone())).collect(),
    };
    for Happening { source, label, time, ending } in happenings {
        let id = Id(source.to_bits());
        let (kind, cause) = match ending {
            Some(reason) => ("end", names.of_value(reason)),
            None => ("start", states.get(&id).cloned().unwrap_or_default()),
        };
        let (time, kind, name) = (time.elapsed().as_f64(), names.of(kind), names.of_label(&label));
        pulse.log.push(Entry { time, kind, name, cause, source: Some(id), character: None });
    }
    rows.retain(|row| resets || recording.latest.get(&row.id) != Some(row));
    rows.shrink_to_fit();
    recording.push(Arc::new(Frame { pulse, rows, resets, scene: scene.map(Arc::new) }));
}

fn row(probed: Probed, names: &mut Names, known: &Rows) -> Row {
    let Probed { source, label, bus, state, priority, position, far, gains, path } = probed;
    let [volume, distance, cone, occlusion, rooms] = gains.map(finite);
    let id = Id(source.to_bits());
    Row {
        id,
        name: names.of_label(&label),
        bus: Id(bus.to_bits()),
        state: names.of_value(state),
        position: position.map(|it| it.map(finite)),
        far: finite(far),
        priority,
        volume,
        distance,
        cone,
        occlusion,
        rooms,
        path: path.or_else(|| Some(known.get(&id)?.path.clone())).unwrap_or_default(),
    }
}
