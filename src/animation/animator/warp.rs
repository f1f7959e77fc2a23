//! Bends root motion toward a goal.
//!
//! Think of the path that the clip would take if it were laid to end on the goal. The character's
//! gap from that path shrinks with what is left of the range. That needs no memory, so the goal may
//! move, and the result is the same however time is cut.

use glam::DVec3;

use super::program::Op;
use super::state::State;
use crate::animation::controller::{Controller, WarpPlan};
use crate::animation::model::Travel;
use crate::animation::model::geometry::wrapped;

impl State {
    /// `travel`, and then that from the clock to `until`, if a warp is under way.
    #[inline(never)]
    pub fn warped(&self, controller: &Controller, travel: Travel, until: i64) -> Option<Travel> {
        let (acts, mut found) = (self.acts(), None);
        if acts.ranges.is_empty() {
            return None;
        }
        // That of the top layer, and there of the heaviest clip.
        let mut best = (0, 0.0);
        self.emit(controller, |op| {
            let Op::Clip(clip) = op else { return };
            if clip.age > 0
                || clip.part.clip.ranges.is_empty()
                || (clip.layer, clip.in_entry) < best
            {
                return;
            }
            let (lap, middle) = clip.time_at(self.clock + (until - self.clock) / 2);
            let times = [self.clock, until].map(|clock| {
                let (own_lap, seconds) = clip.time_at(clock);
                seconds + (own_lap - lap) * clip.part.clip.duration.as_f64()
            });
            let (layer, entry) = (self.layers[clip.layer].key, clip.entry.serial);
            let is_on = |warp: &&WarpPlan| {
                warp.clip == clip.part.index
                    && (warp.from..=warp.to).contains(&middle)
                    && acts.goals[warp.goal].shown.on
                    && acts
                        .ranges
                        .iter()
                        .any(|it| (it.layer, it.entry, it.marker) == (layer, entry, warp.range))
            };
            if let Some(warp) =
                controller.graph.warps.iter().find(is_on).filter(|_| times[0] < times[1])
            {
                (found, best) = (Some((warp, times)), (clip.layer, clip.in_entry));
            }
        });
        let (warp, times) = found?;
        Some(bend(warp, acts.goals[warp.goal].local, travel, times)).filter(|it| it.is_finite())
    }
}

fn bend(warp: &WarpPlan, mut goal: Travel, travel: Travel, times: [f64; 2]) -> Travel {
    let from_end = times.map(|time| warp.root.at(warp.to).inverse().then(warp.root.at(time)));
    if !warp.turns {
        goal.yaw = travel.yaw - from_end[0].yaw;
    }
    let ([here, there], [before, after]) =
        (from_end.map(|it| goal.then(it)), times.map(|time| warp.left_at(time)));
    let kept = if before > 0.0 { after / before } else { 0.0 };
    let gap = DVec3::from(travel.offset) - DVec3::from(here.offset);
    let gap = gap * DVec3::new(kept, if warp.rises { kept } else { 1.0 }, kept);
    // It turns early, so that it mostly goes the way that it faces.
    let closed = wrapped(travel.yaw - here.yaw) * (1.0 - kept.powi(3));
    Travel {
        offset: (DVec3::from(there.offset) + gap).into(),
        yaw: travel.yaw + (there.yaw - here.yaw) - closed,
    }
}
