//! The way in for whatever plays events: it gives leaders their parts, and steers them each frame.

use std::any::Any;

use super::Audio;
use crate::audio::buses::clock::BusTime;
use crate::audio::mixer::graph::MASTER;
use crate::audio::sources::Ensemble;
use crate::audio::{AudioEvent, Cue, SourceId};

pub(crate) trait Director: Any + Send + Sync {
    /// The cue of an event's leader, with what its bank says filled in. `None` for an unknown event.
    fn dress(&self, cue: &Cue) -> Option<Cue>;

    /// Plays an event through [`Audio::start_leader`].
    fn play(
        &mut self,
        audio: &mut Audio,
        cue: &Cue,
        reserved: Option<SourceId>,
    ) -> Option<SourceId>;

    fn release(&mut self, audio: &mut Audio, script: u32);

    /// Called in each update, before voices are chosen.
    fn direct(&mut self, audio: &mut Audio);

    /// Changes when what `dress` gives may have.
    fn revision(&self) -> u64;
}

impl Audio {
    /// Lends the director out, so that it can use the rest.
    pub(super) fn with_director<R>(
        &mut self,
        work: impl FnOnce(&mut dyn Director, &mut Self) -> R,
    ) -> Option<R> {
        let mut director = self.director.take()?;
        let result = work(&mut *director, self);
        self.director = Some(director);
        Some(result)
    }

    pub(crate) fn director<D: Director>(&self) -> Option<&D> {
        (self.director.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Makes the director if there is none.
    pub(crate) fn directed<D: Director + Default, R>(
        &mut self,
        work: impl FnOnce(&mut D, &mut Self) -> R,
    ) -> R {
        self.director.get_or_insert_with(|| Box::<D>::default());
        let work = |director: &mut dyn Director, audio: &mut Self| {
            (director as &mut dyn Any).downcast_mut().map(|director| work(director, audio))
        };
        self.with_director(work).flatten().expect("there is one kind of director")
    }

    /// An event's cue as it would be played now, and any other as it is.
    pub(crate) fn dress<'a>(&self, cue: &'a Cue) -> std::borrow::Cow<'a, Cue> {
        let director = self.director.as_ref().filter(|_| cue.event_key().is_some());
        let dressed = director.and_then(|director| director.dress(cue));
        dressed.map_or(std::borrow::Cow::Borrowed(cue), std::borrow::Cow::Owned)
    }

    pub(crate) fn dress_revision(&self) -> u64 {
        self.director.as_ref().map_or(0, |director| director.revision())
    }

    /// Gives the id for the game, and one for [`ensemble`](Self::ensemble).
    pub(crate) fn start_leader(
        &mut self,
        cue: &Cue,
        reserved: Option<SourceId>,
        script: u32,
    ) -> Option<(SourceId, SourceId)> {
        let bus = self.check("play", cue)?;
        let source = self.sources.play(cue, bus, (reserved, Some(script)), self.tick());
        Some((source, self.sources.leader(source)?.0))
    }

    pub(crate) fn ensemble(&mut self, leader: SourceId) -> Option<Ensemble<'_>> {
        let tick = crate::audio::cadence::Tick { dt: self.presented_dt, ..self.tick() };
        self.sources.ensemble(leader, tick)
    }

    pub(crate) fn script_of(&self, source: SourceId) -> Option<u32> {
        Some(self.sources.leader(source)?.1)
    }

    pub(crate) fn scripts_in_earshot(&mut self, scripts: &mut Vec<u32>) {
        self.sources.scripts_in_earshot(self.gauges.now(), scripts);
    }

    pub(crate) fn take_ended_script(&mut self) -> Option<u32> {
        self.sources.take_ended_script()
    }

    /// What the master's clock reads, and what it will by the next update.
    pub(crate) fn master_times(&self) -> [BusTime; 2] {
        let (clock, now) = (self.sources.bus_clock(MASTER), self.gauges.now());
        [clock.at(now), clock.at(now + i64::from(self.glide_frames))]
    }

    /// About how many frames there are until the next update takes effect, and how many the mixer
    /// may make before this one does.
    pub(crate) fn frames_ahead(&self) -> (i64, i64) {
        let render = self.gauges.render_frames.load(std::sync::atomic::Ordering::Relaxed);
        (self.glide_frames.into(), if self.offline { 0 } else { 2 * render })
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn raise(&mut self, event: AudioEvent) {
        self.sources.events.push(event);
    }

    pub(crate) fn rejections_mut(&mut self) -> &mut crate::Rejections {
        &mut self.rejections
    }
}
