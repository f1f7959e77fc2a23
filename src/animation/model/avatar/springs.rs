//! Hair and cloth that swing, as `VRMC_springBone` defines them.
//!
//! Its rule is for one frame, and so moves otherwise at each frame rate. Here it is taken as the rule
//! for a sixtieth of a second, and other steps are scaled to agree.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Mat4, Vec3};

use super::data::{Avatar, Spring};
use crate::animation::model::Model;
use crate::animation::model::geometry::swing;
use crate::animation::pose::Pose;

const STEPS_PER_SECOND: f32 = 60.0;
/// In sixtieths of a second. A longer frame moves the springs no further.
const LONGEST_FRAME: f32 = 10.0;
const LONGEST_STEP: f32 = 2.5;

/// One character's spring bones, for a model from a VRM file. Any other has none.
///
/// It is all of their state: to roll back or save them, clone it.
#[derive(Clone, Debug)]
pub struct Springs {
    avatar: Arc<Avatar>,
    tails: Vec<Option<Tail>>,
}

/// The end of a bone, in the world or else in its centre's space.
#[derive(Clone, Copy, Debug)]
struct Tail {
    place: Vec3,
    /// Over a sixtieth of a second.
    velocity: Vec3,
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

    /// Lets `seconds` of the character's time pass, and turns the pose's joints. Call it last, after
    /// [`Pose::set_placement`], so that they feel the character move. It does not allocate.
    ///
    /// With no time, as in a pause, they hold their shape.
    pub fn update(&mut self, pose: &mut Pose, seconds: f32) {
        let sixtieths =
            if seconds > 0.0 { (seconds * STEPS_PER_SECOND).min(LONGEST_FRAME) } else { 0.0 };
        let steps = (sixtieths / LONGEST_STEP).ceil().max(1.0);
        let world = pose.placement().to_affine();
        for _ in 0..steps as u32 {
            for (spring, tail) in self.avatar.springs.iter().zip(&mut self.tails) {
                *tail = step(&self.avatar, spring, *tail, pose, &world, sixtieths / steps);
            }
        }
    }
}

/// Moves one joint through a step of so many sixtieths. `None` starts it again from rest.
fn step(
    avatar: &Avatar,
    spring: &Spring,
    tail: Option<Tail>,
    pose: &mut Pose,
    world: &Affine3A,
    length: f32,
) -> Option<Tail> {
    let rest = pose.skeleton().joints().get(spring.joint.index())?.rest;
    let unswung = pose.parent_matrix(spring.joint) * rest.to_affine();
    let centre = spring.centre.and_then(|at| Some(*world * pose.affine(at)?)).unwrap_or_default();
    let (to_centre, size) = (centre.inverse(), world.y_axis.length());
    let head = world.transform_point3(unswung.translation.into());
    let bone = (*world * unswung).transform_vector3(spring.tail);
    let at_rest = Tail { place: to_centre.transform_point3(head + bone), velocity: Vec3::ZERO };
    let mut tail = tail.unwrap_or(at_rest);

    if length > 1e-4 {
        let on_bone = |place: Vec3| {
            head + (place - head).try_normalize().map_or(bone, |it| it * bone.length())
        };
        let coasted = tail.place + tail.velocity * (1.0 - spring.drag * length).max(0.0) * length;
        let force = (bone.normalize_or_zero() * spring.stiffness + spring.gravity) * size;
        let mut place =
            on_bone(centre.transform_point3(coasted) + force * length * length / STEPS_PER_SECOND);
        let free = to_centre.transform_point3(place);
        for collider in spring.colliders.iter().filter_map(|at| avatar.colliders.get(*at as usize))
        {
            let Some(matrix) = pose.affine(collider.joint) else { continue };
            let [a, b] =
                collider.ends.map(|end| world.transform_point3(matrix.transform_point3(end)));
            let along = (place - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
            let (nearest, radius) =
                (a.lerp(b, along.clamp(0.0, 1.0)), (collider.radius + spring.radius) * size);
            if place.distance(nearest) < radius {
                place = on_bone(nearest + (place - nearest).normalize_or_zero() * radius);
            }
        }
        let place = to_centre.transform_point3(place);
        // A push out of a collider takes no time, so a short step must not make it a harder kick.
        tail = Tail {
            place,
            velocity: (free - tail.place) / length + (place - free) / length.max(1.0),
        };
    }
    let toward =
        (world.inverse() * centre).transform_point3(tail.place) - Vec3::from(unswung.translation);
    let turn = Mat3A::from_quat(swing(unswung.transform_vector3(spring.tail), toward));
    let swung = Affine3A { matrix3: turn * unswung.matrix3, ..unswung };
    pose.set_matrix(spring.joint, Mat4::from(swung).to_cols_array());
    Some(tail).filter(|tail| tail.place.is_finite() && tail.velocity.is_finite())
}
