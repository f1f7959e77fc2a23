//! The layered crowd as a game runs it: steered, heard, planted on a slope and looking at a point.

use std::f32::consts::TAU;
use std::time::Instant;

use foley::animation::{
    AnimationEvent, Bone, CharacterId, Footing, Humanoid, JointId, Limb, LookAt, MarkerId, Model,
    ParamId, Side,
};
use foley::audio::{Cue, Falloff, Mixer, Sound};
use foley::{Engine, EngineConfig, EngineEvent, Result, Transform};
use glam::Vec3;

use foley_support::workloads::animation::{DT, rig_controller};

const RADIUS_M: f32 = 15.0;
/// How far the ground rises in a metre along x and along z.
const SLOPE: [f32; 2] = [0.12, 0.05];
const SIGHT: [f32; 3] = [0.0, 1.7, 0.0];

/// The stages that [`Live::frame`] gives the seconds of.
pub const STAGES: [&str; 7] =
    ["steering", "stepping", "posing", "IK", "footsteps", "transforms", "sources and the rest"];

pub struct Live {
    engine: Engine,
    mixer: Mixer,
    characters: Vec<CharacterId>,
    speed: ParamId<f32>,
    legs: [Limb; 2],
    hips: JointId,
    head: JointId,
    random: fastrand::Rng,
    events: Vec<EngineEvent>,
    footfalls: usize,
    loudest: f32,
}

fn ground([x, _, z]: [f32; 3]) -> [f32; 3] {
    [x, SLOPE[0] * x + SLOPE[1] * z, z]
}

impl Live {
    pub fn new(model: &Model, count: usize) -> Result<Self> {
        let (mut model, mut random) = (model.clone(), fastrand::Rng::with_seed(1));
        let body = Humanoid::guess(model.skeleton());
        let leg = |side| body.leg(model.skeleton(), side);
        let legs = [leg(Side::Left)?, leg(Side::Right)?];
        let [hips, head] = [Bone::Hips, Bone::Head].map(|bone| body.joint(bone).unwrap());
        for clip in ["Walk_Loop", "Jog_Fwd_Loop"] {
            model.find_footfalls(model.clip(clip)?, "step", &legs.map(|leg| leg.end()))?;
        }
        let (controller, plays) = rig_controller(&model, 0.15, 0)?;
        let thud: Vec<f32> =
            (0..9_600).rev().map(|left| random.f32() * left as f32 / 1e5).collect();
        let cue = Cue::new(&Sound::from_samples(48_000, 1, &thud)?)
            .falloff(Falloff::inverse(1.5, 2.0 * RADIUS_M));

        let (mut engine, mixer) = Engine::offline(EngineConfig::default().threads(1))?;
        engine.audio_mut().set_listener(0, Transform::at(SIGHT));
        let spawn = |_| {
            let (radius, angle) =
                (2.0 + (RADIUS_M - 3.0) * random.f32().sqrt(), TAU * random.f32());
            let place = Transform::at(ground([radius * angle.sin(), 0.0, radius * angle.cos()]));
            let character = engine.spawn(&controller, place.with_yaw(TAU * random.f32()));
            engine.on_marker(character, MarkerId::named("step"), cue.clone());
            for play in &plays {
                engine.animation_mut().play(character, play.skip(10.0 * random.f64()));
            }
            character
        };
        let (characters, speed) = ((0..count).map(spawn).collect(), controller.param("speed")?);
        let (events, footfalls, loudest) = Default::default();
        Ok(Self {
            engine,
            mixer,
            characters,
            speed,
            legs,
            hips,
            head,
            random,
            events,
            footfalls,
            loudest,
        })
    }

    /// One frame of the game's thread. Gives each of its [`STAGES`]' seconds on the wall clock.
    pub fn frame(&mut self) -> [f64; STAGES.len()] {
        let Self { engine, characters, legs, hips, head, .. } = self;
        let started = Instant::now();
        for &character in &*characters {
            engine.animation_mut().set_param(character, self.speed, self.random.f32());
        }
        let (steering, mut ik) = (started.elapsed().as_secs_f64(), 0.0);
        engine.step(DT);
        engine.present_with(0.0, |parts| {
            let started = Instant::now();
            let up = Vec3::new(-SLOPE[0], 1.0, -SLOPE[1]).normalize();
            parts.animation.edit_poses(|_, pose, edits| {
                let footing = |leg: Limb| {
                    let foot = pose.world_position(leg.end()).unwrap_or_default();
                    Footing::new(leg, ground(foot)).normal(up)
                };
                edits.plant_feet(*hips, &[footing(legs[0]), footing(legs[1])]);
                edits.look_at(*head, LookAt::new(SIGHT).max_angle(1.2));
            });
            ik = started.elapsed().as_secs_f64();
        });
        engine.drain_events(&mut self.events);
        let is_step = |it: &_| matches!(it, EngineEvent::Animation(AnimationEvent::Marker(_)));
        self.footfalls += self.events.drain(..).filter(is_step).count();

        let (stats, whole) = (engine.stats(), started.elapsed().as_secs_f64());
        let [stepping, posing, footsteps, transforms] = [
            stats.animation.step_time,
            stats.animation.present_time,
            stats.marker_time,
            stats.transform_time,
        ]
        .map(|time| time.as_f64());
        let rest = whole - steering - stepping - posing - ik - footsteps - transforms;
        [steering, stepping, posing, ik, footsteps, transforms, rest]
    }

    /// The mixer's part of a frame, which is another thread's in a game.
    pub fn mix(&mut self) {
        let mut out = [0.0_f32; 1_600];
        self.mixer.render(&mut out);
        self.loudest = out.iter().fold(self.loudest, |most, sample| sample.abs().max(most));
    }

    /// Panics unless everyone was posed and edited, took steps that sounded on time, and stands on
    /// the slope as high as the clips lift the feet.
    pub fn check(&mut self) {
        let (stats, seconds) = (self.engine.stats(), self.engine.time().elapsed().as_f64());
        assert_eq!(stats.animation.evaluated, self.characters.len());
        let each_second = self.footfalls as f64 / seconds / self.characters.len() as f64;
        assert!((1.4..2.3).contains(&each_second), "{each_second} steps a second");
        assert!(self.loudest > 0.01);
        // Only those in the first frame can come unforeseen.
        assert!(stats.audio.late_starts as usize <= self.characters.len() / 10);
        assert_eq!(self.engine.animation().rejections().last(), None);

        let feet = |engine: &Engine, character| {
            let pose = engine.animation().pose(character).expect("it is live");
            assert_eq!(pose.rejections().last(), None);
            let height = pose.placement().translation[1];
            self.legs.map(|leg| (pose.world_position(leg.end()).expect("it has feet"), height))
        };
        let planted = Vec::from_iter(self.characters.iter().flat_map(|it| feet(&self.engine, *it)));
        self.engine.present(0.0);
        let free = self.characters.iter().flat_map(|it| feet(&self.engine, *it));
        for ((planted, _), (free, height)) in planted.into_iter().zip(free) {
            let miss = (planted[1] - ground(free)[1]) - (free[1] - height);
            assert!(miss.abs() < 1e-3, "a foot is {miss} m out");
        }
    }
}
