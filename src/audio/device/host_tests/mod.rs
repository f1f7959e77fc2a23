//! The supervisor and the callbacks, against a mock that acts as each of cpal's hosts does.

mod mock;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use cpal::ErrorKind::{DeviceNotAvailable, StreamInvalidated};

use super::host::Host;
use super::loan::Vitals;
use super::quirks::HostKind::{self, *};
use super::supervisor::{Backend, Request, Supervisor};
use super::system::System;
use crate::ErrorKind;
use crate::audio::{Audio, AudioConfig, AudioEvent, Cue, Format, Sound};
use mock::Mock;

const TICK: Duration = Duration::from_millis(10);
const LEVEL: f32 = 0.5;

/// A game that plays a steady level, in the format that the default device leads it to.
struct Rig {
    mock: Mock,
    audio: Audio,
    supervisor: Supervisor<Host<Mock>>,
    vitals: Arc<Vitals>,
    events: crossbeam_channel::Receiver<AudioEvent>,
}

impl Rig {
    fn new(kind: HostKind, devices: &[(&'static str, u16)]) -> Self {
        let mock = Mock::new(Some(kind), devices);
        let host = Host::new(mock.clone(), 1_024);
        let (rate_hz, channels) = host.preferred_format(None).unwrap();
        let config = AudioConfig::default().format(Format::new(rate_hz, channels).unwrap());
        let (mut audio, mixer) = Audio::detached(config).unwrap();
        audio.play(Cue::new(&Sound::from_samples(48_000, 1, &[LEVEL; 4_800]).unwrap()).looping());
        let (vitals, (sender, events)) = (Arc::<Vitals>::default(), crossbeam_channel::unbounded());
        let supervisor = Supervisor::new(host, mixer, None, vitals.clone(), sender);
        Self { mock, audio, supervisor, vitals, events }
    }

    fn poll(&mut self) {
        self.audio.update(0.01);
        self.supervisor.poll(&|| self.mock.state().elapsed);
    }

    /// Runs for so many hundredths of a second, and gives in how many of them the level was heard.
    fn run(&mut self, hundredths: usize) -> usize {
        let tick = |_: &usize| {
            self.poll();
            let samples = self.mock.call_back(480, TICK);
            self.mock.sleep(TICK);
            samples.iter().any(|sample| (sample - LEVEL).abs() < 1e-3)
        };
        (0..hundredths).filter(tick).count()
    }

    fn events(&self) -> Vec<String> {
        let describe = |event| match event {
            AudioEvent::DeviceOpened { name } => name,
            _ => "lost".to_owned(),
        };
        self.events.try_iter().map(describe).collect()
    }

    fn clock(&mut self) -> f64 {
        self.audio.update(0.0);
        self.audio.next_time().elapsed().as_f64()
    }
}

#[test]
fn on_the_web_sound_returns_after_suspending_though_no_callback_is_dropped() {
    let mut rig = Rig::new(WebAudio, &[("page", 2)]);
    rig.run(50);
    for _ in 0..3 {
        rig.supervisor.request(Request::Suspend(true));
        rig.run(10);
        assert_eq!(rig.run(50), 0);
        rig.supervisor.request(Request::Suspend(false));
        assert_eq!(rig.run(50), 50);
    }
    // What an old stream says is not about the new one.
    rig.mock.report(0, DeviceNotAvailable);
    assert_eq!((rig.run(10), rig.events()), (10, vec!["PAGE".to_owned(); 4]));
}

#[test]
fn on_the_web_the_clock_runs_until_the_first_click_and_sound_starts_soon_after_it() {
    let mut rig = Rig::new(WebAudio, &[("page", 2)]);
    rig.mock.state().wants_a_click = true;
    assert_eq!(rig.run(1_200), 0);
    assert!((rig.clock() - 12.0).abs() < 0.05, "{}", rig.clock());
    rig.mock.state().wants_a_click = false;
    assert!(rig.run(100) >= 79);
    assert_eq!((rig.events(), rig.mock.state().streams.len()), (vec!["PAGE".to_owned()], 1));
}

#[test]
fn a_stall_of_the_whole_program_is_not_a_lost_device() {
    for kind in [WebAudio, Alsa] {
        let mut rig = Rig::new(kind, &[("card", 2)]);
        rig.run(50);
        rig.poll();
        rig.mock.sleep(Duration::from_secs(3));
        assert_eq!((rig.run(10), rig.events()), (10, vec!["CARD".to_owned()]));
    }
}

#[test]
fn the_outputs_of_an_interface_are_stereo_unless_the_host_knows_them_for_speakers() {
    let core_audio = HostKind::named("CoreAudio");
    for (kind, outputs, expected) in
        [(core_audio, 4, 2), (core_audio, 8, 2), (Alsa, 6, 2), (Wasapi, 6, 6)]
    {
        let mut rig = Rig::new(kind, &[("interface", outputs)]);
        assert_eq!(rig.audio.format().channels(), expected);
        rig.run(5);
        let frame = &rig.mock.call_back(480, TICK)[..outputs.into()];
        assert_eq!((&frame[..2], frame.iter().sum()), (&[LEVEL; 2][..], 2.0 * LEVEL), "{kind:?}");
    }
}

#[test]
fn on_windows_the_first_call_is_on_a_thread_that_outlives_the_callers() {
    let mock = Mock::new(Some(Wasapi), &[("speakers", 2)]);
    let host = Host::new(mock.clone(), 1_024);
    assert_eq!(std::thread::spawn(move || host.list().unwrap().len()).join().unwrap(), 1);
    let (thread, apartment) = mock.state().first_caller.take().unwrap();
    assert_eq!((thread.name(), apartment.strong_count()), (Some("foley host"), 1));
}

#[test]
fn on_windows_a_new_default_device_is_opened_at_once_and_is_no_loss() {
    let mut rig = Rig::new(Wasapi, &[("speakers", 2)]);
    rig.run(50);
    rig.mock.state().devices.push(("headphones", 2));
    rig.mock.report(0, StreamInvalidated);
    assert_eq!((rig.run(50), rig.vitals.errors.load(Relaxed)), (50, 0));
    assert_eq!(rig.events(), ["SPEAKERS", "HEADPHONES"]);

    rig.mock.state().devices.pop();
    rig.mock.report(1, DeviceNotAvailable);
    assert_eq!(rig.run(50), 50);
    assert_eq!(rig.events(), ["lost", "SPEAKERS"]);

    rig.mock.state().devices.clear();
    rig.mock.report(2, StreamInvalidated);
    assert_eq!((rig.run(50), rig.events()), (0, vec!["lost".to_owned()]));
}

#[test]
fn streams_that_are_invalidated_as_they_open_are_not_reopened_without_rest() {
    let mut rig = Rig::new(Wasapi, &[("speakers", 2)]);
    for _ in 0..100 {
        rig.run(1);
        let latest = rig.mock.state().streams.len() - 1;
        rig.mock.report(latest, StreamInvalidated);
    }
    assert!((5..10).contains(&rig.mock.state().streams.len()));
}

#[test]
fn on_windows_every_gap_is_counted_and_nothing_else() {
    const PERIOD: usize = 480;
    for ring in [960, 1_056, 1_440, 2_048] {
        let mut rig = Rig::new(Wasapi, &[("speakers", 2)]);
        rig.poll();
        let mut rng = fastrand::Rng::with_seed(ring as u64);
        let (mut held, mut gaps, mut passes) = (0, 0, 0);
        for callback in 0..400 {
            // The latency has what is in the ring, and 30 ms that is beyond it.
            rig.mock.call_back(ring - held, TICK * held as u32 / PERIOD as u32 + 3 * TICK);
            let missed = if callback > 0 && rng.u8(..4) == 0 { rng.usize(1..6) } else { 0 };
            gaps += u64::from((1 + missed) * PERIOD > ring);
            held = ring.saturating_sub((1 + missed) * PERIOD);
            passes += 1 + missed as u32;
            rig.mock.state().elapsed = TICK * passes + Duration::from_micros(rng.u64(..2_000));
        }
        rig.mock.call_back(ring - held, 3 * TICK);
        assert!(gaps > 20);
        assert_eq!(rig.vitals.gaps.load(Relaxed), gaps, "a ring of {ring}");
    }
}

#[test]
fn on_windows_a_late_reader_is_counted_though_the_ring_never_empties() {
    let mut rig = Rig::new(Wasapi, &[("speakers", 2)]);
    rig.poll();
    rig.mock.call_back(1_440, 3 * TICK);
    let gaps_after = |callbacks, every| {
        for _ in 0..callbacks {
            rig.mock.state().elapsed += every;
            rig.mock.call_back(480, 3 * TICK);
        }
        rig.vitals.gaps.load(Relaxed)
    };
    assert_eq!(gaps_after(1, 20 * TICK), 0, "a slow start");
    assert_eq!(gaps_after(4_000, TICK.mul_f64(1.001)), 0, "a slow clock");
    assert_eq!((gaps_after(1, 3 * TICK), gaps_after(4, TICK / 2)), (0, 0), "made up for");
    assert_eq!(gaps_after(1, 5 * TICK), 1);
    assert_eq!(gaps_after(4, 2 * TICK), 2, "short ones add up");
}

#[test]
fn a_device_without_a_description_goes_by_its_id() {
    let mut rig = Rig::new(Other, &[("usb", 2)]);
    rig.mock.state().lacks_descriptions = true;
    assert_eq!(Host::new(rig.mock.clone(), 1_024).list().unwrap()[0].name, "usb");
    assert_eq!((rig.run(5), rig.events()), (5, vec!["usb".to_owned()]));
}

#[test]
fn a_host_that_is_absent_or_panics_is_an_error() {
    let broken = Mock::new(Some(Wasapi), &[]);
    broken.state().panics = true;
    for (mock, cause) in [(Mock::new(None, &[]), "no sound system"), (broken, "no enumerator")] {
        let mut host = Host::new(mock, 1_024);
        assert_eq!(host.preferred_format(None), None);
        for error in [host.list().unwrap_err(), host.resolve(None).unwrap_err()] {
            assert!(
                error.kind() == ErrorKind::Device && error.to_string().contains(cause),
                "{error}"
            );
        }
    }
}

#[test]
fn alsas_null_device_is_neither_listed_nor_chosen() {
    let mut host = Host::new(Mock::new(Some(Alsa), &[("null", 2), ("default", 2)]), 1_024);
    let [listed] = &host.list().unwrap()[..] else { panic!("null is listed") };
    assert_eq!(host.resolve(Some(&listed.id.replace("default", "null"))).unwrap(), listed.id);
}

#[test]
fn only_a_device_that_blocks_gets_real_time_priority_and_another_is_paced() {
    let mut rig = Rig::new(Alsa, &[("card", 2)]);
    rig.run(20);
    assert!(rig.mock.state().is_raised);

    let mut rig = Rig::new(Alsa, &[("drain", 2)]);
    for _ in 0..1_000 {
        rig.poll();
        rig.mock.call_back(480, Duration::ZERO);
    }
    let elapsed = rig.mock.state().elapsed.as_secs_f64();
    assert!(!rig.mock.state().is_raised);
    assert!((0.0..0.7).contains(&(rig.clock() - elapsed)), "{} after {elapsed}", rig.clock());
}
