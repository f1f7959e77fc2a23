//! A walk from the street, through a hall and down into a cellar, while a radio plays in the
//! parlour. At the end the cellar's door swings shut.
//!
//! `cargo run --example house -- --out house.wav --plan house.svg`

mod plan;

use std::error::Error;
use std::path::{Path, PathBuf};

use clap::Parser;
use foley::audio::rooms::{Geometry, Material, Portal, PortalId, Room, RoomReverb, SoundPath};
use foley::audio::{Audio, AudioConfig, Cue, Falloff, Format, Head, Mixer, Sound, WavWriter};
use foley::{Result, Transform};
use glam::{Vec3, vec3};

/// Renders a walk through a house, and draws the ways that the radio's sound takes.
#[derive(Parser)]
struct Options {
    /// The sound.
    #[arg(long, value_name = "WAV", default_value = "house.wav")]
    out: PathBuf,
    /// The plan.
    #[arg(long, value_name = "SVG", default_value = "house.svg")]
    plan: PathBuf,
    /// Mix for headphones.
    #[arg(long)]
    binaural: bool,
    /// Walk in real time, and then wait, with the inspector. This needs `--features inspect`.
    #[cfg(feature = "inspect")]
    #[arg(long)]
    inspect: bool,
}

const ROOMS: [(&str, [[f32; 3]; 2], Material); 3] = [
    ("hall", [[0.0, 0.0, 0.0], [3.0, 3.0, 10.0]], Material::WOOD),
    ("parlour", [[3.2, 0.0, 0.0], [9.0, 3.0, 5.0]], Material::FURNISHED),
    ("cellar", [[3.2, -1.5, 5.2], [11.0, 2.2, 12.0]], Material::STONE),
];
/// The rooms that each joins, where 3 is the street, with its centre and its size.
const DOORS: [([usize; 2], [f32; 3], [f32; 2]); 3] = [
    ([3, 0], [1.5, 1.0, 0.0], [1.1, 2.0]),
    ([0, 1], [3.1, 1.0, 3.8], [0.9, 2.0]),
    ([0, 2], [3.1, 1.0, 8.5], [0.9, 2.0]),
];
const PILLAR: [[f32; 3]; 2] = [[6.2, -1.5, 9.6], [6.9, 2.2, 10.3]];
const RADIO: Vec3 = vec3(8.0, 1.0, 1.0);
const DRIP: Vec3 = vec3(7.0, -1.0, 11.5);
/// Where the listener's head is at each second.
const WALK: [(f32, Vec3); 7] = [
    (0.0, vec3(-3.0, 1.6, -2.7)),
    (4.0, vec3(1.5, 1.6, -1.5)),
    (11.0, vec3(1.5, 1.6, 7.8)),
    (12.0, vec3(2.6, 1.6, 8.5)),
    (13.0, vec3(3.8, 1.5, 8.5)),
    (17.0, vec3(8.5, 0.1, 7.8)),
    (21.0, vec3(9.0, 0.1, 7.7)),
];
const SHUTS_AT: f32 = 17.5;

fn main() {
    if let Err(error) = render(&Options::parse()) {
        eprintln!("house: {error}");
        std::process::exit(1);
    }
}

fn render(options: &Options) -> Result<(), Box<dyn Error>> {
    let load = |name: &str| {
        Sound::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sounds").join(name))
    };
    let sounds = [load("music_lead.wav")?, load("fountain.wav")?, load("birds.wav")?];
    let config = AudioConfig::default();
    let config = if options.binaural { config.head(Head::modelled()) } else { config };
    #[cfg(feature = "inspect")]
    if options.inspect {
        let (mut audio, mixer) = Audio::offline(config)?;
        let _inspector = audio.inspect(Default::default())?;
        walk((audio, mixer), &sounds, || std::thread::sleep(std::time::Duration::from_millis(16)))?;
        eprintln!("The walk is over, and can be scrubbed through. Press Enter to quit.");
        return Ok(std::io::stdin().read_line(&mut String::new()).map(drop)?);
    }
    let (samples, stops) = walk(Audio::offline(config)?, &sounds, || {})?;
    let mut wav = WavWriter::create(&options.out, Format::STEREO)?;
    wav.write(&samples)?;
    wav.finish()?;
    std::fs::write(&options.plan, plan::draw(&stops)?)?;
    for (second, path) in stops {
        let [low, middle, high] = path.gains.map(|gain| 20.0 * gain.log10());
        let (doors, metres) = (path.portals.len(), path.metres);
        println!(
            "{second:4} s: {metres:4.1} m through {doors} doors, {low:3.0} {middle:3.0} {high:3.0} dB"
        );
    }
    Ok(())
}

/// Gives the cellar's door.
fn build(audio: &mut Audio, street: &Sound) -> Result<PortalId> {
    let mut rooms = Vec::new();
    for (_, [low, high], walls) in ROOMS {
        // Each room's decay is worked out from its size and its walls.
        let reverb = RoomReverb::default().level(0.6);
        rooms.push(audio.add_room(&Room::cuboid(low, high).walls(walls).reverb(reverb))?);
    }
    rooms.push(audio.outdoors());
    audio.play_room_tone(audio.outdoors(), Cue::new(street).volume(0.15));
    let pillar = Geometry::cuboid(PILLAR[0], PILLAR[1], Material::STONE)?;
    audio.add_geometry(&pillar, Transform::IDENTITY)?;
    DOORS.into_iter().try_fold(PortalId::default(), |_, (joins, centre, size)| {
        audio.add_portal(&Portal::new(joins.map(|room| rooms[room]), centre, size))
    })
}

fn head_at(second: f32) -> Vec3 {
    let legs = WALK.array_windows().filter(|[from, _]| from.0 <= second);
    legs.fold(WALK[0].1, |_, [(from, a), (to, b)]| {
        a.lerp(*b, ((second - from) / (to - from)).min(1.0))
    })
}

type Stops = Vec<(usize, SoundPath)>;

/// Gives the samples, and the radio's loudest way every two seconds.
fn walk(
    (mut audio, mut mixer): (Audio, Mixer),
    [music, water, street]: &[Sound; 3],
    after_frame: impl Fn(),
) -> Result<(Vec<f32>, Stops)> {
    let door = build(&mut audio, street)?;
    let falloff = Falloff::inverse(2.0, 60.0);
    let radio = audio.play(Cue::new(music).looping().at(RADIO).falloff(falloff));
    audio.play(Cue::new(water).looping().at(DRIP).radius(0.4).volume(0.1));

    let (mut samples, mut stops) = (vec![0.0; 21 * 60 * 1_600], Vec::new());
    for (frame, block) in samples.chunks_mut(1_600).enumerate() {
        let second = frame as f32 / 60.0;
        let ahead = head_at(second + 0.7) - head_at(second - 0.7);
        audio.set_listener(0, Transform::at(head_at(second)).with_yaw((-ahead.x).atan2(-ahead.z)));
        audio.set_portal_open(door, (1.0 - (second - SHUTS_AT) / 1.5).clamp(0.0, 1.0));
        audio.update(1.0 / 60.0);
        mixer.render(block);
        after_frame();
        if frame % 120 == 0 {
            stops.extend(audio.paths(radio, 0).into_iter().take(1).map(|it| (frame / 60, it)));
        }
    }
    Ok((samples, stops))
}

/// With a low tone for every sound, whatever is high in the render is a click.
#[test]
fn no_step_of_the_walk_clicks() {
    let tone = |hz: f32| {
        let phase = |frame: usize| (frame as f32 * hz / 48_000.0).fract() * std::f32::consts::TAU;
        Sound::from_samples(48_000, 1, &Vec::from_iter((0..2_400).map(|it| 0.3 * phase(it).sin())))
    };
    let sounds = [120.0, 160.0, 200.0].map(|hz| tone(hz).unwrap());
    for config in [AudioConfig::default(), AudioConfig::default().head(Head::modelled())] {
        let (samples, stops) = walk(Audio::offline(config).unwrap(), &sounds, || {}).unwrap();
        // The tones' own start rings in the reverbs for a while.
        for (at, frames) in samples[192_000..].chunks(9_600).enumerate() {
            let bend = |it: &[f32]| (it[0] - 2.0 * it[2] + it[4]).abs();
            let (bend, peak) = frames.windows(5).fold((0.0_f32, 0.0_f32), |(most, peak), it| {
                (most.max(bend(it)), peak.max(it[0].abs()))
            });
            assert!(
                peak > 1e-3 && bend < 2e-3 * peak,
                "at {} s: {bend} of {peak}",
                2.0 + 0.1 * at as f32
            );
        }
        let doors = Vec::from_iter(stops.iter().map(|it| it.1.portals.len()));
        assert_eq!([doors[4], doors[7]], [1, 2]);
    }
}
