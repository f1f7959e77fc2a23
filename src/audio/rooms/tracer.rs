//! Runs inquiries away from the frame, one at a time, in a world of its own.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};
use glam::Vec3;
use web_time::Instant;

use super::inquiry::Inquiry;
use super::world::{Edit, World};
use crate::stats::{Stage, span};

/// Waking a thread would cost the frame more than all the rest, so this one looks for work so often.
const POLL: Duration = Duration::from_millis(4);
/// After so many looks in vain, it sleeps until it is woken.
const IDLE_POLLS: usize = 100;
/// Past this, as when a level is loaded, a copy of the world is cheaper than the edits.
const MAX_EDITS: usize = 4_096;

#[derive(Default)]
pub(crate) struct Batch {
    pub inquiry: Inquiry,
    /// A room whose decay to measure, and then that decay.
    pub decay: Option<(u32, Vec3)>,
    pub time: Duration,
    world: World,
    edits: Vec<Edit>,
}

impl Batch {
    fn run(&mut self) {
        let (_span, started) = (span(Stage::Acoustics), Instant::now());
        self.edits.drain(..).for_each(|edit| self.world.apply(edit));
        self.inquiry.trace(&self.world, true);
        if !self.inquiry.asks_game {
            self.inquiry.sum_up();
        }
        if let Some((room, decay)) = &mut self.decay {
            *decay = self.world.measure_decay(*room);
        }
        self.time = started.elapsed();
    }
}

/// To the thread, and back.
type Link = (Sender<Box<Batch>>, Receiver<Box<Batch>>);

pub(crate) struct Tracer {
    /// The game thread's own.
    pub world: World,
    /// What the other world lacks. `None` if it must be copied whole.
    edits: Option<Vec<Edit>>,
    thread: Option<Link>,
    /// With no thread, the batch that has just been run.
    done: Option<Box<Batch>>,
}

impl Tracer {
    /// Where a thread is not wanted or cannot be started, batches run as they are sent.
    pub fn new(threaded: bool) -> Self {
        let ((send, work), (give_back, receive)) = (bounded(1), bounded(1));
        let builder = std::thread::Builder::new().name("foley acoustics".into());
        let started = threaded && builder.spawn(move || serve(&work, &give_back)).is_ok();
        let thread = started.then_some((send, receive));
        Self { world: World::default(), edits: Some(Vec::new()), thread, done: None }
    }

    pub fn edit(&mut self, edit: Edit) {
        self.edits.take_if(|edits| edits.len() == MAX_EDITS);
        self.edits.iter_mut().for_each(|edits| edits.push(edit.clone()));
        self.world.apply(edit);
    }

    /// Takes the one batch that there is.
    pub fn send(&mut self, mut batch: Box<Batch>) {
        match &mut self.edits {
            Some(edits) => std::mem::swap(edits, &mut batch.edits),
            None => (batch.world, self.edits) = (self.world.clone(), Some(Vec::new())),
        }
        match &self.thread {
            Some((send, _)) => _ = send.try_send(batch),
            None => self.done.insert(batch).run(),
        }
    }

    /// Gives the batch back, if it is done.
    pub fn receive(&mut self) -> Option<Box<Batch>> {
        let Some((_, receive)) = &self.thread else { return self.done.take() };
        match receive.try_recv() {
            Ok(batch) => Some(batch),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                (self.thread, self.edits) = (None, None);
                Some(Box::default())
            }
        }
    }
}

fn serve(work: &Receiver<Box<Batch>>, give_back: &Sender<Box<Batch>>) {
    let look = |_| {
        std::thread::sleep(POLL);
        Some(work.try_recv()).filter(|found| !matches!(found, Err(TryRecvError::Empty)))
    };
    while let Some(mut batch) =
        (0..IDLE_POLLS).find_map(look).map_or_else(|| work.recv().ok(), Result::ok)
    {
        batch.run();
        _ = give_back.send(batch);
    }
}
