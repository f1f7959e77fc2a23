//! Lines of dialogue that wait their turn, the most important first.

use std::collections::BTreeMap;

use super::plan::Queue;
use crate::audio::{Audio, SourceId};

/// How long a line that is interrupted takes to fade, in seconds.
const CUT_SHORT: f64 = 0.05;

struct Line {
    leader: SourceId,
    priority: u8,
    /// How much longer it will wait, in seconds of its bus's time.
    patience: Option<f64>,
}

/// The order is kept here. The joins are those of any source that follows another.
#[derive(Default)]
pub(super) struct Queues(BTreeMap<u64, Vec<Line>>);

fn is_waiting(audio: &mut Audio, line: &Line) -> bool {
    audio.ensemble(line.leader).is_some_and(|it| it.is_waiting_in_queue())
}

impl Queues {
    /// Makes way for a line. Gives its place, and the source that it must follow.
    pub fn make_way(
        &mut self,
        audio: &mut Audio,
        queue: Queue,
        priority: u8,
    ) -> (usize, Option<SourceId>) {
        let lines = self.0.entry(queue.key).or_default();
        lines.retain(|line| audio.tag(line.leader).is_some());
        let begun = lines.iter().skip(1).take_while(|line| !is_waiting(audio, line)).count() + 1;
        let begun = begun.min(lines.len());
        let ahead = lines[begun..].iter().take_while(|line| line.priority >= priority);
        let mut place = begun + ahead.count();
        if queue.interrupts
            && lines.iter().skip(begun.saturating_sub(1)).all(|line| line.priority <= priority)
        {
            lines[..begun].iter().for_each(|line| audio.fade_out(line.leader, CUT_SHORT));
            place = begun;
        }
        (place, place.checked_sub(1).map(|before| lines[before].leader))
    }

    pub fn insert(
        &mut self,
        audio: &mut Audio,
        queue: Queue,
        place: usize,
        leader: SourceId,
        priority: u8,
    ) {
        let lines = self.0.entry(queue.key).or_default();
        lines.insert(place, Line { leader, priority, patience: queue.max_wait });
        for pair in lines[place..].windows(2) {
            audio.ensemble(pair[1].leader).into_iter().for_each(|mut it| it.follow(pair[0].leader));
        }
    }

    /// Drops the lines that have waited too long, given the seconds that the master has run for.
    pub fn age(&mut self, audio: &mut Audio, seconds: f64) {
        for line in self.0.values_mut().flatten() {
            let Some(patience) = line.patience else { continue };
            let Some(ensemble) = audio.ensemble(line.leader).filter(|it| it.is_waiting_in_queue())
            else {
                line.patience = None;
                continue;
            };
            let left = patience - seconds * ensemble.pace();
            line.patience = Some(left);
            if left < 0.0 {
                audio.stop(line.leader);
            }
        }
    }
}
