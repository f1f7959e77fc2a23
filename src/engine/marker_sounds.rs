//! Sounds that land on their markers' exact samples.

use super::by_id::ById;
use crate::animation::{Animation, CharacterId, JointId, MarkerEvent, MarkerId, Occurrence, Pose};
use crate::audio::{Audio, BusId, Cue, Late, SourceId};
use crate::stats::{Stage, span};
use crate::{AudioTime, GameTime, Seconds};

/// A marker that was missed by more than this, as in a long hitch, is not played.
const TOO_LATE: Seconds = Seconds::from_millis(250);
/// A crossing is remembered this long, so that it does not sound again when it is resimulated.
const MEMORY: Seconds = Seconds::from_millis(2_000);
/// Enough for a sprinter's steps over that time.
const ROOM_FOR_CROSSINGS: usize = 12;
/// A scheduled sound is moved when its marker shifts by this: a quarter of a sample at 96 kHz.
const TOLERANCE: Seconds = Seconds::from_ticks(1_837);
/// Allows for the body's size, and for how far it can go before a predicted sound starts.
const EARSHOT_MARGIN_M: f32 = 5.0;

/// All that a sound needs of a marker's event, but its time.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    occurrence: Occurrence,
    joint: Option<JointId>,
    weight: f32,
}

impl From<&MarkerEvent> for Crossing {
    fn from(&MarkerEvent { occurrence, joint, weight, .. }: &MarkerEvent) -> Self {
        Self { occurrence, joint, weight }
    }
}

/// A crossing that has been given a source.
#[derive(Clone, Copy, Debug)]
struct Sounded {
    event: Crossing,
    source: SourceId,
    time: AudioTime,
    /// Its bus, and how fast that ran when it was given its time. A bus's clock takes scheduled
    /// sounds with it, but a marker comes when its character gets there.
    bus: BusId,
    rate: f32,
    /// Its marker has been given another cue, or none.
    outdated: bool,
    /// It has happened, or was among this frame's predictions.
    expected: bool,
    happened: bool,
    ended: bool,
}

#[derive(Debug, Default)]
struct Performer {
    cues: Vec<(MarkerId, Cue)>,
    earshot_metres: f32,
    lead: Seconds,
    sounded: Vec<Sounded>,
    has_outdated: bool,
    /// If all of `sounded` has happened and ended: when the oldest was.
    idle_since: Option<AudioTime>,
    /// The state of the banks that its earshot was worked out in.
    revision: Option<u64>,
}

/// Plays cues on characters' markers, each on its exact sample and at its joint.
///
/// A marker that the last step crossed is already too late to play on time, because the mixer runs
/// ahead of the game. So this predicts markers over [`Audio::horizon`], schedules their sounds, and
/// moves or withdraws them when the prediction changes. What could not be foreseen plays at once
/// and is counted in [`late_starts`](crate::audio::AudioStats::late_starts), unless it is over a
/// quarter of a second old. No crossing sounds twice, even when a rollback replays it. A character
/// that is out of earshot costs one distance check.
///
/// An [`Engine`](super::Engine) has one inside. Use this directly if you own [`Audio`] and
/// [`Animation`] yourself, and say where each character stands with [`Pose::set_placement`].
#[derive(Debug, Default)]
pub struct MarkerSounds {
    performers: ById<Performer>,
    crossed: Vec<MarkerEvent>,
    predicted: Vec<MarkerEvent>,
    orphans: Vec<SourceId>,
}

impl MarkerSounds {
    /// No cues yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Plays a cue each time a character crosses a marker, in place of any that it had there. That
    /// holds for every crossing whose sound has not been mixed yet.
    ///
    /// The sound follows the marker's joint, and its volume is scaled by the marker's weight. A
    /// marker that is crossed while the cue's bus is paused is not heard.
    pub fn on_marker(&mut self, character: CharacterId, marker: MarkerId, cue: impl Into<Cue>) {
        self.set_cue(character, marker, Some(cue.into()));
    }

    /// Takes away the cue that a character plays on a marker.
    pub fn clear_on_marker(&mut self, character: CharacterId, marker: MarkerId) {
        self.set_cue(character, marker, None);
    }

    fn set_cue(&mut self, character: CharacterId, marker: MarkerId, cue: Option<Cue>) {
        let displaced =
            self.performers.displaced_by(character.0).and_then(|old| self.performers.remove(old));
        self.orphans
            .extend(displaced.iter().flat_map(|old| &old.sounded).map(|sounded| sounded.source));
        let performer = self.performers.entry(character.0);
        performer.cues.retain(|(other, _)| *other != marker);
        let cue = cue.map(|cue| cue.when_late(Late::FromStart).or_emitter(character.to_bits()));
        performer.cues.reserve_exact(1);
        performer.cues.extend(cue.map(|cue| (marker, cue)));
        performer
            .sounded
            .iter_mut()
            .for_each(|it| it.outdated |= it.event.occurrence.marker == marker);
        performer.has_outdated = true;
        performer.revision = None;
        performer.lead = performer
            .cues
            .iter()
            .map(|(_, cue)| cue)
            .map(Cue::longest_lead)
            .max()
            .unwrap_or_default()
            .clamp(Seconds::ZERO, Seconds::from_millis(10_000));
        performer.sounded.reserve_exact(ROOM_FOR_CROSSINGS.saturating_sub(performer.sounded.len()));
        self.crossed.reserve(2 * self.performers.iter().size_hint().0);
        self.predicted.reserve(16);
    }

    /// Takes note of a marker event that a step has raised.
    #[inline]
    pub fn crossed(&mut self, event: &MarkerEvent) {
        let has_cue = |performer: &Performer| {
            performer.cues.iter().any(|(marker, _)| *marker == event.marker)
        };
        if self.performers.get(event.character.0).is_some_and(has_cue) {
            self.crossed.push(*event);
        }
    }

    /// The source that a marker started, if that was in the last two seconds.
    pub(super) fn source_of(&self, event: &MarkerEvent) -> Option<SourceId> {
        let mut sounded = self.performers.get(event.character.0)?.sounded.iter();
        Some(sounded.find(|it| it.event.occurrence == event.occurrence)?.source)
    }

    /// Forgets the events after `time` that are yet to be scheduled. Call it on a rollback.
    pub fn rewind(&mut self, time: GameTime) {
        self.crossed.retain(|event| event.time <= time);
    }

    /// Whether a listener is near enough to hear one of a character's cues.
    pub fn is_in_earshot(
        &self,
        audio: &Audio,
        animation: &Animation,
        character: CharacterId,
    ) -> bool {
        let found = self.performers.get(character.0).zip(animation.pose(character));
        found.is_some_and(|(performer, pose)| performer.is_in_earshot(audio, pose))
    }

    /// Schedules, moves and withdraws sounds. Call it once a frame, after [`Animation::present`]
    /// with the same `ahead`, and between [`Audio::step`] and [`Audio::present`].
    pub fn schedule(
        &mut self,
        audio: &mut Audio,
        animation: &mut Animation,
        ahead: impl Into<Seconds>,
    ) {
        let _span = span(Stage::Markers);
        let ahead = ahead.into().max(Seconds::ZERO);
        let (shown, heard) = (animation.time() + ahead, audio.audio_time(audio.game_time()));
        let when = |event: &MarkerEvent| heard + (event.time - shown);
        let (horizon, forgotten) = (audio.horizon(), heard - MEMORY);
        let revision = audio.dress_revision();
        self.orphans.drain(..).for_each(|source| abandon(audio, source));

        for event in self.crossed.drain(..) {
            if let Some((performer, pose)) =
                self.performers.get_mut(event.character.0).zip(animation.pose(event.character))
            {
                performer.withdraw_outdated(audio, pose);
                let fresh = shown - event.time <= TOO_LATE && performer.is_in_earshot(audio, pose);
                performer
                    .expect(audio, pose, (&event).into(), when(&event), fresh)
                    .into_iter()
                    .for_each(|it| it.happened = true);
            }
        }
        self.performers.retain(|character, performer| {
            let character = CharacterId(character);
            let Some(animator) = animation.animator(character) else {
                performer.sounded.iter().for_each(|sounded| abandon(audio, sounded.source));
                return false;
            };
            performer.withdraw_outdated(audio, animator.pose());
            if performer.revision.replace(revision) != Some(revision) {
                performer.earshot_metres = performer.earshot(audio);
            }
            let horizon = horizon + performer.lead;
            if animator.unknown_until(ahead + horizon).is_some()
                && performer.is_in_earshot(audio, animator.pose())
            {
                animation.predict(character, ahead + horizon, &mut self.predicted);
            }
            let is_idle = performer.idle_since.is_some_and(|oldest| oldest > forgotten);
            if !(is_idle && self.predicted.is_empty())
                && let Some(pose) = animation.pose(character)
            {
                for event in self.predicted.drain(..) {
                    performer.expect(audio, pose, (&event).into(), when(&event), true);
                }
                performer.review(audio, pose, heard, heard + horizon);
            }
            true
        });
    }
}

impl Sounded {
    fn move_to(&mut self, audio: &mut Audio, time: AudioTime) {
        if self.time >= audio.next_time() && audio.tag(self.source).is_some() {
            audio.reschedule(self.source, time);
            self.time = time;
        }
    }

    /// Stops its source if none of that has been mixed, and returns whether it did.
    fn withdraw(&self, audio: &mut Audio) -> bool {
        let is_pending = audio.is_pending(self.source);
        if is_pending {
            audio.stop(self.source);
        }
        is_pending
    }
}

impl Performer {
    #[inline]
    fn is_in_earshot(&self, audio: &Audio, pose: &Pose) -> bool {
        let is_known = self.revision == Some(audio.dress_revision());
        let earshot = if is_known { self.earshot_metres } else { self.earshot(audio) };
        audio.metres_to_listener(pose.origin_in_world()).is_some_and(|metres| metres < earshot)
    }

    /// An event's reach is its bank's to say.
    fn earshot(&self, audio: &Audio) -> f32 {
        let reaches = self.cues.iter().map(|(_, cue)| audio.dress(cue).earshot_metres());
        reaches.fold(0.0, f32::max) + EARSHOT_MARGIN_M
    }

    /// Takes back the sounds of cues that have been replaced, unless they have begun.
    #[inline]
    fn withdraw_outdated(&mut self, audio: &mut Audio, pose: &Pose) {
        if !std::mem::take(&mut self.has_outdated) {
            return;
        }
        while let Some(place) = self.sounded.iter().position(|sounded| sounded.outdated) {
            self.sounded[place].outdated = false;
            if self.sounded[place].withdraw(audio) {
                // What is still to come will be foreseen again.
                let Sounded { event, time, happened, .. } = self.sounded.remove(place);
                let anew = self.expect(audio, pose, event, time, happened);
                anew.into_iter().for_each(|sounded| sounded.happened = true);
            }
        }
    }

    /// Moves a crossing's sound to `time`. If it has none, and `may_play`, schedules one.
    fn expect(
        &mut self,
        audio: &mut Audio,
        pose: &Pose,
        event: Crossing,
        time: AudioTime,
        may_play: bool,
    ) -> Option<&mut Sounded> {
        self.idle_since = None;
        if let Some(place) =
            self.sounded.iter().position(|sounded| sounded.event.occurrence == event.occurrence)
        {
            let sounded = &mut self.sounded[place];
            let shift = time - sounded.time;
            if shift.max(-shift) > TOLERANCE {
                sounded.move_to(audio, time);
            }
            sounded.expected = true;
            return Some(sounded);
        }
        let (_, cue) = self
            .cues
            .iter()
            .find(|(marker, _)| *marker == event.occurrence.marker)
            .filter(|_| may_play)?;
        let bus = audio.dress(cue).bus.unwrap_or_else(|| audio.master());
        let rate = audio.bus_rate(bus).unwrap_or(1.0);
        if rate == 0.0 {
            return None;
        }
        let mut cue = cue.clone().scale_volume(event.weight);
        cue.weight = event.weight;
        let source = audio.play(cue.at(position(pose, event.joint)).start_at(time));
        self.sounded.push(Sounded {
            event,
            source,
            time,
            bus,
            rate,
            outdated: false,
            expected: true,
            happened: false,
            ended: false,
        });
        self.sounded.last_mut()
    }

    /// Withdraws what is no longer coming, keeps the rest on their joints, and forgets the old.
    #[inline]
    fn review(
        &mut self,
        audio: &mut Audio,
        pose: &Pose,
        heard: AudioTime,
        foreseen_until: AudioTime,
    ) {
        self.sounded.retain_mut(|sounded| {
            if sounded.ended && sounded.happened {
                return heard - sounded.time < MEMORY;
            }
            sounded.ended = audio.tag(sounded.source).is_none();
            let expected = std::mem::take(&mut sounded.expected) || sounded.happened;
            let rate = audio.bus_rate(sounded.bus).unwrap_or(sounded.rate);
            if std::mem::replace(&mut sounded.rate, rate) != rate {
                sounded.move_to(audio, sounded.time);
            }
            if rate == 0.0 {
                // What has begun waits with its bus. The rest would come when its marker has gone.
                if sounded.withdraw(audio) {
                    return false;
                }
            } else if !expected
                && (audio.next_time()..foreseen_until - TOLERANCE).contains(&sounded.time)
            {
                if !sounded.ended {
                    audio.stop(sounded.source);
                }
                return false;
            }
            if !sounded.ended {
                audio.set_position(sounded.source, position(pose, sounded.event.joint));
            }
            !sounded.ended || heard - sounded.time < MEMORY
        });
        let oldest = |oldest: AudioTime, it: &Sounded| {
            (it.ended && it.happened).then(|| oldest.min(it.time))
        };
        self.idle_since = self.sounded.iter().rev().try_fold(heard, oldest);
    }
}

pub(super) fn position(pose: &Pose, joint: Option<JointId>) -> [f32; 3] {
    joint.and_then(|joint| pose.world_position(joint)).unwrap_or(pose.origin_in_world())
}

/// Ends a sound whose owner has gone, unless it is a one-shot that has begun.
pub(super) fn abandon(audio: &mut Audio, source: SourceId) {
    if audio.is_looping(source) || audio.is_pending(source) {
        audio.stop(source);
    }
}
