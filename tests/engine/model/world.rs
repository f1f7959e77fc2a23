//! What the model knows, and what each call does to it.
//!
//! It is a list of sources that are stepped one sample at a time. It has no index, no clocks to
//! convert between, and no plan of what is to come.

use foley::Easing;
use foley::audio::Late;

use super::game::HEAD_STARTS;
use super::program::*;

/// The 6 ms in which the mixer avoids a click. The model only bounds what is heard in them.
pub const DECLICK: i64 = 48;
/// A value that is set again sooner than this may glide, which the model does not follow.
pub const GESTURE: i64 = 640;

/// A value on its way, stepped by the time that passes for its owner.
#[derive(Clone, Copy, Debug)]
pub struct Glide {
    from: f64,
    pub to: f64,
    pub done: f64,
    pub length: f64,
    easing: Easing,
}

impl Glide {
    pub fn steady(value: f64) -> Self {
        Self::new(value, value, (0, Easing::Linear))
    }

    pub fn new(from: f64, to: f64, (frames, easing): Curve) -> Self {
        Self { from, to, done: 0.0, length: frames as f64, easing }
    }

    pub fn is_moving(&self) -> bool {
        self.done < self.length && self.from != self.to
    }

    pub fn value(&self) -> f64 {
        let share = if self.is_moving() { (self.done / self.length) as f32 } else { 1.0 };
        self.from + (self.to - self.from) * f64::from(self.easing.apply(share))
    }

    pub fn peak(&self) -> f64 {
        self.value().max(self.to)
    }

    /// How far out the mixer may be, since its ramps start and end on whole frames.
    pub fn doubt(&self, rate: f64) -> f64 {
        let is_near = self.from != self.to && self.done < self.length + 2.0 * rate;
        if is_near { 4.0 * rate / self.length } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    None,
    Real,
    /// It started between updates, with more that wanted voices than there were.
    Maybe,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// In so much of its own time.
    In(f64),
    After(usize),
    Begun,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The program's number for it. A footstep has none.
    pub name: Option<usize>,
    pub play: Play,
    pub start: Start,
    /// A start, and a stop, that have been given in the mixer's frames since the last update.
    pub named_start: Option<i64>,
    pub named_stop: Option<i64>,
    /// No update has seen it unpaused.
    pub is_new: bool,
    pub position: f64,
    pub volume: Glide,
    /// What it has done is the source's age.
    pub rise: Glide,
    /// It ends when this is done.
    pub stop: Option<Glide>,
    pub stop_is_held: bool,
    pub parked: bool,
    /// The frame at which its limits let it start.
    pub admitted: Option<i64>,
    /// How audible it was at the last update.
    pub level: f64,
    pub voice: Voice,
    /// It was being heard when the update began.
    pub has_claim: bool,
    /// It keeps a real voice's claim through a pause of its bus.
    pub was_real: bool,
    /// It fades in, out or across until this frame.
    pub unsure_until: i64,
    pub volume_set_at: i64,
}

#[derive(Clone, Debug)]
pub struct Bus {
    pub paused: bool,
    pub speed: f64,
    pub muted: bool,
    /// A mute counts in the choice of voices once it has faded out.
    pub was_muted: bool,
    pub volume: Glide,
    pub voice_limit: usize,
    pub unsure_until: i64,
}

#[derive(Clone, Debug)]
pub struct Walker {
    /// How far it has walked, in frames of its clip.
    pub walked: f64,
    pub footstep: Option<Play>,
}

#[derive(Clone, Debug)]
pub struct World {
    pub now: i64,
    pub rules: [Rule; LIMITS],
    pub has_room: bool,
    pub listens_indoors: bool,
    pub real_cap: usize,
    pub virtual_cap: usize,
    /// In the order in which they were played.
    pub sources: Vec<Source>,
    pub buses: [Bus; PARENTS.len()],
    pub walkers: [Walker; 2],
    pub time_group: (f32, bool),
    pub takes: [u64; SOUND_FRAMES.len()],
    /// Each limit and emitter, with the bus that its cooldown counts on and what is left of it.
    pub cooldowns: Vec<(usize, u64, usize, f64)>,
    /// The most that each voice that is fading out adds, and until when.
    pub tails: Vec<(f64, i64)>,
    /// Each bus's own gain, as the last update ranked it.
    pub gains_at_update: [f64; PARENTS.len()],
    speed_set_at: i64,
    pub updated_at: i64,
}

impl Source {
    pub fn new(name: Option<usize>, play: Play) -> Self {
        Self {
            name,
            play,
            start: Start::In(0.0),
            named_start: None,
            named_stop: None,
            is_new: true,
            position: 0.0,
            volume: Glide::steady(play.volume.into()),
            rise: play.fade_in.map_or(Glide::steady(1.0), |curve| Glide::new(0.0, 1.0, curve)),
            stop: None,
            stop_is_held: false,
            parked: false,
            admitted: None,
            level: 0.0,
            voice: Voice::None,
            has_claim: false,
            was_real: false,
            unsure_until: 0,
            volume_set_at: i64::MIN / 2,
        }
    }

    pub fn stop_gain(&self) -> f64 {
        self.stop.map_or(1.0, |stop| if stop.is_moving() { stop.value() } else { 1.0 })
    }
}

pub fn above(bus: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(bus), |&bus| PARENTS[bus])
}

impl World {
    pub fn new(program: &Program) -> Self {
        let bus = Bus {
            paused: false,
            speed: 1.0,
            muted: false,
            was_muted: false,
            volume: Glide::steady(1.0),
            voice_limit: usize::MAX,
            unsure_until: 0,
        };
        Self {
            now: 0,
            rules: program.rules,
            has_room: program.has_room,
            listens_indoors: false,
            real_cap: program.real_voices,
            virtual_cap: 1_024,
            sources: Vec::new(),
            buses: std::array::from_fn(|_| bus.clone()),
            walkers: HEAD_STARTS.map(|frames| Walker { walked: frames as f64, footstep: None }),
            time_group: (1.0, false),
            takes: Default::default(),
            cooldowns: Vec::new(),
            tails: Vec::new(),
            gains_at_update: [1.0; PARENTS.len()],
            speed_set_at: i64::MIN / 2,
            updated_at: i64::MIN / 2,
        }
    }

    pub fn speed(&self, bus: usize) -> f64 {
        above(bus).map(|bus| self.buses[bus].speed).product()
    }

    /// How much of a bus's time passes in a frame.
    pub fn rate(&self, bus: usize) -> f64 {
        if above(bus).any(|bus| self.buses[bus].paused) { 0.0 } else { self.speed(bus) }
    }

    pub fn find(&self, name: usize) -> Option<usize> {
        self.sources.iter().position(|source| source.name == Some(name))
    }

    /// Whether a value that was last set at a frame could be taken for one that is set all the time.
    fn is_gesture(&self, set_at: i64) -> bool {
        self.now - set_at < GESTURE || set_at >= self.updated_at
    }

    /// Makes a call, and gives it as the engine should get it. `None` if the model cannot follow it.
    pub fn call(&mut self, mut call: Call) -> Option<Call> {
        match &mut call {
            Call::Play(name, play) => {
                // The engine learns only at the update that a source has ended since the last.
                if matches!(play.when, When::After(before) if self.find(before).is_none()) {
                    play.when = When::After(usize::MAX);
                }
                let mut source = Source::new(Some(*name), *play);
                match play.when {
                    When::In { frames, .. } => source.named_start = Some(frames),
                    When::After(before) if before < usize::MAX => {
                        source.start = Start::After(before)
                    }
                    _ => {}
                }
                self.sources.push(source);
            }
            Call::Source(name, change) => self.change(self.find(*name)?, *change)?,
            Call::Bus(bus, change) => self.change_bus(*bus, *change)?,
            Call::RealVoices(cap) => self.real_cap = *cap,
            Call::VirtualVoices(cap) => self.virtual_cap = *cap,
            &mut Call::TimeGroup { scale, paused } if (scale, paused) != self.time_group => {
                self.change_bus(TIMED_BUS, BusChange::Speed(scale))?;
                (self.buses[TIMED_BUS].paused, self.time_group) = (paused, (scale, paused));
            }
            Call::OnMarker(walker, play) => self.walkers[*walker].footstep = *play,
            Call::Replace(sound) => {
                self.takes[*sound] += 1;
                for index in 0..self.sources.len() {
                    if self.sources[index].play.sound == *sound {
                        self.blur(index);
                    }
                }
            }
            Call::ListenIndoors(listens) => {
                // Those that it now hears, or no longer does, glide until the next update.
                if std::mem::replace(&mut self.listens_indoors, *listens) != *listens
                    && self.has_room
                {
                    let indoors = self.sources.iter_mut().filter(|it| it.play.indoors);
                    indoors.for_each(|source| source.unsure_until = i64::MAX);
                }
            }
            Call::TimeGroup { .. } | Call::ShiftOrigin(_) | Call::Rollback => {}
        }
        Some(call)
    }

    /// Allows for a voice that fades in, out or into another from now on.
    pub fn blur(&mut self, index: usize) {
        let source = &mut self.sources[index];
        if source.voice != Voice::None {
            self.tails.push((AMPLITUDE, self.now + DECLICK));
            source.unsure_until = source.unsure_until.max(self.now + DECLICK);
        }
    }

    fn change(&mut self, index: usize, change: Change) -> Option<()> {
        let is_gesture = self.is_gesture(self.sources[index].volume_set_at);
        let (source, now) = (&mut self.sources[index], self.now);
        let (is_scheduled, is_led) = match source.play.when {
            When::In { lead, .. } => (true, lead > 0),
            _ => (false, false),
        };
        match change {
            Change::Stop => {
                self.end(index, 0.0);
                return Some(());
            }
            Change::StopIn(frames) => {
                source.named_stop = Some(frames.max(DECLICK));
                source.stop = Some(Glide::new(source.stop_gain(), 0.0, (1 << 40, Easing::Linear)));
                source.stop_is_held = false;
            }
            Change::FadeOut(curve) => {
                source.stop = Some(Glide::new(source.stop_gain(), 0.0, curve));
                (source.named_stop, source.stop_is_held) = (None, false);
            }
            Change::Reschedule(frames) => {
                let waits = matches!(source.start, Start::In(left) if left > 0.0);
                (is_scheduled && !is_led && (waits || source.named_start.is_some()))
                    .then_some(())?;
                source.named_start = Some(frames.max(0));
            }
            Change::Seek(frame) => {
                (!(is_scheduled && source.is_new)).then_some(())?;
                source.position = frame as f64;
            }
            Change::Pause(paused) => {
                if std::mem::replace(&mut source.play.paused, paused) != paused {
                    source.stop_is_held = paused && source.stop.is_some();
                }
                return Some(());
            }
            Change::Mute(is_on) | Change::Far(is_on) => {
                let is_mute = matches!(change, Change::Mute(_));
                *if is_mute { &mut source.play.muted } else { &mut source.play.far } = is_on;
                // A stem keeps its voice, whose gain glides until the next update.
                if source.play.group.is_some() {
                    source.unsure_until = i64::MAX;
                }
                return Some(());
            }
            Change::Priority(priority) => {
                source.play.priority = priority;
                return Some(());
            }
            Change::Volume(gain) => {
                (!is_gesture).then_some(())?;
                (source.volume, source.volume_set_at) = (Glide::steady(gain.into()), now);
            }
            Change::FadeVolume(gain, curve) => {
                source.volume = Glide::new(source.volume.value(), gain.into(), curve);
            }
        }
        self.blur(index);
        Some(())
    }

    fn change_bus(&mut self, bus: usize, change: BusChange) -> Option<()> {
        match change {
            BusChange::Pause(paused) => self.buses[bus].paused = paused,
            BusChange::Speed(speed) if f64::from(speed) == self.buses[bus].speed => {}
            BusChange::Speed(speed) => {
                let speeds = self.buses.iter().enumerate();
                let others = speeds.filter(|&(other, _)| other != bus).map(|(_, it)| it.speed);
                // Any faster, and the shortest fade would be stretched so as not to click.
                let is_tame = others.filter(|&speed| speed > 1.0).count() < 2 || speed <= 1.0;
                (is_tame && !self.is_gesture(self.speed_set_at)).then_some(())?;
                (self.buses[bus].speed, self.speed_set_at) = (speed.into(), self.now);
            }
            BusChange::Mute(muted) => {
                (self.buses[bus].muted, self.buses[bus].unsure_until) = (muted, self.now + DECLICK);
            }
            BusChange::Fade(gain, curve) => {
                (self.rate(bus) > 0.0).then_some(())?;
                let volume = &mut self.buses[bus].volume;
                *volume = Glide::new(volume.value(), gain.into(), curve);
            }
            BusChange::VoiceLimit(limit) => {
                self.buses[bus].voice_limit = limit.unwrap_or(usize::MAX)
            }
        }
        if let BusChange::Pause(_) | BusChange::Speed(_) = change {
            // A fade that has less than 6 ms left when its clock is set takes the whole 6.
            self.buses[bus].unsure_until = self.now + DECLICK;
            (0..self.sources.len()).for_each(|index| {
                let source = &self.sources[index];
                if source.stop.is_some() && above(source.play.bus).any(|it| it == bus) {
                    self.blur(index);
                }
            });
        }
        Some(())
    }

    /// Ends a source that ran out so many of the mixer's frames ago. Its followers move up.
    pub fn end(&mut self, index: usize, overshoot: f64) {
        self.blur(index);
        self.remove(index, overshoot);
    }

    pub fn remove(&mut self, index: usize, overshoot: f64) {
        let Source { name, start, .. } = self.sources.remove(index);
        for index in 0..self.sources.len() {
            let (source, rate) = (&self.sources[index], self.rate(self.sources[index].play.bus));
            if name.is_some_and(|name| source.start == Start::After(name)) {
                let late = if source.play.paused { 0.0 } else { overshoot * rate };
                self.sources[index].start =
                    if let Start::After(_) = start { start } else { Start::In(-late) };
            }
        }
    }

    /// Reads the frames that were named since the last update at the speeds that now hold.
    pub fn read_named_frames(&mut self) {
        for index in 0..self.sources.len() {
            let speed = self.speed(self.sources[index].play.bus);
            let source = &mut self.sources[index];
            if let (Some(frames), When::In { lead, late, .. }) =
                (source.named_start.take(), source.play.when)
            {
                let left = frames as f64 * speed - lead as f64 / f64::from(source.play.pitch);
                source.start =
                    Start::In(if late == Late::FromStart { left.max(0.0) } else { left });
            }
            if let Some(frames) = source.named_stop.take() {
                // Unless it is fading already, it holds its level until it stops.
                let from = source.stop_gain();
                let stop =
                    Glide::new(from, if from < 1.0 { 0.0 } else { 1.0 }, (0, Easing::Linear));
                source.stop = Some(Glide { length: frames as f64 * speed, ..stop });
            }
        }
    }
}
