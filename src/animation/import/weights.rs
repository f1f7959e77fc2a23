//! Joins curves of single morph weights into one curve of all a node's weights.

use crate::Result;
use crate::animation::JointId;
use crate::animation::curve::{Curve, Interpolation, Span, Target};
use crate::animation::limits::Allowance;

/// How many straight pieces stand for a cubic one. They stray by under a thousandth.
const PIECES: usize = 32;

/// Each of `parts` sets the weights from an index on, the later over the earlier. The weights that
/// none sets stay at `rest`.
pub(super) fn join(
    joint: JointId,
    rest: &[f32],
    parts: &[(usize, &Curve)],
    allowance: &mut Allowance,
) -> Result<Curve> {
    // A moment is a time, and whether it is just before a jump at that time.
    let mut moments = Vec::new();
    for (_, curve) in parts {
        let pieces = if curve.interpolation == Interpolation::Cubic { PIECES } else { 1 };
        allowance.spend(curve.times.len().saturating_mul(pieces))?;
        moments.push((curve.times[0], false));
        for &[from, to] in curve.times.array_windows() {
            let inner =
                (1..pieces).map(|piece| from + (to - from) * (piece as f32 / pieces as f32));
            moments.extend(inner.chain([to]).map(|time| (time, false)));
            if curve.interpolation == Interpolation::Step || from == to {
                moments.push((to, true));
            }
        }
    }
    moments.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)).then(b.1.cmp(&a.1)));
    moments.dedup();
    allowance.spend(moments.len().saturating_mul(rest.len().max(parts.len())))?;
    let mut values = rest.repeat(moments.len());
    for (&(time, before), row) in moments.iter().zip(values.chunks_mut(rest.len().max(1))) {
        for (start, curve) in parts {
            let reached = curve.times.partition_point(|key| *key < time || !before && *key == time);
            let mut span = Span::after(&curve.times, reached, time);
            if curve.interpolation == Interpolation::Step {
                span.along = 0.0;
            }
            curve.write(span, row.get_mut(*start..).unwrap_or_default());
        }
    }
    let times: Vec<_> = moments.iter().map(|(time, _)| *time).collect();
    Curve::new(Target::Weights(joint), Interpolation::Linear, times, &values)
}
