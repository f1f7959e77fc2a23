//! What is kept for each sound that has been played.

use std::collections::HashMap;
use std::sync::Arc;

use super::limit::new_identity;
use crate::audio::Sound;
use crate::audio::sound::{Content, Status, WeakSound, content_changes};

#[derive(Debug)]
pub(crate) struct Record {
    /// Keeps the sound's key from being reused, without keeping its samples.
    weak: WeakSound,
    /// Held only while sources play it.
    held: Option<(Sound, Status)>,
    users: u32,
    /// The content changed in the latest refresh.
    pub replaced: bool,
    /// The number of the latest play that picked it as a variant.
    last_pick: u64,
    /// The identity of the limit of cues whose first sound it is.
    pub identity: u64,
}

impl Record {
    #[inline]
    pub fn content(&self) -> Option<&Arc<Content>> {
        match &self.held {
            Some((_, Status::Ready(content))) => Some(content),
            _ => None,
        }
    }

    pub fn sound(&self) -> Option<&Sound> {
        Some(&self.held.as_ref()?.0)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.held, Some((_, Status::Failed)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Records {
    pub all: Vec<Record>,
    numbers: HashMap<usize, u32>,
    free: Vec<u32>,
    sweep_at: usize,
    changes_seen: u64,
    picks: u64,
}

impl Records {
    pub fn number_of(&mut self, sound: &Sound) -> u32 {
        if let Some(&number) = self.numbers.get(&sound.key()) {
            return number;
        }
        if self.numbers.len() >= self.sweep_at {
            self.sweep();
        }
        let record = Record {
            weak: sound.downgrade(),
            held: None,
            users: 0,
            replaced: false,
            last_pick: 0,
            identity: new_identity(),
        };
        let number = self.free.pop().unwrap_or(self.all.len() as u32);
        match self.all.get_mut(number as usize) {
            Some(slot) => *slot = record,
            None => self.all.push(record),
        }
        self.numbers.insert(sound.key(), number);
        number
    }

    /// Forgets the sounds that the game has dropped.
    fn sweep(&mut self) {
        self.numbers.retain(|_, &mut number| {
            let kept = self.all[number as usize].weak.is_alive();
            self.free.extend((!kept).then_some(number));
            kept
        });
        self.sweep_at = 2 * self.numbers.len() + 64;
    }

    /// Picks any sound but the one of these that was picked last.
    pub fn pick<'a>(
        &mut self,
        sounds: &'a [Sound],
        random: &mut fastrand::Rng,
    ) -> (&'a Sound, u32) {
        let [_, _, ..] = sounds else { return (&sounds[0], self.number_of(&sounds[0])) };
        let mut last_pick = |sound| {
            let record = self.number_of(sound);
            self.all[record as usize].last_pick
        };
        let picks = sounds.iter().map(&mut last_pick).zip(0..).filter(|&(pick, _)| pick > 0);
        let choice = match picks.max() {
            Some((_, last)) => (last + random.usize(1..sounds.len())) % sounds.len(),
            None => random.usize(..sounds.len()),
        };
        let record = self.number_of(&sounds[choice]);
        self.picks += 1;
        self.all[record as usize].last_pick = self.picks;
        (&sounds[choice], record)
    }

    pub fn hold(&mut self, number: u32, sound: &Sound) -> &Record {
        let record = &mut self.all[number as usize];
        record.users += 1;
        record.held.get_or_insert_with(|| (sound.clone(), sound.content()));
        record
    }

    pub fn let_go(&mut self, number: u32) {
        let record = &mut self.all[number as usize];
        record.users -= 1;
        record.held.take_if(|_| record.users == 0);
    }

    /// Picks up finished loads and replacements. Returns whether a sound that had content has new.
    pub fn refresh(&mut self) -> bool {
        if std::mem::replace(&mut self.changes_seen, content_changes()) == self.changes_seen {
            return false;
        }
        let mut any = false;
        for record in &mut self.all {
            let before = record.content().map(Arc::as_ptr);
            if let Some((sound, status)) = &mut record.held {
                *status = sound.content();
            }
            record.replaced = before.is_some() && before != record.content().map(Arc::as_ptr);
            any |= record.replaced;
        }
        any
    }
}
