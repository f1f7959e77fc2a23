//! Seeded random programs in a changing house. However it came to a state, an engine must sound as
//! one that was built in that state, and never louder than with no house.
//!
//! `FOLEY_PROGRAMS` sets how many there are.

use fastrand::Rng;

use crate::support::*;

const SIDE: usize = 3;
const RATE: u32 = 8_000;

#[derive(Clone, Debug)]
struct State {
    origin: Vec3,
    rooms: [bool; SIDE * SIDE],
    /// How open each room's doors to the next along X and along Z are.
    doors: [[f32; 2]; SIDE * SIDE],
    screen: Vec3,
    listeners: [Option<Vec3>; 2],
    /// Each one's place, and whether its bus is the one that pauses.
    sources: Vec<(Vec3, bool)>,
    paused: bool,
    voices: usize,
}

struct House {
    rig: Rig,
    bus: BusId,
    rooms: [RoomId; SIDE * SIDE],
    doors: [[PortalId; 2]; SIDE * SIDE],
    screen: GeometryId,
    sources: Vec<SourceId>,
    origin: Vec3,
    has_walls: bool,
}

impl House {
    fn new(state: &State, has_walls: bool) -> Self {
        let mut rig = Rig::with(format(RATE, 1));
        let (bus, (rooms, doors, mut screen, sources, origin)) = (rig.bus(), Default::default());
        if has_walls {
            let solid = Geometry::cuboid([0.0; 3], [2.0, 3.0, 0.2], wall(0.4)).unwrap();
            screen = rig.add_geometry(&solid, Transform::IDENTITY).unwrap();
        }
        let mut house = Self { rig, bus, rooms, doors, screen, sources, origin, has_walls };
        house.bring_to(state);
        house
    }

    fn bring_to(&mut self, state: &State) {
        let (rig, origin) = (&mut self.rig, state.origin);
        if origin != self.origin {
            rig.shift_origin(origin - std::mem::replace(&mut self.origin, origin));
        }
        let corner = |at: usize| vec3((at % SIDE) as f32, 0.0, (at / SIDE) as f32) * 6.0 - origin;
        for (at, room) in self.rooms.iter_mut().enumerate().filter(|_| self.has_walls) {
            match (state.rooms[at], *room == RoomId::default()) {
                (true, true) => {
                    let shape =
                        dead_room([0.0; 2], [6.0; 2], 0.1).transformed(Transform::at(corner(at)));
                    *room = rig.add_room(&shape).unwrap();
                }
                (false, false) => rig.remove_room(std::mem::take(room)),
                _ => {}
            }
        }
        for (at, side) in (0..SIDE * SIDE).flat_map(|at| [(at, 0), (at, 1)]) {
            let (door, next) = (&mut self.doors[at][side], at + [1, SIDE][side]);
            if rig.portal_open(*door).is_none()
                && next < SIDE * SIDE
                && (side == 1 || next % SIDE > 0)
            {
                let along = 1.3 + 0.37 * at as f32;
                let centre = corner(at) + [vec3(6.0, 1.0, along), vec3(along, 1.0, 6.0)][side];
                let portal = Portal::new([self.rooms[at], self.rooms[next]], centre, [1.0, 2.0]);
                *door = rig.add_portal(&portal.door(wall(0.05))).unwrap_or_default();
            }
            rig.set_portal_open(*door, state.doors[at][side]);
        }
        rig.set_geometry_transform(self.screen, Transform::at(state.screen - origin));
        for (number, listener) in state.listeners.into_iter().enumerate() {
            match listener {
                Some(place) => rig.set_listener(number, Transform::at(place - origin)),
                None => rig.remove_listener(number),
            }
        }
        for (at, &(place, pauses)) in state.sources.iter().enumerate() {
            if at == self.sources.len() {
                let cue =
                    level(0.05).falloff(Falloff::inverse(1.0, 25.0)).radius(at as f32 % 2.0 * 0.3);
                self.sources.push(rig.play(if pauses { cue.bus(self.bus) } else { cue }));
            }
            rig.set_position(self.sources[at], place - origin);
        }
        rig.set_bus_paused(self.bus, state.paused);
        rig.set_real_voices(state.voices);
    }

    fn run(&mut self, frames: usize) -> f32 {
        (0..frames).map(|_| self.rig.frame(128)[127]).last().unwrap()
    }

    /// How loud a source is by itself, in a house that has just been built.
    fn alone(state: &State, at: usize, has_walls: bool) -> f32 {
        let mut house = Self::new(&State { voices: 64, ..state.clone() }, has_walls);
        let others = house.sources.iter().enumerate().filter(|it| it.0 != at);
        others.for_each(|(_, &source)| house.rig.stop(source));
        house.run(1)
    }
}

fn place(random: &mut Rng) -> Vec3 {
    vec3(20.0 * random.f32() - 1.0, 0.5 + 2.0 * random.f32(), 20.0 * random.f32() - 1.0)
}

fn change(state: &mut State, random: &mut Rng) {
    let (room, step) = (random.usize(..SIDE * SIDE), (place(random) - 9.0).with_y(0.0) * 0.3);
    match random.u8(..12) {
        0 => state.origin = (place(random) * 4.0).round(),
        1 => state.rooms[room] ^= true,
        2 | 3 => state.doors[room][random.usize(..2)] = [0.0, 0.3, 1.0][random.usize(..3)],
        4 => state.screen = place(random).with_y(0.0),
        5 => state.listeners[1] = random.bool().then(|| place(random)),
        6 => state.listeners[0] = state.listeners[0].map(|it| it + step),
        7 => state.paused ^= true,
        8 => state.voices = [0, 1, 2, 4, 64][random.usize(..5)],
        9 if state.sources.len() < 12 => state.sources.push((place(random), random.bool())),
        _ => {
            let at = random.usize(..state.sources.len());
            state.sources[at].0 = place(random);
        }
    }
}

#[test]
fn a_house_sounds_the_same_however_it_came_to_be_as_it_is() {
    let programs = std::env::var("FOLEY_PROGRAMS").map_or(60, |it| it.parse().unwrap());
    for seed in 0..programs {
        let random = &mut Rng::with_seed(seed);
        let mut state = State {
            origin: Vec3::ZERO,
            rooms: [true; _],
            doors: [[1.0; 2]; _],
            screen: Vec3::ZERO,
            listeners: [Some(place(random)), None],
            sources: (0..6).map(|_| (place(random), random.bool())).collect(),
            paused: false,
            voices: 3,
        };
        let mut house = House::new(&state, true);
        for _ in 0..3 {
            for _ in 0..15 {
                change(&mut state, random);
                house.bring_to(&state);
                house.run(random.usize(1..6));
            }
            let heard = house.run(70);
            let levels = (0..state.sources.len()).map(|at| {
                let level = House::alone(&state, at, true);
                assert!(level <= House::alone(&state, at, false) * 1.0001, "seed {seed}");
                (house.rig.is_real(house.sources[at]), level)
            });
            let (real, others): (Vec<_>, Vec<_>) = levels.partition(|it| it.0);
            let sum: f32 = real.iter().map(|it| it.1).sum();
            assert!((heard - sum).abs() <= 0.01 * sum + 1e-6, "seed {seed}: {heard} is not {sum}");
            // A real voice is spared by 2 dB, and a dull one ranks below its lowest notes.
            let weakest = real.iter().map(|it| it.1).fold(f32::MAX, f32::min);
            let bar = if real.len() < state.voices { 2e-5 } else { 2.0 * weakest };
            assert!(others.iter().all(|it| it.1 <= bar), "seed {seed}: {real:?} {others:?}");
        }
    }
}
