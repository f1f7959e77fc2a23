//! The supervisor against a device that the test plays itself, on a clock that the test turns.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::feeder::Feeder;
use super::loan::{Loan, Vitals};
use super::supervisor::{Backend, Request, Supervisor};
use crate::Result;
use crate::audio::{Audio, AudioConfig, AudioEvent, Cue, Sound, SourceId, SourceState};
use crate::error::error;

#[derive(Default)]
struct Card {
    /// The default device's id, rate and channels.
    present: Option<(&'static str, u32, usize)>,
    feeder: Option<(Feeder, u32, usize)>,
    loan: Option<Arc<Loan>>,
}

#[derive(Clone, Default)]
struct Mock(Rc<RefCell<Card>>);

struct Stream(Mock);

impl Drop for Stream {
    fn drop(&mut self) {
        self.0.0.borrow_mut().feeder = None;
    }
}

impl Backend for Mock {
    type Stream = Stream;

    fn resolve(&mut self, _: Option<&str>) -> Result<String> {
        self.0
            .borrow()
            .present
            .map(|device| device.0.to_owned())
            .ok_or_else(|| error!(Device, "unplugged"))
    }

    fn open(&mut self, id: &str, loan: &Arc<Loan>) -> Result<(Stream, String)> {
        let (_, rate_hz, channels) = self.0.borrow().present.unwrap();
        self.0.borrow_mut().feeder =
            Some((Feeder::new(loan.clone(), rate_hz, channels), rate_hz, channels));
        self.0.borrow_mut().loan = Some(loan.clone());
        Ok((Stream(self.clone()), id.to_owned()))
    }

    fn play(&mut self, _: &Stream) -> Result<()> {
        Ok(())
    }
}

/// A 60 s sound whose left channel is a 440 Hz tone on top of a ramp that tells the time.
struct Rig {
    audio: Audio,
    supervisor: Supervisor<Mock>,
    card: Mock,
    vitals: Arc<Vitals>,
    events: crossbeam_channel::Receiver<AudioEvent>,
    source: SourceId,
    now: Duration,
}

impl Rig {
    fn new(present: Option<(&'static str, u32, usize)>) -> Self {
        let (mut audio, mixer) = Audio::detached(AudioConfig::default()).unwrap();
        let sample = |frame| {
            let seconds = f64::from(frame) / 48_000.0;
            (seconds / 20.0 + 0.25 * (seconds * 440.0 * std::f64::consts::TAU).sin()) as f32
        };
        let sound =
            Sound::from_samples(48_000, 1, &(0..480_000).map(sample).collect::<Vec<_>>()).unwrap();
        let source = audio.play(Cue::new(&sound));
        let (card, vitals, (sender, events)) =
            (Mock::default(), Arc::<Vitals>::default(), crossbeam_channel::unbounded());
        card.0.borrow_mut().present = present;
        let supervisor = Supervisor::new(card.clone(), mixer, None, vitals.clone(), sender);
        Self { audio, supervisor, card, vitals, events, source, now: Duration::ZERO }
    }

    /// Runs for so many hundredths of a second, and gives the first channel of what was played.
    fn run(&mut self, hundredths: u32) -> Vec<f32> {
        let mut played = Vec::new();
        for _ in 0..hundredths {
            self.audio.update(0.01);
            self.supervisor.poll(&|| self.now);
            let card = &mut *self.card.0.borrow_mut();
            if let (Some(_), Some((feeder, rate_hz, channels))) = (card.present, &mut card.feeder) {
                let mut samples = vec![f32::NAN; *rate_hz as usize / 100 * *channels];
                feeder.fill(&mut samples, Duration::ZERO);
                played.extend(samples.iter().step_by(*channels));
            }
            self.now += Duration::from_millis(10);
        }
        played
    }

    fn events(&self) -> Vec<String> {
        let describe = |event| match event {
            AudioEvent::DeviceOpened { name } => name,
            _ => "lost".to_owned(),
        };
        self.events.try_iter().map(describe).collect()
    }
}

/// How far into the sound the middle of a recording is, and its tone's cycles.
fn time_and_cycles(played: &[f32]) -> (f32, usize) {
    let mean = played.iter().sum::<f32>() / played.len() as f32;
    (mean * 20.0, played.windows(2).filter(|pair| pair[0] < mean && pair[1] >= mean).count())
}

#[test]
fn a_lost_device_returns_in_another_format_with_pitch_and_position_kept() {
    let mut rig = Rig::new(Some(("speakers", 48_000, 2)));
    rig.run(100);
    rig.card.0.borrow_mut().present = None;
    rig.run(100);
    assert_eq!(rig.events(), ["speakers", "lost"]);
    assert!((rig.audio.next_time().elapsed().as_f32() - 2.0).abs() < 0.02, "the clock runs on");

    rig.card.0.borrow_mut().present = Some(("headset", 44_100, 1));
    rig.run(100);
    let (time, cycles) = time_and_cycles(&rig.run(100));
    assert_eq!(rig.events(), ["headset"]);
    assert!((time - 3.5).abs() < 0.02, "{time}");
    assert!(cycles.abs_diff(440) <= 1, "{cycles}");
    assert_eq!(rig.audio.state(rig.source), Some(SourceState::Real));
}

#[test]
fn with_no_device_the_clock_runs_and_the_game_is_told_once() {
    let mut rig = Rig::new(None);
    rig.run(1_100);
    assert_eq!(rig.events(), ["lost"]);
    assert_eq!(rig.audio.state(rig.source), None, "the ten-second sound has ended");
}

#[test]
fn a_new_default_device_is_followed_without_a_click() {
    let mut rig = Rig::new(Some(("speakers", 48_000, 2)));
    let mut played = rig.run(50);
    rig.card.0.borrow_mut().present = Some(("headphones", 48_000, 6));
    played.extend(rig.run(150));
    assert_eq!(rig.events(), ["speakers", "headphones"]);
    assert!(played.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.02));
}

#[test]
fn suspending_frees_the_device_and_holds_the_clock() {
    let mut rig = Rig::new(Some(("speakers", 48_000, 2)));
    rig.run(100);
    rig.supervisor.request(Request::Suspend(true));
    rig.run(300);
    assert!(rig.card.0.borrow().feeder.is_none());
    rig.supervisor.request(Request::Suspend(false));
    let (time, _) = time_and_cycles(&rig.run(100));
    assert!((time - 1.5).abs() < 0.03, "{time}");
}

#[test]
fn a_flood_of_errors_leaves_a_stream_that_still_calls_back_alone() {
    let mut rig = Rig::new(Some(("speakers", 48_000, 2)));
    for _ in 0..100 {
        rig.vitals.errors.fetch_add(100, Relaxed);
        rig.run(1);
    }
    assert_eq!(rig.events(), ["speakers"]);
    rig.card.0.borrow().loan.as_ref().unwrap().dead.store(true, Relaxed);
    rig.run(50);
    assert_eq!(rig.events(), ["lost", "speakers"]);
}
