//! A server that answers one small request on each connection, and only with the right token.
//!
//! Every wait and every size is bounded here, which the ready-made blocking servers do not offer.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;

use crate::Result;
use crate::error::error;

/// A request's headers and body together.
const MAX_REQUEST_BYTES: usize = 16 << 10;
const MAX_CONNECTIONS: usize = 32;
const TO_ASK: Duration = Duration::from_secs(5);
const TO_ANSWER: Duration = Duration::from_secs(60);
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; frame-ancestors 'none'";

pub(super) struct Request<'a> {
    pub is_post: bool,
    /// What follows the token.
    pub path: &'a str,
    pub query: &'a str,
    pub body: &'a [u8],
}

pub(super) struct Response {
    pub status: &'static str,
    pub kind: &'static str,
    pub body: Vec<u8>,
}

impl Response {
    pub fn plain(status: &'static str, text: impl std::fmt::Display) -> Self {
        Self { status, kind: "text/plain; charset=utf-8", body: text.to_string().into() }
    }
}

type Answer = dyn Fn(&Request) -> Response + Send + Sync;

struct Site {
    token: String,
    answer: Box<Answer>,
}

/// Dropping this closes the port.
#[derive(Debug)]
pub(super) struct Server {
    pub url: String,
    reached_at: SocketAddr,
    is_closed: Arc<AtomicBool>,
}

impl Server {
    pub fn start(address: SocketAddr, token: String, answer: Box<Answer>) -> Result<Self> {
        let failed = |cause| error!(Io, "the inspector cannot listen on {address}: {cause}");
        let listener = TcpListener::bind(address).map_err(failed)?;
        let mut reached_at = listener.local_addr().map_err(failed)?;
        if reached_at.ip().is_unspecified() {
            reached_at.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        let (url, is_closed) =
            (format!("http://{reached_at}/{token}/"), Arc::new(AtomicBool::new(false)));
        let (site, closed) = (Arc::new(Site { token, answer }), is_closed.clone());
        let thread = || std::thread::Builder::new().name("foley inspector".into());
        let listen = move || {
            for stream in listener.incoming().take_while(|_| !closed.load(SeqCst)) {
                match stream {
                    Ok(stream) if Arc::strong_count(&site) <= MAX_CONNECTIONS => {
                        let site = site.clone();
                        _ = thread().spawn(move || site.serve(stream));
                    }
                    Ok(_) => {}
                    Err(_) => std::thread::sleep(Duration::from_millis(50)),
                }
            }
        };
        thread().spawn(listen).map_err(failed)?;
        Ok(Self { url, reached_at, is_closed })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_closed.store(true, SeqCst);
        // Nothing else wakes a thread that waits for a connection.
        _ = TcpStream::connect_timeout(&self.reached_at, Duration::from_millis(100));
    }
}

fn left_of(deadline: Instant) -> io::Result<Option<Duration>> {
    let left = deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
    left.map(Some).ok_or_else(|| io::ErrorKind::TimedOut.into())
}

/// Any name but `localhost` could be one that a web page has pointed at this machine.
fn is_own(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|it| it.1.parse::<u16>().is_ok()).map_or(host, |it| it.0);
    name == "localhost" || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

impl Site {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let (mut bytes, mut len, deadline) =
            (vec![0; MAX_REQUEST_BYTES], 0, Instant::now() + TO_ASK);
        let Response { status, kind, body } = loop {
            stream.set_read_timeout(left_of(deadline)?)?;
            match stream.read(&mut bytes[len..])? {
                0 => return Ok(()),
                more => len += more,
            }
            if let Some(response) = self.respond(&bytes[..len]) {
                break response;
            }
        };
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\
             Cache-Control: no-store\r\nReferrer-Policy: same-origin\r\nX-Content-Type-Options: nosniff\r\n\
             Content-Security-Policy: {POLICY}\r\n\r\n",
            body.len()
        );
        let deadline = Instant::now() + TO_ANSWER;
        stream.set_nodelay(true)?;
        for piece in [head.as_bytes()].into_iter().chain(body.chunks(64 << 10)) {
            stream.set_write_timeout(left_of(deadline)?)?;
            stream.write_all(piece)?;
        }
        // Closing with some of the request unread would lose the refusal on its way.
        stream.shutdown(std::net::Shutdown::Write)?;
        let deadline = Instant::now() + Duration::from_millis(500);
        while stream.set_read_timeout(left_of(deadline)?).and_then(|()| stream.read(&mut bytes))?
            > 0
        {}
        Ok(())
    }

    /// `None` until the request is whole.
    fn respond(&self, bytes: &[u8]) -> Option<Response> {
        let too_large = || {
            Response::plain(
                "413 Content Too Large",
                format_args!("A request has at most {MAX_REQUEST_BYTES} bytes."),
            )
        };
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        let start = match request.parse(bytes) {
            Ok(httparse::Status::Complete(start)) => start,
            Ok(httparse::Status::Partial) => {
                return (bytes.len() == MAX_REQUEST_BYTES).then(too_large);
            }
            Err(cause) => return Some(Response::plain("400 Bad Request", cause)),
        };
        let header = |name: &str| {
            let found =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| str::from_utf8(header.value).unwrap_or("?"))
        };
        let host = header("host").unwrap_or_default();
        if !is_own(host)
            || header("origin").is_some_and(|it| it.strip_prefix("http://") != Some(host))
        {
            return Some(Response::plain(
                "403 Forbidden",
                "That host or origin is not the inspector's.",
            ));
        }
        let target = request.path.unwrap_or_default().trim_start_matches('/');
        let (token, rest) = target.split_once('/').unwrap_or_default();
        if !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) {
            return Some(Response::plain(
                "403 Forbidden",
                "Open the whole address that the game printed.",
            ));
        }
        let length = header("content-length").map_or(0, |it| it.parse().unwrap_or(usize::MAX));
        if length > MAX_REQUEST_BYTES - start {
            return Some(too_large());
        }
        let (body, (path, query)) =
            (bytes[start..].get(..length)?, rest.split_once('?').unwrap_or((rest, "")));
        Some((self.answer)(&Request { is_post: request.method == Some("POST"), path, query, body }))
    }
}
