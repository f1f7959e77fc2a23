//! Seeded random programs: frames of calls, each followed by an update and a render.

use fastrand::Rng;
use foley::Easing;
use foley::audio::{Inaudible, Late, Steal};

pub const RATE: u32 = 8_000;
/// The master, two buses under it, and one under the first of those.
pub const PARENTS: [Option<usize>; 4] = [None, Some(0), Some(0), Some(1)];
/// The second walker is in a time group with this bus.
pub const TIMED_BUS: usize = 1;
pub const SOUND_FRAMES: [usize; 3] = [701, 1_250, 2_900];
pub const AMPLITUDE: f64 = 0.25;
/// The last is for footsteps.
pub const LIMITS: usize = 3;
/// The gain through the wall of the room that some sources are shut in.
pub const WALL: f32 = 0.4;
const MOST_PLAYS: usize = 14;

/// Noise that says which frame of which take it is. It starts and ends on zero.
pub fn sample(sound: usize, take: u64, frame: usize) -> f64 {
    let hash = Rng::with_seed(take << 32 | (sound as u64) << 24 | frame as u64).bool();
    let is_edge = frame == 0 || frame + 1 >= SOUND_FRAMES[sound];
    if is_edge { 0.0 } else { AMPLITUDE * if hash { 1.0 } else { -1.0 } }
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub sources: usize,
    pub steal: Steal,
    pub per_emitter: bool,
    pub cooldown: i64,
}

/// A length in frames, and a shape.
pub type Curve = (i64, Easing);

/// Times count frames from the next one to be mixed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Now,
    In { frames: i64, lead: i64, late: Late },
    After(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub sound: usize,
    pub bus: usize,
    pub volume: f32,
    pub pitch: f32,
    pub priority: u8,
    pub looping: bool,
    pub when: When,
    pub fade_in: Option<Curve>,
    pub limits: [bool; LIMITS],
    pub emitter: u64,
    pub group: Option<u32>,
    pub far: bool,
    /// In a program that has a room, it is in there.
    pub indoors: bool,
    pub muted: bool,
    pub paused: bool,
    pub inaudible: Inaudible,
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Stop,
    StopIn(i64),
    FadeOut(Curve),
    Reschedule(i64),
    Seek(i64),
    Pause(bool),
    Mute(bool),
    Far(bool),
    Priority(u8),
    Volume(f32),
    FadeVolume(f32, Curve),
}

#[derive(Clone, Copy, Debug)]
pub enum BusChange {
    Pause(bool),
    Speed(f32),
    Mute(bool),
    Fade(f32, Curve),
    VoiceLimit(Option<usize>),
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    /// Sources are named by a number of their own, so that any call can be left out.
    Play(usize, Play),
    Source(usize, Change),
    Bus(usize, BusChange),
    RealVoices(usize),
    VirtualVoices(usize),
    TimeGroup {
        scale: f32,
        paused: bool,
    },
    OnMarker(usize, Option<Play>),
    Replace(usize),
    /// Adds or removes a second listener, who is in the room.
    ListenIndoors(bool),
    ShiftOrigin(f32),
    /// Steps ahead and rolls back.
    Rollback,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub calls: Vec<Call>,
    /// A multiple of 8, which keeps every marker off the edge of a frame.
    pub len: usize,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub real_voices: usize,
    pub has_room: bool,
    pub rules: [Rule; LIMITS],
    pub frames: Vec<Frame>,
}

fn pick<T: Copy>(random: &mut Rng, from: &[T]) -> T {
    from[random.usize(..from.len())]
}

fn one_in(random: &mut Rng, count: u8) -> bool {
    random.u8(..count) == 0
}

fn curve(random: &mut Rng) -> Curve {
    (random.i64(400..3_000), pick(random, &[Easing::Linear, Easing::In, Easing::InOut]))
}

/// Some are equal, some within the 2 dB that a real voice is spared by, and some far apart.
fn volume(random: &mut Rng) -> f32 {
    pick(random, &[1.0, 1.0, 0.87, 0.59, 0.59, 0.37, 0.23])
}

fn play(random: &mut Rng, number: usize) -> Play {
    let when = match random.u8(..10) {
        0..3 => When::In {
            frames: random.i64(-300..2_500),
            lead: if one_in(random, 4) { 2 * random.i64(1..200) } else { 0 },
            late: pick(random, &[Late::KeepTime, Late::FromStart]),
        },
        3..6 if number > 0 => When::After(number - 1 - random.usize(..number.min(2))),
        _ => When::Now,
    };
    Play {
        sound: random.usize(..SOUND_FRAMES.len()),
        bus: random.usize(..PARENTS.len()),
        volume: volume(random),
        pitch: pick(random, &[1.0, 1.0, 1.0, 0.5, 2.0]),
        priority: pick(random, &[128, 128, 128, 0, 255]),
        looping: one_in(random, 4),
        when,
        fade_in: one_in(random, 6).then(|| curve(random)),
        limits: [one_in(random, 3), one_in(random, 4), false],
        emitter: random.u64(..2),
        group: one_in(random, 5).then(|| random.u32(..2)),
        far: one_in(random, 8),
        indoors: one_in(random, 3),
        muted: one_in(random, 16),
        paused: one_in(random, 16),
        inaudible: match random.u8(..12) {
            0 => Inaudible::Stop,
            1 => Inaudible::Pause,
            _ => Inaudible::KeepTime,
        },
    }
}

fn footstep(random: &mut Rng, walker: usize) -> Play {
    Play {
        volume: [0.47, 0.71][walker],
        looping: false,
        when: When::Now,
        limits: [false, false, random.bool()],
        emitter: walker as u64,
        group: None,
        far: false,
        indoors: false,
        muted: false,
        paused: false,
        inaudible: Inaudible::KeepTime,
        ..play(random, 0)
    }
}

fn change(random: &mut Rng) -> Change {
    match random.u8(..13) {
        0 => Change::Stop,
        1 => Change::StopIn(random.i64(-100..2_000)),
        2 => Change::FadeOut(curve(random)),
        3 => Change::Reschedule(random.i64(-100..2_000)),
        4 => Change::Seek(random.i64(0..SOUND_FRAMES[0] as i64)),
        5..8 => Change::Pause(one_in(random, 3)),
        8 => Change::Mute(random.bool()),
        9 => Change::Far(random.bool()),
        10 => Change::Priority(pick(random, &[0, 128, 255])),
        11 => Change::Volume(if one_in(random, 4) { 0.0 } else { volume(random) }),
        _ => Change::FadeVolume(volume(random), curve(random)),
    }
}

fn bus_change(random: &mut Rng) -> BusChange {
    match random.u8(..10) {
        0..4 => BusChange::Pause(one_in(random, 3)),
        4..7 => BusChange::Speed(pick(random, &[0.5, 1.0, 2.0])),
        7 => BusChange::Mute(one_in(random, 3)),
        8 => BusChange::Fade(pick(random, &[1.0, 0.53]), curve(random)),
        _ => BusChange::VoiceLimit(pick(random, &[None, Some(1), Some(2)])),
    }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let rules = [(); LIMITS].map(|()| Rule {
            sources: pick(random, &[1, 1, 2, 3, usize::MAX]),
            steal: pick(random, &[Steal::Oldest, Steal::Quietest, Steal::Refuse]),
            per_emitter: one_in(random, 3),
            cooldown: if one_in(random, 3) { random.i64(100..1_500) } else { 0 },
        });
        let mut plays = 0;
        let mut call = |random: &mut Rng| match random.u8(..34) {
            0..10 if plays < MOST_PLAYS => {
                plays += 1;
                Call::Play(plays - 1, play(random, plays - 1))
            }
            0..20 => Call::Source(plays.saturating_sub(random.usize(1..6)), change(random)),
            20..26 => Call::Bus(random.usize(..PARENTS.len()), bus_change(random)),
            26 => Call::RealVoices(pick(random, &[0, 1, 2, 3, 5, 32])),
            27 => Call::VirtualVoices(pick(random, &[2, 4, 64, 64])),
            28 => Call::TimeGroup { scale: pick(random, &[0.5, 1.0]), paused: one_in(random, 3) },
            29 | 30 => {
                let walker = random.usize(..2);
                Call::OnMarker(walker, (!one_in(random, 4)).then(|| footstep(random, walker)))
            }
            31 => Call::ListenIndoors(random.bool()),
            32 => Call::ShiftOrigin(pick(random, &[-0.5, 0.25])),
            _ if random.bool() => Call::Replace(random.usize(..SOUND_FRAMES.len())),
            _ => Call::Rollback,
        };
        let frames = (0..30).map(|_| {
            let calls = (0..pick(random, &[0, 0, 1, 2, 3, 5])).map(|_| call(random)).collect();
            let most = if one_in(random, 10) { 250 } else { 50 };
            Frame { calls, len: 8 * random.usize(6..most) }
        });
        let frames = frames.collect();
        Self {
            real_voices: pick(random, &[1, 2, 3, 5, 32, 32]),
            has_room: random.bool(),
            rules,
            frames,
        }
    }

    /// Leaves out calls and frames for as long as it still fails.
    pub fn shrink(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        loop {
            let without_frame = (0..self.frames.len()).rev().map(|frame| {
                let mut smaller = self.clone();
                smaller.frames.remove(frame);
                smaller
            });
            let calls = self.frames.iter().enumerate();
            let calls =
                calls.flat_map(|(at, frame)| (0..frame.calls.len()).map(move |it| (at, it)));
            let without_call = calls.map(|(frame, call)| {
                let mut smaller = self.clone();
                smaller.frames[frame].calls.remove(call);
                smaller
            });
            let smaller = without_frame.chain(without_call).find(&fails);
            match smaller {
                Some(smaller) => self = smaller,
                None => return self,
            }
        }
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{} voices, room: {}, {:?}", self.real_voices, self.has_room, self.rules)?;
        let mut now = 0;
        for frame in &self.frames {
            write!(f, "{now} ")?;
            frame.calls.iter().try_for_each(|call| writeln!(f, "{call:?}"))?;
            now += frame.len;
        }
        Ok(())
    }
}
