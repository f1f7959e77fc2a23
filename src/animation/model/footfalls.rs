//! Finds when feet land, from the clip alone.

use glam::{Vec3, Vec3Swizzles};

use super::{ClipId, Model};
use crate::Result;
use crate::animation::curve::{Marker, insert_marker};
use crate::animation::{JointId, MarkerId};

const SAMPLES_PER_SECOND: f32 = 240.0;
/// A foot that never rises by this share of the model's height is standing, not stepping.
const LEAST_LIFT: f32 = 0.012;
/// A swing of no more samples, 30 ms, is a flick of the foot as it leaves or meets the ground.
const FLICK: usize = (0.03 * SAMPLES_PER_SECOND) as usize;
/// The ground is found for so many samples at a time.
const BLOCK: usize = 8;

impl Model {
    /// Marks each landing of each foot in a clip, in place of any markers of that name.
    ///
    /// `feet` are ankles, hooves or paws; the toes below them count too. The markers carry their
    /// foot and are [synced](Marker::synced), so a blend of such clips takes one step for each
    /// footfall. The clip may walk on the spot or travel. One that only stands gets none.
    ///
    /// # Errors
    /// If the clip or a foot is not of this model.
    pub fn find_footfalls(
        &mut self,
        clip: ClipId,
        name: &str,
        feet: &[JointId],
    ) -> Result<MarkerId> {
        let (index, id) = (self.index(clip)?, MarkerId::named(name));
        self.check_joints(feet.iter().copied())?;
        let (clip, skeleton) = (&self.clips()[index], self.skeleton());
        let seconds = clip.duration.as_f32();
        let count = ((seconds * SAMPLES_PER_SECOND).round() as usize).clamp(1, 1 << 18);
        let times: Vec<_> = (0..=count).map(|step| seconds * step as f32 / count as f32).collect();

        // An ankle and the first few joints below it are enough to tell heel from toe.
        let parts = |foot: &JointId| skeleton.subtree(*foot).iter().take(4);
        let mut paths: Vec<Vec<Vec<Vec3>>> =
            feet.iter().map(|foot| parts(foot).map(|_| Vec::new()).collect()).collect();
        clip.packed.each_pose(skeleton, &times, |pose| {
            for (joint, path) in feet.iter().flat_map(parts).zip(paths.iter_mut().flatten()) {
                path.push(pose.origin(*joint));
            }
        });

        // Only the feet's own tree counts, since a file may hold cameras far above it.
        let top =
            |foot: &JointId| std::iter::successors(Some(*foot), |at| skeleton.parent(*at)).last();
        let body = feet.iter().filter_map(top).flat_map(|top| skeleton.subtree(top));
        let heights = body.map(|at| skeleton.rest_matrix(*at).translation.y);
        let (low, high) = heights.fold((f32::MAX, f32::MIN), |(l, h), y| (l.min(y), h.max(y)));
        let mut markers = clip.markers.clone();
        markers.retain(|marker| marker.id != id);
        for (&foot, paths) in feet.iter().zip(&paths) {
            for step in landings(paths, (high - low).max(1e-3) * LEAST_LIFT) {
                let marker = Marker::new(name, times[step]).with_joint(foot).synced();
                insert_marker(&mut markers, marker, clip.duration)?;
            }
        }
        self.clip_mut(index).set_markers(markers);
        Ok(id)
    }
}

/// The height of the ground under each block of a path's samples. If it `travels`, the ground may
/// rise and fall: on stairs, or where a capture stage was not level.
fn floor(path: &[Vec3], travels: bool) -> Vec<f32> {
    let lows: Vec<_> = path
        .chunks(BLOCK)
        .map(|block| block.iter().fold(f32::MAX, |low, it| low.min(it.y)))
        .collect();
    if !travels {
        return vec![lows.iter().copied().fold(f32::MAX, f32::min); lows.len()];
    }
    // The highest that a level plank, longer than any swing, can be pushed up under the path.
    let length = lows.len().min((1.3 * SAMPLES_PER_SECOND) as usize / BLOCK);
    let planks: Vec<_> =
        lows.windows(length).map(|it| it.iter().copied().fold(f32::MAX, f32::min)).collect();
    let over = |at: usize| &planks[(at + 1).saturating_sub(length)..planks.len().min(at + 1)];
    (0..lows.len()).map(|at| over(at).iter().copied().fold(f32::MIN, f32::max)).collect()
}

/// The samples at which a foot lands, given the paths of its ankle and toes.
///
/// Height alone is not enough, since a walking foot skims the ground before it lands. So a foot has
/// landed when, after a swing, a part of it is low, has stopped falling, and moves with the ground.
fn landings(paths: &[Vec<Vec3>], least_lift: f32) -> Vec<usize> {
    let count = paths[0].len() - 1;
    let travels = paths[0]
        .iter()
        .any(|point| (*point - paths[0][0]).xz().length() > least_lift / LEAST_LIFT * 1.5);
    let floors: Vec<_> = paths.iter().map(|path| floor(path, travels)).collect();
    let height = |part: usize, step: usize| paths[part][step].y - floors[part][step / BLOCK];
    let velocity = |part: usize, step: usize| paths[part][step + 1] - paths[part][step];
    let lift = (0..count).map(|step| height(0, step)).fold(0.0, f32::max);
    if lift < least_lift {
        return Vec::new();
    }

    // The ground moves as the foot mostly does while it is down.
    let lowest =
        |step| (0..paths.len()).min_by(|a, b| height(*a, step).total_cmp(&height(*b, step)));
    let mut down: Vec<_> = (0..count).filter_map(|step| Some((lowest(step)?, step))).collect();
    down.sort_by(|a, b| height(a.0, a.1).total_cmp(&height(b.0, b.1)));
    down.truncate(count.div_ceil(6));
    let median = |axis: usize| {
        let mut speeds: Vec<_> = down.iter().map(|(part, at)| velocity(*part, *at)[axis]).collect();
        speeds.sort_by(f32::total_cmp);
        speeds[speeds.len() / 2]
    };
    let ground = Vec3::new(median(0), 0.0, median(2));
    let slip = |part: usize, step: usize| (velocity(part, step) - ground).xz().length();
    let fastest = (0..count).map(|step| (velocity(0, step) - ground).length()).fold(0.0, f32::max);
    let steepest = (0..count).map(|step| -velocity(0, step).y).fold(0.0, f32::max);

    let planted = |step: usize| {
        (0..paths.len()).any(|part| {
            height(part, step) < 0.2 * lift
                && slip(part, step) < 0.25 * fastest
                && -velocity(part, step).y < 0.6 * steepest
        })
    };
    let swinging = |step: usize| {
        !planted(step) && (height(0, step) > 0.6 * lift || slip(0, step) > 0.7 * fastest)
    };

    // A clip that ends as it began is a loop, and a swing at its end lands at its start.
    let gap = paths[0][count] - paths[0][0];
    let loops = gap.y.abs() < 0.35 * lift;
    let (mut found, mut swung) = (Vec::new(), 0);
    for pass in usize::from(!loops)..2 {
        for step in 0..count {
            if swinging(step) {
                swung += 1;
            } else if planted(step) {
                found.extend((pass == 1 && swung > FLICK).then_some(step));
                swung = 0;
            }
        }
    }

    // Brushing the ground in mid-swing is no step: a real stance goes lower and lasts longer.
    let stance = |start: usize| {
        let steps = (start..if loops { start + count } else { count }).map(|step| step % count);
        let steps = steps.scan(0, |swung, step| {
            *swung = if planted(step) { 0 } else { *swung + usize::from(swinging(step)) };
            (*swung <= FLICK).then_some(step)
        });
        steps.filter(|step| planted(*step))
    };
    let depth = |step| lowest(step).map_or(0.0, |part| height(part, step));
    let longest = found.iter().map(|start| stance(*start).count()).max().unwrap_or(0);
    let shortest = (longest / 2).min((0.06 * SAMPLES_PER_SECOND) as usize);
    found.retain(|start| {
        stance(*start).count() >= shortest && stance(*start).any(|step| depth(step) < 0.1 * lift)
    });
    // A foot slows a moment before it touches.
    let touches = |step: &usize| depth(*step) < 0.05 * lift || depth(step + 1) >= depth(*step);
    let latest = |start: usize| (start + (0.025 * SAMPLES_PER_SECOND) as usize).min(count - 1);
    found.into_iter().map(|at| (at..latest(at)).find(touches).unwrap_or(latest(at))).collect()
}
