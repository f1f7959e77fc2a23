//! Which rooms run a reverb, and where each is heard from.

use glam::Vec3;

use crate::audio::Format;
use crate::audio::cadence::Tick;
use crate::audio::effect::{Convolver, Effect, Response, Reverb};
use crate::audio::mixer::gains::SpeakerGains;
use crate::audio::mixer::halls::HallEdit;
use crate::audio::mixer::halls::hall::Hall;
use crate::audio::mixer::halls::inlet::MAX_HALLS;
use crate::audio::mixer::protocol::Command;
use crate::audio::mixer::rack::Rack;
use crate::audio::mixer::speakers::is_lfe;
use crate::audio::rooms::RoomReverb;
use crate::audio::rooms::heard::Heard;
use crate::audio::rooms::room::Ringing;
use crate::audio::rooms::world::World;
use crate::audio::sources::hearing::NEVER;
use crate::audio::sources::listeners::{Listeners, MAX_LISTENERS};
use crate::audio::sources::voices::RealVoices;

/// Rooms' decays are measured again no more often than this, one at a time.
const MEASURE_MILLIS: u32 = 250;
/// Air alone shortens the highs by about this much.
const LEAST_DAMPING: f32 = 0.2;
/// A room that is being fed ranks 3.5 dB louder than it is, so that equals do not trade places.
const HYSTERESIS: f32 = 1.5;

/// What a hall is built as. The rest can be tuned.
#[derive(Clone, Debug, PartialEq)]
enum Build {
    Network { size: f32 },
    Measured(Response),
}

#[derive(Clone, Debug)]
struct Ring {
    build: Build,
    level: f32,
    /// The decay and the damping.
    tuning: [f32; 2],
    /// Within about this of a source, its direct sound is the louder.
    radius_m: f32,
    /// The count of changes at which its decay was last measured, if it is ever to be.
    measured_at: Option<u64>,
    /// How loud the voices in it are, while that is being summed.
    claim: f32,
    hall: Option<u8>,
}

#[derive(Clone, Debug)]
struct Mounted {
    /// `None` once the room has gone, while it rings out.
    room: Option<u32>,
    build: Build,
    tuning: [f32; 2],
    is_fed: bool,
    rings_until: i64,
    exits: [Heard; MAX_LISTENERS],
    told: Option<(usize, SpeakerGains)>,
}

#[derive(Debug, Default)]
pub(super) struct Reverbs {
    rooms: Vec<Option<Ring>>,
    halls: Vec<Mounted>,
    claimants: Vec<u32>,
    changes: u64,
    last_measure: Option<i64>,
}

fn tuning_of(decay: Vec3) -> [f32; 2] {
    let middle = decay.x.midpoint(decay.y);
    [middle.clamp(0.1, 30.0), (1.0 - decay.z / middle.max(1e-3)).clamp(LEAST_DAMPING, 0.9)]
}

impl Reverbs {
    pub fn set(&mut self, world: &World, room: u32, reverb: Option<&RoomReverb>) {
        let ring = reverb.filter(|it| it.level > 0.0).map(|reverb| {
            let space = world.room(room);
            let (volume, path_m) = space
                .hull
                .as_ref()
                .map_or((3e4, 20.0), |it| (it.volume, 4.0 * it.volume / it.area));
            // There are few sizes, so that one room's hall can serve another. A short decay needs a
            // small one.
            let network = |tuning: [f32; 2]| {
                let half_octaves = ((path_m / 6.0).min(tuning[0]).log2() * 2.0).round();
                (Build::Network { size: (half_octaves.clamp(-4.0, 2.0) / 2.0).exp2() }, tuning)
            };
            let (build, tuning) = match &reverb.ringing {
                Ringing::FromGeometry => network(tuning_of(space.decay())),
                &Ringing::Given { decay, damping } => network([decay, damping]),
                Ringing::Measured(it) => {
                    (Build::Measured(it.clone()), [it.duration().as_f32(), 0.0])
                }
            };
            let is_measured = reverb.ringing == Ringing::FromGeometry && space.hull.is_some();
            let radius_m = (0.057 * (volume / tuning[0].max(0.1)).sqrt()).max(1.0);
            let (level, measured_at) = (reverb.level, is_measured.then_some(0));
            Ring { build, level, tuning, radius_m, measured_at, claim: 0.0, hall: None }
        });
        self.rooms.resize(self.rooms.len().max(room as usize + 1), None);
        let old = std::mem::replace(&mut self.rooms[room as usize], ring);
        let Some(at) = old.and_then(|old| old.hall) else { return };
        let hall = &mut self.halls[usize::from(at)];
        match &mut self.rooms[room as usize] {
            Some(ring) if ring.build == hall.build => ring.hall = Some(at),
            _ => (hall.room, hall.is_fed) = (None, false),
        }
    }

    /// Notes that what is in the rooms has changed, and so their decays may have.
    pub fn note_change(&mut self) {
        self.changes += 1;
    }

    fn ring(&self, room: u32) -> Option<&Ring> {
        self.rooms.get(room as usize)?.as_ref()
    }

    fn ring_mut(&mut self, room: u32) -> Option<&mut Ring> {
        self.rooms.get_mut(room as usize)?.as_mut()
    }

    #[inline]
    pub fn level(&self, room: u32) -> f32 {
        self.ring(room).map_or(0.0, |ring| ring.level)
    }

    /// The inlet of a room that is being fed, and the share of a sound so far off that goes in.
    #[inline]
    pub fn feed(&self, room: u32, metres: f32) -> (u8, f32) {
        let ring = self.ring(room).and_then(|ring| Some((ring, ring.hall?)));
        let ring = ring.filter(|&(_, hall)| self.halls[usize::from(hall)].is_fed);
        ring.map_or((0, 0.0), |(ring, hall)| {
            let metres = metres.max(1.0);
            (hall, ring.level * metres / (metres * metres + ring.radius_m * ring.radius_m).sqrt())
        })
    }

    /// The rooms whose halls are sounding.
    pub fn rooms(&self, now: i64) -> impl Iterator<Item = u32> {
        self.halls.iter().filter(move |hall| hall.rings_until > now).filter_map(|hall| hall.room)
    }

    pub fn running(&self, now: i64) -> usize {
        self.halls.iter().filter(|hall| hall.rings_until > now).count()
    }

    pub fn next_to_measure(&mut self, world: &World, tick: Tick) -> Option<u32> {
        let gap = tick.now - self.last_measure.unwrap_or(NEVER);
        let (changes, is_time) =
            (self.changes, gap >= tick.format.frames_in_millis(MEASURE_MILLIS).into());
        let rooms = self.rooms(tick.now).filter(|&room| is_time && world.has_room(room));
        let ages = rooms.filter_map(|room| Some((self.ring(room)?.measured_at?, room)));
        let (_, room) = ages.min().filter(|&(at, _)| at < changes)?;
        (self.ring_mut(room)?.measured_at, self.last_measure) = (Some(changes), Some(tick.now));
        Some(room)
    }

    pub fn take_measure(&mut self, room: u32, decay: Vec3) {
        if let Some(ring) = self.ring_mut(room).filter(|ring| ring.measured_at > Some(0)) {
            ring.tuning = tuning_of(decay);
        }
    }

    pub fn take_exit(&mut self, room: u32, heard: &[Heard]) {
        if let Some(hall) = self.ring(room).and_then(|ring| ring.hall) {
            self.halls[usize::from(hall)].exits[..heard.len()].copy_from_slice(heard);
        }
    }

    /// Counts a voice toward a room's having a hall.
    #[inline]
    pub fn claim(&mut self, room: u32, level: f32) {
        if let Some(Some(ring)) = self.rooms.get_mut(room as usize).filter(|_| level > 0.0) {
            self.claimants.extend((ring.claim == 0.0).then_some(room));
            ring.claim += level;
        }
    }

    /// Feeds the rooms with the greatest claims. Calls `woken` on each whose hall was not sounding.
    pub fn choose(
        &mut self,
        most: usize,
        tick: Tick,
        outbox: &mut Vec<Command>,
        mut woken: impl FnMut(u32),
    ) {
        let mut rooms = std::mem::take(&mut self.claimants);
        let claim = |room: &u32| {
            let (ring, is_fed) = (self.ring(*room), self.feed(*room, 1.0).1 > 0.0);
            ring.map_or(0.0, |it| it.claim * it.level) * if is_fed { HYSTERESIS } else { 1.0 }
        };
        rooms.sort_unstable_by(|a, b| claim(b).total_cmp(&claim(a)).then(a.cmp(b)));
        self.halls.iter_mut().for_each(|hall| hall.is_fed = false);
        for (place, room) in rooms.drain(..).enumerate() {
            let Some(ring) = self.ring_mut(room) else { continue };
            let (hall, seconds) = (ring.hall, ring.tuning[0] + 0.3);
            ring.claim = 0.0;
            if place < most
                && let Some(hall) = hall.or_else(|| self.mount(room, tick, outbox))
            {
                let hall = &mut self.halls[usize::from(hall)];
                if hall.rings_until <= tick.now {
                    woken(room);
                }
                hall.is_fed = true;
                hall.rings_until = tick.now + (seconds * tick.format.rate_hz() as f32) as i64;
            }
        }
        self.claimants = rooms;
    }

    /// Finds a room a hall: one of its build that has died away, or else a new one.
    fn mount(&mut self, room: u32, tick: Tick, outbox: &mut Vec<Command>) -> Option<u8> {
        let Ring { build, tuning, .. } = self.ring(room)?.clone();
        let mut quiet = (0..self.halls.len()).filter(|&at| self.halls[at].rings_until <= tick.now);
        let alike = quiet.clone().find(|&at| self.halls[at].build == build);
        let at = alike
            .or((self.halls.len() < MAX_HALLS).then_some(self.halls.len()))
            .or_else(|| quiet.next())?;
        if let Some(old) = self.halls.get(at).and_then(|hall| hall.room) {
            self.ring_mut(old).into_iter().for_each(|ring| ring.hall = None);
        }
        if alike.is_none() {
            outbox.push(Command::Hall(HallEdit::Mount(at, build.make(tuning, tick.format))));
        }
        let tuning = alike.map_or(tuning, |at| self.halls[at].tuning);
        let (exits, rings_until) = ([Heard::PLAIN; _], NEVER);
        let hall = Mounted {
            room: Some(room),
            build,
            tuning,
            is_fed: false,
            rings_until,
            exits,
            told: None,
        };
        match self.halls.get_mut(at) {
            Some(old) => *old = hall,
            None => self.halls.push(hall),
        }
        Some(*self.ring_mut(room)?.hall.insert(at as u8))
    }

    /// Tells the mixer where each hall is heard from, and how it now rings.
    pub fn tell(
        &mut self,
        listeners: &Listeners,
        bus: usize,
        voices: &mut RealVoices,
        (now, frames): (i64, u32),
    ) {
        let channels = voices.format.channels();
        let speakers = (0..channels).filter(|&at| !is_lfe(at, channels)).count() as f32;
        for (at, hall) in self.halls.iter_mut().enumerate().filter(|(_, it)| it.rings_until > now) {
            let ring = hall.room.and_then(|room| self.rooms[room as usize].as_ref());
            if let (Some(ring), Build::Network { .. }) = (ring, &hall.build)
                && std::mem::replace(&mut hall.tuning, ring.tuning) != ring.tuning
            {
                let values = [ring.tuning[0].log2(), ring.tuning[1]];
                voices.outbox.push(Command::Hall(HallEdit::Tune { hall: at, values, frames }));
            }
            let (mut direction, mut total, mut gain) = (Vec3::ZERO, f32::MIN_POSITIVE, 0.0_f32);
            for (listener, exit) in listeners.iter().flatten().zip(&hall.exits) {
                // The way to each source in it counts in that source's feed.
                let own = exit.unblocked * (0.5 + 0.5 * exit.doorway);
                direction += listener.to_local * exit.turn * own * own;
                (total, gain) = (total + own * own, gain.max(own));
            }
            let gains =
                voices.speakers.placed(direction / total).map(|it| it * gain * speakers.sqrt());
            if hall.told.replace((bus, gains)) != Some((bus, gains)) {
                voices.outbox.push(Command::Hall(HallEdit::Aim { hall: at, bus, gains, frames }));
            }
        }
    }
}

impl Build {
    fn make(&self, [decay, damping]: [f32; 2], format: Format) -> Box<Hall> {
        let (mut effect, gain): (Box<dyn Effect>, f32) = match self {
            &Self::Network { size } => {
                (Box::new(Reverb::new(decay).damping(damping).size(size)), 1.0)
            }
            Self::Measured(it) => (Box::new(Convolver::new(it)), it.gain(format).max(1e-6).recip()),
        };
        effect.prepare(format);
        let (specs, count) = (effect.params(), format.channels());
        let values = Vec::from_iter(specs.iter().map(|it| it.encode(it.value).unwrap_or_default()));
        let speakers = Vec::from_iter((0..count).map(|at| f32::from(!is_lfe(at, count))));
        let share = gain / speakers.iter().sum::<f32>().sqrt();
        let gains = Vec::from_iter(speakers.iter().map(|it| it * share));
        Hall::new(format, Rack::new(effect, &specs, &values), &gains)
    }
}
