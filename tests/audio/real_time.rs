//! The mixer's rules: no allocation, any callback size, and no harm from a stall on either side.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foley::audio::effect::{Compressor, Delay, Ducker, Equalizer, Filter, Reverb};

use crate::buses::{GAIN, Probe};
use foley_support::rig::*;
use foley_support::{Heap, heap_use};

/// Plays a scene that uses every path, and cuts each frame's sound into blocks of this size.
fn busy_scene(block: usize) -> Vec<f32> {
    let mut rig = Rig::with(AudioConfig::default().real_voices(12).virtual_voices(30));
    let mut random = fastrand::Rng::with_seed(6);
    let [world, echo] = [(); 2].map(|()| rig.bus());
    rig.add_send(world, echo, 0.4).unwrap();
    let probe = rig.add_effect(echo, Probe::default()).unwrap();
    let master = rig.master();
    let filter = rig.add_effect(world, Filter::low_pass(9_000.0)).unwrap();
    let bands = Equalizer::new().low_shelf(200.0, 3.0).peak(900.0, -4.0, 2.0).high_shelf(6e3, 2.0);
    let equalizer = rig.add_effect(world, bands).unwrap();
    let delay = rig.add_effect(echo, Delay::new(0.02).damping_hz(4_000.0)).unwrap();
    let reverb = rig.add_effect(echo, Reverb::new(0.4).dry(0.5)).unwrap();
    let ducker = rig.add_effect(echo, Ducker::new(6.0).threshold_db(-12.0).hold(0.01)).unwrap();
    rig.set_side_chain(ducker, world).unwrap();
    let compressor = rig.add_effect(master, Compressor::new(-6.0, 2.0)).unwrap();
    let params = [
        (filter, Filter::FREQUENCY_HZ, 500.0, 20_000.0),
        (equalizer, Equalizer::gain_db(1), -12.0, 6.0),
        (delay, Delay::TIME, 0.001, 0.1),
        (delay, Delay::WET, 0.0, 1.0),
        (reverb, Reverb::DECAY, 0.1, 2.0),
        (reverb, Reverb::PRE_DELAY, 0.0, 0.05),
        (ducker, Ducker::DEPTH_DB, 0.0, 12.0),
        (compressor, Compressor::THRESHOLD_DB, -12.0, 0.0),
    ];
    let head = Head::modelled();
    let stereo = Sound::from_samples(44_100, 2, &noise(2, 30_000)).unwrap();
    let sounds = [sound(&noise(1, 7_000)), stereo, wav(&noise(3, 5_000), LoadMode::Adpcm)];
    let (mut sources, mut played) = (Vec::new(), Vec::new());
    for frame in 0..60 {
        let cue = Cue::variants(&sounds)
            .volume(random.f32() * 2.0)
            .pitch([1.0, 0.6, 1.1, 5.0][random.usize(..4)])
            .loops(random.u32(1..4));
        let placed = cue
            .clone()
            .at([random.f32() * 4.0, 0.0, 1.0])
            .bus(world)
            .doppler(1.0)
            .occlusion(random.f32() * f32::from(random.bool()));
        sources.push(
            rig.audio.play(cue.start_at(rig.audio.next_time() + Seconds::from(random.f32() * 0.1))),
        );
        sources.push(rig.play(placed.spread(f32::from(random.bool()) * 0.5)));
        let source = sources[sources.len() - 1 - random.usize(..sources.len().min(12))];
        match frame % 8 {
            0 => rig.fade_pitch(source, 1.0, 0.05),
            1 => rig.fade_volume(source, 0.2, 0.03),
            2 => rig.seek(source, 0.01),
            3 => rig.fade_out(source, 0.02),
            4 => rig.fade_param(probe, GAIN, random.f32(), 0.02),
            5 => rig.fade_bus_volume(world, random.f32(), 0.04),
            6 => rig.set_real_voices(random.usize(4..40)),
            _ => rig.set_occlusion(source, 0.3),
        }
        match frame % 5 {
            0 => rig.set_high_pass(source, 300.0),
            1 => rig.set_source_send(source, echo, 0.3),
            2 => rig.set_occlusion(source, 0.0),
            _ => {}
        }
        let (effect, param, least, most) = params[random.usize(..params.len())];
        rig.fade_param(effect, param, least + (most - least) * random.f32(), 0.03);
        if frame % 10 == 0 {
            rig.set_head((frame % 30 > 0).then_some(&head));
        }
        rig.set_listener(0, Transform::at([frame as f32 * 0.1, 0.0, 0.0]));
        rig.update(0.1);
        let mut samples = vec![0.0; 2 * random.usize(300..5_000)];
        let heap =
            heap_use(|| samples.chunks_mut(2 * block).for_each(|block| rig.mixer.render(block)));
        assert_eq!(heap, Heap::default());
        played.extend(samples);
    }
    played
}

#[test]
fn the_mixer_gives_the_same_samples_for_any_callback_size_and_never_allocates() {
    let whole = busy_scene(usize::MAX / 2);
    assert!(rms(&whole) > 0.1);
    for block in [1, 63, 441, 4_096] {
        let split = busy_scene(block);
        assert_eq!(split.iter().zip(&whole).position(|(a, b)| a != b), None, "blocks of {block}");
    }
}

#[test]
fn a_hundred_thousand_forgotten_one_shots_leave_nothing_behind() {
    let mut rig = Rig::with(config().real_voices(8).quality(Quality::Linear));
    let shot = Cue::new(&sound(&[0.01; 300]));
    let mut samples = [0.0; 256];
    let mut fire = |rig: &mut Rig, frames| {
        for _ in 0..frames {
            (0..100)
                .for_each(|index| _ = rig.play(shot.clone().at([index as f32 * 2.0, 0.0, 0.0])));
            rig.update(0.01);
            rig.mixer.render(&mut samples);
        }
    };
    fire(&mut rig, 100);
    assert_eq!(heap_use(|| fire(&mut rig, 900)), Heap::default());
    rig.run(1_600);
    assert_eq!(rig.stats().sources, 0);
    assert!(rig.stats().dropped_events > 90_000);
}

#[test]
fn a_stop_survives_a_stalled_mixer_and_a_flood_of_commands() {
    let mut rig = Rig::mono();
    let [kept, stopped] = [0.25, 0.5].map(|value| rig.play(level(value)));
    rig.run(800);
    let flood = |rig: &mut Rig| {
        for step in 0..50_000 {
            rig.set_volume(kept, step as f32 / 49_999.0);
            rig.update(0.001);
        }
    };
    flood(&mut rig);
    rig.stop(stopped);
    assert_eq!(heap_use(|| flood(&mut rig)), Heap::default());
    assert!(rig.stats().deferred_updates > 90_000);
    assert_eq!(rig.settled(), [0.25]);
}

#[test]
fn sound_plays_on_while_the_game_stalls_for_a_second() {
    let mut rig = Rig::mono();
    let samples = noise(1, 1_000);
    rig.play(Cue::new(&sound(&samples)).looping().start_at(at_frame(20_000)));
    assert_eq!(rig.frame(48_000), [vec![0.0; 20_000], samples.repeat(28)].concat());
}

/// A file on a disk that the test can stop, by holding the gate.
struct Gated(Cursor<Vec<u8>>, Arc<Mutex<()>>);

impl Read for Gated {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let _open = self.1.lock();
        self.0.read(buffer)
    }
}

impl Seek for Gated {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_stalled_disk_fades_out_is_counted_and_recovers_in_time() {
    let samples = sine_samples(101.3, RATE, 30 * 48_000);
    let gate = Arc::new(Mutex::new(()));
    let file = Gated(Cursor::new(wav_bytes(&samples)), gate.clone());
    let music = Sound::options().mode(LoadMode::Stream).from_reader(file).unwrap();
    let (audio, mixer) = Audio::detached(format(RATE, 1)).unwrap();
    let mut rig = Rig { audio, mixer };
    let held = gate.lock();
    let source = rig.play(&music);
    let mut played = rig.run(96_000);
    assert_eq!(played[..4_000], samples[..4_000], "the first moments need no disk");
    assert_eq!((peak(&played[48_000..]), rig.stats().stream_stalls), (0.0, 1));
    drop(held);
    while played[played.len() - 800..] != samples[played.len() - 800..played.len()] {
        std::thread::sleep(Duration::from_millis(16));
        played.extend(rig.frame(800));
    }
    assert!(largest_step(&played) < 0.01);

    rig.set_muted(source, true);
    rig.run(1_600);
    assert_eq!(rig.stats().open_streams, 0, "a virtual stream decodes nothing");
}
