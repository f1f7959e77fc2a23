//! Sources as they stand, and a journal of their starts and ends, for whatever shows them.

use super::{SourceId, SourceState, Sources};
use crate::AudioTime;
use crate::audio::{BusId, EndReason, Sound};

/// A journal that grows past this in one frame is cut short.
const MOST_HAPPENINGS: usize = 16_384;
const MOST_TRACED: usize = 8;

/// What a source plays.
#[derive(Clone)]
pub(crate) enum Label {
    Sound(Sound),
    Event(u64),
}

pub(crate) struct Happening {
    pub source: SourceId,
    pub label: Label,
    pub time: AudioTime,
    /// `None` for a start.
    pub ending: Option<EndReason>,
}

/// Places are in metres.
pub(crate) struct Probed {
    pub source: SourceId,
    pub label: Label,
    pub bus: BusId,
    pub state: SourceState,
    pub priority: u8,
    pub position: Option<[f32; 3]>,
    pub far: f32,
    /// Of its volume, distance, cone, occlusion and rooms.
    pub gains: [f32; 5],
    /// The doorways between it and the first listener, if that was traced.
    pub path: Option<Vec<[f32; 3]>>,
}

impl Sources {
    fn label(&self, index: usize) -> Label {
        let sound = self.scene.records.all[self.scene.sources[index].record as usize].sound();
        match (self.bands.event(index), sound) {
            (None, Some(sound)) => Label::Sound(sound.clone()),
            (event, _) => Label::Event(event.unwrap_or_default()),
        }
    }

    #[inline]
    pub(super) fn note(&mut self, index: usize, time: AudioTime, ending: Option<EndReason>) {
        if self.journal.as_ref().is_some_and(|journal| journal.len() < MOST_HAPPENINGS) {
            let happening = Happening {
                source: self.scene.sources[index].id,
                label: self.label(index),
                time,
                ending,
            };
            self.journal.get_or_insert_default().push(happening);
        }
    }

    /// Returns whether it is whole.
    pub fn take_journal(&mut self, happenings: &mut Vec<Happening>) -> bool {
        happenings.extend(self.journal.iter_mut().flat_map(|journal| journal.drain(..)));
        happenings.len() < MOST_HAPPENINGS
    }

    /// Looks at some sources, at all that have voices if `voices`, and at a stretch of the table.
    /// Gives the start of the next stretch.
    pub fn probe(
        &self,
        (sources, voices): (impl Iterator<Item = SourceId>, bool),
        (first, count): (usize, usize),
        now: i64,
        probed: &mut Vec<Probed>,
    ) -> usize {
        let (scene, len) = (&self.scene, self.scene.sources.len());
        let swept = (first..first + count.min(len)).map(|index| index % len);
        let swept = swept.filter(|&index| scene.is_live(index) && scene.leader_of(index).is_none());
        let real = self.culler.chosen().filter(|&index| voices && scene.is_live(index));
        let real = real.map(|index| scene.leader_of(index).unwrap_or(index));
        probed.reserve(count.min(len));
        probed.extend(
            sources
                .filter_map(|id| scene.find(id))
                .chain(real)
                .chain(swept)
                .map(|it| self.probed(it, now)),
        );
        if voices && self.propagation.is_some() {
            // Tracing is dear, so a few are done each time, from a place that moves.
            let is_traced =
                |it: &&mut Probed| matches!(it.state, SourceState::Real | SourceState::Hidden);
            let mut heard = Vec::from_iter(probed.iter_mut().filter(is_traced));
            let start = (now as usize / 4_096 * MOST_TRACED) % heard.len().max(1);
            heard.rotate_left(start);
            heard.into_iter().take(MOST_TRACED).for_each(|it| it.path = self.doorways(it.source));
        }
        (first + count) % len.max(1)
    }

    fn doorways(&self, source: SourceId) -> Option<Vec<[f32; 3]>> {
        let listener = self.scene.listeners.iter().position(Option::is_some)?;
        let path = self.paths(self.scene.find(source)?, listener).into_iter().next()?;
        let points = path.points.into_iter().skip(1).take(path.portals.len()).rev();
        Some(points.map(|point| point.map(|it| it * self.metres_per_unit)).collect())
    }

    fn probed(&self, index: usize, now: i64) -> Probed {
        let scene = &self.scene;
        let (source, emitter, time) =
            (&scene.sources[index], &scene.emitters[index], scene.clock(index).at(now));
        let own =
            |index: usize| scene.sources[index].shaping.trim * scene.sources[index].sound_gain;
        let trim = match source.leads() {
            true => scene.members(scene.parts_of(index)).map(own).reduce(f32::max).unwrap_or(1.0),
            false => own(index),
        };
        let volume =
            trim * source.timeline.volume.at(source.timeline.own(time)) * source.stop.at(time);
        let gains = scene.listeners.iter().flatten().map(|listener| {
            let offset = listener.position - emitter.position;
            [emitter.falloff.gain_at(offset.length()), source.shaping.cone_gain(offset)]
        });
        let best = gains.max_by(|a, b| (a[0] * a[1]).total_cmp(&(b[0] * b[1])));
        let [distance, cone] = if emitter.placed { best.unwrap_or([0.0, 1.0]) } else { [1.0; 2] };
        Probed {
            source: source.id,
            label: self.label(index),
            bus: scene.buses[usize::from(emitter.bus)].id,
            state: self.state(index, now),
            priority: emitter.priority,
            position: emitter.placed.then(|| emitter.position.into()),
            far: emitter.falloff.far,
            gains: [
                volume,
                distance,
                cone,
                source.shaping.occlusion_gain(),
                scene.hearing.passes.get(index).copied().unwrap_or(1.0),
            ],
            path: None,
        }
    }
}
