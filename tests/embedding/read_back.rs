//! What has been set can be read back.

use foley::animation::{Animation, CurveAnimator, CurveClip, Detail};
use foley::audio::effect::Compressor;
use foley::audio::rooms::{Geometry, Material, Room, RoomReverb};
use foley::audio::{Audio, AudioConfig, Cone, Cue, Falloff, Format, Preset, Sound, WavWriter};
use foley::{Engine, EngineConfig, Seconds, Transform};

use super::humanoid;

#[test]
fn settings_read_back() {
    let (mut audio, _mixer) = Audio::offline(AudioConfig::default().units_per_metre(2.0)).unwrap();
    let sound = Sound::from_samples(48_000, 1, &[0.1; 480]).unwrap();
    let cue = Cue::new(&sound).looping().volume(0.5).pitch(1.5).priority(9).pan(-0.25);
    let it = audio.play(cue.spread(0.3).radius(2.0).occlusion(0.4).low_pass(900.0).high_pass(80.0));
    let getters = [
        Audio::volume,
        Audio::pitch,
        Audio::pan,
        Audio::spread,
        Audio::radius,
        Audio::occlusion,
        Audio::low_pass,
        Audio::high_pass,
    ];
    let expected = [0.5, 1.5, -0.25, 0.3, 2.0, 0.4, 900.0, 80.0];
    assert_eq!(getters.map(|get| get(&audio, it)), expected.map(Some));
    assert_eq!(getters.map(|get| get(&audio, Default::default())), [None; 8]);
    audio.fade_volume(it, 0.1, 5.0);
    audio.fade_pitch(it, 4.0, 5.0);
    audio.set_muted(it, true);
    audio.update(0.1);
    assert_eq!((audio.volume(it), audio.pitch(it)), (Some(0.1), Some(4.0)));
    assert_eq!(
        (audio.priority(it), audio.is_muted(it), audio.is_paused(it)),
        (Some(9), true, false)
    );
    audio.set_paused(it, true);
    assert!(audio.is_paused(it));

    let ears = Transform::at([2.0, 4.0, 6.0]).with_rotation([0.5; 4]);
    audio.set_listener(1, ears);
    assert_eq!([0, 1, 9].map(|at| audio.listener(at)), [None, Some(ears), None]);

    let [a, b] = [(); 2].map(|()| audio.add_bus(audio.master()).unwrap());
    audio.add_send(a, b, 0.25).unwrap();
    audio.set_bus_muted(a, true);
    audio.set_bus_soloed(b, true);
    audio.set_bus_paused(b, true);
    audio.set_bus_speed(a, 0.5);
    let flags = |it| [audio.is_bus_muted(it), audio.is_bus_soloed(it), audio.is_bus_paused(it)];
    assert_eq!([a, b].map(flags), [[true, false, false], [false, true, true]]);
    assert_eq!((audio.send(a, b), audio.send(b, a)), (Some(0.25), None));
    assert_eq!([a, b].map(|it| audio.bus_speed(it)), [Some(0.5), Some(1.0)]);
}

#[test]
fn a_sources_aim_reads_back_in_the_games_units() {
    let (mut audio, _mixer) =
        Audio::offline(AudioConfig::default().units_per_metre(100.0)).unwrap();
    let sound = Sound::from_samples(48_000, 1, &[0.1; 480]).unwrap();
    let it = audio.play(Cue::new(&sound).looping().at([0.0; 3]));
    assert_eq!((audio.cone(it), audio.velocity(it), audio.is_reversed(it)), (None, None, false));

    let (cone, falloff) = (Cone::new(1.0, 2.0, 0.5), Falloff::inverse(2.0, 30.0));
    audio.set_cone(it, Some(cone));
    audio.set_falloff(it, falloff.clone());
    audio.set_facing(it, [0.0, 4.0, 0.0]);
    audio.set_velocity(it, [300.0, 0.0, 0.0]);
    audio.set_reversed(it, true);
    audio.update(0.1);
    assert_eq!((audio.cone(it), audio.falloff(it)), (Some(cone), Some(&falloff)));
    assert_eq!(audio.facing(it), Some([0.0, 1.0, 0.0]));
    assert_eq!((audio.velocity(it), audio.is_reversed(it)), (Some([300.0, 0.0, 0.0]), true));
}

#[test]
fn the_caps_the_mix_and_time_groups_read_back() {
    let (mut engine, _mixer) = Engine::offline(EngineConfig::default()).unwrap();
    let audio = engine.audio_mut();
    let (master, bus) = (audio.master(), audio.add_bus(audio.master()).unwrap());
    let preset = audio.add_preset(&Preset::new().volume(bus, 0.5)).unwrap();
    audio.set_real_voices(12);
    audio.set_virtual_voices(345);
    audio.set_extra_latency(0.25);
    audio.set_bus_voice_limit(bus, Some(3));
    audio.set_bus_measured(bus, true);
    audio.fade_preset(preset, 0.75, 9.0);
    assert_eq!((audio.real_voices(), audio.virtual_voices()), (12, 345));
    assert_eq!((audio.extra_latency().as_f64(), audio.preset_weight(preset)), (0.25, Some(0.75)));
    let shape = |it| (audio.bus_parent(it), audio.bus_voice_limit(it), audio.is_bus_measured(it));
    assert_eq!([master, bus].map(shape), [(None, None, false), (Some(master), Some(3), true)]);

    let (group, node) =
        (engine.add_time_group(bus), engine.transforms_mut().add(None, Transform::IDENTITY));
    assert_eq!(engine.time_group(node), None);
    engine.set_time_group(node, Some(group));
    engine.set_time_group_scale(group, 0.5);
    engine.set_time_group_paused(group, true);
    assert_eq!((engine.time_group(node), engine.time_group_scale(group)), (Some(group), Some(0.5)));
    assert!(engine.is_time_group_paused(group));
}

#[test]
fn loops_side_chains_and_the_output_read_back() {
    let (mut audio, mut mixer) = Audio::offline(AudioConfig::default()).unwrap();
    let it = audio.play(Cue::new(&Sound::from_samples(48_000, 1, &[0.1; 480]).unwrap()).looping());
    assert_eq!(audio.loop_region(it), None);
    audio.set_loop_region(it, 10..200);
    assert_eq!(audio.loop_region(it), Some(10..200));

    let [music, speech] = [(); 2].map(|()| audio.add_bus(audio.master()).unwrap());
    let ducker = audio.add_effect(music, Compressor::new(-30.0, 4.0)).unwrap();
    assert_eq!(audio.side_chain(ducker), None);
    audio.set_side_chain(ducker, speech).unwrap();
    assert_eq!(audio.side_chain(ducker), Some(speech));

    mixer.set_output_latency(0.125);
    assert_eq!(mixer.output_latency().as_f64(), 0.125);
    let folder = tempfile::tempdir().unwrap();
    let mut wav = WavWriter::create(folder.path().join("a.wav"), Format::STEREO).unwrap();
    assert_eq!(wav.speaker_mask(), 0x3);
    wav.set_speaker_mask(0x30).unwrap();
    assert_eq!(wav.speaker_mask(), 0x30);
}

#[test]
fn rooms_and_geometry_read_back_after_the_origin_shifts() {
    let (mut audio, _mixer) = Audio::offline(AudioConfig::default().units_per_metre(2.0)).unwrap();
    let [short, long] = [0.5, 3.0].map(|decay| RoomReverb::new(decay, 0.2));
    let room = audio.add_room(&Room::cuboid([0.0; 3], [4.0; 3]).reverb(short.clone())).unwrap();
    let both = |audio: &Audio| [room, audio.outdoors()].map(|it| audio.room_reverb(it));
    audio.set_room_reverb(audio.outdoors(), &long);
    assert_eq!(both(&audio), [Some(short.clone()), Some(long.clone())]);
    audio.set_room_reverb(room, &long);
    audio.set_acoustics(audio.acoustics().outdoors(short.clone())).unwrap();
    assert_eq!(both(&audio), [Some(long), Some(short)]);

    let wall = Geometry::cuboid([0.0; 3], [1.0; 3], Material::BRICK).unwrap();
    let wall = audio.add_geometry(&wall, Transform::at([8.0, 0.0, 0.0])).unwrap();
    audio.shift_origin([2.0, 1.0, 0.0]);
    assert_eq!(audio.geometry_transform(wall), Some(Transform::at([6.0, -1.0, 0.0])));
    let turned = Transform::at([1.0; 3]).with_yaw(1.0);
    audio.set_geometry_transform(wall, turned);
    assert_eq!(audio.geometry_transform(wall), Some(turned));

    audio.remove_room(room);
    audio.remove_geometry(wall);
    assert_eq!((audio.room_reverb(room), audio.geometry_transform(wall)), (None, None));
}

#[test]
fn speeds_sight_and_watches_read_back() {
    let (mut engine, _mixer) = Engine::offline(EngineConfig::default()).unwrap();
    let (model, mut crowd) = (humanoid(), Animation::new());
    crowd.set_budget(Some(Seconds::from(0.002)));
    assert_eq!(crowd.budget(), Some(Seconds::from(0.002)));

    let place = Transform::at([1.0, 2.0, 3.0]).with_scale([2.0, 4.0, 0.5]);
    assert_eq!(Transform::from_matrix(place.to_matrix()), place);
    let hero = engine.spawn(&model, Transform::IDENTITY);
    let pose = engine.animation_mut().pose_mut(hero).unwrap();
    pose.set_placement_matrix(place.to_matrix());
    assert_eq!(pose.placement(), place);
    assert!(!engine.animation().steps_by_placement());
    let layer = engine.animation().animator(hero).unwrap().base_layer();
    engine.animation_mut().play(hero, model.clip("walk").unwrap());
    engine.animation_mut().set_speed(hero, layer, -0.5);
    assert_eq!(engine.animation().animator(hero).unwrap().speed(layer), Some(-0.5));
    for detail in [None, Some(Detail::FULL)] {
        engine.set_seen(hero, detail);
        assert_eq!(engine.is_seen(hero), detail.is_some());
    }
    assert!(!engine.is_seen(Default::default()));

    let mut curves = CurveAnimator::new(&CurveClip::new("", []));
    curves.set_speed(2.5);
    assert_eq!(curves.speed(), 2.5);

    let node = engine.node_of(hero).unwrap();
    let watcher = engine.transforms_mut().add_watcher();
    for on in [true, false] {
        engine.transforms_mut().set_watched(watcher, node, on);
        engine.jobs().set_inline(on);
        assert_eq!(
            [engine.transforms().is_watched(watcher, node), engine.jobs().is_inline()],
            [on; 2]
        );
    }
}

#[test]
#[cfg(feature = "bank")]
fn a_parameter_is_the_events_own_or_its_nodes_or_the_worlds_and_a_range_hears_its_nodes() {
    use foley::audio::bank::{Bank, ParameterValue::Number};

    let hum = Sound::from_samples(48_000, 1, &[0.5; 480]).unwrap();
    let bank = "version = 1\nparameters.heat = { range = [0, 9] }\n[events.hum]\nsound = 'hum'\n\
        looping = true\nvolume = { parameter = 'heat', curve = [[1, 0], [2, 1]] }";
    let bank = Bank::options().sound("hum", &hum).from_bytes(bank).unwrap();
    let text = "version = 1\nclips.wave.markers = [{ name = 'hum', time = 0.1, until = 1.0 }]";
    let rules = foley::animation::Controller::from_bytes(text, &humanoid()).unwrap();
    let (mut engine, mut mixer) = Engine::offline(EngineConfig::default()).unwrap();
    engine.audio_mut().add_bank(&bank);
    engine.audio_mut().set_listener(0, Transform::IDENTITY);
    let hero = engine.spawn(&rules, Transform::IDENTITY);
    let (node, range) = (engine.node_of(hero).unwrap(), rules.marker("hum").unwrap());
    let mut hums = |engine: &mut Engine| {
        let mut samples = [0.0; 1_600];
        for _ in 0..15 {
            engine.update(1.0 / 60.0);
            mixer.render(&mut samples);
        }
        samples[0] > 0.1
    };

    engine.audio_mut().set_parameter("heat", 1.0);
    assert_eq!(engine.node_parameter(node, "heat"), Some(Number(1.0)));
    engine.set_node_parameter(node, "heat", 2.0);
    assert_eq!(engine.node_parameter(node, "heat"), Some(Number(2.0)));
    engine.on_range(hero, range, Cue::event("hum"));
    engine.animation_mut().play_montage(hero, rules.model().clip("wave").unwrap());
    assert!(hums(&mut engine));
    engine.clear_on_range(hero, range);
    assert!(!hums(&mut engine));

    let played = engine.play_on(node, Cue::event("hum"));
    assert_eq!(engine.audio().event_parameter(played, "heat"), Some(Number(2.0)));
    engine.audio_mut().set_event_parameter(played, "heat", 3.0);
    assert_eq!(engine.audio().event_parameter(played, "heat"), Some(Number(3.0)));
    assert_eq!(engine.audio().parameter("heat"), Some(Number(1.0)));
}
