//! Starting an inspector, and what the game can do with one.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crossbeam_channel::{Sender, bounded};

use super::capture::Capture;
use super::host::Host;
use super::http::Server;
use super::recorder::{self, Message};
use super::recording::Recording;
use super::routes::Routes;
use super::session::{Order, Session};
use crate::animation::Animation;
use crate::audio::{Audio, BusId};
use crate::error::error;
use crate::observer::Observer;
use crate::tasks::lock;
use crate::{Engine, Result};

/// Frames that can wait for the recorder, and changes that can wait for the game.
const BACKLOG: usize = 256;
const LEAST_TOKEN_BYTES: usize = 16;

/// How an inspector is reached.
#[derive(Clone, Debug)]
#[must_use]
pub struct InspectOptions {
    address: SocketAddr,
    token: Option<String>,
    serves: bool,
}

impl Default for InspectOptions {
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), token: None, serves: true }
    }
}

impl InspectOptions {
    /// Where to listen. The default is a free port that only this machine can reach. Nothing is
    /// encrypted, so listen elsewhere only on a network that you trust.
    pub fn address(self, address: impl Into<SocketAddr>) -> Self {
        Self { address: address.into(), ..self }
    }

    /// A secret of 16 or more letters and digits, in place of the random one. With a fixed port
    /// too, an open page finds the game again after a restart.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// With `false` it only records, for a [capture](Inspector::capture), and opens no port.
    pub fn serve(self, serves: bool) -> Self {
        Self { serves, ..self }
    }

    fn listen(
        self,
        recording: &Arc<Mutex<Recording>>,
        orders: Option<Sender<Order>>,
    ) -> Result<Option<Arc<Server>>> {
        if !self.serves {
            return Ok(None);
        }
        let mut random = [0; 20];
        getrandom::fill(&mut random)
            .map_err(|cause| error!(Io, "no random token could be made: {cause}"))?;
        let token = self
            .token
            .unwrap_or_else(|| random[4..].iter().map(|byte| format!("{byte:02x}")).collect());
        if token.len() < LEAST_TOKEN_BYTES
            || !token.bytes().all(|byte| byte.is_ascii_alphanumeric())
        {
            return Err(error!(
                InvalidArgument,
                "a token is {LEAST_TOKEN_BYTES} or more letters and digits"
            ));
        }
        let routes = Routes {
            run: u32::from_le_bytes(random.as_chunks().0[0]),
            recording: recording.clone(),
            orders,
        };
        let server =
            Server::start(self.address, token, Box::new(move |request| routes.answer(request)))?;
        eprintln!("foley: the inspector is at {}", server.url);
        Ok(Some(Arc::new(server)))
    }
}

/// An inspector that is running. It runs for as long as its game does, whether or not this is kept.
///
/// ```no_run
/// use foley::inspect::InspectOptions;
/// use foley::{Engine, EngineConfig};
///
/// let mut engine = Engine::new(EngineConfig::default())?;
/// let inspector = engine.inspect(InspectOptions::default())?;
/// // When something sounds wrong:
/// inspector.capture().save("bug.capture")?;
/// # Ok::<(), foley::Error>(())
/// ```
#[derive(Clone)]
pub struct Inspector {
    server: Option<Arc<Server>>,
    recording: Arc<Mutex<Recording>>,
    is_recording: Arc<AtomicBool>,
    /// The ways to the recorder and to the game. A capture has neither.
    live: Option<(Sender<Message>, Sender<Order>)>,
}

impl Inspector {
    /// Also gives what the game must call at the end of each frame.
    fn start(
        mut host: Host,
        options: InspectOptions,
    ) -> Result<(Self, impl FnMut(Host) + Send + Sync + use<>)> {
        let ((samples, sampled), (orders, ordered)) = (bounded(BACKLOG), bounded(BACKLOG));
        let (recording, is_recording) =
            (Arc::<Mutex<Recording>>::default(), Arc::new(AtomicBool::new(true)));
        let server = options.listen(&recording, Some(orders.clone()))?;
        lock(&recording).sound.rate_hz = host.audio().map_or(0, |audio| audio.format().rate_hz());
        let (tap, kept) = (host.audio().map(Audio::tap), recording.clone());
        std::thread::Builder::new()
            .name("foley recorder".into())
            .spawn(move || recorder::run(&sampled, tap, &kept))?;
        host.audio().into_iter().for_each(|audio| audio.set_probed(true));
        host.animation().into_iter().for_each(|animation| animation.keep_journal(true));
        let (mut session, open) =
            (Session::new(samples.clone(), ordered, is_recording.clone()), server.clone());
        let frame = move |mut host: Host| {
            // The game keeps the port open.
            let _ = &open;
            session.frame(&mut host);
        };
        Ok((Self { server, recording, is_recording, live: Some((samples, orders)) }, frame))
    }

    /// The page's address, with its token. `None` if it serves none.
    pub fn url(&self) -> Option<&str> {
        Some(&self.server.as_ref()?.url)
    }

    /// The last minute. This waits for the recorder and copies some megabytes, so it is not for
    /// every frame.
    pub fn capture(&self) -> Capture {
        let (done, wait) = bounded(1);
        if self.live.as_ref().is_some_and(|live| live.0.send(Message::Flush(done)).is_ok()) {
            _ = wait.recv();
        }
        Capture(lock(&self.recording).clone())
    }

    /// Whether it is [recording](Self::set_recording).
    pub fn is_recording(&self) -> bool {
        self.is_recording.load(Relaxed)
    }

    /// Stops recording, or starts again. While it is stopped, it costs the game next to nothing.
    pub fn set_recording(&self, is_recording: bool) {
        self.is_recording.store(is_recording, Relaxed);
    }

    /// Gives a bus that was made in code a name on the page. Up to 256 can be named in a frame.
    pub fn name_bus(&self, bus: BusId, name: &str) {
        self.live.iter().for_each(|live| _ = live.1.try_send(Order::NameBus(bus, name.into())));
    }
}

impl std::fmt::Debug for Inspector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}

impl Capture {
    /// Shows it in the inspector's page, for as long as the result is kept.
    ///
    /// # Errors
    /// If the port is taken, or the token is too short.
    pub fn serve(self, options: InspectOptions) -> Result<Inspector> {
        let recording = Arc::new(Mutex::new(self.0));
        let server = options.listen(&recording, None)?;
        Ok(Inspector { server, recording, is_recording: Arc::default(), live: None })
    }
}

macro_rules! hosts {
    ($($host:ident)*) => {$(
        impl $host {
            /// Starts the [inspector](crate::inspect), in place of any other, and prints its address.
            ///
            /// # Errors
            /// If the port is taken, or the token is too short.
            pub fn inspect(&mut self, options: InspectOptions) -> Result<Inspector> {
                let (inspector, mut frame) = Inspector::start(Host::$host(self), options)?;
                self.observer = Observer::new(move |host| frame(Host::$host(host)));
                Ok(inspector)
            }
        }
    )*};
}

hosts!(Engine Audio Animation);
