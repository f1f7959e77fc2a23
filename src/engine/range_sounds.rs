//! Loops that sound for as long as a range is open.
//!
//! They follow a character's state and not its events, so a rollback, a restore or a despawn can
//! leave none playing.

use super::Engine;
use super::marker_sounds::position;
use crate::Seconds;
use crate::animation::{CharacterId, MarkerId};
use crate::audio::{Cue, SourceId};

const RELEASE: Seconds = Seconds::from_millis(40);

#[derive(Debug)]
pub(super) struct RangeSound {
    cue: Cue,
    source: Option<SourceId>,
}

/// # Sounds on ranges
impl Engine {
    /// Loops a cue at a [range](crate::animation::Marker::until)'s joint for as long as a character
    /// is in that range, in place of any that it had there.
    ///
    /// The loop starts and fades out on the frame, and not on the sample.
    pub fn on_range(&mut self, character: CharacterId, range: MarkerId, cue: impl Into<Cue>) {
        self.set_range_cue("on_range", character, range, Some(cue.into()));
    }

    /// Takes away the cue that a character loops in a range. If it is sounding, it fades out.
    pub fn clear_on_range(&mut self, character: CharacterId, range: MarkerId) {
        self.set_range_cue("clear_on_range", character, range, None);
    }

    fn set_range_cue(
        &mut self,
        call: &'static str,
        character: CharacterId,
        range: MarkerId,
        cue: Option<Cue>,
    ) {
        let Some(node) = self.member(call, character).map(|member| member.node) else { return };
        let old = match cue.map(|cue| cue.looping().or_emitter(node.to_bits())) {
            Some(cue) => {
                self.range_sounds.insert((character, range), RangeSound { cue, source: None })
            }
            None => self.range_sounds.remove(&(character, range)),
        };
        if let Some(source) =
            old.and_then(|old| old.source).filter(|it| self.audio.tag(*it).is_some())
        {
            self.audio.fade_out(source, RELEASE);
        }
        self.choose_emitters(character);
    }

    pub(super) fn follow_ranges(&mut self) {
        let Self { range_sounds, audio, animation, .. } = self;
        range_sounds.retain(|&(character, range), sound| {
            let animator = animation.animator(character);
            let place = animator.filter(|_| animation.is_enabled(character)).and_then(|animator| {
                let open = animator.open_ranges().find(|open| open.marker == range)?;
                Some(position(animator.pose(), open.joint))
            });
            match (place, sound.source) {
                (Some(place), None) => sound.source = Some(audio.play(sound.cue.clone().at(place))),
                // One that a limit has taken stays gone until the range next begins.
                (_, Some(source)) if audio.tag(source).is_none() => {}
                (Some(place), Some(source)) => audio.set_position(source, place),
                (None, Some(source)) => audio.fade_out(source, RELEASE),
                (None, None) => {}
            }
            sound.source = sound.source.filter(|_| place.is_some());
            animator.is_some()
        });
    }
}
