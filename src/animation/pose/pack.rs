//! Packs a clip's curves to a stated error.

use std::collections::HashMap;

use glam::{Vec3, Vec4};

use super::local::{LocalPose, ROWS_PER_GROUP};
use super::packed::{Packed, slerp_series};
use super::skeleton::Skeleton;
use super::timeline::Timeline;
use super::tracks::{self, Channel, Column, Series, Tracks};
use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Span, Target};
use crate::animation::limits::Allowance;
use crate::error::error;

/// The error allowed in a morph weight or a custom float.
const FLOAT_ERROR: f32 = 2e-4;
/// The error is measured at points this share of the model's size from each joint.
pub(super) const PROBE: f32 = 1.0 / 60.0;

/// A curve that the skeleton has a place for.
struct Track<'a> {
    curve: &'a Curve,
    /// The error allowed in each number, or for a rotation in the quaternion as a whole.
    tolerance: f32,
    /// For each number that is not a rotation's, its index in a pose.
    numbers: Vec<usize>,
    low: Vec<Vec4>,
    high: Vec<Vec4>,
}

impl Track<'_> {
    fn moves(&self) -> bool {
        let spread = |(low, high): (&Vec4, &Vec4)| (*high - *low).length();
        self.low.iter().zip(&self.high).map(spread).any(|spread| spread > self.tolerance)
    }
}

/// One frame: its time, and whether it holds the values just before a jump at that time.
type Frame = (f32, bool);

/// Packs `clip` so that joints stay within `error` of where its curves put them.
pub(crate) fn pack(
    skeleton: &Skeleton,
    clip: &CurveClip,
    error: f32,
    allowance: &mut Allowance,
) -> Result<Packed> {
    let rest = skeleton.rest();
    allowance.spend(rest.numbers().len())?;
    let mut tracks = find_tracks(skeleton, clip)?;
    share_error(skeleton, &mut tracks, error);
    let frames = choose_frames(&tracks, allowance)?;

    let (mut keys, mut packed) = (KeyWriter::default(), Vec::new());
    for track in &tracks {
        let frames = if track.moves() { &frames } else { &frames[..1] };
        let mut numbers = Vec::new();
        for (part, indices) in track.numbers.chunks(4).enumerate() {
            let values = resample(track, part, frames);
            for (axis, &number) in indices.iter().enumerate() {
                let offsets = values.iter().map(|value| value[axis] - rest.numbers()[number]);
                numbers.push(keys.line(offsets, track.tolerance));
            }
        }
        let whole =
            |channel, joint: JointId, numbers| tracks::Track { channel, index: joint.0, numbers };
        let triple = || std::array::from_fn(|axis| numbers[axis]);
        match track.curve.target {
            Target::Rotation(joint) => {
                let projected = project(resample(track, 0, frames), track.tolerance);
                packed.push(whole(Channel::Rotation, joint, keys.rotation(&projected)));
            }
            Target::Translation(joint) => packed.push(whole(Channel::Translation, joint, triple())),
            Target::Scale(joint) => packed.push(whole(Channel::Scale, joint, triple())),
            _ => packed.extend(track.numbers.iter().zip(&numbers).map(|(number, series)| {
                let mut float = tracks::Track::new(Channel::Float, number - first_float(skeleton));
                float.numbers[0] = *series;
                float
            })),
        }
    }

    let times: Vec<_> = frames.iter().map(|(time, _)| *time).collect();
    let timeline = Timeline::new(if keys.0.is_empty() { &[] } else { &times });
    let tracks = Tracks { timeline, tracks: packed, keys: &keys.0, rank: 0 };
    let mut packed = Packed::from_tracks(tracks, skeleton).ok_or_else(|| {
        error!(InvalidArgument, "clip \"{}\" has keys too large to play", clip.name())
    })?;
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&packed.keys);
    packed.groups.iter().for_each(|group| hasher.update(bytemuck::bytes_of(&group.centre)));
    packed.rank = hasher.finalize();
    Ok(packed)
}

/// Where the floats start among a pose's numbers.
fn first_float(skeleton: &Skeleton) -> usize {
    skeleton.groups() * ROWS_PER_GROUP * 8
}

fn find_tracks<'a>(skeleton: &Skeleton, clip: &'a CurveClip) -> Result<Vec<Track<'a>>> {
    // Of two curves for one target the last wins, as it does in the curve animator.
    let last: HashMap<_, _> = clip.curves().iter().map(Curve::target).zip(0..).collect();
    let float = |index: usize| first_float(skeleton) + index;
    let mut tracks = Vec::new();
    for (curve, _) in clip.curves().iter().zip(0..).filter(|(c, i)| last[c.target()] == *i) {
        let slot = match curve.target.joint() {
            Some(joint) => skeleton.slot(joint).ok_or_else(|| {
                let (name, index) = (clip.name(), joint.index());
                error!(InvalidArgument, "clip \"{name}\" moves node {index}, which does not exist")
            })?,
            None => 0,
        };
        let row = |row| LocalPose::number_index(slot, row);
        let numbers = match &curve.target {
            Target::Rotation(_) => Vec::new(),
            Target::Translation(_) => (0..3).map(row).collect(),
            Target::Scale(_) => (3..6).map(row).collect(),
            Target::Weights(joint) => {
                skeleton.weight_range(*joint).take(curve.width()).map(float).collect()
            }
            Target::Value(name) if curve.width() == 1 => vec![float(skeleton.float(name)?.0)],
            Target::Value(_) | Target::Orientation(_) => continue,
        };
        let (low, high) = (0..curve.width().div_ceil(4)).map(|part| bounds(curve, part)).unzip();
        tracks.push(Track { curve, tolerance: FLOAT_ERROR, numbers, low, high });
    }
    Ok(tracks)
}

fn between(curve: &Curve, key: usize, along: f32) -> Span {
    let to = (key + 1).min(curve.times.len() - 1);
    Span { from: key, to, along, seconds: curve.times[to] - curve.times[key] }
}

fn bounds(curve: &Curve, part: usize) -> (Vec4, Vec4) {
    let cubic = curve.interpolation == Interpolation::Cubic;
    let stops: &[f32] = if cubic { &[0.0, 0.25, 0.5, 0.75] } else { &[0.0] };
    let spans = (0..curve.times.len()).flat_map(|key| stops.iter().map(move |t| (key, *t)));
    let values = spans.map(|(key, along)| curve.part(between(curve, key, along), part));
    values.fold((Vec4::MAX, Vec4::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

/// Gives each track its share of `error`, by how far its joint reaches and how many other moving
/// joints lie on the longest chain through it. Their errors add as independent ones do.
fn share_error(skeleton: &Skeleton, tracks: &mut [Track<'_>], error: f32) {
    let nodes = skeleton.joints();
    let mut length: Vec<_> =
        nodes.iter().map(|n| Vec3::from(n.rest.translation).length()).collect();
    let mut scale: Vec<_> =
        nodes.iter().map(|node| Vec3::from(node.rest.scale).abs().max_element()).collect();
    let mut moves = vec![0.0_f32; nodes.len()];
    for track in tracks.iter() {
        let largest = track.low[0].abs().max(track.high[0].abs());
        match track.curve.target {
            Target::Translation(joint) => length[joint.index()] = largest.length(),
            Target::Scale(joint) => scale[joint.index()] = largest.max_element(),
            Target::Rotation(_) => {}
            _ => continue,
        }
        let joint = track.curve.target.joint().map_or(0, |joint| joint.index());
        moves[joint] += f32::from((track.high[0] - track.low[0]).max_element() > 1e-5);
    }

    let (mut parent_scale, mut above) = (vec![1.0; nodes.len()], moves.clone());
    let links = || {
        let joints = skeleton.parents_first().iter();
        joints.filter_map(|&joint| Some((joint.index(), skeleton.parent(joint)?.index())))
    };
    for (child, parent) in links() {
        parent_scale[child] = parent_scale[parent] * scale[parent];
        above[child] += above[parent];
    }
    let (mut reach, mut chain) = (vec![skeleton.size() * PROBE; nodes.len()], above);
    for (child, parent) in links().rev() {
        reach[parent] = reach[parent].max(reach[child] + length[child] * parent_scale[child]);
        chain[parent] = chain[parent].max(chain[child]);
    }

    for track in tracks {
        let Some(joint) = track.curve.target.joint().map(|joint| joint.index()) else { continue };
        // Few tracks are at their limit at once, so each may have more than an even share.
        let share = 1.5 * error / chain[joint].max(2.0).sqrt();
        let tolerance = match track.curve.target {
            Target::Rotation(_) => share / (2.0 * reach[joint]),
            Target::Translation(_) => share * 0.5 / parent_scale[joint].max(1e-6),
            Target::Scale(_) => share * 0.5 * scale[joint] / reach[joint],
            _ => continue,
        };
        // Below this, the rounding of `f32` itself would be chased.
        let floor = track.low[0].abs().max(track.high[0].abs()).max_element() * 5e-7;
        track.tolerance = tolerance.max(floor);
    }
}

/// Every moving track's key times, with more wherever one bends too far between two.
fn choose_frames(tracks: &[Track<'_>], allowance: &mut Allowance) -> Result<Vec<Frame>> {
    let (mut frames, mut width) = (Vec::<Frame>::new(), 0);
    let mut last_times: &[f32] = &[];
    for track in tracks.iter().filter(|track| track.moves()) {
        let (curve, times) = (track.curve, &*track.curve.times);
        width += curve.width();
        if times != last_times {
            frames.extend(times.iter().map(|time| (*time, false)));
            last_times = times;
        }
        for key in 0..times.len() - 1 {
            if curve.interpolation == Interpolation::Step || times[key] == times[key + 1] {
                frames.push((times[key + 1], true));
            } else if curve.bends_after(key) {
                let before = frames.len();
                split(track, key, 0.0, 1.0, &mut frames);
                allowance.spend(frames.len() - before)?;
            }
        }
    }
    frames.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)).then(b.1.cmp(&a.1)));
    frames.dedup();
    if frames.is_empty() {
        frames.push((0.0, false));
    }
    allowance.spend(frames.len().saturating_mul(width))?;
    Ok(frames)
}

/// Halves part of the span after `key` until the sampler follows the curve through it.
fn split(track: &Track<'_>, key: usize, from: f32, to: f32, frames: &mut Vec<Frame>) {
    let curve = track.curve;
    let strays = |part: usize| {
        let value = |along| curve.part(between(curve, key, along), part);
        let (a, b) = (value(from), value(to));
        [0.25, 0.5, 0.75].into_iter().any(|t| {
            let truth = value(from + (to - from) * t);
            if !matches!(curve.target, Target::Rotation(_)) {
                return (a.lerp(b, t) - truth).abs().max_element() > track.tolerance;
            }
            let gap = 1.0 - a.dot(b).abs();
            let weight = |t| slerp_series(t).iter().rev().fold(0.0, |sum, term| sum * gap + term);
            let played = (a * weight(1.0 - t) + b * weight(t).copysign(a.dot(b))).normalize();
            gap > 0.5 || played.distance(truth).min(played.distance(-truth)) > track.tolerance
        })
    };
    if to - from > 1.0 / 1024.0 && (0..track.low.len()).any(strays) {
        let middle = 0.5 * (from + to);
        frames.push((curve.times[key] + between(curve, key, 0.0).seconds * middle, false));
        split(track, key, from, middle, frames);
        split(track, key, middle, to, frames);
    }
}

fn resample(track: &Track<'_>, part: usize, frames: &[Frame]) -> Vec<Vec4> {
    if !track.moves() {
        return vec![track.low[part].midpoint(track.high[part])];
    }
    let (curve, mut reached) = (track.curve, 0);
    let sample = |&(time, before): &Frame| {
        let passed = |key: &&f32| **key < time || !before && **key == time;
        reached += curve.times[reached..].iter().take_while(passed).count();
        let mut span = Span::after(&curve.times, reached, time);
        if curve.interpolation == Interpolation::Step {
            span.along = 0.0;
        }
        curve.part(span, part)
    };
    frames.iter().map(sample).collect()
}

/// A rotation track as points about a centre.
struct Projected {
    points: Vec<Vec3>,
    centre: Vec3,
    radius: f32,
    bytes: usize,
}

fn project(mut keys: Vec<Vec4>, tolerance: f32) -> Projected {
    let mut last = keys[0];
    for key in &mut keys {
        last = key.normalize_or(Vec4::W) * key.dot(last).signum();
        *key = last;
    }
    // The projection runs off to infinity at w = -1, so a track that spins flips key by key.
    let side = keys.iter().map(|key| key.w).sum::<f32>().signum();
    let spins = keys.iter().any(|key| key.w * side < -0.3);
    let points = keys.iter().map(|key| *key * if spins { key.w.signum() } else { side });
    let points: Vec<_> = points.map(tracks::project).collect();
    let (low, high) =
        points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(*p), high.max(*p)));
    let radius = 0.5 * (high - low).max_element();
    // The quaternion moves up to twice as far as the point.
    let bytes = match (high - low).length() > tolerance {
        true => bytes_for(radius, tolerance * 0.4),
        false => 0,
    };
    Projected { points, centre: low.midpoint(high), radius, bytes }
}

fn largest_key(bytes: usize) -> f32 {
    ((1 << (8 * bytes - 1)) - 1) as f32
}

/// How many bytes hold numbers up to `radius` from a centre to within `tolerance`.
fn bytes_for(radius: f32, tolerance: f32) -> usize {
    (1..3).find(|bytes| 0.5 * radius / largest_key(*bytes) <= tolerance).unwrap_or(3)
}

/// Rounds numbers to keys, and gathers those end to end.
#[derive(Default)]
struct KeyWriter(Vec<u8>);

impl KeyWriter {
    /// Writes values that are within `radius` of `centre`.
    fn write(
        &mut self,
        values: impl Iterator<Item = f32>,
        (centre, radius): (f32, f32),
        bytes: usize,
    ) -> Series {
        if bytes == 0 {
            return Series { centre, ..Series::default() };
        }
        let (largest, column) = (largest_key(bytes), Column::dense(self.0.len(), bytes as u8));
        for value in values {
            let key = f64::from(((value - centre) / radius).clamp(-1.0, 1.0)) * f64::from(largest);
            let end = self.0.len() + bytes;
            self.0.extend_from_slice(&((key + 0.5_f64.copysign(key)) as i32).to_le_bytes());
            self.0.truncate(end);
        }
        Series { centre, step: (radius / largest).into(), column }
    }

    /// Writes one number's differences from rest, unless they are all too small to matter.
    fn line(&mut self, values: impl Iterator<Item = f32> + Clone, tolerance: f32) -> Series {
        let (low, high) =
            values.clone().fold((f32::MAX, f32::MIN), |(l, h), v| (l.min(v), h.max(v)));
        let (centre, radius) = (low.midpoint(high), 0.5 * (high - low));
        match radius <= 0.5 * tolerance {
            true if centre.abs() > 0.25 * tolerance => Series { centre, ..Series::default() },
            true => Series::default(),
            false => self.write(values, (centre, radius), bytes_for(radius, 0.5 * tolerance)),
        }
    }

    fn rotation(&mut self, track: &Projected) -> [Series; 3] {
        [0, 1, 2].map(|axis| {
            let values = track.points.iter().map(|point| point[axis]);
            self.write(values, (track.centre[axis], track.radius), track.bytes)
        })
    }
}
