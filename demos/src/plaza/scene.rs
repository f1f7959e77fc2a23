//! The plaza: a crowd that walks in rings, fixed sources, swaying lanterns, and a listener.

use std::f32::consts::{FRAC_PI_2, TAU};

use foley::animation::{
    CharacterId, Curve, CurveAnimator, CurveClip, Interpolation, JointId, Target, Wrap,
};
use foley::audio::{Cue, Falloff, SourceId};
use foley::transform::NodeId;
use foley::{Easing, Engine, Result, Transform};

use super::cast::{Rig, Sounds};

const CROWD_RADIUS_M: f32 = 55.0;
const SOURCE_RADIUS_M: f32 = 120.0;
const WALK_M_PER_S: f32 = 1.2;
const RUN_M_PER_S: f32 = 3.3;

pub struct Walker {
    pub character: CharacterId,
    pub node: NodeId,
    /// Negative for one who goes round the other way.
    radius: f32,
    angle: f32,
    speed: f32,
    wave_phase: f32,
    waving: f32,
}

pub struct Plaza {
    rig: Rig,
    footstep: Cue,
    random: fastrand::Rng,
    pub walkers: Vec<Walker>,
    pub sources: Vec<SourceId>,
    pub lanterns: Vec<NodeId>,
    pub listener: NodeId,
}

impl Plaza {
    pub fn new(
        engine: &mut Engine,
        rig: Rig,
        sounds: &Sounds,
        sources: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(seed);
        let listener = engine.transforms_mut().add(None, stroll(0.0));
        engine.attach_listener(0, listener);

        let audio = engine.audio_mut();
        audio.reserve(sources + 1_024);
        let source = |index: usize| {
            let sound = &sounds.loops[index % sounds.loops.len()];
            let (radius, angle) = (SOURCE_RADIUS_M * random.f32().sqrt(), TAU * random.f32());
            let cue = Cue::new(sound)
                .looping()
                .skip(sound.duration().as_f32() * random.f32())
                .random_pitch(0.9..=1.1)
                .random_volume(0.05..=0.12)
                .at([radius * angle.cos(), 0.5 + 3.0 * random.f32(), radius * angle.sin()])
                .falloff(Falloff::inverse(1.5, 25.0));
            audio.play(cue)
        };
        let sources = (0..sources).map(source).collect();

        let lanterns = hang_lanterns(engine, &mut random)?;
        let footstep = Cue::variants(&sounds.steps)
            .random_pitch(0.92..=1.08)
            .random_volume(0.5..=0.7)
            .falloff(Falloff::inverse(1.5, 15.0));
        Ok(Self { rig, footstep, random, walkers: Vec::new(), sources, lanterns, listener })
    }

    /// Adds or removes characters.
    pub fn set_crowd(&mut self, engine: &mut Engine, count: usize) {
        for walker in self.walkers.drain(count.min(self.walkers.len())..) {
            engine.despawn(walker.character);
        }
        while self.walkers.len() < count {
            let random = &mut self.random;
            // Everyone mixes the two gaits, and one in five leans well toward the run.
            let pace = if random.u8(..5) == 0 {
                0.75 + 0.2 * random.f32()
            } else {
                0.02 + 0.1 * random.f32()
            };
            let character = engine.spawn(&self.rig.controller, Transform::IDENTITY);
            engine.on_marker(character, self.rig.step, self.footstep.clone());
            let animation = engine.animation_mut();
            animation.set_param(character, self.rig.pace, pace);
            if let Some(legs) = animation.animator(character).map(|animator| animator.base_layer())
            {
                animation.seek(character, legs, random.f32() * 0.6);
            }
            let tempo = 0.9 + 0.2 * random.f32();
            animation.set_time_scale(character, tempo);
            self.walkers.extend(engine.node_of(character).map(|node| Walker {
                character,
                node,
                radius: (4.0 + (CROWD_RADIUS_M - 4.0) * random.f32().sqrt())
                    * if random.bool() { 1.0 } else { -1.0 },
                angle: TAU * random.f32(),
                speed: tempo * (WALK_M_PER_S + (RUN_M_PER_S - WALK_M_PER_S) * pace),
                wave_phase: TAU * random.f32(),
                waving: 0.0,
            }));
        }
    }

    /// Moves everyone on by `dt` seconds. Call it before the engine's update.
    pub fn advance(&mut self, engine: &mut Engine, dt: f32) {
        let now = engine.time().elapsed().as_f64() + f64::from(dt);
        let parts = engine.parts_mut();
        parts.transforms.set_local(self.listener, stroll(now));
        for walker in &mut self.walkers {
            walker.angle = (walker.angle + walker.speed * dt / walker.radius) % TAU;
            let (sin, cos) = walker.angle.sin_cos();
            let place = Transform::at([walker.radius.abs() * sin, 0.0, walker.radius.abs() * cos]);
            let facing = place.with_yaw(walker.angle + FRAC_PI_2.copysign(walker.radius));
            parts.transforms.set_local(walker.node, facing.with_scale([self.rig.scale; 3]));

            // Each waves now and then. The layer is never quite off, so that all three clips are mixed.
            walker.wave_phase = (walker.wave_phase + 0.5 * dt) % TAU;
            let waving = (8.0 * walker.wave_phase.sin() - 6.5).clamp(0.02, 1.0);
            if std::mem::replace(&mut walker.waving, waving) != waving {
                parts.animation.set_layer_weight(walker.character, self.rig.wave, waving);
            }
        }
    }
}

/// Where the listener is: on a wide loop through the crowd, facing the way it goes.
fn stroll(seconds: f64) -> Transform {
    let angle = (seconds * 0.05 % std::f64::consts::TAU) as f32;
    Transform::at([24.0 * angle.sin(), 1.7, 24.0 * angle.cos()]).with_yaw(angle - FRAC_PI_2)
}

/// Lanterns that swing from their hooks, played by the curve animator.
fn hang_lanterns(engine: &mut Engine, random: &mut fastrand::Rng) -> Result<Vec<NodeId>> {
    let tilt = |radians: f32| [0.0, 0.0, (radians / 2.0).sin(), (radians / 2.0).cos()];
    let swing = Curve::new(
        Target::Rotation(JointId::from_index(0)),
        Interpolation::Linear,
        [0.0, 1.3],
        [tilt(-0.25), tilt(0.25)].as_flattened(),
    )?;
    let clip = CurveClip::new("swing", [swing]);
    let hang = |index: usize| {
        let (angle, radius) = (index as f32 * TAU / 48.0, [21.0, 27.0][index % 2]);
        let hook = engine
            .transforms_mut()
            .add(None, Transform::at([radius * angle.sin(), 3.6, radius * angle.cos()]));
        let mut curves =
            CurveAnimator::new(&clip).with_wrap(Wrap::PingPong).with_easing(Easing::InOut);
        curves.seek(1.3 * random.f32());
        engine.attach_curves(hook, curves);
        engine.transforms_mut().add(hook, Transform::at([0.0, -0.6, 0.0]))
    };
    Ok((0..48).map(hang).collect())
}
