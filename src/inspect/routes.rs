//! What the page can ask for.

use std::sync::{Arc, Mutex};

use crossbeam_channel::Sender;
use serde::Serialize;

use super::capture::Capture;
use super::http::{Request, Response};
use super::recording::Recording;
use super::session::Order;
use super::wire::{Catalog, Pulse, Row, Scene};
use crate::tasks::lock;

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files!(
    "index.html" "style.css" "main.js" "dom.js" "words.js" "controls.js" "sources.js" "log.js" "mix.js"
    "map.js" "character.js" "game.js" "timeline.js"
);

#[derive(Serialize)]
struct Timeline<'a> {
    /// Tells one run of a game from the next.
    run: u32,
    is_live: bool,
    first: u64,
    sound_start: f64,
    pulses: Vec<&'a Pulse>,
}

#[derive(Serialize)]
struct Moment {
    number: u64,
    time: f64,
    scene: Arc<Scene>,
    rows: Vec<Row>,
    catalog: Arc<Catalog>,
}

pub(super) struct Routes {
    pub run: u32,
    pub recording: Arc<Mutex<Recording>>,
    /// A capture has no game to take them.
    pub orders: Option<Sender<Order>>,
}

fn ok(kind: &'static str, body: Result<Vec<u8>, impl std::fmt::Display>) -> Response {
    match body {
        Ok(body) => Response { status: "200 OK", kind, body },
        Err(cause) => Response::plain("500 Internal Server Error", cause),
    }
}

fn json(value: &impl Serialize) -> Response {
    ok("application/json", serde_json::to_vec(value))
}

impl Routes {
    pub fn answer(&self, request: &Request) -> Response {
        let number = |name: &str| {
            let pairs = request.query.split('&').filter_map(|pair| pair.split_once('='));
            pairs.filter(|pair| pair.0 == name).find_map(|pair| pair.1.parse::<u64>().ok())
        };
        match (request.is_post, request.path) {
            (true, "change") => self.change(request.body),
            (false, "timeline") => self.timeline(number("after").unwrap_or(0)),
            (false, "moment") => {
                json(&self.moment(number("frame").unwrap_or(u64::MAX), number("rows") == Some(1)))
            }
            (false, "capture") => {
                let capture = Capture(lock(&self.recording).clone());
                Response {
                    status: "200 OK",
                    kind: "application/octet-stream",
                    body: capture.to_bytes(),
                }
            }
            (false, "sound.wav") => {
                let sound = lock(&self.recording).sound.clone();
                ok("audio/wav", sound.to_wav())
            }
            (_, path) => file(if path.is_empty() { "index.html" } else { path }),
        }
    }

    fn change(&self, body: &[u8]) -> Response {
        match (serde_json::from_slice(body), &self.orders) {
            (Err(cause), _) => Response::plain("400 Bad Request", cause),
            (_, None) => Response::plain("409 Conflict", "A capture cannot be changed."),
            (Ok(change), Some(orders)) => match orders.try_send(Order::Change(change)) {
                Ok(()) => Response::plain("202 Accepted", ""),
                Err(_) => {
                    Response::plain("503 Service Unavailable", "The game is not taking changes.")
                }
            },
        }
    }

    fn timeline(&self, after: u64) -> Response {
        let recording = lock(&self.recording);
        let known = recording.frames.partition_point(|frame| frame.pulse.number <= after);
        let frames: Vec<_> = recording.frames.range(known..).cloned().collect();
        let first = recording.frames.front().map_or(0, |frame| frame.pulse.number);
        let sound_start = recording.sound.start();
        drop(recording);
        let pulses = frames.iter().map(|frame| &frame.pulse).collect();
        json(&Timeline {
            run: self.run,
            is_live: self.orders.is_some(),
            first,
            sound_start,
            pulses,
        })
    }

    fn moment(&self, frame: u64, has_rows: bool) -> Moment {
        let recording = lock(&self.recording);
        let count = recording.count_to(frame);
        let pulse = count.checked_sub(1).map(|last| &recording.frames[last].pulse);
        Moment {
            number: pulse.map_or(0, |pulse| pulse.number),
            time: pulse.map_or(0.0, |pulse| pulse.time),
            scene: recording.scene_after(count).unwrap_or_default(),
            rows: if has_rows {
                recording.rows_after(count).into_values().collect()
            } else {
                Vec::new()
            },
            catalog: recording.catalog.clone(),
        }
    }
}

fn file(name: &str) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    match FILES.iter().find(|file| file.0 == name) {
        Some((_, text)) => Response { status: "200 OK", kind, body: (*text).into() },
        None => Response::plain("404 Not Found", "The inspector has no such page."),
    }
}
