//! Keeps a source's place when its loop or its sound changes under it.

use super::Sources;
use crate::audio::mixer::playhead::FRACTION_BITS;

impl Sources {
    /// Changes how a source loops, and leaves it on the frame of its sound that it had reached.
    pub fn reroute(&mut self, index: usize, now: i64) {
        let source = &mut self.all[index];
        let route = source
            .looping
            .route(self.records.all[source.record as usize].content().map(|content| &**content));
        if route != source.route {
            let unrolled = source.unrolled(now);
            let untouched = unrolled == 0;
            let frame = std::mem::replace(&mut source.route, route).run(unrolled).frame;
            let to =
                if untouched { 0 } else { frame.map_or(route.len(), |frame| route.unroll(frame)) };
            source.jump(now, |position| position + (i128::from(to - unrolled) << FRACTION_BITS));
            self.refile(index, now);
        }
    }

    pub(super) fn refresh_sounds(&mut self, now: i64) {
        if self.records.refresh() {
            for index in 0..self.all.len() {
                if self.ids.id_at(index).is_some()
                    && self.records.all[self.all[index].record as usize].replaced
                {
                    self.rebind(index, now);
                }
            }
        }
    }

    /// Gives a source its sound's new content, at the same time into it.
    pub(super) fn rebind(&mut self, index: usize, now: i64) {
        let source = &mut self.all[index];
        let Some(content) = self.records.all[source.record as usize].content() else { return };
        let old_rate = std::mem::replace(&mut source.rate_hz, content.rate_hz);
        (source.route, source.loading) = (source.looping.route(Some(content)), false);
        source.jump(now, |position| position * i128::from(content.rate_hz) / i128::from(old_rate));
        self.retune(index, now, 0);
        self.refile(index, now);
    }
}
