//! Events and music against a plain list of when each of their sounds starts, on the bus's clock.
#![cfg(feature = "bank")]

use fastrand::Rng;
use foley::audio::bank::Bank;
use foley::audio::{Audio, AudioConfig, Cue, Format, Quality, Sound};
use foley::{Seconds, Transform};

use super::program::{RATE, SOUND_FRAMES, sample};
use super::world::GESTURE;

const BANK: &str = r#"
version = 1
parameters.mood.labels = ["calm", "fight"]
buses.world = {}

[events.gun]
bus = "world"
falloff = { shape = "linear", near = 10, far = 20 }
limit = { sources = 1, steal = "refuse" }
every = 0.075
start = "2"
loop.layers = ["0", { sound = "1", delay = 0.0125, volume = 0.5 }]
tail.chain = ["1", "0"]

[music.score]
bus = "world"
tempo = 960
parameter = "mood"
playlists = { calm = "calm", fight = "fight" }
transitions = [{ on = "end" }]
segments = { calm = { sound = "2", bars = 1 }, fight = { sound = "1", beats = 2 } }
"#;
const SHOT: f64 = 600.0;
/// Each mood's name, sound and length.
const MOODS: [(&str, usize, f64); 2] = [("calm", 2, 2_000.0), ("fight", 1, 1_000.0)];

/// A sound, its start and its gain.
type Entry = (usize, f64, f64);

#[derive(Default)]
struct Music {
    begun: Vec<Entry>,
    next: f64,
}

impl Music {
    fn begin_segment(&mut self, mood: usize) {
        let (_, sound, length) = MOODS[mood];
        self.begun.push((sound, self.next, 1.0));
        self.next += length;
    }
}

fn gun(released: Option<f64>, now: f64) -> Vec<Entry> {
    let tail = released.map(|time| (time.round() / SHOT).ceil().max(1.0) * SHOT);
    let shots = (1..).map(|shot| f64::from(shot) * SHOT);
    let shots = shots.take_while(|&start| start < tail.unwrap_or(now + 5_000.0));
    let shots = shots.flat_map(|start| [(0, start, 1.0), (1, start + 100.0, 0.5)]);
    let tail = tail.map(|start| [(1, start, 1.0), (0, start + SOUND_FRAMES[1] as f64, 1.0)]);
    [(2, 0.0, 1.0)].into_iter().chain(shots).chain(tail.into_iter().flatten()).collect()
}

fn level(entries: &[Entry], time: f64) -> f64 {
    let one = |&(sound, start, gain): &Entry| {
        let (frame, part) = ((time - start).floor(), (time - start).rem_euclid(1.0));
        let at = |frame: f64| if frame < 0.0 { 0.0 } else { sample(sound, 0, frame as usize) };
        gain * (at(frame) * (1.0 - part) + at(frame + 1.0) * part)
    };
    entries.iter().filter(|it| (-1.0..3_000.0).contains(&(time - it.1))).map(one).sum()
}

/// Gives how many samples it compared.
fn check(seed: u64) -> Result<usize, String> {
    let random = &mut Rng::with_seed(seed);
    let options =
        SOUND_FRAMES.iter().enumerate().fold(Bank::options(), |options, (number, &frames)| {
            let samples = Vec::from_iter((0..frames).map(|frame| sample(number, 0, frame) as f32));
            options.sound(number.to_string(), &Sound::from_samples(RATE, 1, &samples).unwrap())
        });
    // The second sounds the same, and is of another shape.
    let texts = [
        BANK.into(),
        BANK.replace(r#"start = "2""#, r#"start.layers = ["2"]"#)
            .replace("sound = \"2\"", "layers = [\"2\"]"),
    ];
    let banks = texts.map(|text: String| options.from_bytes(text).unwrap());
    let config = AudioConfig::default().format(Format::new(RATE, 1).unwrap()).limiter(false);
    let (mut audio, mut mixer) = Audio::offline(config.quality(Quality::Linear)).unwrap();
    audio.set_listener(0, Transform::IDENTITY);
    let (id, near, far) = (audio.add_bank(&banks[0]), [1.0, 0.0, 0.0], [500.0, 0.0, 0.0]);
    let (bus, source) = (audio.bus_named("world").unwrap(), audio.play(Cue::event("gun").at(near)));
    audio.play(Cue::event("score"));
    (0..random.usize(..2) * 20).for_each(|_| _ = audio.play(Cue::event("gun").at(far)));

    let (mut time, mut speed, mut released, mut shape) = (0.0, 1.0, None, 0);
    let (mut is_paused, mut is_far, mut is_mute, mut mood) = (false, false, false, 0);
    let mut music = Music::default();
    let (mut unsure, mut unsure_until, mut compared, mut log) = (0, 0.0, 0, Vec::new());
    let mut since_speed = GESTURE;
    for frame in 0..90 {
        let (len, call) =
            (2 * random.usize(20..200), if frame % 3 == 2 { random.u8(..14) } else { 99 });
        log.push((call, len));
        // At double speed a segment can begin between two samples, and so before this call.
        if music.next < time {
            music.begin_segment(mood);
        }
        match call {
            0 | 1 => {
                is_paused = !is_paused && call == 0;
                audio.set_bus_paused(bus, is_paused);
            }
            2 if since_speed >= GESTURE => {
                since_speed = 0;
                speed = [0.5, 1.0, 2.0][random.usize(..3)];
                audio.set_bus_speed(bus, speed as f32);
            }
            3 | 4 => {
                is_mute = !is_mute && call == 3;
                audio.set_real_voices(if is_mute { 0 } else { 64 });
            }
            5 | 6 => {
                is_far = !is_far && call == 5;
                audio.set_position(source, if is_far { far } else { near });
            }
            7 | 8 => {
                mood = 1 - mood;
                audio.set_parameter("mood", MOODS[mood].0);
            }
            9 if frame > 40 && released.is_none() => {
                released = Some(time);
                audio.release(source);
            }
            10 => audio.replace_bank(id, &banks[shape]),
            11 => {
                shape = 1 - shape;
                audio.replace_bank(id, &banks[shape]);
                // A tail is not joined again once its segment is over.
                unsure_until = time + 950.0;
            }
            12 if !is_far && !is_paused && !is_mute && released.is_none() => {
                _ = audio.play(Cue::event("gun").at(near))
            }
            _ => {}
        }
        if call < 7 {
            (unsure, unsure_until) = (len + 100, f64::max(unsure_until, time + 50.0));
        }
        since_speed += len as i64;
        let mut heard = vec![0.0; len];
        audio.update(Seconds::from_frames(len as i64, RATE));
        mixer.render(&mut heard);
        let shots = if is_far { Vec::new() } else { gun(released, time) };
        for (at, found) in heard.into_iter().enumerate() {
            if time >= music.next && !is_paused {
                music.begin_segment(mood);
            }
            let is_silent = is_paused || is_mute;
            let expected =
                if is_silent { 0.0 } else { level(&shots, time) + level(&music.begun, time) };
            if unsure == 0 && (time >= unsure_until || is_silent) {
                if (f64::from(found) - expected).abs() > 1e-3 {
                    return Err(format!(
                        "seed {seed}: at {time}, {at} into the last of {log:?}, {found} is not {expected}"
                    ));
                }
                compared += usize::from(expected != 0.0);
            }
            unsure = unsure.saturating_sub(1);
            time += if is_paused { 0.0 } else { speed };
        }
    }
    Ok(compared)
}

#[test]
fn events_and_music_keep_their_samples_through_pause_speed_culling_limits_and_reloads() {
    let (outcomes, failures): (Vec<_>, Vec<_>) = super::seeds().map(check).partition(Result::is_ok);
    assert!(
        failures.is_empty(),
        "{} fail: {:?}",
        failures.len(),
        &failures[..failures.len().min(4)]
    );
    assert!(outcomes.iter().flatten().sum::<usize>() > 4_000 * outcomes.len());
}
