//! A queue of events that stays bounded when the game never drains it.

/// This many events may wait beyond the frame after the one that raised them.
const BACKLOG: usize = 2_048;

#[derive(Debug)]
pub(crate) struct EventQueue<T> {
    events: Vec<T>,
    /// How many were already here when the last frame ended.
    old: usize,
    pub dropped: u64,
}

impl<T> Default for EventQueue<T> {
    fn default() -> Self {
        Self { events: Vec::with_capacity(2 * BACKLOG), old: 0, dropped: 0 }
    }
}

impl<T> EventQueue<T> {
    pub fn push(&mut self, event: T) {
        self.events.push(event);
    }

    /// Drops the oldest of what the game has had its chance to drain.
    pub fn end_frame(&mut self) {
        if self.old > BACKLOG {
            self.dropped += self.events.drain(..self.old - BACKLOG / 2).len() as u64;
        }
        self.old = self.events.len();
    }

    pub fn drain_into(&mut self, events: &mut Vec<T>) {
        events.append(&mut self.events);
        self.old = 0;
    }
}
