//! What the inspector reads. None of it changes what is heard.

use glam::Vec3;

use super::Audio;
use crate::audio::SourceId;
pub(crate) use crate::audio::buses::view::{BusView, EffectView};
use crate::audio::mixer::protocol::Command;
use crate::audio::mixer::tap;
pub(crate) use crate::audio::mixer::tap::TapEnd;
use crate::audio::rooms::outline::Outline;
pub(crate) use crate::audio::sources::probe::{Happening, Label, Probed};

/// How much sound can wait in a tap.
const TAP_SECONDS: usize = 8;

impl Audio {
    pub(crate) fn is_offline(&self) -> bool {
        self.offline
    }

    /// Has the mixer copy its output, and time its effects.
    pub(crate) fn tap(&mut self) -> TapEnd {
        let (tap, end) = tap::connect(TAP_SECONDS * self.format.rate_hz() as usize);
        self.sources.voices.outbox.push(Command::Tap(Box::new(tap)));
        end
    }

    /// Starts or stops the journal. The master's loudness is measured from the first start on.
    pub(crate) fn set_probed(&mut self, is_probed: bool) {
        self.sources.journal = is_probed.then(Vec::new);
        if is_probed && self.bus_loudness(self.master()).is_none() {
            self.set_bus_measured(self.master(), true);
        }
    }

    pub(crate) fn take_journal(&mut self, happenings: &mut Vec<Happening>) -> bool {
        self.sources.take_journal(happenings)
    }

    pub(crate) fn probe(
        &self,
        sources: impl Iterator<Item = SourceId>,
        voices: bool,
        stretch: (usize, usize),
        probed: &mut Vec<Probed>,
    ) -> usize {
        self.sources.probe((sources, voices), stretch, self.gauges.now(), probed)
    }

    pub(crate) fn bus_views(&self) -> impl Iterator<Item = BusView> {
        self.buses.views()
    }

    /// Each listener's place in metres, and the way that it faces.
    pub(crate) fn listener_views(&self) -> impl Iterator<Item = [[f32; 3]; 2]> {
        let listeners = self.sources.listeners().iter().flatten();
        listeners.map(|it| [it.position.into(), (it.to_local.conjugate() * Vec3::NEG_Z).into()])
    }

    /// The rooms, and the portals.
    pub(crate) fn floor_plan(&self) -> [Vec<Outline>; 2] {
        let near = self.listener_views().next().map_or(Vec3::ZERO, |it| it[0].into());
        self.sources
            .propagation
            .as_ref()
            .map(|it| it.tracer.world.outlines(near))
            .unwrap_or_default()
    }
}
