//! From a take to a clip. ufbx resolves its layers, pivots and curves into straight keys.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::scene::{Scene, above, allocator, channels, failure, quaternion, vector};
use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::{Curve, CurveClip, Interpolation, Target};
use crate::animation::import::weights;
use crate::animation::limits::{Allowance, Limits};

/// Curves that were keyed by hand get at least so many keys a second, on and between the frames.
const LEAST_RATE: f64 = 96.0;

pub(super) fn clip(
    scene: &Scene<'_>,
    take: &ufbx::AnimStack,
    limits: Limits,
    allowance: &mut Allowance,
) -> Result<CurveClip> {
    let rate = Some(scene.file.settings.frames_per_second).filter(|it| (1.0..=1000.0).contains(it));
    let rate = rate.unwrap_or(30.0);
    let options = ufbx::BakeOpts {
        temp_allocator: allocator(limits),
        result_allocator: allocator(limits),
        resample_rate: rate * (LEAST_RATE / rate).ceil(),
        max_keyframe_segments: 1024,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        ..Default::default()
    };
    allowance.spend(scene.nodes.len())?;
    let baked = ufbx::bake_anim(scene.file, &take.anim, options).map_err(failure)?;
    let span = match take.time_end > take.time_begin {
        true => [take.time_begin, take.time_end],
        false => [baked.key_time_min, baked.key_time_max.max(baked.key_time_min)],
    };
    let mut cutter = Cutter { span, allowance, last_times: Arc::new([]) };

    let mut curves = Vec::new();
    for node in &baked.nodes {
        let Some(joint) = scene.joint(node.typed_id) else { continue };
        let above = above(scene.nodes[joint.index()]);
        let places = node
            .translation_keys
            .iter()
            .map(|key| (key.time, above.transform_point(vector(key.value))));
        let turn = |key: &ufbx::BakedQuat| {
            Quat::from_array(above.rotation) * Quat::from_array(quaternion(key.value))
        };
        let turns = node.rotation_keys.iter().map(|key| (key.time, turn(key).to_array()));
        let sizes = node
            .scale_keys
            .iter()
            .map(|key| (key.time, (vector(key.value) * Vec3::from(above.scale)).to_array()));
        curves.extend(cutter.curve(Target::Translation(joint), places)?);
        curves.extend(cutter.curve(Target::Rotation(joint), turns)?);
        curves.extend(cutter.curve(Target::Scale(joint), sizes)?);
    }

    let percents = baked.elements.iter().filter_map(|element| {
        Some((element.element_id, element.props.iter().find(|prop| prop.name == "DeformPercent")?))
    });
    let percents: HashMap<_, _> = percents.collect();
    for (joint, node) in (0..).map(JointId).zip(&scene.nodes) {
        let (mut parts, mut index) = (Vec::new(), 0);
        for channel in channels(node) {
            let percent = percents.get(&channel.element.element_id);
            let stops = Vec::from_iter(channel.keyframes.iter().map(|key| key.target_weight));
            cutter
                .allowance
                .spend(percent.map_or(1, |it| it.keys.len()).saturating_mul(stops.len().pow(2)))?;
            let keys = percent.map(|percent| with_crossings(&percent.keys, &stops));
            for (keys, shape) in
                keys.iter().flat_map(|keys| (0..stops.len()).map(move |shape| (keys, shape)))
            {
                let keys = keys
                    .iter()
                    .map(|(time, weight)| (*time, [share(&stops, shape, *weight) as f32]));
                parts.extend(
                    cutter.curve(Target::Weights(joint), keys)?.map(|curve| (index + shape, curve)),
                );
            }
            index += stops.len();
        }
        if !parts.is_empty() {
            let parts = Vec::from_iter(parts.iter().map(|(index, curve)| (*index, curve)));
            curves.push(weights::join(
                joint,
                scene.skeleton.joints()[joint.index()].weights(),
                &parts,
                cutter.allowance,
            )?);
        }
    }
    Ok(CurveClip::new(&take.element.name, curves))
}

/// A blend shape's weight at each key, and wherever it passes an in-between or zero.
fn with_crossings(percents: &[ufbx::BakedVec3], stops: &[f64]) -> Vec<(f64, f64)> {
    let mut keys = Vec::<(f64, f64)>::new();
    for (time, weight) in percents.iter().map(|key| (key.time, key.value.x / 100.0)) {
        if let Some(&(then, was)) = keys.last().filter(|_| stops.len() > 1) {
            let shares =
                stops.iter().chain(&[0.0]).map(|stop| ((stop - was) / (weight - was), *stop));
            let mut shares =
                Vec::from_iter(shares.filter(|(share, _)| (1e-4..1.0 - 1e-4).contains(share)));
            shares.sort_by(|a, b| a.0.total_cmp(&b.0));
            keys.extend(
                shares.into_iter().map(|(share, stop)| (then + (time - then) * share, stop)),
            );
        }
        keys.push((time, weight));
    }
    keys
}

/// How much of one in-between shows at a weight. Each is whole at its own stop, and the mesh itself
/// at zero. Past the last two, the line through them goes on.
fn share(stops: &[f64], shape: usize, weight: f64) -> f64 {
    let zero = stops.partition_point(|stop| *stop < 0.0);
    let stop = |at: usize| if at == zero { 0.0 } else { stops[at - usize::from(at > zero)] };
    let upper = (1..stops.len()).find(|at| stop(*at) >= weight).unwrap_or(stops.len());
    let along = (weight - stop(upper - 1)) / (stop(upper) - stop(upper - 1));
    let along = if along.is_finite() { along } else { 0.0 };
    match shape + usize::from(shape >= zero) {
        at if at == upper => along,
        at if at + 1 == upper => 1.0 - along,
        _ => 0.0,
    }
}

/// Makes curves of the keys within a take, counted from its start.
struct Cutter<'a> {
    span: [f64; 2],
    allowance: &'a mut Allowance,
    /// Most curves have the same times, and share them.
    last_times: Arc<[f32]>,
}

impl Cutter<'_> {
    fn curve<const N: usize>(
        &mut self,
        target: Target,
        keys: impl ExactSizeIterator<Item = (f64, [f32; N])>,
    ) -> Result<Option<Curve>> {
        if keys.len() == 0 {
            return Ok(None);
        }
        self.allowance.spend((keys.len() + 2) * N)?;
        let (times, values): (Vec<_>, Vec<_>) =
            keys.map(|(time, value)| ((time - self.span[0]) as f32, value)).unzip();
        let whole =
            Curve::new(target.clone(), Interpolation::Linear, &*times, values.as_flattened())?;
        let length = (self.span[1] - self.span[0]) as f32;
        let end = |time| {
            let mut value = [0.0; N];
            whole.sample(time, &mut value);
            (time, value)
        };
        let moves = values.iter().any(|value| *value != values[0]);
        let inner = times
            .into_iter()
            .zip(values)
            .filter(|(time, _)| moves && *time > 1e-5 && *time < length - 1e-5);
        let (times, values): (Vec<_>, Vec<_>) =
            [end(0.0)].into_iter().chain(inner).chain([end(length)]).unzip();
        if *self.last_times != *times {
            self.last_times = times.into();
        }
        Curve::new(target, Interpolation::Linear, self.last_times.clone(), values.as_flattened())
            .map(Some)
    }
}
