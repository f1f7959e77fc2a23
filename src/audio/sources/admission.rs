//! Sets running the sources that are new, resumed, loaded or due.

use super::{Late, Sources};
use crate::audio::EndReason;
use crate::id::RawId;

impl Sources {
    /// Calls `keep` on each live source of a list, and keeps those for which it is true.
    fn sift(
        &mut self,
        list: fn(&mut Self) -> &mut Vec<RawId>,
        mut keep: impl FnMut(&mut Self, usize) -> bool,
    ) {
        // `keep` may add to the list, so it is walked by position.
        let (mut kept, mut next) = (0, 0);
        while let Some(&id) = list(self).get(next) {
            if self.ids.index(id).is_some_and(|index| keep(self, index)) {
                list(self)[kept] = id;
                kept += 1;
            }
            next += 1;
        }
        list(self).truncate(kept);
    }

    /// Before the cull: takes in finished loads, and sets scheduled sources running.
    pub(super) fn admit_cued(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.cued,
            |sources, index| {
                let source = &sources.all[index];
                if source.loading {
                    if sources.records.all[source.record as usize].has_failed() {
                        sources.end(index, EndReason::LoadFailed, now);
                        return false;
                    }
                    sources.rebind(index, now);
                }
                let held = sources.is_held(index);
                let source = &mut sources.all[index];
                if held || source.loading {
                    return true;
                }
                if std::mem::take(&mut source.scheduled)
                    && source.timing.begin < source.local(now)
                    && source.voice.is_none()
                {
                    sources.late_starts += 1;
                    if source.late == Late::FromStart {
                        // A change of pitch or place since its start has moved the anchor on.
                        source.halted_at = Some(source.timing.playhead.anchor);
                    }
                    sources.refile(index, now);
                } else if source.is_pending(now) {
                    source.resume(now);
                    sources.refile(index, now);
                }
                true
            },
        );
    }

    /// After the cull: sources that got no voice start to keep time.
    pub(super) fn dismiss_cued(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.cued,
            |sources, index| {
                let source = &sources.all[index];
                if source.loading
                    || sources.voices.is_fetching(source.voice)
                    || sources.group_is_loading(source.group)
                {
                    return true;
                }
                if source.voice.is_none() && !sources.is_held(index) {
                    sources.fall_silent(index, now);
                }
                sources.all[index].cued = false;
                false
            },
        );
    }

    pub(super) fn group_is_loading(&self, number: Option<u32>) -> bool {
        self.group(number).is_some_and(|group| {
            group.members.iter().any(|&member| self.all[member as usize].loading)
        })
    }

    /// Moves scheduled sources whose time has come into the index.
    pub(super) fn admit_due(&mut self, now: i64) {
        self.sift(
            |sources| &mut sources.due,
            |sources, index| {
                if sources.all[index].is_pending(now) && !sources.is_held(index) {
                    return true;
                }
                sources.all[index].due = false;
                sources.enlist(index);
                sources.refile(index, now);
                false
            },
        );
    }
}
