//! Reads the tree of sounds and containers that an event is.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::check::{ANY, Fields, SECONDS};
use super::drives::{self, Setting};
use super::keys;
use super::scope::Scope;
use crate::audio::LoadMode;
use crate::audio::bank::files::Holding;
use crate::audio::bank::plan::{
    Drive, Event, Input, Kind, Node, Note, Order, Property, SEED_DEPTHS, Scale, Signal, Span,
};
use crate::audio::bank::value::{Data, Place, Value};
use crate::audio::mixer::orders::MAX_VOICE_SENDS;
use crate::error::error;

const MAX_NESTING: usize = 16;
const MAX_NODES: usize = 4_096;
const MAX_DRIVES: usize = 64;
pub(super) const MAX_NODES_IN_A_BANK: usize = 1_000_000;
const EVERY: std::ops::RangeInclusive<f64> = 0.005..=86_400.0;
pub(super) const NODE: &[&[&str]] = &[keys::CONTENT, keys::DETAILS, keys::SETTINGS];
pub(super) const EVENT: &[&[&str]] = &[keys::CONTENT, keys::DETAILS, keys::SETTINGS, keys::RULES];
const MODES: [(&str, LoadMode); 4] = [
    ("decoded", LoadMode::Decoded),
    ("adpcm", LoadMode::Adpcm),
    ("compressed", LoadMode::Compressed),
    ("stream", LoadMode::Stream),
];
/// Each key of [`keys::DETAILS`] means something only beside one of these.
const BELONGINGS: [(&[&str], &[&str]); 8] = [
    (&["looping", "skip"], &["sound"]),
    (&["avoid"], &["random"]),
    (&["cases", "otherwise", "fade"], &["switch"]),
    (&["children"], &["blend"]),
    (&["times"], &["repeat", "scatter"]),
    (&["every"], &["repeat", "scatter", "loop"]),
    (&["distance"], &["scatter"]),
    (&["start", "tail"], &["loop"]),
];

/// What a node takes from those around it.
#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    drive: Option<usize>,
    depth: usize,
    nesting: usize,
    release: Option<f64>,
    grid: Option<f64>,
    holding: Holding,
    /// Its sounds loop unless they say not.
    loops: bool,
}

impl Around {
    /// What is inside a repeat picks new random numbers each time round.
    pub fn repeated(self) -> Self {
        Self { depth: (self.depth + 1).min(SEED_DEPTHS - 1), loops: false, ..self }
    }
}

pub(super) struct Tree<'s, 'v, 'f> {
    pub scope: &'s mut Scope<'v, 'f>,
    pub event: Event,
    /// The events that are being written out, outermost first.
    pub inside: Vec<usize>,
}

impl<'v> Tree<'_, 'v, '_> {
    /// A table, or a sound's path alone.
    pub fn fields(&mut self, value: &'v Value, keys: &[&[&str]]) -> Fields<'v> {
        match value.data {
            Data::Text(_) => Fields { at: value.at, ..Fields::default() },
            _ => self.scope.with_defaults(value, keys),
        }
    }

    fn child(&mut self, value: &'v Value, around: Around) -> Option<usize> {
        let fields = self.fields(value, NODE);
        self.node(value, fields, around)
    }

    /// Adds a node with its settings and no content, and gives what its children take from it.
    pub fn open(&mut self, fields: Fields<'v>, mut around: Around) -> Option<(usize, Around)> {
        let limit = if around.nesting == MAX_NESTING {
            Some(format!("containers and events nest at most {MAX_NESTING} deep"))
        } else if self.event.nodes.len() == MAX_NODES {
            Some(format!("an event has at most {MAX_NODES} sounds and containers"))
        } else if self.scope.nodes_left == 0 {
            Some(format!("a bank has at most {MAX_NODES_IN_A_BANK} sounds, containers and points"))
        } else {
            None
        };
        if self.scope.check.is_full() {
            return None;
        }
        self.spend(1);
        if let Some(limit) = limit {
            return self.scope.check.report(fields.at, &error!(TooLarge, "{limit}"));
        }
        around.nesting += 1;
        for setting in drives::read(self.scope, fields) {
            self.drive(setting, &mut around, fields.at);
        }
        let check = &mut self.scope.check;
        around.release = check.number_in(fields, "release", SECONDS).or(around.release);
        around.holding.0 = check.choice(fields, "load", &MODES).unwrap_or(around.holding.0);
        let lufs = check.number_in(fields, "loudness", -70.0..=0.0);
        around.holding.1 = lufs.map(|it| (it as f32).to_bits()).or(around.holding.1);
        self.event.nodes.push(Node {
            drive: around.drive,
            depth: around.depth,
            delay: check.span_in(fields, "delay", SECONDS).unwrap_or_default(),
            length: check.span_in(fields, "length", EVERY),
            attack: check.number_in(fields, "attack", SECONDS).unwrap_or(0.0),
            release: around.release,
            grid: around.grid,
            skip: check.span_in(fields, "skip", SECONDS).unwrap_or_default(),
            chance: check.number_in(fields, "chance", 0.0..=1.0).unwrap_or(1.0),
            weight: check.number_in(fields, "weight", 1e-6..=1e6).unwrap_or(1.0),
            ..Node::default()
        });
        Some((self.event.nodes.len() - 1, around))
    }

    /// Events that play each other can multiply what a small file says.
    fn spend(&mut self, count: usize) {
        self.scope.nodes_left = self.scope.nodes_left.saturating_sub(count);
    }

    fn drive(&mut self, (property, scale, signal): Setting, around: &mut Around, at: Place) {
        let drives = &self.event.drives;
        let outer = std::iter::successors(around.drive, |&it| drives[it].outer);
        let properties = || outer.clone().map(|it| drives[it].property).chain([property]);
        let bus = |it| if let Property::Send(bus) = it { Some(bus) } else { None };
        let sends: std::collections::BTreeSet<_> = properties().filter_map(bus).collect();
        if sends.len() > MAX_VOICE_SENDS || properties().count() > MAX_DRIVES {
            let limits = format_args!("{MAX_VOICE_SENDS} sends and {MAX_DRIVES} settings");
            self.scope.check.report::<()>(at, &error!(TooLarge, "a sound has at most {limits}"));
            return;
        }
        if let Signal::Curve(_, points) = &signal {
            self.spend(points.len() / 8);
        }
        let outer = around.drive.replace(self.event.drives.len());
        self.event.drives.push(Drive { property, scale, signal, depth: around.depth, outer });
    }

    /// Reads a node, but not its markers and captions.
    pub fn bare(&mut self, value: &'v Value, fields: Fields<'v>, around: Around) -> Option<usize> {
        let (number, inner) = self.open(fields, around)?;
        let (content, given) = self.content_of(value, fields)?;
        let (mut is_endless, in_turn) = (false, Around { loops: false, ..inner });
        let (kind, children) = match content {
            "sound" => {
                is_endless = self.scope.check.flag_in(fields, "looping").unwrap_or(around.loops);
                let sound = self.scope.sound(given, inner.holding);
                self.event.has_streams |=
                    matches!(inner.holding.0, LoadMode::Stream | LoadMode::Compressed);
                let kind = sound.map(|sound| Kind::Sound { sound, loops: is_endless });
                (kind.unwrap_or_default(), Vec::new())
            }
            "event" => (Kind::Layers, self.reference(given, inner).into_iter().collect()),
            "layers" => (Kind::Layers, self.children(given, inner)),
            "chain" => (Kind::Chain, self.children(given, in_turn)),
            "random" => {
                let avoid = self.scope.check.count_in(fields, "avoid", 0..=1_000).unwrap_or(1);
                (Kind::Pick(Order::Random(avoid as usize)), self.children(given, inner))
            }
            "shuffle" => (Kind::Pick(Order::Shuffle), self.children(given, inner)),
            "sequence" => (Kind::Pick(Order::Sequence), self.children(given, inner)),
            "switch" => self.switch(given, fields, inner)?,
            "blend" => (Kind::Layers, self.blend(given, fields, inner)?),
            "loop" => (Kind::Chain, self.sustain(given, fields, in_turn)?),
            _ => {
                let check = &mut self.scope.check;
                let times = check.count_in(fields, "times", 1..=1_000_000);
                let metres = (content == "scatter").then(|| {
                    check.need(fields, "every");
                    check.span_in(fields, "distance", 0.0..=10_000.0).unwrap_or(Span(5.0, 20.0))
                });
                let every = check.span_in(fields, "every", EVERY);
                let child = self.child(given, inner.repeated())?;
                self.give_length(child, every);
                is_endless = times.is_none();
                (Kind::Repeat { times, metres }, vec![child])
            }
        };
        is_endless |= children.iter().any(|&child| self.event.nodes[child].is_endless);
        let node = &mut self.event.nodes[number];
        (node.kind, node.children, node.is_endless) = (kind, children, is_endless);
        Some(number)
    }

    pub fn node(&mut self, value: &'v Value, fields: Fields<'v>, around: Around) -> Option<usize> {
        let number = self.bare(value, fields, around)?;
        let notes = self.notes(fields, number);
        self.spend(notes.len());
        self.event.nodes[number].notes = notes;
        Some(number)
    }

    /// The one key that says what a node plays, and its value.
    fn content_of(&mut self, value: &'v Value, fields: Fields<'v>) -> Option<(&'v str, &'v Value)> {
        let (check, Some(table)) = (&mut self.scope.check, fields.own) else {
            return matches!(value.data, Data::Text(_)).then_some(("sound", value));
        };
        let mut given = table.0.iter().filter(|field| keys::CONTENT.contains(&&*field.name));
        let (Some(content), None) = (given.next(), given.next()) else {
            let choices = keys::CONTENT.join(", ");
            return check.refuse(fields.at, format_args!("give exactly one of: {choices}"));
        };
        for field in &table.0 {
            let owners = BELONGINGS.iter().find(|it| it.0.contains(&&*field.name)).map(|it| it.1);
            if let Some(owners) = owners.filter(|owners| !owners.contains(&&*content.name)) {
                let (name, owners) = (&field.name, owners.join("\" or \""));
                check.refuse::<()>(field.at, format_args!("\"{name}\" goes with \"{owners}\""));
            }
        }
        Some((&content.name, &content.value))
    }

    fn children(&mut self, list: &'v Value, around: Around) -> Vec<usize> {
        let items = self.scope.check.list(list);
        if items.is_empty() {
            self.scope.check.refuse::<()>(list.at, "the list is empty");
        }
        let (mut children, mistakes) = (Vec::new(), self.scope.check.mistakes.len());
        for item in items {
            children.extend(self.child(item, around));
            if self.event.nodes.len() == MAX_NODES && self.scope.check.mistakes.len() > mistakes
                || self.scope.nodes_left == 0
            {
                break;
            }
        }
        children
    }

    fn reference(&mut self, name: &'v Value, around: Around) -> Option<usize> {
        let number = self.scope.events.find(&mut self.scope.check, name)?;
        let field = self.scope.events.entries[number];
        if self.inside.contains(&number) {
            let cause = format_args!("the event \"{}\" plays itself", field.name);
            return self.scope.check.refuse(name.at, cause);
        }
        self.inside.push(number);
        let fields = self.fields(&field.value, EVENT);
        let node = self.node(&field.value, fields, around);
        self.inside.pop();
        node
    }

    fn switch(
        &mut self,
        parameter: &'v Value,
        fields: Fields<'v>,
        around: Around,
    ) -> Option<(Kind, Vec<usize>)> {
        let parameter = self.scope.labelled(parameter)?;
        let cases = self.scope.check.need(fields, "cases");
        let (mut labels, mut children) = (Vec::new(), Vec::new());
        for case in self.scope.check.entries(cases) {
            let label = self.scope.label(parameter, &case.name, case.at);
            if let Some((label, child)) = label.zip(self.child(&case.value, around)) {
                labels.push(label);
                children.push(child);
            }
        }
        children.extend(fields.get("otherwise").and_then(|it| self.child(it, around)));
        let fade = self.scope.check.number_in(fields, "fade", SECONDS).unwrap_or(0.1);
        Some((Kind::Switch { parameter, labels, fade }, children))
    }

    /// Each child is at its full level at its own point, and shares the power on the way to the next.
    fn blend(
        &mut self,
        input: &'v Value,
        fields: Fields<'v>,
        around: Around,
    ) -> Option<Vec<usize>> {
        let (input, list) = (self.scope.input(input), self.scope.check.need(fields, "children")?);
        let mut children = Vec::new();
        for value in self.scope.check.list(list) {
            let fields = self.fields(value, NODE);
            let check = &mut self.scope.check;
            let at = check.need(fields, "at").and_then(|at| check.number(at, ANY));
            children.extend(at.map(|at| (at as f32, value, fields)));
        }
        children.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (input, mut nodes) = (input?, Vec::new());
        for (place, &(_, value, fields)) in children.iter().enumerate() {
            let near = place.saturating_sub(1)..children.len().min(place + 2);
            let points = near.map(|it| [children[it].0, f32::from(it == place)]).collect();
            let mut around = around;
            let share = (Property::Volume, Scale::Root, Signal::Curve(input, points));
            self.drive(share, &mut around, fields.at);
            nodes.push(self.node(value, fields, around)?);
        }
        Some(nodes)
    }

    /// A start, a loop and a tail.
    fn sustain(
        &mut self,
        body: &'v Value,
        fields: Fields<'v>,
        around: Around,
    ) -> Option<Vec<usize>> {
        let every = self.scope.check.span_in(fields, "every", EVERY);
        let start = fields.get("start").and_then(|start| self.child(start, around));
        start.into_iter().for_each(|start| self.give_length(start, every));
        let (repeat, inner) = self.open(Fields { at: body.at, ..Fields::default() }, around)?;
        let grid = every.map(|every| every.0);
        let child =
            self.child(body, Around { grid, loops: every.is_none(), ..inner.repeated() })?;
        let kind = match self.event.nodes[child].is_endless {
            true => Kind::Layers,
            false => {
                self.give_length(child, every);
                Kind::Repeat { times: None, metres: None }
            }
        };
        let node = &mut self.event.nodes[repeat];
        (node.kind, node.children, node.is_endless) = (kind, vec![child], true);
        let tail = fields.get("tail").and_then(|tail| self.child(tail, around));
        Some([start, Some(repeat), tail].into_iter().flatten().collect())
    }

    fn give_length(&mut self, node: usize, every: Option<Span>) {
        let length = &mut self.event.nodes[node].length;
        *length = length.or(every);
    }

    fn notes(&mut self, fields: Fields<'v>, node: usize) -> Vec<Note> {
        let mut notes = Vec::new();
        let speaker = self.scope.check.text_in(fields, "speaker").unwrap_or_default();
        for value in self.scope.check.list_in(fields, "captions") {
            let caption = match &value.data {
                Data::Table(table) if table.get("text").is_some() => {
                    self.scope.check.fields(value, &[keys::CAPTION])
                }
                _ => Fields::default(),
            };
            let text = self.scope.words(caption.get("text").unwrap_or(value)).unwrap_or_default();
            let check = &mut self.scope.check;
            let speaker = check.text_in(caption, "speaker").unwrap_or(speaker);
            let duration = check.number_in(caption, "duration", SECONDS).unwrap_or(f64::NAN);
            let time = check.number_in(caption, "time", SECONDS).unwrap_or(0.0);
            notes.push(Note { time, text: text.into(), caption: Some((speaker.into(), duration)) });
        }
        notes.sort_by(|a, b| a.time.total_cmp(&b.time));
        // A caption lasts until the next, or to the end of the longest sound that it goes with.
        let sounds = self.event.nodes[node..].iter().filter(|_| !notes.is_empty());
        let mut end = sounds.fold(0.0, |end: f64, node| match &node.kind {
            Kind::Sound { sound, .. } => end.max(sound.duration().as_f64()),
            _ => end,
        });
        for Note { time, caption, .. } in notes.iter_mut().rev() {
            if let Some((_, duration)) = caption.as_mut().filter(|it| it.1.is_nan()) {
                *duration = (end - *time).max(0.0);
            }
            end = *time;
        }
        let markers = self.markers(fields, SECONDS);
        notes.extend(markers.into_iter().map(|(time, text)| Note { time, text, caption: None }));
        notes
    }

    /// Names, each with one time or a list of them. They come in order of time.
    pub fn markers(
        &mut self,
        fields: Fields,
        range: std::ops::RangeInclusive<f64>,
    ) -> Vec<(f64, std::sync::Arc<str>)> {
        let (check, mut markers) = (&mut self.scope.check, Vec::new());
        for marker in check.entries(fields.get("markers")) {
            let name: std::sync::Arc<str> = (*marker.name).into();
            let times = check.list(&marker.value).iter();
            markers.extend(
                times.filter_map(|it| Some((check.number(it, range.clone())?, name.clone()))),
            );
        }
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        markers
    }

    /// Works out what follows from all of the nodes.
    pub fn finish(self) -> Event {
        let (mut event, mut shape) = (self.event, DefaultHasher::new());
        for node in &event.nodes {
            (std::mem::discriminant(&node.kind), &node.children, node.is_endless).hash(&mut shape);
            if let Kind::Sound { sound, .. } = &node.kind {
                sound.key().hash(&mut shape);
            }
            event.has_notes |= !node.notes.is_empty();
        }
        for segment in event.music.iter().flat_map(|music| &music.segments) {
            (&segment.name, segment.node).hash(&mut shape);
        }
        for drive in &event.drives {
            event.is_steered |= matches!(drive.signal, Signal::Curve(..) | Signal::Lfo { .. });
            event.is_restless |= !matches!(
                drive.signal,
                Signal::Fixed(_)
                    | Signal::Random(_)
                    | Signal::Curve(Input::Parameter(_) | Input::Weight, _)
            );
            event.has_sends |= matches!(drive.property, Property::Send(_));
            event.needs_bearing |= matches!(
                drive.signal,
                Signal::Curve(Input::Distance | Input::Angle | Input::Speed, _)
            );
        }
        Event { shape: shape.finish(), ..event }
    }
}
