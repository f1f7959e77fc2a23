//! What acoustics costs on a level, and how even a convolver's callbacks are.

use std::time::Duration;

use foley::Transform;
use foley::audio::rooms::{Geometry, Material, Portal, PortalId, Room};
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Mixer, Sound};
use glam::{Vec3, vec3};

use foley_support::harness::{cpu_seconds, figure, percentile, race_all, wall_seconds};
use foley_support::workloads::convolving::Convolving;
use foley_support::workloads::mixing::GAIN;

const COLUMNS: usize = 10;
const ROWS: usize = 5;
const ROOM: Vec3 = vec3(8.0, 3.0, 8.0);
/// Once along the middle row and back.
const FRAMES: usize = 1_200;

/// 50 rooms with doors and 100,000 triangles, 1,000 sources in them, and a walking listener.
struct Level {
    audio: Audio,
    mixer: Mixer,
    doors: Vec<PortalId>,
    frame: usize,
}

fn corner(room: usize) -> Vec3 {
    vec3((room % COLUMNS) as f32, 0.0, (room / COLUMNS) as f32) * ROOM
}

/// A room's 2,000 triangles: a floor, a ceiling, and walls with doorways, in tiles, and furniture.
fn furnish(random: &mut fastrand::Rng) -> Geometry {
    let mut corners = Vec::new();
    let mut tile = |a: Vec3, u: Vec3, v: Vec3| {
        corners.extend([a, a + u, a + v, a + v, a + u, a + u + v].map(Into::<[f32; 3]>::into))
    };
    for (x, z) in (0..64).map(|at| ((at % 8) as f32, (at / 8) as f32)) {
        [0.0, ROOM.y].into_iter().for_each(|y| tile(vec3(x, y, z), Vec3::X, Vec3::Z));
    }
    for (along, y) in (0..48).map(|at| ((at % 16) as f32 / 2.0, (at / 16) as f32)) {
        for side in [0.05, 7.95].into_iter().filter(|_| y == 2.0 || !(3.5..4.5).contains(&along)) {
            tile(vec3(along, y, side), Vec3::X / 2.0, Vec3::Y);
            tile(vec3(side, y, along), Vec3::Z / 2.0, Vec3::Y);
        }
    }
    for _ in 0..116 {
        let mut point = || vec3(random.f32(), random.f32(), random.f32());
        let (low, size) =
            (point() * vec3(7.0, 1.0, 7.0) + vec3(0.3, 0.0, 0.3), point() * 0.35 + 0.05);
        for (axis, far) in (0..3).flat_map(|axis| [(axis, 0.0), (axis, 1.0)]) {
            let [a, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * size);
            tile(low + a * far, u, v);
        }
    }
    Geometry::new(&corners, &Vec::from_iter(0..corners.len() as u32), Material::WOOD).unwrap()
}

impl Level {
    /// `far` more sources lie out of earshot.
    fn new(has_acoustics: bool, threaded: bool, far: usize) -> Self {
        let config = AudioConfig::default().limiter(false);
        let (mut audio, mixer) =
            if threaded { Audio::detached(config) } else { Audio::offline(config) }.unwrap();
        let (random, mut doors) = (&mut fastrand::Rng::with_seed(1), Vec::new());
        let (mut rooms, mut triangles) = (Vec::new(), 0);
        for at in (0..COLUMNS * ROWS).filter(|_| has_acoustics) {
            rooms.push(audio.add_room(&Room::cuboid(corner(at), corner(at) + ROOM)).unwrap());
            let geometry = furnish(random);
            triangles += geometry.triangles();
            audio.add_geometry(&geometry, Transform::at(corner(at))).unwrap();
            let west = (at % COLUMNS > 0).then(|| (at - 1, vec3(0.0, 1.0, 4.0)));
            let north = (at >= COLUMNS).then(|| (at - COLUMNS, vec3(4.0, 1.0, 0.0)));
            for (other, centre) in west.into_iter().chain(north) {
                let portal =
                    Portal::new([rooms[other], rooms[at]], corner(at) + centre, [1.0, 2.0]);
                let door = audio.add_portal(&portal).unwrap();
                doors.extend((centre.z == 0.0 && (22..27).contains(&at)).then_some(door));
            }
        }
        assert!(!has_acoustics || (triangles, doors.len()) == (100_000, 5));
        let random = &mut fastrand::Rng::with_seed(2);
        let noise = |_| {
            Sound::from_samples(44_100, 1, &Vec::from_iter((0..88_200).map(|_| random.f32() - 0.5)))
        };
        let sounds: Vec<_> = (0..64).map(noise).map(Result::unwrap).collect();
        for at in 0..1_000 + far {
            let within = vec3(random.f32(), 0.2 + 0.6 * random.f32(), random.f32()) * ROOM;
            let beyond = vec3(300.0 + (at % 300) as f32 * 9.0, 0.0, (at / 300) as f32 * 9.0);
            let cue =
                Cue::new(&sounds[at % 64]).looping().volume(GAIN).pitch(0.8 + 0.45 * random.f32());
            // Dressed, and one in four has a size.
            let cue = cue
                .air_absorption(1.0)
                .doppler(1.0)
                .occlusion(0.5)
                .radius(f32::from(at % 4 == 0) * 0.3);
            let place = within + if at < 1_000 { corner(at / 20) } else { beyond };
            audio.play(cue.at(place).falloff(Falloff::inverse(1.0, 100.0)));
        }
        Self { audio, mixer, doors, frame: 0 }
    }

    fn update(&mut self) {
        let (second, half) = (self.frame as f32 / 60.0, FRAMES / 2);
        let along = (self.frame % FRAMES).abs_diff(half) as f32 * 2.0 / 60.0;
        self.audio.set_listener(0, Transform::at([25.0 + along, 1.6, 20.0]));
        for (door, phase) in self.doors.iter().zip(0..) {
            self.audio.set_portal_open(*door, 0.5 + 0.5 * (second * 2.0 + phase as f32).sin());
        }
        self.audio.update(1.0 / 60.0);
        self.frame += 1;
    }

    fn render(&mut self) {
        let mut samples = [0.0; 1_600];
        samples.chunks_mut(512).for_each(|block| self.mixer.render(block));
        assert!(samples[1_599] != 0.0 && self.audio.stats().real_voices == 64);
    }

    fn play(&mut self, frames: usize) {
        for _ in 0..frames {
            self.update();
            self.render();
        }
    }
}

pub fn figures() {
    // With no threads, this thread's time is that of all.
    let mut levels =
        [(false, 0), (true, 0), (true, 99_000)].map(|(rooms, far)| Level::new(rooms, false, far));
    levels.iter_mut().for_each(|level| level.play(FRAMES));
    let before = levels[0].audio.stats().mixer_time;
    let [plain, rooms, crowded] = &mut levels;
    let mut rivals = [plain, rooms, crowded].map(|level| move || level.play(FRAMES));
    let times = race_all(3, &mut rivals.each_mut().map(|it| it as _), cpu_seconds);
    let mixing = (levels[0].audio.stats().mixer_time - before).as_f64() / 3.0;
    figure("rooms.cost", (times[1] - times[0]) / mixing.min(times[0]));
    figure("rooms.sparse", times[2] / times[1]);
    figure("rooms.frame", game_thread());
    figure("mix.convolve_worst", worst_callback());
}

/// Frames are paced, so that the acoustics thread keeps up as it does in a game.
fn game_thread() -> f64 {
    let mut levels = [false, true].map(|rooms| Level::new(rooms, true, 0));
    let mut best = [[f64::MAX; FRAMES]; 2];
    for frame in 0..3 * FRAMES {
        for (level, best) in levels.iter_mut().zip(&mut best) {
            std::thread::sleep(Duration::from_millis(2));
            best[frame % FRAMES] = best[frame % FRAMES].min(wall_seconds(&mut || level.update()));
            level.render();
        }
    }
    assert!(levels[1].audio.stats().traced_sources as usize > 3 * FRAMES * 50);
    let [plain, rooms] = best.map(|times| times.iter().sum::<f64>());
    eprintln!(
        "a frame of the level: {:.1} µs, and {:.1} with acoustics",
        plain * 1e6 / FRAMES as f64,
        rooms * 1e6 / FRAMES as f64
    );
    rooms / plain
}

/// Each callback's time is its least over several runs, which leaves out the machine's own stalls.
fn worst_callback() -> f64 {
    let (mut convolving, mut times) = (Convolving::start(), vec![f64::MAX; 4_096]);
    let mut block = [0.0; 512];
    (0..512).for_each(|_| convolving.render(&mut block));
    for _ in 0..5 {
        for time in &mut times {
            *time = time.min(wall_seconds(&mut || convolving.render(&mut block)));
        }
    }
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    eprintln!("a callback of the convolver: {:.1} µs", mean * 1e6);
    percentile(&mut times, 0.999) / mean
}
