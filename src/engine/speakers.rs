//! Mouths that follow the sources of their voices.

use super::{Engine, Speech};
use crate::animation::CharacterId;
use crate::audio::SourceId;
use crate::audio::SourceState::{Loading, Paused, Scheduled};

#[derive(Debug)]
pub(super) struct Speaker {
    character: CharacterId,
    source: SourceId,
    speech: Speech,
}

/// # Speech
impl Engine {
    /// Moves a character's mouth with a source until that ends, in place of any other. `speech` is of
    /// the source's sound, and is read at what is being heard, even while the source is virtual.
    ///
    /// The controller's `[face]` says what the shapes move.
    pub fn speak(&mut self, character: CharacterId, source: SourceId, speech: &Speech) {
        let both = self.animation.animator(character).and(self.audio.state(source));
        if self.rejections.found("speak", both).is_some() {
            self.speakers.retain(|speaker| speaker.character != character);
            self.speakers.push(Speaker { character, source, speech: speech.clone() });
        }
    }

    pub(super) fn move_mouths(&mut self) {
        let Self { speakers, audio, animation, .. } = self;
        speakers.retain(|Speaker { character, source, speech }| {
            let (state, is_there) =
                (audio.state(*source), animation.animator(*character).is_some());
            // Under a paused bus the whole game stands still, and the mouth with it.
            let waits = matches!(state, Some(Scheduled | Loading | Paused));
            let time = audio.playhead(*source).filter(|_| !waits);
            if is_there {
                animation.set_mouth(*character, time.map_or([0.0; 5], |time| speech.mouth(time)));
            }
            is_there && state.is_some()
        });
    }
}
