//! Keeps what is planted from sliding.
//!
//! On other proportions a foot or a hand wants to be some way from where the source's is, and that
//! offset changes as the body moves. It is held while the source's is planted, and catches up in
//! the air.

use glam::{DVec3, Vec3};

/// One frame of one foot or hand.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    /// The offset that the body's angles alone would give.
    pub natural: Vec3,
    /// The change of offset since the last frame that would keep the contact still.
    pub step: Vec3,
    /// Over about how many seconds it may give way. It is 0 in the air.
    pub patience: f32,
}

/// The offsets that best meet the wishes, by least squares. Those of a loop end as they start.
pub(super) fn offsets(times: &[f32], wishes: &[Wish], loops: bool) -> Vec<Vec3> {
    let spans = times.len() - 1;
    // A loop is solved between two copies of itself.
    let laps = if loops && spans > 0 { 3 } else { 1 };
    let frame = |at: usize| if at == 0 { 0 } else { (at - 1) % spans + 1 };
    let count = spans * laps + 1;
    let tie = |at: usize| match at {
        at if at == 0 || at == count => (0.0, DVec3::ZERO),
        at => {
            let (wish, seconds) = (wishes[frame(at)], times[frame(at)] - times[frame(at) - 1]);
            (f64::from(wish.patience / seconds.max(1e-3)).powi(2), wish.step.as_dvec3())
        }
    };
    // Each offset is tied only to its neighbours, so one sweep each way solves them all.
    let mut rows = vec![(0.0, DVec3::ZERO); count];
    for at in 0..count {
        let ((before, step_in), (after, step_out)) = (tie(at), tie(at + 1));
        let (share, known) = rows[at.saturating_sub(1)];
        let pivot = 1.0 + before * (1.0 - share) + after;
        let pull = wishes[frame(at)].natural.as_dvec3() + (step_in + known) * before;
        rows[at] = (after / pivot, (pull - step_out * after) / pivot);
    }
    for at in (0..count - 1).rev() {
        let next = rows[at + 1].1;
        let (share, known) = &mut rows[at];
        *known += next * *share;
    }
    let lap = &rows[spans * (laps / 2)..][..=spans];
    let gap = if laps > 1 { lap[spans].1 - lap[0].1 } else { DVec3::ZERO };
    let closed = |(at, row): (usize, &(f64, DVec3))| row.1 - gap * at as f64 / spans.max(1) as f64;
    lap.iter().enumerate().map(closed).map(DVec3::as_vec3).collect()
}
