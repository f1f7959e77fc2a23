//! Tells the game of markers, captions and beats that have been mixed.

use super::player::{Player, frames};
use crate::audio::AudioEvent;
use crate::audio::buses::clock::bus_frames;

/// After a long sleep only the last so many beats are told.
const MOST_BEATS: f64 = 64.0;

impl Player<'_> {
    pub(super) fn tell(&mut self) {
        let ((source, tag), now) = (self.ensemble.name(), self.now);
        for (time, _, note) in self.run.notes.extract_if(.., |note| note.0 < now) {
            let (time, text) = (self.ensemble.audio_time(time), note.text);
            let event = match note.caption {
                None => AudioEvent::Marker { source, tag, name: text, time },
                Some((speaker, duration)) => AudioEvent::Caption {
                    source,
                    tag,
                    text,
                    speaker,
                    duration: duration.into(),
                    time,
                },
            };
            self.news.push((time, event));
        }
        let Some(score) = &mut self.run.score else { return };
        let (from, to) = (score.told, frames(now));
        score.told = from.max(to);
        for slot in &score.slots {
            let frame_of = |beats| {
                let frame = slot.at(beats).round();
                (from <= frame && frame < to.min(slot.end().round()))
                    .then(|| bus_frames(frame as i64))
            };
            let beats_by =
                |frame: f64| (frame.min(slot.end()) - slot.downbeat) / slot.frames_a_beat;
            let last = beats_by(to).ceil();
            let first = (beats_by(from).floor() - 1.0).max(last - MOST_BEATS).max(0.0);
            for beat in first as u32..=last as u32 {
                let Some(time) = frame_of(beat.into()).map(|it| self.ensemble.audio_time(it))
                else {
                    continue;
                };
                let (segment, metre) = (slot.segment.name.clone(), slot.segment.beats_a_bar);
                let (bar, beat) = (beat / metre, beat % metre);
                self.news.push((time, AudioEvent::Beat { source, tag, segment, bar, beat, time }));
            }
            for (beats, name) in &slot.segment.markers {
                if let Some(time) = frame_of(*beats).map(|it| self.ensemble.audio_time(it)) {
                    self.news
                        .push((time, AudioEvent::Marker { source, tag, name: name.clone(), time }));
                }
            }
        }
    }
}
