//! Hair and cloth that swing: as `VRMC_springBone` defines them, or as damped oscillators.
//!
//! VRM's rule is for one frame, and so moves otherwise at each frame rate. Here it is taken as the rule
//! for a sixtieth of a second, and other steps are scaled to agree.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3};

use super::data::{Avatar, Spring};
use crate::Seconds;
use crate::animation::model::Model;
use crate::animation::model::geometry::swing;
use crate::animation::pose::Pose;

const STEPS_PER_SECOND: f32 = 60.0;
/// In sixtieths of a second. A longer frame moves the springs no further.
const LONGEST_FRAME: f32 = 10.0;
const LONGEST_STEP: f32 = 2.5;
/// In metres a second: the most that a bone's pull adds to its tail in a step. More is a cut.
const HARDEST_TUG: f32 = 10.0;

/// One character's spring bones, for a model from a VRM file. Any other has none.
///
/// It is all of their state: to roll back or save them, clone it. A controller with `avatar = true`
/// runs the same springs by itself, and saves them with the character.
#[derive(Clone, Debug)]
pub struct Springs {
    avatar: Arc<Avatar>,
    tails: Vec<Option<Tail>>,
}

/// The end of a bone, in the world or else in its centre's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tail {
    pub place: Vec3,
    /// Over a sixtieth of a second.
    pub velocity: Vec3,
    /// Where the bone's two ends would have been with no spring.
    pub unswung: [Vec3; 2],
}

impl Springs {
    /// Springs at rest.
    pub fn new(model: &Model) -> Self {
        let avatar = model.extras().avatar.clone();
        Self { tails: vec![None; avatar.springs.len()], avatar }
    }

    /// The joints that swing.
    pub fn joints(&self) -> impl Iterator<Item = crate::animation::JointId> {
        self.avatar.springs.iter().map(|spring| spring.joint)
    }

    /// Puts them back at rest. Call it after a teleport, or they whip round.
    pub fn reset(&mut self) {
        self.tails.fill(None);
    }

    /// Lets `dt` of the character's time pass, and turns the pose's joints. Call it last, after
    /// [`Pose::set_placement`], so that they feel the character move. It does not allocate.
    ///
    /// With no time, as in a pause, they hold their shape.
    pub fn update(&mut self, pose: &mut Pose, dt: impl Into<Seconds>) {
        self.avatar.swing(&mut self.tails, pose, dt.into().as_f32(), 1.0);
    }
}

impl Avatar {
    /// Moves each spring's tail on, and turns its joint `weight` of the way there.
    pub fn swing(&self, tails: &mut [Option<Tail>], pose: &mut Pose, seconds: f32, weight: f32) {
        let sixtieths = if seconds > 0.0 { seconds.min(60.0) * STEPS_PER_SECOND } else { 0.0 };
        let frame = sixtieths.min(LONGEST_FRAME);
        let steps = (frame / LONGEST_STEP).ceil().max(1.0);
        let world = pose.placement().to_affine();
        for left in (0..steps as u32).rev() {
            for (spring, tail) in self.springs.iter().zip(&mut *tails) {
                let length = match spring.oscillator {
                    None => frame / steps,
                    Some(_) if left == 0 => sixtieths,
                    Some(_) => continue,
                };
                *tail = self.step(spring, *tail, pose, &world, length, weight);
            }
        }
    }

    /// Moves the tails that are in the world along with their character.
    pub fn carry(&self, tails: &mut [Option<Tail>], by: &Affine3A) {
        let tails = self.springs.iter().zip(tails).filter(|(spring, _)| spring.centre.is_none());
        for tail in tails.filter_map(|(_, tail)| tail.as_mut()) {
            tail.place = by.transform_point3(tail.place);
            tail.velocity = by.transform_vector3(tail.velocity);
            tail.unswung = tail.unswung.map(|end| by.transform_point3(end));
        }
    }

    /// Moves one joint through a step of so many sixtieths. `None` starts it again from rest.
    fn step(
        &self,
        spring: &Spring,
        tail: Option<Tail>,
        pose: &mut Pose,
        world: &Affine3A,
        length: f32,
        weight: f32,
    ) -> Option<Tail> {
        let rest = pose.skeleton().joints().get(spring.joint.index())?.rest;
        let unswung = match spring.oscillator {
            None => pose.parent_matrix(spring.joint) * rest.to_affine(),
            Some(_) => pose.affine(spring.joint)?,
        };
        let centre = spring.centre.and_then(|at| Some(*world * pose.affine(at)?));
        let (centre, size) = (centre.unwrap_or_default(), world.y_axis.length());
        let to_centre = centre.inverse();
        let head = world.transform_point3(unswung.translation.into());
        let bone = (*world * unswung).transform_vector3(spring.tail);
        let ends = [head, head + bone].map(|end| to_centre.transform_point3(end));
        let mut tail = tail.unwrap_or(Tail { place: ends[1], velocity: Vec3::ZERO, unswung: ends });

        let on_bone = |place: Vec3| {
            head + (place - head).try_normalize().map_or(bone, |it| it * bone.length())
        };
        let clear = |free: Vec3| {
            let colliders =
                spring.colliders.iter().filter_map(|at| self.colliders.get(*at as usize));
            colliders.fold(free, |place, collider| {
                let Some(matrix) = pose.affine(collider.joint) else { return place };
                let [a, b] =
                    collider.ends.map(|end| world.transform_point3(matrix.transform_point3(end)));
                let along = (place - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
                let (nearest, radius) =
                    (a.lerp(b, along.clamp(0.0, 1.0)), (collider.radius + spring.radius) * size);
                match place.distance(nearest) < radius {
                    true => on_bone(nearest + (place - nearest).normalize_or_zero() * radius),
                    false => place,
                }
            })
        };
        match spring.oscillator {
            _ if length <= 1e-4 => {}
            None => {
                let coasted =
                    tail.place + tail.velocity * (1.0 - spring.drag * length).max(0.0) * length;
                let force = (bone.normalize_or_zero() * spring.stiffness + spring.gravity) * size;
                let free = on_bone(
                    centre.transform_point3(coasted) + force * length * length / STEPS_PER_SECOND,
                );
                let [free, place] = [free, clear(free)].map(|it| to_centre.transform_point3(it));
                // A push out of a collider takes no time, so a short step must not make it a harder kick.
                let velocity = (free - tail.place) / length + (place - free) / length.max(1.0);
                tail = Tail { place, velocity, unswung: ends };
            }
            Some(oscillator) => {
                let seconds = length / STEPS_PER_SECOND;
                let [of_head, of_rest] =
                    [0, 1].map(|end| (ends[end] - tail.unswung[end]) / seconds);
                let now =
                    [tail.place - tail.unswung[1], tail.velocity * STEPS_PER_SECOND - of_rest];
                let force = spring.gravity - of_rest * oscillator.drag;
                let [offset, velocity] = oscillator.after(now, force, seconds);
                let free = on_bone(ends[1] + offset);
                // Keeping the bone's length can take it a little way back in.
                let place = clear(clear(clear(free)));
                let mut velocity = velocity + of_rest;
                for (way, least) in [(place - head, -HARDEST_TUG), (place - free, 0.0)] {
                    let way = way.normalize_or_zero();
                    velocity += way * (of_head - velocity).dot(way).clamp(least, HARDEST_TUG);
                }
                tail = Tail { place, velocity: velocity / STEPS_PER_SECOND, unswung: ends };
            }
        }
        let toward = (world.inverse() * centre).transform_point3(tail.place)
            - Vec3::from(unswung.translation);
        let turn = swing(unswung.transform_vector3(spring.tail), toward);
        let turn = if weight < 1.0 { Quat::IDENTITY.slerp(turn, weight) } else { turn };
        let swung = Affine3A { matrix3: Mat3A::from_quat(turn) * unswung.matrix3, ..unswung };
        pose.set_matrix(spring.joint, Mat4::from(swung).to_cols_array());
        Some(tail).filter(|tail| tail.place.is_finite() && tail.velocity.is_finite())
    }
}
