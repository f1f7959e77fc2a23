//! When a clip's feet are on the ground, where they will next land, and how fast the ground goes by.

use glam::{Quat, Vec3, Vec3Swizzles};

use super::geometry::nearness;
use super::{Clip, ClipId, Model};
use crate::Result;
use crate::animation::JointId;
use crate::animation::pose::Skeleton;

const SAMPLES_PER_SECOND: f32 = 120.0;
const MOST_SAMPLES: usize = 512;
/// As shares of the skeleton's size: how high a foot that is down may be, and how fast it may slip
/// each second even if the ground stands still.
const LOW: f32 = 0.02;
const SLOW: f32 = 0.15;

/// One foot at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contact {
    /// How surely it is on the ground, from 0 to 1.
    pub down: f32,
    /// How far it has to go over the ground before it next is.
    pub ahead: Vec3,
}

impl Contact {
    /// In a blend, that takes nearly all of the clips to agree.
    pub fn is_down(self) -> bool {
        self.down > 0.8
    }
}

/// A clip's contacts: for each foot, at even steps from its start to its end.
#[derive(Debug)]
pub(crate) struct Contacts {
    feet: Vec<Vec<Contact>>,
    step: f32,
}

impl Skeleton {
    /// The ball of a foot: the first joint below its ankle, if there is one.
    pub(crate) fn toe_of(&self, ankle: JointId) -> JointId {
        self.subtree(ankle).get(1).copied().unwrap_or(ankle)
    }
}

/// Where a foot's toe is at each step, and how far the foot is above its height at rest.
struct Paths {
    feet: Vec<Vec<(Vec3, f32)>>,
    times: Vec<f32>,
    step: f32,
}

impl Paths {
    fn of(clip: &Clip, skeleton: &Skeleton, ankles: &[JointId]) -> Self {
        let seconds = clip.duration.as_f32();
        let count = ((seconds * SAMPLES_PER_SECOND).round() as usize).clamp(1, MOST_SAMPLES);
        let step = (seconds / count as f32).max(1e-6);
        let times = Vec::from_iter((0..=count).map(|at| at as f32 * step));
        let mut feet = vec![Vec::new(); ankles.len()];
        clip.packed.each_pose(skeleton, &times, |pose| {
            let lift = |joint| pose.origin(joint).y - skeleton.rest_matrix(joint).translation.y;
            for (path, &ankle) in feet.iter_mut().zip(ankles) {
                let toe = skeleton.toe_of(ankle);
                path.push((pose.origin(toe), lift(toe).min(lift(ankle))));
            }
        });
        Self { feet, times, step }
    }

    /// How fast a body on such feet travels: against the way that they mostly go while they are down.
    fn velocity(&self, size: f32) -> Vec3 {
        let pairs = || self.feet.iter().flat_map(|path| path.windows(2));
        let lowest = pairs().map(|pair| pair[0].1).fold(f32::MAX, f32::min);
        let down = pairs().filter(|pair| pair[0].1 <= lowest + 0.5 * LOW * size);
        let moves = Vec::from_iter(down.map(|pair| pair[0].0 - pair[1].0));
        let median = |axis: usize| {
            let mut along = Vec::from_iter(moves.iter().map(|it| it[axis]));
            along.sort_by(f32::total_cmp);
            along.get(along.len() / 2).copied().unwrap_or(0.0)
        };
        Vec3::new(median(0), 0.0, median(2)) / self.step
    }
}

impl Contacts {
    pub fn find(clip: &Clip, skeleton: &Skeleton, ankles: &[JointId]) -> Self {
        let (paths, size) = (Paths::of(clip, skeleton, ankles), skeleton.size());
        let (on_the_spot, last) = (paths.velocity(size), paths.times.len() - 1);
        // Where the body has got to, and how it has turned.
        let body = |at: usize| match &clip.root {
            Some(root) => {
                let travel = root.at(paths.times[at].into()).to_transform();
                (Vec3::from(travel.translation), Quat::from_array(travel.rotation))
            }
            None => (on_the_spot * paths.times[at], Quat::IDENTITY),
        };
        let foot = |path: &Vec<(Vec3, f32)>| {
            let toe = |at: usize| body(at).0 + body(at).1 * path[at].0;
            let down = |at: usize| {
                let (from, to) = (at.saturating_sub(1), last.min(at + 1));
                let speed = |moved: Vec3| moved.xz().length() / ((to - from) as f32 * paths.step);
                let slow = (SLOW * size).max(0.35 * speed(body(to).0 - body(from).0));
                nearness(path[at].1, 0.75 * LOW * size, 1.75 * LOW * size).min(nearness(
                    speed(toe(to) - toe(from)),
                    0.5 * slow,
                    1.5 * slow,
                ))
            };
            let first =
                (0..=last).find(|at| Contact { down: down(*at), ahead: Vec3::ZERO }.is_down());
            // A swing at the end lands at the start of the next lap.
            let mut landing = first.map(|first| body(last).0 + body(last).1 * toe(first));
            let mut contacts = vec![Contact::default(); last + 1];
            for (at, contact) in contacts.iter_mut().enumerate().rev() {
                contact.down = down(at);
                landing = if contact.is_down() { Some(toe(at)) } else { landing };
                let ahead = landing.map_or(Vec3::ZERO, |landing| landing - toe(at));
                contact.ahead = body(at).1.conjugate() * ahead.with_y(0.0);
            }
            contacts
        };
        Self { feet: paths.feet.iter().map(foot).collect(), step: paths.step }
    }

    pub fn at(&self, foot: usize, seconds: f32) -> Contact {
        let (all, steps) = (&self.feet[foot], seconds / self.step);
        let first = (steps as usize).min(all.len() - 2);
        let (a, b, along) = (all[first], all[first + 1], (steps - first as f32).clamp(0.0, 1.0));
        Contact { down: a.down + (b.down - a.down) * along, ahead: a.ahead.lerp(b.ahead, along) }
    }
}

impl Model {
    /// How fast a clip that walks on the spot would travel, by its ankles and their toes.
    pub(crate) fn velocity_on_the_spot(&self, clip: ClipId, ankles: &[JointId]) -> Result<Vec3> {
        let (clip, skeleton) = (&self.clips()[self.index(clip)?], self.skeleton());
        Ok(Paths::of(clip, skeleton, ankles).velocity(skeleton.size()))
    }
}
