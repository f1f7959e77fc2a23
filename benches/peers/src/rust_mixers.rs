//! kira, firewheel and oddio, each driven as its own examples do.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use foley_support::workloads::mixing::{BLOCK, FAR_M, GAIN, Player, RATE, Scene};

const GAIN_DB: f32 = -26.020_6;

pub use with_firewheel::Firewheel;
pub use with_kira::Kira;
pub use with_oddio::Oddio;

mod with_kira {
    use kira::backend::{Backend, Renderer};
    use kira::listener::ListenerHandle;
    use kira::sound::static_sound::StaticSoundData;
    use kira::track::{MainTrackBuilder, SpatialTrackBuilder, SpatialTrackHandle};
    use kira::{AudioManager, AudioManagerSettings, Capacities, Frame, Tween};

    use super::*;

    struct Offline(Option<Renderer>);

    impl Backend for Offline {
        type Settings = ();
        type Error = ();

        fn setup((): (), _: usize) -> Result<(Self, u32), ()> {
            Ok((Self(None), RATE))
        }

        fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
            self.0 = Some(renderer);
            Ok(())
        }
    }

    /// One spatial track for each placed voice.
    pub struct Kira {
        manager: AudioManager<Offline>,
        tracks: Vec<SpatialTrackHandle>,
        _listener: ListenerHandle,
    }

    impl Kira {
        pub fn new(scene: &Scene) -> Self {
            let count = scene.voices.len();
            let mut manager = AudioManager::<Offline>::new(AudioManagerSettings {
                capacities: Capacities { sub_track_capacity: count, ..Default::default() },
                main_track_builder: MainTrackBuilder::new().sound_capacity(count),
                internal_buffer_size: BLOCK,
                backend_settings: (),
            })
            .unwrap();
            let listener = manager.add_listener([0.0; 3], [0.0, 0.0, 0.0, 1.0]).unwrap();
            let frames =
                |clip: &Vec<f32>| clip.iter().map(|&sample| Frame::from_mono(sample)).collect();
            let (clips, mut tracks): (Vec<Arc<[Frame]>>, _) =
                (scene.clips.iter().map(frames).collect(), Vec::new());
            for (voice, position) in scene.voices.iter().zip(scene.positions(0)) {
                let data = StaticSoundData {
                    sample_rate: scene.clip_rate,
                    frames: clips[voice.clip].clone(),
                    settings: Default::default(),
                    slice: None,
                };
                let start = voice.offset_frames as f64 / f64::from(scene.clip_rate);
                let data = data
                    .loop_region(..)
                    .start_position(start)
                    .playback_rate(f64::from(voice.pitch))
                    .volume(GAIN_DB);
                if scene.placed {
                    let track = SpatialTrackBuilder::new()
                        .sound_capacity(1)
                        .sub_track_capacity(1)
                        .distances((1.0, FAR_M));
                    let mut track =
                        manager.add_spatial_sub_track(&listener, position, track).unwrap();
                    track.play(data).unwrap();
                    tracks.push(track);
                } else {
                    manager.play(data.panning(voice.pan)).unwrap();
                }
            }
            Self { manager, tracks, _listener: listener }
        }
    }

    impl Player for Kira {
        fn shift(&mut self, scene: &Scene, moves: usize) {
            self.tracks
                .iter_mut()
                .zip(scene.positions(moves))
                .for_each(|(track, position)| track.set_position(position, Tween::default()));
        }

        fn render(&mut self, block: &mut [f32; 2 * BLOCK]) {
            let renderer = self.manager.backend_mut().0.as_mut().unwrap();
            renderer.on_start_processing();
            renderer.process(block, 2);
        }
    }
}

mod with_firewheel {
    use audioadapter_buffers::direct::InterleavedSlice;
    use firewheel::backend::BackendProcessInfo;
    use firewheel::channel_config::NonZeroChannelCount;
    use firewheel::collector::ArcGc;
    use firewheel::diff::Memo;
    use firewheel::dsp::distance_attenuation::{DistanceAttenuation, DistanceModel};
    use firewheel::node::{NodeID, StreamStatus};
    use firewheel::nodes::sampler::{PlayFrom, RepeatMode, SamplerConfig, SamplerNode};
    use firewheel::nodes::spatial_basic::SpatialBasicNode;
    use firewheel::nodes::volume_pan::VolumePanNode;
    use firewheel::processor::FirewheelProcessor;
    use firewheel::sample_resource::SampleResource;
    use firewheel::{ActivateInfo, FirewheelConfig, FirewheelContext, Volume};

    use super::*;

    /// A mono sampler and a panning node for each voice, with distance muffling off.
    pub struct Firewheel {
        processor: FirewheelProcessor,
        context: FirewheelContext,
        panners: Vec<(NodeID, Memo<SpatialBasicNode>)>,
        frames: u32,
    }

    impl Firewheel {
        pub fn new(scene: &Scene) -> Self {
            let room = 4 * scene.voices.len() + 512;
            let config = FirewheelConfig {
                immediate_event_capacity: room,
                event_queue_capacity: room,
                ..Default::default()
            };
            let mut context = FirewheelContext::new(config);
            let clips: Vec<ArcGc<dyn SampleResource + Send + Sync>> =
                scene.clips.iter().map(|clip| vec![clip.clone()].into()).collect();
            let (output, volume, mut panners) =
                (context.graph_out_node_id(), Volume::Decibels(GAIN_DB), Vec::new());
            let distance_attenuation = DistanceAttenuation {
                distance_model: DistanceModel::Linear,
                reference_distance: 1.0,
                max_distance: FAR_M,
                distance_muffle_factor: 0.0,
                ..Default::default()
            };
            for (voice, position) in scene.voices.iter().zip(scene.positions(0)) {
                let speed = f64::from(voice.pitch) * f64::from(scene.clip_rate) / f64::from(RATE);
                let mut sampler = SamplerNode {
                    speed,
                    repeat_mode: RepeatMode::RepeatEndlessly,
                    ..Default::default()
                };
                let mono =
                    SamplerConfig { channels: NonZeroChannelCount::MONO, ..Default::default() };
                let source = context.add_node(sampler, Some(mono)).unwrap();
                sampler.start_from(PlayFrom::Frames(voice.offset_frames as u64));
                for event in [
                    SamplerNode::set_dyn_sample_event(clips[voice.clip].clone()),
                    sampler.sync_play_from_event(),
                    sampler.sync_play_event(),
                ] {
                    context.queue_event_for(source, event);
                }
                let panner = if scene.placed {
                    let node = SpatialBasicNode {
                        volume,
                        offset: position.into(),
                        downmix: false,
                        distance_attenuation,
                        ..Default::default()
                    };
                    panners.push((context.add_node(node, None).unwrap(), Memo::new(node)));
                    panners[panners.len() - 1].0
                } else {
                    context
                        .add_node(
                            VolumePanNode { volume, pan: voice.pan, ..Default::default() },
                            None,
                        )
                        .unwrap()
                };
                context.connect(source, panner, &[(0, 0), (0, 1)], false).unwrap();
                context.connect(panner, output, &[(0, 0), (1, 1)], false).unwrap();
            }
            let processor = context.activate(ActivateInfo {
                sample_rate: NonZeroU32::new(RATE).unwrap(),
                max_block_frames: NonZeroU32::new(BLOCK as u32).unwrap(),
                num_stream_in_channels: 0,
                num_stream_out_channels: 2,
                input_to_output_latency_seconds: 0.0,
            });
            Self { processor: processor.unwrap(), context, panners, frames: 0 }
        }
    }

    impl Player for Firewheel {
        fn shift(&mut self, scene: &Scene, moves: usize) {
            for ((id, node), position) in self.panners.iter_mut().zip(scene.positions(moves)) {
                node.offset = position.into();
                node.update_memo(&mut self.context.event_queue(*id));
            }
            self.context.update().unwrap();
        }

        fn render(&mut self, block: &mut [f32; 2 * BLOCK]) {
            let info = BackendProcessInfo {
                frames: BLOCK,
                process_timestamp: None,
                duration_since_stream_start: Duration::from_secs(self.frames.into()) / RATE,
                input_stream_status: StreamStatus::empty(),
                output_stream_status: StreamStatus::empty(),
                dropped_frames: 0,
                process_to_playback_delay: None,
            };
            self.frames += BLOCK as u32;
            let input = InterleavedSlice::new(&[0.0_f32; 0][..], 0, BLOCK).unwrap();
            self.processor.process(
                &input,
                &mut InterleavedSlice::new_mut(&mut block[..], 2, BLOCK).unwrap(),
                info,
            );
        }
    }
}

mod with_oddio {
    use oddio::{
        Cycle, FixedGain, Frames, MonoToStereo, Seek, Signal, Spatial, SpatialOptions,
        SpatialScene, Speed,
    };

    use super::*;

    /// It has no pan for an unplaced voice, and its distance curve is always the inverse one.
    pub struct Oddio {
        output: Box<dyn Signal<Frame = [f32; 2]>>,
        voices: Vec<Spatial>,
    }

    impl Oddio {
        pub fn new(scene: &Scene) -> Self {
            let clips: Vec<_> =
                scene.clips.iter().map(|clip| Frames::from_slice(scene.clip_rate, clip)).collect();
            let ((mut spatial, placed), (mut mixer, flat), mut voices) =
                (SpatialScene::new(), oddio::Mixer::new(), Vec::new());
            for (voice, position) in scene.voices.iter().zip(scene.positions(0)) {
                let mut cycle = Cycle::new(clips[voice.clip].clone());
                cycle.seek(voice.offset_frames as f32 / scene.clip_rate as f32);
                if scene.placed {
                    // A signal whose speed can change must be played through a buffer.
                    let (mut speed, signal) = Speed::new(cycle);
                    speed.set_speed(voice.pitch);
                    let options = SpatialOptions {
                        position: position.into(),
                        velocity: [0.0; 3].into(),
                        radius: 2.0 * GAIN,
                    };
                    voices.push(spatial.play_buffered(signal, options, FAR_M, RATE, 0.02));
                } else {
                    mixer.play(MonoToStereo::new(FixedGain::new(cycle, GAIN_DB)));
                }
            }
            Self { output: if scene.placed { Box::new(placed) } else { Box::new(flat) }, voices }
        }
    }

    impl Player for Oddio {
        fn shift(&mut self, scene: &Scene, moves: usize) {
            for (voice, position) in self.voices.iter_mut().zip(scene.positions(moves)) {
                voice.set_motion(position.into(), [0.0; 3].into(), false);
            }
        }

        fn render(&mut self, block: &mut [f32; 2 * BLOCK]) {
            oddio::run(&mut self.output, RATE, oddio::frame_stereo(block));
        }
    }
}
