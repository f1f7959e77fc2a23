//! A private PulseAudio, and a recording of what is played into it.
//!
//! ALSA finds it through the environment, which `scripts/test-device` sets up. It has two sinks:
//! `first`, which is ALSA's default, and `second`. Both are stereo floats at 48 kHz, and a test may
//! add one in 5.1.
#![allow(dead_code)]

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A program that is killed, with no chance to tidy up, when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    daemon: Option<Running>,
    folder: PathBuf,
    /// There is one socket, so tests take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Server {
    /// A server that is not running yet, so that there is no device.
    pub fn stopped() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let folder = std::env::var_os("FOLEY_TEST_SERVER").expect("run scripts/test-device").into();
        Self { daemon: None, folder, _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) }
    }

    pub fn running() -> Self {
        let mut server = Self::stopped();
        server.start();
        server
    }

    /// Returns once it answers.
    pub fn start(&mut self) {
        let folder = self.folder.display();
        let mut command = Command::new("pulseaudio");
        command.env("HOME", &self.folder).stderr(Stdio::null());
        command.args([
            "-n",
            "--daemonize=no",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            "--disable-shm",
        ]);
        if let Some(modules) = std::env::var_os("FOLEY_TEST_MODULES") {
            command.arg("--dl-search-path").arg(modules);
        }
        for sink in ["first", "second"] {
            // With rewinds, a recording loses frames whenever a stream starts.
            command.arg("-L").arg(format!(
                "module-null-sink sink_name={sink} format=float32le rate=48000 channels=2 norewinds=1"
            ));
        }
        command.arg("-L").arg(format!(
            "module-native-protocol-unix socket={folder}/socket auth-cookie={folder}/cookie"
        ));
        self.daemon = Some(Running(command.spawn().expect("pulseaudio starts")));
        wait_for("the server", || pactl(&["set-default-sink", "first"]).is_some());
    }

    /// As `kill -9` does.
    pub fn kill(&mut self) {
        self.daemon = None;
    }

    /// How many streams are playing into it.
    pub fn streams(&self) -> usize {
        pactl(&["list", "short", "sink-inputs"]).expect("the server answers").lines().count()
    }

    /// Adds a 5.1 sink, and makes it the default.
    pub fn add_surround(&self, sink: &str) {
        let map = "channel_map=front-left,front-right,front-center,lfe,rear-left,rear-right";
        let name = format!("sink_name={sink}");
        pactl(&["load-module", "module-null-sink", &name, "format=float32le", map]).unwrap();
        pactl(&["set-default-sink", sink]).unwrap();
    }

    /// Records a sink, and returns once frames are arriving.
    pub fn record(&self, sink: &str) -> Recording {
        self.record_speakers(sink, ["front-left", "front-right"])
    }

    /// Records two of a sink's speakers, by PulseAudio's names for them.
    pub fn record_speakers(&self, sink: &str, speakers: [&str; 2]) -> Recording {
        let speakers = speakers.join(",");
        let path = self.folder.join(format!("{sink}-{speakers}"));
        let mut command = Command::new("parec");
        command.arg(format!("--device={sink}.monitor"));
        command.arg(format!("--channel-map={speakers}"));
        command.args([
            "--no-remix",
            "--format=float32le",
            "--rate=48000",
            "--channels=2",
            "--latency-msec=20",
            "--raw",
        ]);
        command.stdout(File::create(&path).unwrap()).stderr(Stdio::null());
        let recording =
            Recording { _recorder: Running(command.spawn().expect("parec starts")), path };
        wait_for("the recording", || !recording.frames().is_empty());
        recording
    }
}

pub struct Recording {
    _recorder: Running,
    path: PathBuf,
}

impl Recording {
    /// All that has been recorded so far. A dropout shows as inserted silence.
    pub fn frames(&self) -> Vec<[f32; 2]> {
        let bytes = std::fs::read(&self.path).unwrap();
        let frames = bytes.as_chunks::<4>().0.as_chunks::<2>().0.iter();
        frames.map(|frame| frame.map(f32::from_le_bytes)).collect()
    }
}

fn pactl(arguments: &[&str]) -> Option<String> {
    let output = Command::new("pactl").args(arguments).output().expect("pactl starts");
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn wait_for(what: &str, mut is_ready: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_ready() {
        assert!(started.elapsed() < Duration::from_secs(20), "{what} did not start");
        std::thread::sleep(Duration::from_millis(20));
    }
}
